"""Keeping secrets at the device: all that a driver returns is redacted, and placeholders are filled when typed."""

import math
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from flowtap.actions import AppAction, ClearCookies, Launch, SetCookies, TypingMode
from flowtap.driver import Driver, Gesture
from flowtap.engine.secret_screens import ScreenRedactor, field_key
from flowtap.errors import FlowError, FlowtapError
from flowtap.screen import Screen
from flowtap.screen.ocr import SurfaceReader
from flowtap.screen.tree import Bounds, Node
from flowtap.text.echoes import bare
from flowtap.variables import Variables, map_texts

# These carry no secret, or end up in a `Failure`, which is redacted when it is made.
_UNREDACTED = (
    *("save_state", "set_state", "restore_state", "push_file"),
    *(
        "info",
        "press",
        "hide_keyboard",
        "has_unseen_keyboard",
        "take_incidents",
        "diagnose",
        "reveal",
        "focus",
        "has_mouse",
        "offer_files",
    ),
    *("shows_unread_toast", "reads_when_idle", "is_system_app", "may_change_screen", "now", "silent_server"),
)
_TOAST_S = 4.5  # the longest that one shows, with its fading
_FRESH_S = 0.05
_SHORTEST_REMNANT = 4
_COUNT = re.compile(r"\d+ hidden characters")  # all that a driver tells of a password field
# By device, since a toast can outlast its flow.
_recent_toasts: WeakKeyDictionary[Driver, deque[tuple[float, str]]] = WeakKeyDictionary()


class Capture(NamedTuple):
    taken: bytes
    secret_boxes: list[Bounds]
    toasts: list[str]  # that may be showing in it

    def blanked(self) -> bytes:
        if not self.secret_boxes:
            return self.taken
        from flowtap.screen.pixels import blanked

        return blanked(self.taken, self.secret_boxes)


