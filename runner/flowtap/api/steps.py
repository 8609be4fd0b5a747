"""A flow's steps as methods, under Midscene's names in snake case. Each is one line over the parser of flows."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypeVar, overload

from flowtap.api.script import Script
from flowtap.api.shapes import converted, shape_of
from flowtap.device.registry import PLATFORMS, button_step
from flowtap.screen import Screen
from flowtap.variables import placeholders

__tracebackhide__ = True  # or pytest would print these functions' arguments, which may be secrets
T = TypeVar("T")
Direction = Literal["up", "down", "left", "right"]


class Steps:
    """A keyword argument is a variable if the step's words name it, and otherwise an option of the step.

    Times are in milliseconds, as in flows. A step raises StepFailed if the app is wrong, CouldNotTell if there is no
    evidence either way, and FlowError if the call itself is wrong.
    """

    _script: Script

    def ai_act(self, goal: str, /, **given: object) -> None:
        """Reach a goal, by as many actions as it takes."""
        self._script.step("aiAct", goal, given)

    ai = ai_action = ai_act

    def ai_tap(self, target: str | Mapping[str, object], /, **given: object) -> None:
        self._script.step("aiTap", target, given)

    def ai_double_click(self, target: str | Mapping[str, object], /, **given: object) -> None:
        self._script.step("aiDoubleClick", target, given)

    def ai_right_click(self, target: str | Mapping[str, object], /, **given: object) -> None:
        self._script.step("aiRightClick", target, given)

    def ai_hover(self, target: str | Mapping[str, object], /, **given: object) -> None:
        self._script.step("aiHover", target, given)

    def ai_long_press(self, target: str | Mapping[str, object], /, **given: object) -> None:
        self._script.step("aiLongPress", target, given)

    def ai_input(self, target: str | Mapping[str, object], /, value: str | float, **given: object) -> None:
        """Type into a field. A plain value becomes the variable `value`, so that no lock file holds it."""
        if isinstance(value, str) and (any(placeholders(value)) or "$${" in value):
            self._script.step("aiInput", target, given, {"value": value})
        else:
            self._script.step("aiInput", target, {**given, "value": value}, {"value": "${value}"})

    def ai_clear_input(self, target: str | Mapping[str, object], /, **given: object) -> None:
        self._script.step("aiClearInput", target, given)

    def ai_keyboard_press(
        self, key_or_target: str | None = None, /, key_name: str | None = None, **given: object
    ) -> None:
        """`ai_keyboard_press("Enter")`, or with a target `ai_keyboard_press("Search", key_name="Enter")`."""
        self._script.step("aiKeyboardPress", key_or_target, {"key_name": key_name, **given})

    def ai_scroll(self, target: str | None = None, /, direction: Direction | None = None, **given: object) -> None:
        self._script.step("aiScroll", target, {"direction": direction, **given})

    def ai_swipe(self, target: str | None = None, /, direction: Direction | None = None, **given: object) -> None:
        self._script.step("aiSwipe", target, {"direction": direction, **given})

    def ai_drag_and_drop(self, source: str, to: str, /, **given: object) -> None:
        self._script.step("aiDragAndDrop", None, given, {"from": source, "to": to})

    def ai_pinch(self, target: str | None = None, /, *, direction: Literal["in", "out"], **given: object) -> None:
        self._script.step("aiPinch", target, {"direction": direction, **given})

    def pull_gesture(self, direction: Literal["up", "down"], /, **given: object) -> None:
        self._script.step("PullGesture", None, given, {"direction": direction})

    def cursor_move(self, direction: Literal["left", "right"], /, times: int = 1) -> None:
        self._script.step("CursorMove", None, {"direction": direction, "times": times})

    def ai_assert(self, claim: str, error_message: str | None = None, /, **given: object) -> None:
        """Raise StepFailed, an AssertionError, if the claim is false."""
        self._script.step("aiAssert", claim, given, {"errorMessage": error_message})

    def ai_wait_for(self, claim: str, /, *, timeout_ms: float | None = None, **given: object) -> None:
        self._script.step("aiWaitFor", claim, {"timeout_ms": timeout_ms, **given})

    @overload
    def ai_query(self, demand: str, returns: type[T], /, **given: object) -> T: ...
    @overload
    def ai_query(self, demand: str | Mapping[str, str], returns: object = None, /, **given: object) -> Any: ...
    def ai_query(self, demand: str | Mapping[str, str], returns: object = None, /, **given: object) -> Any:
        """Read data from the screen, as the dataclass, TypedDict or plain type `returns`."""
        if returns is None:
            return self._script.step("aiQuery", demand, given)
        words = f"{shape_of(returns)}, {demand}" if isinstance(demand, str) else demand
        return converted(self._script.step("aiQuery", words, given), returns)

    def ai_string(self, demand: str, /, **given: object) -> str:
        return converted(self._script.step("aiString", demand, given), str)  # type: ignore[no-any-return]

    ai_ask = ai_string

    def ai_number(self, demand: str, /, **given: object) -> float:
        return converted(self._script.step("aiNumber", demand, given), int | float)  # type: ignore[no-any-return]

    def ai_boolean(self, demand: str, /, **given: object) -> bool:
        return bool(self._script.step("aiBoolean", demand, given))

    def ai_locate(self, target: str | Mapping[str, object], /, **given: object) -> dict[str, Any]:
        """Where an element is: its `rect` and its `center`."""
        return dict(self._script.step("aiLocate", target, given))

    def run_gherkin_scenario(self, scenario: str, /, **given: object) -> None:
        self._script.step("runGherkinScenario", scenario, given)

    def launch(self, app: str, /, **given: object) -> None:
        self._script.step("launch", app, given)

    def terminate(self, app: str, /, **given: object) -> None:
        self._script.step("terminate", app, given)

    def install(self, apk: str | PathLike[str], /, **given: object) -> None:
        self._script.step("install", self._script.file(apk), given)

    def clear_data(self, app: str, /, **given: object) -> None:
        self._script.step("clearData", app, given)

    def grant(self, app: str, /, permissions: str | Sequence[str], **given: object) -> None:
        self._script.step("grant", app, given, {"permissions": permissions})

    def uninstall(self, app: str, /, **given: object) -> None:
        self._script.step("uninstall", app, given)

    def set_device(self, **states: object) -> None:
        """Such as `orientation="landscape"`, `dark_mode=True` or `network="off"`. Each is put back at the end."""
        self._script.step("setDevice", None, states)

    def open_notifications(self) -> None:
        self._script.step("openNotifications")

    def close_notifications(self) -> None:
        self._script.step("closeNotifications")

    def background(self, ms: int | None = None, /) -> None:
        """Send the app to the background, and with `ms` bring it back after that long."""
        self._script.step("background", ms)

    def foreground(self) -> None:
        self._script.step("foreground")

    def push_file(self, file: str | PathLike[str], /, **given: object) -> None:
        self._script.step("pushFile", self._script.file(file), given)

    def set_cookies(self, cookies: str, /, **given: object) -> None:
        self._script.step("setCookies", "${cookies}", {"cookies": cookies, **given})

    def clear_cookies(self, **given: object) -> None:
        self._script.step("clearCookies", None, given)

    def back(self) -> None:
        self._press_button("back")

    def home(self) -> None:
        self._press_button("home")

    def recent_apps(self) -> None:
        self._press_button("recents")

    def _press_button(self, key: str) -> None:
        self._script.step(*button_step(PLATFORMS[self._script.platform], key))

    def run_adb_shell(self, command: str, /, **given: object) -> str:
        """Run a command on the device. A variable's value is quoted, so that it stays one word."""
        return str(self._script.step("runAdbShell", command, given))

    def run_hdc_shell(self, command: str, /, **given: object) -> str:
        """As `run_adb_shell`, on HarmonyOS."""
        return str(self._script.step("runHdcShell", command, given))

    def run_wda_request(self, method: str, endpoint: str, /, **given: object) -> Any:
        """Send a request to WebDriverAgent, with `data` as its body, and return the whole reply."""
        return self._script.step("runWdaRequest", None, given, {"method": method, "endpoint": endpoint})

    def navigate(self, url: str, /, **given: object) -> None:
        self._script.step("Navigate", url, given)

    def reload(self) -> None:
        self._script.step("Reload")

    def forward(self) -> None:
        self._script.step("GoForward")

    def evaluate_javascript(self, script: str, /, **given: object) -> Any:
        return self._script.step("javascript", script, given)

    def http(self, url: str, /, **given: object) -> dict[str, Any]:
        """Send a request, with options such as `method` and `json`. Returns its status, headers, text and json."""
        return dict(self._script.step("http", url, given))

    def set(self, **values: object) -> dict[str, Any]:
        """Give variables their values for all later steps, and return them with any expression worked out."""
        return dict(self._script.step("set", values))

    def assert_that(self, expression: str, error_message: str | None = None, /, **variables: object) -> None:
        """Raise StepFailed if the expression is false. Its variables are those given, and those of earlier steps."""
        self._script.run({"assertThat": expression, "errorMessage": error_message}, variables)

    def repeat(self, flow: Sequence[Mapping[str, object]], /, **given: object) -> None:
        """Run steps as a flow writes them: `times=`, `while_=`, or `for_each=` with `as_=`."""
        self._script.step("repeat", None, {name.rstrip("_"): each for name, each in given.items()}, {"flow": flow})

    evaluate_java_script, go_back, go_forward = evaluate_javascript, back, forward

    def sleep(self, ms: float, /) -> None:
        self._script.step("sleep", ms)

    def record_to_report(self, title: str = "untitled", /, **given: object) -> None:
        self._script.step("recordToReport", title, given)

    def run_step(self, step: Mapping[str, object], /, **variables: object) -> Any:
        """Run any step as a flow writes it, one of the project's own too, and return its result."""
        return self._script.run(step, variables)

    def run_flow(self, path: str | PathLike[str], /, **inputs: object) -> dict[str, Any]:
        """Run a flow file from the present screen, and return its named results."""
        return self._script.run_flow(self._script.file(path), inputs)

    def screen(self) -> Screen:
        """Read the screen, once it has loaded and is still."""
        return self._script.screen()
