"""The short form in which lock files are written. The long form, which mirrors the types, is read too.

The usual device stands once at the top, a step's only recording stands in the step, a move and its action are one
mapping, and tags that go without saying are left out.
"""

from collections import Counter
from typing import Any

import msgspec

from flowtap.recording.format import Entry, Lock, Perform

_KINDS = {
    "program": "program",
    "branches": "conditions",
    "test": "check",
    "extractor": "query",
    "reason": "needs_model",
}
_OF_MOVE = ("op", *Perform.__struct_fields__)
_TARGETS = ("target", "to", "shows", "previous", "next")
_BLOCKS = ("moves", "program", "each")
_NO_DEVICE = ""


def short(lock: Lock) -> dict[str, Any]:
    data = msgspec.to_builtins(lock)
    devices = Counter(variant.device for entry in lock.steps for variant in entry.recordings)
    usual = devices.most_common(1)[0][0] if devices and _NO_DEVICE not in devices else _NO_DEVICE

    def variant(long: dict[str, Any]) -> dict[str, Any]:
        kept = {key: part for key, part in long.items() if key != "kind" and (key, part) != ("device", usual)}
        return {key: list(map(_short_step, part)) if key in _BLOCKS else part for key, part in kept.items()}

    def entry(long: dict[str, Any]) -> dict[str, Any]:
        variants = list(map(variant, long.pop("recordings", ())))
        # An entry's `test` names a Python test, and a check's is what it tests.
        if len(variants) == 1 and variants[0] and "test" not in long:
            return {**long, **{"check" if key == "test" else key: part for key, part in variants[0].items()}}
        return {**long, "recordings": variants} if variants else long

    head = {"version": data["version"], **({"device": usual} if usual else {})}
    return {**head, "steps": list(map(entry, data.get("steps", ())))}


def long(data: Any) -> Any:
    """Data in either form as the types have it. What fits neither is left for them to refuse."""
    if not (isinstance(data, dict) and isinstance(data.get("steps"), list)):
        return data
    usual = {"device": data["device"]} if "device" in data else {}

    def variant(given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        kind = next((kind for key, kind in _KINDS.items() if key in given), "actions")
        return {"kind": kind, **usual, **{key: _long_block(key, part) for key, part in given.items()}}

    def entry(given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        own = {key: part for key, part in given.items() if key in Entry.__struct_fields__}
        inline = {"test" if key == "check" else key: part for key, part in given.items() if key not in own}
        if inline and "recordings" not in own:
            return {**own, "recordings": [variant(inline)]}
        listed = given.get("recordings")
        return {**given, "recordings": list(map(variant, listed))} if isinstance(listed, list) else given

    rest = {key: part for key, part in data.items() if key not in ("device", "screens")}
    return {**rest, "steps": list(map(entry, data["steps"]))}


def schema() -> dict[str, Any]:
    """The JSON schema of both forms."""
    result: dict[str, Any] = msgspec.json.schema(Lock)
    types = result["$defs"]

    def loosen(name: str, *fields: str) -> None:
        types[name]["required"] = [each for each in types[name]["required"] if each not in fields]

    def named(choice: dict[str, Any]) -> list[str]:
        choice.pop("discriminator", None)
        return [each["$ref"].rpartition("/")[2] for each in choice["anyOf"]]

    def with_fields(name: str, fields: dict[str, Any], required: list[str]) -> dict[str, Any]:
        own = types[name]
        return {**own, "properties": {**own["properties"], **fields}, "required": [*own["required"], *required]}

    loosen("Target", "type")
    loosen("Perform", "op")
    beside = dict.fromkeys((each for each in _OF_MOVE if each != "action"), True)
    actions = named(types["Move"]["properties"]["action"])
    types["ActionInMove"] = {"anyOf": [with_fields(action, beside, ["at"]) for action in actions]}
    for name in ("Move", "Perform"):
        flat = {"properties": types[name]["properties"], "$ref": "#/$defs/ActionInMove"}
        types[name] = {"anyOf": [types[name], flat]}
    entry = types["Entry"]["properties"]
    inline = []
    for name in named(entry["recordings"]["items"]):
        loosen(name, "kind")
        inline.append(one := with_fields(name, {key: entry[key] for key in ("step", "task")}, ["step"]))
        if "test" in one["properties"]:
            one["properties"]["check"] = one["properties"].pop("test")
            one["required"] = ["check", "step"]
    types["Entry"] = {"anyOf": [types["Entry"], *inline]}
    screens = {"type": "array", "items": {"$ref": "#/$defs/Place"}}
    types["Lock"]["properties"] |= {"device": {"type": "string"}, "screens": screens}
    return result


def _short_step(step: dict[str, Any]) -> dict[str, Any]:
    """A move or an instruction."""
    flat = {**step.get("action", {}), **{key: part for key, part in step.items() if key != "action"}}

    def shortened(key: str, part: Any) -> Any:
        if key in _TARGETS and isinstance(part, dict) and part.get("type") == "element":
            return {name: each for name, each in part.items() if name != "type"}
        if key in ("up", "down"):
            return _short_step(part)
        return list(map(_short_step, part)) if key in _BLOCKS else part

    return {key: shortened(key, part) for key, part in flat.items() if (key, part) != ("op", "move")}


def _long_block(key: str, part: Any) -> Any:
    if not (key in _BLOCKS and isinstance(part, list)):
        return part
    return [_long_step(step, {} if key == "moves" else {"op": "move"}) for step in part]


def _long_step(step: Any, defaults: dict[str, str]) -> Any:
    def lengthened(key: str, part: Any) -> Any:
        if key in _TARGETS and isinstance(part, dict):
            return {"type": "element", **part}
        return _long_step(part, {}) if key in ("up", "down") else _long_block(key, part)

    if not isinstance(step, dict):
        return step
    step = {**defaults, **{key: lengthened(key, part) for key, part in step.items()}}
    if "do" not in step:
        return step
    action = {key: part for key, part in step.items() if key not in _OF_MOVE}
    return {"action": action, **{key: part for key, part in step.items() if key not in action}}
