"""Runs one flow's Playwright script in a new headless Chromium. A failed check ends it with a traceback."""

import argparse
import importlib
import shutil

from playwright.sync_api import expect, sync_playwright


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_apps.scripts", description=__doc__)
    parser.add_argument("app")
    parser.add_argument("flow")
    parser.add_argument("url", help="the app's origin, with no trailing slash")
    parser.add_argument("--timeout", type=float, default=5, help="seconds to wait for an element or a check")
    args = parser.parse_args()
    script = getattr(importlib.import_module(f"{__package__}.{args.app}"), args.flow)
    expect.set_options(timeout=args.timeout * 1000)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page()
        page.set_default_timeout(args.timeout * 1000)
        page.set_default_navigation_timeout(30_000)
        script(page, args.url)


if __name__ == "__main__":
    main()
