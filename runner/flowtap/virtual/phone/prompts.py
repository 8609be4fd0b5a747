"""The dialogs that Android itself shows over an app."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from flowtap.virtual.ui.app import App
from flowtap.virtual.ui.kit import button, column, heading, link
from flowtap.virtual.ui.widget import ACCENT, FILL, TINT, Widget

if TYPE_CHECKING:
    from flowtap.virtual.phone.system import System


class Prompt(NamedTuple):
    package: str
    title: str
    content: Widget
    about: str  # the package whose process it goes away with
    cancellable: bool = True


def crashed(system: System, package: str) -> Prompt:
    content = _error(system, package, "keeps stopping", "App info", "aerr_app_info")
    return Prompt("android", f"Application Error: {package}", content, package)


def not_responding(system: System, package: str) -> Prompt:
    content = _error(system, package, "isn't responding", "Wait", "aerr_wait")
    return Prompt("android", f"Application Not Responding: {package}", content, package, cancellable=False)


def _error(system: System, package: str, trouble: str, other_label: str, other_id: str) -> Widget:
    app = system.apps.get(package)
    label = app.label if app else "System UI" if package == "com.android.systemui" else package

    def close_app() -> None:
        system.prompts.pop()
        if app:
            system.stop(app)

    return column(
        heading(f"{label} {trouble}", id="android:id/alertTitle"),
        link("Close app", close_app, id="android:id/aerr_close", width=FILL, align="start"),
        link(other_label, lambda: system.prompts.pop(), id=f"android:id/{other_id}", width=FILL, align="start"),
        id="android:id/parentPanel",
        pad=(24, 20),
        gap=8,
    )


def permission(system: System, app: App, name: str, wording: str) -> Prompt:
    controller = "com.android.permissioncontroller"

    def choice(label: str, button_id: str, granted: set[str]) -> Widget:
        def choose() -> None:
            system.prompts.pop()
            app.granted |= granted

        return button(label, choose, id=f"permission_{button_id}_button", fill=TINT, color=ACCENT, radius=10)

    content = column(
        heading(f"Allow {app.label} to {wording}?", id="permission_message", width=FILL, align="center"),
        choice("While using the app", "allow_foreground_only", {name}),
        choice("Only this time", "allow_one_time", {name}),
        choice("Don't allow", "deny", set()),
        id="grant_dialog",
        pad=(24, 24),
        gap=10,
    )
    return Prompt(controller, f"{controller}/{controller}.permission.ui.GrantPermissionsActivity", content, app.package)
