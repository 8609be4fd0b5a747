import json
import re

import pytest

from support.flows import plan
from support.judges import judgement

SIGN_IN = """
- launch: shop://account
- aiInput: Email
  value: ann@shop.example
- aiAction: enter ${%s} and submit
- aiTap: Show password
- aiAssert: the text "Nowhere" is visible
"""


def as_written(secret):
    spellings = {secret, json.dumps(secret)[1:-1], secret.replace("&", "&amp;").replace("<", "&lt;")}
    return re.compile("|".join(rf"(?<![\w-]){re.escape(each)}(?![\w-])" for each in spellings))


@pytest.mark.parametrize(
    ("name", "secret", "project", "head"),
    [
        ("SHOP_PASSWORD", "zq7", "", ""),
        ("SHOP_PASSWORD", "M4rk 'r\" <&>$(x)\\%s;`", "", ""),
        ("WORD", "M4rker-declared", "variables: {WORD: {secret: true}}", ""),
        ("PASSWORD", "M4rker-device", "variables: {PASSWORD: {perDevice: ['${VALUE}']}}", ""),
        ("password", "M4rker-row", "", "rows: [{password: '${VALUE}'}]"),
    ],
)
def test_a_secret_is_in_no_output_or_request_even_when_a_later_flow_sees_it(cli, name, secret, project, head):
    def model(request):
        if "verdict" in request:
            return judgement(request, "false")
        return plan(("type", "Password", f"${{{name}}}"), ("tap", ("button", "Sign in")))(request)

    cli.project(project)
    cli.write("a.yaml", SIGN_IN % name, head=f"{head}\nandroid: {{output: a.json}}")
    cli.write("b.yaml", "- aiAssert: the account looks odd")
    (device,), server = cli.attach(), cli.model(model)
    ran = cli(
        "run . --summary s.json --agent.keepScreenshots all",
        env={"VALUE" if "VALUE" in project + head else name: secret},
    )
    assert (list(ran.statuses.values()), device.phone.shop.password) == (["failed"] * 2, secret)
    assert "${" in server.requests[-1].user

    files = [file for file in cli.folder.rglob("*") if file.is_file() and file.suffix != ".webp"]
    assert {".json", ".xml", ".html"} <= {file.suffix for file in files}
    texts = {str(file): file.read_bytes().decode(errors="replace") for file in files}
    texts |= {"console": ran.output, **{f"request {n}": each.text for n, each in enumerate(server.requests)}}
    assert [place for place, text in texts.items() if as_written(secret).search(text)] == []
