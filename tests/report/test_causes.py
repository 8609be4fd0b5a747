import pytest

from flowtap.report.causes import grouped, problems_of
from flowtap.report.summary import brief_of, summary_of
from flowtap.results import ActionResult, RunResult
from support.reports import flow, step


def groups(*steps, names="abc"):
    """Each step fails in a flow of its own, and in that flow's file unless it says otherwise."""
    flows = [
        flow(name, step("failed", **{"file": f"{name}.yaml", **each})) for name, each in zip(names, steps, strict=False)
    ]
    return grouped(problem for each in flows for problem in problems_of(each, 1))


def check(expected, seen, found=None, **fields):
    return {"kind": "assert", "failure": {"expected": expected, "seen": seen, **(found or {})}, **fields}


def lacks(text, screen="Cart", error="", actions=()):
    found = {"screen": screen, "lacking": [text], "error": error}
    return check(f'"{text}"', f'no "{text}"', found, actions=list(actions))


def tapped(control, item="", effect="content", screen="List"):
    return ActionResult(text=control, control=control, item=item, effect=effect, screen=screen)


def crash(exception, place, pid):
    log = f"FATAL EXCEPTION: main\nProcess: shop, PID: {pid}\njava.lang.{exception}: at {pid}\n\tat {place}(A.kt:7)"
    return {"message": "shop crashed", "failure": {"log": log}}


def test_three_seeded_bugs_are_three_groups(seeded):
    families = [{name.removeprefix("flows/").partition("-")[0] for name in cause.flows} for cause in seeded.causes]
    assert families == [{"filter"}, {"cart"}, {"account"}]
    assert [(cause.actor, len(cause.flows)) for cause in seeded.causes] == [
        ("The app changed: a bug or a redesign", 3),
        ("The app changed: a bug or a redesign", 2),
        ("The app", 2),
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (check('"Total" = 20', '"$25.00"'), check('"Total" = 1,204.50', '"$1,209.50"')),
        (check('"Pay"', 'no "Pay" among "A", "B"', message="x"), check('"Pay"', 'no "Pay" among "C", …', message="y")),
        (lacks("Pay"), check('button "Pay" is enabled', 'no button "Pay"', {"screen": "Cart", "lacking": ["Pay"]})),
        (lacks("Lamp", error='"Error 500"'), lacks("Desk", error='"Error 503"')),
        (check("it is tidy", "a mess", planner="model"), check("it is tidy", "rows overlap", planner="model")),
        ({"message": "emulator-5554 is offline"}, {"message": "emulator-5556 is offline"}),
        ({"message": "ran out of time in a"}, {"message": "ran out of time in b"}),
        ({"message": '"Lamp" is gone', "file": "rows.yaml"}, {"message": '"Desk" is gone', "file": "rows.yaml"}),
        ({"message": '"X" is gone; needs a model', "blame": "model"}, {"message": "needs a model", "blame": "model"}),
        (crash("NullPointerException", "Cart.sum", 11), crash("NullPointerException", "Cart.sum", 4012)),
        ({"message": "合计应为20元"}, {"message": "合计应为135元"}),
    ],
)
def test_one_cause_is_one_group(one, other):
    assert len(groups(one, other)) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"message": '"Lamp" is gone'}, {"message": '"Desk" is gone'}),
        ({"message": '"a" is gone'}, {"message": '"b" is gone'}),
        ({"message": "gone", "blame": "changed"}, {"message": "gone", "blame": "recording"}),
        (check('"Total" = 20', '"$25"', message="wrong"), check('"Shipping" = 20', '"$25"', message="wrong")),
        (check('"Total" = 20', '"$25"'), check('"Total" = 20', 'no "Total" among "Error"')),
        (crash("NullPointerException", "Cart.sum", 1), crash("IllegalStateException", "Login.send", 1)),
        ({"message": "shop crashed", "file": "shared.yaml"}, {"message": '"Pay" is gone', "file": "shared.yaml"}),
        ({"message": "合计应为20元"}, {"message": "运费应为20元"}),
        (lacks("$24.99"), lacks("$134.99")),
        (lacks("Total"), lacks("Total", "Checkout")),
        (lacks("Lamp") | {"file": "rows.yaml"}, lacks("Desk", "Orders") | {"file": "rows.yaml"}),
        (lacks("Lamp", error='"Error 500"'), lacks("Lamp", error='"No connection"')),
        (lacks("Lamp", actions=[tapped("Add", "Lamp")]), lacks("Desk", actions=[tapped("Add", "Lamp")])),
        (
            lacks("Lamp", actions=[tapped("Add", "Lamp")]),
            lacks("Desk", actions=[tapped("Add", "Desk"), tapped("Remove", "Rug", screen="Cart")]),
        ),
    ],
)
def test_different_causes_stay_apart(one, other):
    assert len(groups(one, other)) == 2


def test_items_that_one_action_should_have_brought_share_a_cause_and_keep_their_screens():
    from_its_page = [tapped("Desk", "Desk", "screen"), tapped("Add", screen="Details"), tapped("Cart", effect="screen")]
    [cause] = groups(lacks("Lamp", "Orders", actions=[tapped("Add", "Lamp")]), lacks("Desk", actions=from_its_page))
    assert [symptom.problems[0].screen for symptom in cause.symptoms] == ["Orders", "Cart"]
    assert (cause.known, cause.clue) == (False, "An item is missing after: Add")


def test_the_clue_is_the_last_action_that_no_passing_flow_takes():
    route = [tapped("Search"), tapped("Apply coupon"), tapped("Cart")]
    failing = [flow(name, step("failed", **lacks("Total", actions=route))) for name in "ab"]
    passing = flow("c", step(actions=route[::2]))
    [cause] = summary_of(RunResult(version=1), list(map(brief_of, [*failing, passing]))).causes
    assert cause.clue.endswith(": Apply coupon")


def test_a_target_with_nothing_like_it_is_not_called_stale():
    [cause] = groups({"blame": "changed"})
    assert cause.actor == "The app changed: a bug or a redesign"


def test_the_apps_failures_come_before_a_larger_group_of_other_trouble():
    flows = [flow("a", step("unsure")), flow("b", step("unsure")), flow("c", step("failed"))]
    causes = grouped(problem for each in flows for problem in problems_of(each, 1))
    assert [(cause.actor, len(cause.flows)) for cause in causes] == [("The app", 1), ("The device", 2)]
