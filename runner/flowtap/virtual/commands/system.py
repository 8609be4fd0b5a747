"""Properties, settings, the window manager, keyboards, processes and screenshots."""

import io
import re
import struct

from flowtap.virtual.android import KEYBOARD, Android
from flowtap.virtual.capture import PHYSICAL_DISPLAY_ID, screenshot
from flowtap.virtual.commands.dumpsys import SERVICES
from flowtap.virtual.faults import Fault
from flowtap.virtual.java import denial
from flowtap.virtual.log import SYSTEM_PID
from flowtap.virtual.shell.process import Process

_WHILE_BOOTING = {"sys.boot_completed": "", "init.svc.bootanim": "running"}
_DISPLAY_WARNING = (
    "[Warning] Multiple displays were found, but no display id was specified! Defaulting to the first display "
    "found, however this default is not guaranteed to be consistent across captures.",
    "A display ID can be specified with the [-d display-id] option.",
    'See "dumpsys SurfaceFlinger --display-id" for valid display IDs.',
)
_JAR_PID = 3900
_RGBA_8888 = _SRGB = 1


def getprop(android: Android, process: Process) -> int:
    properties = android.properties if android.booted else android.properties | _WHILE_BOOTING
    if not process.args:
        return process.print(*(f"[{name}]: [{value}]" for name, value in properties.items()))
    name, default, *_ = (*process.args, "")
    return process.print(properties.get(name) or default)


def setprop(android: Android, process: Process) -> int:
    match process.args:
        case (name, value) if name.startswith(("log.tag.", "debug.")):
            android.properties[name] = value
            return 0
    return process.fail("Failed to set property. See dmesg for error reason.")


def service(android: Android, process: Process) -> int:
    if process.args != ("list",):
        return process.fail("Usage: service list")
    names = list(SERVICES) if android.booted else ["SurfaceFlinger"]
    return process.print(f"Found {len(names)} services:", *(f"{n}\t{name}: []" for n, name in enumerate(names)))


def settings(android: Android, process: Process) -> int:
    tables = android.settings
    match process.args:
        case ("get" | "put" | "delete" | "list", table, *_) if table not in tables:
            return process.fail(f"Invalid namespace '{table}'", status=255)
        case ("get", table, name):
            return process.print(tables[table].get(name, "null"))
        case ("put", *_) if android.faults.strikes(Fault.VENDOR_DENIES):
            return process.fail(denial("WRITE_SECURE_SETTINGS").in_command("put"), status=255)
        case ("put", table, name, value):
            tables[table][name] = value
            follow_rotation_settings(android)
            android.phone.hide_error_dialogs(tables["global"].get("hide_error_dialogs") == "1")
            if (table, name) == ("system", "font_scale") and re.fullmatch(r"\d+\.?\d*", value):
                with android.phone.changing_conditions() as conditions:
                    conditions.font_scale = float(value)
            return 0
        case ("delete", table, name):
            was_set = tables[table].pop(name, None) is not None
            android.phone.hide_error_dialogs(tables["global"].get("hide_error_dialogs") == "1")
            return process.print(f"Deleted {int(was_set)} rows")
        case ("list", table):
            return process.print(*(f"{name}={value}" for name, value in sorted(tables[table].items())))
    return process.fail("Bad arguments", status=255)


def follow_rotation_settings(android: Android) -> None:
    """With auto-rotate on, the phone is held upright."""
    system = android.settings["system"]
    wanted = "0" if system.get("accelerometer_rotation") == "1" else system.get("user_rotation")
    if wanted in ("0", "1", "2", "3"):
        android.phone.rotation = int(wanted)


def wm(android: Android, process: Process) -> int:
    match process.args:
        case ("size" | "density", "-d", display) if display not in map(str, android.displays):
            return process.print("Physical size: 0x0" if process.args[0] == "size" else "Physical density: -1")
        case ("size",) | ("size", "-d", _):
            return process.print("Physical size: {}x{}".format(*android.phone.size))
        case ("density",) | ("density", "-d", _):
            return process.print(f"Physical density: {android.phone.density}")
        case ("dismiss-keyguard",):
            android.phone.locked &= not android.phone.awake
            return 0
    return process.fail(f"Unknown command: {' '.join(process.args)}", status=255)


def ime(_android: Android, process: Process) -> int:
    match process.args:
        case ("list", *_):
            return process.print(KEYBOARD)
        case ("enable", name) if name == KEYBOARD:
            return process.print(f"Input method {name}: already enabled for user #0")
        case ("set", name) if name == KEYBOARD:
            return process.print(f"Input method {name} selected for user #0")
        case ("enable" | "set" as verb, name):
            done = "enabled" if verb == "enable" else "selected"
            return process.fail(f"Unknown input method {name} cannot be {done} for user #0", status=255)
    return process.fail(f"Unknown command: {' '.join(process.args)}", status=255)


def screencap(android: Android, process: Process) -> int:
    args = list(process.args)
    display = "".join(args[args.index("-d") + 1 :][:1]) if "-d" in args else None
    path = next((arg for arg in args if arg != display and not arg.startswith("-")), "")
    if display and display.isdecimal() and int(display) != PHYSICAL_DISPLAY_ID:
        return process.fail("Failed to take screenshot. Status: -2", "Capturing failed.")
    if display is None and android.faults.strikes(Fault.DISPLAY_WARNING):
        process.fail(*_DISPLAY_WARNING)
    data = screenshot(android, process, android.phone.png)
    if data and "-p" not in args and not path.endswith(".png"):
        data = _raw(data)
    if not path:
        process.stdout(data)
        return 0
    try:
        android.files.write(path, data)
    except OSError as error:
        return process.fail(f"Error opening file: {path} ({error.strerror})")
    return 0


def _raw(png: bytes) -> bytes:
    from PIL import Image

    image = Image.open(io.BytesIO(png)).convert("RGBA")
    return struct.pack("<4I", *image.size, _RGBA_8888, _SRGB) + image.tobytes()


def ps(android: Android, process: Process) -> int:
    rows = (f"{_owner(name):12} {pid:5}     1 0 0 0 0 S {name}" for name, pid in _processes(android).items())
    everyone = any(arg in ("-A", "-e", "-ef") for arg in process.args)
    return process.print("USER           PID  PPID VSZ RSS WCHAN ADDR S NAME", *(rows if everyone else ()))


def pidof(android: Android, process: Process) -> int:
    pids = [str(pid) for name, pid in _processes(android).items() if name in process.args]
    return process.print(" ".join(pids)) if pids else 1


def kill(android: Android, process: Process) -> int:
    names = {str(pid): name for name, pid in _processes(android).items()}
    status = 0
    for pid in (arg for arg in process.args if not arg.startswith("-")):
        if pid in names and _owner(names[pid]) == "shell" and (jar := android.jar):
            jar.stop()
        else:
            reason = "Operation not permitted" if pid in names else "No such process"
            status = process.fail(f"/system/bin/sh: kill: {pid}: {reason}")
    return status


def _processes(android: Android) -> dict[str, int]:
    apps = {package: pid for package in android.phone.packages if (pid := android.phone.pid(package))}
    return {"system_server": SYSTEM_PID, **apps, **({"app_process": _JAR_PID} if android.jar else {})}


def _owner(name: str) -> str:
    return {"system_server": "system", "app_process": "shell"}.get(name, "u0_a142")


COMMANDS = (getprop, ime, kill, pidof, ps, screencap, service, setprop, settings, wm)
