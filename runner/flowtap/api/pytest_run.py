"""One pytest process's use of flowtap: a device for each worker, the `agent` fixture, and one report for all."""

import os
import re
import shlex
import shutil
import tempfile
import zlib
from collections.abc import Generator, Iterator, Mapping
from contextlib import chdir, suppress
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from flowtap.api.agent import Agent, project_options
from flowtap.api.attempt import AgentAttempt, Test
from flowtap.cli.host import Host
from flowtap.cli.options import Choices
from flowtap.errors import CouldNotTell, FlowError, FlowtapError
from flowtap.formatting import STATUS_WORDS, printable, relative
from flowtap.project import Flags, Project
from flowtap.recording.format import Lock
from flowtap.recording.lockfile import lock_path, read_lock, update_lock
from flowtap.report.console import failure_lines, step_line
from flowtap.report.merge import merge
from flowtap.results import FlowResult
from flowtap.suite.cases import Case, Suite

# Markers that change how pytest treats a test. They are no tags, and a tag of that name is no marker.
PYTEST_MARKERS = ("skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings", "timeout", "xdist_group")
_OUTCOME = pytest.StashKey[tuple[BaseException | None, bool]]()  # what ended a test, and whether that counts


class PytestRun:
    """A test may change the working directory, so all that depends on it is done in the one where pytest began."""

    def __init__(self, config: pytest.Config) -> None:
        self._config, self._home = config, config.invocation_params.dir
        self.out = self._home / config.getoption("flowtap_out")
        choices = Choices(Flags(model=config.getoption("flowtap_model")), tuple(config.getoption("flowtap_device")))
        self._choices = choices.with_options({"mode": config.getoption("flowtap_mode")})
        self._host: Host | None = None
        self._projects: dict[str, Project] = {}
        self._modules: dict[Path, ModuleType] = {}  # those whose lock files this run may write
        self.worker_folders: list[str] = []

    @cached_property
    def suite(self) -> Suite:
        return Suite(self._project({}))

    def run_case(self, case: Case, session: pytest.Session) -> FlowResult:
        with chdir(self._home):
            host = self._started(session)
            with host.using(self._project({})):
                return host.run_case(case)

    def agent(
        self,
        item: pytest.Function,
        *,
        web: str | None = None,
        page: object = None,
        options: Mapping[str, object] | None = None,
        variables: Mapping[str, object] = {},
    ) -> Iterator[Agent]:
        __tracebackhide__ = True
        call = getattr(item, "callspec", None)
        columns = {
            name: each for name, each in (call.params if call else {}).items() if type(each) in (str, int, float)
        }
        with chdir(self._home):
            host, project = self._started(item.session), self._project(project_options(options, web, page))
            test = Test(
                result=self._blank_result(item),
                lock=lock_path(item.path),
                entries="::".join(
                    [*(each.name for each in item.listchain() if isinstance(each, pytest.Class)), item.originalname]
                ),
                # By its name, so that a row keeps its recordings when others are added or left out.
                row=zlib.crc32(call.id.encode()) % 999_999 + 1 if call else 0,
                is_whole=call is None,
                variables={**columns, **variables},
                page=page,
                opens=page is None or web is not None,
            )
            attempt = AgentAttempt(host, project, test)
            if attempt.writes:
                self._modules[item.path] = item.module
        yield Agent._within(attempt, host)
        error, counts = item.stash.get(_OUTCOME, (KeyboardInterrupt(), True))
        with chdir(self._home):
            if late := attempt.end(error, reported=counts):
                raise late

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        error = call.excinfo and call.excinfo.value
        if call.when != "teardown":
            item.stash[_OUTCOME] = error, not report.skipped
        if call.when == "call" and isinstance(error, CouldNotTell):
            report.flowtap_unsure = True  # type: ignore[attr-defined]
        return report

    def pytest_keyboard_interrupt(self) -> None:
        if self._host:
            self._host.stop.request()

    def pytest_sessionfinish(self) -> None:
        try:
            if self.worker_folders:
                merge(list(map(Path, self.worker_folders)), self.out)
        except FlowError as error:
            pytest.exit(printable(str(error)), pytest.ExitCode.USAGE_ERROR)
        finally:
            for folder in self.worker_folders:
                shutil.rmtree(folder, ignore_errors=True)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.worker_folders or self._host:
            terminalreporter.write_line(f"flowtap report: {relative(self.out / 'report.html')}")

    def _project(self, options: dict[str, str]) -> Project:
        """The project as it is now, since a fixture may have set variables."""
        state = repr([options, [each for each in os.environ.items() if not each[0].startswith("PYTEST_")]])
        if state not in self._projects:
            near = [argument.partition("::")[0] for argument in self._config.args]
            self._projects = {state: self._choices.with_options({**options}).project(near)}
        return self._projects[state]

    def _blank_result(self, item: pytest.Function) -> FlowResult:
        node = f"{relative(item.path)}::{item.nodeid.partition('::')[2]}"
        given = {name: self._config.getoption(f"flowtap_{name}") for name in ("mode", "model")}
        flags = [f"--flowtap-device={each}" for each in self._choices.devices]
        flags += [f"--flowtap-{name}={value}" for name, value in given.items() if value]
        return FlowResult(
            id=node,
            name=item.name,
            file=str(item.path),
            tags=list(dict.fromkeys(mark.name for mark in item.iter_markers() if mark.name not in PYTEST_MARKERS)),
            rerun=shlex.join(["pytest", node, *flags, "--flowtap-out=flowtap-rerun"]),
        )

    def _started(self, session: pytest.Session) -> Host:
        if self._host:
            return self._host
        out, place = str(self.out), (0, 1)
        if xdist := getattr(self._config, "workerinput", None):
            told: dict[str, Any] = self._config.workeroutput  # type: ignore[attr-defined]
            out = told["flowtap_out"] = told.get("flowtap_out") or tempfile.mkdtemp(prefix="flowtap-")
            place = int(xdist["workerid"].removeprefix("gw")), xdist["workercount"]
        try:
            self._host = Host(self.suite, self._choices, Path(out), *place)
        except FlowtapError as error:
            problem = printable(str(error), keep="\n")
        else:
            session.addfinalizer(self._finish)
            return self._host
        pytest.fail(problem, pytrace=False)

    def _finish(self) -> None:
        assert self._host is not None
        with chdir(self._home):
            self._host.finish()
        for path, module in self._modules.items():
            with suppress(OSError, FlowError):  # storage never changes a verdict
                drop_deleted_tests(path, module)
        if hooks := self._host.failed_hooks:
            pytest.fail("\n\n".join(map(complaint, hooks)), pytrace=False)


