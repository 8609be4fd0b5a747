"""One-page apps for a single test.

app = open_app(bench, lambda app: [kit.text(app.note), kit.button("Save", app.set(note="Saved"))], note="Draft")
"""

from flowtap.virtual import Phone
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import App, Page
from flowtap.virtual.ui.widget import Scroll


def nothing():
    """The handler of a dead control."""


def open_app(bench, widgets, *, device=None, **given):
    """Restart the bench with such an app in front, and return the app."""
    phone = phone_with(widgets, **given)
    bench.restart(phone, **(device or {}))
    return phone.own


def phone_with(widgets, *, refresh=None, package="com.example.sample", **state):
    """A phone with the app `own` in front. `widgets` gives what it shows, and `state` its first attributes."""

    class OnlyPage(Page):
        name = "only"

        def build(self):
            return kit.scaffold(*widgets(self.app))

    class Sample(App):
        label = "Sample"

        def first_page(self):
            return OnlyPage(self)

        def set(self, **changes):
            return lambda: vars(self).update(changes)

    OnlyPage.refresh, Sample.package, phone = refresh, package, Phone()
    with phone._changing() as system:
        app = phone.own = system.apps[package] = Sample(system)
        vars(app).update(scroll=Scroll(), **state)
        system.launch(app)
    return phone
