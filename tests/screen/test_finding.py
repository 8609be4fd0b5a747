import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.screen.locators.binding import bound_to
from flowtap.screen.locators.target import Target
from support.screens import button, dialog, field, group, icon, row, screen, scrolling, switch, text


def recorded(shown, label, nth=0, values=()):
    element = [e for e in shown.elements if e.actionable and e.label.startswith(label)][nth]
    return msgspec.json.decode(msgspec.json.encode(shown.describe(element, values)), type=Target)


def form(control):
    return screen(text("Account"), field("Email", id="email"), control, button("Help"))


def shop(*products, price="$20"):
    rows = (row(text(name), text(price), button("Add", id="add"), clickable=True, id="card") for name in products)
    return screen(text("Shop"), scrolling(*rows))


def row_of(shown, element):
    return element and next(e for e in shown.elements if e.row is element.row).texts[0].text


@pytest.mark.parametrize(
    "changed",
    [
        button("Sign in", id="go", bounds=(700, 2200, 1080, 2400)),
        button("SIGN IN", id="c6"),
        button("Sign in", id="c6", bounds=(700, 2200, 1080, 2400)),
        button("Log in", id="go"),
        group(text("Sign in"), clickable=True),
        icon(id="go"),
    ],
)
def test_a_target_survives_harmless_changes(changed):
    later = form(changed)
    assert later.find(recorded(form(button("Sign in", id="go")), "Sign in")) is later.elements[2]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Add to cart", "Add to basket"),
        ("Checkout", "Proceed to checkout"),
        ("Cart (2)", "Cart (3)"),
        ("Pay $5", "Pay $9"),
        ("Save", "Done"),
        ("Template", "Templates"),
        ("确定", "确认"),
    ],
)
def test_a_reworded_label_is_found(old, new):
    assert form(button(new, id="main")).find(recorded(form(button(old, id="main")), old)).label == new


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Follow", "Unfollow"),
        ("Follow", "Following"),
        ("Log in", "Log out"),
        ("Turn on Wi-Fi", "Turn off Wi-Fi"),
        ("Enable", "Disable"),
        ("OK", "Cancel"),
        ("Allow", "Don't allow"),
        ("Add to cart", "Remove from cart"),
        ("Add to cart", "Sold out"),
        ("Delete message", "Delete all messages"),
        ("Item 12", "Item 13"),
        ("Pay Alice", "Pay Bob"),
        ("Ascending", "Descending"),
        ("Public", "Private"),
        ("Save draft", "Submit draft"),
        ("Cancel order", "Close order"),
        ("Reset theme", "Reset settings"),
        ("Phone 64 GB", "Phone 32 GB"),
        ("Plan A", "Plan S"),
        ("Offset 5", "Offset -5"),
        ("+", "-"),
        ("关注", "取消关注"),
        ("关注", "已关注"),
        ("确认", "取消"),
    ],
)
@pytest.mark.parametrize("id_says_so", [False, True])
def test_another_meaning_is_a_miss_though_all_else_agrees(old, new, id_says_so):
    id = old.split()[0].lower() + "_button" if id_says_so else "main"
    assert form(button(new, id=id)).find(recorded(form(button(old, id=id)), old)) is None
    assert form(button(old, id=id)).find(recorded(form(button(new, id=id)), new)) is None


def test_two_fitting_candidates_are_a_miss():
    target = recorded(form(button("Save", id="save")), "Save")
    assert form(group(button("Save", id="save"), button("Save", id="save"))).find(target) is None


def test_a_rows_control_follows_its_item_whatever_the_price():
    target = recorded(shop("Lamp", "Chair"), "Add")
    later = shop("Desk", "Chair", "Lamp", price="$25")
    assert row_of(later, later.find(target)) == "Lamp"


@pytest.mark.parametrize("label", ["Add", "Lamp"])
@pytest.mark.parametrize("others", [(), ("Chair",)])
@pytest.mark.parametrize("stand_in", ["Desk", "Lamp Pro", "Lamp 2"])
def test_another_item_in_its_place_is_a_miss(label, others, stand_in):
    later = shop(stand_in, *others)
    target = recorded(shop("Lamp", *others), label)
    assert later.find(target) is None
    assert not any(candidate.close for candidate in later.closest(target))


def test_twins_in_a_flat_layout_go_by_their_captions():
    def page(*names):
        return screen(text("People"), button("Invite"), *(part for n in names for part in (text(n), button("Follow"))))

    target = recorded(page("Ada", "Bo"), "Follow", 1)
    later = page("Bo", "Cy")
    assert later.find(target) is later.elements[3]
    assert page("Ada", "Cy").find(target) is None


def test_a_look_alike_does_not_stand_in_for_a_target_that_is_gone():
    both = screen(text("Edit"), button("Save"), button("Done"), button("Help"))
    assert screen(text("Edit"), button("Done"), button("Help")).find(recorded(both, "Save")) is None
    twins = screen(button("Edit", id="edit_name"), button("Edit", id="edit_phone"))
    assert screen(button("Edit", id="edit_phone")).find(recorded(twins, "Edit")) is None


