"""What a recording stores of a query: where its answer is, never the answer."""

import msgspec

from flowtap.screen.target import Place


class Extractor(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    screen: Place
