"""Every kind of step, judged by the apps' own state."""

import zipfile

import pytest

from support.flows import failure, passed, pick, script


def test_tapping_typing_and_keys(bench):
    passed(bench.run("- aiInput: the search box\n  value: lumen\n- aiKeyboardPress: Enter\n- aiTap: Lumen Headphones"))
    assert (bench.phone.shop.query, bench.phone.shop.screen) == ("lumen", "product")
    passed(bench.run("- aiKeyboardPress: Back"))
    assert bench.phone.shop.screen == "products"


def test_a_model_locates_what_rules_cannot(bench):
    attempt = passed(bench.run("- aiTap: something for my wrist", model=script(pick("Vista Watch"))))
    assert attempt.steps[0].planner == "model"
    assert (bench.phone.shop.screen, bool(bench.phone.find("Vista Watch"))) == ("product", True)


def test_a_target_that_a_model_cannot_find_fails_the_step(bench):
    absent = {"why": "no such thing", "on": 0, "point": "", "status": "absent"}
    attempt = bench.run("- aiTap: the piano", model=[absent])
    assert (attempt.status, list(bench.phone.taps)) == ("failed", [])


@pytest.mark.parametrize("text", ["004217", "1.10", "no", "Señor Müller 50%s 你好", "it's $HOME & `x`"])
def test_text_is_typed_as_written(bench, text):
    passed(bench.run(f"- launch: lab://typing\n- aiInput: Message\n  value: {text}"))
    assert bench.phone.lab.fields["message"].text == text


def test_typing_replaces_appends_and_clears(bench):
    fields = bench.phone.lab.fields
    passed(
        bench.run(
            "- launch: lab://typing\n- aiInput: Notes\n  value: abc\n- aiInput: Notes\n  value: d\n  mode: typeOnly"
        )
    )
    assert fields["notes"].text == "abcd"
    passed(bench.run("- aiInput: Card number\n  value: '12345678901234567890'\n- aiClearInput: Notes"))
    assert (fields["card"].text, fields["notes"].text) == ("12345678901234567890", "")


def test_a_field_that_will_not_hold_the_text_fails_with_both_values(bench):
    attempt = bench.run("- launch: lab://typing\n- aiInput: Short code\n  value: abcdef")
    assert attempt.status == "failed"
    assert "abcdef" in failure(attempt).expected
    assert "abcd" in failure(attempt).seen


def test_the_cursor_moves(bench):
    steps = """
        - launch: lab://typing
        - aiInput: Message
          value: abc
        - CursorMove: {direction: left, times: 2}
        - aiKeyboardPress: Backspace
    """
    passed(bench.run(steps))
    assert bench.phone.lab.fields["message"].text == "bc"


def test_gestures(bench, monkeypatch):
    monkeypatch.setattr("flowtap.virtual.phone.touchscreen.DOUBLE_TAP_GAP", (0, 60))  # the driver's tests time it
    steps = """
        - launch: lab://gestures
        - aiDoubleClick: Double tap me
        - aiLongPress: Hold me
          duration: 600
        - Swipe: {start: Swipe me, direction: left, distance: 150}
        - aiPinch: Photo
          direction: out
        - launch: lab://drag-and-drop
        - aiDragAndDrop: {from: Banana, to: Basket}
    """
    passed(bench.run(steps))
    assert bench.phone.lab.gestures == ["double tap", "long press", "swipe left", "pinch out"]
    assert bench.phone.lab.dropped == {"Banana": "Basket"}


def test_a_tap_aims_at_the_part_that_is_exposed(bench):
    passed(bench.run("- launch: lab://covered-button\n- aiTap: Accept"))
    assert bench.phone.lab.pressed == ["Accept"]


def test_scrolling_by_distance_and_to_either_end(bench):
    scroll = bench.phone.shop.scroll
    passed(bench.run("- aiAction: scroll down by 800px"))
    assert scroll.offset == pytest.approx(800, abs=10)
    passed(bench.run("- aiScroll:\n  direction: down\n  distance: 1000"))
    assert scroll.offset == pytest.approx(800 + 1000 * 420 / 160, abs=40)
    passed(bench.run("- aiScroll:\n  scrollType: scrollToTop\n- aiScroll: up"))
    assert scroll.offset == 0
    passed(bench.run("- PullGesture: {direction: up, distance: 200}"))
    assert scroll.offset > 0


def test_the_right_list_scrolls(bench):
    steps = """
        - launch: lab://nested-lists
        - aiAction: scroll right until "Album 6" shows
        - aiTap: Album 6
        - aiScroll: Song 2
        - aiTap: Song 5
        - aiAction: scroll down until "Artist 9" shows
        - aiTap: Artist 9
    """
    passed(bench.run(steps))
    assert bench.phone.lab.pressed == ["Album 6", "Song 5", "Artist 9"]


@pytest.mark.parametrize(
    ("page", "limit", "reason"), [("endless", 1000, "time limit"), ("short", 30000, "end of the list")]
)
def test_a_search_for_an_absent_row_says_why_it_stopped(bench, page, limit, reason):
    steps = f'- launch: lab://{page}-list\n- aiAction: scroll down until "Nowhere" shows'
    attempt = bench.run(steps, limits={"scroll_ms": limit})
    assert attempt.status == "failed"
    assert reason in failure(attempt).message


def test_a_switch_is_set_and_not_flipped(bench):
    steps = '- launch: Settings\n- aiTap: Display\n- aiAction: turn on "Dark theme"\n- aiAction: turn on "Dark theme"'
    passed(bench.run(steps))
    assert bench.phone.settings.switches["Dark theme"]


