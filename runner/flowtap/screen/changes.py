"""What an action changed, in a few words for a model or a person."""

from flowtap.screen.naming import name_of
from flowtap.screen.screen import Screen


def changes_between(before: Screen, after: Screen) -> str:
    old, new = ([name_of(element) for element in screen.elements] for screen in (before, after))
    parts = {"appeared": [n for n in new if n not in old], "went": [n for n in old if n not in new]}
    return "; ".join(f"{verb}: {', '.join(names[:6])}" for verb, names in parts.items() if names)
