"""Naming the inputs that a recording was made from, so that it serves only for them."""

import hashlib
from collections.abc import Callable, Mapping, Sequence

from flowtap.recording.keys import Recordable
from flowtap.redaction import Secrets
from flowtap.variables import escaped

_LONGEST_CELL = 60
UNREADABLE = "unreadable"


def images_digest(step: Recordable, fill: Callable[[str], str] = str) -> str:
    """A digest of what a step's reference images hold today. Those on the web are fetched."""
    if not step.images:
        return ""
    from flowtap.llm.prompts import ReferenceImage

    digest = hashlib.sha256()
    for name, source in step.images:
        try:
            content = ReferenceImage(name, fill(source), step.at.file.parent).read()
        except (OSError, ValueError):
            return UNREADABLE
        digest.update(source.encode(errors="replace") + hashlib.sha256(content).digest())
    return digest.hexdigest()[:12]


def row_name(rows: Sequence[Mapping[str, str]], number: int, secrets: Secrets) -> str | int:
    """A table's row by as few of its values as set it apart, which lasts when rows are added or reordered."""
    if not 0 < number <= len(rows):
        return number
    own, alike, named = rows[number - 1], list(range(len(rows))), list[str]()
    for name, value in own.items():
        same = [index for index in alike if rows[index].get(name) == value]
        # A part of a secret would not be recognised, so a long value is left out whole.
        if len(str(value)) <= _LONGEST_CELL and not secrets.is_secret(name) and (not named or len(same) < len(alike)):
            alike = same
            named.append(f"{name}: {value}")
    twin = f" ({alike.index(number - 1) + 1})" if len(alike) > 1 else ""
    return escaped(secrets.redact(", ".join(named)) + twin).strip() or number
