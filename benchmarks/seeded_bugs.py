"""Flows recorded on the healthy apps must pass for none of the seeded bugs, and must not cry wolf."""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.shop_flows import NAMES, reason, run_copy
from benchmarks.table import Row
from flowtap.project import Flags, load_project, settings_for
from flowtap.virtual import Phone
from flowtap.virtual.apps.switches import BUGS

COVERED_BY = {
    "quantities": "wrong-total total-ignores-quantity dead-quantity-button swapped-labels error-in-place-of-cart "
    "wrong-item-added added-twice add-only-claims",
    "product-page": "price-mismatch stale-product-page",
    "removing": "removes-wrong-item",
    "searching": "missing-filter-button missing-row search-ignored filter-ignored unsorted",
    "ordering": "dead-checkout-button date-off-by-one order-not-saved cart-kept-after-order crash-on-order",
    "signing-in": "disabled-sign-in wrong-password-accepted",
    "stay-awake": "switch-does-not-stick wrong-switch-toggled",
}
FLOW_FOR = {bug: flow for flow, bugs in COVERED_BY.items() for bug in bugs.split()}


def bugs_caught(label, **settings):
    with ThreadPoolExecutor(4) as pool:
        attempts = list(pool.map(lambda bug: run_copy(FLOW_FOR[bug], Phone(bugs=[bug]), **settings), BUGS))
    for bug, attempt in zip(BUGS, attempts, strict=True):
        print(f"{label}, {bug}: {attempt.status}", attempt.status != "passed" and reason(attempt), file=sys.stderr)
    count = Counter(attempt.status for attempt in attempts)
    value = f"{count['passed']} passed, {count['failed']} exit 1, {count['unsure']} exit 3"
    return Row(f"{len(BUGS)} seeded bugs, {label}", value, "none passes", not count["passed"])


def false_alarms(replays):
    with ThreadPoolExecutor(2) as pool:
        attempts = pool.map(lambda seed: run_copy(NAMES[seed % len(NAMES)], Phone(data_seed=seed + 1)), range(replays))
        alarms = [reason(attempt) for attempt in attempts if attempt.status != "passed"]
    print(*alarms, sep="\n", file=sys.stderr)
    return Row(f"False alarms in {replays} replays with changing data", str(len(alarms)), "0", not alarms)


def measure(quick=False, model=None, base_url=None):
    rows = [bugs_caught("replay"), false_alarms(len(NAMES) if quick else 100)]
    if model:
        chosen = settings_for(load_project(Flags(model=model, base_url=base_url))).model
        rows.append(bugs_caught("auto with a model", mode="auto", model=chosen))
    return rows
