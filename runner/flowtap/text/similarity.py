"""Whether a reworded label can still be the same control. Spelling distance cannot say: compare Follow and Unfollow."""

import re
from enum import IntEnum
from functools import cache, lru_cache
from itertools import dropwhile

from flowtap.text.words import id_words, without_data, words_of

# Each line is one thing that a control does. Labels that do different things are never the same control.
VERBS = (
    "sign in|log in|login|signin|log on|登录|登入|登陆",
    "sign out|log out|logout|signout|log off|退出登录|登出|注销",
    "sign up|signup|register|create account|create an account|join|注册",
    "ok|okay|yes|confirm|done|finish|apply|submit|set|place|got it|确定|确认|完成|提交|好的|知道了",
    "save|save changes|apply changes|保存",
    "cancel|not now|later|no thanks|取消",
    "close|dismiss|关闭",
    "next|continue|proceed|forward|下一步|继续",
    "back|go back|navigate up|previous|prev|返回|上一步",
    "add|new|create|put|put in|添加|加入|新建|新增|创建",
    "delete|remove|trash|erase|删除|移除",
    "clear|empty|清空|清除",
    "reset|重置",
    "edit|change|modify|update|编辑|修改",
    "search|find|look for|搜索|查找",
    "open|view|show|see|go to|查看|显示|打开",
    "checkout|check out|payment|结算|结账",
    "pay|buy|purchase|place order|submit order|confirm order|支付|付款|购买|下单|提交订单",
    "start|begin|get started|play|resume|开始|播放",
    "retry|try again|refresh|reload|重试|刷新",
    "accept|agree|allow|approve|同意|允许|接受",
    "decline|deny|reject|拒绝",
    "increase|plus|increment|增加",
    "decrease|minus|decrement|减少",
    "select|choose|pick|选择",
    "exit|quit|leave|退出",
    *("stop|end|停止", "pause|暂停", "skip|跳过", "send|发送", "share|分享", "hide|隐藏", "discard|放弃"),
    *("expand|展开", "collapse|收起", "enable|开启|启用", "disable|禁用|停用", "upload|上传", "download|下载"),
    *("import|导入", "export|导出", "archive|归档", "restore|恢复", "undo|撤销", "redo", "copy|复制", "move|移动"),
    "block|屏蔽",
)

# The same verb only as whole labels: "Save" may become "Submit", but "Save draft" not "Submit draft".
SAME_WHEN_ALONE = ("ok|save", "cancel|close", "clear|reset", "decline|block")

THINGS = (
    "cart|basket|bag|trolley|购物车|购物袋",
    "settings|setting|preferences|设置",
    "account|profile|账户|账号|帐号",
    "email|e mail|email address|e mail address|邮箱|电子邮件",
    "phone|phone number|mobile number|telephone|手机号|电话",
    "username|user name|用户名",
    "favourites|favorites|favourite|favorite|wishlist|wish list",
    "more options|more actions|overflow menu",
    "drawer|navigation drawer|navigation menu|side menu|main menu",
    "about|about us|about the app|about this app|关于|关于我们",
    "sort|sort by|order by|排序",
    "theme|mode",
    "notification|notifications|alert|alerts|通知|提醒",
    "coupon|promo|voucher|discount|优惠券",
    "delivery|shipping",
    "help|support|帮助",
    "wifi|wi fi|wlan",
    "item|items|product|products|商品",
)

# One of these on one side only turns a label around, or changes how much it does.
REVERSALS = (
    "not|no|never|don t|dont|without|off|on|out|in|all|up|down|more|less|left|right|first|last|only|already|sold"
    "|ascending|descending|public|private|light|dark|high|low|newest|oldest|before|after"
    "|不|未|已|无|勿|非|全部|所有|ne|pas|nicht|kein|não|nie|non|не"
)

FILLERS = "a|an|the|my|your|to|for|of|this|now|please|here|button|s|立即|请输入|请|去|我的|按钮"

# Fillers only at the start: "Type your name" is "Name", but "Account type" is not "Account".
LEAD_INS = "please|tap|click|here|to|enter|type"

# Names the kind of page, so "General settings" may become "General".
HEADINGS = "settings|options|page|screen|menu|theme|manage"

ID_NOISE = (
    "btn|button|tv|iv|txt|text|view|img|image|icon|ic|item|action|menu|label|title|layout|input|field|et|id|ib|fab"
)
_LONGEST_PHRASE = 4  # words
_LONGEST_COMPARED = 300  # characters
_SHORTEST_STEM = 3
_SIGN = re.compile(r"[+−]|(?<!\w)-(?=\d)|(?<=\w)#")
_EDIT_TEXT = re.compile("edit_?text", re.IGNORECASE)  # a class of field, where "edit" is no verb
_GRADE = re.compile(r"(?<=\w )[AS]\b(?! \w)")  # in "Plan A" the letter is no filler

Sense = tuple[str, ...]


class Likeness(IntEnum):
    OPPOSED = 0  # another verb, a reversal or another number: never the same control
    UNRELATED = 1
    OVERLAPPING = 2  # one says all that the other does, and more
    EQUIVALENT = 3  # synonyms and filler words aside
    UPDATED = 4  # the same words, with another price, time or count
    SAME = 5


