"""One flow on Android, iOS and HarmonyOS."""

import shlex
from contextlib import ExitStack

import pytest

import flowtap
from flowtap.recording.lockfile import read_lock
from flowtap.virtual import Phone
from support.authoring import playground
from support.flows import plan
from support.hdc import KEY, FakeHdc
from support.wda import FakeWda

ALL = "--platform android --platform ios --platform harmony"
APPS = {"android": "com.example.shop", "ios": "com.example.iShop", "harmony": "com.example.shop.hmos"}
FLOW = """
tasks:
  - name: buy
    flow:
      - launch: Shop
      - aiAct: have a look at the nicest thing
      - aiTap: '"Add to cart"'
      - aiKeyboardPress: Back
      - aiTap: Cart
      - aiAssert: the text "Aurora Headphones" is visible
"""


@pytest.fixture
def phones(cli):
    """Starts all three anew, and gives each one's phone."""

    def start(**options):
        running.close()
        wda = running.enter_context(FakeWda(Phone(**options)))
        hdc = running.enter_context(FakeHdc(cli.folder, Phone(**options)))
        own = {"android": "deviceId: one", "ios": f"wdaPort: {wda.port}", "harmony": f"hdcPath: {hdc.path}"}
        cli.project("".join(f"{key}: {{{own[key]}, appNameMapping: {{Shop: {APPS[key]}}}}}\n" for key in own))
        start.port = wda.port
        return {"android": cli.attach(**options)[0].phone, "ios": wda.phone, "harmony": hdc.phone}

    with ExitStack() as running:
        yield start


def test_one_flow_records_replays_and_catches_a_bug_on_all_three(cli, phones):
    cli.write("buy.yaml", FLOW)
    ids = [f"buy.yaml [{key}]" for key in APPS]
    model = cli.model(plan(("tap", "Aurora Headphones")))
    phones()
    assert cli("run buy.yaml --platform android").code == 0
    unrecorded = cli("run buy.yaml --mode replay --platform ios --platform harmony")
    assert unrecorded.statuses == dict.fromkeys(ids[1:], "unsure")

    phones()
    assert cli("run buy.yaml --mode record --platform ios --platform harmony").code == 0
    goal = next(entry for entry in read_lock(cli.folder / "buy.lock").steps if "nicest" in entry.step)
    assert sorted(each.device.split()[0] for each in goal.recordings) == ["en", "harmony:en", "ios:en"]

    healthy, calls = phones(), len(model.requests)
    ran = cli(f"run buy.yaml --mode replay {ALL} --concurrent 3")
    assert (ran.statuses, len(model.requests)) == (dict.fromkeys(ids, "passed"), calls), ran.output
    assert [phone.shop.cart for phone in healthy.values()] == [{"Aurora Headphones": 1}] * 3

    broken = phones(bugs=["wrong-item-added"])
    ran = cli(f"run buy.yaml --mode replay {ALL} --device android:one --device ios:{phones.port}")
    assert (ran.code, ran.statuses) == (1, dict.fromkeys(ids, "failed")), ran.output
    assert all(phone.shop.cart and "Aurora Headphones" not in phone.shop.cart for phone in broken.values())
    rerun = shlex.split(ran.flows[ids[1]].rerun)
    assert (
        rerun[2:7] == ["buy.yaml", "--platform", "ios", "--device", f"ios:{phones.port}"] and "android:one" not in rerun
    )


def test_sections_choose_the_platform_in_suites_and_shards(cli, phones):
    running = phones()
    cli.write("flows/both.yaml", "- aiTap: Cart", head="ios: {launch: Shop}\nharmony: {launch: Shop}")
    cli.write("flows/only.yaml", "- aiTap: Account", head="android:")
    ran = cli("run flows")
    assert ran.statuses == {"flows/both.yaml [ios]": "passed", "flows/only.yaml": "passed"}, ran.output
    assert [phone.shop.screen for phone in running.values()] == ["sign-in", "cart", "products"]
    ran = cli(f"run flows --platform harmony --device {KEY}")
    assert ran.statuses == {"flows/both.yaml [harmony]": "passed"} and "only.yaml:1:1: warning: left out" in ran.output
    assert cli("run flows/only.yaml --platform ios").code == 2
    ran = cli("run flows/both.yaml --device virtual")
    assert ran.code == 2 and "runs Android flows, and these are for iOS" in ran.output
    phones()
    shards = [cli(f"run flows {ALL} --shard {number}/2 --out out{number}").statuses for number in (1, 2)]
    assert sorted(map(len, shards)) == [1, 2] and cli("report out1 out2").code == 0


@pytest.mark.parametrize("platform", ["ios", "harmony"])
def test_doctor_screen_and_the_playground(cli, phones, platform):
    phone = phones()[platform]
    ran = cli(f"doctor --platform {platform}")
    assert ran.code == 0 and "ok    screenshots" in ran.output and "ok    apps" in ran.output, ran.output
    assert 'button "Aurora Headphones"' in cli(f"screen --platform {platform}").output
    with (cli.folder / "flowtap.yaml").open("a") as project:
        project.write(f"platform: {platform}\n")
    with playground(serial=None) as page:
        assert page.send("submit", text='tap "Cart"')[1] is None
        assert page.steps == [(f"launch: {APPS[platform]}", "passed"), ('aiAct: tap "Cart"', "passed")]
    assert phone.shop.screen == "cart"


@pytest.mark.parametrize(
    ("platform", "step", "error"),
    [
        ("ios", "AndroidBackButton:", 'on any phone use "aiKeyboardPress: Back"'),
        ("ios", "runHdcShell: date", "a step for HarmonyOS, and this flow runs on iOS"),
        ("ios", "aiKeyboardPress: ArrowLeft", "does not know the key"),
        ("ios", "CursorMove: {direction: left}", "no Left key"),
        ("ios", "{grant: com.example.app, permissions: CAMERA}", 'cannot grant "camera"'),
        ("ios", "setDevice: {network: off}", "cannot set network on iOS"),
        ("ios", "setCookies: a=b", "needs a browser"),
        ("harmony", "aiPinch: {direction: in}", "two fingers"),
        ("harmony", "{aiLongPress: Row, duration: 5000}", "1500 ms"),
        ("harmony", "openNotifications:", "cannot set notifications"),
        ("harmony", "runAdbShell: date", "a step for Android"),
        ("android", "runWdaRequest: {method: GET, endpoint: /status}", "a step for iOS"),
    ],
)
def test_what_a_platform_cannot_do_is_refused_at_load(cli, platform, step, error):
    cli.write("flow.yaml", f"- {step}", head=f"{platform}:")
    ran = cli("validate flow.yaml")
    assert ran.code == 2 and error in ran.output, ran.output


def test_a_flow_is_validated_for_each_of_its_sections(cli):
    cli.write("flow.yaml", "- aiPinch: {direction: in}", head="ios:\nharmony:")
    assert (cli("validate flow.yaml").code, cli("validate flow.yaml --platform ios").code) == (2, 0)


def test_an_agent_takes_its_platform_from_its_device(cli, phones):
    phone = phones()["ios"]
    with flowtap.Agent(device=f"ios:{phones.port}", lock="own.lock") as agent:
        assert agent.run_wda_request("POST", "/url", data={"url": "shop://cart"})["value"] is None
        assert phone.shop.screen == "cart"
        agent.home()
    assert "launcher" in phone.foreground
