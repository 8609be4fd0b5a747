"""Finding a recorded target again. Some differences rule an element out, and the other signals add up."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from flowtap.screen.element_text import hashed, name_of, quoted
from flowtap.screen.locators.binding import says
from flowtap.screen.locators.target import Target
from flowtap.screen.locators.traits import LONGEST_TEXT, SELF_NAMING, Traits
from flowtap.screen.tree import TOGGLES, Element
from flowtap.text.similarity import Likeness, id_label, id_likeness, id_spells, id_vouches, is_synonym, likeness
from flowtap.text.words import is_name

# A label and a role are enough, as are an id of its own and a role. Anything less needs its surroundings to agree.
_ENOUGH = 4.0
_LABEL = {Likeness.SAME: 3.0, Likeness.UPDATED: 3.0, Likeness.EQUIVALENT: 2.0}
_LONG_LABEL, _NO_LABEL_EITHER, _OVERLAPPING_LABEL = 1.0, 1.0, 1.0
_NOT_ITS_FIRST_TEXT, _EXACT_TEXT = -2.0, 2.0
_SAME_PURPOSE = 2.5  # an icon's id says what the other's label or id says
_OWN_ID, _ICON_ID, _SHARED_ID, _SIMILAR_ID, _OTHER_ICON_ID = 3.0, 2.0, 0.5, 0.5, -2.0
_ROLE, _TITLE_FOR_CONTROL = 1.0, -2.0
_ROW, _NEIGHBOUR, _AREA, _SAME_SLOT, _OTHER_CONTEXT = 2.0, 1.0, 0.5, 0.5, -2.0
_OBFUSCATED_ID = re.compile(r".{1,3}|[a-z]{1,2}\d[a-z\d]{1,3}")
_SHOWN_TEXT = 40
_CLEAR_LEAD = 1.0
_WORTH_NAMING = 2.0
_CLOSE = 3.0
_MOST_CANDIDATES = 3


class Comparison:
    def __init__(self, traits: Traits, target: Target, element: Element) -> None:
        self._traits, self._target, self.element = traits, target, element
        self.identity = 0.0  # from what it is: label, id, role and row
        self._setting = 0.0  # from where it is, which supports a candidate but never chooses between two
        self.ruled_out = False
        self.differences: list[str] = []
        self._same_id = bool(target.id) and element.id == target.id
        self._own_id = self._same_id and traits.ids[element.id] == 1 and not (target.texts and traits.is_item(element))
        self._is_exact = "texts" in target.exact
        self._least = Likeness.SAME if self._is_exact else Likeness.EQUIVALENT
        self._needs_same_slot = False
        self._weigh_role()
        if self._has_same_purpose():
            self.identity += _SAME_PURPOSE
            self.differences.append("named in another way")
            return
        self._weigh_id()
        if target.texts:
            self._weigh_label()
        else:
            self._weigh_lack_of_label()

    @property
    def score(self) -> float:
        return self.identity + self._setting

    @property
    def is_enough(self) -> bool:
        is_bare = not (self._target.texts or self._target.id or self._target.row)  # its slot is all there is
        return is_bare or self.score >= _ENOUGH

    @property
    def is_in_context(self) -> bool:
        names = self._traits.row_names(self.element)
        return not self._other_context() and all(_best(text, names) >= Likeness.UPDATED for text in self._target.row)

    def weigh_surroundings(self) -> "Comparison":
        """Add the row, neighbours and area. This is the costly half, so skip it for one that is ruled out."""
        target = self._target
        if target.row:
            self._weigh_row()
        if lost := next((each for each in target.required if not self._keeps(each)), None):
            self._rule_out(f"does not say {quoted(lost, _SHOWN_TEXT)}")
        now = self._traits.neighbours(self.element)
        alike = [likeness(old, new) for old, new in zip(target.neighbours or ("", ""), now, strict=False)]
        named = sum(each >= Likeness.OVERLAPPING for each, name in zip(alike, now, strict=False) if name)
        self._setting += _NEIGHBOUR * named
        if "neighbours" in target.exact and min(alike) < Likeness.UPDATED:
            self._rule_out("other neighbours")
        area = self._traits.area(self.element)
        is_same_slot = area == target.area and min(alike) >= Likeness.OVERLAPPING
        self._setting += _AREA * (area == target.area) + _SAME_SLOT * is_same_slot
        if (self._needs_same_slot and not is_same_slot) or ("area" in target.exact and area != target.area):
            self._rule_out("in another place")
        elif context := self._other_context():
            self._setting += 0 if named or self._own_id else _OTHER_CONTEXT
            self.differences.append(context)
        return self

    def _keeps(self, required: str) -> bool:
        names = [*self._traits.names(self.element), *(self._traits.row_names(self.element) if self._target.row else ())]
        holders = [name for name in names if says(name, required)]
        if any(required.casefold() == text.casefold() for text in self._target.texts):  # so "Delete all" will not do
            return not names or _best(required, holders) >= Likeness.UPDATED
        return bool(holders) or not names

    def _other_context(self) -> str | None:
        """How the context differs, if it does: a toolbar's Delete is neither a dialog's nor a row's."""
        target, traits = self._target, self._traits
        if target.area and target.area.startswith("dialog") != traits.in_dialog and not self._same_id:
            return "in a dialog" if traits.in_dialog else "not in a dialog"
        if not (target.row or target.exact) and traits.is_item(self.element) and traits.item_name(self.element):
            return "part of a list's row"
        return None

    def _rule_out(self, difference: str) -> None:
        self.ruled_out = True
        self.differences.append(difference)

    def _weigh_role(self) -> None:
        roles = {self._target.role, self.element.role}
        if len(roles) == 1 or roles == {"button", "tab"} or roles <= set(TOGGLES) or self._is_wheel_as_list():
            self.identity += _ROLE
        elif "role" in self._target.exact:
            self._rule_out("another role")
        elif roles <= {"button", "tab", *TOGGLES} or roles <= {"button", "tab", "text", "image"}:
            # The page that a button opens often has the button's label for its title.
            self.identity += _TITLE_FOR_CONTROL * (self.element is self._traits.title)
            self.differences.append("another role")
        else:
            self._rule_out("another role")

    def _is_wheel_as_list(self) -> bool:
        return self._target.role == "list" and self.element.node.widget == "picker"

    def _has_same_purpose(self) -> bool:
        """Whether an icon's id or label says what the other's does: `btn_search`, "Search", `searchIcon`."""
        target, element = self._target, self.element
        if self._same_id or target.exact or target.role != element.role or (target.texts and element.texts):
            return False
        if target.texts:
            return id_spells(element.id, target.texts[0])
        if element.texts:
            return id_spells(target.id, element.label)
        return bool(target.id) and id_spells(element.id, id_label(target.id))

    def _weigh_id(self) -> None:
        recorded, now = self._target.id, self.element.id
        if self._same_id:
            self.identity += _OWN_ID if self._own_id else _SHARED_ID if self._target.texts else _ICON_ID
        elif "id" in self._target.exact and recorded != now:
            self._rule_out("another id")
        elif recorded and now:
            alike = id_likeness(recorded, now)
            self.differences.append(f"id now {hashed(now)}")
            if alike >= Likeness.OVERLAPPING:
                self.identity += _SIMILAR_ID
            elif not self._target.texts and not any(map(_OBFUSCATED_ID.fullmatch, (recorded, now))):
                # With no label, the id is all that says what an icon does.
                self.identity += _OTHER_ICON_ID
                self.ruled_out |= alike == Likeness.OPPOSED

    def _weigh_lack_of_label(self) -> None:
        if not self.element.texts and not self._stands_out():
            self._rule_out("one of several unlabelled controls")
        if self._same_id:
            return
        if self.element.texts:
            self._rule_out("has a label")
        else:
            self.identity += _NO_LABEL_EITHER
            self._needs_same_slot = not self._target.row
            self.ruled_out |= self.element.role != self._target.role and not self._is_wheel_as_list()

    def _stands_out(self) -> bool:
        """Whether something besides its position tells an unlabelled element from its look-alikes."""
        target, element = self._target, self.element
        if target.among[1:] > (1,) or (target.among and not target.id):
            return element.id == target.id and self._traits.among(element) == target.among
        if element.id == target.id or (element.id and id_likeness(target.id, element.id) >= Likeness.OVERLAPPING):
            return True
        return not target.among and len(self._traits.look_alikes(element)) == 1

    def _weigh_label(self) -> None:
        texts, names = self._target.texts, self._traits.names(self.element)
        lead = _best(texts[0], names[:1])
        anywhere = min(_best(text, names) for text in texts)
        if anywhere == Likeness.EQUIVALENT and self._is_listed_with_figures():
            self._rule_out("different text")
        elif anywhere == Likeness.EQUIVALENT and not self._own_id and _needs_synonyms(texts, names):
            self.identity += _LABEL[anywhere]
            self._rule_out("a synonym, with no id to vouch for it")
        elif anywhere >= self._least:
            self.identity += _LABEL[anywhere] + _LONG_LABEL * (len(texts[0]) >= SELF_NAMING)
            self.identity += _EXACT_TEXT * (self._is_exact and self.element.role == self._target.role)
            if lead < anywhere and self.element.role != "field":  # it may be another row's subtitle
                self.identity += _NOT_ITS_FIRST_TEXT
            self.differences += ["reworded"] * (anywhere < Likeness.SAME)
        elif self._is_exact:
            self._rule_out("different text")
        elif self._own_id and self._label_is_no_guide(names):
            self.differences.append("same id, different text")
        elif lead == Likeness.OPPOSED:
            self._rule_out("same id, but its label means something else" if self._same_id else "different text")
        elif self._own_id and self._target.by_purpose and self._traits.area(self.element) == self._target.area:
            self.differences.append("same id, different text")
        elif self._own_id and (lead == Likeness.OVERLAPPING or id_vouches(self._target.id, texts[0], names[0])):
            self.differences.append("same id, reworded")
        elif lead == Likeness.OVERLAPPING and (self.element.role == "radio" or not self._may_be_data()):
            self.identity += _OVERLAPPING_LABEL
            self._needs_same_slot = True
            self.differences.append("reworded")
        else:
            self._rule_out("same id, different text" if self._same_id else "different text")

    def _is_listed_with_figures(self) -> bool:
        """Whether this is a list row with a price or a date. Its name is then data, and has no synonyms."""
        return self._traits.is_item(self.element) and not all(is_name(piece.text) for piece in self.element.texts)

    def _may_be_data(self) -> bool:
        """Whether the label may be an item's name, for which "Lamp Pro" is not "Lamp" reworded."""
        return self._traits.is_item(self.element) or self.element.container is not None or len(self.element.texts) > 1

    def _label_is_no_guide(self, names: Sequence[str]) -> bool:
        """Whether the label changes by itself, as with a filled field, a drop-down, a figure or a count."""
        if not self.element.texts or self.element.node.widget == "dropdown":
            return True
        old, new = self._target.texts[0], names[0]
        is_figure = any(map(str.isdigit, old + new)) and not (is_name(old) and is_name(new))
        return is_figure or (old[:1].isdigit() and new[:1].isdigit())

    def _weigh_row(self) -> None:
        names = self._traits.row_names(self.element)
        least = max(self._least, Likeness.UPDATED) if self._traits.is_item(self.element) else self._least
        is_reworded = not self._own_id and _needs_synonyms(self._target.row, names)
        if is_reworded or any(_best(text, names) < least for text in self._target.row):
            self._rule_out(f"in the row of {quoted(names[0], _SHOWN_TEXT)}" if names else "in no such row")
        else:
            self.identity += _ROW


