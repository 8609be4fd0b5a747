"""Turning a whole request into steps. A model only proposes them: the session runs and judges each one."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from typing import Any

from flowtap.actions import Launch, Terminate
from flowtap.assertions.from_rules import assertion_for
from flowtap.authoring import MAX_STEPS
from flowtap.authoring.draft import Draft
from flowtap.authoring.draft_steps import DraftStep, is_do
from flowtap.errors import CouldNotTell, DeviceError, FlowError, Interrupted, ModelError, StepFailed
from flowtap.flow.model import Assert, Do, Query
from flowtap.formatting import clipped
from flowtap.llm import BadReply
from flowtap.llm.replies import INTEGER, TEXT, choice, listing, record
from flowtap.planning.rules import actions_for, branches_for
from flowtap.recording.format import ActionRecording
from flowtap.variables import placeholders

_KEYS = {"launch": "launch", "action": "aiAct", "wait": "aiWaitFor", "query": "aiQuery", "check": "aiAssert"}
_LONGEST_STEP = 500
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_SINGLE_VALUE = re.compile(r"(string|number|boolean), *(.+)")

_REPLY = record(
    why=TEXT,
    steps=listing(record(kind=choice(*_KEYS), text=TEXT, name=TEXT)),
    drop=listing(INTEGER),
    status=choice("continue", "done", "impossible"),
)
LONGEST_REQUEST = 4000
_LONGEST_ANSWER = 1500  # of a query, as the manager is shown it


@dataclass(frozen=True)
class ProposedStep:
    kind: str
    text: str
    name: str = ""

    def written(self, *, on_the_web: bool = False) -> list[dict[str, str]]:
        """The step as a flow file would have it."""
        if self.kind == "launch" and on_the_web:
            return [{"Navigate": self.text}]
        if self.kind == "launch" and ":" not in self.text:
            return [{"terminate": self.text}, {"launch": self.text}]
        key, text = _KEYS[self.kind], self.text
        if self.kind == "query" and (single := _SINGLE_VALUE.fullmatch(text)):
            key, text = f"ai{single[1].title()}", single[2]
        return [{key: text, "name": self.name} if self.name else {key: text}]


def _steps_in(reply: Any, usable: Collection[str], taken: Collection[str]) -> list[ProposedStep]:
    """The steps in a model's reply. They may use only `usable` variables, and define no `taken` name."""
    known, proposed = set(usable), []
    for step in reply["steps"]:
        text, name = " ".join(step["text"].split()), step["name"].strip() if step["kind"] == "query" else ""
        if not 0 < len(text) <= _LONGEST_STEP:
            raise BadReply(f"a step's text has 1 to {_LONGEST_STEP} characters")
        for placeholder in placeholders(text):
            if placeholder.name not in known or (placeholder.path != placeholder.name and placeholder.path in taken):
                raise BadReply(f"{placeholder.text} is neither in the request nor the name of an earlier query")
        if step["kind"] == "query" and (not _NAME.fullmatch(name) or name in taken):
            raise BadReply(f'the query "{text}" needs a name of its own in lower case, such as order_number')
        known.update(filter(None, [name]))
        proposed.append(ProposedStep(step["kind"], text, name))
    if reply["status"] == "continue" and not proposed:
        raise BadReply("continue needs at least one step")
    return proposed


