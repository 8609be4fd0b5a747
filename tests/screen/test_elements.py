from dataclasses import replace

import pytest

from flowtap import Screen
from flowtap.screen.changes import changes_between
from flowtap.screen.geometry import holds
from support.screens import (
    button,
    dialog,
    field,
    group,
    icon,
    keyboard,
    node,
    row,
    screen,
    scrolling,
    spinner,
    status_bar,
    surface,
    switch,
    text,
    window,
)

FULL = (0, 0, 1080, 2400)


def seen(shown):
    return [(element.role, element.label) for element in shown.elements]


def test_labels_merge_into_their_control_once():
    card = group(text("Lamp"), text("$20"), button("Add"), clickable=True, description="Lamp, $20")
    assert seen(screen(card)) == [("button", "Lamp $20"), ("button", "Add")]


def test_a_page_that_takes_taps_does_not_swallow_its_texts():
    page = group(text("Welcome"), text("Total"), button("Pay"), clickable=True, bounds=FULL)
    assert seen(screen(page)) == [("text", "Welcome"), ("text", "Total"), ("button", "Pay")]


def test_bars_keyboards_and_what_cannot_be_seen_are_dropped():
    app = window(
        text("Shown\u200e \ue001", bounds=(0, 100, 500, 200)),
        text("Hidden", visible=False),
        text("Past the edge", bounds=(0, 900, 500, 850)),
        button("Under the keys", bounds=(0, 2000, 500, 2100)),
    )
    shown = Screen([keyboard(), app, status_bar()])
    assert seen(shown) == [("text", "Shown")]
    assert shown.keyboard == (0, 1500, 1080, 2400)
    assert not shown.has_dialog


@pytest.mark.parametrize("order", [1, -1])
def test_a_dialog_hides_the_window_below_in_any_order(order):
    shown = Screen([window(button("Pay")), dialog(text("Sure?"), button("OK"))][::order])
    assert seen(shown) == [("text", "Sure?"), ("button", "OK")]
    assert shown.has_dialog
    assert shown.title.label == "Sure?"


def test_a_snackbar_window_leaves_the_screen_usable():
    shown = screen(button("Pay"), over=[window(text("Saved"), bounds=(40, 2200, 1040, 2320))])
    assert seen(shown) == [("button", "Pay"), ("text", "Saved")]
    assert not shown.has_dialog


def test_an_open_drawer_hides_the_content():
    drawer = group(button("Inbox"), bounds=(0, 0, 700, 2400))
    content = group(button("Compose", bounds=(800, 0, 1080, 100)), bounds=FULL)
    shown = screen(node("androidx.drawerlayout.widget.DrawerLayout", drawer, content, bounds=FULL))
    assert seen(shown) == [("button", "Inbox")]
    assert shown.has_dialog


def test_a_sheet_over_a_scrim_hides_the_content():
    scrim = node("android.view.View", clickable=True, bounds=FULL)
    shown = screen(button("Pay"), scrim, group(text("Sort by"), button("Price"), bounds=(0, 1800, 1080, 2400)))
    assert seen(shown) == [("text", "Sort by"), ("button", "Price")]
    assert shown.has_dialog


def test_a_background_that_takes_taps_hides_nothing():
    shown = screen(node("android.view.View", clickable=True, bounds=FULL), button("Pay"))
    assert seen(shown) == [("button", "Pay")]
    assert not shown.has_dialog
    assert not shown.opaque


@pytest.mark.parametrize("nested", [True, False])
def test_a_tap_avoids_the_control_that_lies_on_the_middle(nested):
    chat = button("Chat", bounds=(300, 0, 800, 200))
    accept = group(text("Accept"), *[chat] * nested, clickable=True, bounds=(0, 0, 1080, 200))
    target = screen(accept, *[chat] * (not nested)).elements[0]
    assert holds(target.bounds, target.point)
    assert not holds(chat.bounds, target.point)


def test_a_switch_takes_the_label_of_its_row():
    passive = replace(switch("ON", checked=True), clickable=False)
    shown = screen(scrolling(row(text("Wi-Fi"), switch()), row(text("Sync"), passive, clickable=True)))
    switches = [(e.label, "checked" in e.states) for e in shown.elements if e.role == "switch"]
    assert switches == [("Wi-Fi", False), ("Sync", True)]


