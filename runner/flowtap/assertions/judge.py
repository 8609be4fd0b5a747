"""Asking a model to judge a claim and to state it as an assertion, which is then proven."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flowtap.assertions import claims
from flowtap.assertions.clauses import AssertionBuilder, KeepPicture
from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.proof import ProofInput, doubts, refusal
from flowtap.assertions.readback import Readback
from flowtap.assertions.reply import CONFIRMATION, InvalidClause, clauses_in, stating_schema
from flowtap.assertions.types import Assertion, Not, SpinnerShowing, clauses
from flowtap.flow.model import Assert
from flowtap.llm import BadReply, ModelClient
from flowtap.llm.replies import INTEGER, TEXT, choice, listing, record
from flowtap.screen import Screen
from flowtap.screen.changes import changes_between
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.locators.selector import Selector, select
from flowtap.screen.places import route_of
from flowtap.screen.tree import Element
from flowtap.screen.view import View, whole_view
from flowtap.variables import Variables, placeholders

_VERDICT = {
    "why": TEXT,
    "evidence": listing(INTEGER),
    "verdict": choice("true", "false", "unsure", "screenshot", "scroll"),
}
_JUDGED = record(**_VERDICT)
_COLOUR = re.compile(r"\bcolou?r(s|ed)?\b|颜色|[红绿蓝黄灰黑白橙紫]色", re.IGNORECASE)
_LOOKS = re.compile(r"\b(icons?|layout|logo|pictures?)\b|图标|布局", re.IGNORECASE)
_MOST_CLAUSES = 32
_SECOND_TRIES = 2
_MOST_GONE = 30


@dataclass(frozen=True)
class Verdict:
    truth: bool | None
    why: str
    view: str = ""
    evidence: tuple[Element, ...] = ()
    assertion: Assertion | None = None  # proven, unless there is a list to read first
    unrecordable: str | None = None  # why a true claim has no assertion
    unread_list: Element | None = None
    relations: tuple[str, ...] = ()
    wants_screenshot: bool = False


@dataclass
class Judge:
    step: Assert
    variables: Variables
    models: ModelClient
    seen: Sequence[Screen]  # earlier in this run

    def is_about_colour(self, observed: Observation) -> bool:
        return self._speaks_of(_COLOUR, observed)

    def is_about_looks(self, observed: Observation) -> bool:
        return self._speaks_of(_LOOKS, observed) or self.is_about_colour(observed)

    def case(self, observed: Observation, relations: Sequence[str] = ()) -> ProofInput:
        return ProofInput(self.step.claim, observed, self.seen, self.variables.fill, relations)

    def gap_in(self, assertion: Assertion, observed: Observation) -> str | None:
        """Read the assertion back to the model. Returns what of the claim it leaves unchecked, if anything."""
        view, fill = _view_of(observed), self.variables.fill
        readback = Readback(observed, view)
        values = (self.variables.value(each) for each in placeholders(self.step.claim))
        variables = [f"{quoted(value)} is a variable's value, in the claim and in the checks alike" for value in values]
        prompt = self.models.prompt(
            "confirm",
            view=view,
            context=fill(self.step.context or ""),
            claim=fill(self.step.claim),
            checks=[readback.of(each) for each in clauses(fill(assertion)) if each != Not(SpinnerShowing())],
            doubts=[*variables, *doubts(assertion, self.case(observed))],
        )
        reply = self.models.ask("insight", prompt, CONFIRMATION, dict)
        return None if reply["implies"] else f"read back, it does not imply the claim: {reply['unchecked']}"

    def judge(
        self, observed: Observation, screenshot: bytes | None, *, stating: bool, keep: KeepPicture | None = None
    ) -> Verdict:
        """Ask the model. With `stating`, a true claim comes back with its assertion, or why it has none."""
        step, view = self.step, _view_of(observed, with_gone=stating)
        values = {each.text: self.variables.value(each) for each in placeholders(step.claim)}
        # Where neither the tree nor a picture shows everything, only an assertion that holds makes the claim true.
        half_blind = observed.blind if screenshot is None else None
        stating = stating or half_blind is not None
        prompt = self.models.prompt(
            "judge",
            stating=stating,
            view=view,
            page=bool(observed.url),
            changes=_changes(observed),
            context=self.variables.fill(step.context or ""),
            claim=step.claim if stating else self.variables.fill(step.claim),
            variables=values if stating else {},
        ).with_references(step.images, step.at.file.parent)
        builder = AssertionBuilder(self.case(observed), values, view, keep if screenshot else None)
        reader = _ReplyReader(self, observed, builder, view)
        schema = record(**_VERDICT, **stating_schema(is_page=bool(observed.url))) if stating else _JUDGED
        verdict = self.models.ask(
            "insight", prompt.with_images(screenshot) if screenshot else prompt, schema, reader.read
        )
        if half_blind and verdict.truth is not None and verdict.assertion is None:
            return replace(verdict, truth=None, why=f"the screen has {half_blind}, and no screenshot could be sent")
        return verdict

    def _speaks_of(self, looks: re.Pattern[str], observed: Observation) -> bool:
        """Whether the claim matches the pattern in words that the screen does not itself show."""
        mentioned = (match[0] for match in looks.finditer(claims.unquoted(self.step.claim)))
        return any(not select(Selector(text=word), observed.elements) for word in mentioned)


class _ReplyReader:
    def __init__(self, judge: Judge, observed: Observation, builder: AssertionBuilder, view: View) -> None:
        self._judge, self._observed, self._builder, self._view = judge, observed, builder, view
        self._replies = 0

    def read(self, reply: Mapping[str, Any]) -> Verdict:
        self._replies += 1
        evidence = [self._view.element(int(number)) for number in reply["evidence"]]
        if None in evidence:
            raise BadReply(f"evidence must be numbers of elements, from 1 to {len(self._view.elements)}")
        answer = reply["verdict"]
        verdict = Verdict(
            truth={"true": True, "false": False}.get(answer),
            why=reply["why"],
            view=self._view.text,
            evidence=tuple(filter(None, evidence)),
            unread_list=self._observed.unread_list() if answer == "scroll" else None,
            wants_screenshot=answer == "screenshot",
            relations=tuple(reply.get("relations", ())),
        )
        if not verdict.truth or "clauses" not in reply:
            return verdict
        stated = clauses_in(reply)
        if unstated := next((clause for clause in stated if clause.kind == "unstated"), None):
            return replace(
                verdict, unrecordable=f"{quoted(unstated.says)} cannot be stated: {' '.join(unstated.values)}"
            )
        try:
            if not 0 < len(stated) <= _MOST_CLAUSES:
                raise InvalidClause(f"a true claim needs 1 to {_MOST_CLAUSES} clauses")
            return self._proven(verdict, self._builder.assertion(stated, claims_change="change" in verdict.relations))
        except InvalidClause as error:
            self._send_back(str(error))
            return replace(verdict, unrecordable=f"its test was refused: {error}")

    def _proven(self, verdict: Verdict, assertion: Assertion) -> Verdict:
        case = self._judge.case(self._observed, verdict.relations)
        here = evaluate(case.fill(assertion), case.observed)
        if here.truth is None and here.unread_list:
            return replace(verdict, truth=None, assertion=assertion, unread_list=here.unread_list)
        reason = refusal(assertion, case)
        reason = (self._builder.faults() or reason) if reason else self._judge.gap_in(assertion, case.observed)
        if reason is None:
            return replace(verdict, assertion=assertion, evidence=here.evidence or verdict.evidence)
        if here.truth is False:
            self._send_back(reason)
            return replace(verdict, truth=None, why=f"the model called it true, but its own test disagrees: {reason}")
        raise InvalidClause(reason)

    def _send_back(self, reason: str) -> None:
        if self._replies <= _SECOND_TRIES:
            raise BadReply(f"{reason}. Fix the clauses, mark one unstated, or change the verdict.")


def _view_of(observed: Observation, *, with_gone: bool = False) -> View:
    """The view that the model judges: never shortened, and with the messages numbered too."""
    view = (
        observed.screen.with_address(whole_view(observed.with_list, (0, 0, *observed.screen.size)))
        if observed.listings
        else observed.screen.whole_view()
    )
    lines = [view.text] + ["(the list was read to both ends, and all its rows are above)"] * bool(observed.listings)
    for number, message in enumerate(observed.messages, len(view.elements) + 1):
        lines.append(f"{number} toast {quoted(message.label)}")
    lines += ["(a dialog is showing)"] * observed.has_dialog + ["(a spinner is turning)"] * observed.screen.busy
    elements, gone = (*view.elements, *observed.messages), _gone(observed) if with_gone else []
    lines += ["(gone since the last action, and only for the `list` of an absent or count test:)"] * bool(gone)
    lines += [f"{number} {name_of(element)}" for number, element in enumerate(gone, len(elements) + 1)]
    return View("\n".join(lines), (*elements, *gone), complete=True)


def _gone(observed: Observation) -> list[Element]:
    """What the last action took off this screen. A list that is now empty has no item to point at."""
    before, screen = observed.before, observed.screen
    if before is None:
        return []
    if not (route_of(before.url) == route_of(screen.url) if screen.url else screen.is_at(before.place())):
        return []
    labels = {element.label for element in observed.with_list}
    return [element for element in before.elements if element.texts and element.label not in labels][:_MOST_GONE]


def _changes(observed: Observation) -> str:
    return "" if observed.before is None else changes_between(observed.before, observed.screen) or "nothing changed"
