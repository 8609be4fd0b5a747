"""From what people call an app to its package. No shell command lists the labels of apps."""

import re
from collections.abc import Collection

# Android's standard apps, whose packages differ by vendor. A bare word matches a part of a package's name.
_STANDARD_APPS = {
    "settings 设置 系统设置": "com.android.settings settings",
    "browser webbrowser internet 浏览器": "com.android.chrome browser sbrowser firefox",
    "chrome googlechrome 谷歌浏览器": "com.android.chrome",
    "camera 相机": "com.google.android.GoogleCamera camera camera2",
    "phone dialer 电话 拨号": "dialer",
    "contacts 联系人 通讯录": "contacts",
    "messages sms 短信 信息": "messaging mms",
    "clock alarm 时钟 闹钟": "deskclock clockpackage alarmclock clock",
    "calendar 日历": "calendar",
    "calculator 计算器": "calculator calculator2 popupcalculator",
    "files filemanager 文件 文件管理": "documentsui nbu.files myfiles fileexplorer filemanager",
    "photos gallery 相册 图库": "photos gallery gallery3d",
    "maps googlemaps 地图": "maps",
    "gmail": "com.google.android.gm",
    "email mail 邮件": "com.google.android.gm email",
    "playstore googleplay googleplaystore": "com.android.vending",
}


def simplified(name: str) -> str:
    bare = re.sub(r"^the\s+|\s+app(lication)?$|(?<=[^\x00-\x7f])(app|应用)$", "", name.strip().casefold())
    return re.sub(r"[\W_]+", "", bare)


def packages_called(name: str, installed: Collection[str]) -> list[list[str]]:
    """Groups of installed packages that the name could mean, the likeliest group first."""
    wanted = simplified(name)
    known = [clues.split() for names, clues in _STANDARD_APPS.items() if wanted in names.split()]
    clues = [simplified(clue) for clue in (*(known[0] if known else ()), wanted)]
    parts = {package: _runs_of_parts(package) for package in sorted(installed)}
    return [group for clue in clues if (group := [package for package in parts if clue in parts[package]])]


def _runs_of_parts(package: str) -> set[str]:
    parts = [simplified(part) for part in package.split(".")]
    return {"".join(parts[start:end]) for end in range(2, len(parts) + 1) for start in range(end)}
