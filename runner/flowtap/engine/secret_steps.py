"""Keeping secrets out of a step's words, its prompts and its result."""

import copy
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from msgspec import structs

from flowtap.actions import Described, TypeText, locators_of, with_locators
from flowtap.engine.secret_screens import redacted_view
from flowtap.errors import FlowError
from flowtap.flow.model import Act, Do, Step
from flowtap.redaction import Secrets, as_text
from flowtap.results import StepResult
from flowtap.screen import Screen
from flowtap.screen.element_text import quoted
from flowtap.screen.view import View
from flowtap.variables import Variables, map_placeholders, map_prose, map_texts, placeholders

T = TypeVar("T")

_WORDS = ("goal", "claim", "demand", "description", "context")
_NOT_PROSE = {"id", "name", "kind", "file", "tree", "tags", "rerun", "started_at", "device", "app"}
_SHORTEST = 3  # a shorter value is everywhere by chance


def concealed(step: Step, variables: Variables) -> Step:
    """The step with its words redacted as screens are, so that the two can still be compared."""
    if not variables.secrets:
        return step
    if isinstance(step, Do):
        words = {
            name: locator.text for name, locator in locators_of(step.action).items() if isinstance(locator, Described)
        }
        targets = {name: Described(variables.concealed(text)) for name, text in words.items()}
        return structs.replace(step, action=with_locators(step.action, targets))
    fields: dict[str, Any] = {name: variables.concealed(text) for name in _WORDS if (text := getattr(step, name, None))}
    return structs.replace(step, **fields)


def written_words(step: Step, context: str) -> str:
    """What an action and its contexts write out, apart from their variables."""
    typed = step.action.text if isinstance(step, Do) and isinstance(step.action, TypeText) else ""
    words = [typed, getattr(step, "goal", ""), getattr(step, "context", None) or "", context]
    return map_placeholders("\n".join(words), lambda _: "\n")


def redact_result(result: T, secrets: Secrets) -> T:
    """Redact any result, in place. It may have been made before one of the secrets was known."""

    def change(field: str, value: Any) -> Any:
        if isinstance(value, str):
            return redacted_view(value, secrets) if field == "view" else secrets.redact(value)
        number = as_text(value) if field in ("data", "output") and type(value) in (int, float) else ""
        return secrets.redact(number) if len(number) >= _SHORTEST and number in secrets.shared.names else value

    return map_prose(result, change, _NOT_PROSE) if secrets else result


class OpenValues:
    """The values of the running step that are not secret. Any of them may be about to go into a password field."""

    def __init__(self, variables: Variables) -> None:
        self._variables, self._secrets = variables, variables.secrets
        self._slots: dict[str, str] = {}  # a placeholder for each value
        self._told = ""
        self._sent: dict[str, str] = {}  # values by the placeholders that a model was given for them

    def begin(self, step: Step, told: str, context: str) -> None:
        """`told` is all that the step and its contexts say."""
        self.end()
        if not (isinstance(step, Act) or (isinstance(step, Do) and isinstance(step.action, TypeText))):
            return
        secrets, values = self._secrets, [value for value in self._secrets.in_the_open if value in context]
        for placeholder in placeholders(step.source):
            with suppress(FlowError):
                values.append(secrets.reveal(self._variables.value(placeholder)))
        self._slots = {value: f"${{{secrets.in_the_open[value]}}}" for value in values if value in secrets.in_the_open}
        self._variables.in_step, self._told = tuple(self._slots), told

    def end(self) -> None:
        self._slots, self._sent, self._variables.in_step = {}, {}, ()

    def for_display(self, result: StepResult) -> StepResult:
        """A running step's result, as it may be shown before it is known where its values go."""
        if not (self._slots or self._secrets):
            return result
        shown = copy.copy(result)
        shown.rounds = [copy.copy(each) for each in result.rounds]
        for each in shown.rounds:
            each.plan, each.thought = _without((each.plan, each.thought), self._slots)
        shown.title = _without(shown.title, self._slots)
        return redact_result(shown, self._secrets)

    def outgoing(self, values: dict[str, Any], screen: Screen | None) -> dict[str, Any]:
        """A prompt's values, redacted. While a password field is empty, the step's values become placeholders too."""
        secrets = self._secrets
        withheld = {value: secrets.redact(value) for value in self._slots if value in secrets.shared.names}
        if self._slots and screen:
            waiting = sum(element.node.password and not _is_filled(element.node.text) for element in screen.elements)
            if waiting > len(secrets.named_in(secrets.redact(self._told))):
                showing = "\n".join(f"{element.label}\n{element.value}" for element in screen.elements)
                withheld = {value: slot for value, slot in self._slots.items() if value not in showing} | withheld
        self._sent |= {slot: value for value, slot in withheld.items()}

        def hide(value: Any) -> Any:
            if isinstance(value, View):
                return replace(value, text=redacted_view(value.text, secrets)) if secrets else value
            return map_texts(_without(value, withheld), secrets.redact)

        return {name: hide(value) for name, value in values.items()}

    def incoming(self, reply: Any) -> Any:
        """A model's reply, with the values that `outgoing` withheld put back."""
        if not self._sent:
            return reply
        pattern = re.compile("|".join(map(re.escape, self._sent)))
        return map_texts(reply, lambda text: pattern.sub(lambda slot: self._sent[slot[0]], text))


def _is_filled(text: str) -> bool:
    return text.startswith("•")


def _without(texts: T, slots: dict[str, str]) -> T:
    values = sorted((value for value in slots if len(value) >= _SHORTEST), key=len, reverse=True)
    if not values:
        return texts
    spellings = {spelt: slots[value] for value in values for spelt in (quoted(value)[1:-1], value)}
    pattern = re.compile(rf"(?<![0-9A-Za-z{{])(?:{'|'.join(map(re.escape, spellings))})(?![0-9A-Za-z])")
    return map_texts(texts, lambda text: pattern.sub(lambda match: spellings[match[0]], text))
