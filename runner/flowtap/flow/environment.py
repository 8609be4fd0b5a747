"""The process's variables with those of `.env`, and the options that Midscene reads from them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from dotenv import dotenv_values

from flowtap.device.registry import PLATFORMS
from flowtap.errors import FlowError
from flowtap.flow.nodes import Node
from flowtap.flow.options import option_from_text

_OPTION_VARIABLES = {
    **{name: f"{key}.{option}" for key, each in PLATFORMS.items() for name, option in each.environment.items()},
    "MIDSCENE_REPLANNING_CYCLE_LIMIT": "agent.replanningCycleLimit",
    "FLOWTAP_MODE": "mode",
}


def with_dotenv(environment: Mapping[str, str], folders: Iterable[Path], *, override: bool) -> dict[str, str]:
    """A later folder's `.env` wins over an earlier one's. The process's own environment is left alone."""
    loaded: dict[str, str] = {}
    for path in dict.fromkeys(folder / ".env" for folder in folders):
        try:
            # As in Midscene, a value is never expanded, so a password may hold "${".
            values = dotenv_values(path, encoding="utf-8-sig", interpolate=False)
        except UnicodeDecodeError:
            raise FlowError(f"{path}: cannot decode the file; save it as UTF-8") from None
        except OSError as error:
            raise FlowError(f"{path}: cannot read the file: {error.strerror}") from None
        loaded |= {name: value for name, value in values.items() if value is not None}
    return {**environment, **loaded} if override else {**loaded, **environment}


def options_in_environment(environment: Mapping[str, str]) -> dict[str, Node]:
    options: dict[str, Node] = {}
    for variable, path in _OPTION_VARIABLES.items():
        if environment.get(variable):
            options |= option_from_text(path, environment[variable], variable)
    return options
