"""Words which suggest that a goal depends on data or on the date. They only ever raise a doubt."""

import re

from flowtap.text.phrases.grammar import PLACEHOLDER, QUOTATION

_CHOICE = (
    r"(cheap|dear|pric[ie]+|low|high|small|larg|bigg|short|long|new|old|lat|earli|soon|near|clos|fast|quick|few"
    r"|young)est"
    r"|most|least|best|worst|top|bottom|first|second|third|fourth|fifth|\d+(st|nd|rd|th)|last|every|each|all|any"
    r"|(under|over|below|above|than) \W?\d+|max(imum)?|min(imum)?|suggested|recommended"
    r"|(le|la|les) (plus|moins)|premi(er|ère)s?|derni(er|ère)s?|tou(s|tes)|chaque|más|menos|primer[oa]?s?|últim[oa]s?"
    r"|tod[oa]s|cada|(billig|günstig|teuer|neue|älte|er)ste[nrs]?|letzte[nrs]?|alle[ns]?|jede[nrs]?"
)
_RELATIVE_DATE = (
    r"today|tonight|tomorrow|yesterday|(next|this|last|coming) (week(end)?|month|year)"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|(day|week|month|year)s? (ago|from|after|before|later|earlier)"
    r"|in (\w+ )?\w+ (day|week|month|year)s?"
    r"|end of the month|aujourd'hui|demain|hier|prochaine?|hoy|mañana|ayer|próxim[oa]|heute|(über)?morgen|gestern"
)
_UNSPACED = (
    r"最|第[\d一二三四五六七八九十]|前[\d两二三四五]|所有|全部|每[个一件条]"
    r"|[今明后昨前]天|[下上本这]个?(周|星期|月)|[天周月][后前]"
)
_WORDS = rf"(?i)\b({_CHOICE}|{_RELATIVE_DATE})\b|{_UNSPACED}"  # compiled on first use, which a replay never makes
_LITERAL = re.compile(rf'{QUOTATION}|{PLACEHOLDER}|"[^"]*"|\$\{{[^{{}}]*\}}')
_DATE = re.compile(
    r"\b\d{1,4}([-/.])\d\d?\1\d{1,4}\b|\d+ ?月 ?\d+|\b\d\d?\w{0,2}\.? (de )?[^\W\d]{3,}\.?,? (de )?\d{4}\b"
    r"|\b[^\W\d]{3,}\.? \d\d?\w{0,2},? \d{4}\b"
)


def suggests_data(template: str) -> bool:
    return re.search(_WORDS, _LITERAL.sub(" ", template)) is not None


def date_in(text: str) -> str:
    """What looks like a whole date in a text, if anything."""
    return match[0] if (match := _DATE.search(text)) else ""