class Manager:
    def __init__(
        self,
        draft: Draft,
        request: str,
        *,
        keeping: bool,
        on_thought: Callable[[str], None],
        max_steps: int = MAX_STEPS,
    ) -> None:
        """With `keeping`, the steps must replay from a fresh start. Raises FlowError or NeedsModel."""
        if not 0 < len(request.strip()) <= LONGEST_REQUEST:
            raise FlowError(f"a request has 1 to {LONGEST_REQUEST:,} characters")
        self.request = draft.concealed(request.strip())
        self._models = draft.session.models
        self._by_rules = not self._models.available("manager") and _is_understood(self.request)
        if not self._by_rules:
            self._models.require("manager")
        self._draft, self._keeping, self._on_thought, self._max_steps = draft, keeping, on_thought, max_steps
        self._variables = {each: draft.session.variables.value(each) for each in placeholders(self.request)}
        self.upcoming: Sequence[ProposedStep] = ()
        self._earlier = list(draft.steps)
        self._unwanted: set[DraftStep] = set()

    @property
    def answers(self) -> dict[str, Any]:
        """What the queries have read so far, by name."""
        results = (each.result for each in self._taken if each.status == "passed" and each not in self._unwanted)
        return {each.name: each.data for each in results if each and each.kind == "query" and each.name}

    def fulfil(self) -> list[str]:
        """Run steps until the request is met, and return notes. Raises StepFailed or CouldNotTell."""
        remark = ""
        if self._draft.opens_itself and self._draft.session.last_screen is None:
            self._draft.set_up()
        if self._by_rules:
            return self._follow_rules()
        while len(self._taken) < self._max_steps:
            reply, proposed = self._ask(remark)
            self._on_thought(reply["why"])
            if reply["status"] == "impossible":
                raise StepFailed(f"The request was not met: {reply['why']}")
            remark, all_ran = self._follow(proposed)
            if all_ran and reply["status"] == "done" and not (remark := self._objection(self._unwanted)):
                return self._conclude()
        raise CouldNotTell(f"The request was not met within the limit of {self._max_steps} steps", blame="model")

    @property
    def _taken(self) -> list[DraftStep]:
        return self._draft.steps[len(self._earlier) :]

    def _follow_rules(self) -> list[str]:
        """With no model to split it, the request is one step."""
        draft, is_claim = self._draft, not actions_for(self.request) and assertion_for(self.request)
        steps = draft.parse({"aiAssert" if is_claim else "aiAct": self.request})
        if self._keeping:
            draft.begin(steps[0], afresh=True)
        if not draft.add(steps):
            assert draft.session.error is not None
            raise draft.session.error
        return []

    def _ask(self, remark: str) -> tuple[Any, list[ProposedStep]]:
        draft, variables = self._draft, self._draft.session.variables
        self.upcoming = ()
        screen = draft.session.screen()
        view = screen.view(self.request, draft.session.settings.ui_state)
        prompt = self._models.prompt(
            "manage",
            request=self.request,
            variables={each.text: value for each, value in self._variables.items() if value != each.text},
            context=draft.session.settings.context,
            earlier=[draft.shown(each.text) for each in self._earlier],
            history=[self._told(each) for each in self._taken],
            starting=self._keeping and draft.is_blank and not draft.opens_itself,
            remark=remark,
            app=screen.package,
            drawn=screen.is_drawn,
            view=replace(view, text=draft.masks.masked(view.text)),
        )

        def accept(reply: Any) -> tuple[Any, list[ProposedStep]]:
            if reply["status"] == "impossible":
                return reply, []
            usable = {each.name for each in self._variables} | variables.results.keys()
            proposed = _steps_in(reply, usable, variables.given.keys())
            if not all(1 <= number <= len(self._taken) for number in reply["drop"]):
                raise BadReply("drop takes the numbers of steps under Done so far")
            unwanted = self._unwanted | {self._taken[number - 1] for number in reply["drop"]}
            if not proposed and (objection := self._objection(unwanted)):
                raise BadReply(objection)
            self._unwanted = unwanted
            return reply, proposed

        return self._models.ask("manager", prompt, _REPLY, accept)

    def _follow(self, proposed: Sequence[ProposedStep]) -> tuple[str, bool]:
        """Run the steps. Returns what to tell the model, and whether everything went as it planned."""
        draft, acted = self._draft, False
        for index, each_step in enumerate(proposed):
            self.upcoming = proposed[index + 1 :]
            if (each_step.kind == "check" and acted) or len(self._taken) >= self._max_steps:
                return f"Not run yet, so that you see the screen first: {_listed(proposed[index:])}", False
            try:
                steps = [
                    step
                    for written in each_step.written(on_the_web=self._draft.opens_itself)
                    for step in draft.parse(written)
                ]
            except FlowError as error:
                return f"Not a valid step: {_listed([each_step])}: {error}", False
            if self._keeping:
                draft.begin(steps[0], afresh=True)
            if not draft.add(steps):
                # An error with a log is the app's crash or hang, which no second try may hide.
                if (ended := draft.session.error) and (
                    isinstance(ended, Interrupted | DeviceError | ModelError) or ended.log
                ):
                    raise ended
                return "", False
            if self._keeping and (result := steps[-1].result) and result.needs_model and not steps[-1].acts:
                return f"Not run yet: {_listed(self.upcoming)}" if self.upcoming else "", False
            acted = acted or steps[-1].acts
        return "", True

    def _objection(self, unwanted: set[DraftStep]) -> str:
        """Why the request cannot be called done, or "" if it can. The model's own word is no evidence."""
        taken = self._taken
        kept = without_dead_ends(taken, unwanted)
        for number, each in enumerate(taken, 1):
            # Otherwise a claim could be reworded until it passed.
            is_false = each.status == "failed" and _is_assertion(each)
            if is_false and not any(later.text == each.text and later in kept for later in taken[number:]):
                return f"Not done: the check in step {number} was false, and has not passed since in the same words."
            if self._keeping and each in kept and each.status != "passed":
                return f"Not done: step {number} failed part-way, and the steps after it cannot be replayed without it."
        if not kept or not _is_assertion(kept[-1]):
            return "Not done: the last step must be a check on the outcome."
        return ""

    def _conclude(self) -> list[str]:
        failures = [each.result.failure for each in self._taken if each.result and each.result.failure]
        self._draft.shorten(len(self._earlier), without_dead_ends(self._taken, self._unwanted))
        return [f"A step that did not pass was left out: {failure.message}" for failure in failures]

    def _told(self, step: DraftStep) -> dict[str, Any]:
        result = step.result
        assert result is not None
        told: dict[str, Any] = {"step": step.text, "status": result.status}
        if step.acts and (did := [action for each in result.rounds if each.planner != "flow" for action in each.plan]):
            told["did"] = clipped("; ".join(did))
        if result.failure:
            told["why"] = clipped("; seen: ".join(filter(None, [result.failure.message, result.failure.seen])), 500)
            if self._keeping and step.acts and step.before != step.after:
                told["part_way"] = True
        elif isinstance(step.step, Query):
            told["answer"] = clipped(json.dumps(result.data, ensure_ascii=False), _LONGEST_ANSWER)
        if self._keeping and result.needs_model:
            told["not_recordable"] = result.needs_model
        if step in self._unwanted:
            told["dropped"] = True
        return told


