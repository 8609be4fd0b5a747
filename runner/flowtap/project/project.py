"""What all the flows of a run share: flowtap.yaml, the batch file, the environment and the flags."""

import glob
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import Struct

from flowtap.device.registry import PLATFORMS, SECTIONS, platform_of, split_device
from flowtap.driver import Driver
from flowtap.errors import FlowError
from flowtap.flow.document import YamlNode, read_document
from flowtap.flow.files import FlowFiles
from flowtap.flow.model import Flow, Handler, Problem, Task
from flowtap.flow.options import Options, merged, option_from_text, options_in, without
from flowtap.flow.problems import quoted
from flowtap.flow.reader import FileReader
from flowtap.flow.schema import schema
from flowtap.flow.step_functions import CustomSteps
from flowtap.project.env_files import cut_values, with_dotenv
from flowtap.redaction import Secrets

PROJECT_FILE = "flowtap.yaml"

_TOP_LEVEL_OPTIONS = ("mode", "judge", "prompts", "model", "planningModel", "insightModel", "managerModel")
_BROWSER_OPTIONS = ("headed", "keepWindow", "shareBrowserContext")  # at the top level of a batch file
_KEY_NAMES = ("apikey", "api_key", "key")
_OPTION_VARIABLES = {
    **{name: f"{key}.{option}" for key, each in PLATFORMS.items() for name, option in each.environment.items()},
    "MIDSCENE_REPLANNING_CYCLE_LIMIT": "agent.replanningCycleLimit",
    "FLOWTAP_MODE": "mode",
}


class Batch(Struct, frozen=True, kw_only=True):
    path: Path
    patterns: tuple[str, ...]  # files, folders and globs, in order, with `setup` first; relative to `path.parent`
    setups: int  # how many of them are `setup`
    concurrent: int | None
    continue_on_error: bool
    retry: int
    summary: str | None
    dotenv_override: bool
    options: Mapping[str, Options]  # by platform
    sections: tuple[str, ...]
    warnings: tuple[Problem, ...]


def load_batch(path: Path, environment: Mapping[str, str]) -> Batch:
    reader = FileReader(read_document(path), environment)
    root, fits = reader.checked(reader.document.root, schema("batch.schema.json#"), "the batch file", lenient=True)
    parts = root.entries if fits else {}
    patterns = []
    for node in [item for key in ("setup", "files") if key in parts for item in parts[key].listed()]:
        if (pattern := reader.filled_now(node)) is None:
            continue
        patterns.append(pattern)
        if not pattern.isprintable() or not any(glob.iglob(pattern, root_dir=path.parent, recursive=True)):  # noqa: PTH207
            reader.error(node.at, f"no file matches {quoted(pattern)}")
    summary = reader.filled_now(parts["summary"]) if "summary" in parts else None
    reader.refuse_missing()
    values = {key: node.plain() for key, node in parts.items()}
    browser = {name: parts[name] for name in _BROWSER_OPTIONS if name in parts}
    return Batch(
        path=path,
        patterns=tuple(patterns),
        setups=len(parts["setup"].listed()) if "setup" in parts else 0,
        concurrent=values.get("concurrent"),
        continue_on_error=values.get("continueOnError", False),
        retry=values.get("retry", 0),
        summary=summary,
        dotenv_override=values.get("dotenvOverride", False),
        options={key: options_in(root, key) | browser for key in PLATFORMS},
        sections=tuple(parts),
        warnings=reader.finish(),
    )


@dataclass(frozen=True, kw_only=True)
class Flags:
    """The settings that come from the command line."""

    model: str | None = None  # PROVIDER:NAME
    base_url: str | None = None
    role_models: Mapping[str, str] = field(default_factory=dict)  # planning, insight or manager: PROVIDER:NAME
    # By their path in the project file: "android.deviceId", "android.device-id", "limits.modelCalls", "mode".
    options: Mapping[str, str] = field(default_factory=dict)
    dotenv_override: bool = False
    platforms: tuple[str, ...] = ()  # those that --platform names
    device: str | None = None  # the first that --device names
    driver: Callable[[], Driver] | None = None


