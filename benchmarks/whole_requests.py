"""Ten requests through `flowtap do`, judged by the apps' own state, and each saved flow replayed with no model."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.table import Row
from flowtap.virtual import Phone, VirtualDevice

_ENVIRONMENT = {"SHOP_USER": "buyer@example.com", "SHOP_PASSWORD": "tR0ub4dor-88"}


@dataclass(frozen=True)
class Request:
    name: str
    text: str
    is_met: Callable[[Phone, str], bool]  # given the answers as JSON


def _tells_cheap_headphones(phone: Phone, answers: str) -> bool:
    wanted = [each for each in phone.shop.products.values() if each.category == "Headphones" and each.price < 50]
    others = [each for each in phone.shop.products.values() if each not in wanted]
    named_wrongly = any(each.name in answers for each in others)
    told = all(each.name in answers and f"{each.price:.2f}" in answers for each in wanted)
    return told and not named_wrongly and not phone.shop.cart and phone.shop.screen == "cart"


def _ordered_a_watch(phone: Phone, answers: str) -> bool:
    orders = [(each.items, each.name, each.address, str(each.delivery)) for each in phone.shop.orders]
    right = orders == [({"Vista Watch": 1}, "Test Buyer", "1 Test Street", "2027-03-18")]
    return right and phone.shop.orders[0].number in answers


REQUESTS = (
    Request(
        "headphones",
        "find headphones under 50 in the shop, tell me their names and prices, and check that the cart is empty",
        _tells_cheap_headphones,
    ),
    Request(
        "two-speakers",
        "put two Pebble Speakers in my cart and tell me the total",
        lambda phone, answers: phone.shop.cart == {"Pebble Speaker": 2} and "54.98" in answers,
    ),
    Request(
        "order",
        "buy the Vista Watch for Test Buyer at 1 Test Street, delivered on 18 March 2027, and give me the order number",
        _ordered_a_watch,
    ),
    Request(
        "sign-in",
        "sign in to the shop as ${SHOP_USER} with the password ${SHOP_PASSWORD}",
        lambda phone, _: (phone.shop.user, phone.shop.password) == tuple(_ENVIRONMENT.values()),
    ),
    Request(
        "add-and-remove",
        "add the Power Bank and the Audio Cable to the cart, then take the cable out again",
        lambda phone, _: phone.shop.cart == {"Power Bank": 1},
    ),
    Request(
        "sorting",
        "show only speakers in the shop, most expensive first, and tell me which one is on top",
        lambda phone, answers: (
            phone.shop.sort == "Price: high to low"
            and {each.category for each in phone.shop.results} == {"Speakers"}
            and "Summit Soundbar" in answers
        ),
    ),
    Request(
        "two-switches",
        "switch on the dark theme and Battery Saver",
        lambda phone, _: phone.settings.switches["Dark theme"] and phone.settings.switches["Battery Saver"],
    ),
    Request(
        "debugging",
        "enable USB debugging, and tell me the phone's build number",
        lambda phone, answers: phone.settings.switches["USB debugging"] and "VP1A.01" in answers,
    ),
    Request("wi-fi", "把 Wi-Fi 连接到 Office 网络", lambda phone, _: phone.settings.network == "Office"),
    Request(
        "web-search",
        "open shop.example in the browser, search for watch, and tell me what the Willow Watch costs",
        lambda phone, answers: (
            phone.foreground == "com.example.browser" and phone.shop.query.lower() == "watch" and "95.99" in answers
        ),
    ),
)


def measure(model: str, base_url: str | None = None) -> list[Row]:
    options = ["--model", model, *(["--base-url", base_url] if base_url else [])]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(REQUESTS)) as pool:
        rows = list(pool.map(partial(_try, Path(scratch), options), REQUESTS))
    score = sum(row.value.startswith("met, and replayed") for row in rows)
    return [*rows, Row("Requests met and replayed", f"{score} of {len(rows)}", "9 of 10", score >= 9)]


def _try(parent: Path, options: Sequence[str], request: Request) -> Row:
    folder = parent / request.name  # its own, so that no request learns from another's recordings
    folder.mkdir(parents=True)
    phone, done = _flowtap(folder, "do", request.text, "--save", "flow.yaml", *options)
    if done.returncode or not request.is_met(phone, done.stdout):
        print(done.stderr, done.stdout, file=sys.stderr)
        return Row(request.name, f"not met (exit code {done.returncode})")
    cost = next(line for line in done.stderr.splitlines() if line.startswith("Done in")).removeprefix("Done in ")
    phone, replayed = _flowtap(folder, "run", "flow.yaml", "--mode", "replay")
    if not replayed.returncode:
        results = json.loads((folder / "flowtap-out" / "results.json").read_bytes())
        output = results["flows"][0]["attempts"][-1].get("output", {})
        answers = {name: value for name, value in output.items() if not name.isdigit()}  # the others are checks
        if request.is_met(phone, json.dumps(answers)):
            return Row(request.name, f"met, and replayed ({cost})")
    print(replayed.stdout, file=sys.stderr)
    return Row(request.name, f"met, but not replayed (exit code {replayed.returncode})")


def _flowtap(folder: Path, *arguments: str) -> tuple[Phone, subprocess.CompletedProcess[str]]:
    """On a new phone."""
    with VirtualDevice() as device:
        where = ["--device", device.serial, "--android.remoteAdbHost=127.0.0.1"]
        command = [sys.executable, "-m", "flowtap", *arguments, *where, f"--android.remoteAdbPort={device.adb_port}"]
        done = subprocess.run(command, cwd=folder, env=os.environ | _ENVIRONMENT, capture_output=True, text=True)
    return device.phone, done
