"""Starting and stopping apps: `am` and `monkey`."""

from dataclasses import dataclass

from flowtap.virtual.android import Android
from flowtap.virtual.commands.system import follow_rotation_settings
from flowtap.virtual.faults import Fault
from flowtap.virtual.java import denial
from flowtap.virtual.shell.process import Process

_VALUES_AFTER = {"--user": 1, "--display": 1, "-e": 2, "--es": 2, "--ei": 2, "--ez": 2, "--el": 2, "--ef": 2}
_FIELDS = {"-a": "act", "-c": "cat", "-d": "dat", "-t": "typ", "-f": "flg", "-p": "pkg", "-n": "cmp"}


@dataclass(frozen=True)
class Intent:
    fields: dict[str, str]  # by the short names with which Android prints them
    flags: list[str]

    @classmethod
    def parse(cls, args: tuple[str, ...]) -> "Intent":
        intent, rest = cls({}, []), iter(args)
        for arg in rest:
            if arg in _FIELDS:
                intent.fields[_FIELDS[arg]] = next(rest, "")
            elif arg.startswith("-"):
                intent.flags.append(arg)
                for _ in range(_VALUES_AFTER.get(arg, 0)):
                    next(rest, "")
            else:
                intent.fields["dat" if ":" in arg else "cmp" if "/" in arg else "pkg"] = arg
        return intent

    @property
    def package(self) -> str:
        return self.fields.get("cmp", self.fields.get("pkg", "")).partition("/")[0]

    def __str__(self) -> str:
        shown = (f"cat=[{value}]" if name == "cat" else f"{name}={value}" for name, value in self.fields.items())
        return f"Intent {{ {' '.join(shown)} }}"


def option(args: tuple[str, ...], name: str, default: str = "") -> str:
    return "".join(args[args.index(name) + 1 :][:1]) if name in args else default


def am(android: Android, process: Process) -> int:
    match process.args:
        case ("start" | "start-activity", *_):
            return _start(android, process, Intent.parse(process.args[1:]))
        case ("force-stop", *_, package):
            android.phone.force_stop(package)
            return 0
        case ("get-current-user",):
            return process.print(str(android.user))
        case ("kill-all",):  # it ends only cached processes, of which this phone keeps none
            return 0
        case ("broadcast", *_):
            return process.print(f"Broadcasting: {Intent.parse(process.args[1:])}", "Broadcast completed: result=0")
    return process.fail(f"Unknown command: {' '.join(process.args[:1])}", status=255)


def _start(android: Android, process: Process, intent: Intent) -> int:
    phone, waits = android.phone, "-W" in intent.flags
    if "-S" in intent.flags:
        process.print(f"Stopping: {intent.package}")
        phone.force_stop(intent.package)
    process.print(f"Starting: {intent}")
    display = option(process.args, "--display", "0")
    if display not in map(str, android.displays):
        return process.fail(denial("INTERNAL_SYSTEM_WINDOW").in_command("start"), status=255)
    running = {package for package in phone.packages if phone.pid(package)}
    if errors := _launch(android, intent):
        (process.print if waits else process.fail)(*errors)
        return 0 if android.api == 30 else 1
    android.app_display = int(display)
    cold = phone.foreground not in running
    if not cold and "dat" not in intent.fields:
        warning = "Warning: Activity not started, its current task has been brought to the front"
        (process.print if waits else process.fail)(warning)
    if waits:
        seconds = phone.launch_time if cold else phone.transition_time
        process.pause(None if android.faults.strikes(Fault.STALLED_LAUNCH) else seconds)
        process.print("Status: ok", f"LaunchState: {'COLD' if cold else 'HOT'}", f"Activity: {phone.component}")
        process.print(f"TotalTime: {seconds * 1000:.0f}", f"WaitTime: {seconds * 1000:.0f}", "Complete")
    return 0


def _launch(android: Android, intent: Intent) -> list[str]:
    """Returns the lines of the error, if there is one."""
    phone, package, is_other = android.phone, intent.package, False
    if "cmp" in intent.fields:
        activity = intent.fields["cmp"].partition("/")[2]
        activity = package + activity if activity.startswith(".") else activity
        if activity not in (package + each if each.startswith(".") else each for each in android.launchers(package)):
            return ["Error type 3", f"Error: Activity class {{{package}/{activity}}} does not exist."]
        is_other = activity != package + phone.app(package).activity
    if "dat" in intent.fields:
        started = (not package or package in phone.packages) and phone.open_url(intent.fields["dat"])
    elif intent.fields.get("act") == "android.settings.SETTINGS":
        started = phone.launch("com.android.settings")
    else:
        started = "cmp" in intent.fields and phone.launch(package, is_other)
    return [] if started else [f"Error: Activity not started, unable to resolve {intent}"]


def monkey(android: Android, process: Process) -> int:
    """Only as a launcher, with a count of one event."""
    args = process.args
    package = option(args, "-p")
    process.print(*(f"  bash arg: {arg}" for arg in args))
    if package not in android.phone.packages:
        process.print("** No activities found to run, monkey aborted.")
        return 252
    if "--pct-syskeys" not in args and android.api > 30:
        return process.fail("** SYS_KEYS has no physical keys but with factor 2.0%.", status=251)
    android.phone.launch(package, len(android.launchers(package)) > 1)  # Android picks any, so here the wrong one
    android.settings["system"]["accelerometer_rotation"] = "1"
    follow_rotation_settings(android)
    return process.print("Events injected: 1")
