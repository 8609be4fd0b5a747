"""What a manager may say, and how that becomes steps. It reads the app's text, so it is not trusted."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from flowtap.llm import BadReply
from flowtap.llm.schemas import INTEGER, TEXT, choice, listing, record
from flowtap.variables import placeholders

_KEYS = {"launch": "launch", "action": "aiAct", "wait": "aiWaitFor", "query": "aiQuery", "check": "aiAssert"}
_LONGEST_STEP = 500
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_SINGLE_VALUE = re.compile(r"(string|number|boolean), *(.+)")

DIRECTIONS = record(
    thought=TEXT,
    steps=listing(record(kind=choice(*_KEYS), text=TEXT, name=TEXT)),
    drop=listing(INTEGER),
    status=choice("continue", "done", "impossible"),
)


@dataclass(frozen=True)
class Direction:
    kind: str
    text: str
    name: str = ""

    def written(self) -> list[dict[str, str]]:
        """As a flow has it."""
        if self.kind == "launch" and ":" not in self.text:
            return [{"terminate": self.text}, {"launch": self.text}]
        key, text = _KEYS[self.kind], self.text
        if self.kind == "query" and (single := _SINGLE_VALUE.fullmatch(text)):
            key, text = f"ai{single[1].title()}", single[2]
        return [{key: text, "name": self.name} if self.name else {key: text}]


def directions_in(reply: Any, usable: Collection[str], taken: Collection[str]) -> list[Direction]:
    """Only the `usable` variables may be named, and no result may be given a name that is `taken`."""
    known, directions = set(usable), []
    for step in reply["steps"]:
        text, name = " ".join(step["text"].split()), step["name"].strip() if step["kind"] == "query" else ""
        if not 0 < len(text) <= _LONGEST_STEP:
            raise BadReply(f"a step's text has 1 to {_LONGEST_STEP} characters")
        for placeholder in placeholders(text):
            if placeholder.name not in known or (placeholder.path != placeholder.name and placeholder.path in taken):
                raise BadReply(f"{placeholder.text} is neither in the request nor the name of an earlier query")
        if step["kind"] == "query" and (not _NAME.fullmatch(name) or name in taken):
            raise BadReply(f'the query "{text}" needs a name of its own in lower case, such as order_number')
        known.update(filter(None, [name]))
        directions.append(Direction(step["kind"], text, name))
    if reply["status"] == "continue" and not directions:
        raise BadReply("continue needs at least one step")
    return directions
