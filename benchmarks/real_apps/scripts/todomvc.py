"""The flows of TodoMVC."""

from playwright.sync_api import Locator, Page, expect

TITLES = "#todo-list label:visible"


def _start(page: Page, url: str, *titles: str) -> None:
    page.goto(f"{url}/")
    box = page.get_by_placeholder("What needs to be done?")
    for title in titles:
        box.fill(title)
        box.press("Enter")


def _row(page: Page, title: str) -> Locator:
    return page.get_by_role("listitem").filter(has_text=title)


def add_todos(page: Page, url: str) -> None:
    _start(page, url, "Buy milk", "Walk the dog", "Pay rent")
    expect(page.locator("#todo-count")).to_have_text("3 items left")
    page.reload()
    expect(page.locator(TITLES)).to_have_text(["Buy milk", "Walk the dog", "Pay rent"])


def complete_todo(page: Page, url: str) -> None:
    _start(page, url, "Water plants", "Call Mum", "Book flights")
    _row(page, "Call Mum").get_by_role("checkbox").check()
    expect(page.locator("#todo-count")).to_have_text("2 items left")
    page.reload()
    expect(page.locator("#todo-list li")).to_have_class(["", "completed", ""])


def rename_todo(page: Page, url: str) -> None:
    _start(page, url, "Send invoice", "Clean desk")
    editor = page.locator("#todo-list").get_by_role("textbox")
    page.get_by_text("Send invoice").dblclick()
    editor.fill("Send reminder")
    editor.press("Enter")
    page.get_by_text("Clean desk").dblclick()
    editor.fill("Clean garage")
    editor.press("Escape")
    expect(page.locator(TITLES)).to_have_text(["Send reminder", "Clean desk"])


def delete_todo(page: Page, url: str) -> None:
    _start(page, url, "Apples", "Bread", "Cheese")
    _row(page, "Bread").hover()
    _row(page, "Bread").get_by_role("button").click()
    expect(page.locator(TITLES)).to_have_text(["Apples", "Cheese"])
    expect(page.locator("#todo-count")).to_have_text("2 items left")


def filter_todos(page: Page, url: str) -> None:
    _start(page, url, "Write report", "Fix bike", "Order ink")
    _row(page, "Fix bike").get_by_role("checkbox").check()
    page.get_by_role("link", name="Active").click()
    expect(page.locator(TITLES)).to_have_text(["Write report", "Order ink"])
    page.get_by_role("link", name="Completed").click()
    expect(page.locator(TITLES)).to_have_text(["Fix bike"])


def clear_completed(page: Page, url: str) -> None:
    _start(page, url, "Pack bags", "Lock door", "Feed cat")
    page.get_by_label("Mark all as complete").click()
    expect(page.locator("#todo-count")).to_have_text("0 items left")
    _row(page, "Feed cat").get_by_role("checkbox").uncheck()
    page.get_by_role("button", name="Clear completed").click()
    expect(page.locator(TITLES)).to_have_text(["Feed cat"])
