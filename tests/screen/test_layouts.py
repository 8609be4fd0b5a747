"""Layouts in which what belongs together, or what lies on top, shows only in the geometry."""

import pytest

from support.screens import button, checkbox, field, group, icon, node, row, screen, scrolling, switch, text

WHOLE = (0, 0, 1080, 2400)


@pytest.mark.parametrize(
    ("parts", "labels"),
    [
        ((text("Priority"), button("Normal"), text("Deadline"), checkbox()), ["Deadline"]),
        ((text("Name"), field(), switch("OFF")), [""]),
        ((checkbox(), text("Tea"), checkbox(), text("Milk")), ["Tea", "Milk"]),
        ((text("Tea"), checkbox(), text("Milk"), checkbox()), ["Tea", "Milk"]),
        ((text("Pets"), icon(), text("No fee"), checkbox()), ["Pets"]),
    ],
)
def test_a_toggle_does_not_take_another_controls_caption(parts, labels):
    assert [e.label for e in screen(row(*parts)).elements if e.role in ("checkbox", "switch")] == labels


def test_a_radio_button_may_be_called_off():
    choices = screen(row(text("Flash"), node("RadioButton", text="Off", checkable=True, clickable=True)))
    assert choices.elements[1].label == "Off"


def test_a_toggles_own_box_is_no_second_toggle():
    follow = node("CheckBox", node("CheckBox"), description="Follow", checkable=True, clickable=True)
    assert [e.label for e in screen(follow).elements] == ["Follow"]


def test_a_drawers_entry_is_a_button_though_it_can_be_checked():
    entry = group(node("CheckedTextView", text="Inbox", id="design_menu_item_text", checkable=True), clickable=True)
    assert screen(entry).view().text == '1 button "Inbox"'


def page(order, *names):
    return group(scrolling(*map(button, names), bounds=WHOLE), bounds=WHOLE, drawing_order=order)


@pytest.mark.parametrize(
    ("upper", "lower_order", "hidden"),
    [
        (page(2, "Units", "Theme"), 1, True),
        (page(0, "Units", "Theme"), 0, False),
        (page(2, "Units"), 1, False),
        (group(button("Units"), button("Theme"), bounds=WHOLE, drawing_order=2), 1, False),
    ],
)
def test_a_page_hides_the_one_below_only_on_clear_evidence(upper, lower_order, hidden):
    labels = {e.label for e in screen(upper, page(lower_order, "Paris", "Rome", "Oslo")).elements}
    assert "Units" in labels
    assert ("Oslo" not in labels) == hidden


def test_a_toolbars_icon_gets_a_position_unless_its_id_says_what_it_does():
    shown = screen(row(icon(id="item"), text("Budget"), icon(id="share")))
    assert shown.view().text == '1 button #item @top left\n 2 "Budget"\n 3 button #share'


def test_a_line_says_a_name_once():
    shown = screen(
        button("2", description="02 May 2031"),
        group(text("Maps"), text("Maps"), clickable=True),
        group(text("0"), text("0"), clickable=True),
        button("Follow", description="Unfollow"),
        row(text("Show the temperature in the status bar"), switch()),
    )
    assert shown.view().text.splitlines() == [
        '1 button "02 May 2031"',
        '2 button "Maps"',
        '3 button "0" "0"',
        '4 button "Follow" "Unfollow"',
        '5 "Show the temperature in the status bar"',
        ' 6 switch "Show the temperature in…" off',
    ]
