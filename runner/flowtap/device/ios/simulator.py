"""Installing, clearing and granting on a simulator, which WebDriverAgent cannot do, through `xcrun simctl`."""

import json
import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from flowtap.device.programs import run_program
from flowtap.errors import DeviceError, FlowError, StepFailed
from flowtap.formatting import clipped
from flowtap.stop import Stop

_CALL_S = 300


class Simulator:
    """The booted simulator with this name. WebDriverAgent does not give its UDID."""

    def __init__(self, name: str, stop: Stop) -> None:
        self._name, self._stop = name, stop

    @cached_property
    def udid(self) -> str:
        try:
            runtimes = json.loads(self._simctl("list", "devices", "-j"))["devices"].values()
            listed = [each for devices in runtimes for each in devices]
            found = [str(each["udid"]) for each in listed if (each["state"], each["name"]) == ("Booted", self._name)]
        except (ValueError, LookupError, TypeError, StepFailed) as error:
            raise DeviceError(f"cannot list the simulators: {error}") from None
        if len(found) != 1:
            advice = "Give each its own name with `xcrun simctl rename`" if found else "Run flowtap on its Mac"
            raise DeviceError(f'{len(found)} booted simulators here are called "{self._name}". {advice}')
        return found[0]

    def install(self, app: Path) -> None:
        if not (app.is_dir() and app.suffix == ".app"):
            raise FlowError(f"cannot install {app}: a simulator takes an .app folder that was built for it")
        self._simctl("install", self.udid, str(app))

    def uninstall(self, bundle: str) -> None:
        self._simctl("uninstall", self.udid, bundle)

    def grant(self, bundle: str, services: Sequence[str]) -> None:
        for service in services:
            self._simctl("privacy", self.udid, "grant", service, bundle)

    def clear_data(self, bundle: str) -> None:
        """Empty the folders of a stopped app's container. The files beside them are the system's."""
        container = Path(self._simctl("get_app_container", self.udid, bundle, "data").strip())
        if self.udid not in container.parts or container.parent.parts[-3:] != ("Containers", "Data", "Application"):
            raise DeviceError(f"simctl gave no data folder for {bundle}, but {clipped(str(container))!r}")
        try:
            for folder in [each for each in container.iterdir() if each.is_dir() and not each.is_symlink()]:
                shutil.rmtree(folder)
                folder.mkdir()
            for name in ("Caches", "Preferences"):  # a new app finds these
                (container / "Library" / name).mkdir(parents=True)
        except OSError as error:
            raise DeviceError(f"could not clear the data of {bundle}: {error}") from None

    def _simctl(self, *arguments: str) -> str:
        try:
            finished = run_program(["xcrun", "simctl", *arguments], _CALL_S, self._stop)
        except TimeoutError:
            raise DeviceError(f"simctl {arguments[0]} did not end within {_CALL_S} s") from None
        except OSError as error:
            raise DeviceError(f"cannot run xcrun: {error.strerror}. This step needs a Mac with Xcode") from None
        if finished.code:
            raise StepFailed(f"simctl {arguments[0]} failed: {clipped(finished.stderr.strip())}", blame="flow")
        return finished.stdout
