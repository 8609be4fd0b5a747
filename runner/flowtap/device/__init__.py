"""The device protocol, and ADB behind it."""
