"""Everything written for a ten-step flow, when the device's screenshots are those of real apps."""

import csv
import io
import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from benchmarks.table import Row
from flowtap.report.files import Assets
from support.flows import Bench, passed
from support.reports import begun, flow

# Every step changes the screen, so each has a picture of its own.
STEPS = '- aiAction: tap "Cart"\n- aiAction: tap "Continue shopping"\n' * 5
GOAL_KB = 500


def measure(corpus: Path) -> Iterator[Row]:
    screenshots = sorted(_screenshots(corpus), key=_stored_size, reverse=True)
    for which, chosen in (("evenly picked", screenshots[1::3]), ("the most detailed", screenshots)):
        kb, pictures = _written(chosen)
        name = f"Output of a ten-step flow, {pictures} real screenshots, {which}"
        yield Row(name, f"{kb:.0f} KB", f"< {GOAL_KB} KB", kb < GOAL_KB)


def _screenshots(corpus: Path) -> Iterator[bytes]:
    """The corpus stores them shrunk, so they are brought back to the size that the device sent."""
    with (corpus / "screenshots.tsv").open(encoding="utf-8") as listing:
        for row in csv.DictReader(listing, delimiter="\t"):
            width, height = map(int, row["original_size"].split("x"))
            with Image.open(corpus / row["screenshot"]) as image:
                image.resize((width, height)).save(whole := io.BytesIO(), "JPEG", quality=90)
            yield whole.getvalue()


def _stored_size(screenshot: bytes) -> int:
    with tempfile.TemporaryDirectory() as folder:
        return Path(folder, Assets(Path(folder)).picture(screenshot)).stat().st_size


def _written(screenshots: list[bytes]) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        output = begun(bench.out, [])
        # Trailing bytes make a picture that comes round again count as a new one.
        supply = (image + b"%d" % number for number, image in enumerate(itertools.cycle(screenshots)))
        bench.device.screenshot = iter(list(itertools.islice(supply, 40))).__next__
        output.add(flow("ten steps", passed(bench.run(STEPS, keep_screenshots="all"))))
        output.finish()
        files = [path for path in bench.out.rglob("*") if path.is_file()]
        return sum(path.stat().st_size for path in files) / 1000, sum(path.suffix == ".webp" for path in files)
