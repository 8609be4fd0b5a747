"""Reading the values that an assertion speaks of from an observation."""

import math
from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from flowtap.assertions.columns import items_lacking, rows_lacking
from flowtap.assertions.evidence import Observation
from flowtap.assertions.types import Numbers, Scope
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.locators.selector import (
    Match,
    Selector,
    describe_selector,
    distinct,
    figure_of,
    is_cancelled,
    place_of,
    row_anchors,
    select,
)
from flowtap.screen.rows import edge_of
from flowtap.screen.tree import Element
from flowtap.text.values import affirms, contains, currencies, folded, is_written_like, number_of, numbers_in, unit_of

Outcome = tuple[bool, str]  # whether it holds, and what was seen
_MOST_NAMED = 8
_LONGEST_TEXT = 80
_ALIKE = 60  # out of 100; it never makes a match
_MISREAD = 85  # out of 100


class Unclear(Exception):
    def __init__(self, seen: str, unread_list: Element | None = None) -> None:
        super().__init__(seen)
        self.unread_list = unread_list


class Unmet(Unclear):
    """The screen shows a case that the recording never met."""


class Gone(Exception):
    """The element that the assertion speaks of is not there."""

    def __init__(self, seen: str, missing: Selector | None = None) -> None:
        super().__init__(seen)
        self.missing = missing


