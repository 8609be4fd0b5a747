"""Trying each model with one small question."""

import io
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import get_args

from PIL import Image

from flowtap.device.doctor import Diagnosis, Finding, since, tried
from flowtap.llm import ImagesRefused, Models, ModelSession, Prompt
from flowtap.llm.schemas import BOOLEAN, record
from flowtap.settings import ModelRole, Settings
from flowtap.stopping import Stop

_QUESTION = Prompt("This is a test of the connection.", 'Reply in JSON, with "ready" set to true.')


def examine_models(settings: Settings, stop: Stop) -> Iterator[Finding]:
    """One small question to each model, however many roles it has."""
    models = Models(replace(settings, mode="auto"))
    roles: dict[object, list[ModelRole]] = {}
    for role in get_args(ModelRole):
        roles.setdefault(models.endpoint(role), []).append(role)
    for shared in roles.values():
        which, endpoint = ", ".join(shared), models.endpoint(shared[0])
        if endpoint is None:
            advice = "Recordings and plainly worded steps need none. For the rest, pass --model PROVIDER:NAME"
            yield Finding("model", "warning", f"none is set for {which}. {advice}")
        else:
            finding = tried("model", partial(_ask, models.client(stop), shared[0]))
            yield replace(finding, text=f"{endpoint.name} ({which}): {finding.text}")


def _ask(models: ModelSession, role: ModelRole) -> Diagnosis:
    def ask(prompt: Prompt) -> None:
        models.ask(role, prompt, record(ready=BOOLEAN), bool)

    started, picture = time.monotonic(), io.BytesIO()
    Image.new("RGB", (64, 64), "white").save(picture, "PNG")
    try:
        ask(_QUESTION.with_images(picture.getvalue()) if models.sees(role) and role != "manager" else _QUESTION)
    except ImagesRefused:
        ask(_QUESTION)
        return "warning", "it answers, but takes no images. For games, icons and colours, choose a model with vision"
    return "ok", f"answered in {since(started)}"
