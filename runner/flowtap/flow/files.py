"""Flow files, each with the sub-flows that it calls."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from flowtap.flow.arguments import Arguments, Unusable
from flowtap.flow.document import read_document
from flowtap.flow.model import Call, Flow, Step, Task
from flowtap.flow.nodes import Node
from flowtap.flow.options import options_in, without
from flowtap.flow.outline import checked_outline
from flowtap.flow.problems import InvalidFile, near_match, quoted
from flowtap.flow.reading import Reading
from flowtap.flow.steps import read_steps

MAX_CALL_DEPTH = 20
MAX_STEPS = 50_000  # with every sub-flow written out


@dataclass(frozen=True)
class _Subflow:
    flow: Flow
    step_count: int


class FlowFiles:
    """Reads flows. A sub-flow is read once, however many call it."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = values
        self._subflows: dict[Path, _Subflow | InvalidFile] = {}
        self._open: list[Path] = []

    def flow(self, reading: Reading, overridden: Collection[str] = ()) -> tuple[Flow, Node]:
        """The flow as its file alone has it, and the checked document. Problems stay with `reading`."""
        root = checked_outline(reading, without(reading.document.root, overridden))
        parts = root.entries
        inputs = _inputs(reading, parts["inputs"]) if "inputs" in parts else None
        rows = _rows(reading, parts["rows"]) if "rows" in parts else ()
        reading.defined.update(inputs or (), *rows[:1])
        self._open.append(Path(os.path.realpath(reading.document.path)))
        try:
            setup = self.steps(reading, parts.get("setup"))
            listed = parts["tasks"].items if "tasks" in parts else []
            tasks = tuple(self._task(reading, node, number) for number, node in enumerate(listed, 1))
            teardown = self.steps(reading, parts.get("teardown"))
        finally:
            self._open.pop()
        flow = Flow(
            path=reading.document.path,
            platform=reading.platform.section,
            tasks=tasks,
            setup=setup,
            teardown=teardown,
            tags=tuple(tag.text for tag in parts["tags"].listed()) if "tags" in parts else (),
            rows=rows,
            inputs=inputs,
            options=options_in(root),
            own_names=frozenset(reading.defined),
        )
        return flow, root

    def steps(self, reading: Reading, listed: Node | None) -> tuple[Step, ...]:
        steps = read_steps(reading, listed, self._call)
        reading.step_count += len(steps)
        return steps

    def _task(self, reading: Reading, node: Node, number: int) -> Task:
        name, continues = node.entries.get("name"), node.entries.get("continueOnError")
        return Task(
            at=node.at,
            name=name.text if name and not name.is_blank else f"task {number}",
            steps=self.steps(reading, node.entries.get("flow")),
            continue_on_error=bool(continues and continues.value),
        )

    def _call(self, given: Arguments) -> Call:
        reading = given.reading
        subflow = self._subflow(given)
        declared = subflow.flow.inputs or {}
        supplied = given.options.get("inputs", Node(given.at, {}))
        for name in supplied.entries.keys() - declared.keys():
            message = f"{subflow.flow.path.name} has no input {quoted(name)}{near_match(name, declared)}"
            reading.error(supplied.keys[name], message)
        inputs = {name: default for name, default in declared.items() if default is not None}
        inputs |= {name: node.text for name, node in supplied.entries.items()}
        for name in declared:
            if name not in inputs:
                reading.error(given.at, f"{subflow.flow.path.name} needs the input {quoted(name)}")
        reading.problems += subflow.flow.warnings
        reading.note_references(subflow.flow.references)
        reading.defined |= subflow.flow.own_names - declared.keys()
        reading.step_count += subflow.step_count
        if reading.step_count > MAX_STEPS:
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
        if real not in self._subflows:
            if not os.path.isfile(real):  # noqa: PTH113 - Path.is_file raises on a name that is too long
                given.refuse(f"cannot find the file {quoted(written)}", given.value)
            try:
                self._subflows[real] = self._read_subflow(path)
            except InvalidFile as invalid:
                self._subflows[real] = invalid
        subflow = self._subflows[real]
        if isinstance(subflow, InvalidFile):
            given.reading.problems += subflow.problems
            raise Unusable
        return subflow

    def _read_subflow(self, path: Path) -> _Subflow:
        reading = Reading(read_document(path), self.values)
        flow, root = self.flow(reading)
        for key in root.entries.keys() & {"setup", "teardown", "rows"}:
            reading.error(root.keys[key], f"a flow that is called with runFlow cannot have {key}")
        if launch := flow.options.get("launch"):
            reading.warn(launch.at, "the launch option has no effect through runFlow; make it a launch step")
        flow = replace(flow, references=tuple(reading.references), warnings=reading.finish())
        return _Subflow(flow, reading.step_count)


def _inputs(reading: Reading, declared: Node) -> dict[str, str | None]:
    reading.note_templates(declared)
    return {name: None if node.value is None else node.text for name, node in declared.entries.items()}


def _rows(reading: Reading, table: Node) -> tuple[dict[str, str], ...]:
    columns = dict.fromkeys(name for row in table.items for name in row.entries)
    for row in table.items:
        if missing := next((name for name in columns if name not in row.entries), None):
            reading.error(row.at, f"this row has no {quoted(missing)}, which another row has")
    reading.note_templates(table)
    return tuple({name: node.text for name, node in row.entries.items()} for row in table.items)
