"""results.json, written a flow at a time and read back the same way."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from flowtap.errors import FlowError
from flowtap.report.files import JOURNAL, RESULTS
from flowtap.report.summary import Summary
from flowtap.results import RESULTS_VERSION, FlowResult, RunResult

T = TypeVar("T")


class _Version(msgspec.Struct):
    version: int


class _Identity(msgspec.Struct):
    id: str


class StoredRun(Struct, frozen=True):
    folder: Path
    run: RunResult  # without its flows
    _encoded: list[msgspec.Raw]

    def flows(self) -> Iterator[FlowResult]:
        """Every flow that was selected. One that never ran has no attempts."""
        for number, encoded in enumerate(self._encoded, 1):
            yield _decoded(encoded, FlowResult, f"flow {number} in {self.folder / RESULTS}")


def read_results(folder: Path) -> StoredRun:
    """Read a folder's results. Of a killed run, they have the flows that had finished. Raises FlowError."""
    path = folder / RESULTS
    content = _read(path)
    version = _decoded(content, _Version, path).version
    if version != RESULTS_VERSION:
        advice = "Upgrade flowtap" if version > RESULTS_VERSION else "Run the flows again"
        raise FlowError(f"{path} has version {version}, and this flowtap reads version {RESULTS_VERSION}. {advice}")
    fields = _decoded(content, dict[str, msgspec.Raw], path)
    flows = _decoded(fields.pop("flows", b"[]"), list[msgspec.Raw], path)
    run = _decoded(msgspec.json.encode(fields), RunResult, path)
    if run.unfinished and (journal := folder / JOURNAL).exists():
        whole_lines = _read(journal).split(b"\n")[:-1]  # the kill may have cut the last one short
        by_id = {_decoded(flow, _Identity, path).id: flow for flow in flows}
        by_id |= {_decoded(line, _Identity, journal).id: msgspec.Raw(line) for line in whole_lines}
        flows = list(by_id.values())
    return StoredRun(folder, run, flows)


def encode(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # a lone surrogate, which many JSON readers refuse even as an escape
        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
        return msgspec.json.encode(json.loads(text.encode(errors="replace")))


def encode_flow(flow: FlowResult) -> bytes:
    """A flow as JSON, with its statuses spelled out for other programs."""
    fields = msgspec.to_builtins(flow)
    for attempt, stored in zip(flow.attempts, fields.get("attempts", ()), strict=True):
        for task, stored_task in zip(attempt.tasks, stored.get("tasks", ()), strict=True):
            stored_task["status"] = task.status
    return encode({"status": flow.status, "flaky": flow.flaky, **fields})


def results_json(summary: Summary, flows: Iterable[bytes]) -> Iterator[bytes]:
    head = {**msgspec.to_builtins(summary.run), **msgspec.to_builtins(summary.verdict), "usage": summary.usage}
    yield encode(head).removesuffix(b"}") + b',"flows":['
    for number, flow in enumerate(flows):
        yield (b",\n" if number else b"\n") + flow
    yield b"\n]}\n"


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise FlowError(f"cannot read {path}: {error.strerror}. Give the --out folder of an earlier run") from None


def _decoded(content: bytes | msgspec.Raw, shape: type[T], place: Path | str) -> T:
    try:
        return msgspec.json.decode(content, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise FlowError(f"{place} is damaged, or is not flowtap's: {error}") from None