def test_a_field_takes_its_caption_but_not_a_heading():
    shown = screen(text("Welcome"), field("Email"), text("Town"), field(), row(text("Code"), field(value="7")))
    fields = [(e.label, e.value) for e in shown.elements if e.role == "field"]
    assert fields == [("Email", ""), ("Town", ""), ("Code", "7")]


def test_the_selected_tab_is_a_control_though_it_takes_no_taps():
    shown = screen(row(group(text("New"), selected=True), group(text("All"), clickable=True)))
    assert seen(shown) == [("tab", "New"), ("tab", "All")]


def test_rows_of_a_list_view_are_buttons_in_their_container():
    area, first, second = screen(node("ListView", group(text("One")), group(text("Two")))).elements
    assert (first.role, first.container) == ("button", area.node)
    assert first.row is not second.row


def test_element_at_prefers_the_innermost_control():
    shown = screen(text("Shop"), row(text("Lamp"), button("Add"), clickable=True))
    assert [shown.element_at(x, y).label for x, y in [(5, 5), (5, 130), (900, 130)]] == ["Shop", "Lamp", "Add"]
    assert shown.element_at(5, 2000) is None


@pytest.mark.parametrize("kind", ["android.view.SurfaceView", "android.webkit.WebView", "android.view.View"])
def test_a_surface_is_opaque_until_its_text_is_read(kind):
    game = screen(node(kind, bounds=FULL))
    assert game.opaque == (FULL,)
    assert game.blank
    assert game.with_texts([]).opaque
    read = game.with_texts([("Play", (400, 1000, 600, 1100))])
    play = read.element_at(500, 1050)
    assert (play.label, play.actionable, read.opaque) == ("Play", True, ())
    assert Screen.parse(read.to_xml()).find(read.describe(play)).point == (500, 1050)


def test_an_empty_tree_is_opaque_and_a_filled_web_view_is_not():
    assert screen().opaque == (FULL,)
    assert not screen().with_texts([("Play", (0, 0, 90, 90))]).opaque
    assert not screen(node("android.webkit.WebView", text("Terms"), bounds=FULL)).opaque


def test_text_that_the_tree_already_has_is_not_read_twice():
    shown = screen(surface(), button("Pause")).with_texts([("Pause", (10, 10, 200, 100))])
    assert seen(shown) == [("surface", ""), ("button", "Pause")]


def test_a_clock_or_a_spinner_leaves_the_fingerprint_alone():
    def at(clock, *more, label="Go"):
        return screen(text(clock), button(label), *more, over=[status_bar(clock)])

    assert at("9:41").fingerprint == at("10:02").fingerprint == at("9:41", spinner()).fingerprint
    assert at("9:41").fingerprint != at("9:41", label="Stop").fingerprint
    assert at("9:41", spinner()).busy
    assert not at("9:41").busy


def test_changes_name_what_changed_appeared_and_went():
    before = screen(text("Cart"), text("$5", id="total"), switch("Gift"), icon("Coupon"))
    after = screen(text("Cart"), text("$9", id="total"), switch("Gift", True), text("Saved"))
    assert changes_between(before, after) == (
        'changed: text "$5" is now "$9", switch "Gift" is now checked; appeared: text "Saved"; went: button "Coupon"'
    )
    assert changes_between(before, before) == ""
    assert changes_between(before, screen(text("Thanks"))) == 'went from screen "Cart" to screen "Thanks"'


def test_a_field_takes_the_caption_around_it_and_not_its_neighbours():
    def wrapped(caption, top):
        inner = field(bounds=(40, top + 30, 720, top + 147))
        return node("com.example.TextInputLayout", inner, text=caption, bounds=(40, top, 720, top + 147))

    long = "Network address of the printer (IPv4 or IPv6)"
    shown = screen(wrapped("Nickname", 252), wrapped(long, 399))
    assert [each.label for each in shown.elements if each.role == "field"] == ["Nickname", long]
