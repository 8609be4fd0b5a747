"""The `http` step: filling a request in, polling, and turning the response into a result."""

import json
import re
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

from flowtap.engine.context import StepContext
from flowtap.engine.http_client import NoResponse, Request, Response, send
from flowtap.engine.steps.data import holds, values_in
from flowtap.errors import CouldNotTell, FlowError, FlowtapError, StepFailed
from flowtap.flow.data_steps import READING_METHODS
from flowtap.flow.model import Http
from flowtap.formatting import clipped
from flowtap.redaction import Secrets
from flowtap.stop import Stop
from flowtap.variables import Variables, map_texts, placeholders

MAX_SECRETS = 200  # in one response, since each is looked for in every later screen and text

_CREDENTIAL_HEADERS = ("authorization", "proxy-authorization", "cookie", "set-cookie")
_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded", "body": "text/plain; charset=utf-8"}
_COOKIE_VALUE = re.compile(
    r"(?:^|[;,] *)(?!expires=|path=|domain=|max-age=|samesite=)[^=;, ]+=([^;, ]+)", re.IGNORECASE
)
_SHORTEST_CREDENTIAL = 8  # a shorter value in such a header, as in "theme=dark", would be hidden all over the screen


def run_http(step: Http, context: StepContext) -> None:
    variables, deadline = context.variables, time.monotonic() + step.timeout_ms / 1000
    request = _request(step, variables)
    what = variables.secrets.redact(f"{step.method} {request.url}")
    last: FlowtapError | None = None
    try:
        while True:
            try:
                response = _sent(request, deadline, context.stop)
            except NoResponse as error:
                may_have_arrived = error.was_sent and step.method not in READING_METHODS
                unknown = "; it may have been carried out, and is not sent again" if may_have_arrived else ""
                is_cut_off = last is not None and time.monotonic() >= deadline  # the answer before it says more
                last = last if is_cut_off else CouldNotTell(f"{what} got no answer: {error}{unknown}")
            else:
                context.result.data = data = _data_of(response, step.name or "response", variables.secrets)
                last = _complaint(step, what, data, response, variables)
            if last is None:
                return
            if step.until is None or time.monotonic() + step.interval_ms / 1000 >= deadline:
                raise last
            context.stop.sleep(step.interval_ms / 1000)
    finally:
        context.observer.expire()  # it may have changed what the app shows


def _sent(request: Request, deadline: float, stop: Stop) -> Response:
    try:
        return stop.call(lambda: send(request, deadline), deadline - time.monotonic())
    except TimeoutError:  # a server that drips its answer never trips a socket's timeout
        raise NoResponse("it timed out", was_sent=True) from None


def _complaint(
    step: Http, what: str, data: dict[str, Any], response: Response, variables: Variables
) -> FlowtapError | None:
    body = clipped(" ".join(data["text"].split()), 300)
    if response.status not in (step.statuses or range(200, 300)):
        wanted = " or ".join(map(str, step.statuses)) or "from 200 to 299"
        message = f"{what} was answered with {response.status}{response.not_followed}"
        return StepFailed(message, expected=f"a status {'of ' * bool(step.statuses)}{wanted}", seen=body or None)
    if step.until is None:
        return None
    known = {**data, step.name or "": data}
    try:
        if holds(step.until, variables, known):
            return None
    except FlowError as error:  # a part that it reads may be yet to come
        return CouldNotTell(f"{what}: after {step.timeout_ms / 1000:g} s, {error}", seen=body)
    seen = "; ".join(values_in(step.until, variables, known))
    return StepFailed(
        f"still not true after {step.timeout_ms / 1000:g} s: {step.until}", expected=step.until, seen=seen
    )


def _request(step: Http, variables: Variables) -> Request:
    secrets = variables.secrets
    template: Any
    kind, template = step.body or ("", None)
    parts = variables.fill({"query": dict(step.query), "headers": dict(step.headers)})
    body = variables.data({"": template})[""] if kind == "json" else variables.fill({"": template})[""]
    query, headers, body = map_texts((parts["query"], parts["headers"], body), secrets.reveal)
    for name, value in headers.items():
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII) or not value.strip().isprintable():
            raise FlowError(f"the header {name!r} must have a plain name, and a value on one line")
    _hide_credentials("header", headers, secrets)
    url = filled_url(step.url, variables).partition("#")[0]
    if query:
        url += ("&" if "?" in url else "?") + urlencode(query, quote_via=quote)
    content = json.dumps(body) if kind == "json" else urlencode(body) if kind == "form" else body if kind else None
    headers = {name.lower(): value.strip() for name, value in headers.items()}
    if kind:
        headers.setdefault("content-type", _TYPES[kind])
    return Request(
        step.method,
        url,
        headers,
        None if content is None else content.encode(errors="replace"),
        follows=not any(300 <= status < 400 for status in step.statuses),
        is_secret=lambda text: bool(secrets.echoes(text)),
    )


def filled_url(template: str, variables: Variables) -> str:
    """A URL in which each value stays in its own part. Only one at the very start may be a whole address."""
    url, rest = "", template
    for placeholder in placeholders(template):
        before, rest = re.split(rf"(?<!\$){re.escape(placeholder.text)}", rest, maxsplit=1)
        url += before.replace("$${", "${")
        value = variables.secrets.reveal(variables.value(placeholder))
        origin = re.fullmatch(r"\w+://[^/?#]*", url)
        if not url or (origin and value.startswith("/") and not url.endswith("/")):
            url += value.strip().removesuffix("/") if rest.startswith("/") else value.strip()
        elif value in (".", "..") and "?" not in url:
            raise FlowError(f"{placeholder.text} is {value!r}, which would lead to another path")
        else:
            url += quote(value, safe=":[]" if origin else "", errors="replace")
    return url + rest.replace("$${", "${")


def _data_of(response: Response, name: str, secrets: Secrets) -> dict[str, Any]:
    try:
        parsed = json.loads(response.text, parse_constant=str)
        if len(set(_secret_values(f"{name}.json", parsed, cache(secrets.is_secret)))) > MAX_SECRETS:
            raise FlowError(f"the response has more than {MAX_SECRETS} values with secret names; ask for fewer")
        parsed = secrets.conceal_result(f"{name}.json", parsed)
    except (ValueError, RecursionError):
        parsed = None
    _hide_credentials(f"{name}.headers", response.headers, secrets)
    text = secrets.conceal_result(name, response.text) if parsed is None else response.text
    data = {"status": response.status, "headers": response.headers, "text": text, "json": parsed}
    return map_texts(data, secrets.redact)


def _secret_values(path: str, data: Any, is_secret: Callable[[str], bool]) -> Iterator[Any]:
    if isinstance(data, list):
        yield from (value for item in data for value in _secret_values(path, item, is_secret))
    elif isinstance(data, dict):
        yield from (value for key in data for value in _secret_values(f"{path}.{key}", data[key], is_secret))
    elif is_secret(path):
        yield data


def _hide_credentials(prefix: str, headers: Mapping[str, str], secrets: Secrets) -> None:
    """Make secrets of the tokens in headers that are known to carry them, whatever their variables are called."""
    for name, value in headers.items():
        if name.lower() in _CREDENTIAL_HEADERS or secrets.is_secret(name):
            is_cookie = "cookie" in name.lower()
            for credential in _COOKIE_VALUE.findall(value) if is_cookie else value.split()[-1:]:
                if len(credential) >= _SHORTEST_CREDENTIAL and credential not in secrets.shared.names:
                    secrets.promote(f"{prefix}.{name}", credential)
