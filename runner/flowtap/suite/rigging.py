"""Putting together all that one attempt at a flow runs with."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from typing import Any

from flowtap.engine.context import Review
from flowtap.engine.stepping import Rig
from flowtap.flow import Flow, Project, settings_for, variable_names
from flowtap.llm import Models
from flowtap.planning.sharing import SharedKnowledge
from flowtap.recording.book import Recordings
from flowtap.redaction import Secrets
from flowtap.report.assets import Assets
from flowtap.settings import Mode, Settings
from flowtap.stopping import Stop
from flowtap.suite.connections import Connection
from flowtap.variables import Variables

_ROW_SECRETS_KEPT = 32


class Rigging:
    """Made once for a run, and shared by its devices."""

    def __init__(
        self,
        project: Project,
        settings: Settings,
        stop: Stop,
        *,
        referenced: Collection[str] = (),
        serials: Sequence[str] = (),
        assets: Assets | None = None,
        recordings: Callable[[Flow, Mode, int], Recordings] = Recordings,
        review: Review | None = None,
    ) -> None:
        """`referenced` names the variables of the run's other flows, whose secrets an app may still be showing."""
        self.project, self.settings, self.stop = project, settings, stop
        self._referenced, self._serials, self._assets = {*referenced, *project.secrecy}, serials, assets
        self._recordings, self._review = recordings, review
        self._models = Models(settings)
        self._row_secrets: defaultdict[str, deque[tuple[str, str]]] = defaultdict(
            lambda: deque(maxlen=_ROW_SECRETS_KEPT)
        )

    def rig(self, flow: Flow, connection: Connection, row: int = 0) -> Rig:
        """Connects, if need be. Raises FlowError or DeviceError."""
        variables = self._variables(flow, connection.serial, row)
        settings = settings_for(self.project, flow, variables)
        recordings = self._recordings(flow, settings.mode, row)
        device = connection.device(settings.device)
        knowledge = SharedKnowledge(flow.path, self.project.path)
        return Rig(
            device, settings, variables, self._models, recordings, self.stop, self._assets, knowledge, self._review
        )

    def secrets(self, names: Collection[str] = ()) -> Secrets:
        secrecy, environment = self.project.secrecy, self.project.environment
        return Secrets(
            declared={name for name, secret in secrecy.items() if secret},
            public={name for name, secret in secrecy.items() if not secret},
            known={name: environment[name] for name in sorted({*self._referenced, *names}) if name in environment},
        )

    def _variables(self, flow: Flow, serial: str, row: int) -> Variables:
        secrets = self.secrets(variable_names(flow))
        variables = Variables(self.project.environment, secrets=secrets)
        per_device = variables.fill(self.project.device_values(serial, self._serials or [serial]))
        variables.given = {**variables.given, **{name: secrets.conceal(name, v) for name, v in per_device.items()}}
        inputs = own_inputs(flow, row, variables)
        variables.inputs = {name: secrets.conceal(name, value) for name, value in inputs.items()}
        earlier = self._row_secrets[serial]
        for name, value in earlier:
            secrets.conceal(name, value)
        earlier += [each for each in inputs.items() if secrets.is_secret(each[0]) and each not in earlier]
        return variables


def own_inputs(flow: Flow, row: int, variables: Variables) -> dict[str, Any]:
    """The row's values, and the defaults of a sub-flow that is run by itself."""
    return variables.fill({**(flow.inputs or {}), **(flow.rows[row - 1] if row else {})})
