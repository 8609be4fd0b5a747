"""The planner that runs a program. It works out each move from today's screen, and replays it like any other."""

import re
from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import count
from typing import TypeVar

from msgspec.structs import replace as changed

from flowtap.actions import Direction, InRow, Scroll, Tap, locators_of, with_locators
from flowtap.assertions.evidence import Listing
from flowtap.errors import CouldNotTell, RecordingMiss, StepFailed
from flowtap.expressions import names_in
from flowtap.planning.outcomes import Strictness
from flowtap.planning.plan import History, ListReader, Miss, Plan
from flowtap.planning.programs import NoFit, lists
from flowtap.planning.programs.calendars import find_day
from flowtap.planning.programs.values import Item, Values
from flowtap.planning.replay import ReplayPlanner
from flowtap.planning.snapshot import Snapshot
from flowtap.queries.evaluate import text_at
from flowtap.queries.extractor import QueryMiss
from flowtap.queries.page import Page, area_to_walk
from flowtap.recording import format as stored
from flowtap.recording.format import ActionRecording, Choose, Instruction, Move, ProgramRecording
from flowtap.results import PlannerName
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.locators.target import Place
from flowtap.screen.rows import Row, runs_sideways
from flowtap.screen.tree import Element
from flowtap.text.values import folded
from flowtap.variables import Variables, escaped, map_texts, texts_in

T = TypeVar("T")
Steps = Generator[Plan | Miss, None, T]  # each plan or miss is handed to the loop, which comes back with a new screen

MOST_TURNS = 100  # of one loop
_CHOSEN = {"checked", "selected"}
_DIRECTIONS: tuple[tuple[Direction, Direction], ...] = (("up", "down"), ("left", "right"))


@dataclass
class _Chosen:
    items: stored.Items
    known: list[Row]  # all the list's items, as they were read
    row: Row
    ref: str = ""  # the platform's own name for the row, once it has been found


