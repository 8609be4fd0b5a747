"""Reading the screen until it is still, and keeping the screen before the last action and brief messages."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from flowtap.assertions.evidence import Observation
from flowtap.driver import Driver
from flowtap.engine.motion import Motion
from flowtap.errors import ScreenshotForbidden
from flowtap.screen import Screen
from flowtap.screen.geometry import overlaps
from flowtap.screen.locators.target import Place
from flowtap.screen.tree import Element
from flowtap.settings import Limits
from flowtap.stop import Stop

_FRESH_S = 0.25  # a reading this young is as good as a new one, which would take about as long
_GAP_S = 0.017  # one frame: readings closer than that say nothing about stillness
_LONGEST_GAP_S = 0.25
_SETTLE_S = 1.5  # a screen that keeps moving is taken as it is

# Sees every reading, and returns True if it has cleared something away.
Interceptor = Callable[[Screen], bool]
_MOST_AT_ONCE = 2  # when more texts go together, the content was replaced


class Observer:
    def __init__(self, device: Driver, limits: Limits, stop: Stop, interceptors: Sequence[Interceptor] = ()) -> None:
        self._device, self._limits, self._stop, self._interceptors = device, limits, stop, interceptors
        self._messages = Messages()
        self._still = False
        self._comparable = False  # nothing was done to the device since the last reading
        self._began_at = self._read_at = self._changed_at = -math.inf
        self._on_leaving: tuple[Place, Callable[[], None]] | None = None
        self.motion = Motion()
        self.apps: set[str] = set()  # that the flow has launched, or else the first that it acted on
        self.actions = 0
        self.read_s = 0.0  # how long the last reading took
        self.last: Screen | None = None
        self.before: Screen | None = None  # ahead of the last action
        self.earlier: dict[str, Screen] = {}  # one reading of each screen that was acted on, for proofs
        self.typed: list[str] = []  # by the flow, so that a field's echo is not taken for the app's answer
        self.spent_s: defaultdict[str, float] = defaultdict(float)

    def read(self) -> Screen:
        """Read the screen anew, after pop-up handlers have had their turn."""
        self._stop.check()
        started = time.monotonic()
        with self.timing("read"):
            screen = self._device.read()
        self.read_s = time.monotonic() - started
        if any(intercept(screen) for intercept in self._interceptors):
            return self.read()
        unchanged = self._comparable and self.last is not None and _same(self.last, screen)
        self._began_at = started
        self.motion.note_reading(started, self.read_s)
        if not unchanged:
            self._changed_at = started
            self.motion.see(self.last if self._comparable else None, screen)
        self._still = unchanged or self._device.reads_when_idle()
        if self._on_leaving and not unchanged and not screen.is_at(self._on_leaving[0]):
            (_, tell), self._on_leaving = self._on_leaving, None
            tell()
        self.last, self._read_at, self._comparable = screen, time.monotonic(), True
        self._messages.see(screen)
        return screen

    def look(self) -> Screen:
        """The present screen, once it is still. Costs no reading when the last one is fresh."""
        if self.last is not None and time.monotonic() - self._read_at < _FRESH_S:
            return self.last if self._still else self.settle()
        self.read()
        return self.settle()

    def settle(self) -> Screen:
        deadline = time.monotonic() + _SETTLE_S
        while self.last is None or not (self._still or time.monotonic() > deadline):
            self._stop.sleep(self._began_at + _GAP_S - time.monotonic())
            self.read()
        self._still = True
        return self.last

    def watch(self, seconds: float, *, still: bool = True) -> Iterator[Screen]:
        """The present screen, then new readings until the time is up. The last one begins after the deadline."""
        started = began = time.monotonic()
        yield self.look() if still else self.read()
        while began < started + seconds:
            self._stop.sleep(min(_LONGEST_GAP_S, max(_GAP_S, (began - started) / 8)) - self.read_s)
            began = time.monotonic()
            yield self.read()

    def loaded(self) -> Screen:
        """The present screen, after a moment's wait if it is empty, shows a spinner or may be taken back."""
        patience_s = self._limits.find_ms / 1000
        for screen in self.watch(patience_s):
            is_ready = not (screen.blank or screen.busy or screen.opaque or screen.pending)
            if is_ready or time.monotonic() > self._changed_at + patience_s:
                break
        return self.look()

    def wait(self, seconds: float, *, watching: bool = False) -> None:
        """Wait exactly this long. With `watching`, keep the messages that come and go meanwhile."""
        deadline = time.monotonic() + seconds
        while watching and deadline - time.monotonic() > 2 * self.read_s + _LONGEST_GAP_S:
            self._stop.sleep(_LONGEST_GAP_S)
            self.read()
        self._stop.sleep(deadline - time.monotonic())
        self.expire()

    def note_arrival(self, sent_at: float) -> None:
        """Note that the present screen is a new page, which input that was sent at this time has opened."""
        if not self._device.reads_when_idle():
            self.motion.note_arrival(self._changed_at, self._changed_at - sent_at)

    def when_left(self, tell: Callable[[], None]) -> None:
        """Call `tell` if the present screen gives way to another before any more input is sent."""
        self._on_leaving = (self.look().place(), tell)

    def pause(self, seconds: float) -> None:
        self._stop.sleep(seconds)

    def expire(self) -> None:
        """Make the next look read again, because time has passed."""
        self._read_at = -math.inf

    def observe(self, screen: Screen) -> Observation:
        """The screen, with what came before it and its messages, for evaluating an assertion."""
        self.collect_toast()
        return Observation(screen, self.before, self._messages.shown)

    def screenshot(self, *, may_be_black: bool = False) -> bytes:
        """Take a screenshot. A black one is no evidence, so it is an error unless `may_be_black`."""
        from flowtap.screen.pixels import is_black

        with self.timing("read"):
            image = self._device.screenshot()
        if not may_be_black and is_black(image):
            raise ScreenshotForbidden("the screenshot is black, as it is when a secure window forbids capture")
        return image

    def begin_action(self, screen: Screen | None) -> None:
        """Keep this screen as `before`, and forget earlier messages."""
        self.collect_toast()
        self.before, self._messages = screen, Messages(screen)
        self.motion.forget_stopped()
        if screen is not None:
            self.earlier[str(screen.place())] = screen
        self.outdate()

    def outdate(self) -> None:
        """Note that input was sent, so that no earlier reading is reused."""
        self._read_at, self._still, self._comparable = -math.inf, False, False
        self._on_leaving = None
        self.actions += 1

    def sees_unread_toast(self) -> bool:
        with self.timing("read"):
            return self._device.shows_unread_toast()

    def collect_toast(self) -> None:
        with self.timing("read"):
            if toast := self._device.take_toast():
                self._messages.toasts.append(toast)

    @contextmanager
    def timing(self, activity: str) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self.spent_s[activity] += time.monotonic() - started


