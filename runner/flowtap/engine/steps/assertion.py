"""aiAssert and aiWaitFor: by the recorded assertion, else by rules, else by a model."""

import shlex
import time
from dataclasses import replace
from functools import partial

from flowtap.assertions.absence import absences, hiding_place, in_whole_lists, loaded_look
from flowtap.assertions.blame import finding
from flowtap.assertions.contexts import with_contexts
from flowtap.assertions.evidence import Evaluation, Observation, Setting
from flowtap.assertions.explanation import explained
from flowtap.assertions.from_rules import assertion_for
from flowtap.assertions.judge import Verdict
from flowtap.assertions.messages import is_about_passing_state, new_errors
from flowtap.assertions.pictures import Pictures, cut_out
from flowtap.assertions.proof import is_absence, refusal
from flowtap.assertions.secrets import evaluate_template
from flowtap.assertions.types import (
    Absent,
    Assertion,
    ErrorShowing,
    Looks,
    Not,
    NothingNew,
    ScreenIs,
    SpinnerShowing,
    all_of,
    clauses,
    parts,
    with_branches_of,
)
from flowtap.engine.context import StepContext
from flowtap.engine.steps.verdicts import ListCache, ModelVerdicts, errors_brought
from flowtap.errors import CouldNotTell, FlowtapError, RecordingMiss, StepFailed
from flowtap.flow.model import Assert, ScreenCondition
from flowtap.formatting import relative
from flowtap.recording.format import AssertionRecording, Unrecordable
from flowtap.results import PlannerName
from flowtap.screen import Screen
from flowtap.screen.element_text import name_of
from flowtap.screen.tree import Bounds, Element
from flowtap.variables import template_of

_MOST_EVIDENCE = 12
_NO_ERROR = Not(ErrorShowing())


def _repair_advice(step: Assert) -> str:
    command = f"flowtap review {shlex.quote(relative(step.at.file))} --model PROVIDER:NAME"
    return f"if the app was redesigned, repair the assertion with: {command}"


def run_assertion(step: Assert, context: StepContext) -> None:
    """Return when the claim holds. Raises StepFailed when it does not, and CouldNotTell without evidence."""
    _AssertionStep(step, context).run()


