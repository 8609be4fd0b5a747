"""WebDriverAgent's XML into nodes. It says neither what can be tapped nor what scrolls, so types and traits tell."""

import re
from collections.abc import Iterator
from typing import NoReturn
from xml.parsers import expat

from msgspec import Struct

from flowtap.screen.geometry import area, around, intersection, largest_part
from flowtap.screen.tree import Bounds, Node, Widget

MAX_DEPTH = 62  # the most that XCTest gives; deeper nodes are left out without a word
SPRINGBOARD = "com.apple.springboard"

_PREFIX = "XCUIElementType"
_FIELDS = ("TextField", "SecureTextField", "SearchField", "TextView")
_TOGGLES = ("Switch", "Toggle", "CheckBox", "RadioButton")
_TAPPABLE = ("Button", "Link", "Cell", "Icon", "MenuItem", "Tab", "PopUpButton", "Slider", "PickerWheel", *_TOGGLES)
_SCROLLERS = ("Table", "CollectionView", "ScrollView", "WebView")
_BARS = ("NavigationBar", "TabBar", "Toolbar")
_DIALOGS = ("Alert", "Sheet")
_WIDGETS: dict[str, Widget] = {
    **dict.fromkeys(("Switch", "Toggle"), "switch"),
    **dict.fromkeys(("ActivityIndicator", "ProgressIndicator"), "progress"),
    **dict.fromkeys(("Table", "CollectionView"), "list"),
    **dict.fromkeys((*_DIALOGS, "Popover"), "dialog"),
    "CheckBox": "checkbox",
    "RadioButton": "radio",
    "Slider": "slider",
    "PickerWheel": "picker",
    "PopUpButton": "dropdown",
    "Tab": "tab",
    "Image": "image",
    "ScrollView": "scroll_view",
    "WebView": "web_view",
    "Map": "surface",
}
_SLACK = 2  # points
_RULE = 3  # the height of a line between rows
_PERCENTAGE = re.compile(r"%?\d+\s?%?")


