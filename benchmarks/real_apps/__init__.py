"""Recorded flows on open-source web apps: healthy, with seeded bugs, on another release, and beside Playwright."""


def measure(quick: bool = False) -> list:
    # Imported late, so that the Playwright scripts in this package do not pay for flowtap's start-up.
    from benchmarks.real_apps.scores import rows

    return list(rows(quick))
