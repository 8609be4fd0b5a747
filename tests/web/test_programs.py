"""Goals that depend on data, on pages: tables, controls that show on hover, twins, and the browser's own date."""

import json

from support.flows import passed, plan, script
from support.goals import END, do, op, program

BILLS = """<h1>Bills</h1><label>Amount <input id=amount></label><label>Day <input id=day></label>
<button onclick="tell([amount.value, day.value]); show('Saved')">Save</button>
<table><thead><tr><th>What<th>Note<th>Cost</thead><tbody id=rows></table>
<script>const Real = Date; Date = class extends Real { constructor() { super("%s") } };
rows.innerHTML = %s.map(([a, b, c]) => `<tr><td>${a}<td>${b}<td>${c} (2 people)`).join("")</script>"""

TODOS = """<style>li button {display: none} li:hover button {display: inline}</style><h1>Todos</h1><ul id=todos></ul>
<script>for (const [name, done] of %s) {
  const row = todos.appendChild(document.createElement("li"));
  row.innerHTML = `<input type=checkbox ${done ? "checked" : ""}><label>${name}</label><button>Delete</button>`;
  row.lastChild.onclick = () => { tell([name, done]); row.remove() };
}</script>"""

CALENDAR = """<h1>Day</h1><button onclick="turn(-1)">Back</button> <b id=month></b>
<button onclick="turn(1)">On</button>
<div id=days></div><script>const Real = Date; Date = class extends Real { constructor() { super("%s") } };
let at = new Date();
function turn(by) {
  at = new Real(at.getFullYear(), at.getMonth() + by, 1);
  month.textContent = at.toLocaleDateString("de", {month: "long", year: "numeric"});
  days.replaceChildren(...Array.from({length: 38}, (_, index) => {
    const day = new Real(at.getFullYear(), at.getMonth(), index - 2), cell = document.createElement("button");
    cell.textContent = day.getDate();
    cell.onclick = () => { tell(day.toLocaleDateString("sv")); show("Chosen") };
    return cell;
  }));
}
turn(0)</script>"""


def test_a_value_is_worked_out_from_a_table_and_the_browsers_date(web):
    def page(now, *rows):
        return BILLS % (now, json.dumps(rows))

    typed = ("type", 'field "Amount"', "45"), ("type", 'field "Day"', "28.02.2027"), ("tap", "Save")
    largest = {"order": "numbers(bill.cost)[0]", "descending": True, "take": "1"}
    stated = program(
        *(op("choose", 1, name="bill", count="people", columns={"what": "Tea", "cost": "4.50"}, **largest), END),
        *(do(1, "${= numbers(bill.cost)[0] / 2}"), do(2, "${= format(today - days(1), 'dd.MM.y')}"), do(3)),
    )
    recorded = page("2027-03-01T12:00", ["Tea", "green", "4.50"], ["Rent", "", "90.00"])
    step = "- aiAction: save half of the largest bill, dated yesterday"
    passed(web.run(recorded, step, model=script(plan(*typed, depends="data"), stated)))
    passed(web.run(page("2031-01-01T12:00", ["Bus", "", "9.00"], ["Gas", "May", "101.00"]), mode="replay"))
    assert web.told == [["50.5", "31.12.2030"]]


def test_every_fitting_row_is_deleted_twins_too(web):
    hover, delete = (plan(each, status="continue", depends="data") for each in (("hover", "Milk"), ("tap", "Delete")))
    stated = program(
        op("choose", 1, name="todo", count="checkbox", columns={"name": "Milk"}, where="todo.checked"),
        do(1),
        do(2),
        END,
    )
    model = script(hover, delete, plan(depends="data"), stated)
    passed(web.run(TODOS % '[["Bread", 0], ["Milk", 1]]', "- aiAction: delete what is done", model=model))
    passed(web.run(TODOS % '[["Tea", 1], ["Milk", 0], ["Milk", 1], ["Milk", 1], ["42", 1]]', mode="replay"))
    assert web.told == [["Tea", 1], ["Milk", 1], ["Milk", 1], ["42", 1]]


def test_a_calendar_of_bare_numbers_is_turned_by_its_heading(web):
    day = op("date", 1, date="today + weeks(1)", month="date(title, 'MMMM y', 'de')", previous="Back", next='"On"')
    model = script(plan(("tap", '"16"'), depends="data"), program(op("read", 1, name="title", line="März"), day))
    passed(web.run(CALENDAR % "2027-03-09T12:00", "- aiAction: wähle heute in einer Woche", model=model))
    passed(web.run(CALENDAR % "2027-12-26T12:00", mode="replay"))
    assert web.told == ["2028-01-02"]


def test_rows_with_ids_of_their_own_are_one_list_and_the_models_count_is_held_to(web):
    def page(*debts):
        line = "<div id=row-{0} style=display:flex><p id=who-{0}>{1}</p><p id=sum-{0}>${2}</p>"
        line += '<button onclick="{3}">Ask</button></div>'
        rows = (line.format(n, who, sum, f"tell('{who}'); show('Asked')") for n, (who, sum) in enumerate(debts))
        return "<h1>Debts</h1>" + "".join(rows)

    most = op(
        "choose", 1, name="debt", columns={"who": "Ann", "sum": "$9"}, order="debt.sum", descending=True, take="1"
    )
    model = script(plan(("tap", "Ask"), depends="data"), program({**most, "count": "Ann"}, do(1)), program(most, do(1)))
    passed(web.run(page(("Ann", 9), ("Bob", 2), ("Cy", 5)), "- aiAction: ask who owes most", model=model))
    passed(web.run(page(("Ann", 9), ("Bob", 2), ("Cy", 50)), mode="replay"))
    assert web.told == ["Cy"]


def test_a_row_that_the_step_names_may_show_other_data(web):
    def page(domain):
        row = "<tr><td><a href=# onclick=\"tell('{0}'); show('Opened')\">{0}</a><td>Contact at {1}"
        rows = "".join(row.format(name, f"{name[::-1]} {domain}") for name in ("ann", "bea", "cyd"))
        return f"<h1>Users</h1><table><thead><tr><th>Name<th>Mail</thead>{rows}</table>"

    passed(web.run(page("home"), "- aiAction: inspect cyd", model=script(plan(("tap", '"cyd"'), depends="nothing"))))
    passed(web.run(page("the new office"), mode="replay"))
    assert web.told == ["cyd"]


def test_rows_that_are_ticked_and_deleted_together_and_a_column_that_one_lacks(web):
    def page(*rows):
        items = "".join(f"<li><input type=checkbox value={name}><p>{name}<p>Today</p>{note}" for name, note in rows)
        purge = "for (const box of document.querySelectorAll(':checked')) { tell(box.value); box.parentNode.remove() }"
        return f'<h1>Mail</h1><ul>{items}</ul><button onclick="{purge}">Delete</button>'

    def stated(where):
        columns = {"note": "spam"}
        return program(op("choose", 1, name="mail", count="checkbox", columns=columns, where=where), do(1), END, do(2))

    deleting = plan(("on", ("checkbox", "Ann")), ("tap", "Delete"), depends="data")
    model = script(deleting, stated("'spam' in mail.note"), stated("'spam' in mail.text"))
    spam, news = "<h6>spam</h6>", "<h6>news</h6>"
    passed(web.run(page(("Ann", spam), ("Bob", news), ("Cy", "")), "- aiAction: delete the spam", model=model))
    assert 'in the row "Cy Today", which has no mail.note' in web.requests[-1].text
    passed(web.run(page(("Ann", news), ("Bob", spam), ("Cy", spam)), mode="replay"))
    assert web.told == ["Bob", "Cy"]
