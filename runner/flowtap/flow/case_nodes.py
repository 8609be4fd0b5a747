"""The nodes of Midscene's `cases` format, each as the steps of the `tasks` format that mean the same."""

import keyword
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from msgspec.structs import replace

from flowtap.device.registry import button_step, refused_steps
from flowtap.flow.arguments import Unusable
from flowtap.flow.custom_steps import custom_functions
from flowtap.flow.document import YamlNode
from flowtap.flow.problems import near_match, quoted
from flowtap.flow.reader import FileReader
from flowtap.flow.schema import schema, step_kinds
from flowtap.flow.step_functions import STEPS_FILE

_Fields = dict[str, YamlNode]

_WORDED = re.compile(r"ai[A-Z]\w+|runGherkinScenario")
_RENAMED = {"message": "errorMessage", "ms": "timeMs"}
_AS_VALUE = {"runGherkinScenario": "scenario", "javascript": "script", "recordToReport": "title"}
_WITH_OPTIONS = ("runAdbShell", "runHdcShell", "sleep", *_AS_VALUE)
# These tune Midscene's own capture, waiting or report.
_IGNORED = (
    *("deepLocate", "deepThink", "effort", "xpath", "domIncluded", "convertHttpImage2Base64", "keepRawResponse"),
    *("inputStrategy", "screenshotBase64", "screenshots"),
)
_BUTTONS = {"back": "back", "home": "home", "recentApps": "recents", "appSwitcher": "recents"}
_UNITS_MS = {"ms": 1, "s": 1000, "min": 60_000}
_FROM_ENVIRONMENT = re.compile(r"\$\{\{\s*(\w+)\s*\}\}")
_TYPE_NAMES = {dict: "dict", list: "list", bool: "bool", int: "int", float: "float"}


