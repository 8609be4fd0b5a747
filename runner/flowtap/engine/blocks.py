"""Running `when` and `repeat`: deciding which of their steps run, and how often."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

from msgspec.structs import replace

from flowtap.engine.step_results import blank_result
from flowtap.engine.steps.data import shown
from flowtap.errors import FlowError, FlowtapError, StepFailed
from flowtap.flow.blocks import MAX_TURNS
from flowtap.flow.model import Block, Repeat, Step, When
from flowtap.results import StepResult, status_of_steps
from flowtap.variables import Variables

MAX_TURNS_IN_ALL = 10_000  # of a loop and the loops within it


class Runner(NamedTuple):
    """What a block needs of its session."""

    steps: Callable[[Sequence[Step], bool], list[StepResult]]  # runs them, or with False lists them as skipped
    tell: Callable[[Step, StepResult, FlowtapError | None], StepResult]  # reports a result that no step has made


class Blocks:
    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._depth = self._turns = 0

    def run(self, block: Block, runner: Runner) -> list[StepResult]:
        if isinstance(block, When):
            return self._when(block, runner)
        self._depth, self._turns = self._depth + 1, self._turns if self._depth else 0
        results: list[StepResult] = []
        try:
            self._repeat(block, runner, results)
        except FlowtapError as error:
            results.append(runner.tell(block, blank_result(block, self._variables), error))
        finally:
            self._depth -= 1
        return results

    def _when(self, block: When, runner: Runner) -> list[StepResult]:
        (test,) = runner.steps([block.condition], True)
        if test.status == "passed" and not test.data:
            skipped = runner.steps(block.steps, False)
            return [test, *(runner.tell(block, replace(result, unneeded=True), None) for result in skipped)]
        return [test, *runner.steps(block.steps, test.status == "passed")]

    def _repeat(self, loop: Repeat, runner: Runner, results: list[StepResult]) -> None:
        def announce(title: str) -> None:
            heading = replace(blank_result(loop, self._variables), title=title, status="passed")
            results.append(runner.tell(loop, heading, None))

        items = self._items(loop)
        for turn in count(1) if items is None else range(1, len(items) + 1):
            if loop.condition:
                results += runner.steps([loop.condition], True)
                if results[-1].status != "passed" or not results[-1].data:
                    return
            if turn > loop.most:
                raise StepFailed(f'its condition still holds after {loop.most} turns, which is all that "max" allows')
            self._turns += 1
            if self._turns > MAX_TURNS_IN_ALL:
                raise FlowError(f"these loops are past the limit of {MAX_TURNS_IN_ALL:,} turns in all")
            bound = {} if items is None or loop.items is None else {loop.variable: items[turn - 1]}
            with self._binding(bound):
                values = "".join(f", {name} = {shown(self._variables.inputs[name], self._variables)}" for name in bound)
                announce(f"turn {turn}{f' of {len(items)}' if items else ''}{values}")
                results += (done := runner.steps(loop.steps, True))
            if status_of_steps(done) != "passed":
                return
        if not items:
            announce("no turn, since " + ("times is 0" if loop.times else "the list is empty"))

    def _items(self, loop: Repeat) -> Sequence[Any] | None:
        """One item for each turn. None for a `while`."""
        variables = self._variables
        variables.next_step()
        if loop.times is not None:
            times = variables.fill(loop.times).strip()
            if not (times.isdecimal() and len(times) < 10 and int(times) <= MAX_TURNS):
                raise FlowError(f"repeat needs a whole number up to {MAX_TURNS:,}, and {loop.times} is {times!r}")
            return range(int(times))
        if loop.condition:
            return None
        items = variables.data(loop.items)
        if not isinstance(items, list):
            raise FlowError(f"forEach needs a list, and {loop.items} is {shown(items, variables)}")
        if len(items) > MAX_TURNS:
            raise FlowError(f"forEach has {len(items):,} items, and the limit is {MAX_TURNS:,}")
        return items

    @contextmanager
    def _binding(self, values: dict[str, Any]) -> Iterator[None]:
        variables = self._variables
        shadowed = {name: value for name, value in variables.inputs.items() if name in values}
        variables.inputs |= {name: variables.secrets.conceal_result(name, value) for name, value in values.items()}
        try:
            yield
        finally:
            variables.inputs = {name: each for name, each in variables.inputs.items() if name not in values} | shadowed
