"""I Hate Money (its own BSD-style licence) in French: shared expenses, with a modal form and toasts."""

from pathlib import Path

from benchmarks.real_apps.definition import App, bug
from benchmarks.real_apps.hosting import python_server, restore_database, rows

# Jinja and Flask-RESTful are newer than this release asks for: its own pins do not import on Python 3.10 and later.
PINS_4 = """
    babel==2.9.1 flask==1.1.1 flask-cors==3.0.8 flask-migrate==2.5.3 flask-restful==0.3.9 flask-sqlalchemy==2.4.0
    flask-wtf==0.14.3 jinja2==2.11.3 wtforms==2.2.1 werkzeug==0.16.1 alembic==1.4.3 aniso8601==10.0.1
    blinker==1.4 click==7.1.2 dnspython==2.2.1 email-validator==1.0.4 flask-babel==0.12.2 flask-mail==0.9.1
    flask-script==2.0.6 idna==3.22 ihatemoney==4.1.5 itsdangerous==1.1.0 mako==1.4.3 markupsafe==2.0.1
    python-dateutil==4.0.0 python-editor==1.0.4 pytz==2026.6 six==1.14.0 sqlalchemy==1.3.24 tzdata==2026.6
    setuptools==69.5.1
"""
PINS_6 = """
    flask==2.2.5 flask-cors==3.0.10 flask-limiter==2.9.2 flask-migrate==4.1.0 flask-restful==0.3.10
    flask-sqlalchemy==2.5.1 sqlalchemy==1.4.54 wtforms==3.0.1 werkzeug==2.2.3 alembic==1.19.2 aniso8601==10.0.1
    babel==2.19.0 blinker==1.9.0 cachetools==4.2.4 certifi==2026.10.19.post1 charset-normalizer==3.5.3
    click==8.5.1 commonmark==0.9.2 debts==0.5 deprecated==1.3.1 dnspython==2.9.2 email-validator==2.4.0
    flask-babel==3.1.0 flask-mail==0.10.0 flask-talisman==1.1.0 flask-wtf==1.3.0 greenlet==3.5.6 idna==3.22
    ihatemoney==6.1.5 itsdangerous==2.2.0 jinja2==3.1.6 limits==5.8.0 mako==1.4.3 markupsafe==3.0.4
    ordered-set==4.1.0 packaging==26.4 pygments==2.21.1 pypng==0.20220715.0 python-dateutil==4.0.0 pytz==2026.6
    qrcode==7.4.2 requests==2.34.2 rich==12.6.0 six==1.17.0 sqlalchemy-continuum==1.9.0 typing-extensions==4.16.0
    tzdata==2026.6 urllib3==2.8.1 wrapt==2.5.2
"""
WEB = "ihatemoney/web.py"
FORMS = "ihatemoney/forms.py"
MODELS = "ihatemoney/models.py"
TEMPLATES = "ihatemoney/templates"