@dataclass(frozen=True, kw_only=True)
class Project:
    path: Path | None = None
    platform: str = platform_of().section  # of the flows that name none
    names_platform: bool = False  # or else that is only the default
    platforms: frozenset[str] = frozenset()  # those that the project file has sections for
    flags: Flags = field(default_factory=Flags)
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)  # with `.env` and the file's values
    options: Options = field(default_factory=dict)  # those that a flow's own options beat
    overrides: Options = field(default_factory=dict)  # those that beat a flow's own
    by_platform: Mapping[str, tuple[Options, Options]] = field(default_factory=dict, repr=False)  # both of those
    secrecy: Mapping[str, bool] = field(default_factory=dict)  # the variables declared secret (True) or public
    per_device: Mapping[str, YamlNode] = field(default_factory=dict, repr=False)
    handlers: tuple[Handler, ...] = ()
    groups: Mapping[str, tuple[Path, ...]] = field(default_factory=dict)  # resolved paths, in order
    before_all: Flow | None = None
    after_all: Flow | None = None
    before_each: Flow | None = None
    after_each: Flow | None = None
    setup_results: frozenset[str] = frozenset()  # the names that `before_each` defines for every flow
    warnings: tuple[Problem, ...] = ()
    files: FlowFiles = field(default_factory=lambda: FlowFiles({}), repr=False)

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path.cwd()

    @property
    def variable_names(self) -> frozenset[str]:
        return frozenset((*self.environment, *self.per_device))

    def on(self, platform: str) -> "Project":
        """The project as one platform's flows have it: with no option of another's section."""
        if platform in ("", self.platform):
            return self
        options, overrides = self.by_platform.get(platform, (self.options, self.overrides))
        return replace(self, platform=platform, options=options, overrides=overrides)

    def device_values(self, serial: str, serials: Sequence[str]) -> dict[str, str]:
        """The variables that have one value for each device, as templates, for one of the run's devices."""
        values = {}
        for name, node in self.per_device.items():
            by_serial = node.entries or dict(zip(serials, node.items, strict=False))
            if serial not in by_serial:
                raise FlowError(f"{node.at}: {name} has no value for the device {serial}")
            values[name] = by_serial[serial].text
        return values


def load_project(
    flags: Flags | None = None,
    *,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    batch: Batch | None = None,
) -> Project:
    """Load the project file, if there is one in or above `folder`, which defaults to the working directory."""
    flags = flags or Flags()
    folder = (folder or Path.cwd()).absolute()
    path = next((above / PROJECT_FILE for above in (folder, *folder.parents) if (above / PROJECT_FILE).is_file()), None)
    env_folders = [path.parent, folder] if path else [folder]
    environment = with_dotenv(
        os.environ if environment is None else environment,
        env_folders,
        override=flags.dotenv_override or bool(batch and batch.dotenv_override),
    )
    overrides = {key: _overrides(flags, batch, key) for key in PLATFORMS}

    document = read_document(path or folder / PROJECT_FILE, None if path else b"")
    declared = document.root.entries.get("variables", YamlNode(document.root.at, {})).entries
    environment = {**_declared_values(declared), **environment}
    reader, files = FileReader(document, environment), FlowFiles(environment, CustomSteps(path))
    root = _checked(reader, overrides)
    parts = root.entries
    general = {name: parts[name] for name in _TOP_LEVEL_OPTIONS if name in parts}
    own = {key: merged(options_in(root, key), general, options_in_environment(environment, key)) for key in PLATFORMS}
    flagged = [split_device(flags.device or "")[0], *(name.partition(".")[0] for name in flags.options)]
    options = {key: merged(own[key], overrides[key]) for key in PLATFORMS}
    platform = (
        next(iter(flags.platforms), flags.options.get("platform", ""))
        or _default_platform([flagged, batch.sections if batch else ()], options)
        or next((key for key in PLATFORMS if "platform" in parts and parts["platform"].value == key), "")
        or _default_platform([parts], options)
    )
    names_platform, platform = bool(platform), platform or platform_of().section
    hooks = {name: _hook(reader, files, root, name, platform) for name in ("beforeAll", "afterAll", "beforeEach")}
    setup_results = frozenset(reader.defined)
    hooks["afterEach"] = _hook(reader, files, root, "afterEach", platform, setup_results)
    secrecy = {name: node.value for name, node in _part(declared, "secret").items() if isinstance(node.value, bool)}
    reader.problems += cut_values(env_folders, environment, lambda name: secrecy.get(name, Secrets().is_secret(name)))
    return Project(
        path=path,
        platform=platform,
        names_platform=names_platform,
        platforms=frozenset(SECTIONS[key].section for key in document.root.entries if key in SECTIONS),
        flags=flags,
        environment=environment,
        options=own[platform],
        overrides=overrides[platform],
        by_platform={key: (own[key], overrides[key]) for key in PLATFORMS},
        secrecy=secrecy,
        per_device=_part(declared, "perDevice"),
        handlers=handlers_in(parts.get("handlers")),
        groups=_groups(reader, parts["groups"]) if "groups" in parts else {},
        before_all=hooks["beforeAll"],
        after_all=hooks["afterAll"],
        before_each=hooks["beforeEach"],
        after_each=hooks["afterEach"],
        setup_results=setup_results,
        warnings=reader.finish(),
        files=files,
    )


