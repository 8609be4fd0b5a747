"""What an action did: describing that for a recording, and telling whether it has happened again."""

import dataclasses
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from msgspec.structs import replace

from flowtap.recording.format import Effect, Part
from flowtap.screen import Screen
from flowtap.screen.changes import Difference
from flowtap.screen.geometry import encloses, overlaps
from flowtap.screen.locators.selector import list_of
from flowtap.screen.locators.target import Place
from flowtap.screen.locators.traits import names_in
from flowtap.screen.rows import holds_items
from flowtap.screen.tree import Bounds, Element
from flowtap.text.similarity import Likeness, likeness
from flowtap.text.values import reads_as_error
from flowtap.text.words import is_name, without_data

_MOST_PARTS = 3
_MOST_IN_A_TIP = 4
_LONGEST_WORDING = 40
_FIGURES = re.compile(r"\d+(?:[.,:/-] ?\d+)*")


class Fit(IntEnum):
    NO = 0
    UNLESS_IT_GOES_ON = 1  # an animation could have done it, which would not stop at that
    YES = 2


@dataclass(frozen=True)
class Change:
    """All that has changed since an action was sent."""

    before: Screen
    after: Screen
    effect: Effect | None = None
    target: Element | None = None
    differences: Sequence[Difference] = ()
    animated: Sequence[Difference] = ()  # those that go on by themselves
    message: str = ""
    blocks: Sequence[Bounds] = ()  # of the picture, in percent
    apps: Collection[str] = ()  # those under test

    def parts(self) -> tuple[Part, ...]:
        """The few parts that best show that the action worked."""
        if self.effect == "pixels":
            edges = list(zip(*self.blocks, strict=True))
            return (Part("picture", region=(*map(min, edges[:2]), *map(max, edges[2:]))),)
        if self.effect != "content":
            return ()
        changed = [each for each in self.differences if not each.moved]
        # What went may only have timed out, and typing moves the focus whether or not the app reacts.
        telling = [each for each in changed if each.new and not _is_only_focus(each)] or changed
        parts = [self._described(each) for each in telling or self.differences]
        parts += [Part("message")] if self.message and not telling else []
        if own := next((part for part in parts if part.what == "target"), None):
            return (own,)
        ranked = sorted(dict.fromkeys(parts), key=lambda part: (part.what != "row", not part.id, not part.text))
        if ranked and ranked[0].what == "row" and self.rows_lost() == 1:
            ranked[0] = replace(ranked[0], alone=True)
        return tuple(ranked[:_MOST_PARTS])

    def rows_lost(self) -> int:
        """How many fewer rows have a control like the target. A header has none."""
        if self.target is None or self.target.row is None:
            return 0
        kind = _kind_of(self.target)
        was, now = ({e.row for e in screen.elements if _kind_of(e) == kind} for screen in (self.before, self.after))
        return len(was) - len(now)

    def has_gone_wrong(self, part: Part) -> bool:
        """Whether the part has changed, but in a way that no data explains."""
        if part.alone:
            return self.rows_lost() > 1
        if part.what != "element" or not part.text or reads_as_error(part.text):
            return False
        news = [each.new for each in self.shows(part) if each and each.new]
        return bool(news) and all(reads_as_error(each.label) and not _says(each, part.text) for each in news)

    def beyond_typing(self) -> "Change":
        """The app's own answer to typing: not the field's new text, nor what the keyboard covered or pushed aside."""
        floors = {screen.keyboard[1] if screen.keyboard else screen.frame[3] for screen in (self.before, self.after)}
        is_pushed = len(floors) > 1 and any(each.moved for each in self.differences)

        def is_answer(difference: Difference) -> bool:
            element = difference.element
            if difference.moved or difference.new is None or element.role == "field":
                return False
            return len(floors) == 1 or not (is_pushed or element.bounds[3] > min(floors))

        answers = list(filter(is_answer, self.differences))
        effect = self.effect if answers or self.effect == "screen" else None
        return dataclasses.replace(self, effect=effect, differences=answers, message="", target=None)

    def shows(self, part: Part, *, animated: bool = False) -> list[Difference | None]:
        """The differences that are this part. A toast or a picture is None."""
        if part.what == "picture":
            left, top, right, bottom = part.region
            return [None for block in self.blocks if overlaps(block, (left, top, right, bottom))]
        if part.what == "message":
            return [None] if self.message else []
        among = [*self.differences, *(self.animated if animated else ())]
        return [each for each in among if self._is(part, each)]

    def closed_tip(self, *, was_repeated: bool) -> tuple[Part, ...]:
        """What floated over the screen and has gone, if the action did nothing else.

        A tip that takes up room looks like any other element, unless it swallowed a tap that was then repeated.
        """
        gone = [each.old for each in self.differences if each.old and not each.new]
        came = [each.element for each in self.differences if each.new and not each.moved]
        uncovered = all(any(overlaps(each.bounds, tip.bounds) for tip in gone) for each in came)
        floated = was_repeated or not any(each.moved for each in self.differences)
        if self.effect != "content" or len(gone) > _MOST_IN_A_TIP or not (uncovered and floated):
            return ()
        if any(_is_listed(each) or each.role == "field" for each in gone):
            return ()
        return tuple(Part("element", each.role, each.id, _wording(each)) for each in gone if _wording(each))[:1]

    def _described(self, difference: Difference) -> Part:
        element = difference.element
        if difference.moved:
            return Part("layout")
        if self.target and difference.old is self.target and (difference.new or not _is_listed(element)):
            return Part("target")
        if _is_listed(element):
            return Part("row" if self._is_in_row(difference) else "list", element.role, element.id)
        neighbours = () if element.id else self._neighbours(difference)
        return Part("element", element.role, element.id, _wording(element), neighbours)

    def _is(self, part: Part, difference: Difference) -> bool:
        element = difference.element
        if part.what == "layout":
            return difference.moved or _is_listed(element)
        if difference.moved:
            return False
        if part.what == "target":
            return self.target is not None and difference.old is self.target
        if part.id and part.id == element.id:
            return part.what != "row" or self._is_in_row(difference)
        if part.what != "element":
            # Ids change with a release, and a list that has become empty shows no such element any more.
            is_renamed = all(each.id != part.id for each in self.after.elements) or not part.id
            in_place = self._is_in_row(difference) if part.what == "row" else _is_listed(element)
            return in_place and is_renamed
        if any(_says(each, part.text) for each in (difference.old, difference.new) if each):
            return True
        if not (part.id or part.text or part.neighbours):  # a bare figure, which nothing names
            return part.role == element.role and not (_wording(element) or _is_listed(element))
        beside = zip(part.neighbours, self._neighbours(difference), strict=False)
        return part.role == element.role and any(old and old == new for old, new in beside)

    def _is_in_row(self, difference: Difference) -> bool:
        row = self.target and self.target.row
        return bool(row and encloses(row.bounds, (difference.old or difference.element).bounds))

    def _neighbours(self, difference: Difference) -> tuple[str, ...]:
        elements = (self.after if difference.new else self.before).elements
        at = elements.index(difference.element)
        names = tuple(_wording(elements[index]) if 0 <= index < len(elements) else "" for index in (at - 1, at + 1))
        return names if any(names) else ()


