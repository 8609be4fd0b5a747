"""A model's account of a step into a program. It names actions and lines; every stored description is made here."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from flowtap import expressions
from flowtap.actions import Hover, InRow, Locator, ScrollUntil, SetValue, Tap, TypeText, locators_of, with_locators
from flowtap.errors import FlowError
from flowtap.llm import BadReply
from flowtap.llm.replies import BOOLEAN, INTEGER, TEXT, Schema, choice, listing, record
from flowtap.planning.effects import is_passing
from flowtap.planning.programs import NoFit, lists
from flowtap.planning.programs.trace import Stage
from flowtap.planning.recorder import moves_of, templated
from flowtap.queries.extractor import QueryMiss, Single
from flowtap.queries.learner import Answer, learn
from flowtap.queries.page import Page
from flowtap.recording import format as stored
from flowtap.recording.format import Instruction, Move, Perform, ProgramRecording
from flowtap.screen import Screen
from flowtap.screen.element_text import name_of
from flowtap.screen.locators.selector import Selector
from flowtap.screen.locators.target import Target
from flowtap.screen.rows import Cell, Row
from flowtap.screen.tree import TOGGLES, Element
from flowtap.screen.view import View
from flowtap.text.values import folded, words
from flowtap.text.words import is_name
from flowtap.variables import Fields, Variables, escaped, map_literals, map_texts, placeholders, template_of

_NAME = re.compile(r"[a-z][a-z0-9_]{0,30}")
_DEEPEST = 4
_MOST_IN_AN_EMPTY_STATE = 3


def _op(name: str, /, **fields: Schema) -> Schema:
    return record(op=choice(name), **fields, **({} if name == "end" else {"words": TEXT}))


_COLUMNS = listing(record(name=TEXT, line=INTEGER, text=TEXT))
_OPS = (
    _op("do", action=INTEGER, text=TEXT),
    _op("read", name=TEXT, screen=INTEGER, line=INTEGER, text=TEXT),
    _op(
        "choose",
        name=TEXT,
        screen=INTEGER,
        count=INTEGER,
        columns=_COLUMNS,
        where=TEXT,
        order=TEXT,
        descending=BOOLEAN,
        skip=TEXT,
        take=TEXT,
    ),
    _op("repeat", times=TEXT, until=TEXT),
    _op("end"),
    _op("adjust", value=TEXT, to=TEXT, screen=INTEGER, up=INTEGER, down=INTEGER),
    _op("date", date=TEXT, screen=INTEGER, format=TEXT, locale=TEXT, month=TEXT, previous=INTEGER, next=INTEGER),
    _op("require", screen=INTEGER, line=INTEGER, test=TEXT),
)
SCHEMA = record(why=TEXT, cannot=TEXT, program=listing({"anyOf": list(_OPS)}))


@dataclass(frozen=True)
class Shown:
    """What the request showed."""

    goal: str
    stages: Sequence[Stage]
    screens: Sequence[tuple[Screen, View]]  # numbered from 1
    values: Mapping[str, str]  # of the step's placeholders

    @property
    def inputs(self) -> dict[str, str]:
        """The step's placeholders, by the names that expressions know them by."""
        return {f"v{number}": placeholder for number, placeholder in enumerate(self.values, 1)}


@dataclass
class _Open:
    block: stored.Choose | stored.Repeat | None
    body: list[Instruction] = field(default_factory=list)


