import pytest

from flowtap.flow.problems import InvalidFile
from flowtap.project import load_flow, settings_for

FLOW = "android:\n  deviceId: 192.168.1.5:5555\n\t\ntasks:\n  - flow:\n      - aiTap: 购物车\n"
BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(20))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(100))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_reads_alike_however_it_was_saved(folder, encoding, newline):
    flow = folder.load(FLOW.replace("\n", newline).encode(encoding))
    [step] = flow.tasks[0].steps
    assert (step.action.target.text, step.at.line, step.at.column, step.source) == ("购物车", 6, 9, "- aiTap: 购物车")
    assert settings_for(folder.project(), flow).device.serial == "192.168.1.5:5555"


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (FLOW.encode("gbk"), "6:16: cannot decode the file; save it as plain text in UTF-8"),
        (b"tasks:\n  - \x1b", "2:5: YAML forbids the character U+001B"),
        (b"", "1:1: the file is empty"),
        ("# nothing\n", "1:1: the file is empty"),
        ("- aiTap: x", "1:1: a flow is a mapping"),
        ("tasks:\n\t- flow: []", "2:1: a tab is used for indentation"),
        ("Here it is:\n```yaml\ntasks: []\n```", "2:1: a Markdown fence"),
        ("tasks:\n\xa0\xa0- name: x\n    flow: []", "2:1: a no-break space (U+00A0) stands where"),
        ("tasks:\n- flow:\n  - sleep: 1\n\u3000- aiAssert: x", "4:1: an ideographic space"),
        ("android:\n  deviceId:\xa0abc\ntasks: []", "2:12: a no-break space"),
        ("tasks:\n- flow:\n  - aiTap：购物车", "3:10: a fullwidth colon"),
        ("android:\n  tasks: []", '2:3: "tasks" is indented under "android"'),
        ("wbe: {url: x}\ntasks: []", '1:1: unknown key "wbe"; did you mean "web"?'),
        ("x-setup: []\nteardwon: []\ntasks: []", '2:1: unknown key "teardwon"; did you mean "teardown"?'),
        ("chrome: {url: x}\ntasks: []", '1:1: unknown key "chrome"; "url" belongs under "web"'),
        ("android:\ntask: []", '2:1: unknown key "task"; did you mean "tasks"?'),
        ("tasks:\n", '1:1: the flow needs "tasks"'),
        ("tasks:\n  - name: x", '2:5: a task needs "flow"'),
        ("computer:\ntasks: []", '1:1: "computer" makes this a flow for a desktop'),
        ("files: [a.yaml]", "1:1: this is a batch file"),
        ("tasks: []\n---\ntasks: []", "3:1: a second YAML document"),
        ("tasks: *none", "1:8: the alias *none has no complete anchor"),
        ("tasks: &a [*a]", "1:12: the alias *a has no complete anchor"),
        ("ui_state: {max_elements: 0}\ntasks: []", "1:26: max_elements must be at least 1"),
        pytest.param("#" * 2_000_000, "1:1: the file is larger than the limit of 1 MiB", id="size"),
        pytest.param("[" * 500, "1:51: nested deeper than the limit of 50", id="depth"),
        pytest.param(TOWER, "49:12: nested deeper than the limit of 50", id="depth by aliases"),
        pytest.param(BOMB, "6:20: more than the limit of 50,000 values", id="aliases"),
    ],
)
def test_a_file_that_is_no_flow_gets_one_message_with_the_cause(folder, content, problem):
    [found] = folder.refusal(content)
    assert found.startswith(f"flow.yaml:{problem}")


def test_endless_nesting_does_not_overflow_the_stack(folder):
    assert "nest" in folder.refusal("[" * 500_000)[0]


