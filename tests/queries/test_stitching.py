from hypothesis import assume, given, settings
from hypothesis import strategies as st

from flowtap.queries.page import Stitcher, area_to_walk
from support.screens import WIDTH, group, screen, scrolling, text

TOP, BOTTOM = 200, 2000


def page_at(offset, rows):
    """Like Android, it clips what the list's edges cut and leaves out what lies beyond them."""

    def clipped(top, bottom):
        return (0, max(top, TOP), WIDTH, min(bottom, BOTTOM)) if bottom > TOP and top < BOTTOM else None

    built, top = [], TOP - offset
    for name, height in rows:
        lines = [(name, clipped(top + 10, top + 60)), ("In stock", clipped(top + 70, top + height - 10))]
        if box := clipped(top, top + height):
            built.append(group(*(text(words, bounds=at) for words, at in lines if at), bounds=box, clickable=True))
        top += height
    shown = screen(scrolling(*built, bounds=(0, TOP, WIDTH, BOTTOM)))
    return shown, area_to_walk(shown, None)


@settings(max_examples=40)
@given(heights=st.lists(st.integers(120, 400), min_size=16, max_size=30), step=st.integers(300, 900))
def test_pages_join_into_each_row_once_even_where_rows_repeat(heights, step):
    rows = [(f"Item {number // 2}", height) for number, height in enumerate(heights)]
    end = sum(heights) - (BOTTOM - TOP)
    first = page_at(0, rows)
    stitcher = Stitcher(*first)
    for offset in (*range(step, end, step), end):
        # Twin rows of one height can fit in two places, and the stitcher then refuses to guess.
        assume(stitcher.add(*page_at(offset, rows)) is not None)
        # A move of a pixel or two cannot be told from rounding, and is taken for the list's end.
        assert stitcher.offset == offset or (offset == end and end - stitcher.offset <= 2)
    assert [element.label for element in stitcher.listing(first[1]).elements] == [f"{n} In stock" for n, _ in rows]


def test_rows_that_all_look_alike_cannot_be_counted():
    rows = [("Item", 200)] * 30
    assert Stitcher(*page_at(0, rows)).add(*page_at(750, rows)) is None
