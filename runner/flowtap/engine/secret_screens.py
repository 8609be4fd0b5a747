"""Finding the secrets on a screen: in one text, split over adjacent boxes, or in a field that was given one."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import fields, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from flowtap.redaction import Secrets
from flowtap.screen import Screen
from flowtap.screen.element_text import quoted
from flowtap.screen.tree import Bounds, Node
from flowtap.text.echoes import bare
from flowtap.variables import map_texts

# Any text that nodes gain is redacted too, unless it is listed here.
_NOT_WORDING = ("kind", "package", "id", "ref")
_WORDING = [each.name for each in fields(Node) if each.type in (str, tuple[str, ...]) and each.name not in _NOT_WORDING]
_SHORTEST_IN_ID = 12  # a shorter one is more likely to be the id's own word
_SHORTEST_ANYWHERE = 8  # a shorter secret must fill its boxes
_MASKED = re.compile(r"[•●·∙*]+.?|.", re.DOTALL)  # the last character typed shows for a moment
_QUOTATION = re.compile(r'("(?:\\.|[^"\\\n])*")')


class Piece(NamedTuple):
    """What one node says, and where."""

    text: str
    bounds: Bounds = (0, 0, 0, 0)
    is_control: bool = True


class ScreenRedactor:
    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._typed: dict[Hashable, dict[str, str]] = {}  # by field: what it held once given a secret, and that secret
        self.masks_all_fields = False

    def note_typed(self, field: Node, value: str) -> None:
        """Hide this field's content, whatever the app has made of the secret."""
        self._typed.setdefault(field_key(field), {})[field.text] = value

    def redacted(self, screen: Screen) -> Screen:
        changes = self.changes(screen)
        return screen.edited(lambda node: changes.get(node, node)) if changes else screen

    def changes(self, screen: Screen) -> dict[Node, Node]:
        """Each node that shows a secret or a password, with its replacement."""
        if not self._secrets:
            nodes = (element.node for element in screen.elements if element.node.password)
            return {node: replace(node, text=text) for node in nodes if (text := self._content(node)) != node.text}
        pieces = pieces_of(screen)
        in_boxes = split_over(list(pieces.values()), self._secrets)
        boxes = {node: in_boxes[index] for index, node in enumerate(pieces) if index in in_boxes}
        changes = {}
        for node in (node for window in screen.windows for node in window.walk()):
            new: dict[str, Any] = {name: getattr(node, name) for name in _WORDING}
            if node in boxes:
                shown = pieces[node].text
                new |= {name: boxes[node] for name in ("text", "description") if _repeats(new[name], shown, node)}
            new = {name: text and map_texts(text, self._secrets.redact) for name, text in new.items()}
            new["id"] = self._secrets.redact(node.id, _SHORTEST_IN_ID)
            if node.password or (node.editable and new["text"] == node.text):
                new["text"] = self._content(node, new["text"])
            if any(getattr(node, name) != text for name, text in new.items()):
                changes[node] = replace(node, **new)
        return changes

    def _content(self, field: Node, redacted: str | None = None) -> str:
        text, typed = field.text, self._typed.get(field_key(field), {})
        if not text or text == field.hint:
            return redacted or text
        # What is left once some of it has been deleted is no less secret.
        remains = (value for value in typed.values() if len(bare(text)) > 2 and bare(text) in bare(value))
        secret = typed.get(text) or next(remains, None)
        # Where there are no hints, an empty field gives its hint as its text.
        if self.masks_all_fields or (field.password and (field.hint or secret or _MASKED.fullmatch(text))):
            return "•" * len(text)
        return self._secrets.part(secret, text) if secret else redacted or text


def field_key(field: Node) -> Hashable:
    """What tells a field from others over several readings."""
    if field.ref:
        return field.ref, field.id, field.label
    return (field.package, field.id, field.hint) if field.id or field.hint else (field.kind, *field.bounds[::2])


