from pathlib import Path

import pytest

from flowtap import actions as a
from flowtap.flow.model import Act, Assert, Locate, Note, Query, Shell, Sleep
from flowtap.flow.problems import InvalidFile
from flowtap.project import parse_steps

BOX, LIST = a.Described("box"), a.Described("list")


@pytest.mark.parametrize(
    ("written", "action"),
    [
        ("aiTap: box", a.Tap(BOX)),
        ("Tap: box, deepThink: true", a.Tap(BOX)),
        ("aiTap: , prompt: box", a.Tap(BOX)),
        ("aiTap: '', locate: box", a.Tap(BOX)),
        ("aiTap: {prompt: box}", a.Tap(BOX)),
        ("aiTap: {locate: {prompt: box, deepLocate: true}}", a.Tap(BOX)),
        ("aiTap: 07", a.Tap(a.Described("07"))),
        ("DoubleClick: box", a.DoubleTap(BOX)),
        ("aiLongPress: box", a.LongPress(BOX, 2000)),
        ("LongPress: {locate: box, duration: 900}", a.LongPress(BOX, 900)),
        ("aiInput: box, value: hi", a.TypeText("hi", BOX)),
        ("aiInput: hi, locate: box", a.TypeText("hi", BOX)),
        ("aiInput: 0, locate: box", a.TypeText("0", BOX)),
        ("Input: {locate: box, value: hi, mode: typeOnly}", a.TypeText("hi", BOX, "append")),
        ("aiInput: , value: hi", a.TypeText("hi", None, "append")),
        ("aiInput: box, value: ' hi ', autoDismissKeyboard: false", a.TypeText(" hi ", BOX, hide_keyboard=False)),
        ("aiInput: box, mode: clear", a.TypeText("", BOX, "clear")),
        ("aiClearInput: ", a.TypeText("", None, "clear")),
        ("aiKeyboardPress: Back", a.PressKey("back")),
        ("aiKeyboardPress: box, keyName: ENTER", a.PressKey("enter", BOX)),
        ("aiKeyboardPress: Esc, locate: box", a.PressKey("escape", BOX)),
        ("KeyboardPress: , locate: box, keyName: ArrowUp", a.PressKey("up", BOX)),
        ("aiScroll: ", a.Scroll("down")),
        ("aiScroll: up", a.Scroll("up")),
        ("aiScroll: list, direction: left, distance: 300", a.Scroll("left", LIST, 300, "dp")),
        ("aiScroll: {direction: up, scrollType: once, distance: null}", a.Scroll("up")),
        ("aiScroll: {prompt: list, scrollType: untilTop}", a.Scroll("up", LIST, to_end=True)),
        ("Scroll: , scrollType: scrollToRight", a.Scroll("right", to_end=True)),
        ("Swipe: {direction: left, distance: 200, repeat: 0}", a.Swipe("left", distance_dp=200, times=10)),
        ("aiSwipe: , start: {prompt: box}, end: list", a.Swipe(None, BOX, LIST)),
        ("aiDragAndDrop: {from: box, to: list}", a.Swipe(None, BOX, LIST, duration_ms=800, hold=True)),
        ("aiPinch: box, direction: out", a.Pinch("out", BOX)),
        ("PullGesture: {direction: down}", a.Swipe("down", duration_ms=800)),
        ("CursorMove: {direction: left, times: 3}", a.PressKey("left", times=3)),
        ("AndroidBackButton: true", a.PressKey("back")),
        ("AndroidHomeButton: {}", a.PressKey("home")),
        ("AndroidRecentAppsButton: ", a.PressKey("recents")),
        ("Launch: {uri: 'https://shop.example'}", a.Launch("https://shop.example")),
        ("terminate: com.example.shop", a.Terminate("com.example.shop")),
        ("clearData: com.example.shop", a.ClearData("com.example.shop")),
        ("grant: x.y, permissions: [CAMERA, x.y.OWN]", a.Grant("x.y", ("android.permission.CAMERA", "x.y.OWN"))),
        ("install: '${APK}'", a.Install("${APK}")),
    ],
)
def test_every_spelling_of_a_gesture_becomes_its_action(folder, written, action):
    [step] = folder.steps(f"- {{{written}}}")
    assert step.action == action


