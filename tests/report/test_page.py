"""report.html in a browser. Every test also fails on a console error or a network request."""

import re
import shutil
from functools import partial

import pytest
from playwright.sync_api import expect

from flowtap.report.merge import merge
from flowtap.results import Failure, Repair, Round
from support.browser import open_browser, open_page
from support.cli import PASSES, read_until
from support.reports import HOSTILE, attempt, flow, step, task, written


@pytest.fixture(scope="module")
def visit():
    with open_browser() as browser:
        yield partial(open_page, browser=browser)


def at(summary, address):
    return f"{summary.report.as_uri()}#{address}"


def flow_names(page):
    return page.locator(".flow-list td a")


def step_title(page):
    return page.locator(".step h2")


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def test_the_first_screen_gives_the_verdict_and_three_causes(visit, seeded):
    with visit(seeded.report, height=1000) as page:
        expect(page.locator("h1")).to_have_text("Failed: 7 of 9 flows did not pass, with 3 likely causes")
        expect(page.locator(".cause .actor")).to_contain_text(["The app"] * 3)
        expect(page.locator(".cause").last).to_be_in_viewport()
        expect(page.locator(".cause .affected").first).to_have_text("filter-speakerfilter-watchfilter-case")


def test_flows_are_searched_and_filtered_and_going_back_keeps_both(visit, seeded):
    with visit(seeded.report) as page:
        page.keyboard.press("/")
        page.keyboard.type("AURORA")
        expect(flow_names(page)).to_have_text(["cart-aurora", "browse-aurora"])
        page.get_by_role("button", name="Passed").click()
        expect(flow_names(page)).to_have_text(["browse-aurora"])
        flow_names(page).click()
        expect(page.locator("h1")).to_have_text("browse-aurora")
        page.keyboard.press("Escape")
        expect(flow_names(page)).to_have_text(["browse-aurora"])
        page.get_by_role("searchbox").fill("sign in")
        expect(page.get_by_text("No flow fits.")).to_be_visible()
        page.get_by_role("button", name="All").click()
        expect(flow_names(page)).to_have_text(["account-first", "account-second"])


