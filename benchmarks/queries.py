"""How extractors fare on real lists.

The answer for a list is made by rule, not by a model: the texts of its two commonest ids, or without ids the first
two texts of each row. An extractor is learned from the whole list, and again from three rows to read the rest.
"""

from collections import Counter

from benchmarks.table import Row
from flowtap.errors import UnreadableScreen
from flowtap.queries.evaluate import read
from flowtap.queries.extractor import QueryMiss
from flowtap.queries.learner import Answer, learn
from flowtap.queries.page import Page
from flowtap.screen import Screen
from flowtap.screen.rows import holds_items

LEAST_ROWS = 4
LEARNED_ROWS = 3


def items_of(rows):
    ids = Counter(id for row in rows for id in dict.fromkeys(cell.node.id for cell in row.cells) if id)
    common = [id for id, count in ids.most_common(2) if count >= LEAST_ROWS]
    items = {}
    for row in rows:
        texts = [cell.text for cell in row.cells[:2]]
        if len(common) == 2:
            texts = [next((cell.text for cell in row.cells if cell.node.id == id), "") for id in common]
        if len(texts) == 2 and texts[0]:
            items[row.node] = dict(zip("ab", texts, strict=True))
    return items


def outcomes(screen):
    page = Page(screen)
    items = items_of(
        max((rows for node, rows in page.lists.items() if node and holds_items(node)), key=len, default=[])
    )
    if len(items) < LEAST_ROWS:
        return
    answer = list(items.values())
    yield "lists"
    try:
        learn("the items", Answer(answer), page, None)
        yield "learned from the whole list"
        unseen = set(list(items)[LEARNED_ROWS:])
        few = Page(screen.edited(lambda node: None if node in unseen else node))
        extractor = learn("the items", Answer(answer[:LEARNED_ROWS]), few, None)
        yield "from three rows: right" if read(extractor, page) == answer else "from three rows: WRONG"
    except QueryMiss:
        yield "refused at either stage"


def measure(corpus):
    counts = Counter()
    for path in sorted(corpus.rglob("*.xml")):
        try:
            counts.update(outcomes(Screen.parse(path.read_bytes())))
        except UnreadableScreen:
            counts["unreadable dumps"] += 1
    return [Row(outcome, str(count)) for outcome, count in counts.items()]
