"""The output folder: writing it, reading it back, and merging several."""

import errno
import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

from flowtap.errors import FlowError
from flowtap.report.files import Assets
from flowtap.report.merge import merge
from flowtap.report.results_file import read_results
from flowtap.results import Picture
from support.reports import HOSTILE, begun, flow, step, written

OUTPUTS = {"results.json", "junit.xml", "report.html"}


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def statuses(folder):
    return {each.name: each.status for each in read_results(folder).flows()}


def screenshot(size=(1080, 2400), colour="teal"):
    Image.new("RGB", size, colour).save(image := io.BytesIO(), "PNG")
    return image.getvalue()


def pictured(folder, name, status="passed", colour="teal", **run):
    output = begun(folder, [], **run)
    picture = Picture(file=output.assets.picture(screenshot(colour=colour)), size=(1080, 2400))
    output.add(flow(name, step(status, after=picture)))
    output.finish()
    return picture.file


def run_python(code, folder):
    prelude = "import os, sys; from pathlib import Path; from support.reports import *; folder = Path(sys.argv[1])\n"
    tests = Path(__file__).parents[1]
    return subprocess.run(
        [sys.executable, "-B", "-c", prelude + code, folder], cwd=tests, capture_output=True, text=True
    )


def test_flows_added_from_many_threads_come_back_whole_and_in_the_planned_order(tmp_path):
    flows = [flow(f"f{number}", step(data={"n": number})) for number in range(40)]
    output = begun(tmp_path, flows)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(output.add, reversed(flows)))
    output.finish()
    assert list(read_results(tmp_path).flows()) == flows
    assert files_in(tmp_path) == OUTPUTS


def test_finished_flows_survive_a_kill_and_the_run_is_not_green(tmp_path):
    written(tmp_path, flow("earlier", step()))
    run_python("begun(folder, [flow('a'), flow('b')]).add(flow('a', step())); os.kill(os.getpid(), 9)", tmp_path)
    with (tmp_path / "results.partial.jsonl").open("ab") as journal:
        journal.write(b'{"id": "flows/b.yaml", "na')
    assert "did not finish" in (tmp_path / "junit.xml").read_text()
    assert not (tmp_path / "report.html").exists()
    assert statuses(tmp_path) == {"a": "passed", "b": "skipped"}
    for _ in range(2):
        verdict = merge([tmp_path], tmp_path).verdict
        assert (verdict.exit_code, verdict.counts["passed"]) == (3, 1)


def test_a_run_killed_after_its_last_flow_is_not_green(tmp_path):
    run_python("begun(folder, [flow('a')]).add(flow('a', step())); os.kill(os.getpid(), 9)", tmp_path)
    assert [gap.message[:22] for gap in merge([tmp_path], tmp_path).verdict.gaps] == ["the run did not finish"]


def test_reuse_moves_only_what_flowtap_wrote(tmp_path):
    pictured(tmp_path, "older", colour="red")
    picture = pictured(tmp_path, "old")
    theirs = {"notes.txt", "assets/logo.webp", "assets/0123456789abcdef0123.webp", "old/results.json"}
    for name in theirs:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    written(tmp_path, flow("new", step()))
    assert files_in(tmp_path) == OUTPUTS | theirs | {f"previous/{name}" for name in (*OUTPUTS, picture)}
    assert statuses(tmp_path / "previous") == {"old": "passed"}


def test_neither_names_nor_links_lead_out_of_the_folder(tmp_path):
    (out := tmp_path / "out").mkdir()
    (tmp_path / "precious").write_text("mine")
    (out / "report.html").symlink_to(tmp_path / "precious")
    (out / "results.json").write_text("earlier")
    (out / "previous").symlink_to(tmp_path)
    written(out, flow("../../x", step()), flow("/x", step()), flow(HOSTILE, step(data={HOSTILE: float("nan")})))
    assert files_in(tmp_path) == {"precious", *(f"out/{name}" for name in OUTPUTS)}
    assert (tmp_path / "precious").read_text() == "mine"
    json.loads((out / "results.json").read_text(encoding="utf-8"), parse_constant=pytest.fail)


