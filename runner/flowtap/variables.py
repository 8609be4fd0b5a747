"""`${name}` and `${= expression}` templates. A step's text stays a template until the step runs."""

import json
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeVar, cast, get_args

import msgspec
from msgspec import Struct

from flowtap import expressions
from flowtap.errors import FlowError
from flowtap.expressions import Sources
from flowtap.redaction import Secrets
from flowtap.screen.locators.target import Place, Target

T = TypeVar("T")
Change = Callable[[str], str]
Fields = Mapping[type, Collection[str]]  # field names, by struct type

# `$${` is the escape for a literal `${`.
_EXPRESSION = r"""=(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[^{}"'])*+(?=\})|=[^{}]*+"""  # else with an open quote
_PLACEHOLDER = re.compile(
    rf"\$\$\{{|\$\{{\s*(?P<path>{_EXPRESSION}|[^{{}}\s:][^{{}}:]*?)\s*(?::-(?P<default>[^{{}}]*))?\}}"
)
_SHELL_QUOTING = re.compile(r"""\\.|['"]""", re.DOTALL)
_SCRIPT_LITERAL = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?|true|false")
# A comment, a whole string, or in the last group one that is still open.
_SCRIPT_QUOTING = re.compile(r"""//[^\n]*\n|/\*.*?\*/|(['"`])(?:\\.|(?!\1)[^\\])*\1|(['"`].*)""", re.DOTALL)
_SCREEN_WORDING: Fields = {
    Target: ("texts", "row", "neighbours"),
    Place: ("title", "landmarks", "tab", "content", "route"),
}
_SHORTEST_PART = 4  # of a password; a shorter value is in it by chance
UNKNOWN = "…"  # the default with which a recording names a secret that may have no value yet


class Placeholder(Struct, frozen=True):
    text: str
    path: str
    default: str | None

    @property
    def name(self) -> str:
        """`order` for `${order.total}`."""
        return self.path.partition(".")[0]

    @property
    def expression(self) -> str | None:
        return self.path[1:].strip() if self.path.startswith("=") else None

    def reads(self) -> dict[str, bool]:
        """The paths of the variables that it reads, and whether each must be set. Raises FlowError for bad syntax."""
        return {self.path: self.default is None} if self.expression is None else expressions.names_in(self.expression)


def placeholders(template: str) -> Iterator[Placeholder]:
    for match in _PLACEHOLDER.finditer(template):
        if match["path"]:
            yield Placeholder(match[0], match["path"], match["default"])


def unclosed_in(template: str) -> str:
    """The start of a placeholder that has no closing brace, if there is one."""
    found = re.search(r"\$\{[\w.=]*+(?![^}]*\})", _PLACEHOLDER.sub(" ", template))
    return found[0] if found else ""


def escaped(text: str) -> str:
    """The template that gives exactly this text."""
    return text.replace("${", "$${")


def template_of(text: str, values: Mapping[str, str]) -> str:
    """The text as a template, with each whole-word occurrence of a value replaced by its placeholder."""
    by_value = {value: placeholder for placeholder, value in values.items() if value.strip()}
    if not by_value:
        return escaped(text)
    alternatives = "|".join(map(re.escape, sorted(by_value, key=len, reverse=True)))
    # After a dollar sign, a placeholder would read as the escape `$${`.
    pieces = re.split(rf"(?<![0-9A-Za-z$])({alternatives})(?![0-9A-Za-z])", text)
    return "".join(by_value[piece] if index % 2 else escaped(piece) for index, piece in enumerate(pieces))


def map_texts(value: T, change: Change, fields: Mapping[type, Collection[str]] = {}, change_field: Change = str) -> T:
    """A copy of nested structs, tuples, lists and dicts with every string changed: in `fields`, by `change_field`."""

    def walk(part: Any, change: Change) -> Any:
        if type(part) is str:
            return change(part)
        if isinstance(part, msgspec.Struct):
            own, names = fields.get(type(part), ()), part.__struct_fields__
            changed = {name: walk(getattr(part, name), change_field if name in own else change) for name in names}
            return msgspec.structs.replace(part, **changed)
        if isinstance(part, tuple | list):
            return type(part)(walk(item, change) for item in part)
        return {key: walk(item, change) for key, item in part.items()} if isinstance(part, dict) else part

    return cast(T, walk(value, change))


