"""A recording serves only the inputs and the step that it was made for, and a lock file keeps no more than it needs."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from flowtap.device.web.server import FolderServer
from flowtap.recording.keys import align, without_guesses
from flowtap.recording.lockfile import read_lock
from flowtap.virtual.ui import kit
from support.apps import phone_with
from support.flows import failure, passed, plan, script


def menu(*rows):
    def build(app):
        items = [kit.list_item(*row, on_tap=lambda row=row: app.picks.append(" ".join(row))) for row in rows]
        return [kit.toolbar("Menu", None), kit.text(f"{len(app.picks)} picked"), kit.recycler(app.scroll, items)]

    return phone_with(build, picks=[])


def plans():
    return menu(("Basic",), ("Premium",))


def taps(*labels):
    return script(*(plan(("tap", label), depends="nothing") for label in labels))


def test_a_recording_depends_on_the_context(bench):
    step = "- aiAction: pick the plan that the user wants"
    passed(bench.restart(plans()).run(step, model=taps("Basic"), context="She wants Basic"))
    for context in ("She wants Premium", ""):
        assert "another aiActContext" in failure(bench.restart(plans()).run(mode="replay", context=context)).message
    passed(bench.restart(plans()).run(model=taps("Basic"), context="She wants the least"))
    assert len(read_lock(bench.lock).steps[0].recordings) == 1
    passed(bench.restart(plans()).run(mode="replay", context="She wants Basic"))


def test_a_recording_depends_on_what_its_image_shows(bench):
    step = "- aiAction: pick the plan in the picture\n  images: [{name: plan, url: plan.png}]"
    Image.new("RGB", (9, 9), "red").save(bench.folder / "plan.png")
    passed(bench.restart(plans()).run(step, model=taps("Basic")))
    passed(bench.restart(plans()).run(mode="replay"))
    Image.new("RGB", (9, 9), "blue").save(bench.folder / "plan.png")
    assert "another reference image" in failure(bench.restart(plans()).run(mode="replay")).message


def test_a_row_must_say_all_that_the_step_names_it_by(bench):
    others = ("Springfield Gardens", "New York"), ("Salem", "Town in Oregon")
    bench.restart(menu(("Springfield", "Town in Oregon"), *others))
    passed(bench.run("- aiAction: choose Springfield, Oregon", model=taps("Oregon")))
    assert bench.restart(menu(("Springfield", "Town in Texas"), *others)).run(mode="replay").status == "unsure"
    assert bench.phone.own.picks == []


def test_the_second_of_two_like_steps_keeps_its_own_recording(bench):
    def flow(*tasks):
        return "tasks:\n" + "".join(f"- name: {task}\n  flow: [aiAction: pick what comes now]\n" for task in tasks)

    passed(bench.restart(plans()).run(flow("one", "two"), model=taps("Basic", "Premium"), reuse=False))
    for tasks, picks in ((["two"], ["Premium"]), (["two", "one"], ["Premium", "Basic"])):
        passed(bench.restart(plans()).run(flow(*tasks), mode="replay"))
        assert bench.phone.own.picks == picks


@given(st.lists(st.sampled_from("aab"), min_size=1, max_size=6), st.integers(0, 5))
def test_deleting_a_step_gives_its_entry_to_no_twin_beside_it(keys, at):
    at = min(at, len(keys) - 1)
    left = keys[:at] + keys[at + 1 :]
    pairs = without_guesses(align(keys, left), keys, left, [""] * len(keys), [""] * len(left))
    assert all(stored == now + (now >= at) for now, stored in pairs.items())


def test_rows_keep_their_recordings_when_reordered_and_share_what_is_the_same(bench):
    def flow(*people):
        rows = "".join(f"- {{who: {name}, password: pw-{name}-1}}\n" for name in people)
        return f"rows:\n{rows}tasks:\n- flow: [aiAction: pick what suits]\n"

    for row, label in enumerate(("Basic", "Premium", "Basic"), 1):
        passed(bench.restart(plans()).run(flow("Ann", "Bob", "Cy"), row=row, model=taps(label), mode="record"))
    assert [each.row for each in read_lock(bench.lock).steps[0].recordings] == ["who: Ann", "who: Bob"]
    passed(bench.restart(plans()).run(flow("Bob", "Ann"), row=1, mode="replay"))
    assert bench.phone.own.picks == ["Premium"]


def test_the_work_before_an_undecidable_check_is_kept_but_not_trusted(bench):
    step = "- aiAction: pick something modest\n"
    model = script(plan(("tap", "Basic")), *["no"] * 3)
    assert bench.restart(plans()).run(step + "- aiAssert: it looks modest", model=model).status == "unsure"
    assert "unconfirmed" in failure(bench.restart(plans()).run(mode="replay")).message
    kept = bench.lock.read_text()
    assert passed(bench.restart(plans()).run(step + "- aiAssert: '\"1 picked\" is visible'")).steps[0].usage.calls == 0
    passed(bench.restart(plans()).run(mode="replay"))
    bench.lock.write_text(kept)
    assert bench.restart(plans()).run(step + "- aiAssert: '\"2 picked\" is visible'").status == "failed"
    assert not read_lock(bench.lock).steps


def paying(asks):
    def build(app):
        if app.stage == "asking":
            return [kit.toolbar("Sure?", None), kit.button("Confirm", app.set(stage="paid"))]
        pay = kit.button("Pay", app.set(stage="asking" if asks else "paid"))
        return [kit.toolbar("Bill", None), kit.text(app.stage), pay]

    return phone_with(build, stage="open")


def test_a_step_may_act_before_its_condition(bench):
    confirm = {"when": '"Confirm" is visible', "then": 'tap "Confirm"', "again": False}
    model = script({"branches": [], "holds": 0, "first": 'tap "Pay"'}, {"branches": [confirm], "holds": 1, "first": ""})
    passed(bench.restart(paying(asks=True)).run("- aiAction: tap Pay, and confirm if asked", model=model))
    for asks in (False, True):
        passed(bench.restart(paying(asks)).run(mode="replay"))
        assert bench.phone.own.stage == "paid"


V1 = """version: 1
steps:
- step: 'act: {goal}'
  recordings:
  - kind: actions
    moves:
    - action: {{do: tap, target: {{type: element, role: button, {target}}}}}
      at: {{package: com.example.sample, title: Menu}}
      changes: content
