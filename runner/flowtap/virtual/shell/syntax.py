"""The parts of a parsed command line."""

from __future__ import annotations

from dataclasses import dataclass


class ShellError(Exception):
    """Ends the whole command line, as a syntax error does."""


@dataclass(frozen=True)
class Text:
    text: str
    quoted: bool


@dataclass(frozen=True)
class Parameter:
    name: str
    quoted: bool
    default: Word = ()


@dataclass(frozen=True)
class Substitution:
    script: Script
    quoted: bool


@dataclass(frozen=True)
class Arithmetic:
    expression: Word


Part = Text | Parameter | Substitution | Arithmetic
Word = tuple[Part, ...]


@dataclass(frozen=True)
class Call:
    assignments: tuple[tuple[str, Word], ...]
    words: tuple[Word, ...]


@dataclass(frozen=True)
class Redirected:
    command: Command
    descriptor: int
    operator: str
    target: Word


@dataclass(frozen=True)
class Pipe:
    writer: Command
    reader: Command


@dataclass(frozen=True)
class Not:
    command: Command


@dataclass(frozen=True)
class Chain:
    """`first && second`, or `first || second`."""

    first: Command
    on_success: bool
    second: Command


@dataclass(frozen=True)
class Subshell:
    command: Command
    background: bool = False


@dataclass(frozen=True)
class If:
    condition: Script
    then: Script
    otherwise: Command


@dataclass(frozen=True)
class While:
    condition: Command
    body: Script


@dataclass(frozen=True)
class For:
    name: str
    words: tuple[Word, ...]
    body: Script


@dataclass(frozen=True)
class Script:
    commands: tuple[Command, ...] = ()


Command = Call | Redirected | Pipe | Not | Chain | Subshell | If | While | For | Script
