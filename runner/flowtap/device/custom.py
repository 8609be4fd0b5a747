"""A user's own driver: loading it for --driver, and keeping its faults apart from flowtap's."""

import importlib.util
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from msgspec import Struct

from flowtap.driver import DeviceInfo, Driver, Screen
from flowtap.errors import DeviceError, FlowError, FlowtapError
from flowtap.stop import Stop

CALL_LIMIT_S = 300
_CLOSE_LIMIT_S = 10
_RETURNS = {"read": Screen, "screenshot": bytes, "info": DeviceInfo, "take_incidents": list, "diagnose": tuple}
_RETURNS |= {"manage": str, "shell": str, "now": datetime}


class DriverFactory(Struct, frozen=True):
    name: str  # MODULE:NAME
    make: Callable[[], Driver]

    def __call__(self) -> Driver:
        return self.make()

    def __str__(self) -> str:
        return self.name


def load_factory(name: str) -> DriverFactory:
    """Import what MODULE:NAME names, without calling it. Raises FlowError."""
    where, _, attribute = name.rpartition(":")
    if not (where and attribute.isidentifier()):
        raise FlowError(f"--driver {name}: name it as MODULE:NAME, such as my_driver.py:MyDriver")
    try:
        make = getattr(_imported(where), attribute, None)
    except (Exception, SystemExit) as error:  # a user's module can raise anything
        raise FlowError(f"--driver {name}: cannot import {where}: {_described(error)}") from None
    if not callable(make):
        raise FlowError(f"--driver {name}: {where} has no class or function called {attribute}")
    return DriverFactory(name, make)


def open_custom(factory: Callable[[], Driver], stop: Stop) -> Driver:
    return cast(Driver, _OnOwnThread(factory, stop))


class _OnOwnThread:
    """Makes and calls a driver on one thread, so that it needs no locks and a call that hangs can be left behind."""

    def __init__(self, factory: Callable[[], Driver], stop: Stop) -> None:
        self._name, self._stop = str(factory), stop
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._queuing, self._closed = threading.Lock(), False
        threading.Thread(target=self._serve, name="driver", daemon=True).start()
        try:
            self._driver = self._run("its start", factory, Driver, stop, CALL_LIMIT_S)
        except BaseException:
            self._calls.put(None)
            raise

    def __getattr__(self, name: str) -> Any:
        if not callable(member := getattr(self._driver, name)):
            return member
        returns = _RETURNS.get(name, object)
        return lambda *given: self._run(f"{name}()", partial(member, *given), returns, self._stop, CALL_LIMIT_S)

    def close(self) -> None:
        with suppress(FlowtapError):
            self._run("close()", self._driver.close, object, Stop(), _CLOSE_LIMIT_S)
        with self._queuing:
            self._closed = True
            self._calls.put(None)

    def _run(self, what: str, call: Callable[[], Any], returns: type, stop: Stop, limit_s: float) -> Any:
        future: Future[Any] = Future()
        with self._queuing:
            if self._closed:  # as for a screenshot in the background; no thread is left to answer it
                raise DeviceError(f"the driver {self._name} was closed before {what}")
            self._calls.put((call, future))
        try:
            if not stop.wait_for(future, limit_s):
                raise DeviceError(f"the driver {self._name} did not return from {what} within {limit_s:g} s")
        finally:
            future.cancel()  # input that is still queued must not arrive later
        if (error := future.exception()) and not isinstance(error, FlowtapError):
            log = "".join(traceback.format_exception(error))
            raise DeviceError(f"the driver {self._name} failed in {what}: {_described(error)}", log=log)
        if not isinstance(result := future.result(), returns):
            raise DeviceError(
                f"the driver {self._name} gave {type(result).__name__} from {what}, and not {returns.__name__}"
            )
        return result

    def _serve(self) -> None:
        for call, future in iter(self._calls.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except BaseException as error:
                    future.set_exception(error)


def _imported(where: str) -> ModuleType:
    file = Path(where).absolute() if where.endswith(".py") else None
    sys.path.append(str(file.parent if file else Path.cwd()))  # last, so that it hides no installed module
    if file is None:
        return importlib.import_module(where)
    spec = importlib.util.spec_from_file_location(f"flowtap_driver_{file.stem}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _described(error: BaseException) -> str:
    """The error, and the line of the user's code where it came from."""
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if frame.filename != __file__ and "importlib" not in frame.filename]
    own = [frame for frame in outside if frame.filename == outside[0].filename]
    return f"{type(error).__name__}: {error}" + (f" ({own[-1].filename}:{own[-1].lineno})" if own else "")
