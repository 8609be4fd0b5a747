"""The platforms and dump formats that flowtap knows. Only this module imports a platform's package."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any
from xml.parsers.expat import ExpatError

from flowtap.device.android.parser import parse_xml
from flowtap.device.android.platform import Android
from flowtap.device.harmony.parser import parse_layout
from flowtap.device.harmony.platform import Harmony
from flowtap.device.ios.parser import is_source, parse_source
from flowtap.device.ios.platform import IOS
from flowtap.device.platform import Platform
from flowtap.device.web.platform import Web
from flowtap.errors import UnreadableScreen
from flowtap.screen.tree import Node

PLATFORMS: dict[str, Platform[Any]] = {
    Android.section: Android(),
    Web.section: Web(),
    IOS.section: IOS(),
    Harmony.section: Harmony(),
}
# Every top-level key that names a platform.
SECTIONS = {key: platform for platform in PLATFORMS.values() for key in (platform.section, *platform.aliases)}
MAX_DUMP_SIZE = 32_000_000


def platform_of(sections: Iterable[str] = ()) -> Platform[Any]:
    """The platform that a file's top-level keys name, or else the first in the registry."""
    return next(SECTIONS[section] for section in (*sections, *PLATFORMS) if section in SECTIONS)


def split_device(name: str) -> tuple[str, str]:
    """The platform that a device's name starts with, as in ios:8101, or else none; and the rest of the name."""
    section, colon, rest = name.partition(":")
    return (section, rest) if colon and section in PLATFORMS and not PLATFORMS[section].pool else ("", name)


def button_step(platform: Platform[Any], key: str) -> tuple[str, str | None]:
    """The step that presses Back, Home or Recents, and its value. Where none can, one that is refused at load."""
    for each in (platform, platform_of()) if platform.pool else (platform,):
        if step := next((step for step, pressed in each.button_steps.items() if pressed == key), None):
            return step, None
    return "aiKeyboardPress", key


@cache
def refused_steps(section: str) -> dict[str, str]:
    """Each step that a platform cannot do, with the error at load. The other platforms' own are among them."""
    platform, refused = PLATFORMS[section], {}
    for other in (each for each in PLATFORMS.values() if each is not platform):
        for step in (*other.own_steps, *other.button_steps):
            key = other.button_steps.get(step, "")
            is_shared = key in platform.keys and not platform.pool
            advice = f'; on any phone use "aiKeyboardPress: {key.title()}"' if is_shared else ""
            refused[step] = f"{step} is a step for {other.name}, and this flow runs on {platform.name}{advice}"
    return refused | dict(platform.refused_steps)


def parse_dump(dump: str | bytes) -> tuple[Node, ...]:
    """The windows of a dump in any known format. Raises UnreadableScreen."""
    if len(dump) > MAX_DUMP_SIZE:
        raise UnreadableScreen(f"The screen's dump is larger than {MAX_DUMP_SIZE // 1_000_000} MB")
    is_json = re.match("[^<]*{", dump) if isinstance(dump, str) else re.match(b"[^<]*{", dump)
    try:
        windows = parse_layout(dump) if is_json else parse_source(dump) if is_source(dump) else parse_xml(dump)
    except (ExpatError, ValueError, LookupError, RecursionError) as error:
        raise UnreadableScreen(f"The screen's dump is cut off or malformed: {error}") from None
    if not windows:
        raise UnreadableScreen("The screen's dump holds no window")
    return windows