class Entry(Struct, eq=False):
    """One element as the XML has it, in points."""

    kind: str
    attributes: dict[str, str]
    frame: Bounds
    depth: int
    children: list["Entry"] = []
    has_words_below: bool = False

    def __getitem__(self, name: str) -> str:
        return self.attributes.get(name, "").strip() if name != "value" else self.attributes.get(name, "")

    @property
    def visible(self) -> bool:
        return self["visible"] != "false"

    def walk(self) -> Iterator["Entry"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def shown(self, *kinds: str) -> list["Entry"]:
        return [each for each in self.walk() if each.kind in kinds and each.visible and area(each.frame)]


def is_source(dump: str | bytes) -> bool:
    start = dump[:400]
    return f"<{_PREFIX}" in (start if isinstance(start, str) else start.decode(errors="replace"))


def parse_source(dump: str | bytes) -> tuple[Node, ...]:
    """The windows of a saved source, in points. Raises ValueError, RecursionError or ExpatError."""
    app = read_source(dump)
    return windows_of(app, app["bundleId"] or app["name"])


def read_source(dump: str | bytes) -> Entry:
    """The application's element. Raises ValueError or ExpatError."""
    opened = [Entry("", {}, (0, 0, 0, 0), 0)]

    def start(tag: str, given: dict[str, str]) -> None:
        if tag.startswith(_PREFIX):  # Appium wraps them in another
            x, y, width, height = (_number(given.get(name, "0")) for name in ("x", "y", "width", "height"))
            opened.append(Entry(tag.removeprefix(_PREFIX), given, (x, y, x + width, y + height), len(opened)))
            if len(opened) > 2 * MAX_DEPTH:
                raise ValueError("it is deeper than XCTest allows")

    def end(tag: str) -> None:
        if tag.startswith(_PREFIX):
            entry = opened.pop()
            opened[-1].children.append(entry)
            opened[-1].has_words_below |= entry.has_words_below or bool(entry["label"] or entry["value"])

    def refuse_doctype(*_: object) -> NoReturn:
        raise ValueError("it has a document type, which could define entities")

    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, refuse_doctype
    parser.Parse(dump.lstrip(), True)
    if not opened[0].children:
        raise ValueError("it holds no application")
    return opened[0].children[0]


def windows_of(app: Entry, package: str, scale: float = 1, focus: Bounds | None = None) -> tuple[Node, ...]:
    """The app, its keyboard and the status bar. `scale` turns points into pixels, and `focus` is a field's frame."""
    builder, screen = _Builder(package, scale, focus), app.frame
    content: list[Entry] = []
    others = [Node(builder.scaled(bar.frame), bar.kind, purpose="system_bar") for bar in app.shown("StatusBar")]
    for window in app.children:
        keys = [each.frame for each in window.shown("Keyboard") if area(intersection(each.frame, screen))]
        if keys and window is not app.children[0]:
            # Suggestions and the globe lie beside the keys, and only a toolbar above them is the app's.
            content += (toolbars := window.shown("Toolbar"))
            own = {each for toolbar in toolbars for each in toolbar.walk()}
            keys += [e.frame for e in window.walk() if e["label"] and e.visible and not e.children and e not in own]
        else:
            content.append(window)
        if keys:
            box = screen[0], around(keys)[1], screen[2], screen[3]
            others.append(Node(builder.scaled(box), "Keyboard", purpose="keyboard"))
    content = [dialog for window in content for dialog in window.shown(*_DIALOGS)][-1:] or content
    children = tuple(builder.node(each, screen, ()) for each in content)
    return Node(builder.scaled(screen), app.kind, package, children=children), *others


class _Builder(Struct, frozen=True):
    package: str
    scale: float
    focus: Bounds | None

    def scaled(self, box: Bounds) -> Bounds:
        left, top, right, bottom = (round(side * self.scale) for side in box)
        return left, top, right, bottom

    def node(self, entry: Entry, clip: Bounds, above: tuple[Entry, ...], bars: tuple[Bounds, ...] = ()) -> Node:
        kind, box = entry.kind, intersection(entry.frame, clip)
        if kind not in _BARS and area(box):  # content runs on under the bars, which take its taps
            box = largest_part(box, bars) or box
        # The parts of a row that is off screen are given some place on it.
        confines = kind in (*_SCROLLERS, "Cell", "Button")
        kept = [child for child in entry.children if not _is_decoration(child, entry)]
        beside = [child.frame for child in kept if child.kind in _BARS and child.visible]
        inner = (*above, entry), (*bars, *beside) if kind not in _BARS else ()
        node = Node(
            self.scaled(box),
            kind,
            self.package,
            id=entry["name"] if entry["name"] != entry["label"] else "",
            enabled=entry["enabled"] != "false",
            visible=entry.visible,
            widget=_WIDGETS.get(kind, ""),
            children=tuple([self.node(child, box if confines else clip, *inner) for child in kept]),
        )
        if kind in _SCROLLERS:
            node.scrollable, node.horizontal = _scrolling(entry, box)
        elif kind in _FIELDS and not ("StaticText" in entry["traits"] or entry.shown("Link")):
            self._describe_field(node, entry)
        elif kind in _TOGGLES:
            _describe_toggle(node, entry, above)
        else:
            _describe_other(node, entry, above)
        if entry.depth >= MAX_DEPTH and not entry.children and kind in ("Other", "Cell", *_SCROLLERS):
            node.widget = node.widget if node.clickable else "surface"
        return node

    def _describe_field(self, node: Node, entry: Entry) -> None:
        node.editable = node.clickable = True
        node.password = entry.kind == "SecureTextField"
        node.text, node.hint, node.description = (
            entry["value"].lstrip("\u200e"),
            entry["placeholderValue"],
            entry["label"],
        )
        # An empty field's value is its placeholder, which older versions give nowhere else.
        if not node.hint and (node.text == node.description or (node.password and "•" not in node.text)):
            node.hint = node.text
        if focus := self.focus:  # it was asked for a moment later, and the keyboard may be pushing the field up
            left, top, right, bottom = entry.frame
            node.focused = abs(left - focus[0]) + abs(right - focus[2]) <= _SLACK and (
                2 * abs(top - focus[1]) < bottom - top
            )


def _describe_toggle(node: Node, entry: Entry, above: tuple[Entry, ...]) -> None:
    if any(each is not entry for each in entry.shown(*_TOGGLES)):  # SwiftUI's spans its row, which takes no tap
        node.kind, node.widget = "Other", ""
    else:
        outer = next((each for each in above if each.kind in _TOGGLES), entry)
        node.label, node.id = entry["label"] or outer["label"], node.id or outer["name"] * (outer is not entry)
        node.clickable = node.checkable = True
        node.checked = entry["value"] in ("1", "true")


def _describe_other(node: Node, entry: Entry, above: tuple[Entry, ...]) -> None:
    kind, label, value, traits = entry.kind, entry["label"], entry["value"], entry["traits"]
    parent = above[-1] if above else entry
    # React Native's touchables and UIKit's own custom controls have no type, but VoiceOver stops on them.
    is_custom = kind == "Other" and entry["accessible"] == "true"
    is_passive = "StaticText" in traits or "Header" in traits
    node.clickable = kind in _TAPPABLE or "Button" in traits or "Link" in traits or (is_custom and not is_passive)
    if kind == "Cell" and entry.shown(*_TOGGLES, "Slider", "TextField", "SecureTextField"):
        node.clickable = False
    if kind == "Link" and any(each.kind == "Link" for each in above):
        node.clickable = False
    node.selected = "Selected" in traits or (kind == "Button" and value == "1" and not traits)
    if kind == "Button" and any(each.kind in ("TabBar", "SegmentedControl") for each in above):
        node.widget = "tab"
    node.heading = 2 * ("Header" in traits)
    if parent.kind == "Other" and parent["label"] == label and parent["value"] in tuple("123456"):
        node.heading = int(parent["value"])  # as a web page gives its level
    if kind in ("StaticText", "TextView"):
        node.text = label or value
        if any(each["label"] == label for each in (parent, *parent.children) if each.kind in _TOGGLES):
            node.purpose = "label"
    elif node.widget in ("slider", "picker") or kind in ("ProgressIndicator", "PageIndicator"):
        node.text, node.description = value, label
    elif node.widget in ("image", "progress"):
        node.description = label
    elif not entry.has_words_below:
        is_state = value == label or (node.selected and value == "1")
        node.text, node.description = label, "" if is_state else value
    elif node.clickable:  # any other group's label only joins those of its parts
        parts = {each["label"] for each in entry.walk() if each is not entry and each["label"]}
        node.description = "" if any(part in label for part in parts) else label


def _is_decoration(entry: Entry, parent: Entry) -> bool:
    is_chevron = parent.kind == "Cell" and entry["name"].partition(".")[0] == "chevron"
    is_rule = entry.kind == "Other" and not entry.children and entry.frame[3] - entry.frame[1] <= _RULE
    return is_chevron or is_rule or entry.kind in ("Keyboard", "StatusBar") or _is_scroll_bar(entry, parent)


def _is_scroll_bar(entry: Entry, parent: Entry) -> bool:
    """Its label is translated, so it is known by its place and its value."""
    is_passive = entry.kind == "Other" and entry["accessible"] != "true" and not entry.has_words_below
    is_percentage = "%" in entry["value"] and bool(_PERCENTAGE.fullmatch(entry["value"]))
    return parent.kind in (*_SCROLLERS, "TextView") and is_passive and is_percentage


def _scrolling(entry: Entry, box: Bounds) -> tuple[bool, bool]:
    """Whether there may be more than what shows, and whether it lies only to the sides."""
    sides = [False, False]  # across, and down
    bars = [child for child in entry.children if _is_scroll_bar(child, entry)]
    for bar in bars:
        left, top, right, bottom = bar.frame
        sides[bottom - top > right - left] |= re.findall(r"\d+", bar["label"]) != ["1"]  # its count of pages
    pending = [child for child in entry.children if child not in bars]
    while pending:
        part = pending.pop()
        if part.kind in _SCROLLERS and part.frame == entry.frame:
            return False, False  # a mere wrapper of that one
        pending += part.children if part.kind not in (*_SCROLLERS, "Cell") else ()
        for axis in (0, 1) if area(part.frame) and (part["label"] or part.kind != "Other") else ():
            sides[axis] |= part.frame[axis] < box[axis] - _SLACK or part.frame[axis + 2] > box[axis + 2] + _SLACK
    # A table makes its rows only as they come into view.
    return any(sides) or (not bars and entry.kind in ("Table", "CollectionView")), sides == [True, False]


def _number(text: str) -> int:
    """A coordinate, or 0 for the infinite one of an element that has no position."""
    return round(number) if abs(number := float(text)) < 1e7 else 0
