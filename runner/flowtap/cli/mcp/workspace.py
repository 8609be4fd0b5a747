"""What the tools do: building one flow on a device, and checking and running the project's flows."""

import re
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from flowtap.authoring.draft import Draft
from flowtap.authoring.draft_file import AlreadyThere, save
from flowtap.authoring.draft_steps import DraftStep, flow_text
from flowtap.authoring.flow_files import flow_file, flows_in
from flowtap.authoring.playground.typed_text import typed_steps
from flowtap.cli.devices import open_connection
from flowtap.cli.host import Host
from flowtap.cli.mcp import texts
from flowtap.cli.mcp.caller import Caller, Told
from flowtap.cli.mcp.limits import ONLY_THE_APP, confined, own_variables, refuse_beyond_the_app
from flowtap.cli.mcp.sites import confining_secrets
from flowtap.cli.options import Choices
from flowtap.device.registry import PLATFORMS, platform_of
from flowtap.errors import FlowError, FlowtapError
from flowtap.flow.model import Flow, Step
from flowtap.flow.problems import quoted
from flowtap.flow.reader import variable_names
from flowtap.flow.schema import step_kinds
from flowtap.formatting import counted, relative
from flowtap.llm import Models
from flowtap.llm.prompts import screenshot
from flowtap.project import Project, blank_flow, load_flow, settings_for
from flowtap.results import Failure, FlowResult, StepResult
from flowtap.screen import Screen
from flowtap.session import RunContext, Session
from flowtap.settings import Mode
from flowtap.suite.cases import Suite, chains_of
from flowtap.suite.forecast import forecast
from flowtap.suite.validation import FoundFile, Validation
from flowtap.variables import placeholders

LONGEST_STEP = 20_000
_PATH = re.compile(r"/[^:]*|[^:]*\.html?")  # of a page in the folder that the project serves
_FIRST_KEY = re.compile(r"[-{\s]*([^:\n]+):")


