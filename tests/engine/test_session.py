"""A session that is given its steps one at a time."""

from contextlib import contextmanager
from pathlib import Path

from flowtap.project import Flags, load_project, parse_steps
from flowtap.recording.lockfile import read_lock
from flowtap.session import RunContext, Session
from support.flows import plan, script
from support.judges import clause, judgement

LOCK = Path("steps.lock")
ONWARD = "go on to the next page"


@contextmanager
def opened(mode="auto"):
    """A function that runs one step, given as text."""
    project = load_project(Flags(options={"mode": mode, "agent.reuseRecordings": "false"}))
    with Session.open(RunContext(project), lock=LOCK) as session:
        yield lambda text: session.run(*parse_steps(text, Path("steps.yaml"), project))
        session.finish()


def test_steps_with_the_same_words_keep_their_own_recordings(cli):
    cli.attach()
    cli.model(script(plan(("tap", "Cart")), plan(("tap", "Continue shopping"))))
    with opened() as run:
        assert [run(ONWARD).planner, run(ONWARD).planner] == ["model", "model"]

    (device,) = cli.attach()
    with opened("replay") as run:
        assert (run(ONWARD).planner, device.phone.shop.screen) == ("recording", "cart")
        assert (run(ONWARD).planner, device.phone.shop.screen) == ("recording", "products")
        assert run(ONWARD).status == "unsure"


def test_running_some_steps_loses_no_other_steps_recordings(cli):
    cli.attach()
    with opened() as run:
        run("aiTap: Cart")
        run("aiTap: Continue shopping")
    with opened() as run:
        assert run("aiTap: Account").status == "passed"
    assert [entry.step for entry in read_lock(LOCK).steps] == [
        "do: tap Cart",
        "do: tap Continue shopping",
        "do: tap Account",
    ]


def test_nothing_is_saved_of_steps_that_a_failure_follows(cli):
    cli.attach()
    with opened() as run:
        run("aiTap: Cart")
        assert run('aiAssert: the text "Nowhere" is visible').status == "failed"
    assert not LOCK.exists()


def test_a_sub_flow_is_recorded_beside_its_own_file_and_gives_its_failure(cli):
    (device,) = cli.attach()
    cli.write("cart.yaml", "- aiTap: Cart")
    cli.write("bad.yaml", '- aiAssert: the text "Nowhere" is visible\n- sleep: 1')
    with opened() as run:
        assert (run("runFlow: cart.yaml").status, device.phone.shop.screen) == ("passed", "cart")
    assert (len(read_lock(Path("cart.lock")).steps), LOCK.exists()) == (1, False)
    with opened() as run:
        assert run("runFlow: bad.yaml").status == "failed"


def test_each_flow_decides_whether_its_screenshots_are_sent(cli):
    cli.attach()
    for name, allowed in (("a.yaml", "true"), ("b.yaml", "false")):
        cli.write(name, "- aiAssert: the colours are pleasant", head=f"agent: {{sendScreenshots: {allowed}}}")
    server = cli.model(lambda request: judgement(request, "true", clause("pleasant", "unstated")))
    cli("run a.yaml b.yaml")
    assert [len(request.images) for request in server.requests] == [1, 0]


def test_a_flow_can_refuse_other_flows_recordings(cli):
    server = cli.model(lambda request: plan(("tap", "Cart"))(request))
    planners = []
    for name, reuse in (("a.yaml", "true"), ("b.yaml", "true"), ("c.yaml", "false")):
        cli.attach()
        cli.write(name, "- aiAction: look at what I am buying", head=f"agent: {{reuseRecordings: {reuse}}}")
        planners.append(cli(f"run {name}").flows[name].attempts[0].steps[0].planner)
    assert (planners, len(server.requests)) == (["model", "shared", "model"], 2)
