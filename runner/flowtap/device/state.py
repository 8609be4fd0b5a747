"""The states of a device that a flow can set, and their values in the one form that drivers are given."""

import math
import re
from collections.abc import Callable

from flowtap.errors import FlowError

_SWITCH = {"on": "on", "true": "on", "off": "off", "false": "off"}


def _choice(words: dict[str, str]) -> Callable[[str], str | None]:
    return lambda text: words.get(text.lower())


def _language(text: str) -> str | None:
    if not re.fullmatch(r"[a-z]{2,3}([-_][a-z]{4})?([-_]([a-z]{2}|\d{3}))?", text, re.IGNORECASE | re.ASCII):
        return None
    language, *rest = re.split("[-_]", text)
    return "-".join([language.lower(), *(part.title() if len(part) == 4 else part.upper() for part in rest)])


def _numbers(text: str, separator: str) -> list[float]:
    try:
        return [float(part) for part in text.split(separator)]
    except ValueError:
        return [math.nan]


def _scale(text: str) -> str | None:
    match _numbers(text, " "):
        case [scale] if 0.5 <= scale <= 3:
            return f"{scale:g}"
    return None


def _location(text: str) -> str | None:
    match _numbers(text, ","):
        case [latitude, longitude] if abs(latitude) <= 90 and abs(longitude) <= 180:
            return f"{latitude:.6f},{longitude:.6f}"
    return None


def _size(text: str) -> str | None:
    return text if re.fullmatch(r"[1-9]\d{1,3}x[1-9]\d{1,3}", text, re.ASCII) else None


# Each state's reader, and what it takes.
STATES: dict[str, tuple[Callable[[str], str | None], str]] = {
    "orientation": (_choice({"portrait": "portrait", "landscape": "landscape"}), "portrait or landscape"),
    "darkMode": (_choice(_SWITCH), "true or false"),
    "network": (_choice({**_SWITCH, "online": "on", "offline": "off"}), "on or off"),
    "language": (_language, "a language tag, such as de or pt-BR"),
    "fontScale": (_scale, "a number from 0.5 to 3"),
    "location": (_location, "a latitude from -90 to 90 and a longitude from -180 to 180"),
    "viewport": (_size, "a width and a height, from 10 to 9999"),
    "notifications": (_choice({"open": "open", "closed": "closed"}), "open or closed"),
}


def state_value(name: str, text: str) -> str:
    """A value in its fixed form, such as "off" or "52.520000,13.405000". Raises FlowError."""
    if name not in STATES:
        raise FlowError(f"a device has no state called {name}")
    read, wanted = STATES[name]
    if (value := read(text.strip())) is None:
        raise FlowError(f"{name} must be {wanted}, not {text!r}")
    return value
