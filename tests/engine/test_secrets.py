"""Secrets reach the device and nothing else."""

import io

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from flowtap.redaction import Secrets
from support.flows import passed, plan, script

SIGN_IN = """
    - launch: shop://account
    - aiAction: sign in as a@shop.example with ${SHOP_PASSWORD}
    - aiTap: Show password
    - aiAssert: '"${SHOP_PASSWORD}" is visible'
"""


def signing_in(password="${SHOP_PASSWORD}"):
    return plan(("type", "Email", "a@shop.example"), ("type", "Password", password), ("tap", ("button", "Sign in")))


@pytest.mark.parametrize(
    "name",
    [
        *("SHOP_PASSWORD", "apiKey", "card.pin", "my-secret", "TOKEN2", "DB_PASS", "USER_PWD", "PASSWD", "APIKEY"),
        *("PGPASSWORD", "dbpass", "CLIENTSECRET", "accesstoken", "passphrase", "PINCODE", "otp", "CARD_CVV"),
    ],
)
def test_a_whole_word_makes_a_name_secret_unless_it_is_declared_public(name):
    assert Secrets().is_secret(name)
    assert not Secrets(public={name}).is_secret(name)


@pytest.mark.parametrize(
    "name", ["SHIPPING", "KEYWORD", "monkey", "SPIN_COUNT", "PASSENGER", "BYPASS", "PASSPORT", "SECRETARY"]
)
def test_part_of_a_word_does_not(name):
    assert not Secrets().is_secret(name)
    assert Secrets(declared={name}).is_secret(name)


def test_the_working_directory_is_no_password():
    assert Secrets().conceal("PWD", "/home/ann") == "/home/ann"
    assert Secrets().conceal("PWD", "hunter2") == "${PWD}"


@settings(max_examples=200)
@given(st.text(min_size=1).filter(str.strip))
def test_any_value_is_hidden_and_comes_back(value):
    secrets = Secrets(known={"PIN": value})
    hidden = secrets.redact(f"<{value}>")
    assert "${PIN}" in hidden
    assert secrets.redact(hidden) == hidden
    assert secrets.reveal("${PIN}") == value


@pytest.mark.parametrize("password", ["q7z", "p@ss\"w'rd <&> $(x) \\ 你好"])
def test_a_password_that_the_app_shows_back_is_in_no_request_result_or_file(bench, password):
    steps = SIGN_IN + "    - aiAction: look around\n    - runAdbShell: echo ${SHOP_PASSWORD} >&2"
    attempt = bench.run(
        steps, env={"SHOP_PASSWORD": password}, model=script(signing_in(), plan()), keep_screenshots="all"
    )
    assert [step.status for step in attempt.steps] == ["passed"] * 5 + ["failed"]
    assert bench.phone.shop.password == password

    files = [path.read_text() for path in bench.folder.rglob("*") if path.suffix in (".lock", ".xml")]
    everything = "\n".join([*files, *(each.text for each in bench.requests), repr(msgspec.to_builtins(attempt))])
    assert len(files) == 2
    assert password[:4] not in everything

    picture = attempt.steps[3].after
    image = Image.open(io.BytesIO((bench.out / picture.file).read_bytes())).convert("L")
    left, top, right, bottom = (edge * image.width // picture.size[0] for edge in bench.phone.find(password).bounds)
    darkest, lightest = image.crop((left + 3, top + 3, right - 3, bottom - 3)).getextrema()
    assert lightest - darkest < 40

    passed(bench.restart().run(SIGN_IN, env={"SHOP_PASSWORD": "another one"}, mode="replay"))
    assert bench.phone.shop.password == "another one"


def test_a_model_cannot_type_a_secret_that_the_step_does_not_name(bench):
    env = {"SHOP_PASSWORD": "for the shop", "BANK_PIN": "90210"}
    passed(bench.run("\n".join(SIGN_IN.splitlines()[:3]), env=env, model=script(signing_in("${BANK_PIN}"))))
    assert bench.phone.shop.password == "${BANK_PIN}"


def test_a_secret_that_was_typed_in_part_is_not_shown_in_part(bench):
    attempt = bench.run("- launch: lab://typing\n- aiInput: Short code\n  value: ${PIN}", env={"PIN": "zqxjkv"})
    assert attempt.status == "failed"
    assert "zqxj" not in repr(attempt) + "".join(path.read_text() for path in bench.out.rglob("*.xml"))


def test_a_short_secret_that_a_screen_shows_by_chance_changes_no_verdict(bench):
    bench.phone.open_url("lab://short-list")
    passed(bench.run("- aiTap: Row 12\n- aiAssert: '\"Selected: Row 12\" is visible'", env={"PIN": "12"}))
    assert bench.run("- aiAssert: '\"Row 12\" is not visible'", env={"PIN": "12"}).status == "failed"


def test_a_secret_in_an_address_that_cannot_be_opened_is_not_told_to_the_model(bench):
    model = script(plan(("open", None, "nowhere://${TOKEN}")), plan(status="impossible"))
    attempt = bench.run("- aiAction: follow my link with ${TOKEN}", env={"TOKEN": "zq-81-marker"}, model=model)
    assert "zq-81-marker" not in bench.requests[1].text + repr(attempt)
