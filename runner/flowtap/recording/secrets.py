"""Making a new recording free of secrets, in such a way that it replays whichever of them a later run knows."""

from typing import Any

import msgspec

from flowtap.actions import TypeText
from flowtap.recording.format import Variant, instructions_in
from flowtap.redaction import Hidden, Secrets
from flowtap.text.echoes import is_common_word
from flowtap.text.values import contains
from flowtap.variables import UNKNOWN, escaped, map_literals, map_prose, placeholders

_NOT_PROSE = {
    "id",
    "ids",
    "package",
    "device",
    "caller",
    "shared_with",
    "background",
    "images",
    "cell",
    "look",
    "area",
    "container",
    "cells",
    "skipped",
}


def without_secrets(variant: Variant, key: str, secrets: Secrets) -> Variant | None:
    """The variant for the step with this key, as it may be stored. None if it cannot do without a secret."""
    named = {each.path if each.expression is None else f"= {each.expression}" for each in placeholders(key)}
    written = " ".join(key.split("${")[:1] + [rest.partition("}")[2] for rest in key.split("${")[1:]])
    moves = [*getattr(variant, "moves", ()), *instructions_in(getattr(variant, "program", ()))]
    typed = {action.text for each in moves if isinstance(action := getattr(each, "action", None), TypeText)}

    def stored(text: str, is_typed: bool) -> str:
        was_hidden = secrets.named_in(text)

        def one(slot: str, hidden: Hidden) -> str:
            is_new, name = slot not in was_hidden, secrets.shared.names[hidden.value]
            is_chance = is_new and hidden.value not in secrets.own and is_common_word(hidden.value)
            # No variable could stand in for a password that the flow writes out.
            is_needed = is_typed and hidden.value in secrets.shared.written
            if not hidden.is_part and (is_chance or is_needed or contains(written, hidden.shown)):
                return escaped(hidden.shown)  # the step's own words, or the app's
            if hidden.is_part or not (is_new or hidden.value in secrets.shared.late):
                return escaped(slot)
            # A replay may come here before it knows the secret. The variable fits the screen either way.
            if name in named:
                return f"${{{name}}}"
            return UNKNOWN if name.startswith("=") else f"${{{name}:-{UNKNOWN}}}"

        return secrets.replace(secrets.redact(text), one, escaped)

    def change(_field: str, value: Any) -> Any:
        return map_literals(value, lambda text: stored(text, value in typed)) if isinstance(value, str) else value

    pinned = {name: secrets.reveal(value) for name, value in variant.given.items()}
    given = {name: secrets.redact(v) for name, v in variant.given.items() if pinned[name] not in secrets.shared.late}
    try:
        return msgspec.structs.replace(map_prose(variant, change, {*_NOT_PROSE, "given", "branch"}), given=given)
    except ValueError:  # a pattern or a format, which cannot hold a variable
        return None
