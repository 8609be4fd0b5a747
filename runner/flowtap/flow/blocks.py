"""Parsing `when` and `repeat`, which hold other steps."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from flowtap.flow.arguments import Arguments, Unusable
from flowtap.flow.data_steps import data_of, only_placeholder, variable_name
from flowtap.flow.document import YamlNode, typed
from flowtap.flow.model import Condition, Repeat, ScreenCondition, Step, ValueCondition, When
from flowtap.flow.problems import quoted
from flowtap.flow.reader import FileReader

MAX_TURNS = 1000
_USUAL_MOST = 50  # turns of a `while`
_COMPARISON = re.compile(r"(?:\$\{[^{}]*\}|(\w+)[\w.]*) *(==|!=|<=?|>=?) *\S+")


def conditional(reader: FileReader, written: YamlNode, read: Callable[[YamlNode], Sequence[Step]]) -> When:
    """The step that has a `when` beside it. `read` parses it without that."""
    bare = replace(
        written,
        value={key: node for key, node in written.entries.items() if key != "when"},
        keys={key: at for key, at in written.keys.items() if key != "when"},
    )
    if not bare.entries:
        reader.error(written.at, '"when" stands beside a step, in the same item')
        raise Unusable
    condition = _condition(reader, written, "when", written.entries["when"])  # before the step defines its result
    return When(at=written.at, source=reader.document.source(written), condition=condition, steps=tuple(read(bare)))


def repeat_step(given: Arguments, read: Callable[[YamlNode], tuple[Step, ...]]) -> Repeat:
    reader, options = given.reader, given.options
    kinds = [name for name in ("times", "while", "forEach") if name in options]
    if len(kinds) != 1:
        given.refuse('needs exactly one of "times", "while" and "forEach"; "max" bounds a while')
    (kind,) = kinds
    for name, only_for in (("as", "forEach"), ("max", "while")):
        if name in options and kind != only_for:
            given.refuse(f"takes {quoted(name)} only with {quoted(only_for)}", options[name])
    given.required("flow")
    node, loop = options[kind], Repeat(**given.placed(), steps=(), most=MAX_TURNS)
    if kind == "while":
        condition = _condition(reader, node, kind, node)
        return replace(loop, condition=condition, most=given.whole("max", _USUAL_MOST), steps=read(options["flow"]))
    reader.note_templates(node)
    if kind == "times":
        count = typed(node.text.strip())
        if not (only_placeholder(node.text) or (type(count) is int and 0 <= count <= MAX_TURNS)):
            given.refuse(f"needs a whole number of times up to {MAX_TURNS:,}, not {quoted(node.text)}", node)
        return replace(loop, times=node.text.strip(), steps=read(options["flow"]))
    if not (isinstance(node.value, list) or only_placeholder(node.text)):
        given.refuse('needs a list under "forEach", or a variable that holds one, such as ${items}', node)
    name = variable_name(given, given.text("as") or "item", options.get("as", node))
    only_inside = {name} - reader.defined
    reader.defined.add(name)
    steps = read(options["flow"])
    reader.defined -= only_inside
    return replace(loop, items=data_of(node), variable=name, steps=steps)


def _condition(reader: FileReader, around: YamlNode, keyword: str, node: YamlNode) -> Condition:
    text, source = node.text.strip(), reader.document.source(around)
    if not text or node.value is None:
        reader.error(node.at, f'{keyword} needs a statement about the screen, or "${{= expression}}"')
        raise Unusable
    reader.note_templates(node)
    if isinstance(node.value, bool) or only_placeholder(text):
        return ValueCondition(at=node.at, source=source, keyword=keyword, template=text)
    if (compared := _COMPARISON.fullmatch(text)) and compared[1] in (None, *reader.defined):
        bare = re.sub(r"\$\{=? *([^{}]*)\}", r"\1", text)
        reader.error(node.at, f"this would be judged as a statement about the screen; write {keyword}: ${{= {bare}}}")
    return ScreenCondition(at=node.at, source=source, keyword=keyword, claim=text)
