"""Whatever a file holds, it loads or is refused with positions."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.errors import FlowError
from flowtap.flow.problems import InvalidFile
from flowtap.flow.reader import unknown_variables
from flowtap.flow.schema import schema, step_kinds, step_schema
from flowtap.project import load_batch, load_flow, load_project, settings_for

examples = settings(max_examples=100)

TEXT = (
    b"android: &a {deviceId: x}\ntasks:\n  - name: 'n'\n    flow:\n      - ai: |\n          go ${A}\n      - sleep: 5\n"
)
PIECES = [
    b"*a",
    b"&a ",
    b"<<: ",
    b"\t",
    b"\n",
    b": ",
    b"- ",
    b"? ",
    b"{",
    b"]",
    b'"\\',
    b"!!x ",
    b"---\n",
    b"\xff",
    b"%",
]
SCALARS = st.sampled_from(
    [None, True, False, 0, -1, 1.5, 10**40, "", "x", "up", "clear", "${A}", "${B:-1}", "\0", "Then x"]
)


def shaped(part, depth=0):
    """Values that mostly follow the schema, so that they get past it and into the code behind."""
    if depth > 3 or not isinstance(part, dict):
        return SCALARS
    choices = [SCALARS]
    if known := part.get("properties"):
        entries = st.sampled_from(list(known)).flatmap(
            lambda key: st.tuples(st.just(key), shaped(known[key], depth + 1))
        )
        choices += [st.lists(entries, max_size=4).map(dict)] * 2
    else:
        inner = shaped(part.get("items") or part.get("additionalProperties"), depth + 1)
        choices += [st.lists(inner, max_size=2), st.dictionaries(st.sampled_from(["x", "prompt"]), inner)]
    return st.one_of(choices)


@st.composite
def steps(draw):
    key = draw(st.sampled_from(list(step_kinds())))
    known = step_schema(step_kinds()[key])["properties"]
    names = draw(st.lists(st.sampled_from([name for name in known if name not in step_kinds()] or [key]), max_size=2))
    return {name: draw(st.one_of(st.just("x"), shaped(known[name]))) for name in (key, *names)}


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return tmp_path_factory.mktemp("any")


def loads_or_is_refused(place, content):
    project = load_project(folder=place, environment={})
    try:
        flow = load_flow(place / "flow.yaml", project, content=content)
    except InvalidFile as invalid:
        assert any(not problem.warning for problem in invalid.problems)
        assert all(problem.at.line >= 1 and str(problem).isprintable() for problem in invalid.problems)
    else:
        if not unknown_variables(flow, ()):
            settings_for(project, flow)


@examples
@given(st.lists(st.tuples(st.integers(0, len(TEXT)), st.sampled_from(PIECES) | st.binary(max_size=3)), max_size=4))
def test_damaged_text(place, insertions):
    content = TEXT
    for offset, piece in insertions:
        content = content[:offset] + piece + content[offset + 1 :]
    loads_or_is_refused(place, content)


@examples
@given(st.lists(steps(), min_size=1, max_size=4))
def test_any_steps(place, listed):
    loads_or_is_refused(place, json.dumps({"tasks": [{"flow": listed}]}).encode())


@examples
@given(shaped(schema("flow.schema.json#")))
def test_any_outline(place, outline):
    loads_or_is_refused(place, json.dumps({"tasks": [], **outline} if isinstance(outline, dict) else outline).encode())


@examples
@given(shaped(schema("project.schema.json#")), shaped(schema("batch.schema.json#")))
def test_any_project_or_batch_file(tmp_path_factory, project, batch):
    folder = tmp_path_factory.getbasetemp() / "any-project"
    folder.mkdir(exist_ok=True)
    (folder / "flowtap.yaml").write_text(json.dumps(project))
    (folder / "x").write_text(json.dumps(batch))
    with suppress(FlowError):
        assert settings_for(load_project(folder=folder, environment={})).mode in ("auto", "replay", "record", "live")
    with suppress(InvalidFile):
        assert load_batch(folder / "x", {}).patterns
