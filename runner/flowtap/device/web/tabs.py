"""A flow's tabs, and what the browser reports of them: requests, dialogs, downloads, errors and crashes."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from playwright.async_api import (
    BrowserContext,
    CDPSession,
    ConsoleMessage,
    Dialog,
    Download,
    Error,
    FileChooser,
    Frame,
    Page,
    Request,
    Response,
)

from flowtap.device.web.emulation import Emulation
from flowtap.device.web.platform import WebSettings
from flowtap.device.web.prompts import Prompt
from flowtap.errors import CouldNotTell, DeviceError, FlowtapError, StepFailed
from flowtap.formatting import clipped

T = TypeVar("T")

LOAD_LIMIT_S = 30
_IDLE_MS = 2000
_SLOWEST_REQUEST_S = 15  # after that it is a stream or a long poll
_AWAITED = ("document", "xhr", "fetch", "script", "stylesheet")
_LOG_LINES = 60
_LONGEST_LINE = 2000
_POLL_S = 0.005
_NO_SERVER = re.compile(r"net::ERR_(CONNECTION_(REFUSED|TIMED_OUT)|NAME_\w+|ADDRESS_UNREACHABLE|(PROXY|TUNNEL)_\w+)")


def load_error(reason: str) -> FlowtapError:
    """The error for a page that did not arrive. Where no server answered, nothing is known about the app."""
    if _NO_SERVER.search(reason):
        return CouldNotTell(f"no server answered: {reason}; start it, or check the address")
    return StepFailed(f"the page did not load: {reason}")


def _server_of(url: str) -> str:
    return "/".join(url.split("/")[:3])


class Tabs:
    """Lives on the browser's thread."""

    def __init__(self, context: BrowserContext, settings: WebSettings) -> None:
        self.context, self.settings = context, settings
        self.pages: list[Page] = []  # the last is in front
        self.opened: list[Page] = []
        self.prompt: Prompt | None = None
        self.files: Sequence[Path] = ()  # for the next file chooser
        self.folder: Path | None = None  # from which a planner may choose instead
        self.choosing: asyncio.Future[None] | None = None  # set once a chooser has been given `files`
        self.download: str | None = None
        self.log: deque[str] = deque(maxlen=_LOG_LINES)
        self.events = 0  # grows whenever the page may have changed
        self.acted_at = time.monotonic()
        self._requests: dict[Request, float] = {}  # in flight, and when each began
        self._failed_load = ""
        self.silent_server = ""  # the page's own, from a request that nobody answered until the next answer
        self._crashed: set[Page] = set()
        self._expected_tabs = 0
        self._prompted = asyncio.Event()
        self._sessions: dict[Page, asyncio.Future[CDPSession]] = {}
        self._background: set[asyncio.Future[Any]] = set()
        self.emulation = Emulation(context, settings, lambda page: self._sessions[page])

    async def open(self, page: Page | None = None) -> None:
        page = page or await self.context.new_page()
        self.pages.append(page)
        await self._watch(page)

    @property
    def page(self) -> Page:
        browser = self.context.browser
        if browser and not browser.is_connected():
            raise DeviceError("the browser has closed")
        if not self.pages:
            raise StepFailed("the page closed itself, and no other tab is open")
        if self.pages[-1] in self._crashed:
            raise StepFailed("the page crashed", log="\n".join(self.log))
        return self.pages[-1]

    @property
    def idle_s(self) -> float:
        return float(self.settings.network_idle.get("timeout", _IDLE_MS)) / 1000

    @property
    def is_loading(self) -> bool:
        """Whether a request that followed the last input is still in flight."""
        return bool(self._caused_requests())

    @property
    def is_writing(self) -> bool:
        """Whether one of them asks the server for a change, which it may yet refuse."""
        return any(request.method != "GET" for request in self._caused_requests())

    @property
    def is_usable(self) -> bool:
        return bool(self.pages) and self.pages[-1] not in self._crashed

    async def session(self) -> CDPSession:
        return await self._sessions[self.page]

    async def idle(self) -> None:
        """Wait for a navigation to arrive, and for the requests that the last input caused."""
        while not self.prompt:
            waited_s = time.monotonic() - self.acted_at
            navigation = next((each for each in self._requests if self._is_navigation(each)), None)
            if navigation and time.monotonic() - self._requests[navigation] > LOAD_LIMIT_S:
                raise StepFailed(f"{navigation.url} did not load within {LOAD_LIMIT_S} s")
            awaits_tab = self._expected_tabs > 0 and waited_s < LOAD_LIMIT_S / 6
            if not (navigation or awaits_tab or (self.is_loading and waited_s < self.idle_s)):
                break
            await asyncio.sleep(_POLL_S)
        if self.page.url.startswith("chrome-error:"):
            raise load_error(self._failed_load or self.page.url)

    async def unless_prompted(self, work: Awaitable[T], duration_s: float = 0) -> T | None:
        """Await a call on the page. A dialog holds every call up until it is answered, so that gives None."""
        page, task = self.page, self._in_background(work)
        prompted: asyncio.Future[Any] = asyncio.ensure_future(self._prompted.wait())
        try:
            limit_s = LOAD_LIMIT_S + 5 + duration_s
            await asyncio.wait([task, prompted], timeout=limit_s, return_when=asyncio.FIRST_COMPLETED)
        finally:
            prompted.cancel()
        if task.done():
            has_ended = page.is_closed() or page in self._crashed  # which the next reading will report
            return None if task.exception() and has_ended else task.result()
        if not self._prompted.is_set():
            raise StepFailed("the page stopped responding", log="\n".join(self.log))
        return None

    def answered(self) -> None:
        self.prompt = None
        self._prompted.clear()

    async def close(self) -> None:
        if self.settings.page is not None:
            return
        if not self.settings.endpoint:
            await self.context.close()
        for page in self.opened:
            await page.close()

    async def _watch(self, page: Page) -> None:
        self.opened.append(page)
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_finished)
        page.on("requestfailed", self._on_failed)
        page.on("framenavigated", self._on_navigated)
        page.on("popup", self._on_popup)
        page.on("dialog", self._on_dialog)
        page.on("filechooser", self._on_chooser)
        page.on("download", self._on_download)
        page.on("console", self._on_console)
        page.on("pageerror", lambda error: self._note(f"uncaught error: {error.stack or error.message}"))
        page.on("crash", self._crashed.add)
        page.on("close", self._on_close)
        self._sessions[page] = self._in_background(self._attach(page))
        with suppress(Error):  # a pop-up may close at once
            await self._sessions[page]
            await self.emulation.apply_to(page)

    async def _attach(self, page: Page) -> CDPSession:
        session = await self.context.new_cdp_session(page)
        # Playwright reports a new tab only once its page arrives, and until then the click seems to have done nothing.
        session.on("Page.windowOpen", self._on_window_open)
        await session.send("Page.enable")
        return session

    def _in_background(self, work: Awaitable[T]) -> asyncio.Future[T]:
        task = asyncio.ensure_future(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())  # nobody may be waiting for it
        return task

    def _caused_requests(self) -> list[Request]:
        since = max(self.acted_at, time.monotonic() - _SLOWEST_REQUEST_S)
        return [request for request, began in self._requests.items() if began >= since and self.idle_s]

    def _is_navigation(self, request: Request) -> bool:
        return request.is_navigation_request() and bool(self.pages) and request.frame is self.pages[-1].main_frame

    def _on_request(self, request: Request) -> None:
        if request.resource_type in _AWAITED:
            self.events += 1
            self._requests[request] = time.monotonic()

    def _on_response(self, response: Response) -> None:
        if self.silent_server == _server_of(response.url):
            self.silent_server = ""
        if response.status >= 400:
            self._note(f"{response.request.method} {response.url}: {response.status} {response.status_text}")
        elif "event-stream" in response.headers.get("content-type", ""):
            self._on_finished(response.request)

    def _on_finished(self, request: Request) -> None:
        self.events += self._requests.pop(request, None) is not None

    def _on_failed(self, request: Request) -> None:
        self._on_finished(request)
        if request.failure != "net::ERR_ABORTED":  # as whenever a page is left
            self._note(f"{request.method} {request.url}: {request.failure}")
            server = _server_of(request.url)
            if self.pages and server == _server_of(self.pages[-1].url) and _NO_SERVER.search(request.failure or ""):
                self.silent_server = server
            if self._is_navigation(request):
                self._failed_load = f"{request.failure} at {request.url}"

    def _on_navigated(self, frame: Frame) -> None:
        self.events += 1
        if self.pages and frame is self.pages[-1].main_frame and any(map(self._is_navigation, self._requests)):
            # A new document: the old one's requests end without a word, and its own get the whole wait.
            self.acted_at = time.monotonic()
            self._requests = {each: self.acted_at for each in self._requests if self._is_navigation(each)}

    def _on_window_open(self, _event: object) -> None:
        self._expected_tabs += 1

    async def _on_popup(self, page: Page) -> None:
        settings = self.settings
        await self._watch(page)
        if not page.is_closed() and (settings.follow_tabs if settings.tab_mode == "browser" else settings.same_tab):
            self.pages.append(page)
            self.acted_at = time.monotonic()
        self._expected_tabs = max(0, self._expected_tabs - 1)
        self.events += 1

    def _on_close(self, page: Page) -> None:
        self.pages = [each for each in self.pages if each is not page]
        self._requests = {each: began for each, began in self._requests.items() if each.frame.page is not page}
        self.events += 1

    async def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type == "beforeunload":  # the step itself asked to leave
            with suppress(Error):
                await dialog.accept()
        else:
            self.prompt = Prompt.of_dialog(dialog)
            self._prompted.set()

    def _on_chooser(self, chooser: FileChooser) -> None:
        self.events += 1
        if self.files:
            self.choosing = self._in_background(chooser.set_files(list(self.files)))
        elif self.folder:
            self.prompt = Prompt.of_chooser(chooser, self.folder)

    async def _on_download(self, download: Download) -> None:
        name = Path(download.suggested_filename).name
        self._expected_tabs = 0
        try:
            failure = await download.failure()
            if self.settings.downloads and not failure:
                await download.save_as(Path(self.settings.downloads, name))
        except Error as error:
            failure = error.message
        if failure:
            self._note(f"the download of {name} failed: {failure}")
        else:
            self.download = name

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.type == "error" and not message.text.startswith("Failed to load resource"):  # logged with its URL
            self._note(f"console error: {message.text}")

    def _note(self, line: str) -> None:
        self.log.append(clipped(line, _LONGEST_LINE))
