"""Do recorded actions survive harmless changes to the apps, with no model and without touching a wrong control?"""

import re
import sys
from concurrent.futures import ThreadPoolExecutor

from benchmarks.shop_flows import NAMES, reason, run_copy
from benchmarks.table import Row
from flowtap.virtual import Phone
from flowtap.virtual.apps.switches import CHANGES


def actions_only(flow):
    return re.sub(r"(?m)^ *- ai(Assert|Query|String|Number):.*\n( *name:.*\n)?", "", flow)


def state_of(phone):
    shop = phone.shop
    orders = [(order.items, order.name, order.address, order.delivery) for order in shop.orders]
    chosen = shop.query, shop.sort, sorted(shop.filters.connections), shop.filters.under, sorted(shop.favourites)
    return repr((shop.screen, shop.cart, orders, shop.user, chosen, phone.settings.screen, phone.settings.switches))


def journey(name, changes):
    """The attempt, and each state that the apps went through."""
    phone, states = Phone(changes=changes), []

    def note(step):
        is_running = phone.shop.screen or phone.settings.screen  # an opening launch may restart its app
        if is_running and (state := state_of(phone)) not in states[-1:]:
            states.append(state)

    return run_copy(name, phone, actions_only, on_progress=note, on_step=note), states


def outcome(change, healthy):
    """Whether the actions replayed, whether an app strayed from its healthy course, and whether the checks held."""
    replayed, strayed, held = True, False, True
    for name in NAMES:
        attempt, states = journey(name, [change])
        done = attempt.status == "passed"
        replayed &= done
        strayed |= states != (healthy[name] if done else healthy[name][: len(states)])
        whole = run_copy(name, Phone(changes=[change])) if done else attempt
        held &= whole.status == "passed"
        if whole.status != "passed":
            print(f"{change}, {name}: {'check' if done else 'action'} {reason(whole)}", file=sys.stderr)
    return replayed, strayed, held


def measure(quick=False):
    healthy = {name: journey(name, [])[1] for name in NAMES}
    changes = list(CHANGES)[:: 5 if quick else 1]
    with ThreadPoolExecutor(2) as pool:
        replayed, strayed, held = map(sum, zip(*pool.map(lambda each: outcome(each, healthy), changes), strict=True))
    total = len(changes)
    return [
        Row("Harmless changes whose actions replay", f"{replayed} of {total}", "85%", replayed >= 0.85 * total),
        Row("Harmless changes with a wrong control touched", str(strayed), "0", not strayed),
        Row("Harmless changes whose checks hold as well", f"{held} of {total}"),
    ]
