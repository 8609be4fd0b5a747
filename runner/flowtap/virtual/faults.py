"""What goes wrong on a virtual device, and when: on a test's order or on a seeded schedule."""

import math
import random
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum, auto


class Fault(StrEnum):
    """docs/virtual-device.md says when each has a chance to strike, and what it does."""

    NULL_ROOT = auto()
    NULL_FOCUS = auto()
    CUT_OFF_DUMP = auto()
    NO_IDLE = auto()
    STALLED_READ = auto()
    KILLED_AFTER_DUMP = auto()
    STALLED_CAPTURE = auto()
    EMPTY_CAPTURE = auto()
    DISPLAY_WARNING = auto()
    JAR_DIES = auto()
    JAR_DISCONNECTED = auto()
    CLIPBOARD_REFUSED = auto()
    SET_TEXT_IGNORED = auto()
    JAR_CANNOT_START = auto()
    LOCK_HELD = auto()
    BLOCKED_INPUT = auto()
    DROP_AFTER_TAP = auto()
    KEYS_OUT_OF_ORDER = auto()
    VENDOR_DENIES = auto()
    SEVERAL_LAUNCHERS = auto()
    WORK_PROFILE = auto()
    STALLED_LAUNCH = auto()
    UNCONFIRMED_INPUT = auto()
    OFFLINE = auto()
    UNAUTHORIZED = auto()
    GONE = auto()
    BOOTING = auto()
    ASLEEP = auto()
    OTHER_APP_ANR = auto()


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
