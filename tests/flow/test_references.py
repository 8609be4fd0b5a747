import pytest

from flowtap.actions import Launch, PressKey
from flowtap.flow.problems import InvalidFile
from flowtap.flow.reader import unknown_variables, variable_names
from flowtap.project import Flags

CAPTURE = "- aiString: the code\n  name: code\n- aiInput: Code\n  value: %s"


def test_a_named_result_is_known_to_later_steps(folder):
    assert unknown_variables(folder.load(folder.around(CAPTURE % "${code} ${code.part}")), ()) == ()


def test_a_misspelt_variable_is_pointed_at(folder):
    flow = folder.load(folder.around(CAPTURE % "it is ${cod}"))
    assert folder.shown(unknown_variables(flow, (), warning=True)) == [
        'flow.yaml:7:22: warning: unknown variable "cod"; did you mean "code"?'
    ]


def test_a_result_is_unknown_before_its_step(folder):
    [problem] = unknown_variables(folder.load(folder.around("- aiString: ${code}\n  name: code")), ())
    assert "no value yet" in problem.message and not problem.warning


def test_defaults_escapes_comments_and_ignored_options_need_no_value(folder):
    flow = folder.load("agent: {testId: '${ID}'}\n" + folder.around("- ai: ${A:-x} $${B} ${C}  # ${D}"))
    assert unknown_variables(flow, {"C"}) == ()
    assert variable_names(flow) == {"A", "C"}


def test_a_value_cannot_change_the_files_structure(folder):
    [step] = folder.steps("- {aiTap: ${WHAT}}", WHAT="x, sleep: 5")
    assert step.action.target.text == "${WHAT}"


def test_a_flag_spares_the_variable_of_the_option_that_it_overrides(folder):
    text = "android: {deviceId: ${SERIAL}, displayId: ${DISPLAY}, launch: ${APP}}\ntasks: []"
    assert len(unknown_variables(folder.load(text), ())) == 3
    flow = folder.load(text, Flags(options={"android.deviceId": "a", "android.display-id": "1", "android.launch": "b"}))
    assert unknown_variables(flow, ()) == ()
    assert flow.setup[0].action == Launch("b")


def test_numbers_choices_and_keys_are_filled_from_the_environment_at_load(folder):
    text = "- aiWaitFor: x\n  timeout: ${T}\n- aiScroll:\n  direction: ${D:-up}\n- aiKeyboardPress: ${K}"
    wait, scroll, key = folder.steps(text, T="900", K="Tab")
    assert (wait.wait_ms, scroll.action.direction, key.action) == (900, "up", PressKey("tab"))
    assert [problem.at.line for problem in unknown_variables(folder.load(folder.around(text)), {"T", "K"})] == [5, 8]


def test_a_wrong_value_is_not_shown(folder):
    found = folder.refusal(folder.around("- aiWaitFor: x\n  timeout: ${PIN}\n- aiKeyboardPress: ${PIN}"), PIN="marker")
    assert len(found) == 2 and "marker" not in str(found)


def test_a_result_cannot_fill_a_value_that_is_needed_at_load(folder):
    [found] = folder.refusal(folder.around("- aiNumber: x\n  name: n\n- aiWaitFor: x\n  timeout: ${n}"), n="5")
    assert found.startswith("flow.yaml:7:18: ${n} is known only during the run")


def test_another_tools_placeholder_warns(folder):
    assert "${ENV:A} stays as it is" in folder.load(folder.around("- ai: type ${ENV:A}")).warnings[0].message


def test_a_placeholder_with_no_closing_brace_is_refused(folder):
    with pytest.raises(InvalidFile, match=r'flow.yaml:5:16: "\$\{ref" has no closing brace'):
        folder.load(folder.around("- aiInput: Code\n  value: ${ref and ${other}"))


@pytest.mark.parametrize(
    ("value", "warning"),
    [
        ("12 High Street #4", 'the text is "12 High Street"'),
        ("12 # 4", None),
        ("Flat # 4", 'the text is "Flat"'),
        ("'12 High Street #4'", None),
        ("High Street # where the shop is", None),
        ("High Street  #4", None),
        ("$${price}", 'write ${= "$"}${price}'),
        ("$${other}", None),
    ],
)
def test_a_text_that_is_not_used_as_it_looks_gets_a_warning(folder, value, warning):
    flow = folder.load("rows: [{price: 20}]\n" + folder.around(f"- aiInput: Code\n  value: {value}"))
    assert [warning in problem.message for problem in flow.warnings] == ([True] if warning else [])


def test_a_value_that_dotenv_cuts_gets_a_warning_that_hides_a_secret(folder):
    folder.write(".env", 'ROOM=Flat #4\n\nPASSWORD=open #sesame\nQUOTED="a #b"\nPLAIN=x # a comment\n')
    first, second = folder.shown(folder.project().warnings)
    assert first.startswith('.env:1:1: warning: " #" starts a comment, so ROOM is "Flat";')
    assert second.startswith('.env:3:1: warning: " #" starts a comment, so PASSWORD is its first 4 characters;')
