import threading

import pytest
from playwright.sync_api import expect

from flowtap.virtual import Fault
from support.authoring import directs, playground, until
from support.browser import open_browser, open_page
from support.flows import script

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with open_browser() as browser:
        yield browser


def submit(page, text):
    page.get_by_label("A request or a step").fill(text)
    page.keyboard.press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_request_is_watched_stopped_edited_and_saved(cli, browser):
    released = threading.Event()
    first = directs(("launch", "Shop"), ("action", 'tap "Account"'), ("action", "wander"), ("action", "go on"))
    cli.model(script({**first, "why": MARKUP}, lambda _: released.wait(60) and {}))
    phone = cli.attach()[0].phone
    cli.write("cart.yaml", "- sleep: 1")
    with playground() as server, open_page(server.url, browser=browser, expected_errors=["409"]) as page:
        frame, steps = page.locator("#frame"), page.locator("#steps > li")
        expect(frame).to_be_visible()
        before = frame.get_attribute("src")
        submit(page, "have a look at my account")
        expect(page.locator("li.running")).to_contain_text("wander")
        expect(page.locator("li.upcoming")).to_contain_text("go on")
        expect(page.get_by_role("status")).to_contain_text(MARKUP)
        expect(frame).not_to_have_attribute("src", before)

        page.reload()  # as good as a closed tab
        button(page, "Stop").click()
        expect(page.get_by_role("status")).to_contain_text("Stopped")
        released.set()

        button(steps.nth(3), "Drop").click()
        expect(steps).to_have_count(3)
        button(steps.nth(2), "Edit").click()
        page.get_by_label("The step's wording").fill('tap "Cart"')
        button(page, "Apply").click()
        button(page, "Run all").click()
        expect(page.locator("#activity.passed")).to_be_visible()
        assert phone.shop.screen == "cart"

        page.get_by_label("File", exact=True).fill("cart.yaml")
        button(page, "Save").click()
        button(page, "Replace").click()
        expect(page.get_by_role("status")).to_contain_text("Saved cart.yaml")
    phone = cli.attach()[0].phone
    assert (cli("run cart.yaml --mode replay").code, phone.shop.screen) == (0, "cart")


def test_an_element_is_shown_as_text_and_offers_a_step(cli, browser):
    (device,) = cli.attach()
    device.phone.tap(*device.phone.find("Search products").center)
    device.phone.type_text(MARKUP)
    with playground() as server, open_page(server.url, browser=browser) as page:
        frame = page.locator("#frame")
        expect(frame).to_be_visible()
        page.wait_for_function("() => state.elements.length")

        def at(label):
            scale = frame.bounding_box()["width"] / device.phone.size[0]
            return dict(zip("xy", (each * scale for each in device.phone.find(label).center), strict=True))

        frame.hover(position=at(MARKUP))
        expect(page.locator("#hovered")).to_contain_text("onerror=alert(1)")
        frame.click(position=at("Cart"))
        page.get_by_role("menuitem", name="Tap").first.click()
        until(lambda: device.phone.shop.screen == "cart" and not server.controller.busy)

        device.faults.hold(Fault.GONE)
        expect(page.locator("#trouble")).to_contain_text("not connected")
        expect(page.locator("#steps")).to_contain_text('tap "Cart"')
        device.faults.clear(Fault.GONE)
        expect(page.locator("#trouble")).to_be_hidden()
