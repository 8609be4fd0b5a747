"""Finding a recorded element again. Some differences rule a candidate out; the other signals add up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from flowtap.screen.meaning import Likeness, id_likeness, id_vouches, likeness
from flowtap.screen.naming import hashed, name_of, quoted
from flowtap.screen.roles import TOGGLES
from flowtap.screen.target import Target
from flowtap.screen.traits import Traits
from flowtap.screen.tree import Element
from flowtap.screen.wording import is_name

# A label and a role are enough, as are an id of its own and a role. Anything less needs its surroundings to agree.
_ENOUGH = 4.0
_CLOSE = 3.0
_LABEL = {Likeness.SAME: 3.0, Likeness.UPDATED: 3.0, Likeness.EQUIVALENT: 2.0}
_OWN_ID, _SHARED_ID, _SIMILAR_ID = 3.0, 0.5, 0.5
_ROLE, _PASSIVE_FOR_CONTROL = 1.0, -1.5
_ROW, _NEIGHBOUR, _AREA, _OTHER_LAYER = 2.0, 1.0, 0.5, -2.0
_MOST_CANDIDATES = 3
_SHOWN_TEXT = 40


@dataclass(frozen=True)
class Candidate:
    element: Element
    close: bool  # probably the same control, changed too much to be sure
    differences: tuple[str, ...]

    def __str__(self) -> str:
        return f"{name_of(self.element)}: {', '.join(self.differences) or 'fits, but so does another'}"


class Fit:
    """How one element compares with a target."""

    def __init__(self, traits: Traits, target: Target, element: Element) -> None:
        self._traits, self._target, self.element = traits, target, element
        self.identity = 0.0  # from what it is: label, id, role and row
        self.setting = 0.0  # from where it is, which supports a candidate but never chooses between two
        self.ruled_out = False
        self.differences: list[str] = []
        self._same_id = bool(target.id) and element.id == target.id
        self._own_id = self._same_id and traits.ids[element.id] == 1 and not (target.texts and traits.is_item(element))
        self._weigh_role()
        self._weigh_id()
        self._weigh_label()

    def weigh_surroundings(self) -> "Fit":
        """The costly half, which a candidate that is already ruled out can be spared."""
        target, element = self._target, self.element
        if target.row:
            names = self._traits.row_names(element)
            if all(self._best(text, names) >= self._least() for text in target.row):
                self.identity += _ROW
            else:
                self._rule_out(f"in the row of {quoted(names[0], _SHOWN_TEXT)}" if names else "in no such row")
        recorded, now = target.neighbours or ("", ""), self._traits.neighbours(element)
        agree = [likeness(old, new) >= Likeness.EQUIVALENT for old, new in zip(recorded, now, strict=False)]
        self.setting += _NEIGHBOUR * sum(same for same, name in zip(agree, now, strict=False) if name)
        if "neighbours" in target.exact and not all(agree):
            self._rule_out("other neighbours")
        area = self._traits.area(element)
        if area == target.area:
            self.setting += _AREA
        elif "area" in target.exact:
            self._rule_out(f"now at the {area}")
        elif target.area and target.area.startswith("dialog") != self._traits.in_dialog:
            self.setting += 0 if self.setting else _OTHER_LAYER  # unless its neighbours came along
            self.differences.append("in a dialog" if self._traits.in_dialog else "not in a dialog")
        return self

    @property
    def score(self) -> float:
        return self.identity + self.setting

    def _rule_out(self, difference: str) -> None:
        self.ruled_out = True
        self.differences.append(difference)

    def _weigh_role(self) -> None:
        roles = {self._target.role, self.element.role}
        if len(roles) == 1 or roles == {"button", "tab"} or roles <= set(TOGGLES):
            self.identity += _ROLE
        elif roles <= {"button", "tab", *TOGGLES} or roles == {"text", "image"}:
            self.differences.append("another role")
        elif roles <= {"button", "tab", "text", "image"}:
            self.identity += 0 if self.element.actionable else _PASSIVE_FOR_CONTROL
            self.differences.append("another role")
        else:
            self._rule_out("another role")

    def _weigh_id(self) -> None:
        recorded, now = self._target.id, self.element.id
        if self._same_id:
            self.identity += _OWN_ID if self._own_id else _SHARED_ID if self._target.texts else _OWN_ID - _ROLE
        elif "id" in self._target.exact and recorded != now:
            self._rule_out("another id")
        elif recorded and now:
            alike = id_likeness(recorded, now)
            self.identity += _SIMILAR_ID * (alike >= Likeness.OVERLAPPING)
            self.differences.append(f"id now {hashed(now)}")
            if not self._target.texts and alike < Likeness.OVERLAPPING:
                # With no label, the id is all that says what an icon does.
                self.identity -= _ROW
                self.ruled_out |= alike == Likeness.OPPOSED

    def _weigh_label(self) -> None:
        texts, names = self._target.texts, self._traits.names(self.element)
        if not texts:
            self.identity += _ROLE * (not self.element.texts and not self._same_id)
            self.ruled_out |= bool(self.element.texts) and not self._same_id
            return
        is_exact = "texts" in self._target.exact
        if self._own_id and not is_exact and self._label_is_no_guide(names):
            return
        lead = self._best(texts[0], names[:1])
        anywhere = min(self._best(text, names) for text in texts)
        if anywhere >= self._least():
            # Further down, it may be another row's subtitle.
            self.identity += _LABEL[anywhere] - (0 if lead >= anywhere else 0.5 if is_exact else 2)
            self.differences += ["reworded"] * (anywhere < Likeness.SAME)
        elif lead == Likeness.OPPOSED and self._same_id:
            self._rule_out("same id, but its label means something else")
        elif self._own_id and not is_exact and self._is_rewording(lead, texts[0], names[0]):
            self.differences.append("same id, reworded")
        else:
            self._rule_out("same id, different text" if self._same_id else "different text")

    def _label_is_no_guide(self, names: Sequence[str]) -> bool:
        """A filled field hides its hint, a drop-down shows its choice, and a figure changes by itself."""
        if not self.element.texts or self.element.node.kind.endswith("Spinner"):
            return True
        old = self._target.texts[0]
        return any(map(str.isdigit, old + names[0])) and not (is_name(old) and is_name(names[0]))

    def _is_rewording(self, alike: Likeness, old: str, new: str) -> bool:
        return alike == Likeness.OVERLAPPING or id_vouches(self._target.id, old, new)

    def _least(self) -> Likeness:
        return Likeness.SAME if "texts" in self._target.exact else Likeness.EQUIVALENT

    @staticmethod
    def _best(text: str, names: Sequence[str]) -> Likeness:
        if text.endswith("…") and any(
            len(name) >= len(text) > _SHOWN_TEXT and name.startswith(text[:-1]) for name in names
        ):
            return Likeness.SAME
        return max((likeness(text, name) for name in names), default=Likeness.UNRELATED)


def fitting(traits: Traits, target: Target, among: Iterable[Element] | None = None) -> list[Fit]:
    fits = (Fit(traits, target, element) for element in (traits.elements if among is None else among))
    weighed = (fit.weigh_surroundings() for fit in fits if not fit.ruled_out)
    return [fit for fit in weighed if not fit.ruled_out and fit.score >= _enough(target)]


def _enough(target: Target) -> float:
    """What has no label, id or row is known only by where it is, so all of that must agree."""
    if target.texts or target.id or target.row:
        return _ENOUGH
    return 2 * _ROLE + _AREA + _NEIGHBOUR * sum(map(bool, target.neighbours))


def find(traits: Traits, target: Target) -> Element | None:
    fits = sorted(fitting(traits, target), key=lambda fit: -fit.identity)
    is_clear = len(fits) == 1 or (len(fits) > 1 and fits[0].identity - fits[1].identity >= _ROLE)
    return fits[0].element if is_clear else None


def closest(traits: Traits, target: Target) -> list[Candidate]:
    fits = [Fit(traits, target, element).weigh_surroundings() for element in traits.elements]
    best = sorted((fit for fit in fits if fit.score > _ROLE + _AREA), key=lambda fit: -fit.score)[:_MOST_CANDIDATES]
    return [Candidate(fit.element, _is_close(traits, fit), tuple(fit.differences)) for fit in best]


def _is_close(traits: Traits, fit: Fit) -> bool:
    """Another item of the same list is no sign that the recorded one is still there."""
    return fit.score >= _CLOSE and not (fit.ruled_out and traits.is_item(fit.element))
