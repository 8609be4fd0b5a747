"""The driver for web pages."""

import asyncio
import base64
import io
import json
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

from playwright.async_api import Error

from flowtap.actions import AppAction, ClearCookies, Launch, SetCookies, TypingMode
from flowtap.device.deadlines import attempts
from flowtap.device.web import pointer, text_input
from flowtap.device.web.browser import CALL_LIMIT_S, Browser, first_line
from flowtap.device.web.cookies import change_cookies
from flowtap.device.web.platform import KEY_NAMES, Web, WebSettings
from flowtap.device.web.prompts import Answer
from flowtap.device.web.reader import PACKAGE, PageReader
from flowtap.device.web.server import FolderServer
from flowtap.device.web.tabs import LOAD_LIMIT_S, Tabs, load_error
from flowtap.driver import DeviceInfo, Driver, Gesture, Node, Press, Screen, StepFailed
from flowtap.errors import DeviceError, FlowError
from flowtap.screen.element_text import quoted
from flowtap.stop import Stop

T = TypeVar("T")

_NAVIGATION: dict[str, Any] = {"wait_until": "commit", "timeout": LOAD_LIMIT_S * 1000}
_NOW = "(d => [d.getFullYear(), d.getMonth() + 1, d.getDate(), d.getHours(), d.getMinutes(), d.getSeconds()])(new Date)"
_CAPTURE_S = (1, 5, 15)
_CHANGE_S = 2
_KEY_S = 0.1  # the most that one typed character may take


