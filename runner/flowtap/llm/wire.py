"""What the two wire formats have in common."""

from typing import Any, Protocol, TypeVar

import msgspec

from flowtap.llm.failures import RequestFailed
from flowtap.llm.presets import Binding
from flowtap.llm.prompts import Prompt
from flowtap.llm.replies import Reply
from flowtap.llm.schemas import Schema

T = TypeVar("T")


class Wire(Protocol):
    def bindings(self, schema: Schema) -> tuple[Binding, ...]:
        """The ways in which this schema can be sent, the best first."""

    def send(self, prompt: Prompt, schema: Schema, binding: Binding) -> Reply:
        """One request, never retried. Raises `RequestFailed`."""


def decoded(body: bytes, shape: type[T]) -> T:
    """The SDKs pass on whatever came with status 200, a proxy's web page included, so it is checked here."""
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise RequestFailed(None, f"the answer is no completion ({error}); check the base URL") from error


def unreachable(error: Exception) -> RequestFailed:
    return RequestFailed(None, str(error.__cause__ or error))


def without_unset(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
