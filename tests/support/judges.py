"""Replies of a scripted model that judges claims. It finds elements' numbers in the request, as a model would."""

import re

_ARG = re.compile(r"(!=|<=|>=|=|<|>|~|has |[+-](?=\d|$))? ?(.*)", re.DOTALL)
_SHORT = {"~": "matches", "has ": "contains", "+": "up", "-": "down", None: "="}


def clause(says, test, *of, arg="", op=None, values=None, flags=""):
    """Each of `of` is wording on the screen, or `#5` for a line: `[all |first |last |in ]TEXT[ & TEXT][ @ NAME]`.

    With a word before it, the text and any others after ` & ` are a list's items. `arg` is short for op and values.
    """
    sign, text = _ARG.fullmatch(arg).groups()
    if test in ("state", "order"):
        sign, text = arg or "before", ""
    return {
        "says": says,
        "test": test,
        "of": list(of),
        "op": op or (_SHORT.get(sign, sign) if arg else ""),
        "values": [text] * bool(text) if values is None else values,
        "flags": [flag for flag in flags.split() if flag.islower()],
        "choice": "".join(flag for flag in flags.split() if not flag.islower()),
    }


def judgement(request_text, verdict, *clauses, why="as shown", relations=()):
    if "implies: true" in request_text.partition("<screen>")[0]:  # its own test, read back
        return {"unchecked": "", "implies": True}
    reply = {"why": why, "evidence": [], "verdict": verdict}
    if "clauses" in request_text.partition("<screen>")[0]:
        reply["relations"] = list(relations)
        reply["clauses"] = [{**each, "of": [reference(request_text, text) for text in each["of"]]} for each in clauses]
    return reply


def reference(request_text, wording):
    numbered = re.findall(r"^ ?(\d+) (.*)$", request_text.rpartition("<screen>")[2], re.MULTILINE)

    def name(text):
        if given := re.fullmatch(r"#(\d+):?(.*)", text):
            return {"line": int(given[1]), "text": given[2]}
        whole = [number for number, line in numbered if f'"{text}"' in line]
        partly = [number for number, line in numbered if text in line]
        return {"line": int((whole or partly)[0]), "text": text}

    pick, texts, names = re.fullmatch(r"(?:(all|others|first|last|nth|in) )?(.*?)((?: @ .*)?)", wording).groups("")
    items = [name(text) for text in texts.split(" & ")]
    return {
        **items[0],
        "names": [name(text) for text in names.split(" @ ")[1:]],
        "list": [item["line"] for item in items] if pick else [],
        "pick": {"all": "every", "in": "this", "": "this"}.get(pick, pick),
    }
