import pytest

from flowtap import actions
from flowtap.errors import FlowError
from flowtap.flow.problems import InvalidFile
from flowtap.flow.reader import unknown_variables
from flowtap.project import load_flow

SIGN_IN = """
    inputs:
      user:
      language: en
    tasks:
      - flow:
          - aiInput: Email
            value: ${user} ${language} ${DOMAIN}
          - aiString: the greeting
            name: greeting
    """


def test_a_sub_flow_gets_its_inputs_and_hands_back_its_results(folder):
    folder.write("parts/sign-in.yaml", SIGN_IN)
    flow = folder.load(folder.around("- runFlow: parts/sign-in.yaml\n  inputs: {user: 007}\n- aiAssert: ${greeting}"))
    assert flow.tasks[0].steps[0].inputs == {"user": "007", "language": "en"}
    [unknown] = folder.shown(unknown_variables(flow, ()))
    assert unknown.startswith('parts/sign-in.yaml:7:36: unknown variable "DOMAIN"')


def test_a_sub_flow_is_read_once_for_all_its_callers(folder):
    folder.write("part.yaml", folder.around("- ai: go"))
    project = folder.project()
    callers = [
        folder.write("a.yaml", folder.around("- runFlow: part.yaml")),
        folder.write("deep/b.yaml", folder.around("- runFlow: ../part.yaml")),
    ]
    first, second = (load_flow(path, project).tasks[0].steps[0].flow for path in callers)
    assert first is second


@pytest.mark.parametrize(
    ("part", "call", "problem"),
    [
        (SIGN_IN, "- runFlow: gone.yaml", 'flow.yaml:4:18: runFlow cannot find the file "gone.yaml"'),
        (SIGN_IN, "- runFlow: part.yaml", 'flow.yaml:4:9: part.yaml needs the input "user"'),
        (
            SIGN_IN,
            "- runFlow: part.yaml\n  inputs: {user: a, langage: b}",
            'flow.yaml:5:27: part.yaml has no input "lan',
        ),
        (SIGN_IN, "- runFlow: ${PART}", "flow.yaml:4:9: runFlow needs a plain path"),
        (
            "tasks: [{flow: [runFlow: flow.yaml]}]",
            "- runFlow: part.yaml",
            "part.yaml:1:17: runFlow makes a cycle: flow.yaml -> part.yaml -> flow.yaml",
        ),
        ("tasks: [{flow: [sleep: x]}]", "- runFlow: part.yaml\n- runFlow: part.yaml", "part.yaml:1:24: sleep must be"),
        ("setup: []\ntasks: []", "- runFlow: part.yaml", "part.yaml:1:1: a flow that is called with runFlow cannot"),
    ],
)
def test_a_bad_call_is_found_at_load(folder, part, call, problem):
    folder.write("part.yaml", part)
    [found] = folder.refusal(folder.around(call))
    assert found.startswith(problem)


@pytest.mark.parametrize(("levels", "calls", "limit"), [(18, 3, "50,000 steps"), (30, 1, "20 sub-flows")])
def test_sub_flows_cannot_multiply_without_limit(folder, levels, calls, limit):
    folder.write("0.yaml", folder.around("- ai: go"))
    for level in range(levels):
        folder.write(f"{level + 1}.yaml", folder.around(f"- runFlow: {level}.yaml\n" * calls))
    assert limit in folder.refusal(folder.around(f"- runFlow: {levels}.yaml"))[0]


def test_rows_and_tags_keep_their_text(folder):
    flow = folder.load("tags: [smoke, 1.10]\nrows: [{code: 007}, {code: no}]\n" + folder.around("- ai: type ${code}"))
    assert (flow.tags, flow.rows) == (("smoke", "1.10"), ({"code": "007"}, {"code": "no"}))
    assert unknown_variables(flow, ()) == ()


def test_every_row_needs_every_column(folder):
    assert folder.refusal("rows:\n  - {a: 1, b: 2}\n  - {a: 3}\ntasks: []") == [
        'flow.yaml:3:5: this row has no "b", which another row has'
    ]


