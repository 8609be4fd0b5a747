"""Sending one request of a flow: never twice, within a deadline and a size limit, and with care over redirects."""

import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from flowtap.errors import FlowError
from flowtap.flow.data_steps import READING_METHODS

if TYPE_CHECKING:
    import httpx2

MAX_RESPONSE_BYTES = 1024 * 1024
_MOST_REDIRECTS = 10


class Request(Struct, frozen=True):
    method: str
    url: str
    headers: Mapping[str, str]
    content: bytes | None
    follows: bool  # redirects
    is_secret: Callable[[str], bool]


class Response(Struct, frozen=True):
    status: int
    headers: dict[str, str]  # with names in lower case
    text: str
    not_followed: str  # why, as the end of a sentence, if it is a redirect


class NoResponse(Exception):
    def __init__(self, reason: str, *, was_sent: bool) -> None:
        super().__init__(reason)
        self.was_sent = was_sent


def send(given: Request, deadline: float) -> Response:
    """Raises NoResponse, or FlowError for a request that cannot be made."""
    import httpx2

    try:
        with httpx2.Client(timeout=max(0.001, deadline - time.monotonic())) as client:
            headers = {name: value.encode() for name, value in given.headers.items()}
            request = client.build_request(given.method, given.url, headers=headers, content=given.content)  # type: ignore[arg-type]
            for _ in range(_MOST_REDIRECTS + 1):
                response = client.send(request, stream=True)
                following = response.next_request if given.follows else None
                objection = _objection(given, request, following) if following else ""
                if following is None or objection:
                    text = _text_of(response, deadline)
                    return Response(response.status_code, dict(response.headers), text, objection)
                response.close()
                if not _is_same_host(request.url, following.url):
                    client.cookies.clear()  # the jar would share them between ports
                    following = client.build_request(following.method, following.url.copy_with(userinfo=b""))
                request = following
    except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, httpx2.LocalProtocolError, UnicodeError) as error:
        raise FlowError(f"this request cannot be made: {error}") from None
    except httpx2.HTTPError as error:
        reason = "it timed out" if isinstance(error, httpx2.TimeoutException) else str(error) or type(error).__name__
        raise NoResponse(reason, was_sent=not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)) from None
    raise NoResponse(f"it was redirected more than {_MOST_REDIRECTS} times", was_sent=True)


def _objection(given: Request, request: "httpx2.Request", following: "httpx2.Request") -> str:
    if following.method not in READING_METHODS:
        return f", a redirect that would send the {following.method} again; give its address, {following.url}"
    if not _is_same_host(request.url, following.url) and given.is_secret(str(following.url)):
        return ", a redirect that would take a secret to another host"
    return ""


def _is_same_host(old: "httpx2.URL", new: "httpx2.URL") -> bool:
    is_upgrade = (old.scheme, new.scheme, old.port, new.port) == ("http", "https", None, None)
    return old.host == new.host and (is_upgrade or (old.scheme, old.port) == (new.scheme, new.port))


def _text_of(response: "httpx2.Response", deadline: float) -> str:
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        if len(content) > MAX_RESPONSE_BYTES:
            raise FlowError(f"the response is larger than the limit of {MAX_RESPONSE_BYTES // 2**20} MiB")
        if time.monotonic() > deadline:
            raise NoResponse("it timed out", was_sent=True)
    return content.decode(response.encoding or "utf-8", errors="replace").removeprefix("\ufeff")
