"""Runs the benchmarks and prints one table. The exit code is 1 if a goal is missed or a benchmark fails."""

import argparse
import shutil
import sys
import traceback
from importlib import import_module
from pathlib import Path

from benchmarks.table import Row, show

# Each is a module with a `measure` function, which takes these options and cannot do without the first.
_BENCHMARKS = {
    "side_by_side": ("quick",),
    "action_latency": ("quick",),
    "validating": ("quick",),
    "seeded_bugs": ("quick", "model", "base_url"),
    "causes": ("quick",),
    "harmless_changes": ("quick",),
    "scaling_steps": ("quick",),
    "scaling_nodes": ("quick",),
    "suite_scale": ("quick",),
    "loading": ("quick",),
    "driver": ("quick",),
    "tap_step": ("quick",),
    "faulty_runs": ("quick",),
    "sharing": ("quick",),
    "playground_latency": ("quick",),
    "report_load": ("quick",),
    "real_apps": ("quick",),
    "goals": ("quick",),
    "real_screens": ("corpus",),
    "screen_tests": ("corpus",),
    "queries": ("corpus",),
    "report_size": ("corpus",),
    "model_picks": ("corpus", "model", "base_url"),
    "whole_requests": ("model", "base_url"),
}
_PROGRAMS = {
    "playground_latency": ("chromium",),
    "report_load": ("chromium",),
    "real_apps": ("chromium", "node", "npm"),
    "goals": ("chromium", "node", "npm"),
}


def _rows(name: str, arguments: argparse.Namespace) -> list[Row]:
    options = {option: getattr(arguments, option) for option in _BENCHMARKS[name]}
    needed = next(iter(options))
    if options[needed] is None:
        return [Row("Not run", f"it needs --{needed}")]
    if missing := [program for program in _PROGRAMS.get(name, ()) if not shutil.which(program)]:
        return [Row("Not run", f"it needs {' and '.join(missing)} on PATH")]
    print(f"{name}...", file=sys.stderr)
    try:
        return list(import_module(f"benchmarks.{name}").measure(**options))
    except Exception as error:  # the other benchmarks' figures are still wanted
        traceback.print_exc()
        return [Row("Failed", f"{type(error).__name__}: see above", met=False)]


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these, of: {', '.join(_BENCHMARKS)}")
    parser.add_argument("--quick", action="store_true", help="small sizes and single runs")
    parser.add_argument("--corpus", type=Path, metavar="FOLDER", help="real screen dumps, with their labels")
    parser.add_argument("--model", metavar="PROVIDER:NAME", help="for the benchmarks that measure a model")
    parser.add_argument("--base-url", metavar="URL", help="that model's server")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in _BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(_BENCHMARKS)}")
    sections = {}
    try:
        for name in arguments.names or _BENCHMARKS:
            sections[name] = _rows(name, arguments)
    except KeyboardInterrupt:  # the figures so far may have taken an hour
        sections[name] = [Row("Interrupted", "", met=False)]
    return show(sections)


if __name__ == "__main__":
    sys.exit(main())
