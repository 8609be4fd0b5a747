"""Keeping secrets at the device: all that a driver returns is redacted, and placeholders are filled when typed."""

import threading
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from flowtap.actions import AppAction, Described, Launch, TypingMode, locators_of, with_locators
from flowtap.driver import Driver, Gesture
from flowtap.errors import FlowtapError
from flowtap.flow.model import Do, Step
from flowtap.redaction import Secrets
from flowtap.screen import Screen
from flowtap.screen.ocr import SurfaceReader
from flowtap.screen.tree import Bounds, Node
from flowtap.variables import Variables, map_texts

_WORDS = ("goal", "claim", "demand", "description", "context")
# These carry no secret, or end up in a `Failure`, which is redacted when it is made.
_UNREDACTED = (
    *("info", "press", "hide_keyboard", "take_incidents", "diagnose", "reveal", "focus", "offer_files"),
    *("reads_when_idle", "is_system_app", "may_change_screen"),
)


class RedactingDriver(Driver):
    """Wraps a driver, and never shows a secret."""

    def __init__(self, device: Driver, secrets: Secrets) -> None:
        self._device, self._secrets = device, secrets
        self._read = SurfaceReader(device).read
        self._typing = threading.Lock()
        self._half_typed = False
        # Only what the step names can be typed, so no screen can talk a model into giving up another secret.
        self.usable: Collection[str] = ()
        self.platform, self.touch_slop_dp = device.platform, device.touch_slop_dp
        vars(self).update({name: getattr(device, name) for name in _UNREDACTED})

    def touch(self, gesture: Gesture) -> None:
        self._device.touch(gesture)

    def read(self) -> Screen:
        screen = self._read()
        return screen.edited(self._redacted) if self._secrets else screen

    def screenshot(self) -> bytes:
        if not self._secrets:
            return self._device.screenshot()
        from flowtap.screen.pixels import blanked

        # A secret may move or appear while the picture is taken, so it is looked for on both sides.
        with self._typing:
            before = self._secret_boxes()
            image = self._device.screenshot()
            boxes = before + self._secret_boxes()
        return blanked(image, boxes) if boxes else image

    def type_text(self, text: str, mode: TypingMode, delay_ms: int | None = None) -> bool:
        revealed = self._secrets.reveal(text, self.usable)
        if revealed == text:
            return self._device.type_text(text, mode, delay_ms)
        with self._typing:
            try:
                return self._device.type_text(revealed, mode, delay_ms)
            except FlowtapError as error:
                # The field and the error now hold part of the secret, which no search for the whole would find.
                self._half_typed = True
                raise type(error)(f"could not type {text}: the field did not take it", blame=error.blame) from None

    def manage(self, action: AppAction) -> str:
        if isinstance(action, Launch):
            action = Launch(self._secrets.reveal(action.app, self.usable))
        try:
            return self._device.manage(action)
        except FlowtapError as error:
            error.args = (self._secrets.redact(str(error)),)  # a planner may be told why
            raise

    def shell(self, command: str, timeout_s: float) -> str:
        return self._secrets.redact(self._device.shell(command, timeout_s))

    def evaluate(self, script: str) -> Any:
        return map_texts(self._device.evaluate(script), self._secrets.redact)

    def take_toast(self) -> str | None:
        toast = self._device.take_toast()
        return toast and self._secrets.redact(toast)

    def _redacted(self, node: Node) -> Node:
        redact = self._secrets.redact
        text, description, hint = redact(node.text), redact(node.description), redact(node.hint)
        if node.text != node.hint and (node.password or (node.editable and self._half_typed)):
            text = "•" * len(node.text)  # Android shows the last character typed for a moment
        if (text, description, hint) == (node.text, node.description, node.hint):
            return node
        return replace(node, text=text, description=description, hint=hint)

    def _secret_boxes(self) -> list[Bounds]:
        nodes = (node for window in self._read().windows for node in window.walk())
        return [node.bounds for node in nodes if node.password or self._redacted(node) is not node]


def concealed(step: Step, variables: Variables) -> Step:
    """The step with its words redacted as screens are. Else, with a PIN of 12, "12 items" would seem absent."""
    if not variables.secrets:
        return step
    if isinstance(step, Do):
        words = {
            name: locator.text for name, locator in locators_of(step.action).items() if isinstance(locator, Described)
        }
        targets = {name: Described(variables.concealed(text)) for name, text in words.items()}
        return replace(step, action=with_locators(step.action, targets))
    fields: dict[str, Any] = {name: variables.concealed(text) for name in _WORDS if (text := getattr(step, name, None))}
    return replace(step, **fields)
