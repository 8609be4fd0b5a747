"""The numbered lines that a model is shown of a screen, within a token budget."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from flowtap.screen.element_text import hashed, quoted
from flowtap.screen.geometry import rough_position
from flowtap.screen.rows import cut_rows, rows_of
from flowtap.screen.tree import TOGGLES, Bounds, Element, Node
from flowtap.text.similarity import verbs_in
from flowtap.text.words import id_words, is_name, words_of

_LONG_TEXT = 100
_SHORT_TEXT = 40  # on a screen that is over budget
_REPEATED_TEXT = 24  # a toggle's label, when the line that it comes from is listed too
_LONGEST_ID = 40
_NOTE_TOKENS = 30
_NAMES_IN_NOTE = 3
_STEM = 5
_FEW = 3
_MOST_OPTIONS = 12


@dataclass(frozen=True)
class ViewOptions:
    max_elements: int | None = None
    max_depth: int | None = None
    only_clickable: bool = False
    filter_empty_text: bool = False
    simplified_format: bool = True
    token_budget: int | None = 700


@dataclass(frozen=True)
class View:
    text: str
    elements: tuple[Element, ...]  # in the order of their numbers, which start at 1
    complete: bool  # nothing was left out or shortened

    def element(self, number: int) -> Element | None:
        return self.elements[number - 1] if 1 <= number <= len(self.elements) else None


def whole_view(elements: Sequence[Element], frame: Bounds) -> View:
    listed = [element for element in elements if _is_worth_a_line(element)]
    return View(_numbered(listed, _Lines(listed, frame, detailed=False).all(None)), tuple(listed), complete=True)


def view(elements: Sequence[Element], frame: Bounds, goal: str | None, options: ViewOptions) -> View:
    listed = [element for element in elements if _is_worth_a_line(element)]
    allowed = [element for element in listed if _passes(element, options)]
    writer = _Lines(allowed, frame, detailed=not options.simplified_format)
    limit, lines = _LONG_TEXT, writer.all(_LONG_TEXT)
    kept = allowed
    budget = float("inf") if options.token_budget is None else options.token_budget
    most = len(allowed) if options.max_elements is None else options.max_elements
    if sum(map(_tokens, lines.values())) > budget:
        limit, lines = _SHORT_TEXT, writer.all(_SHORT_TEXT)
    if len(allowed) > most or sum(map(_tokens, lines.values())) > budget:
        kept = _most_useful(lines, goal or "", budget - _NOTE_TOKENS, most)
    shortened = any(len(text) > limit for e in kept for text in (e.value or "", *(piece.text for piece in e.texts)))
    text = _numbered(kept, lines)
    if len(kept) < len(listed):
        shown = set(kept)
        text = f"{text}\n{_left_out([element for element in listed if element not in shown])}".lstrip("\n")
    return View(text, tuple(kept), complete=len(kept) == len(listed) and not shortened)


def _is_worth_a_line(element: Element) -> bool:
    return element.role != "list" or element.node.scrollable or bool(element.texts)


def _passes(element: Element, options: ViewOptions) -> bool:
    return not (
        (options.max_depth is not None and element.depth > options.max_depth)
        or (options.only_clickable and not element.actionable)
        or (options.filter_empty_text and not element.texts and not element.value)
    )


class _Lines:
    """Writes each element's line, with an id or a position only where its label leaves a doubt."""

    def __init__(self, elements: Sequence[Element], frame: Bounds, detailed: bool) -> None:
        self._elements, self._frame, self._detailed = elements, frame, detailed
        self._ids = Counter(e.id for e in elements)
        self._labels = Counter((e.role, e.label) for e in elements)
        self._looks = Counter((e.role, e.label, e.id) for e in elements)
        self._looks_in_row = Counter((e.role, e.label, e.id, e.row) for e in elements)
        # A row's cells name their columns unless an earlier row with the same columns has done so.
        tables = reversed(rows_of(element for element in elements if element.node.column))
        self._labelled_rows = set({tuple(e.node.column for e in row.elements): row.node for row in tables}.values())
        self._captions = {piece for e in elements if e.role not in TOGGLES for piece in e.texts}
        self._cut = {row.node for row in cut_rows(elements)}
        self._row_sizes = Counter[Node | None](e.row for e in elements if e.row)

    def all(self, limit: int | None) -> dict[Element, str]:
        return {element: self._line(element, limit) for element in self._elements}

    def _line(self, element: Element, limit: int | None) -> str:
        role, label, id = element.role, element.label, element.id
        parts: list[str] = [role] if role != "text" else []
        if limit and role in TOGGLES and self._captions.issuperset(element.texts):
            parts += [quoted(piece.text, _REPEATED_TEXT) for piece in element.texts]
        else:
            # A model must not take these for what a person reads.
            notes = {piece.text: "(not shown)" for piece in element.texts if not piece.is_shown}
            notes |= {p.text: "(struck)" for p in element.texts if p.node.struck and "struck" not in element.states}
            parts += [quoted(text, limit) + notes.get(text, "") for text in _said_once(element, limit)]
        if element.value:
            parts.append("=" + quoted(element.value, limit))
        twins = self._looks[role, label, id]
        is_vague = not label or (not is_name(label) and self._ids[id] == 1)
        if id and role != "list" and (is_vague or self._labels[role, label] > twins or self._detailed):
            parts.append(hashed(id[-_LONGEST_ID:]))
        if role in TOGGLES:
            parts.append("on" if "checked" in element.states else "off")
        parts += sorted(element.states - {"checked"} if role in TOGGLES else element.states)
        parts += self._stated(element, limit)
        if role == "list" and element.node.scrollable:
            parts.append("scrolls")
        if element.row in self._cut:
            parts.append("cut off")
        if self._detailed:
            parts += [quoted(element.node.kind.rpartition(".")[2]), str(list(element.bounds))]
        elif element.actionable and self._needs_position(element):
            parts.append("@" + rough_position(element.bounds, self._frame))
        return " ".join(parts)

    def _stated(self, element: Element, limit: int | None) -> Iterator[str]:
        """The details of an element that only some platforms report."""
        node = element.node
        if node.heading:
            yield "heading"
        if node.purpose in ("alert", "status"):
            yield node.purpose
        if node.options:
            shown = node.options[: _MOST_OPTIONS if limit else None]
            yield "options " + "|".join(quoted(option, limit) for option in shown) + "|…" * (shown != node.options)
        if node.column and element.row in self._labelled_rows:
            yield f"under {quoted(node.column, limit)}"
        if element.offscreen:
            yield "offscreen"

    def _needs_position(self, element: Element) -> bool:
        look = element.role, element.label, element.id
        if element.role == "button" and element.row and not (element.label or element.container):
            return self._looks[look] > 1 or not verbs_in(element.id)  # a toolbar's icon is known by its corner
        row_tells = self._row_sizes[element.row] > 1 and self._looks_in_row[*look, element.row] == 1
        return not row_tells and (self._looks[look] > 1 or not (element.label or element.id))


