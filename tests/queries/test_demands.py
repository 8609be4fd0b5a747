from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.flow.model import Position, Query
from flowtap.llm.replies import BOOLEAN, NUMBER, TEXT, choice, listing, nullable, record
from flowtap.queries.ask import asks_for_all, schema_of


def shape(demand, **more):
    return schema_of(Query(at=Position(Path("flow.yaml"), 1, 1), source="", demand=demand, **more))


@pytest.mark.parametrize(
    ("demand", "schema"),
    [
        ("{name: string, price: number}[], the items on show", listing(record(name=TEXT, price=NUMBER))),
        ("string[] the names", listing(TEXT)),
        ("number，价格", NUMBER),
        ("Array<{a: boolean; b?: string}>", listing(record(a=BOOLEAN, b=nullable(TEXT)))),
        ("{\n tags: string[] // shown\n size: 'S' | 'L'\n}", record(tags=listing(TEXT), size=choice("S", "L"))),
        ("(number | null)[], prices", listing(nullable(NUMBER))),
        ("the items, as {名称: string}[]", listing(record(名称=TEXT))),
        ("{name, price}", record(name={}, price={})),
        ("number of items in the cart", {}),
        ('"Total", as shown', {}),
        ("the price of ${item}", {}),
        ("{name: string", {}),
        ("{a:" * 5000, {}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_demand_gives_the_shape_of_its_answer(demand, schema):
    assert shape(demand) == schema


def test_a_mapping_gives_one_field_for_each_key():
    assert shape("", fields=(("total", "number, the sum"), ("note", "the note"))) == record(total=NUMBER, note={})


@pytest.mark.parametrize(
    ("demand", "is_all"), [("all products", True), ("所有商品", True), ("all visible rows", False), ("small", False)]
)
def test_all_means_the_whole_list_unless_it_says_what_shows(demand, is_all):
    assert asks_for_all(demand) is is_all


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"{}[]()<>|:,?'\n a", "string", "null", "Array", "'x'", "[]", "{a:"])).map("".join))
def test_any_demand_gives_a_valid_schema(demand):
    jsonschema.Draft202012Validator.check_schema(shape(demand))
