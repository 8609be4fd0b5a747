"""A simulated phone with its apps, apart from the protocols that reach it."""

from flowtap.virtual.phone.phone import Phone
from flowtap.virtual.phone.system import Incident, Toast
from flowtap.virtual.ui.gestures import Touch

__all__ = ["Incident", "Phone", "Toast", "Touch"]
