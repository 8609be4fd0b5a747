"""Editing a flow's text in place. The parser says where each step stands, and every other character stays as it is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import yaml

from flowtap.flow.document import events_of

_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_DASH = re.compile(r"(?:^|(?<=[\r\n]))( *)-(?=\s)")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_UNFOLDED = 1 << 20
_Edit = tuple[int, int, str]


@dataclass
class Span:
    """Where a node stands in the text. An alias has no children, since they stand elsewhere."""

    start: int
    end: int
    value: str | None = None
    bracketed: bool = False
    children: list["Span"] = field(default_factory=list)  # of a mapping: each key, and then its value
    key: "Span | None" = None

    def get(self, name: str) -> "Span | None":
        return next((child for child in self.children if child.key and child.key.value == name), None)


def spans_of(text: str) -> Span:
    """The spans of a valid YAML document."""
    starts = [0, *(found.end() for found in _BREAK.finditer(text)), len(text)]
    events = (event for event in events_of(text) if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent))

    def bounds(event: yaml.Event) -> Iterator[int]:
        return (starts[mark.line] + mark.column for mark in (event.start_mark, event.end_mark) if mark)

    def span(event: yaml.Event) -> Span:
        start, end = bounds(event)
        if not isinstance(event, yaml.CollectionStartEvent):
            return Span(start, start + len(text[start:end].rstrip()), getattr(event, "value", None))
        found = Span(start, end, bracketed=bool(event.flow_style))
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            found.children.append(span(inner))
        found.end = max(bounds(inner)) if found.bracketed else found.children[-1].end
        if isinstance(event, yaml.MappingStartEvent):
            for key, value in zip(found.children[::2], found.children[1::2], strict=True):
                value.key = key
        return found

    return span(next(events))


def scalar(text: str, *, bracketed: bool = False) -> str:
    """A text as YAML on one line, quoted only if it has to be."""
    style = '"' if _BREAK.search(text) else None
    listed = yaml.safe_dump(
        [text], allow_unicode=True, width=_UNFOLDED, default_style=style, default_flow_style=bracketed
    )
    return listed.strip()[1:-1] if bracketed else listed.strip()[2:]


class Item(NamedTuple):
    """A step's text without the list's dash, and the item of the source that it stands for."""

    part: int
    number: int | None  # None for one that is added at the end
    text: str


class FlowSource:
    """A flow's text. Its parts are its lists of steps, in the order in which they run: set-up, tasks, tear-down."""

    def __init__(self, text: str) -> None:
        self._mark, self._text = "\ufeff" * text.startswith("\ufeff"), text.removeprefix("\ufeff")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        root = spans_of(self._text)
        tasks = root.get("tasks")
        self._tasks = dict(enumerate(tasks.children if tasks else (), 1))
        lists = [root.get("setup"), *(task.get("flow") for task in self._tasks.values()), root.get("teardown")]
        self._lists = {part: listed for part, listed in enumerate(lists) if listed}

    def item_text(self, part: int, number: int) -> str | None:
        """None for an item that stands elsewhere, in a list that an alias brings here."""
        listed = self._lists.get(part)
        if not (listed and listed.children[number:]):
            return None
        item = listed.children[number]
        if listed.bracketed:
            return self._text[item.start : item.end]
        start, end = self._lines_of(item)
        lines = _BREAK.split(self._text[start:end].replace("-", " ", 1))
        indent = self._column(item.start)
        return "\n".join(re.sub(f"^ {{0,{indent}}}", "", line) for line in lines).strip()

    def edited(self, items: Sequence[Item], names: Mapping[int, str]) -> str:
        """The text with these items in place of its own, and these names for its tasks."""
        edits = [edit for part, name in names.items() for edit in self._renaming(self._tasks[part], name)]
        for part, listed in self._lists.items():
            own = [item for item in items if item.part == part]
            if own != [(part, number, self.item_text(part, number)) for number in range(len(listed.children))]:
                edits += self._edits(listed, own) if listed.children else self._filling(listed, own)
        text = self._text
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return self._mark + text

    def _edits(self, listed: Span, items: Sequence[Item]) -> Iterator[_Edit]:
        if listed.bracketed:
            yield listed.children[0].start, listed.children[-1].end, self._in_brackets(listed, items)
            return
        if not items and listed.key:
            colon = self._text.index(":", listed.key.end) + 1
            yield colon, colon, " []"
        for number, old in enumerate(listed.children):
            (start, end), last = self._lines_of(old), old is listed.children[-1]
            lead = self._text[start : old.start]
            lead = lead if lead.strip() == "-" and not _BREAK.search(lead) else lead[: lead.index("-")] + "- "
            here = [item for item in items if item.number == number or (last and item.number is None)]
            new = [self._text[start:end] if self._is_unchanged(item) else self._block(item, lead) for item in here]
            if not new:  # with the line break before it, since the last line may have none of its own
                start -= 2 if self._text.endswith("\r\n", 0, start) else 1
            yield start, end, self._newline.join(new)

    def _in_brackets(self, listed: Span, items: Sequence[Item]) -> str:
        olds, pieces = listed.children, []
        for item in items:
            number = item.number if self._is_unchanged(item) else None
            gap = self._text[olds[number - 1].end : olds[number].start] if number else ", "
            pieces += [gap, _on_one_line(item.text) if number is None else item.text]
        return "".join(pieces[1:])

    def _filling(self, empty: Span, items: Sequence[Item]) -> Iterator[_Edit]:
        assert empty.key
        if empty.value is None and not empty.bracketed:  # an alias
            return
        if any(task.bracketed and task.start < empty.start < task.end for task in self._tasks.values()):
            yield empty.start, empty.end, f"[{', '.join(_on_one_line(item.text) for item in items)}]"
            return
        lead, end = " " * (self._column(empty.key.start) + 2) + "- ", self._line_end(empty.end)
        steps = "".join(self._newline + self._block(item, lead) for item in items)
        yield self._text.index(":", empty.key.end) + 1, end, self._text[empty.end : end] + steps

    def _renaming(self, task: Span, name: str) -> Iterator[_Edit]:
        written = scalar(name, bracketed=task.bracketed)
        if old := task.get("name"):
            yield old.start, old.end, " " * (old.start == old.end) + written
        elif task.children:
            first = task.children[0].start
            gap = ", " if task.bracketed else self._newline + " " * self._column(first)
            yield first, first, f"name: {written}{gap}"

    def _is_unchanged(self, item: Item) -> bool:
        return item.number is not None and item.text == self.item_text(item.part, item.number)

    def _block(self, item: Item, lead: str) -> str:
        first, *rest = item.text.split("\n")
        return self._newline.join([lead + first, *(line and " " * len(lead) + line for line in rest)])

    def _lines_of(self, item: Span) -> tuple[int, int]:
        """From the start of the line with the item's dash, to the end of its last line."""
        start = item.start - self._column(item.start)
        while not _DASH.match(self._text, start):
            start -= 1
        return start, self._line_end(item.end)

    def _column(self, index: int) -> int:
        return index - max(self._text.rfind(mark, 0, index) for mark in "\r\n") - 1

    def _line_end(self, index: int) -> int:
        rest = _REST_OF_LINE.match(self._text, index)
        return rest.end() if rest else index


def _on_one_line(text: str) -> str:
    """A step as it can stand between brackets."""
    events = list(events_of(text))
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            event.flow_style = True
        elif isinstance(event, yaml.ScalarEvent):
            event.implicit = True, True
            event.style = '"' if event.style in ("|", ">") else event.style or None
    return str(yaml.emit(events, allow_unicode=True, width=_UNFOLDED)).strip()