@pytest.mark.parametrize(
    ("written", "kind", "fields"),
    [
        ("ai: go", Act, {"goal": "go", "cacheable": True}),
        ("aiAction: x, instruction: go, cacheable: false", Act, {"goal": "go", "cacheable": False}),
        (
            "aiAct: {prompt: go, images: [{name: n, url: u}]}, context: c",
            Act,
            {"images": (("n", "u"),), "context": "c"},
        ),
        ("aiAssert: ok, errorMessage: bad, name: n", Assert, {"wait_ms": None, "message": "bad", "name": "n"}),
        ("aiAssert: ok, screenshotIncluded: false", Assert, {"send_screenshot": False}),
        ("aiWaitFor: ok, timeout: 0", Assert, {"wait_ms": 15000}),
        ("aiWaitFor: ok, timeoutMs: 9, timeout: '500', checkIntervalMs: 7", Assert, {"wait_ms": 500, "interval_ms": 7}),
        ("aiQuery: {name: its name}, name: n", Query, {"fields": (("name", "its name"),), "name": "n"}),
        ("aiQuery: {prompt: the items, name: n}", Query, {"demand": "the items", "fields": (), "name": "n"}),
        ("aiAsk: title", Query, {"returns": "string"}),
        ("aiNumber: total", Query, {"returns": "number"}),
        ("aiBoolean: empty", Query, {"returns": "boolean"}),
        ("aiLocate: box, name: n", Locate, {"description": "box", "name": "n"}),
        ("sleep: 010", Sleep, {"ms": 10}),
        ("sleep: '250'", Sleep, {"ms": 250}),
        ("sleep: ${WAIT}", Sleep, {"ms": "${WAIT}"}),
        ("Sleep: 5000", Sleep, {"ms": 5000}),
        ("Sleep: {timeMs: 20}", Sleep, {"ms": 20}),
        ("Sleep: ", Sleep, {"ms": 1000}),
        ("RunAdbShell: {command: ls, timeout: 9}, name: n", Shell, {"command": "ls", "timeout_ms": 9, "name": "n"}),
        ("logScreenshot: ", Note, {"title": "untitled"}),
        ("recordToReport: t, content: c", Note, {"title": "t", "content": "c"}),
    ],
)
def test_every_other_spelling_becomes_its_step_type(folder, written, kind, fields):
    [step] = folder.steps(f"- {{{written}}}")
    assert type(step) is kind
    assert {name: getattr(step, name) for name in fields} == fields


@pytest.mark.parametrize("text", ["004217", "1.10", "no", "+86138", "12:30", "2024-01-02", "null", "1e3", "9" * 5000])
def test_text_is_typed_as_written(folder, text):
    new, old = folder.steps(f"- aiInput: box\n  value: {text}\n- aiInput: {text}\n  locate: box")
    assert new.action.text == old.action.text == text


