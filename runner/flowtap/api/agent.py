"""`flowtap.Agent`"""

import inspect
import os
from collections.abc import Callable, Mapping
from itertools import chain, count
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

from flowtap.api.attempt import AgentAttempt, Test
from flowtap.api.script import callers, error_for
from flowtap.api.steps import Steps
from flowtap.cli.host import FOLDERS_IN_USE, Host
from flowtap.cli.options import DEFAULT_OUT, Choices
from flowtap.device.custom import DriverFactory, load_factory
from flowtap.driver import Driver
from flowtap.errors import FlowError
from flowtap.formatting import relative
from flowtap.project import Flags
from flowtap.recording.lockfile import lock_path
from flowtap.report.files import REPORT
from flowtap.results import FlowResult
from flowtap.settings import Mode
from flowtap.suite.cases import Suite

if TYPE_CHECKING:
    from playwright.sync_api import Page


class Agent(Steps):
    """Runs steps on one device, and records and replays them as a flow does.

    with flowtap.Agent(device="virtual") as agent:
        agent.launch("Shop")
        agent.ai_tap("Cart")
    """

    _host: Host | None = None  # unless it is pytest's

    def __init__(
        self,
        *,
        device: str | None = None,
        driver: Driver | Callable[[], Driver] | str | None = None,
        web: str | None = None,
        page: "Page | None" = None,
        lock: str | os.PathLike[str] | None = None,
        mode: Mode | None = None,
        model: str | None = None,
        base_url: str | None = None,
        out: str | os.PathLike[str] | None = None,
        options: Mapping[str, str | float | bool] | None = None,
    ) -> None:
        """Connect to a `device` as --device names it, a `driver`, a `web` address, or your own Playwright `page`.

        `lock` is the lock file, by default beside the calling file. `out` is the report's folder. `options` are those
        of the project file, such as {"limits.findMs": 5000}. What is not given comes from the project.
        """
        if sum(each is not None for each in (device, driver, page or web)) > 1:
            raise FlowError("an agent takes one of device, driver, and web or page")
        if device == "":  # as from a variable that CI has not set; another device must not stand in for it
            raise FlowError("device: the serial is empty")
        file = Path(callers()[0][0])
        named = project_options(options, web, page) | ({"mode": mode} if mode else {})
        flags = Flags(model=model, base_url=base_url, options=named, driver=_factory(driver))
        choices = Choices(flags, (device,) if device else ())
        project = choices.project([file])
        name = f"{relative(file)}::{_calling_function(file)}".removesuffix("::")
        test = Test(
            result=FlowResult(id=name, name=Path(name).name, file=str(file)),
            lock=Path(lock).absolute() if lock else lock_path(file.absolute()) if file.is_file() else None,
            entries="" if lock else _calling_function(file),
            page=page,
            opens=page is None or web is not None,
        )
        self._host = host = Host(Suite(project), choices, Path(out).absolute() if out else _free_folder())
        try:
            self._begin(AgentAttempt(host, project, test), host)
        except BaseException:
            host.finish()
            raise

    @classmethod
    def _within(cls, attempt: AgentAttempt, host: Host) -> Self:
        """An agent on a host that others share."""
        agent = cls.__new__(cls)
        agent._begin(attempt, host)
        return agent

    def _begin(self, attempt: AgentAttempt, host: Host) -> None:
        self._attempt, self._script = attempt, attempt.script
        self.report_file: Path = host.out / REPORT  # it is written when the agent is closed

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close(error)

    def close(self, error: BaseException | None = None) -> None:
        """Save the recordings, free the device and write the report. Raises if the app crashed or tear-down failed.

        `error` is the exception that ended the work, if one did.
        """
        if self._script.is_closed or self._host is None:
            return
        try:
            late = self._attempt.end(error)
        finally:
            self._host.finish()
        for hook in self._host.failed_hooks if error is None else ():
            failures = (step.failure for step in hook.attempts[-1].steps if step.failure)
            if failure := next(failures, hook.attempts[-1].failure):
                late = late or error_for(hook.status, failure)
        if late:
            raise late


def project_options(options: Mapping[str, object] | None, web: str | None, page: object) -> dict[str, str]:
    """An agent's options, as the command line would give them."""
    named = {
        name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in (options or {}).items()
    }
    return named if web is None and page is None else {"web.url": web or "about:blank", **named}


def _factory(driver: Driver | Callable[[], Driver] | str | None) -> Callable[[], Driver] | None:
    if driver is None or isinstance(driver, str):
        return None if driver is None else load_factory(driver)
    if isinstance(driver, Driver):
        return DriverFactory(type(driver).__name__, lambda: driver)
    return DriverFactory(getattr(driver, "__name__", "driver"), driver)


def _calling_function(file: Path) -> str:
    frame = inspect.currentframe()
    while frame and frame.f_code.co_filename != str(file):
        frame = frame.f_back
    return frame.f_code.co_qualname.replace("<module>", "") if frame else ""


def _free_folder() -> Path:
    """The usual output folder, or a numbered one while another agent is writing to that."""
    names = chain([DEFAULT_OUT], (Path(f"{DEFAULT_OUT}-{number}") for number in count(2)))
    return next(name.absolute() for name in names if name.absolute() not in FOLDERS_IN_USE)
