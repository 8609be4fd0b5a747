"""What writing the outputs costs, and how soon a large report shows in headless Chromium."""

import io
import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

from benchmarks.table import Row, median_and_range
from flowtap.report.files import Assets
from flowtap.results import FlowResult, Picture, Round
from flowtap.virtual import Phone
from support.browser import open_browser, open_page
from support.reports import begun, flow, step, written

VIEW = "\n".join(f'{number} button "Product {number}" "Wireless, on-ear" "$39.99"' for number in range(30))
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def measure(quick: bool = False) -> Iterator[Row]:
    runs = 1 if quick else 5
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        samples = [_writing_ms(folder / "ten") for _ in range(runs)]
        yield Row(
            "Writing a ten-step flow's outputs, pictures aside",
            median_and_range(samples, "ms", 1),
            "< 100 ms",
            statistics.median(samples) < 100,
        )
        few, many = (30, 300) if quick else (300, 3000)
        growth = (_peak_bytes(folder / "many", many) - _peak_bytes(folder / "few", few)) / (many - few)
        yield Row(f"Memory kept for each finished flow, from {few} to {many:,} flows", f"{growth / 1000:.1f} KB")
        with open_browser() as browser:
            for name, flows, steps, address, shown in (
                ("First screen of 300 flows of 15 steps", 300, 15, "", ".cause"),
                ("First screen of a 200-step flow, opened at its last step", 1, 200, "#flow=flows/f0.yaml", ".failure"),
            ):
                url = _report(folder / str(flows), flows, steps).as_uri() + address
                samples, cpu = zip(*(_shown_s(browser, url, shown) for _ in range(runs)), strict=True)
                yield Row(name, median_and_range(samples, "s", 2), "< 2 s", statistics.median(samples) < 2)
                yield Row("The same, as CPU time of the page's process", median_and_range(cpu, "s", 2))


def _flow(number: int, length: int, pictures: list[Picture | None]) -> FlowResult:
    """The heaviest kind: a model planned every step. One flow in seven fails."""
    rounds = [Round(planner="model", view=VIEW, thought="It is in the list.", plan=["tap 4"], outcome="it opened")]
    steps = [
        step(
            "failed" if number % 7 == 0 and position == length - 1 else "passed",
            f"open product {position}",
            message=f"the {('total', 'title', 'count')[number % 3]} is wrong",
            **{"planner": "model", "rounds": rounds, "start_ms": position * 700, "duration_ms": 690},
            **{"before": pictures[position % len(pictures)], "after": pictures[(position + 1) % len(pictures)]},
        )
        for position in range(length)
    ]
    return flow(f"f{number}", *steps)


def _writing_ms(folder: Path) -> float:
    result, started = _flow(1, 10, [None]), time.perf_counter()
    written(folder, result)
    return (time.perf_counter() - started) * 1000


def _peak_bytes(folder: Path, flows: int) -> int:
    tracemalloc.start()
    output = begun(folder, [flow(f"f{number}") for number in range(flows)])
    for number in range(flows):
        output.add(_flow(number, 15, [None]))
    output.finish()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _report(folder: Path, flows: int, steps: int) -> Path:
    output = begun(folder, [])
    Phone().screenshot().resize((432, 960)).save(image := io.BytesIO(), "JPEG")
    # Trailing bytes give each step a file of its own.
    files = [Assets(folder).picture(image.getvalue() + b"%d" % number) for number in range(steps)]
    for number in range(flows):
        output.add(_flow(number, steps, [Picture(file=file, size=(1080, 2400)) for file in files]))
    return output.finish().report


def _shown_s(browser, url: str, selector: str) -> tuple[float, float]:
    """From the start of navigation to a painted frame, after the whole file has loaded; and the CPU time used."""
    with open_page(url, browser=browser) as page:
        page.locator(selector).first.wait_for()
        elapsed = page.evaluate(PAINTED) / 1000
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        metrics = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
        return elapsed, metrics["ProcessTime"]