def test_the_same_label_in_another_context_is_a_miss():
    asking = screen(over=[dialog(text("Sure?"), button("Delete", id="button1"))])
    assert screen(text("Note"), button("Delete", id="trash")).find(recorded(asking, "Delete")) is None
    assert (
        screen(text("Display"), switch("Dark")).find(recorded(screen(text("Home"), button("Display")), "Display"))
        is None
    )
    assert shop("Lamp").find(recorded(screen(text("Details"), button("Add")), "Add")) is None


def test_a_day_is_known_by_its_whole_date():
    def month(name):
        return screen(text("Pick"), row(*(button(day, description=f"{day} {name} 2031") for day in "123")))

    target = recorded(month("May"), "2")
    assert month("May").find(target).label == "2 2 May 2031"
    assert month("June").find(target) is None


def test_an_icon_with_no_label_needs_its_id_or_its_slot():
    before = screen(text("Note"), icon(id="share"), button("Close"))
    target = before.describe(before.elements[1])
    assert screen(icon(id="share")).find(target)
    assert screen(text("Note"), icon(id="a7"), button("Close")).find(target)
    assert screen(text("Note"), icon(id="delete"), button("Close")).find(target) is None
    assert screen(text("Mail"), icon(id="a7")).find(target) is None


def test_a_field_is_found_once_filled_and_where_its_hint_is_only_its_text():
    target = recorded(screen(text("Welcome"), field("Email"), field("Name")), "Email")
    assert screen(text("Welcome"), field("Email", "a@b.c"), field("Name")).find(target).value == "a@b.c"
    assert screen(text("Welcome"), field(value="Email"), field(value="Name")).find(target).value == "Email"


def filled(target, old, new):
    return msgspec.json.decode(msgspec.json.encode(target).replace(old.encode(), new.encode()), type=Target)


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["Lamp", "Lamp Pro", "Cart", "Basket", "Item 1", "Item 2", "7:00", "8:00", "耳机"]),
        min_size=2,
        unique=True,
    ),
    st.sampled_from(["Add", None]),
)
def test_a_target_filled_with_another_value_finds_that_row_or_none(names, label):
    first, other = names[:2]
    shown = shop(*names)
    target = filled(recorded(shown, label or first, values=[first]), first, other)
    assert row_of(shown, shown.find(target)) == other
    assert shop(*(name for name in names if name != other)).find(target) is None


def test_a_value_in_a_rows_second_text_names_the_row():
    mail = screen(scrolling(*(row(text(a), text(b), clickable=True) for a, b in [("Ada", "Rent"), ("Bo", "Trip")])))
    assert mail.find(filled(recorded(mail, "Ada", values=["Rent"]), "Rent", "Trip")).label == "Bo Trip"


def test_a_miss_names_the_closest_and_how_it_differs():
    [nearest, *_] = form(button("Unfollow", id="main")).closest(recorded(form(button("Follow", id="main")), "Follow"))
    assert str(nearest) == 'button "Unfollow": same id, but its label means something else'
    assert nearest.close


def test_an_element_of_another_reading_is_refused():
    with pytest.raises(ValueError, match="another reading"):
        shop("Lamp").describe(shop("Lamp").elements[0])


@pytest.mark.parametrize("label", ["Add", "Gift"])
def test_an_items_name_has_no_synonyms(label):
    assert shop("Gift basket", "Chair").find(recorded(shop("Gift bag", "Chair"), label)) is None


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (icon(id="btn_search"), icon("Search"), True),
        (icon("Search"), icon(id="searchIcon"), True),
        (icon(id="btn_search"), icon(id="searchIcon"), True),
        (icon(id="btn_search"), icon("Clear search"), False),
        (icon(id="btn_note"), icon(id="btn_edit_note"), False),
    ],
)
def test_an_icons_id_may_say_what_its_label_says(old, new, found):
    before, later = screen(text("Notes"), old), screen(text("Inbox"), new)
    assert (later.find(before.describe(before.elements[1])) is later.elements[1]) == found


@pytest.mark.parametrize(("step", "found"), [("add another city", True), ("tap Leeds", False), ("go on", False)])
def test_a_headers_label_is_data_where_the_step_names_only_its_purpose(step, found):
    then, now = (screen(button(city, id="city_picker"), text("Pollen today")) for city in ("Leeds", "Bergen"))
    assert (now.find(bound_to(step, then.describe(then.elements[0]))) is not None) is found


def test_a_link_that_names_its_row_does_not_depend_on_the_rows_other_cells():
    def issues(age):
        return screen(
            scrolling(*(row(text(age), button(title)) for title in ("Printer jams", "No network", "New desk")))
        )

    recorded = issues("just now")
    target = recorded.describe(recorded.locate('tap "No network"'))
    assert issues("a minute ago").find(target).label == "No network"
