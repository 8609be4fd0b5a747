"""Each relation in a claim is kept: recorded on a healthy screen, then tried on changed and broken ones."""

from pathlib import Path

import pytest

from flowtap.assertions.blame import finding
from flowtap.assertions.evidence import Observation, Setting
from flowtap.assertions.judge import Judge
from flowtap.assertions.matchers import evaluate
from flowtap.flow.model import Assert, Position
from flowtap.llm import Models
from flowtap.settings import Settings
from flowtap.stop import Stop
from flowtap.variables import Variables
from support.judges import clause, judgement
from support.model_server import ModelServer
from support.screens import button, checkbox, field, group, node, row, screen, scrolling, text


class Recorded:
    def __init__(self, claim, shown, *clauses, before=None, values=None):
        with ModelServer(lambda request: judgement(request, "true", *clauses)) as server:
            models = Models(Settings(model=server.settings())).client(Stop())
            step = Assert(at=Position(Path("flow.yaml"), 1, 1), source="", claim=claim)
            verdict = Judge(step, Variables(values or {}), models, []).judge(
                Observation(shown, before), None, stating=True
            )
        assert (verdict.unrecordable, verdict.truth) == (None, True), verdict.why
        self.claim, self.assertion, self.readback = claim, verdict.assertion, server.readbacks[-1].user

    def on(self, *screens, before=None, **values):
        return [evaluate(Variables(values).fill(self.assertion), Observation(each, before)).truth for each in screens]

    def finding(self, shown):
        return finding(self.assertion, Observation(shown), self.claim)


def says(test, *of, **options):
    return clause("it", test, *of, **options)


def page(*children):
    return screen(text("Home"), button("Help"), *children)


def listed(*rows, extra=()):
    cells = ([text(each, id=id) for each, id in zip(r.split("|"), ("name", "value"), strict=False)] for r in rows)
    return page(*extra, scrolling(*(row(*each) for each in cells), scrollable=False, id="items"))


def test_a_caption_that_shows_twice_is_not_dropped():
    def pots(name, amount):
        return page(scrolling(button(f"{name}: {amount}", id="pot"), scrollable=False), button(f"{name}: {amount}"))

    spent = Recorded(
        "The Holiday pot went down by 5",
        pots("Holiday", 15),
        says("changed", "#3", arg="-5"),
        before=pots("Holiday", 20),
    )
    assert spent.on(pots("Holiday", 35), before=pots("Holiday", 40)) == [True]
    assert spent.on(pots("Rent", 15), before=pots("Rent", 20)) == [False]


def test_a_body_is_not_the_title_above_it():
    def draft(title, body):
        fields = (field(value=title, bounds=(40, 420, 1040, 500)), field(value=body, bounds=(40, 520, 1040, 900)))
        return page(node("android.view.View", *fields, text="Hello Dear Sam", bounds=(0, 400, 1080, 1000)))

    body = Recorded("the body contains 'Dear Sam'", draft("Hello", "Dear Sam"), says("value", "#5", arg="has Dear Sam"))
    assert body.on(draft("Hi", "Dear Sam"), draft("Hello Dear Sam", "")) == [True, False]


def test_a_title_is_not_a_footer():
    title = Recorded("the title mentions Home", page(), says("value", "Home", arg="has Home"))
    assert title.on(screen(text("Shop"), button("Help"), button("Sale"), text("Home"))) == [False]


def test_a_text_stays_under_the_heading_of_its_card():
    def cards(*pairs):
        return page(*(group(text(name, id="name"), *[text("·")] * 12, text(note, id="note")) for name, note in pairs))

    note = Recorded("the Rome card says Sunny", cards(("Rome", "Sunny")), says("value", "Sunny @ Rome", arg="= Sunny"))
    assert note.on(cards(("Rome", "Sunny")), cards(("Oslo", "Sunny")), cards(("Rome", "Rain"))) == [True, False, False]


def test_only_these_are_listed_and_a_message_is_no_row():
    only = Recorded(
        "nur Ann und Ben", listed("Ann|1", "Ben|2"), says("items", "all Ann & Ben", op="exactly", values=["Ann", "Ben"])
    )
    broken = listed("Ann|1", "Ben|2", "Cy|3"), listed("Ann|1", extra=[text("Ben")]), listed("Ann|1", "Ann|2")
    assert only.on(listed("Ben|5", "Ann|6"), *broken) == [True, False, False, False]
    assert 'line 3 "Ann", line 5 "Ben"] lists exactly "Ann", "Ben"' in only.readback


