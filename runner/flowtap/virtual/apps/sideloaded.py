"""Stands in for an installed APK, whose code the phone cannot run."""

from __future__ import annotations

from flowtap.virtual.ui.app import App, Page
from flowtap.virtual.ui.kit import empty_state, scaffold, toolbar
from flowtap.virtual.ui.widget import Widget


class Placeholder(Page[App]):
    name = "placeholder"

    def build(self) -> Widget:
        notice = empty_state("grid", "Installed", "The virtual device does not run an APK's code.")
        return scaffold(toolbar(self.app.label, None), notice)


def sideloaded(package_name: str, app_label: str) -> type[App]:
    class Sideloaded(App):
        package = package_name
        label = app_label

        def first_page(self) -> Placeholder:
            return Placeholder(self)

    return Sideloaded
