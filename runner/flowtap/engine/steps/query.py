"""aiQuery and its typed forms: by the recorded extractor, else by rules, else by a model."""

from dataclasses import replace
from functools import partial
from typing import Any

from msgspec import structs

from flowtap.assertions.from_rules import assertion_for
from flowtap.assertions.secrets import evaluate_template
from flowtap.engine.context import StepContext
from flowtap.engine.list_reader import read_list, read_on_show
from flowtap.errors import CouldNotTell, RecordingMiss
from flowtap.flow.model import Query
from flowtap.llm import ImagesRefused
from flowtap.queries import ask
from flowtap.queries.ask import asks_for_all, schema_of
from flowtap.queries.evaluate import container_of, read_redacted, require_screen
from flowtap.queries.extractor import WORDING, Extractor, QueryMiss, tables_in
from flowtap.queries.learner import Answer
from flowtap.queries.page import Page, area_to_walk
from flowtap.recording.format import QueryRecording, Unrecordable
from flowtap.recording.variants import why_not_replayed
from flowtap.results import PlannerName, Round
from flowtap.screen.rows import runs_sideways
from flowtap.screen.tree import Node
from flowtap.variables import escaped, map_texts, template_of


def run_query(step: Query, context: StepContext) -> None:
    """Set the result's data, or raise CouldNotTell. It never gives a part of the answer."""
    _QueryStep(step, context).run()


