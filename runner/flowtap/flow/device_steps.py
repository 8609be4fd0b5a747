"""Parsing the steps that act on the device and not on its screen, such as setDevice."""

from collections.abc import Callable

from flowtap import actions
from flowtap.actions import Action
from flowtap.device.state import STATES, state_value
from flowtap.errors import FlowError
from flowtap.flow.arguments import Arguments
from flowtap.flow.document import YamlNode, typed
from flowtap.flow.problems import quoted

_PAIRS = {"location": ("latitude", ",", "longitude"), "viewport": ("width", "x", "height")}
_LONGEST_MS = 86_400_000


def _set_device(given: Arguments) -> Action:
    states = {}
    for written, node in given.options.items():
        if (name := "language" if written == "locale" else written) in STATES:
            states[name] = _text_of(name, node)
            try:
                if "${" not in states[name]:
                    state_value(name, states[name])
            except FlowError as error:
                given.reader.error(node.at, str(error))
    if not states:
        given.refuse("needs a state to set, as in {orientation: landscape}")
    return actions.SetDevice(tuple(states.items()), given.text("app") or "")


def _text_of(name: str, node: YamlNode) -> str:
    if not node.entries:
        return node.text
    first, between, second = _PAIRS[name]
    return node.entries[first].text + between + node.entries[second].text


def _background(given: Arguments) -> Action:
    if (node := given.main("duration")) is None:
        return actions.Background()
    ms = typed(given.reader.filled_now(node) or "0")
    if type(ms) is not int or not 0 <= ms <= _LONGEST_MS:
        given.refuse(f"takes a number of milliseconds, such as 2000, not {quoted(node.text)}", node)
    return actions.Background(ms)


def _set_cookies(given: Arguments) -> Action:
    if not given.has("cookiesEnv"):
        return actions.SetCookies(given.words('"cookies" or "cookiesEnv"', "cookies"), given.text("url") or "")
    node = given.options["cookiesEnv"]
    template = f"${{{node.text}}}"
    given.reader.note_templates(YamlNode(node.at, template, template))
    return actions.SetCookies(template, given.text("url") or "")


DEVICE_BUILDERS: dict[str, Callable[[Arguments], Action]] = {
    "setDevice": _set_device,
    "openNotifications": lambda _: actions.SetDevice((("notifications", "open"),)),
    "closeNotifications": lambda _: actions.SetDevice((("notifications", "closed"),)),
    "background": _background,
    "foreground": lambda _: actions.Foreground(),
    "uninstall": lambda given: actions.Uninstall(given.words("an app", "uri")),
    "pushFile": lambda given: actions.PushFile(given.path("the path of a file", "file"), given.text("to") or ""),
    "setCookies": _set_cookies,
    "clearCookies": lambda given: actions.ClearCookies(*(given.text(key) or "" for key in ("name", "domain", "path"))),
}
