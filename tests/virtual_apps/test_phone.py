import io
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, ImageChops

from flowtap.virtual.apps.lab.app import SCREENS
from flowtap.virtual.apps.switches import BUGS, CHANGES
from flowtap.virtual.phone import Phone
from flowtap.virtual.phone.keys import BACK, HOME, SLEEP, WAKE_UP

SHOP, LAB, LAUNCHER = "com.example.shop", "com.example.lab", "com.android.launcher3"


def test_windows_and_screenshots_are_kept_until_something_changes(user):
    windows, png = user.phone.windows(), user.phone.png()
    user.wait(60)
    assert user.phone.windows() is windows
    assert user.phone.png() is png
    user.tap("Cart")
    assert user.phone.windows() is not windows
    assert user.phone.png() != png


def test_reading_the_tree_does_not_import_pillow():
    script = "import sys; from flowtap.virtual.phone import Phone; Phone().windows(); sys.exit('PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("rotation", [0, 1])
@pytest.mark.parametrize("url", ["shop://products", "shop://account", *(f"lab://{name}" for name in SCREENS)])
def test_every_view_lies_inside_its_parent(user_of, url, rotation):
    phone = user_of(url).phone
    phone.rotation = rotation
    assert phone.active_window().root.bounds == ((0, 0, 2400, 1080) if rotation else (0, 0, 1080, 2400))
    for parent in (node for window in phone.windows() for node in window.root.walk()):
        for left, top, right, bottom in (child.bounds for child in parent.children):
            assert parent.bounds[0] <= left < right <= parent.bounds[2]
            assert parent.bounds[1] <= top < bottom <= parent.bounds[3]


def test_every_text_in_the_tree_is_painted_at_its_bounds(user):
    image = Image.open(io.BytesIO(user.phone.png())).convert("L")
    labelled = [node for node in user.nodes() if node.text and node.bounds == node.frame]
    assert len(labelled) > 20
    for node in labelled:
        darkest, lightest = image.crop(node.bounds).getextrema()
        assert lightest - darkest > 100, node.text


def test_typing_repaints_only_the_field(user_of):
    user = user_of("lab://typing")
    user.tap("message")
    before = user.phone.screenshot()
    user.phone.type_text("far too long to fit " * 10)
    left, top, right, bottom = ImageChops.difference(before, user.phone.screenshot()).getbbox()
    field = user.phone.focused_field()
    assert field.contains(left, top)
    assert field.contains(right - 1, bottom - 1)


def test_a_secure_window_is_black_but_readable(user_of):
    user = user_of("lab://secure")
    assert user.phone.screenshot().getbbox() is None
    assert "$1,250.00" in user.texts()


def test_back_closes_the_keyboard_then_the_page_then_the_app(user):
    user.tap("Account", "Email")
    assert user.phone.windows()[-1].kind == "keyboard"
    user.phone.key(BACK)
    assert (user.phone.keyboard_shown, user.phone.shop.screen) == (False, "sign-in")
    user.tap("Navigate up")
    assert user.phone.shop.screen == "products"
    user.phone.key(BACK)
    assert user.phone.foreground == LAUNCHER


def test_a_dialog_hides_its_page_from_the_tree_and_a_sheet_does_not(user):
    user.phone.shop.show_promotion()
    assert [window.kind for window in user.phone.windows()] == ["dialog", "status_bar", "navigation_bar"]
    user.phone.key(BACK)
    covered = user.at("Cart")
    user.tap("Sort")
    assert {"Sort by", "Aurora Headphones"} <= set(user.texts())
    user.phone.tap(*covered)
    assert user.phone.shop.screen == "products"
    assert "Sort by" not in user.texts()


def test_a_transition_shows_the_old_page_then_the_new_one_moving(user):
    user.phone.transition_time = 0.3
    user.tap("Cart")
    user.tap("Account")  # still on show, but no longer listening
    user.wait(0.2)
    moving = user.at("Cart")
    assert user.phone.busy
    user.wait(0.11)
    assert user.at("Cart") != moving
    assert (user.phone.busy, user.phone.shop.screen) == (False, "cart")


