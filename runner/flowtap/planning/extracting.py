"""Asking a model for a query's answer, and turning that answer into an extractor."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from flowtap.flow.model import Query
from flowtap.llm import BadReply
from flowtap.llm.schemas import BOOLEAN, INTEGER, TEXT, choice, listing, nullable, record
from flowtap.planning.extracting_demands import asks_for_all, choosing_words, schema_of
from flowtap.screen import Screen
from flowtap.screen.checks.wording import contains, numbers_in
from flowtap.screen.queries.extractor import Extractor, Miss, Operator, Ordinal
from flowtap.screen.queries.formats import STATES
from flowtap.screen.queries.learning import Answer, learn
from flowtap.screen.queries.learning_tables import Rule
from flowtap.screen.queries.page import Page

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
        whole_list = reply["all"] or asks_for_all(demand)
        return Answer(reply["answer"], reply["how"], rules, tuple(filter(None, cited)), whole_list)

    return models.ask("insight", prompt, schema, accept)


def extractor_for(
    demand: str, answer: Answer, page: Page, old: Extractor | None, others: Sequence[Screen]
) -> Extractor:
    """Giving today's answer is not enough: a filter that is left out may exclude nothing until tomorrow."""
    for rule in answer.rules:
        if rule.op not in (*get_args(Ordinal), "min", "max", "has") and not _is_from(demand, rule.value):
            raise Miss("rows are chosen by a value that the query does not give")
    extractor = learn(demand, answer, page, old, others)
    if answer.data != [] or answer.rules:
        stated = msgspec.json.encode([extractor.source, extractor.screen]).decode().casefold()
        for word in choosing_words(demand):
            if word not in stated and not (answer.rules and not word.isdigit()):
                raise Miss(f'"{word}" may choose among rows in a way that cannot be recorded')
    return extractor


def _is_from(demand: str, value: str) -> bool:
    numbers = numbers_in(value)
    return contains(demand, value) or value in STATES or (len(numbers) == 1 and numbers[0] in numbers_in(demand))
