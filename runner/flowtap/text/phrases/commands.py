"""Parsing sentences that say what to do."""

from dataclasses import dataclass, replace
from itertools import chain

from flowtap.text.phrases.descriptions import Description, describe, is_name
from flowtap.text.phrases.grammar import Sentence, Slots, is_quotation, mentions, read, readings, says, series, without

_TOGGLING = {"enable": True, "check": True, "disable": False, "uncheck": False}
_CHECKABLE = ("switch", "checkbox", "radio")
_UNITS = {"wait": {"ms": 1, "s": 1000}, "background": {"ms": 1, "s": 1000}, "scroll": {"px": 1, "dp": 1}}


@dataclass(frozen=True)
class ParsedCommand:
    verb: str  # named as in `actions`, or "clear", or "state" with a device's state and its value as the text
    target: str | None = None  # a description, as it was written
    text: str | None = None  # what to type (None if it is only described), a key, an app, or what to scroll to
    direction: str | None = None
    amount: int | None = None  # milliseconds, or a distance in `unit`
    unit: str | None = None
    on: bool = False
    to_end: bool = False


def commands_in(template: str) -> list[ParsedCommand] | None:
    """Parse a sentence into commands. Returns None unless every word is accounted for."""
    sentence = read(template)
    return commands_of(sentence, sentence.text) if sentence else None


def is_one_clause(template: str) -> bool:
    """Whether a sentence has no quotation, condition or second part."""
    sentence = read(template)
    return sentence is not None and not mentions("beyond_a_name", sentence.text.replace(" of the ", " "))


def commands_of(sentence: Sentence, part: str) -> list[ParsedCommand] | None:
    found = series("next", without("lead_in", part), lambda clause: _command(sentence, without("lead_in", clause)))
    if found is None:
        return None
    for index, command in enumerate(found):  # a pronoun is clear only in "scroll to X and tap it"
        if command.target and says("pronoun", command.target):
            if index == 0 or found[index - 1].verb != "scroll_until":
                return None
            found[index] = replace(command, target=found[index - 1].text)
    return [command for command in found if command.verb != "nothing"]


def _command(sentence: Sentence, clause: str) -> ParsedCommand | None:
    for verb, slots in chain(readings("command", clause), readings("touch", clause)):
        if verb == "tap" and says("pronoun", slots["target"]):
            return ParsedCommand(verb, slots["target"])
        things = {slot: describe(sentence, slots[slot]) for slot in ("target", "shows") if slot in slots}
        if None not in things.values() and (command := _built(sentence, verb, slots, things.get("target"))):
            return command
    return None


def _built(sentence: Sentence, verb: str, slots: Slots, thing: Description | None) -> ParsedCommand | None:
    target = sentence.restore(slots["target"]) if thing else None
    if thing and (verb in _TOGGLING or verb == "toggle"):
        return _toggling(verb, slots, thing, sentence.restore(slots["target"]))
    match verb:
        case "back" | "home" | "key":
            return ParsedCommand("key", text=slots.get("key") or slots.get("named_key") or verb)
        case "open" if thing:
            return _opening(sentence, slots["target"], thing)
        case "launch":
            app = slots["app"]
            is_described = mentions("article", app) or mentions("qualifier", app) or not is_name(sentence, app)
            return ParsedCommand(verb, text=sentence.literal(app)) if says("url", app) or not is_described else None
        case "clear":
            is_field = thing and (thing.kind == "field" or thing.quoted or thing.id)
            return ParsedCommand(verb, target) if is_field else None
        case "set":
            is_plain = is_quotation(slots["text"]) or any(map(str.isdigit, sentence.restore(slots["text"])))
            is_plain = is_plain or says("verbatim", slots["text"]) or says("proper_name", slots["text"])
            return ParsedCommand(verb, target, sentence.literal(slots["text"])) if is_plain else None
        case "type":
            return _typing(sentence, slots, target)
        case "scroll_until":
            return ParsedCommand(verb, target, sentence.restore(slots["shows"]), slots.get("direction", "down"))
        case "orientation" | "network" | "darkMode" | "notifications":
            return ParsedCommand("state", text=f"{verb} {next(iter(slots.values()))}")
        case "scroll" | "wait" | "swipe" | "background":
            return _measured(verb, slots, target, thing)
    return ParsedCommand(verb, target)


def _opening(sentence: Sentence, target: str, thing: Description) -> ParsedCommand | None:
    if thing.quoted and says("url", thing.name):
        return ParsedCommand("launch", text=thing.name)
    if says("address", target):
        return None  # shop.example may be a site or a package
    # Only a control that leads somewhere will do, not a heading or a switch. If there is none, X may be an app.
    return ParsedCommand("tap", sentence.restore(target if thing.id or thing.is_placed else f"the link to {target}"))


def _toggling(verb: str, slots: Slots, thing: Description, target: str) -> ParsedCommand | None:
    if verb == "check" and not (thing.kind in _CHECKABLE or thing.quoted or slots["target"][0].isupper()):
        return None  # "check the total" asks for a look
    if thing.kind not in _CHECKABLE and not thing.id:
        target = f"the {'checkbox' if 'check' in verb else 'switch'} for {target}"
    return ParsedCommand("toggle", target, on=_TOGGLING.get(verb, slots.get("setting") == "on"))


def _typing(sentence: Sentence, slots: Slots, target: str | None) -> ParsedCommand | None:
    text = slots["text"]
    names_the_field = target is None or text.casefold() in target.casefold()  # "enter city in the City field"
    if says("verbatim", text) or (says("one_word", text) and not names_the_field):
        return ParsedCommand("type", target, sentence.literal(text))
    return ParsedCommand("type", target) if target and not is_quotation(text) and is_name(sentence, text) else None


def _measured(verb: str, slots: Slots, target: str | None, thing: Description | None) -> ParsedCommand | None:
    if verb == "scroll" and thing and not (thing.quoted or thing.id):
        return None  # "scroll down slowly" names no area
    amount = None
    if "amount" in slots:
        scale = _UNITS[verb].get(slots["unit"])
        if scale is None or not says("amount", slots["amount"]):
            return None
        amount = round(float(slots["amount"]) * scale)
    direction = slots.get("direction") or slots.get("end")
    return ParsedCommand(
        verb, target, direction=direction, amount=amount, unit=slots.get("unit"), to_end="end" in slots
    )
