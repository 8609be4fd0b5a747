"""Web flows through the command line: options, projects, suites and the example."""

import http.client
import json
import shutil
from contextlib import closing

import pytest

from flowtap.bundled import bundled
from flowtap.device.web.server import FolderServer
from support.authoring import directs
from support.cli import PASSES
from support.flows import script
from support.programs import require_program

COUNTS = (
    "<p>Hello<script>localStorage.visits = Number(localStorage.visits ?? 0) + 1; tell(+localStorage.visits)</script>"
)
HELLO = '- aiAssert: the page shows "Hello"'


@pytest.fixture
def head(site):
    require_program("chromium")
    site.pages["/"] = COUNTS
    return f"web: {{url: {site.url}}}"


@pytest.mark.parametrize(
    ("head", "steps", "told"),
    [
        ("web: {viewportWidth: 800}", HELLO, 'flow.yaml:1:1: a web flow needs "url"'),
        ("target: {bridgeMode: currentTab}", HELLO, "Chrome extension"),
        ("web: {url: x}\npage: {url: x}", HELLO, "one platform"),
        ("web: {url: x}\nandroid: {}", HELLO, "one platform"),
        ("browser: {url: x, forceSameTabNavigation: true}", HELLO, "is for page mode"),
        ("page: {url: x, autoFollowNewPage: true}", HELLO, "is for browser mode"),
        ("web: {url: x}", "- launch: shop", 'use "Navigate"'),
        ("web: {url: x}", "- runAdbShell: ls", "cannot run on the web"),
        ("web: {url: x}", "- aiKeyboardPress: Control+Nope", "does not know the key"),
        ("android: {}", "- Reload:", "needs a browser"),
        ("android: {}", "- aiTap: Upload\n  fileChooserAccept: a.txt", "needs a browser"),
    ],
)
def test_what_cannot_run_is_refused_at_load(cli, head, steps, told):
    cli.write("flow.yaml", steps, head=head)
    ran = cli("validate flow.yaml")
    assert (ran.code, told in ran.output) == (2, True), ran.output


def test_a_sub_flow_runs_on_its_callers_platform(cli):
    cli.write("menu.yaml", "- aiHover: Menu", head="inputs: {}")
    cli.write("web.yaml", "- runFlow: menu.yaml", head="web: {url: x}")
    assert cli("validate .").code == 0
    cli.write("phone.yaml", "- runFlow: menu.yaml")
    assert "needs a mouse" in cli("validate .").output


def test_the_example_replays_from_any_folder(cli):
    require_program("chromium")
    shutil.copytree(bundled("flows/examples/web"), cli.folder / "web")
    assert cli("run web --mode replay").code == 0
    page = cli.folder / "web" / "site" / "index.html"
    page.write_text(page.read_text().replace("apron.checked", "false"))
    assert cli("run web --mode replay").code == 1


@pytest.mark.parametrize(("shared", "visits"), [("false", [1, 1]), ("true", [1, 2])])
def test_each_flow_has_a_fresh_context_unless_the_batch_shares_one(cli, site, head, shared, visits):
    for name in "ab":
        cli.write(f"{name}.yaml", HELLO, head="tags: []")
    cli.write("batch.yaml", f"files: [a.yaml, b.yaml]\nconcurrent: 2\nshareBrowserContext: {shared}\n{head}")
    ran = cli("run --config batch.yaml")
    browsers = {flow.attempts[0].device.serial for flow in ran.flows.values()}
    assert (ran.code, site.told, browsers <= {"browser", "browser 2"}) == (0, visits, True)


def test_one_suite_runs_both_platforms_each_with_its_own_hooks(cli, site, head):
    cli.project("android: {}\nweb: {}\nbeforeEach: [{javascript: tell('hook')}]")
    cli.write("a.yaml", HELLO, head=head)
    cli.write("b.yaml", PASSES)
    assert (cli("run a.yaml b.yaml --device virtual").code, site.told) == (0, [1, "hook"])
    cli.project("beforeEach: [{javascript: tell('hook')}]")
    assert "give this file both sections" in cli("run b.yaml --device virtual").output


def test_screen_and_doctor_work_on_a_page(cli, site, head):
    assert '1 "Hello"' in cli(f"screen --web.url {site.url}").output
    assert "Chromium" in cli(f"doctor --web.url {site.url}").output


def test_cookies_the_window_and_the_user_agent_are_set(cli, site, head):
    cookie = {"name": "id", "value": "7", "domain": "127.0.0.1", "size": 3, "session": True, "expires": -1}
    (cli.folder / "cookies.json").write_text(json.dumps([cookie]), encoding="utf-8-sig")
    options = "cookie: cookies.json, viewportWidth: '500', userAgent: Robot, "
    cli.write("a.yaml", "- javascript: tell([document.cookie, innerWidth])", head=head.replace("{", "{" + options))
    assert (cli("run a.yaml").code, site.told[-1], site.headers[0]["User-Agent"]) == (0, ["id=7", 500], "Robot")


def test_a_missing_extra_or_browser_comes_with_its_fix(cli, monkeypatch):
    cli.write("a.yaml", HELLO, head="web: {url: 'http://127.0.0.1:9'}")
    monkeypatch.setattr("shutil.which", lambda name: None)
    ran = cli("run a.yaml")
    assert (ran.code, "playwright install chromium" in ran.output) == (3, True)
    monkeypatch.setattr("flowtap.device.web.platform.find_spec", lambda name: None)
    assert "flowtap[web]" in cli("run a.yaml").output


def test_serve_gives_out_nothing_but_its_folders_own_files(tmp_path):
    site = tmp_path / "site"
    (site / "empty").mkdir(parents=True)
    for file in (site / "index.html", site / ".env", tmp_path / "outside"):
        file.write_text("content")
    (site / "link").symlink_to(tmp_path / "outside")

    def status(path, **headers):
        with closing(http.client.HTTPConnection(*server.server_address)) as client:
            client.request("GET", path, headers=headers)
            return client.getresponse().status

    with closing(FolderServer(site)) as server:
        assert (server.server_address[0], status("/"), status("/index.html?a=1")) == ("127.0.0.1", 200, 200)
        refused = ["/../outside", "/%2e%2e/outside", "/link", "/.env", "/empty/", "/" + "a" * 5000, "/%00"]
        assert {*map(status, refused), status("/", Host="site.example")} == {404}


def test_do_works_a_request_out_on_a_page_and_saves_a_flow_that_replays(cli, site, head):
    site.pages["/more"] = "<button onclick=\"tell('saved'); show('Done')\">Save</button>"
    acts, checks = directs(("launch", "/more"), ("action", 'tap "Save"')), ("check", '"Done" is visible')
    server = cli.model(script(acts, directs(checks, status="done")))
    assert cli(f"do 'save it' --web.url {site.url} --save flow.yaml").code == 0
    assert '"Hello"' in server.requests[0].text
    assert (cli("run flow.yaml --mode replay").code, site.told) == (0, [1, "saved"] * 2)


def test_a_new_web_project_opens_its_page(cli, site, head, monkeypatch):
    assert cli("init app --web.url localhost:8000").code == 2
    assert (cli(f"init --web.url {site.url}").code, cli("validate flows").code) == (0, 0)  # beside a project file
    (empty := cli.folder / "new").mkdir()
    monkeypatch.chdir(empty)
    next_command = cli(f"init --web.url {site.url}").output.rpartition("Next: flowtap ")[2]
    assert (cli(next_command).code, site.told) == (0, [1])
