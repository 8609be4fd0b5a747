"""JSON schemas for replies, in the subset that providers enforce, and parsing a reply against one."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

Schema = Mapping[str, Any]

TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "number"}
INTEGER: Schema = {"type": "integer"}
BOOLEAN: Schema = {"type": "boolean"}

_NEVER_STRICT = {"allOf", "oneOf", "not", "if", "prefixItems"}
_SAYS_WHAT_IT_IS = {"type", "anyOf", "enum", "const", "$ref"}
CUT_OFF = "it was cut off"

_FENCED = re.compile(r"```[a-zA-Z]*(.*)```", re.DOTALL)
_MAX_REASON = 300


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


class Omissible(dict[str, Any]):
    """A field that a reply may lack, as when a user's template does not ask for it. It is then empty."""


def is_closed(schema: Schema) -> bool:
    """Whether the schema spells out every value, leaving no part free-form."""
    return all(
        _SAYS_WHAT_IT_IS & part.keys()
        and not _NEVER_STRICT & part.keys()
        and ("object" not in part.get("type", "") or part.get("additionalProperties") is False)
        and ("array" not in part.get("type", "") or "items" in part)
        for part in _parts(schema)
    )


def is_strict(schema: Schema) -> bool:
    """Whether the schema is closed and has no optional field, as OpenAI's strict mode demands."""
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


class BadReply(Exception):
    """The reply cannot be used. The model is told why and asked again."""


class Misshapen(BadReply):
    """The reply is not JSON of the right shape, so the server cannot have enforced the schema."""


@dataclass(frozen=True)
class Reply:
    text: str
    flaw: str | None = None  # why the server's stop reason rules it out
    input_tokens: int = 0  # 0 where the server does not say
    output_tokens: int = 0
    refusal: str | None = None  # the reason, which may be empty, if the model declined


def parsed(reply: Reply, schema: Schema) -> Any:
    import jsonschema

    if reply.flaw == CUT_OFF and reply.text.strip() and not reply.text.lstrip().startswith("{"):
        raise Misshapen(reply.flaw)  # prose that ran on and on
    if reply.flaw:
        raise BadReply(reply.flaw)
    if not reply.text.strip():
        raise BadReply("it was empty")
    value = _json_in(reply.text)
    if isinstance(value, dict) and "thought" in value and "why" in schema.get("properties", ()):
        value.setdefault("why", value.pop("thought"))  # a user's own template may call it that
    lacking = [name for name, part in schema.get("properties", {}).items() if isinstance(part, Omissible)]
    if lacking := [name for name in lacking if isinstance(value, dict) and name not in value]:
        schema = {**schema, "required": [name for name in schema["required"] if name not in lacking]}
    if error := jsonschema.exceptions.best_match(jsonschema.Draft202012Validator(schema).iter_errors(value)):
        raise Misshapen(f"it does not fit the schema at {error.json_path}: {error.message[-_MAX_REASON:]}")
    return dict.fromkeys(lacking, "") | value if lacking else value


def _json_in(text: str) -> Any:
    """Decode a reply, without any thinking, code fence or prose around its JSON."""
    answer = text.rpartition("</think>")[2]
    if "<think>" in answer:
        answer = ""  # a draft inside unfinished thinking is no answer
    fenced = _FENCED.search(answer)
    bare = fenced[1] if fenced else answer[answer.find("{") : answer.rfind("}") + 1]
    for candidate in (text, answer, bare):
        try:
            return msgspec.json.decode(candidate)
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            continue
    raise Misshapen("it was not valid JSON")
