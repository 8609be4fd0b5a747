"""report.html: the page's own files, the summary, and then each flow as JSON that is parsed only when opened."""

from collections.abc import Iterable, Iterator
from importlib import resources

import msgspec

from flowtap.formatting import STATUS_WORDS
from flowtap.report.causes import ACTORS, Cause
from flowtap.report.results_file import encode
from flowtap.report.summary import Summary

_STYLES = ("base.css", "overview.css", "flow.css", "step.css")
_SCRIPTS = ("dom.js", "parts.js", "flow-list.js", "overview.js", "screens.js", "step.js", "flow.js", "main.js")


def report_html(summary: Summary, flows: Iterable[bytes]) -> Iterator[bytes]:
    def joined(names: Iterable[str]) -> bytes:
        return b"\n".join((resources.files("flowtap.report") / "page" / name).read_bytes() for name in names)

    yield joined(["head.html"]).replace(b"VERDICT", str(summary.verdict).encode())
    yield b"<style>\n" + joined(_STYLES) + b"</style>\n<body>\n"
    yield _data("summary", encode(_first_screen(summary)))
    # Ahead of the flows, so that the first screen does not wait for them.
    yield b'<script>\n"use strict";\n' + joined(_SCRIPTS) + b"</script>\n"
    for number, flow in enumerate(flows):
        yield _data(f"flow-{number}", flow)


def _first_screen(summary: Summary) -> dict[str, object]:
    def told(cause: Cause) -> dict[str, object]:
        symptoms = [
            {
                "message": symptom.message,
                "details": symptom.problems[0].details,
                "picture": symptom.problems[0].picture,
                "problems": [_only(each, "flow", "attempt", "step", "message") for each in symptom.problems],
            }
            for symptom in cause.symptoms
        ]
        return {**msgspec.structs.asdict(cause), "symptoms": symptoms}

    shown = ("id", "name", "file", "tags", "status", "attempts", "duration_ms", "usage", "troubles")
    traits = ("flaky", "healed", "needs_model")
    return {
        "run": summary.run,
        "verdict": summary.verdict,
        "usage": summary.usage,
        "causes": list(map(told, summary.causes)),
        "remarks": summary.remarks,
        "results": [result for flow in summary.flows for result in flow.results],
        "flows": [_only(flow, *shown) | {name: bool(getattr(flow, name)) for name in traits} for flow in summary.flows],
        "words": STATUS_WORDS,
        "actors": ACTORS,
    }


def _only(struct: msgspec.Struct, *names: str) -> dict[str, object]:
    return {name: getattr(struct, name) for name in names}


def _data(name: str, content: bytes) -> bytes:
    """JSON as a script element, with each "<" escaped so that no text can end it."""
    return b'<script type="application/json" id="%s">%s</script>\n' % (name.encode(), content.replace(b"<", rb"\u003c"))
