import asyncio
import io
import json
import shlex
import socket
import threading
from urllib.parse import urlsplit

import aiohttp
import pytest
from PIL import Image

from flowtap.authoring.playground.offers import suggestions_for
from flowtap.screen.pixels import BlockHashes
from flowtap.virtual import Fault
from support.authoring import Playground, directs, playground, until
from support.cli import read_until
from support.flows import plan, script

LAUNCHED = ("launch: com.example.shop", "passed")
OPEN_CART = json.dumps({"do": "submit", "text": 'tap "Cart"'})


@pytest.fixture
def device(cli):
    return cli.attach()[0]


@pytest.fixture
def page(device):
    with playground() as page:
        yield page


def frames(page, *changes):
    """The first frame, and one after each change. No other may come in the second that follows."""

    async def watch():
        async with aiohttp.ClientSession() as client, client.ws_connect(page.url + "live") as live:

            async def next_frame():
                return await anext(each.data async for each in live if isinstance(each.data, bytes))

            seen = [await next_frame()]
            for change in changes:
                change()
                seen.append(await next_frame())
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(next_frame(), 1)
            return seen

    return asyncio.run(asyncio.wait_for(watch(), 60))


def test_plain_steps_build_a_flow_with_no_model(cli, page):
    page.send("submit", text='tap "Cart"')
    page.send("submit", text='"Your cart is empty" is visible')
    assert page.send("save", file="flows/cart.yaml") == (200, None)
    assert [text.partition(":")[0] for text, _ in page.steps] == ["launch", "aiAct", "aiAssert"]
    cli.attach()
    assert cli("run flows/cart.yaml --mode replay").code == 0


def test_an_opened_flow_brings_its_recordings_and_keeps_them(cli, device, monkeypatch):
    cli.write("old.yaml", "- aiAct: see my purchases")
    cli.model(script(plan(("tap", '"Cart"'))))
    assert cli("run old.yaml").code == 0
    monkeypatch.delenv("FLOWTAP_MODEL")
    phone = cli.attach()[0].phone
    with playground() as page:
        page.send("open", file="old.yaml")
        page.send("rerun")
        page.send("save", file="new.yaml")
    assert phone.shop.screen == "cart"
    assert (cli.folder / "new.lock").read_text() == (cli.folder / "old.lock").read_text()


def test_a_step_that_did_not_pass_is_never_saved(cli, page):
    page.send("submit", text='"Nowhere" is visible')
    status, error = page.send("save", file="a.yaml")
    assert (status, "step 2 did not pass" in error, (cli.folder / "a.yaml").exists()) == (400, True, False)


def test_an_impossible_request_ends_with_its_reason(cli, device):
    cli.model([directs(status="impossible", thought="The shop sells no cars.")])
    with playground() as page:
        page.send("submit", text="buy me a car")
        assert (page.controller.activity.status, page.steps) == ("failed", [])
        assert "sells no cars" in page.controller.activity.message


def test_stop_does_not_wait_for_the_model_and_the_next_step_runs(cli, device):
    released = threading.Event()
    server = cli.model(lambda _: released.wait(60) and directs(("action", 'tap "Account"')))
    with playground() as page:
        page.send("submit", text="buy something nice", wait=False)
        until(lambda: server.requests)
        assert "still running" in page.send("drop", wait=False)[1]
        page.send("stop")
        assert page.controller.activity.status == "interrupted"
        released.set()
        page.send("submit", text='tap "Cart"')
        assert page.steps == [LAUNCHED, ('aiAct: tap "Cart"', "passed")]


def test_a_lost_device_loses_no_steps_and_is_used_again_when_it_returns(device, page):
    page.send("submit", text='tap "Cart"')
    device.faults.hold(Fault.GONE)
    page.send("submit", text="go back")
    assert [status for _, status in page.steps] == ["passed", "passed", "unsure"]
    device.faults.clear(Fault.GONE)
    page.send("rerun", id=page.controller.draft.steps[-1].id)
    assert [status for _, status in page.steps] == ["passed"] * 3
    assert device.phone.shop.screen != "cart"


def test_frames_are_sent_only_when_they_change(device, page):
    first, second = frames(page, lambda: device.phone.open_url("shop://cart"))
    assert BlockHashes.of(first).changed_region(BlockHashes.of(second))


def test_a_secret_is_in_no_frame_and_no_element(cli, device, monkeypatch):
    monkeypatch.setenv("PROMO_TOKEN", "Pebble Speaker")
    cli.project("variables: {PROMO_TOKEN: {secret: true}}")
    left, top, right, bottom = device.phone.find("Pebble Speaker").bounds
    with playground() as page:
        (frame,) = frames(page)
        assert "Pebble" not in page.controller.draft.session.driver.read().whole_view().text
    inside = Image.open(io.BytesIO(frame)).convert("L").crop((left + 8, top + 8, right - 8, bottom - 8))
    darkest, lightest = inside.getextrema()
    assert lightest - darkest < 40