def test_the_projects_steps_surround_the_flows_own(folder):
    folder.write(
        "flowtap.yaml",
        """
        beforeAll: [install: app.apk]
        beforeEach: [{runAdbShell: date, name: today}]
        afterEach: [terminate: "${APP}"]
        """,
    )
    flow = folder.load(
        "android: {launch: x.y}\nsetup: [ai: up]\nteardown: [ai: down]\n" + folder.around("- ai: ${today}")
    )
    before, own, launch = flow.setup
    assert (before.flow.tasks[0].steps[0].command, own.goal, launch.action) == ("date", "up", actions.Launch("x.y"))
    assert (flow.teardown[0].goal, flow.teardown[1].flow.path.name) == ("down", "flowtap.yaml")
    assert [problem.at.line for problem in unknown_variables(flow, ())] == [3]
    assert folder.project().before_all.tasks[0].steps[0].action == actions.Install(f"{folder.path}/app.apk")


@pytest.mark.parametrize(
    ("switches", "active"),
    [
        ("", {"promo": "p", "rating": "r"}),
        ("handlers: false", {}),
        ("handlers: {promo: false, rating: true}", {"rating": "r"}),
        ("handlers: {promo: other, own: o}", {"promo": "other", "rating": "r", "own": "o"}),
    ],
)
def test_a_flow_switches_the_projects_handlers(folder, switches, active):
    folder.write("flowtap.yaml", "handlers: {promo: p, rating: r}")
    assert {handler.name: handler.sentence for handler in folder.load(f"{switches}\ntasks: []").handlers} == active


def test_switching_an_unknown_handler_is_refused(folder):
    folder.write("flowtap.yaml", "handlers: {promo: p}")
    assert folder.refusal("handlers: {prom: false}\ntasks: []") == [
        'flow.yaml:1:12: the project file has no handler "prom"; did you mean "promo"?'
    ]


def test_variables_are_declared_secret_public_or_for_each_device(folder):
    folder.write(
        "flowtap.yaml",
        """
        variables:
          CITY: 010
          LANG: en
          CARD: {secret: true}
          SORT_KEY: {secret: false, value: price}
          USER: {perDevice: [ann, bo]}
          SEAT: {perDevice: {one: 01, two: 02, three: 03}}
        """,
    )
    project = folder.project(LANG="de")
    assert project.environment == {"CITY": "010", "LANG": "de", "SORT_KEY": "price"}
    assert project.secrecy == {"CARD": True, "SORT_KEY": False}
    assert project.variable_names == {"CITY", "LANG", "SORT_KEY", "USER", "SEAT"}
    assert project.device_values("two", ["one", "two"]) == {"USER": "bo", "SEAT": "02"}
    with pytest.raises(FlowError, match="USER has no value for the device three"):
        project.device_values("three", ["one", "two", "three"])


def test_groups_keep_their_order(folder):
    first, second = folder.write("b.yaml", ""), folder.write("a.yaml", "")
    folder.write("flowtap.yaml", "groups: {order: [b.yaml, a.yaml]}")
    assert folder.project().groups == {"order": (first.resolve(), second.resolve())}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("groups: {g: [gone.yaml]}", '1:14: cannot find the file "gone.yaml"'),
        ("groups: {g: [a.yaml], h: [./a.yaml]}", '1:27: "./a.yaml" is already in the group "g"'),
        ("model: {name: 'openai:x', apiKey: sk-marker}", "1:27: the project file never holds a key"),
        ("handler: {}", '1:1: unknown key "handler" in the project file; did you mean "handlers"?'),
        ("beforeEach: [sleep: x]", "1:21: sleep must be a number"),
        ("limits: {flowMs: '${LIMIT}'}", "1:19: the variable LIMIT is not set"),
        ("- a", "1:1: the project file must be a mapping"),
    ],
)
def test_a_bad_project_file_is_refused_at_its_position(folder, text, problem):
    folder.write("a.yaml", "")
    folder.write("flowtap.yaml", text)
    with pytest.raises(InvalidFile) as raised:
        folder.project()
    [found] = folder.shown(raised.value.problems)
    assert found.startswith(f"flowtap.yaml:{problem}") and "marker" not in found
