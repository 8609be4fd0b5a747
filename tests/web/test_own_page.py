"""An agent on a page that the user opened with Playwright."""

import runpy
import shutil

import pytest
from playwright.sync_api import sync_playwright

import flowtap
from flowtap.device.web.browser import DISABLED_FEATURES
from support.manual import write_examples
from support.programs import require_program

PAGE = """<input aria-label=Name><button onclick="confirm('Sure?') && fetch('/greeting').then(r => r.text())
.then(text => show(text + ' ' + document.querySelector('input').value))">Greet</button>
<button onclick="tell(document.querySelector('input').value)">Sign up</button>"""


def test_the_agent_and_playwright_take_turns_on_one_page(cli, site):
    require_program("chromium")
    site.pages = {"/": PAGE}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[DISABLED_FEATURES])
        other, page = browser.new_page(), browser.new_page()
        page.route("**/greeting", lambda route: route.fulfill(body="Hello"))  # only this thread can answer it
        for each in (other, page):
            each.goto(site.url)
        with flowtap.Agent(page=page, lock="page.lock") as agent:
            page.get_by_label("Name").fill("Grace")
            agent.ai_tap("Greet")
            agent.ai_tap("OK")
            agent.ai_assert('the text "Hello ${name}" is visible', name="Grace")
            agent.reload()
            agent.ai_input("Name", "left here")
        assert (page.get_by_label("Name").input_value(), other.locator("p").count()) == ("left here", 0)
        write_examples(cli.folder)
        runpy.run_path("sign_up.py")["sign_up"](page)
        assert site.told == ["Ada"]
        with pytest.raises(flowtap.FlowError, match="must be a Page"):
            flowtap.Agent(page=browser, lock="page.lock")
