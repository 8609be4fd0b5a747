"""What goes wrong on a virtual device, and when: on a test's order or on a seeded schedule."""

import math
import random
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum, auto


class Fault(StrEnum):
    """Each has a chance to strike at the operation that its comment names first."""

    NULL_ROOT = auto()  # a tree: no window
    NULL_FOCUS = auto()  # a tree: the jar lists only the bars, and mCurrentFocus is null
    CUT_OFF_DUMP = auto()  # a tree: the last third is missing
    NO_IDLE = auto()  # a dump: "could not get idle state"
    STALLED_READ = auto()  # a tree: no answer, ever
    KILLED_AFTER_DUMP = auto()  # a dump: good XML, then "Killed"
    STALLED_CAPTURE = auto()  # a screenshot: no answer, ever
    EMPTY_CAPTURE = auto()  # a screenshot: zero bytes, or null from the jar
    DISPLAY_WARNING = auto()  # a screenshot: screencap warns of several displays before its image
    JAR_DIES = auto()  # a call to the jar: it exits before acting
    JAR_DISCONNECTED = auto()  # a call to the jar: "UiAutomation not connected" until restarted, though /ping answers
    CLIPBOARD_REFUSED = auto()  # setClipboard: a SecurityException
    SET_TEXT_IGNORED = auto()  # setText: the field keeps its value
    JAR_CANNOT_START = auto()  # the jar's start: it aborts
    LOCK_HELD = auto()  # the jar's start, or a dump: another tool holds the device
    BLOCKED_INPUT = auto()  # a touch or key: a SecurityException that names INJECT_EVENTS
    DROP_AFTER_TAP = auto()  # a touch: it lands, and the connection drops unanswered
    KEYS_OUT_OF_ORDER = auto()  # input text: the last two characters change places
    VENDOR_DENIES = auto()  # pm clear and settings put: a SecurityException
    SEVERAL_LAUNCHERS = auto()  # finding or starting an app: until cleared, every app has LeakCanary's icon too
    WORK_PROFILE = auto()  # pm list with no --user: a SecurityException
    STALLED_LAUNCH = auto()  # am start -W: the app opens, and the command never returns
    UNCONFIRMED_INPUT = auto()  # a touch or key from the jar: it lands, and the answer is false
    OFFLINE = auto()  # any request, as are all below: open streams are cut, and the request is refused
    UNAUTHORIZED = auto()  # the same
    GONE = auto()  # the same
    BOOTING = auto()  # there are no system services yet
    ASLEEP = auto()  # the screen goes off and locks, with no PIN
    OTHER_APP_ANR = auto()  # the launcher's "isn't responding" dialog shows, unless hide_error_dialogs is set


# Faults that come and go within a run. The others describe a device's set-up, or cost a whole deadline.
PASSING_FAULTS = frozenset(
    {
        Fault.NULL_ROOT,
        Fault.CUT_OFF_DUMP,
        Fault.NO_IDLE,
        Fault.KILLED_AFTER_DUMP,
        Fault.DISPLAY_WARNING,
        Fault.JAR_DIES,
        Fault.JAR_DISCONNECTED,
        Fault.JAR_CANNOT_START,
        Fault.CLIPBOARD_REFUSED,
        Fault.DROP_AFTER_TAP,
        Fault.OTHER_APP_ANR,
    }
)


@dataclass
class _Order:
    after: int
    times: float


class Faults:
    """Each of `kinds` strikes at a share `rate` of its chances, the same ones for the same seed."""

    def __init__(self, seed: int = 0, rate: float = 0.0, kinds: Iterable[Fault] = PASSING_FAULTS) -> None:
        self.struck: Counter[Fault] = Counter()
        self.on_order: Callable[[], None] = lambda: None
        self._rate = rate
        # A generator for each kind, so that one more screen read does not move the faults of the taps.
        self._schedules = {kind: random.Random(f"{seed} {kind}") for kind in kinds} if rate else {}
        self._orders: dict[Fault, _Order] = {}
        self._lock = threading.Lock()

    def inject(self, fault: Fault, times: float = 1, after: int = 0) -> None:
        """Let `after` chances pass, then strike at the next `times`."""
        with self._lock:
            self._orders[Fault(fault)] = _Order(after, times)
        self.on_order()

    def hold(self, fault: Fault, after: int = 0) -> None:
        """Strike at every chance until cleared."""
        self.inject(fault, math.inf, after)

    def clear(self, fault: Fault) -> None:
        self.inject(fault, times=0)

    def is_due(self, fault: Fault) -> bool:
        """Whether an order will make the fault strike at its next chance."""
        order = self._orders.get(fault)
        return order is not None and order.after == 0 and order.times > 0

    def strikes(self, fault: Fault) -> bool:
        """Use up one chance."""
        with self._lock:
            struck = fault in self._schedules and self._schedules[fault].random() < self._rate
            if self.is_due(fault):
                self._orders[fault].times -= 1
                struck = True
            elif fault in self._orders and self._orders[fault].after:
                self._orders[fault].after -= 1
            if struck:
                self.struck[fault] += 1
            return struck
