"""The model_picks benchmark sends the planner's real requests, so it must keep up with the prompts."""

import json

from benchmarks import model_picks

from support.screens import button, screen, text


def test_a_fuller_screen_costs_more_tokens(tmp_path):
    case = {"id": "a", "instruction": "begin a note", "action": "tap", "screen": "home.xml"}
    (tmp_path / "actions.jsonl").write_text(json.dumps(case), encoding="utf-8")
    tokens = []
    for others in ([], [button("Archive"), button("Help")]):
        (tmp_path / "home.xml").write_text(screen(text("Notes"), button("Compose"), *others).to_xml(), encoding="utf-8")
        (row,) = model_picks.measure(tmp_path)
        tokens.append(int(row.value.split()[0].replace(",", "")))
    assert 0 < tokens[0] < tokens[1]