class RedactingDriver(Driver):
    """Wraps a driver, and never shows a secret."""

    def __init__(self, device: Driver, variables: Variables, is_trusted: Callable[[str], bool] | None = None) -> None:
        """`is_trusted` says whether an address may be given a secret."""
        self._is_trusted = is_trusted
        self._device, self._variables, self._secrets = device, variables, variables.secrets
        self._read = SurfaceReader(device).read
        self.redactor = ScreenRedactor(self._secrets)
        self._typing, self._polling = threading.Lock(), threading.Lock()
        self._last: Screen | None = None
        self._read_at = -math.inf  # of a page, where input waits for the picture
        self._password_fields: set[object] = set()  # they stay so when an app shows their content
        self._toast: str | None = None
        self._toasts = _recent_toasts.setdefault(device, deque(maxlen=8))
        self._typed_on_surface = False
        # Only what the step names can be typed, so no screen can talk a model into giving up another secret.
        self.usable: Collection[str] = ()
        self.written = ""  # the step's own words and its context, without their variables' values
        self.platform, self.touch_slop_dp = device.platform, device.touch_slop_dp
        vars(self).update({name: getattr(device, name) for name in _UNREDACTED})

    def touch(self, gesture: Gesture) -> None:
        self._device.touch(gesture)

    def read(self) -> Screen:
        screen = self._last = self._read()
        self._read_at = time.monotonic() if screen.url else -math.inf
        passwords = (element.node for element in screen.elements if element.node.password)
        self._password_fields.update(field_key(node) for node in passwords if node.id or node.hint)
        return self.redactor.redacted(screen)

    def screenshot(self) -> bytes:
        return self._capture_secrets(surfaces=False).blanked() if self._secrets else self._device.screenshot()

    def capture(self) -> Capture:
        """A screenshot to keep. Unlike a model, a report can do without a surface that may show a secret."""
        if self._secrets:
            return self._capture_secrets(surfaces=self._typed_on_surface)
        if self._secrets.in_the_open:
            with self._typing:  # so that it shows no value that the last reading lacks
                image = self._device.screenshot()
            self._poll_toast()
        else:
            image = self._device.screenshot()
        return Capture(image, [], self._toasts_showing())

    def type_text(self, text: str, mode: TypingMode, delay_ms: int | None = None) -> bool:
        text, before = self._secrets.reveal(text, self.usable), self._last
        focused = before.focused_field.node if before and before.focused_field else None
        if focused and (focused.password or field_key(focused) in self._password_fields):
            self._typed_as_password(text)
        self._before_giving(text, self._page_address)
        may_be_password = focused is None or not self._device.marks_passwords
        if not (self._secrets.echoes(text) or (may_be_password and self._secrets.in_the_open)):
            with self._typing if self._variables.in_step else nullcontext():
                return self._device.type_text(text, mode, delay_ms)
        with self._typing:
            try:
                checked = self._device.type_text(text, mode, delay_ms)
            except FlowtapError as error:
                self.redactor.masks_all_fields |= not self._follow(text, before, focused)
                if (hidden := self._secrets.redact(text)) == text:
                    raise
                # The error holds part of the secret, which no search for the whole would find.
                message, is_count = (
                    f"could not type {hidden}: the field did not take it",
                    _COUNT.fullmatch(error.seen or ""),
                )
                raise type(error)(message, seen=error.seen if is_count else None, blame=error.blame) from None
            self._follow(text, before, focused)
        return checked

    def manage(self, action: AppAction) -> str:
        action = map_texts(action, lambda text: self._secrets.reveal(text, self.usable))
        if isinstance(action, Launch):
            is_path = action.app.startswith("/") and action.app[1:2].isalnum()  # and so on the site that is open
            self._before_giving(action.app, self._page_address if is_path else action.app)
        try:
            return self._device.manage(action)
        except FlowtapError as error:
            error.args = (self._secrets.redact(str(error)),)  # a planner may be told why
            raise

    def change_cookies(self, action: SetCookies | ClearCookies) -> None:
        if isinstance(action, SetCookies):
            text = action.cookies.strip()
            names_sites = text.startswith(("[", "{")) and text not in self._secrets.shared.names  # any, in its JSON
            self._before_giving(text, "" if names_sites else action.url or self._page_address)
        self._device.change_cookies(action)

    def shell(self, command: str, timeout_s: float) -> str:
        return self._secrets.redact(self._device.shell(command, timeout_s))

    def evaluate(self, script: str) -> Any:
        return map_texts(self._device.evaluate(script), self._secrets.redact)

    def request(self, method: str, endpoint: str, data: Any) -> Any:
        endpoint, data = map_texts([endpoint, data], self._secrets.reveal)
        return map_texts(self._device.request(method, endpoint, data), self._secrets.redact)

    def take_toast(self) -> str | None:
        self._poll_toast()
        with self._polling:
            toast, self._toast = self._toast, None
        return toast and self._secrets.redact(toast)

    @property
    def _page_address(self) -> str:
        return self._last.url if self._last else ""

    def _before_giving(self, text: str, address: str) -> None:
        if self._is_trusted is None or self._is_trusted(address):
            return
        written = self._secrets.shared.written  # whoever wrote those knows them
        if any(echo.value not in written for echo in self._secrets.echoes(text)):
            advice = "the user can name its address in .env or flowtap.yaml"
            raise FlowError(f"a secret is refused here, since this is not one of the project's sites; {advice}")

    def _typed_as_password(self, text: str) -> None:
        self._variables.typed_as_password(text)
        # A password that a model made up is no secret, and its recording has to hold it.
        if text in self.written and (slot := self._secrets.learn_written(text)):
            self.usable = [*self.usable, slot]

    def _poll_toast(self) -> None:
        with self._polling:
            if toast := self._device.take_toast():
                self._toast = toast
                self._toasts.append((time.monotonic(), toast))

    def _toasts_showing(self) -> list[str]:
        return [toast for at, toast in tuple(self._toasts) if time.monotonic() - at < _TOAST_S]

    def _follow(self, text: str, before: Screen | None, focused: Node | None) -> bool:
        """See where typed text has gone, and hide it there if it is secret. False if the screen cannot be read."""
        with suppress(FlowtapError):
            after, old = self._read(), {(field_key(node), node.text) for node in _fields(before)}
            keys = {key for key, _ in old}
            changed = [n for n in _fields(after) if field_key(n) in keys and (field_key(n), n.text) not in old]
            if not (focused and focused.password) and any(node.password for node in changed):
                self._typed_as_password(text)
            for value in {echo.value for echo in self._secrets.echoes(text)}:
                self._typed_on_surface |= focused is None and bool(after.opaque)
                for node in changed:
                    is_target = focused is None or field_key(node) == field_key(focused)
                    self._note_content(node, value, is_target)
            return True
        return False

    def _note_content(self, field: Node, value: str, is_target: bool) -> None:
        content, letters = bare(field.text), iter(bare(value))
        is_remnant = bool(content) and all(letter in letters for letter in content)
        if field.text != field.hint and (is_target or is_remnant):
            self.redactor.note_typed(field, value)
            if is_remnant and len(content) >= _SHORTEST_REMNANT and not self._secrets.echoes(field.text):
                self._secrets.shared.add_spelling(value, field.text)  # the app will echo what it kept

    def _capture_secrets(self, *, surfaces: bool) -> Capture:
        # A secret may move or appear while the picture is taken, so it is looked for on both sides.
        with self._typing:
            last = self._last if time.monotonic() - self._read_at < _FRESH_S else None
            boxes = self._secret_boxes(before := last or self._read(), surfaces)
            image = self._device.screenshot()
            if (after := self._read()) is not before or not after.url:  # on a phone, a toast may have come
                boxes += self._secret_boxes(after, surfaces)
        return Capture(image, boxes, self._toasts_showing())

    def _secret_boxes(self, screen: Screen, surfaces: bool) -> list[Bounds]:
        # An id or an address is not drawn.
        changed = {old for old, new in self.redactor.changes(screen).items() if _drawn(old) != _drawn(new)}
        boxes = [node.bounds for window in screen.windows for node in window.walk() if node.password or node in changed]
        self._poll_toast()
        if any(map(self._secrets.echoes, self._toasts_showing())) or self._device.shows_unread_toast():
            boxes.append(toast_area(screen))
        return [*boxes, *(screen.opaque if surfaces else ())]


def toast_area(screen: Screen) -> Bounds:
    """Where a toast may be, since no tree says: low on the display, or just above the keyboard."""
    width, height = screen.size
    bottom = screen.keyboard[1] if screen.keyboard else height
    return 0, max(0, bottom - max(height // 4, min(width, height) // 2)), width, height


def _drawn(node: Node) -> tuple[str, ...]:
    return node.text, node.description, node.hint, node.label


def _fields(screen: Screen | None) -> list[Node]:
    return [node for window in (screen.windows if screen else ()) for node in window.walk() if node.editable]
