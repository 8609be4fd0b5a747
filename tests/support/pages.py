"""A page made up by one test, shown in the virtual phone's lab."""

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import Page


def show(phone, title, content):
    """`content` gives the widgets under the title, and is called again after every change."""

    class Custom(Page):
        name = title

        def build(self):
            return kit.scaffold(kit.toolbar(title, self.app.close), *content())

    if phone.foreground is not phone.lab:
        phone.launch(phone.lab.package)
    phone.lab.after(0, lambda: phone.lab.open(Custom(phone.lab)))
