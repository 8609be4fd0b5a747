"""The flows of Fava, for both releases."""

import re

from playwright.sync_api import Locator, Page, expect

TRANSACTIONS = ".journal > .transaction"


def _go_to(page: Page, report: str) -> None:
    page.locator("aside").get_by_role("link", name=report).click()
    expect(page.locator("h1")).to_contain_text(report)


def _transaction(page: Page, text: str) -> Locator:
    return page.locator(TRANSACTIONS).filter(has_text=text)


def _expect_transactions(page: Page, *texts: str) -> None:
    expect(page.locator(TRANSACTIONS)).to_have_text([re.compile(text) for text in texts])


def _expect_total(page: Page, account: str, amount: str) -> None:
    row = page.locator("article p").filter(has=page.get_by_role("link", name=account, exact=True))
    # One release writes a hyphen, and the other a minus sign.
    shown = re.compile(rf"{account}\s+{amount.replace('-', '[-−]').replace('.', '[.]')}\s*$")
    expect(row).to_have_text(shown, use_inner_text=True)


def _filter(page: Page, placeholder: str, value: str) -> None:
    page.locator("header").get_by_placeholder(placeholder).fill(value)
    page.keyboard.press("Enter")


def add_expense(page: Page, url: str) -> None:
    page.goto(url)
    _go_to(page, "Journal")
    page.get_by_role("link", name="+").click()
    dialog = page.get_by_role("dialog")
    dialog.locator("[type=date]").fill("2024-03-02")
    dialog.get_by_placeholder("Payee").fill("Corner Bakery")
    dialog.get_by_placeholder("Narration").fill("Birthday cake")
    dialog.get_by_placeholder("Account").first.fill("Expenses:Food:Groceries")
    dialog.get_by_placeholder("Amount").first.fill("18.75 EUR")
    dialog.get_by_placeholder("Account").nth(1).fill("Assets:Cash")
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Stored 1 entries")).to_be_visible()
    expect(page.locator(TRANSACTIONS).first).to_contain_text(
        re.compile(r"2024-03-02[\s*]+Corner Bakery.?Birthday cake")
    )
    _go_to(page, "Income Statement")
    _expect_total(page, "Groceries", "92.45")


def delete_transaction(page: Page, url: str) -> None:
    page.goto(url)
    _go_to(page, "Journal")
    _transaction(page, "Night Rail").locator(".datecell a").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("textbox")).to_contain_text(re.compile(r"Sleeper to Vienna.*129\.00 EUR"))
    dialog.get_by_role("button", name="Delete").click()
    expect(dialog).to_be_hidden()
    expect(_transaction(page, "Night Rail")).to_have_count(0)
    expect(page.locator(TRANSACTIONS)).to_contain_text(["Cafe Central", "February rent"])
    _go_to(page, "Balance Sheet")
    _expect_total(page, "Visa", "-64.00")


def monthly_report(page: Page, url: str) -> None:
    page.goto(url)
    _expect_total(page, "Expenses", "1886.70")
    _expect_total(page, "Food", "137.70")
    _filter(page, "Time", "2024-02")
    _expect_total(page, "Rent", "820.00")
    _expect_total(page, "Groceries", "31.20")
    _expect_total(page, "Net Profit", "-1405.80")
    _filter(page, "Time", "")
    _expect_total(page, "Rent", "1620.00")


def filter_journal(page: Page, url: str) -> None:
    page.goto(url)
    _go_to(page, "Journal")
    expect(page.locator(TRANSACTIONS).first).to_contain_text("February salary")
    dates = page.locator(f"{TRANSACTIONS} .datecell a").all_inner_texts()
    assert dates == sorted(dates, reverse=True)
    page.locator(TRANSACTIONS).get_by_text("#vienna").first.click()
    _expect_transactions(page, "Cafe Central", "Night Rail")
    _filter(page, "Filter by tag", "Grocer")
    _expect_transactions(page, "Green Grocer.?Weekly shop", "Green Grocer.?Fruit and vegetables")


def correct_amount(page: Page, url: str) -> None:
    page.goto(url)
    _go_to(page, "Balance Sheet")
    page.locator("article p").get_by_role("link", name="Cash").click()
    shop = _transaction(page, "Weekly shop")
    expect(shop).to_contain_text(re.compile(r"-31\.20 EUR\s+126\.30 EUR"), use_inner_text=True)
    shop.locator(".datecell a").click()
    dialog = page.get_by_role("dialog")
    dialog.locator(".cm-line").filter(has_text="31.20").click()
    page.keyboard.press("End")
    for _ in "31.20 EUR":
        page.keyboard.press("Backspace")
    page.keyboard.insert_text("36.20 EUR")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()
    expect(page.locator(TRANSACTIONS).first).to_contain_text("121.30 EUR")
    expect(_transaction(page, "2024-01-12")).to_contain_text("-42.50 EUR")
