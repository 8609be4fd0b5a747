import re
import shlex

import pytest

from support.flows import plan, script


@pytest.fixture
def device(cli):
    return cli.attach()[0]


def test_it_prints_the_view_and_its_tokens(cli, device):
    ran = cli("screen")
    assert 'button "Cart"' in ran.output
    assert re.search(r"com.example.shop: \d+ elements, \d+ tokens", ran.output)


@pytest.mark.parametrize(
    ("step", "code", "words"),
    [
        ('tap "Cart"', 0, 'would tap button "Cart" (by rules)'),
        ('type "lamp" in the search box', 0, 'would type "lamp"'),
        ("clearData: com.example.shop", 0, "would clear"),
        ("runAdbShell: am force-stop com.example.shop", 0, "would am force-stop"),
        ("scroll down", 0, "would scroll down"),
        ("aiAssert: the text 'Shop' is visible", 0, "evidence:"),
        ("aiWaitFor: the text 'Nowhere' is visible", 1, "Nowhere"),
        ("buy something nice", 3, "needs a model"),
        ("sleep: 100000", 2, "neither touches"),
    ],
)
def test_it_tells_what_a_step_would_do_and_never_acts(cli, device, step, code, words):
    device.phone.shop.cart["Audio Cable"] = 1
    before = device.phone.png()
    ran = cli(f"screen {shlex.quote(step)}")
    assert (ran.code, words in ran.output) == (code, True), ran.output
    assert device.phone.png() == before
    assert (device.phone.taps, device.phone.shop.cart) == ([], {"Audio Cable": 1})


def test_a_failure_is_worked_on_from_its_tree_with_no_device(cli, device):
    cli.write("flow.yaml", "- aiAct: see my purchases\n- aiAssert: the text 'Cart' is visible")
    cli.model(script(plan(("tap", '"Cart"'))))
    cli("run flow.yaml")
    lock = (cli.folder / "flow.lock").read_text()
    trees = []
    for link in ("shop://products", "shop://account"):
        device.phone.open_url(link)
        cli.write("fails.yaml", "- aiAssert: the text 'Nowhere' is visible")
        failure = cli("run fails.yaml").flows["fails.yaml"].attempts[0].steps[0].failure
        trees.append((cli.folder / "flowtap-out" / failure.tree).rename(cli.folder / f"{len(trees)}.xml"))
    cli.attach(0)
    fits, misses = (cli(f"screen flow.yaml:5 --tree {tree} --mode replay") for tree in trees)
    assert (fits.code, misses.code) == (0, 3)
    assert 'would tap button "Cart" (by recording)' in fits.output
    assert 'the recorded button "Cart" is gone' in misses.output
    assert (cli.folder / "flow.lock").read_text() == lock
    assert "no step on this line" in cli(f"screen flow.yaml:1 --tree {trees[0]}").output


def test_a_tree_that_cannot_be_read_is_named(cli):
    (cli.folder / "cut.xml").write_text("<hierarchy><node")
    for name in ("cut.xml", "absent.xml", "."):
        ran = cli(f"screen --tree {name}")
        assert (ran.code, ran.output.startswith(f"{name}: ")) == (2, True)


def test_a_claim_in_plain_words_is_an_assertion_as_in_the_playground(cli):
    cli.attach()
    assert [cli(f"""screen '"{text}" is visible'""").code for text in ("Cart", "Nowhere")] == [0, 1]
