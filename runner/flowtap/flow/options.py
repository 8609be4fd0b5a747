"""A platform's section and the `agent:`, `ui_state:` and `limits:` sections as one flat set of options."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from flowtap.device.registry import SECTIONS
from flowtap.errors import FlowError
from flowtap.flow.document import Document, YamlNode
from flowtap.flow.model import Position
from flowtap.flow.problems import near_match, quoted
from flowtap.flow.reader import FileReader
from flowtap.flow.schema import schema
from flowtap.variables import escaped

Options = Mapping[str, YamlNode]

_SECTIONS = ("config", *SECTIONS, "agent", "ui_state", "limits")  # a later one wins
_OUTSIDE_FILES = Position(Path("command line"), 1, 1)


def options_in(root: YamlNode, on: str) -> dict[str, YamlNode]:
    """The options that have an effect on one platform, from a checked document."""
    options: dict[str, YamlNode] = {}
    for section in _SECTIONS:
        if section in root.entries and (section not in SECTIONS or SECTIONS[section].section == on):
            known = _known_in(section)
            given = {name: node for name, node in root.entries[section].entries.items() if known.get(name)}
            if platform := SECTIONS.get(section):
                implied = platform.aliases.get(section, {})
                options |= {name: YamlNode(root.keys[section], value, value) for name, value in implied.items()}
                given = {platform.renamed.get(name, name): node for name, node in given.items()}
            options |= given
    newest = options.pop("aiContexts").entries.get("aiAct") if "aiContexts" in options else None
    oldest = options.pop("aiActionContext", None)
    if context := newest or options.get("aiActContext") or oldest:
        options["aiActContext"] = context
    return options


def without(root: YamlNode, overridden: Callable[[str], Collection[str]]) -> YamlNode:
    """The document less the options that something else overrides, whose variables are then not needed.

    `overridden` gives the names for one section.
    """
    sections = {
        name: replace(node, value={key: value for key, value in node.entries.items() if key not in overridden(name)})
        for name, node in root.entries.items()
        if name in _SECTIONS and node.entries
    }
    return replace(root, value={**root.entries, **sections}) if sections else root


def option_from_text(path: str, text: str, origin: str, on: str) -> dict[str, YamlNode]:
    """A flag's or an environment variable's option. `path` is such as `android.device-id`, in either case style."""
    section, *keys = path.split(".")
    if section in _SECTIONS and keys:
        known = {_plain_name(name): name for name in _known_in(section)}
        if _plain_name(keys[0]) not in known:
            raise FlowError(f"{origin}: unknown option {quoted(keys[0])}{near_match(keys[0], known.values())}")
        keys[0] = known[_plain_name(keys[0])]
    node = YamlNode(_OUTSIDE_FILES, text, escaped(text))
    for key in reversed([section, *keys]):
        node = YamlNode(_OUTSIDE_FILES, {key: node}, keys={key: _OUTSIDE_FILES})
    reader = FileReader(Document(_OUTSIDE_FILES.file, node, [], []), {})
    node, fits = reader.checked(node, schema("project.schema.json#"), "the options")
    if not fits:
        raise FlowError(f"{origin}: " + "; ".join(problem.message for problem in reader.problems))
    return options_in(node, on) if keys else node.entries


def merged(*layers: Options) -> dict[str, YamlNode]:
    """Merge layers of options. Later ones win, and mappings such as appNameMapping merge key by key."""
    options: dict[str, YamlNode] = {}
    for layer in layers:
        for name, node in layer.items():
            below = options[name].entries if name in options else {}
            options[name] = replace(node, value={**below, **node.entries}) if below else node
    return options


@cache
def is_text(name: str) -> bool:
    """Whether an option is free text, which stays a template until its flow runs."""
    tables = [schema("project.schema.json#")["properties"], *map(_known_in, _SECTIONS)]
    return any("string" in table[name].get("type", ()) for table in tables if name in table)


def _known_in(section: str) -> Mapping[str, Any]:
    """Each option's schema, which is empty for those that are accepted and ignored."""
    file = "flow" if section == "config" else "project"
    return dict(schema(f"{file}.schema.json#/properties/{section}")["properties"])


def _plain_name(name: str) -> str:
    return re.sub("[-_]", "", name).lower()
