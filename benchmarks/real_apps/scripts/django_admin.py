"""The flows of Django's admin, for release 3.2."""

from playwright.sync_api import Page, expect

ADMIN_PASSWORD = "plum-Harbor-42"
NEW_PASSWORD = "quiet-Lantern-77"
NAMES = "#result_list tbody th"


def _log_in(page: Page, password: str) -> None:
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password:").fill(password)
    page.get_by_role("button", name="Log in").click()


def _start(page: Page, url: str, link: str) -> None:
    page.goto(f"{url}/admin/")
    _log_in(page, ADMIN_PASSWORD)
    page.get_by_role("link", name=link).click()


def _save(page: Page) -> None:
    page.get_by_role("button", name="Save", exact=True).click()


def add_group(page: Page, url: str) -> None:
    _start(page, url, "Groups")
    page.locator("#content").get_by_role("link", name="Add group").click()
    page.get_by_label("Name:").fill("Reviewers")
    page.keyboard.press("Enter")
    expect(page.locator(".messagelist")).to_contain_text("was added successfully")
    expect(page.locator(NAMES)).to_contain_text(["Reviewers"])


def add_user(page: Page, url: str) -> None:
    _start(page, url, "Users")
    page.locator("#content").get_by_role("link", name="Add user").click()
    page.get_by_label("Username").fill("farah")
    page.get_by_label("Password:").fill(NEW_PASSWORD)
    page.get_by_label("Password confirmation").fill("oops-typo")
    _save(page)
    expect(page.get_by_text("The two password fields didn’t match")).to_be_visible()
    page.get_by_label("Password:").fill(NEW_PASSWORD)
    page.get_by_label("Password confirmation").fill(NEW_PASSWORD)
    _save(page)
    page.locator(".breadcrumbs").get_by_role("link", name="Users").click()
    expect(page.get_by_role("row").filter(has_text="farah").get_by_alt_text("False")).to_be_visible()


def edit_user(page: Page, url: str) -> None:
    _start(page, url, "Users")
    page.get_by_role("link", name="bruno").click()
    page.get_by_label("Last name").fill("Novak")
    page.get_by_label("Email address").fill("b.novak@example.org")
    page.mouse.wheel(0, 600)
    _save(page)
    row = page.get_by_role("row").filter(has_text="bruno")
    expect(row.locator(".field-email")).to_have_text("b.novak@example.org")
    expect(row.locator(".field-first_name, .field-last_name")).to_have_text(["Bruno", "Novak"])


def delete_group(page: Page, url: str) -> None:
    _start(page, url, "Groups")
    page.get_by_role("link", name="Interns").click()
    page.get_by_role("link", name="Delete").click()
    expect(page.locator("#content")).to_contain_text('delete the group "Interns"')
    page.get_by_role("button", name="Yes, I’m sure").click()
    expect(page.locator(NAMES)).to_have_text(["Editors", "Support"])


def bulk_delete_users(page: Page, url: str) -> None:
    _start(page, url, "Users")
    for name in ("dmitri", "erin"):
        page.get_by_role("row").filter(has_text=name).get_by_role("checkbox").check()
    page.locator("select[name=action]").select_option(label="Delete selected users")
    page.get_by_role("button", name="Go", exact=True).click()
    page.get_by_role("button", name="Yes, I’m sure").click()
    expect(page.locator(".messagelist")).to_contain_text("deleted 2 users")
    expect(page.locator(NAMES)).to_have_text(["admin", "alice", "bruno", "carla"])


def search_users(page: Page, url: str) -> None:
    _start(page, url, "Users")
    page.locator("#searchbar").fill("Keller")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(NAMES)).to_have_text(["bruno", "erin"])
    expect(page.locator("#changelist-search")).to_contain_text("2 results (6 total)")


def filter_and_sort_users(page: Page, url: str) -> None:
    _start(page, url, "Users")
    page.locator("#changelist-filter").get_by_role("link", name="Yes").first.click()
    expect(page.locator(NAMES)).to_have_text(["admin", "alice", "carla"])
    page.get_by_role("link", name="Last name").click()
    expect(page.locator(NAMES)).to_contain_text(["carla", "alice"])


def change_password(page: Page, url: str) -> None:
    _start(page, url, "Change password")
    page.get_by_label("Old password").fill(ADMIN_PASSWORD)
    page.get_by_label("New password:").fill(NEW_PASSWORD)
    page.get_by_label("New password confirmation").fill(NEW_PASSWORD)
    page.get_by_role("button", name="Change my password").click()
    expect(page.get_by_text("Your password was changed")).to_be_visible()
    page.get_by_text("Log out").click()
    page.get_by_role("link", name="Log in again").click()
    _log_in(page, NEW_PASSWORD)
    expect(page.get_by_role("heading", name="Site administration")).to_be_visible()
