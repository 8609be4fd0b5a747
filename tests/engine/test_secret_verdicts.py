"""Hiding a secret changes no verdict, no target and nothing that is typed."""

import pytest

from flowtap.virtual.ui import kit
from support.flows import passed, plan, script
from support.secrets import boxes, open_vault, says

SEND = "- aiInput: Phrase\n  value: ${PASSWORD}\n- aiTap: Send\n"


@pytest.mark.parametrize(
    ("secret", "reply", "claim", "status"),
    [
        ("Zq7-Vx4", says(), '"${PASSWORD}" is visible', "passed"),
        ("Zq7-Vx4", says(str.upper), '"${PASSWORD}" is visible', "passed"),
        ("Zq7-Vx4", says(str.upper), '"${PASSWORD}" is not visible', "failed"),
        ("Zq7-Vx4", says(lambda sent: sent.replace("-", ".")), '"${PASSWORD}" is visible', "failed"),
        ("Zq7-Vx4", says(), '"Vx4" is not visible', "failed"),
        ("Zq7-Vx4", says(), '"Password" is visible', "failed"),
        ("Zq7-Vx4", says(), '"Password" is not visible', "passed"),
        ("7391", says(lambda sent: "73.91"), '"7391" is visible', "failed"),
        ("7391", says(lambda sent: "73.91"), '"73.91" is visible', "passed"),
        ("739184", boxes, '"7" is not visible', "failed"),
        ("41111111", says(lambda sent: "4111 1111"), '"${PASSWORD}" is visible', "passed"),
    ],
)
def test_a_claim_is_decided_on_the_real_text(bench, secret, reply, claim, status):
    open_vault(bench.phone, reply)
    attempt = bench.run(f"{SEND}- aiAssert: '{claim}'", env={"PASSWORD": secret}, limits={"check_ms": 50})
    assert [step.status for step in attempt.steps] == ["passed", "passed", status]


@pytest.mark.parametrize("name", ["PASSWORD", "WORD"])
def test_a_password_that_is_also_a_label_breaks_no_target_in_recording_or_replay(bench, name):
    steps = f"- aiInput: Password\n  value: ${{{name}}}\n- aiTap: password\n- aiTap: Send"
    for secret, mode in [("password", "auto"), ("Zq7-Vx4", "replay"), ("Send", "replay")]:
        app = open_vault(bench.restart().phone, hint="Password")
        passed(bench.run(steps, env={name: secret}, mode=mode))
        assert app.sent == secret


@pytest.mark.parametrize(("secret", "user"), [("admin", "Admin"), ("admin", "admin"), ("41111111", "4111 1111")])
def test_another_value_that_resembles_the_secret_is_typed_as_it_is(bench, secret, user):
    app = open_vault(bench.phone)
    passed(bench.run("- aiInput: User\n  value: ${USER}\n" + SEND, env={"PASSWORD": secret, "USER": user}))
    assert (app.user.text, app.sent) == (user, secret)


def test_a_keypad_can_be_tapped_whatever_the_pin(bench):
    tapped = []
    keys = [kit.row(*(kit.link(key, lambda key=key: tapped.append(key)) for key in row)) for row in ("123", "456")]
    open_vault(bench.phone, extra=keys)
    passed(bench.run('- aiAction: tap "2"', env={"PIN": "1234"}, limits={"effect_ms": 50}))
    assert tapped == ["2"]


def test_a_field_hides_what_the_app_or_a_key_leaves_of_a_secret_and_other_fields_stay(bench):
    open_vault(bench.phone, password=False)
    steps = """
        - aiInput: User
          value: Zq7mark
        - aiInput: Phrase
          value: ${TOKEN}
        - aiKeyboardPress: Backspace
        - aiAction: look around
    """
    passed(bench.run(steps, env={"TOKEN": "Zq7markerVx4"}, model=script(plan())))
    assert '"Zq7mark"' in bench.requests[0].user
    assert "markerVx" not in bench.requests[0].user


def test_an_empty_password_field_keeps_its_hint_where_that_is_its_text(bench):
    bench._reader = "dump"
    app = open_vault(bench.restart(api=30).phone)
    model = script(plan(("type", "Phrase", "${PASSWORD}")))
    passed(bench.run("- aiAction: put in ${PASSWORD}", env={"PASSWORD": "Zq7-Vx4"}, model=model))
    assert app.field.text == "Zq7-Vx4"


def test_a_running_step_is_shown_without_a_value_that_may_be_a_password(bench):
    open_vault(bench.phone)
    shown = []
    steps = "- aiInput: User\n  value: ${A}\n- aiInput: Phrase\n  value: ${B}"
    attempt = bench.run(steps, env={"A": "annabel", "B": "Zq7-Vx4"}, on_progress=lambda step: shown.append(repr(step)))
    assert shown and "Zq7" not in "".join(shown)
    assert [step.title for step in attempt.steps] == ['type "annabel" in User', 'type "${B}" in Phrase']
