"""From a reply's text to JSON that fits its schema."""

import re
from dataclasses import dataclass
from typing import Any

import msgspec

from flowtap.llm.schemas import Schema

CUT_OFF = "it was cut off"
REFUSED = "it was a refusal"

_FENCED = re.compile(r"```[a-zA-Z]*(.*)```", re.DOTALL)
_MAX_REASON = 300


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


def parsed(reply: Reply, schema: Schema) -> Any:
    import jsonschema

    if reply.flaw == CUT_OFF and reply.text.strip() and not reply.text.lstrip().startswith("{"):
        raise Misshapen(reply.flaw)  # prose that ran on and on
    if reply.flaw:
        raise BadReply(reply.flaw)
    if not reply.text.strip():
        raise BadReply("it was empty")
    value = _json_in(reply.text)
    if error := jsonschema.exceptions.best_match(jsonschema.Draft202012Validator(schema).iter_errors(value)):
        raise Misshapen(f"it does not fit the schema at {error.json_path}: {error.message[-_MAX_REASON:]}")
    return value


def _json_in(text: str) -> Any:
    """The reply itself, or what is left without the thinking, code fence or prose around it."""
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
