"""Passwords that are in no variable with a secret name."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowtap.actions import Described, TypeText
from flowtap.recording.format import ActionRecording, Entry, Move
from flowtap.recording.keys import words_before_target
from flowtap.recording.passwords import filled, stored_as, with_gaps
from flowtap.screen.locators.target import Place
from support.flows import passed, plan, script
from support.secrets import open_vault, outputs, places_with, says

WORD = "plum-Harbor-42"


def places(bench, attempt, word=WORD):
    return places_with(word, outputs(bench.folder, msgspec.json.encode(attempt).decode()))


@pytest.mark.parametrize(
    ("step", "replies"),
    [
        ("aiInput: Phrase\n  value: {}", []),
        ('aiAct: type "{}" in Phrase', []),
        ("aiAct: unlock it with {} please", [plan(("type", "Phrase", WORD), depends="nothing")]),
    ],
)
def test_a_written_password_is_in_no_result_or_lock_file_and_still_replays(bench, step, replies):
    def run(word, **settings):
        vault = open_vault(bench.restart().phone, says())
        steps = f'- {step.format(word)}\n- aiTap: Send\n- aiAssert: the text "today" is visible'
        attempt = passed(bench.run(steps, **settings))
        assert (vault.sent, places(bench, attempt, word)) == (word, [])
        return attempt

    run(WORD, model=script(*replies))
    recorded = bench.lock.read_text()
    assert run(WORD, mode="replay").steps[0].planner == "recording"
    run("other-Pear-17")
    assert bench.lock.read_text() == recorded


def test_a_password_from_the_context_is_hidden_in_results_and_replays(bench):
    for settings in ({"model": script(plan(("type", "Phrase", WORD), depends="nothing"))}, {"mode": "replay"}):
        vault = open_vault(bench.restart().phone)
        attempt = passed(bench.run("- aiAct: unlock it", context=f"The phrase is {WORD}", **settings))
        assert (vault.field.text, places(bench, attempt)) == (WORD, ["flow.lock"])


@pytest.mark.parametrize("value", [WORD, "${CODE}"])
def test_a_flow_that_stops_before_its_password_field_shows_no_password(bench, value):
    open_vault(bench.phone, hint="Password")
    steps = f'- aiInput: User\n  value: {value}\n- aiAssert: the text "Nowhere" is visible\n'
    shown = []
    attempt = bench.run(
        f"{steps}- aiInput: the Password field\n  value: {value}",
        env={"CODE": WORD},
        on_step=lambda result: shown.append(json.dumps(msgspec.to_builtins(result))),
    )
    assert (attempt.status, places(bench, attempt), WORD in "".join(shown)) == ("failed", [], False)


@given(st.text('aZ0 "\\\\<$/é}', min_size=1).map(lambda text: f"Qq{text}7"))
def test_any_typed_password_leaves_its_entry_and_comes_back(password):
    action = TypeText(password, Described("Phrase"))
    key, variants = f"do: {words_before_target(action)}Phrase", (ActionRecording((Move(action, Place("app")),)),)
    entry = Entry(*with_gaps(key, variants, {password}))
    stored, passwords = stored_as(key, [entry])
    assert ("Qq" in repr(entry), stored, filled(entry.recordings, passwords)) == (False, entry.step, variants)
