"""How long a virtual device takes over things."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Latencies:
    """In seconds."""

    tree: float = 0.0  # from a resident reader
    dump: float = 0.0  # from `uiautomator dump`
    tap: float = 0.0
    transition: float = 0.0
    screenshot: float = 0.0
    launch: float = 0.0
    pace: float = 0.0  # the share of a gesture's duration that really passes
    idle_patience: float = 1.0  # how long `uiautomator dump` waits for a moving screen to rest


INSTANT = Latencies()
REALISTIC = Latencies(
    tree=0.15, dump=2.2, tap=0.1, transition=0.3, screenshot=0.4, launch=1.0, pace=1.0, idle_patience=10.0
)
