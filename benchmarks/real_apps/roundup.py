"""Roundup (MIT and Zope licences) in German: an issue tracker laid out in tables, with plain forms."""

from pathlib import Path

from benchmarks.real_apps.definition import App, bug
from benchmarks.real_apps.hosting import python_server, restore_database, rows

ACTIONS = "roundup/cgi/actions.py"
TEMPLATING = "roundup/cgi/templating.py"
QUERY = "klass.filter(matches, filterspec, sort, group)\n            if check(permission"

BUGS = (
    bug(
        "assignee_dropped",
        "create_issue",
        "A new issue is assigned to nobody.",
        ACTIONS,
        "return cl.create(**props)",
        'props.pop("assignedto", None)\n        return cl.create(**props)',
    ),
    bug(
        "priority_off_by_one",
        "create_issue",
        "A new issue gets the next lower priority.",
        ACTIONS,
        "return cl.create(**props)",
        'return cl.create(**props | {"priority": str(int(props["priority"]) + 1)})',
    ),
    bug(
        "status_not_saved",
        "resolve_issue",
        "The message confirms a change of status that was not saved.",
        ACTIONS,
        "return cl.set(nodeid, **props)",
        'cl.set(nodeid, **{k: v for k, v in props.items() if k != "status"})\n        return props',
    ),
    bug(
        "note_not_attached",
        "resolve_issue",
        "The message confirms a note that the issue does not get.",
        ACTIONS,
        "existing.append(nodeid)",
        "pass",
    ),
    bug(
        "search_text_ignored",
        "search_issues",
        "A search for a word finds every issue.",
        TEMPLATING,
        QUERY,
        QUERY.replace("matches", "None"),
    ),
    bug(
        "assignee_filter_ignored",
        "search_issues",
        "A search by assignee finds other people's issues too.",
        TEMPLATING,
        QUERY,
        QUERY.replace("filterspec", '{k: v for k, v in filterspec.items() if k != "assignedto"}'),
    ),
    bug(
        "descending_ignored",
        "sort_issues",
        "The list is always sorted in ascending order.",
        TEMPLATING,
        QUERY,
        QUERY.replace("sort", '[("+", name) for _, name in sort]'),
    ),
    bug(
        "groups_reversed",
        "sort_issues",
        "Wishes come first, and critical issues last.",
        TEMPLATING,
        QUERY,
        QUERY.replace("group", '[("-", name) for _, name in group]'),
    ),
    bug(
        "wrong_user_retired",
        "retire_user",
        "The next user is removed instead of the chosen one.",
        ACTIONS,
        ".retire(itemid)\n        self.db.commit()",
        ".retire(str(int(itemid) + 1))\n        self.db.commit()",
    ),
    bug(
        "retirement_not_committed",
        "retire_user",
        "The user leaves the list, but can still log in.",
        ACTIONS,
        ".retire(itemid)\n        self.db.commit()",
        ".retire(itemid)",
    ),
)


def read_state(data: Path) -> object:
    """Times are left out, because each change gets the present one."""
    issues = """
        SELECT i.id, _title, p._name AS priority, s._name AS status, _username AS assignee FROM _issue i
        LEFT JOIN _priority p ON p.id = _priority LEFT JOIN _status s ON s.id = _status
        LEFT JOIN _user u ON u.id = _assignedto ORDER BY 1
    """
    return {
        "issues": rows(data, issues),
        "notes": rows(data, "SELECT nodeid, _summary FROM issue_messages JOIN _msg ON id = linkid ORDER BY id"),
        "users": rows(
            data, "SELECT _username, _realname, _address, _roles FROM _user WHERE NOT __retired__ ORDER BY 1"
        ),
    }


APP = App(
    name="roundup",
    installer="pip",
    packages={"2.2.0": ("roundup==2.2.0",), "2.6.0": ("roundup==2.6.0",)},
    command=lambda code, data, port: python_server("roundup_site.py", data, port),
    bugs=BUGS,
    read_state=read_state,
    reset=restore_database,
    variables={"TRACKER_PASSWORD": "apfelstrudel"},
    held_out=True,
)
