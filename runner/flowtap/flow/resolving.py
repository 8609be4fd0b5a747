"""The settings that hold for one flow.

Strongest first: flags, the batch file, the flow's own options, the environment, the project file, the defaults.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from flowtap.device.registry import platform_of
from flowtap.errors import FlowError
from flowtap.flow.model import Flow
from flowtap.flow.model_choice import model_for
from flowtap.flow.nodes import Node
from flowtap.flow.options import is_text, merged
from flowtap.flow.project import Project
from flowtap.flow.schema import schema
from flowtap.screen.view import ViewOptions
from flowtap.settings import Limits, ModelRole, Settings
from flowtap.variables import Variables

# Each table gives a field of the settings and the option that sets it.
_GENERAL = {
    "mode": "mode",
    "judge": "judge",
    "rules": "rules",
    "reuse": "reuseRecordings",
    "send_screenshots": "sendScreenshots",
    "keep_screenshots": "keepScreenshots",
    "shorten_sleeps": "shortenSleeps",
    "context": "aiActContext",
}
_LIMITS = {
    "replans": "replanningCycleLimit",
    "check_ms": "checkMs",
    "find_ms": "findMs",
    "load_ms": "loadMs",
    "effect_ms": "effectMs",
    "scroll_ms": "scrollMs",
    "history_tokens": "historyTokens",
    "model_calls": "modelCalls",
}


def settings_for(project: Project, flow: Flow | None = None, variables: Variables | None = None) -> Settings:
    """`variables` fill the options' templates. By default they are the project's environment."""
    options = _Resolved(project, flow, variables)
    platform = platform_of([flow.platform] if flow else ())
    limits = options.fields(_LIMITS)
    if flow_ms := options.value("flowMs"):
        limits["flow_s"] = flow_ms / 1000
    view_names = schema("flow.schema.json#/definitions/ui_state")["properties"]
    return Settings(
        **options.fields(_GENERAL),
        model=model_for(project),
        role_models={role: model for role in get_args(ModelRole) if (model := model_for(project, role))},
        prompts=_prompts_folder(project, options.value("prompts")),
        device=platform.settings(**options.fields(platform.options), driver=project.flags.driver),
        limits=Limits(**limits),
        ui_state=ViewOptions(**options.fields({name: name for name in view_names})),
    )


def output_path(project: Project, flow: Flow, variables: Variables | None = None) -> Path | None:
    """Where the flow's results go in Midscene's flat form, relative to the working directory."""
    output = _Resolved(project, flow, variables).value("output")
    return Path(output) if output else None


def _prompts_folder(project: Project, written: str | None) -> Path | None:
    if written is None:
        return None
    folder = project.path.parent / written if project.path and "prompts" not in project.overrides else Path(written)
    if not folder.is_dir():
        raise FlowError(f"prompts: cannot find the folder {folder}")
    return folder


class _Resolved:
    def __init__(self, project: Project, flow: Flow | None, variables: Variables | None) -> None:
        self._options = merged(project.options, flow.options if flow else {}, project.overrides)
        self._variables = variables or Variables(project.environment)

    def fields(self, table: Mapping[str, str]) -> dict[str, Any]:
        return {field: value for field, name in table.items() if (value := self.value(name)) is not None}

    def value(self, name: str) -> Any:
        if (node := self._options.get(name)) is None:
            return None
        if node.entries:
            return {key: self._filled(child) for key, child in node.entries.items()}
        return (self._filled(node) or None) if is_text(name) else node.value

    def _filled(self, node: Node) -> str:
        try:
            return self._variables.fill(node.text).strip()
        except FlowError as error:
            raise FlowError(f"{node.at}: {error}") from None
