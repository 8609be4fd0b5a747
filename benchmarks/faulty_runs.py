"""One purchase, run again and again on devices that misbehave on a seeded schedule. The app's own state is the judge.

The seed decides the API level, the reader, the fault rate, whether the app has a bug, and whether steps are replayed.
"""

import random
import shutil
import threading
import traceback
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.table import Row
from benchmarks.virtual_runs import run_on
from flowtap.errors import DeviceError
from flowtap.results import StepResult
from flowtap.virtual import Faults, Phone, VirtualDevice

FLOW = """\
android:
  launch: com.example.shop
tasks:
  - name: buy two watches
    flow:
      - aiInput: Search products
        value: watch
      - aiKeyboardPress: Enter
      - aiTap: Vista Watch
      - aiTap: Add to cart
      - aiTap: Cart
      - aiAssert: '"Vista Watch" is visible'
      - aiTap: Increase quantity
      - aiAssert: Total is "$384.98"
      - aiTap: Checkout
      - aiInput: Full name
        value: Test Buyer
      - aiInput: Address
        value: 1 Test Street
      - aiTap: Place order
      - aiAssert: '"Thank you for your order" is visible'
      - aiTap: View my orders
      - aiAssert: '"2 x Vista Watch" is visible'
"""
ORDER = ({"Vista Watch": 2}, 38498, "Test Buyer", "1 Test Street")
# Each of these spoils the purchase.
BUGS = (
    *("wrong-total", "total-ignores-quantity", "dead-checkout-button", "dead-quantity-button", "wrong-item-added"),
    *("added-twice", "add-only-claims", "order-not-saved", "crash-on-order", "error-in-place-of-cart"),
)
RATES = (0.002, 0.01, 0.05)
READERS = ("auto", "dump", "portal")  # auto is the jar, which falls back to dump
FLAWS = ("Hangs", "Tracebacks", "Repeated taps", "Passes that the app contradicts", "Healthy apps reported as failed")
_HANG, _TRACEBACK, _REPEATED_TAP, _FALSE_PASS, _FALSE_FAILURE = FLAWS
_STATUSES = ("passed", "failed", "unsure")
_HANG_S = 120
_AT_ONCE = 4

Point = tuple[int, int]


@dataclass
class Run:
    seed: int
    bug: str | None
    status: str = ""
    struck: int = 0
    flaws: dict[str, str] = field(default_factory=dict)  # with what shows each


def record(folder: Path) -> list[Point]:
    """Writes the flow, and its lock file by a run with no faults. Returns where the tap steps landed."""
    (folder / "buy.yaml").write_text(FLOW, encoding="utf-8")
    taps = []
    with VirtualDevice() as virtual:

        def note_tap(result: StepResult) -> None:
            if result.title.startswith("tap "):
                taps.append(virtual.phone.taps[-1])

        attempt = run_on(virtual, folder / "buy.yaml", on_step=note_tap, keep_screenshots="none")
    assert attempt.status == "passed", attempt
    return taps


def faulty_run(seed: int, recorded: Path, right_taps: Sequence[Point]) -> Run:
    dice = random.Random(seed)
    run = Run(seed, dice.choice(BUGS) if seed % 5 == 4 else None)
    reader, faults = READERS[seed % 3], Faults(seed, dice.choice(RATES))
    mode, pictures = dice.choice(("replay", "live")), "all" if seed % 7 == 0 else "failures"
    phone = Phone(bugs=[run.bug] if run.bug else [], start=None)
    virtual = VirtualDevice(api=(30, 35)[seed % 2], faults=faults, phone=phone, portal=reader == "portal")
    reasons: list[str] = []

    def attempt() -> None:
        with TemporaryDirectory() as folder, virtual:
            path = Path(shutil.copytree(recorded, Path(folder, "flows")), "buy.yaml")
            try:
                result = run_on(virtual, path, reader=reader, mode=mode, keep_screenshots=pictures)
                reasons.extend(each.failure.message for each in (result, *result.steps) if each.failure)
                run.status = result.status
            except DeviceError:
                run.status = "unsure"
            except Exception:
                run.flaws[_TRACEBACK] = traceback.format_exc()

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(_HANG_S)
    if thread.is_alive():
        run.flaws[_HANG] = f"not ended after {_HANG_S} s"

    # Taps elsewhere focus a field or dismiss another app's dialog.
    taps = [tap for tap in phone.taps if tap in right_taps]
    orders = [(order.items, order.cents, order.name, order.address) for order in phone.shop.orders]
    if Counter(taps) - Counter(right_taps):
        run.flaws[_REPEATED_TAP] = str(taps)
    if run.status == "passed" and (run.bug or orders != [ORDER] or phone.shop.screen != "orders"):
        run.flaws[_FALSE_PASS] = str(orders)
    if run.status == "failed" and not run.bug:
        run.flaws[_FALSE_FAILURE] = f"{'; '.join(reasons)} ({reader}, {mode}, {dict(faults.struck)})"
    run.struck = faults.struck.total()
    return run


def faulty_runs(seeds: Sequence[int]) -> list[Run]:
    with TemporaryDirectory() as folder, ThreadPoolExecutor(_AT_ONCE) as pool:
        right_taps = record(Path(folder))
        return list(pool.map(lambda seed: faulty_run(seed, Path(folder), right_taps), seeds))


def measure(quick: bool = False) -> list[Row]:
    runs = faulty_runs(range(30 if quick else 500))
    rows = [Row("Faulty runs, and faults that struck", f"{len(runs)}, {sum(run.struck for run in runs)}")]
    for name, has_bug in (("Healthy app", False), ("App with a bug", True)):
        count = Counter(run.status for run in runs if bool(run.bug) == has_bug)
        rows.append(Row(name, f"{count['passed']} passed, {count['failed']} failed, {count['unsure']} could not tell"))
    unsure, healthy = (sum(not run.bug and run.status in kinds for run in runs) for kinds in (["unsure"], _STATUSES))
    rows.append(Row("Healthy runs that could not tell", f"{unsure} of {healthy}", "under 10%", 10 * unsure < healthy))
    for flaw in FLAWS:
        seeds = [run.seed for run in runs if flaw in run.flaws]
        rows.append(Row(flaw, f"{len(seeds)}, with seeds {seeds[:10]}" if seeds else "0", "0", not seeds))
    return rows
