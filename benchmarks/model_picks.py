"""How often a model picks the labelled element from the planner's real requests, and what those requests cost.

Each miss is shown on standard error.
"""

import io
import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from PIL import Image

from benchmarks.table import Row, median_and_range
from flowtap.actions import TypeText, locators_of
from flowtap.errors import FlowtapError, ModelError
from flowtap.flow.model import Act, Position
from flowtap.llm import Models, count_tokens
from flowtap.planning.model import ModelPlanner
from flowtap.planning.plan import History, Plan
from flowtap.planning.snapshot import Snapshot
from flowtap.project import Flags, load_project, settings_for
from flowtap.screen import Screen
from flowtap.screen.geometry import encloses, holds
from flowtap.settings import Settings
from flowtap.stop import Stop
from flowtap.variables import Variables

DRAWN = 120
SEED = 2


class _TokenCounter:
    """Stands in for a model, and ends the planning at its first request."""

    name, takes_images, enforces_schemas, tokens = "counter", False, True, 0

    def complete(self, prompt, schema, stop):
        self.tokens = sum(map(count_tokens, (prompt.system, prompt.user, json.dumps(schema))))
        raise ModelError("counted")


def request_tokens(case, screen):
    counter = _TokenCounter()
    picked(Models(Settings(send_screenshots=False), stand_in=counter), case, screen)
    return counter.tokens


def picked(models, case, screen):
    """The element that the plan's first action touches. The corpus has no screenshots for these cases."""
    blank = io.BytesIO()
    Image.new("L", screen.size).save(blank, "PNG")
    snapshot = Snapshot(screen, blank.getvalue)
    step = Act(at=Position(Path(), 1, 1), source="", goal=case["instruction"])
    planner = ModelPlanner(step, models.client(Stop()), models.settings, Variables())
    try:
        plan = planner.plan(step.goal, snapshot, History())
    except FlowtapError:
        return None
    action = plan.actions[0] if isinstance(plan, Plan) and plan.actions else None
    if isinstance(action, TypeText) and not action.target:
        return next((e for e in screen.elements if e.role == "field" and "focused" in e.states), None)
    return snapshot.find(action.target).element if action and "target" in locators_of(action) else None


def is_right(element, case):
    box = case["target"]["bounds"]
    return element is not None and (holds(box, element.point) or (element.actionable and encloses(element.bounds, box)))


def measure(corpus, model=None, base_url=None):
    cases = map(json.loads, (corpus / "actions.jsonl").read_text(encoding="utf-8").splitlines())
    cases = [case for case in cases if case["instruction"] and case["action"] in ("tap", "long_press", "type")]
    screens = {case["id"]: Screen.parse((corpus / case["screen"]).read_bytes()) for case in cases}
    settings = settings_for(load_project(Flags(model=model, base_url=base_url)))
    models = Models(replace(settings, send_screenshots=False))
    tokens = [request_tokens(case, screens[case["id"]]) for case in cases]
    yield Row(f"First planning request, in {len(cases)} cases", median_and_range(tokens, "tokens"))
    if model:
        drawn = random.Random(SEED).sample(cases, DRAWN)
        with ThreadPoolExecutor(20) as pool:
            picks = list(pool.map(lambda case: picked(models, case, screens[case["id"]]), drawn))
        missed = [(case, pick) for case, pick in zip(drawn, picks, strict=True) if not is_right(pick, case)]
        for case, pick in missed:
            print(
                f"{case['id']}: {case['instruction']} -> {pick and (pick.label, pick.id, pick.bounds)}", file=sys.stderr
            )
        yield Row("Right picks", f"{DRAWN - len(missed)} of {DRAWN}")
