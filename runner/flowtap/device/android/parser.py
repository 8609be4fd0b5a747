"""uiautomator, uiautomator2 and Appium XML into nodes, and what Android's classes and ids mean."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NoReturn, cast
from xml.parsers import expat

from flowtap.screen.geometry import parse_bounds
from flowtap.screen.tree import Exposure, Node, Purpose, Widget
from flowtap.screen.visibility import mark_window

_EDITABLE = ("EditText", "AutoCompleteTextView", "TextInput", "TextArea", "SearchField", "RichEditor")
_TOGGLES = ("Switch", "CheckBox", "RadioButton", "Toggle", "Checkbox", "Radio")
# By the end of the class name, which subclasses keep.
_WIDGETS: dict[Widget, tuple[str, ...]] = {
    "slider": ("SeekBar", "RatingBar", "Slider"),
    "picker": ("NumberPicker",),
    "dropdown": ("Spinner",),
    "progress": ("ProgressBar", "ProgressIndicator"),
    "clock": ("TextClock", "Chronometer"),
    "card": ("CardView",),
    "list": ("RecyclerView", "ListView", "List"),
    "grid": ("GridView", "Grid"),
    "scroll_view": ("ScrollView", "Scroll"),
    "pager": ("ViewPager",),
    "drawer_layout": ("DrawerLayout",),
    "dialog": ("Dialog",),
    "web_view": ("WebView",),
    "surface": ("SurfaceView", "TextureView", "VideoView", "UnityPlayer", "Canvas"),
}
_PURPOSES: dict[str, Purpose] = {
    "inputArea": "keyboard",  # frames the keys, even of a keyboard whose window fills the display
    "parentPanel": "alert_panel",
    "design_bottom_sheet": "alert_panel",
    "action_bar_title": "title",
    "design_menu_item_text": "menu_entry",
    "snackbar_text": "status",
    "textinput_error": "alert",
    "button1": "confirm",
    "aerr_wait": "error_wait",
    "aerr_close": "error_close",
}
_LIVE_REGIONS = {"1": "status", "2": "alert"}
_KEYBOARD_PACKAGE = re.compile(r"inputmethod|keyboard|honeyboard|swiftkey|\.ime\b|\.input\b|github\.uiautomator")


def parse_xml(dump: str | bytes) -> tuple[Node, ...]:
    """The dump's windows. Raises ValueError or ExpatError."""
    # The stack is explicit, so that depth costs no recursion. Appium names tags after classes, so tags are ignored.
    open_nodes: list[tuple[dict[str, str], list[Node]]] = []
    closed: list[list[Node]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if not open_nodes and tag != "hierarchy":
            raise ValueError(f"it starts with <{tag[:40]}>, not <hierarchy>")
        open_nodes.append((attributes, []))

    def end(_tag: str) -> None:
        attributes, children = open_nodes.pop()
        if open_nodes:
            open_nodes[-1][1].append(_node(attributes, children))
        else:
            closed.append(children)

    def refuse_doctype(*_: object) -> NoReturn:
        raise ValueError("it has a document type, which could define entities")

    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.StartDoctypeDeclHandler = refuse_doctype
    # `uiautomator dump` prints a status line, which ends up before or after the document.
    opening = dump.find("<?xml") if isinstance(dump, str) else dump.find(b"<?xml")
    try:
        parser.Parse(dump[max(opening, 0) :], True)
    except expat.ExpatError:
        if not closed:
            raise
    return tuple(map(with_roles, closed[0]))


def with_roles(window: Node) -> Node:
    """Fill in each node's widget and purpose, where the dump did not give them. The last step of parsing."""
    for node in () if window.exposure else window.walk():  # a saved web page has its roles already
        kind = node.kind
        node.widget = node.widget or _widget(kind, node.checkable, node.scrollable)
        if node.widget == "picker" and node.children:  # its value is in its middle, between the last and the next
            node.text = next(
                (each for each in node.children if each.editable), node.children[len(node.children) // 2]
            ).text
        node.purpose = node.purpose or _PURPOSES.get(node.id, "")
        node.horizontal = node.horizontal or "Horizontal" in kind
        node.rows_clickable = node.rows_clickable or kind.endswith(("ListView", "GridView"))
    is_system = "systemui" in window.package or "launcher" in window.package  # a tablet's taskbar is the launcher's
    mark_window(window, is_system=is_system, is_keyboard=bool(_KEYBOARD_PACKAGE.search(window.package)))
    return window


@lru_cache(maxsize=1024)
def _widget(kind: str, checkable: bool, scrollable: bool) -> Widget:
    if named := next((widget for widget, endings in _WIDGETS.items() if kind.endswith(endings)), None):
        return named
    if checkable or kind.endswith(_TOGGLES):
        return "switch" if "Switch" in kind or "Toggle" in kind else "radio" if "Radio" in kind else "checkbox"
    if scrollable and "Pager" in kind:
        return "pager"
    if scrollable and kind == "android.view.View":  # as Compose and Flutter report a list
        return "lazy_list"
    if "Image" in kind:
        return "image"
    return "custom_view" if kind.endswith("View") and not kind.startswith(("android.widget", "androidx")) else ""


def _node(attributes: Mapping[str, str], children: Sequence[Node]) -> Node:
    get = attributes.get
    kind, text = get("class", ""), get("text", "")
    editable = get("editable")
    return Node(
        bounds=parse_bounds(get("bounds")),
        kind=kind,
        package=get("package", ""),
        id=get("resource-id", "").rpartition(":id/")[2],
        text=text,
        description=get("content-desc", ""),
        hint=text if get("showing-hint") == "true" else get("hint", ""),
        clickable=get("clickable") == "true",
        long_clickable=get("long-clickable") == "true",
        checkable=get("checkable") == "true",
        checked=get("checked") == "true",
        editable=editable == "true" if editable else kind.endswith(_EDITABLE),
        scrollable=get("scrollable") == "true",
        enabled=get("enabled") != "false",
        focused=get("focused") == "true",
        selected=get("selected") == "true",
        password=get("password") == "true",
        visible="false" not in (get("visible-to-user"), get("displayed"), get("visible")),
        drawing_order=int(get("drawing-order") or 0),
        children=tuple(children),
        widget=cast(Widget, get("widget", "")),
        purpose=cast(Purpose, get("purpose") or _LIVE_REGIONS.get(get("live-region", ""), "")),
        horizontal=get("horizontal") == "true",
        rows_clickable=get("rows-clickable") == "true",
        label=get("label", ""),
        heading=int(heading) if (heading := get("heading", "")).isdecimal() else 2 * (heading == "true"),
        column=get("column", ""),
        options=tuple(get("options", "").splitlines()),
        struck=get("struck") == "true",
        unseen=get("unseen") == "true",
        markup=get("markup", ""),
        exposure=cast(Exposure, get("exposure", "")),
        url=get("url", ""),
        title=get("pane-title", ""),
        loading=get("loading") == "true",
    )