@dataclass(frozen=True)
class Expected:
    """What an action did when it was recorded. With only `changes`, any effect of that kind will do."""

    changes: Effect | None
    parts: tuple[Part, ...] = ()
    at: Place | None = None
    then: Place | None = None  # the screen that showed afterwards
    chosen_by_data: bool = field(default=False, kw_only=True)  # so the next screen may be about another item

    @property
    def leaves(self) -> bool:
        if self.at is None or self.then is None:
            return self.changes == "screen"
        return self.changes == "screen" or not is_same_screen(self.at, self.then)

    @property
    def is_specific(self) -> bool:
        """Whether it is another screen or certain elements, and not just any change in some place."""
        return self.leaves or (bool(self.parts) and all(part.what == "element" for part in self.parts))

    def fit(self, change: Change) -> Fit:
        if self.leaves:
            has_changed = change.effect is not None or self.changes is None
            return Fit.YES if has_changed and self._has_arrived(change) else Fit.NO
        if change.effect == "screen":
            return Fit.YES if self.then is None or is_at(change.after, self.then) else Fit.NO
        if not self.parts:
            return fit_of_any(change) if self.changes else Fit.YES
        if self.then and any(map(change.has_gone_wrong, self.parts)):
            return Fit.NO
        if not self.changes:  # typing takes long enough for the page to have loaded something else meanwhile
            return Fit.YES if any(change.shows(part) or _has(part, change.after) for part in self.parts) else Fit.NO
        if all(change.shows(part, animated=True) for part in self.parts):
            return Fit.YES
        return _fit_of([each for part in self.parts for each in change.shows(part)])

    def _has_arrived(self, change: Change) -> bool:
        screen, then = change.after, self.then
        if then is None:
            return change.effect == "screen"
        if self.at and change.apps and then.package not in (self.at.package, *change.apps):  # not this flow's to judge
            return screen.package == then.package
        if screen.has_inline(then) and not change.before.has_inline(then):
            return True
        if self.changes == "screen" and change.effect != "screen" and self.at and not is_same_screen(self.at, then):
            return False
        if is_at(screen, then) or screen.has_layout_of(then):
            return True
        here = screen.place()
        if self.at and _is_redesign_of(then, here, self.at):
            return True
        if not self.chosen_by_data or change.effect != "screen":
            return False
        names = names_in(change.target.texts) if change.target else []
        is_about_it = any(likeness(own, name) >= Likeness.UPDATED for own in (here.title, here.tab) for name in names)
        is_alike = bool(then.landmarks or then.ids) and screen.is_at(replace(then, title=here.title, route=here.route))
        return is_about_it or is_alike


