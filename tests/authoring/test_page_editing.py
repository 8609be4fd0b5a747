"""The playground's page as a new user works it: it must neither mislead nor lose work."""

import re
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from flowtap.bundled import bundled
from support import desk
from support.authoring import directs, playground, until
from support.browser import open_browser, open_page
from support.flows import script


@pytest.fixture(scope="module")
def browser():
    with open_browser() as browser:
        yield browser


class User:
    def __init__(self, server, page):
        self.server, self.page = server, page
        self.steps, self.status = page.locator("#steps > li"), page.get_by_role("status")
        expect(page.locator("#frame")).to_be_visible()

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def wait(self, act):
        """Do something that starts an activity, and wait for its end."""
        controller = self.server.controller
        earlier = controller.activity
        act()

        def has_ended():
            self.page.evaluate("0")  # the page's requests wait for Playwright, which only runs when it is called
            return controller.activity and controller.activity is not earlier and controller.activity.status

        until(has_ended)
        expect(self.page.locator("#stop")).to_be_hidden()
        expect(self.page.locator(f"#activity.{controller.activity.status}")).to_be_in_viewport()
        return controller.activity.status

    def run(self, name):
        return self.wait(lambda: self.press(name))

    def submit(self, text):
        self.page.get_by_label("A request or a step").fill(text)
        return self.wait(lambda: self.page.keyboard.press("Enter"))

    def save(self, name=None):
        if name:
            self.page.get_by_label("File", exact=True).fill(name)
        self.run("Save")
        return (self.server.controller.root / self.server.controller.file).read_text()

    def open(self, name):
        self.press("Open")
        self.run(name)

    def edit(self, number, text):
        self.press("Edit", self.steps.nth(number))
        self.page.get_by_label("The step's wording").fill(text)

    def click_on(self, line, nth=0):
        """Click the picture where the element with this line is."""
        found = "([line, nth]) => state.elements.filter((each) => each.line.includes(line)).at(nth)?.bounds"
        left, top, right, bottom = self.page.wait_for_function(found, arg=[line, nth]).json_value()
        frame = self.page.locator("#frame")
        scale = frame.bounding_box()["width"] / self.page.evaluate("state.size[0]")
        frame.click(position={"x": (left + right) / 2 * scale, "y": (top + bottom) / 2 * scale})

    def take(self, verb, line, nth=0):
        self.click_on(line, nth)
        return self.wait(self.page.get_by_role("menuitem", name=re.compile(f"^{verb}")).first.click)

    def expect_marks(self, *statuses):
        expect(self.steps).to_have_class(list(statuses))


@pytest.fixture
def begin(cli, browser):
    with ExitStack() as stack:

        def begin(device="virtual", width=1280, **options):
            server = stack.enter_context(playground(device, **options))
            page = open_page(server.url, browser=browser, width=width, expected_errors=["409", "400"])
            return User(server, stack.enter_context(page))

        yield begin


def test_an_example_is_picked_from_a_list_and_saved_with_an_edit_that_was_not_applied(cli, begin):
    shutil.copytree(bundled("flows/examples"), cli.folder / "flows")
    before = (cli.folder / "flows/checkout.yaml").read_text()
    user = begin()
    user.open("flows/checkout.yaml")
    names = user.page.get_by_label("Task name")
    expect(names.first).to_have_value("place an order")
    user.edit(6, "my order is there")
    names.last.fill("look it up")
    check = "order ${order} is listed, and it is for the Vista Watch"
    assert user.save() == before.replace(check, "my order is there").replace("find it again", "look it up")


@pytest.mark.parametrize("device", ["virtual", "one"])
def test_a_flow_that_was_clicked_together_runs_again_and_replays(cli, begin, device):
    if device == "one":
        cli.attach()
        cli.project("beforeEach: [clearData: com.example.shop, launch: com.example.shop]")
    user = begin(device)
    user.take("Tap", '"Add to cart"')
    user.take("Tap", 'button "Cart')
    user.take("Check", "#quantity")
    expect(user.steps.last).to_contain_text('the quantity in the row of "Aurora Headphones" is "1"')
    user.take("Press", "Back key")
    assert user.submit('aiAssert: "Filter" is visible') == user.run("Run all") == "passed"
    user.expect_marks(*["passed"] * 6)
    expect(user.page.locator("#prove")).to_be_disabled()
    user.save("a.yaml")
    assert user.run("Replay") == "passed"
    assert [cli(f"run a.yaml --mode replay --device virtual{bug}").code for bug in ("", ",bug=added-twice")] == [0, 1]


