"""What a running program has read, and its expressions. They see nothing else: no variable, and so no secret."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

from flowtap import expressions
from flowtap.errors import FlowError
from flowtap.expressions.operators import as_date, as_number, as_text, sort_key
from flowtap.planning.programs import NoFit
from flowtap.planning.programs.lists import named
from flowtap.recording.format import Choose
from flowtap.screen.rows import Row
from flowtap.text.values import folded, format_of
from flowtap.variables import Variables, escaped, map_placeholders, map_texts

T = TypeVar("T")
Item = tuple[Row, dict[str, Any]]


class Values:
    def __init__(self, variables: Variables, of_step: Collection[str]) -> None:
        """`of_step` are the placeholders in the step's own words, which stay the flow's to fill."""
        self.named: dict[str, Any] = {}
        self._of_step = of_step
        self._sources = replace(variables.sources, now=cache(variables.sources.now))

    @property
    def today(self) -> date:
        return self._sources.now().date()

    def of(self, source: str, **more: Any) -> Any:
        try:
            if not expressions.built_ins_in(source).isdisjoint(("fake", "totp")):
                raise NoFit(f"`{source}` cannot be part of a program")
            return expressions.evaluate(source, {**self.named, **more}, self._sources)
        except FlowError as error:
            raise NoFit(str(error)) from None

    def truth(self, source: str, **more: Any) -> bool:
        if not isinstance(value := self.of(source, **more), bool):
            raise NoFit(f"`{source}` is neither true nor false")
        return value

    def number(self, source: str) -> Decimal:
        if (number := as_number(self.of(source))) is None:
            raise NoFit(f"`{source}` is not a number")
        return number

    def count(self, source: str) -> int:
        if (number := self.number(source)) < 0 or number != int(number):
            raise NoFit(f"`{source}` is {number}, which is not a count")
        return int(number)

    def day(self, source: str) -> date:
        if (day := as_date(self.of(source))) is None:
            raise NoFit(f"`{source}` is not a date")
        return day.date() if isinstance(day, datetime) else day

    def written_into(self, templates: T) -> T:
        """The templates with the program's own expressions worked out."""

        def filled(text: str, source: str | None) -> str:
            if source is None or text in self._of_step:
                return text
            try:
                return escaped(as_text(self.of(source)))
            except TypeError as error:
                raise NoFit(f"`{source}`: {error}") from None

        return map_texts(templates, lambda text: map_placeholders(text, lambda p: filled(p.text, p.expression)))

    def ranked(self, choose: Choose, items: Sequence[Item]) -> list[tuple[Any, Item]]:
        """The items that meet the condition, in the order of the choice, each with what it is ordered by."""

        def on(item: Item, work_out: Callable[..., Any], source: str) -> Any:
            try:
                return work_out(source, **{choose.name: item[1]})
            except NoFit as trouble:
                lacking = " or ".join(f"{choose.name}.{name}" for name, text in item[1].items() if text is None)
                which = f", which has no {lacking}" * bool(lacking)
                raise NoFit(f"in the row {named(item[0])}{which}: {trouble}") from None

        kept = [item for item in items if not choose.where or on(item, self.truth, choose.where)]
        source = choose.least or choose.greatest
        keys = [sort_key(on(item, self.of, source) if source else 0) for item in kept]
        if len({type(key) for key in keys}) > 1 or not all(isinstance(k, Decimal | datetime | str) for k in keys):
            raise NoFit(f"`{source}` is not the same kind of value in every row")
        if keys and isinstance(keys[0], str):
            if len({format_of(key) for key in keys}) == 1 and any(map(str.isdigit, keys[0])):
                raise NoFit(f"`{source}` is text with figures, which has no order until number() or date() reads it")
            keys = list(map(folded, keys))
        return sorted(zip(keys, kept, strict=True), key=lambda pair: pair[0], reverse=bool(choose.greatest))
