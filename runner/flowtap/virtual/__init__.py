"""A simulated Android phone, reached over ADB on loopback."""
