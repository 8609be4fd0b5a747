"""What every simulated app is made of: plain state, and a stack of pages that draw it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from flowtap.virtual.ui.widget import ACCENT, Handler, Scroll, Widget

if TYPE_CHECKING:
    from flowtap.virtual.phone.system import System

AppT = TypeVar("AppT", bound="App")


class Page(ABC, Generic[AppT]):
    """One visit to a screen or a dialog. It is built afresh whenever anything has changed."""

    name: str
    secure: ClassVar[bool] = False
    refresh: float | None = None  # seconds between the frames of a page that never stands still

    def __init__(self, app: AppT) -> None:
        self.app = app
        self.scroll = Scroll()

    @abstractmethod
    def build(self) -> Widget: ...

    def takes_back(self) -> bool:
        """Lets a page use up the Back key, for example to close a sheet."""
        return False


class App(ABC):
    package: str
    label: str
    activity = ".MainActivity"
    other_launchers: tuple[str, ...] = ()  # activities with icons of their own, which open a placeholder
    icon = "grid"
    color = ACCENT
    permissions: tuple[str, ...] = ()

    def __init__(self, system: System) -> None:
        self.system = system
        self.pages: list[Page[Any]] = []
        self.dialog: Page[Any] | None = None
        self.granted: set[str] = set()
        self.pid: int | None = None

    @abstractmethod
    def first_page(self) -> Page[Any]: ...

    def open_url(self, url: str) -> bool:
        """Shows the address, if it is one that this app handles."""
        return False

    @property
    def screen(self) -> str | None:
        return self.pages[-1].name if self.pages else None

    def open(self, page: Page[Any]) -> None:
        self.system.navigate()
        self.pages.append(page)

    def restart_at(self, *pages: Page[Any]) -> None:
        """Replaces everything above the first page."""
        self.system.navigate()
        self.pages[1:] = pages

    def close(self) -> None:
        self.system.navigate()
        self.pages.pop()
        if not self.pages:
            self.system.go_home()

    def show(self, dialog: Page[Any]) -> None:
        self.system.blur()
        self.dialog = dialog

    def dismiss(self) -> None:
        self.dialog = None

    def after(self, seconds: float, action: Handler) -> None:
        """Runs the action later, unless the app's process has ended by then."""
        pid = self.pid
        self.system.after(seconds, lambda: self.pid == pid and action())

    def toast(self, text: str) -> None:
        self.system.toast(text, self.package)

    def has_bug(self, name: str) -> bool:
        return self.system.switches.is_on(name)
