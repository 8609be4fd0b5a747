"""Which cases a run takes, and in what order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from flowtap.errors import FlowError
from flowtap.suite.cases import Case, Suite

Chain = tuple[Case, ...]  # cases that run in order on one device: a group, or a single case


@dataclass(frozen=True, kw_only=True)
class Selection:
    tags: Collection[str] = ()  # any of these
    excluded_tags: Collection[str] = ()
    ids: Collection[str] | None = None
    shard: tuple[int, int] | None = None

    def wants(self, case: Case) -> bool:
        tagged = not self.tags or any(tag in self.tags for tag in case.tags)
        excluded = any(tag in self.excluded_tags for tag in case.tags)
        return tagged and not excluded and (self.ids is None or case.id in self.ids)


def select(suite: Suite, selection: Selection) -> list[Chain]:
    """A wanted member of a group brings those before it. Selecting nothing is an error."""
    if not suite.cases:
        raise FlowError("there is no flow to run; sub-flows and the project file do not count")
    chains = []
    for chain in chains_of(suite, suite.cases):
        if last := max((number for number, case in enumerate(chain, 1) if selection.wants(case)), default=0):
            chains.append(chain[:last])
    if not chains:
        raise FlowError(_why_nothing(suite.cases, selection))
    return _shard(chains, *selection.shard) if selection.shard else chains


def chains_of(suite: Suite, cases: Sequence[Case]) -> list[Chain]:
    """A group takes the place of the first of its members to be named."""
    chains: dict[object, list[Case]] = {}
    for case in cases:
        chains.setdefault(case.group or case, []).append(case)
    return [tuple(sorted(chain, key=lambda case: len(suite.group_before(case)))) for chain in chains.values()]


def _shard(chains: list[Chain], index: int, count: int) -> list[Chain]:
    """Dealt by length and id alone, so that every machine deals alike."""
    if len(chains) < index:
        raise FlowError(f"shard {index}/{count} would be empty, with {len(chains)} to share out; use fewer shards")
    loads, mine = [0] * min(count, len(chains)), set()
    for chain in sorted(chains, key=lambda chain: (-len(chain), chain[0].id)):
        lightest = loads.index(min(loads))
        loads[lightest] += len(chain)
        if lightest == index - 1:
            mine.add(chain)
    return [chain for chain in chains if chain in mine]


def _why_nothing(cases: Sequence[Case], selection: Selection) -> str:
    if selection.ids is not None and not any(case.id in selection.ids for case in cases):
        return "--last-failed selects no flow: none of these failed in the last run"
    known = ", ".join(sorted({tag for case in cases for tag in case.tags}))
    return "the tags select no flow; " + (f"those in use are {known}" if known else "no flow has a tag")
