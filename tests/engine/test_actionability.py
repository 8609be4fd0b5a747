"""A target is touched only once it can take the touch, and only if it is the thing that the step means."""

import pytest

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.widget import FILL, Widget
from support.apps import nothing, open_app
from support.flows import Bench, failure, passed, plan, script
from support.screens import button, node, screen, text


def form(app):
    return [
        kit.toolbar("Form", None),
        kit.text(app.state),
        kit.button("Send", app.set(state="Sent"), enabled=app.ready),
    ]


def test_a_disabled_target_is_waited_for(bench):
    app = open_app(bench, form, state="New", ready=False)
    attempt = bench.run("- aiTap: Send", mode="replay")
    assert (attempt.status, failure(attempt).seen, bench.phone.taps) == ("failed", "disabled", [])
    app.system.after(0.5, app.set(ready=True))
    passed(bench.run(mode="replay", limits={"effect_ms": 5000}))
    assert app.state == "Sent"


def test_a_moving_target_is_waited_for(bench):
    def sliding(app):
        gap = max(0, int((app.ends - app.system.now) * 10)) * 12
        return [kit.toolbar("Form", None), Widget(height=gap), kit.button("Send", lambda: app.set(sent=gap)())]

    app = open_app(bench, sliding, refresh=0.02, ends=0, sent=None)
    app.ends = app.system.now + 2
    bench.device.read = _never_twice_the_same(bench.device.read, bench.stop)
    passed(bench.run("- aiTap: Send", mode="replay", limits={"effect_ms": 1500}))
    assert app.sent == 0


def _never_twice_the_same(read, stop):
    def slow():
        stop.sleep(0.11)
        return read()

    return slow


@pytest.mark.parametrize("step", ['- aiAction: scroll until "Row 9" is visible', '- aiTap: "Row 9"'])
def test_a_sliver_of_a_row_is_scrolled_into_view(bench, step):
    def rows(app):
        items = (kit.text(f"Row {n}", width=FILL, height=40, on_tap=app.set(chosen=n)) for n in range(30))
        return [kit.column(kit.recycler(app.scroll, items), height=362), kit.text(f"Chosen: {app.chosen}")]

    app = open_app(bench, rows, chosen=None)
    passed(bench.run(step, mode="replay"))
    assert app.scroll.offset > 100 and app.chosen == (9 if "aiTap" in step else None)


@pytest.mark.parametrize("reader", ["jar", "dump"])
def test_the_keyboard_is_hidden_to_reach_a_target(tmp_path, reader):
    def page(app):
        return [kit.edit(app.name), kit.text(app.state), kit.spacer(), kit.button("Send", app.set(state="Sent"))]

    with Bench(tmp_path, reader) as bench:
        app = open_app(bench, page, name=Field("Name"), state="New")
        passed(bench.run("- aiTap: the text field\n- aiTap: Send", mode="replay"))
    assert (app.state, app.name.text) == ("Sent", "")


def test_what_a_web_view_reports_beyond_its_edge_is_not_on_the_screen():
    page = node(
        "android.webkit.WebView", text("News"), button("More", bounds=(0, 2250, 500, 2350)), bounds=(0, 0, 1080, 2200)
    )
    shown = screen(page, button("Home", bounds=(600, 2200, 1080, 2400)))
    assert [element.label for element in shown.elements] == ["News", "Home"]
    assert shown.unobstructed().locate('tap "More"')


def till(app):
    return [kit.toolbar("Till", None), kit.text(app.state), kit.button(app.words, app.set(state="Done"), id=app.id)]


@pytest.mark.parametrize(
    ("step", "was", "now", "id", "is_same"),
    [
        ("aiTap: Pay $20.00", "Pay $20.00", "Pay $200.00", "go", False),
        ("aiTap: '\"Delete\"'", "Delete", "Delete account", "go", False),
        ("aiTap: '\"Cart\"'", "Cart (2)", "Cart (3)", "go", True),
        ("aiAction: settle 20 now", "Pay $20", "Pay $200", "go", False),
        ("aiAction: settle the bill", "Pay $20.00", "Pay $35.00", "go", True),
        ("aiAction: settle the bill", "Checkout", "Payment", "other", False),
        ("aiAction: settle the bill", "Checkout", "Payment", "go", True),
    ],
)
def test_quotations_and_numbers_bind_and_a_synonym_needs_an_id(bench, step, was, now, id, is_same):
    open_app(bench, till, state="Open", words=was, id="go")
    passed(bench.run(f"- {step}", model=script(plan(("tap", "button")))))
    app = open_app(bench, till, state="Open", words=now, id=id)
    status = bench.run(mode="replay", limits={"find_ms": 50}).status
    assert (status, app.state) == (("passed", "Done") if is_same else ("unsure", "Open"))


