"""The page's server. It controls a phone and spends money, so it answers only its own page."""

import asyncio
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import resources

import msgspec
from aiohttp import web

from flowtap.authoring.draft_file import AlreadyThere
from flowtap.authoring.playground.controller import Controller
from flowtap.authoring.playground.messages import Command, Messages
from flowtap.authoring.playground.mirror import Mirror
from flowtap.errors import FlowError, FlowtapError
from flowtap.report.results_file import encode

_LOOPBACK = "127.0.0.1"
_LARGEST_COMMAND = 64 << 10
_HEARTBEAT_S = 20
_FILES = {
    "": ("authoring/playground/page/index.html", "text/html"),
    "base.css": ("report/page/base.css", "text/css"),
    "dom.js": ("report/page/dom.js", "text/javascript"),
    "playground.css": ("authoring/playground/page/playground.css", "text/css"),
    **{name: (f"authoring/playground/page/{name}", "text/javascript") for name in ("phone.js", "steps.js", "main.js")},
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


@contextmanager
def serving(controller: Controller, port: int = 0) -> Iterator[str]:
    """Serve the page from a thread of its own, and yield its address. Port 0 takes a free one."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise FlowError(f"cannot listen on port {port}: {error.strerror}. Choose another with --port") from None
    loop = asyncio.new_event_loop()
    site = _Site(controller, listener.getsockname()[1], loop)
    runner = web.AppRunner(site.application(), access_log=None, shutdown_timeout=0.1)
    thread = threading.Thread(target=loop.run_forever, name="playground", daemon=True)
    thread.start()
    asyncio.run_coroutine_threadsafe(runner.setup(), loop).result()
    asyncio.run_coroutine_threadsafe(web.SockSite(runner, listener).start(), loop).result()
    site.mirror.start()
    try:
        yield site.url
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        controller.close()
        controller.draft.session.stop.request()  # the mirror may be waiting for the device
        site.mirror.close()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


class _Site:
    def __init__(self, controller: Controller, port: int, loop: asyncio.AbstractEventLoop) -> None:
        self._controller, self._loop = controller, loop
        self._token = secrets.token_urlsafe(24)
        self._hosts = (f"{_LOOPBACK}:{port}", f"localhost:{port}")
        self._viewers: set[asyncio.Event] = set()
        self.url = f"http://{self._hosts[0]}/{self._token}/"
        self.mirror = Mirror(controller.runs, lambda: controller.busy, self._changed)
        self._messages = Messages(controller, self.mirror)
        controller.on_change = self._changed

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guard], client_max_size=_LARGEST_COMMAND)
        application.router.add_get("/{token}/live", self._live)
        application.router.add_post("/{token}/command", self._command)
        application.router.add_get("/{token}/{name:.*}", self._file)
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: _Handler) -> web.StreamResponse:
        host = request.headers.get("Host")
        if host not in self._hosts:  # a foreign name that points here would make its pages our own origin
            raise web.HTTPForbidden(text="This Host is not the playground's own.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="This Origin is not the playground's own.")
        token = request.match_info.get("token", "")
        if not (token.isascii() and secrets.compare_digest(token, self._token)):
            raise web.HTTPForbidden(text="Open the whole address that `flowtap playground` printed, with its token.")
        return await handler(request)

    async def _file(self, request: web.Request) -> web.Response:
        if request.match_info["name"] not in _FILES:
            raise web.HTTPNotFound
        file, kind = _FILES[request.match_info["name"]]
        body = (resources.files("flowtap") / file).read_bytes()
        return web.Response(body=body, content_type=kind, charset="utf-8", headers=_HEADERS)

    async def _command(self, request: web.Request) -> web.Response:
        try:
            command = msgspec.json.decode(await request.read(), type=Command)
            status, reply = 200, await asyncio.to_thread(self._messages.carry_out, command)
        except (msgspec.DecodeError, UnicodeDecodeError, FlowtapError) as error:
            message = self._controller.draft.shown(str(error))
            status, reply = 409 if isinstance(error, AlreadyThere) else 400, {"error": message}
        return web.Response(body=encode(reply), status=status, content_type="application/json", headers=_HEADERS)

    async def _live(self, request: web.Request) -> web.WebSocketResponse:
        channel, changed = web.WebSocketResponse(heartbeat=_HEARTBEAT_S, compress=False), asyncio.Event()
        await channel.prepare(request)
        self._viewers.add(changed)
        self.mirror.watched = True
        sending = asyncio.create_task(self._send(channel, changed))
        try:
            async for _ in channel:  # the page says nothing here, so this waits for it to close
                pass
        finally:
            sending.cancel()
            self._viewers.remove(changed)
            self.mirror.watched = bool(self._viewers)
        return channel

    async def _send(self, channel: web.WebSocketResponse, changed: asyncio.Event) -> None:
        """Send the latest frame and state whenever they change, so that a slow page holds nothing up."""
        state = frame = b""
        with suppress(ConnectionError):
            while True:
                changed.clear()
                if frame != self.mirror.frame:
                    await channel.send_bytes(frame := self.mirror.frame)
                if state != (now := encode(await asyncio.to_thread(self._messages.state))):
                    await channel.send_str((state := now).decode())
                await changed.wait()

    def _changed(self) -> None:
        """Wake every viewer. Any thread may call it."""
        for viewer in list(self._viewers):
            self._loop.call_soon_threadsafe(viewer.set)