def drop_deleted_tests(path: Path, module: ModuleType) -> None:
    """Take the entries of deleted and renamed tests out of a module's lock file."""
    words = set(re.findall(r"\w+", path.read_text("utf-8", "replace")))

    def exists(test: str) -> bool:
        # An inherited test is only in the module, and one that this machine leaves out is only in its source.
        found: object = module
        for name in test.split("::"):
            found = getattr(found, name, None)
        return found is not None or words.issuperset(re.findall(r"\w+", re.sub(r"<\w+>", "", test)))

    def pruned(lock: Lock) -> Lock:
        return Lock(lock.version, tuple(entry for entry in lock.steps if exists(entry.test)))

    if pruned(lock := read_lock(lock_path(path))) != lock:
        update_lock(lock_path(path), pruned)


def complaint(flow: FlowResult) -> str:
    attempt, lines = flow.attempts[-1], []
    placed = [(f"{step.file}:{step.line}", step.failure) for step in attempt.steps] + [(flow.file, attempt.failure)]
    for place, failure in placed:
        if failure:
            first, *rest = failure_lines(failure)
            lines += [f"{printable(place)}: {first}", *rest]
    heading = printable(f"{flow.name}: {STATUS_WORDS[flow.status]}")
    return "\n".join([*lines, "", heading, *map(step_line, attempt.steps)])