def map_literals(template: str, change: Change) -> str:
    """The template with the text between its placeholders changed. `change` is given text, and gives a template."""
    pieces, start = [], 0
    for match in _PLACEHOLDER.finditer(template):
        if match["path"]:
            pieces += [change(template[start : match.start()].replace("$${", "${")), match[0]]
            start = match.end()
    return "".join([*pieces, change(template[start:].replace("$${", "${"))])


def map_placeholders(template: str, change: Callable[[Placeholder], str]) -> str:
    """The template with each placeholder replaced. `change` gives a template."""
    return _PLACEHOLDER.sub(
        lambda match: change(Placeholder(match[0], match["path"], match["default"])) if match["path"] else match[0],
        template,
    )


def map_prose(value: T, change: Callable[[str, Any], Any], skipped: Collection[str]) -> T:
    """Change the values in all fields that can hold free text, by field name. Structs change in place unless frozen."""

    def walk(part: Any, name: str, is_prose: bool) -> Any:
        if isinstance(part, msgspec.Struct):
            kinds = _prose_fields(type(part))
            old = {key: getattr(part, key) for key in kinds if key not in skipped}
            new = {key: each for key, was in old.items() if (each := walk(was, key, kinds[key])) != was}
            if part.__struct_config__.frozen:
                return msgspec.structs.replace(part, **new)
            for key, each in new.items():
                setattr(part, key, each)
            return part
        if isinstance(part, tuple | list):
            return type(part)(walk(item, name, is_prose) for item in part)
        if isinstance(part, dict):
            return {key: walk(item, name, is_prose) for key, item in part.items()}
        return change(name, part) if is_prose else part

    return cast(T, walk(value, "data", True))


@cache
def _prose_fields(struct: type[msgspec.Struct]) -> dict[str, bool]:
    """Whether each field can hold free text, as a choice among fixed words cannot."""

    def is_prose(annotation: Any) -> bool:
        return annotation in (str, Any) or any(map(is_prose, get_args(annotation)))

    return {each.name: is_prose(each.type) for each in msgspec.structs.fields(struct)}


def texts_in(value: object) -> list[str]:
    found: list[str] = []

    def collect(text: str) -> str:
        found.append(text)
        return text

    map_texts(value, collect)
    return found