def test_apps_are_opened_left_stopped_and_cleared(bench):
    phone = bench.phone
    passed(bench.run("- aiTap: Pebble Speaker\n- aiTap: Add to cart\n- AndroidBackButton:\n- AndroidHomeButton:"))
    assert (phone.foreground, phone.shop.screen, phone.shop.cart) == (
        "com.android.launcher3",
        "products",
        {"Pebble Speaker": 1},
    )
    passed(bench.run("- terminate: com.example.shop\n- AndroidRecentAppsButton:"))
    assert phone.pid("com.example.shop") is None
    passed(bench.run("- clearData: com.example.shop\n- launch: com.example.shop"))
    assert (phone.foreground, phone.shop.cart) == ("com.example.shop", {})


def test_installing_and_granting(bench):
    with zipfile.ZipFile(bench.folder / "app.apk", "w") as apk:
        apk.writestr("AndroidManifest.xml", '<manifest package="org.sample.app"/>')
    passed(bench.run("- install: app.apk\n- grant: com.example.lab\n  permissions: [CAMERA]"))
    assert "org.sample.app" in bench.phone.packages
    assert bench.phone.lab.granted == {"android.permission.CAMERA"}


def test_a_missing_app_fails_the_step(bench):
    attempt = bench.run("- launch: org.sample.absent\n- aiTap: Cart")
    assert [step.status for step in attempt.steps] == ["failed", "skipped"]


def test_results_are_stored_as_midscene_stores_them_and_serve_later_steps(bench):
    steps = """
        - runAdbShell: echo 'a; b $HOME'
          name: said
        - runAdbShell: echo ${said}
        - aiLocate: the Cart button
          name: cart
        - aiBoolean: '"Nowhere" is visible'
        - aiAssert: '"Shop" is visible'
        - aiInput: the search box
          value: ${said} ${cart.center.0}
        - recordToReport: typed
          content: it holds ${said}
    """
    attempt = passed(bench.run(steps))
    output, (x, y) = attempt.output, bench.phone.find("Cart").center
    assert output["said"] == output["0"] == "a; b $HOME\n"
    assert (output["cart"]["center"], output["1"], output["2"]["pass"]) == ([x, y], False, True)
    assert bench.phone.find(f"a; b $HOME {x}")
    assert attempt.steps[-1].notes == ["it holds a; b $HOME"]


def test_a_gherkin_scenario(bench):
    steps = """
        - runGherkinScenario: |
            Scenario: the cart opens
              When tap "Cart"
              Then "Your cart is empty" is visible
    """
    assert len(passed(bench.run(steps)).steps) == 2
    assert bench.phone.shop.screen == "cart"


def test_a_sleep_is_never_cut_short_and_refuses_what_is_no_number(bench):
    assert passed(bench.run("- sleep: ${WAIT}", env={"WAIT": "120"})).steps[0].duration_ms >= 120
    assert "number of milliseconds" in failure(bench.run(env={"WAIT": "2s"})).message


def test_a_task_that_may_continue_still_fails_the_flow_and_tear_down_always_runs(bench):
    flow = """
        android:
        tasks:
          - continueOnError: true
            flow:
              - aiAssert: '"Nowhere" is visible'
              - aiTap: Account
          - flow:
              - aiTap: Cart
              - aiAssert: '"Nowhere" is visible'
          - flow:
              - aiTap: Continue shopping
        teardown:
          - launch: org.sample.absent
          - AndroidHomeButton:
    """
    attempt = bench.run(flow)
    assert [step.status for step in attempt.steps] == [
        "failed",
        "skipped",
        "passed",
        "failed",
        "skipped",
        "failed",
        "passed",
    ]
    assert (attempt.status, bench.phone.shop.screen, bench.phone.foreground) == (
        "failed",
        "cart",
        "com.android.launcher3",
    )
    assert attempt.output["0"]["message"].startswith('Assertion failed: "Nowhere" is visible\nReason: ')


def test_a_flow_that_runs_out_of_time_could_not_tell_and_still_tears_down(bench):
    flow = "android:\ntasks:\n- flow:\n  - sleep: 60000\nteardown:\n- runAdbShell: input keyevent 3"
    attempt = bench.run(flow, limits={"flow_s": 1})
    assert (attempt.status, bench.phone.foreground) == ("unsure", "com.android.launcher3")


def test_steps_get_pictures_with_their_targets_outlined(bench):
    cart = bench.phone.find("Cart").bounds
    (step,) = passed(bench.run("- aiTap: Cart", keep_screenshots="all")).steps
    assert step.before.outlines == [cart]
    assert all((bench.out / picture.file).is_file() for picture in (step.before, step.after))
    first, second = bench.run(
        "- aiTap: Continue shopping\n- aiAssert: '\"Nowhere\" is visible'", keep_screenshots="failures"
    ).steps
    assert (first.before, first.after) == (None, None)
    assert (bench.out / second.after.file).is_file()
    assert "Aurora" in (bench.out / second.failure.tree).read_text()


def test_a_steps_own_typing_delay_holds_also_when_it_is_added_after_recording(bench):
    step = "- aiInput: the search box\n  value: ab"
    passed(bench.run(step))
    passed(bench.run(step + "\n  keyboardTypeDelay: 1"))
    assert [line for line in bench.virtual.commands if "input text" in line] == ["input text a", "input text b"]


def test_a_sub_flows_result_replaces_the_callers_column_of_that_name(bench):
    (bench.folder / "part.yaml").write_text("inputs: {}\ntasks:\n- flow:\n  - runAdbShell: echo new\n    name: code\n")
    steps = "  - runFlow: part.yaml\n  - runAdbShell: echo ${code}"
    assert passed(bench.run(f"rows: [{{code: old}}]\ntasks:\n- flow:\n{steps}", row=1)).output["0"] == "new\n"
