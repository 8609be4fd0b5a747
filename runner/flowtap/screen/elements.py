"""Nodes into elements: each control gets a role, the labels inside it, and the caption beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import cast

from msgspec import Struct

from flowtap.screen.geometry import area, encloses, overlaps, same_line
from flowtap.screen.rows import group, is_container
from flowtap.screen.tree import TOGGLES, Element, Node, Role, State, Text
from flowtap.screen.visibility import VisibleNode, WindowStack, expose, takes_touches
from flowtap.text.words import cleaned, is_name

_MOST_LABELS = 12  # a control with more is a page that happens to take taps
_PAGE = 0.45  # of the display
_SMALLEST_SURFACE = 0.1  # of the window
_SMALLEST_CANVAS = 0.4
_REACH = 4  # elements, in reading order
_LONGEST_CAPTION = 40
_STATE_WORDS = {"on", "off", "开", "关", "开启", "关闭"}


class Content(Struct, frozen=True):
    elements: tuple[Element, ...]
    taken_over: bool  # by a drawer, sheet or dialog that is drawn inside the window
    spinning: bool


class _Draft(Struct):
    shown: VisibleNode
    role: Role
    node: Node  # the one that holds its state
    depth: int
    texts: list[Text] = []


def content_of(stack: WindowStack) -> Content:
    elements: list[Element] = []
    taken_over = spinning = False
    for index, window in enumerate(stack.usable):
        above = [*stack.bars, *(other.bounds for other in stack.usable[index + 1 :] if _has_words(other))]
        nodes, has_overlay = expose(window, [*above, stack.keyboard] if stack.keyboard else above)
        groups = group(nodes)
        drafts = _without_backgrounds(_drafts(nodes, area(stack.display)))
        parents = {shown.node: shown.parent.node for shown in nodes if shown.parent}
        elements += with_captions([_element(draft, *groups[draft.shown], parents) for draft in drafts])
        taken_over, spinning = taken_over or has_overlay, spinning or window.loading
        # A bar with a value, or in a list's row, reports progress as data: nothing is loading.
        spinning = spinning or any(
            s.point and s.node.widget == "progress" and not s.node.text and not all(groups[s])
            for s in nodes
            if s.node.exposure != "offscreen"
        )
    return Content(tuple(elements), taken_over, spinning)


def _has_words(window: Node) -> bool:
    return any(node.text or node.description for node in window.walk())


def _drafts(nodes: Sequence[VisibleNode], display_area: int) -> list[_Draft]:
    drafts = []
    owners: dict[VisibleNode | None, _Draft | None] = {None: None}
    depths: dict[VisibleNode | None, int] = {None: 1}
    tabs = {tab for shown in nodes if len(shown.children) > 1 for tab in tabs_among(shown.children)}
    for shown in nodes:
        node = shown.node
        owner = owners[shown] = owners[shown.parent]
        depth = depths[shown] = depths[shown.parent]
        if shown.point is None or (node.purpose == "label" and not takes_touches(node)):  # its control says it
            continue
        texts = _texts_of(node)
        role = _role_of(shown, shown in tabs, display_area)
        if owner and owner.role == "button" and role in TOGGLES and not node.clickable:
            owner.role, owner.node, role = role, node, None  # the row takes the tap for its passive switch
        elif owner and role in TOGGLES and _is_drawing_of(owner, shown):
            role = None
        if owner and node.purpose == "title":  # which some bars put inside their Up button
            owner.texts = [
                Text(piece.text.removeprefix(f"{cleaned(node.text)}, "), piece.node) for piece in owner.texts
            ]
            owner = None
        if role is None and owner:
            owner.texts += texts
        elif role or texts:
            role = role or ("image" if node.widget == "image" else "text")
            draft = _Draft(shown, role, node, depth, texts)
            drafts.append(draft)
            if role not in ("text", "image"):
                depths[shown] = depth + 1
                has_content = role in ("list", "surface") or node.widget == "picker" or _is_page(shown, display_area)
                owners[shown] = None if has_content else draft
    return drafts


def _is_drawing_of(owner: _Draft, inner: VisibleNode) -> bool:
    """Whether `inner` only draws its owner's state. Some toolkits list a toggle's box as a second toggle."""
    adds_nothing = not inner.words and inner.node.checked <= owner.node.checked
    return owner.role in TOGGLES and adds_nothing and 2 * area(inner.box) > area(owner.shown.box)


def _role_of(shown: VisibleNode, is_tab: bool, display_area: int) -> Role | None:
    if shown.node.widget == "ocr_text":
        return "text"
    if is_surface(shown, display_area) or (may_be_canvas(shown, display_area) and not is_container(shown.node)):
        return "surface"
    role = control_role(shown, is_tab)
    if role == "button" and _is_page(shown, display_area):
        return None
    return role or ("list" if is_container(shown.node) else None)


def _is_page(shown: VisibleNode, display_area: int) -> bool:
    is_large = area(shown.box) > _PAGE * display_area or shown.node.purpose == "alert_panel"
    is_link = shown.node.exposure and not shown.controls and not is_large  # the platform vouches for it
    return (shown.words > _MOST_LABELS and not is_link) or (is_large and (shown.controls > 0 or shown.words > 3))


def _texts_of(node: Node) -> list[Text]:
    if node.editable or node.widget in ("slider", "picker"):
        given = [node.label, node.hint, node.description]
    else:
        # Flutter joins a control's labels with newlines.
        given = [node.label, node.text or node.hint, *node.description.split("\n")]
    texts = filter(None, map(cleaned, filter(None, given)))
    return [Text(text, node, not node.unseen or text in map(cleaned, (node.label, node.text))) for text in texts]


def _without_backgrounds(drafts: list[_Draft]) -> list[_Draft]:
    """Drop the drafts that only lie behind or around other elements."""
    kept = []
    for index, draft in enumerate(drafts):
        shown = draft.shown
        following = drafts[index + 1] if index + 1 < len(drafts) else None
        if draft.role == "surface" and not is_surface(shown, area(shown.box)):
            if any(d.texts and d is not draft and overlaps(shown.box, d.shown.box) for d in drafts):
                if not (draft.texts and shown.node.clickable):
                    continue
                draft.role = "button"  # a scrim that says what a tap on it does
        elif following and shown.children and encloses(shown.box, following.shown.box):
            is_wrapper = draft.role == "button" and not draft.texts and 2 * area(following.shown.box) > area(shown.box)
            same_surface = draft.role == following.role == "surface"
            if same_surface or (is_wrapper and following.role not in ("text", "image")):
                continue
        kept.append(draft)
    return kept


def _distinct(texts: list[Text]) -> tuple[Text, ...]:
    """The texts without a description that only repeats the printed ones, singly or joined."""
    if len(texts) < 2:
        return tuple(texts)
    is_printed = [not piece.node.editable and piece.text == cleaned(piece.node.text) for piece in texts]
    printed = [piece.text for piece in compress(texts, is_printed)]
    repeats = {text.casefold() for text in (*printed, " ".join(printed), ", ".join(printed))}
    kept = []
    for piece, stays in zip(texts, is_printed, strict=True):
        if stays or piece.text.casefold() not in repeats:
            kept.append(piece)
            repeats.add(piece.text.casefold())
    return tuple(kept)


def _element(draft: _Draft, row: Node | None, container: Node | None, parents: Mapping[Node, Node]) -> Element:
    node, role, shown = draft.node, draft.role, draft.shown
    assert shown.point
    flags: dict[State, bool] = {
        "checked": node.checked,
        "selected": node.selected,
        "focused": node.focused and role == "field",
        "disabled": not (node.enabled and shown.node.enabled),
        "password": node.password,
        "struck": bool(draft.texts) and all(piece.node.struck for piece in draft.texts),
    }
    value = None
    if role == "field":
        value = "" if node.text == node.hint and not node.exposure else node.text
    elif role == "slider":
        value = node.text or None
    return Element(
        role=role,
        texts=_distinct(draft.texts),
        bounds=shown.node.bounds,
        point=shown.point,
        node=node,
        value=value,
        states=frozenset(state for state, is_on in flags.items() if is_on),
        actionable=role not in ("text", "image", "list", "surface") or node.widget == "ocr_text",
        row=row,
        container=container,
        depth=draft.depth,
        parents=parents,
    )


def control_role(shown: VisibleNode, is_tab: bool) -> Role | None:
    node = shown.node
    if node.editable:
        return "field"
    if node.widget in ("slider", "picker"):
        return "slider"
    if is_tab or node.widget == "tab":
        return "tab"
    if node.purpose == "menu_entry" and not node.clickable:  # there, "checked" only marks the current page
        return None
    if node.widget in TOGGLES or node.checkable:
        return cast(Role, node.widget) if node.widget in TOGGLES else "checkbox"
    if is_container(node):
        return None
    is_item = shown.parent and shown.parent.node.rows_clickable and not shown.controls
    return "button" if takes_touches(node) or (is_item and shown.words) else None


def tabs_among(siblings: list[VisibleNode]) -> list[VisibleNode]:
    """The siblings that are tabs: side by side, with one selected, which may be marked as not clickable."""
    selected = [shown for shown in siblings if shown.node.selected]
    if len(selected) != 1 or selected[0].node.exposure:  # a web page says which are tabs
        return []
    current = selected[0]
    others = [s for s in siblings if s is not current and s.node.clickable and s.node.kind == current.node.kind]
    is_bar = others and all(same_line(current.box, other.box) for other in others) and not current.controls
    return [current, *others] if is_bar else []


def is_surface(shown: VisibleNode, window_area: int) -> bool:
    """Whether the node draws content that the tree does not describe."""
    node, share = shown.node, area(shown.box) / window_area
    if any(child.widget == "ocr_text" for child in node.children):
        return True
    if node.widget == "web_view":
        is_empty = shown.words <= bool(node.text or node.description) and not shown.controls
        return is_empty and share >= _SMALLEST_SURFACE
    return node.widget == "surface" and share >= _SMALLEST_SURFACE


def may_be_canvas(shown: VisibleNode, window_area: int) -> bool:
    """Whether the node is a large, empty custom view. Only what lies on it tells a canvas from a background."""
    is_bare = shown.node.widget == "custom_view"
    return is_bare and not shown.children and not shown.node.text and area(shown.box) >= _SMALLEST_CANVAS * window_area


def with_captions(elements: Sequence[Element]) -> list[Element]:
    """Add each control's caption to its texts. The caption stays an element too."""
    tied = list(elements)
    for index, element in enumerate(elements):
        if element.node.label or element.node.purpose == "header":  # the headers beside it name their columns
            continue
        if element.node.widget == "picker":  # beside a wheel stand only other values
            continue
        if element.role == "field":
            tied[index] = _captioned(element, elements[max(0, index - _REACH) : index])
        elif element.role in (*TOGGLES, "slider"):
            # A switch prints its state, but a radio button called "Off" is named so.
            own = tuple(p for p in element.texts if element.role == "radio" or p.text.casefold() not in _STATE_WORDS)
            before, after = elements[max(0, index - _REACH) : index], elements[index + 1 : index + 2]
            if (texts := own or _toggle_label(element, before, after)) or element.role == "switch":
                tied[index] = replace(element, texts=texts)
        elif element.role == "button" and not element.texts:
            # A transparent button laid over a card is labelled by what shows through.
            nearby = [*elements[max(0, index - _REACH) : index], *elements[index + 1 : index + _REACH]]
            under = [other for other in nearby if other.role == "text" and encloses(element.bounds, other.bounds)]
            if under:
                tied[index] = replace(element, texts=tuple(piece for other in under for piece in other.texts))
    return tied


