"""Chat Completions, which OpenAI and every compatible server speak."""

from typing import Any

import msgspec
import openai

from flowtap.llm.api import RequestFailed, decoded, failure_in, unreachable, without_unset
from flowtap.llm.presets import Binding
from flowtap.llm.prompts import Prompt
from flowtap.llm.replies import CUT_OFF, Reply, Schema, is_strict
from flowtap.settings import ModelSettings

_THINKING = "enable_thinking"


class _Message(msgspec.Struct, frozen=True):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message = _Message()
    finish_reason: str | None = None
    error: Any = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


class OpenAIApi:
    def __init__(self, model: ModelSettings, base_url: str, api_key: str) -> None:
        self._model = model
        self._extra_body = model.extra_body
        self._client = openai.OpenAI(
            api_key=api_key,
            base_url=base_url,
            timeout=openai.Timeout(model.timeout_s, connect=openai.DEFAULT_TIMEOUT.connect),
            max_retries=0,
            default_headers=model.headers,
            http_client=openai.DefaultHttpxClient(proxy=model.proxy) if model.proxy else None,
        )

    def bindings(self, schema: Schema) -> tuple[Binding, ...]:
        return "schema", "json", "prompt"

    def send(self, prompt: Prompt, schema: Schema, binding: Binding) -> Reply:
        extra_body = self._extra_body
        # No output cap is sent: servers disagree on its name, and a small one starves a model that thinks.
        request = without_unset(
            model=self._model.name,
            messages=[{"role": "system", "content": prompt.system}, {"role": "user", "content": _content(prompt)}],
            response_format=_response_format(schema, binding),
            temperature=self._model.temperature,
            reasoning_effort=self._model.reasoning_effort,
            extra_body=extra_body or None,
        )
        try:
            response = self._client.chat.completions.with_raw_response.create(**request)
        except openai.APIStatusError as error:
            # DashScope lets its open-weight Qwen3 models think only in a stream, and they think by default.
            if error.status_code == 400 and _THINKING in str(error.body) and _THINKING not in extra_body:
                self._extra_body = {**extra_body, _THINKING: False}
                return self.send(prompt, schema, binding)
            raise RequestFailed(error.status_code, error.body, error.response.headers) from error
        except openai.APIError as error:
            raise unreachable(error) from error
        return _reply(decoded(response.http_response.content, _Completion))


def _content(prompt: Prompt) -> str | list[dict[str, Any]]:
    if not prompt.images:
        return prompt.user  # some text-only servers refuse a list of parts
    parts: list[dict[str, Any]] = [{"type": "text", "text": prompt.user}]
    for image in prompt.images:
        if image.caption:
            parts.append({"type": "text", "text": image.caption})
        url = f"data:{image.media_type};base64,{image.base64}"
        parts.append({"type": "image_url", "image_url": {"url": url, "detail": "high"}})
    return parts


def _response_format(schema: Schema, binding: Binding) -> dict[str, Any] | None:
    if binding == "schema":
        return {"type": "json_schema", "json_schema": {"name": "reply", "strict": is_strict(schema), "schema": schema}}
    return {"type": "json_object"} if binding == "json" else None


def _reply(completion: _Completion) -> Reply:
    choice = completion.choices[0] if completion.choices else _Choice()
    if completion.error or choice.error or choice.finish_reason == "error":
        raise failure_in(completion.error or choice.error)
    usage = completion.usage or _Usage()
    flaw = CUT_OFF if choice.finish_reason == "length" else None
    refusal = choice.message.refusal or ("its content filter" if choice.finish_reason == "content_filter" else None)
    return Reply(choice.message.content or "", flaw, usage.prompt_tokens or 0, usage.completion_tokens or 0, refusal)
