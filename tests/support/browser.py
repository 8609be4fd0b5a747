"""A page in Chromium, which may log no error and may fetch only from where it came.

with open_page(folder / "report.html", width=390, dark=True) as page:
    page.get_by_role("link", name="login").click()

Starting Chromium takes a second. To share one: `with open_browser() as browser: open_page(..., browser=browser)`.
"""

from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from flowtap.device.web.browser import DISABLED_FEATURES
from support.programs import light_browser

_PATIENCE_MS = 60_000


@contextmanager
def open_browser():
    program = light_browser()
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[DISABLED_FEATURES])
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def open_page(target, *, width=1280, height=800, dark=False, browser=None, expected_errors=()):
    """`target` is a path or a URL. A console error that holds one of the `expected_errors` is let through."""
    url = target.resolve().as_uri() if isinstance(target, Path) else target
    trouble = []

    def on_console(message):
        if message.type == "error" and not any(text in message.text for text in expected_errors):
            trouble.append(f"console error: {message.text}")

    def is_foreign(address):
        parts = urlsplit(address)
        return parts.scheme not in ("data", "blob") and parts.netloc != urlsplit(url).netloc

    def refuse(route):
        trouble.append(f"network request: {route.request.url}")
        route.abort()

    with ExitStack() as stack:
        browser = browser or stack.enter_context(open_browser())
        viewport = {"width": width, "height": height}
        context = browser.new_context(
            viewport=viewport, color_scheme="dark" if dark else "light", reduced_motion="reduce"
        )
        stack.callback(context.close)
        context.set_default_timeout(_PATIENCE_MS)
        context.route(is_foreign, refuse)
        page = context.new_page()
        page.on("console", on_console)
        page.on("pageerror", lambda error: trouble.append(f"uncaught: {error}"))
        page.on("dialog", lambda dialog: (trouble.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.goto(url)
        try:
            yield page
        finally:
            assert not trouble, trouble