def fit_of_any(change: Change) -> Fit:
    """How well a change shows that an action did anything at all."""
    if change.effect != "content" or change.message:
        return Fit.YES if change.effect else Fit.NO
    own = any(each.old is change.target is not None and not each.moved for each in change.differences)
    return Fit.YES if own or not change.differences else _fit_of(change.differences)


def is_at(screen: Screen, place: Place) -> bool:
    """Whether this is that screen, even if its title counts or numbers something else now."""
    title = screen.place().title
    return screen.is_at(replace(place, title=title) if has_same_words(title, place.title) else place)


def has_same_words(one: str, other: str) -> bool:
    return _FIGURES.sub("", one).split() == _FIGURES.sub("", other).split()


def is_same_screen(one: Place, other: Place) -> bool:
    return list(_identity(one)) == list(_identity(other))


def is_passing(screen: Screen) -> bool:
    """Whether a screen only says that the app is busy, so that a faster run may never see it."""
    return screen.busy and (screen.has_dialog or sum(element.actionable for element in screen.elements) < 2)


def is_showing(part: Part, screen: Screen) -> bool:
    return any(_says(element, part.text) for element in screen.elements)


def _is_redesign_of(then: Place, here: Place, start: Place) -> bool:
    """Whether the same new address or kind of window was reached, and it keeps half of its controls or ids."""
    if not then.route or (then.route, then.dialog) != (here.route, here.dialog):
        return False
    is_new = then.route != start.route or (then.dialog and not start.dialog and not (then.title and here.title))
    marks = (({*then.landmarks}, {*here.landmarks}), ({*then.ids}, {*here.ids}))
    return is_new and any(old and 2 * len(old & now) >= len(old) for old, now in marks)


def _has(part: Part, screen: Screen) -> bool:
    if part.what != "element":
        return any(_is_listed(each) and each.role == part.role and part.id in ("", each.id) for each in screen.elements)
    return is_showing(part, screen) if part.text else any(part.id == each.id for each in screen.elements)


def _identity(place: Place) -> Iterator[object]:
    yield from (place.package, place.dialog, place.tab, place.route, _FIGURES.sub("", place.title).split())
    if not (place.title or place.tab or place.route):
        yield place.landmarks[:1] or place.ids[:1]


def _fit_of(evidence: Sequence[Difference | None]) -> Fit:
    if not evidence:
        return Fit.NO
    return Fit.UNLESS_IT_GOES_ON if all(each and each.may_be_animation for each in evidence) else Fit.YES


def _is_listed(element: Element) -> bool:
    return element.container is not None and (holds_items(element.container) or element.row is not None)


def _kind_of(element: Element) -> tuple[object, ...]:
    return list_of(element), element.role, element.id


def _is_only_focus(difference: Difference) -> bool:
    old, new = difference.old, difference.new
    return bool(old and new and old.states - new.states == {"focused"} and old.value == new.value)


def _wording(element: Element) -> str:
    """The element's name without its figures, which are data."""
    name = next(iter(names_in(element.texts)), "")
    words = " ".join(_FIGURES.sub(" ", without_data(name)).split())[:_LONGEST_WORDING].rstrip()
    return words if is_name(words) else ""


def _says(element: Element, wording: str) -> bool:
    return bool(wording) and _wording(element).casefold() == wording.casefold()
