"""Screens that are slow, restless, hidden from screenshots, or that bring up one of Android's own dialogs."""

from __future__ import annotations

from functools import partial

from flowtap.virtual.apps.lab.experiment import Experiment
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.widget import SUCCESS

CAMERA = "android.permission.CAMERA"


class Receipt(Experiment):
    name = "Receipt"

    def content(self) -> list[kit.Child]:
        # 99 is on the screen too, but is not the total.
        return [kit.card(kit.pair("Total", "12", "total"), kit.pair("Points", "99", "points"))]


class SlowPayment(Experiment):
    name = "Slow payment"

    def content(self) -> list[kit.Child]:
        if self.app.paid:
            return [kit.heading("Payment complete", id="status", color=SUCCESS)]
        return [kit.pair("Amount due", "$42.00", "amount"), kit.button("Pay", self._pay, id="pay")]

    def _pay(self) -> None:
        self.app.pressed.append("Pay")
        self.app.after(self.app.payment_time, partial(setattr, self.app, "paid", True))


class Spinner(Experiment):
    name = "Spinner"
    refresh = 0.1

    def content(self) -> list[kit.Child]:
        now = self.app.system.now
        clock = kit.text(f"{now // 60 % 60:02.0f}:{now % 60 // 1:02.0f}", id="elapsed")
        activity = kit.row(kit.spinner(now), kit.text("Syncing", weight=1), clock, gap=16)
        return [activity, self.choice("Continue"), self.last_choice()]


class Secure(Experiment):
    name = "Secure"
    secure = True

    def content(self) -> list[kit.Child]:
        return [kit.pair("Balance", "$1,250.00", "balance"), self.choice("Transfer"), self.last_choice()]


class Failures(Experiment):
    name = "Failures"

    def content(self) -> list[kit.Child]:
        system, package = self.app.system, self.app.package
        return [
            kit.button("Crash", partial(system.crash, package), id="crash"),
            kit.button("Crash with dialog", partial(system.crash, package, dialog=True), id="crash_dialog"),
            kit.button("Hang", partial(system.hang, package), id="hang"),
            self.choice("Do nothing"),
        ]


class Permission(Experiment):
    name = "Permission"

    def content(self) -> list[kit.Child]:
        ask = partial(self.app.system.request_permission, self.app, CAMERA, "take pictures and record video")
        status = "Camera ready" if CAMERA in self.app.granted else "No camera access"
        return [kit.text(status, id="status"), kit.button("Open camera", ask, id="open_camera")]


class Surroundings(Experiment):
    name = "Surroundings"

    def content(self) -> list[kit.Child]:
        now = self.app.system.conditions
        facts = {
            "Theme": "Dark" if now.night_mode == "yes" else "Light",
            "Language": now.app_locales.get(self.app.package) or "en-US",
            "Text size": f"{now.font_scale:.0%}",
            "Place": "{:.2f}, {:.2f}".format(*now.location) if now.location else "Unknown",
        }
        status = kit.heading("You are online" if now.online else "You are offline", id="status")
        return [status, *(kit.pair(*fact) for fact in facts.items()), kit.button("Send me a code", self._notify)]

    def _notify(self) -> None:
        self.app.system.conditions.notify(self.app.package, "Sign-in code", "Your code is 402917")
        self.app.toast("Code sent")
