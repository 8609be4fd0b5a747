"""Predicting which steps would not replay, from the lock files and the rules, with no device."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from flowtap.actions import Action, Exact, locators_of
from flowtap.assertions.from_rules import assertion_for
from flowtap.flow.model import Act, Assert, Do, Flow, Locate, Position, Query
from flowtap.flow.options import merged
from flowtap.planning.rules import actions_for, branches_for
from flowtap.project import Project
from flowtap.recording.format import ActionRecording, BranchRecording, ProgramRecording, Unrecordable, Variant
from flowtap.recording.inputs import images_digest
from flowtap.recording.keys import Recordable, key_of
from flowtap.recording.store import RecordingStore, steps_by_file
from flowtap.recording.variants import objection_to, why_not_replayed
from flowtap.text.phrases import looks_conditional
from flowtap.variables import placeholders

# "model": it would not replay. "judge": it would, with --judge. "rules": it would, if rules find what it names.
# "note": only a run can tell whether it needs what it lacks.
Need = Literal["model", "judge", "rules", "note"]
_Finding = tuple[Need, str]


@dataclass(frozen=True)
class ReplayProblem:
    at: Position
    step: str
    need: Need
    why: str

    def __str__(self) -> str:
        heading = {"rules": "relies on rules", "note": "note"}.get(self.need, "would not replay")
        return f"{self.at}: {heading}: {self.step} ({self.why})"


def forecast(flow: Flow, project: Project) -> list[ReplayProblem]:
    """The steps that may not replay, in sub-flows and set-up too. Raises FlowError for a damaged lock file."""
    recordings = RecordingStore(flow, "replay")
    project = project.on(flow.platform)
    switch = merged(project.options, flow.options, project.overrides).get("rules")
    doubts = []
    for steps in steps_by_file(flow).values():
        for step in steps:
            variants = recordings.variants(step) if step.cacheable else ()
            rules = (switch is None or bool(switch.value)) and not step.images
            title = " ".join(key_of(step).partition(": ")[2].split())
            objections = [objection_to(each, key_of(step)) for each in variants]
            variants = tuple(each for each, objection in zip(variants, objections, strict=True) if not objection)
            findings = [*_findings(step, variants, rules), *_rows_left_out(flow, step, variants, rules)]
            if objection := next(filter(None, objections), ""):
                findings = [(need, why.replace("no recording", objection, 1)) for need, why in findings]
            doubts += [ReplayProblem(step.at, title, need, why) for need, why in findings]
    return doubts


def _findings(step: Recordable, variants: Sequence[Variant], rules: bool) -> Iterator[_Finding]:
    is_whole = any(isinstance(each, ActionRecording | ProgramRecording) and not each.branch for each in variants)
    has_branches = any(isinstance(each, BranchRecording) for each in variants)
    is_local = not any("://" in source or "${" in source for _, source in step.images)  # validating fetches nothing
    if variants and is_local and all(each.images not in ("", images_digest(step)) for each in variants):
        yield "model", "it was recorded with another reference image"
    elif isinstance(step, Act) and (has_branches or _has_condition(step.goal)) and not is_whole:
        yield from _conditional(step, variants, rules)
    elif all(isinstance(variant, Unrecordable) for variant in variants):
        yield from _unrecorded(step, variants, rules)
    elif all(isinstance(each, ActionRecording) and each.trace for each in variants):
        yield "note", "its words suggest a choice by data: a run refuses its version 1 recording if that picks a row"


def _has_condition(goal: str) -> bool:
    return looks_conditional(goal) and actions_for(goal) is None


def _unrecorded(step: Recordable, variants: Sequence[Variant], rules: bool) -> Iterator[_Finding]:
    if isinstance(step, Do) and not locators_of(step.action):
        return
    if isinstance(step, Do) and any(isinstance(each, Exact) for each in locators_of(step.action).values()):
        return  # it needs neither rules nor a model
    if rules and isinstance(step, Do | Locate):
        yield "rules", "no recording: its words must name one element on the screen"
    elif rules and isinstance(step, Act) and (actions := actions_for(step.goal)):
        yield from _by_rules(actions, "no recording")
    elif rules and isinstance(step, Assert) and (rule := assertion_for(step.claim)):
        if rule.premises:
            yield "rules", "no recording: its words must name an element on the screen"
    else:
        for_judge = isinstance(step, Assert | Query) and why_not_replayed(step, variants)
        yield "judge" if for_judge else "model", _why_not(step, variants)


def _conditional(step: Act, variants: Sequence[Variant], rules: bool) -> Iterator[_Finding]:
    stored = next((variant for variant in variants if isinstance(variant, BranchRecording)), None)
    if stored:
        sentences = [stored.first, *(branch.then for branch in stored.branches)]
    elif rules and (parsed := branches_for(step.goal)):
        sentences = [branch.then for branch in parsed]
        if any(branch.when and branch.when.premises for branch in parsed):
            yield "rules", "no recording: its condition must name an element on the screen"
    else:
        yield "model", _why_not(step, variants)
        return
    recorded = {variant.branch for variant in variants if isinstance(variant, ActionRecording | ProgramRecording)}
    refused = {variant.branch: variant.reason for variant in variants if isinstance(variant, Unrecordable)}
    for sentence in sentences:
        if sentence and sentence not in recorded:
            why = f"the branch '{sentence}' has no recording"
            if rules and (actions := actions_for(sentence)):
                yield from _by_rules(actions, why)
            elif sentence in refused:
                yield "model", f"the branch '{sentence}' needs a model: {refused[sentence]}"
            else:
                yield "note", f"{why}: a run that takes it will need a model"


def _by_rules(actions: Sequence[Action], why: str) -> Iterator[_Finding]:
    if any(map(locators_of, actions)):
        yield "rules", f"{why}: its words must name one element on the screen"


def _rows_left_out(flow: Flow, step: Recordable, variants: Sequence[Variant], rules: bool) -> Iterator[_Finding]:
    """Problems for the rows that no recording serves, since each depends on another value of a column."""
    used = list(placeholders(key_of(step))) if variants and step.at.file == flow.path else []
    for number, row in enumerate(flow.rows, 1):
        values = {each.text: row[each.path] for each in used if "${" not in row.get(each.path, "${")}
        pinned = [{name: value for name, value in each.given.items() if "${" not in value} for each in variants]
        if values and not any(all(values.get(name, value) == value for name, value in p.items()) for p in pinned):
            yield from ((need, f"row {number}: {why}") for need, why in _findings(step, (), rules))


def _why_not(step: Recordable, variants: Sequence[Variant]) -> str:
    reason = why_not_replayed(step, [variant for variant in variants if isinstance(variant, Unrecordable)])
    return f"it needs a model: {reason}" if reason and step.cacheable else reason or "no recording"
