"""Passwords that a flow spells out. They are in no variable, so they stay in its file and are only masked elsewhere."""

import json
import re
from collections.abc import Iterable, Iterator

from flowtap.actions import Action, TypeText, locator_text
from flowtap.redaction import Secrets
from flowtap.variables import placeholders

MASK = "••••••"
_SHORTEST = 3
# In a sentence, the word after "password" is taken for one if it is quoted, or is more than letters.
_IN_WORDS = re.compile(
    r"""(\w+)(?=(?: is|:| =)? +(?:"([^"]+)"|'([^']+)'|([^\s"']*[^\sA-Za-z"',.;][^\s"']*(?<![,.;]))))"""
)


def passwords_in(words: str, actions: Iterable[Action], secrets: Secrets) -> Iterator[str]:
    """What a step gives for a field or a variable with a secret name. `actions` are those that it is known to take."""
    for action in actions:
        if isinstance(action, TypeText) and action.target and secrets.is_secret(locator_text(action.target)):
            yield action.text
    yield from (each.default for each in placeholders(words) if each.default and secrets.is_secret(each.name))
    for name, *value in _IN_WORDS.findall(words):
        if secrets.is_secret(name):
            yield "".join(value)


class Masks:
    def __init__(self) -> None:
        self._spellings: frozenset[str] = frozenset()

    def add(self, passwords: Iterable[str]) -> None:
        for each in passwords:
            if len(each) >= _SHORTEST and "${" not in each:
                self._spellings |= {each, each.replace("'", "''"), json.dumps(each, ensure_ascii=False)[1:-1]}

    def masked(self, text: str) -> str:
        return self._pattern().sub(MASK, text) if self._spellings else text

    def unmasked(self, edited: str, original: str) -> str:
        """An edit of a masked text, with the passwords back where their masks still stand."""
        for password in self._pattern().findall(original) if self._spellings else ():
            edited = edited.replace(MASK, password, 1)
        return edited

    def _pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self._spellings, key=len, reverse=True)
        return re.compile(rf"(?<![0-9A-Za-z])(?:{'|'.join(map(re.escape, longest_first))})(?![0-9A-Za-z])")
