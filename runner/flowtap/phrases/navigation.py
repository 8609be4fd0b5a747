"""Sentences that only ask to reach a screen."""

from flowtap.phrases.descriptions import is_name
from flowtap.phrases.grammar import readings, says, without
from flowtap.phrases.quoting import read


def destination(template: str) -> str | None:
    """The name of the screen, as a template."""
    sentence = read(template)
    if sentence is None:
        return None
    text = without("lead_in", sentence.text)
    if any(verb in ("launch", "back", "home", "toggle") for verb, _ in readings("command", text)):
        return None
    names = (slots["name"] for _, slots in readings("destination", text))
    return next(
        (
            sentence.literal(name)
            for name in names
            if is_name(sentence, name) and not says("address", sentence.literal(name))
        ),
        None,
    )


def is_navigation(template: str) -> bool:
    return destination(template) is not None
