"""Parsed claims into tests of the screen, each with what it takes for granted."""

from dataclasses import dataclass
from typing import cast

from flowtap.phrases.claims import Claim, Joined, Statement
from flowtap.phrases.descriptions import Description
from flowtap.screen import Screen
from flowtap.screen.checks import (
    Absent,
    AllOf,
    AnyOf,
    Became,
    DialogShowing,
    Not,
    Present,
    Scene,
    ScreenIs,
    Selector,
    State,
    Test,
    Value,
    evaluate,
)
from flowtap.screen.checks.vocabulary import Condition
from flowtap.screen.tree import Role
from flowtap.variables import Variables

_ROLES: dict[str | None, Role] = {
    "button": "button",
    "icon": "button",
    "link": "button",
    "field": "field",
    "tab": "tab",
}
_TOGGLES: tuple[Role, ...] = ("switch", "checkbox", "radio")


@dataclass(frozen=True)
class RuleTest:
    test: Test
    # What must hold for the test to mean what the claim meant, such as that "the Pay button" is labelled "Pay".
    premises: tuple[Test, ...] = ()

    def decides(self, screen: Screen, variables: Variables) -> bool:
        return all(evaluate(variables.fill(premise), Scene(screen)).truth for premise in self.premises)

    def negated(self) -> "RuleTest":
        # Absent reads better in a report, but it fails where the row that it names is itself missing.
        if isinstance(self.test, Present) and self.test.what.row is None:
            return RuleTest(Absent(self.test.what), self.premises)
        return RuleTest(Not(self.test), self.premises)


def translated(claim: Claim) -> RuleTest | None:
    try:
        return _joined(claim) if isinstance(claim, Joined) else _stated(claim)
    except ValueError:  # more parts than a test may have
        return None


def _joined(claim: Joined) -> RuleTest | None:
    parts = [part for part in map(translated, claim.parts) if part]
    if len(parts) < len(claim.parts):
        return None
    tests = tuple(part.test for part in parts)
    return RuleTest(AnyOf(tests) if claim.any else AllOf(tests), tuple(p for part in parts for p in part.premises))


def _stated(statement: Statement) -> RuleTest | None:
    thing = statement.subject
    if statement.verb == "title":
        found = _screen_is(statement.text)
    elif thing.kind in ("dialog", "screen"):
        found = _window(thing) if statement.verb in ("present", "open") else None
    elif statement.verb == "open" or not (thing.name or thing.id):
        found = None
    elif statement.verb == "present":
        found = _presence(thing, statement.negated)
    elif statement.verb == "state":
        found = _state(thing, cast(Condition, statement.text))
    else:
        found = _value(statement)
    return found.negated() if found and statement.negated else found


def _screen_is(title: str) -> RuleTest | None:
    # Which wording is the title is a guess, and screens go by other names too, so only a match counts.
    return RuleTest(ScreenIs(title), (ScreenIs(title),)) if title.strip() else None


def _window(thing: Description) -> RuleTest | None:
    if thing.id:
        return None
    if thing.kind == "screen":
        return _screen_is(thing.name)
    if not thing.name:
        return RuleTest(DialogShowing())
    return _about(thing, AllOf((DialogShowing(), Present(Selector(text=thing.name)))))


def _presence(thing: Description, negated: bool) -> RuleTest:
    if thing.kind in _TOGGLES and not thing.id:
        # Its label is seldom on the toggle itself.
        return _about(thing, Present(Selector(role=thing.kind, row=thing.name)))
    if thing.quoted and thing.kind in (None, "text", "toast"):
        shown = Present(Selector(text=thing.name))
        # Wording that was on the screen all along is no toast.
        return RuleTest(Became(shown) if thing.kind == "toast" and not negated else shown)
    return _about(thing, Present(_selector(thing)))


def _state(thing: Description, state: Condition) -> RuleTest | None:
    # Few apps mark their tabs as tabs, and having this state is sign enough.
    test = State(Selector(label=thing.name) if thing.kind == "tab" and thing.name else _selector(thing), state)
    has_state = AnyOf((test, Not(test)))
    if state not in ("enabled", "disabled") or thing.kind in ("button", "field"):
        return _about(thing, test, given=has_state)
    # Of a setting, "enabled" usually means switched on.
    no_toggles = (Absent(Selector(role=role)) for role in _TOGGLES)
    return None if thing.kind in _TOGGLES else _about(thing, test, given=AllOf((has_state, *no_toggles)))


def _value(statement: Statement) -> RuleTest | None:
    thing = statement.subject
    if thing.id or thing.kind == "field":
        selector = _selector(thing)
    elif thing.kind is None and statement.verb in ("equals", "reads"):
        selector = Selector(beside=thing.name)
    else:
        return None  # "the cart contains X" and "the cart is empty" are not about one value
    test = Value(selector, statement.text, "contains" if statement.verb == "contains" else "equals")
    return _about(thing, test, given=Present(selector))


def _selector(thing: Description) -> Selector:
    if thing.id:
        return Selector(id=thing.id)
    if thing.kind == "field" and not thing.quoted:
        return Selector("field", text=thing.name)  # "the search field" may say "Search products"
    return Selector(_ROLES.get(thing.kind), thing.name)


def _about(thing: Description, test: Test, given: Test | None = None) -> RuleTest:
    """A test that decides where its subject is found (`given`), or is quoted and nowhere on the screen."""
    if thing.id and given in (None, Present(_selector(thing))):
        return RuleTest(test)
    found = given or test
    if thing.quoted and thing.kind != "icon":
        found = AnyOf((found, Absent(Selector(text=thing.name))))
    return RuleTest(test, (found,))