def likeness(old: str, new: str) -> Likeness:
    if old.casefold() == new.casefold():
        return Likeness.SAME
    if max(len(old), len(new)) > _LONGEST_COMPARED:
        return Likeness.UNRELATED
    before, after = _sense(old), _sense(new)
    if before == after:
        is_update = before and words_of(without_data(old)) == words_of(without_data(new))
        return Likeness.UPDATED if is_update else Likeness.EQUIVALENT
    changed = set(before) ^ set(after)
    if len(before) == len(after) == 1 and any(changed == _set(pair) for pair in SAME_WHEN_ALONE):
        return Likeness.EQUIVALENT
    if _opposed(set(before), set(after)):
        return Likeness.OPPOSED
    if not (before and after and changed):  # the same words in another order: "A to B" is not "B to A"
        return Likeness.UNRELATED
    # After a verb, a heading or a plural says how much it does: "Reset settings", "Delete messages".
    is_thing = _verbs().isdisjoint(before + after)
    if changed <= set(before) or changed <= set(after):
        return Likeness.EQUIVALENT if is_thing and changed <= _set(HEADINGS) else Likeness.OVERLAPPING
    is_plural = [word.removesuffix("s") for word in before] == [word.removesuffix("s") for word in after]
    return Likeness.OVERLAPPING if is_thing and is_plural else Likeness.UNRELATED


def id_likeness(old: str, new: str) -> Likeness:
    return Likeness.SAME if old == new else likeness(id_label(old), id_label(new))


def id_vouches(id: str, old: str, new: str) -> bool:
    """Whether both labels say what the id says, and the new one is not just another item's name."""
    purpose, before, after = set(_sense(id_label(id))), set(_sense(old)), set(_sense(new))
    return bool(purpose & before and purpose & after) and before - after <= purpose | _verbs()


def id_spells(id: str, label: str) -> bool:
    """Whether an id says the same as a label, as `btn_search` does "Search"."""
    return bool(id) and likeness(id_label(id), label) >= Likeness.EQUIVALENT and not is_synonym(id_label(id), label)


def is_synonym(old: str, new: str) -> bool:
    """Whether two equivalent labels are so only by the synonym table, and not by their own words."""
    fillers = {word for line in (FILLERS, LEAD_INS, HEADINGS) for phrase in _set(line) for word in words_of(phrase)}
    own = ("".join(word for word in words_of(without_data(label)) if word not in fillers) for label in (old, new))
    return len(set(own)) > 1


def verbs_in(label: str) -> set[str]:
    """The verbs in a label or an id, each as the first word of its line in the synonym table."""
    return set(_sense(id_label(label)) + _sense(label)) & _verbs()


@lru_cache(maxsize=1024)
def id_label(id: str) -> str:
    return " ".join(word for word in id_words(_EDIT_TEXT.sub("", id)) if word not in _set(ID_NOISE)) or id


def _opposed(before: set[str], after: set[str]) -> bool:
    gone, come = before - after, after - before
    if any(word in _set(REVERSALS) or not word.isalpha() for word in gone | come if word not in _verbs()):
        return True
    harmless = {"next", "open", "ok"}  # as in "Proceed to checkout"
    verbs_gone, verbs_come = gone & _verbs(), come & _verbs()
    if (verbs_gone and verbs_come) or (verbs_gone | verbs_come) - harmless:
        return True
    return any(_is_inflection(old, new) for old in gone for new in come)


def _is_inflection(a: str, b: str) -> bool:
    """Whether one word is the other with a prefix that reverses it (Unmute) or an ending for a state (Saved)."""
    short, long = sorted((a, b), key=len)
    return len(short) >= _SHORTEST_STEM and short.removesuffix("e") in long and long != short + "s"


@lru_cache(maxsize=4096)
def _sense(label: str) -> Sense:
    """The label's words, each phrase of the tables replaced by the first of its line."""
    bare = without_data(label)
    words, phrases = words_of(bare), _phrases()
    words = list(dropwhile(_set(LEAD_INS).__contains__, words)) or words
    signs = [*_SIGN.findall(bare), *_GRADE.findall(bare)] if words else list("".join(bare.split()))
    sense, start = [], 0
    while start < len(words):
        spans = (tuple(words[start : start + size]) for size in range(_LONGEST_PHRASE, 0, -1))
        phrase = next((span for span in spans if span in phrases), (words[start],))
        sense.append(phrases.get(phrase, phrase[0]))
        start += len(phrase)
    return (*(tuple(filter(None, sense)) or words), *signs)


@cache
def _phrases() -> dict[Sense, str]:
    table = {tuple(words_of(filler)): "" for filler in FILLERS.split("|")}
    table |= {tuple(words_of(word)): word for word in REVERSALS.split("|")}
    for line in (*THINGS, *VERBS):
        table |= {tuple(words_of(phrase)): line.partition("|")[0] for phrase in line.split("|")}
    return table


@cache
def _verbs() -> frozenset[str]:
    return frozenset(line.partition("|")[0] for line in VERBS)


@cache
def _set(line: str) -> frozenset[str]:
    return frozenset(line.split("|"))
