"""Copies of a screen that are broken as real bugs break it. An assertion must fail on them."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from msgspec import Struct

from flowtap.assertions import types as t
from flowtap.assertions.columns import is_in_list
from flowtap.assertions.evidence import Observation, text_element
from flowtap.assertions.matchers import STATES
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.locators.selector import Match, Selector, cells_by_row, is_item, place_of, row_anchors, select
from flowtap.screen.tree import Element, Node, State, Text
from flowtap.text.values import figures_in, number_of, with_number

_GARBLED = "§"
_SORTS_LAST = "\ud7a3"
_EXTREMES = ("987654321", "0", "-987654321")
_MOST_PIECES = 30  # of a long column, whose rows are all read by the same code
_MOST_COPIES = 1000


class Mutation(Struct, frozen=True):
    """One way to break the app. The assertion must stop holding on at least one of the copies."""

    what: str
    copies: Sequence[Observation]


def mutations(
    assertion: t.Simple, negated: bool, evidence: Sequence[Match], observed: Observation
) -> Iterator[Mutation]:
    match assertion:
        case t.ScreenIs() if not negated:
            named = [Selector(label=assertion.title)] if assertion.title else []
            for selector in (*named, *assertion.controls):
                yield from _taken_away(select(selector, observed.elements), observed)
            yield Mutation("with no wording", [observed.swapped(dict.fromkeys(observed.elements, ()))])
        case t.Present() | t.Absent() if isinstance(assertion, t.Absent) != negated:
            yield Mutation("when the thing is put on the screen", [_with_inserted(assertion.what, observed)])
        case t.DialogShowing():
            flipped = copy.copy(observed)
            flipped.has_dialog = not observed.has_dialog
            yield Mutation("when a dialog opens or closes", [flipped])
        case t.PageSays():
            elsewhere = copy.copy(observed)
            elsewhere.url = elsewhere.page_title = assertion.text if negated else _GARBLED
            yield Mutation("on another page", [elsewhere])
        case t.SpinnerShowing():
            flipped = copy.copy(observed)
            flipped.loading = not observed.loading
            yield Mutation("when a spinner starts or stops", [flipped])
        case t.ErrorShowing() if negated:
            yield Mutation("when an error shows", [_with_inserted(Selector(label="Something went wrong"), observed)])
        case t.NothingNew():
            yield Mutation("when an error shows", [_with_inserted(Selector(label="Ein Fehler trat auf"), observed)])
        case t.Looks():
            yield Mutation("on other pixels", [Observation(observed.screen)])
        case t.Items():
            yield Mutation("without an item", [_rewritten(evidence[:1], None, observed)])
            yield Mutation("with one more", [_with_more(evidence[0].element, observed)])
        case t.Unbroken():
            last, heading = evidence[-1].element, text_element(_GARBLED)
            first = next(element for element in observed.with_list if element.row is last.row)
            yield Mutation("with a heading between two rows", [observed.swapped({first: [heading, first]})])
        case t.Offers():
            element = evidence[-1].element
            wrong = assertion.are if assertion.how == "excludes" else (_GARBLED,)
            other = replace(element, node=replace(element.node, options=wrong))
            yield Mutation("with other choices", [observed.swapped({element: [other]})])
        case t.Count():
            yield from _recounted(assertion, evidence, observed)
        case t.HasState():
            element = evidence[-1].element
            flip: set[State] = {STATES[assertion.state][0]} | ({"checked"} if element.node.checkable else set())
            changed = replace(element, states=element.states ^ flip)
            yield Mutation(f"when {name_of(element)} changes its state", [observed.swapped({element: [changed]})])
        case t.Changed():
            unchanged = copy.copy(observed)
            unchanged.before = observed.screen
            yield Mutation("when the last action changes nothing", [unchanged])
        case t.Order(by="position"):
            for match in evidence[: len(assertion.of)]:
                yield Mutation(f"without {quoted(match.text)}", [_rewritten([match], None, observed)])
        case t.Value() | t.Pattern() | t.Order() | t.Compare():
            # The next row would take a removed one's place, and may rightly say the same.
            if not any(selector.nth for selector in t.selectors(assertion)):
                yield Mutation("when its evidence is removed", [_rewritten(evidence, None, observed)])
            for match in evidence[:_MOST_PIECES]:
                copies = [_rewritten([match], text, observed) for text in _wrong_texts(assertion, match, evidence)]
                yield Mutation(f"when {quoted(match.text)} changes", copies)
        case _:
            yield from _taken_away(evidence, observed)
    is_row = isinstance(assertion, t.Present) and any(_is_one_of_several(m, observed) for m in evidence)
    # The next row takes the place of a ranked one, and a text that has its own name may stand anywhere.
    may_move = any(each.nth or (each.text and not is_row) for each in t.selectors(assertion))
    if not (negated or may_move) and (is_row or isinstance(assertion, t.Value | t.Items)):
        yield _moved(evidence, observed)


def _is_one_of_several(match: Match, observed: Observation) -> bool:
    """Whether it is one of several rows of a list."""
    element = match.element
    others = (e for e in observed.with_list if e.container is element.container and e.row not in (None, element.row))
    return is_in_list(element) and any(others)


def _moved(evidence: Sequence[Match], observed: Observation) -> Mutation:
    """The text is gone from its place, and shows in a message or a footer."""
    gone = _rewritten(evidence, None, observed)
    strays = tuple(text_element(match.text) for match in evidence)
    gone.elements, gone.with_list = (*gone.elements, *strays), (*gone.with_list, *strays)
    return Mutation("when its text shows somewhere else instead: give its `list` or its `names`", [gone])


def swaps(evidence: Sequence[Match], observed: Observation) -> Iterator[Mutation]:
    """For each text that shares a row with other evidence: it changes places with the same cell of another row."""
    rows = cells_by_row([element for element in observed.with_list if is_item(element, observed.with_list)])
    for match in evidence:
        row = match.element.row
        if row not in rows or not any(m.element.row is row and m.piece is not match.piece for m in evidence):
            continue
        index = next((index for index, cell in enumerate(rows[row]) if cell.is_at(match)), 0)
        rivals = (cells[index] for other, cells in rows.items() if other is not row and len(cells) == len(rows[row]))
        for rival in rivals:
            if rival.element.container is match.element.container and rival.text != match.text:
                pairs = {match: rival.text, rival: match.text}
                yield Mutation(f"when {quoted(match.text)} is in another row", [_with_texts(pairs, observed)])
                break


def _with_texts(texts: Mapping[Match, str], observed: Observation) -> Observation:
    pieces = {match.piece: Text(text, match.node) for match, text in texts.items() if match.piece}
    holders = (element for element in observed.with_list if any(piece in pieces for piece in element.texts))
    return observed.swapped({e: [replace(e, texts=tuple(pieces.get(p, p) for p in e.texts))] for e in holders})


def _taken_away(matches: Sequence[Match], observed: Observation) -> Iterator[Mutation]:
    """A mutation that removes all the matches at once, since a label may rightly show twice."""
    elements = [match.element for match in matches]
    names = ", ".join(dict.fromkeys(map(name_of, elements)))
    # A message that said the same is evidence too.
    echoes = [message for message in observed.messages if any(match.text in message.label for match in matches)]
    yield Mutation(f"without {names}", [observed.swapped(dict.fromkeys([*elements, *echoes], ()))])


def _recounted(assertion: t.Count, evidence: Sequence[Match], observed: Observation) -> Iterator[Mutation]:
    counted = [match.element for match in select(assertion.of, [match.element for match in evidence])]
    if not counted:
        copies = [_with_inserted(assertion.of, observed, times) for times in (1, _MOST_COPIES)]
    else:
        copies = [
            observed.swapped({counted[0]: ()}),
            _with_more(counted[0], observed),  # where a row's cells are counted, the next one moves up
            observed.swapped(dict.fromkeys(counted, ())),
            observed.swapped({counted[0]: [_twin(counted[0]) for _ in range(_MOST_COPIES)]}),
        ]
    yield Mutation("with any number of them", copies)


def _with_more(item: Element, observed: Observation) -> Observation:
    """A copy in which the item's whole row shows again."""
    row = copy.copy(item.row)
    mates = [each for each in observed.with_list if each is item or (item.row and each.row is item.row)]
    return observed.swapped({each: [each, replace(_twin(each), row=row)] for each in mates})


