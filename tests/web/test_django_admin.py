"""A flow on Django's real admin, recorded once and replayed with no model. Its database is the judge."""

import re

from benchmarks.real_apps.django_admin import APP

from support.flows import plan, script
from support.judges import clause, judgement

CLAIM = "the groups now include Reviewers"
STEPS = f"""
- aiAction: log in as admin with the password ${{ADMIN_PASSWORD}}
- aiTap: Groups
- aiTap: Add group
- aiInput: Name
  value: Reviewers
- aiTap: the "Save" button
- aiAssert: {CLAIM}
"""
LOSES_GROUPS = "CREATE TRIGGER lose AFTER INSERT ON auth_group BEGIN DELETE FROM auth_group WHERE id = NEW.id; END"


def listed(request):
    line = re.findall(r'(\d+) button "Reviewers"', request)[-1]
    return judgement(request, "true", clause(CLAIM, "present", f"#{line}"))


def test_a_replay_is_green_only_when_the_group_is_stored(cli, admin):
    url, database = admin
    cli.write("flowtap.yaml", "limits: {checkMs: 300}")
    cli.write("group.yaml", STEPS, head=f"web: {{url: '{url}'}}")
    log_in = plan(("type", "Username", "admin"), ("type", "Password", "${ADMIN_PASSWORD}"), ("tap", "Log in"))
    cli.model(script(log_in, listed))

    def run(mode):
        database.execute("DELETE FROM auth_group WHERE name = 'Reviewers'")
        ran = cli(f"run group.yaml --mode {mode}", env=dict(APP.variables))
        return ran.code, database.execute("SELECT count(*) FROM auth_group WHERE name = 'Reviewers'").fetchone()[0]

    assert run("auto") == (0, 1)
    assert run("replay") == (0, 1)
    database.execute(LOSES_GROUPS)  # the page still says that it was added, and links to it
    assert run("replay") == (1, 0)
