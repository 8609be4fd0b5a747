import pytest

from flowtap.driver import Press, Spread, Stroke
from flowtap.errors import DeviceError
from flowtap.virtual import Fault
from flowtap.virtual.automation.jar_methods import JarMethods
from support.driver import READERS, centre, in_lab, tap

everywhere = pytest.mark.parametrize(("api", "reader"), [(api, reader) for api in (30, 35) for reader in READERS])
jar_and_shell = pytest.mark.parametrize("reader", ["jar", "dump"])


@everywhere
def test_one_finger_gestures_are_told_apart(api, reader):
    with in_lab("gestures", api, reader) as (virtual, device):
        x, y = centre(virtual, "swipe")
        tap(virtual, device, "hold")
        device.touch(Press(centre(virtual, "hold"), hold_ms=600))
        device.touch(Stroke((x + 300, y), (x - 300, y)))
        assert virtual.phone.lab.gestures == ["tap", "long press", "swipe left"]

        virtual.phone.open_url("lab://drag-and-drop")
        device.touch(Stroke(centre(virtual, "Banana"), centre(virtual, "basket"), style="drag"))
        assert virtual.phone.lab.dropped == {"Banana": "Basket"}


@pytest.mark.parametrize(("api", "reader"), [(30, "jar"), (35, "jar"), (35, "dump")])
def test_a_double_tap_is_one_gesture(api, reader):
    def felt():
        with in_lab("gestures", api, reader) as (virtual, device):
            device.touch(Press(centre(virtual, "double_tap"), double=True))
            return virtual.phone.lab.gestures

    # A busy machine can part the two taps by more than Android allows. A driver that is too slow always does.
    assert ["double tap"] in (felt() for _ in range(10))


def test_a_pinch_zooms_by_the_ratio_of_its_gaps():
    with in_lab("gestures") as (virtual, device):
        device.touch(Spread(centre(virtual, "photo"), 200, 600, 300))
        device.touch(Spread(centre(virtual, "photo"), 400, 200, 300))
        assert virtual.phone.lab.zoom == pytest.approx(1.5)


@pytest.mark.parametrize("gesture", [Press((500, 500), double=True), Spread((500, 500), 100, 300, 300)])
def test_what_input_cannot_do_is_refused(gesture):
    with in_lab("gestures", 30, "dump") as (virtual, device):
        with pytest.raises(DeviceError, match="needs the uiautomator2 jar"):
            device.touch(gesture)
        assert virtual.phone.taps == []


@pytest.mark.parametrize(("reader", "farthest"), [("jar", 900), ("dump", 1150)])
def test_a_scroll_goes_about_as_far_as_the_finger(reader, farthest):
    with in_lab("endless-list", reader=reader) as (virtual, device):
        before = centre(virtual, "Row 12")[1]
        device.touch(Stroke((540, 1900), (540, 1000), style="scroll"))
        assert 800 <= before - centre(virtual, "Row 12")[1] <= farthest


@jar_and_shell
def test_a_tap_whose_answer_is_lost_is_not_sent_again(reader):
    with in_lab("slow-payment", reader=reader) as (virtual, device):
        virtual.faults.inject(Fault.DROP_AFTER_TAP)
        with pytest.raises(DeviceError, match="not sent again"):
            tap(virtual, device, "Pay")
        assert virtual.phone.lab.pressed == ["Pay"]
        assert device.read().package == "com.example.lab"


@jar_and_shell
def test_blocked_input_names_the_option_that_allows_it(reader):
    with in_lab("slow-payment", reader=reader) as (virtual, device):
        virtual.faults.hold(Fault.BLOCKED_INPUT)
        with pytest.raises(DeviceError, match="Security settings"):
            tap(virtual, device, "Pay")


def test_a_jar_with_no_two_finger_path_still_pinches(monkeypatch):
    monkeypatch.delattr(JarMethods, "gesture")
    with in_lab("gestures") as (virtual, device):
        for gaps in [(200, 600), (600, 200)]:
            device.touch(Spread(centre(virtual, "photo"), *gaps, 300))
        assert virtual.phone.lab.gestures == ["pinch out", "pinch in"]


def test_input_that_the_jar_does_not_confirm_is_judged_by_the_screen(monkeypatch):
    monkeypatch.setattr("flowtap.device.android.inputs._EFFECT_S", 0.1)
    with in_lab("receipt") as (virtual, device):
        virtual.phone.shop.show_promotion()
        virtual.phone.launch("com.example.shop")
        virtual.faults.hold(Fault.UNCONFIRMED_INPUT)
        for close in (lambda: device.press("back"), lambda: tap(virtual, device, "Cart")):
            device.read()
            close()
        assert virtual.phone.shop.screen == "cart"
        device.read()
        with pytest.raises(DeviceError, match="the screen stayed as it was"):
            device.touch(Press((5, 5)))
        assert len(virtual.phone.taps) == 2
