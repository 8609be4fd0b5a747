"""What a recording stores of an element or a screen, to know it again later."""

from typing import Annotated, Literal

import msgspec

from flowtap.screen.element_text import worded
from flowtap.screen.tree import Role

Signal = Literal["role", "texts", "id", "neighbours", "area"]


class Target(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag="element"):
    role: Role
    texts: tuple[str, ...] = ()
    id: str = ""
    row: tuple[str, ...] = ()  # what names the item that it belongs to
    neighbours: tuple[str, ...] = ()  # the names just before and after it
    area: str = ""  # "top left", or "dialog bottom"
    exact: tuple[Signal, ...] = ()  # what alone set it apart from a look-alike, and so may not change
    required: tuple[str, ...] = ()  # what the step quotes or counts, which its wording must keep
    among: tuple[int, ...] = ()  # beside other unlabelled ones: its number among those with its id, and their count
    look: Annotated[str, msgspec.Meta(pattern="^([0-9a-f]{64}(-[0-9a-f]{3})?)?$")] = ""  # what sets its picture apart
    part: str = ""  # the one of its texts that takes the touch
    point: tuple[float, ...] = ()  # or else where in it, as fractions, and its width over its height at the time
    by_purpose: bool = False  # the step names what its id says, and not its label, which is then data

    def __str__(self) -> str:
        whole = worded(self.role, self.texts, self.id, self.row)
        return f"{whole}, {self.point[0]:.0%} across and {self.point[1]:.0%} down" if len(self.point) > 1 else whole


class Spot(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag="spot"):
    """A place known only in pixels. It is found again while the blocks around it look the same."""

    at: tuple[float, float]  # fractions of the screen's width and height
    look: Annotated[str, msgspec.Meta(pattern="^[0-3]-[0-9a-f]{103}$")] = ""  # see pixels.describe_spot

    def __str__(self) -> str:
        return f"the spot {self.at[0]:.0%} across and {self.at[1]:.0%} down"


class Place(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Which screen of which app this is, whatever data it shows."""

    package: str
    title: str = ""
    landmarks: tuple[str, ...] = ()  # controls that stay where they are
    dialog: bool = False
    tab: str = ""  # the selected one
    ids: tuple[str, ...] = ()
    content: tuple[str, ...] = ()  # some of what scrolls, when neither a title nor a tab names the screen
    route: str = ""  # a web page's path, with * for each part that numbers something

    def __str__(self) -> str:
        kind = "dialog" if self.dialog else "screen"
        if self.title or self.tab:
            return worded(kind, (self.title or self.tab,))
        return worded(f"{kind} with", self.landmarks[:1]) if self.landmarks else f"untitled {kind}"