def test_a_failure_is_opened_and_stepped_through_from_a_copied_folder(visit, seeded, tmp_path):
    folder = shutil.copytree(seeded.report.parent, tmp_path / "an artifact #1")
    with visit(folder / "report.html") as page:
        page.locator(".cause").get_by_role("link", name="cart-aurora").click()
        expect(page.locator(".failure")).to_contain_text("Something went wrong")
        for fact in ("com.example.shop 1.0", "API level35", "Localeen-US", "flowtap run flows/cart-aurora.yaml"):
            expect(page.locator("main")).to_contain_text(fact)
        tree = page.get_by_role("link", name=".xml").get_attribute("href")
        assert "Something went wrong" in (folder / tree).read_text(encoding="utf-8")
        page.keyboard.press("ArrowLeft")
        expect(step_title(page)).to_have_text('tap "Cart"')
        for image in page.locator(".screens img").all():
            expect(image).to_have_js_property("naturalWidth", 432)
        image, outline = (page.locator(f".screens {name}").first.bounding_box() for name in ("img", ".outline"))
        assert 0.8 < (outline["x"] - image["x"]) / image["width"] < 1 and outline["y"] - image["y"] < 40
        page.get_by_role("button", name="Previous step").click()
        expect(step_title(page)).to_have_text('tap "Add to cart"')
        page.reload()
        expect(step_title(page)).to_have_text('tap "Add to cart"')
        page.locator(".screens button").first.click()
        expect(page.get_by_role("dialog")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(0)
        page.locator(".frames a").first.click()
        expect(step_title(page)).to_have_text('tap "Aurora Headphones"')
        page.keyboard.press("f")
        expect(page.locator(".failure")).to_be_visible()


def test_rounds_tables_logs_and_attempts_are_one_click_away(visit, tmp_path):
    rounds = [Round(planner="model", view='1 button "Buy"', thought="cheapest", plan=["tap 1"], outcome="bought")]
    failing = step("unsure", blame="recording", failure={"log": "E/Shop: boom", "candidates": ['button "Get"']})
    good = attempt(
        step(rounds=rounds, repairs=[Repair(before="tap Buy", after="tap Get")]),
        step(kind="query", data=[{"name": "Lamp", "price": 0}, {"name": "Desk", "sale": False}]),
    )
    with visit(written(tmp_path, flow("a", attempt(failing), good)).report) as page:
        page.get_by_role("link", name="a passed on attempt 2").click()
        expect(page.locator(".failure")).to_contain_text('Closestbutton "Get"')
        page.get_by_text("Device log").click()
        expect(page.get_by_text("E/Shop: boom")).to_be_visible()
        page.get_by_role("link", name="Attempt 2").click()
        expect(page.locator(".step")).to_contain_text("Wastap BuyNowtap Get")
        page.get_by_text("Plan and outcome").click()
        page.get_by_text("What the model saw").click()
        expect(page.get_by_text('1 button "Buy"')).to_be_visible()
        page.keyboard.press("j")
        expect(page.locator(".data th")).to_have_text(["name", "price", "sale"])
        expect(page.locator(".data td")).to_have_text(["Lamp", "0", "", "Desk", "", "false"])


def test_trouble_outside_steps_is_shown(visit, tmp_path):
    lost = attempt(status="unsure", tasks=[], failure=Failure(blame="device", message="it is offline"))
    written(tmp_path, flow("lost", lost), flow("never"), shard=(1, 2))
    summary = merge([tmp_path], tmp_path)
    with visit(summary.report) as page:
        expect(page.get_by_text("Shard 2/2 is missing")).to_be_visible()
        for name, words in {
            "lost": "it is offline",
            "never": "before this flow had a result",
            "x": "has no flow",
        }.items():
            page.goto(at(summary, f"flow=flows/{name}.yaml"))
            expect(page.locator("main .notice")).to_contain_text(words)


def test_a_missing_screenshot_says_so(visit, seeded, tmp_path):
    alone = shutil.copy(seeded.report, tmp_path / "report.html")
    with visit(f"{alone.as_uri()}#flow=flows/cart-aurora.yaml", expected_errors=["ERR_FILE_NOT_FOUND"]) as page:
        expect(page.locator(".screens")).to_contain_text("The screenshot is missing")
        expect(page.locator(".failure")).to_be_visible()


def test_hostile_text_stays_text_and_inside_a_narrow_window(visit, tmp_path):
    text = HOSTILE + "x" * 200
    everywhere = {
        "failure": {"expected": text, "seen": text, "candidates": [text], "changes": text, "log": text},
        "rounds": [Round(planner="model", view=text, thought=text, plan=[text], outcome=text)],
        **{"data": [{text: text, "__proto__": 1}], "name": text, "file": text, "notes": [text], "needs_model": text},
    }
    hostile = flow(text, task(text, step("failed", text, message=text, **everywhere)), tags=[text])
    with visit(written(tmp_path, hostile, notes=[text]).report, width=360) as page:
        expect(page.locator(".cause h3")).to_contain_text("</script><img src=//x onerror=alert(1)>")
        assert overflow(page) <= 0
        page.locator(".cause h3 a").click()
        for label in ("Device log", "Plan and outcome", "What the model saw"):
            page.get_by_text(label).click()
        expect(step_title(page)).to_contain_text("\\x1b[2J \\x00 \\x9b \\x0d \\u202e")
        expect(step_title(page)).to_contain_text("购物车")
        assert page.locator("img").count() == 0 and overflow(page) <= 0


def test_the_theme_follows_the_system_and_can_be_switched(visit, seeded):
    with visit(seeded.report, dark=True) as page:
        expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 23)")
        page.get_by_role("button", name="light and dark").click()
        expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")


def test_long_lists_are_shown_in_parts(visit, tmp_path):
    with visit(written(tmp_path, *(flow(f"f{n}", step("failed")) for n in range(130))).report) as page:
        expect(flow_names(page)).to_have_count(100)
        page.get_by_role("button", name="Show more").click()
        expect(flow_names(page)).to_have_count(130)
        page.get_by_role("button", name="Show 124 more").click()
        expect(page.locator(".affected a")).to_have_count(130)
        expect(page.locator(".affected a").nth(6)).to_be_focused()


