"""Reading a flow file, with the sub-flows that it calls."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from flowtap.device.registry import PLATFORMS, SECTIONS, platform_of
from flowtap.flow.arguments import Arguments, Unusable
from flowtap.flow.case_nodes import CaseNodes
from flowtap.flow.document import MAESTRO, YamlNode, read_document
from flowtap.flow.model import Call, Flow, Problem, Step, Task, nested
from flowtap.flow.options import options_in, without
from flowtap.flow.problems import InvalidFile, near_match, quoted
from flowtap.flow.reader import FileReader
from flowtap.flow.rows import read_rows
from flowtap.flow.schema import schema
from flowtap.flow.step_functions import CustomSteps
from flowtap.flow.steps import read_steps

MAX_CALL_DEPTH = 20
MAX_STEPS = 50_000  # with every sub-flow written out
_MAESTRO_COMMANDS = ("launchApp", "tapOn", "assertVisible", "inputText")
_MIDSCENE_PLATFORMS = {
    "computer": "a desktop",
    "interface": "a custom interface",
}
_Body = tuple[tuple[Step, ...], tuple[Task, ...], tuple[Step, ...]]  # set-up, tasks and tear-down


class _Subflow(Struct, frozen=True):
    flow: Flow
    step_count: int


class FlowFiles:
    """Reads flows. A sub-flow is read once, however many call it."""

    def __init__(self, values: Mapping[str, str], custom_steps: CustomSteps | None = None) -> None:
        self.values, self.custom_steps = values, custom_steps or CustomSteps()
        self._subflows: dict[tuple[Path, str], _Subflow | InvalidFile] = {}
        self._open: list[Path] = []

    def flow(self, reader: FileReader, overridden: Collection[str] = ()) -> tuple[Flow, YamlNode]:
        """The flow as its own file has it, and the checked document. Problems are noted in `reader`."""

        def own(section: str) -> Collection[str]:
            return overridden if platform_of([section, reader.platform.section]) is reader.platform else ()

        root = checked_outline(reader, without(reader.document.root, own))
        parts = root.entries
        inputs = _inputs(reader, parts["inputs"]) if "inputs" in parts else None
        rows, rows_file = read_rows(reader, parts["rows"]) if "rows" in parts else ((), None)
        reader.defined.update(inputs or (), *rows[:1])
        self._open.append(Path(os.path.realpath(reader.document.path)))
        try:
            setup, tasks, teardown = (self._cases if has_cases(root) else self._tasks)(reader, parts)
        finally:
            self._open.pop()
        flow = Flow(
            path=reader.document.path,
            platform=reader.platform.section,
            platforms=platforms_in(root),
            tasks=tasks,
            setup=setup,
            teardown=teardown,
            tags=_tags(root),
            rows=rows,
            rows_file=rows_file,
            inputs=inputs,
            options=options_in(root, reader.platform.section),
            own_names=frozenset(reader.defined),
            has_cases=has_cases(root),
        )
        return flow, root

    def steps(self, reader: FileReader, listed: YamlNode | None) -> tuple[Step, ...]:
        reader.custom_steps = self.custom_steps
        steps = read_steps(reader, listed, self._call)
        reader.step_count += len(list(nested(steps)))
        return steps

    def _tasks(self, reader: FileReader, parts: Mapping[str, YamlNode]) -> _Body:
        setup = self.steps(reader, parts.get("setup"))
        listed = parts["tasks"].items if "tasks" in parts else []
        tasks = tuple(self._task(reader, node, number) for number, node in enumerate(listed, 1))
        return setup, tasks, self.steps(reader, parts.get("teardown"))

    def _cases(self, reader: FileReader, parts: Mapping[str, YamlNode]) -> _Body:
        """Read a file of cases. Each can run alone, so it sees its hooks' results and no other case's."""
        reader.translated = CaseNodes(reader).translated
        before_all = self.steps(reader, parts.get("beforeAll"))
        for_the_file = set(reader.defined)
        before_each = self.steps(reader, parts.get("beforeEach"))
        for_each, cases = set(reader.defined), []
        for node in parts["cases"].items if "cases" in parts else ():
            name = node.entries.get("name", node)
            if "name" in node.entries and name.is_blank:
                reader.error(name.at, "a case needs a name")
            steps = self.steps(reader, node.entries.get("steps"))
            cases.append(Task(at=node.at, name=name.text, steps=steps, tags=_tags(node), continue_on_error=True))
            reader.defined = set(for_each)
        after_each = self.steps(reader, parts.get("afterEach"))
        reader.defined = for_the_file
        tasks = tuple(replace(case, setup=before_each, teardown=after_each) for case in cases)
        return before_all, tasks, self.steps(reader, parts.get("afterAll"))

    def _task(self, reader: FileReader, node: YamlNode, number: int) -> Task:
        name, continues = node.entries.get("name"), node.entries.get("continueOnError")
        return Task(
            at=node.at,
            name=name.text if name and not name.is_blank else f"task {number}",
            steps=self.steps(reader, node.entries.get("flow")),
            continue_on_error=bool(continues and continues.value),
        )

    def _call(self, given: Arguments) -> Call:
        reader = given.reader
        subflow = self._subflow(given)
        declared = subflow.flow.inputs or {}
        supplied = given.options.get("inputs", YamlNode(given.at, {}))
        for name in supplied.entries.keys() - declared.keys():
            message = f"{subflow.flow.path.name} has no input {quoted(name)}{near_match(name, declared)}"
            reader.error(supplied.keys[name], message)
        inputs = {name: default for name, default in declared.items() if default is not None}
        inputs |= {name: node.text for name, node in supplied.entries.items()}
        for name in declared:
            if name not in inputs:
                reader.error(given.at, f"{subflow.flow.path.name} needs the input {quoted(name)}")
        reader.problems += subflow.flow.warnings
        reader.note_references(subflow.flow.references)
        reader.defined |= subflow.flow.own_names - declared.keys()
        reader.step_count += subflow.step_count
        if reader.step_count > MAX_STEPS:
            given.refuse(f"takes the flow past the limit of {MAX_STEPS:,} steps, with sub-flows written out")
        return Call(**given.placed(), flow=subflow.flow, inputs=inputs)

    def _subflow(self, given: Arguments) -> _Subflow:
        written = given.words("the path of a flow file")
        if "${" in written or not written.isprintable():
            given.refuse("needs a plain path with no variable, so that the file can be checked before the run")
        path = Path(os.path.normpath(given.at.file.parent / written))
        real = Path(os.path.realpath(path))
        if real in self._open:
            cycle = [*self._open[self._open.index(real) :], real]
            given.refuse("makes a cycle: " + " -> ".join(file.name for file in cycle))
        if len(self._open) > MAX_CALL_DEPTH:
            given.refuse(f"is nested deeper than the limit of {MAX_CALL_DEPTH} sub-flows")
        key = real, given.reader.platform.section  # it runs on its caller's platform
        if key not in self._subflows:
            if not os.path.isfile(real):  # noqa: PTH113 - Path.is_file raises on a name that is too long
                given.refuse(f"cannot find the file {quoted(written)}", given.value)
            try:
                self._subflows[key] = self._read_subflow(path, key[1])
            except InvalidFile as invalid:
                self._subflows[key] = invalid
        subflow = self._subflows[key]
        if isinstance(subflow, InvalidFile):
            given.reader.problems += subflow.problems
            raise Unusable
        return subflow

    def _read_subflow(self, path: Path, platform: str) -> _Subflow:
        reader = FileReader(read_document(path), self.values, platform)
        flow, root = self.flow(reader)
        for key in root.entries.keys() & {"setup", "teardown", "rows", *(["cases"] if flow.has_cases else [])}:
            reader.error(root.keys[key], f"a flow that is called with runFlow cannot have {key}")
        if opening := flow.options.get(name := reader.platform.opening):
            reader.warn(opening.at, f"the {name} option has no effect through runFlow; make it a step")
        flow = replace(flow, references=tuple(reader.references), warnings=reader.finish())
        return _Subflow(flow, reader.step_count)


def has_cases(root: YamlNode) -> bool:
    """Whether a file is in Midscene's `cases` format."""
    return "cases" in root.keys and "tasks" not in root.keys


