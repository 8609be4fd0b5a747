import io
import threading
from concurrent.futures import ThreadPoolExecutor

import PIL.Image
import pytest

from flowtap.errors import ContextOverflow, FlowError, Interrupted, ModelError, NeedsModel
from flowtap.llm import BadReply, ImagesRefused, Models, Prompt
from flowtap.llm.replies import INTEGER, record
from flowtap.settings import Limits, ModelSettings, Settings
from flowtap.stop import Stop
from support.asking import GOOD, PROMPT, SCHEMA, Unhurried, ask, session_on
from support.model_server import KEY, Cut, HttpError, ModelServer, RawBody

both = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def picture(kind="PNG", size=(8, 8)):
    data = io.BytesIO()
    PIL.Image.new("RGB", size, "red").save(data, kind)
    return data.getvalue()


@both
def test_a_bound_request_holds_the_prompt_and_nothing_more(provider):
    with ModelServer([GOOD]) as server:
        session = session_on(server, provider)
        assert ask(session) == 2
    (request,) = server.requests
    assert (request.wire, request.system, request.user) == (provider, PROMPT.system, PROMPT.user)
    assert request.schema["required"] == ["pick"]
    assert (session.usage.calls, session.usage.input_tokens) == (1, len(request.text) // 4 + 1)
    assert session.seconds > 0


@both
@pytest.mark.parametrize("loose", [{}, {"type": "object"}, {"type": "array"}])
def test_a_schema_that_strict_modes_refuse_costs_no_failed_request(provider, loose):
    with ModelServer([GOOD, GOOD]) as server:
        session = session_on(server, provider)
        assert ask(session, schema={**record(pick=INTEGER, more=loose), "required": ["pick"]}) == 2
        assert ask(session) == 2
    assert len(server.requests) == 2
    assert server.requests[1].schema


@both
@pytest.mark.parametrize(
    "bad",
    ["", Cut('{"pick": 1}'), "the cart", '```json\n["pick": 1]\n```', [{"pick": 1}], {"pick": 0}, {}],
    ids=repr,
)
def test_a_bad_reply_is_asked_for_again_at_most_twice(provider, bad):
    with ModelServer([bad, bad, GOOD, bad, bad, bad, GOOD]) as server:
        session = session_on(server, provider)
        assert ask(session) == 2
        with pytest.raises(ModelError, match="no usable reply in 3 tries"):
            ask(session)
    assert session.usage.calls == len(server.requests) == 6


def test_a_rejected_reply_is_shown_back_with_the_reason():
    def accept(reply):
        if reply["pick"] > 5:
            raise BadReply("there is no element 9")
        return reply["pick"]

    with ModelServer([{"pick": 9}, GOOD]) as server:
        assert session_on(server).ask("planning", PROMPT, SCHEMA, accept) == 2
    assert 'there is no element 9\nIt was: {"pick": 9}' in server.requests[1].user
    assert server.requests[1].system == PROMPT.system


@both
@pytest.mark.parametrize("prose", ["The second.", Cut("The cart is the cart is the")])
def test_a_server_that_ignores_the_schema_is_told_it_from_then_on(provider, prose):
    with ModelServer(lambda text: GOOD if '"pick"' in text else prose) as server:
        session = session_on(server, provider)
        assert [ask(session), ask(session)] == [2, 2]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("provider", "formats", "refused"),
    [("openai", ["json_object"], 1), ("openai", [], 2), ("anthropic", [], 1), ("deepseek", ["json_object"], 0)],
)
def test_a_refused_format_is_stepped_down_from_once_in_a_run(provider, formats, refused):
    with ModelServer(lambda _: GOOD, formats=formats) as server:
        models = Models(Settings(model=server.settings(provider)))
        assert [ask(models.client(Stop()), role=role) for role in ("planning", "insight")] == [2, 2]
    assert len(server.requests) == refused + 2
    assert '"pick"' in server.requests[-1].system


def test_a_bad_request_of_another_kind_does_not_give_up_schemas():
    with ModelServer([HttpError(400, "no such model")] * 3 + [GOOD]) as server:
        session = session_on(server)
        with pytest.raises(ModelError, match="status 400: no such model"):
            ask(session)
        ask(session)
    assert server.requests[-1].schema


