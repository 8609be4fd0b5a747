"""What both model APIs have in common: the interface, and what a failed request means."""

import contextlib
import re
import time
from collections.abc import Mapping
from typing import Any, Protocol, TypeVar

import msgspec

from flowtap.errors import ModelError
from flowtap.llm.presets import Binding
from flowtap.llm.prompts import Prompt
from flowtap.llm.replies import Reply, Schema

MAX_RETRY_AFTER_S = 60

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit.balance|billing_not_active|spend_limit|insufficient.balance|arrearage"
)
_THROTTLED = re.compile(r"throttling|#token-limit|allocated quota exceeded")  # DashScope, under any provider's name
_WAIT = re.compile(r"(?:retry_?delay\W+|(?:retry|try again) (?:in|after) )((?:\d{1,9}(?:\.\d+)? ?[hms][a-z]*)+)")
_WAIT_PART = re.compile(r"([\d.]+) ?(ms|milli|[hms])")
_UNIT_S = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "milli": 0.001}
_BAD_KEY = re.compile(r"api.key.(not.valid|invalid)|(invalid|incorrect).api.key")
_OVERFLOW = re.compile(
    r"context.(length|size|window)|(prompt|input) is too long|range of input length|input token count.*exceeds"
)
_IMAGES = re.compile(r"image|vision|multi-?modal")
_UNSUPPORTED = re.compile(r"not support|unsupported|only supported|unknown variant|not a multi|no endpoints")
_FORMAT = re.compile(r"response.format|json.schema|output_config\.format|structured.output")
T = TypeVar("T")


class ImagesRefused(ModelError):
    """The model reads text only. It is sent no more images in this run."""


class RequestFailed(Exception):
    """One request got no completion. With no status, the server was not reached or sent nonsense."""

    def __init__(self, status: int | None, body: Any, headers: Mapping[str, str] | None = None) -> None:
        self.message = _message_in(body)
        super().__init__(self.message)
        self.status = status
        self._words = str(body).lower()
        in_headers = _retry_after_s(headers or {})
        self.retry_after_s = _wait_in(self._words) if in_headers is None else in_headers
        self.throttled = status == 429 and bool(_THROTTLED.search(self._words))  # whatever it says of a quota

    @property
    def bad_key(self) -> bool:
        return self.status == 401 or bool(_BAD_KEY.search(self._words))

    @property
    def no_credit(self) -> bool:
        return self.status == 402 or (bool(_NO_CREDIT.search(self._words)) and not self.throttled)

    @property
    def overflow(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(_OVERFLOW.search(self._words)))

    @property
    def images_refused(self) -> bool:
        return bool(_IMAGES.search(self._words) and _UNSUPPORTED.search(self._words)) and not self._names_format

    @property
    def format_may_be_refused(self) -> bool:
        """Whether the server may be refusing the reply format. Any unexplained bad request counts."""
        return (self.status in (400, 422) or self._names_format) and not self._explained

    @property
    def may_pass(self) -> bool:
        passing = self.status is None or self.status in (408, 409, 429) or self.status >= 500
        soon = (self.retry_after_s or 0) <= MAX_RETRY_AFTER_S
        return passing and soon and not self._explained and not self._names_format

    @property
    def _names_format(self) -> bool:
        return bool(_FORMAT.search(self._words))

    @property
    def _explained(self) -> bool:
        return self.bad_key or self.no_credit or self.overflow or self.images_refused


def failure_in(error: Any) -> RequestFailed:
    """An error that came with status 200, as from a router whose upstream failed midway."""
    code = error.get("code") if isinstance(error, dict) else None
    return RequestFailed(code if isinstance(code, int) and 400 <= code < 600 else None, error)


def _message_in(body: Any) -> str:
    if isinstance(body, list) and body:
        return _message_in(body[0])
    if isinstance(body, dict) and (inner := body.get("error") or body.get("message") or body.get("detail")):
        return _message_in(inner)
    return str(body or "no reason given")


def _retry_after_s(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def _wait_in(words: str) -> float | None:
    """The wait that an error's body asks for. Gemini sends no header, and rounds one of its two figures down."""
    waits = (_WAIT_PART.findall(wait) for wait in _WAIT.findall(words))
    return max((sum(float(number) * _UNIT_S[unit] for number, unit in wait) for wait in waits), default=None)


class Api(Protocol):
    def bindings(self, schema: Schema) -> tuple[Binding, ...]:
        """The ways in which this schema can be sent, the best first."""

    def send(self, prompt: Prompt, schema: Schema, binding: Binding) -> Reply:
        """Send one request, with no retry. Raises `RequestFailed`."""


def decoded(body: bytes, shape: type[T]) -> T:
    """Decode a response. The SDKs pass on whatever came with status 200, even a proxy's web page."""
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise RequestFailed(None, f"the answer is no completion ({error}); check the base URL") from error


def unreachable(error: Exception) -> RequestFailed:
    return RequestFailed(None, str(error.__cause__ or error))


def without_unset(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
