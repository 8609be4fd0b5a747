"""Screens as data: parse, compress, locate, find again, test. Pure."""

from flowtap.screen.screen import Screen

__all__ = ["Screen"]
