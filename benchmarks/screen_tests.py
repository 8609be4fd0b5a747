"""How often a proven screen test also holds on another screen of its app, and how often it fails on a revisit.

The corpus holds the dumps, with SOURCES.tsv, actions.jsonl and pairs.jsonl. No model takes part: the anchors are those
that flowtap picks when a model names none, and the proof sees only the screens that came earlier in the same run.
Each miss is shown on standard error.
"""

import csv
import json
import random
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from benchmarks.table import Row
from flowtap.assertions.anchors import screen_assertion
from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.proof import ProofInput, refusal
from flowtap.assertions.wording import assertion_text
from flowtap.screen import Screen

SAMPLE = 50
SAME_LAYOUT = 0.7
# Dumps whose layouts differ, but which show one screen: empty and filled, scrolled, or with a banner. Model-labelled.
SAME = json.loads(Path(__file__).with_name("same_screens.json").read_text(encoding="utf-8"))


@cache
def screen_at(path):
    return Screen.parse(path.read_bytes())


@cache
def layout(path):
    screen = screen_at(path)
    return {(node.kind, node.id) for w in screen.windows if w.package == screen.package for node in w.walk()}


def is_same_screen(one, other, activities):
    """Uses no label, so that it is independent of the tests that it scores."""
    if one in activities and other in activities and not activities[one] & activities[other]:
        return False
    return len(layout(one) & layout(other)) >= SAME_LAYOUT * len(layout(one) | layout(other))


def proven_test(path, earlier=()):
    screen, seen = screen_at(path), [screen_at(each) for each in earlier]
    test = screen_assertion(screen, seen)
    return test if test and refusal(test, ProofInput("this screen shows", Observation(screen), seen)) is None else None


def holds(test, path):
    return evaluate(test, Observation(screen_at(path))).truth


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def share(part, whole):
    return f"{part} of {whole} ({part / whole:.1%})"


def false_passes(corpus):
    with (corpus / "SOURCES.tsv").open(encoding="utf-8") as file:
        app_of = {
            corpus / row["file"]: (row["repo"], row["app_package"]) for row in csv.DictReader(file, delimiter="\t")
        }
    runs, activities, earlier = defaultdict(list), defaultdict(set), {}
    steps = [step for step in records(corpus / "actions.jsonl") if step["set"] == "sphinx-trajectories"]
    for step in sorted(steps, key=lambda step: step["step"]):
        path = corpus / step["screen"]
        activities[path].add(step["activity"])
        earlier.setdefault(path, list(runs[step["trajectory"]]))
        runs[step["trajectory"]].append(path)

    tests = {path: test for path in sorted(earlier) if (test := proven_test(path, earlier[path]))}
    groups = [{corpus / SAME["folder"] / name for name in group} for group in SAME["groups"]]
    by_layout, by_label = set(), set()
    for path, test in tests.items():
        for other in (each for each, app in app_of.items() if app == app_of[path]):
            if holds(test, other) and not is_same_screen(path, other, activities):
                by_layout.add(path)
                if not any({path, other} <= group for group in groups):
                    by_label.add(path)
                    print(f"  {assertion_text(test)}\n    {path}\n    also holds on {other}", file=sys.stderr)
    sample = set(random.Random(0).sample(sorted(tests), SAMPLE))
    yield Row(
        "screens with a proven test", f"{share(len(tests), len(earlier))}, in {len({app_of[p] for p in tests})} apps"
    )
    for name, wrong in (("another layout or activity", by_layout), ("another screen, as model-labelled", by_label)):
        yield Row(
            f"hold on {name}", f"{share(len(wrong & sample), SAMPLE)} drawn at random, {share(len(wrong), len(tests))}"
        )


def false_alarms(corpus):
    truths = defaultdict(list)
    for pair in records(corpus / "pairs.jsonl"):
        if test := proven_test(corpus / pair["before"]):
            finding = evaluate(test, Observation(screen_at(corpus / pair["after"])))
            truths[pair["kind"]].append(finding.truth)
            if pair["kind"] == "revisit" and not finding.truth:
                print(f"  {finding.expected}\n    seen {finding.seen}", file=sys.stderr)
    for kind, found in sorted(truths.items()):
        yield Row(f"do not hold on {kind} pairs", share(sum(not truth for truth in found), len(found)))


def measure(corpus):
    return [*false_passes(corpus), *false_alarms(corpus)]
