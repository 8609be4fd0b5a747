"""A scripted model that states its step as a program."""

import re

from support.flows import number_of

_EMPTY = {
    "do": {"text": ""},
    "read": {"text": ""},
    "choose": {"where": "", "order": "", "descending": False, "skip": "", "take": ""},
    "repeat": {"times": "", "until": ""},
    "adjust": {"up": 0, "down": 0},
    "date": {"format": "", "locale": "en", "month": "", "previous": 0, "next": 0},
    "require": {"screen": 0, "line": 0, "test": ""},
}
_LINES = ("line", "up", "down", "previous", "next")
END = {"op": "end"}


def op(kind, screen=None, **fields):
    """An instruction. A line is given by words on it, a column as name=text, and a count as a pattern."""
    return {"op": kind, **_EMPTY[kind], **({"screen": screen} if screen else {}), **fields}


def do(action, text=""):
    return op("do", action=action, text=text)


def program(*instructions, cannot=""):
    def reply(request):
        goal = re.search("^Goal: (.*)", request, re.M)[1]
        views = re.findall("<screen>.*?</screen>", request, re.S)

        def filled(each):
            view = views[each["screen"] - 1] if each.get("screen") else ""
            lines = {key: number_of(view, each[key]) for key in _LINES if isinstance(each.get(key), str)}
            if "columns" in each:
                lines["count"] = len(re.findall(each.get("count", r"\$\d"), view))
                named = each["columns"].items()
                lines["columns"] = [{"name": name, "line": number_of(view, text), "text": text} for name, text in named]
            return each if each is END else {**each, **lines, "words": goal}

        return {"why": "so", "cannot": cannot, "program": list(map(filled, instructions))}

    return reply