@pytest.mark.parametrize("link", ["shop://products", "shop://account"])
def test_every_offered_step_is_understood_by_rules(cli, device, page, link):
    device.phone.open_url(link)
    screen = page.controller.draft.session.screen()
    elements = [each for each in screen.whole_view().elements if each.texts][:9]
    for element in elements:
        offer = next((each for each in suggestions_for(screen, element) if not each.recorded), None)
        if offer is None:
            continue
        (cli.folder / "tree.xml").write_text(screen.to_xml())
        ran = cli("screen --tree tree.xml " + shlex.quote(offer.with_text("x").step))
        assert ran.code == 0, ran.output
        assert offer.verb != "Tap" or f"touching {element.point}" in ran.output


def test_it_listens_on_loopback_only_and_prints_unsaved_steps_when_it_ends(cli, device):
    process = cli.start("playground")
    url = read_until(process, "http://").split()[-1]
    assert urlsplit(url).hostname == "127.0.0.1"
    with socket.socket() as other:  # it could not have the port if the playground held it on every address
        other.bind(("127.0.0.2", urlsplit(url).port))
    Playground(url, None).send("submit", text='tap "Cart"', wait=False)
    until(lambda: device.phone.shop.screen == "cart")
    process.terminate()
    assert 'aiAct: tap "Cart"' in process.communicate(timeout=30)[0]


def test_only_its_own_page_is_answered(device, page):
    port, upgrade = urlsplit(page.url).port, {"Connection": "Upgrade", "Upgrade": "websocket"}
    assert page.fetch("")[0] == page.fetch("", headers={"Host": f"localhost:{port}"})[0] == 200
    for path in ("/", "/command", "/wrong/", "/wrong/live", "/%C3%A9/", "/wrong/base.css"):
        assert page.fetch(path)[0] == 403
    assert page.fetch("/wrong/command", OPEN_CART)[0] == 403
    foreign = [{"Origin": origin} for origin in ("https://site.example", "null", f"http://127.0.0.1:{port + 1}")]
    for headers in [*foreign, {"Host": f"site.example:{port}"}]:
        assert page.fetch("command", OPEN_CART, headers)[0] == 403
        assert page.fetch("live", headers=headers | upgrade)[0] == page.fetch("", headers=headers)[0] == 403
    assert page.fetch("..%2Fserver.py")[0] == 404
    assert (page.steps, device.phone.taps) == ([], [])


def test_only_flows_inside_the_project_are_read_or_written(cli, page, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "theirs.yaml").write_text(theirs := cli.write("mine.yaml", "- sleep: 1").read_text())
    (cli.folder / "linked").symlink_to(outside)
    (cli.folder / "link.yaml").symlink_to(outside / "theirs.yaml")
    (cli.folder / "trap.lock").symlink_to(outside / "theirs.yaml")
    (cli.folder / "compose.yaml").write_text("password: hunter2")
    (cli.folder / "poetry.lock").write_text("theirs")
    page.send("submit", text='tap "Cart"')
    names = [f"../{outside.name}/theirs.yaml", str(outside / "new.yaml"), "linked/new.yaml", "link.yaml", "trap.yaml"]
    names += ["flowtap.yaml", ".env", "compose.yaml", ".github/workflows/x.yml", "a\0.yaml", "x" * 300 + ".yaml"]
    for name in [*names, "poetry.yaml"]:
        for status, error in (page.send("save", file=name, overwrite=True), page.send("open", file=name)):
            assert (status, "hunter2" in error) == (400, False), name
    for step in ("runFlow: mine.yaml", "install: app.apk", "aiAssert: {prompt: x, images: [{name: a, url: a.png}]}"):
        assert page.send("submit", text=step)[0] == 400
    assert [path.read_text() for path in outside.iterdir()] == [theirs]
    assert page.send("save", file="mine.yaml")[0] == 409
    assert (cli.folder / "mine.yaml").read_text() == theirs


def test_a_malformed_command_is_refused(page):
    for body in ("", "[]", '{"do": "shell"}', '{"do": "drop", "id": 0}', b'{"do": "submit", "text": "\xff"}'):
        assert page.fetch("command", body)[0] == 400
    assert page.fetch("command", "x" * 100_000)[0] == 413
    assert 'did you mean "aiAssert"' in page.send("submit", text="aiAsert: x")[1]
    assert page.send("submit", text="  ")[0] == 400
