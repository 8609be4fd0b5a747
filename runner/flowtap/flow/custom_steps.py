"""A project's own step in a flow: its arguments, held to its function's signature at load and again when filled."""

import inspect
import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath
from typing import Any

import msgspec
from msgspec import inspect as types

from flowtap.errors import FlowError
from flowtap.flow.arguments import Arguments, Unusable
from flowtap.flow.document import YamlNode
from flowtap.flow.model import Custom
from flowtap.flow.problems import InvalidFile, near_match, quoted
from flowtap.flow.reader import FileReader
from flowtap.flow.schema import step_kinds
from flowtap.flow.step_functions import StepFunction
from flowtap.variables import Variables, placeholders

_OPTIONS = {
    "name": {"description": "The name of this step's result.", "type": ["string", "number", "boolean"]},
    "timeout": {"description": "How many milliseconds the step may take.", "type": "number", "exclusiveMinimum": 0},
}
_TEXTS = (types.StrType, types.DecimalType, types.CustomType)


def custom_functions(reader: FileReader, step: YamlNode) -> Mapping[str, StepFunction]:
    """The project's steps, if this one is not built in. Any problem of their file is noted."""
    if not step.entries or any(key in step_kinds() for key in step.entries):
        return {}
    try:
        return reader.custom_steps.functions
    except InvalidFile as invalid:
        reader.problems += invalid.problems
        raise Unusable from None


def custom_step(reader: FileReader, written: YamlNode, function: StepFunction) -> Custom:
    """The step whose key is the function's name. Raises Unusable, with its problems noted."""
    key = function.name
    outline = {"properties": {key: {}, **_OPTIONS}, "additionalProperties": False}
    for name in written.entries.keys() & function.parameters.keys() - outline["properties"].keys():  # type: ignore[attr-defined]
        reader.error(written.keys[name], f"{quoted(name)} is an argument of {key}, so indent it under that key")
        raise Unusable
    node, fits = reader.checked(written, outline, key)
    given = Arguments(reader, written, key)
    reader.note_templates(given.value)
    arguments = _checked_arguments(given, function)
    if not fits:
        raise Unusable
    if name := given.text("name"):
        reader.defined.add(name)
    timeout_ms = node.plain().get("timeout", function.timeout_ms)
    return Custom(**given.placed(), function=function, arguments=arguments, timeout_ms=timeout_ms, name=name)


def filled_arguments(step: Custom, variables: Variables) -> dict[str, Any]:
    """The values to call the function with, secrets revealed. Raises FlowError for one of the wrong type."""

    def filled(value: Any, wanted: types.Type) -> Any:
        if isinstance(value, str):
            return variables.secrets.reveal(value)
        return json.dumps(value) if value is not None and _takes_text(wanted) else value

    values = {}
    for name, value in variables.data(dict(step.arguments)).items():
        parameter = step.function.parameter(name)
        assert parameter is not None
        try:
            values[name] = _converted(_by_type(value, types.type_info(parameter.type), filled), parameter.type)
        except msgspec.ValidationError as error:
            raise FlowError(f"{step.function.name} {_misfit(name, error)}") from None
    return values


def with_custom_steps(flow_schema: dict[str, Any], functions: Iterable[StepFunction]) -> dict[str, Any]:
    """The flow schema, for an editor, with these steps added to it."""
    definitions = flow_schema["definitions"]
    variable = {"type": "string", "pattern": r"\$\{"}
    for function in functions:
        parameters = function.parameters
        schemas, components = msgspec.json.schema_components(
            [each.type for each in parameters.values()], schema_hook=lambda _: {}, ref_template="#/definitions/{name}"
        )
        definitions |= components
        properties = {name: {"anyOf": [each, variable]} for name, each in zip(parameters, schemas, strict=True)}
        required = [name for name, each in parameters.items() if each.required]
        by_name = {"type": "object", "properties": properties, "required": required}
        forms: list[Any] = [{**by_name, "additionalProperties": function.others is not None}]
        forms += [] if required else [{"type": "null"}]
        if properties and required in ([], list(properties)[:1]):
            forms.append({"not": {"type": "object"}, **next(iter(properties.values()))})
        main = {"description": inspect.getdoc(function.function) or "A step of this project.", "anyOf": forms}
        definitions["step"]["anyOf"].append(
            {
                "type": "object",
                "required": [function.name],
                "properties": {function.name: main, **_OPTIONS, "when": {"type": "string"}},
                "additionalProperties": False,
            }
        )
    return flow_schema


