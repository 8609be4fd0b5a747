import pytest

from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.planning import rules
from flowtap.text.phrases import looks_conditional
from flowtap.variables import Variables
from support.screens import button, dialog, screen, text

SCREENS = (
    screen(text("Shop"), button("A")),
    screen(text("Shop"), button("B")),
    screen(text("Shop"), over=[dialog(text("Offer"), button("Close"))]),
)


def taken(sentence, on):
    for branch in rules.branches_for(sentence):
        assert branch.when is None or branch.when.decides(on, Variables())
        if branch.when is None or evaluate(branch.when.assertion, Observation(on)).truth:
            return branch.then
    return ""


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ('if "A" shows, tap "X", otherwise do nothing', ('tap "X"', "", "")),
        ('If the "A" button is visible then tap it. If not, skip.', ('tap the "A" button', "", "")),
        ('if "A" is visible tap it else if "B" is visible, go back; else tap "Z"', ('tap "A"', "go back", 'tap "Z"')),
        ('if "A" or "B" is visible, tap "X" and press Enter', ('tap "X" and press Enter',) * 2 + ("",)),
        ('tap "B" if it is there', ("", 'tap "B"', "")),
        ('tap "B" if present, otherwise go back', ("go back", 'tap "B"', "go back")),
        ('go back unless "A" is visible', ("", "go back", "go back")),
        ('if a dialog is showing, tap "Close"', ("", "", 'tap "Close"')),
        ('if the "Offer" dialog appears, dismiss it', ("", "", 'dismiss the "Offer" dialog')),
        ("如果当前页面有“A”按钮则点击“A”按钮，没有则跳过", ("点击“A”按钮", "", "")),
        ("如果看到「A」，点击它，否则如果看到「B」就返回，否则不操作", ("点击 「A」", "返回", "")),
        ("如果有弹窗就点击关闭按钮，没有弹窗就跳过", ("", "", "点击关闭按钮")),
        ("如果出现「Offer」弹窗，点击「Close」；如果没有则不操作", ("", "", "点击「Close」")),
    ],
)
def test_the_first_branch_that_holds_is_taken(sentence, expected):
    assert looks_conditional(sentence)
    assert tuple(taken(sentence, on) for on in SCREENS) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        'if the price looks high, tap "X"',
        'if "A" shows and the moon is full, tap "X"',
        'if "A" shows, tap "X". Then tap "Y"',
        'if "A" shows, tap "X"; if "B" shows, tap "Y"',
        'tap "X" and tap "Y" if "A" shows',
        'if "A" or "B" is visible, tap it',
        'if "Skip" shows, skip',
        'otherwise tap "X"',
        "dismiss any pop-ups",
        "click the like button when the post is not liked",
        "按钮变成黄色时点击",
        "如果页面正常，点击「A」",
    ],
)
def test_an_unclear_conditional_is_known_for_one_and_left_to_a_model(sentence):
    assert looks_conditional(sentence)
    assert rules.branches_for(sentence) is None
    assert rules.actions_for(sentence) is None


@pytest.mark.parametrize("sentence", ['tap "Ask if unsure"', "tap the gift icon", "type ${if}", "点击「如果」"])
def test_wording_in_quotations_and_inside_words_is_no_condition(sentence):
    assert not looks_conditional(sentence)