@both
@pytest.mark.parametrize(
    "fault",
    [
        HttpError(500),
        HttpError(529),
        HttpError(429),
        RawBody("<html>Gateway</html>"),
        RawBody({"error": {"code": 502, "message": "upstream died"}}),
    ],
    ids=repr,
)
def test_a_passing_fault_is_retried_by_one_layer_only(provider, fault):
    with ModelServer([fault, GOOD] + [fault] * 20) as server:
        session = session_on(server, provider, retries=2)
        assert ask(session) == 2
        with pytest.raises(ModelError, match="failed"):
            ask(session)
    assert len(server.requests) == 2 + 3


@both
@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": "7"}, 7),
        ({"retry-after-ms": "250"}, 0.25),
        ({"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"}, 0),
    ],
)
def test_retry_after_is_honoured(provider, headers, wait):
    stop = Unhurried()
    with ModelServer([HttpError(429, headers=headers), GOOD]) as server:
        assert ask(session_on(server, provider, stop)) == 2
    assert stop.waits == [wait]


@both
@pytest.mark.parametrize(
    ("fault", "error", "words"),
    [
        (HttpError(429, headers={"Retry-After": "3600"}), ModelError, "wait of 3600 s"),
        (HttpError(429, code="insufficient_quota"), ModelError, "no quota"),
        (HttpError(400, "Your credit balance is too low"), ModelError, "no quota"),
        (HttpError(402), ModelError, "no quota"),
        (HttpError(404, "no such model"), ModelError, "no such model"),
        (RawBody([{"error": {"message": "API key not valid."}}], 400), ModelError, "refused the key.*: API key not"),
        (HttpError(400, code="context_length_exceeded"), ContextOverflow, "does not fit"),
        (HttpError(400, "prompt is too long: 9 tokens > 8 maximum"), ContextOverflow, "does not fit"),
        (HttpError(400, code="exceed_context_size_error"), ContextOverflow, "does not fit"),
    ],
)
def test_a_lasting_fault_is_not_retried(provider, fault, error, words):
    with ModelServer([fault, GOOD]) as server, pytest.raises(error, match=words):
        ask(session_on(server, provider))
    assert len(server.requests) == 1


@both
def test_a_wrong_key_is_tried_once_and_never_shown(provider):
    with ModelServer([GOOD]) as server, pytest.raises(ModelError, match=f"check {provider.upper()}_API_KEY") as raised:
        ask(session_on(server, provider, api_key="sk-wrong-marker"))
    assert "marker" not in str(raised.value)
    assert len(server.requests) == 1


@both
def test_a_key_from_the_environment_goes_to_no_other_server(provider, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    with ModelServer([GOOD]) as server, pytest.raises(ModelError, match="needs a key"):
        ask(session_on(server, provider, api_key=None))
    assert KEY not in str(server.requests[0].headers)


def test_a_key_pasted_with_a_line_break_works():
    with ModelServer([GOOD]) as server:
        assert ask(session_on(server, api_key=KEY + "\r\n")) == 2


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (ModelSettings("gemini", "x"), "set GEMINI_API_KEY"),
        (ModelSettings("openai", "x", "http://127.0.0.1:1", "sk-“quoted”"), "characters that no key has"),
        (ModelSettings("openai", "x", "127.0.0.1:1/v1"), "must start with http"),
        (ModelSettings("anthropic", "x", "http://127.0.0.1:port"), "cannot be set up"),
    ],
)
def test_a_wrong_setting_is_named_before_any_request(model, words):
    with pytest.raises(ModelError, match=words):
        ask(Models(Settings(model=model)).client(Stop()))


@both
def test_a_server_that_does_not_answer_times_out(provider):
    released = threading.Event()
    with ModelServer(lambda _: released.wait()) as server:
        with pytest.raises(ModelError, match=r"at 127\.0\.0\.1:\d+ failed: .*timed out"):
            ask(session_on(server, provider, timeout_s=0.05, retries=0))
        released.set()


