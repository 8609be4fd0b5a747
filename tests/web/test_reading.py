"""What flowtap sees of a page."""

import pytest

from flowtap import Screen
from support.flows import passed

TALL = '<div style="height: 2000px"></div>'
VEIL = '<div style="position: fixed; inset: 0; background: #0008">'
TABLE = """<table><tr><th>Name<th>Paid<th>Owes
<tr><td><a href="#">Ann</a><td>90<td>10<tr><td><a href="#">Ben</a><td>20<td>80</table>"""


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        ("<p><b>2</b> items left", ['"2 items left"']),
        ("<p><span>2</span> <span>items</span>", ['"2 items"']),
        ('<p>The group <a href="#">Staff</a> was added.', ['"The group Staff was added."', 'button "Staff"']),
        ('<p><a href="#">Home</a> › <a href="#">Users</a>', ['button "Home"', 'button "Users"']),
        ("<h2>Orders</h2><div role=alert>No luck</div>", ['"Orders" heading', '"No luck" alert']),
        ('<label>Town <input placeholder="e.g. Oslo" value=Rome></label>', ['field "Town" "e.g. Oslo" ="Rome"']),
        ("<label for=a>Code</label><input id=a placeholder=x1 value=x1>", ['field "Code" "x1" ="x1"']),
        ("<label>Key <input type=password value=abc></label>", ['field "Key" ="•••" password']),
        ("<label><input type=checkbox checked hidden> Gift</label>", ['checkbox "Gift" on']),
        ("<label>Size <select><option>S<option selected>M</select></label>", ['field "Size" ="M" options "S"|"M"']),
        ("<button disabled>Pay</button><div onclick=''>Card</div>", ['button "Pay" disabled', 'button "Card"']),
        ('<button class="trash" style="width: 30px; height: 30px"></button>', ["button #trash"]),
        (f"{TALL}<p>Footer", ["list scrolls", '"Footer" offscreen']),
        ("<details><summary>More</summary>Inside</details>", ['button "More"']),
        ('<div style="overflow: hidden; height: 20px"><div style="height: 20px">One</div>Two</div>', ['"One"']),
        ('<p>Seen<p hidden>A<p style="opacity: 0">B<p style="visibility: hidden">C', ['"Seen"']),
        ('<p>Seen<p style="position: absolute; left: -999px">A<p style="position: fixed; left: 200%">B', ['"Seen"']),
        (
            '<p>Seen<p style="color: white">A<p style="color: transparent">B<p style="clip-path: inset(50%)">C',
            ['"Seen"'],
        ),
        (
            '<div style="position: absolute; inset: 0; z-index: -1; background: navy; pointer-events: none"></div>'
            '<p style="color: white">A<p style="color: transparent; background: linear-gradient(red, blue) text">B',
            ['"A"', '"B"'],
        ),
        ("<p>Seen</p><img alt=Lamp src=/lost.png>", ['"Seen"']),
        ("<a href=/><img alt=Logo src=/lost.png></a>", ['button "Logo"(not shown)']),
        (
            "<style>a::after {content: 'new tab'; position: absolute; width: 1px; overflow: hidden}"
            "label::after {content: 'A tip'; position: absolute}</style><a href=/>Help</a><label>Town<input></label>",
            ['button "Help"', 'field "Town"'],
        ),
        ("<p>Now <s>$20</s> $15", ['"Now $15"', '"$20" struck']),
        (
            "<style>b::before {content: '−'} i::before {content: 'NOT '} u::after {content: ' ›'}</style>"
            "<p>Owes <b>$5</b><p><i>paid</i><p><u>Home</u><p><b>Milk</b>",
            ['"Owes −$5"', '"NOT paid"', '"Home"', '"Milk"'],
        ),
        ('<a href=/ style="pointer-events: none">Pay</a>', ['button "Pay" disabled']),
        ('<p>Under<div style="position: absolute; inset: 0; background: white">Over</div>', ['"Over"']),
        (
            '<input aria-label=Name><div style="position: fixed; inset: 0; pointer-events: none"></div>',
            ['field "Name"'],
        ),
        (f"<p>Page{TALL}<p>Footer</p>{VEIL}<p>Sure?</div>", ["list scrolls", '"Sure?"']),
        ("<p>Page</p><dialog id=d>Sure?</dialog><script>d.showModal()</script>", ['"Sure?"']),
    ],
)
def test_the_view_has_what_a_person_sees(web, page, lines):
    assert web.lines(page) == lines


