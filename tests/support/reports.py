"""Results for testing what reads them: built directly, or by running a suite with three seeded bugs."""

from flowtap.report.output import OutputFolder
from flowtap.results import (
    RESULTS_VERSION,
    Attempt,
    DeviceInfo,
    Failure,
    FlowResult,
    RunResult,
    StepResult,
    TaskResult,
    worst,
)
from support.flows import Bench

HOSTILE = (
    "</script><img src=//x onerror=alert(1)><!-- ]]> &amp; `a` [b](c) *d* [red]e[/red] 100%0A"
    "\n::error::injected ##[error]x \x1b[2J \x00 \x9b \r \u202e \ud800 \uffff 购物车"
)


def step(status="passed", title='tap "Cart"', *, message="it broke", blame=None, failure=None, **fields):
    if status not in ("passed", "skipped"):
        blame = blame or ("app" if status == "failed" else "device")
        failure = Failure(blame=blame, message=message, **(failure or {}))
    defaults = {
        "kind": "action",
        "file": "flows/a.yaml",
        "line": 5,
        "source": f"- aiAction: {title}",
        "planner": "rules",
    }
    return StepResult(status=status, title=title, failure=failure, **{**defaults, **fields})


def attempt(*steps, **fields):
    """Each is a step of one task, or else each is a task."""
    tasks = list(steps) if steps and isinstance(steps[0], TaskResult) else [task("test", *steps)]
    device = DeviceInfo(serial="emulator-5554", model="Virtual phone", api_level=35, locale="en-US")
    return Attempt(**{"status": worst(each.status for each in tasks), "device": device, "tasks": tasks, **fields})


def task(name, *steps, line=3):
    return TaskResult(name=name, line=line, steps=list(steps))


def flow(name, *parts, **fields):
    """`parts` are attempts, or what one attempt is made of. With none, the flow never ran."""
    attempts = list(parts) if not parts or isinstance(parts[0], Attempt) else [attempt(*parts)]
    file = f"flows/{name}.yaml"
    defaults = {"id": file, "name": name, "file": file, "rerun": f"flowtap run {file}"}
    return FlowResult(attempts=attempts, **{**defaults, **fields})


def begun(folder, flows, **fields):
    planned = [FlowResult(id=each.id, name=each.name, file=each.file) for each in flows]
    return OutputFolder(folder, RunResult(version=RESULTS_VERSION, flows=planned, **fields))


def written(folder, *flows, **fields):
    output = begun(folder, flows, **fields)
    for each in flows:
        if each.attempts:
            output.add(each)
    return output.finish()


SEEDED_BUGS = ["missing-filter-button", "error-in-place-of-cart", "disabled-sign-in"]


def seeded_suite():
    """Flow names and their steps. The filter, cart and account flows each meet one of the `SEEDED_BUGS`."""
    flows = {}
    for product in ("Aurora Headphones", "Breeze Headphones"):
        word, opening = product.split()[0].lower(), f'- aiAction: tap "{product}"\n'
        flows[f"browse-{word}"] = opening + '- aiAssert: the text "Add to cart" is visible'
        adding = '- aiAction: tap "Add to cart"\n- aiAction: tap "Cart"\n'
        flows[f"cart-{word}"] = opening + adding + '- aiAssert: the text "Increase quantity" is visible'
    for word, claim in {
        "speaker": 'the text "Filter" is visible',
        "watch": '"Filter" is shown',
        "case": '"Filter" is visible',
    }.items():
        search = f"- aiInput: the search box\n  value: {word}\n- aiKeyboardPress: Enter\n"
        flows[f"filter-{word}"] = search + f"- aiAssert: '{claim}'"
    for user in ("first", "second"):
        form = f"- aiInput: the email field\n  value: {user}@shop.example\n- aiInput: the password field\n  value: x\n"
        flows[f"account-{user}"] = "- launch: shop://account\n" + form + '- aiAssert: the "Sign in" button is enabled'
    return flows


def run_for_real(folder, name, steps, phone, **options):
    """One flow on a new virtual device. Its pictures go to `folder/out`."""
    with Bench(folder, phone=phone) as bench:
        bench.path = folder / "flows" / f"{name}.yaml"
        bench.path.parent.mkdir(exist_ok=True)
        return flow(name, bench.run(steps, keep_screenshots="all", **options))
