"""The schemas as editors read them, and the YAML that the manual shows."""

import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator
from referencing import Registry
from referencing.jsonschema import DRAFT7

from flowtap.flow.schema import schema, step_kinds, step_schema
from flowtap.project import PROJECT_FILE, load_flow, parse_steps, settings_for

ROOT = Path(__file__).parents[2]
SCHEMAS = {
    name: json.loads((ROOT / "schemas" / name).read_bytes())
    for name in ("flow.schema.json", "project.schema.json", "batch.schema.json", "cases.schema.json")
}
REGISTRY = Registry().with_resources((name, DRAFT7.create_resource(each)) for name, each in SCHEMAS.items())
BLOCK = re.compile(r"^```ya?ml\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w/.-]+\.yaml)\n")
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))) if BLOCK.search(page.read_text("utf-8"))
]


def editor_errors(name, data):
    return [error.message for error in Draft7Validator(SCHEMAS[name], registry=REGISTRY).iter_errors(data)]


def undescribed(part, resolver):
    for key, child in part.items() if isinstance(part, dict) else ():
        for name, option in child.items() if key == "properties" else ():
            if "description" not in (resolver.lookup(option["$ref"]).contents if "$ref" in option else option):
                yield name
        yield from undescribed(child, resolver)


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_schema_is_valid_and_describes_every_key(name):
    Draft7Validator.check_schema(SCHEMAS[name])
    assert list(undescribed(SCHEMAS[name], REGISTRY.resolver(name))) == []


@pytest.mark.parametrize("step", [{"aiAsert": "x"}, {"aiTap": "x", "sleep": 5}, {"aiWaitFor": "x", "timeout": "soon"}])
def test_an_editor_marks_a_bad_step(step):
    assert editor_errors("flow.schema.json", {"tasks": [{"flow": [step]}]})


def test_the_manual_names_every_step_and_option():
    manual = "".join(
        (ROOT / "docs/reference" / name).read_text("utf-8") for name in ("steps.md", "options.md", "web.md")
    )
    sections = ("", *(f"/properties/{name}" for name in ("android", "web", "ios", "harmony", "ui_state", "limits")))
    options = [name for section in sections for name in schema(f"project.schema.json#{section}")["properties"]]
    options += [name for kind in step_kinds().values() for name in step_schema(kind)["properties"]]
    assert [name for name in (*step_kinds(), *options) if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_yaml_on_a_page_loads(folder, page):
    """A block whose first line is `# path/name.yaml` is that file, for the other blocks of its page."""
    blocks = BLOCK.findall(page.read_text("utf-8"))
    names = [match[1] if (match := FILE_NAME.match(block)) else f"{index}.yaml" for index, block in enumerate(blocks)]
    paths = [folder.write(name, block) for name, block in zip(names, blocks, strict=True)]
    for block, path in zip(blocks, paths, strict=True):
        data = yaml.safe_load(block)
        if path.name == PROJECT_FILE:
            path.write_text(block, "utf-8")
            settings_for(folder.project())
            assert editor_errors("project.schema.json", data) == []
        elif isinstance(data, dict) and ("tasks" in data or "cases" in data):
            assert load_flow(path, folder.project(), content=block.encode()).warnings == ()
            assert editor_errors("flow.schema.json" if "tasks" in data else "cases.schema.json", data) == []
        elif isinstance(data, list) and any(key in step_kinds() for key in data[0]):
            assert parse_steps(block, path)
