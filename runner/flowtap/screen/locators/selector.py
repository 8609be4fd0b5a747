"""Selectors, by which assertions and queries pick elements. Unlike targets, they match exactly."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from flowtap.screen.element_text import quoted
from flowtap.screen.geometry import centre, encloses
from flowtap.screen.rows import holds_items
from flowtap.screen.structure import header_above, heading_of, lineage, names_around
from flowtap.screen.tree import TOGGLES, Bounds, Element, Node, Role, Text
from flowtap.text.values import affirms, contains, figures_in, folded, has_format, numbers_in, tidy
from flowtap.text.words import is_name

Words = Annotated[str, msgspec.Meta(max_length=1000)]
_NARROWING = (
    "in_list",
    "nth",
    "in_view",
    "row_has",
    "under",
    "level",
    "offset",
    "written",
    "figure",
    "piece",
    "but",
    "struck",
)
_MOST_IN_A_TILE = 5
_IN_VIEW = ("", "clear")
# "Total: $5" and "Order A-17" hold a caption and its value; "Total savings" does not.
_AFTER_CAPTION = re.compile(r" ?: ?(.+)| ([^ ]*\d.*)|((?:[^\w ]|(?<![ -~]))\d.*)")


def refuse_variables(pattern: str) -> None:
    if "${" in pattern:
        raise ValueError("a pattern or format cannot hold a variable, whose value would act as a pattern")


class Selector(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Which things on a screen are meant. Every field that is given must fit."""

    role: Role | None = None
    label: Words | None = None  # the whole of one piece of wording
    text: Words | None = None  # whole words, anywhere in the wording or in what a field holds
    id: Words | None = None
    beside: Words | None = None  # the value that this caption stands for
    offset: int | None = None  # and which text of the caption's tile it is: 1 is the next, -1 the one before
    row: Words | None = None  # in the row that has this label
    like: Words | None = None  # the wording's format, with # for each number
    cell: Annotated[int, msgspec.Meta(ge=1)] | None = None  # which text of its row, where there are no ids
    in_list: bool | None = None  # inside a list or a scrolling area, or outside them
    nth: int | None = None  # among those that fit: 1 is the first, -1 the last
    column: Words | None = None  # under this header of a table
    in_view: bool = False  # and not only somewhere on the page
    control: Literal[True] | None = None  # something to tap or fill in, of any role
    title: Literal[True] | None = None  # the screen's title
    inside: Annotated[tuple[Words, ...], msgspec.Meta(max_length=8)] = ()  # kinds, ids or classes of parts around it
    row_has: Annotated[tuple["Selector", ...], msgspec.Meta(max_length=8)] = ()  # its row has each of these
    under: "Selector | None" = None  # the heading of its card or section
    level: "Selector | None" = None  # what names its row from outside its list, on the same line
    but: Words | None = None  # and not the one that has this label
    piece: Annotated[int, msgspec.Meta(ge=1)] | None = None  # which wording of a node, such as its text or description
    written: Words | None = None  # its format when it was recorded. In another, its number may mean something else.
    figure: Annotated[int, msgspec.Meta(ge=1)] | None = None  # which number of a longer text is the value
    struck: bool = False  # it was crossed out when it was recorded, so it counts even so

    def __post_init__(self) -> None:
        given = (getattr(self, name) for name in self.__struct_fields__ if name not in _NARROWING)
        if all(value in (None, ()) for value in given) or self.nth == 0:
            raise ValueError("a selector must name something, and counts from 1")
        if any(name.names for name in self.names):
            raise ValueError("the name of a row or a heading cannot have a row or heading of its own")
        refuse_variables(self.like or "")

    @property
    def names(self) -> tuple["Selector", ...]:
        return (*self.row_has, *filter(None, (self.under, self.level)))

    @property
    def wording(self) -> str | None:
        return next((text for text in (self.label, self.text) if text is not None), None)


def place_of(selector: Selector) -> Selector | None:
    """Where a selector looks, whatever stands there. None if it goes by wording alone."""
    is_placed = selector.id or selector.column or selector.inside or selector.cell or selector.title
    return replace(selector, label=None, text=None) if is_placed else None


