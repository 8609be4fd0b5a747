"""The Python API on a virtual device, judged by the app's own state."""

import dataclasses
import enum
import inspect
import re
import runpy
import sys
from typing import Literal, TypedDict

import pytest

import flowtap
from flowtap.api.shapes import converted, shape_of
from flowtap.api.steps import Steps
from flowtap.device.registry import PLATFORMS
from flowtap.flow.schema import step_kinds
from flowtap.recording.lockfile import read_lock
from flowtap.report.results_file import read_results
from flowtap.virtual import Phone
from support.driver import connected
from support.flows import plan, script
from support.queries import lister


@dataclasses.dataclass
class Item:
    name: str
    price: float


def reported(cli, out="flowtap-out"):
    (flow,) = read_results(cli.folder / out).flows()
    return flow.attempts[-1]


def test_one_recording_serves_every_value_in_loops_and_helpers(cli):
    def visit(agent, name):
        agent.ai_act("have a look at ${item}", item=name)
        agent.ai_assert('the text "${item}" is visible', item=name)
        opened.append(device.phone.shop.pages[-1].product.name)
        agent.back()

    def run(names, mode):
        with flowtap.Agent(lock="shop.lock", mode=mode) as agent:
            for name in names[1:]:
                visit(agent, name)
            visit(agent, names[0])

    (device,), opened = cli.attach(), []
    names = [product.name for product in device.phone.shop.results[:3]]
    model = cli.model(script(plan(("tap", names[1]))))
    run(names[:2], "auto")
    assert (opened, len(model.requests)) == ([names[1], names[0]], 1)
    assert not any(name in (cli.folder / "shop.lock").read_text() for name in names)

    (device,), opened = cli.attach(data_seed=5), []
    names = [product.name for product in device.phone.shop.results[:3]]
    run(names, "replay")
    assert opened == [*names[1:], names[0]]
    assert {step.file.rpartition("/")[2] for step in reported(cli).steps} == {"test_agent.py"}


def test_a_query_gives_the_type_that_was_asked_for_and_replays(cli):
    cli.model(lister)
    for seed, mode in ((0, "auto"), (5, "replay")):
        (device,) = cli.attach(data_seed=seed)
        with flowtap.Agent(lock="shop.lock", mode=mode) as agent:
            items = agent.ai_query("the items on show", list[Item])
        assert len(items) > 2
        assert items == [Item(each.name, each.price) for each in device.phone.shop.results[: len(items)]]


def test_types_become_shapes_and_answers_become_values():
    class Size(enum.Enum):
        SMALL = "S"

    class Row(TypedDict):
        tags: list[Literal["new", "old"]]
        stock: int | None

    @dataclasses.dataclass
    class Shirt:
        size: Size
        note: str = "none"

    assert shape_of(list[Row]) == '{stock: integer | null, tags: ("new" | "old")[]}[]'
    assert shape_of(Shirt) == '{size: "S", note?: string}'
    assert converted({"size": "S", "note": None}, Shirt) == Shirt(Size.SMALL)
    with pytest.raises(flowtap.CouldNotTell, match="does not fit"):
        converted(2.5, int)
    with pytest.raises(flowtap.FlowError, match="cannot return Phone"):
        shape_of(Phone)


def test_the_app_the_evidence_and_the_call_each_have_their_own_error(cli):
    with flowtap.Agent(device="virtual", lock="shop.lock") as agent:
        with pytest.raises(AssertionError, match=r"(?s)not true.*expected: .*Nowhere.*seen: ") as false:
            agent.ai_assert('the text "Nowhere" is visible')
        with pytest.raises(flowtap.CouldNotTell, match="needs a model") as unsure:
            agent.ai_assert("the prices are fair")
        with pytest.raises(flowtap.FlowError, match='no option "cachable"; did you mean "cacheable"'):
            agent.ai_tap("Cart", cachable=False)
        with pytest.raises(flowtap.FlowError, match="direction must be one of"):
            agent.ai_scroll(direction="sideways")
        with pytest.raises(flowtap.FlowError, match="UNSET is not set"):
            agent.ai_keyboard_press("${UNSET}")
    assert isinstance(false.value, flowtap.StepFailed) and not isinstance(unsure.value, AssertionError)
    assert (reported(cli).status, cli("report flowtap-out").code) == ("passed", 0)  # the block expected them all
    assert not re.search("<failure|<error", (cli.folder / "flowtap-out/junit.xml").read_text())
    with pytest.raises(flowtap.FlowError, match="closed"):
        agent.ai_tap("Cart")


