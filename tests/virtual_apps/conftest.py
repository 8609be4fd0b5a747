import pytest

from flowtap.virtual.phone import Phone, Touch


class User:
    """Handles a phone by what is drawn on it, on a clock that only moves when told to."""

    def __init__(self, url=None, **options):
        self.now = 0.0
        self.phone = Phone(clock=lambda: self.now, **options)
        if url:
            assert self.phone.open_url(url)

    def wait(self, seconds):
        self.now += seconds

    def at(self, label):
        return self.phone.find(label).center

    def tap(self, *labels):
        for label in labels:
            self.phone.tap(*self.at(label))

    def fill(self, label, text):
        self.tap(label)
        self.phone.type_text(text)

    def scroll(self, label, dx=0, dy=0):
        """Moves the content and slows to a stop, so that nothing flings."""
        x, y = self.at(label)
        self.phone.touch([Touch(x, y, 0), Touch(x - dx, y - dy, 0.3), Touch(x - dx - bool(dx), y - dy - bool(dy), 1)])

    def nodes(self):
        return list(self.phone.active_window().root.walk())

    def texts(self, view_id=None):
        return [n.text for n in self.nodes() if n.text and (not view_id or n.resource_id.endswith(f"/{view_id}"))]

    def value(self, label):
        texts = self.texts()
        return texts[texts.index(label) + 1]

    def dollars(self, label):
        return float(self.value(label).lstrip("$"))


@pytest.fixture
def user_of():
    return User


@pytest.fixture
def user():
    return User()
