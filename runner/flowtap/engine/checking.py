"""One aiAssert or aiWaitFor: by its recorded test, else by rules, else by a model."""

import time
from dataclasses import replace

from flowtap.engine.checking_inquiry import Inquiry, Lists
from flowtap.engine.context import StepContext
from flowtap.errors import CouldNotTell, FlowtapError, RecordingMiss, StepFailed
from flowtap.flow.model import Check
from flowtap.planning.judging import Ruling
from flowtap.planning.rules import test_for
from flowtap.recording.format import Tested, Unrecordable
from flowtap.results import Planner
from flowtap.screen.checks import Finding, Scene, Test, evaluate
from flowtap.screen.checks.branches import with_branches_of
from flowtap.screen.checks.proof import is_absence, refusal
from flowtap.screen.checks.vocabulary import parts
from flowtap.screen.naming import name_of
from flowtap.screen.tree import Element

_MOST_EVIDENCE = 12


def run_check(step: Check, context: StepContext) -> None:
    """Returns when the claim holds. Raises StepFailed when it does not, and CouldNotTell without evidence."""
    _Checking(step, context).run()


class _Checking:
    def __init__(self, step: Check, context: StepContext) -> None:
        self._step, self._context = step, context
        self._recorded = next(iter(context.recording.of(Tested)), None)
        self._unrecordable = next(iter(context.recording.of(Unrecordable)), None)
        by_rules = context.settings.rules and not self._recorded and not step.images
        self._rule = test_for(step.claim) if by_rules else None
        self._lists = Lists(context)
        stating = context.recording.writable and not self._unrecordable
        self._inquiry = Inquiry(step, context, self._lists, stating=stating)
        self._patient_until = time.monotonic() + context.settings.limits.check_ms / 1000

    def run(self) -> None:
        observer, limits = self._context.observer, self._context.settings.limits
        if not (self._recorded or self._rule):
            self._context.require_model(self._step)
        for screen in observer.watch((self._step.wait_ms or limits.check_ms) / 1000):
            scene = observer.scene(screen)
            finding = self._find(scene)
            if finding and finding.truth and not self._may_be_loading(scene):
                break
            if (
                self._is_for_model(finding)
                and self._context.may_ask_model(self._step)
                and self._is_time_to_ask(scene, finding)
            ):
                ruling = self._inquiry.ruling_on(observer.scene(observer.settle()))
                if ruling.truth:
                    return self._end_with_ruling(ruling)
        if finding is None or self._is_for_model(finding):
            self._context.require_model(self._step)
            return self._end_with_ruling(self._inquiry.ruling_on(scene))
        if not finding.truth and self._is_replaced_on_review(scene):
            return None
        if finding.truth:
            self._keep_exact_test(scene)
        return self._end_with_finding(finding)

    def _find(self, scene: Scene) -> Finding | None:
        """None where no exact test decides."""
        variables = self._context.variables
        if self._recorded:
            test = variables.fill(self._recorded.test)
        elif self._rule and self._rule.decides(scene.screen, variables):
            test = variables.fill(self._rule.test)
        else:
            return None
        finding = evaluate(test, scene)
        while finding.truth is None and finding.unread_list and not scene.screen.busy:
            scene = self._lists.read(scene, finding.unread_list)
            finding = evaluate(test, scene)
        if finding.truth and scene.loading and not self._recorded and any(map(is_absence, parts(test))):
            return replace(finding, truth=None, seen="a screen that is still loading")
        if not finding.truth and self._step.wait_ms and scene.messages:
            # A wait may be for the very message to go.
            without = evaluate(test, Scene(scene.screen, scene.before, (), scene.listings))
            return without if without.truth else finding
        return finding

    def _may_be_loading(self, scene: Scene) -> bool:
        """What is absent under a spinner may be about to arrive."""
        exact = self._recorded or self._rule
        return bool(exact and scene.screen.busy and self._is_patient() and any(map(is_absence, parts(exact.test))))

    def _is_for_model(self, finding: Finding | None) -> bool:
        if finding is None:
            return True
        if finding.truth or not self._context.may_ask_model(self._step):
            return False
        if self._recorded is None:
            return finding.truth is None
        # A recorded test that is false is never a model's business. These two have no test for this case yet.
        return finding.unseen_branch or self._context.recording.borrowed(self._recorded)

    def _is_time_to_ask(self, scene: Scene, finding: Finding | None) -> bool:
        may_come_by_itself = scene.screen.blank or scene.screen.busy or (self._recorded and finding)
        return not (may_come_by_itself and self._is_patient()) and self._inquiry.has_rested()

    def _is_patient(self) -> bool:
        return time.monotonic() < self._patient_until

    def _is_replaced_on_review(self, scene: Scene) -> bool:
        review, old = self._context.review, self._recorded
        if review is None or old is None or not self._context.models.available("insight"):
            return False
        ruling = self._inquiry.ruling_on(scene)
        if not (ruling.truth and ruling.test and review(self._step, old.test, ruling.test)):
            return False
        self._context.recording.keep(Tested(test=ruling.test), replacing=old)
        self._show("model", ruling.evidence, ruling.why)
        return True

    def _keep_exact_test(self, scene: Scene) -> None:
        """Where a later failure would otherwise go to a model: a rule that needs its subject, or another row's test."""
        recording, rule = self._context.recording, self._rule
        if self._recorded and recording.borrowed(self._recorded):
            recording.keep(self._recorded)
        elif rule and rule.premises and recording.writable and not refusal(rule.test, self._inquiry.judge.case(scene)):
            recording.keep(Tested(test=rule.test))

    def _end_with_finding(self, finding: Finding) -> None:
        self._show("recording" if self._recorded else "rules", finding.evidence, finding.seen)
        if finding.truth:
            return
        error: type[FlowtapError] = StepFailed if finding.truth is False else CouldNotTell
        if finding.unseen_branch:
            error = RecordingMiss
        raise self._failure(error, finding.expected, finding.seen)

    def _end_with_ruling(self, ruling: Ruling) -> None:
        self._show("model", ruling.evidence, ruling.why)
        if not ruling.truth:
            error = StepFailed if ruling.truth is False else CouldNotTell
            raise self._failure(error, self._context.variables.fill(self._step.claim), ruling.why)
        if ruling.test and self._context.recording.writable:
            self._context.recording.keep(Tested(test=self._with_old_branches(ruling.test)), replacing=self._recorded)
        elif self._unrecordable:
            self._context.result.needs_model = self._unrecordable.reason
        elif not self._step.cacheable:
            self._context.result.needs_model = "it is marked cacheable: false"
        elif ruling.unrecordable and self._context.recording.writable:
            self._context.result.needs_model = ruling.unrecordable
            if self._recorded is None:
                self._context.recording.keep(Unrecordable(reason=ruling.unrecordable))

    def _with_old_branches(self, test: Test) -> Test:
        old = self._recorded
        return test if old is None or self._context.recording.borrowed(old) else with_branches_of(old.test, test)

    def _show(self, planner: Planner, evidence: tuple[Element, ...], seen: str) -> None:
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
