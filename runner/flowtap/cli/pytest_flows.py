"""The pytest plugin's collection: one test for each flow, or for each row of its table."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from flowtap.cli.options import Choices
from flowtap.cli.pytest_worker import Worker
from flowtap.errors import FlowError, FlowtapError
from flowtap.flow import PROJECT_FILE, Flags
from flowtap.formatting import STATUS_WORDS, printable, relative
from flowtap.report.lines import failure_lines, step_line
from flowtap.report.merging import merge
from flowtap.results import FlowResult
from flowtap.suite.cases import Case, Suite
from flowtap.suite.finding import Found, is_yaml
from flowtap.suite.inspection import Inspection


class FlowCollection:
    def __init__(self, config: pytest.Config) -> None:
        self._config, self._out = config, Path(config.getoption("flowtap_out")).absolute()
        choices = Choices(Flags(model=config.getoption("flowtap_model")), tuple(config.getoption("flowtap_device")))
        self._choices = choices.with_options({"mode": config.getoption("flowtap_mode")})
        self._worker_input = getattr(config, "workerinput", None)
        try:
            self.suite = Suite(self._choices.project([argument.partition("::")[0] for argument in config.args]))
        except FlowtapError as error:
            raise pytest.UsageError(printable(str(error), keep="\n")) from None
        self._worker: Worker | None = None
        self._worker_folders: list[Path] = []
        self._all_valid = True
        config.addinivalue_line("markers", "xdist_group(name): tests that share a worker")
        # xdist keeps a group on one worker only under this way of dealing tests.
        if self._worker_input:
            config.option.loadgroup = config.option.loadgroup or self._worker_input.get("flowtap_groups", False)
        elif self.suite.project.groups and getattr(config.option, "dist", "no") == "load":
            config.option.dist = "loadgroup"

    def cases_in(self, path: Path, *, named: bool) -> list[Case]:
        """Raises FlowError with every problem of the file."""
        inspection, earlier = Inspection(self.suite.project, needs_values=True), len(self.suite.cases)
        self.suite.add(inspection, [Found(Path(relative(path)), named)])
        if inspection.errors:
            self._all_valid = False
            raise FlowError("\n".join(inspection.messages))
        return self.suite.cases[earlier:]

    def run(self, case: Case, session: pytest.Session) -> FlowResult:
        if self._worker is None:
            self._worker = self._start_worker()
            session.addfinalizer(self._finish_worker)
        return self._worker.run(case)

    def _start_worker(self) -> Worker:
        out, place = str(self._out), (0, 1)
        if xdist := self._worker_input:
            told = self._config.workeroutput  # type: ignore[attr-defined]
            out = told["flowtap_out"] = told.get("flowtap_out") or tempfile.mkdtemp(prefix="flowtap-")
            place = int(xdist["workerid"].removeprefix("gw")), xdist["workercount"]
        try:
            return Worker(self.suite, self._choices, Path(out), *place)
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
        """A group's members keep their places among the other tests, but take them in the group's order."""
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
        """Trouble here is pytest's "error", which like "could not tell" is neither a pass nor the app's failure."""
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
