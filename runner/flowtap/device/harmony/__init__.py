"""HarmonyOS, through the user's hdc and with no agent on the device."""
