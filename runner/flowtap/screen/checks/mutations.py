"""Copies of a scene in which the app is broken in one way that a test must notice."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from flowtap.screen.checks import vocabulary as v
from flowtap.screen.checks.scene import Scene, text_element
from flowtap.screen.checks.selecting import Match, row_anchors, select
from flowtap.screen.checks.simple_tests import STATES
from flowtap.screen.checks.wording import number_of, with_number
from flowtap.screen.naming import name_of, quoted
from flowtap.screen.tree import Element, State, Text

_GARBLED = "§"
_SORTS_LAST = "\ud7a3"
_EXTREMES = ("987654321", "0", "-987654321")
_MOST_PIECES = 30  # of a long column, whose rows are all read by the same code
_MOST_COPIES = 1000


@dataclass(frozen=True)
class Mutation:
    """The test must stop holding on at least one of the copies."""

    what: str
    copies: Sequence[Scene]


def mutations(test: v.Simple, negated: bool, evidence: Sequence[Match], scene: Scene) -> Iterator[Mutation]:
    match test:
        case v.ScreenIs() if not negated:
            named = [v.Selector(label=label) for label in (test.title, test.tab) if label]
            for selector in (*named, *test.controls):
                yield from _taken_away(select(selector, scene.elements), scene)
        case v.Present() | v.Absent() if isinstance(test, v.Absent) != negated:
            yield Mutation("when the thing is put on the screen", [_with_inserted(test.what, scene)])
        case v.DialogShowing():
            flipped = copy.copy(scene)
            flipped.has_dialog = not scene.has_dialog
            yield Mutation("when a dialog opens or closes", [flipped])
        case v.SpinnerShowing():
            flipped = copy.copy(scene)
            flipped.loading = not scene.loading
            yield Mutation("when a spinner starts or stops", [flipped])
        case v.ErrorShowing() if negated:
            yield Mutation("when an error shows", [_with_inserted(v.Selector(label="Something went wrong"), scene)])
        case v.Count():
            yield from _recounted(test, evidence, scene)
        case v.State():
            element = evidence[0].element
            flip: set[State] = {STATES[test.state][0]} | ({"checked"} if element.node.checkable else set())
            changed = replace(element, states=element.states ^ flip)
            yield Mutation(f"when {name_of(element)} changes its state", [scene.swapped({element: [changed]})])
        case v.Changed():
            unchanged = copy.copy(scene)
            unchanged.before = scene.screen
            yield Mutation("when the last action changes nothing", [unchanged])
        case v.Order(by="position"):
            for match in evidence:
                yield Mutation(f"without {quoted(match.text)}", [_rewritten([match], None, scene)])
        case v.Value() | v.Pattern() | v.Order() | v.Compare():
            # The next row would take a removed one's place, and may rightly say the same.
            if not any(selector.nth for selector in v.selectors(test)):
                yield Mutation("when its evidence is removed", [_rewritten(evidence, None, scene)])
            for match in evidence[:_MOST_PIECES]:
                copies = [_rewritten([match], text, scene) for text in _wrong_texts(test, match, evidence)]
                yield Mutation(f"when {quoted(match.text)} changes", copies)
        case _:
            yield from _taken_away(evidence, scene)


def _taken_away(matches: Sequence[Match], scene: Scene) -> Iterator[Mutation]:
    """Every match goes at once, since a label may rightly show twice."""
    elements = [match.element for match in matches]
    names = ", ".join(dict.fromkeys(map(name_of, elements)))
    # A message that said the same is evidence too.
    echoes = [message for message in scene.messages if any(match.text in message.label for match in matches)]
    yield Mutation(f"without {names}", [scene.swapped(dict.fromkeys([*elements, *echoes], ()))])


def _recounted(test: v.Count, evidence: Sequence[Match], scene: Scene) -> Iterator[Mutation]:
    counted = [match.element for match in select(test.of, [match.element for match in evidence])]
    if not counted:
        copies = [_with_inserted(test.of, scene, times) for times in (1, _MOST_COPIES)]
    else:
        copies = [
            scene.swapped({counted[0]: ()}),
            scene.swapped(dict.fromkeys(counted, ())),
            scene.swapped({counted[0]: [_twin(counted[0]) for _ in range(_MOST_COPIES)]}),
        ]
    yield Mutation("with any number of them", copies)


def _twin(element: Element) -> Element:
    return replace(element, texts=tuple(replace(piece) for piece in element.texts))


def _wrong_texts(test: v.Simple, match: Match, evidence: Sequence[Match]) -> list[str]:
    numeric = isinstance(test, v.Compare) or (isinstance(test, v.Order) and test.by in ("ascending", "descending"))
    if not numeric:
        return [_GARBLED, "", _SORTS_LAST, *([test.text] if isinstance(test, v.Value) else [])]
    # "Is not" fails only on the very number that it is compared with.
    rivals = [other.text for other in evidence[:2]]
    rivals += [test.right] if isinstance(test, v.Compare) and isinstance(test.right, str) else []
    return [with_number(match.text, number) for number in (*_EXTREMES, *(str(number_of(text)) for text in rivals))]


def _rewritten(matches: Sequence[Match], text: str | None, scene: Scene) -> Scene:
    """A copy in which these pieces say something else, or are gone."""
    swaps: dict[Element, list[Element]] = {}
    for match in matches:
        element = match.element
        if text is None:
            swaps[element] = []
        elif element.value is not None:
            swaps[element] = [replace(element, value=text)]
        elif match.piece:
            # A value that shares its text with a caption keeps the caption.
            caption = match.piece.text.removesuffix(match.text) if match.piece.text.endswith(match.text) else ""
            new = Text(caption + text, match.node)
            swaps[element] = [
                replace(element, texts=tuple(new if old is match.piece else old for old in element.texts))
            ]
        else:
            swaps[element] = [replace(element, texts=(Text(text, element.node),))]
    return scene.swapped(swaps)


def _with_inserted(selector: v.Selector, scene: Scene, times: int = 1) -> Scene:
    wording = selector.label or selector.text or (selector.like or "#").replace("#", "7")
    new = text_element(f"{selector.beside}: {wording}" if selector.beside else wording)
    anchors = row_anchors(selector.row, scene.with_list) if selector.row else []
    host = anchors[0] if anchors else scene.elements[0]
    node = replace(new.node, id=selector.id or "", bounds=host.bounds)
    new = replace(host, role=selector.role or "text", texts=(Text(new.label, node),), node=node, value=None)
    new = replace(new, container=host.container or node) if selector.in_list else new
    return scene.swapped({host: [host, *(_twin(new) for _ in range(times))]})
