"""One model on one server: retries, and what the run has learned that the server cannot do."""

import threading
from dataclasses import replace
from urllib.parse import urlsplit

from flowtap.errors import ContextOverflow, FlowError, ModelError
from flowtap.llm.api import MAX_RETRY_AFTER_S, Api, ImagesRefused, RequestFailed
from flowtap.llm.presets import PRESETS, Binding
from flowtap.llm.prompts import Prompt, compact_json
from flowtap.llm.replies import Reply, Schema
from flowtap.llm.tokens import count_tokens, download_vocabulary
from flowtap.settings import ModelSettings
from flowtap.stop import Stop

_BINDINGS: tuple[Binding, ...] = ("schema", "json", "prompt")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_FIRST_BACKOFF_S = 0.5
_MAX_BACKOFF_S = 8
_JITTER_S = 0.25
_MAX_MESSAGE = 400
_SMALLEST_CONTEXT = 1024
_CUT_BELOW = 0.7  # tokenizers differ by less than this share


class Endpoint:
    """One model on one server, shared by all devices of a run."""

    def __init__(self, model: ModelSettings) -> None:
        if model.provider not in PRESETS:
            raise FlowError(f'unknown model provider "{model.provider}"; use one of {", ".join(PRESETS)}')
        self.name = f"{model.provider}:{model.name}"
        self.takes_images = True
        self.enforces_schemas = True  # until a reply shows that it only pretends to
        self._model = model
        self._preset = PRESETS[model.provider]
        self._base_url = model.base_url or self._preset.base_url
        self._key = (model.api_key or "").strip()
        self._binding = self._preset.binding if model.bind_schema else "prompt"
        self._lowered: dict[str, Binding] = {}  # by schema, since a server may refuse one and take the others
        self._lock = threading.Lock()
        self._api: Api | None = None

    def complete(self, prompt: Prompt, schema: Schema, stop: Stop) -> Reply:
        api = self._connected()
        shape = compact_json(schema)
        best = self._lowered.get(shape, self._binding)
        bindings = [binding for binding in api.bindings(schema) if binding in _BINDINGS[_BINDINGS.index(best) :]]
        for binding in bindings:
            sent = prompt if binding == "schema" and self.enforces_schemas else _describing(prompt, schema)
            try:
                reply = self._retried(api, sent, schema, binding, stop)
                break
            except RequestFailed as failure:
                if binding == bindings[-1] or not failure.format_may_be_refused:
                    raise self._explained(failure, prompt) from None
        if binding != bindings[0]:
            self._lowered[shape] = binding  # only a success shows that the format was the trouble
        return self._counted(reply, sent, schema if binding == "schema" else None)

    def refused(self, reply: Reply) -> ModelError:
        return ModelError(f"{self.name} refused to answer: {self._scrubbed(reply.refusal or 'no reason given')}")

    def _connected(self) -> Api:
        with self._lock:
            if self._api is None:
                self._api = self._connect()
            return self._api

    def _connect(self) -> Api:
        variable = self._preset.key_variables[0]
        if not self._key and self._preset.needs_key and self._base_url == self._preset.base_url:
            raise ModelError(f"{self.name} needs a key: set {variable} in the environment or in .env")
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"the key for {self.name} holds characters that no key has; check {variable}")
        key = self._key or "none"  # the SDKs would otherwise send another provider's key from the environment
        import httpx2

        try:
            address = urlsplit(self._base_url)
            if address.scheme not in ("http", "https") or not address.hostname:
                raise ValueError("the base URL must start with http:// or https://")
            if address.hostname not in _THIS_MACHINE:
                download_vocabulary()
            if self._preset.api == "anthropic":
                from flowtap.llm.anthropic_api import AnthropicApi

                return AnthropicApi(self._model, self._base_url, key)
            from flowtap.llm.openai_api import OpenAIApi

            return OpenAIApi(self._model, self._base_url, key)
        except (ValueError, ImportError, httpx2.InvalidURL) as error:  # a SOCKS proxy needs a further package
            raise ModelError(f"{self.name} cannot be set up: {self._scrubbed(str(error))}") from None

    def _retried(self, api: Api, prompt: Prompt, schema: Schema, binding: Binding, stop: Stop) -> Reply:
        import tenacity

        backoff = tenacity.wait_exponential(_FIRST_BACKOFF_S, _MAX_BACKOFF_S) + tenacity.wait_random(0, _JITTER_S)

        def pause(state: tenacity.RetryCallState) -> float:
            failure = state.outcome.exception() if state.outcome else None
            assert isinstance(failure, RequestFailed)
            if failure.retry_after_s is not None:
                return failure.retry_after_s
            limited_s = _share_of_a_minute(state.attempt_number, self._model.retries) if failure.status == 429 else 0
            return max(backoff(state), limited_s)

        def send() -> Reply:
            try:
                return stop.call(lambda: api.send(prompt, schema, binding))
            except RequestFailed as failure:
                failure.throttled |= failure.status == 429 and self._preset.quota_is_per_minute
                raise

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: isinstance(error, RequestFailed) and error.may_pass),
            stop=tenacity.stop_after_attempt(self._model.retries + 1),
            wait=pause,
            sleep=stop.sleep,
            reraise=True,
        )
        return retrying(send)

    def _counted(self, reply: Reply, prompt: Prompt, bound: Schema | None) -> Reply:
        """The reply with its usage, counted here where the server gave none."""
        text = f"{prompt.system}\n{prompt.user}"
        if self._preset.cuts_prompts and _SMALLEST_CONTEXT <= reply.input_tokens < _CUT_BELOW * count_tokens(text):
            raise ContextOverflow(
                f"{self.name} read only {reply.input_tokens} tokens of a longer prompt; raise its context length"
            )
        return replace(
            reply,
            input_tokens=reply.input_tokens or count_tokens(text + (compact_json(bound) if bound else "")),
            output_tokens=reply.output_tokens or count_tokens(reply.text),
        )

    def _explained(self, failure: RequestFailed, prompt: Prompt) -> ModelError:
        said = self._scrubbed(failure.message)
        if failure.bad_key:
            trouble = "refused the key; check" if self._key else "needs a key; set"
            return ModelError(f"{self.name} {trouble} {self._preset.key_variables[0]}: {said}")
        if failure.no_credit:
            return ModelError(f"the account for {self.name} has no quota or credit left: {said}")
        if failure.overflow:
            return ContextOverflow(f"the prompt does not fit the context of {self.name}: {said}")
        if failure.images_refused and prompt.images:
            self.takes_images = False
            return ImagesRefused(f"{self.name} does not take images: {said}")
        server = urlsplit(self._base_url).netloc.rpartition("@")[2]
        status = f" with status {failure.status}" if failure.status else ""
        wait = f" and asks for a wait of {failure.retry_after_s:.0f} s" if failure.retry_after_s else ""
        return ModelError(f"{self.name} at {server} failed{status}{wait}: {said}")

    def _scrubbed(self, message: str) -> str:
        """A server's message without the credentials that servers and proxies quote back."""
        header_words = [word for value in self._model.headers.values() for word in value.split()[-1:]]
        for secret in filter(None, (self._key, self._model.proxy, *header_words)):
            message = message.replace(secret, "***")
        return " ".join(message.split())[:_MAX_MESSAGE]


def _share_of_a_minute(attempt: int, retries: int) -> float:
    """Growing waits that add up to a minute, which is what most rate limits are counted over."""
    return float(MAX_RETRY_AFTER_S * 3 * 4 ** (attempt - 1) / (4 ** max(retries, attempt) - 1))


def _describing(prompt: Prompt, schema: Schema) -> Prompt:
    shape = f"Reply with only a JSON object that fits this schema: {compact_json(schema)}"
    return replace(prompt, system=f"{prompt.system}\n{shape}")
