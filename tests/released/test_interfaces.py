"""The commands, flags and prompts that users and their scripts rely on.

After changing a prompt on purpose, delete its file in prompts/ here. The next run writes it and fails once.
"""

import json
import re
from pathlib import Path

import pytest

from support.authoring import directs
from support.flows import pick, plan, script
from support.judges import clause, judgement

HERE = Path(__file__).parent
FLAGS = json.loads((HERE / "flags.json").read_text(encoding="utf-8"))

EVERY_PROMPT = """
- aiAction: put something for music in the cart
- aiTap: the way to what I am buying
- aiAssert: the cart is what shows
- aiBoolean: whether this looks friendly
- aiAction: get rid of the advert if one gets in the way
"""


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(cli, command):
    ran = cli(f"{command} --help")
    assert ran.code == 0
    assert set(FLAGS[command]) <= set(re.findall(r"--[\w-]+", ran.output))


def test_a_model_is_sent_the_same_prompts(cli):
    cli.write("flow.yaml", EVERY_PROMPT)
    server = cli.model(
        script(
            plan(("tap", "Add to cart"), depends="data"),
            {"why": "", "cannot": "it takes taste", "program": []},
            pick("Cart"),
            lambda request: judgement(request, "true", clause("the cart is what shows", "screen", "Cart")),
            {"all": False, "how": "other", "lines": [], "keep": [], "answer": True},
            {"branches": [{"when": "a dialog is showing", "then": "go back", "again": False}], "holds": 0},
            directs(status="impossible"),
        )
    )
    ran = cli("run flow.yaml --device virtual")
    assert ran.code == 0, ran.output
    assert cli("do 'buy a lamp' --device virtual").code == 1
    names = ("plan", "program", "locate", "judge", "extract", "branches", "manage")
    sent = [f"{request.text}\n{json.dumps(request.schema)}\n" for request in server.requests]
    files = [HERE / "prompts" / f"{name}.txt" for name in names]
    stored = [file.read_text(encoding="utf-8") if file.exists() else "" for file in files]
    for file, text in zip(files, sent, strict=True):
        if not file.exists():
            file.write_text(text, encoding="utf-8")
    assert sent == stored