def test_search_covers_every_attempts_failures_and_exact_tags(visit, tmp_path):
    first = attempt(step("failed", failure={"expected": "a blue whale", "seen": "a teapot"}))
    flows = flow("flaky", first, attempt(step()), tags=["smoke"]), flow("other", step(), tags=["smoke-slow", "on call"])
    with visit(written(tmp_path, *flows).report) as page:
        for words, names in {
            "whale": ["flaky"],
            '"a teapot"': ["flaky"],
            "smoke": ["flaky", "other"],
            "tag:smoke": ["flaky"],
            'tag:"On Call"': ["other"],
        }.items():
            page.get_by_role("searchbox").fill(words)
            expect(flow_names(page)).to_have_text(names)


def test_a_querys_result_is_a_click_from_the_first_screen(visit, tmp_path):
    query = step(kind="query", name="lamps", data=[{"name": "Arc"}, {"name": "Orb"}])
    with visit(written(tmp_path, flow("a", step(), query)).report) as page:
        page.get_by_role("link", name="lamps: 2 rows").click()
        expect(page.locator(".data td")).to_have_text(["Arc", "Orb"])


def test_back_closes_an_enlarged_picture_and_then_leaves_the_flow(visit, seeded):
    with visit(seeded.report) as page:
        flow_names(page).first.click()
        for close in (page.go_back, partial(page.keyboard.press, "Escape")):
            page.locator(".screens button").first.click()
            expect(page.get_by_role("dialog")).to_be_visible()
            close()
            page.wait_for_function("() => !document.querySelector('dialog') && history.state === null")
            expect(page.locator(".failure")).to_be_visible()
        page.go_back()
        expect(page.locator(".verdict")).to_be_visible()


def test_escape_and_reload_keep_the_place_and_the_theme(visit, tmp_path):
    with visit(written(tmp_path, *(flow(f"f{n}", step()) for n in range(130))).report) as page:
        page.get_by_role("button", name="light and dark").click()
        page.get_by_role("button", name="Show more").click()
        row = flow_names(page).nth(120)
        for reloading in (False, True):
            row.click()
            expect(page.locator("h1")).to_have_text("f120")
            if reloading:
                page.reload()
            page.keyboard.press("Escape")
            expect(row).to_be_focused()
        page.reload()
        expect(row).to_be_in_viewport()
        expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 23)")


def test_an_outline_paints_nothing_inside_its_element(visit, seeded):
    with visit(at(seeded, "flow=flows/cart-aurora.yaml&step=3")) as page:
        outline = page.locator(".screens .outline").first
        expect(page.locator(".screens img").first).to_have_js_property("naturalWidth", 432)
        box = outline.bounding_box()
        inside = {"x": box["x"] + 1, "y": box["y"] + 1, "width": box["width"] - 2, "height": box["height"] - 2}
        outlined = page.screenshot(clip=inside)
        outline.evaluate("element => element.remove()")
        assert page.screenshot(clip=inside) == outlined


def test_on_a_phone_long_titles_leave_the_failure_in_view(visit, tmp_path):
    long = "a title that goes on and on " * 20
    summary = written(tmp_path, flow(long, step("failed", long, message=long, failure={"expected": "a lamp"})))
    with visit(summary.report, width=360, height=640) as page:
        expect(page.get_by_text("a lamp")).to_be_in_viewport()
        page.locator(".cause h3 a").click()
        expect(page.locator(".failure").get_by_text("a lamp")).to_be_in_viewport()


def test_a_killed_run_names_the_flows_that_have_no_result(cli, visit):
    cli.write("a.yaml", "- sleep: 1\n" + PASSES)
    cli.write("b.yaml", "- sleep: 60000\n" + PASSES)
    cli.write("c.yaml", PASSES)
    process = cli.start("run . --device virtual")
    read_until(process, "b.yaml on")
    process.kill()
    process.wait()
    ran = cli("report flowtap-out")
    assert "Flows with no result (2)\n  b.yaml\n  c.yaml\n" in ran.output and " 0 ms" not in ran.output
    with visit(ran.out / "report.html") as page:
        expect(page.locator("h1")).to_have_text("Could not tell: 2 of 3 flows have no result")
        expect(page.locator(".side", has_text="Flows with no result").get_by_role("link")).to_have_text(["b", "c"])
        expect(page.locator("main")).not_to_contain_text(re.compile(r"\b0 ms"))
