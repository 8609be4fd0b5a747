"""The pytest plugin at work: one test for each flow or row, on one device for each pytest worker."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from flowtap.cli.devices import is_virtual, open_devices
from flowtap.cli.options import Choices
from flowtap.cli.suites import blank_result, blank_run
from flowtap.device.connection import Address, Connection
from flowtap.engine.step_results import failure_of
from flowtap.errors import CouldNotTell, FlowError, FlowtapError
from flowtap.formatting import STATUS_WORDS, printable, relative
from flowtap.project import PROJECT_FILE, Flags
from flowtap.report.console import failure_lines, step_line
from flowtap.report.files import set_aside
from flowtap.report.merge import merge
from flowtap.report.output import OutputFolder
from flowtap.results import Attempt, FlowResult
from flowtap.session import RunContext
from flowtap.stop import Stop
from flowtap.suite.cases import Case, Suite
from flowtap.suite.validation import FoundFile, Validation, is_yaml
from flowtap.suite.worker import Worker


class _PytestWorker:
    """Worker `number` of `count`, from 0. Making one opens the output folder, and raises FlowtapError if it cannot."""

    def __init__(self, suite: Suite, choices: Choices, out: Path, number: int = 0, count: int = 1) -> None:
        self._suite, self._arguments, self.stop = suite, choices.as_arguments(), Stop()
        self._began, self._record = time.monotonic(), blank_run(suite)
        self._out, self._output = out, OutputFolder(out, self._record)
        self._running = ExitStack()
        named = choices.devices * count if all(map(is_virtual, choices.devices)) else choices.devices
        devices = self._running.enter_context(open_devices(named, suite.settings.device))
        self._assigned = devices[number % len(devices)] if devices else None
        self._run_context = RunContext(
            suite.project,
            self.stop,
            settings=suite.settings,
            referenced=suite.referenced,
            serials=[address.serial for address in devices if address.serial],
            assets=self._output.assets,
        )
        self._run_context.keep_redacted(self._output)
        self._worker: Worker | None = None
        self._ready = False
        self.failed_hooks: list[FlowResult] = []

    def run(self, case: Case) -> FlowResult:
        result = blank_result(self._suite, self._arguments, case, self._out)
        try:
            worker = self._worker_at(case.address if case.address.pool else self._assigned or case.address)
            attempt = worker.attempt(partial(self._suite.flow, case), case.row)
        except FlowtapError as error:
            attempt = Attempt(status="unsure", failure=failure_of(error, self._run_context.secrets()))
        result.attempts.append(attempt)
        self._output.add(result)
        return result

    def finish(self) -> None:
        with self._running:
            self._leave()
        self._record.interrupted = self.stop.requested
        self._record.duration_ms = round((time.monotonic() - self._began) * 1000)
        self._run_context.written.sweep()
        self._output.finish()

    def _worker_at(self, address: Address) -> Worker:
        """The worker for this device. The last device is freed first, so that workers cannot deadlock."""
        address = address.resolved(self._suite.settings.device, self.stop)
        if self._worker is None or self._worker.connection.address != address:
            self._leave()
            connection = Connection(address, self.stop)
            connection.claim(print)
            self._worker = Worker(connection, self._run_context, self._note_hook)
            self._ready = self._worker.set_up()
        if self._worker.trouble or not self._ready:
            raise self._worker.trouble or CouldNotTell(f"beforeAll did not pass on {address.serial}")
        return self._worker

    def _leave(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.tear_down()
            worker.connection.close()
            self._record.other_usage += worker.other_usage

    def _note_hook(self, hook: FlowResult) -> None:
        self.failed_hooks.append(hook)
        self._output.add(hook)


class FlowCollection:
    def __init__(self, config: pytest.Config) -> None:
        self._config, self._out = config, Path(config.getoption("flowtap_out")).absolute()
        choices = Choices(Flags(model=config.getoption("flowtap_model")), tuple(config.getoption("flowtap_device")))
        self._choices = choices.with_options({"mode": config.getoption("flowtap_mode")})
        self._worker_input = getattr(config, "workerinput", None)
        try:
            if not (self._worker_input or config.option.collectonly or config.option.help):
                set_aside(self._out)
            self.suite = Suite(self._choices.project([argument.partition("::")[0] for argument in config.args]))
        except FlowtapError as error:
            raise pytest.UsageError(printable(str(error), keep="\n")) from None
        self._worker: _PytestWorker | None = None
        self._worker_folders: list[Path] = []
        self._all_valid = True
        config.addinivalue_line("markers", "xdist_group(name): tests that share a worker")
        # xdist keeps a group on one worker only under this way of dealing tests.
        if self._worker_input:
            config.option.loadgroup = config.option.loadgroup or self._worker_input.get("flowtap_groups", False)
        elif self.suite.project.groups and getattr(config.option, "dist", "no") == "load":
            config.option.dist = "loadgroup"

    def cases_in(self, path: Path, *, named: bool) -> list[Case]:
        """The cases in one file. Raises FlowError with all of its problems."""
        validation, earlier = Validation(self.suite.project, needs_values=True), len(self.suite.cases)
        self.suite.add(validation, [FoundFile(Path(relative(path)), named)])
        if validation.errors:
            self._all_valid = False
            raise FlowError("\n".join(validation.messages))
        return self.suite.cases[earlier:]

    def run(self, case: Case, session: pytest.Session) -> FlowResult:
        if self._worker is None:
            self._worker = self._start_worker()
            session.addfinalizer(self._finish_worker)
        return self._worker.run(case)

    def _start_worker(self) -> _PytestWorker:
        out, place = str(self._out), (0, 1)
        if xdist := self._worker_input:
            told = self._config.workeroutput  # type: ignore[attr-defined]
            out = told["flowtap_out"] = told.get("flowtap_out") or tempfile.mkdtemp(prefix="flowtap-")
            place = int(xdist["workerid"].removeprefix("gw")), xdist["workercount"]
        try:
            return _PytestWorker(self.suite, self._choices, Path(out), *place)
        except FlowtapError as error:
            problem = printable(str(error))
        pytest.fail(problem, pytrace=False)

    def _finish_worker(self) -> None:
        assert self._worker is not None
        self._worker.finish()
        if hooks := self._worker.failed_hooks:
            pytest.fail("\n\n".join(map(_complaint, hooks)), pytrace=False)

    def pytest_keyboard_interrupt(self) -> None:
        if self._worker:
            self._worker.stop.request()

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        is_flow = is_yaml(file_path) and file_path.name != PROJECT_FILE and not file_path.name.startswith(".")
        return FlowFile.from_parent(parent, path=file_path, flows=self) if is_flow else None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Put each group's members in the group's order, in the places that they already have."""
        for group in self.suite.project.groups:
            places = [n for n, item in enumerate(items) if isinstance(item, FlowTest) and item.case.group == group]
            members = [item for item in items if isinstance(item, FlowTest) and item.case.group == group]
            members.sort(key=lambda item: len(self.suite.group_before(item.case)))
            for place, item in zip(places, members, strict=True):
                items[place] = item

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        # Under xdist, pytest goes on after errors of collection.
        if isinstance(item, FlowTest) and not self._all_valid:
            pytest.skip("another flow file is invalid, so no device is used")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["flowtap_groups"] = self._config.option.dist == "loadgroup"

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if folder := getattr(node, "workeroutput", {}).get("flowtap_out"):
            self._worker_folders.append(Path(folder))

    def pytest_sessionfinish(self) -> None:
        if self._worker_folders:
            try:
                merge(self._worker_folders, self._out)
            except FlowError as error:
                pytest.exit(printable(str(error)), pytest.ExitCode.USAGE_ERROR)
            finally:
                for folder in self._worker_folders:
                    shutil.rmtree(folder, ignore_errors=True)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._worker_folders or self._worker:
            terminalreporter.write_line(f"flowtap report: {relative(self._out / 'report.html')}")