def test_a_message_that_names_the_deleted_row_does_not_count_against_it():
    gone = Recorded(
        "bob is no longer listed",
        listed("ann|1", extra=[text("bob was deleted")]),
        says("absent", "all ann", arg="bob"),
    )
    assert gone.on(listed("ann|1", "bob|2", extra=[text("bob was deleted")])) == [False]


def test_a_list_that_has_lost_its_last_item_is_learnt_from_before():
    empty = Recorded("es gibt keine Notizen", listed(), says("count", "all Milk", arg="= 0"), before=listed("Milk|1"))
    assert empty.on(listed(), listed("Eggs|1"), before=listed("Milk|1")) == [True, False]


def test_rows_with_a_given_text_are_counted():
    once = Recorded("une seule facture Gaz", listed("Gaz|1", "Eau|2"), says("count", "all Gaz & Eau @ Gaz", arg="= 1"))
    assert once.on(listed("Gaz|1"), listed("Gaz|1", "Gaz|2"), listed("Eau|2")) == [True, False, False]


def test_right_after_allows_nothing_between():
    next_ = Recorded(
        "Ben comes right after Ann", listed("Ann|1", "Ben|2"), says("order", "in Ann", "in Ben", op="right_before")
    )
    assert next_.on(listed("Cy|0", "Ann|1", "Ben|2"), listed("Ann|1", "Cy|0", "Ben|2")) == [True, False]


@pytest.mark.parametrize(
    ("newer", "older", "how"),
    [
        ("2024-03-15", "2024-03-08", "ymd en"),
        ("2 mars 2024", "28 févr. 2024", "dmy fr"),
        ("01/02/2024", "31/01/2024", "dmy en"),
        ("1:05 PM", "11:40 AM", "mdy en"),
        ("2024年3月2日", "2024年2月28日", "ymd zh"),
        ("2nd March 2024", "28th February 2024", "dmy en"),
    ],
)
def test_dates_and_times_are_put_in_order(newer, older, how):
    stated = says("order", f"all {newer}", op="newest_first", values=how.split())
    order = Recorded("the newest is on top", listed(f"A|{newer}", f"B|{older}"), stated)
    assert order.on(listed(f"A|{older}", f"B|{newer}"), listed(f"A|{newer}", "B|Yesterday")) == [False, None]


def test_a_number_within_a_longer_text_keeps_its_place():
    paid = Recorded(
        "Ben paid 48",
        listed("Ann|9.00 (3.00 each)", "Ben|48.00 (12.00 each)"),
        says("value", "48.00 @ Ben", arg="= 48"),
    )
    assert paid.on(listed("Ben|48.00 (24.00 each)"), listed("Ben|12.00 (48.00 each)"), listed("Ben|48.00 off")) == [
        True,
        False,
        None,
    ]


def test_arithmetic_with_a_variable():
    twice = says("value", "$25.00", op="=", values=["${old}", "2"])
    total = Recorded("the total is twice ${old}", page(text("Total: $25.00")), twice, values={"old": "$12.50"})
    assert total.on(page(text("Total: $14")), page(text("Total: $7")), old="7") == [True, False]


def test_words_that_the_claim_leaves_out_may_change():
    def chore(words):
        return page(scrolling(button(words, id="chore"), scrollable=False))

    stated = says("value", "#3 @ #3:water plants", arg="has Today")
    due = Recorded('"water plants" is due today', chore("water plants, Today, Garden"), stated)
    assert due.on(chore("water plants, Today, Balcony"), chore("water plants, Friday, Garden")) == [True, False]
    offers = Recorded(
        "offers for Lyon show", listed("Panda Lyon Airport|31"), says("present", "in Lyon", op="mentions")
    )
    assert offers.on(listed("Picanto Lyon Centre|44"), listed("Picanto Paris|44")) == [True, False]


def test_a_role_is_kept_out_of_a_state():
    def tides(kind, on):
        return page(
            row(*(node(kind, text=t, checkable=True, checked=t == on, clickable=True) for t in ("Today", "Chart")))
        )

    today = Recorded("we look at Today", tides("RadioButton", "Today"), says("state", "Today", arg="checked"))
    assert today.on(tides("CheckBox", "Today"), tides("RadioButton", "Chart")) == [True, False]


def test_a_claim_about_a_sort_setting_needs_no_order():
    def menu(on):
        return page(
            *(node("RadioButton", text=t, checkable=True, checked=t == on, clickable=True) for t in ("Price", "Name"))
        )

    chosen = Recorded("the lamps are sorted by price", menu("Price"), says("state", "Price", arg="checked"))
    assert chosen.on(menu("Price"), menu("Name")) == [True, False]


