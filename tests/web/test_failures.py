"""Pages that break, scripts, and secrets."""

import json
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowtap.variables import Variables
from support.flows import failure, passed, plan, script


def test_a_page_that_does_not_load_fails_the_flow_unless_no_server_answered(web):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        for pages, steps, told in (
            ({}, "- sleep: 1", "404"),
            ("<p>Fine", "- Navigate: /?status=503", "503"),
            ("<p>Fine", f"- Navigate: {dead}", dead),
            (f'<a href="{dead}">Go</a>', "- aiTap: Go", dead),
        ):
            attempt = web.run(pages, steps)
            status = "unsure" if told == dead else "failed"
            assert (attempt.status, told in failure(attempt).message) == (status, True), steps
            assert (failure(attempt).blame == "app") == (status == "failed")


def test_a_crashed_page_fails_its_step_and_the_next_flow_runs(web):
    attempt = web.run("<p>Fine", "- sleep: 1")
    driver = web.driver
    session = driver._browser.call(driver._tabs.session())
    driver._browser.finish(session.send("Page.crash"), 1)
    (step,) = web.parse('aiAssert: there is no "Oops"')
    result = web.session.run(step)
    assert (attempt.status, result.status, result.failure.message) == ("passed", "failed", "the page crashed")
    passed(web.run())


def test_a_failure_has_the_console_and_the_failed_requests_without_secrets(web):
    handler = "console.error('bad ' + box.value); fetch('/api?key=' + encodeURIComponent(box.value)); missing()"
    page = f'<label>Box <input id=box></label><button onclick="{handler}">Send</button>'
    steps = '- aiInput: Box\n  value: ${API_TOKEN}\n- aiTap: Send\n- aiAssert: the page shows "Sent"'
    log = failure(web.run(page, steps, env={"API_TOKEN": "s3cr3t/&x"})).log
    assert all(part in log for part in ("console error: bad ${API_TOKEN}", "key=${API_TOKEN", "missing is not")), log
    assert ("s3cr3t" in log, ": 404" in log) == (False, True), log


def test_a_secret_reaches_the_site_and_nothing_else(web):
    echo = (
        "document.title = box.value; history.pushState(0, '', '/u/' + box.value + '?t=' + box.value); tell(box.value)"
    )
    extras = "<label><input type=checkbox> Keep s3cr3tx</label><select><option>A<option>s3cr3tx</select>"
    table = "<table><tr><th>s3cr3tx<th>B<tr><td>1<td>2</table>"
    page = f'<label>Box <input id=box></label><button onclick="{echo}">Send</button>{extras}{table}'
    steps = """
    - aiInput: Box
      value: ${API_TOKEN}
    - aiTap: Send
    - aiAct: have a look
    - javascript: "({seen: box.value})"
    - aiAssert: the page shows "Nothing"
    """
    options, model = "extraHTTPHeaders: {X-Key: '${API_TOKEN}'}", script(plan())
    attempt = web.run(page, steps, options=options, env={"API_TOKEN": "s3cr3tx"}, model=model)
    assert (web.told, web.site.headers[0]["X-Key"]) == (["s3cr3tx"], "s3cr3tx")
    files = [path.read_text(errors="replace") for path in web.folder.rglob("*.*")]
    assert "s3cr3tx" not in "".join([repr(attempt), *files, *(request.text for request in web.requests)])


@pytest.mark.parametrize(
    ("code", "value"),
    [("1 + 1", 2), ("Promise.resolve({a: [1]})", {"a": [1]}), ("const a = 'x'; a", "x"), ("undefined", None)],
)
def test_a_scripts_value_is_a_named_result(web, code, value):
    assert passed(web.run("<p>Fine", f"- javascript: {json.dumps(code)}\n  name: got")).output == {"got": value}


@pytest.mark.parametrize(("code", "status"), [("Promise.reject(new Error('no'))", "failed"), ("return 1", "unsure")])
def test_a_script_that_throws_never_passes(web, code, status):
    assert web.run("<p>Fine", f"- javascript: {code}").status == status


def test_a_variable_is_text_in_a_script_whatever_quotes_it_stands_in(web):
    value = "'\"`); tell(1); // \\ ${x}\n😀"
    code = "/* it's */ [${V}, '${V}', \"${V}\", `${V}`, ${N} + 1]"
    attempt = passed(web.run("<p>Fine", f"- javascript: {json.dumps(code)}", env={"V": value, "N": "41"}))
    assert (attempt.steps[-1].data, web.told) == ([value] * 4 + [42], [])


@given(st.text())
def test_no_value_brings_punctuation_into_a_script(value):
    filled = Variables({"V": value}).fill_script("'${V}'")
    assert not set(filled[1:-1]) & set("'\"`$();/\n")


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ('the URL contains "/orders/17"', "passed"),
        ('the URL contains "/orders/1"', "failed"),
        ('the URL is "/orders/17"', "passed"),
        ('the URL is "/orders"', "failed"),
    ],
)
def test_a_claim_about_the_address(web, claim, status):
    pages = {"/": "<p>Home", "/orders/17": "<p>Order"}
    assert web.run(pages, f"- Navigate: /orders/17\n- aiAssert: {claim}").status == status


def test_a_tap_that_removed_its_own_row_may_not_remove_others(web):
    def files(names, work="this.parentNode.remove()"):
        rows = (f'<li><span>{name}</span> <button onclick="{work}">Delete</button>' for name in names.split())
        return f"<h1>Files</h1><ul>{''.join(rows)}</ul>"

    passed(web.run(files("Report Budget Notes"), '- aiAction: tap "Delete" next to "Budget"'))
    passed(web.run(files("Budget Plans Notes Diary"), mode="replay"))
    broken = files("Report Budget Notes", "this.parentNode.nextSibling.remove(); this.parentNode.remove()")
    assert "removed only its own row" in failure(web.run(broken, mode="replay")).message


def test_a_change_in_a_row_that_looked_the_same_is_not_the_recorded_one(web):
    def people(changed):
        button = f"<button onclick=\"t.rows[{changed}].cells[1].textContent = 'Admin'\">Promote</button>"
        return f"<table id=t><tr><td>Ann<td>User<td>{button}<tr><td>Bob<td>User<td>{button}</table>"

    passed(web.run(people(1), '- aiAction: tap "Promote" next to "Bob"'))
    assert "another effect" in failure(web.run(people(0), mode="replay")).message


def test_a_server_that_stops_during_a_flow_is_not_the_apps_failure(web):
    web.site.pages["/"] = """<button onclick="fetch('/').then(() => show('Saved'), () => show('Oops'))">Save</button>"""
    passed(web.run(None, "- sleep: 1"))
    web.site.__exit__()
    results = [web.session.run(step) for step in web.parse('- aiTap: Save\n- aiAssert: the page shows "Saved"')]
    assert [each.status for each in results] == ["passed", "unsure"]
    assert f"no server answered at {web.site.url};" in results[1].failure.message