class ProgramReader:
    def __init__(self, shown: Shown, variables: Variables) -> None:
        self._shown, self._variables = shown, variables
        self._values = dict(shown.values)  # and the chosen rows' names, where later screens repeat them
        self._names, self._used = set(shown.inputs), set[str]()
        self._open = [_Open(None)]
        self._next_action: int | None = None  # after the instruction that is being read

    def read(self, reply: Any) -> ProgramRecording:
        """Raises BadReply."""
        if missing := _unaccounted(self._shown.goal, [op.get("words", "") for op in reply["program"]]):
            raise BadReply(f"no instruction's words account for this part of the goal: {missing}")
        for number, op in enumerate(reply["program"], 1):
            self._next_action = next((int(o["action"]) for o in reply["program"][number:] if o["op"] == "do"), None)
            with _blaming(number):
                made = getattr(self, f"_{op['op']}")(op)
                self._open[-1].body += made or []
        while self._open[1:]:
            self._end({})
        if not self._open[0].body:
            raise BadReply("the program is empty; say why in cannot")
        end = self._shown.stages[-1].screen
        inputs = {name: placeholder for name, placeholder in self._shown.inputs.items() if name in self._used}
        ends = None if is_passing(end) else templated(end.place(), self._values)
        return ProgramRecording(tuple(self._open[0].body), inputs, ends)

    def _do(self, op: Any) -> list[Instruction]:
        stages = self._shown.stages
        if not 0 < op["action"] < len(stages):
            raise NoFit(f"there is no action {op['action']}")
        stage = stages[int(op["action"]) - 1]
        assert stage.past is not None
        bound = {
            name: locator
            for name, found in stage.past.located.items()
            if found.element and (locator := self._in_row(found.element, stage.screen, outermost=name == "to"))
        }
        scrolls = [] if bound or op["text"] else [each for each in stage.scrolls if each.plan.planner == "model"]
        *before, move = moves_of(self._shown.goal, [*scrolls, stage.past], self._values, self._variables, ranks=False)
        action = with_locators(move.action, bound)
        if isinstance(action, TypeText) and not bound and stage.types_in_unnamed_focus:
            action = replace(action, target=None)  # only its neighbours would describe it, and they may be data
        if op["text"] and isinstance(action, TypeText):
            action = replace(action, text=self._template(op["text"]))
        elif op["text"] and isinstance(action, SetValue):
            action = replace(action, value=self._template(op["text"]))
        elif op["text"] and isinstance(target := locators_of(action).get("target"), Target):
            label = Target(target.role, (self._template(op["text"]),), target.id, exact=("texts",))
            action = with_locators(action, {"target": label})
        # What changed beside a chosen item may be that item's own wording.
        parts = tuple(part for part in move.parts if part.what != "element" or part.id or move.optional)
        # In a loop, one turn may leave the list empty, and so looking like another screen, where the next does not.
        following = stages[int(op["action"])].screens[0].place()
        here, is_loop = stage.screen.place(), any(getattr(each.block, "take", "") != "1" for each in self._open[1:])
        stays = is_loop and move.changes == "screen" and (following.title, following.route) == (here.title, here.route)
        move = replace(move, action=action, parts=parts, changes="content" if stays else move.changes)
        if isinstance(action, Hover):  # the next row may have moved under the pointer
            move = replace(move, parts=(), changes=None)
        return [_performed(each) for each in (*before, move) if each is move or isinstance(each.action, ScrollUntil)]

    def _read(self, op: Any) -> list[Instruction]:
        screen, element = self._line(op["screen"], op["line"])
        text = _cell_of(element, op["text"], Row(element.node, (element,))).text
        try:
            source = learn(self._shown.goal, Answer(text, cited=(element,)), Page(screen), None).source
        except QueryMiss as miss:
            raise NoFit(f"{miss}; if it is in a list's row, use choose") from None
        assert isinstance(source, Single)
        wording: Fields = {Selector: ("label", "beside", "row")}
        place = map_texts(source.at[0], escaped, wording, lambda text: template_of(text, self._values))
        return [stored.Read(self._new_name(op["name"]), place)]

    def _choose(self, op: Any) -> None:
        if not op["columns"]:
            raise NoFit("give at least one column, such as the row's name")
        lines = [self._line(op["screen"], column["line"]) for column in op["columns"]]
        screen, page = lines[0][0], Page(lines[0][0])
        rows = [lists.row_of(element, page) for _, element in lines]
        if rows[0] is None or any(row is not rows[0] for row in rows):
            raise NoFit("take all the columns from one row: an unindented line and those indented below it")
        cells = {}
        for column, (_, element) in zip(op["columns"], lines, strict=True):
            if not _NAME.fullmatch(column["name"]):
                raise NoFit(f'"{column["name"]}" cannot name a column; use one word in lower case')
            cells[column["name"]] = _cell_of(element, column["text"], rows[0])
        name, items = self._new_name(op["name"]), lists.items_like(rows[0], cells, page)
        lists.require_count(items, page, int(op["count"]))
        self._names.add(f"{name}s")
        order = self._checked(op["order"]) or (f"{name}.position" if op["descending"] else "")
        self._begin(
            stored.Choose(
                name,
                items,
                templated(screen.place(), self._values),
                where=self._checked(op["where"]),
                least="" if op["descending"] else order,
                greatest=order if op["descending"] else "",
                skip="" if op["skip"] == "0" else self._checked(op["skip"]),
                take=self._checked(op["take"]),
            )
        )

    def _repeat(self, op: Any) -> None:
        if not (op["times"] or op["until"]):
            raise NoFit("give times or until")
        self._begin(stored.Repeat(self._checked(op["times"]), self._checked(op["until"])))

    def _end(self, op: Any) -> None:
        if not self._open[1:]:
            raise NoFit("there is no choose or repeat to end")
        ended = self._open.pop()
        assert ended.block is not None
        block = replace(ended.block, each=tuple(ended.body))
        if isinstance(block, stored.Repeat) and not block.each:
            raise NoFit("a repeat needs something to repeat")
        if isinstance(block, stored.Choose) and block.each and not (block.take or block.skip):
            block = self._as_draining(block)
        self._open[-1].body.append(block)

    def _adjust(self, op: Any) -> list[Instruction]:
        def tap(line: int) -> Move | None:
            if not line:
                return None
            screen, element = self._line(op["screen"], line)
            target = self._in_row(element, screen) or self._fixed(element, screen)
            return Move(Tap(target), templated(screen.place(), self._values), "content")

        return [stored.Adjust(self._needed(op["value"]), self._needed(op["to"]), tap(op["up"]), tap(op["down"]))]

    def _date(self, op: Any) -> list[Instruction]:
        screen, _ = self._line(op["screen"], 1)
        if not (op["format"] or op["month"]):
            raise NoFit("give the format of a day's date, or the month")
        turns = [self._line(op["screen"], line)[1] if line else None for line in (op["previous"], op["next"])]
        previous, following = (self._fixed(each, screen) if each else None for each in turns)
        at, form = templated(screen.place(), self._values), "" if op["month"] else op["format"]
        date, month = self._needed(op["date"]), self._checked(op["month"])
        return [stored.PickDate(date, at, form, op["locale"] if form else "", month, previous, following)]

    def _require(self, op: Any) -> list[Instruction]:
        if op["test"]:
            return [stored.Require(test=self._checked(op["test"]))]
        screen, element = self._line(op["screen"], op["line"])
        target, is_on = screen.describe(element, self._values.values()), bool(element.states & {"checked", "selected"})
        if element.value is None and not is_on and element.role not in TOGGLES:
            # Its wording is the state. With no id, only what is beside it tells it from the same word elsewhere.
            texts = tuple(dict.fromkeys(piece.text for piece in element.texts))
            target = replace(target, texts=texts, exact=("texts", "role", "id" if element.id else "neighbours"))
        elif not is_name(" ".join(target.texts)):
            target = replace(target, exact=tuple(dict.fromkeys(("texts", *target.exact))))
        value = element.value if element.value is None else template_of(element.value, self._values)
        return [stored.Require(templated(target, self._values), value, is_on)]

    def _begin(self, block: stored.Choose | stored.Repeat) -> None:
        if len(self._open) > _DEEPEST:
            raise NoFit(f"loops nest at most {_DEEPEST} deep")
        self._open.append(_Open(block))

    def _in_row(self, element: Element, screen: Screen, *, outermost: bool = False) -> Locator | None:
        """The element as a control of the chosen row, if it lies in an item of a list that is being chosen from."""
        page = Page(screen)
        blocks = [each.block for each in self._open if isinstance(each.block, stored.Choose)]
        row = lists.row_of(element, page)
        for block in blocks if outermost else reversed(blocks):
            if row and lists.is_item(block.items, row) and row in lists.rows_if_any(block.items, page):
                for name, text in lists.columns_of(block.items, row).items():
                    if name in block.items.columns and is_name(text or "") and text not in self._values.values():
                        self._values.setdefault(f"${{= {block.name}.{name}}}", text)
                control: InRow = map_texts(lists.control_like(element, block.name, block.items, page), escaped)
                return control
        return None

    def _fixed(self, element: Element, screen: Screen) -> Target:
        """The target of a control beside a value, without that value."""
        full = screen.describe(element, self._values.values())
        bare = replace(full, row=(), neighbours=(), exact=tuple(each for each in full.exact if each != "neighbours"))
        return templated(bare if screen.find(bare) is element else full, self._values)

    def _as_draining(self, choose: stored.Choose) -> stored.Choose:
        """The choice, marked if the step made its list shorter, and with what the list said once it was empty."""
        # Rows that are only ticked here leave at a later action, which says nothing of this loop.
        pages = [
            Page(stage.screen) for stage in self._shown.stages[: max(1, self._next_action or len(self._shown.stages))]
        ]
        counts = [
            sum(lists.is_item(choose.items, row) for row in lists.rows_if_any(choose.items, page)) for page in pages
        ]
        first = next((index for index, each in enumerate(counts) if each), len(counts) - 1)
        title = pages[first].screen.place().title
        later = [at for at in range(first + 1, len(pages)) if counts[at] or pages[at].screen.place().title == title]
        known = lists.rows_if_any(choose.items, pages[first])
        now = lists.rows_if_any(choose.items, pages[later[-1]]) if later else known
        is_kept = all(any(lists.may_be(row, old, known) for old in known) for row in now if row.cells)
        if not later or counts[later[-1]] >= counts[first] or not is_kept:
            return choose
        before = {label for at in range(later[-1]) if counts[at] for label in pages[at].wording}
        said = [e.label for e in pages[later[-1]].elements if e.role == "text" and e.label not in before]
        empty = [] if counts[later[-1]] else [text for text in said if not any(map(str.isdigit, text))]
        return replace(choose, drains=True, empty=tuple(map(escaped, empty[:_MOST_IN_AN_EMPTY_STATE])))

    def _line(self, number: int, line: int) -> tuple[Screen, Element]:
        if not 0 < number <= len(self._shown.screens):
            raise NoFit(f"there is no screen {number}")
        screen, view = self._shown.screens[int(number) - 1]
        if (element := view.element(int(line))) is None:
            raise NoFit(f"screen {number} has no line {line}")
        return screen, element

    def _new_name(self, name: str) -> str:
        if not _NAME.fullmatch(name) or name in ("today", "now", "fake", *self._shown.inputs):
            raise NoFit(f'"{name}" cannot be a name; use one word in lower case')
        self._names.add(name)
        return name

    def _needed(self, source: str) -> str:
        if not source.strip():
            raise NoFit("an expression is empty")
        return self._checked(source)

    def _checked(self, source: str) -> str:
        """An expression that reads only what the program has read."""
        if not (source := source.strip()):
            return ""
        if "${" in source:
            raise NoFit("only a do's text has ${= ...}; write other expressions bare")
        names = {name for name in expressions.names_in(source) if name not in ("today", "now")}
        if unknown := (names - self._names) | ({"totp"} & expressions.built_ins_in(source)):
            raise NoFit(f"{', '.join(sorted(unknown))} has not been read")
        self._used |= names
        return source

    def _template(self, text: str) -> str:
        for placeholder in placeholders(text):
            if placeholder.expression is None:
                raise NoFit(f"write {placeholder.text} as ${{= expression}}")
            self._needed(placeholder.expression)
        return map_literals(text, lambda literal: template_of(literal, self._shown.values))


