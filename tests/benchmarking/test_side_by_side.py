"""The side-by-side benchmark counts fairly, and gives no figure for a run that did not do the work."""

import base64
import io
import sys

import pytest
from benchmarks.side_by_side.flowtap_runner import Flowtap
from benchmarks.side_by_side.midscene_runner import NotInstalled, install
from benchmarks.side_by_side.runs import folder_with_flow, open_stage, tokens_in
from benchmarks.table import Row, show
from PIL import Image

from flowtap.llm import count_tokens
from support.model_server import Request


def test_the_ten_steps_need_a_model_once():
    with open_stage() as stage, folder_with_flow() as folder:
        first, second = stage.run(Flowtap(), folder), stage.run(Flowtap(), folder)
    assert (first.calls, second.calls) == (5, 0)


def test_a_run_that_passes_without_doing_the_work_is_refused():
    class Idle(Flowtap):
        def command(self, adb, model_url):
            return [sys.executable, "-c", ""], {}

    with open_stage() as stage, folder_with_flow() as folder, pytest.raises(RuntimeError, match="the switches"):
        stage.run(Idle(), folder)


def test_tokens_cover_earlier_replies_the_schema_and_images():
    png = io.BytesIO()
    Image.new("L", (1080, 2400)).save(png, "PNG")
    picture = {
        "type": "image_url",
        "image_url": {"url": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"},
    }
    messages = [
        {"role": "system", "content": "the rules"},
        {"role": "assistant", "content": [{"type": "text", "text": "an earlier reply"}]},
        {"role": "user", "content": [picture]},
    ]
    body = {"messages": messages, "response_format": {"json_schema": {"schema": {"type": "object"}}}}
    texts = ("the rules", "an earlier reply", '{"type":"object"}')
    assert tokens_in(Request("openai", body, {})) == 2550 + sum(map(count_tokens, texts))


def test_without_node_the_peer_is_not_run(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NotInstalled, match="Node"):
        install()


@pytest.mark.parametrize(("met", "code"), [(True, 0), (None, 0), (False, 1)])
def test_only_a_missed_goal_fails_the_table(capsys, met, code):
    assert show({"speed": [Row("Time", "2 s", "1 s", met)]}) == code
    assert ("NO" in capsys.readouterr().out) == bool(code)
