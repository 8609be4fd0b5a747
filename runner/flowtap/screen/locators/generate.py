"""Generating a target: the shortest description that sets an element apart from the others on its screen."""

import re
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from flowtap.screen.geometry import encloses
from flowtap.screen.locators.match import possible
from flowtap.screen.locators.target import Target
from flowtap.screen.locators.traits import LONGEST_TEXT, Traits
from flowtap.screen.tree import Element
from flowtap.text.words import is_name

_MOST_TEXTS = 3


def describe(traits: Traits, element: Element, values: Collection[str]) -> Target:
    """The element's target. It is tightened until no look-alike could stand in for the element."""
    if element not in traits.elements:
        raise ValueError("The element belongs to another reading of the screen")
    target = _first_sketch(traits, element, values)
    others = (other for other in traits.elements if other is not element and not _is_part(other, element))
    rivals = [fit.element for fit in possible(traits, target, others)]
    for change in _tightenings(traits, element):
        if not rivals:
            break
        tighter = _tightened(target, change)
        remaining = [fit.element for fit in possible(traits, tighter, rivals)]
        if len(remaining) < len(rivals):
            target, rivals = tighter, remaining
    return target


def _is_part(other: Element, element: Element) -> bool:
    """Whether `other` lies within the element, as a row's own checkbox does."""
    return other.role != element.role and other.depth > element.depth and encloses(element.bounds, other.bounds)


def _first_sketch(traits: Traits, element: Element, values: Collection[str]) -> Target:
    names, row_names = traits.names(element), traits.row_names(element)
    has_own_id = traits.has_own_id(element)
    if element.role == "field" and not element.texts and traits.ids[element.id] == 1 and element.id:
        names = []  # what it holds is no part of it
    texts, row = _holding(names, values), _holding(row_names, values) if element.row or element.container else ()
    is_exact = bool(texts or row)
    # A lone row is still an item: the next run may find another in its place.
    item = None if is_exact else traits.item_name(element)
    is_own_name = bool(item) and element.role == "button" and traits.names_its_row(element)
    if item and not is_own_name:
        row = _clipped([item])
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
        among=traits.among(element) if not texts and len(traits.look_alikes(element)) > 1 else (),
        exact=("texts",) if is_exact or not all(map(is_name, row)) else ("role",) if is_own_name else (),
    )


def _tightenings(traits: Traits, element: Element) -> Iterator[Target]:
    """The details that could be added to a target, the most lasting first."""
    role = element.role
    row_names = traits.row_names(element)
    yield Target(role, exact=("role",))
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
    """For each value, the shortest name that holds it. It is never clipped, since the value's length varies."""
    wholes = (re.compile(rf"(?<![a-z\d]){re.escape(value)}(?![a-z\d])", re.IGNORECASE) for value in values if value)
    holders = (list(filter(whole.search, names)) for whole in wholes)
    return tuple(dict.fromkeys(min(found, key=len) for found in holders if found))


def _clipped(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name if len(name) <= LONGEST_TEXT else name[:LONGEST_TEXT] + "…" for name in names[:_MOST_TEXTS])
