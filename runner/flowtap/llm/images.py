"""Images in a form that every provider takes: inline, as PNG or JPEG."""

import base64
import io
from dataclasses import dataclass, field
from pathlib import Path

from flowtap.errors import FlowError

MAX_REFERENCE_BYTES = 20 * 2**20
_LONGEST_EDGE = 1568  # providers shrink anything larger
_FETCH_TIMEOUT_S = 20


@dataclass(frozen=True)
class Image:
    media_type: str
    data: bytes = field(repr=False)
    caption: str = ""

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()


@dataclass(frozen=True)
class Reference:
    """An image that a step names in its words."""

    name: str
    source: str  # a path, a data URL or a web address
    folder: Path

    def load(self) -> Image:
        from http.client import HTTPException
        from urllib.request import urlopen

        import PIL.Image

        is_url = self.source.startswith(("http://", "https://", "data:"))
        url = self.source if is_url else (self.folder / self.source).resolve().as_uri()
        png = io.BytesIO()
        try:
            with urlopen(url, timeout=_FETCH_TIMEOUT_S) as response:
                data = response.read(MAX_REFERENCE_BYTES + 1)
            if len(data) > MAX_REFERENCE_BYTES:
                raise ValueError(f"it is larger than {MAX_REFERENCE_BYTES // 2**20} MiB")
            picture = PIL.Image.open(io.BytesIO(data)).convert("RGBA")
            picture.thumbnail((_LONGEST_EDGE, _LONGEST_EDGE))
            picture.save(png, "PNG")
        except (OSError, ValueError, HTTPException, PIL.Image.DecompressionBombError) as error:
            reason = "it is not an image" if isinstance(error, PIL.UnidentifiedImageError) else error
            raise FlowError(f'the image "{self.name}" cannot be read from {self.source[:80]}: {reason}') from error
        return Image("image/png", png.getvalue(), f'Reference image "{self.name}", not the screen:')


def screenshot(data: bytes) -> Image:
    import PIL.Image

    return Image(PIL.Image.MIME[str(PIL.Image.open(io.BytesIO(data)).format)], data)
