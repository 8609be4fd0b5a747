"""Acting on a page, judged by what the page tells its server."""

import pytest

from support.flows import failure, passed, pick, plan, script
from support.programs import require_program

TALL = '<div style="height: 2000px"></div>'
SAVE = "<button onclick=\"tell('saved'); show('Done')\">Save</button>"
SIZES = "<label>Size <select onchange='tell(value)'><option>Small<option>Large<option disabled>Huge</select></label>"
BAR = '<div style="position: fixed; inset: auto 0 0; height: 99px; background: red"></div>'
ROWS = "".join(f"<p onclick='tell({n}); show(\"Chosen\")'>Row {n}" for n in range(60))


@pytest.fixture
def browser_program():
    """The whole browser, as users have it, since pickers, dialogs and downloads are its own."""
    return require_program("chromium")


def field(attributes):
    return f"<label>Box <input id=box {attributes}></label><button onclick='tell(box.value); show(1)'>Send</button>"


def typing(value):
    return f"- aiInput: Box\n  value: {value}\n- aiTap: Send"


@pytest.mark.parametrize(
    ("page", "steps", "told"),
    [
        (TALL + SAVE, "- aiTap: Save", ["saved"]),
        (f'<div style="height: 200px; overflow: auto">{ROWS}</div>', "- aiTap: Row 50", [50]),
        (f'{BAR}<div style="height: 750px"></div>{SAVE}{TALL}', "- aiTap: Save", ["saved"]),
        (SIZES, "- aiInput: Size\n  value: large", ["Large"]),
        (SIZES, "- aiTap: Size\n- aiTap: Large", ["Large"]),
        (field("type=date"), typing("2027-03-09"), ["2027-03-09"]),
        (field("type=date"), typing("3/9/2027"), ["2027-03-09"]),
        (field("type=time"), typing("'14:30'"), ["14:30"]),
        (field("value=old"), typing("Zoë 中 <b>"), ["Zoë 中 <b>"]),
        (field("value=old"), "- aiInput: Box\n  value: er\n  mode: typeOnly\n- aiTap: Send", ["older"]),
        (field("value=old"), "- aiClearInput: Box\n- aiTap: Send", [""]),
        (field("onkeydown='tell(event.key)'"), "- aiInput: Box\n  value: ab", ["a", "b"]),
        (
            field("value=old"),
            "- aiKeyboardPress: Box\n  keyName: Control+A\n- aiKeyboardPress: x\n- aiTap: Send",
            ["x"],
        ),
        (
            "<h1>T</h1><p ondblclick='tell(2); show(2)' oncontextmenu='tell(3); show(3)'>Milk",
            "- aiDoubleClick: Milk\n- aiRightClick: Milk",
            [2, 3],
        ),
        (
            f"<style>p button {{display: none}} p:hover button {{display: inline}}</style><h1>T</h1><p>File {SAVE}",
            "- aiHover: File\n- aiTap: Save",
            ["saved"],
        ),
        (
            "<p id=h></p><script>h.attachShadow({mode: 'closed'}).innerHTML = `" + SAVE + "`</script>",
            "- aiTap: Save",
            ["saved"],
        ),
        (
            "<h1>T</h1><p draggable=true>Milk<p ondragover='return false' ondrop='tell(1); show(1)'>Bin",
            "- aiDragAndDrop: {from: Milk, to: Bin}",
            [1],
        ),
    ],
)
def test_a_step_reaches_its_target_when_recorded_and_when_replayed(web, page, steps, told):
    for mode in ("auto", "replay"):
        passed(web.run(page, steps, mode=mode))
        assert web.told == told


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_frames_of_any_origin_are_part_of_the_page(web, host):
    source = web.site.url.replace("127.0.0.1", host)
    pages = {"/": f'{TALL}<iframe style="margin: 50px" src="{source}/inner"></iframe>', "/inner": TALL + field("")}
    passed(web.run(pages, typing("hello")))
    assert web.told == ["hello"]


