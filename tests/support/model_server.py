"""A model server on loopback that speaks both wire formats and refuses what the hosted services refuse."""

import base64
import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from flowtap.settings import ModelSettings
from support.model_rules import anthropic_objection, openai_objection

KEY = "sk-test-4f9c1e7a"
WIRES = {"/v1/chat/completions": "openai", "/v1/messages": "anthropic"}


@dataclass
class Cut:
    """A reply that ran into the output limit."""

    text: str = ""


@dataclass
class Refusal:
    text: str = "I cannot help with that."
    category: str = "general_harms"


@dataclass
class HttpError:
    status: int
    message: str = "trouble"
    code: str = "error"
    headers: dict = field(default_factory=dict)


@dataclass
class RawBody:
    """Sent as it is: JSON for a dict or list, else text."""

    body: object
    status: int = 200


@dataclass
class Request:
    wire: str
    body: dict
    headers: dict

    @property
    def system(self):
        return _text(self.body.get("system", "")) if self.wire == "anthropic" else _text(self._parts("system"))

    @property
    def user(self):
        return _text(self._parts("user"))

    @property
    def text(self):
        return f"{self.system}\n{self.user}"

    @property
    def schema(self):
        if self.wire == "anthropic":
            return self.body.get("output_config", {}).get("format", {}).get("schema")
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def images(self):
        pictures = [part for part in self._parts("user") if part["type"] != "text"]
        encoded = [p["source"]["data"] if "source" in p else p["image_url"]["url"].split(",")[1] for p in pictures]
        return [base64.b64decode(data) for data in encoded]

    def _parts(self, role):
        contents = [message["content"] for message in self.body["messages"] if message["role"] == role]
        return [p for c in contents for p in ([{"type": "text", "text": c}] if isinstance(c, str) else c)]


class ModelServer:
    """Answers from a list of replies, or from a function of the request's text.

    A reply is JSON data, a string, or one of the classes above. Leaving the `with` block raises what a function raised.
    An assertion that is read back is confirmed, unless `gap_in` finds a gap in it. Those requests are `readbacks`.
    """

    def __init__(self, replies=(), *, formats=("json_schema", "json_object"), takes_images=True, usage=True):
        self._replies = replies if callable(replies) else list(replies)
        self._formats = formats
        self._takes_images = takes_images
        self._usage = usage
        self._crashes = []
        self.requests, self.readbacks = [], []
        self.gap_in = lambda request_text: ""

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.answer = self._answer
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self._crashes:
            raise self._crashes[0]

    def settings(self, provider="openai", **changes):
        return ModelSettings(**{"provider": provider, "name": "test", "base_url": self.url, "api_key": KEY, **changes})

    def _answer(self, request):
        is_readback = "implies: true" in request.system
        (self.readbacks if is_readback else self.requests).append(request)
        reply = self._objection(request)
        if is_readback and not reply:
            reply = {"unchecked": (gap := self.gap_in(request.text)), "implies": not gap}
        reply = reply or self._next_reply(request)
        if isinstance(reply, RawBody):
            return reply.status, {}, reply.body
        if isinstance(reply, HttpError):
            error = {"type": reply.code, "code": reply.code, "message": reply.message}
            return reply.status, reply.headers, {"type": "error", "error": error}
        text = reply.text if isinstance(reply, Cut | Refusal) else reply
        text = text if isinstance(text, str) else json.dumps(text, ensure_ascii=False)
        wrap = _message if request.wire == "anthropic" else _completion
        body = wrap(reply, text, len(request.text) // 4 + 1, len(text) // 4 + 1)
        return 200, {}, body if self._usage else {**body, "usage": None}

    def _objection(self, request):
        if (sent := request.headers.get("authorization")) != f"Bearer {KEY}":
            return HttpError(401, f"Incorrect API key provided: {sent}", "invalid_api_key")
        if problem := (anthropic_objection if request.wire == "anthropic" else openai_objection)(request):
            return HttpError(400, problem, "invalid_request_error")
        asked = request.body.get("response_format") or request.body.get("output_config", {}).get("format")
        if asked and asked["type"] not in self._formats:
            return HttpError(400, "This type is unavailable now", "invalid_request_error")
        if request.images and not self._takes_images:
            return HttpError(500, "image input is not supported - hint: you may need to provide the mmproj")
        return None

    def _next_reply(self, request):
        if not callable(self._replies):
            return self._replies.pop(0) if self._replies else HttpError(410, "the test has no reply left")
        try:
            return self._replies(request.text)
        except Exception as error:
            self._crashes.append(error)
            return HttpError(410, f"the test's model raised {error!r}")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path not in WIRES:
            self.send_error(404)
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, extra, answer = self.server.answer(Request(WIRES[self.path], body, headers))
        data = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **extra}.items():
            self.send_header(name, str(value))
        with contextlib.suppress(ConnectionError):  # the client has timed out or been stopped
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _text(content):
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content if "text" in part)


def _completion(reply, text, read, written):
    message = {"role": "assistant", "content": text}
    if isinstance(reply, Refusal):
        message.update(content=None, refusal=text)
    choice = {"index": 0, "message": message, "finish_reason": "length" if isinstance(reply, Cut) else "stop"}
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "test", "choices": [choice], "usage": usage}


def _message(reply, text, read, written):
    return {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "test",
        "content": [{"type": "thinking", "thinking": "{}", "signature": "s"}, {"type": "text", "text": text}],
        "stop_reason": {Cut: "max_tokens", Refusal: "refusal"}.get(type(reply), "end_turn"),
        "stop_details": {"type": "refusal", "category": reply.category, "explanation": text}
        if isinstance(reply, Refusal)
        else None,
        "usage": {"input_tokens": read - read // 2, "cache_read_input_tokens": read // 2, "output_tokens": written},
    }