def test_a_cold_start_shows_a_splash_and_a_warm_one_resumes(user):
    user.phone.launch_time = 1
    user.phone.launch(LAB)
    assert user.texts() == []
    user.wait(1)
    user.tap("Typing")
    user.phone.key(HOME)
    user.tap("Lab")
    assert "Card number" in user.texts()


def test_stopping_keeps_an_apps_data_and_clearing_does_not(user):
    user.tap("Add to cart", "Cart")
    user.phone.force_stop(SHOP)
    assert (user.phone.foreground, user.phone.pid(SHOP)) == (LAUNCHER, None)
    user.phone.launch(SHOP)
    assert (user.phone.shop.screen, user.phone.shop.cart) == ("products", {"Aurora Headphones": 1})
    assert user.phone.clear_data(SHOP)
    assert (user.phone.foreground, user.phone.shop.cart) == (LAUNCHER, {})


def test_an_installed_package_can_be_launched_until_it_is_removed(user):
    user.phone.install("org.example.notes", "Notes")
    user.phone.key(HOME)
    user.tap("Notes")
    assert user.phone.component == "org.example.notes/.MainActivity"
    assert user.phone.uninstall("org.example.notes")
    assert not user.phone.launch("org.example.notes")
    assert not user.phone.open_url("notes://new")


def test_a_crash_ends_the_app_with_no_dialog(user_of):
    user = user_of("lab://failures")
    pid = user.phone.pid(LAB)
    user.tap("Crash")
    assert [incident[:3] for incident in user.phone.incidents] == [("crash", LAB, pid)]
    assert user.phone.active_window().package == LAUNCHER


@pytest.mark.parametrize(("package", "left_in"), [(SHOP, LAUNCHER), (LAUNCHER, SHOP), ("com.android.systemui", SHOP)])
def test_any_package_can_stop_responding(user, package, left_in):
    user.phone.hang(package)
    user.phone.key(BACK)
    assert user.phone.active_window().title == f"Application Not Responding: {package}"
    user.tap("aerr_close")
    assert user.phone.active_window().package == left_in


def test_a_sleeping_phone_wakes_to_its_lock_screen(user):
    user.phone.key(SLEEP)
    assert user.phone.screenshot().getbbox() is None
    user.phone.key(WAKE_UP)
    assert user.phone.active_window().package == "com.android.systemui"
    user.phone.swipe(540, 1800, 540, 600)
    assert user.phone.active_window().package == SHOP


def test_threads_lose_no_taps():
    phone = Phone()
    phone.open_url("lab://spinner")
    point = phone.find("Continue").center
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: (phone.tap(*point), phone.windows()), range(200)))
    assert len(phone.lab.pressed) == 200


@pytest.mark.parametrize("seed", range(8))
def test_random_handling_always_leaves_one_active_window(user_of, seed):
    chance = random.Random(seed)
    user = user_of(changes=chance.sample(list(CHANGES), seed), bugs=chance.sample(list(BUGS), seed))
    phone = user.phone
    phone.transition_time = phone.launch_time = phone.keyboard_delay = seed % 2 * 0.3

    def somewhere():
        touchable = [node for node in phone.active_window().root.walk_drawn() if node.widget.takes_touches]
        return chance.choice(touchable).center if touchable else (-5, 9000)

    moves = [
        *[lambda: phone.tap(*somewhere(), duration=chance.choice([0, 0, 1]))] * 12,
        lambda: phone.swipe(*somewhere(), *somewhere(), chance.choice([0, 0.3, 2])),
        lambda: phone.pointer(chance.choice(["down", "move", "up"]), *somewhere()),
        lambda: phone.key(chance.choice([BACK, chance.randrange(30, 200)]), ctrl=chance.random() < 0.2),
        lambda: phone.type_text(chance.choice(["a@b\t", "你好\n", "shop.example\n"])),
        lambda: chance.choice([phone.launch, phone.launch, phone.clear_data, phone.hang])(
            chance.choice(phone.packages)
        ),
        lambda: setattr(phone, "rotation", chance.choice([0, 0, 1])),
    ]
    for _ in range(400):
        chance.choice(moves)()
        user.wait(chance.choice([0, 0.1, 1]))
        assert sum(window.active for window in phone.windows()) == 1
