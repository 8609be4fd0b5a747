"""An element's names, row, neighbours and area. Generating and matching a target both read these."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from flowtap.screen.geometry import rough_position, same_line
from flowtap.screen.rows import holds_items
from flowtap.screen.tree import Bounds, Element, Node, Text
from flowtap.text.words import is_name

LONGEST_TEXT = 80
SELF_NAMING = 24  # characters: a text this long is no other element's by chance
_LONGEST_NEIGHBOUR = 24
_REACH = 4  # elements, in reading order
_MOST_IN_A_ROW = 12
_FEWEST_ROWS = 3


def names_in(texts: Iterable[Text]) -> list[str]:
    """The texts as names, best first: a title, other printed words, descriptions, then figures."""
    return list(dict.fromkeys(piece.text for piece in sorted(texts, key=_aptness, reverse=True)))


def _aptness(piece: Text) -> tuple[bool, bool, bool]:
    id = piece.node.id.lower()
    is_title = ("title" in id or "name" in id) and "subtitle" not in id
    return is_name(piece.text), is_title, bool(piece.node.text) or piece.node.editable


class Traits:
    def __init__(self, elements: Sequence[Element], title: Element | None, frame: Bounds, in_dialog: bool) -> None:
        self.elements, self.title, self._frame, self.in_dialog = elements, title, frame, in_dialog
        self.ids = Counter(element.id for element in elements)
        self._positions = {element: index for index, element in enumerate(elements)}
        self._rows: defaultdict[Node, list[Element]] = defaultdict(list)
        for element in elements:
            if element.row and len(self._rows[element.row]) < _MOST_IN_A_ROW:
                self._rows[element.row].append(element)

    def names(self, element: Element) -> list[str]:
        names = names_in(element.texts)
        if element.role == "field" and not element.node.hint and not element.node.exposure:
            # Older Android reports an empty field's hint as its content, and nowhere else.
            if element.value and "password" not in element.states:
                names.append(element.value)
            if not element.texts:
                names += [caption.label for caption in self._captions_above(self._positions[element])[-1:]]
        return names

    def is_item(self, element: Element) -> bool:
        """Whether the element is a list's row or part of one, so that its id and its place say little."""
        return bool(element.row and element.container and holds_items(element.container)) or (
            bool(element.id) and self.ids[element.id] > 1
        )

    def has_own_id(self, element: Element) -> bool:
        return bool(element.id) and not self.is_item(element)

    def item_name(self, element: Element) -> str | None:
        """What names the item that it is a part of. None when it names itself, or its row is a line of a form."""
        if not (element.row and (element.container or self.is_item(element))) or element.node.widget == "picker":
            return None
        if not element.actionable and len(element.label) >= SELF_NAMING:
            return None
        naming = (other for other in self._rows[element.row] if not other.actionable or other.depth < element.depth)
        name = next(iter(names_in(piece for other in naming for piece in other.texts)), None)
        if name is None or name in (piece.text for piece in element.texts):
            return None
        is_caption = name.endswith((":", "：")) or not is_name(name)
        return None if is_caption and self.has_own_id(element) else name

    def names_its_row(self, element: Element) -> bool:
        """Whether each row of its list has such a control with a name of its own, as a link to the item is."""
        left = element.bounds[0]
        kind = (e for e in self.elements if e.role == element.role and e.container is element.container and e.row)
        labels = [each.label for each in kind if each.bounds[0] == left]
        is_listed = element.actionable and element.container is not None and len(labels) >= _FEWEST_ROWS
        return is_listed and len(set(labels)) == len(labels) and all(map(is_name, labels))

    def row_names(self, element: Element) -> list[str]:
        """The wording of the item that it belongs to. A flat layout has no rows, so there it is what lies beside."""
        mates = [other for other in self._rows[element.row] if _can_name(other, element)] if element.row else []
        if mates:
            # A card's own words come before those of the buttons on it.
            mates = [other for other in mates if not other.actionable or other.depth < element.depth] or mates
            return names_in(piece for other in mates for piece in other.texts)
        if element.row and not element.row.children and element.container and holds_items(element.container):
            return []
        index = self._positions[element]
        before = [e for e in self.elements[max(0, index - _REACH) : index] if _can_name(e, element)]
        after = [e for e in self.elements[index + 1 : index + _REACH] if _can_name(e, element)]
        level = [other for other in (*before, *after) if same_line(other.bounds, element.bounds)]
        return names_in(piece for other in level or self._captions_above(index) for piece in other.texts)

    def _captions_above(self, index: int) -> list[Element]:
        captions = []
        for other in reversed(self.elements[max(0, index - _REACH) : index]):
            if other.role != "text" or other.container is not self.elements[index].container:
                break
            captions.append(other)
        return captions[::-1]

    @cached_property
    def unlabelled(self) -> list[Element]:
        return [element for element in self.elements if element.actionable and not self.names(element)]

    def look_alikes(self, element: Element) -> list[Element]:
        """The unlabelled controls of its kind around an unlabelled one, itself included."""
        kind = [other for other in self.unlabelled if other.role == element.role]
        if element not in kind or len(kind) == 1:
            return [element]
        if element.row and self.is_item(element):
            is_named = bool(self.item_name(element))
            return [e for e in kind if (e.row is element.row if is_named else e.container is element.container)]
        area, at = self.area(element), self._positions[element]
        beside = (e for e in kind if not (e.row and self.is_item(e)))
        if element.node.widget == "picker":
            return [other for other in beside if same_line(other.bounds, element.bounds)]
        return [other for other in beside if self.area(other) == area or abs(self._positions[other] - at) == 1]

    def among(self, element: Element) -> tuple[int, int]:
        twins = [other for other in self.look_alikes(element) if other.id == element.id]
        return twins.index(element) + 1, len(twins)

    def neighbours(self, element: Element) -> tuple[str, str]:
        if element.node.widget == "picker":  # beside a wheel stand only other values
            return "", ""
        index = self._positions[element]
        return self._short_name(index - 1), self._short_name(index + 1)

    def _short_name(self, index: int) -> str:
        names = names_in(self.elements[index].texts) if 0 <= index < len(self.elements) else []
        return names[0][:_LONGEST_NEIGHBOUR].rstrip() if names else ""

    def area(self, element: Element) -> str:
        return "dialog " * self.in_dialog + rough_position(element.bounds, self._frame)


def _can_name(other: Element, element: Element) -> bool:
    return other is not element and bool(other.texts) and other.role != "list" and other.texts != element.texts