BUGS = (
    bug(
        "any_code_accepted",
        "log_in",
        "A wrong code opens the project.",
        WEB,
        "if is_post_auth and check_password_hash(project.password, form.password.data) or",
        "if is_post_auth or",
    ),
    bug(
        "bills_oldest_first",
        "log_in",
        "Bills are listed oldest first.",
        WEB,
        "bills = g.project.get_bills().options(",
        "bills = g.project.get_bills().order_by(None).order_by(Bill.date).options(",
    ),
    bug(
        "bill_not_saved",
        "add_bill",
        "The toast confirms a bill that was not saved.",
        WEB,
        "db.session.add(form.save(bill, g.project))",
        "pass",
    ),
    bug(
        "payer_ignored",
        "add_bill",
        "The first member is always the payer.",
        FORMS,
        "bill.payer_id = self.payer.data",
        "bill.payer_id = self.payer.choices[0][0]",
    ),
    bug(
        "modal_does_not_open",
        "add_bill",
        "The new bill button does nothing.",
        f"{TEMPLATES}/list_bills.html",
        'data-keyboard="false" data-target="#bill-form"',
        'data-keyboard="false" data-target="#bill-modal" onclick="return false"',
    ),
    bug(
        "owers_ignored",
        "split_bill",
        "A bill is always shared by everyone.",
        FORMS,
        "for ower in self.payed_for.data]",
        "for ower, _name in self.payed_for.choices]",
    ),
    bug(
        "balance_sign_flipped",
        "split_bill",
        "Debts are shown as credits.",
        MODELS,
        "should_receive[person] - should_pay[person]",
        "should_pay[person] - should_receive[person]",
    ),
    bug(
        "edit_not_committed",
        "edit_bill",
        "The toast confirms an edit that was not saved.",
        WEB,
        "        form.save(bill, g.project)\n",
        "",
    ),
    bug(
        "edit_duplicates",
        "edit_bill",
        "Editing adds a second bill.",
        WEB,
        "        form.save(bill, g.project)\n",
        "        db.session.add(form.save(Bill(), g.project))\n",
    ),
    bug(
        "wrong_bill_deleted",
        "delete_bill",
        "The newest bill is deleted instead of the chosen one.",
        WEB,
        "db.session.delete(bill)",
        "db.session.delete(g.project.get_bills().first())",
    ),
    bug(
        "wrong_toast",
        "delete_bill",
        "The toast says that the bill was added.",
        WEB,
        '_("The bill has been deleted")',
        '_("The bill has been added")',
    ),
    bug(
        "member_not_committed",
        "add_member",
        "The toast confirms a member who was not saved.",
        WEB,
        "member = form.save(g.project, Person())",
        "member = Person(name=form.name.data)",
    ),
    bug(
        "new_member_unticked",
        "add_member",
        "The newest member is not ticked in the bill form.",
        FORMS,
        "self.payed_for.data = self.payed_for.default",
        "self.payed_for.data = self.payed_for.default[:4]",
    ),
    bug(
        "settle_columns_swapped",
        "settle_up",
        "Debtor and creditor are swapped.",
        f"{TEMPLATES}/settle_bills.html",
        "{% for bill in bills %}",
        "{% for row in bills %}{% set bill = dict(row, ower=row.receiver, receiver=row.ower) %}",
    ),
    bug(
        "spent_shows_paid",
        "settle_up",
        "The spent column repeats the paid column.",
        f"{TEMPLATES}/statistics.html",
        "stat.spent",
        "stat.paid",
    ),
    bug(
        "statistics_crash",
        "settle_up",
        "The statistics page gives a server error.",
        WEB,
        "g.project.members_stats",
        "g.project.member_stats",
    ),
)


def read_state(data: Path) -> object:
    """A bill's date is left out, because a new bill gets today's."""
    bills = rows(
        data, "SELECT b.id, what, amount, name AS payer FROM bill b JOIN person p ON p.id = payer_id ORDER BY 1"
    )
    owers = rows(data, "SELECT bill_id, name FROM billowers JOIN person p ON p.id = person_id ORDER BY name")
    for bill in bills:
        bill_id = bill.pop("id")
        bill["owers"] = [ower["name"] for ower in owers if ower["bill_id"] == bill_id]
    return {
        "projects": rows(data, "SELECT id, name, contact_email FROM project ORDER BY id"),
        "members": rows(data, "SELECT project_id, name, weight, activated FROM person ORDER BY 1, 2"),
        "bills": bills,
    }


APP = App(
    name="ihatemoney",
    installer="pip",
    packages={"4.1.5": tuple(PINS_4.split()), "6.1.5": tuple(PINS_6.split())},
    command=lambda code, data, port: python_server("ihatemoney_site.py", data, port),
    bugs=BUGS,
    read_state=read_state,
    reset=restore_database,
    variables={"PROJECT_CODE": "tarte-aux-pommes"},
)
