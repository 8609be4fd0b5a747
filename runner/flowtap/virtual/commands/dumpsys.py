"""dumpsys: the lines that tools read, in the layout of the real services."""

from collections.abc import Callable

from flowtap.virtual.android import KEYBOARD, Android
from flowtap.virtual.capture import PHYSICAL_DISPLAY_ID
from flowtap.virtual.faults import Fault
from flowtap.virtual.shell.process import Process


def dumpsys(android: Android, process: Process) -> int:
    name, *args = process.args or ("-l",)
    if name == "-l":
        return process.print("Currently running services:", *(f"  {service}" for service in SERVICES))
    if name not in SERVICES or not android.booted:
        return process.fail(f"Can't find service: {name}", status=0)
    return process.print(*SERVICES[name](android, args))


def _window(android: Android, args: list[str]) -> list[str]:
    phone = android.phone
    focus = "null" if android.faults.is_due(Fault.NULL_FOCUS) else f"Window{{5d1e0a4 u0 {phone.active_window().title}}}"
    sections = {
        "policy": [
            "WINDOW MANAGER POLICY STATE (dumpsys window policy)",
            "    KeyguardServiceDelegate",
            f"      showing={_flag(phone.locked)}",
            "      KeyguardStateMonitor",
            f"        mIsShowing={_flag(phone.locked)}",
        ],
        "displays": [
            "WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)",
            "  Display: mDisplayId=0",
            "    init={}x{} {}dpi cur={}x{}".format(*phone.size, phone.density, *phone.display_size),
            f"  mCurrentFocus={focus}",
            f"  mFocusedApp={_resumed(android)}",
            f"    mRotation={phone.rotation} mDeferredRotationPauseCount=0",
        ],
        # From API 29 this section no longer names the focus.
        "windows": ["WINDOW MANAGER WINDOWS (dumpsys window windows)"],
    }
    for number, window in enumerate(reversed(phone.windows())):
        sections["windows"] += [
            f"  Window #{number} Window{{5d1e0a4 u0 {window.title}}}:",
            f"      fl={'SECURE ' if window.secure else ''}LAYOUT_IN_SCREEN HARDWARE_ACCELERATED",
        ]
    if phone.visible_toast:
        sections["windows"].append(f"  Window #{len(phone.windows())} Window{{8c2f4b1 u0 Toast}}:")
    if not args:
        return [*_last_anr(android), *(line for lines in sections.values() for line in lines)]
    return sections.get(args[0], [f"Bad window command, or no windows match: {args[0]}"])


def _last_anr(android: Android) -> list[str]:
    """A copy of the display's state at that time."""
    hang = next((each for each in reversed(android.phone.incidents) if each.kind == "hang"), None)
    copy = hang and [f"  Application at fault: {hang.package}", f"    mDreamingLockscreen={_flag(hang.locked)}"]
    return ["WINDOW MANAGER LAST ANR (dumpsys window lastanr)", *(copy or ["  <no ANR has occurred since boot>"])]


def _activity(android: Android, _: list[str]) -> list[str]:
    label = "mResumedActivity: " if android.api == 30 else "topResumedActivity="
    return [
        "ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)",
        "Display #0:",
        f"    {label}{_resumed(android)}",
    ]


def _resumed(android: Android) -> str:
    return f"ActivityRecord{{9b3c7f2 u0 {android.phone.component} t12}}"


def _input_method(android: Android, _: list[str]) -> list[str]:
    shown = android.phone.keyboard_shown
    return [
        "Current Input Method Manager state:",
        f"  mCurMethodId={KEYBOARD}",
        f"  mShowRequested={_flag(shown)} mShowForced=false mInputShown={_flag(shown)}",
        "Input method service state:",
        "  mIsInputViewShown=true mStatusIcon=0",  # stays true after the keyboard has gone
    ]


def _power(android: Android, _: list[str]) -> list[str]:
    wakefulness, state = ("Awake", "ON") if android.phone.awake else ("Dozing", "OFF")
    return ["POWER MANAGER (dumpsys power)", f"  mWakefulness={wakefulness}", f"Display Power: state={state}"]


def _input(android: Android, _: list[str]) -> list[str]:
    rotation = android.phone.rotation
    surface = [f"      SurfaceOrientation: {rotation}"] if android.api == 30 else []
    return ["INPUT MANAGER (dumpsys input)", f"      Viewport INTERNAL: displayId=0, orientation={rotation}", *surface]


def _display(android: Android, _: list[str]) -> list[str]:
    phone, unique = android.phone, f"local:{PHYSICAL_DISPLAY_ID}"
    width, height = phone.display_size
    return [
        "DISPLAY MANAGER (dumpsys display)",
        f"  mViewports=[DisplayViewport{{type=INTERNAL, valid=true, displayId=0, uniqueId='{unique}', "
        f"orientation={phone.rotation}, physicalFrame=Rect(0, 0 - {width}, {height}), "
        f"deviceWidth={width}, deviceHeight={height}}}]",
        f"    mCurrentOrientation={phone.rotation}",
        f'    mOverrideDisplayInfo=DisplayInfo{{"Built-in Screen", displayId 0, real {width} x {height}, '
        f'rotation {phone.rotation}, uniqueId "{unique}", density {phone.density}}}',
    ]


def _package(android: Android, args: list[str]) -> list[str]:
    packages = [package for package in android.packages if package in args or not args]
    if not packages:
        return [f"Unable to find package: {args[0]}"]
    entries = ((f"  Package [{name}] (7c41e9d):", "    versionCode=1", "    versionName=1.0") for name in packages)
    return ["Packages:", *(line for entry in entries for line in entry)]


def _connectivity(android: Android, _: list[str]) -> list[str]:
    return [f"Active default network: {100 if android.phone.conditions.online else 'none'}"]


def _location(android: Android, _: list[str]) -> list[str]:
    lines = ["Location Manager State:", "  Location Providers:"]
    for name, place in dict(android.phone.conditions.test_providers).items():
        location = place and "Location[{} {:.6f},{:.6f} hAcc=100.0 mock]".format(name, *place)
        lines += [f"    {name} provider [mock]:", f"      last mock location={location or 'null'}"]
    return lines


def _flag(value: bool) -> str:
    return "true" if value else "false"


SERVICES: dict[str, Callable[[Android, list[str]], list[str]]] = {
    "SurfaceFlinger": lambda *_: [f'Display {PHYSICAL_DISPLAY_ID} (HWC display 0): port=0 displayName="Built-in"'],
    "activity": _activity,
    "battery": lambda *_: ["Current Battery Service state:", "  AC powered: true", "  level: 100", "  scale: 100"],
    "connectivity": _connectivity,
    "display": _display,
    "input": _input,
    "input_method": _input_method,
    "location": _location,
    "package": _package,
    "power": _power,
    "window": _window,
}
