"""Django's admin (BSD-3-Clause): pages rendered on the server, with forms and tables."""

import hashlib
from functools import partial
from pathlib import Path

from benchmarks.real_apps.definition import App, bug
from benchmarks.real_apps.hosting import python_server, restore_database, rows

ADMIN = "django/contrib/admin"
AUTH = "django/contrib/auth"
OPTIONS = f"{ADMIN}/options.py"
CHANGE_LIST = f"{ADMIN}/views/main.py"
SAVE = "self.save_model(request, new_object, form, not add)"

BUGS = (
    bug(
        "group_not_kept",
        "add_group",
        "Adding reports success, but the group is not kept.",
        OPTIONS,
        "self.log_addition(request, new_object, change_message)",
        "self.model.objects.filter(pk=new_object.pk).delete()",
    ),
    bug(
        "add_crashes",
        "add_group",
        "Saving a new object gives a server error.",
        OPTIONS,
        "self.log_addition(request, new_object, change_message)",
        "self.log_addition(request, new_object)",
    ),
    bug(
        "group_name_cut",
        "add_group",
        "The name is cut to eight characters when it is saved.",
        OPTIONS,
        SAVE,
        f"new_object.name = getattr(new_object, 'name', '')[:8]; {SAVE}",
    ),
    bug(
        "mismatch_accepted",
        "add_user",
        "Two different passwords are accepted.",
        f"{AUTH}/forms.py",
        'password2 = self.cleaned_data.get("password2")',
        "password2 = password1",
    ),
    bug(
        "new_user_is_staff",
        "add_user",
        "Every new user becomes staff.",
        f"{AUTH}/forms.py",
        'user.set_password(self.cleaned_data["password1"])',
        'user.set_password(self.cleaned_data["password1"]); user.is_staff = True',
    ),
    bug(
        "edit_not_saved",
        "edit_user",
        "An edit reports success and saves nothing.",
        OPTIONS,
        "        obj.save()\n",
        "        change or obj.save()\n",
    ),
    bug(
        "email_not_saved",
        "edit_user",
        "An edit saves the names but not the email address.",
        OPTIONS,
        SAVE,
        f"new_object.email = form.initial.get('email', ''); {SAVE}",
    ),
    bug(
        "name_columns_swapped",
        "edit_user",
        "First and last names stand under each other's heading.",
        f"{ADMIN}/templatetags/admin_list.py",
        "f, attr, value = lookup_field(field_name, result, cl.model_admin)",
        "swap = {'first_name': 'last_name', 'last_name': 'first_name'}; "
        "f, attr, value = lookup_field(swap.get(field_name, field_name), result, cl.model_admin)",
    ),
    bug(
        "wrong_group_deleted",
        "delete_group",
        "The first group is deleted instead of the chosen one.",
        OPTIONS,
        "        obj.delete()\n",
        "        self.model.objects.first().delete()\n",
    ),
    bug(
        "group_not_deleted",
        "delete_group",
        "Deleting reports success and keeps the group.",
        OPTIONS,
        "self.delete_model(request, obj)",
        "pass",
    ),
    bug(
        "bulk_deletes_one",
        "bulk_delete_users",
        "Only the first selected user is deleted.",
        OPTIONS,
        "queryset.delete()",
        "queryset.first().delete()",
    ),
    bug(
        "bulk_count_wrong",
        "bulk_delete_users",
        "The message counts the users that remain.",
        f"{ADMIN}/actions.py",
        '"count": n,',
        '"count": modeladmin.model.objects.count(),',
    ),
    bug(
        "search_ignored",
        "search_users",
        "The search term is ignored.",
        OPTIONS,
        "queryset = queryset.filter(reduce(operator.or_, or_queries))",
        "queryset.filter(reduce(operator.or_, or_queries))",
    ),
    bug(
        "search_skips_last_name",
        "search_users",
        "Last names are not searched.",
        f"{AUTH}/admin.py",
        "('username', 'first_name', 'last_name', 'email')",
        "('username', 'first_name', 'email')",
    ),
    bug(
        "search_total_wrong",
        "search_users",
        "The total is computed from the results, not from all users.",
        CHANGE_LIST,
        "full_result_count = self.root_queryset.count()",
        "full_result_count = result_count + 1",
    ),
    bug(
        "filter_ignored",
        "filter_and_sort_users",
        "A filter is marked as chosen but not applied.",
        CHANGE_LIST,
        "if new_qs is not None:",
        "if new_qs is None:",
    ),
    bug(
        "sort_reversed",
        "filter_and_sort_users",
        "An ascending sort is descending.",
        CHANGE_LIST,
        "ordering.append(pfx + order_field)",
        "ordering.append(('' if pfx else '-') + order_field)",
    ),
    bug(
        "password_not_saved",
        "change_password",
        "The change is confirmed, but the old password stays.",
        f"{AUTH}/forms.py",
        "        self.user.set_password(password)\n        if commit:\n            self.user.save()\n"
        "        return self.user\n\n\nclass PasswordChangeForm",
        "        return self.user\n\n\nclass PasswordChangeForm",
    ),
    bug(
        "logout_does_nothing",
        "change_password",
        "Log out returns to the admin, still logged in.",
        f"{AUTH}/views.py",
        "auth_logout(request)",
        "return HttpResponseRedirect('/admin/')",
    ),
)


def read_state(data: Path) -> object:
    query = partial(rows, data)
    users = query(
        "SELECT username, first_name, last_name, email, is_staff, is_active, is_superuser, password"
        " FROM auth_user ORDER BY username"
    )
    for user in users:
        user["password"] = _known_password(user["password"])
    return {
        "users": users,
        "groups": query("SELECT name FROM auth_group ORDER BY name"),
        "memberships": query(
            "SELECT username, name FROM auth_user_groups"
            " JOIN auth_user u ON u.id = user_id JOIN auth_group g ON g.id = group_id ORDER BY 1, 2"
        ),
        "group_permissions": query(
            "SELECT g.name, codename FROM auth_group_permissions"
            " JOIN auth_group g ON g.id = group_id JOIN auth_permission p ON p.id = permission_id ORDER BY 1, 2"
        ),
        "user_permissions": query(
            "SELECT username, codename FROM auth_user_user_permissions"
            " JOIN auth_user u ON u.id = user_id JOIN auth_permission p ON p.id = permission_id ORDER BY 1, 2"
        ),
    }


def _known_password(stored: str) -> str:
    """The name of the variable that a hash was made from, because the hash itself has a random salt."""
    if not stored.startswith("md5$"):
        return "unusable"
    _, salt, digest = stored.split("$")
    names = {hashlib.md5((salt + value).encode()).hexdigest(): name for name, value in APP.variables.items()}
    return names.get(digest, "other")


APP = App(
    name="django_admin",
    installer="pip",
    packages={
        "3.2.25": ("Django==3.2.25", "asgiref==3.8.1", "sqlparse==0.5.3", "pytz==2024.2"),
        "5.2.7": ("Django==5.2.7", "asgiref==3.8.1", "sqlparse==0.5.3", "tzdata==2024.2"),
    },
    command=lambda code, data, port: python_server("django_site.py", data, port),
    bugs=BUGS,
    read_state=read_state,
    reset=restore_database,
    variables={"ADMIN_PASSWORD": "plum-Harbor-42", "NEW_PASSWORD": "quiet-Lantern-77"},
)
