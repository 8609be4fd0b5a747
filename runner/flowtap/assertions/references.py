"""Resolving a model's references, which are line numbers and copied words, to elements of the screen."""

from collections.abc import Mapping

from msgspec import Struct

from flowtap.assertions.reply import InvalidClause, Name, Reference
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.locators.selector import Match, pieces_of, whole_of
from flowtap.screen.structure import steps_to
from flowtap.screen.tree import Element
from flowtap.screen.view import View
from flowtap.text.values import contains, folded, numbers_in


class Pointed(Struct, frozen=True):
    """A reference, resolved."""

    match: Match
    part: str | None = None  # some words of it, where the model named less than the whole
    names: tuple["Pointed", ...] = ()
    members: tuple[Match, ...] = ()  # of its list
    pick: str = "this"
    wanted: str = ""  # the text that it is compared with
    but: str | None = None  # the item that "every" leaves out

    @property
    def words(self) -> str:
        return self.part or self.match.text


class ReferenceReader:
    def __init__(self, values: Mapping[str, str], view: View) -> None:
        self._values, self._view = values, view

    def pointed(self, reference: Reference, wanted: str = "") -> Pointed:
        """`wanted` helps to choose among an element's texts, where the model did not."""
        found = self._resolved(reference)
        pieces = [] if found.match.piece else pieces_of(found.match.element)
        meant = [m for m in pieces if contains(m.text, wanted)] or [m for m in pieces if numbers_in(m.text)]
        match = meant[0] if wanted and len(meant) == 1 else found.match
        members = tuple(self._counterpart(match, self._element(line)) for line in reference.members)
        names = tuple(self._resolved(name, as_name=True) for name in reference.names)
        pick, but = ("every", match.text) if reference.pick == "others" else (reference.pick, None)
        return Pointed(match, found.part, names, members, pick, wanted, but)

    def _resolved(self, name: Name, *, as_name: bool = False) -> Pointed:
        element, text = self._element(name.line), name.text
        for placeholder, value in self._values.items():
            text = text.replace(placeholder, value)
        pieces = [Match(element, piece.text, piece) for piece in element.texts]
        unseen = [piece.text for piece in element.texts if not (piece.is_shown or as_name)]
        if unseen and not (element.shown_texts and contains(element.shown_label, text or element.shown_label)):
            raise InvalidClause(f"line {name.line} does not show {quoted(text or unseen[0])}, so it is no evidence")
        pieces = [match for match in pieces if match.text not in unseen]
        if as_name and not text and pieces:
            return Pointed(pieces[0])
        if not text or (
            element.value is not None and not as_name and contains(f"{element.label} {element.value}", text)
        ):
            is_part = text and contains(element.value or "", text) and folded(text) != folded(element.value or "")
            return Pointed(whole_of(element), text if is_part else None)
        pieces += pieces_of(element)
        if whole := [match for match in pieces if folded(match.text) == folded(text)]:
            return Pointed(whole[0])
        if holding := [match for match in pieces if folded(text) in folded(match.text)]:
            return Pointed(holding[0], text)
        raise InvalidClause(
            f"line {name.line} is {name_of(element)}, not {quoted(text)}: copy `text`, or leave it empty"
        )

    def _element(self, line: int) -> Element:
        if (element := self._view.element(line)) is None:
            raise InvalidClause(f"there is no line {line}")
        return element

    def _counterpart(self, match: Match, element: Element) -> Match:
        """The element's text that stands where the match does in its own."""
        pieces, step = pieces_of(element) or [whole_of(element)], steps_to(match.element, match.node)[:1]
        index = next((n for n, each in enumerate(pieces_of(match.element)) if each.is_at(match)), 0)
        same = [each for each in pieces if steps_to(element, each.node)[:1] == step]
        return same[0] if len(same) == 1 else pieces[min(index, len(pieces) - 1)]
