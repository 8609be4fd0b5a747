"""The virtual phone's windows as `uitest dumpLayout` gives them: every value a string, and no password flag."""

BUNDLES = {"com.huawei.hmos.settings": "com.android.settings", "com.example.shop.hmos": "com.example.shop"}
_TYPES = {"RecyclerView": "List", "ScrollView": "Scroll", "EditText": "TextInput", "Switch": "Toggle", "WebView": "Web"}
_TYPES |= {"CheckBox": "Checkbox", "RadioButton": "Radio", "SeekBar": "Slider", "ProgressBar": "LoadingProgress"}
_TYPES |= {"TextView": "Text", "Button": "Button", "ImageView": "Image", "ImageButton": "Image"}
_TYPES |= {"HorizontalScrollView": "Scroll"}


def bundle_of(package):
    if "launcher" in package or "systemui" in package:
        return "com.ohos.sceneboard"
    own = {virtual: bundle for bundle, virtual in BUNDLES.items()}
    return "com.huawei.hmos.inputmethod" if "inputmethod" in package else own.get(package, package)


def layout_of(phone):
    windows = phone.windows()
    floor = next((window.root.bounds[1] for window in windows if window.kind == "keyboard"), None)
    children = [_node(window.root) for window in windows]
    for window, child in zip(windows, children, strict=True):
        child["attributes"] |= {"type": "root", "bundleName": bundle_of(window.package)}
        if floor and window.kind == "app":  # it makes room for the keyboard
            child["attributes"]["bounds"] = _bounds((*window.root.bounds[:3], floor))
    return {"attributes": {"type": "", "bounds": _bounds((0, 0, *phone.display_size))}, "children": children}


def _node(node):
    text = "" if node.showing_hint else node.text
    flags = {name: getattr(node, name) for name in ("clickable", "scrollable", "checkable", "checked", "selected")}
    flags |= {"enabled": node.enabled, "longClickable": node.long_clickable, "visible": True}
    flags["focused"] = any(each.focused for each in node.walk())  # its containers too
    attributes = {
        "type": _TYPES.get(node.class_name.rpartition(".")[2], "Column"),
        "id": node.resource_id.rpartition("/")[2],
        "text": "*" * len(text) if node.password else text,
        "hint": node.hint,
        "description": node.content_desc or " ",
        "bounds": _bounds(node.bounds),
        **{name: str(flag).lower() for name, flag in flags.items()},
    }
    return {"attributes": attributes, "children": [_node(child) for child in node.children]}


def _bounds(box):
    return "[{},{}][{},{}]".format(*box)
