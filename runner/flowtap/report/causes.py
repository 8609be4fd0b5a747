"""Failures grouped by cause, so that forty red flows read as three things to fix.

Each failure has signs, and those with a sign in common make one group. A sign names the screen, unless it points away
from it: to an exception, a device or a model, or to the action that should have brought an item there.
"""

import re
import sys
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence

import msgspec

from flowtap.errors import Blame
from flowtap.formatting import clipped
from flowtap.results import ActionResult, Failure, FlowResult, Picture, Status, StepResult, worst
from flowtap.text.values import folded
from flowtap.text.words import is_name

# Who must act, and what they can do.
ACTORS: dict[Blame, tuple[str, str]] = {
    "app": ("The app", "It did not do what the flow says."),
    "changed": (
        "The app changed: a bug or a redesign",
        "What the flow needs is gone. After a redesign, run flowtap review.",
    ),
    "recording": ("A stale recording", "Run the flow with a model in --mode auto, and review the lock file."),
    "flow": ("The flow", "Fix the flow or its settings."),
    "device": ("The device", "Fix the device and run again. This says nothing about the app."),
    "model": ("The model", "Set or fix the model and run again. This says nothing about the app."),
}

_ON_A_SCREEN = ("app", "changed", "recording")
_QUOTED = re.compile(r"\"(?:\\.|[^\"\\])*\"|“[^”]*”|「[^」]*」|(?<!\w)'[^']*'(?!\w)")
_NUMBER = re.compile(r"\w*\d(?:[\w.,:-]*\w)?", re.ASCII)  # also ids, times and serials
_BYSTANDERS = re.compile(r" among .*|and \d+ more|; the nearest is .*")  # whatever else happened to be on the screen
_THROWN = re.compile(r"(?:[\w$]+\.)*(([\w$]+(?:Exception|Error))\b.*)\n.*?\bat ([\w.$<>]+)")


class FlowFailure(msgspec.Struct, frozen=True):
    """One failure of one flow, cut down to what a list of them shows."""

    flow: str  # its id
    status: Status
    blame: Blame
    message: str
    expected: str | None
    seen: str | None
    screen: str
    error: str
    step_title: str
    exception: str  # of a crash
    file: str
    line: int
    attempt: int  # from 1
    step: int | None  # from 1; None outside any step
    picture: Picture | None
    suspect: str  # the action that should have brought the item that is missing
    trail: tuple[str, ...]  # the actions that led here
    signs: tuple[str, ...]

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" + ("" if self.flow == self.file else f" in {self.flow}")

    @property
    def details(self) -> list[tuple[str, str]]:
        """Labels and texts that say what went wrong where."""
        crash = [("step", self.step_title), ("thrown", self.exception)] if self.exception or not self.expected else []
        rows = [("on", self.screen), *crash, ("expected", self.expected), ("seen", self.seen), ("error", self.error)]
        return [(label, text) for label, text in rows if text]


class Symptom(msgspec.Struct, frozen=True):
    """The failures of a group that happened on one screen."""

    message: str
    problems: list[FlowFailure]


class Cause(msgspec.Struct, frozen=True):
    status: Status
    actor: str
    advice: str
    known: bool  # else the failures only look alike
    clue: str
    symptoms: list[Symptom]

    @property
    def problems(self) -> list[FlowFailure]:
        return [problem for symptom in self.symptoms for problem in symptom.problems]

    @property
    def flows(self) -> list[str]:
        return list(dict.fromkeys(problem.flow for problem in self.problems))


def problems_of(flow: FlowResult, number: int) -> list[FlowFailure]:
    """The failures of one attempt, which is counted from 1. An interruption is none."""
    attempt = flow.attempts[number - 1]
    found = [_problem(flow, number, step.failure, at) for at, step in enumerate(attempt.steps, 1) if step.failure]
    if attempt.failure:
        found.append(_problem(flow, number, attempt.failure, None))
    return [problem for problem in found if problem.status != "interrupted"]


def trail_of(steps: Iterable[StepResult]) -> tuple[str, ...]:
    """The steps' actions, worded so that flows which use the same control have them in common."""
    return tuple(sys.intern(action.control or action.text) for step in steps for action in step.actions)


def grouped(problems: Iterable[FlowFailure], harmless: Collection[str] = ()) -> list[Cause]:
    """Group failures, the app's first and then the largest. `harmless` are the actions of the flows that passed."""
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
    causes = (_cause(group, harmless) for group in groups.values())
    return sorted(causes, key=lambda cause: (cause.status != "failed", -len(cause.flows)))


def _cause(problems: list[FlowFailure], harmless: Collection[str]) -> Cause:
    problems = sorted(problems, key=lambda problem: problem.blame != "app")
    first = problems[0]
    by_screen: dict[str, list[FlowFailure]] = {}
    for problem in problems:
        by_screen.setdefault(problem.screen, []).append(problem)
    symptoms = [Symptom(_message(alike), alike) for alike in by_screen.values()]
    known = first.blame not in _ON_A_SCREEN or bool(first.exception)
    clue = "" if known else _clue(problems, harmless)
    return Cause(worst(problem.status for problem in problems), *ACTORS[first.blame], known, clue, symptoms)


def _message(problems: Sequence[FlowFailure]) -> str:
    first = problems[0]
    return (
        first.message if all(each.message == first.message for each in problems) else _root(first.blame, first.message)
    )


