"""A command line into its parts, by mksh's grammar less `case`, functions, here-documents and `[[`."""

import re
from functools import lru_cache

from flowtap.virtual.shell.syntax import (
    Arithmetic,
    Call,
    Chain,
    Command,
    For,
    If,
    Not,
    Parameter,
    Part,
    Pipe,
    Redirected,
    Script,
    ShellError,
    Subshell,
    Substitution,
    Text,
    While,
    Word,
)

_BLANKS = r"(?:[ \t]|\\\n)*+(?:#[^\n]*+)?+"
_WORD_END = r"(?=[ \t\n;&|<>()]|\Z)"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_CLOSER = rf"\Z|\)|(?:then|elif|else|fi|do|done|\}}){_WORD_END}"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v", "e": "\x1b"}


@lru_cache(maxsize=256)  # a driver sends the same few lines again and again
def parse(source: str) -> Script:
    parser = _Parser(source)
    script = parser.script()
    parser.expect(r"\Z")
    return script


def unescape(text: str) -> str:
    """C's backslash escapes, which `$'...'`, echo and printf read."""
    return re.sub(r"\\([ntrabfve\\'])", lambda found: _ESCAPES.get(found[1], found[1]), text)


class _Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        self._at = 0

    def script(self) -> Script:
        commands = []
        while not self._next_line_is(_CLOSER):
            command = self._chain()
            separator = self._token(r"[;&\n]")
            commands.append(Subshell(command, background=True) if separator == "&" else command)
            if not separator:
                break
        return Script(tuple(commands))

    def expect(self, pattern: str) -> str:
        token = self._token(pattern)
        if token is None:
            raise self._unexpected()
        return token

    def _chain(self) -> Command:
        command = self._pipeline()
        while operator := self._token(r"&&|\|\|"):
            command = Chain(command, operator == "&&", self._pipeline())
        return command

    def _pipeline(self) -> Command:
        if self._next_line_is(f"!{_WORD_END}"):
            self._at += 1
            return Not(self._pipeline())
        command = self._command()
        while self._token(r"\|(?!\|)"):
            command = Pipe(command, self._command())
        return command

    def _command(self) -> Command:
        if self._next_line_is(_CLOSER):
            raise self._unexpected()
        compound = self._compound()
        assignments: list[tuple[str, Word]] = []
        words: list[Word] = []
        redirects: list[tuple[int, str, Word]] = []
        while True:
            if redirect := self._token(r"[0-9]?(?:>>|>&|>|<)|&>"):
                redirects += self._redirect(redirect)
            elif not compound and not words and (name := self._token(f"{_NAME}=")):
                assignments.append((name[:-1], self._word()))
            elif not compound and (word := self._next_word()):
                words.append(word)
            else:
                break
        if not (compound or assignments or words or redirects):
            raise self._unexpected()
        command = compound or Call(tuple(assignments), tuple(words))
        for descriptor, operator, target in reversed(redirects):
            command = Redirected(command, descriptor, operator, target)
        return command

    def _redirect(self, token: str) -> list[tuple[int, str, Word]]:
        target = self._next_word()
        if not target:
            raise self._unexpected()
        if token == "&>":
            return [(1, ">", target), (2, ">&", (Text("1", quoted=True),))]
        if token[0].isdigit():
            return [(int(token[0]), token[1:], target)]
        return [(0 if token == "<" else 1, token, target)]

    def _compound(self) -> Command | None:
        match self._token(rf"\(|(?:\{{|if|while|until|for){_WORD_END}"):
            case "(":
                return Subshell(self._script_until(r"\)"))
            case "{":
                return self._script_until(r"\}")
            case "if":
                return self._if()
            case "while":
                return While(self._script_until("do"), self._script_until("done"))
            case "until":
                return While(Not(self._script_until("do")), self._script_until("done"))
            case "for":
                name = self.expect(_NAME)
                self.expect("in")
                words = tuple(iter(self._next_word, ()))
                self.expect(r"[;\n]\s*do")
                return For(name, words, self._script_until("done"))
        return None

    def _if(self) -> If:
        condition, then = self._script_until("then"), self.script()
        ending = self.expect("elif|else|fi")
        if ending == "elif":
            return If(condition, then, self._if())
        return If(condition, then, self._script_until("fi") if ending == "else" else Script())

    def _script_until(self, closer: str) -> Script:
        script = self.script()
        self.expect(closer)
        return script

    def _next_word(self) -> Word:
        self._take(_BLANKS)
        return self._word()

    def _word(self, enders: str = r" \t\n;&|<>()") -> Word:
        parts: list[Part] = []
        while True:
            if plain := self._take(rf"""[^{enders}'"\\$`]+"""):
                parts.append(Text(plain, quoted=False))
            elif self._take(r"\\(?:\n|\Z)"):
                continue
            elif escaped := self._take(r"\\."):
                parts.append(Text(escaped[-1], quoted=True))
            elif self._take("'"):
                parts.append(Text(self._through("[^']*", "'"), quoted=True))
            elif self._take(r"\$'"):
                parts.append(Text(unescape(self._through(r"(?:[^'\\]|\\.)*", "'")), quoted=True))
            elif self._take(r'\$?"'):
                parts += self._double_quoted()
            elif expansion := self._expansion(quoted=False):
                parts.append(expansion)
            else:
                return tuple(parts)

    def _double_quoted(self) -> list[Part]:
        parts: list[Part] = [Text("", quoted=True)]
        while not self._take('"'):
            if escaped := self._take(r'\\["\\$`\n]'):
                parts.append(Text(escaped[1].strip("\n"), quoted=True))
            elif plain := self._take(r'[^"\\$`]+|\\'):
                parts.append(Text(plain, quoted=True))
            elif expansion := self._expansion(quoted=True):
                parts.append(expansion)
            else:
                raise ShellError("no closing quote")
        return parts

    def _expansion(self, *, quoted: bool) -> Part | None:
        if self._take("`"):
            source = re.sub(r"\\([\\$`])", r"\1", self._through(r"(?:[^`\\]|\\.)*", "`"))
            return Substitution(parse(source), quoted)
        if not self._take(r"\$"):
            return None
        if self._take(r"\(\("):
            expression = self._word(enders=")")
            self.expect(r"\)\)")
            return Arithmetic(expression)
        if self._take(r"\("):
            return Substitution(self._script_until(r"\)"), quoted)
        braced = self._take(r"\{")
        name = (self._take(r"[A-Za-z_](?:[A-Za-z0-9_]|\\\n)*|[0-9?$#!@*-]") or "").replace("\\\n", "")
        if not braced:
            return Parameter(name, quoted) if name else Text("$", quoted)
        default = self._word(enders="}") if self._take(":-") else ()
        if not name or not self._take(r"\}"):
            raise ShellError("bad substitution")
        return Parameter(name, quoted, default)

    def _through(self, body: str, quote: str) -> str:
        text = self._take(body + quote)
        if text is None:
            raise ShellError("no closing quote")
        return text[:-1]

    def _next_line_is(self, pattern: str) -> bool:
        self._take(rf"(?:{_BLANKS}\n)*{_BLANKS}")
        return re.compile(pattern).match(self._source, self._at) is not None

    def _token(self, pattern: str) -> str | None:
        self._take(_BLANKS)
        return self._take(pattern)

    def _take(self, pattern: str) -> str | None:
        found = re.compile(pattern, re.DOTALL).match(self._source, self._at)
        if found is None:
            return None
        self._at = found.end()
        return found[0]

    def _unexpected(self) -> ShellError:
        token = self._token(r"\w+|.")
        return ShellError(f"syntax error: unexpected '{token}'" if token else "syntax error: unexpected EOF")