@pytest.mark.parametrize(
    ("page", "is_open"),
    [
        ("<p>Page", False),
        ('<div style="position: fixed; inset: 0; background: white"><p>A whole app</div>', False),
        (f"<p>Page</p>{VEIL}<p>Sure?</div>", True),
        ("<p>Page</p><dialog id=d>Sure?</dialog><script>d.showModal()</script>", True),
        ("<p>Page</p><div role=dialog>Sure?</div>", True),
    ],
)
def test_a_pages_own_dialog_counts_as_one(web, page, is_open):
    assert web.run(page, "- aiAssert: no dialog is showing").status == ("failed" if is_open else "passed")


def test_a_table_has_rows_and_named_columns(web):
    cells = [(e.label, e.node.column) for e in web.screen(TABLE).elements if e.container]
    assert cells == [("Ann", "Name"), ("90", "Paid"), ("10", "Owes"), ("Ben", "Name"), ("20", "Paid"), ("80", "Owes")]


def test_the_title_is_the_pages_own_heading_however_it_is_scrolled(web):
    page = f"<title>Users | Shop admin</title><h1>Shop admin</h1><h1>Users</h1>{TALL}<button>Add</button>"
    top, bottom = web.screen(page), web.screen(page, "- aiAction: scroll to the bottom")
    assert (top.title.label, bottom.title.label, bottom.is_at(top.place())) == ("Users", "Users", True)


def test_the_address_is_part_of_a_screens_identity_but_its_numbers_are_not(web):
    pages = dict.fromkeys(["/", "/users/1", "/users/22", "/groups/1"], "<h1>Edit</h1><input aria-label=Name>")
    one, another, group = (web.screen(pages, f"- Navigate: {path}") for path in list(pages)[1:])
    assert (another.is_at(one.place()), group.is_at(one.place())) == (True, False)


def test_a_saved_tree_reads_as_the_page_did(web):
    screen = web.screen(f"<title>T</title><h1>Sums</h1>{TABLE}<select><option>A</select>{TALL}<p id=button1>End")
    assert Screen.parse(screen.to_xml()).whole_view().text == screen.whole_view().text


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ('"Footer" is visible', "failed"),
        ('"Footer" is not visible', "passed"),
        ('the page contains "Footer"', "passed"),
        ('there is no "Footer"', "failed"),
    ],
)
def test_visible_means_in_view_and_other_claims_mean_the_whole_page(web, claim, status):
    assert web.run(f"<p>Top{TALL}<p>Footer", f"- aiAssert: '{claim}'").status == status


@pytest.mark.parametrize(
    "page",
    [
        "<button onclick=\"fetch('/?ms=900').then(() => show('Refused'))\">Go</button>",
        '<form action="/next"><input type=hidden name=ms value=900><button>Go</button></form>',
        '<a href="/late">Go</a>',
    ],
)
def test_a_half_loaded_page_proves_no_absence(web, page):
    late = "<p>Start<script>fetch('/?ms=900').then(() => show('Refused'))</script>"
    pages = {"/": page, "/next": "<p>Refused", "/late": late}
    attempt = web.run(pages, '- aiTap: Go\n- aiAssert: there is no "Refused"', limits={"effect_ms": 1})
    assert attempt.status == "failed"


def test_a_long_poll_does_not_hold_a_flow_up_for_ever(web):
    page = "<p>Ready<script>fetch('/?ms=60000')</script>"
    passed(web.run(page, '- aiAssert: there is no "Oops"', options="waitForNetworkIdle: {timeout: 100}"))


def test_spacing_parts_words_and_a_layout_table_is_no_list(web):
    page = """<table><tr><td><h1>Accounts</h1></td></tr><tr><td><b style="margin-right: 8px">Bakery</b>Bread
    <p>$<b>20</b></p></td></tr></table>"""
    assert web.lines(page) == ['"Accounts" heading', '"Bakery Bread"', '"$20"']
