"""The web, in Chromium through Playwright."""
