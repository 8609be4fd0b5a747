"""Turning a plainly worded claim into an assertion, with no model."""

from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from flowtap.assertions import types as t
from flowtap.assertions.evidence import Observation
from flowtap.assertions.secrets import evaluate_template
from flowtap.assertions.types import Assertion, Condition
from flowtap.screen import Screen
from flowtap.screen.locators.selector import Selector
from flowtap.screen.tree import Role
from flowtap.text.phrases.claims import Claim, Joined, Statement, claim_in
from flowtap.text.phrases.descriptions import Description
from flowtap.variables import Variables

_ROLES: dict[str | None, Role] = {
    "button": "button",
    "icon": "button",
    "link": "button",
    "field": "field",
    "tab": "tab",
}
_TOGGLES: tuple[Role, ...] = ("switch", "checkbox", "radio")


class RuleAssertion(Struct, frozen=True):
    assertion: Assertion
    # What must hold for the assertion to mean what the claim meant, such as that "the Pay button" is labelled "Pay".
    premises: tuple[Assertion, ...] = ()

    def decides(self, screen: Screen, variables: Variables) -> bool:
        return all(evaluate_template(premise, Observation(screen), variables).truth for premise in self.premises)

    def negated(self) -> "RuleAssertion":
        # Absent reads better in a report, but it fails where the row that it names is itself missing.
        if isinstance(self.assertion, t.Present) and self.assertion.what.row is None:
            return RuleAssertion(t.Absent(self.assertion.what), self.premises)
        return RuleAssertion(t.Not(self.assertion), self.premises)


def assertion_for(claim: str) -> RuleAssertion | None:
    parsed = claim_in(claim)
    return translated(parsed) if parsed else None


def translated(claim: Claim) -> RuleAssertion | None:
    try:
        return _joined(claim) if isinstance(claim, Joined) else _stated(claim)
    except ValueError:  # more parts than an assertion may have
        return None


def _joined(claim: Joined) -> RuleAssertion | None:
    parts = [part for part in map(translated, claim.parts) if part]
    if len(parts) < len(claim.parts):
        return None
    assertions = tuple(part.assertion for part in parts)
    return RuleAssertion(
        t.AnyOf(assertions) if claim.any else t.AllOf(assertions), tuple(p for part in parts for p in part.premises)
    )


def _stated(statement: Statement) -> RuleAssertion | None:
    thing = statement.subject
    if statement.verb == "title":
        found = _screen_is(statement.text)
    elif statement.verb in ("url_has", "url_is"):
        page = t.PageSays("url", statement.text, "contains" if statement.verb == "url_has" else "equals")
        found = RuleAssertion(page, (t.AnyOf((page, t.Not(page))),))  # an app may have a field called URL
    elif thing.kind in ("dialog", "screen"):
        found = _window(thing) if statement.verb in ("present", "open") else None
    elif statement.verb == "open" or not (thing.name or thing.id):
        found = None
    elif statement.verb == "present":
        found = _presence(thing, statement.negated, statement.in_view)
    elif statement.verb == "state":
        found = _state(thing, cast(Condition, statement.text))
    else:
        found = _value(statement)
    return found.negated() if found and statement.negated else found


def _screen_is(title: str) -> RuleAssertion | None:
    # Which wording is the title is a guess, and screens go by other names too, so only a match counts.
    return RuleAssertion(t.ScreenIs(title), (t.ScreenIs(title),)) if title.strip() else None


def _window(thing: Description) -> RuleAssertion | None:
    if thing.id:
        return None
    if thing.kind == "screen":
        return _screen_is(thing.name)
    if not thing.name:
        return RuleAssertion(t.DialogShowing())
    return _about(thing, t.AllOf((t.DialogShowing(), t.Present(Selector(text=thing.name)))))


def _presence(thing: Description, negated: bool, in_view: bool) -> RuleAssertion:
    if thing.kind in _TOGGLES and not thing.id:
        # Its label is seldom on the toggle itself.
        return _about(thing, t.Present(Selector(role=thing.kind, row=thing.name)))
    if thing.quoted and thing.kind in (None, "text", "toast"):
        shown = t.Present(Selector(text=thing.name, in_view=in_view))
        # Wording that was on the screen all along is no toast.
        return RuleAssertion(t.Became(shown) if thing.kind == "toast" and not negated else shown)
    return _about(thing, t.Present(replace(_selector(thing), in_view=in_view)), given=t.Present(_selector(thing)))


def _state(thing: Description, state: Condition) -> RuleAssertion | None:
    # Few apps mark their tabs as tabs, and having this state is sign enough.
    assertion = t.HasState(
        Selector(label=thing.name) if thing.kind == "tab" and thing.name else _selector(thing), state
    )
    has_state = t.AnyOf((assertion, t.Not(assertion)))
    if state not in ("enabled", "disabled") or thing.kind in ("button", "field"):
        return _about(thing, assertion, given=has_state)
    # Of a setting, "enabled" usually means switched on.
    no_toggles = (t.Absent(Selector(role=role)) for role in _TOGGLES)
    return None if thing.kind in _TOGGLES else _about(thing, assertion, given=t.AllOf((has_state, *no_toggles)))


def _value(statement: Statement) -> RuleAssertion | None:
    thing = statement.subject
    if thing.id or thing.kind == "field":
        selector = _selector(thing)
    elif thing.kind is None and statement.verb in ("equals", "reads"):
        selector = Selector(beside=thing.name)
    else:
        return None  # "the cart contains X" and "the cart is empty" are not about one value
    assertion = t.Value(selector, statement.text, "contains" if statement.verb == "contains" else "equals")
    return _about(thing, assertion, given=t.Present(selector))


def _selector(thing: Description) -> Selector:
    if thing.id:
        return Selector(id=thing.id)
    if thing.kind == "field" and not thing.quoted:
        return Selector("field", text=thing.name)  # "the search field" may say "Search products"
    return Selector(_ROLES.get(thing.kind), thing.name)


def _about(thing: Description, assertion: Assertion, given: Assertion | None = None) -> RuleAssertion:
    """An assertion that decides only where its subject is found (`given`), or is quoted and absent."""
    if thing.id and given in (None, t.Present(_selector(thing))):
        return RuleAssertion(assertion)
    found = given or assertion
    if thing.quoted and thing.kind != "icon":
        found = t.AnyOf((found, t.Absent(Selector(text=thing.name))))
    return RuleAssertion(assertion, (found,))