def test_a_pattern_is_about_the_whole_text():
    price = Recorded(
        "a price in euros shows", page(text("EUR 31", id="price")), says("value", "EUR 31", arg=r"~ EUR \d+")
    )
    assert price.on(page(text("EUR 9", id="price")), page(text("USD 9", id="price"))) == [True, False]


def test_no_error_is_no_message_that_the_recorded_run_lacked():
    calm = Recorded("it has loaded with no error", listed("Ann|1", "Ben|2", extra=[text("3 left")]), says("no_error"))
    strange = (listed("Ann|1", extra=[text(words)]) for words in ("Webpage not available", "Leider ging etwas schief"))
    assert calm.on(listed("Cy|3", extra=[text("2 left")]), *strange) == [True, None, None]
    assert calm.on(listed("Ann|1", extra=[text("Something went wrong")])) == [False]


def test_a_phrase_holds_only_in_a_statement_like_the_recorded_one():
    signed = Recorded("I am signed in", page(text("Signed in as Ann")), says("present", "Signed in"))
    others = (page(text(words)) for words in ("Signed in as Bob Lee", "Signed in", "You are not currently signed in"))
    assert signed.on(*others) == [True, True, None]


def test_what_the_flow_typed_is_no_result():
    found = Recorded("Kettle shows", page(text("Kettle")), says("present", "Kettle"))
    observed = Observation(page(field("Search", "Kettle")), setting=Setting(typed=["Kettle"]))
    assert evaluate(found.assertion, observed).truth is None


def test_only_a_value_that_was_found_is_the_apps_fault():
    paid = Recorded("Ben has paid 20", listed("Ann|90", "Ben|20"), says("value", "20 @ Ben", arg="= 20"))
    rebuilt = page(scrolling(row(text("Ben", id="who"), text("20", id="sum")), scrollable=False))
    wrong, moved, gone = map(paid.finding, (listed("Ann|20", "Ben|90"), rebuilt, listed("Ann|90")))
    assert [(each.is_false, each.is_wrong_value) for each in (wrong, moved, gone)] == [
        (True, True),
        (False, False),
        (True, False),
    ]
    assert moved.candidates == ('text "Ben"',)


def test_a_claim_whose_own_name_is_nowhere_is_false_however_the_screen_changed():
    def orders(*lines):
        return page(text("Order numbers appear here"), *(row(text("Order number"), text(each)) for each in lines))

    order = Recorded("order A17 is listed", orders("A17"), says("value", "A17", arg="= A17"))
    assert (order.finding(orders()).is_false, order.finding(page(text("Order no."), text("A17"))).is_false) == (
        True,
        False,
    )


def test_a_web_views_table_is_read_under_its_header():
    def table(*names):
        lines = (
            row(text(name), text(mail)) for name, mail in (("USER", "MAIL"), *((n, f"{n}@x.example") for n in names))
        )
        return page(node("GridView", *lines))

    stated = says("items", "all carol & dave", op="exactly", values=["carol", "dave"])
    only = Recorded("only carol and dave are listed", table("carol", "dave"), stated)
    assert only.on(table("dave", "carol"), table("carol", "dave", "erin")) == [True, False]


def test_a_list_under_a_tab_needs_that_tab_selected():
    def tabbed(on):
        return listed(
            "Ann|1", "Ben|2", extra=[row(*(button(name, selected=name == on) for name in ("Recent", "More")))]
        )

    first = Recorded(
        "Ann is first under Recent", tabbed("Recent"), says("value", "first Ann & Ben @ Recent", arg="= Ann")
    )
    assert first.on(tabbed("Recent"), tabbed("More")) == [True, False]


def test_a_plain_number_may_gain_a_currency_and_nothing_else():
    owed = Recorded("Ben owes 20", listed("Ann|5.00", "Ben|20.00"), says("value", "20.00 @ Ben", arg="= 20"))
    assert owed.on(listed("Ben|20,00 €"), listed("Ben|20%"), listed("Ben|$20 off")) == [True, None, None]


def test_every_item_but_one():
    def tasks(**done):
        return page(scrolling(*(checkbox(name, on, id="task") for name, on in done.items()), scrollable=False))

    stated = says("state", "Call", arg="checked"), says("state", "others Call & Shop", arg="unchecked")
    alone = Recorded("only Call is ticked", tasks(Call=True, Shop=False), *stated)
    assert alone.on(tasks(Read=False, Call=True), tasks(Call=True, Shop=False, Read=True)) == [True, False]


def test_a_number_that_the_claim_gives_in_words_is_kept():
    one = Recorded(
        "one entry was stored", page(text("Stored 1 entries")), says("present", "Stored 1 entries", values=["1"])
    )
    assert one.on(page(text("Stored 2 entries"))) == [False]
