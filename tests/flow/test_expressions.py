import re
from datetime import date, datetime

import pyotp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowtap.errors import FlowError
from flowtap.expressions import Sources, names_in
from flowtap.project import load_flow, load_project
from flowtap.text.dates import read_date, written
from flowtap.variables import Variables
from flowtap.virtual import Phone
from support.flows import flow_text, passed

VALUES = {"n": "4", "days": "2", "code": "007", "price": "$1,299.50", "due": "2027-01-31", "label": "3 items"}
VALUES |= {"result": 1, "order": {"items": [{"cost": "$10"}, {"cost": 9.5}]}, "FLAG": "true"}
WORDS = "n due order today ( ) [ ] . , ' - * ~ | == in not if else 1 days len"


def variables(**more):
    return Variables({**VALUES, **more}, sources=Sources(lambda: datetime(2027, 3, 9, 9, 30)))


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("today + days(days)", "2027-03-11"),
        ("due + months(1)", "2027-02-28"),
        ("today - due", "37"),
        ("now + hours(1)", "2027-03-09T10:30:00"),
        ("next_weekday(today, 'Tuesday').day", "16"),
        ("format(month_end(today), 'EEE d MMMM y', 'de')", "Mi. 31 März 2027"),
        ("today.strftime('%d/%m') ~ ' {}: ' ~ n", "09/03 {}: 4"),
        ("date('Arrives 30 Dec.', 'd MMM')", "2026-12-30"),
        ("price * 2 + n + result", "2604"),
        ("0.1 + 0.2 == 0.3 and '10' > '9' and code != '7' and n == 4 and FLAG == true", "true"),
        ("sum(column(order.items, 'cost')) | money('USD')", "$19.50"),
        ("max(column(order.items, 'cost'))", "$10"),
        ("round(2.5) + number(label) + (order.items | length)", "8"),
        ("missing.part | default('none') | upper", "NONE"),
        ("code[1:] if 4 in [n] else 0", "07"),
    ],
)
def test_values(source, text):
    assert variables().fill(f"<${{= {source}}}>") == f"<{text}>"


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("label != 3", "cannot be compared"),
        ("missing != 3", "'missing' is undefined"),
        ("order.total != 3", "no part called total"),
        ("[missing]", "undefined"),
        ("today + 1", "days"),
        ("n / 0", "zero"),
        ("label * 9999999999", "does not work"),
        ("9 ** 9 ** 9", "too large"),
        ("label.center(9999999999)", "no part"),
        ("label.__class__", "no part"),
        ("fake.text(9999999999)", "up to 200"),
        ("fake.add_provider(1)", "no provider"),
        ("dyas(3)", "did you mean days"),
        ("n = 4", "=="),
        ("(" * 400 + ")" * 400, "deeply"),
    ],
)
def test_refusals(source, why):
    with pytest.raises(FlowError, match=why):
        variables().evaluate(source)


@given(st.lists(st.sampled_from(WORDS.split())))
def test_any_text_gives_a_value_or_a_flow_error(words):
    try:
        assert isinstance(variables().fill("${= " + " ".join(words) + "}"), str)
    except FlowError as error:
        assert "`" in str(error)


@given(
    st.dates(date(2000, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["short", "medium", "long", "full", "dd.MM.yy", "EEE, MMM d y"]),
    st.sampled_from(["en", "de", "zh", "es", "ru", "ja"]),
)
def test_a_written_date_reads_back(day, pattern, locale):
    assert read_date(f"due: {written(day, pattern, locale)}!", pattern, locale, day) == day


def test_names_and_types():
    assert names_in("a.b + days(c) + (d | default(1))") == {"a": True, "c": True, "d": False}
    data = variables().data({"a": "${= n * 2}", "b": ["${order.items.1}", "n: ${n}"]})
    assert data == {"a": 8, "b": [{"cost": 9.5}, "n: 4"]}


def test_what_is_made_from_a_secret_is_one():
    key = "JBSWY3DPEHPK3PXP" * 2
    known = variables(OTP_SECRET=key, user={"name": "Ada", "password": "hunter-22"})
    before = pyotp.TOTP(key).now()
    code, part = known.fill("${= totp(OTP_SECRET)}"), known.fill("${= user.password[2:]}")
    assert not re.search(r"\d{6}", code) and known.secrets.reveal(code) in (before, pyotp.TOTP(key).now())
    assert "nter" not in part and known.secrets.reveal(part) == "nter-22"
    assert known.fill("${= user.name} ${= user.password == 'hunter-22'}") == "Ada true"
    with pytest.raises(FlowError) as error:
        known.evaluate("user.password[3:] * 2")
    assert "ter-22" not in str(error.value)


def test_a_syntax_error_is_found_at_load(tmp_path):
    (path := tmp_path / "flow.yaml").write_text(flow_text("- aiTap: row ${= 1 +}"))
    with pytest.raises(FlowError, match=r"flow.yaml:5:\d+: `1 \+` is not a valid expression"):
        load_flow(path, load_project(folder=tmp_path, environment={}))


def test_a_flow_has_the_devices_date_and_values_that_its_seed_repeats(bench):
    bench.restart(Phone(today=date(2031, 12, 31)))
    flow = """
        - runAdbShell: echo ${= today + days(1)} $(date +%F)
        - runAdbShell: echo ${= fake.email()}
        - runAdbShell: echo ${= fake.email()}
    """
    first = passed(bench.run(flow))
    dates, one, other = (step.data.strip() for step in first.steps)
    assert dates == "2032-01-01 2031-12-31" and one != other and one in first.steps[1].title
    seed = int(re.search(r"--seed (\d+)", first.notes[0])[1])
    assert bench.run(seed=seed).output == first.output != bench.run(seed=seed + 1).output
