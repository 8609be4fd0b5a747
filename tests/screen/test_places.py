from itertools import permutations

from support.screens import button, dialog, field, group, icon, node, row, screen, scrolling, text


def listing(title, *items, sort=("Sort", "sort"), package="com.example.app"):
    rows = (row(text(item, id="name"), clickable=True, id="card") for item in items)
    return screen(text(title), button(sort[0], id=sort[1]), scrolling(*rows, id="items"), package=package)


def product(name):
    return screen(
        text(name),
        text("$5", id="price"),
        icon("Share", id="share"),
        button("Buy", id="buy", bounds=(0, 2200, 1080, 2400)),
    )


def tabbed(selected):
    tabs = (group(text(name), clickable=True, selected=name == selected) for name in ("New", "Saved"))
    return screen(text("Feed"), row(*tabs))


def long_page(*lines):
    return screen(icon("Back"), node("ScrollView", group(*map(text, lines)), scrollable=True))


def asking(question):
    return screen(over=[dialog(text(question), button("No", id="button2"), button("Yes", id="button1"))])


def test_data_scrolling_and_restyling_leave_it_the_same_place():
    place = listing("Inbox (2)", "Lamp", "Chair").place()
    assert listing("Inbox (3)", "Desk", "Sofa", "Rug").is_at(place)
    assert listing("Inbox").is_at(place)
    assert screen(text("Inbox"), text("No mail", id="empty_view"), button("Write")).is_at(place)
    assert listing("Inbox", "Lamp", sort=("Order by", "sort")).is_at(place)
    assert listing("Inbox", "Lamp", sort=("Sort", "a1")).is_at(place)


def test_a_page_whose_heading_scrolls_away_is_one_place():
    assert long_page("Law", "Refunds", "Contact").is_at(long_page("Terms", "Use", "Law").place())


def test_a_page_titled_by_its_subject_is_one_place():
    assert product("Chair").is_at(product("Lamp").place())


def test_other_screens_are_other_places():
    screens = [
        listing("Inbox", "Lamp"),
        listing("Archive", "Lamp"),
        listing("Inbox", "Lamp", package="com.example.other"),
        screen(text("Inbox"), field("To", id="to"), button("Send", id="send")),
        screen(icon("Navigate up"), text("Account"), field("Password", id="secret"), button("Sign in", id="enter")),
        screen(icon("Navigate up"), text("My account"), text("Password"), button("Sign out", id="leave")),
        product("Lamp"),
        tabbed("New"),
        tabbed("Saved"),
        asking("Delete it?"),
        asking("Discard changes?"),
        screen(icon("Back"), button("Camera")),
        screen(icon("Back"), button("Gallery")),
        long_page("Terms", "Use", "Law"),
        long_page("Privacy", "Cookies", "Rights"),
        screen(),
    ]
    assert all(shown.is_at(shown.place()) for shown in screens)
    assert [(a.place(), b.place()) for a, b in permutations(screens, 2) if b.is_at(a.place())] == []


def test_a_dialog_may_become_a_part_of_its_screen():
    form = text("Import album"), field("Address", id="url"), button("Fetch")
    recorded = screen(over=[dialog(*form)]).place()
    assert [screen(text("Albums"), *parts).has_inline(recorded) for parts in (form, form[:1])] == [True, False]


def test_a_web_views_title_is_the_text_that_leads_the_pages_own():
    shown = screen(node("android.webkit.WebView", text("WELCOME,"), text("Groups"), text="Groups | Admin"))
    assert shown.title.label == "Groups"
