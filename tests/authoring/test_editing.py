"""Opening, changing and saving flow files: only what was edited may change."""

import shutil

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.authoring.flow_source import FlowSource, Item, scalar
from flowtap.bundled import bundled
from support.authoring import directs, playground
from support.flows import plan, script
from support.programs import require_program
from support.web import Site

EVERYTHING = """\
# yaml-language-server: $schema=flow.schema.json
android: {launch: com.example.shop}   # the app
tags: [smoke]
rows:
    - {word: Cart}
setup:
- sleep: 1

tasks:
    -   name: "first"   # quoted
        continueOnError: true
        flow:
            # why
            -   &open
                aiAction: tap "${word}"     # how

            -   runGherkinScenario: |
                    Then "Your cart is empty" is visible
                    And "Filter" is not visible

            -   aiWaitFor: >-
                    "Continue shopping"
                    is visible
                timeout: 500
            -   runFlow: parts/back.yaml
            -   Finalize:
    -   {name: second, flow: [*open, {aiTap: "Continue shopping"}, {sleep: 2}]}
teardown:
  - sleep: 3"""


@pytest.fixture
def page(cli):
    cli.attach()
    with playground() as page:
        yield page


@pytest.fixture
def flow(cli):
    cli.write("parts/back.yaml", "- aiAction: go back", head="inputs: {}")
    (path := cli.folder / "a.yaml").write_text(EVERYTHING)
    return path


def step(page, words):
    return next(each.id for each in page.controller.draft.all_steps if words in each.text)


def saved(page, name="a.yaml"):
    assert page.send("save", file=name) == (200, None)
    return (page.controller.root / name).read_bytes().decode()


@pytest.mark.parametrize("example", sorted(bundled("flows/examples").glob("*.yaml")), ids=lambda path: path.stem)
def test_an_example_changes_only_where_it_is_edited(cli, page, example):
    shutil.copytree(example.parent, cli.folder, dirs_exist_ok=True)
    page.send("open", file=example.name)
    assert saved(page, example.name) == example.read_text()
    if (lock := example.with_suffix(".lock")).exists():
        assert (cli.folder / lock.name).read_text() == lock.read_text()
    last = page.controller.draft.steps[-1]
    page.send("reword", id=last.id, text="all is well")
    assert saved(page, example.name) == example.read_text().replace(last.text, "aiAssert: all is well")


