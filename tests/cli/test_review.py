import pytest

from support.flows import plan
from support.judges import clause, judgement

CLAIM = "one can buy it"
FLOW = f'- launch: shop://products\n- aiAction: tap "Pebble Speaker"\n- aiAssert: {CLAIM}\n'
REDESIGNED = "--device virtual,change=add-to-basket"


def judge(cli, label, verdict="true"):
    return cli.model(lambda request: judgement(request, verdict, clause(CLAIM, "present", label)))


def locks(cli):
    return [(cli.folder / f"{name}.lock").read_text() for name in "ab"]


@pytest.fixture
def recorded(cli):
    for name in "ab":
        cli.write(f"{name}.yaml", FLOW)
    judge(cli, "Add to cart")
    assert cli("run . --device virtual").code == 0
    return locks(cli)


def test_one_answer_repairs_the_same_change_in_every_flow(cli, recorded):
    judge(cli, "Add to basket")
    ran = cli(f"review . {REDESIGNED}", answers="y\n")
    assert (ran.code, ran.output.count("Write these changes?")) == (0, 1)
    old, new = (line for line in ran.output.splitlines() if line.startswith(("  -", "  +")))
    assert ("Add to cart" in old, "Add to basket" in new) == (True, True)
    assert locks(cli) == [lock.replace("label: Add to cart", "label: Add to basket") for lock in recorded]
    assert cli(f"run a.yaml {REDESIGNED} --mode replay").code == 0


def test_actions_and_checks_are_repaired_together(cli):
    flow = FLOW + '- aiAction: put it with my things\n- aiAssert: the text "Cart" is visible'
    cli.write("a.yaml", flow)

    def model(label):
        adds = plan(("tap", label))
        cli.model(lambda r: judgement(r, "true", clause(CLAIM, "present", label)) if "Claim:" in r else adds(r))

    model("Add to cart")
    assert cli("run . --device virtual").code == 0
    model("Add to basket")
    assert cli(f"review . {REDESIGNED} --yes").code == 0
    assert cli(f"run . {REDESIGNED} --mode replay").code == 0


def test_without_consent_or_a_true_claim_nothing_is_written(cli, recorded):
    judge(cli, "Add to basket")
    for answers in ("n\n", ""):
        assert (cli(f"review a.yaml {REDESIGNED}", answers=answers).code, locks(cli)) == (1, recorded)
    judge(cli, "Add to basket", "false")
    assert (cli(f"review a.yaml {REDESIGNED} --yes").code, locks(cli)) == (1, recorded)
    judge(cli, "Add to basket")
    assert cli(f"review . {REDESIGNED} --yes --last-failed").statuses == {"a.yaml": "passed"}


def test_a_review_with_no_model_says_so(cli):
    cli.write("a.yaml", FLOW)
    ran = cli("review . --device virtual")
    assert (ran.code, "--model" in ran.output) == (3, True)