class FlowFile(pytest.File):
    def __init__(self, *, flows: FlowCollection, **node: Any) -> None:
        super().__init__(**node)
        self._flows = flows

    def collect(self) -> Iterator["FlowTest"]:
        try:
            cases = self._flows.cases_in(self.path, named=self.session.isinitpath(self.path))
        except FlowError as error:
            raise self.CollectError(printable(str(error), keep="\n")) from None
        for case in cases:
            yield FlowTest.from_parent(self, name=case.name, case=case, flows=self._flows)


class FlowTest(pytest.Item):
    def __init__(self, *, case: Case, flows: FlowCollection, **node: Any) -> None:
        super().__init__(**node)
        self.case, self._flows = case, flows
        self.extra_keyword_matches.update(case.tags)
        if case.group:
            self.add_marker(pytest.mark.xdist_group(case.group))
        self._ran: FlowResult | None = None

    def setup(self) -> None:
        """Run the flow. "Could not tell" is raised here, so that pytest reports an error and not a failure."""
        self._ran = self._flows.run(self.case, self.session)
        if self._ran.status not in ("passed", "failed"):
            self._complain(self._ran)

    def runtest(self) -> None:
        ran, self._ran = self._ran, None
        if ran and ran.status == "failed":
            self._complain(ran)

    def teardown(self) -> None:
        self._ran = None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def _complain(self, flow: FlowResult) -> None:
        if failed := next((step for step in flow.attempts[-1].steps if step.failure), None):
            self.location = (relative(Path(failed.file).absolute(), self.config.rootpath), failed.line - 1, self.name)
        pytest.fail(_complaint(flow), pytrace=False)


def _complaint(flow: FlowResult) -> str:
    attempt, lines = flow.attempts[-1], []
    placed = [(f"{step.file}:{step.line}", step.failure) for step in attempt.steps] + [(flow.file, attempt.failure)]
    for place, failure in placed:
        if failure:
            first, *rest = failure_lines(failure)
            lines += [f"{printable(place)}: {first}", *rest]
    heading = printable(f"{flow.name}: {STATUS_WORDS[flow.status]}")
    return "\n".join([*lines, "", heading, *map(step_line, attempt.steps)])