class _QueryStep:
    def __init__(self, step: Query, context: StepContext) -> None:
        self._step, self._context = structs.replace(step, images=context.variables.fill(step.images)), context
        self._demand = context.variables.fill(ask.demand_of(step))
        self._recorded = next(iter(context.recording.of(QueryRecording)), None)
        recorded = context.variables.fill(self._recorded.extractor) if self._recorded else None
        self._extractor = map_texts(recorded, str, WORDING, context.variables.secrets.redact)
        self._walked: Page | None = None

    def run(self) -> None:
        if self._extractor:
            try:
                return self._replay(self._extractor)
            except QueryMiss as miss:
                if not self._context.may_ask_model(self._step):
                    raise RecordingMiss(f"the recorded query does not fit this screen: {miss}") from None
                self._context.result.rounds.append(Round(planner="recording", outcome=str(miss)))
        elif self._by_rules():
            return None
        return self._by_model()

    def _replay(self, extractor: Extractor) -> None:
        observer, limits = self._context.observer, self._context.settings.limits
        if observer.look().busy or observer.look().pending:
            observer.loaded()  # rows under a spinner may be those of the last search
        for _ in observer.watch(limits.check_ms / 1000):
            page = Page(observer.look())
            try:
                if page.wording not in extractor.empty:
                    page = self._with_all_rows(extractor, page)
                return self._give(read_redacted(extractor, page, self._context.variables.secrets), "recording", page)
            except QueryMiss as miss:
                last = miss
                if page.listing:
                    break
        raise last

    def _with_all_rows(self, extractor: Extractor, page: Page) -> Page:
        require_screen(extractor, page)
        tables = tables_in(extractor.source)
        around = next(filter(None, (container_of(table, page) for table in tables)), None)
        if extractor.whole_list:
            return self._whole(page, around)
        return self._on_show(page, around) if around and any(table.gives != "one" for table in tables) else page

    def _by_rules(self) -> bool:
        step, context = self._step, self._context
        rule = step.returns == "boolean" and context.settings.rules and not step.images and assertion_for(step.demand)
        if not rule:
            return False
        screen = context.observer.loaded()
        if not rule.decides(screen, context.variables):
            return False
        finding = evaluate_template(rule.assertion, context.observer.observe(screen), context.variables)
        if finding.truth is not None:
            context.result.data, context.result.planner, context.result.evidence = (
                finding.truth,
                "rules",
                [finding.seen],
            )
        return finding.truth is not None

    def _by_model(self) -> None:
        self._context.require_model(self._step)
        screen = self._context.observer.loaded()
        page = self._walked or Page(screen)
        if asks_for_all(self._demand) and not page.listing:
            page = self._whole(page, None)
        elif not self._walked and schema_of(self._step).get("type") == "array":
            # Saves asking twice. A strip of tabs or chips is seldom what is meant.
            main = area_to_walk(screen, None)
            page = self._on_show(page, main.node) if main and not runs_sideways(main.node) else page
        needs_pixels = screen.is_drawn or bool(self._step.images)
        answer = self._ask(page, with_image=needs_pixels)
        source = next((e.node if e.role == "list" else e.container or e.node for e in answer.cited), None)
        widen = self._whole if answer.whole_list else self._on_show if answer.is_of_rows else None
        if widen and (wider := widen(page, source)) is not page:
            page, answer = wider, self._ask(wider, with_image=needs_pixels)
        looked = answer.how == ask.NEEDS_PIXELS
        if looked and not needs_pixels and self._sees():
            answer = self._ask(page, with_image=True)
        if (looked or (screen.opaque and not answer.data)) and not self._sees():
            raise CouldNotTell("the answer is not in the UI tree, and no screenshot may be sent to this model")
        if answer.data is None:
            raise CouldNotTell(f"the screen does not answer the query: {self._demand}")
        self._give(answer.data, "model", page)
        self._record(answer, page, by_eye=looked or bool(self._step.images))

    def _ask(self, page: Page, with_image: bool) -> Answer:
        context = self._context
        image = None
        if with_image and self._sees():
            from flowtap.screen.pixels import marked

            image = marked(context.observer.screenshot(), ()).data
        elif page.screen.blank:
            raise CouldNotTell("the screen has no text to read, and no screenshot may be sent to this model")
        background = context.variables.fill(self._step.context or "")
        try:
            answer = ask.ask(context.models, self._step, self._demand, background, page, image)
        except ImagesRefused:
            if self._step.images:
                raise
            return self._ask(page, with_image=False)
        context.result.rounds.append(Round(planner="model", view=page.view.text, outcome=f"answered ({answer.how})"))
        context.progress()
        return answer

    def _record(self, answer: Answer, page: Page, by_eye: bool) -> None:
        context, recording = self._context, self._context.recording
        if not recording.writable:
            context.result.needs_model = why_not_replayed(self._step, recording.usable)
            return
        try:
            if by_eye:
                raise QueryMiss("the answer is read from a picture")
            others = list(context.observer.earlier.values())
            # The step ends by hiding an answer with a secret name. The extractor must not describe it either.
            if self._step.name:
                context.variables.secrets.conceal_result(self._step.name, answer.data)
            answer = replace(answer, is_secret=lambda text: bool(context.variables.secrets.echoes(text)))
            extractor = ask.extractor_for(self._demand, answer, page, self._extractor, others)
        except QueryMiss as miss:
            context.result.needs_model = str(miss)
            if not self._recorded:  # which may serve again on other data
                recording.keep(Unrecordable(reason=str(miss)))
        else:
            stored = map_texts(extractor, escaped, WORDING, partial(template_of, values=recording.values))
            recording.keep(QueryRecording(extractor=stored), replacing=self._recorded)

    def _whole(self, page: Page, around: Node | None) -> Page:
        """The page with the list around this node read from end to end, if there is more of it to read."""
        list_area = area_to_walk(page.screen, around)
        if list_area and not (page.listing and page.listing.area is list_area):
            page = self._walked = Page(page.screen, read_list(self._context, page.screen, list_area))
        return page

    def _on_show(self, page: Page, around: Node | None) -> Page:
        """The page with the cut rows of the list around this node made whole, if it has any."""
        list_area = area_to_walk(page.screen, around)
        cut = [row for row in page.cut if list_area and row.container is list_area.node and row.cells]
        if list_area and cut and page is not self._walked:
            page = self._walked = Page(page.screen, on_show=read_on_show(self._context, list_area, cut))
        return page

    def _give(self, data: Any, planner: PlannerName, page: Page) -> None:
        result = self._context.result
        result.data, result.planner = data, planner
        if (cut := [row for row in page.cut if row.cells]) and isinstance(data, list):
            result.notes.append(f"rows left out because they are only partly in view: {len(cut)}")

    def _sees(self) -> bool:
        return self._step.send_screenshot and self._context.models.sees("insight")
