"""Nodes into elements: labels merge into the control that owns them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

from flowtap.screen.captions import with_captions
from flowtap.screen.exposure import Shown, expose
from flowtap.screen.geometry import area, encloses, overlaps
from flowtap.screen.roles import control_role, is_surface, may_be_canvas, tabs_among
from flowtap.screen.rows import group, is_container
from flowtap.screen.tree import TOGGLES, Element, Node, Role, State, Text
from flowtap.screen.windows import Stack
from flowtap.screen.wording import cleaned

_MOST_LABELS = 12  # a control with more is a page that happens to take taps
_PAGE = 0.45  # of the display


@dataclass(frozen=True)
class Content:
    elements: tuple[Element, ...]
    taken_over: bool  # by a drawer, sheet or dialog that is drawn inside the window
    spinning: bool


@dataclass(slots=True)
class _Draft:
    shown: Shown
    role: Role
    node: Node  # the one that holds its state
    depth: int
    texts: list[Text] = field(default_factory=list)


def content_of(stack: Stack) -> Content:
    elements: list[Element] = []
    taken_over = spinning = False
    for index, window in enumerate(stack.usable):
        above = [*stack.bars, *(other.bounds for other in stack.usable[index + 1 :] if _has_words(other))]
        nodes, has_overlay = expose(window, [*above, stack.keyboard] if stack.keyboard else above)
        groups = group(nodes)
        drafts = _without_backgrounds(_drafts(nodes, area(stack.display)))
        elements += with_captions([_element(draft, *groups[draft.shown]) for draft in drafts])
        taken_over = taken_over or has_overlay
        # A bar with a value, or in a list's row, reports progress as data: nothing is loading.
        spinning = spinning or any(
            s.point and s.node.widget == "progress" and not s.node.text and not all(groups[s]) for s in nodes
        )
    return Content(tuple(elements), taken_over, spinning)


def _has_words(window: Node) -> bool:
    return any(node.text or node.description for node in window.walk())


def _drafts(nodes: Sequence[Shown], display_area: int) -> list[_Draft]:
    drafts = []
    owners: dict[Shown | None, _Draft | None] = {None: None}
    depths: dict[Shown | None, int] = {None: 1}
    tabs = {tab for shown in nodes if len(shown.children) > 1 for tab in tabs_among(shown.children)}
    for shown in nodes:
        node = shown.node
        owner = owners[shown] = owners[shown.parent]
        depth = depths[shown] = depths[shown.parent]
        if shown.point is None:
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
                owners[shown] = draft if role not in ("list", "surface") and not _is_page(shown, display_area) else None
    return drafts


def _is_drawing_of(owner: _Draft, inner: Shown) -> bool:
    """Compose lists a toggle's box as a second toggle inside it."""
    adds_nothing = not inner.words and inner.node.checked <= owner.node.checked
    return owner.role in TOGGLES and adds_nothing and 2 * area(inner.box) > area(owner.shown.box)


def _role_of(shown: Shown, is_tab: bool, display_area: int) -> Role | None:
    if shown.node.widget == "ocr_text":
        return "text"
    if is_surface(shown, display_area) or (may_be_canvas(shown, display_area) and not is_container(shown.node)):
        return "surface"
    role = control_role(shown, is_tab)
    if role == "button" and _is_page(shown, display_area):
        return None
    return role or ("list" if is_container(shown.node) else None)


def _is_page(shown: Shown, display_area: int) -> bool:
    is_large = area(shown.box) > _PAGE * display_area or shown.node.purpose == "alert_panel"
    return shown.words > _MOST_LABELS or (is_large and (shown.controls > 0 or shown.words > 3))


def _texts_of(node: Node) -> list[Text]:
    if node.editable or node.widget == "slider":
        given = [node.hint, node.description]
    else:
        # Flutter joins a control's labels with newlines.
        given = [node.text or node.hint, *node.description.split("\n")]
    return [Text(text, node) for text in map(cleaned, filter(None, given)) if text]


def _without_backgrounds(drafts: list[_Draft]) -> list[_Draft]:
    """Drops what only lies behind or around other elements."""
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
    """A description often repeats the printed texts, one by one or joined."""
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


def _element(draft: _Draft, row: Node | None, container: Node | None) -> Element:
    node, role, shown = draft.node, draft.role, draft.shown
    assert shown.point
    flags: dict[State, bool] = {
        "checked": node.checked,
        "selected": node.selected,
        "focused": node.focused and role == "field",
        "disabled": not (node.enabled and shown.node.enabled),
        "password": node.password,
    }
    value = None
    if role == "field":
        value = "" if node.text == node.hint else node.text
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
    )
