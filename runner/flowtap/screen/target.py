"""What a recording stores of an element, to find it again on a later screen."""

import msgspec

from flowtap.screen.tree import Role


class Target(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag="element"):
    role: Role
    texts: tuple[str, ...] = ()
    id: str = ""


class Spot(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag="spot"):
    """A place known only in pixels. It is found again while the blocks around it look the same."""

    at: tuple[float, float]  # fractions of the screen's width and height
    look: str = ""