@pytest.mark.parametrize("as_saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "crlf"])
def test_any_flow_is_edited_in_place(page, flow, as_saved):
    flow.write_bytes(as_saved(EVERYTHING).encode())
    assert page.send("open", file="a.yaml") == (200, None)
    edits = [
        ({"do": "drop", "id": step(page, "sleep: 1")}, "setup:\n- sleep: 1", "setup: []"),
        ({"do": "drop", "id": step(page, "sleep: 2")}, ", {sleep: 2}", ""),
        ({"do": "drop", "id": step(page, "runFlow")}, "            -   runFlow: parts/back.yaml\n", ""),
        ({"do": "reword", "id": step(page, "sleep: 3"), "text": "sleep: 4"}, "sleep: 3", "sleep: 4"),
        ({"do": "rename", "part": 1, "name": "a: b"}, '"first"', "'a: b'"),
        ({"do": "rename", "part": 2, "name": "x, y"}, "second", "'x, y'"),
        (
            {"do": "reword", "id": step(page, "aiWaitFor"), "text": "it is #1"},
            '>-\n                    "Continue shopping"\n                    is visible',
            "'it is #1'",
        ),
        ({"do": "reword", "id": step(page, "aiTap"), "text": "aiTap: A, B"}, '"Continue shopping"}', "'A, B'}"),
    ]
    for command, old, new in edits:
        assert page.send(**command) == (200, None)
        assert saved(page) == as_saved(EVERYTHING.replace(old, new))
        page.send("undo")
        assert saved(page) == as_saved(EVERYTHING)


def test_an_opened_flow_runs_with_its_options_and_takes_new_steps_before_its_tear_down(cli, page, flow):
    page.send("open", file="a.yaml")
    page.send("rerun")
    assert {status for _, status in page.steps} == {"passed"}, page.controller.activity
    page.send("submit", text='tap "Account"')
    assert saved(page, "b.yaml") == EVERYTHING.replace("{sleep: 2}", '{sleep: 2}, {aiAct: tap "Account"}')
    assert not (cli.folder / "a.lock").exists()
    page.send("prove")
    assert page.controller.activity.status == "passed", page.controller.activity


def test_an_edit_that_would_break_or_change_another_step_is_refused(page, flow):
    page.send("open", file="a.yaml")
    for command in (
        {"do": "drop", "id": step(page, "&open")},
        {"do": "reword", "id": step(page, "&open"), "text": 'tap "Account"'},
        {"do": "reword", "id": step(page, "runFlow"), "text": "runFlow: a.yaml"},
    ):
        assert page.send(**command)[0] == 400
    assert saved(page) == EVERYTHING


def test_recordings_that_a_run_has_made_since_are_kept(cli):
    cli.write("a.yaml", '- aiAction: tap "Cart"\n- sleep: 1')
    cli.attach()
    with playground() as page:
        page.send("open", file="a.yaml")
        assert cli("run a.yaml --device virtual").code == 0
        recorded = (cli.folder / "a.lock").read_text()
        page.send("drop", id=step(page, "sleep"))
        saved(page)
    assert (cli.folder / "a.lock").read_text() == recorded


@pytest.mark.parametrize(
    "written",
    [
        "- aiInput: the password field\n  value: tr0ub4dor-x",
        '- aiAction: type "tr0ub4dor-x" in the PIN field',
        "- aiAction: sign in with the password tr0ub4dor-x, please",
        "- aiAction: sign in with ${SHOP_PASSWORD:-tr0ub4dor-x}",
        "- aiInput: Code\n  value: tr0ub4dor-x  # ${API_TOKEN} has it too",
    ],
)
def test_a_password_in_an_opened_flow_reaches_neither_the_page_nor_the_manager(cli, monkeypatch, written):
    if "API_TOKEN" in written:
        monkeypatch.setenv("API_TOKEN", "tr0ub4dor-x")
    before = cli.write("a.yaml", written).read_text()
    cli.attach()
    server = cli.model(lambda _: directs(status="impossible"))
    with playground() as page:
        page.send("open", file="a.yaml")
        page.send("submit", text="buy me a car")
        page.send("rename", part=1, name="other")
        shown = page.state["steps"][0]
        assert server.requests and "tr0ub4dor" not in f"{server.requests} {page.state} {page.controller.unsaved}"
        page.send("undo")
        assert saved(page) == before
        page.send("reword", id=shown["id"], text=shown["text"] + "\ncacheable: false")
        assert ("${API_TOKEN}  #" if "API_TOKEN" in written else "tr0ub4dor-x") in saved(page)


def test_a_written_password_that_is_also_a_variable_stays_out_of_prompts_and_still_replays(cli, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "open-sesame")
    typing = 'type "buyer@shop.example" in the email field and type "open-sesame" in the password field'
    steps = f"- launch: shop://account\n- aiAction: {typing}\n- aiAction: get me in"
    cli.write("a.yaml", steps + '\n- aiAssert: the text "Signed in as buyer@shop.example" is visible')
    server = cli.model(script(plan(("tap", 'button "Sign in"'))))
    with playground("virtual") as page:
        page.send("open", file="a.yaml")
        page.send("rerun")
        assert page.controller.activity.status == "passed"
        saved(page)
    assert "open-sesame" not in str(server.requests)
    assert cli("run a.yaml --device virtual --mode replay").code == 0


@settings(max_examples=60)
@given(
    st.lists(st.text(min_size=1), min_size=1, max_size=4),
    st.lists(st.tuples(st.integers(0, 4), st.none() | st.text(min_size=1)), max_size=4),
    st.sampled_from([False, True, None]),
)
def test_edits_give_the_list_that_was_meant_in_any_style(texts, edits, style):
    flow = {"tasks": [{"flow": [{"aiTap": text} for text in texts], "name": "x"}], "tags": ["kept"]}
    source = FlowSource(yaml.safe_dump(flow, default_flow_style=style, sort_keys=False, width=30))
    changed, items, meant = dict(edits), [], []
    for number, old in enumerate([*texts, None]):
        if (text := changed.get(number, old)) is not None:
            written = f"aiTap: {scalar(text)}" if number in changed else source.item_text(1, number)
            items.append(Item(1, None if old is None else number, written))
            meant.append({"aiTap": text})
    assert yaml.safe_load(source.edited(items, {})) == {"tasks": [{"flow": meant, "name": "x"}], "tags": ["kept"]}


def test_a_web_flow_is_built_run_again_and_carried_on(cli):
    require_program("chromium")
    with Site() as site:
        site.pages["/"] = "<h1>Shop</h1><button onclick='this.after(`Sold out`)'>Buy</button>"
        with playground(None, options={"web.url": site.url}) as page:
            page.send("submit", text='tap "Buy"')
            page.send("rerun")
            page.send("submit", text='"Sold out" is visible')
            assert [status for _, status in page.steps] == ["passed"] * 2, page.controller.activity
            saved(page)
        assert cli("run a.yaml --mode replay").code == 0