@pytest.mark.parametrize(
    ("written", "corrected"),
    [
        ('- aiTap: "OK" button', """- aiTap: '"OK" button'"""),
        ("""- aiAssert: "Ann's # 2" is visible  # why""", """- aiAssert: '"Ann''s # 2" is visible'  # why"""),
        ("- aiAssert: 'Pay' is visible", "- aiAssert: '''Pay'' is visible'"),
        ("- aiAssert: it says Total: 5", "- aiAssert: 'it says Total: 5'"),
    ],
)
def test_a_half_quoted_text_gets_its_corrected_line(folder, written, corrected):
    [found] = folder.refusal(folder.around(written))
    assert found.startswith("flow.yaml:4:") and found.endswith(f"must be quoted as a whole, as in: {corrected}")


def test_pasted_marks_within_a_text_are_the_users_own(folder):
    steps = folder.steps("- aiAct: |\n    \u3000first\n    ```\n- aiAct: a\xa0b\n    Note：c")
    assert [step.goal for step in steps] == ["first\n```", "a\xa0b Note：c"]


def test_curly_quotes_are_named(folder):
    [warning] = folder.load(folder.around("- aiInput: “名字”的输入框\n  value: “Ann”")).warnings
    assert "5:16: warning: curly quotes stay in the text" in str(warning)
    assert "curly quotes do not quote" in folder.refusal(folder.around("- aiQuery: “{a: string}”"))[0]


def test_a_key_in_the_wrong_place_is_told_where_it_belongs(folder):
    text = "deviceId: a\nvariables: {}\ntasks:\n- aiAssert: x\n  flow:\n  - sleep: 1\n    continueOnError: true"
    hints = [problem.rpartition("; ")[2] for problem in folder.refusal(text)]
    assert hints == [
        'it belongs under "android"',
        "it belongs in flowtap.yaml",
        'a step runs only as an item of "flow"',
        "it belongs on a task",
    ]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidFile, match=r"gone\.yaml:1:1: cannot read the file: No such file"):
        load_flow(tmp_path / "gone.yaml")


def test_all_problems_are_listed_in_order(folder):
    found = folder.refusal("engine: x\nandroid:\n  displayId: x\n" + folder.around("- sleep: x\n- aiTap:\n- nope: 1"))
    assert [line.split(":")[1] for line in found] == ["1", "3", "7", "8", "9"]


def test_unknown_keys_outside_steps_only_warn(folder):
    flow = folder.load("android:\n  deviceID: x\n  scrcpyConfig: {enabled: yes}\n" + folder.around("- ai: go"))
    assert folder.shown(flow.warnings) == [
        'flow.yaml:2:3: warning: unknown key "deviceID" in android; did you mean "deviceId"?'
    ]


def test_a_flow_with_no_steps_warns(folder):
    assert "tests nothing" in folder.load("tasks: []").warnings[0].message


def test_a_key_cannot_write_to_the_terminal(folder):
    [found] = folder.refusal(folder.around('- "\\e[2J\\x9b\\n": x'))
    assert found.isprintable()


def test_anchors_and_merge_keys_share_options(folder):
    steps = folder.steps("- &slow {aiWaitFor: a, timeout: 9}\n- <<: *slow\n  aiWaitFor: b\n- *slow")
    assert [(step.claim, step.wait_ms) for step in steps] == [("a", 9), ("b", 9), ("a", 9)]


def test_content_stands_in_for_a_file_that_is_not_saved_yet(folder):
    flow = load_flow(folder.path / "new.yaml", content=folder.around("- ai: go").encode())
    assert (flow.path.name, flow.tasks[0].steps[0].goal) == ("new.yaml", "go")


@pytest.mark.parametrize(
    "text",
    ["appId: com.example\n---\n- launchApp\n- tapOn: Go\n", "url: https://a.example\n---\n- back\n", "- launchApp\n"],
)
def test_a_maestro_flow_is_refused_as_what_it_is(folder, text):
    (problem,) = folder.refusal(text)
    assert problem.startswith("flow.yaml:1:1: this is a Maestro flow")
