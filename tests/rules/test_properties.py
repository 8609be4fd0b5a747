from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.actions import TypeText
from flowtap.assertions import from_rules
from flowtap.assertions.types import Present
from flowtap.planning import rules
from flowtap.screen.locators.selector import Selector
from flowtap.text import phrases
from flowtap.text.phrases.grammar import LONGEST_SENTENCE

examples = settings(max_examples=150)

MARKS = ['""', "''", "“”", "‘’", "「」", "『』", "【】"]
GRAMMAR = ["if", "tap", "and", "or", "then", "is", "visible", "not", "the", '"A"', "${a}", "button", "in", ",", ";"]
GRAMMAR += [".", "scroll", "down", "type", "如果", "有", "就", "点击", "，", "并", "的", "否则"]
UNKNOWN = st.sampled_from(["juggle three oranges", "the moon looks full", "it is blue", "随便逛逛", "颜色很好看"])
JOINS = st.sampled_from([" and ", ", ", ", then ", "; ", ". ", " or ", " but ", "，", "，然后", "并且"])
ACTIONS = ['tap "A"', "tap the Cart button", "type 'x' in the search box", "scroll down", "go back", "点击确定按钮"]
CLAIMS = ['"A" is visible', "there is a Filter button", "the total is 12", '"A" is on', "页面显示「A」", "没有弹窗"]


@st.composite
def quotations(draw):
    opener, closer = draw(st.sampled_from(MARKS))
    pieces = st.one_of(st.sampled_from([*GRAMMAR, " ", "\n", "\\"]), st.characters(exclude_characters="$"))
    text = draw(st.lists(pieces, min_size=1).map("".join).map(lambda t: t.replace(closer, "")).filter(str.strip))
    return text, opener + text + closer


@examples
@given(quotations())
def test_quoted_text_comes_back_exactly(quotation):
    text, quoted = quotation
    assert rules.actions_for(f"type {quoted}") == (TypeText(text),)
    assert rules.actions_for(f"输入{quoted}") == (TypeText(text),)
    assert from_rules.assertion_for(f"{quoted} is visible").assertion == Present(Selector(text=text, in_view=True))
    assert rules.branches_for(f"if {quoted} shows, tap it")[0].then == f"tap {quoted}"
    assert phrases.quoted_label(f"the {quoted} button") == text


@examples
@given(st.sampled_from(ACTIONS), JOINS, UNKNOWN)
def test_an_unknown_clause_spoils_an_action(action, join, unknown):
    assert rules.actions_for(action)
    assert rules.actions_for(action + join + unknown) is None
    assert rules.actions_for(unknown + join + action) is None


@examples
@given(st.sampled_from(CLAIMS), JOINS, UNKNOWN)
def test_an_unknown_clause_spoils_a_claim_and_a_condition(claim, join, unknown):
    assert rules.branches_for(f'if {claim}, tap "X"')
    for spoilt in (claim + join + unknown, unknown + join + claim):
        assert from_rules.assertion_for(spoilt) is None
        assert rules.branches_for(f'if {spoilt}, tap "X"') is None


@examples
@given(st.lists(st.one_of(st.sampled_from(GRAMMAR), st.characters()), max_size=14).map(" ".join))
def test_no_sentence_is_both_a_plain_action_and_a_conditional(sentence):
    from_rules.assertion_for(sentence)
    assert rules.actions_for(sentence) is None or rules.branches_for(sentence) is None


def test_the_length_limit_does_not_count_quoted_text():
    assert rules.actions_for("tap " + "a" * LONGEST_SENTENCE) is None
    assert rules.actions_for(f'type "{"a" * 100_000}"') == (TypeText("a" * 100_000),)
