"""Prompts and their images. A template has a stable `system` block, which providers can cache, and a `user` block."""

import base64
import io
import json
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from flowtap.bundled import bundled
from flowtap.errors import FlowError

if TYPE_CHECKING:
    import jinja2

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


class ReferenceImage(Struct, frozen=True):
    """An image that a step names in its words."""

    name: str
    source: str  # a path, a data URL or a web address
    folder: Path

    def read(self) -> bytes:
        """Raises OSError or ValueError."""
        from http.client import HTTPException
        from urllib.request import urlopen

        is_url = self.source.startswith(("http://", "https://", "data:"))
        url = self.source if is_url else (self.folder / self.source).resolve().as_uri()
        try:
            with urlopen(url, timeout=_FETCH_TIMEOUT_S) as response:
                data: bytes = response.read(MAX_REFERENCE_BYTES + 1)
        except HTTPException as error:
            raise OSError(error) from error
        if len(data) > MAX_REFERENCE_BYTES:
            raise ValueError(f"it is larger than {MAX_REFERENCE_BYTES // 2**20} MiB")
        return data

    def load(self) -> Image:
        import PIL.Image

        png = io.BytesIO()
        try:
            picture = PIL.Image.open(io.BytesIO(self.read())).convert("RGBA")
            picture.thumbnail((_LONGEST_EDGE, _LONGEST_EDGE))
            picture.save(png, "PNG")
        except (OSError, ValueError, PIL.Image.DecompressionBombError) as error:
            reason = "it is not an image" if isinstance(error, PIL.UnidentifiedImageError) else error
            raise FlowError(f'the image "{self.name}" cannot be read from {self.source[:80]}: {reason}') from error
        return Image("image/png", png.getvalue(), f'Reference image "{self.name}", not the screen:')


def screenshot(data: bytes) -> Image:
    """A screenshot to send, shrunk unless that has been done."""
    import PIL.Image

    from flowtap.screen.pixels import marked

    picture, shrunk = PIL.Image.open(io.BytesIO(data)), marked(data, ())
    if shrunk.size == picture.size:
        return Image(PIL.Image.MIME[str(picture.format)], data)
    return Image("image/jpeg", shrunk.data)


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    images: tuple[Image, ...] = ()
    references: tuple[ReferenceImage, ...] = ()  # read only when the prompt is sent

    def with_images(self, *images: bytes) -> "Prompt":
        return replace(self, images=self.images + tuple(map(screenshot, images)))

    def with_references(self, images: Iterable[tuple[str, str]], folder: Path) -> "Prompt":
        """Add a step's own images: each a name, and a URL or a path from `folder`."""
        return replace(self, references=self.references + tuple(ReferenceImage(*image, folder) for image in images))


def compact_json(value: Any) -> str:
    """JSON on one line, in which no text can close a prompt's delimiter."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("</", "<\\/")


class Templates:
    def __init__(self, overrides: Path | None) -> None:
        self._overrides = overrides

    def render(self, name: str, values: dict[str, Any]) -> Prompt:
        environment = self._environment
        file = f"{name}.j2"
        try:
            template = environment.get_template(file)
            parts = {
                part: "".join(block(template.new_context(values))).strip() for part, block in template.blocks.items()
            }
        except Exception as error:  # a user's template can raise anything
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".j2")]
            place = frames[-1].filename if frames else file
            line = f":{error.lineno}" if hasattr(error, "lineno") else ""
            raise FlowError(f"{place}{line}: the prompt cannot be rendered: {error}") from error
        if not {"system", "user"} <= parts.keys():
            raise FlowError(f"{template.filename}: a prompt needs a {{% block system %}} and a {{% block user %}}")
        return Prompt(parts["system"], parts["user"])

    @cached_property
    def _environment(self) -> "jinja2.Environment":
        import jinja2
        from jinja2.sandbox import SandboxedEnvironment

        if self._overrides and not self._overrides.is_dir():
            raise FlowError(f"{self._overrides}: there is no such folder of prompts")
        folders = [folder for folder in (self._overrides, bundled("prompts")) if folder]
        environment = SandboxedEnvironment(
            loader=jinja2.FileSystemLoader(folders, encoding="utf-8-sig"),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["json"] = compact_json
        environment.filters["with_article"] = lambda name: f"{'an' if name[:1].lower() in 'aeiou' else 'a'} {name}"
        return environment
