"""Serves Roundup's classic tracker in German, with six issues. Arguments: the data folder and the port."""

import shutil
import sys
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

import roundup
from roundup import configuration, i18n, init, instance
from roundup.cgi.wsgi_handler import RequestDispatcher
from roundup.password import Password

USERS = {"anna": "Admin", "bernd": "User", "clara": "User", "dieter": "User"}
# Title, priority, status, assignee.
ISSUES = [
    ("Drucker im Flur zieht kein Papier ein", "bug", "in-progress", "bernd"),
    ("VPN bricht nach zehn Minuten ab", "urgent", "in-progress", "clara"),
    ("Zweiter Monitor für den Empfang", "wish", "unread", None),
    ("Datensicherung schlägt nachts fehl", "critical", "unread", "clara"),
    ("Drucker im Lager braucht Toner", "bug", "resolved", "bernd"),
    ("Gästezugang für das WLAN", "feature", "deferred", "bernd"),
]
SETTINGS = {
    "TRACKER_NAME": "Helpdesk",
    "TRACKER_LANGUAGE": "de",
    "WEB_USE_BROWSER_LANGUAGE": "no",
    "RDBMS_BACKEND": "sqlite",
    "INDEXER": "native",
    "MAIL_DOMAIN": "example.com",
    "MAIL_HOST": "localhost",
    # Mail goes to this file, and not to a server.
    "MAIL_DEBUG": "mail.log",
    # The limit on logins would outlast a reset, and the default number of rounds would be most of a login's time.
    "WEB_LOGIN_ATTEMPTS_MIN": "0",
    "PASSWORD_PBKDF2_DEFAULT_ROUNDS": "1000",
}


class Server(ThreadingMixIn, WSGIServer):
    request_queue_size = 32


def install(home: Path, port: int) -> None:
    # Older releases put their templates and translations under the path of the Python that installed them.
    share = next(Path(roundup.__file__).parents[1].glob("**/share/roundup")).parent
    i18n.LOCALE_DIRS.insert(0, str(share / "locale"))
    init.install(str(home), str(share / "roundup/templates/classic"))
    config = configuration.CoreConfig(settings=SETTINGS | {"TRACKER_WEB": f"http://127.0.0.1:{port}/"})
    config.save(str(home / "config.ini"))


def fill(home: Path) -> None:
    tracker = instance.open(str(home))
    password = Password("apfelstrudel", config=tracker.config)
    tracker.init(password)
    db = tracker.open("admin")
    for name, roles in USERS.items():
        db.user.create(username=name, password=password, roles=roles, address=f"{name}@example.com")
    for title, priority, status, assignee in ISSUES:
        db.issue.create(title=title, priority=priority, status=status, assignedto=assignee)
    db.commit()
    db.close()


if __name__ == "__main__":
    data, port = Path(sys.argv[1]), int(sys.argv[2])
    home = data / "tracker"
    install(home, port)
    fill(home)
    (data / "live.db").symlink_to(home / "db/db")
    shutil.copy(data / "live.db", data / "seed.db")
    make_server("127.0.0.1", port, RequestDispatcher(str(home)), Server).serve_forever()
