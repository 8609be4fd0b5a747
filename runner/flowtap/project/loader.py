"""Loading a flow or a step, with what its project adds to it."""

import os
import re
from pathlib import Path
from typing import Any

import yaml
from msgspec.structs import replace

from flowtap.actions import Launch
from flowtap.device.registry import PLATFORMS, SECTIONS
from flowtap.flow.document import Document, YamlNode, read_document
from flowtap.flow.files import FlowFiles, has_cases, platforms_in
from flowtap.flow.model import Call, Do, Flow, Handler, Position, Step
from flowtap.flow.options import Options, merged
from flowtap.flow.problems import InvalidFile, near_match, quoted
from flowtap.flow.reader import FileReader
from flowtap.flow.schema import step_kinds
from flowtap.project.project import Project, handlers_in


def load_flow(path: Path | str, project: Project | None = None, *, content: bytes | None = None) -> Flow:
    """Load a flow, from `content` if that is given. Raises InvalidFile with every problem.

    It is read for the project's platform, unless it has sections only for others.
    """
    project, document = project or _bare_project(), read_document(Path(path), content)
    sections, named = document.root.entries, platforms_in(document.root)
    try:
        return _load(document, project, project.platform if project.platform in named or not named else named[0])
    except InvalidFile as invalid:
        # A sub-flow runs on its caller's platform, so by itself it is sound if any platform can do it.
        # Cases name no platform, so theirs is the one that has their nodes, unless the project has chosen.
        is_open = "inputs" in sections or (has_cases(document.root) and not project.names_platform)
        refusals = [invalid]
        for platform in PLATFORMS if is_open and SECTIONS.keys().isdisjoint(sections) else ():
            try:
                return _load(document, project, platform)
            except InvalidFile as other:
                refusals.append(other)
        raise min(refusals, key=lambda refusal: len(refusal.problems)) from None


def _load(document: Document, project: Project, platform: str) -> Flow:
    project, reader = project.on(platform), FileReader(document, project.environment, platform)
    reader.defined |= project.setup_results
    overridden = {name for name, node in project.overrides.items() if not node.entries}
    flow, root = project.files.flow(reader, overridden)
    handlers = _handlers(reader, project, root.entries.get("handlers"))
    if not reader.problems and not any(task.steps for task in flow.tasks):
        reader.warn(root.keys.get("tasks", root.at), "the flow has no steps, so it tests nothing")

    reader.defined = set(flow.rows[0] if flow.rows else ())  # no result exists yet when these are read
    options = merged(project.options, flow.options, project.overrides)
    for name, node in options.items():
        if not name.lower().endswith("model"):
            reader.note_templates(node)
    for node in (*project.per_device.values(), *(YamlNode(each.at, each.sentence, each.sentence) for each in handlers)):
        reader.note_templates(node)
    before, after = (_suited(hook, reader, project) for hook in (project.before_each, project.after_each))
    for hook in (project.before_all, project.after_all):
        _suited(hook, reader, project)
    for hook in (before, after):
        reader.note_references(hook.references if hook else ())
    _check_options(reader, options, may_open_nothing=flow.inputs is not None or flow.has_cases)
    flow = _surrounded(flow, _called(before), _opening(flow, options), _called(after))
    return replace(flow, handlers=handlers, references=tuple(reader.references), warnings=reader.finish())


def _surrounded(flow: Flow, before: tuple[Step, ...], opening: tuple[Step, ...], after: tuple[Step, ...]) -> Flow:
    """The flow with the project's hooks and its opening step. Each case gets them too, but a page opens only once."""
    first, last = (opening, ()) if PLATFORMS[flow.platform].must_open else ((), opening)
    if not flow.has_cases:
        return replace(flow, setup=(*first, *before, *flow.setup, *last), teardown=(*flow.teardown, *after))
    cases = (replace(c, setup=(*before, *last, *c.setup), teardown=(*c.teardown, *after)) for c in flow.tasks)
    return replace(flow, setup=(*(opening if flow.setup else first), *flow.setup), tasks=tuple(cases))


