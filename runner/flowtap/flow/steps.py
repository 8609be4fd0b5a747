"""Parsing a step, in any of Midscene's spellings, into one of the few step types that the engine knows."""

import re
from collections.abc import Callable
from functools import partial
from typing import Literal

from msgspec.structs import replace

from flowtap.actions import Exact
from flowtap.device.registry import refused_steps
from flowtap.flow.action_steps import action_of
from flowtap.flow.arguments import Arguments, Unusable
from flowtap.flow.blocks import conditional, repeat_step
from flowtap.flow.custom_steps import custom_functions, custom_step
from flowtap.flow.data_steps import assert_that, data_of, http_step, set_step
from flowtap.flow.document import YamlNode, typed
from flowtap.flow.model import Act, Assert, Call, DeviceRequest, Do, Locate, Note, Query, Script, Shell, Sleep, Step
from flowtap.flow.problems import near_match, quoted
from flowtap.flow.reader import FileReader
from flowtap.flow.schema import step_kinds, step_schema
from flowtap.variables import placeholders

MAX_SLEEP_MS = 86_400_000

_PROMPT_KEYS = {"prompt", "images", "convertHttpImage2Base64", "name"}
_STEP = re.compile(r"(given|when|then|and|but)\s+(.+)", re.IGNORECASE)
_HEADING = re.compile(r"(scenario|example)\s*:", re.IGNORECASE)
_UNSUPPORTED = re.compile(
    r'(feature|background|rule|scenario (outline|template)|examples|scenarios)\s*:|\||"""|```', re.IGNORECASE
)


def read_steps(reader: FileReader, listed: YamlNode | None, call: Callable[[Arguments], Call]) -> tuple[Step, ...]:
    """The usable steps of a list. The problems of the others are noted. `call` builds a runFlow step."""
    steps: list[Step] = []
    for node in listed.items if listed else ():
        try:
            nodes, fields = reader.translated(node)
            read = [step for each in nodes for step in _read_step(reader, each, call)]
            steps += [replace(step, **fields) for step in read] if fields else read
        except Unusable:
            continue
    return tuple(steps)


def _read_step(reader: FileReader, written: YamlNode, call: Callable[[Arguments], Call]) -> list[Step]:
    if "when" in written.entries:
        return [conditional(reader, written, lambda bare: _read_step(reader, bare, call))]
    custom = custom_functions(reader, written)
    if function := next((custom[key] for key in written.entries if key in custom), None):
        return [custom_step(reader, written, function)]
    key = _step_key(reader, written)
    kind = step_kinds()[key]
    if kind == "Finalize":
        return []
    if kind == "aiQuery":
        written = _with_options_beside(written)
    node, fits = reader.checked(written, step_schema(kind), key)
    if not fits:
        raise Unusable
    given = Arguments(reader, node, key)
    if kind == "set":
        return [set_step(given)]
    if kind != "aiQuery":
        given.flatten()
    if kind == "repeat":
        return [repeat_step(given, lambda listed: read_steps(reader, listed, call))]
    reader.note_templates(node, besides=given.options.get("until"))  # which also knows the response
    if kind == "runGherkinScenario":
        return scenario_steps(given)
    if kind == "runFlow":
        return [call(given)]
    action = action_of(kind, given)
    step = Do(**given.worded(), action=action) if action else _BUILDERS[kind](given)
    if (name := getattr(step, "name", None)) and kind != "aiWaitFor":  # a wait has no result
        reader.defined.add(name)
    return [step]


def _step_key(reader: FileReader, node: YamlNode) -> str:
    refused = refused_steps(reader.platform.section)
    keys = [key for key in node.entries if key in step_kinds() or key in refused]
    keys = [key for key in keys if key != "repeat"] or keys  # beside another step, it is that step's option
    if len(keys) > 1:
        reader.error(
            node.keys[keys[1]], f'two steps in one item, {keys[0]} and {keys[1]}; start each with its own "- "'
        )
    elif keys and keys[0] in refused:
        reader.error(node.keys[keys[0]], refused[keys[0]])
    elif keys:
        return keys[0]
    elif node.entries:
        known = [*step_kinds(), *custom_functions(reader, node)]
        key = next((key for key in node.entries if near_match(key, known)), next(iter(node.entries)))
        reader.error(node.keys[key], f"unknown step {quoted(key)}{near_match(key, known)}")
    elif node.text in step_kinds():
        reader.error(node.at, f'a step is a mapping; write "{node.text}:" with a colon')
    else:
        reader.error(node.at, 'a step is a mapping, such as "aiAct: open the cart", with a space after the colon')
    raise Unusable


def _act(given: Arguments) -> Step:
    return Act(**given.worded(), goal=(given.text("instruction") or given.words("a goal", "prompt")).strip())


def _check(given: Arguments, *, waits: bool) -> Step:
    return Assert(
        **given.worded(),
        claim=given.words("a statement", "prompt"),
        wait_ms=(given.whole("timeout", 0) or given.whole("timeoutMs", 0) or 15_000) if waits else None,
        holds_ms=given.whole("holdsFor", 0),
        interval_ms=given.whole("checkIntervalMs", 3000),
        message=given.text("errorMessage"),
        name=given.text("name"),
    )


