"""flowtap screen"""

import json
import re
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from flowtap.cli import echo
from flowtap.cli.options import Choices, OptionCommand, mode_option, shared_options
from flowtap.device.registry import MAX_DUMP_SIZE, PLATFORMS
from flowtap.errors import FlowError, UnreadableScreen
from flowtap.flow.model import Flow, Step
from flowtap.project import Project, blank_flow, load_flow, parse_steps
from flowtap.results import DeviceInfo, StepResult
from flowtap.screen import Screen
from flowtap.variables import placeholders

if TYPE_CHECKING:
    from flowtap.authoring.preview import StillDriver

_FLOW_LINE = re.compile(r"(.+\.ya?ml):(\d{1,9})(?::\d+)?")


@click.command(cls=OptionCommand)
@click.argument("written", required=False, metavar="[STEP]")
@click.option("--tree", type=click.Path(path_type=Path), metavar="FILE", help="A saved tree, in place of a device.")
@click.option("--all", "whole", is_flag=True, help="Leave nothing out of the view.")
@mode_option
@shared_options
def command(*, written: str | None, tree: Path | None, whole: bool, mode: str | None, choices: Choices) -> None:
    """Show what a model sees and what a step would do. It never acts.

    STEP is a goal in words, a step in YAML, or FLOW.yaml:LINE for that step with its recording.
    """
    from flowtap.authoring.preview import StillDriver, preview, previewing
    from flowtap.cli.devices import open_session
    from flowtap.formatting import counted
    from flowtap.llm import count_tokens
    from flowtap.session import RunContext

    place = _FLOW_LINE.fullmatch(written or "")
    project = choices.with_options({"mode": mode}).project([place[1]] if place else [])
    flow, step = _step_at(Path(place[1]), int(place[2]), project) if place else _step_from(written, project)
    referenced = [each.name for each in placeholders(written or "")]
    run = RunContext(project.on(flow.platform), referenced=referenced, adjust=previewing)
    with ExitStack() as stack:
        if tree:
            info = DeviceInfo(serial=tree.name, locale=_recorded_language(flow, step))
            device = StillDriver(_read_tree(tree), info, PLATFORMS[flow.platform].name)
        else:
            must_open = PLATFORMS[flow.platform].must_open
            opened = stack.enter_context(open_session(choices.devices, run, flow if must_open else None))
            if must_open and (failure := opened.run(flow.setup[0]).failure):
                raise opened.error or FlowError(failure.message)
            live = opened.driver
            device = StillDriver(live.read(), live.info(), live.platform, live)
        session = stack.enter_context(device.session(run, flow))
        screen = session.driver.read()
        view = screen.whole_view() if whole else screen.view(step.source if step else None, session.settings.ui_state)
        size = f"{counted(len(view.elements), 'element')}, {counted(count_tokens(view.text), 'token')}"
        echo(f"{view.text}\n\n{screen.package}: {size}" + ("" if view.complete else "; --all shows the rest"))
        if step:
            raise click.exceptions.Exit(_tell(preview(session, step), device))


def _tell(result: StepResult, device: "StillDriver") -> int:
    """Print what the step would do, and return the exit code."""
    from flowtap.formatting import STATUS_WORDS
    from flowtap.report.console import failure_lines

    by = f" (by {result.planner})" if result.planner else ""
    echo(f"\n{result.kind}: {result.title}")
    if device.would_act:
        plan = "; ".join(result.rounds[-1].plan) if result.rounds else ""
        needs_more = "scroll, since this screen alone does not decide it"
        echo(f"would {plan or (result.title if result.kind == 'shell' else needs_more)}{by}")
        if device.touched:
            echo(f"  touching {device.touched}")
        return 0 if plan or result.kind == "shell" else 3
    echo(f"{STATUS_WORDS[result.status]}{by}")
    answer = [] if result.data is None else [f"answer:   {json.dumps(result.data, ensure_ascii=False)}"]
    evidence = [f"evidence: {each}" for each in result.evidence]
    for line in failure_lines(result.failure) if result.failure else [*answer, *evidence]:
        echo(f"  {line}")
    return {"passed": 0, "failed": 1}.get(result.status, 3)


def _step_from(written: str | None, project: Project) -> tuple[Flow, Step | None]:
    from flowtap.authoring.playground.typed_text import as_written

    flow = blank_flow(project)
    steps = () if written is None else parse_steps(as_written(written.strip()), flow.path, project)
    if written is not None and len(steps) != 1:
        raise FlowError("STEP must be one step")
    return flow, next(iter(steps), None)


def _step_at(path: Path, line: int, project: Project) -> tuple[Flow, Step]:
    flow = load_flow(path, project)
    for step in (*flow.setup, *(step for task in flow.tasks for step in task.steps), *flow.teardown):
        if step.at.file == flow.path and 0 <= line - step.at.line <= step.source.count("\n"):
            return flow, step
    raise FlowError(f"{path}:{line}: there is no step on this line")


def _recorded_language(flow: Flow, step: Step | None) -> str:
    """The language of the step's first recording, since a saved tree does not give its own."""
    from flowtap.recording.store import RecordingStore

    variants = RecordingStore(flow, "replay").variants(step) if step else ()
    return variants[0].device.partition(" ")[0].rpartition(":")[2] if variants else ""


def _read_tree(path: Path) -> Screen:
    try:
        with path.open("rb") as file:
            return Screen.parse(file.read(MAX_DUMP_SIZE + 1))
    except OSError as error:
        raise FlowError(f"{path}: cannot read the file: {error.strerror}") from None
    except UnreadableScreen as error:
        raise FlowError(f"{path}: {error}") from None
