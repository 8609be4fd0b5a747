"""What an action changed, in a few words for a model or a person."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.screen import Screen
from flowtap.screen.tree import Element

_MOST_NAMED = 4
_LONGEST_VALUE = 40


def changes_between(before: Screen, after: Screen) -> str:
    """Describe what changed, or return "" if nothing did."""
    if before.fingerprint == after.fingerprint:
        return ""
    if not after.is_at(before.place()):
        return f"went from {before.place()} to {after.place()}" + f" in {after.package}" * (
            after.package != before.package
        )
    gone, come = _only_in(before, after), _only_in(after, before)
    pairs = _paired(gone, come)
    lists = {
        "changed": [_change(old, new) for new, old in pairs.items()],
        "appeared": [name_of(element) for element in come if element not in pairs],
        "went": [name_of(element) for element in _without(gone, pairs.values())],
    }
    parts = [f"{verb}: {_listed(names)}" for verb, names in lists.items() if names]
    if bool(before.keyboard) != bool(after.keyboard):
        parts.append("the keyboard opened" if after.keyboard else "the keyboard closed")
    return "; ".join(parts) or "the same content moved"


def _look(element: Element) -> tuple[object, ...]:
    return element.role, element.label, element.id, element.value, element.states


def _only_in(screen: Screen, other: Screen) -> list[Element]:
    unmatched = Counter(map(_look, other.elements))
    found = []
    for element in screen.elements:
        unmatched[_look(element)] -= 1
        if unmatched[_look(element)] < 0 and element.role != "list":
            found.append(element)
    return found


def _paired(gone: Sequence[Element], come: Sequence[Element]) -> dict[Element, Element]:
    """New elements with the old ones that they are: the same by label, or by id and position."""
    old: defaultdict[object, list[Element]] = defaultdict(list)
    for element in gone:
        for key in _keys(element):
            old[key].append(element)
    pairs: dict[Element, Element] = {}
    taken = set()
    for element in come:
        was = next((old[key][0] for key in _keys(element) if len(old[key]) == 1 and old[key][0] not in taken), None)
        if was:
            pairs[element] = was
            taken.add(was)
    return pairs


def _keys(element: Element) -> list[object]:
    spot = element.bounds[1] if element.container else None
    by_id = [(element.role, element.id, spot)] if element.id else []
    return [(element.role, element.id, element.label), *by_id, (element.role, element.bounds)]


def _without(elements: Sequence[Element], others: Iterable[Element]) -> list[Element]:
    left_out = set(others)
    return [element for element in elements if element not in left_out]


def _change(old: Element, new: Element) -> str:
    now = [*sorted(new.states - old.states), *(f"not {state}" for state in sorted(old.states - new.states))]
    if new.value != old.value:
        now.insert(0, f"holding {quoted(new.value or '', _LONGEST_VALUE)}")
    if new.label != old.label:
        now.insert(0, quoted(new.label, _LONGEST_VALUE))
    return f"{name_of(old)} is now {' and '.join(now)}" if now else f"{name_of(old)} is now {name_of(new)}"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
