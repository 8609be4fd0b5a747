"""What a query's wording says: the shape of its answer, and whether it covers a whole list or chooses from one."""

import re
from collections import deque

from flowtap.flow.model import Query
from flowtap.llm.schemas import BOOLEAN, INTEGER, NUMBER, TEXT, Schema, choice, listing, nullable, record

_ANYTHING: Schema = {}
_NULL: Schema = {"type": "null"}
_NAMED = {"string": TEXT, "number": NUMBER, "integer": INTEGER, "boolean": BOOLEAN, "null": _NULL, "any": _ANYTHING}
_TOKEN = re.compile(r"""//[^\n]*|"[^"]*"|'[^']*'|\w+|\n|\S""")
_ENDS_A_SHAPE = {"", "\n", *",，:：;；-–—.(（"}
_MAX_DEPTH = 8

_ALL = re.compile(r"\b(all|every|entire|whole)\b|所有|全部", re.IGNORECASE)
_SHOWING = re.compile(r"\b(visible|show|shown|showing|displayed|screen|view)\b|可见|显示|屏幕|当前", re.IGNORECASE)
_CHOOSING = re.compile(
    r"\b(cheapest|dearest|most|least|(?:low|high|larg|small|new|lat|old|b|long|short|near)est|than|only|except"
    r"|first|second|third|last|sorted|selected|\d+)\b|\d+|最|第|超过|低于|高于|大于|小于|选中",
    re.IGNORECASE,
)


class _NoShape(Exception):
    pass


def schema_of(query: Query) -> Schema:
    if query.returns != "data":
        return _NAMED[query.returns]
    if query.fields:
        return record(**{name: _shape_in(meaning) for name, meaning in query.fields})
    return _shape_in(query.demand)


def asks_for_all(demand: str) -> bool:
    return bool(_ALL.search(demand)) and not asks_for_shown(demand)


def asks_for_shown(demand: str) -> bool:
    return bool(_SHOWING.search(demand))


def choosing_words(demand: str) -> list[str]:
    """Words and numbers that may pick some rows out of others."""
    return [match[0].casefold() for match in _CHOOSING.finditer(demand)]


def _shape_in(text: str) -> Schema:
    """The type that the text begins with, or else one in braces further on. Prose alone allows any answer."""
    brace = re.search(r"(?<!\$)\{", text)
    for start in (0, brace.start()) if brace else (0,):
        tokens = deque(token for token in _TOKEN.findall(text[start:].strip()) if not token.startswith("//"))
        first = _peek(tokens)
        try:
            shape = _union(tokens, 0)
        except _NoShape:
            continue
        # "number of items" is prose, and so is a demand that opens with a quotation.
        stands_alone = _peek(tokens) in _ENDS_A_SHAPE and shape != choice(first[1:-1])
        if first == "{" or shape.get("type") == "array" or stands_alone:
            return shape
    return _ANYTHING


def _union(tokens: deque[str], depth: int) -> Schema:
    options = [_array(tokens, depth)]
    while _take(tokens, "|"):
        options.append(_array(tokens, depth))
    given = [option for option in options if option is not _NULL]
    if not given or _ANYTHING in given:
        return _ANYTHING
    if all("enum" in option for option in given):
        given = [choice(*dict.fromkeys(word for option in given for word in option["enum"]))]
    shape = given[0] if len(given) == 1 else {"anyOf": given}
    return nullable(shape) if _NULL in options else shape


def _array(tokens: deque[str], depth: int) -> Schema:
    shape = _plain(tokens, depth + 1)
    while _take(tokens, "["):
        _expect(tokens, "]")
        shape, depth = listing(shape), depth + 1
        if depth > _MAX_DEPTH:
            raise _NoShape
    return shape


def _plain(tokens: deque[str], depth: int) -> Schema:
    if not tokens or depth > _MAX_DEPTH:
        raise _NoShape
    token = tokens.popleft()
    if token == "{":
        return _record(tokens, depth)
    if token in ("(", "[") or (token == "Array" and _take(tokens, "<")):
        inner = _union(tokens, depth)
        _expect(tokens, {"(": ")", "[": "]", "Array": ">"}[token])
        return inner if token == "(" else listing(inner)
    if len(token) > 1 and token[0] in "\"'":
        return choice(token[1:-1])
    if token.lower() not in _NAMED:
        raise _NoShape
    return _NAMED[token.lower()]


def _record(tokens: deque[str], depth: int) -> Schema:
    fields: dict[str, Schema] = {}
    while True:
        while _take(tokens, *",，;；\n"):
            pass
        if fields and _take(tokens, "}"):
            return record(**fields)
        name = tokens.popleft().strip("\"'") if tokens else ""
        if not any(map(str.isalnum, name)):
            raise _NoShape
        optional = _take(tokens, "?")
        shape = _union(tokens, depth) if _take(tokens, ":", "：") else _ANYTHING
        if _peek(tokens) not in {*",，;；\n}"}:
            raise _NoShape
        fields[name] = nullable(shape) if optional and shape else shape


def _peek(tokens: deque[str]) -> str:
    return tokens[0] if tokens else ""


def _take(tokens: deque[str], *wanted: str) -> bool:
    return _peek(tokens) in wanted and bool(tokens.popleft())


def _expect(tokens: deque[str], wanted: str) -> None:
    if not _take(tokens, wanted):
        raise _NoShape
