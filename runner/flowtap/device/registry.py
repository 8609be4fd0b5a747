"""The platforms and dump formats that flowtap knows. Only this module imports a platform's package."""

import re
from collections.abc import Iterable
from typing import Any
from xml.parsers.expat import ExpatError

from flowtap.device.android.parser import parse_xml
from flowtap.device.android.platform import Android
from flowtap.device.harmony.parser import parse_layout
from flowtap.device.platform import Platform
from flowtap.device.web.platform import Web
from flowtap.errors import UnreadableScreen
from flowtap.screen.tree import Node

PLATFORMS: dict[str, Platform[Any]] = {
    Android.section: Android(),
    Web.section: Web(),
}
# Every top-level key that names a platform.
SECTIONS = {key: platform for platform in PLATFORMS.values() for key in (platform.section, *platform.aliases)}
MAX_DUMP_SIZE = 32_000_000


def platform_of(sections: Iterable[str] = ()) -> Platform[Any]:
    """The platform that a file's top-level keys name, or else the first in the registry."""
    return next(SECTIONS[section] for section in (*sections, *PLATFORMS) if section in SECTIONS)


def parse_dump(dump: str | bytes) -> tuple[Node, ...]:
    """The windows of a dump in any known format. Raises UnreadableScreen."""
    if len(dump) > MAX_DUMP_SIZE:
        raise UnreadableScreen(f"The screen's dump is larger than {MAX_DUMP_SIZE // 1_000_000} MB")
    is_json = re.match("[^<]*{", dump) if isinstance(dump, str) else re.match(b"[^<]*{", dump)
    try:
        windows = parse_layout(dump) if is_json else parse_xml(dump)
    except (ExpatError, ValueError, LookupError, RecursionError) as error:
        raise UnreadableScreen(f"The screen's dump is cut off or malformed: {error}") from None
    if not windows:
        raise UnreadableScreen("The screen's dump holds no window")
    return windows
