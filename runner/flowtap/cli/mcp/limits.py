"""What a calling agent may have run. The lists here allow, so a new step or option is refused until it is added."""

import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct, structs

from flowtap import actions
from flowtap.authoring.flow_files import flow_file
from flowtap.errors import FlowError
from flowtap.flow import model
from flowtap.flow.document import YamlNode, read_document
from flowtap.flow.files import FlowFiles
from flowtap.flow.model import Flow, Handler, Problem, Step
from flowtap.flow.problems import InvalidFile
from flowtap.flow.reader import FileReader
from flowtap.flow.schema import schema
from flowtap.llm.presets import PRESETS
from flowtap.planning.rules import actions_for, branches_for
from flowtap.project import Project, settings_for, with_dotenv
from flowtap.run_context import own_inputs
from flowtap.variables import Variables, placeholders

_STEPS = (
    *(model.Act, model.Do, model.Assert, model.Query, model.Locate, model.Sleep, model.Note, model.Call),
    *(model.SetVariables, model.AssertThat, model.When, model.Repeat, model.ScreenCondition, model.ValueCondition),
)
_ACTIONS = (
    *(actions.Tap, actions.DoubleTap, actions.RightClick, actions.Hover, actions.LongPress, actions.Find),
    *(actions.Toggle, actions.TypeText, actions.PressKey, actions.HideKeyboard, actions.Scroll, actions.ScrollUntil),
    *(actions.Swipe, actions.Pinch, actions.Wait, actions.Launch, actions.Terminate, actions.ClearData, actions.Grant),
    *(actions.SetValue, actions.SetDevice, actions.Background, actions.Foreground),
    *(actions.SetCookies, actions.ClearCookies),
)
_OPTIONS = {
    *("launch", "deviceId", "reader", "displayId", "autoDismissKeyboard", "keyboardDismissStrategy", "appNameMapping"),
    *("url", "serve", "device", "viewportWidth", "viewportHeight", "deviceScaleFactor", "userAgent", "locale"),
    *("waitForNetworkIdle", "tabMode", "forceSameTabNavigation", "autoFollowNewPage", "shareBrowserContext", "headed"),
    *("extraHTTPHeaders", "acceptInsecureCerts", "keyboardTypeDelay", "exposeRunAdbShellAction", "aiActContext"),
    *("replanningCycleLimit", "rules", "sendScreenshots", "keepScreenshots", "reuseRecordings", "shortenSleeps"),
}
_SECTIONS_ALLOWED_WHOLE = ("limits", "ui_state")
ONLY_THE_APP = (
    "the MCP server runs only steps that work the app's screen: no shell, script, request, file or custom step"
)


def refuse_beyond_the_app(*parts: Flow | Step | None, project: Project, trust_hooks: bool) -> None:
    """Raise InvalidFile with each thing in these, at any depth, that reaches beyond the app under test."""
    hooks = (project.before_all, project.after_all, project.before_each, project.after_each)
    trusted = {id(part) for part in _parts_of([hooks, project.handlers], set())} if trust_hooks else set()
    problems: list[Problem] = []
    for part in _parts_of(parts, trusted):
        if isinstance(part, Flow):
            problems += _option_problems(part, project)
        elif not _is_allowed(part):
            advice = "; `flowtap mcp --trust-hooks` allows it in this file" if part.at.file == project.path else ""
            problems.append(Problem(part.at, f"refused, since {ONLY_THE_APP}{advice}"))
    if problems:
        raise InvalidFile(problems)


def _is_web_address(text: str) -> bool:
    """Whether a browser would take it for a page of a site, and not for a file or a script."""
    try:
        return urlsplit(text.strip()).scheme in ("http", "https", "")
    except ValueError:
        return False


def confined(project: Project) -> Project:
    """The project, with flows that can read no file but its own flows and their rows."""
    root = project.folder

    class Files(FlowFiles):
        def flow(self, reader: FileReader, *rest: Any) -> tuple[Flow, YamlNode]:
            rows = reader.document.root.entries.get("rows")
            if rows and isinstance(rows.value, str) and not _is_inside(reader.document.path.parent, rows.text, root):
                raise InvalidFile([Problem(rows.at, "refused, since these rows are not a visible file of the project")])
            return super().flow(reader, *rest)

        def _read_subflow(self, path: Path, platform: str) -> Any:
            flow_file(root, str(path.absolute()))
            return super()._read_subflow(path, platform)

    return dataclasses.replace(project, files=Files(project.environment, project.files.custom_steps))