@dataclass
class Variables:
    """What a flow's placeholders stand for. Inputs shadow results, which shadow what was given."""

    given: Mapping[str, Any] = field(default_factory=dict)
    inputs: dict[str, Any] = field(default_factory=dict)  # a table's row, or what a sub-flow was called with
    results: dict[str, Any] = field(default_factory=dict)
    secrets: Secrets = field(default_factory=Secrets)
    rows: Sequence[Mapping[str, Any]] = ()  # of the flow's table
    in_step: Collection[str] = ()  # the values that the running step names, and that are not secret
    sources: Sources = field(default_factory=Sources)
    generated: bool = False  # `fake` has been used, so the seed matters
    _step: int = 0
    _part: str = ""  # of a mapping that is being filled
    _evaluated: dict[tuple[str, str], tuple[Any, Any]] = field(default_factory=dict)

    def next_step(self) -> None:
        """Let `now`, `fake` and `totp` give new values. Within a step, one expression has one value."""
        self._step += 1
        self._evaluated.clear()

    def evaluate(self, source: str, extra: Mapping[str, Any] = {}) -> Any:
        """A bare expression's value as JSON data, with dates in ISO form. Raises FlowError.

        What is made from a secret is a secret too, and comes back as a placeholder. A truth value never is.
        """
        secrets, known = self.secrets, {**self.given, **self.results, **self.inputs, **extra}
        read = {
            name: secrets.conceal(name, value) if isinstance(value, str) else secrets.conceal_result(name, value)
            for name in expressions.names_in(source)
            if (value := known.get(name, known)) is not known
        }
        key = source, self._part
        if key not in self._evaluated or self._evaluated[key][0] != read:
            self.generated |= "fake" in expressions.built_ins_in(source)
            seed = f"{self.sources.seed()} {self._step} {key}"
            sources = replace(self.sources, now=cache(self.sources.now), seed=lambda: seed)
            self._evaluated[key] = read, _evaluate_hidden(source, read, sources, secrets)
        return self._evaluated[key][1]

    def data(self, templates: Any) -> Any:
        """Fill nested lists and mappings. A text that is one placeholder and no more keeps its value's type."""
        if isinstance(templates, list | tuple | dict):
            return self._by_part(templates, self.data)
        if not (isinstance(templates, str) and (match := _PLACEHOLDER.fullmatch(templates)) and match["path"]):
            return self.fill(templates)
        whole = Placeholder(match[0], match["path"], match["default"])
        found = self._look_up(whole.path) if whole.expression is None else self.evaluate(whole.expression)
        is_text = isinstance(found, str) or (found is None and whole.expression is None)
        return self.value(whole) if is_text else self.secrets.conceal_result(whole.path.partition("=")[0], found)

    def store(self, name: str, value: Any) -> None:
        self.inputs.pop(name, None)
        self.results[name] = value

    def value(self, placeholder: Placeholder) -> str:
        """A placeholder's value. For a secret, that is a placeholder again, which is filled only when typed."""
        if (source := placeholder.expression) is not None:
            found = self.evaluate(source)
            text = found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)
            if text.strip() and not self.secrets.named_in(text):
                self.secrets.in_the_open.setdefault(text, _name_of(source))  # it may yet be typed as a password
            return text
        found = self._look_up(placeholder.path)
        if found in (None, "") and placeholder.default == UNKNOWN:
            return UNKNOWN
        if found in (None, "") and placeholder.default is not None:
            found = placeholder.default
        if found is None:
            raise FlowError(f"{placeholder.text} has no value")
        if isinstance(found, float) and found.is_integer():
            found = int(found)
        text = found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)
        return self.secrets.conceal(placeholder.path, text)

    def fill(self, templates: T) -> T:
        """Fill a string, or every string inside a struct. Values are never scanned again."""

        def filled(text: str) -> str:
            return _PLACEHOLDER.sub(self._replacement, text)

        if isinstance(templates, dict):
            return cast(T, self._by_part(templates, self.fill))
        # Recorded wording is compared with a redacted screen.
        return map_texts(templates, filled, _SCREEN_WORDING, lambda text: self.secrets.redact(filled(text)))

    def typed_as_password(self, text: str) -> None:
        """Make a secret of each variable that this text came from."""
        secrets, rest = self.secrets, self.secrets.reveal(text)
        whole = [value for value in secrets.in_the_open if value.strip() == rest.strip()]
        parts = [value for value in self.in_step if len(value) >= _SHORTEST_PART and rest not in secrets.shared.names]
        for value in whole or sorted(parts, key=len, reverse=True):
            if (whole or value in rest) and (name := secrets.in_the_open.get(value)):
                secrets.promote(name, value)
                rest = rest.replace(value, " ")
                # The column is one variable, also in the rows that never get this far.
                for cell in (row[name] for row in self.rows if isinstance(row.get(name), str)):
                    with suppress(FlowError):
                        if (other := secrets.reveal(self.fill(cell))).strip():
                            secrets.shared.add(name, other, late=True)

    def concealed(self, template: str) -> str:
        """A template whose own words hide secrets as a screen does, so that the two can still be compared."""
        return map_literals(template, lambda text: escaped(self.secrets.redact(text)))

    def fill_shell(self, template: str) -> str:
        """Fill a shell command so that each value is plain text, whatever quotes it stands in. Secrets are revealed."""

        def quoted(match: re.Match[str]) -> str:
            if not match["path"]:
                return "${"
            quote = _open_quote(_PLACEHOLDER.sub("", template[: match.start()]))
            return quote + shlex.quote(self.secrets.reveal(self._replacement(match))) + quote

        return _PLACEHOLDER.sub(quoted, template)

    def fill_script(self, template: str) -> str:
        """Fill JavaScript so that each value is a number or text, in quotes or out of them. Secrets are revealed."""

        def literal(match: re.Match[str]) -> str:
            if not match["path"]:
                return "${"
            value = self.secrets.reveal(self._replacement(match))
            if _SCRIPT_LITERAL.fullmatch(value):
                return value
            # With all punctuation escaped, the value stays inert even if a comment has misled us about the quotes.
            text = re.sub(r"[^\w ]", lambda other: f"\\u{{{ord(other[0]):x}}}", value)
            before = _SCRIPT_QUOTING.finditer(_PLACEHOLDER.sub("", template[: match.start()]))
            return text if any(token[2] for token in before) else f'"{text}"'

        return _PLACEHOLDER.sub(literal, template)

    def _by_part(self, parts: Any, fill: Callable[[Any], Any]) -> Any:
        """Fill each item under its own key, so that two fields with `fake.email()` get two addresses."""
        outer, filled = self._part, {}
        try:
            for key, item in parts.items() if isinstance(parts, dict) else enumerate(parts):
                self._part = f"{outer}.{key}"
                filled[key] = fill(item)
        finally:
            self._part = outer
        return filled if isinstance(parts, dict) else list(filled.values())

    def _replacement(self, match: re.Match[str]) -> str:
        return self.value(Placeholder(match[0], match["path"], match["default"])) if match["path"] else "${"

    def _look_up(self, path: str) -> Any:
        found: Any = {**self.given, **self.results, **self.inputs}
        if path in found:
            return found[path]
        for key in path.split("."):
            if isinstance(found, list):
                found = dict(zip(map(str, range(len(found))), found, strict=True))
            found = found.get(key) if isinstance(found, Mapping) else None
        return found