def _query(given: Arguments, *, returns: Literal["data", "string", "number", "boolean"]) -> Step:
    fields = tuple((name, _inline(node)) for name, node in given.value.entries.items())
    demand = _inline(given.value) if fields else given.words("a description of what to read", "prompt")
    return Query(**given.worded(), demand=demand, returns=returns, fields=fields, name=given.text("name"))


def _with_options_beside(query: YamlNode) -> YamlNode:
    """Lift the options out of aiQuery's mapping, if that is a prompt with options and not a list of fields."""
    nested = query.entries["aiQuery"]
    if "prompt" not in nested.entries or not nested.entries.keys() <= _PROMPT_KEYS:
        return query
    entries = {**nested.entries, **query.entries, "aiQuery": YamlNode(nested.at, None)}
    return replace(query, value=entries, keys={**nested.keys, **query.keys})


def _inline(node: YamlNode) -> str:
    if isinstance(node.value, dict):
        return "{" + ", ".join(f"{name}: {_inline(child)}" for name, child in node.value.items()) + "}"
    if isinstance(node.value, list):
        return "[" + ", ".join(map(_inline, node.value)) + "]"
    return node.text.strip()


def _locate(given: Arguments) -> Step:
    if isinstance(target := given.required_target(), Exact):
        given.refuse("takes its target in words")
    return Locate(**given.worded(), description=target.text, name=given.text("name"))


def _sleep(given: Arguments) -> Step:
    node = given.main("timeMs")
    if node is None:
        return (
            Sleep(**given.placed(), ms=1000) if given.key == "Sleep" else given.refuse("needs a number of milliseconds")
        )
    if any(placeholders(node.text)):
        return Sleep(**given.placed(), ms=node.text)
    ms = typed(node.text.strip())
    if isinstance(ms, bool) or not isinstance(ms, int | float):
        given.refuse(f"must be a number of milliseconds, such as 2000, not {quoted(node.text)}", node)
    if not 0 < ms <= MAX_SLEEP_MS:
        given.refuse(f"must be above 0 and at most {MAX_SLEEP_MS} milliseconds", node)
    return Sleep(**given.placed(), ms=ms)


def _shell(given: Arguments) -> Step:
    command = given.words("a command", "command")
    return Shell(
        **given.placed(), command=command, timeout_ms=given.whole("timeout", 0) or 60_000, name=given.text("name")
    )


def _request(given: Arguments) -> Step:
    data = data_of(given.options["data"]) if given.has("data") else None
    method, endpoint = given.required("method"), given.required("endpoint").strip()
    return DeviceRequest(**given.placed(), method=method, endpoint=endpoint, data=data, name=given.text("name"))


def _note(given: Arguments) -> Step:
    title = given.main()
    return Note(**given.placed(), title=title.text if title else "untitled", content=given.text("content") or "")


_BUILDERS: dict[str, Callable[[Arguments], Step]] = {
    "aiAct": _act,
    "aiAssert": partial(_check, waits=False),
    "aiWaitFor": partial(_check, waits=True),
    "aiQuery": partial(_query, returns="data"),
    "aiString": partial(_query, returns="string"),
    "aiNumber": partial(_query, returns="number"),
    "aiBoolean": partial(_query, returns="boolean"),
    "aiLocate": _locate,
    "sleep": _sleep,
    "runAdbShell": _shell,
    "runHdcShell": _shell,
    "runWdaRequest": _request,
    "javascript": lambda given: Script(**given.placed(), code=given.words("a script"), name=given.text("name")),
    "recordToReport": _note,
    "http": http_step,
    "assertThat": assert_that,
}


def scenario_steps(given: Arguments) -> list[Step]:
    scenario = given.main("prompt") or given.refuse("needs a scenario, and it is empty")
    steps: list[Step] = []
    headed = False
    for line in map(str.strip, scenario.text.splitlines()):
        if not line or line.startswith(("#", "@")):
            continue
        at = given.reader.document.find(line, scenario, after=steps[-1].at.line if steps else 0)
        worded = given.worded()
        worded["at"], worded["source"] = at, line
        if _UNSUPPORTED.match(line):
            given.reader.error(at, f"{quoted(line)}: only one plain scenario is supported, with no tables or outlines")
        elif _HEADING.match(line):
            if headed or steps:
                given.reader.error(at, "a second scenario starts here; give each its own runGherkinScenario step")
            headed = True
        elif not (match := _STEP.fullmatch(line)):
            given.reader.error(at, f"{quoted(line)} does not start with Given, When, Then, And or But")
        elif (keyword := match[1].lower()) in ("and", "but") and not steps:
            given.reader.error(at, f"a scenario cannot start with {match[1]}")
        elif keyword == "then" or (keyword in ("and", "but") and isinstance(steps[-1], Assert)):
            steps.append(Assert(**worded, claim=match[2]))
        else:
            steps.append(Act(**worded, goal=match[2]))
    return steps or given.refuse("has no Given, When or Then line")
