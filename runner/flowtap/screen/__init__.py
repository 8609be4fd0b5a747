"""Screens as data: their elements, the view that a model is shown, and finding elements. No device is touched."""

from flowtap.screen.screen import Screen

__all__ = ["Screen"]
