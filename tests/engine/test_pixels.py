"""Screens whose tree says nothing."""

import io

import pytest
from PIL import Image

from flowtap.screen import ocr
from flowtap.virtual import Phone
from support.flows import failure, passed, plan, script

GOAL = "- launch: com.example.game\n- aiAction: win a round"


def point_at(bench, label, status="continue"):
    """A model that sees the screenshot and answers with a point in it."""

    def reply(request):
        scale = Image.open(io.BytesIO(bench.requests[-1].images[0])).width / bench.phone.display_size[0]
        x, y = bench.phone.find(label).center
        return plan(("tap", None, f"{round(x * scale)},{round(y * scale)}"), status=status)(request)

    return reply


@pytest.mark.parametrize("rotation", [0, 1])
def test_a_game_is_played_by_points_and_replayed_by_its_look(bench, rotation):
    bench.phone.rotation = rotation
    coin = point_at(bench, "Coin")
    passed(bench.run(GOAL, model=script(point_at(bench, "Play"), coin, coin, coin, plan())))
    assert bench.phone.game.won
    assert "the picture changed" in bench.requests[1].user

    bench.restart(Phone()).phone.rotation = rotation
    passed(bench.run(mode="replay"))
    assert bench.phone.game.won

    bench.phone.taps.clear()
    assert bench.run(mode="replay").status == "unsure"  # the game now shows something else there
    assert not bench.phone.taps


@pytest.mark.parametrize("status", ["done", "impossible", "need_screenshot"])
def test_with_neither_eyes_nor_ocr_the_step_could_not_tell(bench, status):
    attempt = bench.run(GOAL, model=plan(status=status), send_screenshots=False)
    assert attempt.status == "unsure"
    assert "ocr" in failure(attempt).message
    assert not any(request.images for request in bench.requests)


@pytest.mark.parametrize("step", ["aiAssert: '\"Play\" is not visible'", 'aiAction: if "Play" is visible, tap it'])
def test_a_tree_proves_no_absence_from_a_surface(bench, step):
    assert bench.run(f"- launch: com.example.game\n- {step}").status == "unsure"


def test_a_planner_can_ask_for_a_screenshot(bench):
    passed(
        bench.run(
            "- aiAction: choose the blue one", model=script(plan(status="need_screenshot"), plan(("tap", "Vista")))
        )
    )
    assert [len(request.images) for request in bench.requests] == [0, 1]


def test_a_web_page_is_waited_for_until_its_tree_arrives(bench):
    steps = "- launch: https://shop.example\n- aiAction: find me a lamp"
    passed(
        bench.run(
            steps,
            model=script(plan(("type", ("field", "products"), "lamp"), ("key", None, "enter"))),
            limits={"find_ms": 3000},
        )
    )
    assert (bench.phone.shop.query, bench.requests[0].images) == ("lamp", [])


@pytest.mark.skipif(not ocr.available(), reason="needs the ocr extra")
def test_ocr_lets_rules_work_on_a_surface(bench, monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: True)
    passed(bench.run("- launch: com.example.game\n- aiTap: Play\n- aiTap: Coin\n- aiAssert: '\"Score: 1\" is visible'"))
    assert bench.phone.game.coins == 1
