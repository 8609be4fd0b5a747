"""The bundled JSON Schemas, and their errors in plain words with a position."""

import json
from collections.abc import Iterator
from functools import cache, reduce
from operator import getitem
from typing import Any

from jsonschema import Draft7Validator, ValidationError

from flowtap.bundled import bundled
from flowtap.device.registry import PLATFORMS
from flowtap.flow.document import YamlNode
from flowtap.flow.model import Problem
from flowtap.flow.problems import near_match, quoted

Schema = dict[str, Any]

# Marks a number, switch or choice. Editors accept a ${NAME} there, which we fill in before checking.
FILLED_AT_LOAD = "filledAtLoad"

_KINDS = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping",
}
_ITEMS = {"tasks": "a task", "cases": "a case"}
_BOUNDS = {
    "minimum": "must be at least {}",
    "exclusiveMinimum": "must be above {}",
    "maximum": "must be at most {}",
    "minItems": "must not be empty",
    "maxItems": "is longer than the limit of {}",
}


@cache
def _file(name: str) -> Any:
    return json.loads(bundled(f"schemas/{name}").read_bytes())


@cache
def schema(reference: str) -> Schema:
    """The schema at `FILE#POINTER`, with no references or alternatives left, so that each error has one cause."""
    name, _, pointer = reference.partition("#")
    if pointer == "/definitions/step":
        return {}  # each step is checked by itself, against the definition that its key selects
    return dict(_flattened(reduce(getitem, pointer.split("/")[1:], _file(name)), name))


def _flattened(part: Any, file: str) -> Any:
    if not isinstance(part, dict):
        return part
    match part:
        case {"$ref": str(reference)}:
            return schema(file + reference if reference.startswith("#") else reference)
        case {"allOf": [only]} | {"anyOf": [only, {"type": "null"}]}:
            return _flattened(only, file)
        case {"anyOf": [strict, _]}:
            return {**strict, FILLED_AT_LOAD: True}
    skipped = ("$schema", "definitions", "description", "oneOf")
    return {key: _flattened(value, file) for key, value in part.items() if key not in skipped}


@cache
def step_kinds() -> dict[str, str]:
    """Every spelling of a step's key, and the name of its definition."""
    definitions = _file("flow.schema.json")["definitions"]
    return {
        spelling["required"][0]: name.removeprefix("step.")
        for name, definition in definitions.items()
        if name.startswith("step.")
        for spelling in definition["oneOf"]
    }


def step_schema(kind: str) -> Schema:
    return schema(f"flow.schema.json#/definitions/step.{kind}")


def violations(root: YamlNode, against: Schema, subject: str, *, lenient: bool) -> Iterator[Problem]:
    """Each way in which a node breaks a schema. With `lenient`, an unknown key is only a warning."""
    for error in Draft7Validator(against).iter_errors(root.plain()):
        node, name = root, subject
        for key in error.path:
            if isinstance(key, int):
                node, name = node.items[key], _ITEMS.get(name, f"an item of {name}")
            else:
                node, name = node.entries[key], key
        name = name if name.isprintable() else quoted(name)
        if error.validator == "additionalProperties":
            yield from _unknown_keys(node, name, error, lenient)
        else:
            yield Problem(node.at, f"{name} {_complaint(node, error)}")


def _unknown_keys(node: YamlNode, name: str, error: ValidationError, lenient: bool) -> Iterator[Problem]:
    assert isinstance(error.schema, dict)
    known = error.schema["properties"]
    for key, at in node.keys.items():
        if key not in known:
            hint = near_match(key, known) or _where_it_belongs(key)
            yield Problem(at, f"unknown key {quoted(key)} in {name}{hint}", warning=lenient)


def _where_it_belongs(key: str) -> str:
    places = {
        "on a task": "flow.schema.json#/definitions/task",
        **{f'under "{section}"': f"flow.schema.json#/definitions/{section}" for section in PLATFORMS},
        "in flowtap.yaml": "project.schema.json#",
    }
    hints = [f"; it belongs {place}" for place, part in places.items() if key in schema(part)["properties"]]
    return hints[0] if hints else '; a step runs only as an item of "flow"' if key in step_kinds() else ""


def _complaint(node: YamlNode, error: ValidationError) -> str:
    wanted: Any = error.validator_value
    found = {dict: "a mapping", list: "a list", type(None): "empty"}.get(type(node.value), quoted(node.text))
    if error.validator == "type":
        types = [wanted] if isinstance(wanted, str) else wanted
        implied = ("null", "number", "boolean") if {"string", "number"} <= set(types) else ("null",)
        return f"must be {' or '.join(_KINDS[kind] for kind in types if kind not in implied)}, not {found}"
    if error.validator == "enum":
        return f"must be one of {', '.join(wanted)}, not {found}{near_match(node.text, wanted)}"
    if error.validator == "required":
        return "needs " + " and ".join(quoted(key) for key in wanted if key not in node.entries)
    return _BOUNDS[str(error.validator)].format(wanted)
