"""The services that set the phone's network, theme, language and location, and open its shade."""

import re
from collections.abc import Callable
from functools import partial

from flowtap.virtual.android import Android
from flowtap.virtual.commands.activities import option
from flowtap.virtual.java import JavaException
from flowtap.virtual.phone.conditions import Conditions
from flowtap.virtual.shell.process import Process, Program

_MOCKING = ("com.android.shell", "android:mock_location")
_Service = Callable[[Android, Conditions, Process], int | None]  # None for a command that it does not know


def services_of(android: Android) -> dict[str, Program]:
    services: dict[str, _Service] = {"uimode": _uimode, "connectivity": _connectivity, "statusbar": _statusbar}
    services |= {"appops": _appops, "location": _location, **({"locale": _locale} if android.api >= 33 else {})}
    return {name: partial(_serve, android, service) for name, service in services.items()}


def svc(android: Android, process: Process) -> int:
    return _serve(android, _wifi, process)


def _serve(android: Android, service: _Service, process: Process) -> int:
    with android.phone.changing_conditions() as conditions:
        status = service(android, conditions, process)
        radios = {"airplane_mode_on": int(conditions.airplane_mode), "wifi_on": int(conditions.wifi)}
    android.settings["global"] |= {name: str(value) for name, value in radios.items()}
    return process.fail(f"Unknown command: {' '.join(process.args[:1])}", status=255) if status is None else status


def _uimode(_: Android, conditions: Conditions, process: Process) -> int | None:
    match process.args:
        case ("night",):
            pass
        case ("night", "yes" | "no" | "auto" as mode):
            conditions.night_mode = mode
        case _:
            return None
    return process.print(f"Night mode: {conditions.night_mode}")


def _connectivity(_: Android, conditions: Conditions, process: Process) -> int | None:
    match process.args:
        case ("airplane-mode",):
            return process.print("enabled" if conditions.airplane_mode else "disabled")
        case ("airplane-mode", "enable" | "disable" as verb):
            conditions.airplane_mode = verb == "enable"
            return 0
    return None


def _wifi(_: Android, conditions: Conditions, process: Process) -> int | None:
    if process.args not in (("wifi", "enable"), ("wifi", "disable")):
        return None
    conditions.wifi = process.args[1] == "enable"
    return 0


def _statusbar(_: Android, conditions: Conditions, process: Process) -> int | None:
    if process.args not in (("expand-notifications",), ("collapse",)):
        return None
    conditions.shade_open = process.args != ("collapse",)
    return 0


def _locale(android: Android, conditions: Conditions, process: Process) -> int | None:
    match process.args:
        case ("set-app-locales" | "get-app-locales", package, *_) if package not in android.packages:
            return process.print(f"Unknown package {package} for userId {android.user}")
        case ("set-app-locales", package, *_):
            conditions.app_locales[package] = option(process.args, "--locales")
            return 0
        case ("get-app-locales", package, *_):
            tags = conditions.app_locales.get(package, "")
            return process.print(f"Locales for {package} for user {android.user} are [{tags}]")
    return None


def _appops(android: Android, _: Conditions, process: Process) -> int | None:
    match process.args:
        case ("get", *operation) if tuple(operation) == _MOCKING:
            is_set = android.mock_location != "default"
            return process.print(f"MOCK_LOCATION: {android.mock_location}" if is_set else "No operations.")
        case ("set", *operation, "allow" | "deny" | "ignore" | "default" as mode) if tuple(operation) == _MOCKING:
            android.mock_location = mode
            return 0
    return None


def _location(android: Android, conditions: Conditions, process: Process) -> int | None:
    match process.args:
        case ("is-location-enabled",) if android.api > 30:
            return process.print(str(conditions.location_enabled).lower())
        case ("set-location-enabled", "true" | "false" as value):
            conditions.location_enabled = value == "true"
            return 0
        case ("providers", verb, name, *_) if android.api > 30:
            refusal = _test_provider(android, conditions, verb, name, option(process.args, "--location"))
            return process.fail(JavaException(refusal).in_command("providers"), status=255) if refusal else 0
    return None


def _test_provider(android: Android, conditions: Conditions, verb: str, name: str, place: str) -> str | None:
    providers = conditions.test_providers
    if android.mock_location != "allow":
        return "java.lang.SecurityException: android from uid 2000 not allowed to perform MOCK_LOCATION"
    if verb == "add-test-provider":
        providers[name] = None
    elif verb == "remove-test-provider":
        providers.pop(name, None)
    elif name not in providers:
        return f"java.lang.IllegalArgumentException: {name} provider is not a test provider"
    elif verb == "set-test-provider-location" and (found := re.fullmatch(r"(-?\d+\.?\d*),(-?\d+\.?\d*)", place)):
        providers[name] = float(found[1]), float(found[2])
    elif verb != "set-test-provider-enabled":
        return f"java.lang.IllegalArgumentException: cannot {verb} with these arguments"
    return None
