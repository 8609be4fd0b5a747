"""Lock files as people and machines leave them."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.actions import TypeText
from flowtap.bundled import bundled
from flowtap.errors import FlowError
from flowtap.recording import notation
from flowtap.recording.format import LOCK_VERSION, ActionRecording, Entry, Lock, Move
from flowtap.recording.keys import align
from flowtap.recording.lockfile import read_lock, update_lock
from flowtap.screen.locators.target import Place
from flowtap.variables import Variables, template_of
from support.flows import passed

STEP = "- aiTap: Cart"
QUICK = settings(max_examples=60)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "damaged"),
        (b"version: 1\nsteps: [", "damaged"),
        (b"\xff\x00\x01", "damaged"),
        (b"version: 1\nsteps:\n- step: a\n  recordings: [{kind: actions, moves: [{action: {do: shell}}]}]", "damaged"),
        (b"version: 1\nsteps: &a [*a]", "alias"),
        (b"[" * 100_000, "nest"),
        (b"version: 1\n<<<<<<< HEAD\nsteps: []\n=======\n>>>>>>> other\n", "merge conflict"),
        (b"version: 99\nother: thing", "newer flowtap"),
    ],
    ids=range(8),
)
def test_a_lock_that_cannot_be_read_is_named_and_overwritten_only_when_asked(bench, content, reason):
    bench.lock.write_bytes(content)
    with pytest.raises(FlowError, match=f"flow.lock.*{reason}"):
        bench.run(STEP)
    assert (bench.lock.read_bytes(), list(bench.phone.taps)) == (content, [])
    passed(bench.run(mode="record"))
    assert read_lock(bench.lock).steps


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_lock_saved_on_windows_replays_and_is_left_as_it_is(bench, encoding):
    passed(bench.run(STEP))
    bench.lock.write_bytes(saved := bench.lock.read_text().replace("\n", "\r\n").encode(encoding))
    assert passed(bench.restart().run()).steps[0].planner == "recording"
    assert bench.lock.read_bytes() == saved


def test_a_write_that_fails_leaves_the_old_file_and_the_verdict(bench, monkeypatch):
    passed(bench.run(STEP))
    old = bench.lock.read_bytes()

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    attempt = passed(bench.restart().run(f"{STEP}\n- aiTap: Continue shopping"))
    assert "No space left" in attempt.notes[0]
    assert bench.lock.read_bytes() == old
    assert {path.name for path in bench.folder.iterdir()} == {"flow.yaml", "flow.lock"}


def test_parallel_writers_lose_nothing(tmp_path):
    def add(number):
        update_lock(tmp_path / "a.lock", lambda lock: Lock(lock.version, (*lock.steps, Entry(str(number)))))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(24)))
    assert {entry.step for entry in read_lock(tmp_path / "a.lock").steps} == set(map(str, range(24)))


def test_the_published_schema_is_that_of_the_format_and_fits_a_real_lock(bench):
    schema = json.loads(bundled("schemas/lock.schema.json").read_text(encoding="utf-8"))
    published = json.loads(json.dumps(notation.schema()))
    assert schema == published, "docs/contributing.md says how to write the schema again"
    passed(bench.run(STEP))
    validator = jsonschema.Draft202012Validator(schema)
    validator.check_schema(schema)
    for path in (bench.lock, *Path(bundled("flows/examples")).rglob("*.lock")):
        validator.validate(yaml.safe_load(path.read_bytes()))


@QUICK
@given(text=st.text())
def test_any_text_survives_a_lock_file(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("lock") / "a.lock"
    lock = Lock(LOCK_VERSION, (Entry(text, (ActionRecording((Move(TypeText(text), Place(text, text)),)),)),))
    update_lock(path, lambda _: lock)
    assert read_lock(path) == lock


@QUICK
@given(st.text("ab ${}:-", max_size=20), st.text("ab ${}", max_size=4))
def test_a_template_gives_back_the_text_that_it_was_made_from(text, value):
    assert Variables({"x": value}).fill(template_of(text, {"${x}": value})) == text


@QUICK
@given(st.lists(st.sampled_from("abc"), max_size=12), st.integers(0, 12))
def test_inserting_a_step_leaves_every_other_with_its_own_entry(keys, at):
    at = min(at, len(keys))
    pairs = align(keys, [*keys[:at], "new", *keys[at:]])
    assert pairs == {index + (index >= at): index for index in range(len(keys))}
