"""An app that shows back what it is given, the ways in which apps do that, and searching a run's outputs."""

import base64
import html
import io
import json
import re
from urllib.parse import quote, quote_plus, unquote

from PIL import Image

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import App, Page
from flowtap.virtual.ui.field import Field


def grouped(size, gap):
    def regroup(value):
        letters = re.sub(r"[ \-_.]", "", value)
        return gap.join(letters[at : at + size] for at in range(0, len(letters), size))

    return regroup


ECHOES = {
    "same": str,
    "upper": str.upper,
    "lower": str.lower,
    "title": str.title,
    "joined": grouped(1, ""),
    "fours": grouped(4, " "),
    "dashes": grouped(3, "-"),
    "json": lambda value: json.dumps({"rejected": value}),
    "json twice": lambda value: json.dumps({"body": json.dumps({"rejected": value})}),
    "html": html.escape,
    "html numbers": lambda value: "".join(f"&#{ord(each)};" for each in value),
    "url": lambda value: f"https://vault.example/?p={quote(value, safe='')}&next=1",
    "form": lambda value: f"user=ann&p={quote_plus(value)}",
    "upper json in a url": lambda value: quote(json.dumps(value.upper())),
    "bytes": lambda value: repr(value.encode()),
}


class Vault(App):
    package, label = "com.example.vault", "Vault"
    sent = None

    def first_page(self):
        return Form(self)


class Form(Page[Vault]):
    name = "form"

    def build(self):
        app = self.app
        shown = app.reply(app.sent) if app.sent is not None else []
        fields = map(kit.edit, (app.user, app.field))
        return kit.scaffold(kit.toolbar("Vault", None), *app.extra, *fields, kit.button("Send", self.send), *shown)

    def send(self):
        self.app.sent = self.app.field.text
        if self.app.toasts_it:
            self.app.toast(f"Refused: {self.app.sent}")


def open_vault(phone, reply=lambda sent: [kit.text("Sent")], *, extra=(), toasts=False, hint="Phrase", **field):
    """Put a form in front, with the fields User and Phrase. `reply` gives the widgets that show after Send."""
    with phone._changing() as system:
        app = system.apps[Vault.package] = Vault(system)
        app.user, app.field = Field("User"), Field(hint, **{"password": True, **field})
        app.reply, app.extra, app.toasts_it = reply, extra, toasts
        system.launch(app)
    return app


def says(echo=str):
    return lambda sent: [kit.text(f"Got {echo(sent)} today", size=9)]


def boxes(sent, size=1):
    return [kit.row(*(kit.text(sent[at : at + size], width=20 * size) for at in range(0, len(sent), size)))]


def outputs(folder, console="", requests=()):
    """All that was written, printed or sent as text, by its place."""
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix not in (".webp", ".yaml"))
    texts = {str(file.relative_to(folder)): file.read_text(errors="replace") for file in files}
    return texts | {"console": console} | {f"request {n}": each.text for n, each in enumerate(requests)}


def places_with(secret, texts):
    """Where the secret's letters and digits are, in order. It shares no code with the product's own search."""

    def letters(text):
        for _ in range(3):
            text = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), html.unescape(unquote(text)))
        return re.sub("[^a-z0-9]", "", text.lower())

    def quotations(text):
        return "".join(re.findall(r'\\?"([^"\\\n]{1,2})\\?"', text))  # boxes, without the numbers of a view

    wanted = letters(secret)
    return [place for place, text in texts.items() if wanted in letters(text) or wanted in letters(quotations(text))]


def is_blank(out, picture, bounds):
    """Whether nothing can be made out in this part of a stored screenshot."""
    image = Image.open(io.BytesIO((out / picture.file).read_bytes())).convert("L")
    left, top, right, bottom = (edge * image.width // picture.size[0] for edge in bounds)
    darkest, lightest = image.crop((left + 2, top + 2, right - 2, bottom - 2)).getextrema()
    return lightest - darkest < 40


def basic_auth(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