def describe_selector(selector: Selector) -> str:
    name = selector.label if selector.label is not None else selector.text
    parts = [
        selector.nth and ("the last" if selector.nth == -1 else f"number {selector.nth} of"),
        selector.figure and f"figure {selector.figure} in",
        selector.role or (selector.control and "control"),
        selector.title and "the title",
        selector.cell and f"text {selector.cell} of a row",
        name is not None and quoted(name),
        selector.id and f"#{selector.id}",
        selector.like and f"wording like {quoted(selector.like)}",
        selector.offset and f"text {selector.offset:+} in the tile with",
        selector.beside and f"the value of {quoted(selector.beside)}",
        selector.in_list is not None and ("in a list" if selector.in_list else "outside lists"),
        selector.column and f"under {quoted(selector.column)}",
        selector.inside and f"inside {' '.join(selector.inside)}",
        selector.row and f"in the row of {quoted(selector.row)}",
        selector.row_has and f"in the row with {' and '.join(map(describe_selector, selector.row_has))}",
        selector.level and f"on the line of {describe_selector(selector.level)}",
        selector.but and f"other than {quoted(selector.but)}",
        selector.under and f"under the heading {describe_selector(selector.under)}",
    ]
    return " ".join(part for part in parts if part)


class Match(Struct, frozen=True):
    """An element, or one piece of its wording."""

    element: Element
    text: str
    piece: Text | None = None  # None for the whole element, or for what a field holds

    @property
    def node(self) -> Node:
        return self.piece.node if self.piece else self.element.node

    def is_at(self, other: "Match") -> bool:
        return self.piece is other.piece and (self.piece is not None or self.element is other.element)


def select(selector: Selector, elements: Sequence[Element], title: Element | None = None) -> list[Match]:
    whole = elements
    anchors = [[match.element for match in select(name, whole)] for name in selector.row_has]
    anchors += [row_anchors(selector.row, whole)] if selector.row is not None else []
    for named in anchors:
        mates = {mate for anchor in named for mate in row_of(anchor, whole)}
        elements = [element for element in elements if element in mates]
    if selector.level:
        named = [match.element for match in select(selector.level, whole)]
        elements = [element for element in elements if any(is_level(anchor, element) for anchor in named)]
    if selector.title:
        elements = [title] if title else []
    if selector.cell is not None:
        found = [match for match in _cells(selector.cell, elements) if _fits(match, selector)]
    elif selector.beside is None:
        found = [match for element in elements for match in _within(element, selector)]
    else:
        found = [match for match in _values_of(selector.beside, selector.offset, elements) if _fits(match, selector)]
    found = [match for match in found if selector.role in (None, match.element.role)]
    found = [match for match in found if selector.in_list in (None, match.element.container is not None)]
    found = [match for match in found if not (selector.in_view and match.element.node.exposure not in _IN_VIEW)]
    if selector.column is not None:
        found = [match for match in found if folded(header_above(match.element, match.node)) == folded(selector.column)]
    if selector.control:
        found = [match for match in found if match.element.actionable]
    if selector.inside:
        found = [match for match in found if names_around(match.element, match.node).issuperset(selector.inside)]
    if selector.but is not None:
        found = [match for match in found if folded(match.text) != folded(selector.but)]
    # Where an old price stands beside the new one, only one of them is meant.
    rivals = {match.element.row or match.node.ref for match in found if match.node.struck == selector.struck}
    found = [m for m in found if m.node.struck == selector.struck or (m.element.row or m.node.ref) not in rivals]
    if selector.under and found:
        found = _under_heading(found, selector, whole)
    if selector.nth is None:
        return found
    found = distinct(found)
    index = selector.nth - 1 if selector.nth > 0 else selector.nth
    return [found[index]] if -len(found) <= index < len(found) else []


def figure_of(match: Match, selector: Selector) -> Match:
    """The match as the value that the selector means, which may be one number of its text."""
    figures = figures_in(match.text)[selector.figure - 1 :] if selector.figure else []
    return Match(match.element, figures[0], match.piece) if figures else match


def _under_heading(found: list[Match], selector: Selector, elements: Sequence[Element]) -> list[Match]:
    assert selector.under
    named = {match.element for match in select(selector.under, elements)}
    headings = list(dict.fromkeys(m.element for m in select(place_of(selector.under) or selector.under, elements)))
    anywhere = replace(place_of(selector) or selector, under=None, nth=None)
    alike = [match.element for match in select(anywhere, elements)]
    return [match for match in found if heading_of(match.element, headings, alike, elements) in named]


def distinct(matches: Sequence[Match]) -> list[Match]:
    """The matches with each piece of wording once. A switch shares the label beside it."""
    first = {id(match.piece or match): match for match in reversed(matches)}
    return list(reversed(first.values())) if len(first) < len(matches) else list(matches)


