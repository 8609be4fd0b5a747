"""What users of version 0.1.0 have on disk still works. The files in this folder are never recorded again."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest
import yaml

from flowtap.project import parse_steps
from flowtap.recording.keys import key_of
from flowtap.recording.lockfile import dump_lock, read_lock

HERE = Path(__file__).parent
LOCKS = sorted((HERE / "flows").glob("*.lock"))

KEYS = {
    "aiAction: '  open the cart '": "act: open the cart",
    "{ai: buy it, context: be quick}": "act: buy it | be quick",
    "{aiTap: the logo, images: [{name: logo, url: logo.png}]}": "do: tap the logo | logo.png",
    "aiDoubleClick: the photo": "do: double-tap the photo",
    "aiLongPress: Row 3": "do: long-press Row 3 for 2000 ms",
    "{aiInput: Email, value: '${EMAIL}'}": 'do: type "${EMAIL}" in Email',
    '{aiInput: Note, value: "a\\"b\\n</i> <3 \\x85é"}': 'do: type "a\\"b\\n\\u003c/i> <3 \\u0085é" in Note',
    "{aiInput: Note, value: x, mode: typeOnly, autoDismissKeyboard: false, keyboardTypeDelay: 5}": (
        'do: append "x" in Note; hide_keyboard: False; delay_ms: 5'
    ),
    "aiClearInput: Note": "do: clear Note",
    "{aiKeyboardPress: Note, keyName: PageDown}": "do: press Page Down in Note",
    "{aiScroll: the list, direction: up}": "do: scroll up in the list",
    "{aiScroll: the list, distance: 200}": "do: scroll down by 200 dp in the list",
    "{aiScroll: the list, scrollType: scrollToBottom}": "do: scroll down to the end in the list",
    "{aiSwipe: the card, direction: left, distance: 90, repeat: 2}": (
        "do: swipe left by 90 dp from the card 2 times; duration_ms: 300"
    ),
    "aiSwipe: {start: A, end: B, duration: 500}": "do: swipe from A to B; duration_ms: 500",
    "aiDragAndDrop: {from: A, to: B}": "do: drag from A to B; duration_ms: 800",
    "{aiPinch: the map, direction: out, distance: 40}": "do: pinch out by 40 dp on the map; duration_ms: 500",
    "{aiAssert: it is paid, name: paid}": "check: it is paid",
    "{aiWaitFor: it is paid, timeout: 5}": "check: it is paid",
    "aiNumber: the total": "number: the total",
    "aiQuery: {name: the name}": "data: {name: the name}; name: the name",
    "aiLocate: the logo": "locate: the logo",
}


@pytest.mark.parametrize("written", KEYS)
def test_a_step_keeps_its_key(written, tmp_path):
    (step,) = parse_steps(written, tmp_path / "flow.yaml")
    assert key_of(step) == KEYS[written]


@pytest.mark.parametrize("lock", LOCKS, ids=lambda lock: lock.stem)
def test_a_lock_file_replays_with_no_model_and_is_left_as_it_is(cli, lock):
    for file in (lock, lock.with_suffix(".yaml")):
        shutil.copy(file, cli.folder)
    cli.write("flowtap.yaml", "agent: {keepScreenshots: none}")
    ran = cli(f"run {lock.stem}.yaml --device virtual --mode replay")
    assert ran.code == 0, ran.output
    assert "recording" in {step.planner for step in ran.flows[f"{lock.stem}.yaml"].attempts[0].steps}
    assert (cli.folder / lock.name).read_bytes() == lock.read_bytes()


@pytest.mark.parametrize("lock", LOCKS, ids=lambda lock: lock.stem)
def test_a_lock_file_migrates_with_nothing_lost(lock, tmp_path):
    (migrated := tmp_path / "new.lock").write_text(dump_lock(read_lock(lock)), encoding="utf-8")
    data = json.loads(msgspec.json.encode(read_lock(migrated)).replace(b',"trace":true', b""))
    assert data == {**yaml.safe_load(lock.read_bytes()), "version": 2}


def test_results_open_whole(cli):
    shutil.copytree(HERE / "results", cli.folder / "old")
    assert cli("report old --out new").code == 1
    old, new = (json.loads((cli.folder / name / "results.json").read_bytes()) for name in ("old", "new"))
    assert new == old
