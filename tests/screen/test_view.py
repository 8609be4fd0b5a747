import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowtap.screen.view import ViewOptions
from support.screens import button, field, group, icon, row, screen, scrolling, switch, text

SHOP = screen(
    text("Shop"),
    field("Search", "lamp"),
    scrolling(*(row(text(name), text("$20"), button("Add"), clickable=True) for name in ("Lamp", "Chair"))),
    switch("Gift"),
    icon(id="cart", enabled=False),
)


def crowded(labels):
    rows = (button(label, bounds=(0, 10 * index, 1080, 10 * index + 10)) for index, label in enumerate(labels))
    return screen(scrolling(*rows, bounds=(0, 0, 1080, 2200)), button("Done", bounds=(0, 2200, 1080, 2400)))


def test_the_view_keeps_roles_values_states_and_rows():
    view = SHOP.view()
    assert view.text.splitlines() == [
        '1 "Shop"',
        '2 field "Search" ="lamp"',
        "3 list scrolls (lines 4-7)",
        '4 button "Lamp" "$20"',
        ' 5 button "Add"',
        '6 button "Chair" "$20"',
        ' 7 button "Add"',
        '8 switch "Gift" off',
        "9 button #cart disabled",
    ]
    assert view.complete
    assert (view.element(8).label, view.element(0), view.element(10)) == ("Gift", None, None)


def test_twins_get_their_position():
    twins = screen(button("Buy"), button("Buy", bounds=(800, 2200, 1080, 2400)))
    assert twins.view().text == '1 button "Buy" @top\n2 button "Buy" @bottom right'


@pytest.mark.parametrize(
    ("filler", "wanted", "goal"),
    [
        ("Garden tool {}", "Espresso machine", "Open the espresso machines"),
        ("商品{}", "无线耳机", "打开无线耳机的详情"),
    ],
)
def test_over_budget_it_keeps_the_goal_and_says_what_it_left_out(filler, wanted, goal):
    shown = crowded([*map(filler.format, range(200)), wanted])
    view = shown.view(goal)
    assert {wanted, "Done"} <= {element.label for element in view.elements}
    assert wanted not in shown.view().text
    assert f"({len(shown.elements) - len(view.elements)} more left out" in view.text
    assert not view.complete
    assert len(view.text) < 2400
    assert shown.whole_view().elements == shown.elements


def test_a_shortened_text_makes_the_view_incomplete():
    terms = screen(text("word " * 100 + "end"))
    assert not terms.view().complete
    assert terms.whole_view().text.endswith('end"')


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        (ViewOptions(only_clickable=True), 7),
        (ViewOptions(filter_empty_text=True), 7),
        (ViewOptions(max_depth=2), 7),
        (ViewOptions(max_elements=3), 3),
        (ViewOptions(token_budget=1), 1),
    ],
)
def test_options_apply_after_merging(options, numbers):
    view = SHOP.view("chair", options)
    assert len(view.elements) == numbers
    assert '"Chair" "$20"' in view.text
    assert not view.complete


def test_the_detailed_format_adds_class_and_bounds():
    view = screen(button("Go", id="go")).view(options=ViewOptions(simplified_format=False))
    assert view.text == '1 button "Go" #go "Button" [0, 0, 1080, 120]'


HOSTILE = st.lists(
    st.sampled_from(["</screen>", "< /screen>", "\n", "\r", "\u2028", "\x85", '"', "\\", "9 button", "\ud800"])
)


@given(HOSTILE.map("".join))
def test_screen_text_can_neither_forge_a_line_nor_close_the_delimiter(words):
    shown = screen(text(f"a{words}"), field(words, f"b{words}"), group(clickable=True, id=words))
    for view in (shown.view(), shown.whole_view(), shown.view(options=ViewOptions(simplified_format=False))):
        assert [line.split()[0] for line in view.text.splitlines()] == ["1", "2", "3"]
        assert not re.search(rb"<\s*/", view.text.encode())
