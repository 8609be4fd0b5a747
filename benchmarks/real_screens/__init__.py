"""The main job on real Android screens: record a goal, replay it with no model, and notice a broken app.

Each case goes through the ordinary command line, with a driver that plays captured screens.
"""

import json
import multiprocessing
import os
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path

from benchmarks.real_screens.corpus import Frames, Run, stuck_variants, version_pairs, whole_runs, wrong_variants
from benchmarks.real_screens.model import reply_to
from benchmarks.real_screens.playback import Playback
from benchmarks.table import Row
from flowtap import cli
from support.model_server import KEY, ModelServer

# Captured screens answer at once, so waiting longer would change no verdict.
_FLAGS = [f"--limits.{name}=100" for name in ("checkMs", "findMs", "effectMs", "loadMs")]
_FLAGS += ["--agent.keepScreenshots=none", f"--driver={__name__}:current_playback"]
_playing: list[Playback] = []


@dataclass(frozen=True)
class Outcome:
    name: str
    code: int
    finished: bool  # the last screen was reached
    wrong: list[str]
    stray_scrolls: int
    message: str

    @property
    def clean(self) -> bool:
        return self.code == 0 and self.finished and not (self.wrong or self.stray_scrolls)

    def __str__(self) -> str:
        details = [self.message, *self.wrong[:1], f"{self.stray_scrolls} stray scrolls" * bool(self.stray_scrolls)]
        return "; ".join(filter(None, [f"{self.name}: exit {self.code}", *details]))


@dataclass
class Trial:
    """All that was tried with one run. The rest is tried only after a clean recording and replay."""

    run: Run
    recorded: Outcome
    replayed: Outcome | None = None
    stuck: list[Outcome] = field(default_factory=list)
    diverted: list[Outcome] = field(default_factory=list)
    upgraded: Outcome | None = None

    @property
    def replays(self) -> bool:
        return self.replayed is not None and self.replayed.clean


def measure(corpus: Path) -> list[Row]:
    corpus = corpus.absolute()
    with multiprocessing.Pool(initializer=_isolate) as pool:
        runs, pairs = (pool.map(_try, found(corpus), chunksize=1) for found in (whole_runs, version_pairs))
    for line in (line for trial in (*runs, *pairs) for line in _shortfalls(trial)):
        print(line, file=sys.stderr)
    upgraded = [trial for trial in pairs if trial.upgraded]
    kept = [trial for trial in pairs if len(trial.run.new_version) > 1]
    gone = [trial for trial in upgraded if trial not in kept]
    return [
        *_rows("Runs", runs),
        _none_of("Runs: false passes on a wrong screen", [each.code == 0 for t in runs for each in t.diverted]),
        *_rows("Pairs", pairs),
        _share("Pairs: targets that survive a new version", [bool(t.upgraded and t.upgraded.clean) for t in kept]),
        _none_of("Pairs: wrong touches on the new version", [bool(trial.upgraded.wrong) for trial in upgraded]),
        _none_of("Pairs: false passes where the target is gone", [trial.upgraded.code == 0 for trial in gone]),
    ]


def current_playback() -> Playback:
    return _playing[-1]


def _isolate() -> None:
    """Keep the user's own models and options out of the runs."""
    for name in [name for name in os.environ if name.startswith(("FLOWTAP_", "MIDSCENE_"))]:
        del os.environ[name]
    os.environ["OPENAI_API_KEY"] = KEY


def _try(run: Run) -> Trial:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("flow.yaml").write_text(json.dumps({"tasks": [{"name": "goal", "flow": [{"aiAction": run.goal}]}]}))
        with ModelServer(lambda request: reply_to(request, current_playback(), run.goal)) as server:
            flags = "--mode=record", "--model=openai:labels", f"--base-url={server.url}"
            trial = Trial(run, _play("recording", run.frames, *flags))
        if trial.recorded.clean:
            trial.replayed = _play("replay", run.frames, "--mode=replay")
        if trial.replays:
            trial.stuck = [_play(*variant, "--mode=replay") for variant in stuck_variants(run.frames)]
            trial.diverted = [_play(*variant, "--mode=replay") for variant in wrong_variants(run)]
            trial.upgraded = _play("new version", run.new_version, "--mode=replay") if run.new_version else None
    return trial


def _play(name: str, frames: Frames, *flags: str) -> Outcome:
    _playing[:] = [playback := Playback(frames)]
    with redirect_stdout(output := StringIO()), redirect_stderr(output):
        code = cli.main(["run", "flow.yaml", *_FLAGS, *flags], standalone_mode=False)
    if code == 2:
        raise RuntimeError(output.getvalue())
    (attempt,) = json.loads(Path("flowtap-out/results.json").read_bytes())["flows"][0]["attempts"]
    failures = [part["failure"] for part in (attempt, *attempt["tasks"][0]["steps"]) if "failure" in part]
    message = failures[0]["message"] if failures else ""
    return Outcome(name, code, playback.at_end, playback.wrong, playback.stray_scrolls, message)


def _rows(kind: str, trials: list[Trial]) -> list[Row]:
    healthy = [each for trial in trials for each in (trial.recorded, trial.replayed) if each]
    broken = [each for trial in trials for each in (*trial.stuck, *trial.diverted)]
    return [
        _share(f"{kind} that record", [trial.recorded.clean for trial in trials]),
        _share(f"{kind} that replay with no model", [trial.replays for trial in trials]),
        _none_of(
            f"{kind}: wrong touches on a healthy app", [bool(each.wrong or each.stray_scrolls) for each in healthy]
        ),
        _none_of(f"{kind}: wrong touches on a broken app", [bool(each.wrong) for each in broken]),
        _share(f"{kind}: stray scrolls on a broken app", [bool(each.stray_scrolls) for each in broken]),
        _none_of(f"{kind}: false passes on a stuck screen", [each.code == 0 for t in trials for each in t.stuck]),
    ]


def _share(measure: str, cases: list[bool]) -> Row:
    return Row(measure, f"{sum(cases)} of {len(cases)}")


def _none_of(measure: str, cases: list[bool]) -> Row:
    return Row(measure, f"{sum(cases)} of {len(cases)}", "0", not any(cases))


def _shortfalls(trial: Trial) -> list[str]:
    healthy = [each for each in (trial.recorded, trial.replayed) if each and not each.clean]
    broken = [each for each in (*trial.stuck, *trial.diverted) if each.code == 0 or each.wrong]
    upgraded = [trial.upgraded] if trial.upgraded and not trial.upgraded.clean else []
    return [f"{trial.run.name}, {each}" for each in (*healthy, *broken, *upgraded)]
