"""A corpus's labelled runs and pairs as series of frames, and the faults that can be put into them."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

_NOT_THE_APP = ("systemui", "inputmethod", "com.github.uiautomator")
_MOST_SHARED = 0.5  # a screen that shares more of its nodes with another may be that one, revisited


@dataclass(frozen=True)
class Frame:
    """One captured screen, and the labelled input that leads on from it."""

    file: Path | None  # None is a plain closing screen, where the corpus has no next one
    action: str = "done"  # or tap, long_press, type, swipe, back, enter
    node: int | None = None  # the target, counted in document order
    text: str = ""
    stuck: bool = False  # it takes its input and stays


Frames = tuple[Frame, ...]


@dataclass(frozen=True)
class Run:
    name: str
    goal: str
    frames: Frames
    other_screens: tuple[Path, ...] = ()  # of the same app
    new_version: Frames = ()  # a single frame where the target is labelled as gone


def whole_runs(corpus: Path) -> list[Run]:
    steps, screens = defaultdict(list), defaultdict(set)
    for label in _records(corpus / "actions.jsonl"):
        if label["set"].startswith("sphinx"):
            screens[_package(corpus / label["screen"])].add(corpus / label["screen"])
        if label["set"] == "sphinx-trajectories":
            steps[label["trajectory"]].append(label)
    runs = []
    for name, labels in sorted(steps.items()):
        frames = tuple(
            Frame(corpus / each["screen"], each["action"], (each["target"] or {}).get("node"), each["text"] or "")
            for each in sorted(labels, key=lambda each: each["step"])
        )
        runs.append(Run(name, labels[0]["goal"].strip(), frames, tuple(sorted(screens[_package(frames[0].file)]))))
    return runs


def version_pairs(corpus: Path) -> list[Run]:
    """One tap for each labelled match. Matches derived from an equal id or text would prove nothing."""
    runs = []
    for pair in _records(corpus / "pairs.jsonl"):
        for match in pair["matches"] if pair["kind"] == "app-version" else ():
            if not match["origin"].startswith("derived"):
                old = Frame(corpus / pair["before"], "tap", match["before_node"]), Frame(None)
                new = Frame(corpus / pair["after"], "tap", match["after_node"]), Frame(None)
                new_version = new if match["after"] else (Frame(new[0].file),)
                name = f"{pair['id']} node {match['before_node']}"
                runs.append(Run(name, "use the control that this test is about", old, new_version=new_version))
    return runs


def stuck_variants(frames: Frames) -> Iterator[tuple[str, Frames]]:
    """Each screen in turn ignores its input, where the next screen shows that it should not have."""
    for number, frame in enumerate(frames[:-1]):
        if _content(frame.file) != _content(frames[number + 1].file):
            yield f"screen {number} stuck", (*frames[:number], replace(frame, stuck=True), *frames[number + 1 :])


def wrong_variants(run: Run) -> Iterator[tuple[str, Frames]]:
    """Each screen in turn leads to another of the same app, which is unlike both it and the right one."""
    for number, frame in enumerate(run.frames[:-1]):
        near = _content(frame.file), _content(run.frames[number + 1].file)
        unlike = [
            file for file in run.other_screens if all(_shared(_content(file), each) < _MOST_SHARED for each in near)
        ]
        if unlike:
            wrong = random.Random(f"{run.name} {number}").choice(unlike)
            yield f"wrong screen after {number}", (*run.frames[: number + 1], Frame(wrong))


def nodes_of(root: ElementTree.Element) -> list[ElementTree.Element]:
    return list(root.iter())[1:]


def is_field(node: ElementTree.Element) -> bool:
    return node.get("class", "").endswith(("EditText", "AutoCompleteTextView"))


def in_app(node: ElementTree.Element) -> bool:
    return not any(name in node.get("package", "") for name in _NOT_THE_APP)


def _records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@cache
def _package(file: Path) -> str:
    packages = [node.get("package", "") for node in nodes_of(ElementTree.parse(file).getroot()) if in_app(node)]
    return max(sorted(set(packages)), key=packages.count, default="")


@cache
def _content(file: Path | None) -> frozenset[tuple[str, ...]]:
    """What the app shows, apart from what its fields hold: a stuck screen still takes typed text."""
    nodes = filter(in_app, nodes_of(ElementTree.parse(file).getroot())) if file else ()
    names = ("class", "resource-id", "content-desc", "checked", "selected")
    return frozenset(
        (*(node.get(n, "") for n in names), "" if is_field(node) else node.get("text", "")) for node in nodes
    )


def _shared(one: frozenset, other: frozenset) -> float:
    return len(one & other) / max(1, len(one | other))
