"""Plain sentences into intents. Pure, and all on templates, so a variable's value never changes how they are read."""

from flowtap.phrases.conditionals import looks_conditional, looks_repeated
from flowtap.phrases.descriptions import quoted_label, rank_in
from flowtap.phrases.navigation import destination, is_navigation

__all__ = ["destination", "is_navigation", "looks_conditional", "looks_repeated", "quoted_label", "rank_in"]
