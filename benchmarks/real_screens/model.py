"""A scripted model that answers from the labels. It can name only what its request shows."""

import re

from benchmarks.real_screens.playback import Playback, box, holds

_PICTURE = re.compile(r"The screenshot is (\d+)x(\d+)")


def reply_to(request: str, playback: Playback, goal: str) -> dict:
    """One action at a time, so that flowtap shows it every screen."""
    frame, screen = playback.frame, playback.read()
    if "branches" in request.partition("\n")[0]:
        return {"branches": [{"when": "otherwise", "then": goal, "again": False}], "holds": 1}
    if frame.action == "done":
        return _plan("done")
    if frame.action in ("back", "enter"):
        return _plan("continue", "key", 0, frame.action)
    whole = screen.whole_view()
    view = whole if whole.text in request else screen.view(goal)
    element = _meant(playback, whole.elements)
    if element is not None and element not in view.elements:
        return _plan("need_all")
    number = view.elements.index(element) + 1 if element else 0
    if frame.action == "swipe" and (element is None or element.role == "list") and _scrolls(playback):
        return _plan("continue", "scroll", number, "right" if _is_strip(playback) else "down")
    if element is not None:
        return _plan("continue", frame.action, number, "up" if frame.action == "swipe" else frame.text)
    picture = _PICTURE.search(request)
    if picture is None:
        return _plan("need_screenshot")
    left, top, right, bottom = (value * int(picture[1]) // screen.size[0] for value in box(playback.target))
    x, y = (left + right) // 2, (top + bottom) // 2
    if frame.action == "swipe":
        return _plan("continue", "swipe", 0, f"{x},{y} {x},{top}")
    return (
        _plan("continue", "tap", 0, f"{x},{y}")
        if frame.action == "type"
        else _plan("continue", frame.action, 0, f"{x},{y}")
    )


def _meant(playback: Playback, elements):
    """The element whose bounds are nearest the target's, among those that a touch on would reach it."""
    target, action = box(playback.target), playback.frame.action
    if action == "swipe":
        fitting = [e for e in elements if e.role == "list" and holds(playback.target, e.point)]
        fitting = fitting or [e for e in elements if not _scrolls(playback) and holds(playback.target, e.point)]
    else:
        fitting = [e for e in elements if e.role not in ("list", "surface") and playback.reaches_target(e.point)]

    def distance(element):
        return action == "type" and element.role != "field", sum(
            abs(a - b) for a, b in zip(element.bounds, target, strict=True)
        )

    return min(fitting, key=distance, default=None)


def _scrolls(playback: Playback) -> bool:
    return any(node.get("scrollable") == "true" for node in playback.target.iter())


def _is_strip(playback: Playback) -> bool:
    """Swipes are labelled with no direction, so it is guessed from the target's shape."""
    left, top, right, bottom = box(playback.target)
    return right - left > 2.5 * (bottom - top) or playback.target.get("class", "").endswith("ViewPager")


def _plan(status: str, verb: str = "", number: int = 0, arg: str = "") -> dict:
    actions = [{"do": verb, "on": number, "arg": arg}] if verb else []
    return {"why": "as labelled", "actions": actions, "note": "", "status": status}
