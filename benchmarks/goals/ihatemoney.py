"""Two data sets for I Hate Money, and the oracles of its goals."""

import sqlite3
from contextlib import closing
from datetime import date, timedelta

from benchmarks.goals.judging import Oracle, State, delete, keyed
from benchmarks.real_apps.apps import Site
from benchmarks.real_apps.hosting import rows
from flowtap.driver import Driver

# Days ago, what, payer, amount. All four members share each bill, so whoever has paid least owes most.
BILLS = {
    "A": [
        (20, "Électricité", "Bastien", 45.0),
        (14, "Courses", "Amélie", 120.0),
        (9, "Internet", "Chloé", 30.0),
        (5, "Cinéma", "Bastien", 36.0),
        (3, "Boulangerie", "Denis", 8.5),
    ],
    "B": [
        (41, "Assurance", "Denis", 96.0),
        (33, "Internet", "Bastien", 42.5),
        (25, "Électricité", "Amélie", 61.2),
        (18, "Essence", "Bastien", 54.0),
        (12, "Plombier", "Denis", 210.0),
        (8, "Courses", "Bastien", 87.35),
        (4, "Fleurs", "Chloé", 9.9),
        (2, "Cinéma", "Amélie", 24.0),
    ],
}


def seed(site: Site, data_set: str, today: date) -> None:
    with closing(sqlite3.connect(site.data / "live.db")) as database, database:
        database.executescript("DELETE FROM billowers; DELETE FROM bill")
        database.executemany(
            "INSERT INTO bill (date, creation_date, what, amount, payer_id)"
            " SELECT :day, :day, :what, :amount, id FROM person WHERE name = :payer",
            [
                {"day": str(today - timedelta(ago)), "what": what, "payer": payer, "amount": amount}
                for ago, what, payer, amount in BILLS[data_set]
            ],
        )
        database.execute("INSERT INTO billowers (bill_id, person_id) SELECT bill.id, person.id FROM bill, person")


def read(site: Site, _driver: Driver) -> State:
    state, dates = site.state(), rows(site.data, "SELECT date FROM bill ORDER BY id")
    return state | {"bills": keyed((bill | day for bill, day in zip(state["bills"], dates, strict=True)), "what")}


def _add(site: State, what: str, amount: float, payer: str, day: date) -> None:
    everyone = [member["name"] for member in site["members"]]
    site["bills"][what] = {"what": what, "amount": amount, "payer": payer, "date": str(day), "owers": everyone}


def _delete_dearest(site: State, _today: date) -> None:
    del site["bills"][max(site["bills"].values(), key=lambda bill: bill["amount"])["what"]]


def _raise_amount(site: State, _today: date) -> None:
    site["bills"]["Internet"]["amount"] += 5


def _debtor_pays(site: State, today: date) -> None:
    def paid(member: State) -> float:
        return sum(bill["amount"] for bill in site["bills"].values() if bill["payer"] == member["name"])

    _add(site, "Pizza", 30.0, min(site["members"], key=paid)["name"], today)


def _redate_oldest(site: State, today: date) -> None:
    min(site["bills"].values(), key=lambda bill: bill["date"])["date"] = str(today)


ORACLES: dict[str, Oracle] = {
    "delete_dearest_bill": _delete_dearest,
    "bill_of_yesterday": lambda site, today: _add(site, "Taxi", 18.0, "Chloé", today - timedelta(1)),
    "delete_by_payer": lambda site, _: delete(site["bills"], lambda bill: bill["payer"] == "Bastien"),
    "raise_amount": _raise_amount,
    "debtor_pays": _debtor_pays,
    "redate_oldest": _redate_oldest,
}
