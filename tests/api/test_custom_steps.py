"""A project's own steps: their arguments, results, faults and clean-up."""

import json
import sys
import textwrap

import pytest
from jsonschema import Draft7Validator

STEPS = """
import dataclasses, datetime, json, pathlib, threading, typing
import flowtap

def log(*what):
    with open(pathlib.Path(__file__).with_name("calls.jsonl"), "a") as file:
        print(json.dumps(what, default=repr), file=file)

@dataclasses.dataclass
class Line:
    sku: str
    count: int = 1

@flowtap.step("order.prepare")
def prepare(status: typing.Literal["paid", "open"], count: int = 1, lines: list[Line] = (), due: datetime.date = None):
    "Make an order."
    log("prepare", status, count, lines, due)
    return {"id": 7, "page": "Cart", "lines": lines, "token": "tok-9f8e7d6c5b"}

@flowtap.step("echo")
def echo(text: str = "", lines: list[Line] = ()):
    log("echo", text, lines)
    return text

@flowtap.step("hold")
def hold(what: str, cleanup, fails: bool = False):
    thread = threading.get_ident()
    cleanup.callback(lambda: log("released", what, thread == threading.get_ident()))
    assert not fails

@flowtap.step("borrow")
def borrow():
    yield 5
    log("returned")
    raise OSError("the shelf is gone")

@flowtap.step("crash")
async def crash(password: str):
    raise KeyError(password)

@flowtap.step("hang", timeout=100)
def hang():
    threading.Event().wait(5)
"""


@pytest.fixture
def calls(cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (cli.folder / "flowtap_steps.py").write_text(STEPS)
    return lambda: [json.loads(line) for line in (cli.folder / "calls.jsonl").read_text().splitlines()]


def test_arguments_are_converted_and_the_result_is_a_variable_whose_secrets_stay_hidden(cli, calls):
    (device,) = cli.attach()
    cli.write(
        "order.yaml",
        """
        - launch: Shop
        - order.prepare: {status: paid, count: "${N}", lines: [{sku: 0042}], due: 2027-03-10}
          name: order
        - aiTap: ${order.page}
        - echo: ${order.token}
        - echo: {text: 007, lines: "${order.lines}"}
        """,
    )
    ran = cli("run order.yaml", env={"N": "3"})
    assert (ran.code, device.phone.shop.screen) == (0, "cart"), ran.output
    line = "Line(sku='0042', count=1)"
    assert calls() == [
        ["prepare", "paid", 3, [line], "datetime.date(2027, 3, 10)"],
        ["echo", "tok-9f8e7d6c5b", []],
        ["echo", "007", [line]],
    ]
    assert ran.flows["order.yaml"].attempts[0].output["order"]["id"] == 7
    written = [file.read_text() for file in ran.out.iterdir() if file.is_file()]
    assert not any("9f8e7d6c5b" in text for text in [ran.output, *written])


@pytest.mark.parametrize(
    ("step", "problem"),
    [
        (
            "order.prepare: {status: paid, cuont: 2}",
            '5:39: order.prepare has no argument "cuont"; did you mean "count"?',
        ),
        ("order.prepare: {status: lost}", "5:33: order.prepare cannot take this status"),
        ("order.prepare: {status: paid, lines: [{sku: a, count: x}]}", "5:63: order.prepare cannot take this lines[0]"),
        ("order.prepare:", '5:9: order.prepare needs "status"'),
        ("order.prepar: paid", '5:9: unknown step "order.prepar"; did you mean "order.prepare"?'),
        ("{order.prepare: paid, count: 2}", '5:31: "count" is an argument of order.prepare'),
        ("hold: {what: a, cleanup: b}", '5:25: hold has no argument "cleanup"'),
        ("hang: 3", "5:15: hang takes no value"),
    ],
)
def test_validate_finds_a_wrong_argument_with_its_position(cli, calls, step, problem):
    cli.write("order.yaml", f"- {step}")
    ran = cli("validate order.yaml")
    assert (ran.code, f"order.yaml:{problem}" in ran.output) == (2, True), ran.output


def test_faults_are_told_apart_and_clean_up_always_runs(cli, calls):
    cli.attach()
    cli.project("beforeAll: [{hold: database}]")
    cli.write("a.yaml", "- hold: first\n- hold: {what: second, fails: true}")
    cli.write("b.yaml", "- crash: ${PASSWORD}")
    cli.write("c.yaml", "- hang:")
    cli.write("d.yaml", "- borrow:")
    ran = cli("run a.yaml b.yaml c.yaml d.yaml", env={"PASSWORD": "hunter2-xyz"})
    assert ran.statuses == {"a.yaml": "failed", "b.yaml": "unsure", "c.yaml": "unsure", "d.yaml": "unsure"}
    a, b, c, d = (next(s.failure for s in flow.attempts[0].steps if s.failure) for flow in ran.flows.values())
    assert (a.blame, b.blame, c.blame, d.blame) == ("app", "flow", "flow", "flow")
    assert "assert not fails (flowtap_steps.py:" in a.message
    assert "raise KeyError(password)" in b.log and "hunter2" not in b.log + b.message + ran.output
    assert "timeout of 0.1 s" in c.message and "the shelf is gone" in d.message
    released = [["released", what, True] for what in ("second", "first", "database")]
    assert calls() == [*released[:2], ["returned"], released[2]]


def test_only_the_file_beside_the_project_file_is_imported_and_only_when_needed(cli, calls):
    (cli.folder / "flowtap_steps.py").write_text("import flowtap\n\nraise RuntimeError('no database')\n")
    cli.write("sub/flowtap_steps.py", STEPS)
    cli.write("sub/plain.yaml", "- aiTap: Cart")
    cli.write("sub/own.yaml", "- echo: hi")
    assert cli("validate sub/plain.yaml").code == 0
    ran = cli("validate sub/own.yaml")
    assert "flowtap_steps.py:3:1: cannot import this file: RuntimeError: no database" in ran.output


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ('@step("aiTap")\ndef f(): ...', "has a name that flowtap uses itself"),
        ('@step("a.b")\ndef f(): ...\n@step("a.b")\ndef f(): ...', "is declared twice"),
        ('@step("a.b")\ndef f(*rest): ...', "rest cannot be given by name"),
        ('@step("a.b")\ndef f(x: "Missing"): ...', "'Missing' is not defined"),
        ("@step\ndef f(): ...", "a step needs a name"),
    ],
)
def test_a_step_that_no_flow_could_call_is_refused(cli, calls, source, problem):
    (cli.folder / "flowtap_steps.py").write_text("from flowtap import step\n" + textwrap.dedent(source))
    cli.write("own.yaml", "- a.b:")
    ran = cli("validate own.yaml")
    assert (ran.code, problem in ran.output) == (2, True), ran.output


def test_the_editors_schema_knows_the_steps(cli, calls):
    assert cli("schema").code == 0
    editor = Draft7Validator(json.loads((cli.folder / ".flowtap-schemas/flow.schema.json").read_bytes()))
    good = ["paid", {"status": "open", "count": "${N}", "lines": [{"sku": "a"}]}]
    bad = ["lost", None, {"status": "paid", "cuont": 1}, {"status": "paid", "lines": [{"count": 1}]}]
    valid = [editor.is_valid({"tasks": [{"flow": [{"order.prepare": each, "name": "order"}]}]}) for each in good + bad]
    assert valid == [True] * len(good) + [False] * len(bad)