def _tags(owner: YamlNode) -> tuple[str, ...]:
    return tuple(tag.text for tag in owner.entries["tags"].listed()) if "tags" in owner.entries else ()


def platforms_in(root: YamlNode) -> tuple[str, ...]:
    return tuple(SECTIONS[key].section for key in root.keys if key in SECTIONS)


def _inputs(reader: FileReader, declared: YamlNode) -> dict[str, str | None]:
    reader.note_templates(declared)
    return {name: None if node.value is None else node.text for name, node in declared.entries.items()}


def checked_outline(reader: FileReader, root: YamlNode) -> YamlNode:
    """Check everything but the steps. A file that is not a flow at all gets one message that says so."""
    if problem := _why_no_flow(reader.document.root):
        raise InvalidFile([*reader.problems, problem])
    if has_cases(root):
        return reader.checked(root, schema("cases.schema.json#"), "the file")[0]
    return reader.checked(root, schema("flow.schema.json#"), "the flow", lenient=True)[0]


def _why_no_flow(root: YamlNode) -> Problem | None:
    if root.value is None:
        return Problem(root.at, 'the file is empty; a flow needs "tasks"')
    commands = {name for item in root.items for name in item.keys or [item.text]}
    if not commands.isdisjoint(_MAESTRO_COMMANDS) or ("appId" in root.keys and "tasks" not in root.keys):
        return Problem(root.at, MAESTRO)
    if not isinstance(root.value, dict):
        return Problem(root.at, f'a flow is a mapping with "{platform_of().section}" and "tasks" at the top level')
    for key, at in root.keys.items():
        if key in _MIDSCENE_PLATFORMS:
            runs = ", ".join(platform.name for platform in PLATFORMS.values())
            return Problem(
                at, f"{quoted(key)} makes this a flow for {_MIDSCENE_PLATFORMS[key]}; flowtap runs only these: {runs}"
            )
    named = [key for key in root.keys if key in SECTIONS]
    if len(named) > 1 and any(SECTIONS[key].pool for key in named):  # only phones run the same steps
        return Problem(root.keys[named[1]], f"a flow is for one platform, and this has {quoted(named[0])} as well")
    if "tasks" in root.keys or "cases" in root.keys:
        return None if has_cases(root) else _misspelt_key(root)
    for key, node in root.entries.items():
        if "tasks" in node.keys:
            return Problem(node.keys["tasks"], f'"tasks" is indented under {quoted(key)}; move it to the top level')
    if "files" in root.keys:
        return Problem(root.keys["files"], "this is a batch file, not a flow; give it with --config")
    for key, at in root.keys.items():
        if hint := near_match(key, ["tasks", "cases"]):
            return Problem(at, f"unknown key {quoted(key)}{hint}")
    return Problem(root.at, 'the flow needs "tasks"')


def _misspelt_key(root: YamlNode) -> Problem | None:
    """A top-level key that was meant as a known one. Ignoring it would drop the flow's platform, set-up or rows."""
    known = schema("flow.schema.json#")["properties"]
    for key, at in root.keys.items():
        if key in known or not key[:1].isalpha() or key.startswith("x-"):  # such keys only hold YAML anchors
            continue
        if hint := near_match(key, known.keys() - root.keys.keys()):
            return Problem(at, f"unknown key {quoted(key)}{hint}")
        for platform in () if platforms_in(root) else PLATFORMS.values():
            if platform.must_open and platform.opening in (key, *root.entries[key].keys):
                return Problem(
                    at, f'unknown key {quoted(key)}; "{platform.opening}" belongs under "{platform.section}"'
                )
    return None
