"""What every platform's driver must do. It needs only the Settings app, so a real device can run it too:

FLOWTAP_TEST_SERIAL=ios:8100 pytest tests/device/test_contract.py -k real
"""

import io
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from PIL import Image

from flowtap.actions import Launch, Terminate
from flowtap.device.registry import PLATFORMS, split_device
from flowtap.driver import Press, Stroke
from flowtap.errors import FlowtapError, StepFailed
from flowtap.stop import Stop
from flowtap.virtual import Phone, VirtualDevice
from support.driver import settings_for
from support.hdc import FakeHdc
from support.programs import require_program
from support.wda import FakeWda
from support.web import Site

REAL, SERIAL = split_device(os.environ.get("FLOWTAP_TEST_SERIAL", ""))
ROW = re.compile(r"Network & internet|General|Display|通用|显示和亮度")  # on the first page of Settings
SEARCH = re.compile(r"search|搜索", re.IGNORECASE)
SMALL = {"size": (720, 1080), "density": 420}  # so that Settings has to scroll
PAGES = {
    "/": '<input placeholder="Search"><a href="/general">General</a><p style="margin-top: 2000px">About</p>',
    "/general": "<h1>Language</h1>",
}


def _settings(name, running, folder):
    platform, _, variant = name.partition("-")
    if platform.startswith("real"):
        return PLATFORMS[REAL or "android"].settings(serial=SERIAL)
    if platform == "android":
        virtual = running.enter_context(VirtualDevice(phone=Phone(**SMALL)))
        return settings_for(virtual, reader=variant)
    if platform == "ios":
        return running.enter_context(FakeWda(Phone(**SMALL))).settings()
    if platform == "harmony":
        return running.enter_context(FakeHdc(folder, Phone(**SMALL), uitest=variant)).settings()
    require_program("chromium")
    site = running.enter_context(Site())
    site.pages = PAGES
    return PLATFORMS["web"].settings(url=site.url)


@pytest.fixture(
    scope="module",
    params=[
        *("android-jar", "android-dump", "ios", "harmony-6.0.2.1", "harmony-5.0.1.0", "web"),
        pytest.param(
            f"real_{REAL or 'android'}", marks=pytest.mark.skipif(not SERIAL, reason="no real device is named")
        ),
    ],
)
def connected(request, tmp_path_factory):
    with ExitStack() as running:
        settings = _settings(request.param, running, tmp_path_factory.mktemp("device"))
        driver = running.enter_context(closing(PLATFORMS[settings.platform].connect(settings, Stop())))
        yield driver, getattr(settings, "url", None)


@pytest.fixture
def device(connected):
    """The driver, on the first page."""
    driver, url = connected
    if not url:
        driver.manage(Terminate("Settings"))
    package = driver.manage(Launch(url or "Settings"))
    assert url or _until(driver, _row).package == package
    yield driver
    assert driver.take_incidents() == []


def _until(driver, holds):
    """The first screen at rest for which this holds."""
    deadline, last = time.monotonic() + 20, None
    while time.monotonic() < deadline:
        screen = driver.read()
        if holds(screen) and last == screen.fingerprint:
            return screen
        last = screen.fingerprint
    pytest.fail(f"it never happened on:\n{screen.whole_view().text}")


def _row(screen):
    return next((each for each in screen.elements if each.actionable and ROW.match(each.label)), None)


def _search(screen):
    found = [each for each in screen.elements if each.actionable and SEARCH.search(f"{each.label} {each.id}")]
    return min(found, key=lambda each: each.role != "field", default=None)


def _focus_search(driver):
    for _ in range(2):  # the first may only open the page that has the field
        before = _until(driver, _search)
        driver.touch(Press(_search(before).point))
        if _until(driver, lambda now, was=before: now.fingerprint != was.fingerprint).focused_field:
            return
    pytest.fail("the search field never took the focus")


def test_the_picture_and_the_tree_agree_and_can_be_taken_at_once(device):
    with ThreadPoolExecutor() as pool:
        picture, other = pool.submit(device.screenshot), pool.submit(device.read)
        screen = device.read()
    assert Image.open(io.BytesIO(picture.result())).size == screen.size == other.result().size
    assert screen.keyboard is None and not screen.has_dialog


def test_it_describes_itself(device):
    info = device.info()
    assert info.serial and re.match(r"[a-z]{2,3}(-|$)", info.locale) and 120 <= info.density <= 720
    assert device.now().year >= 2024 and device.now().tzinfo is None


def test_a_tap_opens_a_page_and_back_leaves_it(device):
    first = _until(device, _row)
    target = first.describe(_row(first))
    device.touch(Press(_row(first).point))
    _until(device, lambda now: not now.blank and not now.is_at(first.place()))
    device.press("back")
    assert _until(device, lambda now: now.is_at(first.place())).find(target)


def test_a_scroll_moves_the_content_about_as_far_as_the_finger(device):
    first = _until(device, _row)
    (width, height), row = first.size, _row(first)
    device.touch(Stroke((width // 2, height * 2 // 3), (width // 2, height * 2 // 3 - height // 12), style="scroll"))
    moved = _until(device, lambda now: now.fingerprint != first.fingerprint).find(first.describe(row))
    assert height // 30 < row.bounds[3] - moved.bounds[3] < height // 6


def test_typing_replaces_appends_and_clears_whatever_the_text(device):
    _focus_search(device)
    for text, mode, held in [("it's $5", "replace", "it's $5"), (' `id` "%s', "append", "it's $5 `id` \"%s")]:
        assert device.type_text(text, mode)
        assert device.read().focused_field.value == held
    assert device.type_text("-n x;y", "replace")
    assert device.read().focused_field.value == "-n x;y"
    device.type_text("", "clear")
    assert device.type_text("a", "append")
    assert device.read().focused_field.value == "a"


def test_hiding_the_keyboard_neither_submits_nor_leaves(device):
    _focus_search(device)
    device.type_text("zq", "replace")
    for _ in range(2):
        device.hide_keyboard()
    screen = _until(device, lambda now: True)
    assert [each.value for each in screen.elements if each.role == "field"] == ["zq"]
    assert screen.keyboard is None or (device.platform == "iOS" and screen.focused_field)


def test_typing_with_no_field_is_never_a_success(device):
    if device.platform == "web":  # where a page may listen to keys
        assert device.type_text("lost", "replace") is False
    else:
        with pytest.raises(StepFailed, match="focus"):
            device.type_text("lost", "replace")


def test_what_cannot_be_opened_is_an_error(device):
    for app in ("no-such-scheme://x", "com.example.absent")[: 1 if device.platform == "web" else 2]:
        with pytest.raises(FlowtapError):
            device.manage(Launch(app))
