"""The flows of Roundup, for both releases."""

import re

from playwright.sync_api import Locator, Page, expect

PASSWORD = "apfelstrudel"
ROWS = "table.list > tbody > tr:has(> td)"


def _log_in(page: Page, name: str) -> None:
    page.locator("[name=__login_name]").fill(name)
    page.locator("[name=__login_password]").fill(PASSWORD)
    page.keyboard.press("Enter")


def _follow(page: Page, link: str) -> None:
    page.get_by_role("link", name=link, exact=True).first.click()


def _column(page: Page, number: int) -> Locator:
    return page.locator(f"{ROWS} > td:nth-child({number})")


def _choose(page: Page, field: str, option: str) -> None:
    page.locator(f"select[name='{field}']").select_option(label=option)


def _expect_ids(page: Page, *ids: int) -> None:
    """In any order."""
    expect(page.locator(ROWS)).to_have_count(len(ids))
    assert sorted(map(int, _column(page, 1).all_inner_texts())) == sorted(ids)


def create_issue(page: Page, url: str) -> None:
    page.goto(url)
    _log_in(page, "anna")
    expect(page.get_by_text("Hallo, anna")).to_be_visible()
    _follow(page, "neuer Eintrag")
    page.locator("[name=title]").fill("Beamer im Besprechungsraum flackert")
    _choose(page, "priority", "Fehler (dringend)")
    _choose(page, "assignedto", "dieter")
    page.locator("[name=submit_button]").click()
    expect(page.locator(".ok-message")).to_contain_text(re.compile("7.*erstellt"))
    _follow(page, "alle anzeigen")
    row = page.locator(ROWS).filter(has_text="Beamer")
    expect(row.locator("xpath=preceding-sibling::tr[th][1]")).to_have_text("Fehler (dringend)")
    expect(row.locator("td").nth(4)).to_have_text("anna")
    expect(row.locator("td").nth(5)).to_have_text("dieter")


def resolve_issue(page: Page, url: str) -> None:
    page.goto(url)
    _log_in(page, "anna")
    expect(page.get_by_text("Hallo, anna")).to_be_visible()
    page.get_by_role("link", name="VPN").click()
    page.locator("[name='@note']").fill("Router getauscht, die Verbindung ist jetzt stabil.")
    _choose(page, "status", "erledigt")
    page.locator("[name=submit_button]").click()
    expect(page.locator(".ok-message")).to_be_visible()
    expect(page.locator("[name=status] option:checked")).to_have_text("erledigt")
    expect(page.locator("table.messages")).to_contain_text(re.compile("Kommentare.*anna.*Router getauscht", re.DOTALL))
    _follow(page, "alle anzeigen")
    _expect_ids(page, 1, 3, 4, 6)


def search_issues(page: Page, url: str) -> None:
    page.goto(url)
    _log_in(page, "bernd")
    expect(page.get_by_text("Hallo, bernd")).to_be_visible()
    page.locator("#search-text").fill("Drucker")
    page.keyboard.press("Enter")
    _expect_ids(page, 1, 5)
    _follow(page, "Suchen")
    form = page.locator("form[name=itemSynopsis]")
    _choose(page, "assignedto", "clara")
    form.get_by_role("button", name="Suchen").click()
    _expect_ids(page, 2, 4)
    expect(page.locator(f"{ROWS} > td:last-child")).to_have_text(["clara", "clara"])


def sort_issues(page: Page, url: str) -> None:
    page.goto(url)
    groups = page.locator("th.group")
    expect(groups.first).to_have_text("Fehler (KRITISCH)")
    expect(groups.last).to_have_text("Wunsch")
    _choose(page, "@group0", "- nichts -")
    _choose(page, "@sort0", "id")
    page.locator("[name='@sortdir0']").check()
    page.get_by_role("button", name="Aktualisieren").click()
    expect(_column(page, 1)).to_have_text(["6", "4", "3", "2", "1"])
    expect(groups).to_have_count(0)


def retire_user(page: Page, url: str) -> None:
    page.goto(url)
    _log_in(page, "anna")
    _follow(page, "Benutzerliste")
    expect(_column(page, 1)).to_have_text(["admin", "anonymous", "anna", "bernd", "clara", "dieter"])
    page.locator(ROWS).filter(has_text="clara").get_by_role("button", name="entfernen").click()
    expect(page.locator(".ok-message")).to_contain_text("gelöscht")
    expect(_column(page, 1)).to_have_text(["admin", "anonymous", "anna", "bernd", "dieter"])
    _follow(page, "abmelden")
    _log_in(page, "clara")
    expect(page.locator(".error-message")).to_contain_text("Ungültiger Benutzername")