def whole_of(element: Element) -> Match:
    if element.value is None and len(element.shown_texts) == 1:
        return pieces_of(element)[0]
    return Match(element, element.shown_label if element.value is None else element.value)


def pieces_of(element: Element) -> list[Match]:
    """The element's wording that can be a value. A field's hint and caption only name it."""
    if element.value is not None:
        return [Match(element, element.value)]
    return [Match(element, piece.text, piece) for piece in element.shown_texts]


def piece_number(match: Match) -> int:
    """Which of its node's texts the match is, counted from 1."""
    own = [piece for piece in match.element.texts if piece.node is match.node]
    return next((number for number, piece in enumerate(own, 1) if piece is match.piece), 1)


def row_anchors(label: str, elements: Sequence[Element]) -> list[Element]:
    wanted = folded(label)
    return [element for element in elements if any(folded(piece.text) == wanted for piece in element.texts)]


def row_of(anchor: Element, elements: Sequence[Element]) -> list[Element]:
    """The elements of its list row or, outside lists, those on its line."""
    if anchor.row:
        return [element for element in elements if element.row is anchor.row]
    return [
        element
        for element in elements
        if element is anchor
        or (
            element.container is anchor.container
            and element.role != "list"
            and (_level(anchor.bounds, element.bounds) or encloses(anchor.bounds, element.bounds))
        )
    ]


def is_level(name: Element, item: Element) -> bool:
    """Whether something outside a list stands beside this row of it. Only a page gives every row its true place."""
    if not (item.row and item.node.exposure) or name.container is item.container or name.role == "list":
        return False
    return _level((name.row or name.node).bounds, item.row.bounds)


def toggle_of(element: Element, elements: Sequence[Element]) -> Element | None:
    """The element itself if it can be checked, else the only toggle in its row."""
    if _is_toggle(element):
        return element
    toggles = [mate for mate in row_of(element, elements) if _is_toggle(mate)]
    return toggles[0] if len(toggles) == 1 else None


def is_cancelled(match: Match, elements: Sequence[Element]) -> bool:
    """Whether it is crossed out as an old price is. A list's item that has been ticked off is still there."""
    if not match.node.struck:
        return False
    toggle, row = toggle_of(match.element, elements), match.element.row
    first = next((piece for each in elements if row and each.row is row for piece in each.shown_texts), None)
    return not (is_name(match.text) and (first is match.piece or (toggle and "checked" in toggle.states)))


def list_of(element: Element) -> tuple[str, ...]:
    """Names for the element's list that hold from one reading to the next."""
    return tuple(name for node in (element.container, element.row) if node for name in (node.kind, node.id))


def rows_like(examples: Sequence[Element], elements: Sequence[Element]) -> set[Node]:
    """The rows of the same lists that are built as the examples' rows are."""

    def shapes(some: Sequence[Element]) -> dict[Node, object]:
        by_row = {element.row: element for element in some if element.row}
        return {row: (list_of(e), *((node.kind, node.id) for node in row.walk())) for row, e in by_row.items()}

    known = set(shapes(examples).values())
    return {row for row, shape in shapes(elements).items() if shape in known}


def is_item(element: Element, elements: Sequence[Element]) -> bool:
    """Whether the element is in a row of data, and not in a line of a form."""
    around = element.container
    if element.row is None or (around and holds_items(around)):
        return element.row is not None
    is_lazy = around is not None and around.scrollable and around.widget != "scroll_view"
    return (is_lazy or element.row.clickable) and len(rows_like([element], elements)) > 1


def cells_by_row(elements: Sequence[Element]) -> dict[Node, list[Match]]:
    rows: dict[Node, list[Match]] = {}
    for element in elements:
        if element.row:
            rows.setdefault(element.row, []).extend(pieces_of(element))
    return {row: distinct(cells) for row, cells in rows.items()}


def _cells(number: int, elements: Sequence[Element]) -> list[Match]:
    return [cell for cells in cells_by_row(elements).values() for cell in cells[number - 1 : number]]


def _is_toggle(element: Element) -> bool:
    return element.role in TOGGLES or element.node.checkable or "checked" in element.states


