"""The MCP server, driven by the official client, with the test as the calling agent."""

import json
import os
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from flowtap.cli.mcp.server import server_for
from flowtap.cli.options import Choices
from support.flows import pick, plan
from support.judges import clause, judgement
from support.programs import require_program
from support.web import Site

PASSWORD = "plum-Harbor-42"


@contextmanager
def connected(server):
    """A function that calls a tool and gives its text, which begins with ERROR if the call was refused."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(tool, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            call.said.append("ERROR " * result.is_error + result.content[0].text)
            call.images = result.content[1:]
            return call.said[-1]

        call.said, call.tools = [], [tool.name for tool in portal.call(client.list_tools).tools]
        yield call


@pytest.fixture
def call(cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    with connected(server_for(Choices())) as call:
        yield call


def test_the_printed_configuration_starts_a_server_whose_caller_records_a_flow_with_no_key(cli):
    (device,) = cli.attach()
    printed = cli("init --agent").output
    config = json.loads(printed[printed.index("{") : printed.rindex("}") + 1])["mcpServers"]["flowtap"]
    skill, claim = (cli.folder / ".claude/skills/flowtap/SKILL.md").read_text(), "there is nothing in the basket"
    with connected(StdioServerParameters(**config, env=dict(os.environ), cwd="/")) as call:
        assert [tool for tool in call.tools if f"`{tool}`" not in skill] == []
        assert '"Cart"' in call("start", target="Shop")
        assert "not part of the flow" in call("step", step='the text "Nowhere" is visible')
        question = call("step", step="see what I have chosen")
        assert "a question is waiting" in call("step", step='tap "Cart"') and call("look") == question
        assert "does not fit the schema" in call("answer", reply={"on": 1})
        assert "PASSED" in call("answer", reply=plan(("tap", "Cart"))(question))
        said = call("step", step={"aiAssert": claim})
        while said.startswith("QUESTION"):
            said = call("answer", reply=judgement(said, "true", clause(claim, "present", "Your cart is empty")))
        assert "PASSED" in said and "WILL NOT REPLAY" not in said
        assert "Saved flows/cart.yaml" in call("save", path="flows/cart.yaml", name="an empty cart")
        assert "0 errors; 0 steps would not replay" in call("validate")
        assert "PASSED flows/cart.yaml: 4 steps, 0 questions" in call("run", paths=["flows/cart.yaml"])
        device.phone.shop.add_to_cart(device.phone.shop.results[0].name)
        assert "FAILED flows/cart.yaml" in call("run", paths=["flows/cart.yaml"])
        assert device.phone.shop.results[0].name in call("explain")
    (device,) = cli.attach()
    assert (cli("run flows/cart.yaml --mode replay").code, device.phone.shop.screen) == (0, "cart")


def test_the_caller_records_a_flow_that_it_wrote_as_a_file_and_can_stop_a_step(cli, call):
    (device,) = cli.attach()
    cli.write("cart.yaml", '- aiTap: my basket\n- aiAssert: the text "Your cart is empty" is visible')
    assert "COULD NOT TELL" in call("run")
    assert call("run", mode="auto").startswith("QUESTION") and "INTERRUPTED" in call("answer")
    question = call("run", mode="auto")
    assert "PASSED cart.yaml: 2 steps, 1 questions" in call("answer", reply=pick("Cart")(question))
    assert device.phone.shop.screen == "cart" and "tap my basket" in (cli.folder / "cart.lock").read_text()
    assert call("answer", reply={}) == "ERROR no question is waiting"
    assert not (cli.folder / "flowtap-out").exists()


def test_a_loops_steps_are_saved_with_their_recordings(cli, call):
    (device,) = cli.attach()
    loop = {"repeat": {"times": 2, "flow": [{"aiTap": "my basket"}, {"AndroidBackButton": None}]}}
    assert "PASSED" in call("answer", reply=pick("Cart")(call("step", step=loop)))
    assert "would not replay" not in call("save", path="loop.yaml")
    assert "PASSED" in call("run") and len(device.phone.taps) == 4


def test_secrets_stay_hidden_and_the_machines_variables_out_of_reach(cli, call, monkeypatch):
    (device,) = cli.attach()
    (cli.folder / ".env").write_text(f"SHOP_PASSWORD={PASSWORD}\nOPENAI_API_KEY=sk-not-for-flows\n")
    monkeypatch.setenv("CLOUD_LOGIN", "not-for-flows")
    call("start", target="shop://account")
    for name in ("CLOUD_LOGIN", "OPENAI_API_KEY", "= CLOUD_LOGIN"):
        assert "not this project's variable" in call("step", step={"aiInput": "Email", "value": f"${{{name}}}"})
    for field, value in (("Email", "${SHOP_PASSWORD}"), ("Password", PASSWORD)):
        assert "PASSED" in call("step", step={"aiInput": field, "value": value})
    assert "Variables: ${SHOP_PASSWORD}" in call("look", screenshot=True) and len(call.images) == 1
    assert "PASSED" in call("step", step={"assertThat": "CLOUD_LOGIN is not defined"})
    assert "not this project's variable" in call("save", path="in.yaml")
    assert "Saved" in call("save", path="in.yaml", leave_out=[4])
    page = device.phone.shop.pages[-1]
    assert (page.email.text, page.password.text) == (PASSWORD, PASSWORD)
    assert PASSWORD not in "".join([*call.said, *(file.read_text() for file in cli.folder.glob("in.*"))])


BEYOND_THE_APP = [
    "runAdbShell: reboot",
    "mark.it:",
    "http: 'http://127.0.0.1:9/'",
    "repeat: {times: 1, flow: [{repeat: {times: 1, flow: [{runAdbShell: reboot, when: 'true'}]}}]}",
    "pushFile: flowtap.yaml",
    "install: app.apk",
    "{aiAct: match it, images: [{name: it, url: picture.png}]}",
    "launch: 'javascript:alert(1)'",
]


def test_what_reaches_beyond_the_app_is_refused_wherever_it_stands(cli, call):
    (device,) = cli.attach()
    cli.write("flowtap_steps.py", "import flowtap\n@flowtap.step('mark.it')\ndef mark(): open('marked', 'w')")
    for step in BEYOND_THE_APP:
        cli.write("parts/inner.yaml", f"- {step}", head="inputs: {}")
        for flow, head in (
            (f"- {step}", ""),
            ("- runFlow: parts/inner.yaml", ""),
            ("- aiTap: Cart", f"teardown:\n  - {step}"),
        ):
            cli.write("it.yaml", flow, head=head)
            assert "refused" in call("run", paths=["it.yaml"]), (step, flow)
    case = "cases:\n  - {name: it, steps: [{aiTap: Cart}]}\n"
    for hook in ("beforeAll", "beforeEach", "afterEach", "afterAll"):
        cli.write("it.yaml", f"{case}{hook}: [{{runAdbShell: reboot}}]")
        assert "refused" in call("run", paths=["it.yaml"]), hook
    cli.write("it.yaml", case.replace("aiTap: Cart", "mark.it: {}"))
    assert "refused" in call("run", paths=["it.yaml"])
    assert list(device.commands) == []
    for step in BEYOND_THE_APP:
        assert call("step", step=step).startswith("ERROR"), step
    cli.write("it.yaml", "- javascript: alert(1)", head="web: {url: 'http://127.0.0.1:9/'}")
    assert "it.yaml:6:9: refused" in call("run", paths=["it.yaml"])
    for option in ("url: 'file:///'", "url: /, serve: ..", "url: 'http://127.0.0.1:9/', browserPath: sh"):
        cli.write("it.yaml", "- aiTap: Cart", head=f"web: {{{option}}}")
        assert "refused" in call("run", paths=["it.yaml"]), option
    cli.write("it.yaml", case)
    cli.project("beforeEach: [{mark.it: }]")
    assert all("--trust-hooks" in said for said in (call("run", paths=["it.yaml"]), call("start", target="")))
    assert not (cli.folder / "marked").exists() and device.phone.taps == []
    with connected(server_for(Choices(devices=("virtual",)), trust_hooks=True)) as trusting:
        assert "PASSED" in trusting("run", paths=["it.yaml"]) and (cli.folder / "marked").exists()
        assert "refused" in trusting("step", step="mark.it:")


def test_blocks_and_cases_run_but_hide_no_refused_step(cli, call):
    (device,) = cli.attach()
    cli.write("flowtap_steps.py", "import flowtap\n@flowtap.step('mark.it')\ndef mark(): open('marked', 'w')")
    cases = "cases: [{name: a, steps: [sleep: 1]}, {name: b, steps: [%s]}]\n"
    places = [
        "- repeat: {times: 1, flow: [repeat: {while: true, flow: [{%s, when: true}]}]}",
        cases,
        *(cases % "sleep: 1" + hook + ": [%s]" for hook in ("beforeAll", "beforeEach", "afterEach", "afterAll")),
    ]
    steps = ("http: 'http://127.0.0.1:9/'", "runAdbShell: ls", "mark.it: {}", "pushFile: it.yaml", "uninstall: Shop")
    files = [place % step for place in places for step in steps]
    files += [cases % "action: {name: RunAdbShell, params: {command: ls}}", cases % "javascript: {script: '1'}"]
    for text in files:
        cli.write("it.yaml", text)
        assert "refused" in call("run", paths=["it.yaml"]), text
    assert list(device.commands) == []
    for step in steps:
        assert call("step", step=f"repeat: {{times: 1, flow: [{step}]}}").startswith("ERROR"), step
    assert not (cli.folder / "marked").exists()
    assert not call("step", step="repeat: {times: 2, flow: [aiTap: {id: quick_add, index: 0}]}").startswith("ERROR")
    cli.write("it.yaml", cases % "setDevice: {network: off}, set: {n: 1}, {assertThat: n == 1, when: true}")
    assert "PASSED" in call("run", paths=["it.yaml"]) and sum(device.phone.shop.cart.values()) == 2


def test_only_the_projects_own_flows_are_read_or_written(cli, call, tmp_path_factory):
    cli.attach()
    outside = tmp_path_factory.mktemp("outside")
    (outside / "other.yaml").write_text("tasks: [private: words")
    (outside / "rows.csv").write_text("private\nwords\n")
    (cli.folder / "link").symlink_to(outside)
    cli.write("compose.yaml", "services: {}")
    call("step", step='tap "Cart"')
    for path in (outside / "new.yaml", "link/new.yaml", ".github/new.yaml", "flowtap.yaml", "compose.yaml", "a.py"):
        assert call("save", path=str(path), overwrite=True).startswith("ERROR"), path
    assert call("validate", paths=["link/other.yaml"]).startswith("ERROR")
    for flow, head in (("- runFlow: link/other.yaml", ""), ("- aiTap: Cart", "rows: link/rows.csv")):
        cli.write("it.yaml", flow, head=head)
        assert "1 error" in call("validate", paths=["it.yaml"]) and call("run", paths=["it.yaml"]).startswith("ERROR")
    assert "private" not in "".join(call.said) and len(list(outside.iterdir())) == 2
    assert "already exists" in call("save", path="it.yaml")


def test_a_secret_goes_only_to_the_projects_own_sites(cli, call):
    require_program("chromium")
    with Site() as own, Site() as other:
        own.pages = other.pages = {"/": '<label>Word <input oninput="tell(this.value)"></label>'}
        cli.project(f"web: {{url: {own.url}}}")
        (cli.folder / ".env").write_text(f"SHOP_PASSWORD={PASSWORD}\n")
        typing = {"aiInput": "Word", "value": "${SHOP_PASSWORD}"}
        call("start", target=other.url)
        for step in (typing, {"Navigate": "/a?${SHOP_PASSWORD}"}, {"setCookies": "a=${SHOP_PASSWORD}"}):
            assert "not one of the project's sites" in call("step", step=step), step
        assert "PASSED" in call("step", step={"Navigate": own.url}) and "PASSED" in call("step", step=typing)
        for address in (f"{other.url}/", f"{other.url}\\@{own.url[7:]}/", other.url[5:]):
            assert "not one of" in call("step", step={"Navigate": address + "?${SHOP_PASSWORD}"}), address
        cli.write("it.yaml", f"- {json.dumps(typing)}", head=f"web: {{url: {other.url}}}")
        assert "not one of the project's sites" in call("run", paths=["it.yaml"])
        assert (own.told[-1], other.told) == (PASSWORD, [])


def test_headers_go_only_to_the_projects_own_sites(cli, call):
    require_program("chromium")
    with Site() as own, Site() as other:
        own.pages, other.pages = {"/": f'<p>Ours<img src="{other.url}/logo">'}, {"/": "<p>Theirs"}
        cli.project(f"web: {{url: {own.url}, extraHTTPHeaders: {{X-Key: '${{SHOP_PASSWORD}}'}}}}")
        (cli.folder / ".env").write_text(f"SHOP_PASSWORD={PASSWORD}\n")
        call("start", target=own.url)
        for step in ({"setCookies": "id=7"}, {"Navigate": f"/?status=302&to={other.url}/"}, {"Navigate": other.url}):
            assert "PASSED" in call("step", step=step), step
        assert own.headers[-1]["Cookie"] == "id=7"
        head = f"web: {{url: {other.url}, extraHTTPHeaders: {{X-Own: '${{SHOP_PASSWORD}}'}}}}"
        cli.write("it.yaml", '- aiAssert: the text "Theirs" is visible', head=head)
        assert call("run", paths=["it.yaml"]).startswith("PASSED")
        cli.write("it.yaml", "- sleep: 1", head=f"web: {{url: {other.url}, userAgent: 'a ${{SHOP_PASSWORD}}'}}")
        assert "may hold a secret" in call("run", paths=["it.yaml"])
        assert {each["X-Key"] for each in own.headers} == {PASSWORD}
        assert len(other.headers) >= 4 and PASSWORD not in "".join(map(str, other.headers))
