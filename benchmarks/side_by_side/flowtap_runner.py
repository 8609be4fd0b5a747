"""The `flowtap run` process, and the scripted model's replies to it."""

import re
from dataclasses import dataclass
from pathlib import Path

from benchmarks.processes import FLOWTAP
from benchmarks.side_by_side.decisions import Decisions
from benchmarks.side_by_side.runs import FLOW
from flowtap.report.results_file import read_results
from flowtap.results import Attempt
from support.flows import number_of, pick, plan
from support.judges import clause, judgement
from support.model_server import KEY
from support.real_adb import RealAdb

_QUESTION = re.compile(r"^(Find|Goal|Query|Claim)[^:\n]*: (.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Flowtap:
    flags: tuple[str, ...] = ()

    def command(self, adb: RealAdb, model_url: str) -> tuple[list[str], dict[str, str]]:
        model = ["--model", "openai:scripted", "--base-url", model_url]
        return [FLOWTAP, "run", FLOW.name, "--device", adb.serial, *model, *self.flags], {"OPENAI_API_KEY": KEY}

    def reply(self, request: str, decisions: Decisions) -> object:
        kind, subject = _QUESTION.findall(request)[-1]
        if kind == "Find":
            return pick(f'"{decisions.label_of(subject)}"')(request)
        if kind == "Goal":
            label = decisions.next_tap(subject)
            return (plan(("tap", f'"{label}"'), status="continue") if label else plan())(request)
        if kind == "Query":
            rows = decisions.row_titles()
            return {"all": False, "how": "copied", "lines": [number_of(request, rows[0])], "keep": [], "answer": rows}
        verdict = "true" if decisions.is_debugging_on() else "false"
        return judgement(request, verdict, clause(subject, "state", "USB debugging", arg="checked"))

    def queried_rows(self, folder: Path) -> object:
        return last_attempt(folder).output["rows"]


def last_attempt(folder: Path) -> Attempt:
    (flow,) = read_results(folder / "flowtap-out").flows()
    return flow.attempts[-1]
