"""The names in an output folder. All are flowtap's own: none is made from a flow's name."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from flowtap.errors import FlowError

RESULTS, JUNIT, REPORT = "results.json", "junit.xml", "report.html"
JOURNAL = "results.partial.jsonl"  # a line for each finished flow, until results.json has them all
ASSET = re.compile(r"assets/screen-[0-9a-f]{20}\.(webp|xml)")
_DRAFT = ".draft"


def write_whole(path: Path, parts: Iterable[bytes]) -> None:
    """The file ends up whole or as it was. A link in its place is replaced, not followed."""
    draft = path.with_name(path.name + _DRAFT)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            file.writelines(parts)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def clear(folder: Path) -> None:
    """Remove what an earlier run wrote, so that none of it can pass for this one's."""
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise FlowError(f"{folder} cannot be the output folder, since a file is in the way. Choose another with --out")
    for path in [*folder.glob("*"), *folder.glob("assets/*")]:
        name = path.relative_to(folder).as_posix().removesuffix(_DRAFT)
        if name in (RESULTS, JUNIT, REPORT, JOURNAL) or ASSET.fullmatch(name):
            with suppress(OSError):  # writing it anew will fail too, and say so
                path.unlink()
