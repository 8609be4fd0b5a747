"""What one flow has learnt serves the others, and only where it is right."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from flowtap.planning.reuse.index import INDEX_FILE, IndexQuery, look_up
from flowtap.virtual import Phone
from support.flows import failure, passed, pick, plan, script

WRIST = "- aiAction: find something for my wrist"


@pytest.fixture
def run(bench):
    """Runs the flow of this name on a new phone. With no replies there is no model."""

    def run_named(name, steps, *replies, phone=None, **options):
        bench.path, bench.lock = bench.folder / f"{name}.yaml", bench.folder / f"{name}.lock"
        options = {"limits": {"find_ms": 100}, **options}
        return bench.restart(phone).run(steps, model=script(*replies) if replies else None, **options)

    return run_named


@pytest.fixture
def taught(run):
    passed(run("teacher", WRIST, plan(("tap", "Vista"))))


def one_by_one(*actions):
    return [*(plan(action, status="continue") for action in actions), plan()]


def taps(*labels):
    return one_by_one(*(("tap", label) for label in labels))


def shows_product(bench, name):
    return bench.phone.shop.screen == "product" and bool(bench.phone.find(name))


def left_to_a_model(bench, attempt):
    return attempt.status == "unsure" and not bench.phone.taps


def test_a_solved_step_needs_no_model_and_goes_into_the_flows_own_lock(bench, run, taught):
    attempt = passed(run("pupil", "- ai: Find  something for my WRIST."))
    assert (attempt.steps[0].planner, shows_product(bench, "Vista Watch")) == ("shared", True)
    assert (bench.folder / ".flowtap/.gitignore").read_text() == "*\n"

    shutil.rmtree(bench.folder / ".flowtap")
    (bench.folder / "teacher.lock").unlink()
    for mode in ("replay", "auto"):
        assert passed(run("pupil", None, mode=mode)).steps[0].planner == "recording"
    assert not (bench.folder / ".flowtap").exists()


@pytest.mark.parametrize(
    ("steps", "options"),
    [
        (WRIST, {"mode": "replay"}),
        (WRIST, {"mode": "record"}),
        (WRIST, {"mode": "live"}),
        (WRIST, {"context": "I wear headphones on my wrist"}),
        (f"{WRIST}\n  cacheable: false", {}),
        (f"{WRIST}\n  context: I wear headphones on it", {}),
        (f"{WRIST} band", {}),
        (f"- launch: shop://cart\n{WRIST}", {}),
    ],
)
def test_what_is_not_shared(bench, run, taught, steps, options):
    assert left_to_a_model(bench, run("pupil", steps, **options))


def test_a_step_solved_under_a_context_serves_that_context_alone(bench, run):
    passed(run("teacher", WRIST, plan(("tap", "Aurora")), context="by wrist I mean ears"))
    assert left_to_a_model(bench, run("pupil", WRIST))
    passed(run("pupil", WRIST, context="by wrist I mean ears"))


def test_another_language_shares_nothing(bench, run, taught):
    bench.lock.write_text(bench.lock.read_text().replace("device: en", "device: de"))
    assert left_to_a_model(bench, run("pupil", WRIST))


def test_rules_come_first_and_never_open_the_index(bench, run, taught):
    assert passed(run("pupil", "- aiTap: Cart")).steps[0].planner == "rules"
    assert not (bench.folder / ".flowtap").exists()


def test_the_engine_does_not_import_the_index():
    code = "import sys, flowtap.session; sys.exit('sqlite3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("item", ["${thing}", '"Vista Watch"'])
def test_a_variable_may_have_another_name_or_be_quoted_text(bench, run, item):
    step = "- aiAction: look at {} more closely"
    passed(run("teacher", step.format("${item}"), plan(("tap", "Pebble")), env={"item": "Pebble Speaker"}))
    passed(run("pupil", step.format(item), env={"thing": "Vista Watch", "item": "Pebble Speaker"}))
    assert shows_product(bench, "Vista Watch")
    assert "${item}" not in bench.lock.read_text()


@pytest.mark.parametrize("taught_with", ["${part}", "wrist"])
def test_an_interpreted_value_serves_that_value_alone(bench, run, taught_with):
    step = "- aiAction: find something for my "
    passed(run("teacher", step + taught_with, plan(("tap", "Vista")), env={"part": "wrist"}))
    assert left_to_a_model(bench, run("pupil", step + "${limb}", env={"limb": "ears"}))
    passed(run("pupil", None, env={"limb": "wrist"}))
    assert left_to_a_model(bench, run("pupil", None, env={"limb": "ears"}))


def test_quoted_text_that_was_only_typed_may_differ(bench, run):
    passed(run("teacher", '- aiAction: hunt for "lamp"', plan(("type", "Search products", "lamp"))))
    passed(run("pupil", '- aiAction: hunt for "Watch"\n- aiKeyboardPress: Enter'))
    assert bench.phone.shop.query == "Watch"


def test_other_quoted_text_and_the_case_of_typed_words_matter(bench, run):
    passed(run("one", '- aiAction: inspect "Vista Watch"', plan(("tap", "Vista"))))
    assert left_to_a_model(bench, run("pupil", '- aiAction: inspect "Pebble Speaker"'))
    passed(run("two", "- aiAction: hunt for lamp", plan(("type", "Search products", "lamp"))))
    assert left_to_a_model(bench, run("pupil", "- aiAction: hunt for LAMP"))


def test_an_item_chosen_from_one_list_is_not_chosen_from_another(bench, run):
    step = "- aiAction: inspect the second one of the lot"
    passed(run("teacher", step, plan(("tap", "Pebble"))))
    assert run("pupil", f"- aiTap: Speakers\n{step}").status == "unsure"
    assert (len(bench.phone.taps), bool(bench.phone.find("Pebble Speaker"))) == (1, True)


def test_a_step_about_one_product_is_not_done_on_anothers_page(bench, run):
    step = "- aiAction: put the Pebble Speaker aside for me"
    passed(run("teacher", f"- aiTap: Pebble Speaker\n{step}", plan(("tap", "Add to cart"))))
    assert (run("pupil", f"- aiTap: Vista Watch\n{step}").status, bench.phone.shop.cart) == ("unsure", {})
    passed(run("pupil", f"- aiTap: Pebble Speaker\n{step}"))


def test_a_box_that_is_already_ticked_is_not_tapped(bench, run):
    step = "- aiAction: keep to wireless ones"
    passed(run("teacher", f"- aiTap: Filter\n{step}", plan(("tap", "Wireless"), ("tap", "Apply"))))
    assert run("pupil", f"- aiTap: Filter\n- aiTap: Wireless\n{step}").status == "unsure"
    assert len(bench.phone.taps) == 2


def test_flows_that_disagree_teach_nothing(bench, run, taught):
    passed(run("rival", WRIST, plan(("tap", "Pebble")), mode="record"))
    assert left_to_a_model(bench, run("pupil", WRIST))


def test_a_control_is_known_by_the_same_words_in_another_kind_of_step(bench, run):
    passed(run("teacher", "- aiLocate: the place for queries", pick("Search products")))
    attempt = passed(run("pupil", "- aiInput: the place for queries\n  value: watch\n- aiKeyboardPress: Enter"))
    assert (attempt.steps[0].planner, bench.phone.shop.query) == ("shared", "watch")
    passed(run("pupil", None, mode="replay"))


def test_a_borrowed_tap_is_recorded_with_the_effect_that_it_had_here(bench, run):
    steps = """
        - launch: shop://account
        - aiInput: Email
          value: a@shop.example
        - aiInput: Password
          value: {}
        - aiTap: the way in
    """
    passed(run("teacher", steps.format("right"), pick("button", "Sign in")))
    passed(run("pupil", steps.format("wrong")))
    passed(run("pupil", None, mode="replay"))
    assert bench.phone.shop.user is None


def test_conditions_and_their_branches_are_shared(bench, run):
    step = "- aiAction: if they are pushing an offer, get rid of it"
    stated = {"holds": 1, "branches": [{"when": "a dialog is showing", "then": "get rid of the offer", "again": False}]}

    def promoting():
        phone = Phone()
        phone.shop.show_promotion()
        return phone

    passed(run("teacher", step, stated, plan(("key", None, "back")), phone=promoting()))
    assert passed(run("pupil", step, phone=promoting())).steps[0].planner == "shared"
    passed(run("pupil", None, mode="replay"))
    assert bench.phone.shop.screen == "products"


def test_a_route_joins_hops_from_several_flows_and_is_the_shortest(bench, run):
    def filled_cart(page="shop://products"):
        phone = Phone()
        phone.tap(*phone.find("Add to cart").center)
        phone.open_url(page)
        return phone

    passed(run("detour", "- aiAction: go to my basket page", *taps("Pebble", '"Cart"'), mode="record", rules=False))
    passed(run("direct", "- aiTap: Cart"))
    passed(run("onward", "- aiTap: Checkout", phone=filled_cart("shop://cart")))
    attempt = passed(run("pupil", "- aiAction: go to the checkout page", phone=filled_cart()))
    assert (attempt.steps[0].planner, bench.phone.shop.screen, len(bench.phone.taps)) == ("shared", "checkout", 3)

    # With nothing in the cart the second hop is not there.
    assert (run("other", "- aiAction: visit checkout").status, bench.phone.shop.screen) == ("unsure", "cart")


def test_a_route_never_goes_through_a_deed(bench, run):
    passed(run("teacher", "- aiAction: go to the till", *taps("Pebble", "Add to cart", '"Cart"', "Checkout")))
    assert run("pupil", "- aiAction: visit the checkout page").status == "unsure"
    assert bench.phone.shop.cart == {}


def test_a_repair_serves_the_other_flows_and_is_marked_in_them(bench, run):
    steps = "- aiTap: Filter\n- aiAction: keep to wireless ones"
    passed(run("one", steps, plan(("tap", "Wireless"), ("tap", "Apply"))))
    passed(run("two", steps))
    passed(run("one", None, plan(("tap", "Show results")), phone=Phone(changes=["new-id-and-label"])))
    (repair,) = passed(run("two", None, phone=Phone(changes=["new-id-and-label"]))).steps[1].repairs
    assert (repair.before, repair.after) == ('tap button "Apply"', 'tap button "Show results"')
    assert bench.phone.shop.filters.connections == {"Wireless"}
    assert "Show results" in bench.lock.read_text()


def test_a_dead_button_fails_a_borrowed_step(bench, run):
    step = "- aiAction: get a pocket speaker ready to pay for"
    passed(run("teacher", step, *taps("Pebble", "Add to cart", '"Cart"', "Checkout")))
    attempt = run("pupil", step, phone=Phone(bugs=["dead-checkout-button"]))
    assert (failure(attempt).blame, len(bench.phone.taps), bench.lock.exists()) == ("app", 4, False)


@pytest.mark.parametrize("trouble", ["damaged", "locked", "unwritable", "bad rows", "bad neighbour"])
def test_trouble_with_the_cache_changes_nothing(bench, run, taught, trouble):
    file = bench.folder / INDEX_FILE
    look_up(bench.folder, IndexQuery("en", []))
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        if trouble == "damaged":
            file.write_bytes(b"not a database" * 500)
        elif trouble == "locked":
            db.execute("BEGIN EXCLUSIVE")
        elif trouble == "unwritable":
            shutil.rmtree(file.parent)
            file.parent.touch()
        elif trouble == "bad rows":
            db.execute("UPDATE paths SET entry = '[1'")
        else:
            (bench.folder / "other.yaml").touch()
            (bench.folder / "other.lock").write_text("<<<<<<< ours\n")
        assert passed(run("pupil", WRIST)).steps[0].planner == "shared"


def test_the_index_follows_the_lock_files_under_parallel_use(bench, run, taught):
    question = IndexQuery("en", ["find something for my wrist"])
    with ThreadPoolExecutor(8) as pool:
        assert {len(known.paths) for known in pool.map(look_up, [bench.folder] * 24, [question] * 24)} == {1}
    bench.lock.write_text(bench.lock.read_text().replace("wrist", "ankle"))
    assert look_up(bench.folder, question).paths == []
