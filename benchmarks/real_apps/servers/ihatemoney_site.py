"""Serves I Hate Money in French, with one project. Arguments: the data folder and the port."""

import shutil
import sys
from datetime import date
from pathlib import Path

from ihatemoney.models import Bill, Person, Project, db
from ihatemoney.run import create_app
from werkzeug.security import generate_password_hash

# Day, what, payer, amount. The first three members share each bill; Denis has none.
BILLS = [(3, "Courses", "Amélie", 120), (8, "Électricité", "Bastien", 45), (15, "Internet", "Chloé", 30)]


class Settings:
    SQLALCHEMY_DATABASE_URI = f"sqlite:///{sys.argv[1]}/live.db"
    SECRET_KEY = "benchmark"
    SESSION_COOKIE_SECURE = False
    MAIL_SUPPRESS_SEND = True
    MAIL_DEFAULT_SENDER = "budget@example.com"
    # The limit on logins is kept in memory, so it would outlast a reset.
    RATELIMIT_ENABLED = False


def fill() -> None:
    # The default number of rounds would be most of the time of a login.
    password = generate_password_hash("tarte-aux-pommes", "pbkdf2:sha256:1000")
    project = Project(id="coloc", name="Coloc", password=password, contact_email="coloc@example.com")
    project.default_currency = "XXX"  # No currency, so no exchange rates are fetched.
    members = {name: Person(name=name, project=project) for name in ("Amélie", "Bastien", "Chloé", "Denis")}
    db.session.add_all([project, *members.values()])
    db.session.commit()
    for day, what, payer, amount in BILLS:
        owers = list(members.values())[:3]
        bill = Bill(what=what, amount=amount, date=date(2024, 3, day), payer_id=members[payer].id, owers=owers)
        bill.original_currency, bill.converted_amount = "XXX", amount
        db.session.add(bill)
    db.session.commit()


if __name__ == "__main__":
    data, port = Path(sys.argv[1]), int(sys.argv[2])
    app = create_app(Settings, instance_path=str(data))
    with app.test_request_context():
        fill()
    shutil.copy(data / "live.db", data / "seed.db")
    serve = app.wsgi_app
    # The app follows the browser's language. Every browser gets French.
    app.wsgi_app = lambda environ, respond: serve(environ | {"HTTP_ACCEPT_LANGUAGE": "fr"}, respond)
    app.run("127.0.0.1", port, threaded=True)
