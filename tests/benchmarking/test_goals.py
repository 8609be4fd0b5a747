from datetime import date

import pytest
from benchmarks.goals.judging import judge, keyed

from flowtap.results import Attempt


def three_lamps_and_no_sofa(cart, _today):
    cart["lamp"] = 3
    del cart["sofa"]


@pytest.mark.parametrize(
    ("status", "cart", "outcome"),
    [
        ("passed", {"lamp": 3, "rug": 1}, "right"),
        ("passed", {"lamp": 2, "rug": 1}, "wrong"),
        ("passed", {"lamp": 3}, "wrong"),
        ("unsure", {"lamp": 1, "sofa": 1, "rug": 1}, "stops"),
        ("failed", {"lamp": 2, "rug": 1}, "stops"),
        ("unsure", {"lamp": 4, "sofa": 1, "rug": 1}, "wrong"),
        ("unsure", {"sofa": 1, "rug": 1}, "wrong"),
        ("failed", {"lamp": 1, "sofa": 1}, "wrong"),
    ],
)
def test_a_goal_is_judged_by_what_it_changed(status, cart, outcome):
    before = {"lamp": 1, "sofa": 1, "rug": 1}
    assert judge(Attempt(status=status), three_lamps_and_no_sofa, before, cart, date(2027, 3, 9)).outcome == outcome


def test_a_row_that_was_added_twice_is_not_taken_for_one():
    assert len(keyed([{"name": "Taxi"}, {"name": "Taxi"}], "name")) == 2
