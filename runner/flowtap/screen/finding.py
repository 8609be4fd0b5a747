"""Finding a recorded element again, or else what comes closest to it."""

from collections.abc import Iterable
from dataclasses import dataclass

from flowtap.screen.fit import Fit
from flowtap.screen.naming import name_of
from flowtap.screen.target import Target
from flowtap.screen.traits import Traits
from flowtap.screen.tree import Element

_CLEAR_LEAD = 1.0
_WORTH_NAMING = 2.0
_CLOSE = 3.0
_MOST_CANDIDATES = 3


@dataclass(frozen=True)
class Candidate:
    element: Element
    close: bool  # probably the same control, changed too much to be sure
    differences: tuple[str, ...]

    def __str__(self) -> str:
        return f"{name_of(self.element)}: {', '.join(self.differences) or 'alike, but too little sets it apart'}"


def possible(traits: Traits, target: Target, among: Iterable[Element]) -> list[Fit]:
    """Those that nothing rules out, however little speaks for them."""
    fits = (Fit(traits, target, element) for element in among)
    return [fit for fit in fits if not fit.ruled_out and not fit.weigh_surroundings().ruled_out]


def find(traits: Traits, target: Target) -> Element | None:
    fits = [fit for fit in possible(traits, target, traits.elements) if fit.is_enough]
    fits.sort(key=lambda fit: -fit.identity)
    is_clear = len(fits) == 1 or (len(fits) > 1 and fits[0].identity - fits[1].identity >= _CLEAR_LEAD)
    return fits[0].element if is_clear else None


def closest(traits: Traits, target: Target) -> list[Candidate]:
    fits = [Fit(traits, target, element).weigh_surroundings() for element in traits.elements]
    best = sorted((fit for fit in fits if fit.score >= _WORTH_NAMING), key=lambda fit: -fit.score)
    return [Candidate(fit.element, _is_close(traits, fit), tuple(fit.differences)) for fit in best[:_MOST_CANDIDATES]]


def _is_close(traits: Traits, fit: Fit) -> bool:
    """Another item of the same list is no sign that the recorded one is still there."""
    return fit.score >= _CLOSE and not (fit.ruled_out and traits.is_item(fit.element))