class Workspace:
    def __init__(self, choices: Choices, caller: Caller, *, trust_hooks: bool) -> None:
        self._choices, self._caller, self._trust_hooks = choices, caller, trust_hooks
        self._draft: Draft | None = None
        self._held: ExitStack | None = None  # the draft's device
        self._is_private = False
        self._last_failure = "Nothing has failed."

    def close(self) -> None:
        held, self._held = self._held, None
        if held:
            held.close()

    def hidden(self, text: str) -> str:
        """The text without secrets, and without positions in a draft, which is no file."""
        if self._draft is None:
            return text
        session = self._draft.session
        return session.variables.secrets.redact(re.sub(rf"{re.escape(str(session.flow.path))}:\d+:\d+: ", "", text))

    def start(self, target: str) -> Told:
        target = target.strip()
        project = self._project()
        is_served = PLATFORMS[project.platform].must_open and _PATH.fullmatch(target)
        if is_page := target.startswith(("http://", "https://")) or is_served:
            project = self._project(**{"web.url": target})
        elif target and PLATFORMS[project.platform].must_open:  # an app, in a project for the web
            project = replace(project, platform=platform_of().section)
        draft = self._open(project)
        if target and not is_page:
            steps = [*([] if ":" in target else draft.parse({"terminate": target})), *draft.parse({"launch": target})]
            return self._add(draft, steps)
        return self.look(with_picture=False)

    def look(self, *, with_picture: bool) -> Told:
        draft = self._live_draft()
        view = draft.session.screen().whole_view().text
        may_send = with_picture and draft.session.settings.send_screenshots
        images = (screenshot(draft.session.driver.screenshot()),) if may_send else ()
        return Told(f"{self._steps_text(draft)}\n\n{texts.screen_text(view)}", images)

    def step(self, text: str) -> Told:
        if not 0 < len(text.strip()) <= LONGEST_STEP:
            raise FlowError(f"a step has 1 to {LONGEST_STEP:,} characters")
        draft = self._live_draft()
        key = _FIRST_KEY.match(text)
        if key and key[1] not in step_kinds() and key[1] in draft.project.files.custom_steps.functions:
            raise FlowError(f"{key[1]} is refused, since {ONLY_THE_APP}")
        text = draft.concealed(text.strip())
        self._refuse_foreign(draft, {path.partition(".")[0] for each in placeholders(text) for path in each.reads()})
        return self._add(draft, typed_steps(text, draft))

    def save(self, name: str, title: str, leave_out: Collection[int], *, overwrite: bool) -> Told:
        if (draft := self._draft) is None:
            raise FlowError("there are no steps to save")
        if not all(1 <= number <= len(draft.steps) for number in leave_out):
            raise FlowError(f"leave_out takes the numbers of steps.\n{self._steps_text(draft)}")
        path, every = flow_file(draft.project.folder, name), list(draft.steps)
        draft.steps[:] = [each for number, each in enumerate(every, 1) if number not in leave_out]
        try:
            text = flow_text(draft.concealed(title) or path.stem, draft.steps, draft.project)
            flow = load_flow(path, confined(draft.project), content=text.encode(errors="replace"))
            self._refuse(draft.project, flow)
            self._refuse_foreign(draft, variable_names(flow))  # a run would give them their values
            notes = save(draft, text, path, overwrite=overwrite)
        except AlreadyThere as error:
            raise FlowError(f"{error}. Choose another path, or set overwrite") from None
        finally:
            draft.steps[:] = every
        return Told("\n".join([f"Saved {relative(path)}:\n\n{text}", *notes, "Now call `run` to see that it replays."]))

    def validate(self, names: Sequence[str]) -> Told:
        project = self._project()
        validation, found = Validation(project, needs_values=False), self._found(project, names)
        doubts = []
        for flow in (flow for each in found for flow in validation.flows(each, to_run=False)):
            with validation.noting():
                doubts += [str(doubt) for doubt in forecast(flow, project) if doubt.need != "rules"]
        outcome = f"{counted(validation.errors, 'error')}; {counted(len(doubts), 'step')} would not replay"
        return Told(
            "\n".join([*validation.messages, *doubts, f"{', '.join(str(each.path) for each in found)}: {outcome}"])
        )

    def run(self, names: Sequence[str], mode: Mode) -> Told:
        project = self._project(mode=mode)
        suite, validation = Suite(project), Validation(project, needs_values=True)
        suite.add(validation, self._found(project, names))
        if validation.errors or not suite.cases:
            raise FlowError("\n".join(validation.messages) or "there is no flow to run")
        self._refuse(project, project.before_all, project.after_all, *map(suite.flow, suite.cases))
        if not self._is_private:
            self.close()  # a run needs the device to itself
        with self._host(suite) as host:
            flows = [
                host.run_case(case)
                for chain in chains_of(suite, suite.cases)
                for case in chain
                if not host.stop.requested
            ]
            if failed := next((each for each in [*host.failed_hooks, *flows] if each.status != "passed"), None):
                self._note_failed(failed, host.out)
        lines = [line for flow in [*flows, *host.failed_hooks] for line in texts.flow_lines(flow)]
        hint = ["`explain` tells more of the first failure."] if failed else []
        return Told(host.run.secrets().redact("\n".join([*lines, *hint])))

    def explain(self) -> Told:
        return Told(self._last_failure)

    def _project(self, **options: str) -> Project:
        """The project as its files are now."""
        return confined(self._choices.with_options({"mode": "auto", **options}).project())

    def _refuse(self, project: Project, *parts: Flow | Step | None) -> None:
        refuse_beyond_the_app(*parts, project=project, trust_hooks=self._trust_hooks)

    def _refuse_foreign(self, draft: Draft, names: Collection[str]) -> None:
        variables = draft.session.variables
        for name in (self._choices.project().environment.keys() & names) - {*variables.given, *variables.results}:
            raise FlowError(f"{name} is not this project's variable; the user can name it in .env or flowtap.yaml")

    def _found(self, project: Project, names: Sequence[str]) -> list[FoundFile]:
        paths = [flow_file(project.folder, name) for name in names or flows_in(project.folder)]
        if missing := next((path for path in paths if not path.exists()), None):
            raise FlowError(f"there is no flow {quoted(relative(missing))}")
        return [FoundFile(Path(relative(path)), named=bool(names)) for path in paths]

    def _open(self, project: Project) -> Draft:
        """Begin a draft on a fresh device, where that can be had."""
        settings, variables = settings_for(project), own_variables(project)
        project = replace(project, environment=variables)
        flow = blank_flow(project)
        self._refuse(project, flow)
        adjust = confining_secrets(self._choices.project())
        run = RunContext(project, self._caller.stop, settings=settings, referenced=variables, adjust=adjust)
        run.models = Models(run.settings, stand_in=self._caller)
        self.close()
        self._draft = None
        with ExitStack() as held:
            devices = () if platform_of([project.platform]).pool else self._choices.devices
            connection = held.enter_context(open_connection(devices, run))
            draft = Draft(held.enter_context(closing(Session(run, connection, flow))))
            if draft.opens_itself:
                draft.set_up()
            self._draft, self._held, self._is_private = draft, held.pop_all(), connection.address.private
        return draft

    def _live_draft(self) -> Draft:
        if self._draft and not self._held:
            raise FlowError("a run has used the device since the last step. `save` still works; `start` begins anew")
        return self._draft or self._open(self._project())

    def _add(self, draft: Draft, steps: Sequence[DraftStep]) -> Told:
        self._refuse(draft.project, *(step for each in steps for step in each.steps))
        draft.begin(steps[0], afresh=True)
        lines = []
        for each in steps:
            passed, screen = draft.add([each]), draft.session.last_screen
            assert each.result is not None
            lines += texts.step_lines(each.result)
            if each.result.failure:
                then = screen.whole_view().text if screen else ""
                self._last_failure = texts.explanation(each.result.failure, each.result, then)
            if each.left_no_trace:
                draft.shorten(0, draft.steps[:-1])
                lines.append("  It changed nothing, and is not part of the flow.")
            elif passed:
                lines.append(f"  It is step {len(draft.steps)} of the flow.")
            else:
                lines.append(
                    f"  It changed the app, and is step {len(draft.steps)}. Undo it and leave both out, or `start`."
                )
            if not passed:
                break
        with suppress(FlowtapError):  # the step's own result tells of a device that is gone
            view = draft.session.screen().view(None, draft.session.settings.ui_state)
            lines += ["", texts.screen_text(view.text), *([] if view.complete else ["`look` shows all of it."])]
        return Told("\n".join(lines))

    def _steps_text(self, draft: Draft) -> str:
        steps = [f"{number}. {' '.join(each.text.split())}" for number, each in enumerate(draft.steps, 1)]
        names = ", ".join(f"${{{name}}}" for name in (*draft.session.variables.given, *draft.session.variables.results))
        return "\n".join(
            [
                "The flow so far:" if steps else "The flow has no steps yet.",
                *steps,
                *([f"Variables: {names}"] if names else []),
            ]
        )

    @contextmanager
    def _host(self, suite: Suite) -> Iterator[Host]:
        """A host for the suite. Its report is thrown away, since this server writes only flows and lock files."""
        with tempfile.TemporaryDirectory(prefix="flowtap-") as out:
            host = Host(suite, self._choices, Path(out), stop=self._caller.stop)
            host.run.models = Models(host.run.settings, stand_in=self._caller)
            host.run.adjust = confining_secrets(self._choices.project())
            # An answer to a question must not reach a variable that no flow names.
            named = {name: value for name, value in suite.project.environment.items() if name in suite.referenced}
            host.run.project = replace(suite.project, environment=own_variables(suite.project) | named)
            try:
                yield host
            finally:
                host.finish()

    def _note_failed(self, flow: FlowResult, out: Path) -> None:
        attempt = flow.attempts[-1]
        step: StepResult | None = next((each for each in attempt.steps if each.failure), None)
        failure: Failure | None = step.failure if step else attempt.failure
        if failure:
            view = ""
            with suppress(OSError, FlowtapError):
                view = Screen.parse((out / failure.tree).read_bytes()).whole_view().text if failure.tree else ""
            self._last_failure = f"{flow.id}\n{texts.explanation(failure, step, view)}"
