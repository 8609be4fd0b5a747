"""The planner that replays a recording."""

from collections.abc import Callable, Sequence

from flowtap.actions import Action, Launch, Ranked, ScrollUntil, Wait, action_text, locators_of, with_locators
from flowtap.errors import RecordingMiss
from flowtap.planning.effects import is_showing
from flowtap.planning.outcomes import Strictness, expected_of, trouble_with
from flowtap.planning.plan import History, Miss, Plan, Planner
from flowtap.planning.snapshot import Snapshot
from flowtap.recording.doubts import ADVICE, as_reason, is_listed, picked
from flowtap.recording.format import ActionRecording, Move
from flowtap.results import PlannerName
from flowtap.screen import Screen
from flowtap.screen.locators.binding import bound_to
from flowtap.screen.locators.target import Target
from flowtap.text.phrases import is_navigation, rank_in
from flowtap.variables import Variables


class ReplayPlanner:
    uses_model = False

    def __init__(
        self,
        name: PlannerName,
        variants: Sequence[ActionRecording],
        variables: Variables,
        *,
        rules: Planner | None = None,
        strictness: Callable[[ActionRecording], Strictness] = lambda variant: "any",
    ) -> None:
        """`strictness` says how far this run has to lead where a variant did."""
        self._name, self._variants, self._variables = name, variants, variables
        self._rules, self._strictness = rules, strictness

    def plan(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        screen, done = snapshot.screen, history.performed
        alive = [(each, at) for each in self._variants if (at := _position(each, history, screen)) is not None]
        if not alive:
            return None
        if done and (miss := trouble_with(done[-1], [self._strictness(each) for each, _ in alive])):
            return miss
        # Another device's or row's way may be shorter, and being through with that is not being done.
        if alive[0][1] == len(alive[0][0].moves) if done else any(self._idle(each, goal, screen) for each, _ in alive):
            return Plan(self._name, done=True)
        alive = [(each, at) for each, at in alive if at < len(each.moves)]
        moves = sorted((each.moves[at] for each, at in alive), key=lambda move: not self._is_at(move, screen))
        if not moves:
            return None
        # Rules take long to load, and have nothing to add where the target stands just as it did.
        is_plain = _stands_as_recorded(self._filled(moves[0].action, goal), goal, snapshot)
        by_rules = self._rules.plan(goal, snapshot, history) if self._rules and not is_plain else None
        named = by_rules.actions if isinstance(by_rules, Plan) else ()
        for move in moves:
            action = self._filled(move.action, goal)
            is_spelled = action in named and not locators_of(action)
            if miss := self._doubted(move, action, goal, snapshot, alive):
                return miss
            if is_spelled or (self._fits(move, action, snapshot) and not _is_overruled(action, named, snapshot)):
                expected = expected_of(move, alive, screen, self._strictness, self._variables)
                return Plan(self._name, (action,), recorded=move, expected=expected)
        # Scrolling would change what words such as "the first result" name.
        return self._miss(moves[0], goal, screen, may_scroll=not named)

    def _doubted(
        self, move: Move, action: Action, goal: str, snapshot: Snapshot, alive: Sequence[tuple[ActionRecording, int]]
    ) -> Miss | None:
        """A miss if a version 1 recording picks a list's row that the step does not name.

        Only the screen shows that.
        """
        if not all(each.trace for each, at in alive if each.moves[at] == move):
            return None
        found = (snapshot.resolve(action) or {}).get("target")
        what = found and picked(goal, action, is_listed(found.element))
        return Miss(RecordingMiss(f"{as_reason(what)}: {ADVICE}"), patient=False) if what else None

    def _filled(self, action: Action, goal: str) -> Action:
        filled = self._variables.fill(action)
        targets = {name: getattr(filled, name, None) for name in ("target", "to", "shows")}
        filled = with_locators(
            filled, {name: bound_to(goal, t) for name, t in targets.items() if isinstance(t, Target)}
        )
        in_words = isinstance(action, ScrollUntil) and not isinstance(action.shows, Target)
        return (
            with_locators(filled, {"shows": action.shows}) if isinstance(action, ScrollUntil) and in_words else filled
        )

    def _is_at(self, move: Move, screen: Screen) -> bool:
        return screen.is_at(self._variables.fill(move.at))

    def _idle(self, variant: ActionRecording, goal: str, screen: Screen) -> bool:
        """Whether the step again has nothing to do: on the very same screen, or if it is already at its goal."""
        if variant.moves:
            return False
        if is_navigation(goal) and variant.ends:
            return screen.is_at(self._variables.fill(variant.ends))
        return variant.look == screen.fingerprint and not (screen.opaque or screen.blank)

    def _fits(self, move: Move, action: Action, snapshot: Snapshot) -> bool:
        if isinstance(action, Launch | Wait):
            return True
        if any(isinstance(locator, Ranked) for locator in locators_of(action).values()):  # every list has a first item
            return self._is_at(move, snapshot.screen) and snapshot.resolve(action) is not None
        if locators_of(action):
            return snapshot.resolve(action) is not None
        sought = isinstance(action, ScrollUntil) and snapshot.find(action.shows)
        return bool(sought) or self._is_at(move, snapshot.screen)

    def _miss(self, move: Move, goal: str, screen: Screen, *, may_scroll: bool) -> Miss:
        action, here = self._filled(move.action, goal), str(screen.place())
        targets = locators_of(action).values()
        gone = next(
            (
                each
                for each in targets
                if not isinstance(each, Target) or not screen.find(each) or each.look or each.point
            ),
            None,
        )
        if gone is None:
            message = f"the recorded move, {action_text(action)}, does not fit here"
            return Miss(RecordingMiss(message, expected=str(self._variables.fill(move.at)), seen=here), move=move)
        closest = screen.closest(gone) if isinstance(gone, Target) else []
        error = RecordingMiss(
            f"the recorded {str(gone).removeprefix('the ')} is gone",
            expected=str(gone),
            seen=here,
            candidates=[str(candidate) for candidate in closest],
            blame="recording" if any(candidate.close for candidate in closest) else "changed",
        )
        scrolls = may_scroll and self._is_at(move, screen) and any(each.node.scrollable for each in screen.elements)
        scrolls = scrolls or (isinstance(gone, Target) and screen.unobstructed().find(gone) is not None)
        return Miss(error, move=move, maybe_hidden=gone if scrolls and isinstance(gone, Target) else None)


def _position(variant: ActionRecording, history: History, screen: Screen) -> int | None:
    """The index of the variant's next move, or None if the step has gone another way."""
    moves, at = variant.moves, 0
    for past in history.performed:
        made = past.plan.recorded
        while made and at < len(moves) and moves[at].optional and moves[at] != made:
            at += 1
        if made is None or at == len(moves) or moves[at].action != made.action:
            return None
        at += 1
    while at < len(moves) and moves[at].optional and not any(is_showing(part, screen) for part in moves[at].parts):
        at += 1
    return at


def _stands_as_recorded(action: Action, goal: str, snapshot: Snapshot) -> bool:
    target, found = locators_of(action).get("target"), (snapshot.resolve(action) or {}).get("target")
    if not (found and found.element):
        return False
    if isinstance(target, Target):
        return snapshot.screen.is_unchanged(found.element, target) and rank_in(goal) is None
    return isinstance(target, Ranked)


def _is_overruled(action: Action, named: Sequence[Action], snapshot: Snapshot) -> bool:
    """Whether the step's own words plainly name another element today, such as a new first row."""
    return [type(each) for each in named] == [type(action)] and snapshot.resolve(named[0]) != snapshot.resolve(action)
