"""The settings that hold for one flow.

Strongest first: flags, the batch file, the flow's own options, the environment, the project file, the defaults.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from flowtap.device.platform import Platform
from flowtap.device.registry import platform_of
from flowtap.errors import FlowError
from flowtap.flow.document import YamlNode, typed
from flowtap.flow.model import Flow
from flowtap.flow.options import is_text, merged
from flowtap.flow.problems import near_match, quoted
from flowtap.flow.schema import schema
from flowtap.llm.presets import PRESETS
from flowtap.project.project import Project
from flowtap.screen.view import ViewOptions
from flowtap.settings import Limits, ModelRole, ModelSettings, Settings
from flowtap.variables import Variables, map_texts

# Each table gives a field of the settings and the option that sets it.
_GENERAL = {
    "mode": "mode",
    "judge": "judge",
    "seed": "seed",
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
_OLDER_NAMES = {
    "MIDSCENE_MODEL_HTTP_PROXY": "MIDSCENE_OPENAI_HTTP_PROXY",
    "MIDSCENE_MODEL_SOCKS_PROXY": "MIDSCENE_OPENAI_SOCKS_PROXY",
    "MIDSCENE_MODEL_INIT_CONFIG_JSON": "MIDSCENE_OPENAI_INIT_CONFIG_JSON",
}
_HEADER_KEYS = ("defaultHeaders", "extra_headers", "extraHeaders")
_NO_TIMEOUT_S = 86_400


def settings_for(project: Project, flow: Flow | None = None, variables: Variables | None = None) -> Settings:
    """A flow's settings. `variables` fill the options' templates, and default to the project's environment."""
    options = _Resolved(project, flow, variables)
    platform = platform_of([flow.platform if flow else "", project.platform])
    limits = options.fields(_LIMITS)
    if flow_ms := options.value("flowMs"):
        limits["flow_s"] = flow_ms / 1000
    view_names = schema("flow.schema.json#/definitions/ui_state")["properties"]
    return Settings(
        **options.fields(_GENERAL),
        model=model_for(project),
        role_models={role: model for role in get_args(ModelRole) if (model := model_for(project, role))},
        prompts=_prompts_folder(project, options.value("prompts")),
        device=platform.settings(**options.of_device(platform), driver=project.flags.driver),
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
        project = project.on(flow.platform) if flow else project
        self._options = merged(project.options, flow.options if flow else {}, project.overrides)
        self._variables = variables or Variables(project.environment)

    def fields(self, table: Mapping[str, str]) -> dict[str, Any]:
        return {field: value for field, name in table.items() if (value := self.value(name)) is not None}

    def of_device(self, platform: Platform[Any]) -> dict[str, Any]:
        """The fields of a platform's settings. They go to its driver alone, so their secrets are filled in."""
        fields = map_texts(self.fields(platform.options), self._variables.secrets.reveal)
        for field, name in platform.options.items():
            if field in fields and name in platform.paths:
                # Midscene counts from the working directory. Beside the file, it works from anywhere.
                places = (Path(fields[field]), self._options[name].at.file.parent / fields[field])
                fields[field] = next(filter(os.path.exists, places), places[0]).absolute()
        return fields

    def value(self, name: str) -> Any:
        if (node := self._options.get(name)) is None:
            return None
        if isinstance(node.value, dict):
            return {key: self._filled(child) for key, child in node.entries.items()}
        if isinstance(node.value, list):
            return tuple(map(self._filled, node.items))
        return (self._filled(node) or None) if is_text(name) else node.value

    def _filled(self, node: YamlNode) -> str:
        try:
            return self._variables.fill(node.text).strip()
        except FlowError as error:
            raise FlowError(f"{node.at}: {error}") from None


def model_for(project: Project, role: ModelRole | None = None) -> ModelSettings | None:
    """The role's own model, or with no role the main one. None where none is named."""
    environment, flags = project.environment, project.flags
    infix = f"{role.upper()}_" if role else ""
    midscene = _MidsceneVariables(environment, f"MIDSCENE_{infix}MODEL_")
    node = project.options.get(f"{role}Model" if role else "model")
    flag = flags.role_models.get(role) if role else flags.model
    flag_url = flags.base_url if not role or flag else None

    in_file: dict[str, Any] = {}
    if chosen := flag or environment.get(f"FLOWTAP_{infix}MODEL"):
        model = _parsed(chosen, f"--{role + '-' if role else ''}model" if flag else f"FLOWTAP_{infix}MODEL")
    elif name := midscene.text("NAME"):
        model = ModelSettings("openai", name)
    elif node:
        try:
            in_file = Variables(environment).fill(node.plain() if node.entries else {"name": node.text})
        except FlowError as error:
            raise FlowError(f"{node.at}: {error}") from None
        model = _tuned_by_file(_parsed(in_file["name"], str(node.at)), in_file)
    else:
        return None

    preset = PRESETS[model.provider]
    if model.provider != "openai" and (midscene.text("NAME") or midscene.text("BASE_URL")):
        # They describe some other server, whose key and headers must not travel to this one.
        midscene = _MidsceneVariables({}, "")
    url = flag_url or midscene.text("BASE_URL") or environment.get(preset.url_variable or "") or in_file.get("baseUrl")
    usual_keys = [environment.get(variable) for variable in preset.key_variables]
    if "apiKeyEnv" in in_file:
        keys = [environment.get(in_file["apiKeyEnv"])]
    elif midscene.text("NAME") == model.name or (url and url == midscene.text("BASE_URL")):
        keys = [midscene.text("API_KEY"), *([] if role and midscene.text("BASE_URL") else usual_keys)]
    else:
        keys = [*usual_keys, midscene.text("API_KEY")]
    return midscene.tune(replace(model, base_url=url or None, api_key=next(filter(None, keys), None)))


def _parsed(text: str, origin: str) -> ModelSettings:
    provider, _, name = text.strip().partition(":")
    if not name:
        raise FlowError(f"{origin}: a model is named as PROVIDER:NAME, such as openai:{provider or 'NAME'}")
    if provider.lower() not in PRESETS:
        hint = near_match(provider, PRESETS) or f"; it is one of {', '.join(PRESETS)}"
        raise FlowError(f"{origin}: unknown provider {quoted(provider)}{hint}")
    return ModelSettings(provider.lower(), name.strip())


def _tuned_by_file(model: ModelSettings, given: Mapping[str, Any]) -> ModelSettings:
    return replace(
        model,
        timeout_s=given["timeout"] / 1000 if "timeout" in given else model.timeout_s,
        retries=given.get("retryCount", model.retries),
        temperature=given.get("temperature"),
        reasoning_effort=given.get("reasoningEffort"),
        extra_body=given.get("extraBody", {}),
        bind_schema=given.get("responseFormat") != "none",
    )


class _MidsceneVariables:
    """The variables of one role, by their suffix."""

    def __init__(self, environment: Mapping[str, str], prefix: str) -> None:
        self._environment = environment
        self._prefix = prefix

    def text(self, suffix: str) -> str | None:
        name = self._prefix + suffix
        return (self._environment.get(name) or self._environment.get(_OLDER_NAMES.get(name, name), "")).strip() or None

    def tune(self, model: ModelSettings) -> ModelSettings:
        timeout, retries, temperature = map(self._number, ("TIMEOUT", "RETRY_COUNT", "TEMPERATURE"))
        client = self._mapping("INIT_CONFIG_JSON")
        headers: dict[str, Any] = next((client[key] for key in _HEADER_KEYS if isinstance(client.get(key), dict)), {})
        response_format = self.text("RESPONSE_FORMAT")
        return replace(
            model,
            timeout_s=model.timeout_s if timeout is None else timeout / 1000 or _NO_TIMEOUT_S,
            retries=model.retries if retries is None else int(retries),
            temperature=model.temperature if temperature is None else temperature,
            reasoning_effort=self.text("REASONING_EFFORT") or model.reasoning_effort,
            proxy=self.text("HTTP_PROXY") or self.text("SOCKS_PROXY"),
            headers={name: str(value) for name, value in headers.items()},
            extra_body={**model.extra_body, **self._mapping("EXTRA_BODY_JSON")},
            bind_schema=model.bind_schema if response_format is None else response_format != "none",
        )

    def _number(self, suffix: str) -> float | None:
        if (text := self.text(suffix)) is None:
            return None
        number = typed(text)
        if isinstance(number, bool) or not isinstance(number, int | float) or number < 0:
            raise FlowError(f"{self._prefix}{suffix} must be a number, 0 or more, not {quoted(text)}")
        return number

    def _mapping(self, suffix: str) -> dict[str, Any]:
        try:
            parsed = json.loads(self.text(suffix) or "{}")
        except ValueError:
            parsed = None
        if not isinstance(parsed, dict):
            raise FlowError(f"{self._prefix}{suffix} must be a JSON object")
        return parsed
