"""Asking a model to judge a claim and to state it as an assertion, which is then proven."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from flowtap.assertions import claims
from flowtap.assertions.clauses import AssertionBuilder, Clause, clause_schema
from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.proof import ProofInput, refusal
from flowtap.assertions.references import InvalidClause
from flowtap.assertions.types import Assertion
from flowtap.flow.model import Assert
from flowtap.llm import BadReply, ModelClient
from flowtap.llm.replies import INTEGER, TEXT, choice, listing, record
from flowtap.screen import Screen
from flowtap.screen.changes import changes_between
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, select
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


@dataclass(frozen=True)
class Verdict:
    truth: bool | None
    why: str
    view: str = ""
    evidence: tuple[Element, ...] = ()
    assertion: Assertion | None = None  # proven, unless there is a list to read first
    unrecordable: str | None = None  # why a true claim has no assertion
    unread_list: Element | None = None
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

    def case(self, observed: Observation) -> ProofInput:
        return ProofInput(self.step.claim, observed, self.seen, self.variables.fill)

    def judge(self, observed: Observation, screenshot: bytes | None, *, stating: bool) -> Verdict:
        """Ask the model. With `stating`, a true claim comes back with its assertion, or why it has none."""
        step, view = self.step, _view_of(observed)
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
        reader = _ReplyReader(self.case(observed), values, view)
        schema = record(**_VERDICT, clauses=listing(clause_schema(observed))) if stating else _JUDGED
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
    def __init__(self, case: ProofInput, values: Mapping[str, str], view: View) -> None:
        self._case, self._view = case, view
        self._builder = AssertionBuilder(case, values, view)
        self._sent_back = False

    def read(self, reply: Mapping[str, Any]) -> Verdict:
        evidence = [self._view.element(int(number)) for number in reply["evidence"]]
        if None in evidence:
            raise BadReply(f"evidence must be numbers of elements, from 1 to {len(self._view.elements)}")
        answer = reply["verdict"]
        verdict = Verdict(
            truth={"true": True, "false": False}.get(answer),
            why=reply["why"],
            view=self._view.text,
            evidence=tuple(filter(None, evidence)),
            unread_list=self._case.observed.unread_list() if answer == "scroll" else None,
            wants_screenshot=answer == "screenshot",
        )
        if not verdict.truth or "clauses" not in reply:
            return verdict
        clauses = msgspec.convert(reply["clauses"], list[Clause])
        if unstated := next((clause for clause in clauses if clause.kind == "unstated"), None):
            return replace(verdict, unrecordable=f"{quoted(unstated.says)} cannot be stated: {unstated.arg}")
        try:
            if not 0 < len(clauses) <= _MOST_CLAUSES:
                raise InvalidClause(f"a true claim needs 1 to {_MOST_CLAUSES} clauses")
            return self._proven(verdict, self._builder.assertion(clauses))
        except InvalidClause as error:
            self._send_back(str(error))
            return replace(verdict, unrecordable=f"its test was refused: {error}")

    def _proven(self, verdict: Verdict, assertion: Assertion) -> Verdict:
        here = evaluate(self._case.fill(assertion), self._case.observed)
        if here.truth is None and here.unread_list:
            return replace(verdict, truth=None, assertion=assertion, unread_list=here.unread_list)
        reason = refusal(assertion, self._case)
        if reason is None:
            return replace(verdict, assertion=assertion, evidence=here.evidence or verdict.evidence)
        if here.truth is False:
            self._send_back(reason)
            return replace(verdict, truth=None, why=f"the model called it true, but its own test says that {reason}")
        raise InvalidClause(reason)

    def _send_back(self, reason: str) -> None:
        if not self._sent_back:
            self._sent_back = True
            raise BadReply(f"{reason}. Fix the clauses, mark one unstated, or change the verdict.")


def _view_of(observed: Observation) -> View:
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
    return View("\n".join(lines), (*view.elements, *observed.messages), complete=True)


def _changes(observed: Observation) -> str:
    return "" if observed.before is None else changes_between(observed.before, observed.screen) or "nothing changed"
