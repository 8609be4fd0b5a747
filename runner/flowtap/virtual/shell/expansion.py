"""What mksh does to a word once its substitutions are made: split it, then expand braces, `~` and globs.

A field is kept as a pattern in which a backslash stands before each character that quoting has made plain.
"""

import ast
import glob
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from flowtap.virtual.shell.files import Files
from flowtap.virtual.shell.syntax import ShellError

_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
}


class Piece(NamedTuple):
    text: str
    quoted: bool
    substituted: bool = False


def fields(pieces: Iterable[Piece], files: Files, home: str) -> list[str]:
    patterns = (each for field in _split(pieces, home) for each in _braces(field))
    return [path for pattern in patterns for path in _glob(pattern, files) or [_plain(pattern)]]


def calculate(expression: str, variables: Mapping[str, str]) -> int:
    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(value=int(number)):
                return number
            case ast.Name(id=name):
                return int(variables.get(name) or 0)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(left), value(right))
        raise ValueError

    try:
        return value(ast.parse(expression.strip(), mode="eval").body)
    except (SyntaxError, ValueError, ZeroDivisionError):
        raise ShellError(f"{expression}: bad expression") from None


def _split(pieces: Iterable[Piece], home: str) -> Iterator[str]:
    field: str | None = None
    for text, quoted, substituted in pieces:
        if quoted:
            field = (field or "") + _protected(text)
        elif not substituted:
            field = (field or "") + text
        else:
            for run in re.findall(r"[ \t\n]+|[^ \t\n]+", text):
                if run[0] not in " \t\n":
                    field = (field or "") + re.sub(r"[\\~]", r"\\\g<0>", run)
                elif field is not None:
                    yield _tilde(field, home)
                    field = None
    if field is not None:
        yield _tilde(field, home)


def _tilde(field: str, home: str) -> str:
    """mksh also expands it after a word's first `=`."""
    return re.sub(r"\A((?:(?:[^=\\]|\\.)*=)??)~(?=/|\Z)", lambda found: found[1] + _protected(home), field)


def _braces(pattern: str) -> list[str]:
    depth, marks = 0, []
    for found in re.finditer(r"\\.|[{,}]", pattern, re.DOTALL):
        depth += found[0] == "{"
        if depth == 1 and len(found[0]) == 1:
            marks.append(found.start())
        if found[0] == "}" and depth:
            depth -= 1
            if depth == 0 and len(marks) > 2:
                head, tail = pattern[: marks[0]], pattern[marks[-1] + 1 :]
                choices = (pattern[start + 1 : end] for start, end in pairwise(marks))
                return [head + rest for choice in choices for rest in _braces(choice + tail)]
            if depth == 0:
                marks = []
    return [pattern]


def _glob(pattern: str, files: Files) -> list[str]:
    if not _is_wild(pattern):
        return []
    paths = [""]
    for segment in re.split(r"\\?/", pattern):
        paths = [f"{folder}{name}/" for folder in paths for name in _matching(segment, folder, files)]
    return [path[:-1] for path in paths if files.find(path)]


def _matching(segment: str, folder: str, files: Files) -> list[str]:
    if not _is_wild(segment):
        return [_plain(segment)]
    wildcard = re.sub(r"\\(.)", lambda found: glob.escape(found[1]), segment, flags=re.DOTALL)
    names = files.names_in(f"/{folder}") if files.is_folder(f"/{folder}") else []
    return [name for name in names if fnmatchcase(name, wildcard) and (name[0] != "." or wildcard[0] == ".")]


def _is_wild(pattern: str) -> bool:
    return any(found in "*?[" for found in re.findall(r"\\.|[*?[]", pattern, re.DOTALL))


def _protected(text: str) -> str:
    return re.sub(r"[\\*?[\]{},~=/]", r"\\\g<0>", text)


def _plain(pattern: str) -> str:
    return re.sub(r"\\(.)", r"\1", pattern, flags=re.DOTALL)
