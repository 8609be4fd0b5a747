"""Deciding what to do or conclude on a screen. Nothing here touches a device."""
