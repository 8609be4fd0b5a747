"""The web's options, steps and keys, and connecting to a browser."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar, Literal

from flowtap.device.platform import Platform
from flowtap.driver import Driver
from flowtap.errors import DeviceError
from flowtap.settings import DeviceSettings
from flowtap.stop import Stop

# Each key's name in a flow and in a lock file, and Playwright's.
KEY_NAMES = {
    **{side: f"Arrow{side.title()}" for side in ("up", "down", "left", "right")},
    **{key: key.title() for key in ("enter", "tab", "space", "backspace", "delete", "escape", "home", "end", "insert")},
    **{key: key.title() for key in ("control", "shift", "alt", "meta", *(f"f{number}" for number in range(1, 13)))},
    **{key: key for key in "abcdefghijklmnopqrstuvwxyz0123456789`-=[]\\;',./?"},
    **{"page_up": "PageUp", "page_down": "PageDown", "menu": "ContextMenu", "control_or_meta": "ControlOrMeta"},
}
_ANDROID_STEPS = (
    *("terminate", "Terminate", "install", "clearData", "grant", "runAdbShell", "RunAdbShell"),
    *("AndroidHomeButton", "AndroidRecentAppsButton", "uninstall", "pushFile"),
    *("background", "foreground", "openNotifications", "closeNotifications"),
)


@dataclass(frozen=True)
class WebSettings(DeviceSettings):
    platform: str = "web"
    url: str | None = None
    serve: Path | None = None
    emulated: str | None = None  # one of Playwright's device names
    width: int | None = None
    height: int | None = None
    scale: float | None = None
    user_agent: str | None = None
    locale: str = "en-US"  # not the machine's, so that a page reads the same on a laptop and in CI
    cookies: Path | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    insecure_certificates: bool = False
    network_idle: Mapping[str, str] = field(default_factory=dict)
    tab_mode: Literal["page", "browser"] = "page"
    same_tab: bool = True
    follow_tabs: bool = False
    downloads: str | None = None
    type_delay_ms: int = 0
    shared_context: bool = False
    browser: str | None = None
    arguments: tuple[str, ...] = ()
    endpoint: str | None = field(default=None, repr=False)
    headed: bool = False
    keep_window: bool = False
    page: object = None  # the user's own, of Playwright's synchronous API


class Web(Platform[WebSettings]):
    name = "web"
    section = "web"
    aliases: ClassVar = {"page": {}, "browser": {"tabMode": "browser"}, "target": {}}
    renamed: ClassVar = {"mode": "tabMode"}
    settings = WebSettings
    options: ClassVar = {
        "url": "url",
        "serve": "serve",
        "emulated": "device",
        "width": "viewportWidth",
        "height": "viewportHeight",
        "scale": "deviceScaleFactor",
        "user_agent": "userAgent",
        "locale": "locale",
        "cookies": "cookie",
        "headers": "extraHTTPHeaders",
        "insecure_certificates": "acceptInsecureCerts",
        "network_idle": "waitForNetworkIdle",
        "tab_mode": "tabMode",
        "same_tab": "forceSameTabNavigation",
        "follow_tabs": "autoFollowNewPage",
        "downloads": "downloadPath",
        "type_delay_ms": "keyboardTypeDelay",
        "shared_context": "shareBrowserContext",
        "browser": "browserPath",
        "arguments": "chromeArgs",
        "endpoint": "cdpEndpoint",
        "headed": "headed",
        "keep_window": "keepWindow",
    }
    paths: ClassVar = ("serve", "cookie")
    environment: ClassVar = {"FLOWTAP_BROWSER": "browserPath"}
    opening = "url"
    must_open = True
    pool = "browser"
    recording_prefix = "web:"
    keys: ClassVar = tuple(KEY_NAMES)
    combines_keys = True
    button_steps: ClassVar = {"GoBack": "back", "GoForward": "forward", "Reload": "reload"}
    refused_steps: ClassVar = {
        **{step: f"{step} is a step for Android, and cannot run on the web" for step in _ANDROID_STEPS},
        **{step: f'{step} is a step for Android; on the web use "Navigate"' for step in ("launch", "Launch")},
        "AndroidBackButton": 'AndroidBackButton is a step for Android; on the web use "GoBack"',
    }

    def conflicts(self, options: Mapping[str, object]) -> dict[str, str]:
        found = {}
        if options.get("bridgeMode"):
            found["bridgeMode"] = (
                "bridgeMode needs Midscene's own Chrome extension; to use a running Chrome, give its cdpEndpoint"
            )
        if options.get("tabMode") == "browser" and "forceSameTabNavigation" in options:
            found["forceSameTabNavigation"] = "forceSameTabNavigation is for page mode; use autoFollowNewPage"
        if options.get("tabMode") != "browser" and options.get("autoFollowNewPage"):
            found["autoFollowNewPage"] = "autoFollowNewPage is for browser mode; page mode follows new tabs already"
        return found

    def runs_alone(self, settings: WebSettings) -> bool:
        return settings.shared_context

    def connect(self, settings: WebSettings, stop: Stop) -> Driver:
        if not find_spec("playwright"):
            raise DeviceError("web flows need Playwright. Install it with: pip install 'flowtap[web]'")
        from flowtap.device.web.driver import WebDriver

        return WebDriver(settings, stop)

    def for_next_flow(self, driver: Driver, old: WebSettings, new: WebSettings) -> bool:
        from flowtap.device.web.driver import WebDriver

        return isinstance(driver, WebDriver) and driver.start_over(new)
