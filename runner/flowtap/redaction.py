"""Which values are secret, and the placeholders that replace them everywhere outside the driver."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from itertools import chain, count
from typing import Any, NamedTuple

from flowtap.text.echoes import Echo, EchoFinder, bare, is_common_word

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# "Pass", "key" and "pin" end too many ordinary words to count after just anything.
_OWNERS = "access|admin|api|app|auth|card|client|db|login|master|new|old|private|root|secret|session|sign|ssh|user"
_SECRET_WORD = re.compile(
    rf"({_OWNERS}|licen[cs]e|(en)?crypt(ion)?|signing|store|key)?(pass|key|pin(code)?|pw)"
    r"|\w*(pass(word|wd|phrase|code)\w*|pwd|psw|pswd|secrets?|token|credentials?)|creds|[th]?otp|cv[vc]|jwt|mnemonic"
)
_PLACEHOLDER = re.compile(r"(\$\{[^{}]*\})")
WRITTEN_PASSWORD = "typed password"  # the name of one that a step writes out, which no variable has
_SHORTEST_WRITTEN, _SHORTEST_WRITTEN_WORD = 4, 6  # a shorter one, such as "123" or "wrong", is everywhere by chance
_GROUPED_NUMBER = re.compile(r"\d(?:[ -]?\d){5,}")


class Hidden(NamedTuple):
    """What a placeholder stands for."""

    value: str
    shown: str  # the value as it was spelt, or a part of it
    is_part: bool = False


class KnownSecrets:
    """The secrets that a run has learnt. All its sessions share them."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # by value
        self.late: set[str] = set()  # values that a run knows to be secret only once it has typed or read them
        self.written: set[str] = set()  # passwords that a step writes out
        self.version = 0  # rises with each thing learnt
        self._finder = EchoFinder()
        self._find = lru_cache(4096)(lambda text, version: self._finder.find(text))

    def add(self, name: str, value: str, *, late: bool = False) -> None:
        if value not in self.names:
            self.names[value] = name
            self.late.update([value] if late else [])
            self.add_spelling(value, None)

    def add_spelling(self, value: str, shown: str | None) -> None:
        self._finder.add(value, shown)
        self.version += 1

    def find(self, text: str) -> list[Echo]:
        if not (self.names and text):
            return []
        return self._find(text, self.version) if len(text) < 4096 else self._finder.find(text)


