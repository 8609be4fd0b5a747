"""Screens that are hard to drive, one difficulty on each."""

from flowtap.virtual.apps.lab.app import Lab

__all__ = ["Lab"]
