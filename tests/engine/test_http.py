"""The `http` step, judged by what its server received."""

import gzip
import json
from urllib.parse import parse_qs, unquote, urlsplit

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.engine.steps.http import filled_url
from flowtap.variables import Variables
from support.api_server import ApiServer
from support.flows import failure, passed

ODD = 'a&b=c/d?"e" #é\\'
TOKEN = "tok-7f3a9c1e55"


@pytest.fixture
def api():
    with ApiServer() as server:
        yield server


@pytest.fixture
def run(bench, api):
    return lambda steps, **env: bench.run(steps, env={"API": api.url + "/", **env}, mode="replay")


def test_values_are_encoded_for_their_place_and_the_response_is_a_result(run, api, bench):
    api.routes["/users"] = [(201, {"id": 7, "likes": ["speaker"]})]
    steps = """
    - http:
        method: POST
        url: ${API}/users
        json: {name: "${ODD}", zip: 01067, age: 30, twice: "${= 2 * 21}", tags: [a, true], none: null}
      name: user
    - http: {method: put, url: "${API}/users/${user.json.id}/${ODD}?q=${ODD}"}
      query: {r: "${ODD}"}
      form: {f: "${ODD}"}
    - aiInput: the search box
      value: ${user.json.likes.0}
    - aiKeyboardPress: Enter
    - assertThat: user.status == 201
    """
    passed(run(steps, ODD=ODD))
    made, changed = api.received
    sent = {"name": ODD, "zip": "01067", "age": 30, "twice": 42, "tags": ["a", True], "none": None}
    assert (made.method, made.headers["content-type"], json.loads(made.body)) == ("POST", "application/json", sent)
    address = urlsplit(changed.target)
    assert (changed.method, list(map(unquote, address.path.split("/")))) == ("PUT", ["", "users", "7", ODD])
    assert (parse_qs(address.query), parse_qs(changed.body.decode())) == ({"q": [ODD], "r": [ODD]}, {"f": [ODD]})
    assert bench.phone.shop.query == "speaker"


@settings(max_examples=50)
@given(st.text("a./?#&=%+@: é中\n${}", min_size=1).filter(lambda text: text not in (".", "..")))
def test_a_value_never_leaves_its_part_of_a_url(value):
    url = urlsplit(filled_url("http://shop.example/a/${v}/b?q=${v}&r=1", Variables({"v": value})))
    assert (url.netloc, url.fragment) == ("shop.example", "")
    assert list(map(unquote, url.path.split("/"))) == ["", "a", value, "b"]
    assert parse_qs(url.query) == {"q": [value], "r": ["1"]}


def test_polling_goes_on_until_the_expression_holds(run, api):
    api.routes["/inbox"] = [(404, {}), None, (200, {}), (200, {"mails": []}), (200, {"mails": ["hi"]})]
    poll = '- http: {url: "${API}/inbox", until: "len(json.mails) > %d", interval: 10, timeout: %d}'
    passed(run(poll % (0, 20_000)))
    assert len(api.received) == 5
    late = run(poll % (1, 1500))
    assert (late.status, failure(late).seen) == ("failed", 'json.mails is ["hi"]')


def test_a_request_that_changes_something_is_sent_once_whatever_the_answer(run, api):
    api.routes = {"/lost": [None], "/busy": [(503, {"error": "later"})], "/moved": [(307, {}, {"Location": "/new"})]}
    outcomes = [run(f'- http: {{url: "${{API}}{path}", json: 1}}') for path in api.routes]
    assert [each.target for each in api.received] == list(api.routes)
    assert [each.status for each in outcomes] == ["unsure", "failed", "failed"]
    assert "may have been carried out" in failure(outcomes[0]).message
    assert failure(outcomes[1]).seen == '{"error": "later"}'
    passed(run('- http: {url: "${API}/busy", status: [404, 503]}'))


def test_secrets_reach_their_own_host_only_and_no_report(run, api):
    with ApiServer() as other:
        api.routes = {
            "/near": [(302, {}, {"Location": "/far", "Set-Cookie": "sid=cookie-value-1; Path=/"})],
            "/far": [(302, {}, {"Location": f"{other.url}/end"})],
            "/echo": [(302, {}, {"Location": f"{other.url}/leak?t={TOKEN}"})],
        }
        other.routes["/end"] = [(200, {"accessToken": "made-91b2d6"}, {"Set-Cookie": "s=cookie-value-2"})]
        steps = """
        - http: {url: "${API}/near", headers: {X-Own: "${API_KEY}", Authorization: Bearer written-out-4}}
          name: login
        - http: {url: "${API}/me", headers: {X-Own: "${login.json.accessToken}"}}
        - http: ${API}/echo?t=${API_KEY}
        """
        attempt = run(steps, API_KEY=TOKEN)
    assert [each.headers.get("x-own") for each in api.received] == [TOKEN, TOKEN, "made-91b2d6", None]
    (arrived,) = other.received
    assert arrived.target == "/end" and arrived.headers.keys().isdisjoint(("x-own", "authorization", "cookie"))
    assert "would take a secret to another host" in failure(attempt).message
    reported = msgspec.json.encode(attempt).decode()
    assert [each for each in (TOKEN, "made-91b2d6", "written-out-4", "cookie-value-2") if each in reported] == []


def test_a_request_that_cannot_be_made_or_an_answer_too_large_is_the_flows_fault(run, api):
    api.routes["/big"] = [(200, gzip.compress(b"0" * 3_000_000), {"Content-Encoding": "gzip"})]
    api.routes["/keys"] = [(200, [{"apiKey": f"key-{number}"} for number in range(201)])]
    refusals = {
        "- http: ${API}/keys": "more than 200 values",
        "- http: ${API}/big": "limit of 1 MiB",
        '- http: {url: "${API}", headers: {X-A: "${LINES}"}}': "on one line",
        "- http: ${API}/users/${UP}/all": "another path",
        "- http: ${UP}/users": "cannot be made",
    }
    for step, message in refusals.items():
        attempt = run(step, LINES="a\r\nX-B: b", UP="..")
        assert (attempt.status, failure(attempt).blame) == ("unsure", "flow") and message in failure(attempt).message
    assert [each.target for each in api.received] == ["/keys", "/big"]
