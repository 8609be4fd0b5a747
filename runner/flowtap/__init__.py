"""Plain-language Android test flows."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flowtap.screen import Screen

__all__ = ["Screen"]


def __getattr__(name: str) -> object:
    # pytest imports this package on every run of every project, so nothing loads until it is asked for.
    if name == "Screen":
        from flowtap.screen import Screen

        return Screen
    raise AttributeError(f"module 'flowtap' has no attribute {name!r}")
