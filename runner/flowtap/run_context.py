"""What all the sessions of one run share."""

import os
import random
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from flowtap.driver import Driver
from flowtap.engine.late_secrets import WrittenFiles
from flowtap.engine.secret_steps import redact_result
from flowtap.expressions import Sources
from flowtap.flow.model import Flow
from flowtap.flow.reader import variable_names
from flowtap.llm import Models
from flowtap.project import Project, settings_for
from flowtap.recording.store import RecordingStore
from flowtap.redaction import KnownSecrets, Secrets
from flowtap.report.files import Assets
from flowtap.report.output import OutputFolder
from flowtap.settings import Mode, Settings
from flowtap.stop import Stop
from flowtap.variables import Variables


class RunContext:
    """The project, the models and their budget, and the known secrets."""

    def __init__(
        self,
        project: Project,
        stop: Stop | None = None,
        *,
        settings: Settings | None = None,
        referenced: Collection[str] = (),
        serials: Sequence[str] = (),
        assets: Assets | None = None,
        recordings: Callable[[Flow, Mode, int, Path | None], RecordingStore] = RecordingStore,
        review: bool = False,
        adjust: Callable[[Settings], Settings] = lambda settings: settings,
    ) -> None:
        """`referenced` names the variables of all the run's flows, whose secrets an app may still be showing.

        `adjust` has the last word on each flow's settings.
        """
        self.project, self.stop, self.assets = project, stop or Stop(), assets
        self.recordings, self.review, self.adjust = recordings, review, adjust
        self.settings = adjust(settings or settings_for(project))
        self.models = Models(self.settings)
        self._referenced, self._serials = {*referenced, *project.secrecy}, serials
        self._known = KnownSecrets()
        self.seed = random.randrange(10**9) if self.settings.seed is None else self.settings.seed
        self._attempts: Counter[str] = Counter()
        self.written = WrittenFiles(self._known)

    def keep_redacted(self, output: OutputFolder) -> None:
        """Redact the folder's results as they come, and again whenever a secret is learnt."""
        secrets = self.secrets()
        output.redact = lambda flow: redact_result(flow, secrets)
        self.written.add(output.redact_again)

    def secrets(self, names: Collection[str] = ()) -> Secrets:
        secrecy, environment = self.project.secrecy, self.project.environment
        return Secrets(
            declared={name for name, secret in secrecy.items() if secret},
            public={name for name, secret in secrecy.items() if not secret},
            known={name: environment[name] for name in sorted({*self._referenced, *names}) if name in environment},
            shared=self._known,
        )

    def sources(self, flow: Flow, row: int, driver: Driver) -> Sources:
        """The clock and seed of one attempt. A retry gets new values, since a sign-up cannot use an address twice."""
        case = f"{os.path.relpath(flow.path, self.project.path.parent if self.project.path else None)} {row}"
        case += flow.case_name
        self._attempts[case] += 1
        seed = f"{self.seed} {case} {self._attempts[case]}"
        return Sources(driver.now, driver.info().locale, lambda: seed)

    def variables(self, flow: Flow, serial: str, row: int, sources: Sources | None = None) -> Variables:
        secrets = self.secrets(variable_names(flow))
        variables = Variables(self.project.environment, secrets=secrets, rows=flow.rows, sources=sources or Sources())
        per_device = variables.fill(self.project.device_values(serial, self._serials or [serial]))
        variables.given = {**variables.given, **{name: secrets.conceal(name, v) for name, v in per_device.items()}}
        inputs = own_inputs(flow, row, variables)
        variables.inputs = {name: secrets.conceal(name, value) for name, value in inputs.items()}
        return variables


def own_inputs(flow: Flow, row: int, variables: Variables) -> dict[str, Any]:
    """The row's values, and the defaults of a sub-flow that is run by itself."""
    return variables.fill({**(flow.inputs or {}), **(flow.rows[row - 1] if row else {})})
