from datetime import date

from flowtap.virtual.phone.keys import HOME


def buy(user):
    user.tap("Add to cart", "Cart", "Checkout")
    user.fill("Full name", "Test Buyer\t1 Test Street\n")
    user.tap("Delivery date", "Next month", "Next month", "Previous month", "14 April 2027", "OK", "Place order")
    return user.phone.shop.orders[-1]


def test_buying_the_cheapest_wireless_headphones(user):
    user.fill("Search products", "headphones\n")
    user.tap("Filter", "Wireless", "Under $50", "Apply", "Sort", "Price: low to high")
    assert user.texts("name") == ["Glide Headphones", "Breeze Headphones", "Lumen Headphones"]
    order = buy(user)
    assert (order.items, order.cents, order.delivery) == ({"Glide Headphones": 1}, 3999, date(2027, 4, 14))
    assert user.value("Order number") == order.number
    user.tap("Continue shopping", "Cart")
    assert "Your cart is empty" in user.texts()


def test_order_numbers_differ_between_runs(user_of):
    assert len({buy(user_of()).number for _ in range(3)}) > 1


def test_checkout_refuses_an_empty_form_and_a_past_day(user):
    user.tap("Add to cart", "Cart", "Checkout", "Delivery date", "02 March 2027", "OK", "Place order")
    assert {"12 March 2027", "Enter your name and address"} <= set(user.texts())
    assert user.phone.shop.orders == []


def test_the_account_page_shows_back_what_was_typed(user_of):
    user = user_of("shop://account")
    user.fill("Email", "buyer@shop.example\ts3cret!\n")
    user.tap("Show password")
    assert (user.value("Email"), user.value("Password")) == ("buyer@shop.example", "s3cret!")


def test_a_data_seed_changes_prices_but_no_order_or_filter(user_of):
    names, prices = set(), set()
    for seed in range(30):
        user = user_of(data_seed=seed)
        user.tap("Filter", "Under $50", "Apply", "Sort", "Price: high to low")
        names.add(tuple(product.name for product in user.phone.shop.results))
        prices.add(tuple(user.texts("price")))
    assert (len(names), len(prices)) == (1, 30)


def test_the_web_shop_is_drawn_before_its_tree_arrives_and_shares_the_shops_state(user):
    user.phone.key(HOME)
    user.tap("Browser")
    user.fill("url_bar", "shop.example\n")
    assert user.texts() == ["shop.example"]
    early = user.phone.png()
    user.wait(1)
    assert user.phone.png() == early
    user.fill("Search products", "Headphones\n")
    user.scroll("results", dy=800)
    assert (user.phone.shop.query, user.phone.shop.scroll.offset) == ("Headphones", 780)
    assert "Filter" in user.texts()


def test_the_browser_cannot_reach_other_sites(user_of):
    user = user_of("https://elsewhere.example/")
    user.wait(1)
    assert "This site can't be reached" in user.texts()


def test_developer_options_by_search_and_by_menu(user_of):
    user = user_of(start="com.android.settings")
    user.tap("search_action_bar")
    user.fill("search_src_text", "developer options")
    user.tap("title", "USB debugging")
    assert not user.phone.settings.switches["USB debugging"]
    user.tap("OK", "Navigate up", "System", "Developer options", "Stay awake")
    assert [node.checked for node in user.nodes() if node.checkable] == [True, False, True, False, False, False]


def test_a_slider_follows_the_finger(user_of):
    user = user_of(start="com.android.settings")
    user.tap("Display")
    user.scroll("seekbar", dx=-530)
    assert user.phone.settings.levels["Brightness level"] == 100


def test_the_game_can_be_won_though_its_tree_says_nothing(user_of):
    user = user_of(start="com.example.game")
    assert not any(node.text or node.content_desc or node.clickable for node in user.nodes())
    user.tap("Play", "Coin", "Coin", "Coin", "Claim reward")
    assert user.phone.game.reward_claimed


def test_a_payment_changes_nothing_for_three_seconds(user_of):
    user = user_of("lab://slow-payment")
    before = user.texts()
    user.tap("Pay")
    user.wait(2.9)
    assert user.texts() == before
    user.wait(0.2)
    assert "Payment complete" in user.texts()


def test_a_brief_error_goes_away_and_a_toast_is_never_in_the_tree(user_of):
    user = user_of("lab://brief-error")
    clean = user.phone.png()
    user.tap("Submit", "Save draft")
    assert user.texts("error") == ["Username is required"]
    assert user.phone.toasts[-1].text == "Draft saved"
    assert "Draft saved" not in user.texts()
    user.wait(1.6)
    assert user.texts("error") == []
    assert user.phone.png() != clean
    user.wait(1)
    assert user.phone.png() == clean


def test_the_spinner_never_rests(user_of):
    user = user_of("lab://spinner")
    first = user.phone.png()
    user.wait(0.25)
    assert user.phone.busy
    assert user.phone.png() != first


def test_a_permission_is_asked_for_until_it_is_granted(user_of):
    user = user_of("lab://permission")
    user.tap("Open camera", "Don't allow", "Open camera")
    assert user.phone.active_window().package == "com.android.permissioncontroller"
    user.tap("While using the app", "Open camera")
    assert user.texts("status") == ["Camera ready"]
