"""Plain wordings for the device's state, and those that stay with the app."""

import pytest

from flowtap.actions import Background, DeviceAction, Foreground, SetDevice
from flowtap.planning.rules import actions_for
from flowtap.virtual.apps.lab.trouble import Secure
from support.flows import failure


@pytest.mark.parametrize(
    ("sentences", "state"),
    [
        (["rotate to landscape", "Rotate the phone to landscape mode.", "旋转到横屏"], ("orientation", "landscape")),
        (["rotate back to portrait", "把手机切换到竖屏"], ("orientation", "portrait")),
        (["go offline", "turn off the network", "take the device offline", "断网"], ("network", "off")),
        (["go back online", "turn the network back on", "恢复网络"], ("network", "on")),
        (["switch the device to dark mode", "turn on system dark mode"], ("darkMode", "on")),
        (["pull down the notification shade", "打开通知栏"], ("notifications", "open")),
    ],
)
def test_a_wording_sets_a_state(sentences, state):
    assert {actions_for(sentence) for sentence in sentences} == {(SetDevice((state,)),)}


def test_the_app_goes_to_the_background_and_back():
    sentence = "send the app to the background for 2 seconds"
    assert actions_for(sentence) == (Background(2000),)
    assert actions_for("send the app to the background and bring it back") == (Background(), Foreground())


@pytest.mark.parametrize(
    "sentence", ["turn on dark mode", "open notifications", 'tap "Go offline"', "rotate the photo"]
)
def test_what_may_be_the_apps_own_is_left_to_it(sentence):
    assert not any(isinstance(action, DeviceAction) for action in actions_for(sentence) or ())


def test_a_control_of_the_same_name_keeps_the_network_on(bench, monkeypatch):
    monkeypatch.setattr(Secure, "content", lambda page: [page.choice("Go offline")])
    attempt = bench.run("- launch: lab://secure\n- aiAct: go offline")
    assert "may mean the device, or the control" in failure(attempt).message
    assert not any("airplane" in command for command in bench.virtual.commands)
