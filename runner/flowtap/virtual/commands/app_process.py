"""`app_process`, for the two pushed programs that tools run with it. Their code is imitated, not run."""

from dataclasses import replace

from flowtap.virtual.android import Android
from flowtap.virtual.automation.jar import run_jar
from flowtap.virtual.commands.system import screencap
from flowtap.virtual.injection import inject
from flowtap.virtual.java import JavaException
from flowtap.virtual.keycodes import KEYCODES
from flowtap.virtual.shell.process import Process


def app_process(android: Android, process: Process) -> int:
    args, class_path = list(process.args), process.environment.get("CLASSPATH", "")
    while args and args[0].startswith("-"):
        class_path = args.pop(0).partition("-Djava.class.path=")[2] or class_path
    main = _MAIN_CLASSES.get("".join(args[1:2]))
    if main is None or android.files.find(class_path) is None:
        android.log.write("E", "appproc", 0, f"ERROR: could not find class '{''.join(args[1:2])}'")
        return process.fail("Aborted", status=134)
    try:
        return main(android, replace(process, args=tuple(args[2:])))
    except JavaException as error:
        return process.fail(error.trace)


def _yadb(android: Android, process: Process) -> int:
    """The helper with which Midscene types and pinches."""
    phone = android.phone
    match process.args:
        case ("-keyboard", text):
            phone.clipboard = text.replace("\\n", "\n")
            inject(android, process, lambda: phone.key(KEYCODES["V"], ctrl=True))
        case ("-keyboardClear",):
            inject(android, process, lambda: phone.key(KEYCODES["A"], ctrl=True))
            phone.key(KEYCODES["DEL"])
        case ("-pinch", *numbers) if len(numbers) == 5 and all(map(str.isdecimal, numbers)):
            x, y, start_gap, end_gap, milliseconds = map(int, numbers)
            inject(android, process, lambda: phone.pinch(x, y, end_gap / max(1, start_gap)), milliseconds / 1000)
        case ("-screenshot", path):
            return screencap(android, replace(process, args=("-p", path)))
        case _:
            return process.print("Invalid argument")
    return 0


_MAIN_CLASSES = {"com.wetest.uia2.Main": run_jar, "com.ysbing.yadb.Main": _yadb}
