"""aiAssert and aiWaitFor: by the recorded assertion, else by rules, else by a model."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from flowtap.assertions.evidence import Evaluation, Listing, Observation
from flowtap.assertions.explanation import Explanation, explained
from flowtap.assertions.from_rules import assertion_for
from flowtap.assertions.judge import Judge, Verdict
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.proof import is_absence, refusal
from flowtap.assertions.secrets import evaluate_template
from flowtap.assertions.types import Absent, Assertion, ErrorShowing, Not, parts, with_branches_of
from flowtap.engine.context import StepContext
from flowtap.engine.list_reader import read_list
from flowtap.errors import CouldNotTell, FlowtapError, RecordingMiss, StepFailed
from flowtap.flow.model import Assert
from flowtap.llm import ImagesRefused
from flowtap.recording.format import AssertionRecording, Unrecordable
from flowtap.results import PlannerName, Round
from flowtap.screen.element_text import name_of
from flowtap.screen.tree import Bounds, Element

if TYPE_CHECKING:
    from flowtap.screen.pixels import BlockHashes

_MOST_EVIDENCE = 12
_NO_ERROR = Not(ErrorShowing())
_ASSERT_REST_S = 1.0
_NEEDS_PIXELS = "it takes a screenshot to judge"


def run_assertion(step: Assert, context: StepContext) -> None:
    """Return when the claim holds. Raises StepFailed when it does not, and CouldNotTell without evidence."""
    _AssertionStep(step, context).run()


class _AssertionStep:
    def __init__(self, step: Assert, context: StepContext) -> None:
        self._step, self._context = step, context
        self._recorded = next(iter(context.recording.of(AssertionRecording)), None)
        self._unrecordable = next(iter(context.recording.of(Unrecordable)), None)
        by_rules = context.settings.rules and not self._recorded and not step.images
        self._rule = assertion_for(step.claim) if by_rules else None
        self._lists = _ListCache(context)
        self._explain: Callable[[Evaluation], Explanation]  # for the assertion and the screen of the last evaluation
        stating = context.recording.writable and not self._unrecordable
        self._verdicts = _ModelVerdicts(step, context, self._lists, stating=stating)
        self._patient_until = time.monotonic() + context.settings.limits.check_ms / 1000

    def run(self) -> None:
        observer, limits = self._context.observer, self._context.settings.limits
        if not (self._recorded or self._rule):
            self._context.require_model(self._step)
        denied = self._denials()
        has_unread_toast = bool(denied) and observer.sees_unread_toast()  # asked first, as a slow reading outlasts it
        for screen in observer.watch((self._step.wait_ms or limits.check_ms) / 1000):
            observed = observer.observe(screen)
            evaluation = self._find(observed)
            if evaluation and evaluation.truth and not self._may_be_loading(observed):
                break
            if (
                self._is_for_model(evaluation)
                and self._context.may_ask_model(self._step)
                and self._is_time_to_ask(observed, evaluation)
            ):
                verdict = self._verdicts.verdict_on(observer.observe(observer.settle()))
                if verdict.truth:
                    return self._end_with_verdict(verdict)
        if evaluation is None or self._is_for_model(evaluation):
            self._context.require_model(self._step)
            return self._end_with_verdict(self._verdicts.verdict_on(observed))
        if not evaluation.truth and self._is_replaced_on_review(observed):
            return None
        if evaluation.truth and has_unread_toast and any(map(self._is_no_change, denied)):
            evaluation = replace(evaluation, truth=None, seen="a toast that this reader cannot read, which may say it")
        if evaluation.truth:
            self._keep_exact_assertion(observed)
        return self._end_with_evaluation(evaluation)

    def _denials(self) -> list[Assertion]:
        """The parts of an exact aiAssert that a toast could make false."""
        exact = None if self._step.wait_ms else self._recorded or self._rule
        return [
            part for part in (parts(exact.assertion) if exact else ()) if isinstance(part, Absent) or part == _NO_ERROR
        ]

    def _is_no_change(self, absence: Assertion) -> bool:
        """Whether it held before the last action too. Wording that has left the screen was no toast."""
        before = self._context.observer.before
        return (
            before is None
            or evaluate_template(absence, Observation(before), self._context.variables).truth is not False
        )

    def _find(self, observed: Observation) -> Evaluation | None:
        """Evaluate the recorded or rule-made assertion. None if neither applies."""
        variables = self._context.variables
        if self._recorded:
            assertion = self._recorded.assertion
        elif self._rule and self._rule.decides(observed.screen, variables):
            assertion = self._rule.assertion
        else:
            return None
        evaluation = evaluate_template(assertion, observed, variables)
        while evaluation.truth is None and evaluation.unread_list and not observed.screen.busy:
            observed = self._lists.read(observed, evaluation.unread_list)
            evaluation = evaluate_template(assertion, observed, variables)
        self._explain = partial(explained, variables.fill(assertion), observed)
        if evaluation.truth and observed.loading and not self._recorded and any(map(is_absence, parts(assertion))):
            return replace(evaluation, truth=None, seen="a screen that is still loading")
        if not evaluation.truth and self._step.wait_ms and observed.messages:
            # A wait may be for the very message to go.
            silent = Observation(observed.screen, observed.before, (), observed.listings)
            without = evaluate_template(assertion, silent, variables)
            return without if without.truth else evaluation
        return evaluation

    def _may_be_loading(self, observed: Observation) -> bool:
        """Whether to keep waiting, because what is absent under a spinner may be about to arrive."""
        exact = self._recorded or self._rule
        return bool(
            exact and observed.screen.busy and self._is_patient() and any(map(is_absence, parts(exact.assertion)))
        )

    def _is_for_model(self, evaluation: Evaluation | None) -> bool:
        if evaluation is None:
            return True
        if evaluation.truth or not self._context.may_ask_model(self._step):
            return False
        if self._recorded is None:
            return evaluation.truth is None
        # A recorded assertion that is false never goes to a model, unless it was not made for this case.
        return evaluation.unseen_branch or self._context.recording.from_other_row(self._recorded)

    def _is_time_to_ask(self, observed: Observation, evaluation: Evaluation | None) -> bool:
        may_come_by_itself = observed.screen.blank or observed.screen.busy or (self._recorded and evaluation)
        return not (may_come_by_itself and self._is_patient()) and self._verdicts.has_rested()

    def _is_patient(self) -> bool:
        return time.monotonic() < self._patient_until

    def _is_replaced_on_review(self, observed: Observation) -> bool:
        review, old = self._context.review, self._recorded
        if review is None or old is None or not self._context.models.available("insight"):
            return False
        verdict = self._verdicts.verdict_on(observed)
        if not (verdict.truth and verdict.assertion and review(self._step, old.assertion, verdict.assertion)):
            return False
        self._context.recording.keep(AssertionRecording(assertion=verdict.assertion), replacing=old)
        self._show("model", verdict.evidence, verdict.why)
        return True

    def _keep_exact_assertion(self, observed: Observation) -> None:
        """Record a rule's or another row's assertion, where a later failure would otherwise go to a model."""
        recording, rule = self._context.recording, self._rule
        if self._recorded and recording.from_other_row(self._recorded):
            recording.keep(self._recorded)
        elif (
            rule
            and rule.premises
            and recording.writable
            and not refusal(rule.assertion, self._verdicts.judge.case(observed))
        ):
            recording.keep(AssertionRecording(assertion=rule.assertion))

    def _end_with_evaluation(self, evaluation: Evaluation) -> None:
        self._show("recording" if self._recorded else "rules", evaluation.evidence, evaluation.seen)
        if evaluation.truth:
            return
        error: type[FlowtapError] = StepFailed if evaluation.truth is False else CouldNotTell
        if evaluation.unseen_branch:
            error = RecordingMiss
        told = self._explain(evaluation)
        failure = self._failure(error, told.expected, told.seen)
        failure.subject, failure.wanted = told.subject, told.wanted
        raise failure

    def _end_with_verdict(self, verdict: Verdict) -> None:
        self._show("model", verdict.evidence, verdict.why)
        if not verdict.truth:
            error = StepFailed if verdict.truth is False else CouldNotTell
            raise self._failure(error, self._context.variables.fill(self._step.claim), verdict.why)
        if verdict.assertion and self._context.recording.writable:
            self._context.recording.keep(
                AssertionRecording(assertion=self._with_old_branches(verdict.assertion)), replacing=self._recorded
            )
        elif self._unrecordable:
            self._context.result.needs_model = self._unrecordable.reason
        elif not self._step.cacheable:
            self._context.result.needs_model = "it is marked cacheable: false"
        elif verdict.unrecordable and self._context.recording.writable:
            self._context.result.needs_model = verdict.unrecordable
            if self._recorded is None:
                self._context.recording.keep(Unrecordable(reason=verdict.unrecordable))

    def _with_old_branches(self, assertion: Assertion) -> Assertion:
        old = self._recorded
        return (
            assertion
            if old is None or self._context.recording.from_other_row(old)
            else with_branches_of(old.assertion, assertion)
        )

    def _show(self, planner: PlannerName, evidence: tuple[Element, ...], seen: str) -> None:
        result, on_screen = self._context.result, self._context.observer.last
        result.planner = planner
        result.evidence = [name_of(element) for element in evidence[:_MOST_EVIDENCE]] or [seen]
        self._context.outlines[:] = [e.bounds for e in evidence if on_screen and e in on_screen.elements]

    def _failure(self, error: type[FlowtapError], expected: str, seen: str) -> FlowtapError:
        step, fill = self._step, self._context.variables.fill
        if error is not StepFailed:
            message = f"could not tell whether: {fill(step.claim)}"
        elif step.message:
            message = fill(step.message)
        elif step.wait_ms:
            message = f"still not true after {step.wait_ms / 1000:g} s: {fill(step.claim)}"
        else:
            message = f"not true: {fill(step.claim)}"
        return error(message, expected=expected, seen=seen)


class _ListCache:
    """Reads whole lists, and reads one again only when the screen has changed."""

    def __init__(self, context: StepContext) -> None:
        self._context = context
        self._fingerprint = ""
        self._read: dict[Bounds, Listing] = {}

    def read(self, observed: Observation, area: Element) -> Observation:
        if observed.screen.fingerprint != self._fingerprint:
            self._fingerprint, self._read = observed.screen.fingerprint, {}
        if area.bounds not in self._read:
            self._read[area.bounds] = read_list(self._context, observed.screen, area)
        listings = (*observed.listings, replace(self._read[area.bounds], area=area))
        return Observation(observed.screen, observed.before, [message.label for message in observed.messages], listings)


class _ModelVerdicts:
    def __init__(self, step: Assert, context: StepContext, lists: _ListCache, *, stating: bool) -> None:
        self._step, self._context, self._lists, self._stating = step, context, lists, stating
        self.judge = Judge(step, context.variables, context.models, list(context.observer.earlier.values()))
        self._last: tuple[object, BlockHashes | None, Verdict] | None = None
        self._rested_at = 0.0
        self._pixels_only = False  # the model has asked for a screenshot

    def has_rested(self) -> bool:
        return time.monotonic() >= self._rested_at

    def verdict_on(self, observed: Observation) -> Verdict:
        """Ask the model for its verdict, or repeat the last one if nothing has changed since."""
        look = observed.screen.fingerprint, [message.label for message in observed.messages]
        image = self._screenshot() if self._needs_pixels(observed) else None
        unchanged = self._last is not None and self._last[0] == look and _looks_the_same(self._last[1], image)
        if not unchanged or image:
            rest_s = self._step.interval_ms / 1000 if self._step.wait_ms else _ASSERT_REST_S
            self._rested_at = time.monotonic() + rest_s
        if self._last and unchanged:
            return self._last[2]
        verdict = self._ask(observed, image)
        if verdict.wants_screenshot and image is None and (image := self._screenshot()):
            self._pixels_only = True
            verdict = self._ask(observed, image)
        while verdict.unread_list:
            observed = self._lists.read(observed, verdict.unread_list)
            verdict = self._with_whole_list(observed, image, verdict)
        if verdict.wants_screenshot and image is None:
            verdict = replace(verdict, why=f"{_NEEDS_PIXELS}, and none may be sent to this model: {verdict.why}")
        self._last = look, _hashes(image) if image else None, verdict
        return verdict

    def _with_whole_list(self, observed: Observation, image: bytes | None, first: Verdict) -> Verdict:
        case = self.judge.case(observed)
        if first.assertion and (another := evaluate(case.fill(first.assertion), observed).unread_list):
            return replace(first, unread_list=another)
        # An assertion that is proven on all the rows needs no second opinion.
        if first.assertion and refusal(first.assertion, case) is None:
            return replace(first, truth=True, unread_list=None)
        return self._ask(observed, image)

    def _ask(self, observed: Observation, image: bytes | None) -> Verdict:
        by_eye = self._pixels_only or bool(self._step.images) or self.judge.is_about_colour(observed)
        if observed.screen.blank and image is None:
            return Verdict(None, "the screen is blank, and no screenshot may be sent")
        try:
            verdict = self.judge.judge(observed, image, stating=self._stating and not by_eye)
        except ImagesRefused:
            if image is None:
                raise
            return self._ask(observed, None)
        outcome = {True: "true", False: "false", None: "could not tell"}[verdict.truth]
        self._context.result.rounds.append(
            Round(planner="model", view=verdict.view, thought=verdict.why, outcome=outcome)
        )
        self._context.progress()
        return replace(verdict, assertion=None, unrecordable=_NEEDS_PIXELS) if by_eye else verdict

    def _needs_pixels(self, observed: Observation) -> bool:
        drawn = any(element.role == "surface" for element in observed.elements)
        return bool(
            observed.blind or drawn or self._pixels_only or self._step.images or self.judge.is_about_looks(observed)
        )

    def _screenshot(self) -> bytes | None:
        allowed = self._step.send_screenshot and self._context.models.sees("insight")
        return self._context.observer.screenshot() if allowed else None


def _hashes(image: bytes) -> "BlockHashes":
    from flowtap.screen.pixels import BlockHashes

    return BlockHashes.of(image)


def _looks_the_same(before: "BlockHashes | None", image: bytes | None) -> bool:
    return image is None or (before is not None and before.changed_region(_hashes(image)) is None)
