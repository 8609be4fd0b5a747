"""Driving a page that the user opened with Playwright's synchronous API.

That API belongs to the user's thread, so the driver joins the same browser as a second client.
"""

import threading
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, Error, Page

from flowtap.errors import DeviceError, FlowError

_TURN_MS = 5
_joined: dict[object, list["OwnPage"]] = {}  # by browser, which takes other clients at one address only


class OwnPage:
    def __init__(self, page: Any) -> None:
        from playwright.sync_api import Page as SyncPage

        if not isinstance(page, SyncPage):
            raise FlowError(
                f"page must be a Page of playwright.sync_api, not {type(page).__module__}.{type(page).__name__}"
            )
        self._page, self._thread = page, threading.get_ident()
        self._browser: Any = page.context.browser
        if self._browser is None or self._browser.browser_type.name != "chromium":
            raise FlowError("page must be in Chromium or Chrome")
        try:
            session = page.context.new_cdp_session(page)
            self._target = session.send("Target.getTargetInfo")["targetInfo"]["targetId"]
            session.detach()
            others = _joined.get(self._browser)
            self.endpoint: str = others[0].endpoint if others else self._browser.bind("flowtap")["endpoint"]
        except Error as error:
            raise DeviceError(f"cannot join the page's browser: {error.message}") from None
        _joined.setdefault(self._browser, []).append(self)

    def take_turn(self) -> bool:
        """Let the user's own handlers run, such as a route's, since the page may be waiting for one."""
        if threading.get_ident() != self._thread or self._page.is_closed():
            return False
        with suppress(Error):
            self._page.wait_for_timeout(_TURN_MS)
            return True
        return False

    async def found_in(self, browser: Browser) -> Page:
        for page in (page for context in browser.contexts for page in context.pages):
            session = await page.context.new_cdp_session(page)
            target = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
            await session.detach()
            if target == self._target:
                return page
        raise DeviceError("the page has been closed")

    def release(self) -> None:
        _joined[self._browser].remove(self)
        if not _joined[self._browser]:
            del _joined[self._browser]
            with suppress(Error):
                self._browser.unbind()
