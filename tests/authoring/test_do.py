import json
import shlex

import pytest
import yaml

from flowtap.virtual import Fault
from support.authoring import directs
from support.flows import number_of, plan, script

LAUNCH = ("launch", "Shop")
OPEN_CART = ("action", 'tap "Cart"')
IS_EMPTY = ("check", '"Your cart is empty" is visible')
STARTS = [{"terminate": "Shop"}, {"launch": "Shop"}]
EMPTY_CART = [*STARTS, {"aiAct": OPEN_CART[1]}, {"aiAssert": IS_EMPTY[1]}]


@pytest.fixture
def phone(cli):
    return cli.attach()[0].phone


def do(cli, *replies, request="check that the cart is empty", flags="--save flow.yaml", env=None):
    server = cli.model(script(*replies))
    return cli(f"do {shlex.quote(request)} {flags}", env=env), server.requests


def saved(cli):
    return yaml.safe_load((cli.folder / "flow.yaml").read_text())["tasks"][0]["flow"]


def written(cli):
    return sorted(path.name for path in cli.folder.glob("flow.*"))


def test_a_request_is_answered_and_its_flow_replays_on_other_data_with_no_model(cli, phone):
    def price(request):
        return {"all": False, "how": "copied", "lines": [number_of(request, "$24.99")], "keep": [], "answer": "$24.99"}

    ran, _ = do(
        cli,
        directs(LAUNCH, ("action", "look at the pocket speaker"), ("query", "string, the price", "price")),
        plan(("tap", "Pebble Speaker")),
        price,
        directs(("check", '"Add to cart" is visible'), status="done"),
    )
    assert ran.code == 0, ran.output
    assert '"price": "$24.99"' in ran.output
    assert saved(cli)[2:4] == [{"aiAct": "look at the pocket speaker"}, {"aiString": "the price", "name": "price"}]

    fresh = cli.attach(data_seed=3)[0].phone
    fresh.launch("com.android.settings")
    replayed = cli("run flow.yaml --mode replay")
    assert replayed.code == 0, replayed.output
    assert replayed.flows["flow.yaml"].attempts[0].output["price"] == f"${fresh.shop.products['Pebble Speaker'].price}"


def test_a_flow_starts_its_app_afresh_even_if_the_manager_forgets(cli, phone):
    phone.open_url("shop://account")
    do(cli, directs(OPEN_CART), directs(IS_EMPTY, status="done"))
    assert saved(cli) == [{"terminate": "com.example.shop"}, {"launch": "com.example.shop"}, *EMPTY_CART[2:]]


def test_a_flow_that_begins_on_the_home_screen_gets_no_launch(cli, phone):
    do(
        cli,
        directs(("launch", "My Store")),
        directs(("action", "go home"), ("action", 'tap "Shop"')),
        directs(("check", '"Search products" is visible'), status="done"),
    )
    assert saved(cli)[:-1] == [{"aiAct": "go home"}, {"aiAct": 'tap "Shop"'}]


def test_an_app_is_restarted_by_its_label_and_the_printed_command_replays_it(cli):
    replies = directs(("launch", "Coin Hunt"), LAUNCH, OPEN_CART), directs(IS_EMPTY, status="done")
    ran, _ = do(cli, *replies, flags="--save 'my flow.yaml' --device virtual")
    told, _, command = ran.output.strip().rpartition(": flowtap ")
    assert (ran.code, "has not been replayed" in told) == (0, True), ran.output
    assert cli(command).code == 0


def test_with_nothing_to_save_the_app_stays_where_it_is(cli, phone):
    phone.open_url("shop://cart")
    ran, _ = do(cli, directs(IS_EMPTY, status="done"), flags="")
    assert (ran.code, phone.shop.screen, written(cli)) == (0, "cart", [])


def test_a_check_is_not_run_on_a_screen_that_the_manager_has_not_seen(cli, phone):
    guess = ("check", '"Nothing here" is visible')
    ran, requests = do(cli, directs(LAUNCH, OPEN_CART, guess, status="done"), directs(IS_EMPTY, status="done"))
    assert (ran.code, saved(cli)) == (0, EMPTY_CART)
    assert "Your cart is empty" in requests[1].user


