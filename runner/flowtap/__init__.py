"""Plain-language test flows that a model works out once, and that replay without one."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flowtap.api.agent import Agent
    from flowtap.api.decorator import step
    from flowtap.errors import CouldNotTell, FlowError, StepFailed
    from flowtap.screen import Screen

__all__ = ["Agent", "CouldNotTell", "FlowError", "Screen", "StepFailed", "step"]

_MODULES = {"Agent": "api.agent", "Screen": "screen", "step": "api.decorator"}


def __getattr__(name: str) -> object:
    # pytest imports this package on every run of every project, so nothing loads until it is asked for.
    if name in __all__:
        return getattr(import_module(f"flowtap.{_MODULES.get(name, 'errors')}"), name)
    raise AttributeError(f"module 'flowtap' has no attribute {name!r}")