def _same(one: Screen, other: Screen) -> bool:
    return one.fingerprint == other.fingerprint and one.keyboard == other.keyboard


class Messages:
    def __init__(self, before: Screen | None = None) -> None:
        self.toasts: list[str] = []
        self._before = before
        self._previous: Screen | None = None
        self._brief: list[str] = []

    @property
    def shown(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.toasts + self._brief))

    def see(self, screen: Screen) -> None:
        previous, self._previous = self._previous, screen
        if self._before is None or previous is None or previous.fingerprint == screen.fingerprint:
            return
        gone, came = _texts_only_in(previous, screen), _texts_only_in(screen, previous)
        is_same_page = bool(screen.url) and (screen.url, screen.has_dialog) == (previous.url, previous.has_dialog)
        if previous.busy or len(gone) > _MOST_AT_ONCE or not (is_same_page or screen.is_at(previous.place())):
            return
        old = {element.label for element in self._before.elements}
        for element in gone:
            # A value that another took the place of is out of date, and no evidence of anything.
            replaced = any(overlaps(element.bounds, other.bounds) for other in came)
            # What went before the app had finished was taken back, unless the app calls it a message.
            is_message = element.node.purpose in ("alert", "status") or (element.row is None and not previous.pending)
            if element.label not in old and is_message and not replaced:
                self._brief.append(element.label)


def _texts_only_in(screen: Screen, other: Screen) -> list[Element]:
    labels = {element.label for element in other.elements}
    return [element for element in screen.elements if element.role == "text" and element.label not in labels]
