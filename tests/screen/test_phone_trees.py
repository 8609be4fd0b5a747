"""The shapes that iOS and HarmonyOS give their trees."""

import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from flowtap import Screen
from flowtap.errors import UnreadableScreen


def ios(kind, frame, *children, **given):
    attributes = dict(zip(("x", "y", "width", "height"), frame, strict=True)) | given
    written = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    return f"<XCUIElementType{kind} {written}>{''.join(children)}</XCUIElementType{kind}>"


def app(*parts):
    whole = 0, 0, 400, 800
    return f"<AppiumAUT>{ios('Application', whole, ios('Window', whole, *parts), name='App')}</AppiumAUT>"


def ark(kind, box, *children, **given):
    attributes = {"type": kind, "bounds": "[{},{}][{},{}]".format(*box), **given}
    return {"attributes": attributes, "children": list(children)}


def layout(*windows):
    return json.dumps(ark("", (0, 0, 1000, 2000), *windows))


def lines(screen):
    return [line.strip().partition(" ")[2] for line in screen.view().text.splitlines()]


def row(top, *parts, **given):
    return ios("Cell", (0, top, 400, 44), *parts, **given)


TABLE = app(
    ios("NavigationBar", (0, 0, 400, 90), ios("StaticText", (150, 50, 100, 20), label="Options")),
    ios(
        "Table",
        (0, 0, 400, 800),
        row(40, label="Under the bar"),
        row(
            100, ios("StaticText", (20, 110, 90, 20), label="Wi-Fi"), ios("Button", (370, 115, 12, 14), name="chevron")
        ),
        row(150, ios("Switch", (0, 150, 400, 44), ios("Switch", (330, 156, 51, 31), value="1"), label="Sound")),
        row(200, ios("TextField", (20, 205, 300, 34), value="Name", placeholderValue="Name")),
        row(250, ios("SecureTextField", (20, 255, 300, 34), value="Passcode")),
        row(300, ios("PickerWheel", (20, 300, 300, 44), value="March")),
        row(900, ios("StaticText", (0, 400, 90, 20), label="Far below"), visible="false"),
        ios("Other", (370, 90, 30, 700), label="Barre de défilement, 2 pages", value="0 %"),
    ),
)


def test_an_ios_table_shows_only_what_can_be_seen_and_taps_where_it_works():
    screen = Screen.parse(TABLE)
    assert [(each.role, each.label, each.value) for each in screen.elements][:6] == [
        ("text", "Options", None),
        ("list", "", None),
        ("button", "Wi-Fi", None),
        ("switch", "Sound", None),
        ("field", "Name", ""),
        ("field", "Passcode", ""),
    ]
    assert screen.elements[3].point[0] > 330 and "checked" in screen.elements[3].states
    assert [each.node.text for each in screen.elements[6:] if each.node.widget == "picker"] == ["March"]
    assert not any(word in screen.view().text for word in ("Far below", "Under the bar", "Barre", "chevron"))
    assert lines(Screen.parse(screen.to_xml())) == lines(screen)


def test_react_native_groups_are_silent_and_what_lies_past_the_depth_limit_is_unread():
    touchable = ios("Other", (0, 100, 400, 50), label="Log in", accessible="true", enabled="false")
    deep = ios("Other", (0, 200, 400, 600))
    for _ in range(58):
        deep = ios("Other", (0, 200, 400, 600), deep)
    screen = Screen.parse(app(ios("Other", (0, 0, 400, 800), touchable, deep, label="Log in Welcome")))
    assert lines(screen)[0] == 'button "Log in" disabled' and screen.opaque == ((0, 200, 400, 800),)


def test_a_harmony_password_is_known_without_a_flag_and_a_shrunken_window_is_no_dialog():
    def field(top, *parts, **given):
        return ark("TextInput", (0, top, 1000, top + 100), *parts, clickable="true", **given)

    eye = ark("Stack", (900, 400, 1000, 500), ark("Image", (920, 420, 980, 480)), clickable="true")
    fields = field(200, hint="甲"), field(400, eye, hint="乙"), field(600, text="******"), field(800, focused="true")
    keys = ark("Canvas", (0, 1200, 1000, 2000), id="CanvasKeyboard")
    screen = Screen.parse(
        layout(
            ark("root", (0, 100, 1000, 1200), *fields, bundleName="com.example.app"),
            ark(
                "WindowScene",
                (0, 0, 1000, 100),
                ark("Text", (0, 0, 90, 90), text="9:30"),
                bundleName="com.ohos.sceneboard",
            ),
            ark("root", (0, 1200, 1000, 2000), keys, bundleName="com.huawei.hmos.inputmethod"),
        )
    )
    assert ["password" in each.states for each in screen.elements if each.role == "field"] == [False, True, True, True]
    assert screen.keyboard and not screen.has_dialog and "9:30" not in screen.view().text


def test_a_harmony_strip_scrolls_sideways_and_rows_below_a_lists_end_are_left_out():
    chips = (ark("Text", (left, 100, left + 300, 200), text=f"Chip {left}") for left in (0, 300, 600))
    strip = ark("Scroll", (0, 100, 1000, 200), ark("Row", (0, 100, 1000, 200), *chips), scrollable="true")
    rows = (ark("Text", (0, top, 1000, top + 200), text=f"Row {top}") for top in (300, 500, 700))
    column = ark("Scroll", (0, 300, 1000, 700), ark("Column", (0, 300, 1000, 900), *rows), scrollable="true")
    screen = Screen.parse(layout(ark("root", (0, 0, 1000, 2000), strip, column, bundleName="com.example.app")))
    assert [each.node.horizontal for each in screen.elements if each.role == "list"] == [True, False]
    assert lines(screen)[-2:] == ['"Row 300"', '"Row 500"']


@given(st.integers(0, len(TABLE)), st.integers(0, 40), st.sampled_from(["", '"', "<", "inf", "nan", "-", "9" * 30]))
def test_a_damaged_ios_source_is_read_or_refused(start, length, filling):
    with suppress(UnreadableScreen):
        screen = Screen.parse(TABLE[:start] + filling + TABLE[start + length :])
        assert all(0 <= each.point[0] <= screen.size[0] for each in screen.elements)
