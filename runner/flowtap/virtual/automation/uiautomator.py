"""`uiautomator dump`, which fails with exit code 0 and leaves the last dump where it was."""

import time
from contextlib import suppress

from flowtap.virtual.android import Android
from flowtap.virtual.automation.hierarchy import stock_dump
from flowtap.virtual.capture import as_delivered, read_windows
from flowtap.virtual.faults import Fault
from flowtap.virtual.shell.process import Process

ALREADY_REGISTERED = (
    "java.lang.IllegalStateException: UiAutomationService "
    "android.accessibilityservice.IAccessibilityServiceClient$Stub$Proxy@5deffd5already registered!"
)
_IDLE_POLL_S = 0.02
_KILLED = 137


def uiautomator(android: Android, process: Process) -> int:
    if process.args[:1] != ("dump",):
        return process.fail("Usage: uiautomator <subcommand> [options]", status=0)
    if not android.claim_automation():
        return _crash(android, process, ALREADY_REGISTERED)
    try:
        return _dump(android, process)
    finally:
        android.release_automation()


def await_idle(android: Android, process: Process, patience: float) -> bool:
    deadline = time.monotonic() + patience
    while android.phone.busy:
        if time.monotonic() >= deadline:
            return False
        process.pause(_IDLE_POLL_S)
    return True


def _dump(android: Android, process: Process) -> int:
    latencies = android.latencies
    path = next((arg for arg in process.args[1:] if not arg.startswith("-")), "/sdcard/window_dump.xml")
    if android.faults.strikes(Fault.NO_IDLE):
        process.pause(latencies.idle_patience * latencies.pace)
        return process.fail("ERROR: could not get idle state.", status=0)
    process.pause(latencies.dump)
    if not await_idle(android, process, latencies.idle_patience):
        return process.fail("ERROR: could not get idle state.", status=0)
    window = next((window for window in read_windows(android, process, 0) if window.active), None)
    if window is None:
        return process.fail("ERROR: null root node returned by UiTestAutomationBridge.", status=0)
    try:
        dump = stock_dump(window, android.phone.rotation, compressed="--compressed" in process.args)
    except ValueError as error:
        return _crash(android, process, f"java.lang.IllegalArgumentException: {error}")
    data = as_delivered(android, dump).encode(errors="replace")
    if path == "/dev/tty" and process.terminal:
        process.terminal(data)
    else:
        with suppress(OSError):  # Android only logs it, and still reports success
            android.files.write(path, data)
    process.print(f"UI hierchary dumped to: {path}")
    return process.fail("Killed", status=_KILLED) if android.faults.strikes(Fault.KILLED_AFTER_DUMP) else 0


def _crash(android: Android, process: Process, cause: str) -> int:
    android.log.write("E", "AndroidRuntime", 0, f"FATAL EXCEPTION: main\n{cause}", "crash")
    return process.fail("Killed", status=_KILLED)
