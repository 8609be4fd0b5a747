"""Whole runs, after which every file, the console and every model request is searched."""

import json
import random

import pytest

from flowtap.virtual.ui import kit
from support.flows import number_of, plan
from support.judges import judgement
from support.secrets import ECHOES, boxes, is_blank, open_vault, outputs, places_with, says

WORD = "Zq7-marker-Vx4"
SEND = "- aiInput: Phrase\n  value: ${%s}\n- aiTap: Send\n"
KEEP = "--agent.keepScreenshots all"
TOAST = (200, 2020, 880, 2110)


def doubting(request):
    return judgement(request, "false")


def generated(seed):
    dice = random.Random(seed)
    alphabet = dice.choice(["0123456789", "bcdfghjkqvwxz", "bcdfgQRSTVW23456789"])
    marks = dice.choice([[""], ["", " ", "-"], ['"', "&", "<", "'", "\\ ", "+", "/", "é", "!"]])
    secret = "".join("".join(dice.choices(alphabet, k=3)) + dice.choice(marks) for _ in range(3)).strip()
    name = dice.choice(["DB_PASS", "USER_PWD", "PASSWD", "APIKEY", "WORD", "WORD"])
    return name, secret, dice.sample(sorted(ECHOES), 5), name == "WORD" or dice.random() < 0.5


@pytest.mark.parametrize("seed", range(12))
def test_no_generated_secret_or_echo_reaches_a_file_the_console_or_a_model(cli, seed):
    name, secret, echoes, is_password = generated(seed)
    (device,), server = cli.attach(), cli.model(doubting)

    def reply(sent):
        return [*(says(ECHOES[echo])(sent)[0] for echo in echoes), *boxes(sent.replace(" ", ""), 1 + seed % 2)]

    app = open_vault(device.phone, reply, password=is_password, toasts=True)
    steps = SEND % name + "- aiAssert: '\"today\" is visible'\n- aiAssert: the vault looks open"
    cli.write("a.yaml", steps, head="android: {output: a.json}")
    cli.write("b.yaml", "- aiAssert: '\"Nowhere\" is visible'")
    ran = cli(f"run . --summary s.json {KEEP}", env={name: secret})

    steps = ran.flows["a.yaml"].attempts[0].steps
    assert ([step.status for step in steps], app.sent) == (["passed"] * 3 + ["failed"], secret)
    assert server.requests[-1].user.count("today") >= len(echoes)
    texts = outputs(cli.folder, ran.output, server.requests)
    assert {"a.lock", "a.json", "flowtap-out/report.html"} <= texts.keys()
    assert places_with(secret, texts) == []
    assert is_blank(ran.out, steps[-1].after, device.phone.find(f"Got {ECHOES[echoes[0]](secret)} today").bounds)


def test_the_search_finds_a_value_that_is_declared_public(cli):
    cli.project("variables: {WORD: {secret: false}}")
    (device,), server = cli.attach(), cli.model(doubting)
    open_vault(device.phone, boxes)
    cli.write("a.yaml", SEND % "WORD" + "- aiAssert: the vault looks open")
    ran = cli("run .", env={"WORD": "739184"})
    found = places_with("739184", outputs(cli.folder, ran.output, server.requests))
    assert {"console", "request 0", "flowtap-out/results.json"} <= set(found)


def test_a_value_typed_into_a_password_field_leaves_the_files_of_earlier_steps_and_flows(cli):
    (device,) = cli.attach()
    open_vault(device.phone, says(), extra=[kit.text(f"Hint {WORD.upper()}"), kit.link("Help", lambda: None)])
    first = "- aiTap: Help\n- runAdbShell: echo ${WORD}\n  name: said\n- aiAssert: '\"${WORD}\" is visible'\n"
    cli.write("a.yaml", first + "- aiAssert: '\"Nowhere\" is visible'", head="android: {output: a.json}")
    cli.write("b.yaml", "- aiInput: User\n  value: ${WORD}\n" + SEND % "WORD" + "- aiAssert: '\"today\" is visible'")
    cli.write("c.yaml", "- aiTap: Help\n- aiAssert: '\"Nowhere\" is visible'")
    ran = cli(f"run . {KEEP}", env={"WORD": WORD})

    assert ran.statuses == {"a.yaml": "failed", "b.yaml": "passed", "c.yaml": "failed"}
    texts = outputs(cli.folder, ran.output[ran.output.index("in Phrase") :])
    assert all("${WORD" in texts[name] for name in ("a.lock", "b.lock", "a.json"))
    assert places_with(WORD, texts) == []
    for flow in ran.flows.values():
        picture = flow.attempts[0].steps[0].after
        assert is_blank(ran.out, picture, device.phone.find(f"Hint {WORD.upper()}").bounds)
        assert not is_blank(ran.out, picture, device.phone.find("Send").bounds)

    (device,) = cli.attach()
    app = open_vault(device.phone, says(), extra=[kit.text("Hint OTHER-WORD"), kit.link("Help", lambda: None)])
    ran = cli("run a.yaml b.yaml --mode replay", env={"WORD": "other-word"})
    assert (ran.statuses["b.yaml"], app.sent) == ("passed", "other-word")
    assert ran.flows["a.yaml"].attempts[0].steps[0].planner == "recording"


