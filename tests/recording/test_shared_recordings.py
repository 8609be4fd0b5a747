"""A row or caller that has passed with another's recording is held to it, as to one of its own."""

from flowtap.recording.lockfile import read_lock
from flowtap.virtual.ui import kit
from support.apps import open_app
from support.flows import flow_text, passed

ROWS = "rows: [{item: Sofa}, {item: Lamp}]\ntasks:\n- flow:\n  - aiTap: ${item}\n"


def shop(bench, of_lamp="Added Lamp"):
    def widgets(app):
        sofa, lamp = kit.button("Sofa", app.set(note="Added Sofa")), kit.button("Lamp", app.set(note=of_lamp))
        return [kit.toolbar("Shop", None), sofa, lamp, kit.text(app.note)]

    open_app(bench, widgets, note="Choose one")
    return bench


def test_a_later_row_does_not_record_a_new_error_as_its_own_outcome(bench):
    for row in (1, 2):
        passed(shop(bench).run(ROWS, row=row))
    kept = bench.lock.read_text()
    assert len(read_lock(bench.lock).steps[0].recordings) == 1
    passed(shop(bench).run(row=2))
    assert shop(bench, "Error: could not add").run(row=2).status == "unsure"
    assert bench.lock.read_text() == kept


def test_a_later_row_must_find_its_words_in_the_same_statement(bench):
    for row in (1, 2):
        passed(shop(bench).run(ROWS + "  - aiAssert: '\"Added ${item}\" is visible'", row=row))
    assert shop(bench, "Added Lamp Pro").run(row=2).status == "unsure"


def test_a_second_call_is_held_to_the_first_calls_recording(bench):
    (bench.folder / "add.yaml").write_text(flow_text("- aiTap: ${item}").replace("android:", "inputs: {item: }"))
    passed(shop(bench).run("".join(f"- {{runFlow: add.yaml, inputs: {{item: {n}}}}}\n" for n in ("Sofa", "Lamp"))))
    passed(shop(bench).run())
    assert shop(bench, "Error: could not add").run().status == "unsure"
