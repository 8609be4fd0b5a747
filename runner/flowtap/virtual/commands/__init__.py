"""The programs on a virtual device's PATH."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from flowtap.virtual.android import Android
from flowtap.virtual.automation.portal import content
from flowtap.virtual.automation.uiautomator import uiautomator
from flowtap.virtual.commands import system
from flowtap.virtual.commands.activities import am, monkey
from flowtap.virtual.commands.app_process import app_process
from flowtap.virtual.commands.conditions import services_of, svc
from flowtap.virtual.commands.dumpsys import dumpsys
from flowtap.virtual.commands.input import Input
from flowtap.virtual.commands.logcat import logcat
from flowtap.virtual.commands.packages import pm
from flowtap.virtual.commands.utilities import utilities
from flowtap.virtual.shell.process import Process, Program

# These only pass their arguments to a system service, as `cmd SERVICE` does.
_SERVICE_OF = {
    "am": "activity",
    "pm": "package",
    "wm": "window",
    "ime": "input_method",
    "settings": "settings",
    "input": "input",
}


def programs_of(android: Android) -> dict[str, Program]:
    commands = (am, app_process, content, dumpsys, logcat, monkey, pm, svc, uiautomator, *system.COMMANDS)
    programs: dict[str, Program] = {command.__name__: partial(command, android) for command in commands}
    programs["input"] = Input(android)
    services = {service: programs[name] for name, service in _SERVICE_OF.items()} | services_of(android)
    programs["appops"] = partial(_call, android, services, "appops")
    programs |= {name: partial(_call, android, services, service) for name, service in _SERVICE_OF.items()}
    return utilities(android.files, android.phone.time) | programs | {"cmd": partial(_cmd, android, services)}


def _cmd(android: Android, services: Mapping[str, Program], process: Process) -> int:
    service = "".join(process.args[:1])
    if service == "clipboard" or (service == "input" and android.api == 30):
        return process.fail("No shell command implementation.", status=0)
    return _call(android, services, service, replace(process, args=process.args[1:]))


def _call(android: Android, services: Mapping[str, Program], service: str, process: Process) -> int:
    if service not in services or not android.booted:
        return process.fail(f"cmd: Can't find service: {service}", status=20)
    return services[service](process)
