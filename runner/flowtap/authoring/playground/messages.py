"""What the page may ask for, and what it is told. No text reaches it with a secret or a password in it."""

from typing import Annotated, Any

import msgspec

from flowtap.authoring.draft_steps import DraftStep, as_yaml
from flowtap.authoring.flow_files import flows_in
from flowtap.authoring.manager import LONGEST_REQUEST
from flowtap.authoring.playground.controller import Activity, Controller
from flowtap.authoring.playground.mirror import Mirror
from flowtap.authoring.playground.offers import Suggestion
from flowtap.errors import FlowError
from flowtap.formatting import STATUS_WORDS, counted, duration
from flowtap.report.console import failure_lines
from flowtap.results import Status
from flowtap.variables import map_texts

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


class Take(_Command):
    """Run one of the offered steps. With `instead`, it is an alternative to a refused sentence."""

    index: Annotated[int, msgspec.Meta(ge=0)]
    text: Annotated[str, msgspec.Meta(max_length=LONGEST_REQUEST)] = ""
    instead: bool = False


class Rename(_Command):
    part: int
    name: _Text


class Prove(_Command):
    pass


class Retry(_Command):
    pass


class Undo(_Command):
    pass


class Flows(_Command):
    pass


Command = Submit | Stop | Rerun | Reword | Drop | Save | Open | Offer | Take | Rename | Prove | Retry | Undo | Flows


class Messages:
    def __init__(self, controller: Controller, mirror: Mirror) -> None:
        self._controller, self._mirror, self._draft = controller, mirror, controller.draft
        self._offered: list[Suggestion] = []

    def carry_out(self, command: Command) -> dict[str, Any]:
        controller = self._controller
        match command:
            case Submit():
                controller.submit(command.text)
            case Stop():
                controller.stop()
            case Rerun(id=int(step)):
                controller.rerun(step)
            case Rerun() | Prove():
                controller.run_all(proving=isinstance(command, Prove))
            case Retry():
                controller.retry()
            case Reword():
                controller.reword(command.id, command.text)
            case Rename():
                controller.rename(command.part, command.name)
            case Drop():
                controller.drop(command.id)
            case Undo():
                controller.undo()
            case Save():
                controller.save(command.file, overwrite=command.overwrite)
            case Open():
                controller.open(command.file)
            case Flows():
                return {"flows": flows_in(controller.root)}
            case Offer():
                self._offered = self._mirror.offers(command.number)
                return {"offers": list(map(self._offer, self._offered))}
            case Take():
                offers = controller.activity.alternatives if command.instead and controller.activity else self._offered
                if command.index >= len(offers):
                    raise FlowError("that step is no longer on offer")
                controller.take(offers[command.index], command.text)
        return {}

    def state(self) -> dict[str, Any]:
        controller, mirror, draft = self._controller, self._mirror, self._draft
        with controller.unchanging():
            flow, manager = controller.flow, controller.manager
            proposed = manager.upcoming if manager else ()
            upcoming = [as_yaml(each.written(on_the_web=draft.opens_itself)[-1]) for each in proposed]
            return {
                "device": draft.session.driver.info(),
                "trouble": mirror.trouble and draft.shown(mirror.trouble),
                "model": draft.session.models.name("manager"),
                "busy": controller.busy,
                "activity": controller.activity and self._activity(controller.activity),
                "tasks": list(map(draft.shown, flow.task_names.values())),
                "steps": [self._step(each, status) for each, status in draft.statuses().items()],
                "upcoming": list(map(draft.shown, upcoming)),
                "file": controller.file,
                "edited": (edited := flow.is_edited),
                "unsaved": edited or flow.has_new_recordings,
                "can_undo": flow.can_undo,
                "size": mirror.size,
                "elements": mirror.elements,
                "words": STATUS_WORDS,
            }

    def _offer(self, offer: Suggestion) -> dict[str, Any]:
        return {"verb": offer.verb, "step": self._draft.shown(offer.step), "asks": offer.asks}

    def _activity(self, activity: Activity) -> dict[str, Any]:
        said = {name: getattr(activity, name) for name in ("asked", "message", "notes", "answers")}
        return map_texts(said, self._draft.shown) | {
            "status": activity.status,
            "alternatives": list(map(self._offer, activity.alternatives)),
            "can_retry": activity.again is not None and activity.status not in (None, "passed"),
        }

    def _step(self, step: DraftStep, status: Status) -> dict[str, Any]:
        running = step is self._draft.running
        said: dict[str, Any] = {"text": step.text}
        told: dict[str, Any] = {
            "id": step.id,
            "part": self._controller.flow.part_of(step),
            "status": "running" if running else status,
        }
        if (result := step.result) and (running or status != "skipped"):
            cost = [duration(result.duration_ms), counted(result.usage.tokens, "token") if result.usage.calls else ""]
            told |= {"planner": result.planner, "cost": "" if running else " · ".join(filter(None, cost))}
            said |= {
                "actions": [action for each in result.rounds if each.planner != "flow" for action in each.plan],
                "data": result.data,
                "failure": failure_lines(result.failure) if result.failure else [],
                "needs_model": result.needs_model,
            }
        elif result:
            told["outdated"] = True
        return told | map_texts(said, self._draft.shown)
