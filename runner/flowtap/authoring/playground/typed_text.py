"""What a person types for a step: plain words, or YAML as the page shows it, which has no quotes of YAML's own."""

import re
from pathlib import Path

from flowtap.assertions.from_rules import assertion_for
from flowtap.authoring.draft import Draft
from flowtap.authoring.draft_steps import DraftStep, as_yaml
from flowtap.authoring.flow_source import scalar, spans_of
from flowtap.errors import FlowError
from flowtap.flow.document import corrected_line, read_document
from flowtap.flow.model import Act
from flowtap.flow.problems import InvalidFile
from flowtap.flow.schema import step_kinds
from flowtap.planning.rules import actions_for
from flowtap.project.loader import starts_like_a_step

_PLAIN_VALUE = re.compile(r"""( *(?:- +)?\w+: +)([^\s"'\[{|>&*!].*?) *""")
_COMMENT = re.compile(r'(?:"[^"]*"|[^"])*?( +#(?: .*)?)')
_MERGE = re.compile(r"<<: *[*\[]")
_FILE_KEYS = ("runFlow", "install", "images")


def typed_steps(text: str, draft: Draft) -> list[DraftStep]:
    if not (steps := draft.parse(as_written(text))):
        raise FlowError("that is no step")
    return steps


def as_written(text: str) -> str | dict[str, str]:
    """A text as a flow would have it. Words that rules take for a claim are an assertion, and any others a goal."""
    if starts_like_a_step(text):
        return _as_yaml(text, "")
    return {"aiAssert" if not actions_for(text) and assertion_for(text) else "aiAct": text}


def reworded(old: DraftStep, text: str, draft: Draft) -> list[str]:
    """The texts of the steps that replace this one. New words keep its kind, its options and its comment."""
    if starts_like_a_step(text) or text.partition(":")[0] == old.text.partition(":")[0]:
        text = _as_yaml(text, old.text)
        # One that the file has already may name the same files, and use the file's anchors.
        same_files = _files_named(text) == _files_named(old.text) != []
        merges = _MERGE.search(old.text) and _MERGE.search(text) and not any(key in text for key in _FILE_KEYS)
        if (same_files or merges) and not text.startswith("-"):
            return [text]
        return [each.text for each in typed_steps(text, draft)]
    (new,) = typed_steps(text, draft)
    if old.acts and not (isinstance(old.step, Act) and isinstance(new.step, Act)):
        return [new.text]
    item = spans_of(old.text)
    words = next((each for each in item.children if each.key and each.key.value in step_kinds()), None)
    if words is None or item.get("runGherkinScenario"):  # an alias or a scenario has no words of its own to replace
        return [new.text if old.acts else as_yaml({"aiAssert": text})]
    words = words.get("prompt") or item.get("prompt") or item.get("instruction") or words
    return [old.text[: words.start] + scalar(text, bracketed=item.bracketed) + old.text[words.end :]]


def _as_yaml(text: str, earlier: str) -> str:
    """The text with quotes around each value that YAML would refuse, or would cut short at a #."""
    lines = text.split("\n")
    try:
        read_document(Path(), text.encode(errors="replace"))
    except InvalidFile:
        lines = [corrected_line(line) or line for line in lines]
    if re.search(r": +[|>][-+]?$", text, re.MULTILINE):
        return "\n".join(lines)  # a block's lines are text already
    return "\n".join(line if line in earlier.split("\n") else _with_its_hash(line) for line in lines)


def _with_its_hash(line: str) -> str:
    found = _PLAIN_VALUE.fullmatch(line)
    if not found or " #" not in found[2]:
        return line
    comment = _COMMENT.fullmatch(found[2])
    end = comment.start(1) if comment else len(found[2])
    return found[1] + scalar(found[2][:end]) + found[2][end:] if " #" in found[2][:end] else line


def _files_named(text: str) -> list[object]:
    try:
        root = read_document(Path(), text.encode(errors="replace")).root
    except InvalidFile:
        return []
    nodes = (root, *root.entries.values())
    return [node.entries[key].plain() for node in nodes for key in _FILE_KEYS if key in node.entries]
