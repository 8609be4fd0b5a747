from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.actions import Launch
from flowtap.device.harmony.platform import Harmony
from flowtap.driver import Press, Stroke
from flowtap.errors import DeviceError, StepFailed
from flowtap.stop import Stop
from support.flows import failure, passed
from support.hdc import FakeHdc
from support.phones import PhoneBench


@pytest.fixture
def fake(tmp_path):
    with FakeHdc(tmp_path) as fake:
        yield fake


@pytest.fixture
def driver(fake):
    with closing(Harmony().connect(fake.settings(), Stop())) as driver:
        yield driver


def test_any_address_reaches_the_device_as_it_is(fake, driver):
    opened = []
    fake.phone.open_url = lambda url: opened.append(url) or True

    @settings(max_examples=25)
    @given(st.text("'\"`$\\;&|<>(){}*?~#! \n\té中", min_size=1))
    def check(text):
        driver.manage(Launch(f"shop://{text}."))
        assert opened.pop() == f"shop://{text}."

    check()


def test_a_sleeping_display_is_woken_at_first_and_never_trusted_later(fake):
    fake.phone.awake, fake.phone.locked = False, True
    with closing(Harmony().connect(fake.settings(), Stop())) as driver:
        assert driver.read().package == "com.example.shop.hmos"
        fake.phone.awake, sent = False, len(fake.inputs)
        for attempt in (driver.read, driver.screenshot, lambda: driver.touch(Press((50, 50)))):
            with pytest.raises(DeviceError, match="display has gone off"):
                attempt()
        fake.phone.awake = fake.phone.locked = True
        with pytest.raises(DeviceError, match="locked"):
            driver.manage(Launch("Settings"))
    assert len(fake.inputs) == sent


def test_failures_that_exit_with_zero_are_failures(fake, driver):
    with pytest.raises(StepFailed, match="10104001"):
        driver.manage(Launch("com.example.lab/NoSuchAbility"))
    with pytest.raises(DeviceError, match="off the display"):
        driver.touch(Press((5000, 50)))
    fake.refuses_input = True
    with pytest.raises(DeviceError, match="Failed to inject"):
        driver.press("back")


def test_a_swipe_takes_a_speed_and_no_coordinate_is_zero(fake, driver):
    for duration_ms in (500, 1, 60_000):
        driver.touch(Stroke((0, 1300), (0, 300), duration_ms))
    assert fake.inputs == [["swipe", "1", "1300", "1", "300", speed] for speed in ("2000", "40000", "200")]


def test_uitest_calls_take_turns_and_leave_no_file(fake, driver):
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(each) for each in (driver.read, driver.screenshot, lambda: driver.press("a")) * 4]
    assert not any(call.exception() for call in calls)
    assert (fake.overlaps, fake.files.names_in("/data/local/tmp")) == (0, [])


def test_a_long_text_is_not_pasted(fake, driver):
    fake.phone.open_url("lab://typing")
    fake.phone.tap(*fake.phone.find("message").center)
    assert driver.type_text("word " * 90 + ".", "replace")
    assert (fake.phone.lab.fields["message"].text, fake.phone.clipboard) == ("word " * 90 + ".", "")


def test_midscenes_steps(tmp_path):
    (tmp_path / "com.example.new.hap").write_bytes(b"PK")
    steps = """
        - runHdcShell: echo ${TEXT}
          name: said
        - assertThat: said == TEXT
        - install: com.example.new.hap
        - clearData: shop
        - launch: Settings
        - aiTap: Display
        - HarmonyBackButton:
        - aiAssert: the text "About phone" is visible
        - HarmonyHomeButton:
        - runHdcShell: cat /no/such/file
    """
    with PhoneBench(tmp_path, "harmony") as bench:
        bench.phone.shop.cart["Vista Watch"] = 1
        attempt = bench.run(steps, env={"TEXT": "a; reboot 'b'"})
        assert (attempt.status, attempt.steps[-1].status) == ("failed", "failed"), failure(attempt)
        assert "com.example.new" in bench.phone.packages and not bench.phone.shop.cart
        assert "launcher" in bench.phone.foreground
        passed(bench.run("- launch: lab://failures"))
        assert failure(bench.run("- aiTap: Hang")).message == "com.example.lab stopped responding"
