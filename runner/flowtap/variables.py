"""`${name}` templates. A step's text stays a template until the step runs."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec

from flowtap.errors import FlowError
from flowtap.redaction import Secrets

T = TypeVar("T")

# `$${` is the escape for a literal `${`.
_PLACEHOLDER = re.compile(r"\$\$\{|\$\{\s*(?P<path>[^{}\s:][^{}:]*?)\s*(?::-(?P<default>[^{}]*))?\}")
_SHELL_QUOTING = re.compile(r"""\\.|['"]""", re.DOTALL)


@dataclass(frozen=True)
class Placeholder:
    text: str
    path: str
    default: str | None

    @property
    def name(self) -> str:
        """`order` for `${order.total}`."""
        return self.path.partition(".")[0]


def placeholders(template: str) -> Iterator[Placeholder]:
    for match in _PLACEHOLDER.finditer(template):
        if match["path"]:
            yield Placeholder(match[0], match["path"], match["default"])


def escaped(text: str) -> str:
    """The template that gives exactly this text."""
    return text.replace("${", "$${")


def map_texts(value: T, change: Callable[[str], str]) -> T:
    """A copy of nested structs, tuples, lists and dicts with every plain string changed."""
    changed: Any = value
    if type(value) is str:
        changed = change(changed)
    elif isinstance(value, msgspec.Struct):
        fields = {name: map_texts(getattr(value, name), change) for name in value.__struct_fields__}
        changed = msgspec.structs.replace(value, **fields)
    elif isinstance(value, tuple | list):
        changed = type(value)(map_texts(item, change) for item in value)
    elif isinstance(value, dict):
        changed = {key: map_texts(item, change) for key, item in value.items()}
    return changed  # type: ignore[no-any-return]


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

    def store(self, name: str, value: Any) -> None:
        self.inputs.pop(name, None)
        self.results[name] = value

    def value(self, placeholder: Placeholder) -> str:
        """A secret's value is a placeholder again, which only the device boundary can fill."""
        found = self._look_up(placeholder.path)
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
        return map_texts(templates, lambda text: _PLACEHOLDER.sub(self._replacement, text))

    def concealed(self, template: str) -> str:
        """A template whose own words hide secrets as a screen does, so that the two can still be compared."""
        pieces, start = [], 0
        for match in _PLACEHOLDER.finditer(template):
            pieces += [escaped(self.secrets.redact(template[start : match.start()])), match[0]]
            start = match.end()
        return "".join([*pieces, escaped(self.secrets.redact(template[start:]))])

    def fill_shell(self, template: str) -> str:
        """Fill a shell command so that each value is plain text, whatever quotes it stands in. Secrets are revealed."""

        def quoted(match: re.Match[str]) -> str:
            if not match["path"]:
                return "${"
            quote = _open_quote(_PLACEHOLDER.sub("", template[: match.start()]))
            return quote + shlex.quote(self.secrets.reveal(self._replacement(match))) + quote

        return _PLACEHOLDER.sub(quoted, template)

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
