"""Two data sets for TodoMVC, and the oracles of its goals."""

import json
from datetime import date, timedelta

from benchmarks.goals.judging import Oracle, State, delete, keyed
from benchmarks.real_apps.apps import Site
from flowtap.driver import Driver

# Title, completed, and in how many days it is due.
TODOS = {
    "A": [
        ("Walk the dog", True, None),
        ("Buy milk", False, None),
        ("Pay rent", False, -3),
        ("Renew passport", False, 12),
        ("Buy stamps", False, None),
        ("Return library books", False, -1),
        ("Call the dentist", False, None),
    ],
    "B": [
        ("Buy milk", True, None),
        ("Water the plants", True, None),
        ("Renew passport", False, -40),
        ("Buy coffee", False, None),
        ("Pay rent", False, 0),
        ("Send the invoice", False, -1),
        ("Buy batteries", False, None),
        ("Call the dentist", False, 5),
        ("Buy a train ticket", False, None),
        ("File the tax return", False, -6),
        ("Clean the oven", False, None),
    ],
}


def seed(_site: Site, data_set: str, today: date) -> dict[str, str]:
    """The data lives in the browser, so each flow's first step stores this variable there."""
    todos = [
        {
            "id": f"todo{order}",
            "order": order,
            "title": title if days is None else f"{title} (due {today + timedelta(days)})",
            "completed": completed,
        }
        for order, (title, completed, days) in enumerate(TODOS[data_set], 1)
    ]
    storage = {f"todos-backbone-{todo['id']}": json.dumps(todo) for todo in todos}
    return {"STORAGE": json.dumps(storage | {"todos-backbone": ",".join(todo["id"] for todo in todos)})}


def read(site: Site, driver: Driver) -> State:
    return keyed(driver.evaluate(site.app.state_script), "title")


def _complete_purchases(todos: State, _today: date) -> None:
    for title, todo in todos.items():
        todo["completed"] |= title.startswith("Buy")


def _add_daily_report(todos: State, today: date) -> None:
    title = f"日报 {today}"
    todos[title] = {"title": title, "completed": False}


def _delete_overdue(todos: State, today: date) -> None:
    delete(todos, lambda todo: "" < todo["title"].partition("(due ")[2].rstrip(")") < str(today))


def _mark_last_urgent(todos: State, _today: date) -> None:
    title, todo = todos.popitem()
    todos[f"{title}-urgent"] = todo | {"title": f"{title}-urgent"}


def _complete_first_open(todos: State, _today: date) -> None:
    next(todo for todo in todos.values() if not todo["completed"])["completed"] = True


ORACLES: dict[str, Oracle] = {
    "complete_purchases": _complete_purchases,
    "add_daily_report": _add_daily_report,
    "delete_overdue": _delete_overdue,
    "mark_last_urgent": _mark_last_urgent,
    "complete_first_open": _complete_first_open,
}
