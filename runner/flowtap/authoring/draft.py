"""A flow that is still being written. Each step runs in a session, and keeps its result and its recording."""

import itertools
import re
from collections.abc import Callable, Collection, Sequence

from flowtap.actions import AppAction, Described, PressKey, TypeText
from flowtap.authoring.draft_steps import DraftStep, actions_of, drafted, own_steps
from flowtap.authoring.passwords import Masks, passwords_in
from flowtap.device.registry import PLATFORMS
from flowtap.errors import FlowError
from flowtap.flow.model import Call, Flow, Position, Step, nested
from flowtap.recording.format import ActionRecording, Variant
from flowtap.recording.keys import Recordable, key_of
from flowtap.recording.store import RecordingStore, steps_by_file
from flowtap.results import Status, StepResult
from flowtap.session import Session
from flowtap.variables import placeholders

_SHORTEST_PASTED_SECRET = 6  # a shorter value is as likely to be an ordinary word


class Draft:
    def __init__(self, session: Session) -> None:
        self.session, self.project = session, session.project
        self.steps: list[DraftStep] = []
        self.closing: list[DraftStep] = []  # the tear-down of an opened flow
        self.masks = Masks()
        self._trail: list[DraftStep | None] = []  # what has acted on the device since a fresh start
        self._first_screen = ""  # the fingerprint of that start
        self._elsewhere: dict[tuple[Position, str], tuple[Variant, ...]] = {}  # for the steps of other files
        self.running: DraftStep | None = None
        self._set_up_on = ""  # the screen on which the set-up last ended
        self.on_progress: Callable[[], None] = lambda: None
        session.on_progress = self.progress

    def attach(self, session: Session) -> None:
        """Go on in another session."""
        self.session.close()
        self.session, session.on_progress = session, self.progress
        self.hide_passwords(self.all_steps)
        self._lend_to_other_files(session.flow, session.recordings)

    @property
    def all_steps(self) -> list[DraftStep]:
        return [*self.steps, *self.closing]

    def statuses(self) -> dict[DraftStep, Status]:
        """Each step's status in the flow as it now stands. A step that passed out of order counts as skipped."""
        statuses: dict[DraftStep, Status] = {}
        earlier: tuple[DraftStep, ...] = ()
        for each in self.all_steps:
            counts = each.preceded_by == earlier and (each.in_order or each.status != "passed")
            statuses[each] = each.status if counts else "skipped"
            earlier += () if each.left_no_trace else (each,)
        return statuses

    @property
    def is_blank(self) -> bool:
        """Whether no step so far could begin a flow."""
        return all(each.result and each.result.failure for each in self.steps)

    @property
    def opens_itself(self) -> bool:
        """Whether the flow's set-up opens the app, as a web flow's does, so that no step has to."""
        return PLATFORMS[self.session.flow.platform].must_open

    def concealed(self, text: str) -> str:
        """Turn secrets in a person's words back into variables, since a shell fills "${NAME}" in first."""
        variables = self.session.variables
        for name, value in self.project.environment.items():
            if len(value) >= _SHORTEST_PASTED_SECRET and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text):
                variables.secrets.conceal(name, value)
        for placeholder in placeholders(text):
            if placeholder.name in variables.given:
                variables.value(placeholder)  # from here on, the screen does not show it
        return variables.secrets.as_variables(text)

    def hide_passwords(self, steps: Sequence[DraftStep]) -> None:
        """Learn the passwords that these steps spell out, so that `shown` leaves them out."""
        for each in steps:
            self.concealed(each.text)
            moves = [move for one in each.variants if isinstance(one, ActionRecording) for move in one.moves]
            for step in each.steps:
                actions = [*actions_of(step), *(move.action for move in moves)]
                inputs = [TypeText(text, Described(name)) for name, text in getattr(step, "inputs", {}).items()]
                words = " ".join([getattr(step, "goal", ""), *(one.text for one in placeholders(each.text))])
                self.masks.add(passwords_in(words, [*actions, *inputs], self.session.variables.secrets))

    def shown(self, text: str) -> str:
        """A text as the page and the manager may see it."""
        return self.session.variables.secrets.redact(self.masks.masked(text))

    def parse(self, written: str | dict[str, str]) -> list[DraftStep]:
        return drafted(written, self.session.flow.path, self.project)

    def add(self, steps: Sequence[DraftStep]) -> bool:
        """Run steps at the end of the draft, up to the first that does not pass."""
        for each in steps:
            self.steps.append(each)
            if not self.run(each):
                return False
        return True

    def begin(self, first: DraftStep, *, afresh: bool) -> None:
        """Make a blank draft start as its replay will: with the project's set-up, and then in a known app."""
        if not self.is_blank:
            return
        if not (self.opens_itself and self._set_up_on and self._set_up_on == self.session.screen().fingerprint):
            self.set_up()
        start = self.session.screen().fingerprint
        self._first_screen = self._first_screen or start
        if afresh or start == self._first_screen:
            self.restarted()
        if not (self.opens_itself or _chooses_its_app(first.step)):
            app = self.session.screen().package
            # What cannot be launched, such as a dialog of the system, must not be stopped.
            if app and self.run(launch := self.parse({"launch": app})[0]):
                if afresh:
                    self.restarted()
                    self.add([*self.parse({"terminate": app}), launch])
                else:
                    self.steps.append(launch)

    def set_up(self) -> None:
        for step in self.session.flow.setup:
            if failure := self.session.run(step, "setup").failure:
                raise self.session.error or FlowError(failure.message)
        self._set_up_on = self.session.screen().fingerprint if self.opens_itself else ""

    def restarted(self) -> None:
        """Note that the app is where a replay begins."""
        self._trail.clear()

    def strayed(self) -> None:
        """Note that something other than the draft's steps has acted on the device."""
        self._trail.append(None)

    def run(self, each: DraftStep) -> bool:
        session = self.session
        each.before = (session.last_screen or session.screen()).fingerprint
        _lend(each, each.steps, session.recordings)
        self.running = each
        try:
            for step in each.steps:
                if isinstance(step, Call):
                    session.recordings.include(step.flow)
                    self._lend_to_other_files(step.flow, session.recordings)
                each.result = session.run(step)
                if each.status != "passed":
                    break
        finally:
            self.running = None
        self.ended(each)
        return each.status == "passed"

    def ended(self, each: DraftStep, *, keeping: bool = True) -> None:
        """Note where a step stood when it ran, and with `keeping` what it has recorded."""
        session, screen = self.session, self.session.last_screen
        each.after = screen.fingerprint if screen else ""
        each.preceded_by = self._before(each)
        each.in_order = self._trail == [other for other in each.preceded_by if other.acts]
        self._trail += [each] if each.acts and not each.left_no_trace else []
        if keeping:
            session.recordings.confirm()
            each.recorded = tuple(map(session.recordings.variants, nested(each.steps)))
            for flow in (session.flow, *(step.flow for step in each.steps if isinstance(step, Call))):
                self._elsewhere |= {key: session.recordings.variants(step) for key, step in self._others(flow).items()}
        if screen and (typed_into := screen.focused_field) and typed_into.node.password:
            actions = (action for step in each.steps for action in actions_of(step))
            self.masks.add([action.text for action in actions if isinstance(action, TypeText)][-1:])
        self.hide_passwords([each])
        self.on_progress()

    def shorten(self, start: int, kept: list[DraftStep]) -> None:
        """From `start` on, keep only the `kept` steps. The dropped ones are known to have changed nothing."""
        gone = [each for each in self.steps[start:] if each not in kept]
        self.steps[start:] = kept
        self._trail = [each for each in self._trail if each not in gone]
        for each in kept:
            each.preceded_by = self._before(each)

    def lend_recordings(self, flow: Flow, store: RecordingStore, but: Collection[DraftStep] = ()) -> None:
        """Give a store the recordings for a flow that has the draft's steps."""
        own = iter(own_steps(flow))
        for each in self.all_steps:
            steps = tuple(itertools.islice(own, len(each.steps)))
            if each not in but:
                _lend(each, steps, store)
        self._lend_to_other_files(flow, store)

    def progress(self, result: StepResult) -> None:
        if self.running:
            self.running.result = result
        self.on_progress()

    def _before(self, each: DraftStep) -> tuple[DraftStep, ...]:
        earlier = itertools.takewhile(
            lambda other: other is not each, self.all_steps if each in self.closing else self.steps
        )
        return tuple(other for other in earlier if not other.left_no_trace)

    def _others(self, flow: Flow) -> dict[tuple[Position, str], Recordable]:
        """The steps of the sub-flows and the project's set-up, whose recordings have lock files of their own."""
        own = set(
            map(id, nested([*(step for each in self.all_steps for step in each.steps), *own_steps(self.session.flow)]))
        )
        steps = itertools.chain(*steps_by_file(flow).values())
        return {(step.at, key_of(step)): step for step in steps if id(step) not in own}

    def _lend_to_other_files(self, flow: Flow, store: RecordingStore) -> None:
        for key, step in self._others(flow).items():
            if (variants := self._elsewhere.get(key)) and not store.variants(step):
                store.adopt(step, variants)


def _lend(each: DraftStep, steps: Sequence[Step], store: RecordingStore) -> None:
    steps = list(nested(steps))
    for step, variants in zip(steps, each.recorded or [()] * len(steps), strict=True):
        if isinstance(step, Recordable):
            store.adopt(step, variants)


def _chooses_its_app(step: Step) -> bool:
    return any(isinstance(each, AppAction) or each == PressKey("home") for each in actions_of(step)[:1])
