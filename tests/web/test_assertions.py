"""Recorded assertions on tables and long pages."""

import time

from support.flows import number_of, passed, plan, script
from support.judges import clause, judgement


def table(*rows, columns=("Name", "Paid", "Owes")):
    lines = ["<tr><th>" + "<th>".join(columns), *("<tr><td>" + "<td>".join(map(str, row)) for row in rows)]
    return f"<h1>Sums</h1><table>{''.join(lines)}</table><button>Add</button>"


def stated(claim, test, of, arg, times=1, relations=()):
    return script(
        *[lambda request: judgement(request, "true", clause(claim, test, of, arg=arg), relations=relations)] * times
    )


def test_a_cell_is_known_by_its_row_and_its_column(web):
    claim = "Ben has paid 20"
    model = stated(claim, "value", "20", "= 20")
    passed(web.run(table(("Ann", 90, 10), ("Ben", 20, 80)), f"- aiAssert: {claim}", model=model))
    passed(web.run(table(("Ben", 80, 20), ("Ann", 10, 90), columns=("Name", "Owes", "Paid")), mode="replay"))
    for broken in (table(("Ann", 20, 10), ("Ben", 90, 80)), table(("Ann", 10, 90), ("Ben", 80, 20))):
        assert web.run(broken, mode="replay").status == "failed"


def test_an_absence_covers_rows_below_the_fold_and_those_that_load_on_scrolling(web):
    claim, rows = "the list lacks Zed", [(f"Member {n}", n, n) for n in range(60)]
    more = """<script>new IntersectionObserver(([end], watcher) => end.isIntersecting && fetch("/").then(() => {
        document.querySelector("table").insertRow().innerHTML = "<td>Zed<td>1<td>2"; watcher.disconnect();
    })).observe(document.querySelector("button"))</script>"""
    passed(web.run(table(*rows), f"- aiAssert: {claim}", model=stated(claim, "absent", "all Member 0", "Zed")))
    passed(web.run(mode="replay"))
    for broken in (table(*rows, ("Zed", 1, 2)), table(*rows) + more):
        assert web.run(broken, mode="replay").status == "failed"


def test_a_message_that_went_while_the_model_thought_is_still_evidence(web):
    page = "<a href=/done>Save</a>"
    done = "<p id=note>Saved</p><a href=/>Again</a><script>setTimeout(() => note.remove(), 1200)</script>"

    def slowly(request):
        time.sleep(1.4)
        return plan()(request)

    model = script(plan(("tap", "Save"), status="continue"), slowly)
    passed(web.run({"/": page, "/done": done}, '- aiAct: keep it\n- aiAssert: the page shows "Saved"', model=model))


def test_a_row_is_named_within_its_own_table(web):
    claim, balances = "Ben has paid 20", "<table><tr><td>Ann<td>1<tr><td>Ben<td>2</table>"
    model = stated(claim, "value", "20", "= 20")
    passed(web.run(balances + table(("Ann", 90, 10), ("Ben", 20, 80)), f"- aiAssert: {claim}", model=model))
    passed(web.run(mode="replay"))
    assert web.run(balances + table(("Ann", 20, 10), ("Ben", 90, 80)), mode="replay").status == "failed"


def test_a_claim_about_the_first_entry_is_not_recorded_as_mere_presence(web):
    claim = "Zed is the first entry"
    model = stated(claim, "present", "Zed", "", times=3, relations=["position"])
    attempt = passed(web.run("<h1>Recent</h1><div>Zed</div><div>Amy</div>", f"- aiAssert: {claim}", model=model))
    assert "relation position" in attempt.steps[-1].needs_model


def cards(*notes, done=""):
    def card(name, body):
        style = "text-decoration: line-through" * (name == done)
        return (
            f"<div class=card><div class=name style='{style}'>{name}</div><p>{body} <a href=#>more</a> today</p></div>"
        )

    return f"<h1>Notes</h1><div class=message>Oslo</div><div class=river>{''.join(card(*note) for note in notes)}</div>"


