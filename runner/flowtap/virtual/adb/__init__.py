"""The two ends of ADB that a virtual device offers: a host server, and adbd."""
