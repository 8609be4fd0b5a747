"""Plain sentences into intents. Pure."""
