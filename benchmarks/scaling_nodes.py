"""How the work on one screen grows from 500 nodes to 5,000. Linear is a ratio of about 10."""

import gc
import time
import tracemalloc
from collections.abc import Iterator

from benchmarks.table import Row, growth
from flowtap import Screen

_NODES_IN_A_ROW = 4
_ROW_HEIGHT = 100
_RUNS = 7


def dump(nodes: int) -> str:
    rows = []
    for index in range(nodes // _NODES_IN_A_ROW):
        top, bottom = index * _ROW_HEIGHT, (index + 1) * _ROW_HEIGHT
        rows.append(
            f'<node class="LinearLayout" clickable="true" bounds="[0,{top}][900,{bottom}]">'
            f'<node class="TextView" text="Product {index}" bounds="[0,{top}][300,{bottom}]"/>'
            f'<node class="TextView" text="${index}.99" bounds="[300,{top}][600,{bottom}]"/>'
            f'<node class="Button" text="Add" clickable="true" bounds="[600,{top}][900,{bottom}]"/></node>'
        )
    bounds = f"[0,0][900,{len(rows) * _ROW_HEIGHT}]"
    return f'<hierarchy><node class="RecyclerView" bounds="{bounds}">{"".join(rows)}</node></hierarchy>'


def milliseconds(xml: str) -> float:
    started = time.process_time()
    screen = Screen.parse(xml)
    screen.view("Add product 77")
    last = screen.elements[-1]
    if screen.find(screen.describe(last)) is not last or not screen.is_at(screen.place()):
        raise RuntimeError("The screen did not find its own last button")
    return 1000 * (time.process_time() - started)


def mebibytes(xml: str) -> float:
    """The most that Python held at once."""
    gc.collect()  # empties the lists of spare objects, whose reuse is not traced
    tracemalloc.start()
    milliseconds(xml)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20


def measure(quick: bool = False) -> Iterator[Row]:
    dumps = dump(500), dump(5000)
    times = (min(milliseconds(xml) for _ in range(2 if quick else _RUNS)) for xml in dumps)
    yield growth("500 and 5,000 nodes: CPU time", *times, "ms")
    yield growth("500 and 5,000 nodes: peak memory", *map(mebibytes, dumps), "MiB")