def _best(text: str, names: Sequence[str]) -> Likeness:
    if len(text) > LONGEST_TEXT and text.endswith("…") and any(name.startswith(text[:-1]) for name in names):
        return Likeness.SAME
    return max((likeness(text, name) for name in names), default=Likeness.UNRELATED)


def _needs_synonyms(texts: Sequence[str], names: Sequence[str]) -> bool:
    """Whether one of the texts is among the names only in other words."""
    alike = ([name for name in names if likeness(text, name) >= Likeness.EQUIVALENT] for text in texts)
    return any(
        found and all(is_synonym(text, name) for name in found) for text, found in zip(texts, alike, strict=True)
    )


class Candidate(Struct, frozen=True):
    element: Element
    close: bool  # probably the same control, changed too much to be sure
    differences: tuple[str, ...]

    def __str__(self) -> str:
        return f"{name_of(self.element)}: {', '.join(self.differences) or 'alike, but too little sets it apart'}"


def possible(traits: Traits, target: Target, among: Iterable[Element]) -> list[Comparison]:
    """The elements that nothing rules out, however little speaks for them."""
    fits = (Comparison(traits, target, element) for element in among)
    return [fit for fit in fits if not fit.ruled_out and not fit.weigh_surroundings().ruled_out]


def find(traits: Traits, target: Target) -> Element | None:
    fits = [fit for fit in possible(traits, target, traits.elements) if fit.is_enough]
    fits.sort(key=lambda fit: -fit.identity)
    is_clear = len(fits) == 1 or (len(fits) > 1 and fits[0].identity - fits[1].identity >= _CLEAR_LEAD)
    return fits[0].element if is_clear else None


def icons_for(traits: Traits, target: Target) -> list[Element]:
    """The unlabelled controls that a picture could show to be the target."""
    fits = (Comparison(traits, target, each) for each in traits.unlabelled if each.role == target.role)
    return [fit.element for fit in fits if fit.is_in_context and not fit.element.offscreen]


def closest(traits: Traits, target: Target) -> list[Candidate]:
    fits = [Comparison(traits, target, element).weigh_surroundings() for element in traits.elements]
    best = sorted((fit for fit in fits if fit.score >= _WORTH_NAMING), key=lambda fit: -fit.score)
    return [Candidate(fit.element, _is_close(traits, fit), tuple(fit.differences)) for fit in best[:_MOST_CANDIDATES]]


def _is_close(traits: Traits, fit: Comparison) -> bool:
    """Whether a candidate is probably the recorded element. Another item of the same list is not."""
    return fit.score >= _CLOSE and not (fit.ruled_out and traits.is_item(fit.element))
