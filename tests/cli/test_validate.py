from support.cli import NEEDS_MODEL, PASSES
from support.flows import plan


def test_problems_have_positions_and_an_unknown_variable_is_only_a_warning(cli):
    cli.write("a.yaml", "- aiAction: type ${WHAT}")
    ran = cli("validate .")
    assert (ran.code, ran.output.startswith("a.yaml:5:24: warning: unknown variable")) == (0, True)
    cli.write("parts/b.yaml", "- aiAsert: \x1b[2J", head="inputs: {}")
    cli.write("c.yaml", "- aiAsert: x")
    ran = cli("validate .")
    assert (ran.code, "\x1b" in ran.output, "parts/b.yaml:" in ran.output) == (2, False, True)
    assert 'c.yaml:5:9: unknown step "aiAsert"; did you mean "aiAssert"?' in ran.output


def test_validating_imports_no_device_model_or_engine_code(cli):
    cli.write("a.yaml", PASSES)
    process = cli.start("validate a.yaml", python=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in process.stdout}
    heavy = {"yaml", "adbutils", "openai", "anthropic", "PIL", "rich", "jinja2", "flowtap.engine", "flowtap.virtual"}
    assert (process.wait(), imported & heavy) == (0, {"yaml"})


def doubts(ran):
    """By line, the heading of each."""
    parts = [line.split(":") for line in ran.output.splitlines()[:-1]]
    return {int(line): heading.strip() for _, line, _, heading, *_ in parts}


def test_locks_lists_what_would_not_replay_and_what_relies_on_rules(cli):
    steps = [
        NEEDS_MODEL,
        '- aiAction: tap "Cart"',
        "- aiAction: scroll down",
        PASSES,
        "- aiQuery: the prices",
        "- {aiAssert: it looks tidy, cacheable: false}",
        '- aiAction: if "Sale" is visible, tap "Sale" and buy the cheapest thing',
        '- aiAction: if "Sale" is visible, tap "No thanks"',
    ]
    cli.write("a.yaml", "\n".join(steps))
    ran = cli("validate --locks a.yaml")
    no, rules = "would not replay", "relies on rules"
    assert (ran.code, doubts(ran)) == (3, {5: no, 6: rules, 9: no, 10: no, 11: "note", 12: rules})
    assert "the branch 'tap \"No thanks\"' has no recording" in ran.output
    cli.write("a.yaml", steps[5])
    assert (cli("validate --locks a.yaml").code, cli("validate --locks --judge a.yaml").code) == (3, 0)


def test_a_recording_clears_its_step_for_the_rows_that_it_fits(cli):
    steps = "- aiAction: look in the ${place}"
    cli.write("a.yaml", steps, head="rows: [{place: basket}]")
    cli.model(plan(("tap", "Cart")))
    assert (cli("validate --locks .").code, cli("run . --device virtual").code) == (3, 0)
    assert cli("validate --locks .").output == "1 file: no errors; 0 steps would not replay\n"
    cli.write("a.yaml", steps, head="rows: [{place: basket}, {place: profile}]")
    assert "(row 2: no recording)" in cli("validate --locks .").output
    (cli.folder / "a.lock").write_text("version: 99\n")
    ran = cli("validate --locks .")
    assert (ran.code, "newer flowtap" in ran.output) == (2, True)
