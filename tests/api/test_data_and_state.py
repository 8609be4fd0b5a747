"""Requests, variables, blocks and the device's state from Python."""

import pytest

import flowtap
from support.api_server import ApiServer


def test_the_steps_for_data_and_state_work_as_in_a_flow(cli):
    (device,) = cli.attach()
    (cli.folder / "note.txt").write_text("hello")
    fails_at_the_end = pytest.raises(flowtap.StepFailed, match="made is 2")
    with ApiServer() as api, fails_at_the_end, flowtap.Agent(lock="a.lock") as agent:
        api.routes["/users/a%2Fb"] = [(201, {"token": "abcdef-123456", "orders": 2})]
        reply = agent.http(api.url + "/users/${who}", who="a/b", json={"age": "${age}"}, age=30, status=201)
        assert (reply["json"]["token"], api.received[0].body) == ("abcdef-123456", b'{"age": 30}')
        assert agent.set(twice="${= 2 * 2}") == {"twice": 4}
        agent.repeat([{"aiTap": {"id": "quick_add", "index": 0}}], for_each="${rows}", as_="row", rows=[1, 2])
        agent.ai_tap({"text": "Skip"}, when='"Skip" is visible')
        agent.set_device(network="off", dark_mode=True, location={"latitude": 1, "longitude": 2})
        agent.push_file("note.txt")
        agent.background(1)
        agent.open_notifications()
        now = device.phone.conditions
        assert (now.online, now.night_mode, now.location, now.shade_open) == (False, "yes", (1, 2), True)
        agent.assert_that("twice == 2 * made", made=sum(device.phone.shop.cart.values()))
        agent.assert_that("made == 3", made=reply["json"]["orders"])
    assert (now.online, now.night_mode, now.location, now.shade_open) == (True, "no", None, False)
    assert device.android.files.read("/sdcard/Download/note.txt") == b"hello"
