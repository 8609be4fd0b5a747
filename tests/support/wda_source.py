"""The virtual phone's windows as WebDriverAgent's XML: in points, whole frames, and no word of taps or focus."""

from xml.etree.ElementTree import Element, SubElement, tostring

SCALE = 3
_WRAPPERS = 46  # as in React Native, which puts the content past the default depth
_LONGEST_VALUE = 512
_KINDS = {"RecyclerView": "Table", "ScrollView": "ScrollView", "SeekBar": "Slider", "ProgressBar": "ActivityIndicator"}
_KINDS |= {"WebView": "WebView", "ImageView": "Image", "HorizontalScrollView": "ScrollView", "ViewPager": "ScrollView"}


def rect_of(box):
    left, top, right, bottom = (round(side / SCALE) for side in box)
    return {"x": left, "y": top, "width": right - left, "height": bottom - top}


def done_box(keyboard):
    _, top, right, _ = keyboard.root.bounds
    return right - 200, top - 132, right, top


def source_of(windows, size, bundle, depth, has_done_button):
    """With no `bundle` it is as older versions give it, with no placeholderValue either."""
    screen = 0, 0, *size
    app = _add(Element("root"), "Application", screen, name="App", label="App", bundleId=bundle)
    keyboard = next((window for window in windows if window.kind == "keyboard"), None)
    floor = keyboard.root.bounds[1] if keyboard else size[1]
    for window in windows[:1]:
        parent = _add(app, "Window", screen)
        for _ in range(_WRAPPERS):
            parent = _add(parent, "Other", screen)
        parent = _add(parent, "Alert", window.root.bounds) if window.kind == "dialog" else parent
        _convert(parent, window.root, floor, has_hints=bool(bundle))
    if keyboard:
        own = _add(app, "Window", screen)
        if has_done_button:
            box = done_box(keyboard)
            _add(_add(own, "Toolbar", (0, *box[1:]), label="Toolbar"), "Button", box, name="Done", label="Done")
        board = _add(own, "Keyboard", keyboard.root.bounds)
        for key in (node for node in keyboard.root.walk() if node.content_desc):
            label = key.content_desc.replace("Enter", "Done")
            _add(board, "Button" if label == "Done" else "Key", key.bounds, name=label, label=label)
    _cut(app, depth)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(app, "unicode")


def _convert(parent, node, floor, has_hints):
    own = node.text or node.content_desc
    kind = _KINDS.get(node.class_name.rpartition(".")[2]) or ("StaticText" if node.text else "Other")
    given = {"label": own, "value": node.text}
    if node.editable:
        kind, value = "SecureTextField" if node.password else "TextField", node.text.encode()[:_LONGEST_VALUE]
        given = {"value": value.decode(errors="ignore"), "placeholderValue": has_hints and node.hint}
    elif node.checkable:
        kind, given["value"] = "Switch", str(int(node.checked))
    elif kind == "Slider":
        given["value"] = f"{node.widget.level:.0%}"
    elif node.clickable or node.long_clickable:
        kind, given["value"] = "Cell" if parent.tag.endswith("Table") else "Button", node.selected and "1"
    elif kind == "Other" and not own:  # a group's label joins those of its parts
        given["label"] = " ".join(each.text for each in node.walk() if each.text and not each.editable)
    is_visible = node.bounds[1] < min(node.bounds[3], floor)
    name = node.resource_id.rpartition("/")[2] or given.get("label")
    element = _add(parent, kind, node.frame, name=name, enabled=node.enabled, visible=is_visible, **given)
    for child in (*node.children, *node.past_edge):
        _convert(element, child, floor, has_hints)
    if node.widget.scroll:
        left, top, right, bottom = node.frame
        if node.scrollable and kind == "Table":  # its parts are said to be at the top of the list, and visible
            row = _add(element, "Cell", (left, bottom + 3000, right, bottom + 3132), visible=False)
            _add(row, "StaticText", (left, top, left + 300, top + 60), label="A row far below")
        bar = (right - 90, top, right, bottom) if node.widget.axis == "column" else (left, bottom - 90, right, bottom)
        _add(element, "Other", bar, label="Scroll bar, " + ("3 pages" if node.scrollable else "1 page"), value="0%")


def _add(parent, kind, box, enabled=True, visible=True, **given):
    tag, flags = f"XCUIElementType{kind}", {"enabled": str(enabled).lower(), "visible": str(visible).lower()}
    attributes = {"type": tag, **{name: text for name, text in given.items() if text}, **flags, **rect_of(box)}
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


def _cut(element, depth):
    element[:] = element[:] if depth > 1 else []
    for child in element:
        _cut(child, depth - 1)
