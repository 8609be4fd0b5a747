"""`set`, `assertThat`, `when` and `repeat` in whole flows."""

import msgspec

from flowtap.virtual import Phone
from support.flows import failure, passed, pick, script


def lines(attempt):
    return [(step.kind, step.title, step.status) for step in attempt.steps]


def test_set_and_assert_that_work_on_values_and_a_failure_shows_them(bench):
    attempt = bench.run(
        """
        - set: {before: 10, code: 007, fee: 1.10, due: "${= today + days(3)}", cart: {total: "${= before * 3}"}}
        - set: {PIN: "48213"}
        - assertThat: code ~ fee == "0071.10" and fee > 1 and due == "2027-03-12" and PIN == "48213"
        - assertThat: cart.total == 2 * before
        """
    )
    assert [step.status for step in attempt.steps] == ["passed", "passed", "passed", "failed"]
    assert failure(attempt).seen == "cart.total is 30; before is 10"
    assert b"48213" not in msgspec.json.encode(attempt)
    assert bench.run("""- assertThat: '"1 == 2"'""").status == "unsure"


def test_when_runs_a_step_only_if_its_condition_holds(bench):
    (bench.folder / "part.yaml").write_text("inputs:\ntasks: [{flow: [aiTap: Transfer]}]")
    attempt = bench.run(
        """
        - launch: lab://secure
        - aiTap: Skip
          when: '"Skip" is visible'
        - aiTap: Transfer
          when: '"Balance" is visible'
        - runFlow: part.yaml
          when: ${= 1 > 2}
        - runFlow: part.yaml
          when: ${AGAIN}
        """,
        env={"AGAIN": "true"},
        mode="replay",
    )
    assert bench.phone.lab.pressed == ["Transfer", "Transfer"]
    assert [step.title for step in passed(attempt).steps if step.unneeded] == ["tap Skip", "tap Transfer"]


def test_a_condition_that_cannot_be_decided_is_not_false(bench):
    for condition in ("the shop looks inviting", "${= missing.part > 1}", "${WORD}"):
        attempt = bench.run(f"- aiTap: Cart\n  when: {condition}\n- sleep: 1", env={"WORD": "no"}, mode="replay")
        assert [step.status for step in attempt.steps] == ["unsure", "skipped", "skipped"]
    assert bench.phone.taps == []


def test_a_flow_whose_steps_are_all_left_out_is_not_green(bench):
    for step in ("- aiTap: Cart\n  when: false", "- repeat: {forEach: [], flow: [aiTap: Cart]}"):
        attempt = bench.run(step)
        assert attempt.status == "unsure" and "tested nothing" in attempt.failure.message


def test_a_condition_in_free_words_is_stated_once_even_while_it_is_false(bench):
    steps = "- aiTap: No thanks\n  when: something has popped up\n- aiTap: Cart"
    stated = {"branches": [{"when": "a dialog is showing", "then": "go on", "again": False}], "holds": 0}
    passed(bench.run(steps, model=script(stated)))
    bench.restart().phone.shop.show_promotion()
    replayed = passed(bench.run(mode="replay"))
    assert (replayed.steps[0].data, bench.phone.shop.screen) == (True, "cart")


def test_each_turn_shows_and_one_recording_serves_them_all(bench):
    steps = """
    - launch: lab://typing
    - set: {words: [{text: one}, {text: two}, {text: three}], typed: ""}
    - repeat:
        forEach: ${words}
        as: word
        flow:
          - aiInput: where a letter goes
            value: ${word.text}
          - set: {typed: "${typed}${word.text} "}
    - assertThat: typed == "one two three "
    """
    recorded = passed(bench.run(steps, model=script(pick("Message"))))
    assert [step.title for step in recorded.steps if step.kind == "repeat"][1] == 'turn 2 of 3, word = {"text": "two"}'
    bench.restart()
    passed(bench.run(mode="replay"))
    assert bench.phone.lab.fields["message"].text == "three"


def test_a_while_loop_ends_with_its_condition_and_fails_at_its_bound(bench):
    steps = """
    - launch: shop://cart
    - repeat: {while: '"Remove" is visible', max: %d, flow: [aiTap: {text: Remove, index: 0}]}
    - aiAssert: the text "Remove" is not visible
    """

    def filled(count):
        phone = Phone()
        phone.shop.cart.update(dict.fromkeys(["Aurora Headphones", "Pebble Speaker", "Vista Watch"][:count], 1))
        return bench.restart(phone).phone.shop

    shop = filled(3)
    passed(bench.run(steps % 5))
    assert shop.cart == {}
    shop = filled(2)  # so that another turn is the last
    passed(bench.run(mode="replay"))
    assert shop.cart == {}
    shop = filled(3)
    stopped = bench.run(steps % 2, mode="replay")
    assert (stopped.status, len(shop.cart)) == ("failed", 1) and "after 2 turns" in failure(stopped).message


def test_loops_nest_stop_at_a_failure_and_refuse_what_is_no_bound(bench):
    attempt = bench.run(
        """
        - set: {n: 0}
        - repeat:
            times: ${= 1 + 2}
            flow:
              - repeat: {while: "${= n % 2 == 0 or n == 1}", flow: [set: {n: "${= n + 1}"}]}
              - set: {n: "${= n + 1}"}
              - assertThat: n < 6
        """
    )
    assert failure(attempt).seen == "n is 6"
    assert [title for _, title, _ in lines(attempt) if " of 3" in title] == ["turn 1 of 3", "turn 2 of 3"]
    for loop in ('times: "${= 10 ** 6}"', 'forEach: "${= 5}"'):
        assert failure(bench.run(f"- repeat: {{{loop}, flow: [sleep: 1]}}")).blame == "flow"
