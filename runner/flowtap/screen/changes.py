"""What differs between two readings of a screen, element by element and in a few words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from msgspec import Struct

from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.geometry import same_line
from flowtap.screen.rows import runs_sideways
from flowtap.screen.screen import Screen
from flowtap.screen.tree import Element
from flowtap.text.words import CLOCK

_MOST_NAMED = 4
_LONGEST_VALUE = 40


class Difference(Struct, frozen=True):
    """An element that came, went, changed or only moved."""

    old: Element | None
    new: Element | None
    moved: bool = False

    @property
    def element(self) -> Element:
        element = self.new or self.old
        assert element is not None
        return element

    @property
    def in_carousel(self) -> bool:
        return self.element.container is not None and runs_sideways(self.element.container)

    @property
    def slot(self) -> Hashable:
        """Where it is, so that a place that keeps changing is known whatever it shows."""
        element = self.element
        return element.container.bounds if element.container and self.in_carousel else (element.id, element.bounds[1])

    @property
    def may_be_animation(self) -> bool:
        """Whether a banner or a ticker would make the same difference."""
        old, new = self.old, self.new
        return self.in_carousel or bool(old and new and old.states == new.states and new.role != "field")


def differences(before: Screen, after: Screen) -> list[Difference]:
    gone, come = _only_in(before, after), _only_in(after, before)
    pairs = _paired(gone, come)
    found = [Difference(pairs.get(element), element) for element in come]
    found += [Difference(element, None) for element in _without(gone, pairs.values())]
    stayed = (sorted(_without(screen.elements, odd), key=_order) for screen, odd in ((before, gone), (after, come)))
    moves = zip(*([each for each in elements if each.role != "list"] for elements in stayed), strict=True)
    found += [Difference(old, new, moved=True) for old, new in moves if old.bounds != new.bounds]
    return [each for each in found if not _is_tick(each)]


class Click:
    """Tells what a click did from what came of the pointer or the focus arriving, as it does on a dead button too."""

    def __init__(self, target: Element, before: Screen, pointed_at: Screen) -> None:
        self._target, self._url = target, before.url
        hovering = differences(before, pointed_at) if pointed_at.fingerprint != before.fingerprint else []
        self._by_pointer = set(map(_identity, hovering))

    def is_ignored(self, screen: Screen) -> bool:
        return screen.url == self._url and any(window.unanswered for window in screen.windows)

    def effects_among(self, found: Sequence[Difference], screen: Screen) -> list[Difference]:
        """The click's own differences. Where it has none, a menu that the pointer opened is what it was for."""
        own = [each for each in found if _identity(each) not in self._by_pointer]
        if self.is_ignored(screen):
            own = list(filter(_is_new_state, own))
        return own or list(filter(self._is_menu_entry, found))

    def _is_menu_entry(self, difference: Difference) -> bool:
        new, target = difference.new, self._target
        if difference.old or not (new and new.actionable):
            return False
        is_in_row = target.row and new.row and target.row.ref == new.row.ref
        return not (is_in_row or same_line(new.bounds, target.bounds))


def _identity(difference: Difference) -> Hashable:
    new = difference.new
    return difference.old, new and _look(new), new and difference.moved and new.bounds


def _is_new_state(difference: Difference) -> bool:
    """Whether a control took a value, a state or the focus, none of which needs a change to the page's elements."""
    old, new = difference.old, difference.new
    return bool(
        old and new and (old.value != new.value or new.states - old.states or old.states - new.states - {"focused"})
    )


def _order(element: Element) -> tuple[object, ...]:
    return element.role, element.label, element.id, element.value or "", sorted(element.states)


def _is_tick(difference: Difference) -> bool:
    old, new = difference.old, difference.new
    if not (old and new) or new.actionable or not CLOCK.search(new.label):
        return False
    return CLOCK.sub("", old.label) == CLOCK.sub("", new.label)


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
    """Of several that look alike, those that are still in their place have stayed."""
    unmatched = Counter(map(_look, other.elements))
    in_place = {(_look(element), element.bounds) for element in other.elements}
    found = set()
    for element in sorted(screen.elements, key=lambda each: (_look(each), each.bounds) not in in_place):
        unmatched[_look(element)] -= 1
        if unmatched[_look(element)] < 0 and element.role != "list":
            found.add(element)
    return [element for element in screen.elements if element in found]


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
    by_place = [(element.role, element.bounds), (element.role, element.id, "level with", element.bounds[1])]
    return [(element.role, element.id, element.label), *by_id, *by_place]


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
