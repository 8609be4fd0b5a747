"""Evaluating what is said of a whole list: its length, its order, its gaps, and a drop-down's choices."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from flowtap.assertions import types as t
from flowtap.assertions.reader import EvidenceReader, Outcome, Unclear, listed
from flowtap.screen.element_text import name_of
from flowtap.screen.locators.selector import Match, distinct, select, whole_of
from flowtap.text.moments import moments_of
from flowtap.text.values import OPERATORS, contains, folded

_MOST_CHOICES = 300  # a page's reader stops there


def count(assertion: t.Count, reader: EvidenceReader) -> Outcome:
    wanted = reader.numbers(assertion.number)
    in_view = distinct(select(assertion.of, reader.elements))
    # Rows out of sight cannot undo "at least".
    enough = assertion.op in (">", ">=") and all(OPERATORS[assertion.op](len(in_view), each) for each in wanted)
    found = in_view if enough else reader.every(assertion.of)
    reader.read += found if enough else []
    against = "" if isinstance(assertion.number, str) else f" against {wanted[0]}"
    holds = all(OPERATORS[assertion.op](len(found), each) for each in wanted)
    if holds and not found:
        reader.require_list(assertion.of)
    return holds, f"{len(found)}{against}: {listed(found) or 'none'}"


def order(assertion: t.Order, reader: EvidenceReader) -> Outcome:
    if assertion.by == "position":
        found = [reader.one(selector) for selector in assertion.of]
        in_order = all(_precedes(a, b, reader) for a, b in pairwise(found))
        if in_order and assertion.among:
            others = (each for each in reader.column(assertion.among) if not any(map(each.is_at, found)))
            if between := [m for m in others if _precedes(found[0], m, reader) and _precedes(m, found[-1], reader)]:
                return False, f"{listed(between)} between them"
        return in_order, listed(found) if in_order else "another order"
    found = [match for selector in assertion.of for match in reader.column(selector)]
    if len(found) < 2:
        raise Unclear(f"only {listed(found)}, which shows no order")
    texts = [match.text for match in found]
    keys = _sort_keys(texts, assertion, reader)
    follows = OPERATORS["<=" if assertion.by in ("ascending", "a-z", "oldest") else ">="]
    wrong = next((index for index, pair in enumerate(pairwise(keys)) if not follows(*pair)), None)
    if wrong is None:
        return True, listed(found)
    return False, f"{listed([found[wrong]])} before {listed([found[wrong + 1]])}"


def _sort_keys(texts: Sequence[str], order: t.Order, reader: EvidenceReader) -> Sequence[Any]:
    if order.by in ("a-z", "z-a"):
        # "Électricité" comes before "Internet".
        return [re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", folded(text))) for text in texts]
    if order.by in ("ascending", "descending"):
        return reader.like_numbers(texts)
    if (moments := moments_of(texts, order.dates, order.language)) is None:
        raise Unclear(f"{listed(reader.read)}, which are not dates or times written in one way")
    return moments


def _precedes(first: Match, second: Match, reader: EvidenceReader) -> bool:
    # Rows from several readings share no coordinates.
    if reader.observed.listings and reader.elements is reader.observed.with_list:
        return reader.elements.index(first.element) < reader.elements.index(second.element)
    a, b = first.node.bounds, second.node.bounds
    level = min(a[3], b[3]) - max(a[1], b[1]) > min(a[3] - a[1], b[3] - b[1]) / 2
    return a[0] < b[0] if level else a[1] < b[1]


def unbroken(assertion: t.Unbroken, reader: EvidenceReader) -> Outcome:
    found = reader.column(assertion.of)
    rows = {match.element.row for match in found}
    if None in rows or len(rows) < 2:
        raise Unclear(f"{listed(found)}, which are not in several rows")
    span = [index for index, element in enumerate(reader.elements) if element.row in rows]
    between = [whole_of(e) for e in reader.elements[span[0] : span[-1]] if e.row not in rows and e.texts]
    return not between, f"{listed(between)} between them" if between else listed(found)


def offers(assertion: t.Offers, reader: EvidenceReader) -> Outcome:
    element = reader.one(assertion.of).element
    choices = [Match(element, option) for option in element.node.options if option.strip()]
    shown, wanted = [folded(match.text) for match in choices], list(map(folded, assertion.are))
    if not element.node.options or (len(element.node.options) >= _MOST_CHOICES and assertion.how != "includes"):
        raise Unclear(f"{name_of(element)}, whose choices cannot all be read")
    if assertion.how == "excludes":  # "Ann (away)" is still Ann
        unwanted = [match for match in choices if any(contains(match.text, text) for text in wanted)]
        return not unwanted, listed(unwanted or choices)
    outcomes = {"includes": {*wanted} <= {*shown}, "exactly": sorted(wanted) == sorted(shown)}
    return outcomes.get(assertion.how, wanted == shown), listed(choices)
