"""The rows that benchmarks give, and the table that shows them."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    measure: str
    value: str
    goal: str = ""
    met: bool | None = None  # None where there is no goal, or it could not be measured


def median_and_range(samples: Sequence[float], unit: str = "", digits: int = 0) -> str:
    """As in "1.20 s (1.15-1.31)". The range is left out when it shows no difference."""
    middle, least, most = (f"{each:,.{digits}f}" for each in (statistics.median(samples), min(samples), max(samples)))
    return f"{middle} {unit}".strip() + ("" if least == most else f" ({least}-{most})")


def growth(measure: str, usual: float, tenfold: float, unit: str) -> Row:
    """What ten times the work costs. In step with it is 10x, and the rest of the goal is room for noise."""
    ratio = tenfold / usual
    return Row(measure, f"{usual:,.1f} and {tenfold:,.1f} {unit}: {ratio:.1f}x", "12x", ratio <= 12)


def show(sections: Mapping[str, Sequence[Row]]) -> int:
    """Prints one Markdown table. Returns the exit code: 1 if a goal was missed."""
    lines = [("Measure", "Result", "Goal", "Met")]
    for name, rows in sections.items():
        lines += [(f"**{name}**", "", "", "")] if name else []
        lines += [(row.measure, row.value, row.goal, {True: "yes", False: "NO", None: ""}[row.met]) for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |")
    return int(any(row.met is False for rows in sections.values() for row in rows))
