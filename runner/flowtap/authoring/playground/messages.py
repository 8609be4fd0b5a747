"""What passes between the page and the server."""

from typing import Annotated, Any

import msgspec

from flowtap.authoring.draft import DraftStep, as_yaml
from flowtap.authoring.manager import LONGEST_REQUEST
from flowtap.authoring.playground.mirror import Mirror
from flowtap.authoring.playground.workbench import Workbench
from flowtap.formatting import STATUS_WORDS, counted, duration
from flowtap.report.lines import failure_lines

_Text = Annotated[str, msgspec.Meta(min_length=1, max_length=LONGEST_REQUEST)]


class _Command(msgspec.Struct, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    pass


class Submit(_Command):
    text: _Text


class Stop(_Command):
    pass


class Rerun(_Command):
    id: int | None = None


class Reword(_Command):
    id: int
    text: _Text


class Drop(_Command):
    id: int | None = None


class Save(_Command):
    file: _Text
    overwrite: bool = False


class Open(_Command):
    file: _Text


class Offer(_Command):
    number: int


Command = Submit | Stop | Rerun | Reword | Drop | Save | Open | Offer


def carry_out(command: Command, workbench: Workbench, mirror: Mirror) -> dict[str, Any]:
    match command:
        case Submit():
            workbench.submit(command.text)
        case Stop():
            workbench.stop()
        case Rerun():
            workbench.rerun(command.id)
        case Reword():
            workbench.reword(command.id, command.text)
        case Drop():
            workbench.drop(command.id)
        case Save():
            workbench.save(command.file, overwrite=command.overwrite)
        case Open():
            workbench.open(command.file)
        case Offer():
            return {"offers": mirror.offers(command.number)}
    return {}


def state_of(workbench: Workbench, mirror: Mirror) -> dict[str, Any]:
    draft, session, manager = workbench.draft, workbench.draft.session, workbench.manager
    return {
        "device": session.driver.info(),
        "trouble": mirror.trouble and session.variables.secrets.redact(mirror.trouble),
        "model": session.models.name("manager"),
        "busy": workbench.busy,
        "activity": workbench.activity,
        "steps": [_told(each, running=each is draft.running) for each in list(draft.steps)],
        "upcoming": [as_yaml(each.written()[-1]) for each in manager.upcoming] if manager else [],
        "file": workbench.file,
        "unsaved": bool(workbench.unsaved),
        "elements": mirror.elements,
        "words": STATUS_WORDS,
    }


def _told(step: DraftStep, *, running: bool) -> dict[str, Any]:
    told: dict[str, Any] = {"id": step.id, "text": step.text, "status": "running" if running else step.status}
    if result := step.result:
        cost = [duration(result.duration_ms), counted(result.usage.tokens, "token") if result.usage.calls else ""]
        told |= {
            "planner": result.planner,
            "cost": "" if running else " · ".join(filter(None, cost)),
            "actions": [action for each in result.rounds if each.planner != "flow" for action in each.plan],
            "data": result.data,
            "failure": failure_lines(result.failure) if result.failure else [],
            "needs_model": result.needs_model,
        }
    return told
