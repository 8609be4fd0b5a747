import pytest

from flowtap.device.fields import fields_of, find_again, holds
from support.screens import field, screen, text


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("abc", "abc"),
        ("", ""),
        ("Name", "Name"),
        ("4111111111111111", "4111 1111 1111 1111"),
        ("4111 1111", "41111111"),
        ("555-123-4567", "(555) 123-4567"),
        ("1225", "12/25"),
        ("1234.50", "$1,234.50"),
        ("de89 3704", "DE89 3704"),
        ("hi 🙂", "hi .."),
        ("two\nlines", "two lines"),
    ],
)
def test_a_field_may_format_what_it_is_given(typed, seen):
    assert holds(field("Name", seen), typed)


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("abc", ""),
        ("", "left"),
        ("abc", "abc."),
        ("abc", "xabc"),
        ("a b", "ab"),
        ("12345", "1245"),
        ("12345", "12354"),
        ("12345", "123455"),
        ("1.10", "110"),
        ("-5", "5"),
        ("5", "-5"),
        ("004217", "4217"),
        ("50%s", "50 "),
        ("Señor", "Senor"),
    ],
)
def test_a_lost_or_added_character_is_not_formatting(typed, seen):
    assert not holds(field("Name", seen), typed)


@pytest.mark.parametrize(
    ("seen", "right"),
    [("••••••••", True), ("•••••••2", True), ("•••••••", False), ("", False), ("Passcode", False)],
)
def test_a_password_is_judged_by_its_length(seen, right):
    assert holds(field("Password", seen, password=True), "hunter22") is right


def test_a_password_that_android_hides_altogether_is_taken_on_trust():
    assert holds(field(password=True), "hunter22")


def test_a_field_is_found_again_after_the_focus_moved_on():
    before = screen(field("Month", focused=True), field("Year"))
    after = screen(field("Month", "12"), field("Year", focused=True))
    assert find_again(fields_of(before)[0], before, after).text == "12"


def test_a_field_is_found_again_after_the_form_scrolled():
    before = screen(field(value="Ada"), field(focused=True))
    after = screen(field(value="Lovelace", focused=True), field())
    assert find_again(fields_of(before)[1], before, after).text == "Lovelace"


def test_a_field_on_the_next_screen_is_not_mistaken_for_it():
    before = screen(field("Code", id="code", focused=True))
    after = screen(text("Welcome"), field("Search", id="search", focused=True))
    assert find_again(fields_of(before)[0], before, after) is None
