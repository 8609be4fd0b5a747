"""Real runs on a shop with seeded bugs, and what the console and the page then say of them."""

import re
import shutil
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

from flowtap.bundled import bundled
from support import desk
from support.browser import open_browser, open_page

RECORDED = (bundled("flows/examples"), Path(__file__).parents[2] / "benchmarks/flows")


@pytest.fixture(scope="module")
def visit():
    with open_browser() as browser:
        yield partial(open_page, browser=browser)


@pytest.fixture
def replay(cli):
    """Runs recorded flows, each from a clean shop."""
    for folder in RECORDED:
        shutil.copytree(folder, cli.folder, dirs_exist_ok=True)
    cli.write(
        "flowtap.yaml", "limits: {checkMs: 200, findMs: 300, effectMs: 900}\nbeforeEach: [clearData: com.example.shop]"
    )

    def run(names, *bugs, pictures="none"):
        files, device = " ".join(f"{name}.yaml" for name in names.split()), ",bug=".join(["virtual", *bugs])
        return cli(f"run {files} --mode replay --device {device} --agent.keepScreenshots {pictures}")

    return run


def groups(ran):
    return sorted(
        sorted(re.findall(r"^  at ([\w-]+)", cause, re.MULTILINE)) for cause in ran.output.split("\nCause ")[1:]
    )


def failure(ran, name):
    return next(step.failure for step in ran.flows[f"{name}.yaml"].attempts[-1].steps if step.failure)


def share(page, figure):
    """Where a figure's outline lies, as shares of its picture's width and height."""
    image, box = (
        page.locator(".screens figure").nth(figure).locator(part).bounding_box() for part in ("img", ".outline")
    )
    return (box["x"] - image["x"]) / image["width"], (box["y"] - image["y"]) / image["height"]


def test_two_bugs_in_six_flows_are_two_causes(replay, visit):
    ran = replay("cart checkout quantities removing headphones searching", "wrong-item-added", "missing-filter-button")
    assert groups(ran) == [["cart", "checkout", "quantities", "removing"], ["headphones", "searching"]]
    assert failure(ran, "quantities").expected.startswith(
        'the name is "Aurora Headphones", and the quantity in the row'
    )
    assert failure(ran, "quantities").seen.startswith('the name is "Nimbus Headphones"')
    with visit(ran.out / "report.html") as page:
        expect(page.locator("h1")).to_contain_text("2 likely causes")
        expect(page.locator(".cause").first.locator(".symptom")).to_contain_text(['"Cart"', '"My orders"'])


def test_two_wrong_prices_on_two_screens_are_two_causes(cli, replay):
    opening = '- launch: com.example.shop\n- aiAction: tap "{}"\n'
    cli.write("page.yaml", opening.format("Pebble Speaker") + '- aiAssert: the text "$24.99" is visible')
    adding = '- aiAction: tap "Add to cart" and tap "Cart"\n- aiAssert: the text "$134.99" is visible'
    cli.write("total.yaml", opening.format("Aurora Headphones") + adding)
    assert groups(replay("page total", "price-mismatch", "wrong-total")) == [["page"], ["total"]]


def test_a_sum_and_a_crash_are_told_in_words(replay, visit):
    ran = replay("cart checkout", "wrong-total", "crash-on-order")
    with visit(ran.out / "report.html") as page:
        total, crash = page.locator(".cause").all()
        expect(total).to_contain_text('Expected"Total" is "Subtotal" plus "Shipping"')
        expect(total).to_contain_text('Seen"Total" is "$59.98", and "Subtotal" plus "Shipping" is 54.98')
        expect(crash).to_contain_text(re.compile(r"Steptap Place orderThrown\w+Exception"))


def test_a_dead_button_is_outlined_on_its_own_screen_and_each_action_has_its_pictures(replay, visit, monkeypatch):
    monkeypatch.setattr("flowtap.engine.screenshots._HEAD_START_S", 5)  # on a busy machine the tap may come first
    ran = replay("checkout", "dead-checkout-button", pictures="all")
    step = next(step for step in ran.flows["checkout.yaml"].attempts[0].steps if step.failure)
    assert step.before == step.actions[2].before
    with visit(ran.out / "report.html") as page:
        expect(page.locator(".cause .outline")).to_have_count(1)
        page.locator(".cause h3 a").click()
        expect(page.locator(".failure")).to_contain_text('tap button "Checkout", which led to the screen "Checkout"')
        assert share(page, 0)[1] > 0.85 and share(page, 1)[1] > 0.85
        cart = page.locator(".screens img").first.get_attribute("src")
        page.get_by_role("button", name='tap button "Cart"').click()
        page.reload()
        expect(page.locator(".screens img").last).to_have_attribute("src", cart)
        assert share(page, 0)[1] < 0.1 and page.locator(".screens img").first.get_attribute("src") != cart


def test_a_wide_screen_is_shown_large_and_sharp(cli, visit):
    cli.write("flowtap.yaml", "limits: {checkMs: 100}")
    cli.write("a.yaml", '- aiAction: tap "Invoices" and tap "Approve"\n- aiAssert: the text "Paid" is visible')
    report = (cli(f"run a.yaml --driver {desk.__file__}:Desk").out / "report.html").as_uri()
    for width, least in ((1440, 800), (390, 320)):
        with visit(f"{report}#flow=a.yaml", width=width, height=900) as page:
            image = page.locator(".screens img")
            expect(image).to_have_js_property("naturalWidth", 1440)
            expect(image).to_be_in_viewport(ratio=0.3)
            box = image.bounding_box()
            assert box["width"] >= least and box["width"] / box["height"] == pytest.approx(1.8, abs=0.02)
            page.goto(f"{report}#flow=a.yaml&step=1&action=2")
            expect(page.locator(".screens img")).to_have_count(2)
            assert share(page, 0) == pytest.approx((1280 / 1440, 720 / 800), abs=0.01)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
