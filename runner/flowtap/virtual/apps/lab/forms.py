"""Fields and forms that get in the way of typing."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flowtap.virtual.apps.lab.experiment import Experiment
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.widget import DANGER

_LONG_TEXT = "The quick brown fox jumps over the lazy dog, then runs away."


def fields() -> dict[str, Field]:
    return {
        "message": Field("Message"),
        "card": Field("Card number", rewrite=_dropping_one_character()),
        "notes": Field("Notes", _LONG_TEXT),
        "phone": Field("Phone number", rewrite=_as_phone_number),
        "code": Field("Short code", rewrite=lambda text: text[:4]),
        "pin": Field("PIN", password=True),
        "comment": Field("Comment", keyboard_delay=0.8),
        "username": Field("Username"),
        "keyword": Field("请输入关键词"),
    }


def _dropping_one_character() -> Callable[[str], str]:
    dropped = False

    def rewrite(text: str) -> str:
        nonlocal dropped
        if dropped or len(text) < 8:
            return text
        dropped = True
        return text[:7] + text[8:]

    return rewrite


def _as_phone_number(text: str) -> str:
    digits = "".join(filter(str.isdecimal, text))[:10]
    if len(digits) <= 3:
        return digits
    return f"({digits[:3]}) {digits[3:6]}-{digits[6:]}".removesuffix("-")


class Typing(Experiment):
    name = "Typing"

    def content(self) -> list[kit.Child]:
        names = ("message", "card", "notes", "phone", "code", "pin")
        return [kit.edit(self.app.fields[name], id=name) for name in names]


class SlowKeyboard(Experiment):
    name = "Slow keyboard"

    def content(self) -> list[kit.Child]:
        return [kit.edit(self.app.fields["comment"], id="comment"), kit.spacer(), self.choice("Send")]


class BriefError(Experiment):
    name = "Brief error"
    failing = False

    def content(self) -> list[kit.Child]:
        return [
            kit.edit(self.app.fields["username"], id="username"),
            kit.button("Submit", self._submit, id="submit"),
            kit.button("Save draft", partial(self.app.toast, "Draft saved"), id="save_draft"),
            kit.text("Username is required", id="error", color=DANGER) if self.failing else None,
        ]

    def _submit(self) -> None:
        self.app.pressed.append("Submit")
        if not self.app.fields["username"].text:
            self.failing = True
            self.app.after(self.app.error_time, partial(setattr, self, "failing", False))


class Chinese(Experiment):
    name = "Chinese"

    def content(self) -> list[kit.Child]:
        pressed = self.app.pressed
        return [
            kit.heading("个人中心"),
            kit.edit(self.app.fields["keyword"], id="keyword"),
            *map(self.choice, ("搜索", "我的订单", "立即领取", "取消")),
            kit.pair("余额", "128元", "balance"),
            kit.text(f"已选择：{pressed[-1]}", id="status") if pressed else None,
        ]
