"""Learning a selector for one place in every item of a list, from examples. The list needs no markup that says so."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from flowtap.screen.locators.selector import (
    Match,
    Selector,
    cells_by_row,
    distinct,
    is_level,
    list_of,
    pieces_of,
    rows_like,
    select,
    whole_of,
)
from flowtap.screen.rows import holds_items
from flowtap.screen.structure import bare, common_ancestor, header_above, lineage, names_around, steps_of, steps_to
from flowtap.screen.tree import Element, Node
from flowtap.text.values import format_of, tidy

_MOST_NAMES = 6
_OWN_STEPS = 3  # how far out a class still says what a text is, and not where


def is_on_page(element: Element) -> bool:
    return bool(element.node.exposure or element.node.ref)


def is_in_list(element: Element) -> bool:
    return bool(element.row and element.container and holds_items(element.container))


def is_joined(name: Element, item: Element, elements: Sequence[Element]) -> bool:
    """Whether the name is in a column that runs beside the item's list, row for row, as no menu does."""
    column = [each for each in elements if each.bounds[0] < name.bounds[2] and name.bounds[0] < each.bounds[2]]
    items = (each for each in elements if each.container is item.container and each.row)
    return is_in_list(item) and is_level(name, item) and all(any(is_level(c, each) for c in column) for each in items)


def rows_lacking(holders: Sequence[Element], elements: Sequence[Element]) -> list[Element]:
    """An element of each other row that is built as the holders' rows are, or as they would be without a part."""

    def ids(element: Element) -> set[str]:
        return {node.id for node in element.row.walk() if node.text and node.id} if element.row else set()

    alike, whole = rows_like(holders, elements), {(list_of(holder), frozenset(ids(holder))) for holder in holders}
    held, tables = {holder.row for holder in holders}, {holder.container for holder in holders if holder.node.column}
    others = {element.row: element for element in elements if element.row and element.row not in held}
    return [
        other
        for row, other in others.items()
        if row in alike
        or (other.node.column and other.container in tables)
        or any(list_of(other) == name and set() < ids(other) < known for name, known in whole)
    ]


def items_lacking(found: Sequence[Element], holders: Sequence[Element], elements: Sequence[Element]) -> list[Element]:
    """On a page, an element of each box beside the found ones' that is built as theirs are, less that one part."""
    around = common_ancestor(found) if found[1:] else found[0].container if is_in_list(found[0]) else None
    if not (around and is_on_page(found[0])):
        return []
    boxes: dict[Node, list[Element]] = {}
    for element in elements:
        if element.role != "list" and around in (line := lineage(element))[1:]:
            boxes.setdefault(line[line.index(around) - 1], []).append(element)
    items = [box for box in boxes.values() if not set(box).isdisjoint(found)]
    builds = {_build(whole_of(element))[0] for box in items for element in box}
    fewest = min(map(len, items), default=0)
    others = (box for box in boxes.values() if set(box).isdisjoint(holders) and 2 * len(box) >= fewest > 1)
    return [box[0] for box in others if 2 * sum(_build(whole_of(each))[0] in builds for each in box) > len(box)]


def column_selectors(
    examples: Sequence[Match], elements: Sequence[Element], *, is_list: bool, anywhere: bool = False
) -> Iterator[Selector]:
    """Selectors that pick the examples and their counterparts, and nothing else. The likeliest to last come first.

    With `anywhere`, counterparts in other lists are wanted too, since a heading will tell the lists apart.
    """
    first = examples[0]
    span = None if anywhere else _span(examples)
    by_row = [
        (each, found)
        for each in _options(first, elements, _header_of(examples))
        if (found := _one_a_row(each, examples, elements))
    ]
    counterparts = _counterparts(examples, span, elements)
    # A link within a text has all the names that the text has, so only its role tells them apart.
    by_build = [(None, counterparts), (Selector(role=first.element.role), counterparts)]
    best = sum(bool(option.column) for option, _ in by_row) if is_on_page(first.element) else len(by_row)
    if len({each.element.row for each in counterparts}) < len(counterparts) and is_in_list(first.element):
        best = len(by_row)  # a row's cells are all built alike, as in a table with no headers
    for option, found in (*by_row[:best], *by_build, *by_row[best:]):
        if anywhere and option and (option.column or option.id):
            found = distinct(select(option, elements))
        if option and (option.like or option.cell) and first.element.container:
            option = replace(option, in_list=True)
        if selector := _narrowed(option, found, span, elements, is_list=is_list):
            yield selector


def place_among(match: Match, rivals: Sequence[Match]) -> Selector | None:
    """What tells a text from a few others, such as the rest of its row."""
    steps = steps_to(match.element, match.node)[:_OWN_STEPS]
    own = [bare(name) for step in steps for name in step[:2]]
    chosen = own[: len(steps[0][:2])] if steps else []
    strangers = [names_around(m.element, m.node) for m in rivals if not m.is_at(match)]
    more = _excluding([names for names in strangers if names.issuperset(chosen)], own)
    return Selector(inside=tuple(dict.fromkeys([*chosen, *more]))) if chosen and more is not None else None


def _span(examples: Sequence[Match]) -> Node | None:
    """The list that the examples lie in, if that is known."""
    elements = list(dict.fromkeys(match.element for match in examples))
    if all(is_in_list(each) and each.container is elements[0].container for each in elements):
        return elements[0].container
    return common_ancestor(elements) if elements[1:] else None


