"""Finding the flow files that paths, folders and globs name, and checking each of them with no device."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from flowtap.errors import FlowError
from flowtap.flow.model import Flow, Problem
from flowtap.flow.problems import InvalidFile
from flowtap.flow.reader import unknown_variables
from flowtap.project import PROJECT_FILE, Project, load_flow


class FoundFile(Struct, frozen=True):
    path: Path
    named: bool  # by its own path, and not through a folder or a glob


def find_flows(pattern: str, base: Path) -> list[FoundFile]:
    """The flow files that a pattern names, in a fixed order. A path that exists is never read as a glob."""
    path = base / pattern
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        files = list(_files_under(path))
    elif path.suffix == ".lock" and glob.escape(pattern) == pattern:
        raise FlowError(f"{path}: this is a lock file; name the flow that it belongs to")
    elif os.path.exists(path):  # noqa: PTH110
        return [FoundFile(Path(os.path.normpath(path)), named=True)]
    elif glob.escape(pattern) == pattern:
        raise FlowError(f"{path}: no such file or folder")
    else:
        matches = [base / match for match in sorted(glob.glob(pattern, root_dir=base, recursive=True))]  # noqa: PTH207
        wanted = [match for match in matches if "node_modules" in pattern or "node_modules" not in match.parts]
        files = [file for match in wanted for file in (_files_under(match) if match.is_dir() else [match])]
    flows = dict.fromkeys(Path(os.path.normpath(file)) for file in files if is_yaml(file))
    if not flows:
        raise FlowError(f"{path}: no .yaml or .yml file is there")
    return [FoundFile(flow, named=False) for flow in flows]


def _has_flow(lock: Path) -> bool:
    names = (lock.with_suffix(suffix) for suffix in (".yaml", ".yml", ""))
    return any(is_yaml(name) and os.path.isfile(name) for name in names)  # noqa: PTH113


def is_yaml(file: Path) -> bool:
    return file.suffix.lower() in (".yaml", ".yml")


def _files_under(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise FlowError(f"{error.filename}: cannot read the folder: {error.strerror}")

    seen = set()
    for folder, folders, files in os.walk(top, onerror=refuse, followlinks=True):
        seen.add(Path(folder).resolve())
        folders[:] = [name for name in _visible(folders) if Path(folder, name).resolve() not in seen]
        yield from (Path(folder, name) for name in _visible(files))


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith(".") and name != "node_modules")


class Validation:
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

    def files(self, patterns: Iterable[str], base: Path) -> Iterator[FoundFile]:
        patterns = list(patterns)
        # A shell expands flows/02* to lock files too.
        flows = [each for each in patterns if not (each.endswith(".lock") and _has_flow(base / each))]
        for pattern in flows or patterns:
            with self.noting():
                yield from filter(self._is_flow_file, find_flows(pattern, base))

    def flows(self, found: FoundFile, *, to_run: bool) -> Iterator[Flow]:
        """Load and check one flow, and give it for each platform on which it can run.

        Those are the ones that --platform names. With none it is run on one, and checked for all of its own.
        """
        chosen = self._project.flags.platforms
        pending, done = list(chosen) or [self._project.platform], set()
        for platform in pending:
            with self.noting():
                flow = load_flow(found.path, self._project.on(platform))
                if to_run and not found.named and flow.inputs is not None:
                    return
                if chosen and flow.platforms and platform not in flow.platforms:
                    if set(chosen).isdisjoint(flow.platforms):
                        self._note_unsuited(found, chosen)
                elif flow.platform not in done:
                    done.add(flow.platform)
                    pending += [] if chosen or to_run else [each for each in flow.platforms if each not in pending]
                    yield from [flow] if self._check(flow) else []

    def _note_unsuited(self, found: FoundFile, chosen: Iterable[str]) -> None:
        lacks = "it has no section for " + " or ".join(chosen)
        message = (
            f'{lacks}; add one, such as "{next(iter(chosen))}:"' if found.named else f"warning: left out, since {lacks}"
        )
        self._is_error[f"{found.path}:1:1: {message}"] = found.named

    def _is_flow_file(self, found: FoundFile) -> bool:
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
