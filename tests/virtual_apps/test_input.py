import pytest

from flowtap.virtual.phone.keys import BACK, DELETE, FORWARD_DELETE, MOVE_END, MOVE_HOME

KEY_A, KEY_C, KEY_V = 29, 31, 50


@pytest.fixture
def form(user_of):
    return user_of("lab://typing")


def test_a_tap_puts_the_cursor_in_the_middle_of_the_text(form):
    original = form.phone.lab.fields["notes"].text
    form.fill("notes", "|")
    before, after = form.phone.lab.fields["notes"].text.split("|")
    assert before + after == original
    assert min(len(before), len(after)) > 10


def test_editing_keys_and_the_clipboard(form):
    form.fill("message", "xSeñor 你好y")
    for code in (MOVE_HOME, FORWARD_DELETE, MOVE_END, DELETE):
        form.phone.key(code)
    for code in (KEY_A, KEY_C, KEY_V, KEY_V):
        form.phone.key(code, ctrl=True)
    assert form.phone.focused_field().text == "Señor 你好" * 2


def test_an_empty_field_reports_its_hint_and_a_password_reports_bullets(form):
    form.fill("pin", "1234")
    assert (form.texts("message"), form.texts("pin")) == (["Message"], ["••••"])


def test_fields_that_change_what_is_typed(form):
    form.fill("phone", "5550100123")
    assert form.texts("phone") == ["(555) 010-0123"]
    form.fill("card", "0123456789")
    assert form.texts("card") == ["012345689"]
    assert form.phone.set_text("0123456789")
    assert form.texts("card") == ["0123456789"]


def test_text_with_no_focus_goes_nowhere(form):
    assert not form.phone.set_text("lost")
    form.phone.type_text("lost")
    assert "lost" not in form.texts()


def test_the_keyboard_opens_late_and_takes_the_taps_on_what_it_covers(user_of):
    user = user_of("lab://slow-keyboard")
    user.tap("Comment")
    assert not user.phone.keyboard_shown
    user.wait(1)
    user.tap("Send")
    assert (user.phone.lab.pressed, user.phone.lab.fields["comment"].text) == ([], " ")


def test_back_leaves_the_page_while_the_keyboard_is_still_opening(user_of):
    user = user_of("lab://slow-keyboard")
    user.tap("Comment")
    user.phone.key(BACK)
    user.wait(1)
    assert (user.phone.lab.screen, user.phone.keyboard_shown) == ("Lab", False)


def test_a_scroll_loses_the_slop_and_a_quick_one_flings(user):
    user.scroll("product_list", dy=500)
    assert user.phone.shop.scroll.offset == 480
    user.phone.swipe(540, 1900, 540, 1002, 0.3)
    assert 1400 < user.phone.shop.scroll.offset - 480 < 1550


def test_resting_before_lifting_does_not_prevent_a_fling(user):
    for action, y, pause in (("down", 1900, 0.1), ("move", 1600, 1), ("up", 1600, 0)):
        user.phone.pointer(action, 540, y)
        user.wait(pause)
    assert user.phone.shop.scroll.offset > 600


def test_a_short_list_ends_and_an_endless_one_does_not(user_of):
    short, endless = user_of("lab://short-list"), user_of("lab://endless-list")
    for user in (short, endless):
        for _ in range(20):
            user.scroll("list", dy=900)
    assert short.texts()[-1] == "Row 30"
    assert int(endless.texts()[-1].removeprefix("Row ")) > 120


def test_an_inner_list_scrolls_first_and_hands_on_what_is_left(user_of):
    user = user_of("lab://nested-lists")
    user.scroll("albums", dx=500)
    assert "Album 1" not in user.texts()
    resting = user.at("Songs")
    user.scroll("songs", dy=900)
    assert "Song 1" not in user.texts()
    assert user.at("Songs") == resting
    user.scroll("songs", dy=900)
    user.scroll("songs", dy=900)
    assert user.at("Songs")[1] < resting[1]


@pytest.mark.parametrize(("gap", "seen"), [(0.01, []), (0.1, ["double tap"]), (0.5, [])])
def test_a_double_tap_needs_the_right_gap(user_of, gap, seen):
    user = user_of("lab://gestures")
    user.tap("Double tap me")
    user.wait(gap)
    user.tap("Double tap me")
    assert user.phone.lab.gestures == seen


def test_long_press_swipe_and_pinch(user_of):
    user = user_of("lab://gestures")
    user.phone.tap(*user.at("Hold me"), duration=0.15)
    user.phone.tap(*user.at("Hold me"), duration=0.6)
    user.scroll("Swipe me", dx=300)
    user.phone.pinch(*user.at("Photo"), 2)
    assert user.phone.lab.gestures == ["tap", "long press", "swipe left", "pinch out"]
    assert "Zoom 200%" in user.texts()


def test_dragging_needs_a_hold_first(user_of):
    user = user_of("lab://drag-and-drop")
    user.phone.swipe(*user.at("Apple"), *user.at("Bin"))
    user.phone.drag(*user.at("Banana"), *user.at("Basket"))
    assert user.phone.lab.dropped == {"Banana": "Basket"}


def test_the_middle_of_the_covered_button_belongs_to_its_cover(user_of):
    user = user_of("lab://covered-button")
    user.tap("Accept")
    user.phone.tap(120, user.at("Accept")[1])
    assert user.phone.lab.pressed == ["Chat with us", "Accept"]
