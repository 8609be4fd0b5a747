import pytest

from flowtap.device.android.apps import STANDARD_APPS
from flowtap.device.app_names import packages_called

INSTALLED = [
    "com.android.chrome",
    "com.android.providers.settings",
    "com.android.settings",
    "com.android.vending",
    "com.google.android.deskclock",
    "org.acme.field_notes",
    "org.acme.wine.cellar",
]


@pytest.mark.parametrize(
    ("name", "package"),
    [
        ("Settings", "com.android.settings"),
        ("the Settings app", "com.android.settings"),
        ("设置", "com.android.settings"),
        ("browser", "com.android.chrome"),
        ("Play Store", "com.android.vending"),
        ("时钟应用", "com.google.android.deskclock"),
        ("Field Notes", "org.acme.field_notes"),
        ("wine cellar", "org.acme.wine.cellar"),
    ],
)
def test_a_common_name_finds_its_package_first(name, package):
    assert packages_called(name, INSTALLED, STANDARD_APPS)[0] == [package]


@pytest.mark.parametrize("name", ["", "com", "note", "camera", "!"])
def test_a_name_that_only_resembles_a_package_finds_none(name):
    assert packages_called(name, INSTALLED, STANDARD_APPS) == []
