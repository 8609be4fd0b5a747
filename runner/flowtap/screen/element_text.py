"""Elements in a few words, and quoting an app's text safely."""

import json
import re
from collections.abc import Sequence

from flowtap.screen.tree import Element

_LONGEST_NAME = 60
# What JSON leaves as it is, though it could open or close a prompt's tag, or break a line.
_UNSAFE = re.compile(r"<(?=\s*/|[A-Za-z|])|[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_PLAIN_ID = re.compile(r"[\w.:/-]+")


def name_of(element: Element) -> str:
    """`button "Sign in"`, or `button #cart_icon` when it has no wording."""
    return worded(element.role, [piece.text for piece in element.texts], element.id)


def worded(role: str, texts: Sequence[str], id: str = "", row: Sequence[str] = ()) -> str:
    name = quoted(" ".join(texts), _LONGEST_NAME) if texts else hashed(id) if id else "with no label"
    return f"{role} {name}" + (f" in the row of {quoted(row[0], _LONGEST_NAME)}" if row else "")


def hashed(id: str) -> str:
    """An id as `#id`, quoted unless it is plain: web pages and test tags allow any text."""
    return "#" + (id if _PLAIN_ID.fullmatch(id) else quoted(id))


def quoted(text: str, limit: int | None = None) -> str:
    """The text as a JSON string, so that it cannot end its own quotation, start a line or close a tag."""
    if limit and len(text) > limit:
        text = text[: limit - 1].rstrip() + "…"
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))
