"""Nothing outside a platform's package depends on its class names or ids."""

from dataclasses import replace

import pytest

from flowtap import Screen
from flowtap.virtual import VirtualDevice
from support.driver import connected

PAGES = ("shop://products", "shop://account", "shop://cart", "lab://short-list")


def summary(screen):
    elements = [(e.role, e.label, e.value, e.states, e.point, bool(e.row), bool(e.container)) for e in screen.elements]
    return elements, screen.keyboard, screen.has_dialog, screen.busy, screen.view().text


@pytest.fixture(scope="module", params=PAGES)
def screen(request):
    with VirtualDevice() as virtual, connected(virtual) as device:
        assert virtual.phone.open_url(request.param)
        return device.read()


def test_a_screen_reads_the_same_under_another_platforms_class_names(screen):
    names = {}
    renamed = screen.edited(lambda node: replace(node, kind=names.setdefault(node.kind, f"k{len(names)}"), package="p"))
    assert len(screen.elements) > 2
    assert summary(renamed) == summary(screen)
    assert summary(Screen.parse(renamed.to_xml())) == summary(screen)
