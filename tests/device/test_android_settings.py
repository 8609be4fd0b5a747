"""What Android adds to the driver contract, shown on the Settings app alone so that a real device can run it too."""

import io
import os
import subprocess
import sys
import time
from contextlib import closing

import pytest
from PIL import Image

from flowtap.actions import Launch, Terminate
from flowtap.device.android.platform import Android, AndroidSettings
from flowtap.device.registry import split_device
from flowtap.driver import Press
from flowtap.errors import StepFailed
from flowtap.stop import Stop
from flowtap.virtual import VirtualDevice
from support.driver import READERS, connected, texts

SETTINGS = "com.android.settings"
PLATFORM, SERIAL = split_device(os.environ.get("FLOWTAP_TEST_SERIAL", ""))
needs_android = pytest.mark.skipif(
    not SERIAL or PLATFORM not in ("", "android"), reason="FLOWTAP_TEST_SERIAL names no real Android"
)

FLOW = """\
android:
tasks:
  - name: open a page and come back
    flow:
      - terminate: com.android.settings
      - launch: Settings
      - aiTap: '"Network & internet"'
      - aiAssert: the text "Airplane mode" is visible
      - AndroidBackButton:
      - aiTap: '"Network & internet"'
      - aiAssert: the text "Airplane mode" is visible
"""


@pytest.fixture(
    params=[
        *(pytest.param((api, reader), id=f"{api}-{reader}") for api in (30, 35) for reader in READERS),
        *(pytest.param((None, reader), id=f"real_android-{reader}", marks=needs_android) for reader in ("jar", "dump")),
    ]
)
def device(request):
    api, reader = request.param
    if api:
        with VirtualDevice(api, portal=reader == "portal") as virtual, connected(virtual, reader=reader) as device:
            yield _on_settings(device, reader)
    else:
        with closing(Android().connect(AndroidSettings(serial=SERIAL, reader=reader), Stop())) as device:
            yield _on_settings(device, reader)


def _on_settings(device, reader):
    assert device.info().reader == reader
    device.press("home")
    device.shell("am force-stop com.google.android.settings.intelligence", 10)  # owns the search page, if installed
    device.manage(Terminate(SETTINGS))
    assert device.manage(Launch("Settings")) == SETTINGS
    return device


def _node(device, fits):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        if found := [node for window in device.read().windows for node in window.walk() if fits(node)]:
            return found[0]
    pytest.fail(f"it never showed among {texts(device.read())}")


def _tap(device, fits):
    left, top, right, bottom = _node(device, fits).bounds
    device.touch(Press(((left + right) // 2, (top + bottom) // 2)))


def _is_search_bar(node):
    return node.id == "search_action_bar"  # its wording, and which rows fit under it, differ by version


def test_typing_replaces_appends_and_clears(device):
    _tap(device, _is_search_bar)
    hint = _node(device, lambda node: node.editable).text
    _tap(device, lambda node: node.editable)
    for text, mode, held in [
        ("it's $5", "replace", "it's $5"),
        (" 50%s", "append", "it's $5 50%s"),
        ("", "clear", hint),
    ]:
        device.type_text(text, mode)
        assert _node(device, lambda node: node.editable).text == held
    device.hide_keyboard()
    assert "mInputShown=true" not in device.shell("dumpsys input_method", 10)
    assert _node(device, lambda node: node.editable).text == hint


def test_it_describes_itself_and_its_screen(device):
    info = device.info()
    assert str(info.api_level) == device.shell("getprop ro.build.version.sdk", 10).strip()
    assert f"density: {info.density}" in device.shell("wm density", 10)
    assert info.locale.startswith("en")
    image = Image.open(io.BytesIO(device.screenshot()))
    assert f"{image.width}x{image.height}" in device.shell("wm size", 10)
    assert device.read().size == image.size


def test_failures_that_exit_with_zero_are_failures(device):
    for app in (f"{SETTINGS}/.NoSuchActivity", "com.example.absent", "no-such-scheme://x"):
        with pytest.raises(StepFailed, match=r"does not exist|not installed|unable to resolve"):
            device.manage(Launch(app))
    with pytest.raises(StepFailed, match="no/such/file"):
        device.shell("cat /no/such/file; true", 10)


@pytest.mark.parametrize("serial", ["virtual", pytest.param(SERIAL, id="real_android", marks=needs_android)])
def test_a_flow_runs_on_settings(tmp_path, serial):
    (tmp_path / "settings.yaml").write_text(FLOW)
    command = [sys.executable, "-c", "from flowtap.cli import main; main()", "run", "settings.yaml", "--device", serial]
    assert subprocess.run(command, cwd=tmp_path, timeout=300, check=False).returncode == 0