def _captioned(field: Element, before: Sequence[Element]) -> Element:
    for other in reversed(before):
        wrapped = [node for node in other.node.walk() if node.editable] if other.role == "text" else []
        is_snug = 3 * area(field.bounds) >= area(other.bounds)  # and not a whole page with one field on it
        if (
            is_snug and wrapped == [field.node] and field.value == other.label
        ):  # a dump with no hints shows one as the text
            field = replace(field, value="")
        # A text around a field is that field's caption alone. Around several, it is what they hold.
        caption = (
            other.texts[0] if is_snug and wrapped == [field.node] else None if wrapped else _field_caption(field, other)
        )
        if caption:
            is_new = caption.text not in (piece.text for piece in field.texts)
            return replace(field, texts=(*field.texts, caption)) if is_new else field
    return field


def _field_caption(field: Element, before: Element) -> Text | None:
    if before.role != "text" or len(before.label) > _LONGEST_CAPTION or before.container is not field.container:
        return None
    if not any(map(str.isalpha, before.label)) or (before.node.heading and field.texts):
        return None  # such as an editor's line number, or the page's heading beside its search box
    if field.row and before.row and field.row is not before.row and field.row.purpose == "row":
        return None  # an item that is being edited, under the item before it
    beside = same_line(before.bounds, field.bounds) and before.bounds[0] <= field.bounds[0]
    height = before.bounds[3] - before.bounds[1]
    above = -height < field.bounds[1] - before.bounds[3] <= height and abs(before.bounds[0] - field.bounds[0]) <= height
    # Over a field that has a hint of its own, a text may as well be a heading, or the previous field's error.
    may_have_hint = bool(field.texts) or is_name(field.value or "")
    grouped = field.row is not None and field.row is before.row
    named_so = any(word in before.id.lower() for word in ("label", "caption")) or before.label.endswith((":", "："))
    return before.texts[0] if beside or (above and (not may_have_hint or grouped or named_so)) else None


