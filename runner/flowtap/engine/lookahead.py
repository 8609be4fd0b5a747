"""What a flow's later steps say about an earlier one."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from flowtap.flow.model import Act, Assert, Call, Flow, Note, Query, Repeat, ScreenCondition, Sleep, Step, When
from flowtap.text.phrases import looks_conditional


def flattened(steps: Iterable[Step]) -> Iterator[Step]:
    """The steps, with sub-flows and blocks expanded. A `while` loop is yielded after its steps, to mark its end."""
    for step in steps:
        if isinstance(step, Call):
            yield from flattened(inner for task in step.flow.tasks for inner in task.with_hooks)
        elif isinstance(step, When | Repeat):
            yield from flattened([*filter(None, [step.condition]), *step.steps])
            yield from [step] if isinstance(step, Repeat) and step.condition else ()
        else:
            yield step


def steps_after(step: Step, flow: Flow) -> list[Step]:
    """The step that follows this one, pauses aside, in each place where the flow runs it."""
    everything = flattened([*flow.setup, *(each for task in flow.tasks for each in task.with_hooks), *flow.teardown])
    active = (each for each in everything if not isinstance(each, Sleep | Note))
    return [following for each, following in pairwise(active) if each is step]


def ends_a_turn(step: Step, flow: Flow) -> bool:
    """Whether it is the last step to act before a loop looks at the screen again."""
    following = steps_after(step, flow)
    return any(isinstance(each, Repeat) and isinstance(each.condition, ScreenCondition) for each in following)


def expects_any_screen(step: Step) -> bool:
    """Whether a step finds out which screen shows, or waits for one, so that the step before may end on several."""
    if isinstance(step, Assert):
        return step.wait_ms is not None or isinstance(step, ScreenCondition)
    if isinstance(step, Query):
        return step.returns == "boolean"
    return isinstance(step, Act) and looks_conditional(step.goal)
