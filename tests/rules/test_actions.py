import pytest

from flowtap.actions import (
    Described,
    DoubleTap,
    HideKeyboard,
    Launch,
    LongPress,
    PressKey,
    Scroll,
    ScrollUntil,
    Swipe,
    Tap,
    Toggle,
    TypeText,
    Wait,
)
from flowtap.planning import rules
from flowtap.text import phrases


def tap(words):
    return Tap(Described(words))


UNDERSTOOD = {
    'tap "Cart"': [tap('"Cart"')],
    "Please click on the Cart button.": [tap("the Cart button")],
    "tap 'Don't allow'": [tap("'Don't allow'")],
    "tap Save and Exit": [tap("Save and Exit")],
    "tap Sign in": [tap("Sign in")],
    'tap "Add" in the row of "Lamp"': [tap('"Add" in the row of "Lamp"')],
    'tap "A", then tap "B". Press Back': [tap('"A"'), tap('"B"'), PressKey("back")],
    'tap "OK" and nothing else': [tap('"OK"')],
    'long-press "Lamp"': [LongPress(Described('"Lamp"'))],
    'tap and hold "Lamp"': [LongPress(Described('"Lamp"'))],
    "double tap the photo": [DoubleTap(Described("the photo"))],
    "type 'a, and b' in the search box and press Enter": [
        TypeText("a, and b", Described("the search box")),
        PressKey("enter"),
    ],
    "enter ${user} into the Email field": [TypeText("${user}", Described("the Email field"))],
    "type 004217": [TypeText("004217")],
    "input lamp to the search field": [TypeText("lamp", Described("the search field"))],
    'fill in "Name" with "Ann"': [TypeText("Ann", Described('"Name"'))],
    "clear the search field": [TypeText("", Described("the search field"), "clear")],
    "press the Tab key": [PressKey("tab")],
    "press Delete": [tap("Delete")],
    "go back": [PressKey("back")],
    "go home": [PressKey("home")],
    "hide the keyboard": [HideKeyboard()],
    "turn Wi-Fi off": [Toggle(Described("the switch for Wi-Fi"), on=False)],
    'check the "Terms" checkbox': [Toggle(Described('the "Terms" checkbox'), on=True)],
    'uncheck "Terms"': [Toggle(Described('the checkbox for "Terms"'), on=False)],
    "scroll down": [Scroll("down")],
    "scroll the list up": [Scroll("up")],
    "scroll down by 800px": [Scroll("down", distance=800)],
    "scroll right 90 dp": [Scroll("right", distance=90, unit="dp")],
    "scroll to the top of the page": [Scroll("up", to_end=True)],
    'scroll up until "Lamp" is visible': [ScrollUntil("up", Described('"Lamp"'))],
    'scroll to "Lamp" and tap it': [ScrollUntil("down", Described('"Lamp"')), tap('"Lamp"')],
    'swipe left on "Lamp"': [Swipe("left", Described('"Lamp"'))],
    "open the Maps app": [Launch("Maps")],
    "launch com.example.shop": [Launch("com.example.shop")],
    "go to https://shop.example/a?b=1, then wait 1.5 seconds": [Launch("https://shop.example/a?b=1"), Wait(1500)],
    'open "https://shop.example"': [Launch("https://shop.example")],
    "open the URL ${home}": [Launch("${home}")],
    "open the cart": [tap("the link to the cart")],
    "do nothing": [],
    "点击「确定」按钮后再点击“允许”": [tap("「确定」按钮"), tap("“允许”")],
    "点击预览按钮即可，其他的不要点击": [tap("预览按钮")],
    "在搜索框中输入‘耳机’并回车": [TypeText("耳机", Described("搜索框")), PressKey("enter")],
    "在“搜索”输入框中输入“耳机”": [TypeText("耳机", Described("“搜索”输入框"))],
    "点击一次返回键": [PressKey("back")],
    "打开「蓝牙」开关": [Toggle(Described("「蓝牙」开关"), on=True)],
    "向下滑动，直到出现「关于」": [ScrollUntil("down", Described("「关于」"))],
    "滑动到底部，然后等待2秒": [Scroll("down", to_end=True), Wait(2000)],
    "向左滑动": [Swipe("left")],
    "打开地图App": [Launch("地图")],
}


@pytest.mark.parametrize(("sentence", "actions"), UNDERSTOOD.items())
def test_plain_sentences_become_actions(sentence, actions):
    assert rules.actions_for(sentence) == tuple(actions)


@pytest.mark.parametrize(
    "sentence",
    [
        "",
        "buy the cheapest pair",
        'tap "A" or "B"',
        'tap "A" twice',
        'tap the red "A" button',
        'tap "A" if it is there',
        'do not tap "A"',
        'tap "A',
        "tap it",
        "type a random name into the Name field",
        "enter city in the City field",
        "enter the details page",
        "check the total",
        'check that "A" is visible',
        "clear the cart",
        "scroll down slowly",
        "wait 5 px",
        "open the browser and go to shop.example",
        "launch the last used app",
        "continue",
        "跳过",
        "向下滑动",
        "在搜索框输入一个随机名字",
        "点击「我的」，进入个人中心",
    ],
)
def test_anything_else_is_left_to_a_model(sentence):
    assert rules.actions_for(sentence) is None


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("go to the Wi-Fi screen", "Wi-Fi"),
        ('navigate to "Order history"', "Order history"),
        ("open the cart", "cart"),
        ("进入设置页面", "设置"),
        ("回到首页", "首页"),
        ("go to the cart and pay", None),
        ("open the Maps app", None),
        ("go to shop.example", None),
        ('tap "Cart"', None),
    ],
)
def test_destination(sentence, name):
    assert phrases.destination(sentence) == name
    assert phrases.is_navigation(sentence) == (name is not None)
