"""A whole request into steps. The manager only writes them: each one is carried out and judged by the engine."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from flowtap.authoring import MAX_STEPS
from flowtap.authoring.dead_ends import without_dead_ends
from flowtap.authoring.directions import DIRECTIONS, Direction, directions_in
from flowtap.authoring.draft import DraftStep
from flowtap.authoring.session import Draft
from flowtap.errors import CouldNotTell, DeviceError, FlowError, Interrupted, ModelError, StepFailed
from flowtap.flow.model import Check, Query
from flowtap.formatting import clipped
from flowtap.llm import BadReply
from flowtap.planning.sight import is_drawn
from flowtap.variables import placeholders

LONGEST_REQUEST = 4000
_LONGEST_ANSWER = 1500  # of a query, as the manager is shown it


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
        """When `keeping`, the steps must replay from a fresh start. Raises FlowError or NeedsModel."""
        if not 0 < len(request.strip()) <= LONGEST_REQUEST:
            raise FlowError(f"a request has 1 to {LONGEST_REQUEST:,} characters")
        self.request = draft.concealed(request.strip())
        self._models = draft.session.models
        self._models.require("manager")
        self._draft, self._keeping, self._on_thought, self._max_steps = draft, keeping, on_thought, max_steps
        self._variables = {each: draft.session.variables.value(each) for each in placeholders(self.request)}
        self.upcoming: Sequence[Direction] = ()
        self._earlier = list(draft.steps)
        self._unwanted: set[DraftStep] = set()

    @property
    def answers(self) -> dict[str, Any]:
        """What the queries have read so far, by name."""
        results = (each.result for each in self._taken if each.status == "passed" and each not in self._unwanted)
        return {each.name: each.data for each in results if each and each.kind == "query" and each.name}

    def fulfil(self) -> list[str]:
        """Returns notes. Raises StepFailed with the reason when the request cannot be met, or CouldNotTell."""
        remark = ""
        while len(self._taken) < self._max_steps:
            reply, directions = self._ask(remark)
            self._on_thought(reply["thought"])
            if reply["status"] == "impossible":
                raise StepFailed(f"The request was not met: {reply['thought']}")
            remark, all_ran = self._follow(directions)
            if all_ran and reply["status"] == "done" and not (remark := self._objection(self._unwanted)):
                return self._conclude()
        raise CouldNotTell(f"The request was not met within the limit of {self._max_steps} steps", blame="model")

    @property
    def _taken(self) -> list[DraftStep]:
        return self._draft.steps[len(self._earlier) :]

    def _ask(self, remark: str) -> tuple[Any, list[Direction]]:
        draft, variables = self._draft, self._draft.session.variables
        self.upcoming = ()
        screen = draft.session.screen()
        prompt = self._models.prompt(
            "manage",
            request=self.request,
            variables={each.text: value for each, value in self._variables.items() if value != each.text},
            context=draft.session.settings.context,
            earlier=[each.text for each in self._earlier],
            history=[self._told(each) for each in self._taken],
            starting=self._keeping and draft.is_blank,
            remark=remark,
            app=screen.package,
            drawn=is_drawn(screen),
            view=screen.view(self.request, draft.session.settings.ui_state),
        )

        def accept(reply: Any) -> tuple[Any, list[Direction]]:
            if reply["status"] == "impossible":
                return reply, []
            usable = {each.name for each in self._variables} | variables.results.keys()
            directions = directions_in(reply, usable, variables.given.keys())
            if not all(1 <= number <= len(self._taken) for number in reply["drop"]):
                raise BadReply("drop takes the numbers of steps under Done so far")
            unwanted = self._unwanted | {self._taken[number - 1] for number in reply["drop"]}
            if not directions and (objection := self._objection(unwanted)):
                raise BadReply(objection)
            self._unwanted = unwanted
            return reply, directions

        return self._models.ask("manager", prompt, DIRECTIONS, accept)

    def _follow(self, directions: Sequence[Direction]) -> tuple[str, bool]:
        """What the manager should be told, and whether everything went as it planned."""
        draft, acted = self._draft, False
        for index, direction in enumerate(directions):
            self.upcoming = directions[index + 1 :]
            if (direction.kind == "check" and acted) or len(self._taken) >= self._max_steps:
                return f"Not run yet, so that you see the screen first: {_listed(directions[index:])}", False
            try:
                steps = [step for written in direction.written() for step in draft.parse(written)]
            except FlowError as error:
                return f"Not a valid step: {_listed([direction])}: {error}", False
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
        """Why the request cannot be called done."""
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
        self._draft.steps[len(self._earlier) :] = without_dead_ends(self._taken, self._unwanted)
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


def _is_assertion(step: DraftStep) -> bool:
    return isinstance(step.step, Check) and step.step.wait_ms is None


def _listed(directions: Sequence[Direction]) -> str:
    return "; ".join(f"{each.kind} {each.text}" for each in directions)
