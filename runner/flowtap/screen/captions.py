"""Ties a control to the words beside it: a switch to its row's label, a field to its caption."""

from collections.abc import Sequence
from dataclasses import replace

from flowtap.screen.geometry import encloses, same_line
from flowtap.screen.tree import TOGGLES, Element, Text
from flowtap.screen.wording import is_name

_REACH = 4  # elements, in reading order
_LONGEST_CAPTION = 40
_STATE_WORDS = {"on", "off", "开", "关", "开启", "关闭"}


def with_captions(elements: Sequence[Element]) -> list[Element]:
    """The caption stays an element too, and shares its Text with the control."""
    tied = list(elements)
    for index, element in enumerate(elements):
        if element.role == "field":
            captions = (_field_caption(element, other) for other in reversed(elements[max(0, index - _REACH) : index]))
            caption = next(filter(None, captions), None)
            if caption and caption.text not in (piece.text for piece in element.texts):
                tied[index] = replace(element, texts=(*element.texts, caption))
        elif element.role in (*TOGGLES, "slider"):
            # A switch prints its state, but a radio button called "Off" is named so.
            own = tuple(p for p in element.texts if element.role == "radio" or p.text.casefold() not in _STATE_WORDS)
            before, after = elements[max(0, index - _REACH) : index], elements[index + 1 : index + 2]
            if (texts := own or _toggle_label(element, before, after)) or element.role == "switch":
                tied[index] = replace(element, texts=texts)
        elif element.role == "button" and not element.texts:
            # A transparent button laid over a card is labelled by what shows through.
            nearby = [*elements[max(0, index - _REACH) : index], *elements[index + 1 : index + _REACH]]
            under = [other for other in nearby if other.role == "text" and encloses(element.bounds, other.bounds)]
            if under:
                tied[index] = replace(element, texts=tuple(piece for other in under for piece in other.texts))
    return tied


def _field_caption(field: Element, before: Element) -> Text | None:
    if before.role != "text" or len(before.label) > _LONGEST_CAPTION or before.container is not field.container:
        return None
    beside = same_line(before.bounds, field.bounds) and before.bounds[0] <= field.bounds[0]
    height = before.bounds[3] - before.bounds[1]
    above = -height < field.bounds[1] - before.bounds[3] <= height and abs(before.bounds[0] - field.bounds[0]) <= height
    # Over a field that has a hint of its own, a text may as well be a heading, or the previous field's error.
    may_have_hint = bool(field.texts) or is_name(field.value or "")
    grouped = field.row is not None and field.row is before.row
    named_so = any(word in before.id.lower() for word in ("label", "caption")) or before.label.endswith((":", "："))
    return before.texts[0] if beside or (above and (not may_have_hint or grouped or named_so)) else None


def _unclaimed(toggle: Element, before: Sequence[Element]) -> Sequence[Element]:
    """What precedes a toggle, less the captions of other controls on its line."""
    level = [other for other in before if same_line(other.bounds, toggle.bounds) and other.role != "list"]
    if level and level[0].role == toggle.role:  # on this line, captions follow their toggles
        return [other for other in before if other.actionable]
    for index, control in reversed(list(enumerate(level))):
        if control.actionable and not encloses(control.bounds, toggle.bounds):
            since = level[index + 1 :]
            may_have_caption = control.texts or control.role in TOGGLES
            if control.role == "field" or (may_have_caption and any(other.role == "text" for other in since)):
                return [*(other for other in before if encloses(other.bounds, toggle.bounds)), *since]
    return before


def _toggle_label(toggle: Element, before: Sequence[Element], after: Sequence[Element]) -> tuple[Text, ...]:
    worded = [e for e in (*_unclaimed(toggle, before), *after) if e.texts and e.role in ("text", "button")]
    around = [other for other in worded if other.role == "button" and encloses(other.bounds, toggle.bounds)]
    in_row = [other for other in worded if toggle.row and other.row is toggle.row and other.role == "text"]
    level = [other for other in worded if same_line(other.bounds, toggle.bounds)]
    # A row may hold several toggles, each with its own label on its own line.
    shares_row = any(other.row is toggle.row and other.role == toggle.role for other in (*before, *after))
    labels = around[-1:] or ([] if shares_row else in_row) or level
    return labels[0].texts[:1] if labels else ()
