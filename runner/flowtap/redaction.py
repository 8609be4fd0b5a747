"""Hiding secrets. Outside the driver, a secret exists only as its placeholder."""

import re
from collections.abc import Collection, Mapping
from urllib.parse import quote, quote_plus

_SECRET_WORDS = {"password", "secret", "token", "key", "pin"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SHORT = 3  # inside a longer word, so few characters are a coincidence


class Secrets:
    """The secrets of one attempt at a flow. Each is learnt when it is first used, unless it is `known` already."""

    def __init__(
        self, declared: Collection[str] = (), public: Collection[str] = (), known: Mapping[str, str] | None = None
    ) -> None:
        self._declared, self._public = declared, public
        self._values: dict[str, str] = {}  # by placeholder
        self._shown: list[tuple[str, str]] = []  # a pattern for each value, and its placeholder
        self._pattern: re.Pattern[str] | None = None
        for name, value in (known or {}).items():
            self.conceal(name, value)

    def __bool__(self) -> bool:
        return bool(self._values)

    def is_secret(self, name: str) -> bool:
        names = {name, name.partition(".")[0]}
        if not names.isdisjoint(self._declared):
            return True
        return names.isdisjoint(self._public) and any(word.lower() in _SECRET_WORDS for word in _WORD.findall(name))

    def conceal(self, name: str, value: str) -> str:
        """The text to use for a variable's value: its placeholder if it is a secret, which is then hidden."""
        if not value.strip() or self.named_in(value) or not self.is_secret(name):
            return self.redact(value)
        placeholder = next((known for known, secret in self._values.items() if secret == value), None)
        if placeholder is None:
            taken = f"${{{name}}}" in self._values
            placeholder = f"${{{name}_{len(self._values) + 1}}}" if taken else f"${{{name}}}"
            self._values[placeholder] = value
            self._learn(placeholder, value)
        return placeholder

    def redact(self, text: str) -> str:
        pattern, shown = self._pattern, self._shown
        if pattern is None:
            return text
        return pattern.sub(lambda match: shown[match.lastindex - 1][1] if match.lastindex else match[0], text)

    def reveal(self, text: str, only: Collection[str] | None = None) -> str:
        """Put values back, in one pass. Placeholders outside `only` stay as they are."""
        wanted = [placeholder for placeholder in self.named_in(text) if only is None or placeholder in only]
        if not wanted:
            return text
        return re.sub("|".join(map(re.escape, wanted)), lambda match: self._values[match[0]], text)

    def named_in(self, text: str) -> list[str]:
        return [placeholder for placeholder in self._values if placeholder in text]

    def _learn(self, placeholder: str, value: str) -> None:
        shown = [*self._shown, (_as_shown(value), placeholder)]
        self._shown = sorted(shown, key=lambda each: -len(self._values[each[1]]))
        # Placeholders match first and stay whole, so that redacting twice changes nothing.
        alternatives = [*map(re.escape, self._values), *(f"({pattern})" for pattern, _ in self._shown)]
        self._pattern = re.compile("|".join(alternatives))


def _as_shown(value: str) -> str:
    """A pattern for the ways in which an app or a log may show this value back."""
    if len(value) <= _SHORT:
        return rf"(?<![0-9A-Za-z]){re.escape(value)}(?![0-9A-Za-z])"
    if value.isdigit():
        return "[ -]?".join(value)
    spellings = dict.fromkeys([value, value.strip(), quote(value, safe=""), quote_plus(value), repr(value)[1:-1]])
    pattern = "|".join(r"\s+".join(map(re.escape, re.split(r"\s+", spelling))) for spelling in spellings)
    # A plain word in another case is more likely the app's own label than the secret.
    return pattern if value.isalpha() else f"(?i:{pattern})"
