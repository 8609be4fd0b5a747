"""Parsing plain sentences. It works on templates, so a variable's value never changes how one is read."""

from flowtap.text.phrases.claims import has_condition, looks_conditional, looks_repeated
from flowtap.text.phrases.descriptions import destination, is_navigation, quoted_label, rank_in

__all__ = [
    "destination",
    "has_condition",
    "is_navigation",
    "looks_conditional",
    "looks_repeated",
    "quoted_label",
    "rank_in",
]