def test_on_an_attached_device_run_all_begins_with_the_app_stopped_and_no_old_values(cli, begin):
    phone = cli.attach()[0].phone
    user = begin("one")
    user.submit('- runAdbShell: echo Cart\n  name: word\n- aiAct: tap "Account"\n- aiAct: go back\n- aiTap: ${word}')
    assert (user.run("Run all"), phone.shop.screen) == ("passed", "cart")
    user.press("Drop", user.steps.nth(1))
    assert user.run("Run all") == "unsure"
    expect(user.status).to_contain_text("${word} has no value")


def test_replay_uses_no_model_and_only_what_is_on_disk(cli, begin):
    cli.write("a.yaml", "- aiAct: see my purchases")
    server = cli.model(script())
    user = begin()
    user.open("a.yaml")
    assert (user.run("Replay"), server.requests) == ("unsure", [])
    user.expect_marks("unsure")


def test_steps_after_a_drop_or_a_clear_are_not_run(begin):
    user = begin()
    user.submit('- aiAct: tap "Cart"\n- aiAssert: "Your cart is empty" is visible\n- sleep: 1')
    user.steps.nth(1).get_by_role("button", name="Drop").dblclick(delay=150)
    user.expect_marks("passed", "skipped", "skipped")
    user.save("a.yaml")
    expect(user.status).to_contain_text("not run here, in the flow's order: 2, 3")
    user.press("Undo")
    user.expect_marks(*["passed"] * 4)
    user.press("Clear")
    user.press("Discard them")
    expect(user.page.get_by_text("No steps yet")).to_be_visible()
    user.submit('"Your cart is empty" is visible')
    user.expect_marks("skipped", "skipped")
    assert user.run("Run all") == "failed"


def test_a_file_that_was_changed_in_an_editor_is_not_replaced_unasked(cli, begin):
    path = cli.write("a.yaml", "- sleep: 1")
    user = begin()
    user.open("a.yaml")
    path.write_text(theirs := path.read_text() + "\n# mine\n")
    user.edit(0, "sleep: 2")
    user.press("Save")
    expect(user.page.locator("#question")).to_contain_text("a.yaml has changed on disk")
    user.press("Cancel", user.page.locator("#question"))
    assert path.read_text() == theirs
    user.press("Save")
    user.run("Replace")
    assert "sleep: 2" in path.read_text()


def test_text_is_typed_as_it_is_given(cli, begin):
    phone = cli.attach()[0].phone
    user = begin("one")
    for text in ("Flat #12", "5\" nail: it's [long]", "007"):
        user.click_on("field")
        user.page.get_by_label("The text to type").fill(text)
        assert user.wait(lambda: user.page.keyboard.press("Enter")) == "passed"
        assert phone.find(text)
    for text, step in {
        "Flat #13": 'aiAct: type "Flat #13"',
        "Flat #14": "aiInput: the search box\nvalue: Flat #14",
    }.items():
        assert user.submit(step) == "passed" and phone.find(text)


def test_pasted_steps_outlive_a_failure_among_them(begin):
    user = begin()
    user.submit('- sleep: 1\n- sleep: 2\n- aiAssert: "Your cart is empty" is visible\n- sleep: 4\n- sleep: 5')
    user.expect_marks("passed", "passed", "passed", "failed", "skipped", "skipped")
    user.edit(3, '"Filter" is visible')
    assert user.run("Run all") == "passed"
    assert "sleep: 5" in user.save("a.yaml")


def test_a_sentence_that_needs_a_model_gets_wording_that_works_and_does_not_block_save(begin):
    user = begin()
    assert user.submit("let me see my cart please") == "unsure"
    assert user.wait(user.status.get_by_role("button", name='tap "Cart"').click) == "passed"
    assert "please" not in user.save("a.yaml")


def test_a_failed_request_can_be_tried_again(cli, begin):
    check = directs(("check", '"Filter" is visible'), status="done")
    cli.model([directs(status="impossible", thought="not today"), check])
    user = begin()
    assert (user.submit("see that I can filter"), user.run("Try again")) == ("failed", "passed")
    expect(user.page.get_by_label("Task name")).to_have_value("see that I can filter")
    user.expect_marks("passed", "passed", "passed")


def test_the_result_of_saving_a_long_flow_is_in_view(cli, begin):
    cli.write("a.yaml", "- sleep: 1\n" * 40)
    user = begin()
    user.open("a.yaml")
    user.save()
    assert user.page.evaluate("scrollY") > 500


def test_a_wide_picture_is_large_and_takes_clicks_in_the_right_place(begin):
    user = begin(driver=f"{desk.__file__}:Desk", width=1440)
    user.take("Tap", "Invoices")
    user.take("Tap", "Approve")
    assert user.submit('"Approved" is visible') == user.run("Run all") == "passed"
    assert user.page.locator("#frame").bounding_box()["width"] > 900
    assert user.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