def test_stopping_ends_the_wait_for_a_retry():
    stop = Stop()

    def busy(_):
        stop.request()
        return HttpError(429, headers={"Retry-After": "60"})

    with ModelServer(busy) as server, pytest.raises(Interrupted):
        ask(session_on(server, stop=stop))
    assert len(server.requests) == 1


def test_a_prompt_that_ollama_cut_silently_is_an_overflow():
    cut = {"choices": [{"message": {"content": '{"pick": 2}'}}], "usage": {"prompt_tokens": 2048}}
    with ModelServer([RawBody(cut)]) as server, pytest.raises(ContextOverflow, match="read only 2048"):
        ask(session_on(server, "ollama"), Prompt("Pick.", "a long screen " * 3000))


@both
def test_usage_is_counted_where_the_server_gives_none(provider):
    with ModelServer([GOOD], usage=False) as server:
        session = session_on(server, provider)
        ask(session)
    assert 20 < session.usage.input_tokens < 80
    assert 2 < session.usage.output_tokens < 10


def test_roles_fall_back_to_the_main_model():
    with ModelServer([{"pick": 1}]) as main, ModelServer([{"pick": 2}]) as judge:
        settings = Settings(model=main.settings(), role_models={"insight": judge.settings("anthropic")})
        session = Models(settings).client(Stop())
        assert [ask(session, role="planning"), ask(session, role="insight")] == [1, 2]


def test_no_model_says_how_to_set_one():
    with pytest.raises(NeedsModel, match="--model PROVIDER:NAME"):
        ask(Models(Settings()).client(Stop()))


@pytest.mark.parametrize("judge", [False, True])
def test_replay_allows_only_the_judge(judge):
    with ModelServer() as server:
        session = Models(Settings(mode="replay", judge=judge, model=server.settings())).client(Stop())
        assert [session.available("planning"), session.available("insight")] == [False, judge]
        with pytest.raises(NeedsModel, match="--mode replay"):
            ask(session)
    assert not server.requests


def test_the_limit_on_calls_holds_across_devices():
    with ModelServer(lambda _: GOOD) as server, ThreadPoolExecutor(8) as pool:
        models = Models(Settings(model=server.settings(), limits=Limits(model_calls=5)))
        errors = [future.exception() for future in [pool.submit(ask, models.client(Stop())) for _ in range(12)]]
    assert len(server.requests) == errors.count(None) == 5
    assert {str(error) for error in errors if error} == {"the run has reached its limit of 5 model calls"}


@both
def test_screenshots_and_reference_images_are_sent(provider, tmp_path):
    (tmp_path / "a logo.bmp").write_bytes(picture("BMP", (4000, 100)))
    inline = "data:image/png;base64," + PROMPT.with_images(picture()).images[0].base64
    prompt = PROMPT.with_images(picture("JPEG")).with_references([("logo", "a logo.bmp"), ("icon", inline)], tmp_path)
    with ModelServer([GOOD]) as server:
        ask(session_on(server, provider), prompt)
    (request,) = server.requests
    sent = [PIL.Image.open(io.BytesIO(data)) for data in request.images]
    assert [(image.format, image.width) for image in sent] == [("JPEG", 8), ("PNG", 1568), ("PNG", 8)]
    assert "image/jpeg" in str(request.body)
    assert 'Reference image "logo"' in request.user


@pytest.mark.parametrize("source", ["missing.png", "notes.txt", "data:nonsense"])
def test_an_unreadable_reference_image_is_the_flows_error(source, tmp_path):
    (tmp_path / "notes.txt").write_text("not a picture")
    with ModelServer([GOOD]) as server, pytest.raises(FlowError, match='the image "logo" cannot be read'):
        ask(session_on(server), PROMPT.with_references([("logo", source)], tmp_path))
    assert not server.requests


@both
def test_a_server_that_refuses_images_is_sent_no_more(provider):
    with ModelServer([GOOD], takes_images=False) as server:
        session = session_on(server, provider)
        assert session.sees("planning")
        for _ in range(2):
            with pytest.raises(ImagesRefused):
                ask(session, PROMPT.with_images(picture()))
        assert not session.sees("planning")
        assert ask(session) == 2
    assert len(server.requests) == 2
