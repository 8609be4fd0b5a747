"""What a flow's later steps say about an earlier one."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from flowtap.flow.model import Act, Assert, Call, Flow, Note, Query, Sleep, Step
from flowtap.text.phrases import looks_conditional


def flattened(steps: Iterable[Step]) -> Iterator[Step]:
    """The steps, with each sub-flow's in its place."""
    for step in steps:
        if isinstance(step, Call):
            yield from flattened(inner for task in step.flow.tasks for inner in task.steps)
        else:
            yield step


def steps_after(step: Step, flow: Flow) -> list[Step]:
    """The step that follows this one, pauses aside, in each place where the flow runs it."""
    everything = flattened([*flow.setup, *(each for task in flow.tasks for each in task.steps), *flow.teardown])
    active = (each for each in everything if not isinstance(each, Sleep | Note))
    return [following for each, following in pairwise(active) if each is step]


def expects_any_screen(step: Step) -> bool:
    """Whether a step finds out which screen shows, or waits for one, so that the step before may end on several."""
    if isinstance(step, Assert):
        return step.wait_ms is not None
    if isinstance(step, Query):
        return step.returns == "boolean"
    return isinstance(step, Act) and looks_conditional(step.goal)
