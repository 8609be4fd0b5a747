"""Anthropic's Messages API."""

from typing import Any

import anthropic
import msgspec

from flowtap.llm.api import RequestFailed, decoded, failure_in, unreachable, without_unset
from flowtap.llm.presets import Binding
from flowtap.llm.prompts import Prompt
from flowtap.llm.replies import CUT_OFF, Reply, Schema, is_closed
from flowtap.settings import ModelSettings

_MAX_OUTPUT_TOKENS = 16_000  # thinking counts against it
_FLAWS = {
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": CUT_OFF,
    "pause_turn": CUT_OFF,
    "schema_enforcement_failed": "the server could not hold it to the schema",
}


class _Block(msgspec.Struct):
    type: str
    text: str = ""


class _Usage(msgspec.Struct):
    input_tokens: int | None = None  # without the cached ones
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None


class _StopDetails(msgspec.Struct):
    category: str | None = None
    explanation: str | None = None


class _Message(msgspec.Struct):
    content: list[_Block] | None = None
    stop_reason: str | None = None
    stop_details: _StopDetails | None = None
    usage: _Usage | None = None
    error: Any = None


class AnthropicApi:
    def __init__(self, model: ModelSettings, base_url: str, api_key: str) -> None:
        self._model = model
        self._client = anthropic.Anthropic(
            api_key=api_key,
            base_url=base_url.rstrip("/").removesuffix("/v1"),  # this SDK adds it, unlike the other
            timeout=anthropic.Timeout(model.timeout_s, connect=anthropic.DEFAULT_TIMEOUT.connect),
            max_retries=0,
            default_headers=model.headers,
            http_client=anthropic.DefaultHttpxClient(proxy=model.proxy) if model.proxy else None,
        )

    def bindings(self, schema: Schema) -> tuple[Binding, ...]:
        return ("schema", "prompt") if is_closed(schema) else ("prompt",)

    def send(self, prompt: Prompt, schema: Schema, binding: Binding) -> Reply:
        output = without_unset(effort=self._model.reasoning_effort)
        if binding == "schema":
            output["format"] = {"type": "json_schema", "schema": anthropic.transform_schema(dict(schema))}
        system = [{"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}]
        request = without_unset(
            model=self._model.name,
            max_tokens=_MAX_OUTPUT_TOKENS,
            system=system if prompt.system else None,
            messages=[{"role": "user", "content": _content(prompt)}],
            output_config=output or None,
            extra_body=self._model.extra_body or None,
        )
        try:
            response = self._client.messages.with_raw_response.create(**request)
        except anthropic.APIStatusError as error:
            raise RequestFailed(error.status_code, error.body, error.response.headers) from error
        except anthropic.APIError as error:
            raise unreachable(error) from error
        return _reply(decoded(response.http_response.read(), _Message))


def _content(prompt: Prompt) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = [{"type": "text", "text": prompt.user}]
    for image in prompt.images:
        if image.caption:
            parts.append({"type": "text", "text": image.caption})
        source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
        parts.append({"type": "image", "source": source})
    return parts


def _reply(message: _Message) -> Reply:
    if message.error:
        raise failure_in(message.error)
    usage = message.usage or _Usage()
    read = (usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens)
    text = "".join(block.text for block in message.content or () if block.type == "text")
    details = message.stop_details or _StopDetails()
    reason = ": ".join(filter(None, (details.category, details.explanation)))
    refusal = reason if message.stop_reason == "refusal" else None
    flaw = _FLAWS.get(message.stop_reason or "")
    return Reply(text, flaw, sum(filter(None, read)), usage.output_tokens or 0, refusal)