def _twin(element: Element) -> Element:
    return replace(element, texts=tuple(replace(piece) for piece in element.texts))


def _wrong_texts(assertion: t.Simple, match: Match, evidence: Sequence[Match]) -> list[str]:
    numeric = isinstance(assertion, t.Compare) or (
        isinstance(assertion, t.Order) and assertion.by in ("ascending", "descending")
    )
    if not numeric:
        return [_GARBLED, "", _SORTS_LAST, *([assertion.text] if isinstance(assertion, t.Value) else [])]
    # "Is not" fails only on the very number that it is compared with.
    rivals = [other.text for other in evidence[:2]]
    rivals += [assertion.right] if isinstance(assertion, t.Compare) and isinstance(assertion.right, str) else []
    rivals += [figure for text in rivals for figure in figures_in(text)]
    return [with_number(match.text, number) for number in (*_EXTREMES, *(str(number_of(text)) for text in rivals))]


def _rewritten(matches: Sequence[Match], text: str | None, observed: Observation) -> Observation:
    """A copy in which these pieces say something else, or are gone."""
    swaps: dict[Element, list[Element]] = {}
    for match in matches:
        element = match.element
        if text is None:
            # A toggle shares its label with the text beside it.
            swaps |= {e: [] for e in (element, *observed.with_list) if e is element or match.piece in e.texts}
        elif element.value is not None:
            swaps[element] = [replace(element, value=text)]
        elif match.piece:
            # A value that shares its text with a caption keeps the caption.
            caption = match.piece.text.removesuffix(match.text) if match.piece.text.endswith(match.text) else ""
            observed = _with_texts({match: caption + text}, observed)
        else:
            swaps[element] = [replace(element, texts=(Text(text, element.node),))]
    return observed.swapped(swaps)


