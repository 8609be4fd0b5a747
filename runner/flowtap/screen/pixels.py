"""Screenshots: what changed, whether a spot still looks the same, and what a model is sent."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps

from flowtap.errors import UnreadableScreen
from flowtap.screen.geometry import area, around
from flowtap.screen.locators.target import Spot
from flowtap.screen.tree import Bounds, Element, Point

_GRID = (16, 32)  # blocks across the short side and along the long one
_CELLS = 8  # a block's hash is the mean colour of 8 x 8 cells
_NOISE = 24  # of 255: more than JPEG or a gradient's dithering moves a cell
_CURSOR = (2, 14)  # the most cells that a text cursor touches
_STATUS_BAR = {"portrait": 0.045, "landscape": 0.07}  # of the height
_LOOK_CELLS = 10
_LOOK_REACHES = (0.1, 0.2, 0.4, 0.8)  # of the short side
_LOOK_TOLERANCE = 18  # of 255, of which 8 is the rounding to one hex digit
_ENOUGH_CONTRAST = 2 * _LOOK_TOLERANCE
_SHAPE_TOLERANCE = 4  # of 15, in any one cell
_LONGEST_SIDE_SENT = 1024
_MARK_COLOUR = (230, 0, 120)


def decoded(image: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(image)).convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UnreadableScreen("The screenshot is cut off or is not an image") from error


@dataclass(frozen=True)
class BlockHashes:
    """A perceptual hash of each block of a 16 x 32 grid, the status bar aside."""

    size: tuple[int, int]
    cells: Image.Image

    @classmethod
    def of(cls, image: bytes) -> "BlockHashes":
        picture = decoded(image)
        is_wide = picture.width > picture.height
        columns, rows = reversed(_GRID) if is_wide else _GRID
        cells = picture.resize((columns * _CELLS, rows * _CELLS), Image.Resampling.BOX)
        bar = round(cells.height * _STATUS_BAR["landscape" if is_wide else "portrait"])
        cells.paste(0, (0, 0, cells.width, bar))
        return cls(picture.size, cells)

    def changed_region(self, other: "BlockHashes") -> Bounds | None:
        """The box around the blocks that differ, if any do."""
        blocks = self.changed_blocks(other)
        return around(blocks) if blocks else None

    def changed_blocks(self, other: "BlockHashes", margin: int = 0) -> list[Bounds]:
        """The blocks that differ, in percent of the screen, each widened by `margin` blocks. A cursor is no change."""
        if other.size != self.size:
            return [(0, 0, 100, 100)]
        changed = ImageChops.difference(self.cells, other.cells).point(lambda level: 255 * (level > _NOISE))
        left, top, right, bottom = changed.getbbox() or (0, 0, 0, 0)
        if right - left <= _CURSOR[0] and bottom - top <= _CURSOR[1]:
            return []
        columns, rows = self.cells.width // _CELLS, self.cells.height // _CELLS
        return [
            (
                100 * (x - margin) // columns,
                100 * (y - margin) // rows,
                100 * (x + 1 + margin) // columns,
                100 * (y + 1 + margin) // rows,
            )
            for y in range(rows)
            for x in range(columns)
            if changed.crop((x * _CELLS, y * _CELLS, (x + 1) * _CELLS, (y + 1) * _CELLS)).getbbox()
        ]


def describe_spot(image: bytes, point: Point) -> Spot:
    picture = decoded(image)
    at = round((point[0] + 0.5) / picture.width, 4), round((point[1] + 0.5) / picture.height, 4)
    # A plain patch would match any plain screen, so the patch grows until something is in it.
    looks = [_levels(picture, at, reach) for reach in _LOOK_REACHES]
    contrasts = [min(max(look[3:]) - min(look[3:]), _ENOUGH_CONTRAST) for look in looks]
    chosen = contrasts.index(max(contrasts))
    return Spot(at, f"{chosen}-" + "".join(f"{level // 16:x}" for level in looks[chosen]))


def find_spot(image: bytes, spot: Spot) -> Point | None:
    if not (spot.look and all(0 <= fraction < 1 for fraction in spot.at)):
        return None
    picture = decoded(image)
    if is_blank(spot):
        return None
    levels = _levels(picture, spot.at, _LOOK_REACHES[int(spot.look[0])])
    recorded = (int(digit, 16) * 16 + 8 for digit in spot.look[2:])
    if any(abs(now - then) > _LOOK_TOLERANCE for now, then in zip(levels, recorded, strict=True)):
        return None
    return int(spot.at[0] * picture.width), int(spot.at[1] * picture.height)


def is_blank(spot: Spot) -> bool:
    """Whether nothing at all showed around a spot, so that any plain screen would match it."""
    return len(set(spot.look[5:])) < 2


def distinct_look(image: bytes, box: Bounds, others: Sequence[Bounds]) -> str:
    """What tells a control's picture from the others': its shape, else its colour too. Empty if nothing does."""
    picture = decoded(image)
    own, rivals = _look(picture, box), [_look(picture, other) for other in others]
    shape = own.partition("-")[0]
    choices = [shape, own] if shape.strip("0") else [own]
    return next((look for look in choices if not any(_is_alike(look, rival) for rival in rivals)), "")


def with_look(image: bytes, look: str, boxes: Sequence[Bounds]) -> list[bool] | None:
    """Which of the boxes have this look. None if they are all blank, which says nothing."""
    picture = decoded(image)
    looks = [_look(picture, box) for box in boxes]
    if len(set(looks)) == 1 and not looks[0].partition("-")[0].strip("0") and "-" not in look:
        return None
    return [_is_alike(look, each) for each in looks]


def _look(picture: Image.Image, box: Bounds) -> str:
    """A control's shape, whatever its size and theme, and then its colour."""
    patch = picture.crop(box)
    grey = patch.convert("L")
    ink = ImageChops.difference(grey, Image.new("L", grey.size, grey.getpixel((0, 0))))
    strongest = max((level for level, count in enumerate(ink.histogram()) if count), default=0)
    mask = ink.point(lambda level: 255 * (level > max(_NOISE, strongest // 2)))
    drawn = mask.getbbox() or (0, 0, *mask.size)
    side = max(drawn[2] - drawn[0], drawn[3] - drawn[1])
    shape = ImageOps.pad(mask.crop(drawn), (side, side)).resize((_CELLS, _CELLS), Image.Resampling.BILINEAR)
    colour = patch.crop(drawn).resize((1, 1), Image.Resampling.BOX)
    return "-".join("".join(f"{level // 16:x}" for level in each.tobytes()) for each in (shape, colour))


def _is_alike(recorded: str, seen: str) -> bool:
    gaps = [abs(int(old, 16) - int(new, 16)) for old, new in zip(recorded, seen, strict=False) if old != "-"]
    shape, colour = gaps[: _CELLS**2], gaps[_CELLS**2 :]
    return max(shape) <= _SHAPE_TOLERANCE and sum(shape) <= len(shape) and max(colour, default=0) <= 1


def _levels(picture: Image.Image, at: tuple[float, float], reach: float) -> bytes:
    """The mean colour around a spot, then the brightness of each cell there."""
    x, y, radius = at[0] * picture.width, at[1] * picture.height, reach * min(picture.size)
    box = max(0, x - radius), max(0, y - radius), min(picture.width, x + radius), min(picture.height, y + radius)
    cells = picture.resize((_LOOK_CELLS, _LOOK_CELLS), Image.Resampling.BILINEAR, box)
    return cells.resize((1, 1), Image.Resampling.BOX).tobytes() + cells.convert("L").tobytes()


def blank_picture(size: tuple[int, int]) -> bytes:
    return _encoded(Image.new("RGB", size), "PNG")


def is_black(image: bytes) -> bool:
    """Whether the picture is black, as for a secure window. The system bars around it may still show."""
    picture = decoded(image).convert("L")
    margin_x, margin_y = picture.width * 8 // 100, picture.height * 8 // 100
    inner = picture.crop((margin_x, margin_y, picture.width - margin_x, picture.height - margin_y))
    return not any(inner.histogram()[8:])


@dataclass(frozen=True)
class MarkedImage:
    data: bytes  # JPEG
    size: tuple[int, int]
    screen_size: tuple[int, int]

    def to_screen(self, point: Point) -> Point:
        """The screen pixel under the middle of this image's pixel."""
        x, y = (
            min(max(int((value + 0.5) * full / small), 0), full - 1)
            for value, small, full in zip(point, self.size, self.screen_size, strict=True)
        )
        return x, y


def marked(image: bytes, elements: Sequence[Element]) -> MarkedImage:
    """A downscaled screenshot on which each control has its number in `elements`, counted from 1."""
    picture = decoded(image)
    width, height = picture.size
    picture.thumbnail((_LONGEST_SIDE_SENT, _LONGEST_SIDE_SENT))
    across, down = picture.width / width, picture.height / height
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(13)
    for number, element in enumerate(elements, 1):
        if element.actionable:
            left, top, right, bottom = element.bounds
            corner = max(0, left * across), max(0, top * down)
            draw.rectangle((left * across, top * down, right * across, bottom * down), outline=_MARK_COLOUR)
            draw.rectangle(draw.textbbox(corner, f" {number} ", font, anchor="lt"), fill=_MARK_COLOUR)
            draw.text(corner, f" {number} ", "white", font, anchor="lt")
    return MarkedImage(_encoded(picture, "JPEG"), picture.size, (width, height))


def blanked(image: bytes, boxes: Iterable[Bounds]) -> bytes:
    """The screenshot with the boxes painted over, in the format that it came in."""
    picture = decoded(image)
    for box in filter(area, boxes):
        picture.paste((128, 128, 128), box)
    return _encoded(picture, "PNG" if image.startswith(b"\x89PNG") else "JPEG")


def _encoded(picture: Image.Image, format: str) -> bytes:
    data = io.BytesIO()
    picture.save(data, format, quality=80)
    return data.getvalue()