@contextmanager
def _blaming(number: int) -> Iterator[None]:
    try:
        yield
    except (NoFit, FlowError) as trouble:
        raise BadReply(f"instruction {number}: {trouble}") from None


def _performed(move: Move) -> Perform:
    return Perform(**{name: getattr(move, name) for name in Move.__struct_fields__})


def _cell_of(element: Element, text: str, row: Row) -> Cell:
    """The cell that is this text of the element. A part of a text will do, if it is in only one."""
    own = [cell for cell in row.cells if cell.node is element.node or any(cell.node is p.node for p in element.texts)]
    own = [cell for cell in own if not cell.name.endswith(" state")]
    found = [cell for cell in own if folded(cell.text) == folded(text)]
    found = found or [cell for cell in own if folded(text) in folded(cell.text)]
    if len({cell.text for cell in found}) != 1:
        raise NoFit(f'"{text}" is not just one of the texts of {name_of(element)}')
    return found[0]


def _unaccounted(goal: str, quotes: Sequence[str]) -> str:
    """The goal's words that no quotation has, if they are more than those that join its parts."""
    covered, wanted = set(words(" ".join(quotes))), words(goal)
    left = [word for word in wanted if word not in covered]
    return " ".join(left) if 3 * len(left) > len(wanted) or any(map(str.isdigit, "".join(left))) else ""
