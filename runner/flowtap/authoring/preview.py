"""What a step would do on one screen. It runs as usual, on a driver that takes no input."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import NoReturn

from msgspec import structs

from flowtap.device.connection import Address, Connection
from flowtap.driver import Driver, Gesture, Press
from flowtap.errors import CouldNotTell, FlowError, Interrupted
from flowtap.flow.model import Assert, Block, Call, Flow, Http, Sleep, Step
from flowtap.results import DeviceInfo, StepResult
from flowtap.screen import Screen
from flowtap.screen.tree import Point
from flowtap.session import RunContext, Session
from flowtap.settings import Settings


class StillDriver(Driver):
    """Shows one screen for ever, and ends a step at its first action. Screenshots come from `live`, if given."""

    def __init__(self, screen: Screen, info: DeviceInfo, platform: str, live: Driver | None = None) -> None:
        self._screen, self._info, self.platform, self._live = screen, info, platform, live
        self.would_act = False
        self.touched: Point | None = None

    @contextmanager
    def session(self, run: RunContext, flow: Flow) -> Iterator[Session]:
        """A session on this screen. It is never finished, so it writes no recording."""
        with closing(Connection(Address(self._info.serial, private=True, driver=lambda: self), run.stop)) as connection:
            yield Session(run, connection, structs.replace(flow, handlers=()), row=1 if flow.rows else 0)

    def info(self) -> DeviceInfo:
        return self._info

    def read(self) -> Screen:
        return self._screen

    def screenshot(self) -> bytes:
        if self._live is None:
            raise CouldNotTell("this step needs a screenshot, and a saved tree has none")
        return self._live.screenshot()

    def touch(self, gesture: Gesture) -> NoReturn:
        self.touched = gesture.point if isinstance(gesture, Press) else None
        self._refuse()

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        self.would_act = True
        raise Interrupted("act")

    press = type_text = hide_keyboard = manage = shell = _refuse


def previewing(settings: Settings) -> Settings:
    """Settings that wait for nothing, since the screen is not going to change."""
    return replace(settings, reuse=False, limits=replace(settings.limits, check_ms=0, find_ms=0, load_ms=0))


def preview(session: Session, step: Step) -> StepResult:
    if isinstance(step, Call | Sleep | Block | Http):
        raise FlowError(f"{step.at}: this step neither touches nor concludes anything by itself")
    if isinstance(step, Assert) and step.wait_ms:
        variants = session.recordings.variants(step)
        session.recordings.adopt(step := structs.replace(step, wait_ms=1), variants)
    return session.run(step)
