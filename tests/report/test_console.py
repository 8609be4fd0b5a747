"""What a terminal, a CI log and GitHub are told."""

import io
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from flowtap.report.console import open_console
from flowtap.report.github import publish
from flowtap.results import Repair, Usage
from support.reports import HOSTILE, attempt, flow, step, written


class Terminal(io.StringIO):
    encoding = "utf-8"

    def isatty(self):
        return True


def narrate(stream, folder, *flows):
    with open_console(len(flows), stream=stream) as console:
        for each in flows:
            for one in each.attempts:
                with console.attempt(each, "emulator-5554") as watch:
                    for result in one.steps:
                        watch.on_progress(result)
                        watch.on_step(result)
            console.flow_ended(each)
        console.summary(written(folder, *flows))
    return stream


def hostile_flow():
    fields = {"notes": [HOSTILE], "needs_model": HOSTILE, "failure": {"expected": HOSTILE}, "file": "::warning::,x"}
    return flow("::notice::" + HOSTILE, step("failed", HOSTILE, message="::error::" + HOSTILE, **fields))


@pytest.fixture
def github(tmp_path, capsys, monkeypatch):
    def published(*flows, **run):
        monkeypatch.chdir(tmp_path)
        page = tmp_path / "summary.md"
        environment = {"GITHUB_WORKSPACE": str(tmp_path.parent), "GITHUB_STEP_SUMMARY": str(page)}
        publish(written(tmp_path, *flows, **run), {"GITHUB_ACTIONS": "true", **environment})
        return capsys.readouterr().out.splitlines(), page.read_text(encoding="utf-8")

    return published


def test_plain_lines_tell_each_step_and_end_with_the_groups(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    asked = step(title="buy it", planner="model", duration_ms=2300, usage=Usage(calls=1, input_tokens=1200))
    healed = step(repairs=[Repair(before='tap "Buy"', after='tap "Get"')], needs_model="it rests on pixels")
    flaky = flow("flaky", attempt(step("failed", message="late")), attempt(step()))
    flows = [flow("a", asked, healed), flaky, flow("b", step("failed")), flow("c", step("failed"))]
    text = narrate(io.StringIO(), tmp_path / "out", *flows).getvalue()
    expected = [
        "  ok   buy it  (model, 2.3 s, 1,200 tokens)",
        "flaky  flows/flaky.yaml on emulator-5554, attempt 2",
        "[2/4] flaky: passed, but flaky",
        "Cause 1 of 1: The app (2 flows, likely one cause)",
        "Flaky flows (1)\n  flows/a.yaml:5: flaky passed on attempt 2, after: late",
        'Healed steps (1)\n  flows/a.yaml:5: tap "Buy" is now tap "Get"',
        "Steps that still need a model (1)",
        "Failed: 4 flows (2 passed, 2 failed)",
        "Report: out/report.html",
    ]
    assert sorted(expected, key=text.index) == expected
    assert "\x1b" not in text


def test_the_lines_of_two_devices_do_not_mix():
    with open_console(2, devices=2, stream=(stream := io.StringIO())) as console:
        with console.attempt(flow("a"), "one") as first, console.attempt(flow("b"), "two") as second:
            for watch, title in ((first, "a1"), (second, "b1"), (first, "a2"), (second, "b2")):
                watch.on_step(step(title=title))
        assert re.findall(r"\b(?:[ab]\d|one|two)\b", stream.getvalue()) == ["two", "b1", "b2", "one", "a1", "a2"]


def test_a_terminal_gets_live_progress_and_its_cursor_back(tmp_path, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    text = narrate(Terminal(), tmp_path, flow("a", step()), hostile_flow()).getvalue()
    assert "0 of 2 done" in text
    assert text.rindex("\x1b[?25h") > text.rindex("\x1b[?25l")
    assert "[red]e[/red]" in text
    assert not any(each in text for each in ("\x1b[2J", "\x00", "\x9b", "\u202e", "\ud800"))


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_hostile_text_in_a_log_is_no_command(tmp_path, encoding):
    stream = narrate(io.TextIOWrapper(io.BytesIO(), encoding), tmp_path, hostile_flow())
    lines = stream.buffer.getvalue().decode(encoding).splitlines()
    assert any("\\x1b[2J" in line for line in lines)
    assert [line for line in lines if not line.isprintable() or line.strip().startswith("::") or "##[" in line] == []


def test_a_closed_pipe_does_not_end_the_run(tmp_path):
    class Closed(io.StringIO):
        def write(self, text):
            raise BrokenPipeError

    narrate(Closed(), tmp_path, flow("a", step()))
    assert (tmp_path / "report.html").exists()


def test_plain_output_imports_nothing_heavy():
    code = (
        "import sys, flowtap.report.output, flowtap.report.github, flowtap.report.console as c\n"
        "with c.open_console() as console: console.note(str({'rich', 'PIL', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_github_gets_an_annotation_at_the_line_and_a_summary(github, tmp_path):
    failing = step("failed", message="50% off", file=str(tmp_path / "flows/a.yaml"), line=7, failure={"seen": "none"})
    annotations, markdown = github(flow("a", failing), flow("b", step()))
    assert annotations == [f"::error file={tmp_path.name}/flows/a.yaml,line=7,title=The app::50%25 off%0Aseen: none"]
    assert all(text in markdown for text in ("## flowtap: Failed: 2 flows", "### The app (1 flow", "flows/a.yaml:7"))


def test_a_small_cause_is_not_crowded_out_of_the_annotations(github):
    many = [flow(f"f{line}", step("failed", line=line)) for line in range(1, 30)]
    annotations, _ = github(*many, flow("rare", step("failed", message="rare trouble", line=99)))
    assert len(annotations) == 10 and "rare trouble" in annotations[1]


def test_hostile_text_stays_text_on_github(github):
    annotations, markdown = github(hostile_flow(), notes=[HOSTILE])
    assert [line.partition(" ")[0] for line in annotations] == ["::error", "::warning"]
    assert all(line.isprintable() and "%3A%3Awarning%3A%3A%2Cx,line=5" in line for line in annotations)
    html = MarkdownIt("commonmark").render(markdown)
    assert set(re.findall(r"<(\w+)", html)) == {"h2", "h3", "p", "blockquote", "code", "ul", "li"}
    assert "&lt;/script&gt;" in html and "`a` [b](c) *d*" in html


def test_nothing_is_published_outside_github(tmp_path, capsys):
    publish(written(tmp_path, flow("a", step("failed"))), {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")})
    assert capsys.readouterr().out == "" and not (tmp_path / "summary.md").exists()
