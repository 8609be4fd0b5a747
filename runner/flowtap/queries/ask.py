"""Asking a model for a query's answer in the shape that its words state, and checking the extractor against them."""

import re
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from flowtap.assertions.types import ScreenIs
from flowtap.flow.model import Query
from flowtap.llm import BadReply
from flowtap.llm.replies import BOOLEAN, INTEGER, NUMBER, TEXT, Schema, choice, listing, nullable, record
from flowtap.queries.evaluate import container_of
from flowtap.queries.extractor import (
    STATES,
    TESTED,
    Extractor,
    FilterOperator,
    Ordinal,
    QueryMiss,
    Record,
    Source,
    Table,
    Where,
    tables_in,
)
from flowtap.queries.learner import Answer, learn
from flowtap.queries.page import Page, area_to_walk
from flowtap.queries.table_learner import NO_VALUE, RowFilter
from flowtap.screen import Screen
from flowtap.text.values import contains, numbers_in
from flowtap.text.words import id_words
from flowtap.variables import texts_in

if TYPE_CHECKING:
    from flowtap.llm import ModelClient

NEEDS_PIXELS = "look"

_HOW = choice("copied", "count", "any", "other", NEEDS_PIXELS)
_KEEP = listing(record(op=choice(*get_args(FilterOperator), *get_args(Ordinal)), column=TEXT, value=TEXT))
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


def demand_of(query: Query) -> str:
    return "; ".join(filter(None, [query.demand.strip(), *(f"{name}: {meaning}" for name, meaning in query.fields)]))


def ask(models: "ModelClient", query: Query, demand: str, context: str, page: Page, image: bytes | None) -> Answer:
    """Ask the model for the answer. `query` is still a template, so that no value can change its shape."""
    shape = schema_of(query)
    schema = record(all=BOOLEAN, how=_HOW, lines=listing(INTEGER), keep=_KEEP, answer=shape and nullable(shape))
    prompt = models.prompt("extract", demand=demand, context=context, view=page.view, whole_list=bool(page.listing))
    prompt = prompt.with_images(*filter(None, [image])).with_references(query.images, query.at.file.parent)

    def accept(reply: dict[str, Any]) -> Answer:
        cited = [page.view.element(number) for number in reply["lines"]]
        if None in cited:
            raise BadReply("`lines` has a number that is not on the screen")
        rules = tuple(RowFilter(**rule) for rule in reply["keep"])
        # A total that the screen states, such as "32 results", takes no scrolling.
        is_stated = reply["how"] == "copied" and not rules and isinstance(reply["answer"], str | int | float)
        rests_on_all = reply["how"] == "count" or any(rule.op in ("min", "max", "last") for rule in rules)
        is_of_all = reply["all"] or asks_for_all(demand) or (rests_on_all and not asks_for_shown(demand))
        whole_list = bool(page.listing) or (is_of_all and not is_stated)
        return Answer(reply["answer"], reply["how"], rules, tuple(filter(None, cited)), whole_list)

    return models.ask("insight", prompt, schema, accept)


def extractor_for(
    demand: str, answer: Answer, page: Page, old: Extractor | None, others: Sequence[Screen]
) -> Extractor:
    """The extractor for an answer. Raises QueryMiss if it might leave out a filter that the query states."""
    for rule in answer.rules:
        if rule.op not in (*get_args(Ordinal), *NO_VALUE) and not _is_from(demand, rule.value):
            raise QueryMiss("rows are chosen by a value that the query does not give")
    extractor = learn(demand, answer, page, old, others)
    if answer.finds_no_rows:
        return extractor
    stated = _wording_of(extractor.source) + _wording_of(extractor.screen)
    for word in choosing_words(demand):
        is_stated = word in id_words(" ".join(stated)) or any(contains(text, word) for text in stated)
        if not is_stated and (word.isdigit() or not answer.rules):
            raise QueryMiss(f'"{word}" may choose among rows in a way that cannot be recorded')
    # Today's answer was a whole list, since it all fitted. A longer one must not be cut short without a word.
    lists = [container_of(table, page) for table in tables_in(extractor.source) if table.gives != "one"]
    fitted = lists and all(around and not area_to_walk(page.screen, around) for around in lists)
    if fitted and not asks_for_shown(demand):
        return msgspec.structs.replace(extractor, whole_list=True)
    return extractor


def _wording_of(part: Source | ScreenIs | None) -> list[str]:
    """The captions, field names and constants in an extractor's part, as in "Last name" or `price < 50`."""
    match part:
        case Record():
            return [text for name, inner in part.fields.items() for text in (name, *_wording_of(inner))]
        case Table():
            constants = [rule.value if isinstance(rule, Where) else str(rule.n) for rule in part.keep]
            return [*(name for name in part.fields if not name.startswith(TESTED)), *constants]
        case _:
            return texts_in(part)


def _is_from(demand: str, value: str) -> bool:
    numbers = numbers_in(value)
    return contains(demand, value) or value in STATES or (len(numbers) == 1 and numbers[0] in numbers_in(demand))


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