def _with_group_filled(place: Selector, observed: Observation) -> Observation:
    """If the place is in an empty group, a copy in which its heading has changed places with a full group's."""
    elements, headings = observed.with_list, place.under and place_of(place.under)
    if not (place.under and headings) or select(place, elements):
        return observed
    pairs = ((a.element, b.element) for a in select(place.under, elements)[:1] for b in select(headings, elements))
    swaps = ({a: [replace(a, texts=b.texts)], b: [replace(b, texts=a.texts)]} for a, b in pairs)
    copies = map(observed.swapped, swaps)
    return next((each for each in copies if select(place, each.with_list)), observed)


def _with_inserted(selector: Selector, observed: Observation, times: int = 1) -> Observation:
    """A copy with the thing where the selector looks for it: in place of what stands there, or else made up."""
    wording = selector.wording or (selector.like or "#").replace("#", "7")
    place = place_of(selector)
    observed = _with_group_filled(place, observed) if place else observed
    standing = select(place, observed.with_list) if place else []
    if place and not standing and observed.before:
        standing = select(place, observed.before.elements)
    headings = {match.element for match in select(selector.under, observed.with_list)} if selector.under else ()
    if standing := [match for match in standing if match.element not in headings] or standing:
        host, node = standing[0].element, standing[0].node
    else:
        anchors = row_anchors(selector.row, observed.with_list) if selector.row else []
        anchors += [match.element for name in selector.row_has for match in select(name, observed.with_list)]
        # It must stand where a list that was read from end to end still has it.
        hosts = [e for e in observed.with_list if e.role != "list" and (e.container or not selector.in_list)]
        host = (anchors or hosts or observed.elements)[0]
        node = Node(host.bounds, id=selector.id or "", column=selector.column or "", markup=" ".join(selector.inside))
    text = Text(f"{selector.beside}: {wording}" if selector.beside else wording, node)
    new = replace(host, role=selector.role or "text", texts=(text,), node=node, value=None)
    new = replace(new, container=host.container or node) if selector.in_list else new
    twins = [_twin(new) for _ in range(times)]
    if host in observed.with_list and host in observed.elements:
        return observed.swapped({host: [host, *twins]})
    longer = copy.copy(observed)
    longer.elements, longer.with_list = (*observed.elements, *twins), (*observed.with_list, *twins)
    return longer
