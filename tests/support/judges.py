"""Replies of a scripted model that judges claims. It finds elements' numbers in the request, as a model would."""

import re


def clause(says, test, *of, arg="", flags=""):
    """Each of `of` is wording on the screen, after `all ` for its place in every row."""
    return {"says": says, "test": test, "of": list(of), "arg": arg, "flags": flags}


def judgement(request_text, verdict, *clauses, why="as shown"):
    reply = {"why": why, "evidence": [], "verdict": verdict}
    if "clauses" in request_text.partition("<screen>")[0]:
        reply["clauses"] = [{**each, "of": [reference(request_text, text) for text in each["of"]]} for each in clauses]
    return reply


def reference(view_text, wording):
    every_row, text = re.fullmatch(r"(all )?(.*)", wording).groups("")
    numbered = re.findall(r"^ ?(\d+) (.*)$", view_text, re.MULTILINE)
    whole = [number for number, line in numbered if f'"{text}"' in line]
    partly = [number for number, line in numbered if text in line]
    return f"{every_row}{(whole or partly)[0]}:{text}"