def hook_flow(hook: Flow, project: Project, platform: str) -> Flow | None:
    """A beforeAll or afterAll as a flow for one platform. None if it is for another."""
    if platform not in hook.platforms:
        return None
    flow, project = replace(hook, platform=platform, handlers=project.handlers, is_hook=True), project.on(platform)
    opening = _opening(flow, merged(project.options, project.overrides))
    return replace(flow, setup=opening) if PLATFORMS[platform].must_open else flow


def blank_flow(project: Project) -> Flow:
    """A flow with no steps of its own, which has the project's set-up and pop-up handlers."""
    return load_flow(project.folder / "(draft)", project, content=b"tasks: [{name: draft, flow: []}]")


def parse_steps(written: str | dict[str, Any], path: Path, project: Project | None = None) -> tuple[Step, ...]:
    """One step, as a mapping or as YAML, that would stand in the flow at `path`. Other text is a goal for aiAct.

    A Gherkin scenario gives several steps, and so does a YAML list.
    """
    project = project or _bare_project()
    if isinstance(written, str) and not starts_like_a_step(written):
        written = {"aiAct": written.strip()}
    text = written if isinstance(written, str) else yaml.safe_dump(written, allow_unicode=True, sort_keys=False)
    reader = FileReader(read_document(path, text.encode(errors="replace")), project.environment, project.platform)
    root = reader.document.root
    steps = project.files.steps(reader, YamlNode(root.at, root.listed()))
    reader.refuse_missing()
    reader.finish()
    return steps


def starts_like_a_step(text: str) -> bool:
    """Whether the text begins with a step's key. A misspelt one counts, so that it is refused."""
    key, colon, rest = text.lstrip("-{ \n").partition(":")
    is_key = bool(colon) and not rest.startswith("//")  # as in a URL
    return is_key and (key in step_kinds() or bool(re.fullmatch(r"ai[A-Z]\w*", key)))


def _bare_project() -> Project:
    return Project(environment=os.environ, files=FlowFiles(os.environ))


def _handlers(reader: FileReader, project: Project, switches: YamlNode | None) -> tuple[Handler, ...]:
    if switches is None:
        return project.handlers
    if switches.value is False:
        return ()
    active = {handler.name: handler for handler in (*project.handlers, *handlers_in(switches))}
    known = tuple(active)
    for name, node in switches.entries.items():
        if name not in active:
            reader.error(
                switches.keys[name], f"the project file has no handler {quoted(name)}{near_match(name, known)}"
            )
        elif node.value is False:
            del active[name]
    return tuple(active.values())


def _called(hook: Flow | None) -> tuple[Step, ...]:
    """A project hook as a sub-flow call, so that its steps are recorded once for all flows."""
    return tuple(Call(at=task.at, source=task.name, flow=hook) for task in hook.tasks) if hook else ()


def _suited(hook: Flow | None, reader: FileReader, project: Project) -> Flow | None:
    """The hook, if the flow's platform can do it. Only a project for both platforms leaves it out unasked."""
    section = reader.platform.section
    if hook is None or section in hook.platforms:
        return hook
    if not project.platforms >= {section, hook.platform}:
        task = hook.tasks[0]
        message = f'{task.name} has steps for "{hook.platform}" only, and there are flows for "{section}"'
        reader.error(task.at, f"{message}; to leave it out of those, give this file both sections")
    return None


def _check_options(reader: FileReader, options: Options, *, may_open_nothing: bool) -> None:
    platform, root = reader.platform, reader.document.root
    conflicts = platform.conflicts({name: node.value for name, node in options.items()})
    for name, reason in conflicts.items():
        reader.error(options[name].at, reason)
    is_missing = platform.opening not in options or options[platform.opening].is_blank
    if platform.must_open and is_missing and not (may_open_nothing or conflicts):
        at = next((at for key, at in root.keys.items() if key in SECTIONS), root.at)
        reader.error(at, f"a {platform.name} flow needs {quoted(platform.opening)}")


def _opening(flow: Flow, options: Options) -> tuple[Step, ...]:
    option = options.get(name := PLATFORMS[flow.platform].opening)
    if option is None or option.is_blank:
        return ()
    at = option.at if option.at.file == flow.path else Position(flow.path, 1, 1)
    return (Do(at=at, source=f"{name}: {option.text}", action=Launch(option.text.strip())),)