"""


@pytest.mark.parametrize(
    ("goal", "target", "heading"),
    [
        ("pick the cheapest", "texts: [Lamp]", "note"),
        ("删除所有的商品", "texts: [Remove], row: [Lamp]", "would not replay"),
        ("deliver tomorrow", "texts: [10 March 2027]", "would not replay"),
    ],
)
def test_version_1_is_not_trusted_with_one_days_answer(cli, bench, goal, target, heading):
    bench.lock.write_text(old := V1.format(goal=goal, target=target), encoding="utf-8")
    attempt = bench.restart(menu(("Lamp", "$5"), ("10 March 2027",))).run(f"- aiAction: {goal}", mode="replay")
    assert (attempt.status, bench.phone.own.picks) == ("unsure", []) and "version 1" in failure(attempt).message
    assert bench.lock.read_text(encoding="utf-8") == old
    ran = cli(f"validate --locks {bench.path} {bench.lock}")
    assert f": {heading}: " in ran.output and "1 file" in ran.output and ran.code == (0 if heading == "note" else 3)


def test_a_lock_file_among_the_flows_is_not_taken_for_one(cli):
    cli.write("02-cart.yaml", "- aiTap: Cart")
    cli.write("02-cart.lock", "version: 2")
    ran = cli("run 02-cart.lock 02-cart.yaml --device virtual")
    assert ran.code == 0 and list(ran.flows) == ["02-cart.yaml"]


def test_an_image_on_the_web_counts_by_its_content(bench):
    Image.new("RGB", (8, 8), "red").save(bench.folder / "logo.png")
    with closing(FolderServer(bench.folder)) as server:
        step = f"- aiAct: pick the plan with this logo\n  images: [{{name: logo, url: '{server.origin}/logo.png'}}]"
        passed(bench.restart(plans()).run(step, model=taps("Basic")))
        passed(bench.restart(plans()).run(mode="replay"))
        Image.new("RGB", (8, 8), "blue").save(bench.folder / "logo.png")
        assert "another reference image" in failure(bench.restart(plans()).run(mode="replay")).message
    assert "image cannot be read" in failure(bench.run(mode="replay")).message
    assert bench.phone.own.picks == []
