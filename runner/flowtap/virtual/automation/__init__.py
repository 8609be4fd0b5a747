"""The ways of reading the screen: uiautomator's dumps, the uiautomator2 jar and DroidRun Portal."""
