"""Deciding which actions to take on a screen. Nothing here touches a device."""
