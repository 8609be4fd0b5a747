"""Failures grouped by cause, so that forty red flows read as three things to fix.

Two failures share a cause when they say the same thing, numbers aside; when they miss the same text; or when they come
from the same line of the same file and differ only in what they quote, as the rows of a table do.
"""

import re
from collections.abc import Hashable, Iterable

import msgspec

from flowtap.errors import Blame
from flowtap.formatting import clipped
from flowtap.results import Failure, FlowResult, Status, StepResult, worst

# Who must act, and what they can do.
ACTORS: dict[Blame, tuple[str, str]] = {
    "app": ("The app", "It did not do what the flow says."),
    "changed": ("The app changed: a bug or a redesign", "What the flow needs is gone, and nothing like it is there."),
    "recording": ("A stale recording", "Run the flow with a model in --mode auto, and review the lock file."),
    "flow": ("The flow", "Fix the flow or its settings."),
    "device": ("The device", "Fix the device and run again. This says nothing about the app."),
    "model": ("The model", "Set or fix the model and run again. This says nothing about the app."),
}

_NUMBER = re.compile(r"\w*\d(?:[\w.,:-]*\w)?", re.ASCII)  # also ids, times and serials
_QUOTED = re.compile(r"\"(?:\\.|[^\"\\])*\"|“[^”]*”|「[^」]*」|(?<!\w)'[^']*'(?!\w)")
_BYSTANDERS = re.compile(r" among .*|and \d+ more")  # whatever else happened to be on the screen
_MISSING = re.compile(r'no (?:\w+ )?("[^"]+") among ')
_THROWN = re.compile(r"([\w$]+(?:Exception|Error))\b.*\n.*?\bat ([\w.$<>]+)")


class FlowFailure(msgspec.Struct, frozen=True):
    """One failure of one flow, cut down to what a list of them shows."""

    flow: str  # its id
    status: Status
    blame: Blame
    message: str
    expected: str | None
    seen: str | None
    file: str
    line: int
    attempt: int  # from 1
    step: int | None  # from 1; None outside any step
    picture: str | None
    signs: tuple[str, ...]  # problems with any sign in common have one cause

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" + ("" if self.flow == self.file else f" in {self.flow}")


class Cause(msgspec.Struct, frozen=True):
    status: Status
    actor: str
    advice: str
    message: str
    problems: list[FlowFailure]

    @property
    def flows(self) -> list[str]:
        return list(dict.fromkeys(problem.flow for problem in self.problems))


def problems_of(flow: FlowResult, number: int) -> list[FlowFailure]:
    """The failures of one attempt, which is counted from 1. An interruption is none."""
    attempt = flow.attempts[number - 1]
    found = [
        _problem(flow, number, step.failure, step, position)
        for position, step in enumerate(attempt.steps, 1)
        if step.failure
    ]
    if attempt.failure:
        found.append(_problem(flow, number, attempt.failure, None, None))
    return [problem for problem in found if problem.status != "interrupted"]


def grouped(problems: Iterable[FlowFailure]) -> list[Cause]:
    """Group failures by cause. The app's come first, and then the largest groups."""
    problems = list(problems)
    leaders: dict[Hashable, Hashable] = {}

    def leader(sign: Hashable) -> Hashable:
        while (above := leaders.setdefault(sign, sign)) != sign:
            leaders[sign] = sign = leaders[above]
        return sign

    for problem in problems:
        for sign in problem.signs[1:]:
            leaders[leader(sign)] = leader(problem.signs[0])
    groups: dict[Hashable, list[FlowFailure]] = {}
    for problem in problems:
        groups.setdefault(leader(problem.signs[0]), []).append(problem)
    return sorted(map(_cause, groups.values()), key=lambda cause: (cause.status != "failed", -len(cause.flows)))


def _cause(problems: list[FlowFailure]) -> Cause:
    first = problems[0]
    alike = all(problem.message == first.message for problem in problems)
    message = first.message if alike else _root(first.blame, first.message)
    return Cause(worst(problem.status for problem in problems), *ACTORS[first.blame], message, problems)


def _root(blame: Blame, message: str) -> str:
    """The part of a message that gives its cause. For a model's trouble, that is the last part."""
    return message.rpartition("; ")[2] if blame == "model" else message


def _problem(
    flow: FlowResult, number: int, failure: Failure, step: StepResult | None, position: int | None
) -> FlowFailure:
    attempt = flow.attempts[number - 1]
    return FlowFailure(
        flow=flow.id,
        status=step.status if step else attempt.status,
        blame=failure.blame,
        message=clipped(failure.message, 500),
        expected=failure.expected and clipped(failure.expected),
        seen=failure.seen and clipped(failure.seen),
        file=step.file if step else flow.file,
        line=step.line if step else 1,
        attempt=number,
        step=position,
        picture=step.after.file if step and step.after else None,
        signs=_signs(flow, failure, step),
    )


def _signs(flow: FlowResult, failure: Failure, step: StepResult | None) -> tuple[str, ...]:
    said = _symptom(failure, step)
    # Quoted text is the app's, even where a flow happens to be named after it.
    own_names = "|".join(re.escape(name) for name in (flow.file, flow.id, flow.name) if name)
    nameless = re.sub(rf"({_QUOTED.pattern})|(?<!\w)(?:{own_names})(?!\w)", lambda found: found[1] or "*", said)
    signs = [_NUMBER.sub("0", text).casefold() for text in (said, nameless)]
    if step:
        shape = _NUMBER.sub("0", _QUOTED.sub('""', said.replace(step.title, "*")))
        signs.append(f"{step.file}:{step.line} {shape}")
    if step and step.needs_model and failure.blame == "model":
        signs.append("is needed")
    if missing := _MISSING.match(failure.seen or ""):
        signs.append(f"no {_NUMBER.sub('0', missing[1])}")
    return tuple(dict.fromkeys(f"{failure.blame} {sign}" for sign in signs))


def _symptom(failure: Failure, step: StepResult | None) -> str:
    """What went wrong, without the parts that differ between flows with the same trouble."""
    if step and step.kind in ("assert", "wait") and failure.expected:
        # The message is the flow's own wording of the claim, and a model words what it saw anew each time.
        seen = "" if step.planner == "model" else failure.seen or ""
        manner = dict.fromkeys(re.findall(r"[a-z]+", _BYSTANDERS.sub("", _QUOTED.sub("", seen))))
        said = f"{failure.expected}\n{' '.join(manner)}"
    elif failure.message.endswith(" crashed") and (thrown := _THROWN.search(failure.log or "")):
        said = f"{failure.message}\n{thrown[1]} in {thrown[2]}"
    else:
        said = _root(failure.blame, failure.message)
    return clipped(said, 1000)
