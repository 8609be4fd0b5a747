"""The sites that may be given a secret. A page's text can talk the calling agent into opening any other."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from flowtap.cli.mcp.limits import own_variables
from flowtap.device.registry import platform_of
from flowtap.errors import FlowError
from flowtap.project import Project
from flowtap.settings import Settings
from flowtap.variables import Variables

_THIS_MACHINE = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
_USUAL_PORTS = {"http": ":80", "https": ":443"}


def confining_secrets(project: Project) -> Callable[[Settings], Settings]:
    """Gives settings under which secrets go only to sites that the user has named, in files that no tool writes."""
    web, own = project.on("web"), ""
    if written := web.overrides.get("url") or web.options.get("url"):
        with suppress(FlowError):
            variables = Variables(project.environment)
            own = _site(variables.secrets.reveal(variables.fill(written.text)))
    named = {own, *map(_site, own_variables(project).values())} - {""}

    def adjust(settings: Settings) -> Settings:
        def is_trusted(address: str) -> bool:
            site = _site(address)
            is_an_app = not site and not platform_of([settings.device.platform]).must_open
            return is_an_app or site in named or bool(not own and _THIS_MACHINE.fullmatch(site))

        return replace(settings, device=replace(settings.device, is_trusted_site=is_trusted))

    return adjust


def _site(address: str) -> str:
    """The scheme, host and port as a browser reads them, or nothing if it is no web address."""
    try:
        parts = urlsplit(address.strip().replace("\\", "/"))
    except ValueError:
        return "unreadable"
    if parts.scheme not in _USUAL_PORTS:
        return ""
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower().removesuffix(_USUAL_PORTS[parts.scheme])}"