@pytest.mark.parametrize(
    ("page", "value", "seen"),
    [
        (field("maxlength=4"), "abcdefgh", '"abcd"'),
        (field("type=password maxlength=4"), "abcdefgh", "4 hidden characters"),
        (field("type=number"), "12abc", '"12"'),
        (field("type=date"), "soon", '""'),
        (SIZES.replace("Size", "Box"), "Huge", '"Small", "Large"'),
    ],
)
def test_typing_that_a_field_does_not_take_fails(web, page, value, seen):
    attempt = web.run(page, typing(value))
    assert (attempt.status, failure(attempt).seen, web.told) == ("failed", seen, [])


def test_a_line_break_never_submits(web):
    page = "<label>Box <textarea id=box onkeydown='if (event.key == \"Enter\") tell(0)'></textarea></label>"
    passed(web.run(page + field("").partition("</label>")[2], typing('"a\\nb"')))
    assert web.told == ["a\nb"]


@pytest.mark.parametrize(
    ("call", "steps", "told"),
    [
        ("alert('Sure?')", "- aiTap: OK", [None]),
        ("confirm('Sure?')", "- aiTap: OK", [True]),
        ("confirm('Sure?')", "- aiTap: Cancel", [False]),
        ("prompt('Sure?')", "- aiInput: Sure?\n  value: yes\n- aiKeyboardPress: Enter", ["yes"]),
    ],
)
def test_a_javascript_dialog_is_a_screen_like_any_other(web, call, steps, told):
    flow = f"- aiTap: Go\n- aiAssert: '\"Sure?\" is visible'\n{steps}"
    attempt = passed(web.run(f'<button onclick="tell({call} ?? null)">Go</button>', flow, keep_screenshots="all"))
    assert web.told == told
    assert all(step.after for step in attempt.steps)


def test_a_new_tab_is_followed_until_it_closes_or_the_flow_goes_back(web):
    pages = {
        "/": '<a href="/other?ms=300" target=_blank>Open</a><button onclick="window.open(\'/pop\')">Pop</button>'
        + SAVE,
        "/other": "<button onclick=\"tell('other'); show(1)\">Other</button>",
        "/pop": "<button onclick=\"opener.tell('pop'); window.close()\">Pick</button>",
    }
    passed(web.run(pages, "- aiTap: Open\n- aiTap: Other\n- GoBack:\n- aiTap: Pop\n- aiTap: Pick\n- aiTap: Save"))
    assert web.told == ["other", "pop", "saved"]
    passed(web.run(pages, "- aiTap: Open\n- aiTap: Save", options="forceSameTabNavigation: false", mode="live"))


def test_history_and_reloading(web):
    pages = {"/": "<p>One<script>tell(1)</script>", "/two": "<p>Two<script>tell(2)</script>"}
    passed(
        web.run(pages, "- Navigate: {url: /two}\n- Reload:\n- GoBack:\n- aiAssert: '\"One\" is visible'\n- GoForward:")
    )
    assert web.told[:3] == [1, 2, 2]
    assert web.run(pages, "- GoBack:").status == "failed"


def test_an_inner_list_scrolls_to_its_end_and_leaves_the_page_alone(web):
    page = f'<div id=list aria-label=Rows style="height: 300px; overflow: auto">{ROWS}</div>{TALL}'
    steps = (
        "- aiScroll: Row 1\n  scrollType: scrollToBottom\n- aiAssert: '\"Row 59\" is visible'\n- javascript: scrollY"
    )
    assert passed(web.run(page, steps)).steps[-1].data == 0


def test_files_go_to_the_chooser_that_a_step_opens(web):
    (web.folder / "docs").mkdir()
    (web.folder / "docs" / "a.txt").write_text("hello")
    page = f"<label>Upload<input type=file hidden onchange='files[0].text().then(tell).then(show)'></label>{SAVE}"
    passed(web.run(page, "- aiTap: Upload\n  fileChooserAccept: docs/a.txt\n- sleep: 100"))
    assert web.told == ["hello"]
    model = script(plan(("tap", "Upload"), status="continue"), plan(("tap", "a.txt")))
    passed(web.run(page, "- aiAct: attach the note\n  fileChooserAllowedDir: docs\n- sleep: 100", model=model))
    assert web.told == ["hello"]
    assert "no file chooser" in failure(web.run(page, "- aiTap: Save\n  fileChooserAccept: docs/a.txt")).message
    assert "cannot find" in failure(web.run(page, "- aiTap: Upload\n  fileChooserAccept: b.txt")).message


