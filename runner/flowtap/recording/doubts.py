"""Signs that recorded moves suit only the data of the run that recorded them."""

import re

from flowtap.actions import Action, ScrollUntil, TypeText, locators_of
from flowtap.recording.format import ActionRecording, Move
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.target import Target
from flowtap.screen.rows import holds_items
from flowtap.screen.tree import TOGGLES, Element
from flowtap.text.phrases.dependence import date_in
from flowtap.text.values import contains, words
from flowtap.text.words import is_name

ADVICE = "record it again with a model, in --mode auto"


def doubt_about(key: str, recording: ActionRecording) -> str:
    """Why a version 1 recording cannot be trusted, as far as its lock file shows."""
    found = (picked(key, move.action, _is_item(move)) for move in recording.moves if recording.trace)
    return next((as_reason(what) for what in found if what), "")


def as_reason(what: str) -> str:
    return f"its words suggest that it depends on data or the date, and its version 1 recording always picks {what}"


def picked(step: str, action: Action, is_item: bool) -> str:
    """The list row or the date that an action picks, if the step does not name it."""
    if date := picked_date(step, action):
        return date
    target = action.shows if isinstance(action, ScrollUntil) else locators_of(action).get("target")
    if not (isinstance(target, Target) and is_item) or (target.role in ("tab", "field") and not target.row):
        return ""
    if target.role == "radio" and not any(map(str.isdigit, " ".join((*target.texts, *target.row)))):
        return ""  # an option, such as "Price: low to high"
    names = (*target.row, *target.texts) if target.role in TOGGLES else target.row or target.texts
    return quoted(names[0], 60) if names and not any(_is_named(name, step) for name in names) else ""


def picked_date(step: str, action: Action) -> str:
    target = locators_of(action).get("target")
    # A control that opens a calendar may show a date too, beside its caption.
    labels = target.texts if isinstance(target, Target) and target.role != "field" else ()
    dates = [date for text in labels if (date := date_in(text)) and not is_name(text.replace(date, ""))]
    dates = [date_in(action.text)] if isinstance(action, TypeText) else dates
    said = {int(number) for number in re.findall(r"\d{1,9}", step)}
    for date in filter(None, dates):
        numbers = {int(number) for number in re.findall(r"\d+", date)}
        # A step may leave the year out, or give the month in words. "In 3 days" is not the 3rd, but it names no month.
        has_month = len(numbers & said) > 1 or not {w[:3] for w in words(date) if w.isalpha()}.isdisjoint(_stems(step))
        if not (numbers & said and has_month):
            return quoted(date)
    return ""


def is_listed(element: Element | None) -> bool:
    if element is None or element.container is None:
        return False
    return holds_items(element.container) or element.row is not None


def _is_item(move: Move) -> bool:
    action = move.action
    target = action.shows if isinstance(action, ScrollUntil) else locators_of(action).get("target")
    if not isinstance(target, Target):
        return False
    # A screen's description has the id of its list's first item, and the labels of the controls that stay.
    is_card = target.id in move.at.ids and not any(text in move.at.landmarks for text in target.texts)
    return bool(target.row) or (is_card and not move.at.dialog and len(move.at.landmarks) > 0)


def _is_named(name: str, step: str) -> bool:
    return "${" in name or contains(step, name)


def _stems(step: str) -> set[str]:
    return {word[:3] for word in words(step)}
