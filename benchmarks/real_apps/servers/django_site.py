"""Serves Django's admin over a few users and groups. Arguments: the data folder and the port."""

import shutil
import sys
from pathlib import Path

import django
from django.conf import settings
from django.contrib import admin
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import run
from django.core.wsgi import get_wsgi_application
from django.urls import path

# Username, first name, last name, staff, active, group.
USERS = [
    ("alice", "Alice", "Young", True, True, "Editors"),
    ("bruno", "Bruno", "Keller", False, True, "Support"),
    ("carla", "Carla", "Mendes", True, True, "Editors"),
    ("dmitri", "Dmitri", "Adler", False, False, "Interns"),
    ("erin", "Erin", "Keller", False, True, "Support"),
]
urlpatterns = []


def configure(database: Path) -> None:
    contrib = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    settings.configure(
        SECRET_KEY="benchmark",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        USE_TZ=True,
        TIME_ZONE="UTC",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": str(database)}},
        INSTALLED_APPS=[f"django.contrib.{name}" for name in contrib],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
        # Creating the tables directly is quicker than running every migration.
        MIGRATION_MODULES=dict.fromkeys(contrib),
        # The default hasher would be most of the time of a login.
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    )
    django.setup()
    urlpatterns.append(path("admin/", admin.site.urls))


def fill() -> None:
    # Models can be imported only after django.setup().
    from django.contrib.auth.models import Group, User

    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser("admin", "admin@example.com", "plum-Harbor-42")
    for username, first, last, staff, active, group in USERS:
        user = User.objects.create_user(
            username, f"{username}@example.com", first_name=first, last_name=last, is_staff=staff, is_active=active
        )
        user.groups.add(Group.objects.get_or_create(name=group)[0])


if __name__ == "__main__":
    data, port = Path(sys.argv[1]), int(sys.argv[2])
    configure(data / "live.db")
    fill()
    shutil.copy(data / "live.db", data / "seed.db")
    run("127.0.0.1", port, StaticFilesHandler(get_wsgi_application()), threading=True)
