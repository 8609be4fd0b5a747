"""Android's key codes, by the names that follow `KEYCODE_`."""

import string

KEYCODES = {
    **{digit: 7 + number for number, digit in enumerate(string.digits)},
    **{letter: 29 + number for number, letter in enumerate(string.ascii_uppercase)},
    "HOME": 3,
    "BACK": 4,
    "DPAD_UP": 19,
    "DPAD_DOWN": 20,
    "DPAD_LEFT": 21,
    "DPAD_RIGHT": 22,
    "DPAD_CENTER": 23,
    "VOLUME_UP": 24,
    "VOLUME_DOWN": 25,
    "POWER": 26,
    "TAB": 61,
    "SPACE": 62,
    "ENTER": 66,
    "DEL": 67,
    "MENU": 82,
    "SEARCH": 84,
    "PAGE_UP": 92,
    "PAGE_DOWN": 93,
    "ESCAPE": 111,
    "FORWARD_DEL": 112,
    "CTRL_LEFT": 113,
    "CTRL_RIGHT": 114,
    "MOVE_HOME": 122,
    "MOVE_END": 123,
    "APP_SWITCH": 187,
    "SLEEP": 223,
    "WAKEUP": 224,
    "PASTE": 279,
}
META_CTRL = 0x1000


def keycode(name: str) -> int:
    """A bare number is a code. An unknown name is code 0, with no complaint."""
    return int(name) if name.isdecimal() else KEYCODES.get(name.removeprefix("KEYCODE_"), 0)