def test_a_download_is_saved_and_announced(web):
    steps = '- aiTap: Export\n- aiAssert: the page shows "Downloaded a.txt"'
    passed(web.run('<a href="data:,hello" download="a.txt">Export</a>', steps, options="downloadPath: got"))
    assert (web.folder / "got" / "a.txt").read_text() == "hello"


def test_an_emulated_phone_is_touched(web):
    page = f"{TALL}<button onpointerup='tell([event.pointerType, innerWidth]); show(1)'>Save</button>"
    passed(web.run(page, "- aiTap: Save", options="device: Pixel 7", keep_screenshots="all"))
    assert web.told == [["touch", 412]]
    assert "Pixel 7" in failure(web.run(page, "- aiTap: Save", options="device: Pixl 7")).message


def test_a_model_plans_on_the_whole_page_and_its_plan_replays(web):
    page = f"{SIZES}{TALL}{SAVE}"
    passed(web.run(page, "- aiAct: order a big one", model=script(plan(("type", "Size", "Large"), ("tap", "Save")))))
    assert "step of a web test" in web.requests[0].system
    passed(web.run(f"<h3>New banner</h3>{page}", mode="replay"))
    assert web.told == ["Large", "saved"]
    assert web.run(page.replace("onclick", "title"), mode="replay").status == "failed"


@pytest.mark.parametrize("address", ["file:///etc/hostname", "javascript:tell(1)", "chrome://version"])
def test_a_model_cannot_open_what_is_not_on_the_web(web, address):
    model = script(
        plan(("open", None, address), status="continue"), plan(status="impossible"), plan(status="impossible")
    )
    assert web.run("<p>Page", "- aiAct: look around", model=model).status == "failed"
    assert (web.session.driver.read().url, web.told) == (f"{web.site.url}/", [])


def test_an_unlabelled_button_is_found_in_its_row(web):
    rows = [
        f"<li>{n} <button class=bin style='height: 20px' onclick=\"tell('{n}'); show(1)\"></button>"
        for n in ("Milk", "Eggs")
    ]
    passed(web.run(f"<ul>{''.join(rows)}</ul>", "- aiTap: the bin beside the milk", model=script(pick("#bin"))))
    passed(web.run(f"<ul>{''.join(reversed(rows))}</ul>", mode="replay"))
    assert web.told == ["Milk"]


def test_a_text_is_not_taken_for_the_checkbox_beside_it(web):
    page = (
        "<h1>T</h1><ul><li><input type=checkbox onclick='tell(0)'><span ondblclick='tell(1); show(1)'>Milk</span></ul>"
    )
    assert (web.run(page, "- aiDoubleClick: Milk").status, web.told) == ("unsure", [])
    passed(web.run(page, '- aiDoubleClick: the text "Milk"'))
    assert web.told == [1]


def test_a_new_release_of_the_same_page_is_the_same_effect(web):
    def site(heading):
        row = '<tr><td><input type=checkbox name=pick onclick="tell(1)"><td>Kim<td>kim@example.com'
        rows = f"<table><tr><th><th>Name<th>Mail{row}{row.replace('Kim', 'Lee').replace('kim', 'lee')}</table>"
        return {"/": '<a href="/people">People</a>', "/people": f"{heading}<button>Add</button>{rows}"}

    steps = "- aiTap: People\n- aiAction: choose the first person, Kim"
    passed(web.run(site(""), steps, model=script(plan(("on", ("checkbox", "Kim"))))))
    passed(web.run(site("<h1>Staff</h1>"), mode="replay"))
    assert web.told == [1]
