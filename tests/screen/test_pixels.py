import io

import pytest
from PIL import Image, ImageDraw, ImageFont

from flowtap.errors import UnreadableScreen
from flowtap.screen import ocr
from flowtap.screen.geometry import encloses, holds
from flowtap.screen.pixels import BlockHashes, blanked, describe_spot, find_spot, is_black, marked
from support.screens import button, screen, surface


def picture(*boxes, words="", size=(1080, 2400), ground="white", kind="PNG"):
    image = Image.new("RGB", size, ground)
    draw = ImageDraw.Draw(image)
    for box in boxes:
        draw.rectangle(box, "navy")
    draw.text((size[0] // 2, size[1] // 2), words, "black", ImageFont.load_default(size[0] // 16), anchor="mm")
    data = io.BytesIO()
    image.save(data, kind)
    return data.getvalue()


def change(before, after):
    return BlockHashes.of(before).changed_region(BlockHashes.of(after))


def test_the_changed_region_is_the_blocks_that_differ():
    assert change(picture(), picture((300, 900, 500, 1000))) == (25, 37, 50, 43)
    assert encloses((37, 45, 65, 55), change(picture(words="1"), picture(words="2")))
    assert change(picture(), picture(size=(2400, 1080))) == (0, 0, 100, 100)


def test_a_cursor_the_status_bar_and_compression_are_no_change():
    still = picture(words="Play")
    assert change(still, picture((301, 900, 305, 960), words="Play")) is None
    assert change(still, picture((40, 20, 160, 70), words="Play")) is None
    assert change(still, picture(words="Play", kind="JPEG")) is None


def test_a_spot_is_found_while_its_surroundings_look_the_same():
    spot = describe_spot(picture(words="Start"), (540, 1200))
    assert find_spot(picture((0, 2000, 900, 2300), words="Start", kind="JPEG"), spot) == (540, 1200)
    assert find_spot(picture(words="Start", size=(720, 1600)), spot) == (360, 800)
    assert find_spot(picture(words="Stop"), spot) is None
    assert find_spot(picture(), spot) is None


def test_a_plain_spot_is_known_by_what_is_further_out():
    spot = describe_spot(picture(words="Start"), (540, 1500))
    assert find_spot(picture(words="Start"), spot) == (540, 1500)
    assert find_spot(picture(), spot) is None


@pytest.mark.parametrize("size", [(1080, 2400), (2400, 1080)])
def test_points_on_a_marked_image_map_back(size):
    sent = marked(picture((700, 900, 706, 906), size=size), screen(button("Go")).elements)
    image = Image.open(io.BytesIO(sent.data)).convert("L")
    below_mark = ((x, y) for x in range(250, 350) for y in range(350, 450))
    assert max(sent.size) == 1024
    assert holds((700, 900, 707, 907), sent.to_screen(min(below_mark, key=image.getpixel)))
    assert sent.to_screen((9999, -5)) == (size[0] - 1, 0)
    assert sent.data != marked(picture((700, 900, 706, 906), size=size), ()).data


def test_black_means_black_between_the_bars():
    assert is_black(picture((0, 0, 1080, 80), ground="black"))
    assert not is_black(picture((500, 900, 560, 960), ground="black"))


def test_blanking_hides_what_was_there():
    box = (200, 1100, 900, 1300)
    assert blanked(picture(words="secret"), [box]) == blanked(picture(words="other"), [box])


@pytest.mark.parametrize("data", [b"", b"not an image", picture(words="x")[:300]], ids=["empty", "text", "cut off"])
def test_a_broken_screenshot_is_unreadable(data):
    with pytest.raises(UnreadableScreen):
        BlockHashes.of(data)


@pytest.mark.skipif(not ocr.available(), reason="needs the ocr extra")
def test_text_on_a_surface_becomes_an_element():
    game = screen(surface((0, 900, 1080, 1500)))
    read = game.with_texts(ocr.read_texts(picture(words="Start game"), game.opaque))
    assert read.element_at(540, 1200).label == "Start game"
    assert ocr.read_texts(picture(), game.opaque) == []
