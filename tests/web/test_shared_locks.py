"""A sub-flow that both a web flow and a phone's flow call."""

from flowtap.recording.lockfile import read_lock
from support.flows import flow_text, passed, pick, script


def test_each_platform_keeps_its_own_recording_of_a_step(web, bench):
    (web.folder / "part.yaml").write_text(flow_text("- aiTap: my basket").replace("android:", "inputs: {}"))
    page, call = """<button onclick="tell('cart'); show('Empty')">Cart</button>""", "- runFlow: part.yaml"
    passed(bench.run(call, model=script(pick("Cart"))))
    assert (web.run(page, call, mode="replay").status, web.told) == ("unsure", [])
    passed(web.run(model=script(pick("Cart"))))
    passed(web.run(mode="replay"))
    passed(bench.restart().run(call, mode="replay"))
    (entry,) = read_lock(web.folder / "part.lock").steps
    assert [each.device.split()[0] for each in entry.recordings] == ["en", "web:en"]
    assert (web.told, bench.phone.shop.screen) == (["cart"], "cart")