def test_an_attempt_that_failed_before_typing_it_is_redacted_once_the_next_has(cli):
    (device,) = cli.attach()
    open_vault(device.phone)
    steps = """
        - aiInput: User
          value: ${WORD}
        - aiAssert: '"Sent" is visible'
        - aiInput: Phrase
          value: ${WORD}
    """
    cli.project("afterEach: [{aiTap: Send}]")
    cli.write("a.yaml", steps)
    ran = cli("run . --retry 1", env={"WORD": WORD})
    assert [attempt.status for attempt in ran.flows["a.yaml"].attempts] == ["failed", "passed"]
    assert places_with(WORD, outputs(cli.folder, ran.output[ran.output.index("in Phrase") :])) == []


def test_a_sub_flows_input_and_a_password_made_of_parts_are_secret(cli):
    (device,) = cli.attach()
    app = open_vault(device.phone, says())
    cli.write("enter.yaml", "- aiInput: Phrase\n  value: ${stem}-2\n- aiTap: Send", head="inputs: {stem: null}")
    cli.write("a.yaml", "- runFlow: enter.yaml\n  inputs: {stem: '${WORD}'}\n- aiAssert: '\"Nowhere\" is visible'")
    ran = cli("run a.yaml", env={"WORD": WORD})
    assert (ran.code, app.sent) == (1, f"{WORD}-2"), ran.output
    assert places_with(WORD, outputs(cli.folder, ran.output)) == []


def test_a_killed_run_leaves_no_secret_that_it_knew(cli, monkeypatch):
    (device,) = cli.attach()
    open_vault(device.phone)
    cli.write("a.yaml", "- aiInput: User\n  value: ${WORD}")
    cli.write("b.yaml", SEND % "WORD" + "- sleep: 60000")
    monkeypatch.setenv("WORD", WORD)
    process = cli.start("run .")
    next(line for line in process.stdout if "Send" in line)
    process.kill()
    texts = outputs(cli.folder)
    assert "${WORD}" in texts["flowtap-out/results.partial.jsonl"]
    assert places_with(WORD, texts) == []


def test_lines_that_wait_for_their_flow_to_end_are_printed_without_it(cli):
    for device in cli.attach(2):
        open_vault(device.phone)
    for name in "ab":
        cli.write(f"{name}.yaml", "- aiInput: User\n  value: ${WORD}\n" + SEND % "WORD")
    ran = cli("run . --device one --device two", env={"WORD": WORD})
    assert (ran.code, places_with(WORD, outputs(cli.folder, ran.output))) == (0, [])


def test_a_column_is_secret_in_a_row_that_fails_before_it_is_typed(cli):
    (device,) = cli.attach()
    open_vault(device.phone)
    rows = f"rows: [{{b: {WORD}, see: Nowhere}}, {{b: Yk2-other-Jm9, see: Send}}]"
    cli.write("a.yaml", "- aiAssert: '\"${see}\" is visible'\n" + SEND % "b", head=rows)
    ran = cli("run .")
    assert list(ran.statuses.values()) == ["failed", "passed"]
    assert [places_with(each, outputs(cli.folder, ran.output)) for each in (WORD, "Yk2-other-Jm9")] == [[], []]


def test_a_model_that_signs_in_is_never_told_the_password(cli):
    def model(request):
        if "Got" in request:
            return plan()(request)
        return plan(("type", "User", "${A}"), ("type", "Phrase", "${B}"), ("tap", "Send"), status="continue")(request)

    (device,), server = cli.attach(), cli.model(model)
    app = open_vault(device.phone, says())
    cli.write("a.yaml", "- aiAction: get in as ${A} with ${B}")
    ran = cli("run .", env={"A": "annabel", "B": WORD})
    assert (ran.code, app.user.text, app.sent) == (0, "annabel", WORD)
    assert places_with(WORD, outputs(cli.folder, ran.output, server.requests)) == []
    assert "annabel" in ran.output and "as annabel with ${B}" in server.requests[-1].user

    (device,) = cli.attach()
    app = open_vault(device.phone, says())
    assert cli("run . --mode replay", env={"A": "bob", "B": "another one"}).code == 0
    assert (app.user.text, app.sent) == ("bob", "another one")


@pytest.mark.parametrize("reader", ["jar", "dump"])
@pytest.mark.parametrize("name", ["PASSWORD", "WORD"])
def test_a_toast_that_shows_a_secret_is_blanked(cli, name, reader):
    (device,) = cli.attach()
    app = open_vault(device.phone, toasts=True)
    cli.write("a.yaml", SEND % name)
    ran = cli(f"run . {KEEP} --android.reader {reader}", env={name: WORD})
    picture = ran.flows["a.yaml"].attempts[0].steps[1].after
    assert app.sent == WORD
    assert is_blank(ran.out, picture, TOAST)
    assert not is_blank(ran.out, picture, device.phone.find("Send").bounds)


