"""Matching the name that people use for an app against the packages that are installed."""

import re
from collections.abc import Collection, Mapping

from flowtap.errors import Blame, StepFailed

PACKAGE = re.compile(r"[A-Za-z][\w-]*(\.[\w-]+)+", re.ASCII)
URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:\S")


class UnknownName(StepFailed):
    blame: Blame = "flow"


def simplified(name: str) -> str:
    bare = re.sub(r"^the\s+|\s+app(lication)?$|(?<=[^\x00-\x7f])(app|应用)$", "", name.strip().casefold())
    return re.sub(r"[\W_]+", "", bare)


def packages_called(name: str, installed: Collection[str], standard: Mapping[str, str]) -> list[list[str]]:
    """Groups of installed packages that the name could mean, the likeliest group first.

    `standard` gives, for the names of a platform's own apps, their packages or parts of them.
    """
    wanted = simplified(name)
    known = [clues.split() for names, clues in standard.items() if wanted in names.split()]
    clues = [simplified(clue) for clue in (*(known[0] if known else ()), wanted)]
    parts = {package: _runs_of_parts(package) for package in sorted(installed)}
    return [group for clue in clues if (group := [package for package in parts if clue in parts[package]])]


def _runs_of_parts(package: str) -> set[str]:
    parts = [simplified(part) for part in package.split(".")]
    return {"".join(parts[start:end]) for end in range(2, len(parts) + 1) for start in range(end)}
