"""Parsing the steps that work on data and not on the screen: http, set and assertThat."""

import re
from typing import Any, Literal

from msgspec.structs import replace

from flowtap.flow.arguments import Arguments
from flowtap.flow.document import YamlNode, typed
from flowtap.flow.model import AssertThat, Http, SetVariables
from flowtap.flow.problems import near_match, quoted
from flowtap.variables import Placeholder, placeholders

READING_METHODS = ("GET", "HEAD", "OPTIONS")  # these change nothing, so they may be sent again
RESPONSE_FIELDS = ("status", "headers", "text", "json")

_METHODS = (*READING_METHODS, "POST", "PUT", "PATCH", "DELETE")
_BODIES: tuple[Literal["json", "form", "body"], ...] = ("json", "form", "body")


def data_of(node: YamlNode, *, as_written: bool = True) -> Any:
    """Plain data. A number such as 004217 or +4930 stays text, and with `as_written` so does one such as 1.10."""
    if isinstance(node.value, dict):
        return {key: data_of(child, as_written=as_written) for key, child in node.value.items()}
    if isinstance(node.value, list):
        return [data_of(item, as_written=as_written) for item in node.value]
    if type(node.value) not in (int, float):
        return node.value
    if re.fullmatch(r"0|-?[1-9]\d*", node.text):
        return int(node.text)  # with all its digits
    is_text = re.fullmatch(r"[+0]\d+", node.text) or (as_written and str(node.value) != node.text)
    return node.text if is_text else node.value


def only_placeholder(text: str) -> Placeholder | None:
    return next((each for each in placeholders(text) if each.text == text.strip()), None)


def variable_name(given: Arguments, name: str, node: YamlNode) -> str:
    if not name.isidentifier():
        given.refuse(f"cannot name a variable {quoted(name)}; use letters, digits and underscores", node)
    return name


def set_step(given: Arguments) -> SetVariables:
    written = given.value
    if not written.entries:
        given.refuse("needs names and their values, as in {count: 3}")
    for name, node in written.entries.items():  # in order, since each may use those before it
        if node.value is None:
            given.refuse(f'has no value for {quoted(name)}; for an empty text write ""', node)
        given.reader.note_templates(node)
        given.reader.defined.add(variable_name(given, name, replace(node, at=written.keys[name])))
    return SetVariables(**given.placed(), values=data_of(written))


def assert_that(given: Arguments) -> AssertThat:
    node = given.main("expression") or given.refuse("needs an expression, such as total == 2 * before")
    return AssertThat(**given.placed(), expression=_expression(given, node), message=given.text("errorMessage"))


def http_step(given: Arguments) -> Http:
    url = given.words("a URL", "url")
    if not url.lower().startswith(("http://", "https://", "${")):
        given.refuse("needs a URL that starts with http:// or https://", given.main("url"))
    bodies = [name for name in _BODIES if name in given.options]
    if bodies[1:]:
        given.refuse(f"has both {quoted(bodies[0])} and {quoted(bodies[1])}; keep one", given.options[bodies[1]])
    method = _method(given, has_body=bool(bodies))
    body: Any = None
    if bodies:
        node = given.options[bodies[0]]
        body = bodies[0], {"json": data_of(node, as_written=False), "form": _texts(node), "body": node.text}[bodies[0]]
    return Http(
        **given.placed(),
        url=url,
        method=method,
        query=_texts(given.options.get("query")),
        headers=_texts(given.options.get("headers")),
        body=body,
        statuses=tuple(_status(given, each) for each in given.options["status"].listed())
        if given.has("status")
        else (),
        timeout_ms=given.whole("timeout", 30_000),
        until=_until(given, method) if given.has("until") else None,
        interval_ms=given.whole("interval", 500),
        name=given.text("name"),
    )


def _method(given: Arguments, *, has_body: bool) -> str:
    if not given.has("method"):
        return "POST" if has_body else "GET"
    method = (given.reader.filled_now(node := given.options["method"]) or "GET").strip().upper()
    if method not in _METHODS:
        given.refuse(f"does not know the method {quoted(node.text)}{near_match(method, _METHODS)}", node)
    return method


def _status(given: Arguments, node: YamlNode) -> int:
    status = typed(given.reader.filled_now(node) or "200")
    if not (isinstance(status, int) and 100 <= status <= 599):
        given.refuse(f"needs a status from 100 to 599, not {quoted(node.text)}", node)
    return status


def _until(given: Arguments, method: str) -> str:
    node, reader = given.options["until"], given.reader
    if method not in READING_METHODS:
        given.refuse(f"cannot poll with {method}, since that would send a change again; poll with GET afterwards", node)
    outer = reader.defined
    reader.defined = outer | {*RESPONSE_FIELDS, given.text("name") or ""}
    try:
        return _expression(given, node)
    finally:
        reader.defined = outer


def _expression(given: Arguments, node: YamlNode) -> str:
    source = node.text.strip()
    if whole := only_placeholder(source):
        source = whole.path if whole.expression is None else whole.expression
    elif inner := next(placeholders(source), None):
        given.refuse(f"takes variables by their bare names; write {inner.path.lstrip('= ')} for {inner.text}", node)
    given.reader.note_expression(replace(node, text=source))
    return source


def _texts(mapping: YamlNode | None) -> dict[str, str]:
    return {name: node.text for name, node in mapping.entries.items()} if mapping else {}