def test_another_toast_stays_in_the_picture_and_is_still_evidence(cli):
    (device,) = cli.attach()
    open_vault(device.phone, toasts=True)
    cli.write("a.yaml", "- aiInput: User\n  value: ${TOKEN}\n- aiTap: Send\n- aiAssert: '\"Refused\" is visible'")
    ran = cli(f"run . {KEEP}", env={"TOKEN": WORD})
    assert ran.code == 0
    assert not is_blank(ran.out, ran.flows["a.yaml"].attempts[0].steps[1].after, TOAST)


@pytest.mark.parametrize(
    ("query", "name", "token", "answer"),
    [
        ("aiString: the token", "token", "tok9f8e7d6c5b4a", str),
        ("aiNumber: the token", "otp", "73918465", int),
        ("aiQuery: '{token: string}, the token'", "login", "tok9f8e7d6c5b4a", lambda token: {"token": token}),
        ("aiString: the token", "word", "tok9f8e7d6c5b4a", str),
    ],
)
def test_a_secret_that_a_query_reads_is_in_no_file_and_is_read_anew_in_replay(cli, query, name, token, answer):
    def model(request):
        if "verdict" in request:
            return judgement(request, "true")
        return {
            "answer": answer(token),
            "all": False,
            "how": "copied",
            "lines": [number_of(request, token)],
            "keep": [],
        }

    def vault(value):
        (device,) = cli.attach()
        extra = [kit.link("Help", lambda: None), kit.pair("Token", value)]
        return device, open_vault(device.phone, extra=extra, password=name == "word")

    (device, app), server = vault(token), cli.model(model)
    steps = f"- aiTap: Help\n- {query}\n  name: {name}\n" + SEND % (name + ".token" * (name == "login"))
    cli.write("a.yaml", steps, head="android: {output: a.json}")
    cli.write("b.yaml", "- aiAssert: the vault looks open")
    ran = cli(f"run . {KEEP}")
    assert (ran.code, app.sent) == (0, token)
    texts = outputs(cli.folder, ran.output, server.requests[1:])
    assert places_with(token, texts) == []
    assert "tok#f" not in texts["a.lock"] and "${" in json.dumps(json.loads(texts["a.json"])[name])
    assert is_blank(ran.out, ran.flows["a.yaml"].attempts[0].steps[0].after, device.phone.find(token).bounds)

    cli.write("again.yaml", f"- {query}\n  name: {name}")
    (cli.folder / "again.lock").write_text(texts["a.lock"])
    _, app = vault(other := token.replace("9", "2"))
    ran = cli("run a.yaml again.yaml --mode replay")  # the second reads it when it is already hidden
    assert (ran.code, app.sent) == (0, other), ran.output
    assert places_with(other, outputs(cli.folder, ran.output)) == []


PAGE = """
import io, urllib.parse
from PIL import Image, ImageDraw
from flowtap.driver import Driver, Node, Screen

class Page(Driver):
    '''It reports no focus, gives a password field's real text, and logs its requests.'''
    typed = ""

    def read(self):
        field = Node((0, 100, 400, 200), hint="Phrase", text=self.typed, editable=True, password=True)
        address = Node((0, 0, 400, 100), text="At /in?p=" + urllib.parse.quote_plus(self.typed))
        canvas = Node((0, 400, 400, 800), widget="surface")
        return Screen([Node((0, 0, 400, 800), package="page", children=(address, field, canvas))])

    def screenshot(self):
        picture, data = Image.new("RGB", (400, 800), "white"), io.BytesIO()
        ImageDraw.Draw(picture).text((20, 500), "Hello " + self.typed, "black", font_size=30)
        picture.save(data, "PNG")
        return data.getvalue()

    def touch(self, gesture):
        pass

    def type_text(self, text, mode, delay_ms=None):
        self.typed = text
        return True

    def diagnose(self, package):
        return "1", "GET /in?p=" + urllib.parse.quote(self.typed) + " 401"
"""


def test_any_platforms_addresses_logs_and_surfaces_are_covered(cli):
    (cli.folder / "page.py").write_text(PAGE)
    cli.write("a.yaml", "- aiInput: Phrase\n  value: ${WORD}\n- aiAssert: '\"At\" is not visible'")
    ran = cli(f"run a.yaml --driver page.py:Page {KEEP}", env={"WORD": "Zq7 & é/Vx4"})
    last = ran.flows["a.yaml"].attempts[0].steps[-1]
    assert last.failure.log.startswith("GET /in?p=${WORD|encoded")
    assert places_with("Zq7 & é/Vx4", outputs(cli.folder, ran.output)) == []
    assert is_blank(ran.out, last.after, (0, 400, 400, 800))
