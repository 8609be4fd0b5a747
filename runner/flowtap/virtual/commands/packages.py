"""The package manager, as `pm` or `cmd package`."""

import io
import re
import zipfile

from flowtap.virtual.android import Android
from flowtap.virtual.apps.launcher import Launcher
from flowtap.virtual.commands.activities import Intent, option
from flowtap.virtual.faults import Fault
from flowtap.virtual.java import JavaException, denial
from flowtap.virtual.shell.process import Process

_MATCH = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false"


def pm(android: Android, process: Process) -> int:
    phone = android.phone
    verb, *rest = process.args or ("help",)
    names = [arg for arg in rest if not arg.startswith("-") and not arg.isdecimal()]
    user = option(process.args, "--user")
    is_for_other_user = (user or "0") not in (str(android.user), "current")
    match verb, names:
        case "list", _ if not user and android.faults.strikes(Fault.WORK_PROFILE):
            error = JavaException("java.lang.SecurityException: Shell does not have permission to access user 10")
            return process.fail(error.in_command(verb), status=255)
        case "list", ["packages", *containing]:
            listed = [name for name in android.packages if "".join(containing[:1]) in name]
            third_party = [name for name in listed if name != "android" and not name.startswith("com.android.")]
            return process.print(*(f"package:{name}" for name in (third_party if "-3" in rest else listed)))
        case "path", [package]:
            return process.print(f"package:/data/app/{package}/base.apk") if package in android.packages else 1
        case "resolve-activity", _:
            intent = Intent.parse(tuple(rest))
            package = Launcher.package if intent.fields.get("cat", "").endswith(".HOME") else intent.package
            if package not in phone.packages:
                return process.print("No activity found")
            if len(android.launchers(package)) > 1:
                return process.print(_MATCH, "android/com.android.internal.app.ResolverActivity")
            return process.print(_MATCH, f"{package}/{phone.app(package).activity}")
        case "query-activities", _:
            package = Intent.parse(tuple(rest)).package
            found = android.launchers(package)
            entries = (f"  Activity #{n}:\n    {_MATCH}\n    {package}/{name}" for n, name in enumerate(found))
            return process.print(f"{len(found)} activities found:" if found else "No activities found", *entries)
        case "clear" | "grant" | "revoke", _ if is_for_other_user:  # these act on the first user unless told
            return process.print("Success") if verb == "clear" else 0
        case "clear", _ if android.faults.strikes(Fault.VENDOR_DENIES):
            return process.fail(denial("CLEAR_APP_USER_DATA").in_command(verb), status=255)
        case "clear", [package]:
            return process.print("Success") if phone.clear_data(package) else process.fail("Failed")
        case "grant" | "revoke", [package, permission]:
            return _change_permission(android, process, verb, package, permission)
        case "install", _:
            return _install(android, process, rest)
        case "uninstall", [package]:
            removed = phone.uninstall(package)
            process.print("Success" if removed else "Failure [DELETE_FAILED_INTERNAL_ERROR]")
            return int(not removed)
    return process.fail(f"Unknown command: {verb}", status=255)


def _change_permission(android: Android, process: Process, verb: str, package: str, permission: str) -> int:
    phone = android.phone
    if package not in phone.packages:
        if android.api > 30:
            return 0
        error = JavaException(f"java.lang.IllegalArgumentException: Unknown package: {package}")
    elif permission not in phone.app(package).permissions:
        error = JavaException(
            f"java.lang.SecurityException: Package {package} has not requested permission {permission}"
        )
    else:
        (phone.grant if verb == "grant" else phone.revoke)(package, permission)
        return 0
    return process.fail(error.in_command(verb), status=255)


def _install(android: Android, process: Process, args: list[str]) -> int:
    """An APK here is a zip whose AndroidManifest.xml is plain text. None of its code runs."""
    size = option(tuple(args), "-S")
    path = "".join(args[-1:])
    try:
        apk = process.stdin.read(int(size)) if size.isdecimal() else android.files.read(path)
    except OSError:
        return process.fail(f"Error: Unable to open file: {path}", status=255)
    try:
        manifest = zipfile.ZipFile(io.BytesIO(apk)).read("AndroidManifest.xml")
    except (zipfile.BadZipFile, KeyError):
        process.print("Failure [INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk]")
        return 1
    found = re.search(rb'package="([\w.]+)"', manifest)
    if found is None:
        process.print("Failure [INSTALL_PARSE_FAILED_BAD_PACKAGE_NAME: a virtual device reads only a text manifest]")
        return 1
    package = found[1].decode()
    android.phone.install(package)
    for permission in android.phone.app(package).permissions if "-g" in args else ():
        android.phone.grant(package, permission)
    return process.print("Success")
