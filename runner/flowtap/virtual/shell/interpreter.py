"""Runs a command line. The only programs are those that the shell is handed."""

from __future__ import annotations

import io
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import assert_never

from flowtap.virtual.shell import syntax
from flowtap.virtual.shell.expansion import Piece, calculate, fields
from flowtap.virtual.shell.files import Files
from flowtap.virtual.shell.parsing import parse
from flowtap.virtual.shell.process import HungUp, Process, Program, Sink
from flowtap.virtual.shell.syntax import ShellError

_SHELL = "/system/bin/sh"
_AT_LOGIN = {"HOME": "/", "USER": "shell", "PATH": "/system/bin", "TMPDIR": "/data/local/tmp", "0": _SHELL, "#": "0"}


class _Exit(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


class _Break(Exception):
    pass


@dataclass
class Shell:
    files: Files
    programs: Mapping[str, Program]
    variables: dict[str, str] = field(default_factory=lambda: {**_AT_LOGIN, "$": "4242", "?": "0"})
    exported: set[str] = field(default_factory=set)
    jobs: list[threading.Thread] = field(default_factory=list)

    def run(self, source: str, process: Process) -> int:
        try:
            return self._in_subshell(parse(source), process)
        except ShellError as error:
            return process.fail(f"{_SHELL}: {error}")
        except RecursionError:
            return process.fail(f"{_SHELL}: nested too deeply")

    def _in_subshell(self, command: syntax.Command, process: Process) -> int:
        child = Shell(self.files, self.programs, dict(self.variables), set(self.exported))
        try:
            return child._run(command, process)
        except _Exit as exit_:
            return exit_.status
        except _Break:
            return 0
        except ShellError as error:
            return process.fail(f"{_SHELL}: {error}")
        finally:
            child._wait()

    def _run(self, command: syntax.Command, process: Process) -> int:
        process.pause(0)
        status = self._status_of(command, process)
        self.variables["?"] = str(status)
        return status

    def _status_of(self, command: syntax.Command, process: Process) -> int:
        match command:
            case syntax.Call():
                return self._call(command, process)
            case syntax.Redirected():
                return self._redirected(command, process)
            case syntax.Script(commands):
                return [0, *(self._run(each, process) for each in commands)][-1]
            case syntax.Pipe(writer, reader):
                return self._in_subshell(reader, replace(process, stdin=io.BytesIO(self._output(writer, process))))
            case syntax.Not(negated):
                return int(self._run(negated, process) == 0)
            case syntax.Chain(first, on_success, second):
                status = self._run(first, process)
                return self._run(second, process) if (status == 0) == on_success else status
            case syntax.Subshell(inner, background):
                return self._start_job(inner, process) if background else self._in_subshell(inner, process)
            case syntax.If(condition, then, otherwise):
                return self._run(otherwise if self._run(condition, process) else then, process)
            case syntax.While(condition, body):
                return self._loop(iter(lambda: self._run(condition, process) == 0, False), body, process)
            case syntax.For(name, words, body):
                rounds = (self.variables.update({name: value}) for value in self._fields(words, process))
                return self._loop(rounds, body, process)
        assert_never(command)

    def _loop(self, rounds: Iterable[object], body: syntax.Script, process: Process) -> int:
        status = 0
        try:
            for _ in rounds:
                status = self._run(body, process)
        except _Break:
            return 0
        return status

    def _start_job(self, command: syntax.Command, process: Process) -> int:
        def work() -> None:
            with suppress(HungUp, OSError):
                self._in_subshell(command, process)

        self.jobs.append(threading.Thread(target=work, daemon=True))
        self.jobs[-1].start()
        return 0

    def _wait(self) -> int:
        while self.jobs:
            self.jobs.pop().join()
        return 0

    def _redirected(self, redirect: syntax.Redirected, process: Process) -> int:
        target = self._text(redirect.target, process)
        try:
            if redirect.operator == "<":
                process = replace(process, stdin=io.BytesIO(self.files.read(target)))
            elif redirect.descriptor == 1:
                process = replace(process, stdout=self._sink(redirect.operator, target, process))
            elif redirect.descriptor == 2:
                process = replace(process, stderr=self._sink(redirect.operator, target, process))
        except OSError as error:
            verb = "open" if redirect.operator == "<" else "create"
            return process.fail(f"{_SHELL}: can't {verb} {target}: {error.strerror}")
        return self._run(redirect.command, process)

    def _sink(self, operator: str, target: str, process: Process) -> Sink:
        if operator != ">&":
            self.files.write(target, b"", append=operator == ">>")
            return lambda data: self.files.write(target, data, append=True)
        if target not in ("1", "2"):
            raise ShellError(f">&{target} : illegal file descriptor name")
        return process.stdout if target == "1" else process.stderr

    def _call(self, call: syntax.Call, process: Process) -> int:
        words = self._fields(call.words, process)
        assigned = {name: self._text(value, process) for name, value in call.assignments}
        if not words:
            self.variables.update(assigned)
            parts = (part for _, value in call.assignments for part in value)
            return int(self.variables["?"]) if any(isinstance(part, syntax.Substitution) for part in parts) else 0
        environment = {name: self.variables.get(name, "") for name in self.exported} | assigned
        return self._execute(words, replace(process, environment=environment))

    def _execute(self, words: list[str], process: Process) -> int:
        match words[0].removeprefix("/system/bin/"), words[1:]:
            case "exit", args:
                raise _Exit(int(args[0] if args and args[0].isdecimal() else self.variables["?"]) % 256)
            case "break", _:
                raise _Break
            case "wait", _:
                return self._wait()
            case "export", args:
                self.exported.update(arg.partition("=")[0] for arg in args)
                self.variables.update(arg.partition("=")[::2] for arg in args if "=" in arg)
                return 0
            case "exec", [_, *_] as args:
                raise _Exit(self._execute(args, process))
            case "toybox" | "nohup", [_, *_] as args:
                return self._execute(args, process)
            case "sh", ["-c", source, *_]:
                return Shell(self.files, self.programs).run(source, process)
            case name, args if name in self.programs:
                return self.programs[name](replace(process, name=name, args=tuple(args)))
        return process.fail(f"{_SHELL}: {words[0]}: inaccessible or not found", status=127)

    def _output(self, command: syntax.Command, process: Process) -> bytes:
        output = io.BytesIO()
        self.variables["?"] = str(self._in_subshell(command, replace(process, stdout=output.write)))
        return output.getvalue()

    def _fields(self, words: Iterable[syntax.Word], process: Process) -> list[str]:
        home = self.variables["HOME"]
        return [each for word in words for each in fields(self._pieces(word, process), self.files, home)]

    def _text(self, word: syntax.Word, process: Process) -> str:
        return "".join(piece.text for piece in self._pieces(word, process))

    def _pieces(self, word: syntax.Word, process: Process) -> Iterator[Piece]:
        for part in word:
            match part:
                case syntax.Text(text, quoted):
                    yield Piece(text, quoted)
                case syntax.Parameter(name, quoted, default):
                    yield Piece(self.variables.get(name) or self._text(default, process), quoted, substituted=True)
                case syntax.Substitution(script, quoted):
                    output = self._output(script, process).decode(errors="replace")
                    yield Piece(output.rstrip("\n"), quoted, substituted=True)
                case syntax.Arithmetic(expression):
                    yield Piece(str(calculate(self._text(expression, process), self.variables)), quoted=True)
