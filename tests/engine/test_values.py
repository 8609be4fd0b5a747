"""Sliders and wheels are set to a value, and read back."""

import pytest

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.widget import Widget
from support.apps import nothing, open_app
from support.flows import failure, passed, plan, script

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def sliders(app):
    def slider(name):
        return kit.slider(getattr(app, name), nothing_moves if app.dead else lambda level: app.set(**{name: level})())

    def nothing_moves(_level):
        nothing()

    limit = round(5 + 45 * app.limit**2)
    return [
        kit.pair("Volume", f"{app.volume:.0%}"),
        slider("volume"),
        kit.text("Limit"),
        kit.text(f"{limit} km"),
        slider("limit"),
    ]


def test_a_slider_is_set_by_rules_or_by_a_model_and_replays(bench):
    flow = "- aiAction: set the Volume slider to 70%\n- aiAction: allow trips of up to 12 km"
    for model, start in ((script(plan(("set", "6 slider", "12"))), 0.2), (None, 0.9)):
        app = open_app(bench, sliders, volume=start, limit=start, dead=False)
        attempt = passed(bench.run(flow, model=model))
        assert (round(100 * app.volume), round(5 + 45 * app.limit**2)) == (70, 12)
        assert not any(step.unconfirmed for step in attempt.steps)


@pytest.mark.parametrize(("value", "dead", "seen"), [("70%", True, "20"), ("150%", False, "100")])
def test_a_slider_that_does_not_reach_the_value_fails(bench, value, dead, seen):
    open_app(bench, sliders, volume=0.2, limit=0.2, dead=dead)
    attempt = bench.run(f"- aiAction: 把Volume滑块调到{value}", mode="replay")
    assert (attempt.status, failure(attempt).seen) == ("failed", seen)


def wheels(app):
    def wheel(index, values):
        def turn(by):
            return lambda: app.at.__setitem__(index, (app.at[index] + by) % len(values))

        last, now, following = (values[(app.at[index] + by) % len(values)] for by in (-1, 0, 1))
        rows = kit.button(last, turn(-1)), kit.text(now, height=48), kit.button(following, turn(1))
        return Widget("android.widget.NumberPicker", rows, axis="column", weight=1)

    return [kit.text("Guests"), kit.row(*(wheel(index, values) for index, values in enumerate(app.values)))]


def numbers(first, last):
    return [f"{number:02}" for number in range(first, last + 1)]


@pytest.mark.parametrize(
    ("goal", "values", "wanted"),
    [
        ("set the Guests picker to 4", [numbers(1, 9)], ["04"]),
        ("set the date to 2031-03-05", [MONTHS, numbers(1, 28), numbers(2029, 2040)], ["Mar", "05", "2031"]),
        ('set the date picker to "5 March 2031"', [numbers(1, 28), MONTHS, numbers(2029, 2040)], ["05", "Mar", "2031"]),
        ("set the time to 15:02", [numbers(1, 12), numbers(0, 59), ["AM", "PM"]], ["03", "02", "PM"]),
    ],
)
def test_wheels_are_turned_to_a_value(bench, goal, values, wanted):
    for mode, start in (("auto", 0), ("replay", 1)):
        app = open_app(bench, wheels, values=values, at=[start] * len(values))
        (step,) = passed(bench.run(f"- aiAction: {goal}", mode=mode)).steps
        assert [each[at] for each, at in zip(values, app.at, strict=True)] == wanted
    assert step.planner == "recording"


def test_a_value_that_a_wheel_lacks_fails(bench):
    open_app(bench, wheels, values=[numbers(1, 3)], at=[0])
    assert bench.run("- aiAction: set the picker to 7", mode="replay").status == "failed"