class ProgramPlanner:
    uses_model = False

    def __init__(
        self,
        name: PlannerName,
        program: ProgramRecording,
        variables: Variables,
        of_step: Collection[str],
        read_list: ListReader,
        strictness: Strictness = "any",
    ) -> None:
        self._name, self._program, self._variables = name, program, variables
        self._read_list, self._strictness = read_list, strictness
        self._values = Values(variables, of_step)
        self._readers: dict[str, Callable[[], Steps[None]]] = {}  # how to read each value again
        self._chosen: dict[str, _Chosen] = {}
        self._steps = self._whole()

    def plan(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        self._goal, self._snapshot, self._history = goal, snapshot, history
        return next(self._steps)

    def whole_list(self, choose: Choose) -> list[Row]:
        """The list's rows. A choice of the first few reads no further than it must, since a feed has no end."""
        screen, items = self._snapshot.screen, choose.items

        def enough(so_far: Listing) -> bool:
            with suppress(NoFit):  # the last row may be cut off, so one more is read than is needed
                found = lists.values_of(items, lists.rows_in(items, Page(screen, so_far)))
                needed = self._values.count(choose.skip or "0") + self._values.count(choose.take)
                return len(self._values.ranked(choose, found)) > needed
            return False

        uses_all = any(re.search(rf"\b{choose.name}s\b", text) for text in texts_in(self._program.program))
        is_by_place = choose.take and not (choose.least or choose.greatest or uses_all)
        rows = lists.rows_in(items, Page(screen))
        area = rows[0].container and area_to_walk(screen, rows[0].container)
        if not area:
            return rows
        return lists.rows_in(items, Page(screen, self._read_list(screen, area, enough if is_by_place else None)))

    def turn_of(self, row: Row, known: Sequence[Row]) -> int:
        """The row's rank among rows that fit equally well. The lowest is chosen first."""
        return 0

    def _whole(self) -> Steps[None]:
        try:
            self._values.named = self._variables.fill(self._program.inputs)
            yield from self._run(self._program.program, self._program.ends)
            last: Plan | Miss = Plan(self._name, done=True)
        except NoFit as trouble:
            last = Miss(self._error(trouble), patient=False)
        while True:
            yield last

    def _run(self, program: Sequence[Instruction], ends: Place | None = None) -> Steps[None]:
        """`ends` is the screen that the last instruction must lead to."""
        for number, each in enumerate(program, 1):
            then = ends if number == len(program) else None
            match each:
                case stored.Perform():
                    yield from self._perform(each, then)
                case stored.Read():
                    self._readers[each.name] = partial(self._read, each)
                    yield from self._read(each)
                    yield self._remark(f"{each.name} is {quoted(self._values.named[each.name], 80)}")
                case stored.Choose():
                    yield from self._choose(each, then if each.take == "1" else None)
                case stored.Repeat():
                    yield from self._repeat(each)
                case stored.Adjust():
                    yield from self._adjust(each)
                case stored.PickDate():
                    yield from self._pick_date(each)
                case stored.Require():
                    yield self._remark((yield from self._patiently(partial(self._required, each))))

    def _perform(self, move: Move, ends: Place | None = None, element: Element | None = None) -> Steps[None]:
        """Make one move. `element`, which is on the present screen, takes the place of its target."""
        start = len(self._history.performed)
        while True:
            if len(self._history.performed) == start:
                found = {"target": element} if element else {}
                for field, locator in locators_of(move.action).items():
                    if isinstance(locator, InRow) and not element:
                        found[field] = yield from self._in_row(locator)
                start = len(self._history.performed)  # it may have scrolled
                targets = {field: map_texts(self._snapshot.locator_for(each), escaped) for field, each in found.items()}
                made, then = self._values.written_into((move, ends))
                if (chosen := found.get("target")) and chosen.role in ("radio", "tab") and chosen.states & _CHOSEN:
                    made = changed(made, changes=None, parts=())  # today's answer is the one that is selected
                if found and any(lists.has_twin(each.row, each.known) for each in self._chosen.values()):
                    made = changed(made, parts=())  # a change in one twin cannot be told from one in the other
                variant = ActionRecording((changed(made, action=with_locators(made.action, targets)),), then)
            replay = ReplayPlanner(self._name, [variant], self._variables, strictness=lambda _: self._strictness)
            answer = replay.plan(self._goal, self._snapshot, History(self._history.performed[start:]))
            if answer is None or (isinstance(answer, Plan) and answer.done):
                return
            if isinstance(answer, Plan):
                answer = replace(answer, expected=tuple(replace(each, chosen_by_data=True) for each in answer.expected))
            yield answer
            if element and len(self._history.performed) == start:
                return  # the screen changed first, so the caller has to look again

    def _read(self, read: stored.Read) -> Steps[None]:
        def text() -> str:
            try:
                return text_at(self._variables.fill(read.text), Page(self._snapshot.screen), ())
            except QueryMiss as miss:
                raise NoFit(f"{read.name} cannot be read: {miss}") from None

        self._values.named[read.name] = yield from self._patiently(text)

    def _choose(self, choose: Choose, ends: Place | None) -> Steps[None]:
        done: list[Row] = []
        while True:
            chosen, known = yield from self._select(choose)
            if left := [row for row, _ in chosen if any(lists.may_be(row, old, [old]) for old in done)]:
                raise NoFit(f"{lists.named(left[0])} is still in the list, which rows left when the step was recorded")
            if len(done) + len(chosen) > MOST_TURNS and choose.each:
                raise NoFit(f"more than {MOST_TURNS} rows are chosen")
            for row, values in chosen:
                self._values.named[choose.name] = values
                self._chosen[choose.name] = _Chosen(choose.items, known, row)
                self._readers[choose.name] = partial(self._read_row if choose.each else self._reselect, choose)
                yield from self._run(choose.each, ends)
            # A list that loses its rows may take in more from a further page.
            if not (choose.drains and chosen and self._shows(choose.items)):
                return
            done += [row for row, _ in chosen]

    def _select(self, choose: Choose) -> Steps[tuple[list[Item], list[Row]]]:
        """The chosen items, and all the list's items."""
        if not (yield from self._patiently(partial(self._has_items, choose))):
            rows = []
        else:
            try:
                rows = self.whole_list(choose)
            except CouldNotTell as error:
                if type(error) is not CouldNotTell:
                    raise
                raise NoFit(str(error)) from None
        items = lists.values_of(choose.items, rows)
        known = [row for row, _ in items]
        ranked = self._values.ranked(choose, items)
        if choose.least or choose.greatest:
            keys = [key for key, _ in ranked]
            ranked.sort(key=lambda pair: (keys.index(pair[0]), self.turn_of(pair[1][0], known)))
        self._values.named[f"{choose.name}s"] = [values for _, (_, values) in ranked]
        self._readers[f"{choose.name}s"] = partial(self._reselect, choose)
        skip = self._values.count(choose.skip or "0")
        take = self._values.count(choose.take) if choose.take else max(0, len(ranked) - skip)
        chosen = [item for _, item in ranked[skip : skip + take]]
        if len(chosen) < take:
            raise NoFit(f"the step needs {skip + take} of the list's rows, and {len(ranked)} of {len(items)} fit")
        names = ", ".join(lists.named(row) for row, _ in chosen[:5]) + ", …" * (len(chosen) > 5)
        yield self._remark(f"of {len(items)} rows read, {choose.rule} gives {names or 'none'}")
        return sorted(chosen, key=lambda item: self.turn_of(item[0], known)), known

    def _reselect(self, choose: Choose) -> Steps[None]:
        chosen, _ = yield from self._select(choose)
        self._values.named |= {choose.name: chosen[-1][1]} if chosen else {}

    def _has_items(self, choose: Choose) -> bool:
        screen, items = self._snapshot.screen, choose.items
        if choose.empty and not self._shows(items) and not screen.busy:
            shown = {folded(element.label) for element in screen.elements}
            if all(folded(text) in shown for text in choose.empty):
                return False
        lists.rows_in(items, Page(screen))
        # Rows with no ids and no headers are built alike on many screens.
        has_names = any(name.startswith("#") for name in (items.container, *items.cells))
        if screen.busy or not (has_names or screen.is_at(self._variables.fill(self._values.written_into(choose.at)))):
            raise NoFit("the list is still loading" if screen.busy else f"the list was recorded on the {choose.at}")
        return True

    def _shows(self, items: stored.Items) -> bool:
        try:
            return bool(lists.rows_in(items, Page(self._snapshot.screen)))
        except NoFit:
            return False

    def _in_row(self, control: InRow) -> Steps[Element]:
        while True:
            row = yield from self._row(control.row)
            try:
                return lists.control_in(control, row)
            except NoFit as trouble:
                yield Miss(self._error(trouble))

    def _read_row(self, choose: Choose) -> Steps[None]:
        row = yield from self._row(choose.name)
        self._values.named[choose.name] = self._values.named[choose.name] | lists.columns_of(choose.items, row)

    def _row(self, name: str) -> Steps[Row]:
        """The chosen row on the present screen, which is scrolled to if need be."""
        if (chosen := self._chosen.get(name)) is None:
            raise NoFit(f"no row has been chosen as {name}")
        ended: set[bool] = set()  # the directions in which the list goes no further
        for _ in range(4 * MOST_TURNS):
            rows = yield from self._patiently(lambda: lists.rows_in(chosen.items, Page(self._snapshot.screen)))
            rows = [row for row in rows if lists.is_item(chosen.items, row)]
            area = None if rows[0].node.exposure else area_to_walk(self._snapshot.screen, rows[0].container)
            area = area if rows[0].container else None
            kept = [r for r in rows if chosen.ref and r.node.ref == chosen.ref and lists.may_be(r, chosen.row, [])]
            if found := kept[0] if kept else lists.same_row(chosen.row, chosen.known, rows, is_whole=not area):
                chosen.ref = found.node.ref
                return found
            if area is None or len(ended) == 2:
                yield Miss(self._error(NoFit(f"the chosen row, {lists.named(chosen.row)}, is gone")))
                continue
            before = chosen.known[: chosen.known.index(chosen.row)]
            is_ahead = any(lists.may_be(rows[0], old, chosen.known) for old in before)
            forward = not next(iter(ended)) if ended else is_ahead
            sideways = runs_sideways(area.node)
            length = area.bounds[2 + (not sideways)] - area.bounds[not sideways]
            scroll = Scroll(_DIRECTIONS[sideways][forward], self._snapshot.locator_for(area), length // 2)
            was = self._snapshot.screen.fingerprint
            yield Plan(self._name, (scroll,))
            ended |= {forward} if self._snapshot.screen.fingerprint == was else set()
        raise NoFit(f"the chosen row, {lists.named(chosen.row)}, was not reached")

    def _repeat(self, repeat: stored.Repeat) -> Steps[None]:
        times = self._values.count(repeat.times) if repeat.times else None
        if times is not None and times > MOST_TURNS:
            raise NoFit(f"`{repeat.times}` is {times}, and a loop has at most {MOST_TURNS} turns")
        for turn in count():
            yield from self._refresh(repeat.until)
            if turn == times or (repeat.until and self._values.truth(repeat.until)):
                return
            if turn == MOST_TURNS:
                error = StepFailed(f"`{repeat.until}` still does not hold after {MOST_TURNS} turns")
                yield Miss(error, patient=False, final=True)
            yield from self._run(repeat.each)

    def _adjust(self, adjust: stored.Adjust) -> Steps[None]:
        wanted, last = self._values.number(adjust.to), None
        for _ in range(MOST_TURNS):
            yield from self._refresh(adjust.value)
            while (gap := wanted - self._values.number(adjust.value)) == last:
                yield Miss(StepFailed(f"{adjust.value} stays at {wanted - gap}, and should reach {wanted}"), final=True)
                yield from self._refresh(adjust.value)
            if not gap:
                yield self._remark(f"{adjust.value} is {wanted}")
                return
            if (last is not None and not 0 < gap / last < 1) or not (move := adjust.up if gap > 0 else adjust.down):
                raise NoFit(f"{adjust.value} is {wanted - gap}, and the recorded controls do not bring it to {wanted}")
            last = gap
            yield from self._perform(move)
        raise NoFit(f"{adjust.value} is not {wanted} after {MOST_TURNS} taps")

    def _pick_date(self, pick: stored.PickDate) -> Steps[None]:
        wanted, seen = self._values.day(pick.date), set[date]()
        yield self._remark(f"{pick.date} is {wanted}")
        while len(seen) < MOST_TURNS:
            yield from self._refresh(pick.month)
            try:
                month = self._values.day(pick.month) if pick.month else None
                found, page = find_day(pick, wanted, month, self._snapshot.screen, self._values.today)
                if isinstance(found, str) and page in seen:
                    raise NoFit(f"the calendar does not turn to {wanted}")
            except NoFit as trouble:
                yield Miss(self._error(trouble))
                continue
            start = len(self._history.performed)
            if isinstance(found, Element):
                is_chosen = bool(found.states & _CHOSEN)
                tap = Move(Tap(InRow("", found.role)), pick.at, None if is_chosen else "content")
                yield from self._perform(tap, element=found)
                if len(self._history.performed) > start:
                    return
            elif turn := pick.previous if found == "previous" else pick.next:
                yield from self._perform(Move(Tap(turn), pick.at, "content"))
                seen.add(page)
            else:
                raise NoFit(f"{wanted} is on the calendar's {found} page, and no way there was recorded")
        raise NoFit(f"{wanted} is more than {MOST_TURNS} pages away")

    def _required(self, require: stored.Require) -> str:
        if require.target is None:
            if not self._values.truth(require.test):
                raise NoFit(f"the step relies on `{require.test}`, which is not so")
            return f"`{require.test}` holds"
        target, value = self._variables.fill(self._values.written_into((require.target, require.value)))
        element = self._snapshot.screen.find(target)
        is_on = element and bool(element.states & _CHOSEN)
        if element is None or is_on != require.on or (value is not None and element.value != value):
            state = " on" * require.on + ("" if value is None else f" with {quoted(value, 60)}")
            raise NoFit(f"the step relies on the {target}{state}, as it was when recorded, and that is not so")
        return f"{name_of(element)} is already as the step wants it"

    def _refresh(self, source: str) -> Steps[None]:
        for name in names_in(source) if source else ():
            if name in self._readers:
                yield from self._readers[name]()

    def _patiently(self, look: Callable[[], T]) -> Steps[T]:
        while True:
            try:
                return look()
            except NoFit as trouble:
                yield Miss(self._error(trouble))

    def _remark(self, what: str) -> Plan:
        """A plan with no action. It goes in the report, and the loop comes back with a fresh reading."""
        return Plan(self._name, thought=what)

    def _error(self, trouble: NoFit) -> RecordingMiss:
        return RecordingMiss(str(trouble), seen=str(self._snapshot.screen.place()))