def test_lists_and_cards_need_no_markup_that_says_so(web):
    claims = {
        "only Rome and Oslo are open": clause("", "items", "all #3 & #6", op="exactly", values=["Rome", "Oslo"]),
        "the Rome card says Sunny": clause("", "value", "#4 @ #3", arg="has Sunny"),
        "Oslo is crossed out": clause("", "state", "in #6 & #3", arg="struck"),
    }

    def model(request):
        return judgement(request, "true", claims[request.partition("Claim: ")[2].splitlines()[0]])

    rome, oslo = ("Rome", "Sunny"), ("Oslo", "Rain")
    passed(web.run(cards(rome, oslo, done="Oslo"), "".join(f"- aiAssert: {claim}\n" for claim in claims), model=model))
    passed(web.run(cards(oslo, rome, done="Oslo"), mode="replay"))
    broken = cards(rome), cards(("Rome", "Rain"), ("Oslo", "Sunny"), done="Oslo"), cards(rome, oslo, done="Rome")
    stopped = [[step.status for step in web.run(page, mode="replay").steps].index("failed") for page in broken]
    assert stopped == [1, 2, 3]  # after the step that opens the page


def test_a_column_needs_no_header(web):
    def bare(*names):
        return "<h1>Sums</h1><table>" + "".join(f"<tr><td>{name}<td>open" for name in names) + "</table>"

    only = clause("", "items", "all Ann & Ben", op="exactly", values=["Ann", "Ben"])
    passed(web.run(bare("Ann", "Ben"), "- aiAssert: only Ann and Ben", model=lambda r: judgement(r, "true", only)))
    assert web.run(bare("Ann", "Ben", "Cy"), mode="replay").status == "failed"


def test_a_list_drawn_as_a_table_and_a_tree_keep_their_cells(web):
    def ledger(change, balance, food=7, rent=9):
        def line(*cells):
            return "<li>" + "".join(f"<span style='display:inline-block;width:8em'>{cell}</span>" for cell in cells)

        def account(name, amount):
            return f"<li><p><a href=#>{name}</a> <span class=sum style='margin:9px'>{amount}</span></p>"

        lines = line("Entry", "Change", "Balance") + line("Shop", change, balance) + line("Fuel", "-3", "80")
        tree = f"<ol>{account('All', 16)}<ol>{account('Food', food)}{account('Rent', rent)}"
        return f"<button>Food</button><ol>{lines}</ol>{tree}"

    def model(request):
        food = number_of(request, '"7"')
        stated = clause("", "value", "75 @ Shop", arg="= 75"), clause("", "value", f"#{food} @ #{food - 1}", arg="= 7")
        return judgement(request, "true", *stated)

    passed(web.run(ledger(-5, 75), "- aiAssert: Shop leaves a balance of 75, and Food comes to 7", model=model))
    assert [web.run(page, mode="replay").status for page in (ledger(75, -5), ledger(-5, 75, 9, 7))] == ["failed"] * 2


def test_a_search_that_is_put_off_is_judged_by_its_results(web):
    page = """<input aria-label=Search oninput="setTimeout(() => found.innerHTML = '%s', 450)">
        <ul id=found><li>Lamp<li>Sofa</ul>"""
    steps = "- aiInput: Search\n  value: la\n- aiAssert: '\"Lamp\" is visible'"
    assert web.run(page % "<li>Sofa", steps, mode="live").status == "failed"
    passed(web.run(page % "<li>Lamp", mode="live"))


def test_a_second_toast_is_new_beside_the_first(web):
    page = "<button onclick=\"show('Saved')\">Save</button><button onclick=\"show('%s')\">Share</button>"
    steps = '- aiTap: Save\n- aiTap: Share\n- aiAssert: a toast "Saved" appears'
    passed(web.run(page % "Saved", steps, mode="live"))
    assert web.run(page % "Busy", mode="live").status == "failed"


def test_the_page_to_come_back_to_is_not_the_page(web):
    pages = {"/": "<p>Home", "/login": "<p>Sign in"}
    steps = '- Navigate: /login?next=%%2Faccount\n- aiAssert: the URL contains "%s"'
    assert web.run(pages, steps % "/account").status == "unsure"
    passed(web.run(pages, steps % "next=/account"))
