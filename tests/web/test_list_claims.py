"""Claims about a drop-down's choices, every row of a table, tables side by side, tiles and groups of cards."""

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


def hold_and_fail(web, claims, recorded, healthy, broken):
    """Each claim is recorded, holds on the healthy page, and does not on the broken one."""

    def model(request):
        return judgement(request, "true", claims[request.partition("Claim: ")[2].splitlines()[0]])

    tasks = (f"- {{name: {claim}, continueOnError: true, flow: [aiAssert: {claim}]}}\n" for claim in claims)
    attempt = passed(web.run(recorded, "android:\ntasks:\n" + "".join(tasks), model=model, limits={"check_ms": 1}))
    assert [step.needs_model for step in attempt.steps if step.needs_model] == []
    passed(web.run(healthy, mode="replay", limits={"check_ms": 1}))
    return [step.status for step in web.run(broken, mode="replay", limits={"check_ms": 1}).steps[1:]]


def test_choices_rows_and_tables_side_by_side(web):
    healthy = page(("Di", "Ben", "Ann"), "open", payers=("Bea", "Cyd", "Al"), paid=(20, 5, 1))
    broken = page(("Ann", "Benny", "Cy (away)"), "Done", "<tr><th colspan=2>Later", paid=(20, 90))
    assert hold_and_fail(web, CLAIMS, page(), healthy, broken) == ["failed"] * len(CLAIMS)


def board(tiles, todo, blocked, done, bare=""):
    def group(name, tasks):
        cards = (f"<div class=task><p class=name>{t}</p>{'<button>Edit</button>' * (t != bare)}</div>" for t in tasks)
        return f"<section><h2 id={name}>{name}</h2>{''.join(cards)}</section>"

    boxes = "".join(f"<div><div>{value}</div><div>{caption}</div></div>" for caption, value in tiles.items())
    groups = group("Todo", todo) + group("Blocked", blocked) + group("Done", done)
    return f"<style>.row {{display: flex; gap: 2em}}</style><div class=row>{boxes}</div><div class=row>{groups}</div>"


def test_tiles_and_groups_of_cards(web):
    claims = {
        "the Bugs tile says 3": clause("", "value", "3 @ Bugs", arg="= 3"),
        "Blocked is empty": clause("", "count", "all Wash & Iron @ Blocked", arg="= 0"),
        "Cook is in Done": clause("", "present", "in Cook & Shop @ Done"),
        "Done holds only Cook and Shop": clause("", "items", "all Cook & Shop @ Done", values=["Cook", "Shop"]),
        "each card in Todo has Edit": clause("", "value", "all #7 & #9 @ Todo", arg="= Edit"),
    }
    recorded = board({"Ideas": 8, "Bugs": 3}, ["Wash", "Iron"], [], ["Cook", "Shop"])
    healthy = board({"Bugs": 3, "Ideas": 9}, ["Iron"], [], ["Shop", "Cook"])
    broken = board({"Ideas": 3, "Bugs": 8}, ["Wash", "Iron", "Cook"], ["Shop"], [], bare="Wash")
    assert hold_and_fail(web, claims, recorded, healthy, broken) == ["failed"] * 2 + ["unsure"] * 3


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
    assert 'tied to "Bea" in `names`' in first
    assert 'clause 3 ("for Al"): "Chores" and "Al" are both' in first
    assert second.startswith('clause 2 ("Iron is late"): it does not hold here')
