"""Which text is taken for a secret, and which stays."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.driver import Node, Screen
from flowtap.engine.secret_screens import ScreenRedactor
from flowtap.redaction import KnownSecrets, Secrets
from support.secrets import ECHOES, basic_auth

FILLERS = st.text(" -_.\"'\\/&<>%+#$!{};éßİ你😀", max_size=3) | st.sampled_from(["%41", "&amp;", "\\n", "\\u0041"])
MARKED = st.tuples(FILLERS, FILLERS, FILLERS).map(lambda fill: "{}Qz7{}xW4{}".format(*fill))


@settings(max_examples=400)
@given(MARKED, st.sampled_from(sorted(ECHOES)), st.sampled_from(["", "Got ", "密码", "a\\n", "100% "]))
def test_any_echo_is_hidden_without_loss_and_the_text_around_it_stays(secret, echo, before):
    secrets, text = Secrets(known={"PIN": secret}), f"{before}{ECHOES[echo](secret)} and the rest"
    hidden = secrets.redact(text)
    assert not any(mark in hidden.lower() for mark in ("qz", "xw", "&#122;"))
    assert hidden.startswith(before.rstrip()) and hidden.endswith("and the rest")
    assert secrets.redact(hidden) == hidden
    assert secrets.reveal(hidden) == text or secret != secret.strip()


@pytest.mark.parametrize(
    ("secret", "text", "hidden"),
    [
        ("4111 1111 1111 1111", "Card 4111111111111111.", "Card ${PIN|regrouped}."),
        ("4111111111111111", "4111 1111 1111 1111", "${PIN}"),
        ("7391", "PIN7391, or 7.3.9.1", "PIN${PIN}, or ${PIN|regrouped}"),
        ("7391", "７３９１ ٧٣٩١", "${PIN|regrouped} ${PIN|regrouped_2}"),
        ("73918", "Code 073918", "Code 0${PIN}"),
        ("739", "7 3 9", "${PIN|regrouped}"),
        ("sesame", "SESAME", "${pin}"),
        ("café-noir", "cafe\u0301 noir", "${PIN|regrouped}"),
        ("correct horse battery", "Got correct hor…", "Got ${PIN|cut}…"),
        ("first-line-of-the-key\nsecond-line-of-the-key", "I app: second-line-of-the-key", "I app: ${PIN|cut}"),
        ("p'ss w0rd", "echo 'p'\"'\"'ss w0rd'", "echo '${PIN|regrouped}'"),
    ],
)
def test_spellings(secret, text, hidden):
    assert Secrets(known={"PIN": secret}).redact(text) == hidden


@pytest.mark.parametrize("user", ["a", "an", "ann"])
def test_a_password_inside_base64_is_hidden(user):
    header = basic_auth(user, "hunter2-hunter3")
    assert header[16:-4] not in Secrets(known={"PIN": "hunter2-hunter3"}).redact(header)


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        ("1234", "$12.34, 12,34 € at 12:34, order 912345"),
        ("admin", "Site administration"),
        ("p@ssword", "Password"),
        ("Password!", "Password"),
        ("12", "1.2, 1 2, 112 or A12"),
        ("4111111111111111", "ending in 1111"),
        ("Welcome-back-2024", "Welcome back"),
        ("password", "value: ${password}"),
    ],
)
def test_other_text_stays(secret, text):
    assert Secrets(known={"PIN": secret}).redact(text) == text


def test_a_word_that_another_flow_typed_leaves_the_apps_sentences_alone():
    shared = KnownSecrets()
    Secrets(known={"password": "wrong"}, shared=shared)
    assert Secrets(shared=shared).redact("Wrong size: wrong") == "Wrong size: ${password}"


def test_only_the_exact_value_is_turned_back_into_its_variable():
    assert Secrets(known={"PIN": "password"}).as_variables("type password in Password") == "type ${PIN} in Password"


def texts_left(secret, *rows, **flags):
    nodes = [
        Node((100 * x, 100 * y, 100 * x + 90, 100 * y + 90), text=text, **flags)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
    ]
    screen = Screen([Node((0, 0, 1000, 2000), package="app", children=tuple(nodes))])
    redacted = ScreenRedactor(Secrets(known={"PIN": secret})).redacted(screen)
    return [node.text for node in redacted.windows[0].children if "${" not in node.text]


@pytest.mark.parametrize("flags", [{}, {"editable": True, "clickable": True}, {"clickable": True}])
@pytest.mark.parametrize(
    ("secret", "rows"),
    [
        ("739184", [["Code", *"739184", "Resend"]]),
        ("739184", [["Code"], [*"739"], [*"184"], ["Resend"]]),
        ("1111", [["Code", *"1111", "Resend"]]),
        ("739", [["Code", *"739", "Resend"]]),
        ("ab12cd34", [["Code", "AB12", "-", "CD34", "Resend"]]),
        ("apple river stone", [["Code"], ["Apple"], ["River"], ["Stone"], ["Resend"]]),
    ],
)
def test_a_secret_in_adjacent_boxes_is_hidden(secret, rows, flags):
    assert texts_left(secret, *rows, **flags) == ["Code", "Resend"]


@pytest.mark.parametrize(
    ("secret", "rows", "flags"),
    [
        ("123456", ["123", "456", "789", "0"], {}),
        ("4561", ["789", "456", "123", "0"], {"clickable": True}),
        ("1234", ["1234"], {"clickable": True}),
        ("1213", [["11", "12", "13", "14"]], {}),
        ("1234", [["Row 12", "34 left"]], {}),
        ("7391", [["73"], [], [], [], [], ["91"]], {}),
    ],
)
def test_keypads_pagers_calendars_and_distant_texts_stay(secret, rows, flags):
    assert texts_left(secret, *rows, **flags) == [text for row in rows for text in row]


def test_a_pin_above_a_keypad_is_hidden_and_the_keypad_is_not():
    assert texts_left("1234", "1234", ["Forgot"], "123", "456", "789", "0") == ["Forgot", *"1234567890"]