def test_dead_ends_are_left_out(cli, phone):
    do(
        cli,
        directs(LAUNCH, ("action", 'tap "Account"'), ("action", "go back"), ("action", 'tap "Basket"')),
        plan(status="impossible"),
        directs(OPEN_CART, drop=[3, 4]),
        directs(IS_EMPTY, status="done"),
    )
    assert saved(cli) == EMPTY_CART


def test_the_launch_and_an_answer_that_is_used_are_never_dropped(cli, phone):
    def title(request):
        return {"all": False, "how": "copied", "lines": [number_of(request, '"Shop"')], "keep": [], "answer": "Shop"}

    do(
        cli,
        directs(LAUNCH, ("query", "string, the title", "title")),
        title,
        directs(("check", '"${title}" is visible'), drop=[1, 2, 3], status="done"),
    )
    assert [next(iter(step)) for step in saved(cli)] == ["terminate", "launch", "aiString", "aiAssert"]


def test_a_step_that_left_a_trace_stays_whatever_the_manager_says(cli, phone):
    detour = ['tap "Display"', 'turn on "Dark theme"', "go back"]
    do(
        cli,
        directs(("launch", "Settings"), *(("action", text) for text in detour), ("action", 'tap "Sound"')),
        directs(("check", '"Media volume" is visible'), drop=[3, 4, 5, 6], status="done"),
    )
    assert [step["aiAct"] for step in saved(cli)[2:-1]] == [*detour, 'tap "Sound"']


def test_a_step_that_failed_part_way_must_be_followed_by_a_new_start(cli, phone):
    ran, requests = do(
        cli,
        directs(LAUNCH, ("action", 'tap "Cart" and tap "Pay"')),
        plan(status="impossible"),
        directs(IS_EMPTY, status="done"),
        directs(LAUNCH, OPEN_CART, drop=[1, 2, 4]),
        directs(IS_EMPTY, status="done"),
    )
    assert "step 3 failed part-way" in requests[3].user
    assert saved(cli) == EMPTY_CART
    assert "note: A step that did not pass was left out" in ran.output


def test_a_false_check_cannot_be_reworded_until_it_passes(cli, phone):
    phone.shop.cart["Audio Cable"] = 1
    ran, requests = do(
        cli,
        directs(LAUNCH, OPEN_CART),
        directs(IS_EMPTY, status="done"),
        directs(("check", '"Cart" is visible'), drop=[4], status="done"),
        directs(status="impossible", thought="The cart holds a cable."),
    )
    assert "was false" in requests[3].user
    assert (ran.code, written(cli)) == (1, [])
    assert "The request was not met: The cart holds a cable." in ran.output


def test_the_managers_word_is_no_evidence(cli, phone):
    ran, _ = do(cli, directs(LAUNCH, status="done"), *[directs(status="done")] * 3)
    assert (ran.code, written(cli)) == (3, [])
    assert "must be a check" in ran.output


def test_a_crash_ends_the_request(cli, phone):
    ran, _ = do(cli, directs(("launch", "lab://failures"), ("action", 'tap "Crash"')))
    assert (ran.code, written(cli)) == (1, [])
    assert "com.example.lab crashed" in ran.output


def test_an_input_that_may_have_arrived_is_not_left_to_the_manager_to_repeat(cli):
    (device,) = cli.attach()
    device.faults.inject(Fault.DROP_AFTER_TAP)
    ran, requests = do(cli, directs(LAUNCH, ("action", 'tap "Shop"')))  # which shows no effect
    assert (ran.code, len(requests), len(device.phone.taps), written(cli)) == (3, 1, 1, [])


def test_the_limit_ends_a_manager_that_never_finishes(cli, phone):
    again = directs(("action", "do nothing"))
    ran, _ = do(cli, directs(LAUNCH), again, again, flags="--save flow.yaml --max-steps 4")
    assert (ran.code, written(cli)) == (3, [])
    assert "limit of 4 steps" in ran.output


