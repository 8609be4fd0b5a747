"""One reading of a device's display."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from flowtap.screen import view
from flowtap.screen.element_text import quoted
from flowtap.screen.elements import Content, content_of
from flowtap.screen.geometry import area, centre, holds, intersection, largest_part
from flowtap.screen.locators import generate, match
from flowtap.screen.locators.target import Place, Target
from flowtap.screen.locators.traits import Traits
from flowtap.screen.places import Layout, route_of, title_of
from flowtap.screen.tree import Bounds, Element, Node, to_xml
from flowtap.screen.view import View, ViewOptions
from flowtap.screen.visibility import stack_of
from flowtap.text.words import CLOCK

_DEFAULT_OPTIONS = ViewOptions()


class Screen:
    """One reading of the screen. Each property is worked out when it is first asked for, and then kept."""

    def __init__(self, windows: Sequence[Node], size: tuple[int, int] = (0, 0)) -> None:
        """`size` is the display's. Without it the windows tell, which a dialog by itself cannot."""
        self.windows, self._given_size = tuple(windows), size
        self._found: dict[Target, Element | None] = {}
        self._stack = stack_of(self.windows, size)
        self.size = self._stack.display[2:]
        self.keyboard = self._stack.keyboard
        self.package = self._stack.usable[0].package if self._stack.usable else ""
        self.url, self.page_title = next(((each.url, each.title) for each in self._stack.usable), ("", ""))
        self.frame = self._stack.usable[0].bounds if self._stack.usable else self._stack.display

    @classmethod
    def parse(cls, dump: str | bytes, size: tuple[int, int] = (0, 0)) -> "Screen":
        """Parse a uiautomator, uiautomator2, Appium or HarmonyOS dump. Raises UnreadableScreen."""
        from flowtap.device.registry import parse_dump  # only the platforms know their formats

        return cls(parse_dump(dump), size)

    @cached_property
    def _content(self) -> Content:
        return content_of(self._stack)

    @property
    def elements(self) -> tuple[Element, ...]:
        """All that a person can see of the app, in reading order."""
        return self._content.elements

    @property
    def has_dialog(self) -> bool:
        """Whether a dialog, menu, sheet or drawer is in the way of the screen below."""
        return self._stack.is_dialog or self._content.taken_over

    @cached_property
    def title(self) -> Element | None:
        return title_of(self.elements, self.frame, self.has_dialog, self.page_title)

    @cached_property
    def opaque(self) -> tuple[Bounds, ...]:
        """Areas whose content is unknown: the tree does not describe them, and no text was read from their pixels."""
        return tuple(node.bounds for node in self._unread)

    @property
    def _unread(self) -> list[Node]:
        if not self.elements and not self.busy and not self.url:
            return list(self._stack.usable[:1])
        surfaces = (element.node for element in self.elements if element.role == "surface" and not element.offscreen)
        return [node for node in surfaces if all(child.widget != "ocr_text" for child in node.children)]

    @property
    def blank(self) -> bool:
        """Whether there is nothing to read."""
        return not any(element.texts or element.value for element in self.elements if element.role != "surface")

    @property
    def focused_field(self) -> Element | None:
        return next((element for element in self.elements if "focused" in element.states), None)

    @property
    def is_drawn(self) -> bool:
        """Whether part of the screen exists only as pixels, even if the words there have been read."""
        return self.blank or bool(self.opaque) or any(element.role == "surface" for element in self.elements)

    @property
    def awaits_page(self) -> bool:
        """Whether a web view is still empty. A page's tree comes after its pixels."""
        return any(element.role == "surface" and element.node.widget == "web_view" for element in self.elements)

    @property
    def busy(self) -> bool:
        return self._content.spinning

    @property
    def pending(self) -> bool:
        """Whether the app is still at work on some input, and may take back what it shows."""
        return any(window.pending for window in self.windows)

    @cached_property
    def fingerprint(self) -> str:
        """A hash that is equal for two readings that differ only by a clock, a cursor or a spinner."""
        seen = [self.package + route_of(self.url), self.keyboard is not None, *map(_lasting_look, self.elements)]
        return hashlib.sha256(ascii(seen).encode()).hexdigest()[:16]

    def view(self, goal: str | None = None, options: ViewOptions = _DEFAULT_OPTIONS) -> View:
        """What a model is shown. Over budget, it keeps what matters most to the goal."""
        return self.with_address(view.view(self.elements, self._stack.display, goal, options))

    def whole_view(self) -> View:
        return self.with_address(view.whole_view(self.elements, self._stack.display))

    def with_address(self, shown: View) -> View:
        """A view of this screen with a first line that says which web page it is, if it is one."""
        line = f"page {quoted(self.page_title, 100)} at {quoted(self.url, 200)}\n"
        return replace(shown, text=line + shown.text) if self.url else shown

    def element_at(self, x: int, y: int) -> Element | None:
        """The control at this point, or else the passive text there."""
        there = [e for e in self.elements if holds(e.bounds, (x, y)) and e.role not in ("list", "surface")]
        there = [element for element in there if not element.offscreen]
        return min(reversed(there), key=lambda e: (not e.actionable, area(e.bounds)), default=None)

    def exposed(self, element: Element) -> Bounds | None:
        """The part of an element that no keyboard or bar lies on, nor a control that its list scrolls beneath."""
        covers, frame = [*self._stack.bars, *filter(None, [self.keyboard])], self._stack.display
        if (container := element.container) and container.scrollable:
            frame, inside = intersection(frame, container.bounds), set(container.walk())
            later = self.elements[self.elements.index(element) + 1 :]
            fixed = (each.bounds for each in later if each.actionable and each.node not in inside)
            covers += [box for box in fixed if 2 * area(box) < area(frame)]
        return largest_part(intersection(element.bounds, frame), covers)

    def unobstructed(self) -> "Screen":
        """A copy that also has what lies under the keyboard, or past the edge of a web view."""
        opened = self.edited(lambda node: replace(node, widget="") if node.widget == "web_view" else node)
        windows = [each for each in opened.windows if all(node.purpose != "keyboard" for node in each.walk())]
        return Screen(windows, self.size)

    def locate(self, instruction: str) -> Element | None:
        from flowtap.screen.locators.by_text import locate

        return locate(self, instruction)

    @cached_property
    def _traits(self) -> Traits:
        return Traits(self.elements, self.title, self.frame, self.has_dialog)

    def describe(self, element: Element, values: Collection[str] = ()) -> Target:
        """The target that a recording stores. Wording that holds one of the variables' `values` names it."""
        return generate.describe(self._traits, element, values)

    def find(self, target: Target) -> Element | None:
        """The one element that fits the target. Weak evidence or a second candidate gives None."""
        if target not in self._found:
            self._found[target] = match.find(self._traits, target)
        return self._found[target]

    def is_unchanged(self, element: Element, target: Target) -> bool:
        """Whether a target's element still has the same words and id, among the same neighbours in the same area."""
        traits = self._traits
        surroundings = traits.neighbours(element), traits.area(element)
        is_named_so = element.id == target.id and set(target.texts) <= set(traits.names(element))
        return is_named_so and surroundings == (target.neighbours or ("", ""), target.area)

    def look_alikes(self, element: Element) -> list[Element]:
        """The other unlabelled controls of its kind around an unlabelled one."""
        return [other for other in self._traits.look_alikes(element) if other is not element]

    def icons_for(self, target: Target) -> list[Element]:
        return match.icons_for(self._traits, target)

    def closest(self, target: Target) -> list[match.Candidate]:
        """The elements most like a target that was not found, best first."""
        return match.closest(self._traits, target)

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.package, route_of(self.url), self.elements, self.title, self.frame, self.has_dialog)

    def place(self) -> Place:
        """Which screen this is, whatever data it shows and however it is scrolled."""
        return self._layout.place()

    def is_at(self, place: Place) -> bool:
        return self._layout.fits(place)

    def has_inline(self, dialog: Place) -> bool:
        return self._layout.has_inline(dialog)

    def has_layout_of(self, place: Place) -> bool:
        return self._layout.has_layout_of(place)

    def edited(self, change: Callable[[Node], Node | None]) -> "Screen":
        return Screen([copy for window in self.windows if (copy := window.edited(change))], self._given_size)

    def with_texts(self, lines: Iterable[tuple[str, Bounds]]) -> "Screen":
        """A copy in which the lines read from opaque areas are elements. What the tree already says is not repeated."""
        worded = [element for element in self.elements if element.texts and element.role not in ("surface", "list")]
        unread = self._unread
        read: dict[Node, list[Node]] = {}
        for text, bounds in lines:
            middle = centre(bounds)
            surface = next((node for node in unread if holds(node.bounds, middle)), None)
            if surface and not any(holds(element.bounds, middle) for element in worded):
                line = Node(bounds, "flowtap.OcrText", surface.package, text=text, widget="ocr_text")
                read.setdefault(surface, []).append(line)
        return self.edited(lambda node: replace(node, children=(*node.children, *read[node])) if node in read else node)

    def to_xml(self) -> str:
        return to_xml(self.windows)


def _lasting_look(element: Element) -> tuple[object, ...]:
    if not element.actionable and CLOCK.search(element.label):
        return (CLOCK.sub("", element.label),)  # its width changes as it ticks
    texts = [piece.text for piece in element.texts if piece.node.widget != "clock"]
    return element.role, texts, element.id, element.value, sorted(element.states), element.bounds
