"""Asking a model why it acted, and keeping the answer only if it gives the same actions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from flowtap.actions import TypeText, action_text
from flowtap.errors import ModelError
from flowtap.formatting import clipped
from flowtap.llm import BadReply, ModelClient
from flowtap.planning.plan import History
from flowtap.planning.programs import NoFit
from flowtap.planning.programs.check import check
from flowtap.planning.programs.reply import SCHEMA, ProgramReader, Shown
from flowtap.planning.programs.trace import Stage, stages_of
from flowtap.planning.recorder import is_copied
from flowtap.recording.doubts import picked_date
from flowtap.recording.format import Perform, ProgramRecording, Unrecordable, instructions_in
from flowtap.screen import Screen
from flowtap.screen.view import View
from flowtap.text.phrases.dependence import suggests_data
from flowtap.variables import Variables, placeholders, texts_in

_MOST_CHARACTERS = 48_000  # of all the screens in a request
_TURNS_SHOWN = 2  # of what looks like a loop
_LONGEST_REASON = 200


def write_program(
    goal: str,
    background: str,
    history: History,
    end: Screen,
    models: ModelClient,
    values: Mapping[str, str],
    variables: Variables,
) -> ProgramRecording | Unrecordable:
    """The step as a program, or why it stays with the model. Raises ModelError if the model cannot be asked."""
    stages = stages_of(history, end)
    screens, story = _told(stages)
    shown = Shown(goal, stages, screens, values)
    rejections: list[str] = []

    def accept(reply: Any) -> ProgramRecording | Unrecordable:
        if reason := " ".join(reply["cannot"].split()):
            return Unrecordable(clipped(reason, _LONGEST_REASON))
        try:
            program = ProgramReader(shown, variables).read(reply)
            _refuse_copied(program, f"{goal}\n{background}", stages)
            check(program, goal, stages, variables, values)
        except (BadReply, NoFit) as trouble:
            rejections.append(str(trouble))
            raise BadReply(str(trouble)) from None
        return program

    prompt = models.prompt(
        "program",
        goal=goal,
        context=background,
        today=f"{variables.sources.now():%A %Y-%m-%d}",
        inputs={name: values[placeholder] for name, placeholder in shown.inputs.items()},
        story=story,
    )
    try:
        return models.ask("planning", prompt, SCHEMA, accept)
    except ModelError:
        if not rejections:
            raise
        return Unrecordable(clipped(f"it depends on data, and no program fitted: {rejections[-1]}", _LONGEST_REASON))


def _told(stages: Sequence[Stage]) -> tuple[list[tuple[Screen, View]], list[dict[str, Any]]]:
    """The screens to show, and the step in order: each entry is a screen or an action."""
    screens: list[tuple[Screen, View]] = []
    story: list[dict[str, Any]] = []
    turns: Counter[object] = Counter()
    room = _MOST_CHARACTERS
    for number, stage in enumerate(stages, 1):
        past, element = stage.past, stage.element
        kind = (
            type(past and past.action),
            stage.screen.place(),
            element and (element.role, element.id or element.label),
        )
        turns[kind] += 1
        for screen in dict.fromkeys([stage.screens[0], stage.screen]) if turns[kind] <= _TURNS_SHOWN else ():
            view = screen.whole_view()
            if len(view.text) <= room and not (screens and screens[-1][1].text == view.text):
                screens.append((screen, view))
                story.append({"screen": len(screens), "view": view.text})
                room -= len(view.text)
        if past:
            story.append({"action": number, "did": action_text(past.action), "why": past.plan.thought or ""})
    return screens, story


def _refuse_copied(program: ProgramRecording, instructions: str, stages: Sequence[Stage]) -> None:
    seen = [screen for stage in stages[:-1] for screen in stage.screens]
    for each in instructions_in(program.program):
        if not isinstance(each, Perform) or any(any(placeholders(text)) for text in texts_in(each.action)):
            continue
        if isinstance(each.action, TypeText) and is_copied(text := each.action.text, instructions, seen):
            raise NoFit(f'it types "{text}", which came from a screen: read it, and give the text as ${{= ...}}')
        if suggests_data(instructions) and (date := picked_date(instructions, each.action)):
            raise NoFit(f"it always picks {date}: work the date out")
