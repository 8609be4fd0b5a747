"""Starting Chromium, and calling Playwright from any thread."""

import asyncio
import json
import math
import os
import shutil
import threading
import time
from collections.abc import Coroutine
from contextlib import suppress
from difflib import get_close_matches
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Error, Page, Playwright, async_playwright

from flowtap.device.web.cookies import cookies_from
from flowtap.device.web.headers import ExtraHeaders
from flowtap.device.web.own_page import OwnPage
from flowtap.device.web.platform import WebSettings
from flowtap.errors import DeviceError, FlowError, FlowtapError
from flowtap.screen.element_text import quoted
from flowtap.stop import Stop

T = TypeVar("T")

CALL_LIMIT_S = 60
_CLOSE_LIMIT_S = 10
_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
_FEATURES_OFF = (
    # Chrome draws parts of its own window as pages, which doubles the cost of each new context.
    *("InitialWebUI", "PreloadTopChromeWebUI", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIReloadButton"),
    # Only the last such switch counts, so those that Playwright relies on are named again.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect", "DestroyProfileOnBrowserClose"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "ThirdPartyStoragePartitioning"),
    *("AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    *("PreconnectToSearch", "SuppressFullscreenFromUnfocusedView", "TcpPortRandomizationWin"),
)
DISABLED_FEATURES = f"--disable-features={','.join(_FEATURES_OFF)}"
_SCRIPTS = ("answers.js", "activity.js", "semantics.js", "wording.js", "exposure.js", "tree.js", "input.js")


class Browser:
    """One Chromium. Playwright runs on a thread of its own, where it hears the page's events at any time."""

    def __init__(self, settings: WebSettings, stop: Stop) -> None:
        self._settings, self._stop = settings, stop
        self._own = None if settings.page is None else OwnPage(settings.page)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="browser", daemon=True).start()
        self._playwright: Playwright | None = None
        self._headers = ExtraHeaders()
        try:
            self.call(self._start())
        except BaseException:
            self.close()
            raise
        self.version = self._browser.version

    def suits(self, settings: WebSettings) -> bool:
        """Whether this browser was started as these settings would start one."""
        names = ("browser", "arguments", "endpoint", "headed", "keep_window", "page")
        return self._browser.is_connected() and all(getattr(settings, n) == getattr(self._settings, n) for n in names)

    def call(self, work: Coroutine[Any, Any, T], limit_s: float = CALL_LIMIT_S, stop: Stop | None = None) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        stop, deadline = stop or self._stop, time.monotonic() + limit_s
        try:
            while self._own and not future.done() and time.monotonic() < deadline and self._own.take_turn():
                stop.check()
            if not stop.wait_for(future, deadline - time.monotonic()):
                raise DeviceError(f"the browser did not answer within {limit_s:g} s")
            return future.result()
        except Error as error:
            raise DeviceError(f"the browser failed: {first_line(error)}", log=error.message) from None
        finally:
            future.cancel()

    def finish(self, work: Coroutine[Any, Any, Any], limit_s: float = _CLOSE_LIMIT_S) -> None:
        """Clean up, also after a stop or a crash."""
        with suppress(FlowtapError):
            self.call(work, limit_s, Stop())

    async def new_context(self, settings: WebSettings) -> BrowserContext:
        """A context with nothing stored. In a Chrome that was running, it is the user's own, with their logins."""
        cookies = _cookies_in(settings.cookies) if settings.cookies else []
        if settings.endpoint:
            context = self._browser.contexts[0]
        else:
            context = await self._browser.new_context(**self._context_options(settings))
        await context.add_init_script(_page_script())
        await self._headers.apply(context, settings)
        try:
            await context.add_cookies(cookies) if cookies else None
        except Error as error:
            raise FlowError(f"{settings.cookies}: a cookie was refused: {first_line(error)}") from None
        return context

    async def own_page(self) -> Page | None:
        """The page that the user has given, if any, made ready to be read."""
        if self._own is None:
            return None
        page, script = await self._own.found_in(self._browser), _page_script()
        await page.context.add_init_script(script)
        for frame in page.frames:
            with suppress(Error):  # it is being left, and the next page gets the script anyway
                await frame.evaluate(f"() => {{ {script} }}")
        return page

    def wait_until_closed(self, page: Page) -> None:
        """Leave the window to the user, until they close it or stop the run."""
        with suppress(FlowtapError):
            self.call(page.wait_for_event("close", timeout=0), math.inf)

    def close(self) -> None:
        if self._playwright:
            self.finish(self._playwright.stop())  # which ends the browser too, unless it was running before
        self._loop.call_soon_threadsafe(self._loop.stop)
        if self._own:
            self._own.release()

    async def _start(self) -> None:
        settings = self._settings
        self._playwright = await async_playwright().start()
        chromium = self._playwright.chromium
        if self._own:
            self._browser = await chromium.connect(self._own.endpoint)
            return
        if settings.endpoint:
            self._browser = await chromium.connect_over_cdp(settings.endpoint)
            return
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # as which Chromium refuses its sandbox
        try:
            self._browser = await chromium.launch(
                executable_path=_program(settings.browser, chromium.executable_path),
                headless=not (settings.headed or settings.keep_window),
                args=[
                    "--disable-smooth-scrolling",
                    DISABLED_FEATURES,
                    *settings.arguments,
                ],
                chromium_sandbox=not is_root,
                handle_sigint=False,
            )
        except Error as error:
            advice = ""
            if "sandbox" in error.message.partition("Browser logs:")[2].partition("<launching>")[0].lower():
                advice = ". This system does not allow its sandbox; in a container, set chromeArgs: [--no-sandbox]"
            raise DeviceError(f"cannot start the browser: {first_line(error)}{advice}", log=error.message) from None

    def _context_options(self, settings: WebSettings) -> dict[str, Any]:
        assert self._playwright
        devices = self._playwright.devices
        if settings.emulated and settings.emulated not in devices:
            nearest = ", ".join(get_close_matches(settings.emulated, devices, cutoff=0))
            raise FlowError(
                f"device: {quoted(settings.emulated)} is not one of Playwright's device names, such as {nearest}"
            )
        device = dict(devices[settings.emulated]) if settings.emulated else {}
        device.pop("default_browser_type", None)
        size = device.get("viewport", {"width": 1440, "height": 800})
        given = {"device_scale_factor": settings.scale, "user_agent": settings.user_agent}
        return {
            **device,
            **{name: value for name, value in given.items() if value},
            "viewport": {"width": settings.width or size["width"], "height": settings.height or size["height"]},
            "locale": settings.locale,
            "ignore_https_errors": settings.insecure_certificates,
        }


def first_line(error: Error) -> str:
    """Playwright's message, without the name of its method and its call log."""
    line = error.message.strip().partition("\n")[0]
    method, colon, rest = line.partition(": ")
    return rest if colon and "." in method and " " not in method else line


def _program(chosen: str | None, playwrights_own: str) -> str:
    if found := next(filter(None, map(shutil.which, [chosen] if chosen else [*_PROGRAMS, playwrights_own])), None):
        return found
    if chosen:
        raise DeviceError(f"browserPath: {chosen} is not a program")
    raise DeviceError("found no Chromium or Chrome. Install one with: python -m playwright install chromium")


def _page_script() -> str:
    folder = resources.files("flowtap.device.web") / "page"
    body = "\n".join((folder / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    return f'if (!window[Symbol.for("flowtap")]) (() => {{\n{body}\n}})();'


def _cookies_in(path: Path) -> list[Any]:
    """The cookies of a file in Puppeteer's form."""
    try:
        return cookies_from(json.loads(path.read_bytes()))
    except OSError as error:
        raise FlowError(f"cookie: cannot read {path}: {error.strerror}") from None
    except (ValueError, TypeError, AttributeError):
        raise FlowError(f"cookie: {path} must be a JSON list of cookies") from None
