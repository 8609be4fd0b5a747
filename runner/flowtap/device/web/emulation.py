"""A device's states as the browser's emulation. Each is read back from inside the page."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from playwright.async_api import BrowserContext, CDPSession, Page, ViewportSize

from flowtap.errors import DeviceError

if TYPE_CHECKING:
    from flowtap.device.web.platform import WebSettings

_FONT_PX, _FIXED_FONT_PX = 16, 13
_READINGS = {
    "orientation": "innerWidth > innerHeight ? 'landscape' : 'portrait'",
    "darkMode": "matchMedia('(prefers-color-scheme: dark)').matches ? 'on' : 'off'",
    "network": "navigator.onLine ? 'on' : 'off'",
    "language": "navigator.language",
    # In a media query, an em is the browser's own font size, whatever the page sets.
    "fontScale": """size => {
        const same = unit => matchMedia(`(min-width: ${unit})`).matches;
        const width = innerWidth / size;
        return same(`${width * 0.99}em`) && !same(`${width * 1.01}em`);
    }""",
    "location": """isSecureContext ? new Promise(resolve => navigator.geolocation.getCurrentPosition(
        ({coords}) => resolve(`${coords.latitude.toFixed(6)},${coords.longitude.toFixed(6)}`),
        error => resolve(error.message), {timeout: 3000})) : 'none, as on any page without https'""",
}


class Emulation:
    """Lives on the browser's thread. A tab that opens later is given the same states."""

    def __init__(
        self, context: BrowserContext, settings: "WebSettings", session_of: Callable[[Page], Awaitable[CDPSession]]
    ) -> None:
        self._context, self._settings, self._session_of = context, settings, session_of
        self.values: dict[str, str] = {}
        self._own_size: ViewportSize | None = None  # from before any change

    async def set(self, name: str, value: str | None, pages: list[Page]) -> None:
        """None gives the state back to the browser."""
        if name not in (*_READINGS, "viewport"):
            raise DeviceError(f"a browser has no {name} to set")
        self.values.pop(name, None)  # the later of viewport and orientation wins
        self.values |= {} if value is None else {name: value}
        if name == "network":
            await self._context.set_offline(value == "off")
        elif name == "location" and value:
            latitude, longitude = map(float, value.split(","))
            await self._context.grant_permissions(["geolocation"])
            await self._context.set_geolocation({"latitude": latitude, "longitude": longitude})
        elif name == "location":
            await self._context.set_geolocation(None)
            await self._context.clear_permissions()
        for page in pages:
            await self._apply(name, page)

    async def apply_to(self, page: Page) -> None:
        for name in self.values:
            await self._apply(name, page)

    async def reading(self, name: str, page: Page) -> str:
        """What the page finds, in the form of the value that was set."""
        value = self.values[name]
        if name == "viewport":
            return "{width}x{height}".format(**page.viewport_size or {"width": 0, "height": 0})
        if name == "fontScale":
            return value if await page.evaluate(_READINGS[name], _font_px(value)) else "another size"
        if name == "location" and page.url == "about:blank":
            return value  # no page can ask yet
        return str(await page.evaluate(_READINGS[name]))

    async def _apply(self, name: str, page: Page) -> None:
        value, session = self.values.get(name), await self._session_of(page)
        if name == "darkMode":
            await page.emulate_media(color_scheme="dark" if value == "on" else "light")
        elif name == "fontScale":
            sizes = {"standard": _font_px(value or "1"), "fixed": round(_FIXED_FONT_PX * float(value or 1))}
            await session.send("Page.setFontSizes", {"fontSizes": sizes})
        elif name == "language":
            agent = await page.evaluate("navigator.userAgent")
            override = {"userAgent": agent, "acceptLanguage": value or self._settings.locale}
            await session.send("Emulation.setUserAgentOverride", override)
        elif name in ("orientation", "viewport"):
            own = page.viewport_size or await page.evaluate("({width: innerWidth, height: innerHeight})")
            self._own_size = self._own_size or own
            await page.set_viewport_size(self._size(self._own_size))

    def _size(self, own: ViewportSize) -> ViewportSize:
        width, height = own["width"], own["height"]
        for name, value in self.values.items():
            if name == "viewport":
                width, height = map(int, value.split("x"))
            elif name == "orientation":
                width, height = sorted((width, height), reverse=value == "landscape")
        return {"width": width, "height": height}


def _font_px(scale: str) -> int:
    return round(_FONT_PX * float(scale))
