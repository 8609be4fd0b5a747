"""The manual's examples run. That for a Playwright page does in tests/web, and `make typed` checks their types."""

import runpy

from support.cli import pytest_in
from support.manual import write_examples
from support.queries import lister


def test_the_examples_run(cli):
    write_examples(cli.folder)
    model = cli.model(lister)
    first, again = (runpy.run_path(str(cli.folder / "cart.py"))["items"] for _ in range(2))
    assert (len(first) > 2, len(model.requests), [each.name for each in again]) == (
        True,
        1,
        [each.name for each in first],
    )
    ran = pytest_in(cli, "--flowtap --flowtap-device virtual --flowtap-mode replay")
    assert (ran.code, list(ran.statuses.values())) == (0, ["passed"] * 3), ran.output
