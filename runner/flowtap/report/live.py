"""On a terminal: coloured lines, and beneath them a row for each busy device."""

import time
from contextlib import suppress
from datetime import timedelta
from typing import TextIO

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from flowtap.formatting import encodable, printable
from flowtap.report.console import Display, Line


class LiveDisplay(Display):
    def __init__(self, stream: TextIO, flows: int) -> None:
        self._flows, self._finished, self._started = flows, 0, time.monotonic()
        self._doing: dict[str, str] = {}
        self._console = Console(file=stream, soft_wrap=True)
        self._spinner = Spinner("line" if self._console.options.ascii_only else "dots", style="cyan")
        self._live = Live(console=self._console, transient=True, refresh_per_second=8, get_renderable=self._status)

    def print(self, lines: list[Line]) -> None:
        if lines:
            texts = (Text.assemble(*((self._safe(text), style) for text, style in line)) for line in lines)
            self._console.print(Text("\n").join(texts))

    def show(self, serial: str, doing: str | None) -> None:
        if doing is None:
            self._doing.pop(serial, None)
        else:
            self._doing[serial] = doing
            with suppress(OSError):
                self._live.start()

    def advance(self, finished: int) -> None:
        self._finished = finished

    def close(self) -> None:
        with suppress(OSError):  # the terminal may have been closed
            self._live.stop()

    def _status(self) -> Table:
        table = Table.grid(padding=(0, 1), expand=True)
        table.add_column(width=1)
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True, overflow="crop", ratio=1)
        for serial, doing in sorted(self._doing.copy().items()):
            table.add_row(self._spinner, Text(self._safe(serial), "dim"), Text(self._safe(doing)))
        elapsed = timedelta(seconds=int(time.monotonic() - self._started))
        bar = ProgressBar(max(1, self._flows), self._finished, width=14)
        table.add_row("", bar, Text(f"{self._finished} of {self._flows} done, {elapsed}", "dim"))
        return table

    def _safe(self, text: str) -> str:
        return encodable(printable(text), self._console.encoding)
