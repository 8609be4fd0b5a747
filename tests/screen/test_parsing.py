import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap import Screen
from flowtap.errors import UnreadableScreen
from support.screens import button, field, row, screen, scrolling, switch, text

STOCK = (
    "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\"0\">"
    '<node class="android.widget.FrameLayout" package="a.b" bounds="[0,0][400,800]">'
    '<node class="android.widget.Button" resource-id="a.b:id/pay" text="Pay 支付" clickable="true"'
    ' bounds="[0,100][200,200]"/></node></hierarchy>'
)
APPIUM = (
    '<hierarchy><android.widget.FrameLayout class="android.widget.FrameLayout" package="a.b" bounds="[0,0][400,800]">'
    '<a.Tag class="android.widget.Button" resource-id="pay" text="Pay 支付" clickable="true" displayed="true"'
    ' bounds="[0,100][200,200]"/></android.widget.FrameLayout></hierarchy>'
)
_BUTTON = {"type": "Button", "id": "pay", "text": "Pay 支付", "clickable": "true", "bounds": "[0,100][200,200]"}
_ROOT = {"type": "root", "bundleName": "a.b", "bounds": "[0,0][400,800]"}
HARMONY = json.dumps({"attributes": {}, "children": [{"attributes": _ROOT, "children": [{"attributes": _BUTTON}]}]})


@pytest.mark.parametrize("dump", [STOCK, APPIUM, HARMONY, f"{STOCK}UI hierchary dumped to: /dev/tty"])
@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "utf-16"])
def test_every_format_gives_the_same_screen(dump, encoding):
    parsed = Screen.parse(dump.encode(encoding) if encoding else dump)
    [pay] = parsed.elements
    assert (parsed.package, pay.role, pay.label, pay.id, pay.point) == ("a.b", "button", "Pay 支付", "pay", (100, 150))


@pytest.mark.parametrize("dump", [STOCK, APPIUM, HARMONY])
def test_a_dump_cut_off_anywhere_is_unreadable(dump):
    for length in range(len(dump)):
        with pytest.raises(UnreadableScreen):
            Screen.parse(dump[:length])


@pytest.mark.parametrize(
    "dump",
    [
        '<hierarchy rotation="0" />',
        "<html><body/></html>",
        "ERROR: could not get idle state.",
        '<hierarchy><node bounds="wide"/></hierarchy>',
        '<!DOCTYPE hierarchy [<!ENTITY a "b">]><hierarchy><node text="&a;" bounds="[0,0][9,9]"/></hierarchy>',
        '{"attributes": [], "children": 3}',
        "[1, 2]",
        b"\xff\x00\xfe",
        "<hierarchy>\ud800</hierarchy>",
    ],
)
def test_a_malformed_dump_is_unreadable_and_never_empty(dump):
    with pytest.raises(UnreadableScreen):
        Screen.parse(dump)


def test_depth_costs_no_recursion():
    opening = '<node bounds="[0,0][90,90]">' * 3000
    deep = Screen.parse(f'<hierarchy>{opening}<node text="End" bounds="[0,0][9,9]"/>{"</node>" * 3000}</hierarchy>')
    assert Screen.parse(deep.edited(lambda node: node).to_xml()).view().text == '1 "End"'


@settings(max_examples=60)
@given(st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from("\n\t<>&\"'")))
def test_xml_round_trips(words):
    original = screen(text(words), field("Note", words), scrolling(row(switch(words, True), button(words, id="go"))))
    copy = Screen.parse(original.to_xml())
    assert (copy.fingerprint, copy.whole_view().text) == (original.fingerprint, original.whole_view().text)
