"""The flows of I Hate Money, for release 4.1."""

import re

from playwright.sync_api import Locator, Page, expect

PROJECT_CODE = "tarte-aux-pommes"
BILLS = "#bill_table tbody tr"


def _log_in(page: Page, url: str, code: str = PROJECT_CODE) -> None:
    page.goto(f"{url}/")
    form = page.locator("#authentication-form")
    form.locator("[name=id]").fill("coloc")
    form.locator("[name=password]").fill(code)
    form.get_by_role("button", name="Se connecter").click()


def _bill(page: Page, what: str) -> Locator:
    return page.locator(BILLS).filter(has_text=what)


def _balance(page: Page, member: str) -> Locator:
    return page.locator(".balance tr").filter(has_text=member).locator(".balance-value")


def _open_bill_form(page: Page) -> None:
    # The button needs the page's scripts to open a dialog. Before they load it is a plain link.
    page.wait_for_url("**/coloc/")
    page.locator("#new-bill").get_by_text("Nouvelle facture").click()
    expect(page.locator("#bill-form")).to_be_visible()


def _fill_bill(page: Page, what: str, payer: str, amount: str) -> None:
    _open_bill_form(page)
    page.get_by_label("Quoi").fill(what)
    page.locator("#payer").select_option(label=payer)
    page.locator("#amount").fill(amount)


def _submit(page: Page) -> None:
    page.get_by_role("button", name="Valider", exact=True).click()


def log_in(page: Page, url: str) -> None:
    _log_in(page, url, "mauvais-code")
    expect(page.get_by_text("n’est pas correct")).to_be_visible()
    page.get_by_label("Code d’accès").fill(PROJECT_CODE)
    page.keyboard.press("Enter")
    expect(page.locator(BILLS)).to_contain_text(["Internet", "Électricité", "Courses"])


def add_bill(page: Page, url: str) -> None:
    _log_in(page, url)
    _fill_bill(page, "Pizzas", "Bastien", "48")
    _submit(page)
    expect(page.locator(".flash")).to_contain_text("La facture a bien été ajoutée")
    expect(_bill(page, "Pizzas").get_by_role("cell")).to_contain_text(["Bastien", "Pizzas", "48"])


def split_bill(page: Page, url: str) -> None:
    _log_in(page, url)
    _fill_bill(page, "Cinéma", "Chloé", "24")
    page.get_by_role("checkbox", name="Amélie").uncheck()
    page.get_by_role("checkbox", name="Bastien").uncheck()
    _submit(page)
    expect(_bill(page, "Cinéma").get_by_role("cell").nth(3)).to_have_text(
        re.compile(r"^\s*(Chloé, Denis|Denis, Chloé)\s*$")
    )
    expect(_balance(page, "Denis")).to_contain_text("-12")


def edit_bill(page: Page, url: str) -> None:
    _log_in(page, url)
    _bill(page, "Internet").get_by_title("éditer").click()
    page.locator("#amount").fill("60")
    _submit(page)
    expect(_bill(page, "Internet")).to_have_count(1)
    expect(_bill(page, "Internet")).to_contain_text(re.compile(r"60[.,]00"))
    expect(_balance(page, "Chloé")).to_contain_text("-15")


def delete_bill(page: Page, url: str) -> None:
    _log_in(page, url)
    _bill(page, "Électricité").get_by_title("supprimer").click()
    expect(page.locator(".flash")).to_contain_text("La facture a été supprimée")
    expect(page.locator(BILLS)).to_have_text([re.compile("Internet"), re.compile("Courses")])


def add_member(page: Page, url: str) -> None:
    _log_in(page, url)
    page.get_by_placeholder("Ajouter un⋅e participant⋅e").fill("Élodie")
    page.get_by_role("button", name="Ajouter", exact=True).click()
    expect(_balance(page, "Élodie")).to_have_text(re.compile(r"^\s*0[.,]00\s*$"))
    _open_bill_form(page)
    expect(page.get_by_role("checkbox", name="Élodie")).to_be_checked()


def settle_up(page: Page, url: str) -> None:
    _log_in(page, url)
    page.get_by_role("link", name="Remboursements").click()
    expect(_bill(page, "Bastien").get_by_role("cell")).to_contain_text(["Bastien", "Amélie", "20"])
    expect(_bill(page, "Chloé").get_by_role("cell")).to_contain_text(["Chloé", "Amélie", "35"])
    page.get_by_role("link", name="Statistiques").click()
    expect(_bill(page, "Amélie").get_by_role("cell")).to_contain_text(["120", "65"])
