"""Reads the things that one test speaks of, and stops where the screen does not settle what they are."""

import math
from collections.abc import Sequence
from decimal import Decimal

from flowtap.screen.checks.describing import describe_selector
from flowtap.screen.checks.scene import Scene
from flowtap.screen.checks.selecting import Match, distinct, row_anchors, rows_lacking, select
from flowtap.screen.checks.vocabulary import Numbers, Scope, Selector
from flowtap.screen.checks.wording import affirms, currencies, folded, number_of, numbers_in, unit_of
from flowtap.screen.naming import name_of, quoted
from flowtap.screen.rows import edge_of
from flowtap.screen.tree import Element

_MOST_NAMED = 8
_LONGEST_TEXT = 80
_ALIKE = 60  # out of 100; only chooses what a failure mentions
_MISREAD = 85  # out of 100


class Unclear(Exception):
    def __init__(self, seen: str, unread_list: Element | None = None) -> None:
        super().__init__(seen)
        self.unread_list = unread_list


class Gone(Exception):
    """The thing that the test speaks of is not there."""


class Reader:
    def __init__(self, scene: Scene, scope: Scope = "showing") -> None:
        self.scene = scene
        self.elements = scene.with_list if scope == "list" else scene.elements
        self.read: list[Match] = []  # the evidence
        self._whole_list = scope == "list"

    def showing(self, selector: Selector) -> list[Match]:
        """What fits, on the screen or else in a message."""
        found = self._select(selector) or select(selector, self.scene.messages)
        self.read += found
        return found

    def affirmed(self, selector: Selector) -> list[Match]:
        """What shows and says so, as "Not connected" does not say "connected"."""
        found = self.showing(selector) or self.some(selector)
        if selector.text is None:
            return found
        wordings = {match: (match.text, match.element.label) for match in found}
        if said := [match for match in found if any(affirms(text, selector.text) for text in wordings[match])]:
            return said
        raise Gone(f"only {listed(found)}")

    def every(self, selector: Selector) -> list[Match]:
        """All that fit, where it is certain that there are no more."""
        found = distinct(self._select(selector))
        self.read += found
        if self._whole_list and (unread := self.scene.unread_list([match.element for match in found])):
            raise Unclear("a list that is only partly in view", unread)
        if not found and self.scene.blind:
            raise Unclear(self.scene.blind)
        if not found and (alike := self._misread(selector)):
            raise Unclear(f"{name_of(alike)}, which was read from pixels and may be it")
        if selector.row is not None and not row_anchors(selector.row, self.elements):
            raise Gone(f"no row of {quoted(selector.row)}")
        return found

    def some(self, selector: Selector) -> list[Match]:
        found = self._select(selector) or self.every(selector)
        if not found:
            raise Gone(self.instead_of(selector))
        return found

    def one(self, selector: Selector) -> Match:
        found = distinct(self.every(selector) if selector.nth == -1 else self.some(selector))
        if not found:
            raise Gone(self.instead_of(selector))
        if len(found) > 1:
            raise Unclear(f"{len(found)} things that fit {describe_selector(selector)}: {listed(found)}")
        self.read += found
        return found[0]

    def column(self, selector: Selector) -> list[Match]:
        """One value of each row. A row that is built like the others and has none is not passed over."""
        found = self.every(selector)
        if not found:
            raise Gone(self.instead_of(selector))
        is_narrowed = selector.row or selector.beside or selector.nth
        for other in [] if is_narrowed else rows_lacking([match.element for match in found], self.elements):
            # A row at the edge may have it out of sight.
            if self._whole_list or edge_of(other.row or other.node, other.container) is None:
                raise Unclear(f"a row without {describe_selector(selector)}: {name_of(other)}")
        return found

    def numbers(self, side: Numbers | str) -> list[Decimal]:
        if isinstance(side, str):
            return [number(side)]
        if side.take in ("one", "product"):
            return [math.prod((number(self.one(selector).text) for selector in side.of), start=Decimal(1))]
        values = like_numbers([match.text for selector in side.of for match in self.column(selector)])
        if side.take == "each":
            return values
        return [{"sum": sum(values, Decimal()), "min": min(values), "max": max(values)}[side.take]]

    def instead_of(self, selector: Selector) -> str:
        """Says that it is missing, and what comes nearest."""
        from rapidfuzz import fuzz

        missing = f"no {describe_selector(selector)}"
        wanted = folded(selector.label or selector.text or selector.like or selector.beside or "")
        worded = [element for element in (*self.elements, *self.scene.messages) if element.texts]

        def likeness(element: Element) -> float:
            return max(fuzz.ratio(wanted, folded(piece.text)) for piece in element.texts)

        nearest = max(worded, key=likeness, default=None)
        if nearest and likeness(nearest) >= _ALIKE:
            return f"{missing}; the nearest is {name_of(nearest)}"
        shown = ", ".join(quoted(element.label, _LONGEST_TEXT // 2) for element in worded[:_MOST_NAMED])
        return f"{missing} among {shown}{', …' * (len(worded) > _MOST_NAMED)}" if worded else missing

    def _misread(self, selector: Selector) -> Element | None:
        """OCR drops spaces and confuses letters. Another number is another text."""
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
        return select(selector, self.elements)


def number(text: str) -> Decimal:
    found = number_of(text)
    if found is None:
        raise Unclear(f"{quoted(text, _LONGEST_TEXT)}, which is not one number")
    return found


def like_numbers(texts: Sequence[str]) -> list[Decimal]:
    """Numbers that can be compared or added as they stand."""
    values = [number(text) for text in texts]
    if len({unit_of(text) for text in texts}) > 1 or len(set().union(*map(currencies, texts))) > 1:
        raise Unclear("numbers in different units: " + ", ".join(map(quoted, texts[:_MOST_NAMED])))
    return values


def listed(matches: Sequence[Match]) -> str:
    names = (quoted(m.text, _LONGEST_TEXT) if m.text or m.element.value == "" else name_of(m.element) for m in matches)
    return ", ".join(list(names)[:_MOST_NAMED]) + ", …" * (len(matches) > _MOST_NAMED)