def _within(element: Element, selector: Selector) -> list[Match]:
    if element.texts and not element.shown_texts:  # a picture that did not load
        return []
    if selector.piece:
        return [m for m in pieces_of(element) if piece_number(m) == selector.piece and _fits(m, selector)]
    if selector.label is selector.text is selector.like is None and selector.id in (None, element.id):
        is_split = len(element.shown_texts) > 1 and (selector.inside or selector.column)
        return pieces_of(element) if is_split else [whole_of(element)] * (element.role != "list" or not selector.inside)
    if found := [match for match in pieces_of(element) if _fits(match, selector)]:
        return found if selector.id or selector.like or selector.inside else found[:1]
    # A phrase may run over several pieces, and a field goes by its hint or caption.
    names = [element.shown_label, *(piece.text for piece in element.texts if element.value is not None)]
    if selector.role or selector.control:
        names += [piece.text for piece in element.texts if not piece.is_shown and _spells_out(piece, element)]
    return [whole_of(element)] if any(_fits(Match(element, name), selector) for name in names if name) else []


def _spells_out(name: Text, element: Element) -> bool:
    """Whether a control's unseen name only says more of what it prints, as "Delete Milk" does of "Delete"."""
    printed = element.shown_label
    return affirms(name.text, printed) and set(numbers_in(name.text)) <= set(numbers_in(printed))


def _fits(match: Match, selector: Selector) -> bool:
    return (
        selector.id in (None, match.node.id, match.element.id)
        and (selector.label is None or folded(match.text) == folded(selector.label))
        and (selector.text is None or contains(match.text, selector.text))
        and (selector.like is None or has_format(match.text, selector.like))
    )


def _values_of(caption: str, offset: int | None, elements: Sequence[Element]) -> list[Match]:
    wanted = folded(caption).rstrip(": ")
    found: list[Match] = []
    for element in elements:
        for piece in element.texts:
            text = tidy(piece.text)
            value = None
            if offset:
                is_caption = text.casefold().rstrip(": ") == wanted
                value = _tile(Match(element, text, piece), elements).get(offset) if is_caption else None
            elif text.casefold().rstrip(": ") == wanted:
                value = whole_of(element) if element.value is not None else _neighbour(element, piece, elements)
            elif text.casefold().startswith(wanted) and (rest := _AFTER_CAPTION.fullmatch(text, len(wanted))):
                value = Match(element, rest[1] or rest[2] or rest[3], piece) if piece.is_shown else None
            if value and not any(value.is_at(earlier) for earlier in found):
                found.append(value)
    return found


def offset_from(caption: Match, value: Match, elements: Sequence[Element]) -> int | None:
    return next((offset for offset, each in _tile(caption, elements).items() if each.is_at(value)), None)


def _tile(caption: Match, elements: Sequence[Element]) -> dict[int, Match]:
    """The texts of the small box around a caption, by how far they come after it."""
    for box in lineage(caption.element)[1:]:
        nodes = set(box.walk())
        texts = distinct([match for element in elements if element.node in nodes for match in pieces_of(element)])
        own = next((index for index, match in enumerate(texts) if match.is_at(caption)), None)
        if texts[1:] and own is not None:
            return {index - own: match for index, match in enumerate(texts)} if len(texts) <= _MOST_IN_A_TILE else {}
    return {}


def _neighbour(owner: Element, caption: Text, elements: Sequence[Element]) -> Match | None:
    """The next wording on the caption's line, else what stands alone right below it."""
    near = [e for e in elements if e.container is owner.container and (e.row is owner.row or not owner.row)]
    others = [match for element in near for match in pieces_of(element) if match.piece is not caption]
    # Some toolkits put a caption and its value into one node, as lines.
    following = owner.texts[owner.texts.index(caption) + 1 :]
    if lines := [piece for piece in following if piece.node is caption.node and piece.is_shown]:
        return Match(owner, lines[0].text, lines[0])
    box = caption.node.bounds
    others = [match for match in others if match.node is not caption.node]
    if right := [m for m in others if _level(box, m.node.bounds) and m.node.bounds[0] >= centre(box)[0]]:
        return min(right, key=lambda match: (match.node.struck, match.node.bounds[0]))
    below = min((m for m in others if _under(box, m.node.bounds)), key=lambda m: m.node.bounds[1], default=None)
    if below is None or below.element is owner or below.element.value is not None:
        return below
    # With something beside it and nothing beside ours, it is the next line's caption, and our value is missing.
    paired = any(match is not below and _level(below.node.bounds, match.node.bounds) for match in others)
    return None if paired or below.element.actionable else below


def _level(a: Bounds, b: Bounds) -> bool:
    return a[1] <= centre(b)[1] < a[3] and b[1] <= centre(a)[1] < b[3]


def _under(top: Bounds, box: Bounds) -> bool:
    gap = box[1] - top[3]
    return centre(top)[1] < box[1] and gap <= top[3] - top[1] and box[0] < top[2] and top[0] < box[2]
