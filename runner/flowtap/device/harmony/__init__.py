"""HarmonyOS. Its layout dumps can be parsed; there is no driver for it."""
