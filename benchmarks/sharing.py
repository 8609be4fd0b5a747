"""Ten flows are recorded on the shop. How much of ten new ones then needs no model, and is any of it done wrongly?

The flows and the scripted model's answers were written for this benchmark, so the share reflects how far they overlap.
"""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.table import Row
from flowtap.results import StepResult
from flowtap.virtual import Phone
from support.flows import Bench, passed, plan

_GOAL = 0.65


def _taps(*labels: str) -> list[tuple[object, ...]]:
    return [("tap", label) for label in labels]


def _search(words: str) -> list[tuple[object, ...]]:
    return [("type", "Search products", words), ("key", None, "enter")]


def _sign_in(email: str) -> list[tuple[object, ...]]:
    fields = [("type", ("field", "Email"), email), ("type", ("field", "Password"), "sesame")]
    return [*fields, ("tap", ("button", "Sign in"))]


# A step's short name, its sentence, and what a model does for it.
STEPS = {
    "pebble": ("inspect the pocket speaker", _taps("Pebble")),
    "vista": ("inspect the watch that has GPS", _taps("Vista")),
    "aurora": ("inspect the noise cancelling headphones", _taps("Aurora")),
    "add": ("put this product in my basket", _taps("Add to cart")),
    "love": ("keep it as a favourite", _taps("Save to favourites")),
    "cart": ("review what I am buying", _taps('"Cart"')),
    "till": ("go to the checkout page", _taps('"Cart"', "Checkout")),
    "more": ("make it two", _taps("Increase quantity")),
    "drop": ("take the product out again", _taps("Remove")),
    "on": ("carry on to pay", _taps("Checkout")),
    "address": (
        'deliver to "Ada" at "1 High Street"',
        [("type", "Full name", "Ada"), ("type", "Address", "1 High Street")],
    ),
    "address2": ('deliver to "Bo" at "2 Low Road"', [("type", "Full name", "Bo"), ("type", "Address", "2 Low Road")]),
    "order": ("finish the purchase", _taps("Place order")),
    "orders": ("check my past purchases", _taps("View my orders")),
    "watches": ('look for "watch"', _search("watch")),
    "speakers": ('look for "speaker"', _search("speaker")),
    "wireless": ("keep to wireless ones", _taps("Filter", "Wireless", "Apply")),
    "cheap": ("keep to those under $50", _taps("Filter", "Under $50", "Apply")),
    "me": ("bring up my profile", _taps("Account")),
    "in": ('sign in as "ada@shop.example" with "sesame"', _sign_in("ada@shop.example")),
    "in2": ('sign in as "bo@shop.example" with "sesame"', _sign_in("bo@shop.example")),
}
RECORDED = (
    *("pebble add cart", "vista add cart on address order", "watches", "wireless", "me in", "pebble love"),
    *("vista add cart more", "pebble add cart drop", "watches vista", "pebble add cart on address order orders"),
)
NEW = (
    *("speakers pebble add cart", "aurora add till address2 order", "me in2", "cheap pebble add", "vista love add"),
    *("wireless aurora add cart more on", "watches vista add cart drop", "pebble add till address order orders"),
    *("speakers wireless", "aurora love add cart more"),
)


def _run(bench: Bench, name: str, flow: str, *, sharing: bool) -> tuple[Counter[str], object]:
    """How many actions each planner supplied, and the shop's state at the end."""
    answers = dict(STEPS.values())
    current: list[StepResult] = []

    def model(request: str) -> object:
        done = sum(len(each.plan) for each in current[-1].rounds)
        # Once the password has been typed, the step's title hides it.
        rest = answers[current[-1].title.replace("${typed password}", "sesame")][done:]
        return plan(*rest[:1], status="continue" if rest else "done")(request)

    bench.path = bench.folder / f"{name}.yaml"
    steps = "".join(f"- aiAction: {STEPS[step][0]}\n" for step in flow.split())
    attempt = passed(
        bench.restart(Phone()).run(steps, model=model, on_progress=current.append, mode="auto" if sharing else "live")
    )
    actions = Counter(each.planner for step in attempt.steps for each in step.rounds for _ in each.plan)
    shop = bench.phone.shop
    orders = [(order.items, order.name, order.address) for order in shop.orders]
    return actions, (shop.screen, shop.cart, shop.favourites, shop.query, shop.filters, shop.user, orders)


def measure(quick: bool = False) -> list[Row]:
    actions: Counter[str] = Counter()
    wrong = 0
    with TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        for number, flow in enumerate(RECORDED):
            _run(bench, f"recorded-{number}", flow, sharing=True)
        for flow in NEW[: 2 if quick else None]:
            supplied, state = _run(bench, "new", flow, sharing=True)
            bench.path.with_suffix(".lock").unlink()  # the new flows do not teach each other
            actions += supplied
            wrong += state != _run(bench, "new", flow, sharing=False)[1]
    shared, needed = actions["shared"], actions["shared"] + actions["model"]
    share = f"{shared} of {needed} ({shared / needed:.0%})"
    return [
        Row("Model-needing actions from shared knowledge", share, f"{_GOAL:.0%}", shared >= _GOAL * needed),
        Row("New flows that end otherwise than with the model alone", str(wrong), "0", wrong == 0),
    ]
