"""Running whole flows on the iOS and HarmonyOS stand-ins, beneath the command line."""

from contextlib import closing

from flowtap.device.connection import Address, Connection
from support.flows import Bench, flow_text
from support.hdc import FakeHdc
from support.wda import FakeWda


class PhoneBench(Bench):
    """A `Bench` whose `fake` is a FakeWda or a FakeHdc."""

    def __init__(self, folder, platform, **options):
        super().__init__(folder, **options)
        self.platform = platform

    def restart(self, **options):
        self._running.close()
        is_ios = self.platform == "ios"
        self.fake = self._running.enter_context(FakeWda(**options) if is_ios else FakeHdc(self.folder, **options))
        self.phone, settings = self.fake.phone, self.fake.settings()
        self._section = f"ios: {{wdaPort: {self.fake.port}}}" if is_ios else f"harmony: {{hdcPath: {self.fake.path}}}"
        connection = Connection(Address.of(settings).resolved(settings, self.stop), self.stop)
        self._connection = self._running.enter_context(closing(connection))
        return self

    def run(self, text=None, **given):
        return super().run(text and flow_text(text).replace("android:", self._section, 1), **given)
