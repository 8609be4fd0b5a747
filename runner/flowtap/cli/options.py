"""The options of every command that drives a device or asks a model."""

import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from flowtap.device.custom import load_factory
from flowtap.device.registry import PLATFORMS, SECTIONS, split_device
from flowtap.errors import FlowtapError
from flowtap.project import PROJECT_FILE, Batch, Flags, Project, load_project, with_dotenv
from flowtap.report.files import set_aside
from flowtap.settings import Mode, ModelRole

DEFAULT_OUT = Path("flowtap-out")

_SECTIONS = (*SECTIONS, "agent", "limits", "ui_state")
_DEVICE_FLAGS = [f"{key}.{name}".lower() for key, each in PLATFORMS.items() if (name := each.options.get("serial"))]
platform_option = click.option(
    "--platform",
    "platforms",
    multiple=True,
    type=click.Choice(list(PLATFORMS)),
    help="The platform of the flows that name none or several. May be repeated for `run` and `validate`.",
)
_OPTIONS = (
    platform_option,
    click.option(
        "--device",
        "devices",
        multiple=True,
        metavar="SERIAL",
        help="A serial, ios:PORT, harmony:KEY, all, virtual or virtual:N. May be repeated. Overrides deviceId.",
    ),
    click.option("--driver", metavar="MODULE:NAME", help="Your own driver, in place of a device."),
    click.option("--model", metavar="PROVIDER:NAME", help="The main model, such as openai:NAME or anthropic:NAME."),
    click.option("--base-url", metavar="URL", help="The model's server."),
    click.option("--planning-model", metavar="PROVIDER:NAME", help="The model that plans actions."),
    click.option("--insight-model", metavar="PROVIDER:NAME", help="The model that judges assertions and reads data."),
    click.option("--manager-model", metavar="PROVIDER:NAME", help="The model that splits a request into steps."),
    click.option("--max-model-calls", type=click.IntRange(0), metavar="N", help="The most model calls in the run."),
    click.option("--dotenv-override", is_flag=True, help="Let .env beat the environment."),
)
mode_option = click.option("--mode", type=click.Choice(get_args(Mode)), help="How recordings are used. [default: auto]")
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    default=DEFAULT_OUT,
    show_default=True,
    help="The folder for report.html, results.json and junit.xml.",
)
open_option = click.option("--open", "show", is_flag=True, help="Show the report in a browser.")


@dataclass(frozen=True)
class Choices:
    flags: Flags = field(default_factory=Flags)
    devices: tuple[str, ...] = ()

    def with_options(self, options: dict[str, str | None]) -> "Choices":
        """A copy with more options, named by their path in the project file. None leaves one as it is."""
        given = {name: value for name, value in options.items() if value is not None}
        return replace(self, flags=replace(self.flags, options={**self.flags.options, **given}))

    def project(self, near: Sequence[str | Path] = (), batch: Batch | None = None) -> Project:
        """The working directory's project, or else that of the first path in `near`."""
        flags = replace(self.flags, device=self.devices[0] if self.devices else None)
        folders = (Path(os.path.abspath(place)) for place in (".", *near[:1]))  # noqa: PTH100 - links stay as they are
        folder = next((above for place in folders for above in (place, *place.parents) if _is_project(above)), None)
        override = flags.dotenv_override or bool(batch and batch.dotenv_override)
        if folder is None or Path.cwd().is_relative_to(folder):
            return load_project(flags, batch=batch)
        environment = with_dotenv(os.environ, [Path.cwd()], override=override)
        return load_project(flags, folder=folder, environment=environment, batch=batch)

    def as_arguments(self) -> str:
        """These choices as flags, to rerun a flow. The server's URL is left out, as it may hold a password."""
        flags = self.flags
        named = {"driver": str(flags.driver) if flags.driver else None, "model": flags.model}
        named |= {f"{role}-model": name for role, name in flags.role_models.items()}
        words = [word for device in self.devices for word in ("--device", device)]
        words += ["--platform", flags.platforms[0]] if len(flags.platforms) == 1 else []  # else a case names its own
        for name, value in {**named, **flags.options}.items():
            words += [] if value is None else ["--judge"] if name == "judge" else [f"--{name}", value]
        return shlex.join([*words, *["--dotenv-override"] * flags.dotenv_override])


class OptionCommand(click.Command):
    """Also takes any option of the project file as a flag, such as --android.deviceId or --limits.flow-ms."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = ctx.meta["options"] = {}
        rest, pending = [], list(args)
        while pending and pending[0] != "--":
            flag, equals, value = (word := pending.pop(0)).partition("=")
            section, dot, _ = flag.removeprefix("--").partition(".")
            if not (flag.startswith("--") and dot and section in _SECTIONS):
                rest.append(word)
                continue
            if not equals:
                value = pending.pop(0) if pending and not pending[0].startswith("--") else "true"
            options[flag.removeprefix("--")] = value
        return super().parse_args(ctx, rest + pending)


class ReportingCommand(click.Command):
    """Writes to --out. The outputs that are there are set aside first, even if the command line is refused."""

    reads_out = False  # they may be its input, so it sets them aside itself

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            rest = super().parse_args(ctx, list(args))
        except (click.UsageError, FlowtapError):
            finder = click.Command(None, params=[click.Option(["--out"])], add_help_option=False)
            out = finder.make_context(None, args, resilient_parsing=True, ignore_unknown_options=True).params["out"]
            if out or not self.reads_out:
                set_aside(Path(out or DEFAULT_OUT))
            raise
        if not (self.reads_out or ctx.resilient_parsing):
            set_aside(ctx.params["out"])
        return rest


class SuiteOptionCommand(ReportingCommand, OptionCommand):
    pass


def shared_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options to an OptionCommand, whose function gets them as one argument, `choices`."""

    @wraps(function)
    def collect(**given: Any) -> None:
        options = dict(click.get_current_context().meta["options"])
        flagged = [name for name in options if name.replace("-", "").lower() in _DEVICE_FLAGS]
        devices = given.pop("devices") + tuple(f"{name.partition('.')[0]}:{options.pop(name)}" for name in flagged)
        if (driver := given.pop("driver")) is not None and devices:
            raise click.UsageError("--driver takes the place of --device; give one of them")
        if not all(
            split_device(name)[1] for name in devices
        ):  # as from a variable that CI has not set; another device must not stand in for it
            raise click.BadParameter("the serial is empty", param_hint="--device")
        if (calls := given.pop("max_model_calls")) is not None:
            options["limits.modelCalls"] = str(calls)
        flags = Flags(
            model=given.pop("model"),
            base_url=given.pop("base_url"),
            role_models={role: name for role in get_args(ModelRole) if (name := given.pop(f"{role}_model"))},
            options=options,
            platforms=tuple(dict.fromkeys(given.pop("platforms"))),
            dotenv_override=given.pop("dotenv_override"),
            driver=None if driver is None else load_factory(driver),
        )
        function(choices=Choices(flags, devices), **given)

    for option in reversed(_OPTIONS):
        option(collect)
    return collect


def _is_project(folder: Path) -> bool:
    return os.path.isfile(folder / PROJECT_FILE)  # noqa: PTH113 - Path.is_file raises on a name that is too long
