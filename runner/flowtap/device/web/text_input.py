"""Typing into a page with real keys, choosing from lists and pickers, and reading the field back."""

import asyncio
import re
import time
from typing import Any

from playwright.async_api import Frame, Page

from flowtap.actions import TypingMode
from flowtap.device.web.reader import call
from flowtap.errors import StepFailed
from flowtap.screen.element_text import quoted
from flowtap.text.values import folded, is_formatted

_READ_BACK_S = 1.0
_POLL_S = 0.02
_MOST_NAMED = 12


async def type_text(page: Page, text: str, mode: TypingMode, delay_ms: int) -> bool:
    """Type into the focused field. Returns False if there is none to read back, as on a canvas."""
    for frame in page.frames:
        if frame.url and (field := await call(frame, "prepareField", mode == "append")):
            break
    else:
        await _send_keys(page, text, delay_ms)
        return False
    wanted = field["value"] + text if mode == "append" else text
    if field["type"] == "select":
        wanted = await _choose(page, frame, field, text)
    elif field["isLocked"]:
        raise StepFailed("the field is read-only")
    elif field["isPicker"] or field["type"] == "range":
        if not await call(frame, "setValue", text):  # it is not in ISO form, so it is written as the field shows it
            await call(frame, "refocus")
            await _send_keys(page, re.sub(r"\b(\d)\b", r"0\1", text).translate(dict.fromkeys(b" /.-:,")), delay_ms)
    else:
        if mode != "append" and field["value"]:
            await page.keyboard.press("Backspace")
        await _send_keys(page, text, delay_ms)
    await _read_back(frame, field, wanted)
    return True


async def _send_keys(page: Page, text: str, delay_ms: int) -> None:
    # As keys, a line break would submit the form and a tab would leave the field.
    for index, piece in enumerate(re.split(r"([\r\n\t]+)", text)):
        if piece:
            await (page.keyboard.insert_text(piece) if index % 2 else page.keyboard.type(piece, delay=delay_ms))


async def _choose(page: Page, frame: Frame, field: dict[str, Any], text: str) -> str:
    labels: list[str | None] = await call(frame, "optionLabels")
    if field["isOpen"]:
        await page.keyboard.press("Escape")
    fitting = [label for label in labels if label == text]
    fitting = fitting or [label for label in labels if label is not None and folded(label) == folded(text)]
    if len(fitting) != 1:
        offered = ", ".join(quoted(label) for label in labels[:_MOST_NAMED] if label)
        problem = "more than one option" if fitting else "no option"
        raise StepFailed(f"the list has {problem} {quoted(text)}", expected=quoted(text), seen=offered)
    if not field["isOpen"] or await call(frame, "typedValues") != fitting:
        await call(frame, "setValue", labels.index(fitting[0]))
    return fitting[0] or ""


async def _read_back(frame: Frame, field: dict[str, Any], wanted: str) -> None:
    deadline = time.monotonic() + _READ_BACK_S
    while not _holds(field, seen := "".join(await call(frame, "typedValues")), wanted):
        if time.monotonic() > deadline:
            hidden = field["type"] == "password"
            expected, found = (f"{len(each)} hidden characters" if hidden else quoted(each) for each in (wanted, seen))
            raise StepFailed("the field does not hold what was typed", expected=expected, seen=found)
        await asyncio.sleep(_POLL_S)


def _holds(field: dict[str, Any], seen: str, wanted: str) -> bool:
    if seen == wanted or field["type"] == "password":
        return seen == wanted
    if field["isPicker"]:  # its value is in ISO form, and its clock has 24 hours
        numbers = [sorted(int(number) for number in re.findall(r"\d+", text)) for text in (seen, wanted)]
        on_a_dial = [sorted(number % 12 for number in each) for each in numbers]
        is_same = on_a_dial[0] == on_a_dial[1] if re.search("[ap]m", wanted.lower()) else numbers[0] == numbers[1]
        return seen.lower() == wanted.lower() or (bool(seen) and is_same)
    seen, wanted = (" ".join(text.split()) for text in (seen, wanted))
    return any(seen == each or is_formatted(seen, each) for each in (wanted, wanted.upper(), wanted.lower()))
