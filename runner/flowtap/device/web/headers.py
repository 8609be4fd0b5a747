"""Adding a flow's `extraHTTPHeaders` to its requests."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error

from flowtap.device.web.platform import WebSettings


class ExtraHeaders:
    """Those of the flow that one browser is running."""

    def __init__(self) -> None:
        self._interception: CDPSession | None = None

    async def apply(self, context: BrowserContext, settings: WebSettings) -> None:
        if self._interception:
            await self._interception.detach()
            self._interception = None
        headers = {name: str(value) for name, value in settings.headers.items()}
        if headers and settings.is_trusted_site:
            self._interception = await _intercept(context, headers, settings.is_trusted_site)
        elif headers:
            await context.set_extra_http_headers(headers)


async def _intercept(context: BrowserContext, headers: dict[str, str], is_trusted: Callable[[str], bool]) -> CDPSession:
    """Add headers for trusted sites only. One of Playwright's routes would keep them on a redirect to any site."""
    assert context.browser
    session, replaced = await context.browser.new_browser_cdp_session(), set(map(str.lower, headers))

    async def resume(event: dict[str, Any]) -> None:
        request, change = event["request"], {}
        if is_trusted(request["url"]):
            kept = {name: value for name, value in request["headers"].items() if name.lower() not in replaced}
            change["headers"] = [{"name": name, "value": value} for name, value in (kept | headers).items()]
        with suppress(Error):  # its page has closed
            await session.send("Fetch.continueRequest", {"requestId": event["requestId"], **change})

    session.on("Fetch.requestPaused", resume)
    await session.send("Fetch.enable")
    return session
