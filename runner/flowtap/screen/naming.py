"""Short wording of elements, for people."""

import json
from collections.abc import Sequence

from flowtap.screen.tree import Element

_LONGEST_NAME = 60


def name_of(element: Element) -> str:
    """`button "Sign in"`, or `button #cart_icon` when it has no wording."""
    return worded(element.role, [piece.text for piece in element.texts], element.id)


def worded(role: str, texts: Sequence[str], id: str = "", row: Sequence[str] = ()) -> str:
    name = quoted(" ".join(texts), _LONGEST_NAME) if texts else f"#{id}" if id else "with no label"
    return f"{role} {name}" + (f" in the row of {quoted(row[0], _LONGEST_NAME)}" if row else "")


def quoted(text: str, limit: int | None = None) -> str:
    """A JSON string, so that no text can end its own quotation or start a line."""
    if limit and len(text) > limit:
        text = text[: limit - 1].rstrip() + "…"
    return json.dumps(text, ensure_ascii=False)
