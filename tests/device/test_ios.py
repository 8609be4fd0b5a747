import io
import os
import socket
import sys
from contextlib import closing

import pytest
import wda as stock
from PIL import Image

from flowtap.actions import ClearData, Grant, Install, Launch
from flowtap.device.ios.platform import IOS, IosSettings
from flowtap.errors import DeviceError, DeviceLost, FlowError
from flowtap.stop import Stop
from support.flows import failure, passed
from support.phones import PhoneBench
from support.wda import FakeWda

SHOP = "com.example.iShop"
SIGN_IN = "- launch: shop://account\n- {aiInput: Email, value: a@b.example}\n- {aiInput: Password, value: sesame}"
XCRUN = """#!{python}
import json, pathlib, sys
here = pathlib.Path(__file__).parent
with open(here / "calls", "a") as calls:
    print(*sys.argv[2:], file=calls)
if sys.argv[2] == "list":
    listed = [("A1", "iPhone 16", "Shutdown"), ("B2", "iPhone 16", "Booted"), ("C3", "iPad", "Booted")]
    print(json.dumps({{"devices": {{"iOS-18": [dict(zip(("udid", "name", "state"), each)) for each in listed]}}}}))
elif sys.argv[2] == "get_app_container":
    print(here / "B2/data/Containers/Data/Application/X" if "iShop" in sys.argv[4] else here)
"""


def connected(fake, **options):
    return closing(IOS().connect(fake.settings(**options), Stop()))


def test_the_stock_client_works_against_the_stand_in():
    with FakeWda() as fake:
        client = stock.Client(f"http://127.0.0.1:{fake.port}")
        assert client.status()["ready"]
        session = client.session()
        session.appium_settings({"snapshotMaxDepth": 62})
        assert tuple(session.window_size()) == (360, 800) and session.screenshot().size == (1080, 2400)
        session.open_url("shop://account")
        assert session.app_current()["bundleId"] == SHOP and 'placeholderValue="Email"' in session.source()
        session.tap(*(side // 3 for side in fake.phone.find("email").center))
        session.send_keys("ada")
        assert fake.phone.focused_field().text == "ada" and not session.alert.exists
        session.open_url("lab://permission")
        session.tap(*(side // 3 for side in fake.phone.find("Open camera").center))
        assert "Allow Lab" in session.alert.text and "Only this time" in session.alert.buttons()
        session.alert.click("Only this time")
        assert fake.phone.lab.granted
        session.app_terminate(SHOP)
        assert session.app_state(SHOP).value == 1
        session.app_launch(SHOP)
        assert session.app_state(SHOP).value == 4
        session.home()
        assert session.app_current()["bundleId"] == "com.apple.springboard"


@pytest.mark.parametrize("done_button", [False, True])
def test_hiding_the_keyboard_never_submits(tmp_path, done_button):
    with PhoneBench(tmp_path, "ios", done_button=done_button) as bench:
        passed(bench.run(SIGN_IN))
        assert (bench.phone.shop.user, bench.phone.keyboard_shown) == (None, not done_button)
        passed(bench.run("- aiKeyboardPress: Return"))
        assert bench.phone.shop.password == "sesame"


def test_an_older_version_and_a_cut_value_are_not_taken_for_a_failure(tmp_path):
    with PhoneBench(tmp_path, "ios", version="8.5.2") as bench:
        steps = "- launch: lab://typing\n- aiClearInput: Notes\n- {aiInput: Message, mode: typeOnly, value: hi}\n"
        passed(bench.run(steps + f"- {{aiInput: Card number, value: x}}\n- {{aiInput: Notes, value: {'long' * 200}}}"))
        assert [bench.phone.lab.fields[name].text for name in ("message", "notes")] == ["hi", "long" * 200]


def test_midscenes_steps_and_a_turned_screen(tmp_path):
    steps = """
        - runWdaRequest: {method: GET, endpoint: /wda/screen}
          name: screen
        - assertThat: screen.value.scale == 2
        - runWdaRequest: {method: POST, endpoint: /url, data: {url: "lab://${PAGE}"}}
        - aiPinch: {locate: Zoom 100%, direction: out}
        - IOSHomeButton:
        - runWdaRequest: {method: GET, endpoint: /no/such/route}
    """
    with PhoneBench(tmp_path, "ios") as bench:
        attempt = bench.run(steps, env={"PAGE": "gestures"})
        assert (failure(attempt).blame, attempt.steps[-1].status) == ("flow", "unsure")
        assert bench.phone.lab.gestures == ["pinch out"] and "launcher" in bench.phone.foreground
        passed(bench.run(f"- launch: {SHOP}\n- setDevice: {{orientation: landscape}}\n- aiTap: Cart"))
        assert (bench.phone.shop.screen, bench.phone.rotation) == ("cart", 0)
    with FakeWda() as fake, connected(fake) as driver:
        fake.phone.rotation = 1
        assert driver.read().size == (2400, 1080)
        assert Image.open(io.BytesIO(driver.screenshot())).tobytes() == fake.phone.screenshot().tobytes()


def test_a_session_of_the_users_stays_and_one_that_is_taken_is_not_taken_back():
    with FakeWda() as fake:
        fake.session, fake.phone.locked = "mine", True
        with connected(fake, session="mine") as driver:
            assert driver.read().package == SHOP and driver.now().date().isoformat() == "2027-03-09"
        assert (fake.session, fake.settings_now["snapshotMaxDepth"]) == ("mine", 50)
        with connected(fake) as driver:
            fake.session = "another"
            with pytest.raises(DeviceError, match="another client"):
                driver.read()
        assert fake.session == "another"


def test_a_closed_port_says_what_to_start():
    with socket.socket() as unopened:
        unopened.bind(("127.0.0.1", 0))
        with pytest.raises(DeviceLost, match="iproxy"):
            IOS().connect(IosSettings(host="127.0.0.1", port=unopened.getsockname()[1]), Stop())


def test_a_simulator_is_prepared_with_simctl_and_hardware_is_refused(tmp_path, monkeypatch):
    (tmp_path / "xcrun").write_text(XCRUN.format(python=f"{sys.executable} -S"))
    (tmp_path / "xcrun").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    container, app = tmp_path / "B2/data/Containers/Data/Application/X", tmp_path / "My Shop.app"
    for folder in (container / "Documents", app):
        folder.mkdir(parents=True)
    (container / "Documents/cart.db").touch()
    (container / ".metadata.plist").touch()
    with FakeWda(simulator=True) as fake, connected(fake) as driver:
        for action in (Launch(SHOP), Install(str(app)), Grant(SHOP, ("PHOTOS",)), ClearData(SHOP)):
            driver.manage(action)
        assert driver.take_incidents() == [] and fake.phone.pid("com.example.shop") is None
        with pytest.raises(DeviceError, match="no data folder"):
            driver.manage(ClearData("com.example.lab"))
    assert [path.name for path in container.rglob("*") if path.is_file()] == [".metadata.plist"] and app.is_dir()
    assert (tmp_path / "calls").read_text().splitlines()[1:3] == [
        f"install B2 {app}",
        f"privacy B2 grant photos {SHOP}",
    ]
    with FakeWda() as fake, connected(fake) as driver, pytest.raises(FlowError, match="needs a simulator"):
        driver.manage(ClearData(SHOP))