def toolbar_of(app):
    icons = [kit.icon_button(name, "", app.set(pressed=name), id=id) for name, id in app.icons]
    return [kit.toolbar("Tickets", None, *icons), kit.text(f"Pressed {app.pressed}")]


@pytest.mark.parametrize(
    ("was", "now", "is_found"),
    [
        ([("minus", ""), ("plus", "")], [("plus", "")], False),
        ([("minus", ""), ("plus", "")], [("star", ""), ("plus", "")], False),
        ([("minus", ""), ("plus", "")], [("plus", ""), ("minus", "")], True),
        ([("minus", "less"), ("plus", "more")], [("minus", "f777"), ("plus", "ef1")], True),
        ([("minus", "icon"), ("plus", "icon")], [("plus", "icon")], False),
        ([("minus", "")], [("minus", "")], True),
    ],
)
def test_an_unlabelled_icon_is_known_by_its_picture(bench, was, now, is_found):
    open_app(bench, toolbar_of, icons=was, pressed="nothing")
    passed(bench.run("- aiAction: take one off", model=script(plan(("tap", "button")))))
    app = open_app(bench, toolbar_of, icons=now, pressed="nothing")
    status = bench.run(mode="replay", limits={"find_ms": 50}).status
    assert (status, app.pressed) == (("passed", "minus") if is_found else ("unsure", "nothing"))


def test_without_pictures_look_alikes_are_found_only_while_all_of_them_stand():
    def row(*ids):
        icons = (button(id=id, bounds=(700 + 100 * n, 0, 790 + 100 * n, 90)) for n, id in enumerate(ids))
        return screen(text("Student", bounds=(0, 0, 600, 90)), *icons)

    for recorded, changed in [(row("", ""), row("")), (row("minus", "plus"), row("f777", "ef1"))]:
        target = recorded.describe(recorded.elements[1])
        assert recorded.find(target) is recorded.elements[1] and changed.find(target) is None


def keypad(app):
    keys = (Widget(weight=1, height=60, on_tap=lambda n=n: app.keys.append(n)) for n in range(3))
    links = (kit.text(name, weight=1, align="center") for name in ("Inbox", "Drafts", "Spam"))
    pad = kit.row(*keys, desc="Keypad", opaque=True, on_tap=nothing)
    return [kit.toolbar("Code", None), kit.text(f"Keys: {app.keys}"), pad, kit.row(*links, height=60, on_tap=nothing)]


def test_points_within_one_control_are_kept(bench):
    app = open_app(bench, keypad, keys=[])
    _, top, _, bottom = bench.device.read().locate("tap Keypad").bounds
    points = [("tap", None, f"{x},{(top + bottom) * 1024 // 4800}") for x in (400, 60, 230)]
    model = script(plan(status="need_screenshot"), plan(*points))
    passed(bench.run("- aiAction: enter the code", model=model))
    assert app.keys == [2, 0, 1]
    app = open_app(bench, keypad, keys=[])
    passed(bench.run(mode="replay"))
    assert app.keys == [2, 0, 1]


def test_one_of_several_texts_in_a_control_is_touched_where_it_stands(bench):
    open_app(bench, keypad, keys=[])
    for mode in ("auto", "replay"):
        passed(bench.run("- aiTap: Spam", mode=mode, limits={"effect_ms": 50}))
    assert [x > 720 for x, _ in bench.phone.taps] == [True, True]


def test_a_correction_never_types_the_hint(tmp_path):
    dropped = []

    def grouped(typed):
        digits = typed.replace(" ", "")
        if len(digits) == 12 and not dropped:
            dropped.append(digits := digits[1:])
        return " ".join(digits[at : at + 4] for at in range(0, len(digits), 4))

    with Bench(tmp_path, "dump") as bench:
        app = open_app(bench, lambda app: [kit.edit(app.card, id="card")], card=Field("Card", rewrite=grouped))
        passed(bench.run("- aiInput: the element with id card\n  value: '123456789012'\n  mode: typeOnly"))
    assert app.card.text == "1234 5678 9012"
