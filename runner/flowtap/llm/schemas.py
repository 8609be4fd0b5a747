"""JSON schemas for replies, in the subset that providers enforce."""

from collections.abc import Iterator, Mapping
from typing import Any

Schema = Mapping[str, Any]

TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "number"}
INTEGER: Schema = {"type": "integer"}
BOOLEAN: Schema = {"type": "boolean"}

_NEVER_STRICT = {"allOf", "oneOf", "not", "if", "prefixItems"}
_SAYS_WHAT_IT_IS = {"type", "anyOf", "enum", "const", "$ref"}


def record(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def listing(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def choice(*words: str) -> Schema:
    return {"type": "string", "enum": list(words)}


def nullable(schema: Schema) -> Schema:
    if schema in (TEXT, NUMBER, INTEGER, BOOLEAN):
        return {"type": [schema["type"], "null"]}
    return {"anyOf": [schema, {"type": "null"}]}


def is_closed(schema: Schema) -> bool:
    """Whether it spells out every value, leaving no part free-form."""
    return all(
        _SAYS_WHAT_IT_IS & part.keys()
        and not _NEVER_STRICT & part.keys()
        and ("object" not in part.get("type", "") or part.get("additionalProperties") is False)
        and ("array" not in part.get("type", "") or "items" in part)
        for part in _parts(schema)
    )


def is_strict(schema: Schema) -> bool:
    """Whether it is closed and has no optional field, as OpenAI's strict mode demands."""
    return is_closed(schema) and all(
        set(part.get("properties", ())) == set(part.get("required", ())) for part in _parts(schema)
    )


def _parts(schema: Schema) -> Iterator[Schema]:
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", ())]
    if "items" in schema:
        inner.append(schema["items"])
    for part in inner:
        yield from _parts(part)
