"""Trees and screenshots as a program on the device gets them: late, and sometimes not at all."""

from collections.abc import Callable
from dataclasses import replace

from flowtap.virtual.android import Android
from flowtap.virtual.faults import Fault
from flowtap.virtual.shell.process import Process
from flowtap.virtual.ui.nodes import ViewNode, Window

PHYSICAL_DISPLAY_ID = 4619827259835644672


def read_windows(android: Android, reader: Process, seconds: float) -> tuple[Window, ...]:
    """Empty when there is no root, and without an active window when nothing has the focus."""
    reader.pause(None if android.faults.strikes(Fault.STALLED_READ) else seconds)
    if android.faults.strikes(Fault.NULL_ROOT) or not android.booted:
        return ()
    windows = android.phone.windows()
    if android.faults.strikes(Fault.NULL_FOCUS):
        windows = tuple(window for window in windows if not window.active)
    return tuple(replace(each, root=_without_bullets(each.root)) for each in windows) if android.api == 30 else windows


def as_delivered(android: Android, dump: str) -> str:
    return dump[: len(dump) * 2 // 3] if android.faults.strikes(Fault.CUT_OFF_DUMP) else dump


def screenshot(android: Android, taker: Process, encode: Callable[[], bytes]) -> bytes:
    """It shows the start of the wait, since most of that goes on encoding."""
    image = encode()
    taker.pause(None if android.faults.strikes(Fault.STALLED_CAPTURE) else android.latencies.screenshot)
    return b"" if android.faults.strikes(Fault.EMPTY_CAPTURE) else image


def _without_bullets(node: ViewNode) -> ViewNode:
    """Older Android does not even tell how long a password is."""
    if node.password and not node.showing_hint:
        return replace(node, text="")
    children = tuple(map(_without_bullets, node.children))
    return node if children == node.children else replace(node, children=children)