def test_a_file_in_the_folders_way_is_refused(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(FlowError, match="a file is in the way"):
        begun(tmp_path / "out" / "shard", [])


def test_a_disk_that_fills_up_costs_the_files_that_do_not_fit(tmp_path):
    code = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
summary = written(folder, flow('a', step()), flow('b', step(notes=['x' * 5000])), flow('c', step()))
print(summary.verdict.exit_code, summary.report, *summary.run.notes, sep='\\n')
"""
    exit_code, report, *notes = run_python(code, tmp_path).stdout.splitlines()
    assert (exit_code, report) == ("0", "None")
    assert [Path(note.partition(" was not written: ")[0]).name for note in notes] == ["results.json", "report.html"]
    assert 'tests="3" failures="0" errors="0"' in (tmp_path / "junit.xml").read_text()
    assert statuses(tmp_path) == {"a": "passed", "b": "skipped", "c": "passed"}


def test_a_screenshot_that_cannot_be_stored_does_not_fail_the_flow(bench, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("flowtap.report.files.write_whole", full)
    attempt = bench.run('- aiAction: tap "Cart"', keep_screenshots="all")
    assert attempt.status == "passed"
    assert "No space left" in attempt.steps[0].notes[0]


@pytest.mark.parametrize(
    ("size", "stored"), [((1080, 2400), (432, 960)), ((2880, 1600), (1440, 800)), ((320, 480),) * 2]
)
def test_a_screenshot_is_shrunk_and_stored_once(tmp_path, size, stored):
    names = {Assets(tmp_path).picture(screenshot(size)) for _ in range(2)}
    assert files_in(tmp_path) == names
    with Image.open(tmp_path / names.pop()) as image:
        assert image.size == stored


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "damaged"),
        (b'{"version": 1, "flows": [{"id": "a", "na', "damaged"),
        (b"[1, 2]", "not flowtap's"),
        (b'{"version": 1, "mode": "\xff"}', "damaged"),
        (b'{"version": 1, "flows": [{"id": 5}]}', r"flow 1 in .* damaged.*\$\.id"),
        (b'{"version": 2, "flows": {}}', "has version 2.*Upgrade flowtap"),
    ],
)
def test_unreadable_results_are_refused_and_leave_no_verdict(tmp_path, content, complaint):
    written(tmp_path / "out", flow("kept", step()))
    (tmp_path / "results.json").write_bytes(content)
    with pytest.raises(FlowError, match=complaint):
        merge([tmp_path], tmp_path / "out")
    assert statuses(tmp_path / "out/previous") == {"kept": "passed"}
    assert not OUTPUTS & files_in(tmp_path / "out")


def test_shards_merge_with_their_pictures(tmp_path):
    first = pictured(tmp_path / "shards" / "one", "a", shard=(1, 2))
    second = pictured(tmp_path / "shards" / "two", "b", "failed", "red", shard=(2, 2))
    verdict = merge([tmp_path / "shards"], tmp_path / "all").verdict
    assert (verdict.exit_code, verdict.gaps) == (1, [])
    assert statuses(tmp_path / "all") == {"a": "passed", "b": "failed"}
    assert files_in(tmp_path / "all") == OUTPUTS | {first, second}


def test_a_missing_shard_is_never_green_until_it_is_merged_in(tmp_path):
    one, two, three = folders = [tmp_path / name for name in "abc"]
    for number, folder in enumerate(folders, 1):
        pictured(folder, folder.name, shard=(number, 3))
    for sources in ([one, three], [one], [one, three, three]):
        verdict = merge(sources, one).verdict
        assert (verdict.exit_code, [gap.message for gap in verdict.gaps]) == (3, ["shard 2/3 is missing"])
    assert "shard 2/3 is missing" in (one / "junit.xml").read_text()
    assert str(merge([one, two], one).verdict) == "Passed: 3 flows (3 passed)"


def test_merging_a_folder_of_shards_again_reads_the_shards_again(tmp_path):
    written(tmp_path / "one", flow("a", step()), shard=(1, 2))
    for status, code in (("passed", 0), ("failed", 1)):
        written(tmp_path / "two", flow("b", step(status)), shard=(2, 2))
        assert merge([tmp_path], tmp_path).verdict.exit_code == code


def test_shards_of_different_splits_do_not_pass(tmp_path):
    written(tmp_path / "a", flow("a", step()), shard=(1, 2))
    written(tmp_path / "b", flow("b", step()), shard=(2, 3))
    verdict = merge([tmp_path], tmp_path / "all").verdict
    assert (verdict.exit_code, verdict.gaps[-1].message) == (3, "these shards are not parts of one run: 1/2, 2/3")


@pytest.mark.parametrize("order", [("failed", "passed"), ("passed", "failed")])
def test_a_pass_in_one_folder_does_not_hide_a_failure_in_another(tmp_path, order):
    for name, status in zip(("api30", "api35"), order, strict=True):
        written(tmp_path / name, flow("a", step(status)))
    assert merge([tmp_path], tmp_path / "all").verdict.exit_code == 1
    assert statuses(tmp_path / "all") == {"a": order[0], "a (api35)": order[1]}


@pytest.mark.parametrize("damage", ["deleted", "link", "path"])
def test_a_picture_that_cannot_be_brought_is_noted(tmp_path, damage):
    name = pictured(source := tmp_path / "run", "a")
    (tmp_path / "private").write_text("mine")
    (source / name).unlink()
    if damage == "link":
        (source / name).symlink_to(tmp_path / "private")
    if damage == "path":
        (source / "results.json").write_text((source / "results.json").read_text().replace(name, "../private"))
    assert merge([source], tmp_path / "all").verdict.exit_code == 0
    [only] = next(read_results(tmp_path / "all").flows()).attempts[0].steps
    assert only.after is None and "screenshot after this step is missing" in only.notes[0]
    assert files_in(tmp_path / "all") == OUTPUTS
