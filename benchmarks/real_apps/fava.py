"""Fava (MIT licence): a single-page front end for a Beancount ledger, with dialogs, toasts, charts and an editor."""

import shutil
from pathlib import Path

from benchmarks.real_apps.definition import HERE, App, bug
from benchmarks.real_apps.hosting import python_server

# Only what the server imports is installed, which for Beancount 2 includes pytest.
SHARED_PINS = """
    babel==2.19.0 click==8.5.1 itsdangerous==2.2.0 jinja2==3.1.6 markdown2==2.5.6 markupsafe==3.0.4 ply==3.11
    python-dateutil==4.0.0 pytz==2026.6 simplejson==3.20.2 tzdata==2026.6
"""
PINS_25 = """
    fava==1.25.1 beancount==2.3.6 flask==2.2.5 flask-babel==3.1.0 werkzeug==2.2.3 chardet==7.8.0 iniconfig==2.3.1
    packaging==26.4 pluggy==1.7.0 pygments==2.21.1 pytest==9.2.0
"""
PINS_30 = """
    fava==1.30.5 beancount==3.2.3 flask==3.1.3 flask-babel==4.0.0 werkzeug==3.1.9 anyio==4.16.0 beangulp==0.2.0
    beanquery==0.2.0 blinker==1.9.0 chardet==7.8.0 idna==3.22 regex==2026.12.28 tatsu-lts==5.16.0
    typing-extensions==4.16.0 watchfiles==1.3.0
"""
FILE = "fava/core/file.py"
SERIALISATION = "fava/serialisation.py"
JOURNAL = "fava/templates/_journal_table.html"

BUGS = (
    bug(
        "entry_not_stored",
        "add_expense",
        "The toast confirms an entry that was not stored.",
        "fava/json_api.py",
        "g.ledger.file.insert_entries(entries)",
        "pass",
    ),
    bug(
        "payee_and_narration_swapped",
        "add_expense",
        "The payee is stored as the narration, and the other way round.",
        SERIALISATION,
        'json_entry.get("payee", ""),\n            json_entry["narration"] or "",',
        'json_entry["narration"] or "",\n            json_entry.get("payee", ""),',
    ),
    bug(
        "cents_dropped",
        "add_expense",
        "A new amount loses its cents.",
        SERIALISATION,
        "    pos = txn.postings[0]\n",
        "    pos = txn.postings[0]\n    if amount:\n"
        "        pos = replace(pos, units=pos.units._replace(number=pos.units.number // 1))\n",
    ),
    bug(
        "next_entry_deleted_too",
        "delete_transaction",
        "The entry after the chosen one is deleted with it.",
        FILE,
        "        if line.strip():\n            break\n",
        "        if line[0].isdigit() and last_entry_line > first_entry_line + len(entry_lines) + 1:\n"
        "            break\n",
    ),
    bug(
        "period_start_ignored",
        "monthly_report",
        "The time filter starts in January, whatever the month.",
        "fava/core/filters.py",
        "            self.date_range.begin,\n",
        "            self.date_range.begin.replace(month=1),\n",
    ),
    bug(
        "total_skips_subaccounts",
        "monthly_report",
        "A total leaves out the accounts two levels below it.",
        "fava/core/tree.py",
        "for parent_node in self.ancestors(name):",
        "for parent_node in list(self.ancestors(name))[:1]:",
    ),
    bug(
        "tag_filter_ignored",
        "filter_journal",
        "Every transaction matches a tag.",
        "fava/core/filters.py",
        "return (tag in tags) if tags is not None else False",
        "return tags is not None",
    ),
    bug(
        "journal_oldest_first",
        "filter_journal",
        "The journal is listed oldest first.",
        JOURNAL,
        "data-sort-value=",
        "data-sort-value=-",
    ),
    bug(
        "edit_not_saved",
        "correct_amount",
        "The dialog closes, and the entry stays as it was.",
        FILE,
        '[source_slice + "\\n"]',
        "entry_lines",
    ),
    bug(
        "change_and_balance_swapped",
        "correct_amount",
        "An account's change and balance columns are swapped.",
        JOURNAL,
        "change, balance = entry",
        "balance, change = entry",
    ),
)


def read_state(data: Path) -> object:
    """The ledger's lines, without the spaces that align them."""
    lines = (data / "live.beancount").read_text(encoding="utf-8").splitlines()
    return [" ".join(line.split()) for line in lines if line.strip()]


def reset(data: Path) -> None:
    """Fava sees that the file has changed, and loads it again."""
    shutil.copyfile(HERE / "servers" / "household.beancount", data / "live.beancount")


APP = App(
    name="fava",
    installer="pip",
    packages={"1.25.1": (*PINS_25.split(), *SHARED_PINS.split()), "1.30.5": (*PINS_30.split(), *SHARED_PINS.split())},
    command=lambda code, data, port: python_server("fava_site.py", data, port),
    bugs=BUGS,
    read_state=read_state,
    reset=reset,
    held_out=True,
)
