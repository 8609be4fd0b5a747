"""Absences, states that must last, and visual claims, in whole flows on a small app of the test's own."""

import pytest

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import Page
from flowtap.virtual.ui.field import Field
from support.apps import phone_with
from support.flows import failure, passed, script
from support.judges import clause, judgement


def install(bench, build, **state):
    """Start a device whose front app shows `build(app)`."""
    return bench.restart(phone_with(lambda app: [kit.toolbar("Notes", None), *build(app)], **state))


def rows(app, names):
    return kit.recycler(app.scroll, [kit.list_item(name, on_tap=lambda: None) for name in names])


def deleting(app):
    """The list is empty for a moment, and then shows what is `left`."""
    delete = kit.button("Delete", lambda: (app.set(shown=[])(), app.after(0.5, app.set(shown=app.left))))
    return [delete, rows(app, app.shown)]


def test_a_list_that_is_empty_for_a_moment_proves_no_absence(bench):
    flow, limits = "- aiTap: Delete\n- aiAssert: '\"Milk\" is not visible'", {"check_ms": 1200}
    passed(install(bench, deleting, shown=["Milk", "Eggs"], left=["Eggs"]).run(flow, limits=limits))
    known = install(bench, deleting, shown=["Milk", "Eggs"], left=["Eggs"]).run(
        mode="replay", limits={"check_ms": 60_000}
    )
    assert passed(known).steps[-1].duration_ms < 60_000  # on the screen that it was recorded on, it need not wait
    broken = install(bench, deleting, shown=["Milk", "Eggs"], left=["Milk", "Eggs"])
    assert broken.run(mode="replay", limits=limits).status == "failed"


def test_there_is_no_reads_the_whole_list_and_is_not_visible_does_not(bench):
    install(bench, lambda app: [rows(app, [*(f"Note {n}" for n in range(24)), "Sofa"])])
    passed(bench.run("- aiAssert: '\"Sofa\" is not visible'"))
    assert bench.run('- aiAssert: there is no "Sofa"').status == "failed"


def test_an_absence_looks_under_the_keyboard(bench):
    install(bench, lambda app: [kit.edit(app.field), kit.spacer(), kit.text("Invalid email")], field=Field("Email"))
    assert bench.run('- aiTap: the Email field\n- aiAssert: there is no "Invalid email"').status == "failed"


def test_a_dialog_proves_no_absence_of_what_is_behind_it(bench):
    class Rating(Page):
        name = "rating"

        def build(self):
            return kit.alert("Rate us", "Please", kit.link("Later", lambda: None))

    install(bench, lambda app: [kit.text("Sofa"), kit.button("Remove", lambda: app.show(Rating(app)))])
    assert "dialog" in failure(bench.run('- aiTap: Remove\n- aiAssert: there is no "Sofa"')).seen


@pytest.mark.parametrize(("lasts", "status"), [(True, "passed"), (False, "failed")])
def test_an_optimistic_update_must_last(bench, lasts, status):
    def liking(app):
        like = kit.button("Like", lambda: (app.set(liked=True)(), app.after(0.7, app.set(liked=lasts))))
        return [like, *[kit.text("Liked")] * app.liked]

    flow = "- aiTap: Like\n- aiAssert: '\"Liked\" is visible'\n  holdsFor: 1000"
    assert install(bench, liking, liked=False).run(flow).status == status


def test_a_rule_records_the_statement_that_it_matched(bench):
    def saying(words):
        return install(bench, lambda app: [kit.text(words)])

    passed(saying("Verbunden").run("- aiAssert: '\"Verbunden\" is visible'"))
    assert saying("Nicht verbunden").run(mode="replay").status == "unsure"


def test_a_visual_claim_replays_by_its_pixels(bench):
    def badge(colour, count="3"):
        return install(bench, lambda app: [kit.text(f"New {count}", color=colour), kit.text("Other")])

    def looks(request):
        return judgement(request, "true", clause("the badge is red", "looks", "New"), relations=["looks"])

    red, green = (200, 0, 0), (0, 120, 0)
    asking = script(lambda request: judgement(request, "screenshot"), looks)
    passed(badge(red).run("- aiAssert: the badge is red", model=asking))
    (picture,) = bench.lock.with_suffix(".pictures").iterdir()
    passed(badge(red).run(mode="replay"))
    assert badge(red, "8").run(mode="replay").status == "unsure"
    stopped = badge(green).run(mode="replay", keep_screenshots="failures")
    assert (stopped.status, bool(stopped.steps[0].before), bool(stopped.steps[0].after)) == ("unsure", True, True)
    assert badge(green).run(mode="replay", judge=True, model=lambda r: judgement(r, "false")).status == "failed"
    passed(badge((255, 0, 0)).run(model=script(lambda request: judgement(request, "screenshot"), looks)))
    assert [each != picture for each in picture.parent.iterdir()] == [True]