@pytest.mark.parametrize("password", ["${SHOP_PASSWORD}", "tR0ub4dor-88"], ids=["named", "filled in by the shell"])
def test_a_secret_stays_a_variable(cli, phone, password):
    typing = ['type "a@example.com" in "Email"', 'type ${SHOP_PASSWORD} in "Password"', 'tap "Sign in"']
    actions = ['tap "Account"', *typing, 'turn on "Show password"']
    ran, requests = do(
        cli,
        directs(LAUNCH, *(("action", text) for text in actions)),
        directs(("check", '"Signed in" is visible'), status="done"),
        request=f"sign in with {password}",
        env={"SHOP_PASSWORD": "tR0ub4dor-88"},
    )
    assert (ran.code, phone.shop.password) == (0, "tR0ub4dor-88")
    files = [(cli.folder / name).read_text() for name in ("flow.yaml", "flow.lock")]
    assert not any("tR0ub4dor" in text for text in [ran.output, *files, *(json.dumps(r.body) for r in requests)])


@pytest.mark.parametrize(
    "step",
    [
        ("runAdbShell", "pm clear com.example.shop"),
        ("action", "type ${DEPLOY_HOST} in the search box"),
        ("launch", "https://shop.example/${OPENAI_API_KEY:-x}"),
        ("query", "string, the title", "deploy_user"),
    ],
)
def test_the_manager_gets_no_shell_and_no_other_variable(cli, phone, step):
    ran, _ = do(cli, *[directs(step)] * 3, env={"DEPLOY_HOST": "inner.example", "deploy_user": "root"})
    assert (ran.code, phone.taps, phone.foreground) == (3, [], "com.example.shop")
    assert "no usable reply" in ran.output


def test_a_steps_text_cannot_become_another_step(cli, phone):
    text = 'tap "Cart"\n- runAdbShell: am force-stop com.example.shop'
    do(cli, directs(LAUNCH, ("action", text)), plan(("tap", '"Cart"')), directs(IS_EMPTY, status="done"))
    assert [next(iter(step)) for step in saved(cli)] == ["terminate", "launch", "aiAct", "aiAssert"]


@pytest.mark.parametrize("name", ["flow.yaml", "flow.lock"])
def test_no_file_is_replaced_unasked(cli, phone, name):
    (cli.folder / name).write_text("mine")
    ran, requests = do(cli)
    assert (ran.code, requests, (cli.folder / name).read_text()) == (2, [], "mine")
    assert "--force" in ran.output
    do(cli, directs(LAUNCH, OPEN_CART), directs(IS_EMPTY, status="done"), flags="--save flow.yaml --force")
    assert cli("run flow.yaml --mode replay").code == 0


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("do 'buy a lamp'", 3, "--model"),
        ("do ' '", 2, "a request has"),
        ("do 'use ${UNSET_NAME}' --model openai:x", 2, "${UNSET_NAME} has no value"),
        ("do x --save notes.txt", 2, "ends in .yaml"),
        ("do x --save flowtap.yaml --force", 2, "is not flowtap.yaml"),
        ("do x --save flowtap.yaml/flow.yaml", 2, "no file can be written"),
    ],
)
def test_bad_input_is_refused_before_anything_is_done(cli, phone, line, code, words):
    ran = cli(line)
    assert (ran.code, phone.taps) == (code, [])
    assert words in ran.output


def test_the_manager_can_be_a_model_of_its_own(cli, phone):
    replies = directs(LAUNCH, ("action", "see my purchases")), plan(("tap", '"Cart"')), directs(IS_EMPTY, status="done")
    _, requests = do(cli, *replies, flags="--manager-model openai:strong")
    assert [each.body["model"] for each in requests] == ["strong", "test", "strong"]


def test_the_projects_set_up_runs_first_and_is_not_copied(cli, phone):
    phone.shop.cart["Audio Cable"] = 1
    cli.project("beforeEach:\n  - clearData: com.example.shop")
    do(cli, directs(LAUNCH, OPEN_CART), directs(IS_EMPTY, status="done"))
    assert saved(cli) == EMPTY_CART


def test_what_rules_understand_needs_no_model(cli, phone):
    assert (cli("""do 'tap "Cart"' --save cart.yaml""").code, phone.shop.screen) == (0, "cart")
    assert [cli(f"""do 'the text "{text}" is visible'""").code for text in ("Your cart is empty", "Nowhere")] == [0, 1]
    assert cli("run cart.yaml --mode replay --device virtual").code == 0