class _AssertionStep:
    def __init__(self, step: Assert, context: StepContext) -> None:
        self._step, self._context = step, context
        self._is_condition = isinstance(step, ScreenCondition)  # it is about what shows now, and only true or false
        self._recorded = next(iter(context.recording.of(AssertionRecording)), None)
        self._unrecordable = next(iter(context.recording.of(Unrecordable)), None)
        is_borrowed = self._recorded and context.recording.from_other_row(self._recorded)
        by_rules = context.settings.rules and (is_borrowed or not self._recorded) and not step.images
        self._rule = assertion_for(step.claim) if by_rules else None
        if self._rule and self._recorded:  # another row may have seen the words in another sentence
            self._rule, self._recorded = (None, self._recorded) if self._rule.premises else (self._rule, None)
        self._lists, self._pictures = ListCache(context), Pictures(context.recording.lock)
        self._last: tuple[Assertion, Observation]  # the last that was evaluated, and on what
        stating = context.recording.writable and not self._unrecordable
        self._verdicts = ModelVerdicts(step, context, self._lists, self._pictures, stating=stating)
        self._check_s = context.settings.limits.check_ms / 1000
        self._patient_until = time.monotonic() + self._check_s

    def run(self) -> None:
        observer = self._context.observer
        if not (self._recorded or self._rule):
            self._context.require_model(self._step)
        denied = self._denials()
        has_unread_toast = bool(denied) and observer.sees_unread_toast()  # asked first, as a slow reading outlasts it
        is_thorough = not self._is_condition and any(isinstance(part, Absent) for part in self._parts())
        if is_thorough and observer.look().keyboard:
            self._context.executor.hide_keyboard()
        deadline = time.monotonic() + (self._step.wait_ms / 1000 if self._step.wait_ms else self._check_s)
        while True:
            outcome, observed = self._await(deadline - time.monotonic())
            if not outcome.truth or (lapse := self._lapse(outcome, observed)) is None:
                break
            outcome, observed = lapse
            if time.monotonic() > deadline or (self._step.holds_ms and not self._step.wait_ms):
                break
        if isinstance(outcome, Verdict):
            return self._end_with_verdict(outcome, observed)
        if not outcome.truth and self._is_replaced_on_review(observed):
            return None
        if outcome.truth and has_unread_toast and any(map(self._is_no_change, denied)):
            outcome = replace(outcome, truth=None, seen="a toast that this reader cannot read, which may say it")
        if outcome.truth:
            self._refuse_new_errors(observed)
            self._keep_exact_assertion(observed)
        return self._end_with_evaluation(outcome)

    def _await(self, seconds: float) -> tuple[Evaluation | Verdict, Observation]:
        """Read the screen until the claim holds or the time is up."""
        observer = self._context.observer
        for screen in observer.watch(seconds):
            observed = self._observe(screen)
            evaluation = self._find(observed)
            if evaluation and evaluation.truth and self._may_be_taken_back(evaluation, observed):
                continue
            if evaluation and evaluation.truth and not self._may_be_loading(observed):
                return evaluation, observed
            if (
                self._is_for_model(evaluation)
                and self._may_ask_model()
                and self._is_time_to_ask(observed, evaluation)
                and (verdict := self._verdicts.verdict_on(settled := self._observe(observer.settle()))).truth
            ):
                return verdict, settled
        if evaluation is None or self._is_for_model(evaluation):
            if not self._may_ask_model():
                self._context.require_model(self._step)
            return self._verdicts.verdict_on(observed), observed
        return evaluation, observed

    def _lapse(
        self, outcome: Evaluation | Verdict, observed: Observation
    ) -> tuple[Evaluation | Verdict, Observation] | None:
        """Watch a true claim for as long as it must last. Returns what was found when it stopped holding."""
        step, observer = self._step, self._context.observer
        assertion = outcome.assertion if isinstance(outcome, Verdict) else self._last[0]
        doubtful = [] if assertion is None else absences(self._context.variables.fill(assertion), observed)
        is_doubtful = bool(doubtful) or (
            isinstance(outcome, Verdict) and not assertion and "absence" in outcome.relations
        )
        least_s = min(self._check_s, step.wait_ms / 2000) if step.wait_ms else self._check_s
        is_known = not is_doubtful or self._is_loaded(observed)
        if (is_known or self._is_condition) and not step.holds_ms:
            return None
        if assertion and not step.holds_ms:  # the rest, such as a toast, need not last
            templates = dict(zip(clauses(self._context.variables.fill(assertion)), clauses(assertion), strict=True))
            assertion = all_of(*(templates[clause] for clause in doubtful))
        for screen in observer.watch(max(step.holds_ms / 1000, 0 if is_known else least_s), still=False):
            now = self._observe(screen)
            # What has come and gone does not make a state last.
            for each in (now, now.but(messages=())) if step.holds_ms and now.messages else (now,):
                found = self._evaluate(assertion, each) if assertion else self._verdicts.verdict_on(each)
                if not found.truth:
                    return found, each
            if self._is_loaded(now) and not step.holds_ms:
                break
        return None

    def _is_loaded(self, observed: Observation) -> bool:
        recorded = self._recorded.loaded if self._recorded else ""
        return bool(recorded) and not observed.screen.busy and recorded == loaded_look(observed)

    def _observe(self, screen: Screen) -> Observation:
        observer = self._context.observer

        def shows_picture(name: str, bounds: Bounds | None) -> bool | None:
            return self._pictures.shows(name, lambda: cut_out(observer.screenshot(), screen, bounds))

        observed = observer.observe(screen)
        observed.setting = Setting(self._context.recording.device.partition(" ")[0], observer.typed, shows_picture)
        return observed

    def _parts(self) -> list[Assertion]:
        exact = self._recorded or self._rule
        return parts(exact.assertion) if exact else []

    def _denials(self) -> list[Assertion]:
        """The parts of an exact aiAssert that a toast could make false."""
        exact = [] if self._step.wait_ms else self._parts()
        return [part for part in exact if isinstance(part, Absent | NothingNew) or part == _NO_ERROR]

    def _is_no_change(self, absence: Assertion) -> bool:
        """Whether it held before the last action too. Wording that has left the screen was no toast."""
        before, variables = self._context.observer.before, self._context.variables
        return before is None or evaluate_template(absence, Observation(before), variables).truth is not False

    def _find(self, observed: Observation) -> Evaluation | None:
        """Evaluate the recorded or rule-made assertion. None if neither applies."""
        if self._recorded:
            return self._evaluate(self._recorded.assertion, observed)
        if self._rule and self._rule.decides(observed.screen, self._context.variables):
            stated = self._rule.assertion
            return self._evaluate(stated if self._is_condition else in_whole_lists(stated), observed)
        return None

    def _evaluate(self, assertion: Assertion, observed: Observation) -> Evaluation:
        variables = self._context.variables
        evaluation = evaluate_template(assertion, observed, variables)
        while evaluation.truth is None and evaluation.unread_list and not observed.screen.busy:
            observed = self._lists.read(observed, evaluation.unread_list)
            evaluation = evaluate_template(assertion, observed, variables)
        self._last = assertion, observed
        if not evaluation.truth and self._step.wait_ms and observed.messages:
            # A wait may be for the very message to go.
            without = evaluate_template(assertion, observed.but(messages=()), variables)
            evaluation = without if without.truth else evaluation
        if not (evaluation.truth and any(map(is_absence, parts(assertion)))):
            return evaluation
        if observed.loading and not any(isinstance(part, ScreenIs | SpinnerShowing) for part in parts(assertion)):
            return replace(evaluation, truth=None, seen="a screen that is still loading")
        whole = self._recorded.assertion if self._recorded else assertion
        if not self._is_condition and (where := hiding_place(variables.fill(whole), observed)):
            return replace(evaluation, truth=None, seen=where)
        return evaluation

    def _may_be_loading(self, observed: Observation) -> bool:
        """Whether to keep waiting, because what is absent under a spinner may be about to arrive."""
        return observed.screen.busy and self._is_patient() and any(map(is_absence, self._parts()))

    def _may_be_taken_back(self, evaluation: Evaluation, observed: Observation) -> bool:
        """Whether to keep waiting, because a page may show a change before it knows that the change is accepted."""
        if self._is_condition or not (observed.screen.pending and self._is_patient()):
            return False
        return not is_about_passing_state(self._last[0], evaluation.evidence)

    def _may_ask_model(self) -> bool:
        """With --judge, a model may also look again where the pixels are not those recorded."""
        is_visual = any(isinstance(part, Looks) for part in self._parts())
        return self._context.may_ask_model(self._step) or (is_visual and self._context.models.available("insight"))

    def _is_for_model(self, evaluation: Evaluation | None) -> bool:
        if evaluation is None:
            return True
        if evaluation.truth or not self._may_ask_model():
            return False
        if self._recorded is None:
            return evaluation.truth is None
        # A recorded assertion that is false never goes to a model, unless it was not made for this case.
        return evaluation.unseen_branch or self._context.recording.from_other_row(self._recorded)

    def _is_time_to_ask(self, observed: Observation, evaluation: Evaluation | None) -> bool:
        screen = observed.screen
        may_come_by_itself = screen.blank or screen.busy or screen.pending or (self._recorded and evaluation)
        return not (may_come_by_itself and self._is_patient()) and self._verdicts.has_rested()

    def _is_patient(self) -> bool:
        return time.monotonic() < self._patient_until

    def _is_replaced_on_review(self, observed: Observation) -> bool:
        if not (self._context.review and self._recorded and self._context.models.available("insight")):
            return False
        verdict = self._verdicts.verdict_on(observed)
        if verdict.truth is False:
            self._end_with_verdict(verdict, observed)
        if not (verdict.truth and verdict.assertion) or self._lapse(verdict, observed):
            return False
        self._keep(verdict.assertion, observed)
        self._show("model", verdict.evidence, verdict.why)
        return True

    def _refuse_new_errors(self, observed: Observation) -> None:
        """Raise if the last action brought an error that the recorded run lacked, such as "Payment failed"."""
        recorded, context = self._recorded, self._context
        if not (recorded and recorded.error_free) or self._is_condition or context.recording.from_other_row(recorded):
            return None
        if not (errors := errors_brought(observed, context.observer, self._check_s)):
            return None
        if context.review:
            return self._keep(recorded.assertion, observed)
        advice = "the claim holds, but beside a new error; " + _repair_advice(self._step)
        failure = self._failure(RecordingMiss, "no error, as when it was recorded", errors, advice)
        failure.blame = "changed"
        raise failure

    def _keep_exact_assertion(self, observed: Observation) -> None:
        """Record a rule's or another row's assertion, where a later run can then be stricter or quicker."""
        recording, rule, fill = self._context.recording, self._rule, self._context.variables.fill
        if not recording.writable:
            return
        if self._recorded:
            learns_look = not self._recorded.loaded and self._look_for(self._recorded.assertion, observed)
            if recording.from_other_row(self._recorded) or learns_look:
                self._keep(self._recorded.assertion, observed)
        elif rule and not self._is_condition:
            stated = in_whole_lists(rule.assertion)
            seen = with_contexts(stated, observed, fill, partial(template_of, values=recording.values))
            if rule.premises:
                is_worth_it = not refusal(seen, self._verdicts.judge.case(observed))
            else:
                # An absence also holds on a page that shows only an error.
                follows_action = observed.before is not None and any(map(is_absence, parts(seen)))
                is_worth_it = seen != stated or follows_action or bool(self._look_for(seen, observed))
            if is_worth_it:
                self._keep(seen, observed)

    def _look_for(self, assertion: Assertion, observed: Observation) -> str:
        """The look of the screen on which the assertion held to the end, if it has an absence that needs one."""
        latest = Observation(self._context.observer.last or observed.screen, observed.before)
        return loaded_look(latest) if absences(self._context.variables.fill(assertion), latest) else ""

    def _keep(self, assertion: Assertion, observed: Observation) -> None:
        try:
            for part in parts(assertion):
                if isinstance(part, Looks):
                    self._pictures.save(part.picture)
        except OSError as error:
            self._context.result.notes.append(f"Not recorded, since its picture was not saved: {error}")
            return
        look = self._look_for(assertion, observed)
        kept = AssertionRecording(assertion=assertion, loaded=look, error_free=not new_errors(observed))
        self._context.recording.keep(kept, replacing=self._recorded)

    def _end_with_evaluation(self, evaluation: Evaluation) -> None:
        self._show("recording" if self._recorded else "rules", evaluation.evidence, evaluation.seen)
        if evaluation.truth:
            return
        fill = self._context.variables.fill
        assertion, observed = fill(self._last[0]), self._last[1]
        told = explained(assertion, observed, evaluation)
        if evaluation.truth is None:
            failure = self._failure(
                RecordingMiss if evaluation.unseen_branch else CouldNotTell, told.expected, told.seen
            )
            failure.blame = "changed" if evaluation.unseen_branch else failure.blame
            names = (part.picture for part in parts(assertion) if isinstance(part, Looks) and part.picture in told.seen)
            failure.picture = next(map(self._pictures.data, names), None)
        else:
            found = finding(assertion, observed, fill(self._step.claim))
            error = StepFailed if found.is_false or self._is_condition or not self._recorded else RecordingMiss
            advice = _repair_advice(self._step) if self._recorded and not found.is_wrong_value else ""
            failure = self._failure(error, told.expected, told.seen, advice)
            failure.blame, failure.candidates = "app" if found.is_wrong_value else "changed", found.candidates
        failure.subject, failure.wanted = told.subject, told.wanted
        raise failure

    def _end_with_verdict(self, verdict: Verdict, observed: Observation) -> None:
        self._show("model", verdict.evidence, verdict.why)
        if not verdict.truth:
            error = StepFailed if verdict.truth is False else CouldNotTell
            raise self._failure(error, self._context.variables.fill(self._step.claim), verdict.why)
        if verdict.assertion and self._context.recording.writable:
            self._keep(self._with_old_branches(verdict.assertion), observed)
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

    def _failure(self, error: type[FlowtapError], expected: str, seen: str, advice: str = "") -> FlowtapError:
        step, fill = self._step, self._context.variables.fill
        if error is not StepFailed:
            message = f"could not tell whether: {fill(step.claim)}"
        elif step.message:
            message = fill(step.message)
        elif step.wait_ms:
            message = f"still not true after {step.wait_ms / 1000:g} s: {fill(step.claim)}"
        else:
            message = f"not true: {fill(step.claim)}"
        return error(f"{message}; {advice}" if advice else message, expected=expected, seen=seen)
