"""What is refused in `http`, `set`, `assertThat`, `when`, `repeat`, `setDevice` and exact targets when a flow loads."""

import pytest

from flowtap.flow.reader import unknown_variables


@pytest.mark.parametrize(
    ("step", "problem"),
    [
        ("- http: {url: 'http://localhost', method: POTS}", '4:49: http does not know the method "POTS"'),
        ("- http: {url: 'http://localhost', json: 1, until: status == 200}", "4:57: http cannot poll with POST"),
        ("- http: {url: 'http://localhost', json: 1, form: {a: 1}}", 'has both "json" and "form"'),
        ("- http: {url: 'http://localhost', status: ok}", "needs a status from 100 to 599"),
        ("- http: file:///tmp/a", "starts with http:// or https://"),
        ("- set: {my name: 1}", '4:15: set cannot name a variable "my name"'),
        ("- assertThat: total = 2", "compare with =="),
        ("""- assertThat: '"${total}" != "2"'""", "write total for ${total}"),
        ("- when: 'true'", '"when" stands beside a step'),
        ("- sleep: 1\n  when:", "when needs a statement"),
        ("- sleep: 1\n  when: ${n} > 2", "write when: ${= n > 2}"),
        ("- repeat: {flow: [sleep: 1]}", "exactly one of"),
        ("- repeat: {times: 1001, flow: [sleep: 1]}", "up to 1,000"),
        ("- repeat: {times: 2, flow: []}", 'needs "flow"'),
        ("- repeat: {times: 2, flow: [aiTpa: Add]}", '4:35: unknown step "aiTpa"'),
        ("- repeat: {forEach: items, flow: [sleep: 1]}", "such as ${items}"),
        ("- aiTap: {index: 1}", 'or else by "id" or "text"'),
        ("- aiDragAndDrop: {from: {id: a}, to: the bin}", "both its targets in words"),
        ("- setDevice: {orientation: sideways}", "4:34: orientation must be portrait or landscape"),
        ("- setDevice: {location: {latitude: 91, longitude: 0}}", "latitude from -90 to 90"),
        ("- setDevice: {viewport: 800x600}", "needs a browser"),
        ("- setDevice: {}", "needs a state"),
        ("- aiTap: Add\n  repeat: 3", 'unknown key "repeat" in aiTap'),
    ],
)
def test_a_wrong_step_is_refused_with_its_place(folder, step, problem):
    (found,) = folder.refusal(folder.around(step))
    assert problem in found


def test_beside_another_step_repeat_is_its_option(folder):
    (swipe,) = folder.steps("- repeat: 3\n  aiSwipe:\n  direction: left")
    assert swipe.action.times == 3


def test_a_variable_is_known_only_where_it_has_a_value(folder):
    steps = """
    - repeat: {forEach: [a], flow: [aiTap: "${item}"]}
    - http: {url: "http://localhost", until: "${= json.ok and reply.status == 200}"}
      name: reply
    - set: {a: "${reply.text}", b: "${a} ${item} ${c}", c: 1}
    - assertThat: b == json
    """
    unknown = unknown_variables(folder.load(folder.around(steps)), ())
    assert [(each.at.line, each.message.split('"')[1]) for each in unknown] == [(7, "item"), (7, "c"), (8, "json")]
