"""Running the steps that Python code asks for in a session: their place, variables, recordings and errors."""

import inspect
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from flowtap.errors import CouldNotTell, FlowError, FlowtapError, Interrupted, StepFailed
from flowtap.flow.model import Call, Flow, Position, Step, Task
from flowtap.flow.problems import InvalidFile, near_match, quoted
from flowtap.flow.reader import unknown_variables
from flowtap.flow.schema import step_kinds, step_schema
from flowtap.formatting import STATUS_WORDS
from flowtap.project import load_flow, parse_steps
from flowtap.report.console import failure_lines
from flowtap.results import Failure, Status, StepResult
from flowtap.run_context import own_inputs
from flowtap.screen import Screen
from flowtap.session import Session
from flowtap.variables import escaped, map_texts, placeholders, texts_in

__tracebackhide__ = True
T = TypeVar("T")
_Place = tuple[str, int, int]  # a file, a line, and the instruction in it
_OWN_FOLDER = str(Path(__file__).parents[1]) + os.sep


def callers() -> list[_Place]:
    """The user's calls that led here, the innermost first."""
    places, frame = [], inspect.currentframe()
    while frame:
        if not frame.f_code.co_filename.startswith(_OWN_FOLDER):
            places.append((frame.f_code.co_filename, frame.f_lineno, frame.f_lasti))
        frame = frame.f_back
    return places or [("<unknown>", 1, 0)]


def error_for(status: Status, failure: Failure, like: FlowtapError | None = None) -> FlowtapError:
    """A failure as the exception for its status. It is made from the result, which holds no secret."""
    kind: type[FlowtapError] = {"failed": StepFailed, "interrupted": Interrupted}.get(status, CouldNotTell)
    if kind is CouldNotTell and isinstance(like, FlowError | CouldNotTell):
        kind = FlowError if isinstance(like, FlowError) else type(like)
    details = {name: getattr(failure, name) for name in ("expected", "seen", "candidates", "log", "blame")}
    return kind("\n".join(failure_lines(failure)), **details)