class EvidenceReader:
    def __init__(self, observed: Observation, scope: Scope = "showing") -> None:
        self.observed = observed
        self.elements = observed.with_list if scope == "list" else observed.elements
        self.read: list[Match] = []  # the evidence
        self.values: list[Match] = []  # what of it was read as a value, which may be one number of a text
        self._reworded: list[tuple[Match, Selector]] = []
        self._whole_list = scope == "list"

    def showing(self, selector: Selector) -> list[Match]:
        """The matches on the screen, or else in a message."""
        found = self._select(selector) or select(selector, self.observed.messages)
        self.read += found
        return found

    def affirmed(self, selector: Selector) -> list[Match]:
        """The matches that affirm the selector's text: "Not connected" does not affirm "connected"."""
        found = self._standing(self.showing(selector) or self.some(selector), selector)
        if not (selector.role or selector.id or selector.beside or selector.inside or selector.control):
            found = self._without_echoes(found, selector)
        if selector.text is None:
            return found
        wordings = {match: (match.text, match.element.shown_label) for match in found}
        if said := [match for match in found if any(affirms(text, selector.text) for text in wordings[match])]:
            return said
        raise Gone(f"only {listed(found)}")

    def _standing(self, found: list[Match], selector: Selector) -> list[Match]:
        """The matches that are not crossed out. Whether one that is will do depends on what the claim means."""
        if standing := [match for match in found if selector.struck or not is_cancelled(match, self.elements)]:
            return standing
        raise Unmet(f"only {listed(found)}, which is crossed out")

    def _without_echoes(self, found: list[Match], selector: Selector) -> list[Match]:
        """What the flow typed shows nothing of the app, as long as it is only in a field."""
        typed = [folded(text) for text in self.observed.setting.typed]
        own = [
            match for match in found if not (folded(match.element.value or "") in typed and _is_echo(match, selector))
        ]
        if own := own or select(selector, self.observed.messages):
            return own
        raise Unclear(f"only {listed(found)} in a field, where the flow typed it")

    def every(self, selector: Selector) -> list[Match]:
        """Every match. Raises Unclear unless it is certain that there are no more."""
        found = distinct(self._select(selector))
        self.read += found
        if self._whole_list and (unread := self.observed.unread_list([match.element for match in found])):
            raise Unclear("a list that is only partly in view", unread)
        if not found and self.observed.blind:
            raise Unclear(self.observed.blind)
        if not found and (alike := self._misread(selector)):
            raise Unclear(f"{name_of(alike)}, which was read from pixels and may be it")
        if selector.row is not None and not row_anchors(selector.row, self.elements):
            raise Gone(f"no row of {quoted(selector.row)}", Selector(label=selector.row))
        for name in () if found else selector.names:
            if not self._select(name):
                raise Gone(self.instead_of(name), name)
        return found

    def require_list(self, selector: Selector) -> None:
        """Raise unless finding nothing means that nothing is there: after a redesign, a list is not found at all."""
        place = (selector.inside or selector.column) and place_of(
            replace(selector, row_has=(), under=None, row=None, level=None)
        )
        before = self.observed.before.elements if self.observed.before else ()
        if not place or self._select(place) or select(place, before):
            return
        if selector.wording is None or self._select(Selector(text=selector.wording)):
            raise Unmet(f"no {describe_selector(place)} at all, now or before the last action")

    def some(self, selector: Selector) -> list[Match]:
        found = self._select(selector) or self.every(selector)
        if not found:
            raise Gone(self.instead_of(selector), selector)
        return found

    def one(self, selector: Selector) -> Match:
        found = distinct(self.every(selector) if selector.nth == -1 else self.some(selector))
        if not found:
            raise Gone(self.instead_of(selector), selector)
        if len(found := self._standing(found, selector)) > 1:
            raise Unclear(f"{len(found)} things that fit {describe_selector(selector)}: {listed(found)}")
        self.read += found
        return self._as_written(found[0], selector)

    def column(self, selector: Selector, *, of_each: bool = False) -> list[Match]:
        """One value from each row. Raises Unclear if a row of the same shape has none."""
        found = self.every(selector)
        if not found:
            raise Gone(self.instead_of(selector), selector)
        is_narrowed = selector.row or selector.beside or selector.nth or selector.row_has or selector.level
        holders = self._select(replace(selector, but=None, under=None)) if selector.but or selector.under else found
        is_headed = selector.column and not found[0].node.column  # by its first row
        held = [match.element for match in holders]
        lacking = [] if is_narrowed else rows_lacking(held, self.elements)
        if of_each and not is_narrowed:  # "every item has" must not pass for want of the part
            lacking += items_lacking([match.element for match in found], held, self.elements)
        for other in lacking:
            if is_headed and other.container and other.container.children[0] is other.row:
                continue
            # A row at the edge may have it out of sight.
            if self._whole_list or edge_of(other.row or other.node, other.container) is None:
                raise Unclear(f"a row without {describe_selector(selector)}: {name_of(other)}")
        return [self._as_written(match, selector) for match in found]

    def numbers(self, side: Numbers | str) -> list[Decimal]:
        if isinstance(side, str):
            return [self.number(side)]
        if side.take in ("one", "product"):
            return [math.prod((self.number(self.one(selector).text) for selector in side.of), start=Decimal(1))]
        columns = (self.column(selector, of_each=side.take == "each") for selector in side.of)
        values = self.like_numbers([match.text for column in columns for match in column])
        if side.take == "each":
            return values
        return [{"sum": sum(values, Decimal()), "min": min(values), "max": max(values)}[side.take]]

    def number(self, text: str) -> Decimal:
        found = number_of(text, self.observed.mark_for(text))
        if found is None:
            raise Unclear(f"{quoted(text, _LONGEST_TEXT)}, which is not one number")
        return found

    def like_numbers(self, texts: Sequence[str]) -> list[Decimal]:
        """The texts as numbers. Raises Unclear if their units or currencies differ."""
        values = [self.number(text) for text in texts]
        if len({unit_of(text) for text in texts}) > 1 or len(set().union(*map(currencies, texts))) > 1:
            raise Unclear("numbers in different units: " + ", ".join(map(quoted, texts[:_MOST_NAMED])))
        return values

    def instead_of(self, selector: Selector) -> str:
        """The message for a selector that matches nothing, with the nearest wording."""
        missing = f"no {describe_selector(selector)}"
        if selector.in_view and select(replace(selector, in_view=False), self.elements):
            return f"{missing} in view, though it is elsewhere on the page"
        worded = [element for element in (*self.elements, *self.observed.messages) if element.texts]
        if nearest := nearest_to(selector.wording or selector.like or selector.beside or "", worded):
            return f"{missing}; the nearest is {name_of(nearest)}"
        shown = ", ".join(quoted(element.label, _LONGEST_TEXT // 2) for element in worded[:_MOST_NAMED])
        return f"{missing} among {shown}{', …' * (len(worded) > _MOST_NAMED)}" if worded else missing

    def require_formats(self, *, holds: bool) -> None:
        """Raise if a verdict rests on a number that is now written in another way, as "$20 off" is after "$20"."""
        for match, selector in self._reworded:
            if holds or selector.figure:
                written = quoted(selector.written or "")
                raise Unmet(f"{quoted(match.text, _LONGEST_TEXT)}, which is not written like {written}")

    def _as_written(self, match: Match, selector: Selector) -> Match:
        if selector.written is not None and not is_written_like(match.text, selector.written):
            self._reworded.append((match, selector))
        self.values.append(figure_of(match, selector))
        return self.values[-1]

    def _misread(self, selector: Selector) -> Element | None:
        """An element from OCR that may be the wanted text misread. One with another number never is."""
        wording = selector.label or selector.text or ""
        wanted = folded(wording).replace(" ", "")
        for element in self.elements:
            if element.node.widget == "ocr_text" and set(numbers_in(wording)) <= set(numbers_in(element.label)):
                from rapidfuzz import fuzz

                read = folded(element.label).replace(" ", "")
                if (fuzz.partial_ratio if len(read) > len(wanted) else fuzz.ratio)(wanted, read) >= _MISREAD:
                    return element
        return None

    def _select(self, selector: Selector) -> list[Match]:
        names = (selector.label, selector.text, selector.id, selector.beside, selector.row, selector.like)
        if any(name is not None and not name.strip() for name in names):
            raise Unclear("nothing to look for: the text is empty")
        return select(selector, self.elements, self.observed.title)


def _is_echo(match: Match, selector: Selector) -> bool:
    """Whether it is found by what the field holds, and not by the field's own label."""
    return bool(match.element.value) and contains(match.element.value or "", selector.wording or "")


def nearest_to(text: str, elements: Sequence[Element]) -> Element | None:
    from rapidfuzz import fuzz

    def likeness(element: Element) -> float:
        ratio = fuzz.partial_ratio if " " in text else fuzz.ratio
        pieces = (folded(piece.text) for piece in element.texts)
        return max((ratio if len(piece) > len(text) else fuzz.ratio)(folded(text), piece) for piece in pieces)

    nearest = max((each for each in elements if each.texts), key=likeness, default=None)
    return nearest if nearest and likeness(nearest) >= _ALIKE else None


def listed(matches: Sequence[Match]) -> str:
    names = (quoted(m.text, _LONGEST_TEXT) if m.text or m.element.value == "" else name_of(m.element) for m in matches)
    return ", ".join(list(names)[:_MOST_NAMED]) + ", …" * (len(matches) > _MOST_NAMED)