def _evaluate_hidden(source: str, read: Mapping[str, Any], sources: Sources, secrets: Secrets) -> Any:
    """An expression's value. It is secret if it would be another with placeholders in the secrets' place."""
    real = map_texts(read, secrets.reveal)
    try:
        value = expressions.evaluate(source, real, sources)
    except FlowError:
        if real == read:
            raise
        expressions.evaluate(source, read, sources)  # this error can quote no part of a secret
        raise FlowError(f"`{source}` cannot be worked out with the value of its secret") from None
    is_secret = "totp" in expressions.built_ins_in(source) or "fake.password" in source
    try:
        is_secret |= real != read and map_texts(expressions.evaluate(source, read, sources), secrets.reveal) != value
    except FlowError:
        is_secret = True

    def hidden(part: Any) -> Any:
        if isinstance(part, list | dict):
            return list(map(hidden, part)) if isinstance(part, list) else {key: hidden(part[key]) for key in part}
        if is_secret and type(part) in (str, int, float) and str(part).strip():
            return secrets.promote(_name_of(source), str(part))
        return secrets.as_variables(part) if isinstance(part, str) else part

    return hidden(value)


def _name_of(source: str) -> str:
    """What a secret's placeholder calls an expression: the expression itself, wherever a placeholder can hold it."""
    return "= " + re.sub("[{}]", "", source)


def _open_quote(command: str) -> str:
    """The quotation mark that is still open at the end of this piece of shell text, if any."""
    quote = ""
    for token in _SHELL_QUOTING.findall(command):
        mark = token[-1] if quote == "'" else token  # a backslash escapes nothing inside single quotes
        if mark == quote:
            quote = ""
        elif not quote and mark in "'\"":
            quote = mark
    return quote
