"""Asking a model for a query's answer, and turning that answer into an extractor."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from flowtap.flow.model import Query
from flowtap.llm import BadReply
from flowtap.llm.schemas import BOOLEAN, INTEGER, TEXT, choice, listing, nullable, record
from flowtap.planning.extracting_demands import asks_for_all, asks_for_shown, choosing_words, schema_of
from flowtap.screen import Screen
from flowtap.screen.checks import ScreenIs
from flowtap.screen.checks.wording import contains, numbers_in
from flowtap.screen.queries.extractor import (
    TESTED,
    Extractor,
    Miss,
    Operator,
    Ordinal,
    Record,
    Source,
    Table,
    Where,
    tables_in,
)
from flowtap.screen.queries.formats import STATES
from flowtap.screen.queries.learning import Answer, learn
from flowtap.screen.queries.learning_tables import NO_VALUE, Rule
from flowtap.screen.queries.page import Page, area_to_walk
from flowtap.screen.queries.reading import container_of
from flowtap.screen.wording import id_words
from flowtap.variables import texts_in

if TYPE_CHECKING:
    from flowtap.llm import ModelSession

NEEDS_PIXELS = "look"

_HOW = choice("copied", "count", "any", "other", NEEDS_PIXELS)
_KEEP = listing(record(op=choice(*get_args(Operator), *get_args(Ordinal)), column=TEXT, value=TEXT))


def demand_of(query: Query) -> str:
    return "; ".join(filter(None, [query.demand.strip(), *(f"{name}: {meaning}" for name, meaning in query.fields)]))


def ask(models: "ModelSession", query: Query, demand: str, context: str, page: Page, image: bytes | None) -> Answer:
    """`query` is still a template, so that no value can change the answer's shape. The other texts are filled in."""
    shape = schema_of(query)
    schema = record(all=BOOLEAN, how=_HOW, lines=listing(INTEGER), keep=_KEEP, answer=shape and nullable(shape))
    prompt = models.prompt("extract", demand=demand, context=context, view=page.view, whole_list=bool(page.listing))
    prompt = prompt.with_images(*filter(None, [image])).with_references(query.images, query.at.file.parent)

    def accept(reply: dict[str, Any]) -> Answer:
        cited = [page.view.element(number) for number in reply["lines"]]
        if None in cited:
            raise BadReply("`lines` has a number that is not on the screen")
        rules = tuple(Rule(**rule) for rule in reply["keep"])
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
    """Giving today's answer is not enough: a filter that is left out may exclude nothing until tomorrow."""
    for rule in answer.rules:
        if rule.op not in (*get_args(Ordinal), *NO_VALUE) and not _is_from(demand, rule.value):
            raise Miss("rows are chosen by a value that the query does not give")
    extractor = learn(demand, answer, page, old, others)
    if answer.finds_no_rows:
        return extractor
    stated = _wording_of(extractor.source) + _wording_of(extractor.screen)
    for word in choosing_words(demand):
        is_stated = word in id_words(" ".join(stated)) or any(contains(text, word) for text in stated)
        if not is_stated and (word.isdigit() or not answer.rules):
            raise Miss(f'"{word}" may choose among rows in a way that cannot be recorded')
    # Today's answer was a whole list, since it all fitted. A longer one must not be cut short without a word.
    lists = [container_of(table, page) for table in tables_in(extractor.source) if table.gives != "one"]
    fitted = lists and all(around and not area_to_walk(page.screen, around) for around in lists)
    if fitted and not asks_for_shown(demand):
        return msgspec.structs.replace(extractor, whole_list=True)
    return extractor


def _wording_of(part: Source | ScreenIs | None) -> list[str]:
    """The captions, field names and constants in it, as in "Last name" or `price < 50`."""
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
