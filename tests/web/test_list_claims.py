"""Claims about a drop-down's choices, every row of a table, and tables that stand side by side."""

from support.flows import passed, script
from support.judges import clause, judgement

CLAIMS = {
    "Ann and Ben can be chosen as the owner": clause("", "items", "#2", op="includes", values=["Ann", "Ben"]),
    "Cy cannot be chosen as the owner": clause("", "absent", "#2", values=["Cy"]),
    "no task is done": clause("", "value", "all open & late", arg="!= done"),
    "no headings divide the tasks": clause("", "order", "all Wash & Iron", op="unbroken"),
    "Bea has paid 20": clause("", "value", "20 @ Bea @ Paid", arg="= 20"),
}


def page(owners=("Ann", "Ben"), state="late", heading="", payers=("Al", "Bea"), paid=(90, 20)):
    def table(header, cells):
        return f"<table style='float:left'><tr><th>{header}{''.join(f'<tr><td>{cell}' for cell in cells)}</table>"

    return (
        f"<h1>Chores</h1><select aria-label=Owner>{''.join(f'<option>{name}' for name in owners)}</select>"
        f"<table><tr><th>Task<th>State<tr><td>Wash<td>open{heading}<tr><td>Iron<td>{state}</table>"
        f"<aside>{table('Who', payers)}</aside><main>{table('Paid', paid)}</main>"
    )


def test_each_claim_holds_on_other_data_and_fails_on_its_own_bug(web):
    def model(request):
        return judgement(request, "true", CLAIMS[request.partition("Claim: ")[2].splitlines()[0]])

    tasks = (f"- {{name: {claim}, continueOnError: true, flow: [aiAssert: {claim}]}}\n" for claim in CLAIMS)
    attempt = passed(web.run(page(), "android:\ntasks:\n" + "".join(tasks), model=model))
    assert [step.needs_model for step in attempt.steps if step.needs_model] == []
    passed(web.run(page(("Di", "Ben", "Ann"), "open", payers=("Bea", "Cyd", "Al"), paid=(20, 5, 1)), mode="replay"))
    broken = page(("Ann", "Benny", "Cy (away)"), "Done", "<tr><th colspan=2>Later", paid=(20, 90))
    steps = web.run(broken, mode="replay", limits={"check_ms": 1}).steps
    assert [step.status for step in steps[1:]] == ["failed"] * len(CLAIMS)


def test_a_refusal_names_every_clause_and_name_at_fault(web):
    sound = clause("Wash is open", "value", "open @ Wash", arg="= open")
    misnamed = clause("Iron is late", "value", "late @ Iron @ Bea", arg="= late")
    twice = clause("for Al", "present", "late @ Chores @ Al")
    false = clause("Iron is late", "value", "open @ Wash", arg="= late")
    replies = ((sound, misnamed, twice), (sound, false), (clause("it", "unstated", values=["no"]),))
    model = script(*(lambda request, each=each: judgement(request, "true", *each) for each in replies))
    passed(web.run(page(), "- aiAssert: Wash is open and Iron is late", model=model))
    first, second = (request.text.partition("rejected: ")[2].partition("\n")[0] for request in web.requests[1:])
    assert first.startswith('clause 2 ("Iron is late"): ')
    assert '"Bea" in `names` is not' in first
    assert 'clause 3 ("for Al"): "Chores" and "Al" are both' in first
    assert second.startswith('clause 2 ("Iron is late"): it does not hold here')
