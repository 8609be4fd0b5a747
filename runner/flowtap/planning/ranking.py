"""Items that a step chooses by their place in a list. Their names are data, so a recording keeps the place."""

from flowtap.actions import Ranked
from flowtap.phrases import rank_in
from flowtap.screen import Screen
from flowtap.screen.rows import holds_items
from flowtap.screen.target import Target
from flowtap.screen.tree import Element


def ranked(goal: str, target: Target, screen: Screen) -> Ranked | None:
    """Where the goal gives a place and no name, and the target that was chosen stands in just that place."""
    rank, element = rank_in(goal), screen.find(target)
    if rank is None or element is None or element.container is None:
        return None
    if any(name.casefold() in goal.casefold() for name in target.row or target.texts):
        return None
    peers = _peers(Ranked(rank, element.role, element.id), screen)
    is_shared = sum(peer.label == element.label for peer in peers) > 1
    aim = Ranked(rank, element.role, element.id, element.label if is_shared else "")
    is_item = holds_items(element.container) or (element.row is not None and len(peers) > 1)
    return aim if is_item and at_rank(aim, screen) is element else None


def at_rank(aim: Ranked, screen: Screen) -> Element | None:
    peers = [peer for peer in _peers(aim, screen) if aim.label in ("", peer.label)]
    in_one_list = len({peer.container for peer in peers}) == 1
    return peers[aim.rank - 1] if in_one_list and 0 < aim.rank <= len(peers) else None


def _peers(aim: Ranked, screen: Screen) -> list[Element]:
    return [each for each in screen.elements if each.container and (each.role, each.id) == (aim.role, aim.id)]
