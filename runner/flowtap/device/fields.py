"""What a text field holds, and whether that is what was typed."""

import re

from flowtap.errors import FlowError, StepFailed
from flowtap.screen import Screen
from flowtap.screen.tree import Node
from flowtap.text.values import is_formatted

FOCUS_S = 1.5  # for a tapped field to take the focus
ECHO_S = 0.4  # for typed text to show in the tree
NO_FOCUS = "no text field has the focus, so nothing was typed"

_MASKED = re.compile(r"[•●·∙*]*.", re.DOTALL)  # the last character shows for a moment
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f]")
_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


def refuse_untypable(text: str) -> None:
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in text):
        raise FlowError("the text holds a NUL or half of a surrogate pair, which cannot be typed")


def fields_of(screen: Screen) -> list[Node]:
    # By package, since the jar lists windows in no fixed order.
    windows = sorted(screen.windows, key=lambda window: (window.package, window.bounds))
    return [node for window in windows for node in window.walk() if node.editable]


def focused_field(screen: Screen) -> Node | None:
    """The field with the focus. If a dialog and the activity behind it each have one, the dialog's."""
    focused = [node for node in fields_of(screen) if node.focused]
    if len(focused) > 1:
        in_front = {element.node for element in screen.elements}
        focused.sort(key=lambda node: node not in in_front)
    return next(iter(focused), None)


def find_again(field: Node, before: Screen, after: Screen) -> Node | None:
    """The same field on a later screen, although typing may have moved the focus or scrolled the form."""
    old, new = (
        [node for node in fields_of(screen) if (node.package, node.id) == (field.package, field.id)]
        for screen in (before, after)
    )
    if [node.hint for node in old] == [node.hint for node in new] and not _has_scrolled(field, old, new):
        return new[old.index(field)]
    return next((node for node in new if node.focused), new[0] if len(old) == len(new) == 1 else None)


def _has_scrolled(field: Node, old: list[Node], new: list[Node]) -> bool:
    """Whether fields on other lines changed. Typing can run over into those on the same line."""
    return any(was.text != now.text for was, now in zip(old, new, strict=True) if was.bounds[1] != field.bounds[1])


def content(field: Node) -> str:
    """What the field holds. An empty one reports its hint as its text."""
    return "" if field.text == field.hint else field.text


def shown(field: Node, text: str) -> str:
    """The text as a message may show it, which for a password is only its length."""
    return f"{len(text)} hidden characters" if field.password else text


def holds(field: Node, text: str) -> bool:
    if field.text == text:
        return True
    seen = content(field)
    if not (seen and text):
        # Some versions of Android report no text at all for a password, whatever it holds.
        return seen == text or (field.password and not field.text)
    if field.password:
        return len(seen) in (len(text), len(text.encode("utf-16-le")) // 2) and bool(_MASKED.fullmatch(seen))
    dumped = _CONTROL.sub(".", text)
    spellings = (text, dumped, _BEYOND_16_BITS.sub("..", dumped), text.replace("\n", " "), text.upper(), text.lower())
    return any(seen == spelling or is_formatted(seen, spelling) for spelling in spellings)


def joined_from(field: Node, screen: Screen) -> str:
    """The contents of a field and of those beside it on its line."""
    fields = fields_of(screen)
    return "".join(content(each) for each in fields[fields.index(field) :] if each.bounds[1] == field.bounds[1])


def not_typed(field: Node, text: str) -> StepFailed:
    expected, seen = shown(field, text), shown(field, content(field))
    return StepFailed(f'the field holds "{seen}" instead of "{expected}"', expected=expected, seen=seen)
