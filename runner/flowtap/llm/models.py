"""A run's models by role, and one flow's use of them."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol, TypeVar, get_args

from flowtap.errors import ModelError, NeedsModel
from flowtap.llm.api import ImagesRefused
from flowtap.llm.endpoint import Endpoint
from flowtap.llm.prompts import Prompt, Templates
from flowtap.llm.replies import BadReply, Misshapen, Reply, Schema, parsed
from flowtap.results import Usage
from flowtap.settings import ModelRole, Settings
from flowtap.stop import Stop

T = TypeVar("T")

_REPLIES_PER_QUESTION = 3
_MAX_QUOTED = 3000  # characters of a rejected reply that are shown back


class Answerer(Protocol):
    """What answers a prompt: a server's endpoint, or the agent that calls the MCP server."""

    name: str
    takes_images: bool
    enforces_schemas: bool

    def complete(self, prompt: Prompt, schema: Schema, stop: Stop) -> Reply: ...

    def refused(self, reply: Reply) -> ModelError: ...


class Models:
    """The model for each role, and the budget of calls. It is made once for a run."""

    def __init__(self, settings: Settings, stand_in: Answerer | None = None) -> None:
        """`stand_in` answers for each role that has no model."""
        self.settings = settings
        self.templates = Templates(settings.prompts)
        main = Endpoint(settings.model) if settings.model else stand_in
        own: dict[ModelRole, Answerer] = {role: Endpoint(model) for role, model in settings.role_models.items()}
        self._endpoints = {role: own.get(role, main) for role in get_args(ModelRole)}
        self._calls = 0
        self._lock = threading.Lock()

    def client(self, stop: Stop, platform: str = "app", flow: Settings | None = None) -> "ModelClient":
        """A client for one session. `flow` has that flow's settings, where they differ from the run's."""
        return ModelClient(self, stop, platform, (flow or self.settings).send_screenshots)

    def allows(self, role: ModelRole) -> bool:
        return self.settings.mode != "replay" or (role == "insight" and self.settings.judge)

    def endpoint(self, role: ModelRole) -> Answerer | None:
        return self._endpoints[role] if self.allows(role) else None

    def count_call(self) -> None:
        limit = self.settings.limits.model_calls
        with self._lock:
            if limit is not None and self._calls >= limit:
                raise ModelError(f"the run has reached its limit of {limit} model calls")
            self._calls += 1


class ModelClient:
    """One session's use of the models. It can be stopped, and counts its own tokens and time."""

    def __init__(self, models: Models, stop: Stop, platform: str, send_screenshots: bool) -> None:
        self._models, self._stop, self._platform, self._send_screenshots = models, stop, platform, send_screenshots
        self.usage = Usage()
        self.seconds = 0.0
        # The engine keeps secrets out of a prompt's values, and puts back into a reply what it withheld.
        self.outgoing: Callable[[dict[str, Any]], dict[str, Any]] = lambda values: values
        self.incoming: Callable[[Any], Any] = lambda reply: reply

    def name(self, role: ModelRole) -> str | None:
        endpoint = self._models.endpoint(role)
        return endpoint.name if endpoint else None

    def available(self, role: ModelRole) -> bool:
        return self._models.endpoint(role) is not None

    def sees(self, role: ModelRole) -> bool:
        """Whether this role may be sent screenshots."""
        endpoint = self._models.endpoint(role)
        return endpoint is not None and endpoint.takes_images and self._send_screenshots

    def prompt(self, name: str, /, **values: Any) -> Prompt:
        return self._models.templates.render(name, {"platform": self._platform, **self.outgoing(values)})

    def ask(self, role: ModelRole, prompt: Prompt, schema: Schema, accept: Callable[[Any], T]) -> T:
        """Ask until a reply fits the schema and `accept` raises no `BadReply`. Returns what `accept` does."""
        endpoint = self.require(role)
        references = tuple(self._stop.call(reference.load) for reference in prompt.references)
        question = prompt = replace(prompt, images=prompt.images + references)
        if prompt.images and not endpoint.takes_images:
            raise ImagesRefused(f"{endpoint.name} does not take images")
        for _ in range(_REPLIES_PER_QUESTION):
            self._models.count_call()
            started = time.monotonic()
            try:
                reply = endpoint.complete(question, schema, self._stop)
            finally:
                self.seconds += time.monotonic() - started
            self.usage += Usage(calls=1, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
            if reply.refusal is not None:
                raise endpoint.refused(reply)  # asking again would be refused again, and paid for
            try:
                return accept(self.incoming(parsed(reply, schema)))
            except BadReply as error:
                reason = str(error)
                if isinstance(error, Misshapen):
                    endpoint.enforces_schemas = False
            rejection = f"Your last reply was rejected: {reason}\nIt was: {reply.text[:_MAX_QUOTED]}\nReply again."
            question = replace(prompt, user=f"{prompt.user}\n\n{rejection}")
        raise ModelError(f"{endpoint.name} gave no usable reply in {_REPLIES_PER_QUESTION} tries; the last: {reason}")

    def require(self, role: ModelRole) -> Answerer:
        """The role's endpoint. Raises NeedsModel, which says how to get one."""
        if endpoint := self._models.endpoint(role):
            return endpoint
        if not self._models.allows(role):
            judge = ", or let a model answer it with --judge" if role == "insight" else ""
            raise NeedsModel(f"this step needs a model, and --mode replay uses none: record it with --mode auto{judge}")
        raise NeedsModel(
            "this step needs a model and none is set: pass --model PROVIDER:NAME, such as openai:gpt-6.2-sol with "
            "OPENAI_API_KEY set, or anthropic:claude-sonnet-5-6 with ANTHROPIC_API_KEY"
        )