class Secrets:
    """One session's placeholders. Each spelling of a secret has its own, so that hiding loses nothing."""

    def __init__(
        self,
        declared: Collection[str] = (),
        public: Collection[str] = (),
        known: Mapping[str, str] | None = None,
        shared: KnownSecrets | None = None,
    ) -> None:
        """`known` has variables' values, of which the secret ones are hidden from the start."""
        self._declared, self._public = declared, public
        self.shared = shared or KnownSecrets()
        self.hidden: dict[str, Hidden] = {}  # by placeholder
        self.own: set[str] = set()  # the values that this session's variables have held
        self.in_the_open: dict[str, str] = {}  # the name of each other value that has been used
        self._placeholders: dict[Hidden, str] = {}
        for name, value in (known or {}).items():
            if self.is_secret(name):
                self.conceal(name, value)

    def __bool__(self) -> bool:
        return bool(self.shared.names)

    def is_secret(self, name: str) -> bool:
        if not {name, name.partition(".")[0]}.isdisjoint(self._declared):
            return True
        return not self._is_public(name) and is_secret_name(name)

    def conceal(self, name: str, value: str) -> str:
        """The text to use for a variable's value: its placeholder if it is a secret, which is then hidden."""
        if not value.strip() or value in self.hidden:
            return value
        is_folder = name == "PWD" and value.startswith("/")  # which every shell sets
        if (self.is_secret(name) and not is_folder) or value in self.shared.names:
            return self._learn(name, self.reveal(value))
        if not self._is_public(name):
            self.in_the_open[self.reveal(value)] = name
        return self._replaced(value, self.echoes(value), exactly=True)

    def promote(self, name: str, value: str) -> str:
        """Make a value secret that has been in the open. Returns its placeholder."""
        self.shared.add(name, value, late=True)
        self.in_the_open.pop(value, None)
        return self._learn(name, value)

    def learn_written(self, password: str) -> str | None:
        """Hide a password that a step writes out. Returns its placeholder, unless it is too plain to be hidden."""
        shortest = _SHORTEST_WRITTEN_WORD if is_common_word(password) else _SHORTEST_WRITTEN
        # "password" is the field's own label.
        if len(password.strip()) < shortest or (password.isalpha() and is_secret_name(password)) or "${" in password:
            return None
        if password not in self.shared.names:
            self.shared.written.add(password)
        return self.promote(WRITTEN_PASSWORD, password)

    def conceal_result(self, name: str, data: Any) -> Any:
        """A named result, in which all that has a secret name is hidden from now on."""
        if isinstance(data, list):
            return [self.conceal_result(f"{name}.{index}", item) for index, item in enumerate(data)]
        if isinstance(data, dict):
            # Beside a "value", a "key" is only a label.
            paths = {key: name if key == "key" and "value" in data else f"{name}.{key}" for key in data}
            return {key: self.conceal_result(paths[key], item) for key, item in data.items()}
        text = as_text(data).strip() if type(data) in (str, int, float) else ""
        if not (text and self.is_secret(name)):
            return data
        return text if text in self.hidden else self.promote(name, self.reveal(text))

    def echoes(self, text: str) -> list[Echo]:
        """Where the text shows a secret. Placeholders stay whole, so that redacting twice changes nothing."""
        found = self.shared.find(text)
        slots = list(_PLACEHOLDER.finditer(text)) if found else []

        def is_chance(echo: Echo) -> bool:
            shown, common = text[echo.start : echo.end], is_common_word(echo.value)
            if any(
                (slot[0] in self.hidden and slot.start() < echo.end and echo.start < slot.end())
                or (common and slot.start() < echo.start < echo.end < slot.end())
                for slot in slots
            ):
                return True
            # Another flow's wrong password may be "wrong", and "Wrong size" is still the app's own wording.
            return common and echo.value not in self.own and shown != echo.value and shown.istitle()

        return [echo for echo in found if not is_chance(echo)]

    def redact(self, text: str, shortest: int = 0) -> str:
        """The text with a placeholder for each echo of a secret that has at least `shortest` characters."""
        return self._replaced(text, [echo for echo in self.echoes(text) if len(echo.value) >= shortest])

    def as_variables(self, text: str) -> str:
        """The text with each secret as its variable. No variable has another spelling of one, so those stay."""
        whole = (each for each in self.echoes(text) if text[each.start : each.end] == each.value)
        return self._replaced(text, [each for each in whole if each.value not in self.shared.written])

    def reveal(self, text: str, only: Collection[str] | None = None) -> str:
        """Put back what was hidden, in one pass. Placeholders outside `only` stay as they are."""
        return self.replace(text, lambda slot, hidden: hidden.shown if only is None or slot in only else slot)

    def replace(self, text: str, change: Callable[[str, Hidden], str], change_rest: Callable[[str], str] = str) -> str:
        """The text with each placeholder changed, and what lies between them."""
        pieces = _PLACEHOLDER.split(text)
        return "".join(change(each, self.hidden[each]) if each in self.hidden else change_rest(each) for each in pieces)

    def named_in(self, text: str) -> list[str]:
        return [slot for slot in dict.fromkeys(_PLACEHOLDER.findall(text)) if slot in self.hidden]

    def part(self, value: str, shown: str, position: int = 1) -> str:
        """The placeholder for a part of a secret. It goes by position, or it would tell which parts are alike."""
        name = self._whole(value)[2:-1]
        return self._claim(Hidden(value, shown, is_part=True), [], f"{name}|part {position}")

    def _is_public(self, name: str) -> bool:
        return name in self._public or name.partition(".")[0] in self._public

    def _learn(self, name: str, value: str) -> str:
        self.shared.add(name, value)
        self.own.add(value)
        return self._whole(value, name if self.is_secret(name) else None)

    def _whole(self, value: str, name: str | None = None) -> str:
        hidden = Hidden(value, value)
        if hidden not in self._placeholders:
            self._placeholders[hidden] = self._claim(hidden, [], re.sub("[{}]", "", name or self.shared.names[value]))
        return self._placeholders[hidden]

    def _placeholder(self, value: str, shown: str, exactly: bool) -> str:
        whole, hidden = self._whole(value), Hidden(value, shown)
        if hidden in self._placeholders:
            return self._placeholders[hidden]
        is_grouped = value.isdigit() and _GROUPED_NUMBER.fullmatch(shown) and bare(shown) == value
        if not exactly and (is_grouped or shown == value.strip()):
            return whole  # a card's number in groups is still that number
        name, cases = whole[2:-1], []
        if shown.casefold() == value.casefold():
            # Labels are compared without their case, so these two placeholders must differ in nothing else.
            usual = name.upper() if shown.isupper() else name.lower() if shown.islower() else name.title()
            cases = [usual, name.swapcase(), name.title(), name.title().swapcase()]
        kind = "regrouped" if bare(shown) == bare(value) else "cut" if bare(shown) in bare(value) else "encoded"
        return self._placeholders.setdefault(hidden, self._claim(hidden, cases, f"{name}|{kind}"))

    def _claim(self, hidden: Hidden, preferred: list[str], name: str) -> str:
        names = chain(preferred, [name], (f"{name}_{number}" for number in count(2)))
        return next(slot for each in names if self.hidden.setdefault(slot := f"${{{each}}}", hidden) == hidden)

    def _replaced(self, text: str, echoes: list[Echo], exactly: bool = False) -> str:
        pieces, done = [], 0
        for start, end, value in echoes:
            if start >= done:
                pieces += [text[done:start], self._placeholder(value, text[start:end], exactly)]
            elif end > done:  # two secrets overlap
                pieces.append(self.part(value, text[done:end]))
            done = max(done, end)
        return "".join([*pieces, text[done:]])


def is_secret_name(name: str) -> bool:
    return any(_SECRET_WORD.fullmatch(word.lower()) for word in _WORD.findall(name))


def as_text(value: str | float) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
