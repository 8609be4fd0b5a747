"""Pages that only seem to work: a run on them is not green, and one on their healthy twins is."""

import pytest

from flowtap.assertions.evidence import Observation
from flowtap.assertions.from_rules import assertion_for
from flowtap.assertions.matchers import evaluate
from support.flows import failure, passed, script
from support.judges import clause, judgement

PICTURE = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'/>"


def truths(web, *claims_on_parts):
    """Each claim's truth on one page that has all the parts."""
    observed = Observation(web.screen("".join(f"<div>{part}</div>" for _, part in claims_on_parts)))
    return [evaluate(assertion_for(claim).assertion, observed).truth for claim, _ in claims_on_parts]


def test_a_backdrop_is_no_screen_until_its_dialog_has_come(web):
    page = """<button onclick="back.hidden = false; setTimeout(() => box.hidden = false, %d)">New bill</button>
        <div id=back hidden style="position: fixed; inset: 0; background: #0008"></div>
        <div id=box hidden role=dialog style="position: fixed; inset: 20%%; background: white"><h2>%s</h2></div>"""
    passed(web.run(page % (550, "Add a bill"), "- aiTap: New bill"))
    passed(web.run(page % (0, "Add a bill"), mode="replay"))
    assert (
        web.run(page % (0, "Delete the project"), mode="replay", limits={"load_ms": 1, "effect_ms": 1}).status
        != "passed"
    )


@pytest.mark.parametrize(
    "page",
    [
        # A hint that the pointer shows, beside a ripple that any press draws.
        """<style>b {display: none} button:hover + b {display: inline}</style>
        <button onpointerdown="append(document.createElement('i'))" onclick="%s">Save</button><b>Saves it</b>""",
        """<style>b {display: none} button:focus + b {display: inline}</style>
        <button onclick="%s">Save</button><b>Saves it</b>""",
        """<button onmouseenter="setTimeout(show, 40, 'Saves it')"
        onclick="setTimeout(() => { %s }, 80)">Save</button>""",
        """<button onmouseenter="textContent = 'Save now'" onpointerdown="className = 'down'"
        onclick="if (`%s`) textContent = 'Saved'">Save</button>""",
    ],
    ids=["hover", "focus", "delayed tooltip", "label"],
)
def test_the_pointer_and_the_focus_do_not_make_a_dead_button_work(web, page):
    page, limits = f"<h1>Notes</h1><p><a href=/>All</a> <a href=/>Help</a></p>{page}", {"effect_ms": 250}
    passed(web.run(page % "show('Done')", "- aiTap: Save"))
    assert "changes nothing" in failure(web.run(page % "", mode="replay", limits=limits)).message


def test_a_tap_may_be_for_the_menu_that_the_pointer_opens(web):
    page = """<style>nav p {display: none} nav:hover p {display: block}</style><h1>Shop</h1>
        <nav><button>Products</button><p><button onclick="tell(1); show('Lit')">Lamps</button></nav>"""
    for mode in ("auto", "replay"):
        attempt = passed(web.run(page, "- aiTap: Products\n- aiTap: Lamps", mode=mode))
        assert (web.told, any(step.unconfirmed for step in attempt.steps)) == ([1], False)


@pytest.mark.parametrize(
    "logo",
    [
        '<a href=/><img alt="Acme logo" src="%s"></a>',
        '<a href=/ aria-label="Acme logo"><img width=40 height=40 src="%s"></a>',
        '<div role=img aria-label="Acme logo" style="height: 40px; background: url(&quot;%s&quot;)"></div>',
    ],
)
def test_a_picture_that_did_not_load_is_not_shown(web, logo):
    model = script(lambda request: judgement(request, "true", clause("", "present", "Acme logo")))
    passed(web.run(f"<h1>Shop</h1>{logo % PICTURE}", "- aiAssert: the Acme logo is shown", model=model))
    assert web.run(f"<h1>Shop</h1>{logo % '/lost.png'}", mode="replay", limits={"check_ms": 1}).status != "passed"


def test_a_claim_is_judged_on_what_is_printed(web):
    untrue = (
        ('the "Pay $20" button is visible', '<button aria-label="Pay $20">Pay $25</button>'),
        ('"Saved" is visible', "<button aria-label=Saved>Not saved</button>"),
        ('"3 items" is visible', '<a href=/ aria-label="Cart, 3 items">2</a>'),
        ('"5 stars" is visible', '<span role=img aria-label="5 stars">2 stars</span>'),
        ('"$5" is visible', "<style>b::before {content: '-'}</style><p>Balance <b>$5</b>"),
        ('"Paid" is visible', "<style>i::before {content: 'NOT '}</style><i>Paid</i>"),
    )
    true = (
        ('the "Delete Milk" button is visible', '<button aria-label="Delete Milk">Delete</button>'),
        ('the "Close" button is visible', "<button aria-label=Close>X</button>"),
        ('"3 items" is visible', '<a href=/ aria-label="Cart, 3 items">3</a>'),
        ('"Milk" is visible', "<ul><li><s>Milk</s><li>Eggs</ul>"),
    )
    assert True not in truths(web, *untrue)
    assert truths(web, *true) == [True] * len(true)


def test_crossed_out_text_counts_only_where_it_was_recorded_so(web):
    sale = "<h1>Lamp</h1><p>Price: <s>$20</s> $15<p><s>In stock</s>"
    claims = ('"$20" is visible', sale), ('"In stock" is visible', ""), ('"Price: $15" is visible', "")
    assert truths(web, *claims) == [None, None, True]
    model = script(lambda request: judgement(request, "true", clause("", "present", "In stock")))
    passed(web.run(sale, "- aiAssert: the note In stock is still legible", model=model))
    passed(web.run(mode="replay"))


@pytest.mark.parametrize(
    "script",
    [
        "setTimeout(undo, 600)",
        "fetch('/?status=500').then(() => new Promise(resolve => setTimeout(resolve, 600))).then(undo)",
        "fetch('/?ms=600', {method: 'PUT'}).then(undo)",
    ],
)
def test_a_change_that_is_taken_back_does_not_count(web, script):
    page = f"""<button onclick="show('In your cart'); {script}">Add</button>
        <script>undo = () => %s && document.querySelector("p").remove()</script>"""
    steps, options = "- aiTap: Add\n- aiAssert: '\"In your cart\" is visible'", "waitForNetworkIdle: {timeout: 200}"
    assert web.run(page % "true", steps, options=options, limits={"check_ms": 900}).status == "failed"
    passed(web.run(page % "false", limits={"check_ms": 900}))


def test_a_page_is_read_anew_once_a_script_has_filled_a_field_in(web):
    assert [each.value for each in web.screen("<input id=box aria-label=Name>").elements] == [""]
    web.driver._browser.call(web.driver._tabs.page.evaluate("box.value = 'Ann'"))  # as no input of the flow's
    assert [each.value for each in web.driver.read().elements] == ["Ann"]


def test_a_toast_a_busy_button_and_a_clock_hold_no_claim_up(web):
    page = """<button onclick="show('Sent'); disabled = true; setTimeout(reset, 900, this)">Send</button><script>
        reset = (button) => { button.disabled = false; document.querySelector("p").remove() }
        tick = () => setTimeout(tick, 10); tick()</script>"""
    steps = '- aiTap: Send\n- aiAssert: a toast "Sent" appears\n- aiAssert: the "Send" button is disabled'
    passed(web.run(page, steps, limits={"check_ms": 3000}))
    assert not web.screen(page.replace("900", "1000"), "- aiTap: Send").pending
