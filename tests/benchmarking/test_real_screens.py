"""The real_screens benchmark, on a made-up corpus whose right figures are known."""

import json
import subprocess
import sys
from pathlib import Path

from support.screens import button, screen, text

SCREENS = {
    "home": screen(text("Home"), button("Notes"), button("Help")),
    "notes": screen(text("Notes"), button("Compose"), text("Milk")),
    "compose": screen(text("Compose a note"), text("Empty"), text("Draft")),
    "notes-v2": screen(text("Notes"), text("Milk"), button("Compose")),
    "notes-v3": screen(text("Notes"), text("Milk")),
}


def pair(after, node):
    match = {"before_node": 2, "after_node": node, "after": node and [0, 0, 1, 1], "origin": "model-labelled"}
    return {"id": after, "kind": "app-version", "before": "notes", "after": after, "matches": [match]}


def test_it_counts_recordings_replays_faults_and_new_versions(tmp_path):
    for name, shown in SCREENS.items():
        (tmp_path / name).write_text(shown.to_xml(), encoding="utf-8")
    run = {"set": "sphinx-trajectories", "trajectory": "note", "goal": "begin writing something down", "text": None}
    labels = [
        {**run, "step": step, "screen": name, "action": "tap" if node else "done", "target": node and {"node": node}}
        for step, (name, node) in enumerate([("home", 2), ("notes", 2), ("compose", None)])
    ]
    # The second pair's label points at another element than the one that was recorded.
    pairs = [pair("notes-v2", 3), {**pair("notes-v2", 2), "id": "moved"}, pair("notes-v3", None)]
    for name, records in (("actions.jsonl", labels), ("pairs.jsonl", pairs)):
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)), encoding="utf-8")

    command = [sys.executable, "-m", "benchmarks", "real_screens", "--corpus", tmp_path]
    ran = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    rows = {cells[1].strip(): cells[2].strip() for line in ran.stdout.splitlines() if (cells := line.split("|"))}
    wanted = {
        "Runs that replay with no model": "1 of 1",
        "Runs: wrong touches on a healthy app": "0 of 2",
        "Runs: false passes on a stuck screen": "0 of 2",
        "Pairs: targets that survive a new version": "1 of 2",
        "Pairs: wrong touches on the new version": "1 of 3",
        "Pairs: false passes where the target is gone": "0 of 1",
    }
    assert {name: rows.get(name) for name in wanted} == wanted, ran.stderr
    assert ran.returncode == 1
