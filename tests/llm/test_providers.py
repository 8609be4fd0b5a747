"""Answers that particular providers are reported to give."""

import io
import re

import PIL.Image
import pytest

from flowtap.errors import ModelError
from flowtap.llm.replies import INTEGER, TEXT, nullable, record
from support.asking import GOOD, PROMPT, Unhurried, ask, session_on
from support.authoring import directs
from support.flows import passed, pick, plan, script
from support.judges import judgement
from support.model_server import KEY, HttpError, ModelServer, RawBody, Refusal

QUOTA = "You exceeded your current quota, please check your plan and billing details."


def gemini_limit(message=QUOTA, **details):
    return RawBody([{"error": {"code": 429, "message": message, "details": [details]}}], 429)


@pytest.mark.parametrize(
    ("provider", "refusal", "words"),
    [
        ("anthropic", Refusal("Not that.", "reasoning_extraction"), "reasoning_extraction: Not that."),
        ("anthropic", RawBody({"content": [], "stop_reason": "refusal"}), "no reason given"),
        ("openai", Refusal(f"Not with {KEY}."), "Not with ***."),
        ("openai", RawBody({"choices": [{"finish_reason": "content_filter"}]}), "its content filter"),
    ],
)
def test_a_refusal_is_shown_with_its_reason_and_not_asked_again(provider, refusal, words):
    with ModelServer([refusal, GOOD]) as server, pytest.raises(ModelError) as raised:
        ask(session := session_on(server, provider))
    assert str(raised.value).endswith(f"refused to answer: {words}")
    assert session.usage.calls == len(server.requests) == 1


@pytest.mark.parametrize(
    ("limit", "wait"),
    [
        (gemini_limit(retryDelay="31s"), 31),
        (gemini_limit(f"{QUOTA}\nPlease retry in 30.5s.", retryDelay="30s"), 30.5),
        (HttpError(429, "Please try again in 250ms."), 0.25),
        (HttpError(429, "Please retry after 12 seconds."), 12),
        (HttpError(429, "Please retry after 12 seconds.", headers={"Retry-After": "3"}), 3),
    ],
)
def test_a_wait_in_the_body_is_honoured(limit, wait):
    with ModelServer([limit, GOOD]) as server:
        assert ask(session_on(server, "gemini", stop := Unhurried())) == 2
    assert stop.waits == [wait]


def test_a_long_wait_in_the_body_is_reported():
    with (
        ModelServer([HttpError(429, "Try again in 1h2m3.0s"), GOOD]) as server,
        pytest.raises(ModelError, match="wait of 3723 s"),
    ):
        ask(session_on(server))


@pytest.mark.parametrize("retries", [1, 3])
@pytest.mark.parametrize(
    ("provider", "limit"),
    [
        ("anthropic", HttpError(429)),
        ("qwen", HttpError(429, QUOTA, "insufficient_quota")),
        ("openai", HttpError(429, f"{QUOTA} See error-code#token-limit", "insufficient_quota")),
    ],
)
def test_a_limit_with_no_hint_is_waited_out_for_a_minute(provider, limit, retries):
    with ModelServer([limit] * 9) as server, pytest.raises(ModelError, match="failed with status 429"):
        ask(session_on(server, provider, stop := Unhurried(), retries=retries))
    assert (len(stop.waits), sum(stop.waits)) == (retries, pytest.approx(60))


def test_qwen_says_in_another_way_that_credit_has_run_out():
    with (
        ModelServer([HttpError(400, "Access denied", "Arrearage"), GOOD]) as server,
        pytest.raises(ModelError, match="no quota or credit"),
    ):
        ask(session_on(server, "qwen"))


@pytest.mark.parametrize("provider", ["gemini", "anthropic"])
def test_one_refused_schema_leaves_the_others_bound(provider):
    awkward = record(pick=nullable(INTEGER))
    with ModelServer([HttpError(400, "too complex"), GOOD, GOOD, GOOD]) as server:
        session = session_on(server, provider)
        assert [ask(session, schema=awkward), ask(session), ask(session, schema=awkward)] == [2, 2, 2]
    assert [bool(request.schema) for request in server.requests] == [True, False, True, False]


def test_thinking_is_turned_off_for_a_model_that_thinks_only_in_a_stream():
    with ModelServer([GOOD, GOOD]) as server:
        session = session_on(server, "qwen", name="qwen3-32b")
        assert [ask(session), ask(session)] == [2, 2]
    assert [request.body.get("enable_thinking") for request in server.requests] == [None, False, False]
    assert server.requests[-1].schema


def test_thinking_that_the_user_asked_for_is_left_on():
    with ModelServer([GOOD]) as server, pytest.raises(ModelError, match="must be set to false"):
        ask(session_on(server, "qwen", name="qwen3-32b", extra_body={"enable_thinking": True}))
    assert all(request.body["enable_thinking"] for request in server.requests)


def test_a_check_sends_a_shrunken_screenshot(bench):
    passed(bench.run("- aiAssert: the colour of the buttons is blue", model=lambda request: judgement(request, "true")))
    (image,) = bench.requests[0].images
    assert max(PIL.Image.open(io.BytesIO(image)).size) == 1024


def test_no_request_asks_for_the_models_thinking(cli):
    """Claude may refuse that as an attempt to extract its reasoning."""
    cli.write("flow.yaml", "- aiAction: put something for music in the cart\n- aiTap: the way to what I am buying")
    server = cli.model(script(plan(("tap", "Add to cart")), pick("Cart"), directs(status="impossible")))
    assert [cli("run flow.yaml --device virtual").code, cli("do 'buy a lamp' --device virtual").code] == [0, 1]
    assert [re.findall("thought|thinking|reasoning", f"{each.system}{each.schema}") for each in server.requests] == [
        []
    ] * 3


def test_a_users_own_template_may_ask_for_a_thought():
    with ModelServer([{"thought": "it is second", "pick": 2}]) as server:
        reply = session_on(server, "deepseek").ask("planning", PROMPT, record(why=TEXT, pick=INTEGER), dict)
    assert reply == {"why": "it is second", "pick": 2}
