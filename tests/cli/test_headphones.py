"""The first example from end to end: worked out by a model, then replayed without one."""

import re
import shutil

import pytest

from flowtap.bundled import bundled
from flowtap.virtual import VirtualDevice
from support.flows import plan, script
from support.model_server import KEY, ModelServer
from support.real_adb import real_adb


@pytest.fixture(autouse=True)
def example(cli):
    cli.write("flowtap.yaml", "limits: {effectMs: 2000}")
    shutil.copy(bundled("flows/examples/headphones.yaml"), cli.folder)


def items_on_show(request):
    rows = re.findall(r'"(\w+ Headphones)"\n *\d+ "(.+)"\n *\d+ "\$([\d.]+)"', request)
    answer = [{"name": name, "price": float(price), "subTitle": subtitle} for name, subtitle, price in rows]
    return {"all": False, "how": "copied", "lines": [], "keep": [], "answer": answer}


def shopper():
    return script(
        plan(("open", None, "browser"), status="continue"),
        plan(("type", "web address", "shop.example"), ("key", None, "enter")),
        plan(("type", "Search products", "Headphones"), ("key", None, "enter")),
        items_on_show,
    )


def assert_searched(ran, shop):
    assert ran.code == 0, ran.output
    assert (shop.query, shop.scroll.offset) == ("Headphones", pytest.approx(800, abs=10))
    items = ran.flows["headphones.yaml"].attempts[0].output["headphones"]
    assert len(items) >= 4
    assert all(round(item["price"] * 100) == shop.products[item["name"]].cents for item in items)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_through_each_sdk_and_then_with_no_model(cli, provider):
    (device,) = cli.attach()
    with ModelServer(shopper()) as server:
        flags = f"--device one --model {provider}:test --base-url {server.url}"
        assert_searched(
            cli(f"run headphones.yaml {flags}", env={f"{provider.upper()}_API_KEY": KEY}), device.phone.shop
        )
    assert {request.wire for request in server.requests} == {provider}

    (device,) = cli.attach(data_seed=4)
    assert_searched(cli("run headphones.yaml --device one --mode replay"), device.phone.shop)


def test_through_a_real_adb_server(cli):
    cli.model(shopper())
    with VirtualDevice() as device, real_adb(device) as adb:
        ran = cli(f"run headphones.yaml --device {adb.serial}", env={"ANDROID_ADB_SERVER_PORT": str(adb.port)})
        assert_searched(ran, device.phone.shop)