@pytest.mark.parametrize(
    ("written", "problem"),
    [
        ("- aiKeyboardPress: Tba", '4:26: aiKeyboardPress does not know the key "Tba"; did you mean "Tab"?'),
        ("- aiAsert: x", '4:9: unknown step "aiAsert"; did you mean "aiAssert"?'),
        ("- aiTap: x\n  sleep: 5", "5:9: two steps in one item, aiTap and sleep"),
        ("- aiWaitFor: x\n  timout: 5", '5:9: unknown key "timout" in aiWaitFor; did you mean "timeout"?'),
        ("- aiScroll:\n    directon: up", '5:11: unknown key "directon" in aiScroll; did you mean "direction"?'),
        ("- aiScroll:\n  direction: dwon", '5:20: direction must be one of down, up, left, right, not "dwon"; did'),
        ("- aiScroll: {distance: 1}\n  distance: 2", '4:30: aiScroll is given "distance" twice'),
        ("- aiKeyboardPress: Entr", '4:26: aiKeyboardPress does not know the key "Entr"; did you mean "Enter"?'),
        ("- aiKeyboardPress: Ctrl+A", '4:26: aiKeyboardPress does not know the key "Ctrl+A"; combinations'),
        ("- aiTap: ' '", "4:9: aiTap needs a target"),
        ("- aiQuery: {}", "4:9: aiQuery needs a description"),
        ("- aiTap: [a]", "4:16: aiTap must be text or a mapping, not a list"),
        ("- aiTap: a\n  prompt: b", '5:17: aiTap is given both "a" and "b"'),
        ("- aiTap: a\n  aiTap: b", '5:9: duplicate key "aiTap", first given on line 4'),
        ("- aiInput: hello", '4:9: aiInput needs the text under "value"'),
        ("- sleep: 2s", '4:16: sleep must be a number of milliseconds, such as 2000, not "2s"'),
        ("- sleep: -1", "4:16: sleep must be above 0"),
        ("- aiWaitFor: x\n  timeout: soon", '5:18: timeout must be a number, not "soon"'),
        ("- ai: x\n  cacheable: no", '5:20: cacheable must be true or false, not "no"'),
        ("- Swipe: box", '4:9: Swipe needs "end" or "direction"'),
        ("- aiPinch: box", '4:9: aiPinch needs "direction"'),
        ("- javascript: go()", "4:9: javascript steps need a web page"),
        ("- AndroidBackButton", '4:9: a step is a mapping; write "AndroidBackButton:"'),
        ("- AndroidBackButton: false", "4:28: AndroidBackButton is set to false"),
        ("- runGherkinScenario: |\n    Feature: x\n    Then y", '5:11: "Feature: x": only one plain scenario'),
        ("- runGherkinScenario: |\n    And x\n    Then y", "5:11: a scenario cannot start with And"),
    ],
)
def test_a_bad_step_is_refused_at_its_position(folder, written, problem):
    [found] = folder.refusal(folder.around(written))
    assert found.startswith(f"flow.yaml:{problem}")


def test_a_scenario_becomes_steps_that_keep_their_own_lines(folder):
    steps = folder.steps("""
        - Finalize:
        - runGherkinScenario: |
            @smoke
            Scenario: buying
              Given the shop is open
              AND I scroll
              And I scroll
              # a remark
              Then the cart is empty
              But no error shows
        """)
    assert [(type(step), step.at.line) for step in steps] == [(Act, 8), (Act, 9), (Act, 10), (Assert, 12), (Assert, 13)]
    assert (steps[0].goal, steps[-1].claim) == ("the shop is open", "no error shows")


def test_a_step_keeps_its_source_without_what_follows(folder):
    first, second = folder.steps("- ai: |\n    go\n  context: c\n\n# next\n- ai: >\n    stop\n- Finalize:")
    assert (first.source, second.source) == ("- ai: |\n    go\n  context: c", "- ai: >\n    stop")


def test_an_apk_is_found_beside_the_file_that_names_it(folder):
    [step] = folder.steps("- install: build/app.apk")
    assert Path(step.action.apk) == folder.path / "build/app.apk"


@pytest.mark.parametrize("written", ["aiTap: box", "- aiTap: box", {"aiTap": "box"}])
def test_one_step_is_parsed_from_text_or_a_mapping(written):
    [step] = parse_steps(written, Path("new.yaml"))
    assert (step.action, step.at.file) == (a.Tap(BOX), Path("new.yaml"))


@pytest.mark.parametrize("sentence", ['tap "Cart"', "aim: the top", "type this: #1 {a}", "1e3"])
def test_other_text_is_a_goal(sentence):
    [step] = parse_steps(sentence, Path("new.yaml"))
    assert step.goal == sentence


def test_a_misspelt_step_is_not_taken_for_a_goal():
    with pytest.raises(InvalidFile, match='did you mean "aiAssert"'):
        parse_steps("aiAsert: the cart is empty", Path("new.yaml"))
