"""Finding a target that a flow gives by id, text and index."""

from flowtap.actions import Exact
from flowtap.errors import CouldNotTell
from flowtap.screen import Screen
from flowtap.screen.element_text import name_of
from flowtap.screen.tree import Element
from flowtap.text.words import cleaned

_MOST_NAMED = 5


def exact_element(target: Exact, screen: Screen) -> Element | None:
    """Without an index, a second element that fits gives None."""
    found = _fitting(target, screen)
    if target.index is None:
        return found[0] if len(found) == 1 else None
    return found[target.index] if -len(found) <= target.index < len(found) else None


def why_not_found(target: Exact, screen: Screen) -> CouldNotTell:
    found = _fitting(target, screen)
    if found and target.index is None:
        message = f"{target} is on the screen {len(found)} times; choose one with index"
    else:
        message = f"{target} is not on the screen" + (f", where {len(found)} of them are" if found else "")
    near = found or [*_fitting(Exact(id=target.id), screen), *_fitting(Exact(text=target.text), screen)]
    candidates = [name_of(element) for element in near[:_MOST_NAMED]]
    return CouldNotTell(message, seen=str(screen.place()), candidates=candidates, blame="changed")


def _fitting(target: Exact, screen: Screen) -> list[Element]:
    """The elements with this id and text. Those of the labels and icons in a control count as the control's."""
    wanted_id, text = target.id.rpartition(":id/")[2], cleaned(target.text)
    if not (wanted_id or text):
        return []
    own_nodes = {element.node for element in screen.elements}

    def has_id(element: Element) -> bool:
        nodes = [element.node, *(piece.node for piece in element.texts if piece.node not in own_nodes)]
        for node in nodes if element.role not in ("list", "surface") else ():
            nodes += [child for child in node.children if child not in own_nodes]
        return any(node.id == wanted_id for node in nodes)

    def has_text(element: Element) -> bool:
        return text in (element.label, element.value, *(piece.text for piece in element.texts))

    return [e for e in screen.elements if (not text or has_text(e)) and (not wanted_id or has_id(e))]