def handlers_in(declared: YamlNode | None) -> tuple[Handler, ...]:
    sentences = (
        {name: node for name, node in declared.entries.items() if isinstance(node.value, str)} if declared else {}
    )
    return tuple(Handler(at=node.at, name=name, sentence=node.text.strip()) for name, node in sentences.items())


def _overrides(flags: Flags, batch: Batch | None, platform: str) -> Options:
    layers = [option_from_text(name, text, f"--{name}", platform) for name, text in flags.options.items()]
    named, device = split_device(flags.device or "")
    if (device := device or str(flags.driver or "")) and named in ("", platform):
        option = PLATFORMS[platform].options.get("serial")
        layers += [option_from_text(f"{platform}.{option}", device, "--device", platform)] if option else []
    return merged(batch.options[platform] if batch else {}, *layers)


def _checked(reader: FileReader, overrides: Mapping[str, Options]) -> YamlNode:
    root = without(reader.document.root, lambda section: overrides[platform_of([section]).section])
    if root.value is None:
        return root
    for section in (root, *(node for name, node in root.entries.items() if name.lower().endswith("model"))):
        for key in [key for key in section.keys if key.lower() in _KEY_NAMES]:
            reader.error(section.keys[key], "the project file never holds a key; put it in .env or the environment")
            del section.entries[key], section.keys[key]
    root, _ = reader.checked(root, schema("project.schema.json#"), "the project file")
    reader.refuse_missing()
    return root


def _part(declared: Mapping[str, YamlNode], key: str) -> dict[str, YamlNode]:
    parts = {name: node.entries[key] for name, node in declared.items() if key in node.entries}
    return {name: node for name, node in parts.items() if node.value is not None}


def _declared_values(declared: Mapping[str, YamlNode]) -> dict[str, str]:
    plain = {name: node for name, node in declared.items() if not isinstance(node.value, dict)}
    return {name: node.text for name, node in (plain | _part(declared, "value")).items()}


def _default_platform(layers: Iterable[Iterable[str]], options: Mapping[str, Options]) -> str:
    """The platform that the strongest layer of settings has a section for, and all that it needs. Else empty."""
    for sections in layers:
        named = {SECTIONS[key] for key in sections if key in SECTIONS}
        for platform in PLATFORMS.values():
            if platform in named and (platform.opening in options[platform.section] or not platform.must_open):
                return platform.section
    return ""


def _hook(
    reader: FileReader,
    files: FlowFiles,
    root: YamlNode,
    name: str,
    platform: str,
    defined: frozenset[str] = frozenset(),
) -> Flow | None:
    """One list of the project's steps, as a flow of its own, for whichever platforms can do them."""
    readings = {key: FileReader(reader.document, files.values, key) for key in dict.fromkeys([platform, *PLATFORMS])}
    steps = {}
    for key, each in readings.items():
        each.defined, each.problems = set(defined), []
        steps[key] = files.steps(each, root.entries.get(name))
    suited = [key for key, each in readings.items() if all(problem.warning for problem in each.problems)]
    chosen = next(iter(suited), platform)
    reader.problems += readings[chosen].problems
    reader.defined = readings[chosen].defined
    if not steps[chosen]:
        return None
    return Flow(
        path=reader.document.path,
        platform="" if len(suited) == len(PLATFORMS) else chosen,
        platforms=tuple(suited),
        tasks=(Task(at=root.keys[name], name=name, steps=steps[chosen]),),
        references=tuple(readings[chosen].references),
    )


def _groups(reader: FileReader, groups: YamlNode) -> dict[str, tuple[Path, ...]]:
    owners: dict[Path, str] = {}
    for name, members in groups.entries.items():
        for node in members.items:
            path = reader.document.path.parent / node.text
            if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
                reader.error(node.at, f"cannot find the file {quoted(node.text)}")
            elif path.resolve() in owners:
                reader.error(node.at, f"{quoted(node.text)} is already in the group {quoted(owners[path.resolve()])}")
            else:
                owners[path.resolve()] = name
    return {name: tuple(path for path, owner in owners.items() if owner == name) for name in groups.entries}


def options_in_environment(environment: Mapping[str, str], platform: str) -> dict[str, YamlNode]:
    options: dict[str, YamlNode] = {}
    for variable, path in _OPTION_VARIABLES.items():
        if environment.get(variable):
            options |= option_from_text(path, environment[variable], variable, platform)
    return options
