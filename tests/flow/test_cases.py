"""Loading Midscene's `cases` format into the steps that the `tasks` format gives."""

import pytest

from flowtap.authoring.draft_steps import is_same
from flowtap.project import Flags
from flowtap.variables import Variables


def case(*steps):
    return "cases:\n  - name: one\n    steps:\n" + "".join(f"      - {step}\n" for step in steps)


@pytest.mark.parametrize(
    ("node", "steps"),
    [
        ("aiAct: open the cart", "- aiAct: open the cart"),
        (
            "aiAssert: {prompt: {prompt: so, images: [{name: it, url: a.png}]}, message: no, options: {context: c}}",
            "- {aiAssert: so, images: [{name: it, url: a.png}], errorMessage: no, context: c}",
        ),
        ("aiWaitFor: {prompt: done, options: {timeoutMs: 60_000}}", "- {aiWaitFor: done, timeout: 60000}"),
        ("aiQuery: {prompt: {total: the sum}, options: {domIncluded: true}}", "- aiQuery: {total: the sum}"),
        ("aiNumber: {prompt: the sum}", "- aiNumber: the sum"),
        (
            "aiInput: {prompt: Code, value: 007, options: {mode: append, inputStrategy: x}}",
            "- {aiInput: Code, value: '007', mode: typeOnly}",
        ),
        ("aiKeyboardPress: {keyName: Enter, prompt: Search}", "- {aiKeyboardPress: Search, keyName: Enter}"),
        ("aiScroll: {options: {scrollType: scrollToTop}}", "- {aiScroll: , scrollType: scrollToTop}"),
        ("aiDragAndDrop: {from: a, to: b}", "- aiDragAndDrop: {from: a, to: b}"),
        ("action: {name: Swipe, params: {direction: left}}", "- aiSwipe: {direction: left}"),
        ("sleep: {ms: 500}", "- sleep: 500"),
        ("wait: {duration: 1.5, unit: s}", "- sleep: 1500"),
        ("observe: {act: pay, assert: it is paid}", "- aiAct: pay\n- aiAssert: it is paid"),
        ("back: {}", "- AndroidBackButton:"),
        ("launch: {uri: '${{ APP }}'}", "- launch: ${APP}"),
        ("runAdbShell: {command: ls, options: {timeout: 5}}", "- {runAdbShell: ls, timeout: 5}"),
        ("recordToReport: {title: a, content: b}", "- {recordToReport: a, content: b}"),
        ("runGherkinScenario: {scenario: When I pay}", "- aiAct: I pay"),
        ("repeat: {times: 2, flow: [home: {}]}", "- repeat: {times: 2, flow: [AndroidHomeButton: ]}"),
    ],
    ids=lambda text: text.partition(":")[0],
)
def test_a_node_is_the_step_that_means_the_same(folder, node, steps):
    assert is_same(folder.load(case(node)).tasks[0].steps, folder.steps(steps))


def test_step_options_contexts_and_variables(folder):
    first, second, third = (
        folder.load(
            case(
                "setAIContext: {target: default, context: a shop}",
                "aiAct: {prompt: 'pay $${price}', $: {timeout: 60_000, continue-on-error: true}}",
                "setAIContext: {target: aiTap, context: ''}",
                "aiTap: Pay",
                "aiAssert: {prompt: paid, options: {context: its own}}",
            )
        )
        .tasks[0]
        .steps
    )
    assert (first.limit_ms, first.continues, Variables({"price": 5}).fill(first.goal)) == (60_000, True, "pay $5")
    assert [step.context for step in (first, second, third)] == ["a shop", None, "its own"]


def test_the_platform_comes_from_a_flag_the_project_or_the_nodes(folder):
    assert folder.load(case("gotoUrl: https://shop.example")).platform == "web"
    assert folder.load(case("aiAct: pay")).platform == "android"
    folder.write("flowtap.yaml", "platform: web\nandroid: {launch: Shop}\nweb: {url: 'https://shop.example'}")
    assert folder.load(case("aiAct: pay")).platform == "web"
    assert folder.load(case("aiAct: pay"), Flags(platforms=("android",))).platform == "android"
    assert "flow.yaml:4:9: home is a step for Android" in folder.refusal(case("home: {}"))[0]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (
            case("todo.seedList: {items: [a], count: 2, label: x}"),
            '4:9: unknown node "todo.seedList"; add it to flowtap_steps.py, beside flowtap.yaml, as `@flowtap.step('
            '"todo.seedList")` above `def todo_seed_list(items: list, count: int, label: str) -> None: ...`',
        ),
        (case("aiAsert: x"), 'did you mean "aiAssert"?'),
        (case("runHdcShell: ls", "runAdbShell: ls"), "is a step for HarmonyOS"),
        (case("mobile.aiAct: x"), "several platforms at once"),
        (case("aiAct: {prompt: x, $: {timout: 1}}"), '4:32: unknown key "timout" in $; did you mean "timeout"?'),
        (case("aiTap: {prompt: x, options: {contxt: y}}"), '4:38: unknown key "contxt" in aiTap'),
        (case("aiAct: '${{A B}}'"), "is written ${{NAME}}"),
        ("cases: []", "1:8: cases must not be empty"),
        ("cases:", 'needs "cases"'),
        ("cases: [{name: a, steps: []}]", "steps must not be empty"),
        ("cases: [{steps: [sleep: 1]}]", 'a case needs "name"'),
        (case("sleep: 1") + "beforeall: []", 'did you mean "beforeAll"?'),
    ],
    ids=range(12),
)
def test_a_wrong_file_is_refused_with_its_place(folder, text, problem):
    assert problem in "\n".join(folder.refusal(text))


def test_nodes_for_ios_and_harmony_become_their_steps(folder):
    flow = folder.load(case("runWdaRequest: {request: {method: GET, endpoint: /wda/screen}}"))
    assert (flow.platform, flow.tasks[0].steps[0].endpoint) == ("ios", "/wda/screen")
    assert folder.load(case("runHdcShell: {command: date}")).platform == "harmony"
    for platform, node, key in [
        ("ios", "appSwitcher", "recents"),
        ("ios", "back", "back"),
        ("harmony", "home", "home"),
    ]:
        assert folder.load(case(f"{node}: {{}}"), Flags(platforms=(platform,))).tasks[0].steps[0].action.key == key
