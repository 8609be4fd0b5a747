"""Setting and clearing a context's cookies."""

import json
from typing import Any

from playwright.async_api import Error, Page

from flowtap.actions import ClearCookies, SetCookies
from flowtap.errors import FlowError

_FIELDS = ("name", "value", "url", "domain", "path", "expires", "httpOnly", "secure", "sameSite")


def cookies_from(listed: Any) -> list[Any]:
    """Cookies in Puppeteer's form, as Playwright takes them. Raises TypeError or AttributeError for other data."""
    cookies = [{name: each[name] for name in _FIELDS if each.get(name) is not None} for each in listed]
    return [each if "url" in each else {"path": "/", **each} for each in cookies]


async def change_cookies(page: Page, action: SetCookies | ClearCookies) -> None:
    if isinstance(action, ClearCookies):
        name, domain, path = (each or None for each in (action.name, action.domain, action.path))
        await page.context.clear_cookies(name=name, domain=domain, path=path)
        return
    try:
        await page.context.add_cookies(_parsed(action.cookies.strip(), action.url or page.url))
    except (Error, ValueError, TypeError, AttributeError, KeyError):  # their messages may quote a cookie
        raise FlowError(
            'the cookies were refused: give a JSON list, or "name=value; ..." with a page open or a url'
        ) from None


def _parsed(text: str, url: str) -> list[Any]:
    if text.startswith(("[", "{")):
        data = json.loads(text)
        listed = data["cookies"] if isinstance(data, dict) else data  # Playwright's storage state
    else:
        pairs = (pair.strip().split("=", 1) for pair in text.split(";") if pair.strip())
        listed = [{"name": name, "value": value} for name, value in pairs]
    site = "/".join(url.split("/")[:3])
    return cookies_from(each if "domain" in each else {"url": site, **each, "path": None} for each in listed)
