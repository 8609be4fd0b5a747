"""Writes the step and option references from the schemas. Run it after changing a schema."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
MARK = "<!-- scripts/reference.py writes the rest from the schemas. -->\n"
FLOW, PROJECT, BATCH = (f"{name}.schema.json" for name in ("flow", "project", "batch"))

# A heading stands before the step that it names, in the schema's order.
STEP_HEADINGS = {
    "aiAct": "Goals, assertions and queries",
    "aiTap": "Touch and keys",
    "aiHover": "The web",
    "launch": "Apps and phones",
    "sleep": "Data and control",
    "setDevice": "Device state",
}
COMMON = ("name", "when", "prompt", "locate", "id", "text", "index", "context", "images", "cacheable")
SECTIONS = {"android", "ios", "harmony", "web", "page", "browser", "target", "agent", "ui_state", "limits"}
AS_VALUE = "Replaces the step's value."
NO_EFFECT = "Accepted, with no effect."


@cache
def _schema(file: str) -> Any:
    return json.loads((ROOT / "schemas" / file).read_bytes())


def _part(file: str, pointer: str) -> Any:
    part = reduce(getitem, pointer.split("/")[1:], _schema(file))
    if "$ref" not in part:
        return part
    other, _, pointer = part["$ref"].partition("#")
    return _part(other or file, pointer)


def _described(file: str, pointer: str) -> dict[str, str]:
    """The description of each key of the mapping at `pointer`."""
    names = _part(file, pointer)["properties"]
    return {name: _part(file, f"{pointer}/properties/{name}")["description"] for name in names}


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _line(names: list[str], description: str, indent: str = "") -> str:
    # Markdown would take the text between two dollar signs for a formula.
    return f"{indent}- {_code(names)}: " + re.sub(r"(?<!`)\$\{[^}]*\}", r"`\g<0>`", description)


def _ignored(described: list[dict[str, str]]) -> Iterator[str]:
    names = {name: None for each in described for name, text in each.items() if text.endswith(NO_EFFECT)}
    working = {name for each in described for name, text in each.items() if not text.endswith(NO_EFFECT)}
    yield "\n## Accepted and ignored\n"
    yield f"These belong to Midscene and have no effect: {_code(name for name in names if name not in working)}."


def steps() -> Iterator[str]:
    definitions = _schema(FLOW)["definitions"]
    kinds = {name: _described(FLOW, f"/definitions/{name}") for name in definitions if name.startswith("step.")}
    yield "\n## Common options\n"
    yield from (_line([name], kinds["step.aiTap"][name]) for name in COMMON)
    said: set[tuple[str, str]] = set()
    for kind, described in kinds.items():
        keys = [spelling["required"][0] for spelling in definitions[kind]["oneOf"]]
        if keys[0] in STEP_HEADINGS:
            yield f"\n## {STEP_HEADINGS[keys[0]]}\n"
        own = {name: text for name, text in described.items() if name not in (*keys, *COMMON) and NO_EFFECT not in text}
        if NO_EFFECT not in described[keys[0]]:
            values = [name for name, text in own.items() if text == AS_VALUE]
            again = [name for name, text in own.items() if (name, text) in said and name not in values]
            notes = f" It takes {_code(again)}." if again else ""
            notes += f" The value may stand under {_code(values)}." if values else ""
            yield _line(keys, described[keys[0]] + notes)
            yield from (_line([name], text, "  ") for name, text in own.items() if name not in (*again, *values))
            said.update(own.items())
    yield from _ignored(list(kinds.values()))


def options() -> Iterator[str]:
    android, web, ios, harmony = (
        _described(FLOW, f"/definitions/{name}") for name in ("options", "webOptions", "iosOptions", "harmonyOptions")
    )
    everywhere = {name: text for name, text in android.items() if web.get(name) == text}
    phones = {name: text for name, text in android.items() if ios.get(name) == text}
    groups = {
        "A flow file": _described(FLOW, ""),
        "A task": _described(FLOW, "/definitions/task"),
        "Every platform": everywhere,
        "Every phone": phones,
        "`android`": android,
        "`web`": web,
        "`ios`": ios,
        "`harmony`": harmony,
        "`limits`": _described(PROJECT, "/properties/limits"),
        "`ui_state`": _described(FLOW, "/definitions/ui_state"),
        "The project file": _described(PROJECT, ""),
        "A variable": _described(PROJECT, "/properties/variables/additionalProperties"),
        "A model": _described(PROJECT, "/definitions/model"),
        "The batch file": _described(BATCH, ""),
    }
    said: set[tuple[str, str]] = set()
    for heading, described in groups.items():
        yield f"\n## {heading}\n"
        for name, text in described.items():
            if name not in SECTIONS and NO_EFFECT not in text and (name, text) not in said:
                yield _line([name], text)
        said.update(described.items())
    yield from _ignored(list(groups.values()))


def pages() -> dict[Path, str]:
    """Each page as it should be: its own opening, and then the generated part."""
    parts = {ROOT / "docs/reference/steps.md": steps(), ROOT / "docs/reference/options.md": options()}
    return {
        path: path.read_text("utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"
        for path, lines in parts.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
