"""Recording the statements in which an assertion found its phrases, so that no other statement passes for them."""

from collections.abc import Callable

from msgspec.structs import replace

from flowtap.assertions import types as t
from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import examine
from flowtap.screen.locators.selector import Selector
from flowtap.text.values import contexts_of

_MOST = 16
Fill = Callable[[t.Assertion], t.Assertion]


def with_contexts(
    assertion: t.Assertion, observed: Observation, fill: Fill, template: Callable[[str], str]
) -> t.Assertion:
    match assertion:
        case t.AllOf() | t.AnyOf():
            return replace(assertion, of=tuple(with_contexts(part, observed, fill, template) for part in assertion.of))
        case t.Became():
            return t.Became(with_contexts(assertion.of, observed, fill, template))
        case t.Present(what=Selector(text=str())) | t.Value(match="contains", each=False):
            filled = fill(assertion)
            assert isinstance(filled, t.Present | t.Value)
            phrase = (filled.what.text if isinstance(filled, t.Present) else filled.text) or ""
            evaluation, reader = examine(filled, observed)
            typed, found = observed.setting.typed, reader.read if evaluation.truth else []
            seen = (
                c
                for m in found
                for c in contexts_of(m.text, phrase, typed) or contexts_of(m.element.label, phrase, typed)
            )
            return replace(assertion, contexts=tuple(template(each[:900]) for each in dict.fromkeys(seen))[:_MOST])
        case _:
            return assertion
