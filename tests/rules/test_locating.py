import pytest

from flowtap.screen.locators.by_text import matching, named
from flowtap.text.phrases import quoted_label
from support.screens import button, dialog, field, icon, row, screen, scrolling, switch, text

SHOP = screen(
    row(icon("Navigate up", id="up"), text("Sign in", id="title"), icon("Cart, 2 items", id="cart")),
    row(field("Search products", id="query"), icon("Search", id="go"), icon(id="btn_filter")),
    scrolling(
        row(text("Desk lamp", id="lamp"), button("Add", id="add_lamp")),
        row(text("Rug"), button("Add", id="add_rug")),
        row(text("Gift wrap"), switch(id="wrap")),
    ),
    row(text("Coupon"), field(id="f2")),
    button("Sign in", id="sign_in"),
    button("Delete account", id="delete"),
    button("New tab", id="new_tab"),
    button("立即 支付", id="pay"),
    button("Help", id="help", bounds=(0, 2200, 300, 2300)),
)


@pytest.mark.parametrize(
    ("description", "id"),
    [
        ('"Sign in"', "sign_in"),
        ("the sign in button", "sign_in"),
        ("the Cart button", "cart"),
        ("the search icon", "go"),
        ("the search box", "query"),
        ("the back arrow", "up"),
        ("the filter icon", "btn_filter"),
        ("the element with id lamp", "lamp"),
        ("New tab", "new_tab"),
        ('"Desk lamp"', "lamp"),
        ('"Add" next to "Rug"', "add_rug"),
        ("the Add button in the Desk lamp row", "add_lamp"),
        ('the second "Add" button', "add_rug"),
        ("the switch for Gift wrap", "wrap"),
        ("the Gift wrap toggle", "wrap"),
        ("the coupon field", "f2"),
        ('"Help" at the bottom left', "help"),
        ("点击「立即支付」按钮", "pay"),
        ("左下角的「Help」", "help"),
        ('"Add"', None),
        ('the third "Add" button', None),
        ('"Add" next to "Sofa"', None),
        ('"Delete"', None),
        ("the Delete button", None),
        ("the red Help button", None),
        ('"Help" at the top', None),
        ("the text field", None),
        ("the link to Desk lamp", None),
        ("", None),
    ],
)
def test_a_description_names_exactly_one_element(description, id):
    found = named(SHOP, description)
    assert (found and found.id) == id


def test_a_search_control_may_say_what_it_searches():
    assert named(screen(button("Search settings"), button("Research")), "the search icon").label == "Search settings"


def test_typing_looks_only_at_fields():
    assert named(SHOP, "search", editable=True).id == "query"
    assert named(SHOP, '"Help"', editable=True) is None


def test_a_value_is_only_ever_a_name():
    assert named(SHOP, "the ${x} button", fill=lambda t: t.replace("${x}", "Help")).id == "help"
    assert named(SHOP, "${x}", fill=lambda t: t.replace("${x}", 'the second "Add" button')) is None


def test_showing_allows_several_fits_and_part_of_a_text():
    assert matching(SHOP, "the Add button")
    assert matching(SHOP, '"lamp"')
    assert not matching(SHOP, '"Sofa"')


@pytest.mark.parametrize(
    ("description", "label"),
    [
        ('the "Cart" button', "Cart"),
        ("点击『购物车』", "购物车"),
        ("the Cart button", None),
        ('the "search" icon', None),
        ('the link to "Maps"', None),
        ('the button below "Cart"', None),
    ],
)
def test_quoted_label(description, label):
    assert quoted_label(description) == label


@pytest.mark.parametrize(
    ("instruction", "id"),
    [
        ("Open the help section.", "help"),
        ("Enter 20 as the coupon.", "f2"),
        ("Delete your account.", "delete"),
        ("Delete the lamp.", None),
        ("Do not delete your account.", None),
        ("Scroll down.", None),
    ],
)
def test_locate(instruction, id):
    found = SHOP.locate(instruction)
    assert (found and found.id) == id


def test_locate_finds_the_button_for_an_errand():
    assert screen(text("Note"), button("Save"), button("Share")).locate("Save the note.").label == "Save"
    asking = screen(text("Notes"), over=[dialog(text("Delete it?"), button("No"), button("Yes"))])
    assert asking.locate("Confirm the deletion.").label == "Yes"


@pytest.mark.parametrize(
    "instruction", ["Select the mode.", "Select the photo.", "Select the first photo.", "Select Rug."]
)
def test_loose_words_that_fit_only_a_look_alike_go_to_the_model(instruction):
    page = screen(
        row(button("Photos", selected=True), button("Albums")),
        row(text("Mode:"), button("Automatic")),
        scrolling(*(row(icon("Select"), text(name), text("$5"), clickable=True) for name in ("Rug", "Photo frame"))),
    )
    assert page.locate(instruction) is None


def test_a_percentage_is_not_an_amount():
    assert screen(field("Tip")).locate("Enter 10 as the tip percentage.") is None
    assert screen(field("Tip"), field("Tip %")).locate("Enter 10 as the tip percentage.").label == "Tip %"


@pytest.mark.parametrize(("label", "found"), [("Delete", True), ("Keep it", False), ("Cancel", False)])
def test_confirming_takes_the_positive_button_only_if_it_goes_ahead(label, found):
    asking = screen(text("Notes"), over=[dialog(text("Sure?"), button(label, id="button1"))])
    assert bool(asking.locate("Confirm the deletion of the note.")) == found