def own_variables(project: Project) -> dict[str, str]:
    """The variables that `.env` and the project file name, less the models' keys. The rest is the machine's."""
    names = set(with_dotenv({}, [project.folder, Path.cwd()], override=False))
    if project.path:
        root = read_document(project.path).root
        names.update(root.entries["variables"].entries if "variables" in root.entries else ())
        names.update(path for node in root.scalars() for each in placeholders(node.text) for path in each.reads())
    settings, environment = settings_for(project), project.environment
    keys = {each.api_key for each in (settings.model, *settings.role_models.values()) if each}
    keys |= {environment.get(name) for preset in PRESETS.values() for name in preset.key_variables}
    keys |= {value for name, value in environment.items() if name.startswith("MIDSCENE_")}
    return {name: value for name, value in environment.items() if name in names and value not in keys}


def _parts_of(value: object, seen: set[int]) -> Iterator[Flow | Step | Handler]:
    """Every flow, step and handler in a part of the flow model, in whichever of its fields."""
    if isinstance(value, tuple | list):
        for item in value:
            yield from _parts_of(item, seen)
    elif type(value).__module__ == model.__name__ and isinstance(value, Struct) and id(value) not in seen:
        seen.add(id(value))
        if isinstance(value, Flow | Handler) or hasattr(value, "source"):
            yield value  # type: ignore[misc]
        yield from _parts_of(structs.astuple(value), seen)


def _is_allowed(part: Step | Handler) -> bool:
    if isinstance(part, Handler):
        return _spells_only_allowed(part.sentence)
    if type(part) not in _STEPS or any(getattr(part, name, None) for name in ("images", "files", "files_folder")):
        return False
    if isinstance(part, model.Do):
        return _is_allowed_action(part.action)
    return not isinstance(part, model.Act) or _spells_only_allowed(part.goal)


def _spells_only_allowed(sentence: str) -> bool:
    """Whether rules turn the sentence into allowed actions only. A model's actions never leave the screen."""
    sentences = [sentence, *(branch.then for branch in branches_for(sentence) or ())]
    return all(_is_allowed_action(action) for each in sentences for action in actions_for(each) or ())


def _is_allowed_action(action: actions.Action) -> bool:
    is_script = isinstance(action, actions.Launch) and action.app.lower().startswith("javascript:")
    return type(action) in _ACTIONS and not is_script


def _option_problems(flow: Flow, project: Project) -> Iterator[Problem]:
    whole = [schema(f"project.schema.json#/properties/{each}")["properties"] for each in _SECTIONS_ALLOWED_WHOLE]
    for name, node in flow.options.items():
        if name not in _OPTIONS.union(*whole):
            yield Problem(node.at, f"refused, since {name} reaches beyond the app; it may stand in flowtap.yaml")
        elif name == "serve" and not _may_serve(node.text, flow, project):
            yield Problem(node.at, "refused, since this is not a visible folder of the project")
        elif name == "url" and not _may_open(node.text, flow, project):
            yield Problem(node.at, "refused, since a flow's address must begin with http:// or https://")
        elif name in ("userAgent", "locale") and _may_hold_secret(node.text, flow, project):
            yield Problem(node.at, f"refused, since every site is told the {name}, and this one may hold a secret")


def _may_serve(written: str, flow: Flow, project: Project) -> bool:
    """Whether the `serve` folder is inside the project. It is relative to the working directory, or else the flow."""
    folder = Path() if os.path.exists(written) else flow.path.parent  # noqa: PTH110 - Path.exists raises on a long name
    return _is_inside(folder, written, project.folder) and written == written.strip()


def _may_open(template: str, flow: Flow, project: Project) -> bool:
    if template.startswith(("http://", "https://")):
        return True
    try:
        return all(_is_web_address(each.fill(template)) for each in _variables_of(flow, project))
    except FlowError:
        return False


def _may_hold_secret(template: str, flow: Flow, project: Project) -> bool:
    if "${" not in template:
        return False
    try:
        return any(each.secrets.reveal(text := each.fill(template)) != text for each in _variables_of(flow, project))
    except FlowError:
        return True


def _variables_of(flow: Flow, project: Project) -> Iterator[Variables]:
    for row in range(len(flow.rows) + 1)[bool(flow.rows) :]:
        variables = Variables(project.environment)
        variables.inputs = own_inputs(flow, row, variables)
        yield variables


def _is_inside(folder: Path, written: str, root: Path) -> bool:
    path, root = Path(os.path.realpath(folder / written)), root.resolve()
    is_visible = path.is_relative_to(root) and not any(part.startswith(".") for part in path.relative_to(root).parts)
    return is_visible and "${" not in written
