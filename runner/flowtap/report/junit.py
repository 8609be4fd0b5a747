"""junit.xml: a suite for each flow, and a case for each task. It is red exactly when the verdict is."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from flowtap.formatting import STATUS_WORDS, printable
from flowtap.report.console import failure_lines, step_line
from flowtap.report.summary import Summary
from flowtap.results import Failure, FlowResult, Status, TaskResult, has_run

_TAGS: dict[Status, str] = {"failed": "failure", "unsure": "error", "interrupted": "error", "skipped": "skipped"}
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(summary: Summary, flows: Callable[[], Iterable[FlowResult]]) -> Iterator[bytes]:
    """The file in parts. The totals come first, so the flows are read twice rather than held in memory."""

    def suites() -> Iterator[Element]:
        yield from map(_flow_suite, flows())
        if summary.verdict.gaps:
            yield _run_suite(summary)

    tags = Counter(element.tag for suite in suites() for element in suite.iter())
    totals = " ".join(f'{name}="{tags[tag]}"' for name, tag in _COUNTS.items())
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<testsuites name="flowtap" {totals} time="{_seconds(summary.run.duration_ms)}">\n'.encode()
    for suite in suites():
        for name, tag in _COUNTS.items():
            suite.set(name, str(len(list(suite.iter(tag)))))
        indent(suite)
        yield tostring(suite, encoding="unicode").encode() + b"\n"
    yield b"</testsuites>\n"


def _flow_suite(flow: FlowResult) -> Element:
    suite = Element("testsuite", name=printable(flow.name), file=printable(flow.file), time=_seconds(flow.duration_ms))
    if not flow.attempts:
        _add(
            _case(suite, flow, flow.name, 1),
            "error",
            message="the run ended before this flow had a result",
            type="not run",
        )
        return suite
    attempt = flow.attempts[-1]
    suite.set("timestamp", printable(attempt.started_at))
    properties = SubElement(suite, "properties")
    facts = {"attempts": str(len(flow.attempts)), "flaky": str(flow.flaky).lower()}
    for name, value in {**facts, "device": attempt.device.serial if attempt.device else ""}.items():
        _add(properties, "property", name=name, value=value)
    names: Counter[str] = Counter()
    for task in attempt.tasks:
        is_hook = bool(task.steps) and all(step.phase for step in task.steps)
        if not is_hook or task.status not in ("passed", "skipped"):
            names[task.name] += 1  # CI servers fold cases of one name into one
            _task_case(suite, flow, task, task.name if names[task.name] == 1 else f"{task.name} ({names[task.name]})")
    tag = "failure" if flow.status == "failed" else "error"
    if flow.status != "passed" and (attempt.failure or suite.find(f"testcase/{tag}") is None):
        failure = attempt.failure or Failure(blame="flow", message=STATUS_WORDS[flow.status])
        _add_failure(_case(suite, flow, f"{flow.name} (outside any step)", 1), tag, flow, failure, flow.file)
    return suite


def _task_case(suite: Element, flow: FlowResult, task: TaskResult, name: str) -> None:
    case = _case(suite, flow, name, task.line, sum(step.duration_ms for step in task.steps))
    if task.status == "skipped":
        _add(case, "skipped", message="an earlier step ended the flow")
        return
    if task.status == "passed" and task.steps and not has_run(task.steps):
        _add(case, "skipped", message="its conditions let no step run")
    if task.status != "passed":
        step = next(step for step in task.steps if step.status == task.status)
        failure = step.failure or Failure(blame="flow", message=STATUS_WORDS[step.status])
        _add_failure(case, _TAGS[task.status], flow, failure, f"{step.file}:{step.line}: {step.title}")
    _add(case, "system-out", map(step_line, task.steps))


def _run_suite(summary: Summary) -> Element:
    suite = Element("testsuite", name="the run as a whole", time="0.000")
    for gap in summary.verdict.gaps:
        case = _add(suite, "testcase", name=gap.message, classname="flowtap", time="0.000")
        _add(case, _TAGS[gap.status], message=gap.message, type="run")
    return suite


def _case(suite: Element, flow: FlowResult, name: str, line: int, ms: int = 0) -> Element:
    return _add(suite, "testcase", name=name, classname=flow.id, file=flow.file, line=str(line), time=_seconds(ms))


def _add_failure(case: Element, tag: str, flow: FlowResult, failure: Failure, place: str) -> None:
    lines = [place, *failure_lines(failure), *([f"rerun: {flow.rerun}"] if flow.rerun else [])]
    _add(case, tag, lines, message=failure.message, type=failure.blame)


def _add(parent: Element, tag: str, lines: Iterable[str] = (), /, **attributes: str) -> Element:
    element = SubElement(parent, tag, {name: printable(value) for name, value in attributes.items()})
    element.text = "\n".join(map(printable, lines))
    return element


def _seconds(ms: int) -> str:
    return f"{ms / 1000:.3f}"
