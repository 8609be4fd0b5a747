"""Taking a secret out of the files that were written before it was known to be one."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from flowtap.errors import FlowtapError
from flowtap.redaction import KnownSecrets

_CHEAP_S = 0.1
_REST = 20  # times as long as the last sweep took


class _Written(Struct):
    version: int  # of the known secrets, when it was last free of them
    redact: Callable[[], object]


class WrittenFiles:
    """What a run has written, each with a way to redact it again."""

    def __init__(self, known: KnownSecrets) -> None:
        self._known = known
        self._written: list[_Written] = []
        self._sweeping = threading.Lock()
        self._swept, self._due = 0, 0.0  # the version at the last full sweep, and the time for the next

    def add(self, redact: Callable[[], object], version: int | None = None) -> None:
        """`version` is that of the known secrets when the content was made, if that was not just now."""
        self._written.append(_Written(self._known.version if version is None else version, redact))

    def __len__(self) -> int:
        return len(self._written)

    def sweep(self, urgent_from: int = 0) -> None:
        """Redact what was written before the latest secret was known. If that is slow, older entries wait.

        The entries from `urgent_from` on never do.
        """
        with self._sweeping:
            started, version = time.monotonic(), self._known.version
            is_due = version > self._swept and started >= self._due
            for each in self._written[0 if is_due else urgent_from :]:
                if each.version < version:
                    with suppress(OSError, FlowtapError):  # it is tried again at the end of the run
                        each.redact()
                        each.version = version
            if is_due:
                took = time.monotonic() - started
                self._swept, self._due = version, started + _REST * took * (took > _CHEAP_S)