def _said_once(element: Element, limit: int | None) -> list[str]:
    """The element's texts without repeats, or one that its description spells out: "2" and "02 May 2031"."""
    if limit is None or len(element.texts) < 2:
        return [piece.text for piece in element.texts]
    texts: list[str] = []
    for piece, following in zip_longest(element.texts, element.texts[1:]):
        description = following.text[: limit - 1] if following and following.node is piece.node else ""
        if not (_has_phrase(description, piece.text) or (piece.text in texts and is_name(piece.text))):
            texts.append(piece.text)
    return texts


def _has_phrase(text: str, phrase: str) -> bool:
    return phrase in text and re.search(rf"(?<!\S)0?{re.escape(phrase)}(?![^\s,])", text) is not None


def _numbered(elements: Sequence[Element], lines: dict[Element, str]) -> str:
    last_within = {element.container: number for number, element in enumerate(elements, 1)}
    numbered = []
    row: Node | None = None
    for number, element in enumerate(elements, 1):
        indent = " " if row and element.row is row else ""
        extent = f" (lines {number + 1}-{last_within[element.node]})" if element.node in last_within else ""
        numbered.append(f"{indent}{number} {lines[element]}{extent}")
        row = element.row
    return "\n".join(numbered)


def _tokens(line: str) -> float:
    """Estimate the tokens of a line and its number. A tokenizer is too heavy to load for this."""
    wide = (len(line.encode(errors="replace")) - len(line)) / 2
    return 3 + (len(line) - wide) / 3.8 + wide + sum(map(str.isdigit, line)) / 2


def _most_useful(lines: dict[Element, str], goal: str, budget: float, most: int) -> list[Element]:
    relevance = _relevance(list(lines), goal)
    of_row: dict[Node | None, float] = {}
    for element, score in relevance.items():
        if element.row:
            of_row[element.row] = max(score, of_row.get(element.row, 0))
    siblings = Counter(element.container for element in lines)
    peers = Counter((element.role, element.container) for element in lines)

    def worth(element: Element) -> tuple[float, bool, bool]:
        # Fields, scrolling and the controls around a long list are the ways on from here, whatever the goal.
        is_one_of_few = not element.container or peers[element.role, element.container] <= _FEW
        is_way_on = element.role in ("field", "list", "surface") or (element.actionable and is_one_of_few)
        score = relevance[element] + of_row.get(element.row, 0) / 2 + 0.3 * is_way_on
        score -= 0.1 * element.offscreen
        return score, element.actionable, 2 * siblings[element.container] < len(lines)

    kept: set[Element] = set()
    for element in sorted(lines, key=worth, reverse=True):
        cost = _tokens(lines[element])
        if len(kept) < most and (cost <= budget or not kept):
            kept.add(element)
            budget -= cost
    return [element for element in lines if element in kept]


def _relevance(elements: Sequence[Element], goal: str) -> dict[Element, float]:
    """Score each element against the goal. A word counts for more the fewer elements have it."""
    wanted = _terms(words_of(goal))
    shared = {e: wanted & _terms([*words_of(f"{e.label} {e.value or ''}"), *id_words(e.id)]) for e in elements}
    holders = Counter(term for terms in shared.values() for term in terms)
    return {element: sum(1 / holders[term] for term in sorted(terms)) for element, terms in shared.items()}


def _terms(words: Sequence[str]) -> set[str]:
    """The words' stems, and pairs of them, which stand in for the words of Chinese."""
    stems = [word if word.isdigit() else word.removesuffix("s")[:_STEM] for word in words]
    return {*stems, *(f"{first} {second}" for first, second in pairwise(stems))}


def _left_out(elements: Sequence[Element]) -> str:
    names = dict.fromkeys(element.texts[0].text for element in elements if element.texts)
    examples = ", ".join(quoted(name, 16) for name in list(names)[:_NAMES_IN_NOTE])
    return f"({len(elements)} more left out{', such as ' + examples if examples else ''})"
