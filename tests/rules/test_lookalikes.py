"""Characters that look like a keyboard's, on the screen or in the flow."""

import pytest

from flowtap.text.phrases.descriptions import spelling
from flowtap.text.values import folded
from support.flows import passed

JOURNEY = """
- launch: com.android.settings
- aiAction: tap "Network & internet"
- aiAssert: the text "Wi-Fi" is visible
- aiAction: tap "Wi-Fi"
- aiAssert: the Wi-Fi screen is shown
- aiAssert: the "Use Wi-Fi" switch is on
- aiAction: turn off "Use Wi-Fi"
- aiAssert: the "Use Wi-Fi" switch is off
- aiAssert: the text "Wi-Fi" is not visible
"""


@pytest.mark.parametrize("hyphen", ["-", "\u2010", "\u2011"])
def test_androids_non_breaking_hyphen_is_a_hyphen(bench, hyphen):
    attempt = bench.run(JOURNEY.replace("Wi-Fi", f"Wi{hyphen}Fi"))
    assert bench.phone.find("Use Wi\u2011Fi")
    assert [step.status for step in attempt.steps] == ["passed"] * 8 + ["failed"]
    assert not bench.phone.settings.switches["Use Wi-Fi"]


def test_a_condition_sees_through_the_hyphen(bench):
    steps = '- launch: Settings\n- aiTap: Network & internet\n- aiAction: if "Wi-Fi" is visible, tap "Wi-Fi"'
    passed(bench.run(steps))
    assert bench.phone.settings.screen == "Wi-Fi"


@pytest.mark.parametrize("normalised", [folded, spelling])
def test_rules_and_checks_fold_the_same_characters(normalised):
    for typed, shown in {
        "-": "\u2010\u2011\u2012\u2013\u2014\u2212\uff0d",
        "'": "\u2018\u2019\u02bc",
        '"': "“”",
    }.items():
        assert {normalised(f"a{character}b") for character in shown} == {f"a{typed}b"}
