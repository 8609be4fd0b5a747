"""Under GitHub Actions: a job summary, and annotations at the flows' lines."""

import re
import sys
from collections.abc import Iterator, Mapping
from itertools import chain, islice, zip_longest
from pathlib import Path

from flowtap.formatting import STATUS_WORDS, counted, duration, printable, relative, spending, write
from flowtap.report.summary import Summary

_MOST_ANNOTATIONS = 10  # of each level: GitHub shows no more for one step
_MOST_CAUSES, _MOST_SCREENS, _MOST_ITEMS = 20, 3, 10  # keeps the summary well under GitHub's 1 MiB
_MARKUP = re.compile(r"[&<>*`\[\]\\~|$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def publish(summary: Summary, environment: Mapping[str, str]) -> None:
    if environment.get("GITHUB_ACTIONS") != "true":
        return
    lines = list(_annotations(summary, Path(environment.get("GITHUB_WORKSPACE", ".")).absolute()))
    if path := environment.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("a", encoding="utf-8") as file:
                file.writelines(f"{line}\n" for line in _markdown(summary))
        except OSError as error:
            lines.append(_command("warning", [f"the job summary was not written: {error.strerror}"]))
    write(sys.stdout, "".join(f"{line}\n" for line in lines))


def _annotations(summary: Summary, workspace: Path) -> Iterator[str]:
    def at(file: str, line: int) -> dict[str, str]:
        return {"file": relative(Path(file).absolute(), workspace), "line": str(line)}

    by_cause = [
        [
            _command(
                "error",
                [each.message, each.expected and f"expected: {each.expected}", each.seen and f"seen: {each.seen}"],
                **at(each.file, each.line),
                title=cause.actor,
            )
            for each in {(problem.file, problem.line): problem for problem in cause.problems}.values()
        ]
        for cause in summary.causes
    ]
    # Every cause gets one before any gets a second.
    in_turn = filter(None, chain.from_iterable(zip_longest(*by_cause)))
    gaps = (_command("error", [gap.message], title="flowtap") for gap in summary.verdict.gaps)
    yield from islice(chain(gaps, in_turn), _MOST_ANNOTATIONS)
    warnings = (
        _command("warning", [remark.text], **at(remark.file, remark.line), title=heading)
        for heading, remarks in summary.remarks.items()
        for remark in remarks
    )
    yield from islice(warnings, _MOST_ANNOTATIONS)


def _command(level: str, lines: list[str | None], /, **properties: str) -> str:
    def escaped(text: str, special: str) -> str:
        return re.sub(f"[{special}]", lambda found: f"%{ord(found[0]):02X}", printable(text))

    listed = ",".join(f"{name}={escaped(value, '%:,')}" for name, value in properties.items())
    return f"::{level} {listed}".rstrip() + "::" + "%0A".join(escaped(line, "%") for line in lines if line)


def _markdown(summary: Summary) -> Iterator[str]:
    yield f"## flowtap: {summary.verdict}\n"
    yield ("" if summary.run.unfinished else f"{duration(summary.run.duration_ms)}; ") + f"{spending(summary.usage)}\n"
    for message in [*(gap.message for gap in summary.verdict.gaps), *summary.run.notes][:_MOST_CAUSES]:
        yield f"> {_code(message)}\n"
    for cause in summary.causes[:_MOST_CAUSES]:
        yield f"### {cause.actor} ({counted(len(cause.flows), 'flow')}, {STATUS_WORDS[cause.status]})\n"
        yield from [f"{_code(cause.clue)}\n"] if cause.clue else []
        for symptom in cause.symptoms[:_MOST_SCREENS]:
            yield f"{_code(symptom.message)}\n"
            yield from (f"{label.capitalize()}: {_code(text)}\n" for label, text in symptom.problems[0].details)
            yield from _listed([_code(each.place) for each in symptom.problems])
        if cause.symptoms[_MOST_SCREENS:]:
            yield f"The report has {counted(len(cause.symptoms) - _MOST_SCREENS, 'more screen')}.\n"
    if summary.without_result:
        yield f"### Flows with no result ({len(summary.without_result):,})\n"
        yield from _listed(list(map(_code, summary.without_result)))
    if len(summary.causes) > _MOST_CAUSES:
        yield f"The report has {counted(len(summary.causes) - _MOST_CAUSES, 'more cause')}.\n"
    for heading, remarks in summary.remarks.items():
        yield f"### {heading} ({len(remarks)})\n"
        yield from _listed([f"{_code(f'{each.file}:{each.line}')} {_code(each.text)}" for each in remarks])


def _listed(items: list[str]) -> Iterator[str]:
    yield from (f"- {item}" for item in items[:_MOST_ITEMS])
    if len(items) > _MOST_ITEMS:
        yield f"- and {len(items) - _MOST_ITEMS:,} more, in the report"
    yield ""


def _code(text: str) -> str:
    """Text as a code element. Markdown escapes would leave links, mentions and emoji live."""
    return "<code>" + _MARKUP.sub(lambda found: f"&#{ord(found[0])};", printable(text)) + "</code>"