def _is_understood(request: str) -> bool:
    return bool(actions_for(request) or branches_for(request) or assertion_for(request))


def _is_assertion(step: DraftStep) -> bool:
    return isinstance(step.step, Assert) and step.step.wait_ms is None


def _listed(proposed: Sequence[ProposedStep]) -> str:
    return "; ".join(f"{each.kind} {each.text}" for each in proposed)


def without_dead_ends(steps: Sequence[DraftStep], unwanted: Collection[DraftStep]) -> list[DraftStep]:
    """Drop failed and unwanted steps that left no trace on the app. Others stay, even if they failed."""
    kept: list[DraftStep] = []
    unwanted = [each for index, each in enumerate(steps) if each in unwanted and not _is_used(each, steps[index + 1 :])]
    runs = [list(run) for _, run in groupby(steps, lambda each: _is_dead(each, unwanted))]
    for run, following in zip(runs, [*runs[1:], []], strict=False):
        if not _is_dead(run[0], unwanted):
            kept += run
        elif not _is_undone(run, following):
            kept += [each for each in run if each.acts and not _is_undone([each], [])]
    return kept


def _is_dead(step: DraftStep, unwanted: Collection[DraftStep]) -> bool:
    return step.status != "passed" or step in unwanted


def _is_undone(run: Sequence[DraftStep], following: Sequence[DraftStep]) -> bool:
    restarted = bool(following) and _starts_afresh(following[0])
    launched = any(each.status == "passed" and is_do(each.step, Launch, Terminate) for each in run)
    # A switch that was turned on another page does not show here. After a failure, such changes are the undoing.
    lasting = all(each.status == "passed" for each in run) and any(map(_changed_content, run))
    return (restarted or (run[0].before == run[-1].after and not launched)) and not lasting


def _starts_afresh(step: DraftStep) -> bool:
    match step.step:
        case Do(action=Launch(app=app)):
            return ":" in app  # a link leads to its own page
    return is_do(step.step, Terminate)


def _is_used(step: DraftStep, later: Sequence[DraftStep]) -> bool:
    """Whether the step is a query whose answer a later step needs."""
    if not isinstance(query := step.step, Query):
        return False
    until_replaced = takewhile(lambda each: getattr(each.step, "name", None) != query.name, later)
    return any(used.name == query.name for each in until_replaced for used in placeholders(each.text))


def _changed_content(step: DraftStep) -> bool:
    moves = (move for variant in step.variants if isinstance(variant, ActionRecording) for move in variant.moves)
    return any(move.changes in ("content", "pixels") for move in moves)
