"""The state of one file being read: its problems so far, and the variables that it uses."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from flowtap.device.registry import platform_of
from flowtap.errors import FlowError
from flowtap.expressions import names_in
from flowtap.flow.document import Document, Scalar, YamlNode, typed
from flowtap.flow.model import Flow, Position, Problem, Reference
from flowtap.flow.problems import InvalidFile, in_order, near_match, quoted
from flowtap.flow.schema import FILLED_AT_LOAD, Schema, violations
from flowtap.flow.step_functions import CustomSteps
from flowtap.formatting import printable
from flowtap.variables import Variables, placeholders, unclosed_in

_FOREIGN_PLACEHOLDER = re.compile(r"(?<!\$)\$\{\w+:\w+\}")
_ESCAPED_NAME = re.compile(r"\$\$\{\s*([\w.]+)\s*\}")
CUT_BY_COMMENT = re.compile(r"\S| \d+$")  # what follows a " #" that was hardly meant as a comment


class FileReader:
    def __init__(self, document: Document, values: Mapping[str, str], platform: str = "") -> None:
        """Its steps are read for `platform`, or else for the one that the file names."""
        self.document = document
        self.platform = platform_of([platform, *document.root.entries])
        self.problems = list(document.problems)
        self.references: dict[Reference, None] = {}
        self.defined: set[str] = set()  # the inputs, the columns, and the results of the steps read so far
        self.step_count = 0
        # For another format: each item of a list as steps of this one, with fields that they all have.
        self.translated: Callable[[YamlNode], tuple[list[YamlNode], dict[str, Any]]] = lambda node: ([node], {})
        self.custom_steps = CustomSteps()
        self._variables = Variables(values)

    def error(self, at: Position, message: str) -> None:
        self.problems.append(Problem(at, printable(message)))

    def warn(self, at: Position, message: str) -> None:
        self.problems.append(Problem(at, message, warning=True))

    def is_given(self, name: str) -> bool:
        return name in self._variables.given

    def finish(self) -> tuple[Problem, ...]:
        """Return the warnings, or raise InvalidFile if there is an error."""
        if not all(problem.warning for problem in self.problems):
            raise InvalidFile(self.problems)
        return in_order(self.problems)

    def checked(self, node: YamlNode, schema: Schema, subject: str, *, lenient: bool = False) -> tuple[YamlNode, bool]:
        """The node with its typed options filled in and its empty options dropped, and whether it fits the schema."""
        node = self._settled(node, schema)
        found = list(violations(node, schema, subject, lenient=lenient))
        self.problems += found
        return node, all(problem.warning for problem in found)

    def filled_now(self, node: YamlNode) -> str | None:
        """The text of a value that must be known before the flow runs. None if a variable in it is not set."""
        if "${" not in node.text:
            return node.text
        for placeholder in placeholders(node.text):
            at = self.document.find(placeholder.text, node)
            paths = self._read_by(placeholder.reads, at)
            if any(path.partition(".")[0] in self.defined for path in paths):
                self.error(at, f"{placeholder.text} is known only during the run, and this value is needed before it")
            try:
                self._variables.value(placeholder)
            except FlowError as error:
                unset = [path for path in paths if placeholder.expression is None or path not in self._variables.given]
                self.references |= dict.fromkeys(Reference(path, at, "missing") for path in unset)
                if not unset:
                    self.error(at, str(error))
        try:
            return self._variables.fill(node.text)
        except FlowError:
            return None

    def refuse_missing(self) -> None:
        """Note an error for each unset variable, in a file that is of no use until all are known."""
        for reference in self.references:
            if reference.need == "missing":
                self.error(reference.at, f"the variable {reference.path} is not set")

    def note_templates(self, node: YamlNode, besides: YamlNode | None = None) -> None:
        for scalar in node.scalars():
            self._note_comment(scalar)
            if "${" in scalar.text and scalar is not besides:
                self.note_references(self._references_in(scalar))

    def note_expression(self, node: YamlNode) -> None:
        """Check a bare expression, and note the variables that it reads."""
        paths = self._read_by(lambda: names_in(node.text), node.at)
        self.note_references(Reference(path, node.at, "required" if paths[path] else "none") for path in paths)

    def note_references(self, references: Iterable[Reference]) -> None:
        for reference in references:
            supplied = reference.need == "required" and not self.defined.isdisjoint((reference.name, reference.path))
            self.references[replace(reference, need="none") if supplied else reference] = None

    def _references_in(self, scalar: YamlNode) -> Iterable[Reference]:
        self._check_braces(scalar)
        for foreign in _FOREIGN_PLACEHOLDER.findall(scalar.text):
            self.warn(scalar.at, f"{foreign} stays as it is; a variable is ${{NAME}} or ${{NAME:-default}}")
        for placeholder in dict.fromkeys(placeholders(scalar.text)):
            at = self.document.find(placeholder.text, scalar) if scalar.at.file == self.document.path else scalar.at
            for path, is_required in self._read_by(placeholder.reads, at).items():
                yield Reference(path, at, "required" if is_required else "none")

    def _note_comment(self, scalar: YamlNode) -> None:
        """Warn where a comment looks like more of the text, as in `12 High Street #4`."""
        lines, words = self.document.lines, scalar.text.split()
        if scalar.at.file != self.document.path or " #" in scalar.text or not words or scalar.last_line > len(lines):
            return
        kept, _, rest = lines[scalar.last_line - 1].partition(" #")
        is_text = isinstance(scalar.value, str) or rest[:1].isdigit()
        if kept.endswith(words[-1]) and is_text and CUT_BY_COMMENT.match(rest):
            message = (
                f'" #" starts a comment, so the text is {quoted(scalar.text)}; put quotes around it to keep the rest'
            )
            self.warn(scalar.at, message)

    def _check_braces(self, scalar: YamlNode) -> None:
        if unclosed := unclosed_in(scalar.text):
            message = f"{quoted(unclosed)} has no closing brace; add one, or write $${{ for a plain ${{"
            self.error(self.document.find(unclosed, scalar), message)
        for name in _ESCAPED_NAME.findall(scalar.text):
            if name.partition(".")[0] in self.defined or name in self._variables.given:
                advice = f'for a dollar sign before its value, write ${{= "$"}}${{{name}}}'
                self.warn(scalar.at, f"$${{{name}}} is an escape, so the text has ${{{name}}} as it is; {advice}")

    def _read_by(self, reads: Callable[[], dict[str, bool]], at: Position) -> dict[str, bool]:
        try:
            return reads()
        except FlowError as error:
            self.error(at, str(error))
            return {}

    def _settled(self, node: YamlNode, schema: Any) -> YamlNode:
        if not schema:
            return node
        if isinstance(node.value, dict):
            known, other = schema.get("properties", {}), schema.get("additionalProperties")
            entries = {
                key: self._settled(child, known.get(key, other))
                for key, child in node.value.items()
                if child.value is not None or key not in known or "null" in known[key].get("type", ())
            }
            return YamlNode(node.at, entries, last_line=node.last_line, keys=node.keys)
        if isinstance(node.value, list):
            return replace(node, value=[self._settled(item, schema.get("items")) for item in node.value])
        if isinstance(node.value, str) and FILLED_AT_LOAD in schema:
            text = self.filled_now(node)
            return replace(node, value=_stand_in(schema) if text is None else typed(text))
        return node


def _stand_in(schema: Schema) -> Scalar:
    """A valid value in place of an unset variable, so that the rest of the flow can still be checked."""
    if "enum" in schema:
        return str(schema["enum"][0])
    return True if schema["type"] == "boolean" else 1


def variable_names(flow: Flow) -> frozenset[str]:
    """Every name that the flow refers to, through its options, sub-flows, set-up and handlers too."""
    return frozenset(reference.name for reference in flow.references)


def unknown_variables(flow: Flow, available: Collection[str], *, warning: bool = False) -> tuple[Problem, ...]:
    """Each use of a variable that has no default, that the flow does not supply, and that is not `available`."""
    unknown = [
        reference
        for reference in flow.references
        if reference.need == "missing"
        or (reference.need == "required" and reference.name not in available and reference.path not in available)
    ]
    if not unknown:
        return ()
    hints = {name: _hint(name, flow, available) for name in {reference.name for reference in unknown}}
    return in_order(
        Problem(each.at, f"unknown variable {quoted(each.name)}{hints[each.name]}", warning) for each in unknown
    )


def _hint(name: str, flow: Flow, available: Collection[str]) -> str:
    if name in flow.own_names:
        return "; it has no value yet at this point"
    if name in available:
        return "; this value is needed at load, so it must come from the environment"
    return near_match(name, (*available, *flow.own_names)) or "; set it, give it a default, or write $${ for a plain ${"
