"""A model judges a claim and, in the same reply, states it as a test that is then proven."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from flowtap.flow.model import Check
from flowtap.llm import BadReply, ModelSession
from flowtap.llm.schemas import INTEGER, TEXT, choice, listing, record
from flowtap.planning.judging_clauses import CLAUSE, Clause, Statement
from flowtap.planning.judging_selectors import Misstated
from flowtap.screen import Screen
from flowtap.screen.changes import changes_between
from flowtap.screen.checks import Scene, Selector, Test, claims, evaluate
from flowtap.screen.checks.proof import Case, refusal
from flowtap.screen.checks.selecting import select
from flowtap.screen.naming import quoted
from flowtap.screen.rendering import whole_view
from flowtap.screen.tree import Element
from flowtap.screen.view import View
from flowtap.variables import Variables, placeholders

_VERDICT = {
    "why": TEXT,
    "evidence": listing(INTEGER),
    "verdict": choice("true", "false", "unsure", "screenshot", "scroll"),
}
_JUDGED = record(**_VERDICT)
_JUDGED_AND_STATED = record(**_VERDICT, clauses=listing(CLAUSE))
_COLOUR = re.compile(r"\bcolou?r(s|ed)?\b|颜色|[红绿蓝黄灰黑白橙紫]色", re.IGNORECASE)
_LOOKS = re.compile(r"\b(icons?|layout|logo|pictures?)\b|图标|布局", re.IGNORECASE)
_MOST_CLAUSES = 32


@dataclass(frozen=True)
class Ruling:
    truth: bool | None
    why: str
    view: str = ""
    evidence: tuple[Element, ...] = ()
    test: Test | None = None  # proven, unless there is a list to read first
    unrecordable: str | None = None  # why a true claim has no test
    unread_list: Element | None = None
    wants_screenshot: bool = False


@dataclass
class Judge:
    step: Check
    variables: Variables
    models: ModelSession
    seen: Sequence[Screen]  # earlier in this run

    def is_about_colour(self, scene: Scene) -> bool:
        return self._speaks_of(_COLOUR, scene)

    def is_about_looks(self, scene: Scene) -> bool:
        return self._speaks_of(_LOOKS, scene) or self.is_about_colour(scene)

    def case(self, scene: Scene) -> Case:
        return Case(self.step.claim, scene, self.seen, self.variables.fill)

    def rule_on(self, scene: Scene, screenshot: bytes | None, *, stating: bool) -> Ruling:
        """With `stating`, a true claim comes back with its test, or with the reason why it has none."""
        step, view = self.step, _view_of(scene)
        values = {each.text: self.variables.value(each) for each in placeholders(step.claim)}
        # Where the tree hides something and no picture shows it, only a test that holds can make the claim true.
        half_blind = scene.blind if screenshot is None else None
        stating = stating or half_blind is not None
        prompt = self.models.prompt(
            "judge",
            stating=stating,
            view=view,
            changes=_changes(scene),
            context=self.variables.fill(step.context or ""),
            claim=step.claim if stating else self.variables.fill(step.claim),
            variables=values if stating else {},
        ).with_references(step.images, step.at.file.parent)
        reader = _ReplyReader(self.case(scene), values, view)
        schema = _JUDGED_AND_STATED if stating else _JUDGED
        ruling = self.models.ask(
            "insight", prompt.with_images(screenshot) if screenshot else prompt, schema, reader.read
        )
        if half_blind and ruling.truth is not None and ruling.test is None:
            return replace(ruling, truth=None, why=f"the screen has {half_blind}, and no screenshot could be sent")
        return ruling

    def _speaks_of(self, looks: re.Pattern[str], scene: Scene) -> bool:
        """Where the screen itself says "Colour", the claim is about that wording."""
        mentioned = (match[0] for match in looks.finditer(claims.unquoted(self.step.claim)))
        return any(not select(Selector(text=word), scene.elements) for word in mentioned)


class _ReplyReader:
    def __init__(self, case: Case, values: Mapping[str, str], view: View) -> None:
        self._case, self._view = case, view
        self._statement = Statement(case, values, view)
        self._sent_back = False

    def read(self, reply: Mapping[str, Any]) -> Ruling:
        evidence = [self._view.element(int(number)) for number in reply["evidence"]]
        if None in evidence:
            raise BadReply(f"evidence must be numbers of elements, from 1 to {len(self._view.elements)}")
        verdict = reply["verdict"]
        ruling = Ruling(
            truth={"true": True, "false": False}.get(verdict),
            why=reply["why"],
            view=self._view.text,
            evidence=tuple(filter(None, evidence)),
            unread_list=self._case.scene.unread_list() if verdict == "scroll" else None,
            wants_screenshot=verdict == "screenshot",
        )
        if not ruling.truth or "clauses" not in reply:
            return ruling
        clauses = msgspec.convert(reply["clauses"], list[Clause])
        if unstated := next((clause for clause in clauses if clause.test == "unstated"), None):
            return replace(ruling, unrecordable=f"{quoted(unstated.says)} cannot be stated: {unstated.arg}")
        try:
            if not 0 < len(clauses) <= _MOST_CLAUSES:
                raise Misstated(f"a true claim needs 1 to {_MOST_CLAUSES} clauses")
            return self._proven(ruling, self._statement.test(clauses))
        except Misstated as error:
            self._send_back(str(error))
            return replace(ruling, unrecordable=f"its test was refused: {error}")

    def _proven(self, ruling: Ruling, test: Test) -> Ruling:
        here = evaluate(self._case.fill(test), self._case.scene)
        if here.truth is None and here.unread_list:
            return replace(ruling, truth=None, test=test, unread_list=here.unread_list)
        reason = refusal(test, self._case)
        if reason is None:
            return replace(ruling, test=test, evidence=here.evidence or ruling.evidence)
        if here.truth is False:
            self._send_back(reason)
            return replace(ruling, truth=None, why=f"the model called it true, but its own test says that {reason}")
        raise Misstated(reason)

    def _send_back(self, reason: str) -> None:
        if not self._sent_back:
            self._sent_back = True
            raise BadReply(f"{reason}. Mend the clauses, mark one unstated, or change the verdict.")


def _view_of(scene: Scene) -> View:
    """Never shortened, and with the messages numbered too."""
    view = whole_view(scene.with_list, (0, 0, *scene.screen.size)) if scene.listings else scene.screen.whole_view()
    lines = [view.text] + ["(the list was read to both ends, and all its rows are above)"] * bool(scene.listings)
    for number, message in enumerate(scene.messages, len(view.elements) + 1):
        lines.append(f"{number} toast {quoted(message.label)}")
    lines += ["(a dialog is showing)"] * scene.has_dialog + ["(a spinner is turning)"] * scene.screen.busy
    return View("\n".join(lines), (*view.elements, *scene.messages), complete=True)


def _changes(scene: Scene) -> str:
    return "" if scene.before is None else changes_between(scene.before, scene.screen) or "nothing changed"
