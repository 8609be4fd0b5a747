"""Describes an element in as few words as set it apart from every other on its screen."""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from flowtap.screen.finding import fitting
from flowtap.screen.target import Target
from flowtap.screen.traits import LONGEST_TEXT, SELF_NAMING, Traits, names_in
from flowtap.screen.tree import Element
from flowtap.screen.wording import is_name

_MOST_TEXTS = 3


def describe(traits: Traits, element: Element, values: Collection[str]) -> Target:
    """A look-alike must not stand in when the element itself is gone, so the target tightens until none fits."""
    target = _first_sketch(traits, element, values)
    rivals = [fit.element for fit in fitting(traits, target) if fit.element is not element]
    for change in _tightenings(traits, element):
        if not rivals:
            break
        tighter = _tightened(target, change)
        remaining = [fit.element for fit in fitting(traits, tighter, rivals)]
        if len(remaining) < len(rivals):
            target, rivals = tighter, remaining
    return target


def _first_sketch(traits: Traits, element: Element, values: Collection[str]) -> Target:
    names, row_names = traits.names(element), traits.row_names(element)
    has_own_id = traits.has_own_id(element)
    if element.role == "field" and not element.texts and traits.ids[element.id] == 1 and element.id:
        names = []  # what it holds is no part of it
    texts, row = _holding(names, values), _holding(row_names, values) if element.row else ()
    is_exact = bool(texts or row)
    # A lone row is still an item: the next run may find another in its place.
    if not row and not texts and element.row and (element.container or traits.is_item(element)):
        row = _item_name(traits, element, row_names)
    texts = texts or _clipped(names[:1])
    if (texts or row) and not has_own_id and not any(map(is_name, (*texts, *row))):
        texts, is_exact = texts if row or is_exact else _clipped(names[:2]), True  # a day, or an alarm's time
    before, after = traits.neighbours(element)
    return Target(
        role=element.role,
        texts=texts,
        id=element.id,
        row=row,
        neighbours=(before, after) if before or after else (),
        area=traits.area(element),
        exact=("texts",) if is_exact or not all(map(is_name, row)) else (),
    )


def _item_name(traits: Traits, element: Element, row_names: Sequence[str]) -> tuple[str, ...]:
    """Nothing when the element names itself, or when its row is only a line of buttons or of a form."""
    naming = (e for e in traits.elements if e.row is element.row and (not e.actionable or e.depth < element.depth))
    best = names_in(piece for other in naming for piece in other.texts)[:1]
    if not best or best[0] not in row_names or best[0] in (piece.text for piece in element.texts):
        return ()
    if traits.has_own_id(element) and (best[0].endswith((":", "：")) or not is_name(best[0])):
        return ()
    return _clipped(best) if element.actionable or len(element.label) < SELF_NAMING else ()


def _tightenings(traits: Traits, element: Element) -> Iterator[Target]:
    """What could be added, the most lasting first."""
    role = element.role
    row_names = traits.row_names(element)
    yield Target(role, exact=("texts",))
    if traits.has_own_id(element):
        yield Target(role, exact=("id",))
    for name in _clipped(traits.names(element)[1:]):
        yield Target(role, texts=(name,), exact=("texts",))
    for name in _clipped(row_names):
        yield Target(role, row=(name,))
        yield Target(role, row=(name,), exact=("texts",))
    yield Target(role, exact=("id",))
    yield Target(role, exact=("neighbours",))
    yield Target(role, exact=("neighbours", "area"))


def _tightened(target: Target, more: Target) -> Target:
    return replace(
        target,
        texts=tuple(dict.fromkeys(target.texts + more.texts)),
        row=tuple(dict.fromkeys(target.row + more.row)),
        exact=tuple(dict.fromkeys(target.exact + more.exact)),
    )


def _holding(names: Sequence[str], values: Collection[str]) -> tuple[str, ...]:
    """For each value, the shortest wording that has it. Never clipped, since the value's length varies."""
    holders = ([name for name in names if value.casefold() in name.casefold()] for value in values if value)
    return tuple(dict.fromkeys(min(found, key=len) for found in holders if found))


def _clipped(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name if len(name) <= LONGEST_TEXT else name[:LONGEST_TEXT] + "…" for name in names[:_MOST_TEXTS])
