"""A YAML file's bytes into nodes that keep their positions, within stated limits."""

import re
import textwrap
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct
from yaml.reader import Reader, ReaderError

from flowtap.flow.model import Position, Problem
from flowtap.flow.problems import InvalidFile, quoted

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    "": None,
    "~": None,
    **dict.fromkeys(("null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_DECIMAL = re.compile(r"[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_OTHER_BASE = re.compile(r"0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+")
_LONGEST_NUMBER = 30
MAX_BYTES = 1024 * 1024
MAX_DEPTH = 50
MAX_VALUES = 50_000  # with every alias written out
MAESTRO = (
    'this is a Maestro flow, which flowtap does not run. Write its commands as steps under "tasks", '
    'such as "launch" for launchApp, "aiTap" for tapOn and "aiAssert" for assertVisible'
)

_CHARACTERS_PER_VALUE = 100  # a long text counts as several values, or its aliases could stand for gigabytes
_LONGEST_SOURCE = 4000
_LONGEST_CORRECTED = 400
_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# An unquoted ${NAME} inside {...} or [...] is no YAML, so its braces pass through the parser as noncharacters.
_PLACEHOLDER = re.compile(r"\$\{([\w .:-]+)\}")
_MASKED = "$\ufdd0\\1\ufdd1"
_UNMASK = str.maketrans("\ufdd0\ufdd1", "{}")
# libyaml takes a tab on an otherwise blank line for indentation.
_BLANK_WITH_TAB = re.compile(r"^ *\t[ \t]*(?=\r?$)", re.MULTILINE)
_FENCE = re.compile(r"\s*(```)")
# Only where YAML looks for a space or a colon. Within a text, these are the user's own characters.
_LOOKALIKE = re.compile(r"[ -]*(?:[A-Za-z_]\w*:?)??((?<!\w)[\xa0\u2000-\u200b\u202f\u3000]|(?<=[A-Za-z])：)", re.ASCII)
_KEY_AND_VALUE = re.compile(r"""( *(?:- +)?\w+: +)((?:"[^"]*+"|[^"])+?)( +# .*)? *""")
_CURLY_QUOTED = re.compile("“[^“”]*”|‘[^‘’]*’")


def typed(text: str) -> Scalar:
    """What an unquoted scalar means in Midscene's YAML, where `no`, `12:30` and dates are text and `010` is ten."""
    if len(text) <= _LONGEST_NUMBER:
        if _DECIMAL.fullmatch(text):
            number = float(text)
            return int(number) if number.is_integer() else number
        if _OTHER_BASE.fullmatch(text):
            return int(text, 0)
    return _WORDS.get(text, text)


class YamlNode(Struct):
    at: Position
    value: "Scalar | list[YamlNode] | dict[str, YamlNode]"
    text: str = ""  # a scalar as written, so that 004217 keeps its zeros
    last_line: int = 0
    keys: dict[str, Position] = {}

    @property
    def entries(self) -> "dict[str, YamlNode]":
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[YamlNode]":
        return self.value if isinstance(self.value, list) else []

    @property
    def is_blank(self) -> bool:
        return self.value in (None, [], {}) or (isinstance(self.value, str) and not self.value.strip())

    def listed(self) -> "list[YamlNode]":
        """The items of a list, which may be written as its only item."""
        return self.value if isinstance(self.value, list) else [self]

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def scalars(self) -> "Iterator[YamlNode]":
        if not isinstance(self.value, dict | list):
            yield self
        for child in self.items or self.entries.values():
            yield from child.scalars()


class Document(Struct, frozen=True):
    path: Path
    root: YamlNode
    lines: list[str]
    problems: list[Problem]  # those that did not stop the parser

    def source(self, node: YamlNode) -> str:
        return textwrap.dedent("\n".join(self.lines[node.at.line - 1 : node.last_line])[:_LONGEST_SOURCE]).rstrip()

    def find(self, text: str, node: YamlNode, after: int = 0) -> Position:
        """Where a piece of a scalar stands in the file, below the line `after`, or else where the scalar starts."""
        for number in range(max(node.at.line, after + 1), min(node.last_line, len(self.lines)) + 1):
            column = self.lines[number - 1].find(text, node.at.column - 1 if number == node.at.line else 0)
            if column >= 0:
                return Position(self.path, number, column + 1)
        return node.at


def read_document(path: Path, content: bytes | None = None) -> Document:
    text = _decoded(path, read_bytes(path) if content is None else _limited(path, content))
    lines = text.splitlines()
    composer = _Composer(path, events_of(text))
    try:
        root = composer.root()
    except yaml.MarkedYAMLError as error:
        problem = _syntax_problem(path, lines, error)
        stray = list(stray_marks(path, lines[: problem.at.line], composer.within_text))
        raise InvalidFile(stray or [*composer.problems, problem]) from None
    if stray := list(stray_marks(path, lines, composer.within_text)):
        raise InvalidFile(stray)
    return Document(path, root, lines, composer.problems)


def events_of(text: str) -> Iterator[yaml.Event]:
    """The parser's events, whose lines and columns are those of the text."""
    for event in yaml.parse(_PLACEHOLDER.sub(_MASKED, _BLANK_WITH_TAB.sub("", text)), _PARSER):
        if isinstance(event, yaml.ScalarEvent) and "$" in event.value:
            event.value = event.value.translate(_UNMASK)
        yield event


def corrected_line(line: str) -> str | None:
    """A line with its value in quotes, if YAML refuses it without them."""
    if not (found := _KEY_AND_VALUE.fullmatch(line)):
        return None
    try:
        list(events_of(line.strip()))
    except yaml.YAMLError:
        return "{}'{}'{}".format(found[1], found[2].replace("'", "''"), found[3] or "")
    return None


def _refusal(at: Position, message: str) -> InvalidFile:
    return InvalidFile([Problem(at, message)])


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return _limited(path, file.read(MAX_BYTES + 1))
    except OSError as error:
        raise _refusal(Position(path, 1, 1), f"cannot read the file: {error.strerror}") from None


def _limited(path: Path, content: bytes) -> bytes:
    if len(content) > MAX_BYTES:
        raise _refusal(Position(path, 1, 1), f"the file is larger than the limit of {MAX_BYTES // 2**20} MiB")
    return content


def _decoded(path: Path, content: bytes) -> str:
    try:
        return str(Reader(content).buffer[:-1].removeprefix("\ufeff"))
    except ReaderError as error:
        # PyYAML counts bytes for what it cannot decode, and characters for what YAML forbids.
        undecodable = error.encoding != "unicode"
        before = content[: error.position if undecodable else None].decode(errors="replace")[: error.position]
        at = Position(path, before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1)
        cause = "cannot decode the file" if undecodable else f"YAML forbids the character U+{error.character:04X}"
        raise _refusal(at, f"{cause}; save it as plain text in UTF-8") from None


def _syntax_problem(path: Path, lines: list[str], error: yaml.MarkedYAMLError) -> Problem:
    row, column = (error.problem_mark.line, error.problem_mark.column) if error.problem_mark else (0, 0)
    line = lines[row] if row < len(lines) else ""
    at = Position(path, row + 1, column + 1)
    if re.match(r" *\t", line):
        return Problem(at, "a tab is used for indentation; YAML allows only spaces")
    message = f"not valid YAML: {error.problem}"
    if error.context and error.context_mark:
        message += f" ({error.context} from line {error.context_mark.line + 1})"
    if re.search(r"\w: +[“‘]", line):
        message += "; curly quotes do not quote a text, so use straight ones"
    elif re.search(r"""\w: +(["'{\[*&@`%]|.*: )""", line):
        message += '; a text that holds ": " or starts with a quote, bracket or symbol must be quoted as a whole'
        if len(line) <= _LONGEST_CORRECTED and (corrected := corrected_line(line)) and corrected.isprintable():
            message += f", as in: {corrected.strip()}"
    return Problem(at, message)


class _Composer:
    """Builds nodes from parser events. PyYAML's own composer has no limits, and in C it overflows the stack."""

    def __init__(self, path: Path, events: Iterator[yaml.Event]) -> None:
        self.problems: list[Problem] = []
        self.within_text: set[int] = set()  # the lines of each text after its first
        self._path = path
        self._events = events
        self._anchors: dict[str | None, tuple[YamlNode, int, int]] = {}  # with its values and its height
        self._values = 0
        self._deepest = 0

    def root(self) -> YamlNode:
        root = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, 1)
                if root and node.items and not root.keys.keys().isdisjoint(("appId", "url")):
                    raise _refusal(root.at, MAESTRO)
                if root and node.value is not None:
                    raise _refusal(node.at, "a second YAML document starts here; a file holds one")
                root = root or node
        return root or YamlNode(Position(self._path, 1, 1), None)

    def _node(self, event: yaml.Event, depth: int) -> YamlNode:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark
        at = Position(self._path, event.start_mark.line + 1, event.start_mark.column + 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _refusal(at, f"the alias *{event.anchor} has no complete anchor before it")
            node, values, height = self._anchors[event.anchor]
            self._count(at, values, depth + height)
            return node
        values_before, deepest_before, self._deepest = self._values, self._deepest, depth
        if isinstance(event, yaml.ScalarEvent):
            text = event.value
            self._count(at, 1 + len(text) // _CHARACTERS_PER_VALUE, depth)
            node = YamlNode(at, typed(text) if event.implicit[0] else text, text, _last_line(event))
            self.within_text.update(range(at.line + 1, node.last_line + 1))
            if not event.style:
                self.problems += curly_quotes(at, text)
        else:
            self._count(at, 1, depth)
            node = self._collection(event, at, depth)
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - values_before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _collection(self, start: yaml.Event, at: Position, depth: int) -> YamlNode:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        last_line = max([at.line, *(child.last_line for child in children)])
        if isinstance(start, yaml.SequenceStartEvent):
            return YamlNode(at, children, last_line=last_line)
        mapping = YamlNode(at, {}, last_line=last_line)
        merged = []
        for key, value in zip(children[::2], children[1::2], strict=True):
            if isinstance(key.value, dict | list):
                self.problems.append(Problem(key.at, "a key must be plain text; put quotes around a text with braces"))
            elif key.text == "<<":
                merged += value.listed()
            elif key.text in mapping.keys:
                first = mapping.keys[key.text].line
                self.problems.append(Problem(key.at, f"duplicate key {quoted(key.text)}, first given on line {first}"))
            else:
                mapping.entries[key.text], mapping.keys[key.text] = value, key.at
        for other in merged:
            if not isinstance(other.value, dict):
                self.problems.append(Problem(other.at, "only a mapping can be merged with <<"))
            for name in other.entries:
                mapping.entries.setdefault(name, other.entries[name])
                mapping.keys.setdefault(name, other.keys[name])
        return mapping

    def _count(self, at: Position, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise _refusal(at, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self._values > MAX_VALUES:
            raise _refusal(at, f"more than the limit of {MAX_VALUES:,} values, with aliases expanded")


def _last_line(event: yaml.Event) -> int:
    """The last line of an event. A block scalar ends at the very start of the line after it."""
    assert event.end_mark
    return int(event.end_mark.line) + (event.end_mark.column > 0)


def stray_marks(path: Path, lines: Sequence[str], within_text: Collection[int]) -> Iterator[Problem]:
    """Problems for marks that pasting leaves, such as a fence. Lines `within_text` continue a text."""
    for number, line in enumerate(lines, 1):
        if number not in within_text and (found := _FENCE.match(line) or _LOOKALIKE.match(line)):
            yield Problem(Position(path, number, found.start(1) + 1), _advice(found[1]))


def curly_quotes(at: Position, unquoted: str) -> Iterator[Problem]:
    if _CURLY_QUOTED.fullmatch(unquoted):
        yield Problem(at, "curly quotes stay in the text; only straight ones are YAML's", warning=True)


def _advice(mark: str) -> str:
    if mark == "```":
        return "a Markdown fence is no YAML; remove the lines with ```"
    plain = "a plain colon and a space" if mark == "：" else "a plain space"
    name = unicodedata.name(mark).lower()
    return f"{'an' if name[0] in 'ei' else 'a'} {name} (U+{ord(mark):04X}) stands where YAML needs {plain}"
