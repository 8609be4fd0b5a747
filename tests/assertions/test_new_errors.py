"""A true claim does not pass beside an error that the recorded run did not have."""

from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.messages import known_messages
from flowtap.screen import Screen
from flowtap.screen.locators.selector import Selector
from flowtap.screen.tree import Node
from flowtap.virtual.ui import kit
from support.apps import open_app
from support.flows import failure, passed

STEPS = """
- aiTap: Order
- aiAssert: '"Order placed" is visible'
"""


def open_shop(bench, answer="", banner="Welcome"):
    def widgets(app):
        order = kit.button("Order", app.set(note="Order placed", more=answer))
        return [kit.toolbar("Basket", None), kit.text(app.banner), kit.text(app.note), order, kit.text(app.more)]

    return open_app(bench, widgets, banner=banner, note="Two items", more="")


def test_an_error_that_the_action_brought_is_could_not_tell(bench):
    open_shop(bench)
    passed(bench.run(STEPS))
    open_shop(bench, "It comes with a gift", banner="Gift cards are unavailable today")
    passed(bench.run(mode="replay"))
    for mode in ("replay", "auto"):
        open_shop(bench, "Payment failed")
        attempt = bench.run(mode=mode)
        assert (attempt.status, failure(attempt).seen) == ("unsure", '"Payment failed"')


def test_wording_that_was_recorded_or_reviewed_is_no_error(bench):
    open_shop(bench)
    passed(bench.run(STEPS))
    for settings in ({"review": True}, {"mode": "replay"}):
        open_shop(bench, "This cannot be undone")
        passed(bench.run(**settings))


def test_no_error_does_not_take_an_error_for_data():
    def observed(text):
        node = Node((0, 0, 400, 50), text=text, id="summary")
        return Observation(Screen([Node((0, 0, 400, 800), children=(node,))]))

    test = known_messages(observed("You have 3 orders"), [Selector(id="summary")])
    assert evaluate(test, observed("Nothing ordered yet")).truth is True
    assert evaluate(test, observed("Failed to load your orders")).truth is False
