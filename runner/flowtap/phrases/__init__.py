"""Plain sentences into intents. Pure."""

import re


def looks_conditional(sentence: str) -> bool:
    return re.search(r"(?i)\b(if|unless)\b|如果", sentence) is not None


def destination(sentence: str) -> str | None:
    match = re.fullmatch(r"(?i)go to the (\w+) screen", sentence)
    return match[1] if match else None


def is_navigation(sentence: str) -> bool:
    return destination(sentence) is not None