class CaseNodes:
    """Translates the nodes of one file, in the order in which they run."""

    def __init__(self, reader: FileReader) -> None:
        self._reader = reader
        self._contexts: _Fields = {}  # by node, or "default"
        self._special: dict[str, Callable[[YamlNode], list[_Fields]]] = {
            "wait": self._wait,
            "gotoUrl": self._goto,
            "observe": self._observe,
            "action": self._action,
            "setAIContext": self._set_context,
            "setViewportSize": lambda node: [{"setDevice": _mapping(node, {"viewport": node})}],
            "runWdaRequest": lambda node: [{"runWdaRequest": node.entries.get("request", node)}],
            **{name: partial(self._button, key) for name, key in _BUTTONS.items()},
        }

    def translated(self, written: YamlNode) -> tuple[list[YamlNode], dict[str, Any]]:
        """The steps, and the fields that `$` gives them. Raises Unusable, with its problems noted."""
        if not (key := next((key for key in written.entries if key not in ("when", "name")), None)):
            return [written], {}
        beside = {name: self._with_variables(node) for name, node in written.entries.items() if name != key}
        value = written.entries[key]
        fields = self._step_options(value.entries["$"]) if "$" in value.entries else {}
        if "$" in value.entries:
            value = replace(value, value={name: node for name, node in value.entries.items() if name != "$"})
        value = value if key == "repeat" else self._with_variables(value)  # whose steps get their own turn
        custom = custom_functions(self._reader, written)
        if key in custom:
            limit = {"timeout": _scalar(value, fields["limit_ms"])} if "limit_ms" in fields else {}
            steps = [{key: value, **limit}]
        elif key in self._special:
            steps = self._special[key](value)
        elif key in step_kinds():
            steps = [self._built_in(key, value)]
        else:
            self._reader.error(written.keys[key], self._unknown(key, value, custom))
            raise Unusable
        for step in steps:
            if (name := next(iter(step))) != key and (
                refusal := refused_steps(self._reader.platform.section).get(name)
            ):
                self._reader.error(written.keys[key], refusal.replace(name, key))
                raise Unusable
            step |= beside
        places = {**value.entries.get("options", value).keys, **value.keys, **written.keys}
        return [
            replace(written, value=step, keys={name: places.get(name, written.keys[key]) for name in step})
            for step in steps
        ], fields

    def _step_options(self, node: YamlNode) -> dict[str, Any]:
        options = self._checked(node, "$")
        limit = {"limit_ms": options["timeout"].value} if "timeout" in options else {}
        return limit | ({"continues": options["continue-on-error"].value} if "continue-on-error" in options else {})

    def _built_in(self, key: str, value: YamlNode) -> _Fields:
        """Midscene nests options under `options`, and pictures under `prompt`. Here all stand beside the key."""
        is_worded = _WORDED.fullmatch(key)
        if not (is_worded or key in _WITH_OPTIONS) or (key == "aiQuery" and "prompt" not in value.entries):
            return {key: value}
        given = dict(value.entries)
        if "options" in given and isinstance(given["options"].value, dict):
            given |= given.pop("options").entries
        if "prompt" in given.get("prompt", value).entries and "prompt" in given:
            given |= given["prompt"].entries
        main = given.pop(_AS_VALUE.get(key, "prompt" if key == "aiQuery" else ""), None)
        if given.get("mode", value).text == "append":
            given["mode"] = _scalar(given["mode"], "typeOnly")
        if is_worded and (context := self._contexts.get(key, self._contexts.get("default"))):
            given.setdefault("context", context)
        options = {_RENAMED.get(name, name): node for name, node in given.items() if name not in _IGNORED}
        return {key: main or (_scalar(value, None) if isinstance(value.value, dict) else value), **options}

    def _button(self, key: str, node: YamlNode) -> list[_Fields]:
        step, value = button_step(self._reader.platform, key)
        return [{step: node if value is None else _scalar(node, value)}]

    def _wait(self, node: YamlNode) -> list[_Fields]:
        given = self._checked(node, "wait")
        scale = _UNITS_MS[str(given["unit"].value)] if "unit" in given else 1
        return [{"sleep": _scalar(given["duration"], given["duration"].plain() * scale)}]

    def _goto(self, node: YamlNode) -> list[_Fields]:
        url = self._checked(node, "gotoUrl")["url"] if isinstance(node.value, dict) else node
        is_bare = url.text and not re.match(r"\w+:|[./]|\$\{", url.text)  # a path from the project's address
        return [{"Navigate": _scalar(url, f"./{url.text}") if is_bare else url}]

    def _observe(self, node: YamlNode) -> list[_Fields]:
        given = self._checked(node, "observe")
        pause = [{"sleep": given["settleMs"]}] if given.get("settleMs") and given["settleMs"].value else []
        return [self._built_in("aiAct", given["act"]), *pause, self._built_in("aiAssert", given["assert"])]

    def _action(self, node: YamlNode) -> list[_Fields]:
        given = self._checked(node, "action")
        if (name := given["name"].text) not in step_kinds() or not name[0].isupper():
            actions = [each for each in step_kinds() if each[0].isupper()]
            self._reader.error(given["name"].at, f"unknown action {quoted(name)}{near_match(name, actions)}")
            raise Unusable
        return [{name: given.get("params", _scalar(node, None))}]

    def _set_context(self, node: YamlNode) -> list[_Fields]:
        given = self._checked(node, "setAIContext")
        self._contexts.pop(given["target"].text, None)
        self._contexts |= {given["target"].text: given["context"]} if "context" in given else {}
        return []

    def _checked(self, node: YamlNode, name: str) -> _Fields:
        node, fits = self._reader.checked(node, schema(f"cases.schema.json#/definitions/{name}"), name)
        if not fits:
            raise Unusable
        return node.entries

    def _with_variables(self, node: YamlNode) -> YamlNode:
        """`${{NAME}}` is from the environment, which `${NAME}` reads too. The format has no escape for `${`."""
        if isinstance(node.value, dict):
            return replace(node, value={key: self._with_variables(child) for key, child in node.value.items()})
        if isinstance(node.value, list):
            return replace(node, value=list(map(self._with_variables, node.value)))
        text = _FROM_ENVIRONMENT.sub(r"${\1}", node.text).replace("$${", "${= '$'}${")
        if "${{" in text:
            self._reader.error(node.at, "a variable from the environment is written ${{NAME}}")
        return node if text == node.text else _scalar(node, text)

    def _unknown(self, key: str, value: YamlNode, custom: Iterable[str]) -> str:
        if _WORDED.fullmatch(node := key.rpartition(".")[2]) and node != key:
            return f"{quoted(key)} is a node for one of several platforms at once; flowtap runs a file on one"
        hint = near_match(key, [*step_kinds(), *self._special, *custom])
        advice = f"add it to {STEPS_FILE}, beside flowtap.yaml, as {_stub(key, value)}"
        return f"unknown node {quoted(key)}" + (f"{hint} Otherwise, {advice}" if hint else f"; {advice}")


def _stub(key: str, value: YamlNode) -> str:
    given = value.entries if isinstance(value.value, dict) or value.value is None else {"value": value}
    plain = {name: node for name, node in given.items() if name.isidentifier() and not keyword.iskeyword(name)}
    parameters = [f"{name}: {_TYPE_NAMES.get(type(node.value), 'str')}" for name, node in plain.items()]
    parameters += ["**others"] if len(plain) < len(given) else []
    function = re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", key).lower()
    function = function if function.isidentifier() and not keyword.iskeyword(function) else f"step_{function}"
    return f"`@flowtap.step({quoted(key)})` above `def {function}({', '.join(parameters)}) -> None: ...`"


def _scalar(where: YamlNode, value: str | float | None) -> YamlNode:
    return YamlNode(where.at, value, "" if value is None else str(value), where.last_line)


def _mapping(where: YamlNode, entries: _Fields) -> YamlNode:
    return YamlNode(where.at, entries, last_line=where.last_line, keys=dict.fromkeys(entries, where.at))
