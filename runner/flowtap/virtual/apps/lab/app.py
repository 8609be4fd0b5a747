"""The lab's state and its menu."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from flowtap.virtual.apps.lab import forms, lists, touch, trouble
from flowtap.virtual.apps.lab.experiment import Experiment
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import App, Page
from flowtap.virtual.ui.widget import PAPER, Widget

if TYPE_CHECKING:
    from flowtap.virtual.phone.system import System

_EXPERIMENTS: tuple[type[Experiment], ...] = (
    forms.Typing,
    forms.SlowKeyboard,
    forms.BriefError,
    forms.Chinese,
    trouble.Receipt,
    trouble.SlowPayment,
    trouble.Spinner,
    trouble.Secure,
    trouble.Failures,
    trouble.Permission,
    lists.EndlessList,
    lists.ShortList,
    lists.Carousel,
    lists.NestedLists,
    touch.Gestures,
    touch.DragAndDrop,
    touch.CoveredButton,
    trouble.Surroundings,
)
SCREENS = {experiment.name.lower().replace(" ", "-"): experiment for experiment in _EXPERIMENTS}


class Lab(App):
    package = "com.example.lab"
    label = "Lab"
    icon = "flask"
    color = "#0f7a5a"
    permissions = (trouble.CAMERA,)

    def __init__(self, system: System) -> None:
        super().__init__(system)
        self.fields = forms.fields()
        self.pressed: list[str] = []  # the labels of the buttons and rows that were tapped
        self.gestures: list[str] = []
        self.zoom = 1.0
        self.dropped: dict[str, str] = {}
        self.paid = False
        self.payment_time = 3.0
        self.error_time = 1.5

    def first_page(self) -> Menu:
        return Menu(self)

    def open_url(self, url: str) -> bool:
        experiment = SCREENS.get(url.removeprefix("lab://")) if url.startswith("lab://") else None
        if experiment:
            self.system.launch(self)
            self.restart_at(experiment(self))
        return experiment is not None


class Menu(Page[Lab]):
    name = "Lab"

    def build(self) -> Widget:
        rows = (kit.list_item(kind.name, on_tap=partial(self._open, kind)) for kind in _EXPERIMENTS)
        return kit.scaffold(kit.toolbar("Lab", None), kit.recycler(self.scroll, rows, id="menu"), fill=PAPER)

    def _open(self, kind: type[Experiment]) -> None:
        self.app.open(kind(self.app))
