"""Targets that a flow gives by id, text and index."""

from flowtap.virtual import Phone
from support.flows import failure, passed, script


def test_an_exact_target_is_recorded_and_replayed_with_its_variables(bench):
    steps = """
    - aiTap: {id: "com.example.shop:id/quick_add", index: 1}
    - aiTap: {text: Add to cart, index: 0}
    - aiInput: {id: search_input}
      value: ${WORD}
    - aiKeyboardPress: Enter
    - aiTap:
      locate: {id: name, text: "${NAME}"}
    """
    first_two = [product.name for product in bench.phone.shop.results[:2]]
    passed(bench.run(steps, env={"WORD": "speaker", "NAME": "Pebble Speaker"}))
    assert list(bench.phone.shop.cart) == first_two[::-1]
    bench.restart()
    replayed = passed(bench.run(env={"WORD": "watch", "NAME": "Vista Watch"}, mode="replay"))
    assert replayed.steps[-1].planner == "recording" and bench.phone.find("Vista Watch")
    assert bench.phone.shop.screen == "product"


def test_nothing_stands_in_for_an_exact_target(bench):
    misses = {"{text: add to cart, index: 0}": "not on the screen", "{text: Add to cart}": "choose one with index"}
    for target, message in misses.items():
        attempt = bench.run(f"- aiTap: {target}", model=script(), limits={"find_ms": 0})
        assert attempt.status == "unsure" and message in failure(attempt).message
    passed(bench.run("- aiTap: {text: Add to cart, index: 0}"))
    bench.restart(Phone(changes=["add-to-basket"]))
    assert bench.run(model=script(), limits={"find_ms": 0}).status == "unsure"
    assert bench.phone.taps == []
