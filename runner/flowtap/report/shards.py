"""Which run a shard belongs to. Shards run on different machines, so each says what it knows of that."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import permutations
from pathlib import Path
from time import time

from flowtap.errors import FlowError
from flowtap.report.files import PREVIOUS
from flowtap.report.results_file import read_results
from flowtap.results import Origin, RunResult

_RUN_IDS = ("FLOWTAP_RUN_ID", "GITHUB_RUN_ID", "CI_PIPELINE_ID")
_LONGEST_PAUSE_S = 3600  # between the shards of a run that has no id


def new_origin(shard: tuple[int, int], selection: str, out: Path, environment: Mapping[str, str]) -> Origin:
    """The origin of a shard that starts now, once the earlier outputs in `out` have been set aside."""
    now, repeats = time(), 0
    with suppress(FlowError):
        earlier = read_results(out / PREVIOUS).run
        for origin in origins_of(earlier) if earlier.shard == shard else ():
            if origin.selection == selection and now - origin.ended < _LONGEST_PAUSE_S:
                repeats = origin.repeats + 1
    run_id = next(filter(None, map(environment.get, _RUN_IDS)), "")
    return Origin(shard=shard, started=now, ended=now, selection=selection, run_id=run_id, repeats=repeats)


def origins_of(run: RunResult) -> list[Origin]:
    """The shards in these results. Of one that does not state its origin, only the time is known."""
    if run.origins or not run.shard:
        return run.origins
    started = 0.0
    with suppress(ValueError):
        started = datetime.fromisoformat(run.started_at).timestamp()
    return [Origin(shard=run.shard, started=started, ended=started + run.duration_ms / 1000)]


def mismatches(origins: Sequence[Origin]) -> Iterator[str]:
    """Why these shards are not the parts of one run."""
    if len({origin.shard[1] for origin in origins}) > 1:
        yield f"these shards are not parts of one run: {_named(origins)}"
        return
    newest = sorted(origins, key=lambda origin: origin.started)[-1:]
    if others := [each for each in origins if each.selection != newest[0].selection]:
        yield f"shard {_named(others)} ran another selection or version of the flows than shard {_named(newest)}"
    elif left := [old for old, new in permutations(origins, 2) if _is_left_over(old, new, origins)]:
        advice = f"run it again, or give all shards of a run the same {_RUN_IDS[0]}"
        yield f"shard {_named(left)} is left from an earlier run; {advice}"


def _is_left_over(old: Origin, new: Origin, everyone: Sequence[Origin]) -> bool:
    if old.run_id or new.run_id:
        return old.run_id != new.run_id and old.started <= new.started
    # Shards that take turns on one machine may span many hours, but they leave no long pause.
    last_end = max((each.ended for each in everyone if each.started < new.started), default=new.started)
    return old.ended <= new.started and (old.repeats < new.repeats or new.started - last_end > _LONGEST_PAUSE_S)


def _named(origins: Sequence[Origin]) -> str:
    return ", ".join(f"{number}/{total}" for number, total in sorted({origin.shard for origin in origins}))
