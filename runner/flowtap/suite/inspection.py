"""Checking every file of a suite, with no device."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from flowtap.errors import FlowError
from flowtap.flow import PROJECT_FILE, Flow, InvalidFile, Problem, Project, load_flow, unknown_variables
from flowtap.suite.finding import Found, find_flows


class Inspection:
    """Gathers every problem of every file, each once, instead of stopping at the first."""

    def __init__(self, project: Project, *, needs_values: bool) -> None:
        self._project, self._needs_values = project, needs_values
        self._is_error: dict[str, bool] = {}  # by message
        self.add(project.warnings)
        for hook in filter(None, (project.before_all, project.after_all)):
            self._check(hook)

    @property
    def messages(self) -> list[str]:
        return list(self._is_error)

    @property
    def errors(self) -> int:
        return sum(self._is_error.values())

    def add(self, problems: Iterable[Problem]) -> None:
        self._is_error |= {str(problem): not problem.warning for problem in problems}

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except InvalidFile as invalid:
            self.add(invalid.problems)
        except FlowError as error:
            self._is_error[str(error)] = True

    def files(self, patterns: Iterable[str], base: Path) -> Iterator[Found]:
        for pattern in patterns:
            with self.noting():
                yield from filter(self._is_flow_file, find_flows(pattern, base))

    def flow(self, path: Path, *, skip_subflow: bool = False) -> Flow | None:
        """None for a flow that cannot run."""
        with self.noting():
            flow = load_flow(path, self._project)
            if skip_subflow and flow.inputs is not None:
                return None
            return flow if self._check(flow) else None
        return None

    def _is_flow_file(self, found: Found) -> bool:
        if found.path.name != PROJECT_FILE:
            return True
        if self._project.path is None or found.path.resolve() != self._project.path.resolve():
            self._is_error[f"{found.path}: warning: this project file is not in use; run from its folder"] = False
        return False

    def _check(self, flow: Flow) -> bool:
        unknown = unknown_variables(flow, self._project.variable_names, warning=not self._needs_values)
        problems = [*flow.warnings, *unknown, *_handler_problems(flow)]
        self.add(problems)
        return all(problem.warning for problem in problems)


def _handler_problems(flow: Flow) -> Iterator[Problem]:
    for handler in flow.handlers:
        from flowtap.engine.handlers import handler_problem  # the engine is slow to import, and seldom needed here

        if message := handler_problem(handler):
            yield Problem(handler.at, message)
