"""The flows of TiddlyWiki, for release 5.1."""

from playwright.sync_api import Locator, Page, expect

OPEN = ".tc-story-river .tc-tiddler-frame"
SIDEBAR_LINKS = ".tc-sidebar-lists .tc-tab-content a"


def _tiddler(page: Page, title: str) -> Locator:
    return page.locator(OPEN).filter(has=page.get_by_role("heading", name=title))


def _open(page: Page, title: str) -> None:
    _tiddler(page, "Welcome").get_by_role("link", name=title).click()


def _edit(page: Page, title: str) -> None:
    _open(page, title)
    _tiddler(page, title).get_by_title("Edit this tiddler").click()


def _confirm(page: Page) -> None:
    page.get_by_title("Confirm changes to this tiddler").click()


def _show_recent(page: Page) -> None:
    page.locator(".tc-sidebar-lists").get_by_text("Recent", exact=True).click()


def create_tiddler(page: Page, url: str) -> None:
    page.goto(f"{url}/")
    page.get_by_title("Create a new tiddler").click()
    page.locator("input.tc-titlebar").fill("Packing list")
    page.frame_locator("iframe.tc-edit-texteditor").get_by_role("textbox").fill("Passport, charger and sunscreen")
    _confirm(page)
    expect(_tiddler(page, "Packing list")).to_contain_text("Passport, charger and sunscreen")
    _show_recent(page)
    expect(page.locator(".tc-timeline a").first).to_have_text("Packing list")


def rename_tiddler(page: Page, url: str) -> None:
    page.goto(f"{url}/")
    _edit(page, "Pancakes")
    page.locator("input.tc-titlebar").fill("Crepes")
    _confirm(page)
    expect(_tiddler(page, "Crepes")).to_contain_text("Whisk flour, eggs and milk")
    _show_recent(page)
    expect(page.locator(".tc-timeline")).to_contain_text("Crepes")
    expect(page.locator(".tc-timeline")).not_to_contain_text("Pancakes")


def delete_tiddler(page: Page, url: str) -> None:
    page.goto(f"{url}/")
    _edit(page, "Bike repair")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_title("Delete this tiddler").click()
    expect(page.locator(OPEN)).to_have_count(1)
    expect(_tiddler(page, "Welcome")).to_be_visible()
    _show_recent(page)
    expect(page.locator(".tc-timeline a")).to_contain_text(["Garden plan", "Tomato soup", "Pancakes"])
    expect(page.locator(".tc-timeline")).not_to_contain_text("Bike repair")


def search_wiki(page: Page, url: str) -> None:
    page.goto(f"{url}/")
    page.get_by_role("searchbox").click()
    page.get_by_role("searchbox").fill("basil")
    results = page.locator(".tc-search-drop-down")
    expect(results).to_be_visible()
    expect(results.get_by_role("link")).to_have_text(["Garden plan", "Tomato soup"])
    expect(page.locator(".tc-search")).to_contain_text("2 matches")
    results.get_by_role("link", name="Tomato soup").click()
    expect(_tiddler(page, "Tomato soup")).to_contain_text("for 20 minutes")


def tag_tiddler(page: Page, url: str) -> None:
    page.goto(f"{url}/")
    _edit(page, "Garden plan")
    page.get_by_placeholder("tag name").fill("Recipes")
    page.locator(".tc-edit-add-tag").get_by_role("button", name="add").click()
    _confirm(page)
    tiddler = _tiddler(page, "Garden plan")
    expect(tiddler.locator(".tc-tag-label")).to_have_text(["Outdoors", "Recipes"])
    tiddler.locator(".tc-tag-label", has_text="Recipes").click()
    expect(tiddler.locator(".tc-drop-down a")).to_contain_text(["Garden plan", "Pancakes", "Tomato soup"])


def close_tiddlers(page: Page, url: str) -> None:
    page.goto(f"{url}/")
    _open(page, "Pancakes")
    _open(page, "Bike repair")
    _tiddler(page, "Pancakes").get_by_title("Close this tiddler").click()
    expect(page.locator(SIDEBAR_LINKS)).to_have_text(["Welcome", "Bike repair"])
    page.get_by_role("button", name="close all").click()
    expect(page.locator(OPEN)).to_have_count(0)


def rename_wiki(page: Page, url: str) -> None:
    page.goto(f"{url}/")
    heading = page.locator(".tc-site-title")
    old_title = heading.inner_text()
    page.get_by_title("Open control panel").click()
    page.get_by_role("row", name="Title of this TiddlyWiki").get_by_role("textbox").fill("Field journal")
    page.get_by_role("row", name="Subtitle").get_by_role("textbox").fill("Spring edition")
    _tiddler(page, "ControlPanel").get_by_title("Close this tiddler").click()
    expect(heading).to_have_text("Field journal")
    expect(heading).not_to_have_text(old_title)
    expect(page.locator(".tc-site-subtitle")).to_have_text("Spring edition")
