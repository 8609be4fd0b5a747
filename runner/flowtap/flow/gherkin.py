"""One Gherkin scenario into actions and checks."""

import re

from flowtap.flow.arguments import Arguments
from flowtap.flow.model import Act, Check, Step
from flowtap.flow.problems import quoted

_STEP = re.compile(r"(given|when|then|and|but)\s+(.+)", re.IGNORECASE)
_HEADING = re.compile(r"(scenario|example)\s*:", re.IGNORECASE)
_UNSUPPORTED = re.compile(
    r'(feature|background|rule|scenario (outline|template)|examples|scenarios)\s*:|\||"""|```', re.IGNORECASE
)


def scenario_steps(given: Arguments) -> list[Step]:
    scenario = given.main("prompt") or given.refuse("needs a scenario, and it is empty")
    steps: list[Step] = []
    headed = False
    for line in map(str.strip, scenario.text.splitlines()):
        if not line or line.startswith(("#", "@")):
            continue
        at = given.reading.document.find(line, scenario, after=steps[-1].at.line if steps else 0)
        worded = given.worded()
        worded["at"], worded["source"] = at, line
        if _UNSUPPORTED.match(line):
            given.reading.error(at, f"{quoted(line)}: only one plain scenario is supported, with no tables or outlines")
        elif _HEADING.match(line):
            if headed or steps:
                given.reading.error(at, "a second scenario starts here; give each its own runGherkinScenario step")
            headed = True
        elif not (match := _STEP.fullmatch(line)):
            given.reading.error(at, f"{quoted(line)} does not start with Given, When, Then, And or But")
        elif (keyword := match[1].lower()) in ("and", "but") and not steps:
            given.reading.error(at, f"a scenario cannot start with {match[1]}")
        elif keyword == "then" or (keyword in ("and", "but") and isinstance(steps[-1], Check)):
            steps.append(Check(**worded, claim=match[2]))
        else:
            steps.append(Act(**worded, goal=match[2]))
    return steps or given.refuse("has no Given, When or Then line")