def test_after_an_exception_the_device_is_free_the_report_is_red_and_nothing_unproven_is_kept(cli):
    (device,) = cli.attach()
    cli.project("afterEach: [{AndroidHomeButton: }]")
    cli.model(script(plan(("tap", "Cart"))))
    with pytest.raises(AssertionError), flowtap.Agent(lock="shop.lock") as agent:
        agent.ai_act("see what I have chosen")
        assert device.phone.shop.screen == "checkout"
    attempt = reported(cli)
    assert (attempt.status, attempt.steps[-1].phase, agent.report_file.exists()) == ("failed", "teardown", True)
    assert "checkout" in attempt.failure.message and not (cli.folder / "shop.lock").exists()
    flowtap.Agent(lock="shop.lock").close()  # it would wait for a device that was still held


def test_a_typed_password_reaches_only_the_device(cli):
    (device,) = cli.attach()
    with flowtap.Agent(lock="shop.lock") as agent:
        agent.ai_tap("Account")
        agent.ai_input("Password", "c0rrect-horse")
        assert agent.run_adb_shell("echo ${token}", token="t0ken; reboot") == "t0ken; reboot\n"
    assert device.phone.shop.pages[-1].password.text == "c0rrect-horse"
    written = "".join(file.read_text() for file in cli.folder.rglob("*") if file.suffix in (".lock", ".json", ".html"))
    assert "c0rrect" not in written and "t0ken" not in written


def test_a_flow_file_runs_with_its_own_hooks_and_lock_file(cli):
    (device,) = cli.attach()
    cli.model(script(plan(("tap", "Cart"))))
    head = "inputs: {word: }\nteardown: [{AndroidBackButton: }]"
    steps = '- aiAct: see what I have chosen\n- aiBoolean: the text "${word}" is visible\n  name: found'
    cli.write("cart.yaml", steps, head=head)
    with connected(device) as driver, flowtap.Agent(driver=driver, lock="own.lock") as agent:
        assert agent.run_flow("cart.yaml", word="Your cart is empty") == {"found": True}
        with pytest.raises(flowtap.FlowError, match='needs the input "word"'):
            agent.run_flow("cart.yaml")
    assert device.phone.shop.screen != "cart"
    assert "act: see what I have chosen" in [entry.step for entry in read_lock(cli.folder / "cart.lock").steps]


def test_a_custom_step_may_use_the_agent_and_its_steps_replay(cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    steps = """
        import flowtap

        @flowtap.step("cart.expect")
        def expect(words: str, agent: flowtap.Agent) -> str:
            agent.ai_act("see what I have chosen")
            agent.ai_assert('the text "${words}" is visible', words=words)
            return agent.screen().package
    """
    cli.write("flowtap_steps.py", steps)
    cli.write("cart.yaml", "- cart.expect: ${WORDS}")
    cli.model(script(plan(("tap", "Cart"))))
    for mode, words, code in (("auto", "Your cart is empty", 0), ("replay", "Nowhere", 1)):
        (device,) = cli.attach()
        ran = cli(f"run cart.yaml --mode {mode}", env={"WORDS": words})
        assert (ran.code, device.phone.shop.screen, len(reported(cli).steps)) == (code, "cart", 1), ran.output
    assert "cart.yaml:5: not true" in ran.output
    cli.attach()
    with flowtap.Agent(mode="replay", lock="own.lock") as agent:
        assert agent.run_step({"cart.expect": "${w}"}, w="Your cart is empty") == "com.example.shop"


def test_every_step_of_a_flow_has_a_method():
    source = "".join(inspect.getsource(each) for each in Steps.__mro__[:-1])
    in_python = {"Finalize", "runFlow"}  # which is run_flow
    buttons = {step for each in PLATFORMS.values() for step in each.button_steps}  # `back`, `home` and `recent_apps`
    assert {kind for kind in step_kinds().values() if f'"{kind}"' not in source} <= in_python | buttons


def test_tests_that_share_a_lock_file_keep_each_others_recordings(cli):
    functions = "".join(f"def {name}(): return flowtap.Agent(device='virtual')\n" for name in ("cart", "account"))
    shop = runpy.run_path(str(cli.write("shop.py", f"import flowtap\n{functions}")))
    with shop["cart"]() as first, shop["account"]() as second:  # both have read the file before either writes it
        first.ai_tap("Cart")
        second.ai_tap("Account")
    entries = read_lock(cli.folder / "shop.lock").steps
    assert [(each.test, each.step) for each in entries] == [
        ("account", "do: tap Account"),
        ("cart", "do: tap Cart"),
    ]
    assert first.report_file != second.report_file and first.report_file.exists()