def _unclaimed(toggle: Element, before: Sequence[Element]) -> Sequence[Element]:
    """What precedes a toggle, less the captions of other controls on its line."""
    level = [other for other in before if same_line(other.bounds, toggle.bounds) and other.role != "list"]
    if level and level[0].role == toggle.role:  # on this line, captions follow their toggles
        return [other for other in before if other.actionable]
    for index, control in reversed(list(enumerate(level))):
        if control.actionable and not encloses(control.bounds, toggle.bounds):
            since = level[index + 1 :]
            may_have_caption = control.texts or control.role in TOGGLES
            if control.role == "field" or (may_have_caption and any(other.role == "text" for other in since)):
                return [*(other for other in before if encloses(other.bounds, toggle.bounds)), *since]
    return before


def _toggle_label(toggle: Element, before: Sequence[Element], after: Sequence[Element]) -> tuple[Text, ...]:
    worded = [e for e in (*_unclaimed(toggle, before), *after) if e.texts and e.role in ("text", "button")]
    around = [other for other in worded if other.role == "button" and encloses(other.bounds, toggle.bounds)]
    in_row = [other for other in worded if toggle.row and other.row is toggle.row and other.role == "text"]
    level = [other for other in worded if same_line(other.bounds, toggle.bounds)]
    # A row may hold several toggles, each with its own label on its own line.
    shares_row = any(other.row is toggle.row and other.role == toggle.role for other in (*before, *after))
    labels = around[-1:] or ([] if shares_row else in_row) or level
    return labels[0].texts[:1] if labels else ()