class Script:
    """The steps of one agent. Those that one line runs in a loop are one step, and so have one recording."""

    def __init__(self, session: Session, lock: Path | None, test: str = "", *, shared: bool = False) -> None:
        self._session = session
        self._recording = partial(session.recordings.in_script, lock, test, shared=shared)
        self.platform = session.flow.platform
        self._project = session.project.on(self.platform)
        self._steps: dict[tuple[object, ...], tuple[Step, ...]] = {}
        self._flows: dict[str, Flow] = {}
        self._unpassed: list[StepResult] = []  # since the last exception
        self._raised: list[tuple[FlowtapError, list[StepResult]]] = []
        self.is_closed = False

    def step(
        self, key: str, value: object = None, given: Mapping[str, object] = {}, fixed: Mapping[str, object] = {}
    ) -> Any:
        """Run the step `key: value`. `fixed` has options by their names in YAML, and `given` keyword arguments."""
        written = {key: value, **{name: each for name, each in fixed.items() if each is not None}}
        known = {_snake(name): name for name in step_schema(step_kinds()[key])["properties"] if name not in written}
        worded = [each for name, each in given.items() if isinstance(each, str) or name in known]
        texts = texts_in(_plain([written, worded]))
        named = {path.partition(".")[0] for text in texts for each in placeholders(text) for path in each.reads()}
        variables = {}
        for name, each in given.items():
            if name in named:
                variables[name] = each
            elif name in known or name == "when":
                written |= {} if each is None else {known.get(name, name): each}
            else:
                hint = (
                    near_match(name, [*known, *named]) or f"; to use it as a variable, write ${{{name}}} in the words"
                )
                raise FlowError(f"{_snake(key)} has no option {quoted(name)}{hint}")
        return self.run(written, variables)

    def run(self, written: Mapping[str, object], variables: Mapping[str, object]) -> Any:
        """Run a step as a flow writes it, and return its result's data with secrets revealed."""
        return self._on_session(partial(self._run_written, _plain(written), _plain(variables), callers()))

    def run_flow(self, path: str, inputs: Mapping[str, object]) -> dict[str, Any]:
        return self._on_session(partial(self._run_file, path, _plain(inputs), callers()[0]))

    def screen(self) -> Screen:
        return self._on_session(self._session.screen)

    def file(self, path: str | os.PathLike[str]) -> str:
        """A path from the working directory, or else from the calling file's folder."""
        beside = Path(callers()[0][0]).parent / path
        return str(beside if os.path.exists(beside) and not os.path.exists(path) else Path(path).absolute())  # noqa: PTH110

    def _on_session(self, work: Callable[[], T]) -> T:
        if self.is_closed:
            raise FlowError("this agent has been closed")
        try:
            return work()
        except FlowtapError as error:
            raise error.with_traceback(None) from None  # the user's own line is all that matters

    def _perform(self, step: Step) -> StepResult:
        return self._session.run(step, watching_launch=True)

    def _run_written(self, written: dict[str, Any], variables: dict[str, Any], stack: list[_Place]) -> Any:
        identity = (repr(written), *stack)
        if identity not in self._steps:
            self._steps[identity] = self._parsed(written, stack[0])
        data = None
        with self._with_inputs(variables), self._recording():
            for step in self._steps[identity]:
                data = self._passed(step).data
        return map_texts(data, self._session.variables.secrets.reveal)

    def _run_file(self, path: str, inputs: dict[str, Any], place: _Place) -> dict[str, Any]:
        session, at = self._session, Position(Path(place[0]), place[1], 1)
        flow = self._flows[path] = self._flows.get(path) or load_flow(path, self._project)
        if flow.has_cases:
            raise FlowError(f'{flow.path.name} has "cases", which are tests of their own; run it with pytest --flowtap')
        if flow.platform != self.platform:
            raise FlowError(f"{path} is a flow for {quoted(flow.platform)}, and this agent is on {self.platform}")
        if missing := [name for name, default in (flow.inputs or {}).items() if default is None and name not in inputs]:
            raise FlowError(f"{flow.path.name} needs the input {quoted(missing[0])}")
        variables = session.variables
        if unknown := unknown_variables(flow, {*variables.given, *variables.results, *variables.inputs, *inputs}):
            raise InvalidFile(unknown)
        session.recordings.include(flow)
        setup, teardown = (
            Task(at=at, name="hook", steps=tuple(step for step in steps if self._is_own(step, flow)))
            for steps in (flow.setup, flow.teardown)
        )
        main = replace(flow, setup=(), teardown=(), tasks=(setup, *flow.tasks))
        for row in range(1, len(flow.rows) + 1) or [0]:
            outer_row, session.recordings.row = session.recordings.row, row or session.recordings.row
            with self._with_inputs({**own_inputs(flow, row, variables), **inputs}):
                try:
                    self._passed(Call(at=at, source=f"runFlow: {escaped(flow.path.name)}", flow=main))
                finally:
                    ended = [(self._perform(step), session.error) for step in teardown.steps]
                    session.recordings.row = outer_row
            for result, error in ended:
                self.check(result, error)
        results = {name: value for name, value in variables.results.items() if name in flow.own_names}
        return map_texts(results, variables.secrets.reveal)

    def _is_own(self, step: Step, flow: Flow) -> bool:
        """Whether a step of a flow's hooks comes from its file. What the project adds has been run for this agent."""
        return step.at.file == flow.path and step.at != Position(flow.path, 1, 1)

    def _passed(self, step: Step) -> StepResult:
        return self.check(self._perform(step), self._session.error)

    def check(self, result: StepResult, cause: FlowtapError | None) -> StepResult:
        """The result, unless it did not pass: that is raised."""
        if result.failure:
            error = error_for(result.status, result.failure, cause)
            self._raised.append((error, self._unpassed))
            self._unpassed = []
            raise error
        return result

    def note(self, result: StepResult) -> None:
        self._unpassed += [result] if result.failure else []

    def settle(self, ending: BaseException | None) -> bool:
        """Turn the failures that the code caught into notes. Returns whether `ending` is a step's exception."""
        for result in (each for error, results in self._raised if error is not ending for each in results):
            assert result.failure is not None
            result.notes.append(f"{STATUS_WORDS[result.status]}, which the code caught: {result.failure.message}")
            result.status, result.failure, result.unneeded = "skipped", None, True
        return any(error is ending for error, _ in self._raised)

    def _parsed(self, written: dict[str, Any], place: _Place) -> tuple[Step, ...]:
        at = Position(Path(place[0]), place[1], 1)
        try:
            return tuple(replace(step, at=at) for step in parse_steps(written, at.file, self._project))
        except InvalidFile as invalid:  # lines of the step's own YAML mean nothing to its caller
            problems = (each.message if each.at.file == at.file else str(each) for each in invalid.problems)
            raise FlowError("\n".join(problems)) from None

    @contextmanager
    def _with_inputs(self, values: Mapping[str, Any]) -> Iterator[None]:
        variables = self._session.variables
        outer, secrets = variables.inputs, variables.secrets
        variables.inputs = outer | {
            name: secrets.conceal(name, value) if isinstance(value, str) else secrets.conceal_result(name, value)
            for name, value in values.items()
        }
        try:
            yield
        finally:
            variables.inputs = {name: value for name, value in outer.items() if name in variables.inputs}


def _plain(value: Any) -> Any:
    """A value as a flow could hold it."""

    def other(part: object) -> object:
        return dict(part) if isinstance(part, Mapping) else str(part)

    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=other))


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()