def pieces_of(screen: Screen) -> dict[Node, Piece]:
    """The wording of each node that has some, in the tree's order."""
    pieces = {}
    for window in screen.windows:
        controls: set[Node] = set()
        for node in window.walk():
            if node.clickable and not node.editable:
                inside = [inner for inner in node.walk() if inner.text or inner.description]
                controls.update(inside if len(inside) < 3 else [node])
            text = ("" if node.text == node.hint else node.text) if node.editable else node.text or node.description
            if text.strip():
                pieces[node] = Piece(text, node.bounds, node in controls)
    return pieces


def split_over(pieces: Sequence[Piece], secrets: Secrets) -> dict[int, str]:
    """The new text, by index, for each piece that shows a part of a secret beside the other parts."""
    in_tree = list(range(len(pieces)))
    on_screen = sorted(in_tree, key=lambda index: (pieces[index].bounds[1], pieces[index].bounds[0]))
    hidden: dict[int, str] = {}
    for order in (in_tree, on_screen):
        for at, text in _parts([pieces[index] for index in order], secrets):
            hidden.setdefault(order[at], text)
    return hidden


def redacted_view(view: str, secrets: Secrets) -> str:
    """A view's text without secrets. Only its quotations are an app's wording: the numbers stay."""
    parts = _QUOTATION.split(view)
    texts = [_unquoted(part) for part in parts[1::2]]
    in_boxes = split_over([Piece(text) for text in texts], secrets)
    for index, text in enumerate(texts):
        if (new := secrets.redact(in_boxes.get(index, text))) != text:
            parts[2 * index + 1] = quoted(new)
    return secrets.redact("".join(parts), _SHORTEST_IN_ID)


def _unquoted(quotation: str) -> str:
    try:
        return str(json.loads(quotation))
    except ValueError:
        return quotation[1:-1]


def _parts(pieces: Sequence[Piece], secrets: Secrets) -> Iterator[tuple[int, str]]:
    joined = "\n".join(piece.text for piece in pieces)
    starts = list(accumulate((len(piece.text) + 1 for piece in pieces), initial=0))
    for start, end, value in secrets.echoes(joined):
        run = [at for at in range(len(pieces)) if starts[at] < end and start < starts[at + 1] - 1]
        if len(run) < 2 or not all(_are_adjacent(pieces[a].bounds, pieces[b].bounds) for a, b in pairwise(run)):
            continue
        around = joined[starts[run[0]] : start] + joined[end : starts[run[-1] + 1]]
        if (bare(around) and len(bare(value)) < _SHORTEST_ANYWHERE) or _is_keypad(pieces, run):
            continue
        for position, at in enumerate(run, 1):
            text, left, right = pieces[at].text, max(0, start - starts[at]), end - starts[at]
            yield at, text[:left] + secrets.part(value, text[left:right], position) + text[right:]


def _are_adjacent(one: Bounds, other: Bounds) -> bool:
    return max(other[1] - one[3], one[1] - other[3]) <= 3 * max(one[3] - one[1], other[3] - other[1])


def _is_keypad(pieces: Sequence[Piece], run: Sequence[int]) -> bool:
    """Whether these are the app's own numbers, as on a keypad, a pager or a calendar, which any PIN of 1234 fits."""
    texts = [piece.text.strip() for piece in pieces]

    def counts(at: int) -> bool:
        pair = texts[at : at + 2] if at >= 0 else []
        is_numbers = len(pair) == 2 and all(text.isdecimal() and len(text) < 5 for text in pair)
        return is_numbers and (int(pair[1]) - int(pair[0]) == 1 or pair == ["9", "0"])

    if all(map(counts, run[:-1])) and (
        all(pieces[at].is_control for at in run) or counts(run[0] - 1) or counts(run[-1])
    ):
        return True
    times = Counter(texts)
    return all(times[digit] for digit in "0123456789") and all(len(texts[at]) == times[texts[at]] == 1 for at in run)


def _repeats(text: str, shown: str, box: Node) -> bool:
    """Whether one of a box's texts gives away what the box shows. A field's label, such as "Digit 1", does not."""
    return text == shown or (not box.editable and shown in re.findall(r"\w+", text))
