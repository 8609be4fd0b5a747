"""Keeping a password that a step writes out from its lock entry. The entry has a gap there, which the step fills."""

import json
import re
from collections.abc import Collection, Sequence

from flowtap.recording.format import Entry, Unrecordable, Variant
from flowtap.recording.keys import json_text
from flowtap.redaction import WRITTEN_PASSWORD
from flowtap.variables import escaped, map_literals, map_texts, texts_in

_GAP = re.compile(rf"\$\{{{WRITTEN_PASSWORD}(?: \d+)?\}}")
_IN_QUOTES, _A_WORD = r'((?:[^"\\]|\\.)+)', r"(\S+)"
_TYPING = ('do: type "', 'do: append "')  # in these keys, the text is JSON


def stored_as(key: str, entries: Sequence[Entry]) -> tuple[str, dict[str, str]]:
    """The key under which a step has its entry, and the password for each gap in that."""
    with_gaps = [entry.step for entry in entries if WRITTEN_PASSWORD in entry.step]
    if with_gaps and all(entry.step != key for entry in entries):
        for stored in with_gaps:
            if passwords := _read_from(key, stored):
                return stored, passwords
    return key, {}


def filled(variants: tuple[Variant, ...], passwords: dict[str, str]) -> tuple[Variant, ...]:
    if not passwords:
        return variants
    return map_texts(variants, lambda text: _GAP.sub(lambda gap: passwords.get(gap[0], gap[0]), text))


def with_gaps(key: str, variants: tuple[Variant, ...], known: Collection[str]) -> tuple[str, tuple[Variant, ...]]:
    """A step's key and recordings without the passwords that they both hold."""
    if not (known and key.startswith(("act: ", *_TYPING))):
        return key, variants
    texts, needs_model = texts_in(variants), all(isinstance(each, Unrecordable) for each in variants)
    used = [each for each in known if _spelt(each, key) in key and (needs_model or any(each in t for t in texts))]
    used.sort(key=lambda each: key.index(_spelt(each, key)))
    gaps = {each: f"${{{WRITTEN_PASSWORD}{f' {n}' * (n > 1)}}}" for n, each in enumerate(used, 1)}
    stored = _replaced(key, {_spelt(each, key): gap for each, gap in gaps.items()})
    if _read_from(key, stored) != {gap: each for each, gap in gaps.items()}:
        return key, variants  # a replay could not tell where the password ends
    return stored, map_texts(variants, lambda text: _replaced(text, gaps))


def _read_from(key: str, stored: str) -> dict[str, str]:
    first, *others = pieces = _GAP.split(stored)
    pattern = re.escape(first) + "".join(
        (_IN_QUOTES if before.endswith('"') and after.startswith('"') else _A_WORD) + re.escape(after)
        for before, after in zip(pieces, others, strict=False)
    )
    found = re.fullmatch(pattern, key)
    if not found or any("${" in each for each in found.groups()):
        return {}
    try:
        values = [json.loads(f'"{v}"') if key.startswith(_TYPING) else v for v in found.groups()]
    except ValueError:
        return {}
    return dict(zip(_GAP.findall(stored), values, strict=True))


def _spelt(password: str, key: str) -> str:
    return json_text(password)[1:-1] if key.startswith(_TYPING) else password


def _replaced(template: str, gaps: dict[str, str]) -> str:
    if not gaps:
        return template
    either = "|".join(map(re.escape, sorted(gaps, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![0-9A-Za-z$])(?:{either})(?![0-9A-Za-z])")
    return map_literals(template, lambda text: pattern.sub(lambda found: gaps[found[0]], escaped(text)))