class WebDriver(Driver):
    platform = Web.name
    touch_slop_dp = 0

    def __init__(self, settings: WebSettings, stop: Stop) -> None:
        self._settings, self._stop, self._browser = settings, stop, Browser(settings, stop)
        self._servers: dict[Path, FolderServer] = {}  # kept, so that a shared context stays on one origin
        self._open: tuple[Tabs, PageReader] | None = None
        self._has_opened = False
        self._screen: Screen | None = None
        self._last_read = threading.local()  # screenshots read the page too, on threads of their own
        self._capturing = asyncio.Lock()

    def start_over(self, settings: WebSettings) -> bool:
        """Get ready for another flow. Returns False if that takes another browser."""
        if not self._browser.suits(settings):
            return False
        if self._open and not (settings.shared_context and self._open[0].is_usable):
            self._browser.finish(self._open[0].close())
            self._open = None
        if self._open:
            self._open[0].settings = settings
            self._open[0].log.clear()
        self._settings, self._has_opened = settings, False
        return True

    def info(self) -> DeviceInfo:
        settings = self._settings
        model = ", ".join(filter(None, [f"Chromium {self._browser.version}", settings.emulated]))
        return DeviceInfo(serial=settings.serial or "browser", model=model, locale=settings.locale)

    def now(self) -> datetime:
        if not self._open or not self._open[0].pages or self._open[0].prompt:
            return datetime.now()
        return datetime(*self._browser.call(self._evaluate(self._tabs, _NOW)))

    def read(self) -> Screen:
        window, self._last_read.was_still = self._browser.call(self._reader.read())
        screen = self._screen  # the same one keeps all that has been worked out about it
        self._screen = screen = screen if screen and screen.windows[0] is window else Screen([window])
        return screen

    def reads_when_idle(self) -> bool:
        return bool(getattr(self._last_read, "was_still", False))

    def has_mouse(self) -> bool:
        return not self._settings.emulated

    def screenshot(self) -> bytes:
        from PIL import Image

        tabs, size = self._tabs, self._reader.size
        image = self._browser.call(self._capture(tabs))
        if prompt := tabs.prompt:
            return prompt.picture(size)
        picture = Image.open(io.BytesIO(image)) if image else Image.new("RGB", size, "white")
        if image and picture.size == size:
            return image
        picture.resize(size, Image.Resampling.BILINEAR).save(resized := io.BytesIO(), "JPEG", quality=85)
        return resized.getvalue()

    def touch(self, gesture: Gesture) -> None:
        tabs = self._tabs
        if tabs.prompt is None:
            duration_s = getattr(gesture, "hold_ms", getattr(gesture, "duration_ms", 0)) / 1000
            self._act(lambda: pointer.perform(tabs, gesture, bool(self._settings.emulated)), duration_s)
        elif isinstance(gesture, Press) and (answer := tabs.prompt.answer_at(gesture.point, self._reader.size)):
            self._answer(answer)

    def reveal(self, node: Node) -> bool:
        self._act(lambda: self._reader.call_on(node, "reveal"))
        return True

    def focus(self, node: Node) -> bool:
        self._act(lambda: self._reader.call_on(node, "focus"))
        return True

    def type_text(self, text: str, mode: TypingMode, delay_ms: int | None = None) -> bool:
        tabs, delay_ms = self._tabs, self._settings.type_delay_ms if delay_ms is None else delay_ms
        if prompt := tabs.prompt:
            if prompt.typed is None:
                raise StepFailed("a dialog is open, and it has no field")
            prompt.typed = (prompt.typed if mode == "append" else "") + text
            return True
        duration_s = len(text) * (_KEY_S + delay_ms / 1000)
        return bool(self._act(lambda: text_input.type_text(tabs.page, text, mode, delay_ms), duration_s))

    def press(self, key: str) -> None:
        tabs = self._tabs
        if tabs.prompt:
            if key not in ("enter", "escape", "back"):
                raise StepFailed(f"a dialog is open, and takes no keys: {quoted(tabs.prompt.message)}")
            self._answer(list(tabs.prompt.buttons.values())[0 if key == "enter" else -1])
        elif key in Web.button_steps.values():
            self._act(lambda: self._traverse(tabs, key))
        elif all(name in KEY_NAMES for name in key.split("+")):
            self._act(lambda: tabs.page.keyboard.press("+".join(KEY_NAMES[name] for name in key.split("+"))))
        else:
            raise FlowError(f"a browser has no key {quoted(key)}")

    def manage(self, action: AppAction) -> str:
        if not isinstance(action, Launch):
            raise FlowError("a browser has no apps to stop, install or prepare")
        tabs, url = self._tabs, self._address(action.app)
        if tabs.prompt:
            self._answer(list(tabs.prompt.buttons.values())[-1])
        is_opening, self._has_opened = not self._has_opened, True
        self._act(lambda: self._open_page(tabs, url, is_opening))
        return PACKAGE

    def evaluate(self, script: str) -> Any:
        tabs = self._tabs
        if tabs.prompt:
            raise StepFailed(f"a dialog is open, so no script can run: {quoted(tabs.prompt.message)}")
        return self._act(lambda: self._evaluate(tabs, script))

    def offer_files(self, files: Sequence[Path], folder: Path | None) -> bool:
        tabs = self._tabs
        choosing, tabs.choosing, tabs.files, tabs.folder = tabs.choosing, None, files, folder
        if choosing:
            self._browser.call(self._files_taken(choosing))
        return choosing is not None

    def save_state(self, name: str, app: str) -> tuple[Tabs, str | None]:
        return self._tabs, self._tabs.emulation.values.get(name)

    def set_state(self, name: str, value: str, app: str) -> None:
        tabs = self._tabs
        if tabs.prompt:
            raise StepFailed(f"a dialog is open, so {name} cannot be set: {quoted(tabs.prompt.message)}")
        self._act(lambda: tabs.emulation.set(name, value, tabs.pages))
        for _ in attempts(_CHANGE_S, self._stop):
            if (now := self._act(lambda: tabs.emulation.reading(name, tabs.page))) == value:
                return
        raise DeviceError(f"the browser did not set {name} to {value}, and the page still has {now}")

    def restore_state(self, name: str, saved: tuple[Tabs, str | None]) -> None:
        tabs, value = saved
        if self._open and self._open[0] is tabs:  # any other context has been closed
            self._browser.finish(tabs.unless_prompted(tabs.emulation.set(name, value, tabs.pages)))

    def change_cookies(self, action: SetCookies | ClearCookies) -> None:
        self._browser.call(change_cookies(self._tabs.page, action))

    def take_toast(self) -> str | None:
        name, self._tabs.download = self._tabs.download, None
        return name and f"Downloaded {name}"

    def silent_server(self) -> str:
        return self._open[0].silent_server if self._open else ""

    def diagnose(self, package: str) -> tuple[str, str]:
        return "", "\n".join(self._tabs.log)

    def close(self) -> None:
        if self._open and self._settings.keep_window and self._open[0].pages:
            self._browser.wait_until_closed(self._open[0].pages[-1])
        elif self._open and self._settings.endpoint:
            self._browser.finish(self._open[0].close())
        self._browser.close()
        for server in self._servers.values():
            server.close()

    @property
    def _tabs(self) -> Tabs:
        return self._opened()[0]

    @property
    def _reader(self) -> PageReader:
        return self._opened()[1]

    def _opened(self) -> tuple[Tabs, PageReader]:
        async def new_tabs() -> Tabs:
            own = await self._browser.own_page()
            tabs = Tabs(own.context if own else await self._browser.new_context(self._settings), self._settings)
            await tabs.open(own)
            return tabs

        if self._open is None:
            tabs = self._browser.call(new_tabs())
            self._open = tabs, PageReader(tabs)
        return self._open

    def _act(self, work: Callable[[], Coroutine[Any, Any, T]], duration_s: float = 0) -> T | None:
        async def timed() -> T | None:
            async with self._capturing:  # a picture that was asked for first shows the page before this input
                tabs.acted_at = time.monotonic()
            return await tabs.unless_prompted(work(), duration_s)

        tabs = self._tabs
        return self._browser.call(timed(), CALL_LIMIT_S + duration_s)

    def _answer(self, answer: Answer) -> None:
        async def give() -> None:
            tabs.acted_at = time.monotonic()
            tabs.answered()
            await answer()

        tabs = self._tabs
        self._browser.call(give())

    def _address(self, written: str) -> str:
        """The URL to open. A model may ask for one too, so only the flow's own may lead outside the web."""
        settings, scheme = self._settings, urlsplit(written).scheme
        if scheme in ("http", "https") or (written == settings.url and scheme in ("file", "about", "data")):
            return written
        if written.startswith(("./", "../")) and settings.url and written != settings.url:
            return self._address(urljoin(self._address(settings.url), written))
        if settings.serve and not scheme and (written == settings.url or written.startswith("/")):
            if settings.serve not in self._servers:
                self._servers[settings.serve] = FolderServer(settings.serve)
            return f"{self._servers[settings.serve].origin}/{written.removeprefix('./').lstrip('/')}"
        if written.startswith("/") and self._tabs.pages and self._tabs.pages[-1].url.startswith("http"):
            return urljoin(self._tabs.pages[-1].url, written)
        raise StepFailed(f"{quoted(written)} is not a web address, which begins with http:// or https://", blame="flow")

    async def _open_page(self, tabs: Tabs, url: str, is_opening: bool) -> None:
        try:
            response = await tabs.page.goto(url, **_NAVIGATION)
        except Error as error:
            if "Download is starting" in error.message:
                return
            raise load_error(first_line(error)) from None
        # Later in a flow, a missing page may be the very thing under test.
        if response and (response.status >= 500 or (is_opening and response.status == 404)):
            raise StepFailed(f"the page did not load: {response.status} {response.status_text} at {url}")
        if is_opening and tabs.settings.network_idle.get("continueOnNetworkIdleError", "").lower() == "false":
            await self._reader.read()
            if tabs.is_loading:
                raise StepFailed(f"the network was not idle {tabs.idle_s:g} s after the page loaded")

    async def _traverse(self, tabs: Tabs, key: str) -> None:
        page = tabs.page
        history = await (await tabs.session()).send("Page.getNavigationHistory")
        earlier = [entry for entry in history["entries"][: history["currentIndex"]] if entry["url"] != "about:blank"]
        if key == "back" and not earlier and len(tabs.pages) > 1:
            return await page.close()  # a new tab has no past but the one that opened it
        if key == "back" and not earlier:
            raise StepFailed("there is no page to go back to")
        if key == "forward" and history["currentIndex"] + 1 == len(history["entries"]):
            raise StepFailed("there is no page to go forward to")
        address = history["entries"][history["currentIndex"] + {"back": -1, "forward": 1, "reload": 0}[key]]["url"]
        try:
            await {"back": page.go_back, "forward": page.go_forward, "reload": page.reload}[key](**_NAVIGATION)
        except Error as error:
            raise load_error(f"{first_line(error)} at {address}") from None
        return None

    async def _evaluate(self, tabs: Tabs, script: str) -> Any:
        session = await tabs.session()
        reply = await session.send(
            "Runtime.evaluate", {"expression": script, "awaitPromise": True, "userGesture": True}
        )
        if details := reply.get("exceptionDetails"):
            thrown = details.get("exception", {})
            message = str(thrown.get("description") or thrown.get("value") or details["text"])
            error = (
                FlowError if thrown.get("className") == "SyntaxError" and "stackTrace" not in details else StepFailed
            )
            raise error(f"the script threw {message.splitlines()[0]}", log=message)
        if "objectId" not in reply["result"]:
            return reply["result"].get("value")
        as_json = {"functionDeclaration": "function () { return JSON.stringify(this) }", **reply["result"]}
        result = (await session.send("Runtime.callFunctionOn", as_json))["result"]
        return json.loads(result.get("value", "null"))

    async def _files_taken(self, choosing: Awaitable[None]) -> None:
        try:
            await choosing
        except Error as error:
            raise StepFailed(f"the file chooser refused the files: {first_line(error)}", blame="flow") from None

    async def _capture(self, tabs: Tabs) -> bytes | None:
        """The viewport. None if it has nothing to show, or a dialog is over it."""
        options = {"format": "jpeg", "quality": 85, "optimizeForSpeed": True}
        async with self._capturing:
            for patience_s in _CAPTURE_S:
                if tabs.prompt or tabs.page.url == "about:blank":
                    return None
                try:
                    async with asyncio.timeout(patience_s):
                        session = await tabs.session()
                        if reply := await tabs.unless_prompted(session.send("Page.captureScreenshot", options)):
                            return base64.b64decode(reply["data"])
                except TimeoutError:  # a capture that a navigation overtakes is never answered
                    continue
                except Error as error:
                    if "Unable to capture" not in error.message:
                        raise
                    await asyncio.sleep(patience_s / 10)  # a new page has yet to draw its first frame
        raise DeviceError("the browser gave no screenshot")
