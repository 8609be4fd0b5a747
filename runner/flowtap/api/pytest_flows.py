"""Flow files as pytest tests: one for each flow or row, with pytest's fixtures, and its tags as markers."""

import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from flowtap.api.pytest_run import PYTEST_MARKERS, PytestRun, complaint
from flowtap.errors import FlowError, FlowtapError
from flowtap.formatting import printable, relative
from flowtap.project import PROJECT_FILE
from flowtap.report.files import set_aside
from flowtap.results import FlowResult
from flowtap.suite.cases import Case
from flowtap.suite.validation import FoundFile, Validation, is_yaml

_MARKER_NAME = re.compile(r"[^\W_][\w.+/-]*")


class FlowCollection:
    def __init__(self, config: pytest.Config, run: PytestRun) -> None:
        self._config, self.run = config, run
        self._worker_input = getattr(config, "workerinput", None)
        try:
            if not (self._worker_input or config.option.collectonly or config.option.help):
                set_aside(run.out)
            self.suite = run.suite
        except FlowtapError as error:
            raise pytest.UsageError(printable(str(error), keep="\n")) from None
        self._all_valid = True
        config.addinivalue_line("markers", "xdist_group(name): tests that share a worker")
        # xdist keeps a group, or a file of cases, on one worker only under this way of dealing tests.
        if self._worker_input:
            config.option.loadgroup = config.option.loadgroup or self._worker_input.get("flowtap_groups", False)
        elif getattr(config.option, "dist", "no") == "load":
            config.option.dist = "loadgroup"

    def cases_in(self, path: Path, *, named: bool) -> list[Case]:
        """The cases in one file. Raises FlowError with all of its problems."""
        validation, earlier = Validation(self.suite.project, needs_values=True), len(self.suite.cases)
        self.suite.add(validation, [FoundFile(Path(relative(path)), named)])
        if validation.errors:
            self._all_valid = False
            raise FlowError("\n".join(validation.messages))
        return self.suite.cases[earlier:]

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


class FlowFile(pytest.Module):
    """It is a module to pytest, so that fixtures of that scope have something to last for."""

    def __init__(self, *, flows: FlowCollection, **node: Any) -> None:
        super().__init__(**node)
        self._flows = flows

    def _getobj(self) -> ModuleType:
        return ModuleType(self.path.stem)

    def collect(self) -> Iterator["FlowTest"]:
        try:
            cases = self._flows.cases_in(self.path, named=self.session.isinitpath(self.path))
        except FlowError as error:
            raise self.CollectError(printable(str(error), keep="\n")) from None
        for case in cases:
            yield FlowTest.from_parent(self, name=case.name, case=case, flows=self._flows)


class FlowTest(pytest.Function):
    def __init__(self, *, case: Case, flows: FlowCollection, **node: Any) -> None:
        super().__init__(callobj=lambda: None, **node)
        self.case, self._flows = case, flows
        self.extra_keyword_matches.update(case.tags)
        for tag in case.tags:
            if _MARKER_NAME.fullmatch(tag) and tag not in PYTEST_MARKERS:
                if not any(re.split("[:(]", line)[0].strip() == tag for line in self.config.getini("markers")):
                    self.config.addinivalue_line("markers", f"{tag}: a tag of flowtap's flows")
                self.add_marker(tag)
        if together := case.group or case.naming:
            self.add_marker(pytest.mark.xdist_group(together))
        self._ran: FlowResult | None = None

    def setup(self) -> None:
        """Set up fixtures and run the flow. "Could not tell" is raised here, so that it is an error and no failure."""
        super().setup()
        self._ran = self._flows.run.run_case(self.case, self.session)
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
        pytest.fail(complaint(flow), pytrace=False)
