import pytest

from support.flows import Bench, failure, passed

SAVE = "- launch: lab://brief-error\n- aiTap: Save draft\n"


@pytest.mark.parametrize("portal", [False, True])
def test_a_phones_reader_refuses_a_step_about_a_toast(tmp_path, portal):
    with Bench(tmp_path, emulator=False, portal=portal) as bench:
        for step in (
            'aiAssert: a toast "Draft saved" appears',
            'aiAssert: the toast "Draft saved" is not shown',
            "aiString: the text of the toast",
            "aiAssert: 没有出现Toast提示",
        ):
            attempt = bench.run(f"- {step}")
            assert (attempt.status, failure(attempt).blame) == ("unsure", "device")
            assert "`reader: jar`" in failure(attempt).message
        passed(bench.run('- aiAssert: the text "French toast" is not visible'))
        assert "`reader: jar`" in bench.run('- aiAssert: the text "Draft saved" is visible').steps[0].notes[0]


def test_the_jar_sees_a_toast_on_a_phone(tmp_path):
    with Bench(tmp_path, "jar", emulator=False) as bench:
        passed(bench.run(SAVE + '- aiAssert: a toast "Draft saved" appears'))


def test_an_absence_is_in_doubt_under_a_toast_that_cannot_be_read(tmp_path):
    with Bench(tmp_path, emulator=False) as bench:
        attempt = bench.run(SAVE + '- aiAssert: the text "Draft saved" is not visible')
        assert (attempt.status, "toast" in failure(attempt).seen) == ("unsure", True)