def _checked_arguments(given: Arguments, function: StepFunction) -> dict[str, Any]:
    reader, node, earlier = given.reader, given.value, len(given.reader.problems)
    written = node.entries
    if node.value is not None and not isinstance(node.value, dict):  # one value stands for the first parameter
        written = {next(iter(function.parameters), None) or given.refuse("takes no value", node): node}
    arguments = {}
    for name, value in written.items():
        if (parameter := function.parameter(name)) is None:
            hint = near_match(name, function.parameters) or f"; it takes {', '.join(function.parameters) or 'none'}"
            reader.error(node.keys[name], f"{given.key} has no argument {quoted(name)}{hint}")
            continue
        arguments[name] = _by_type(value, types.type_info(parameter.type), _as_written)
        try:
            if not any(any(placeholders(each.text)) for each in value.scalars()):
                _converted(arguments[name], parameter.type)
        except msgspec.ValidationError as error:
            reader.error(_place_of(error, value).at, f"{given.key} {_misfit(name, error)}")
    if missing := [name for name, each in function.parameters.items() if each.required and name not in written]:
        given.refuse("needs " + " and ".join(map(quoted, missing)))
    if not all(problem.warning for problem in reader.problems[earlier:]):
        raise Unusable
    return arguments


def _as_written(node: YamlNode, wanted: types.Type) -> Any:
    """The node's value, or its very text where text is wanted, so that 004217 keeps its zeros."""
    return node.text if node.value is not None and _takes_text(wanted) else node.value


def _by_type(value: Any, wanted: types.Type, change: Callable[[Any, types.Type], Any]) -> Any:
    """Plain data from nodes or data, with each scalar changed in view of the type that is wanted there."""
    inner = value.value if isinstance(value, YamlNode) else value
    if isinstance(inner, dict):
        return {key: _by_type(item, _part_of(wanted, key), change) for key, item in inner.items()}
    if isinstance(inner, list):
        return [_by_type(item, _part_of(wanted, index), change) for index, item in enumerate(inner)]
    return change(value, wanted)


def _alternatives(wanted: types.Type) -> list[types.Type]:
    if isinstance(wanted, types.Metadata):
        return _alternatives(wanted.type)
    if isinstance(wanted, types.UnionType):
        return [each for one in wanted.types for each in _alternatives(one) if not isinstance(each, types.NoneType)]
    return [wanted]


def _part_of(wanted: types.Type, key: str | int) -> types.Type:
    for each in _alternatives(wanted):
        parts: dict[str | int, types.Type] = {field.encode_name: field.type for field in getattr(each, "fields", ())}
        parts |= dict(enumerate(getattr(each, "item_types", ())))
        if part := parts.get(key) or getattr(each, "value_type" if isinstance(key, str) else "item_type", None):
            return part
    return types.AnyType()


def _takes_text(wanted: types.Type) -> bool:
    return all(
        isinstance(each, _TEXTS)
        or (isinstance(each, types.LiteralType) and all(isinstance(value, str) for value in each.values))
        for each in _alternatives(wanted)
    )


def _converted(value: Any, wanted: Any) -> Any:
    def other(kind: type, text: Any) -> Any:
        if issubclass(kind, PurePath):
            return kind(text)
        raise TypeError(f"a flow cannot give a {kind.__name__}")

    return msgspec.convert(value, wanted, strict=False, dec_hook=other)


def _misfit(name: str, error: msgspec.ValidationError) -> str:
    cause, _, path = str(error).partition(" - at `$")
    return f"cannot take this {name}{path.rstrip('`')}: {cause[0].lower()}{cause[1:].replace('`', '')}"


def _place_of(error: msgspec.ValidationError, node: YamlNode) -> YamlNode:
    for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", str(error).partition(" - at `$")[2]):
        node = node.entries.get(key, node) if key else next(iter(node.items[int(index) :]), node)
    return node
