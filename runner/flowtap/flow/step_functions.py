"""The functions behind a project's own steps, and importing the one file that holds them."""

import importlib.util
import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, get_type_hints

import msgspec
from msgspec import Struct

from flowtap.flow.model import Position, Problem
from flowtap.flow.problems import InvalidFile, quoted
from flowtap.flow.schema import step_kinds

STEPS_FILE = "flowtap_steps.py"
_SUPPLIED = ("agent", "cleanup")  # parameters that are no arguments of the step
_importing = threading.RLock()


class Parameter(Struct, frozen=True):
    type: Any
    required: bool


class StepFunction(Struct, frozen=True, dict=True):
    name: str
    function: Callable[..., Any]
    timeout_ms: float
    agent_for: Callable[[Any, Any], object]  # from the session and the running call, which lie in layers above

    @cached_property
    def _signature(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters

    def asks_for(self, name: str) -> bool:
        return name in self._signature

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The step's arguments. Raises an error for a signature that no flow could fill."""
        found = {}
        for name, each in self._signature.items():
            if each.kind in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL):
                raise TypeError(f"the parameter {name} cannot be given by name")
            if name not in _SUPPLIED and each.kind != each.VAR_KEYWORD:
                found[name] = Parameter(self._type_of(each), each.default is each.empty)
        return found

    @cached_property
    def others(self) -> Parameter | None:
        """What its `**keywords` take, if it has them."""
        rest = [each for each in self._signature.values() if each.kind == each.VAR_KEYWORD]
        return Parameter(self._type_of(rest[0]), required=False) if rest else None

    def parameter(self, name: str) -> Parameter | None:
        return None if name in _SUPPLIED and self.asks_for(name) else self.parameters.get(name, self.others)

    @property
    def namespace(self) -> dict[str, Any]:
        return getattr(inspect.unwrap(self.function), "__globals__", {})

    def _type_of(self, parameter: inspect.Parameter) -> Any:
        if parameter.annotation is parameter.empty:
            return Any
        # One at a time, since the agent's or the result's type may be imported only for the type checker.
        holder = type("Holder", (), {"__annotations__": {"it": parameter.annotation}})
        annotation = get_type_hints(holder, self.namespace, include_extras=True)["it"]
        msgspec.inspect.type_info(annotation)
        return annotation


DECLARED: list[StepFunction] = []  # by any module of this process


class CustomSteps:
    """The steps of the file beside a project file. It is imported only once a flow has a step that is not built in."""

    def __init__(self, project_file: Path | None = None) -> None:
        self.path = project_file and project_file.with_name(STEPS_FILE)

    @property
    def functions(self) -> Mapping[str, StepFunction]:
        """The steps by name. Raises InvalidFile if their file cannot be used."""
        if isinstance(self._loaded, InvalidFile):
            raise self._loaded
        return self._loaded

    @cached_property
    def _loaded(self) -> dict[str, StepFunction] | InvalidFile:
        if self.path is None or not self.path.is_file():
            return {}
        try:
            with _importing:
                module = _imported(self.path)
        except (Exception, SystemExit) as error:  # a user's module can raise anything
            return InvalidFile([_import_problem(self.path, error)])
        members = list(map(id, vars(module).values()))
        functions: dict[str, StepFunction] = {}
        problems = []
        for each in DECLARED:
            if each.namespace is vars(module) or id(each.function) in members:
                if fault := _fault_of(each, functions):
                    problems.append(Problem(_position_of(each, self.path), f"the step {quoted(each.name)} {fault}"))
                functions[each.name] = each
        return InvalidFile(problems) if problems else functions


def _imported(path: Path) -> ModuleType:
    """The module, which is the same one that the project's own tests get with `import flowtap_steps`."""
    known = sys.modules.get(path.stem)
    if known and known.__file__ and Path(known.__file__).resolve() == path.resolve():
        return known
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that it hides no installed module
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[path.stem]
        raise
    return module


def _import_problem(path: Path, error: BaseException) -> Problem:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    return Problem(Position(path, line or 1, 1), f"cannot import this file: {type(error).__name__}: {error}")


def _fault_of(each: StepFunction, earlier: Mapping[str, StepFunction]) -> str | None:
    if each.name in step_kinds() or each.name in ("name", "timeout", "when"):
        return "has a name that flowtap uses itself; choose another, such as area.verb"
    if each.name in earlier:
        return "is declared twice"
    try:
        _ = each.parameters, each.others
    except Exception as error:  # an annotation is the user's code
        return f"cannot be used: {error}"
    return None


def _position_of(each: StepFunction, otherwise: Path) -> Position:
    code = getattr(inspect.unwrap(each.function), "__code__", None)
    return Position(Path(code.co_filename), code.co_firstlineno, 1) if code else Position(otherwise, 1, 1)
