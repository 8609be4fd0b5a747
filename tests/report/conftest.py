import pytest

from flowtap.virtual import Phone
from support.reports import SEEDED_BUGS, begun, run_for_real, seeded_suite


@pytest.fixture(scope="session")
def seeded(tmp_path_factory):
    """The summary of nine flows that really ran, on a shop with three bugs."""
    folder = tmp_path_factory.mktemp("seeded")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        output = begun(folder / "out", [])
        for name, steps in seeded_suite().items():
            output.add(run_for_real(folder, name, steps, Phone(bugs=SEEDED_BUGS)))
        return output.finish()