def _clue(problems: Sequence[FlowFailure], harmless: Collection[str]) -> str:
    """A sentence that names the action which these failures point to, if they are in several flows."""
    if len({problem.flow for problem in problems}) < 2:
        return ""
    if suspect := next((problem.suspect for problem in problems if problem.suspect), None):
        return f"An item is missing after: {suspect}"
    shared = [action for action in problems[0].trail if all(action in problem.trail for problem in problems)]
    only_theirs = [action for action in shared if harmless and action not in harmless]
    return f"The last action that all of these take, and no passing flow does: {only_theirs[-1]}" if only_theirs else ""


def _root(blame: Blame, message: str) -> str:
    """The part of a message that gives its cause. For a model's trouble, that is the last part."""
    return message.rpartition("; ")[2] if blame == "model" else message


def _problem(flow: FlowResult, number: int, failure: Failure, position: int | None) -> FlowFailure:
    attempt = flow.attempts[number - 1]
    steps = attempt.steps[:position]
    step = steps[-1] if position else None
    on_screen = failure.blame in _ON_A_SCREEN
    thrown = _THROWN.search(failure.log or "") if failure.message.endswith(" crashed") else None
    actions = [action for each in steps for action in each.actions]
    # An error on the screen is reason enough for anything to be missing.
    suspects = _suspects(failure, actions) if failure.blame in ("app", "changed") and not failure.error else {}
    if thrown:
        signs = [f"{failure.message}: {thrown[2]} in {thrown[3]}"]
    else:
        found = [*_facts(failure, suspects, actions[-1:])] if on_screen else []
        found += _wordings(flow, failure, step)
        where = f"{failure.screen} {_NUMBER.sub('0', failure.error)}" if on_screen else ""
        signs = [*(f"after {action}" for action in suspects.values()), *(f"{where}: {sign}" for sign in found)]
    kind = "app" if failure.blame == "changed" else failure.blame
    return FlowFailure(
        flow=flow.id,
        status=step.status if step else attempt.status,
        blame=failure.blame,
        message=clipped(failure.message, 500),
        expected=failure.expected and clipped(failure.expected),
        seen=failure.seen and clipped(failure.seen),
        screen=failure.screen if on_screen else "",
        error=clipped(failure.error) if on_screen else "",
        step_title=clipped(step.title) if step and on_screen else "",
        exception=clipped(f"{thrown[1].strip()} (in {thrown[3]})") if thrown else "",
        file=step.file if step else flow.file,
        line=step.line if step else 1,
        attempt=number,
        step=position,
        picture=step.after if step else None,
        suspect=next(iter(suspects.values()), ""),
        trail=trail_of(steps),
        signs=tuple(dict.fromkeys(f"{kind} {sign}" for sign in signs)),
    )


def _suspects(failure: Failure, actions: Sequence[ActionResult]) -> dict[str, str]:
    """For each missing item that the flow had acted on, the last action that should have decided where it is."""
    on_items, opened = [], ""
    for action in actions:
        item = action.item or opened  # a page that an item has opened is about that item
        opened = action.item if action.effect == "screen" else opened
        if item:
            on_items.append((folded(item), action))
    suspects = {}
    for text in failure.lacking:
        own = [action for item, action in on_items if item == folded(text)]
        # What was done to its neighbours on this screen may have hit it instead.
        changes = [a for item, a in on_items if a.effect != "screen" and (a in own or a.screen == failure.screen)]
        if own:
            suspects[text] = (changes or own)[-1].control or own[-1].text
    return suspects


def _facts(failure: Failure, traced: Collection[str], last: Sequence[ActionResult]) -> Iterator[str]:
    """The signs in what the failure's screen shows and lacks."""
    if failure.subject:
        yield f"wrong {failure.subject}"
    # An element that was found with another number says more than that number does.
    lacking = [text for text in failure.lacking if is_name(text) or not failure.subject]
    yield from (f"no {folded(text)}" for text in lacking if text not in traced)
    if failure.error and lacking:
        yield "reached by " + "".join(action.control or action.text for action in last)


def _wordings(flow: FlowResult, failure: Failure, step: StepResult | None) -> Iterator[str]:
    """The signs in how the failure is worded. Quoted text is the app's, so it counts as it is."""
    said = _symptom(failure, step)

    def outside_quotes(pattern: str, stand_in: str, text: str) -> str:
        return re.sub(rf"({_QUOTED.pattern})|{pattern}", lambda found: found[1] or stand_in, text)

    own_names = "|".join(re.escape(name) for name in (flow.file, flow.id, flow.name) if name)
    for text in (said, outside_quotes(rf"(?<!\w)(?:{own_names})(?!\w)", "*", said)):
        yield outside_quotes(f"(?a:{_NUMBER.pattern})", "0", text).casefold()
    if step:  # the rows of a table, or the callers of a sub-flow
        yield f"{step.file}:{step.line} " + _NUMBER.sub("0", _QUOTED.sub('""', said.replace(step.title, "*")))
    if step and step.needs_model and failure.blame == "model":
        yield "is needed"


def _symptom(failure: Failure, step: StepResult | None) -> str:
    """What went wrong, without the parts that differ between flows with the same trouble."""
    if step and step.kind in ("assert", "wait") and failure.expected:
        # The message is the flow's own wording of the claim, and a model words what it saw anew each time.
        seen = "" if step.planner == "model" else failure.seen or ""
        manner = dict.fromkeys(re.findall(r"[a-z]+", _BYSTANDERS.sub("", _QUOTED.sub("", seen))))
        return clipped(f"{failure.expected}\n{' '.join(manner)}", 1000)
    return clipped(_root(failure.blame, failure.message), 1000)