def _header_of(examples: Sequence[Match]) -> str:
    """The examples' column. A table's first row is taken for its header only if they begin right after it."""
    first = examples[0]
    rows, given = first.element.container.children if first.element.container else (), {m.element.row for m in examples}
    is_headed = len(rows) > 1 and rows[0] not in given and rows[1] in given and len(given) > 1
    return header_above(first.element, first.node) if is_headed else first.node.column


def _options(match: Match, elements: Sequence[Element], column: str) -> list[Selector]:
    element = match.element
    if element.row is None or (is_on_page(element) and not is_in_list(element)):
        return []
    options = [Selector(column=column), Selector(element.role, column=column)] if column else []
    options += [Selector(id=match.node.id)] if match.node.id and not is_on_page(element) else []
    cells = cells_by_row(elements)[element.row]
    cell = [Selector(cell=number) for number, each in enumerate(cells, 1) if each.is_at(match)]
    cell = cell if is_on_page(element) else [replace(each, role=element.role) for each in cell]
    if not match.piece:
        return [*options, Selector(role=element.role), *cell]
    # A format with no number in it is only today's text.
    like = [Selector(like=format_of(match.text))] * (format_of(match.text) != tidy(match.text))
    return [*options, *like, *cell]


def _one_a_row(option: Selector, examples: Sequence[Match], elements: Sequence[Element]) -> list[Match]:
    """What the option picks in the examples' list, if that is one text in each row that is built as theirs are."""
    first = examples[0].element

    def is_in_same_list(element: Element) -> bool:
        if is_on_page(first):
            return element.container is first.container and element.row is not None
        return element.row is not None and list_of(element) == list_of(first)

    found = [match for match in distinct(select(option, elements)) if is_in_same_list(match.element)]
    rows = {match.element.row for match in found}
    alike = rows_like([match.element for match in examples], [e for e in elements if is_in_same_list(e)])
    alike -= (
        set(first.container.children[:1])
        if option.column and first.container and not examples[0].node.column
        else set()
    )
    has_examples = all(any(map(example.is_at, found)) for example in examples)
    return found if has_examples and len(rows) == len(found) and alike <= rows else []


def _counterparts(examples: Sequence[Match], span: Node | None, elements: Sequence[Element]) -> list[Match]:
    near = [
        m for m in _everything(elements) if span is None or span is m.element.container or span in lineage(m.element)
    ]
    builds = {_build(example) for example in examples}
    found = [match for match in near if _build(match) in builds or any(map(match.is_at, examples))]
    # A row's state may be a class, as in "done".
    kinds, rows = {build[0] for build in builds}, {match.element.row for match in found}
    for match in near if span and holds_items(span) else ():
        if match.element.row not in rows and _build(match)[0] in kinds:
            found.append(match)
            rows.add(match.element.row)
    return found


def _build(match: Match) -> tuple[tuple[str, ...], str]:
    """The kinds of the parts around a text, and the name that says what it is."""
    steps = steps_to(match.element, match.node)
    return tuple(step[0] for step in steps), next((step[1] for step in steps[:_OWN_STEPS] if step[1:]), "")


def _everything(elements: Sequence[Element]) -> list[Match]:
    return distinct([m for e in elements if e.role != "list" for m in pieces_of(e) or [whole_of(e)]])


def _narrowed(
    option: Selector | None, members: Sequence[Match], span: Node | None, elements: Sequence[Element], *, is_list: bool
) -> Selector | None:
    """The option with the fewest names of surrounding parts that leave only the members."""
    first = members[0]
    shared = set.intersection(*(names_around(match.element, match.node) for match in members))
    steps = steps_to(first.element, first.node)
    if not steps:
        return None
    chosen = (
        [steps[0][0]]
        if (option is None or option == Selector(role=first.element.role)) and steps[0][0] in shared
        else []
    )
    universe = distinct(select(option, elements)) if option else _everything(elements)
    strangers = [names_around(m.element, m.node) for m in universe if not any(map(m.is_at, members))]
    if is_list and not span and not (option and (option.column or option.id)):
        # With one item and no list around it, a class near it may be its state, which the next item will lack.
        outer = (bare(step[1]) for step in reversed(steps) if step[1:] and bare(step[1]) in shared)
        chosen += [name for name in outer if 2 * sum(name in each for each in strangers) < len(strangers)][:1]
    elif not (option and (option.column or option.id)):
        around = [step for node in lineage(first.element, span) for step in steps_of(node)] if span else steps
        named = [bare(step[1]) for step in around if step[1:] and bare(step[1]) in shared][:_OWN_STEPS]
        chosen += sorted(named, key=lambda name: sum(name in each for each in strangers))[:1]
    strangers = [names for names in strangers if names.issuperset(chosen)]
    # Kinds and ids first, then each part's first class, which is seldom a state.
    for tier in (
        [name for step in steps for name in step if not name.startswith(".")],
        [name for step in steps for name in [each for each in step if each.startswith(".")][:1]],
        [name for step in steps for name in step],
    ):
        names = [name for name in map(bare, tier) if name in shared]
        if (more := _excluding(strangers, names)) is not None and len(chosen) + len(more) <= _MOST_NAMES:
            inside = tuple(dict.fromkeys([*more, *chosen]))
            return replace(option, inside=inside) if option else Selector(inside=inside) if inside else None
    return None


def _excluding(strangers: Sequence[set[str]], names: Sequence[str]) -> list[str] | None:
    """Some of the names, such that no stranger has them all."""
    chosen: list[str] = []
    while strangers:
        counts = {name: sum(name in each for each in strangers) for name in names}
        best = min(counts, key=counts.__getitem__, default="")
        if counts.get(best, len(strangers)) == len(strangers):
            return None
        chosen.append(best)
        strangers = [each for each in strangers if best in each]
    return chosen
