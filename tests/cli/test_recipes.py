"""The examples in flows/examples/recipes replay with no model, judged by their apps' own state."""

import runpy
import shutil
import threading
from http.server import ThreadingHTTPServer

import pytest

from flowtap.bundled import bundled
from support.programs import require_program


@pytest.fixture(autouse=True)
def recipes(cli):
    shutil.copytree(bundled("flows/examples/recipes"), cli.folder / "recipes")


def test_the_offline_check_and_the_loop_replay_on_other_data(cli):
    (device,) = cli.attach(data_seed=11)
    ran = cli("run recipes --mode replay")
    assert (ran.code, len(ran.statuses), device.phone.conditions.online) == (0, 2, True), ran.output
    turns = [step for step in ran.flows["recipes/each-result.yaml"].attempts[0].steps if step.kind == "repeat"]
    assert len(turns) == len(device.phone.shop.results) > 1


def test_the_sign_up_uses_a_new_address_and_the_code_that_was_sent_to_it(cli):
    require_program("chromium")
    site = runpy.run_path("recipes/sign_up_server.py")
    with ThreadingHTTPServer(("127.0.0.1", 0), site["SignUp"]) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        address = {"SIGN_UP_SERVER": f"http://127.0.0.1:{server.server_port}"}
        ran = cli("run recipes/sign-up.yaml recipes/sign-up.yaml --mode replay --limits.effectMs 5000", env=address)
        server.shutdown()
    assert (ran.code, len(set(site["members"]))) == (0, 2), ran.output
