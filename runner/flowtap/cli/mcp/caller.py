"""The calling agent as flowtap's model. Work runs on a thread, and stops at each question until the caller answers."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from flowtap.errors import FlowError, ModelError
from flowtap.llm import Prompt
from flowtap.llm.prompts import Image, compact_json
from flowtap.llm.replies import Reply, Schema
from flowtap.stop import Stop

_PATIENCE_S = 45  # many clients give up on a call after a minute


@dataclass(frozen=True)
class Told:
    """What a tool returns."""

    text: str
    images: tuple[Image, ...] = ()


@dataclass(frozen=True)
class _Question:
    told: Told
    answer: Future[str] = field(default_factory=Future)


class Caller:
    """One piece of work at a time. To that work it is a model's endpoint."""

    name = "the calling agent"
    takes_images = enforces_schemas = True

    def __init__(self) -> None:
        self._stopping = threading.Event()
        self.stop = Stop(self._stopping)
        self._events: queue.SimpleQueue[_Question | Future[Told]] = queue.SimpleQueue()
        self._job: threading.Thread | None = None
        self._question: _Question | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def complete(self, prompt: Prompt, schema: Schema, stop: Stop) -> Reply:
        text = (
            "QUESTION. The work is paused until you call `answer` with a reply that fits the schema at the end.\n\n"
            f"{prompt.system}\n\n{prompt.user}\n\nSchema: {compact_json(schema)}"
        )
        self._events.put(question := _Question(Told(text, prompt.images)))
        stop.wait_for(question.answer)
        return Reply(question.answer.result())

    def refused(self, reply: Reply) -> ModelError:
        return ModelError(f"{self.name} refused to answer")

    def begin(self, work: Callable[[], Told]) -> Told:
        """Start the work, and return its result or its first question."""
        if self._job:
            state = "a question is waiting for `answer`" if self._question else "earlier work is still running"
            raise FlowError(f"{state}. `look` shows where it stands, and `answer` with no reply stops it")
        done: Future[Told] = Future()

        def run() -> None:
            try:
                done.set_result(work())
            except BaseException as error:
                done.set_exception(error)
            self._events.put(done)

        self._stopping.clear()
        self._job = threading.Thread(target=run, name="mcp work", daemon=True)
        self._job.start()
        return self.wait()

    def answer(self, reply: str | None) -> Told:
        """Give the waiting question its reply, or with None stop the work."""
        if not self._job or (reply is not None and not self._question):
            raise FlowError("no question is waiting")
        question, self._question = self._question, None
        if reply is None:
            self.stop.request()
        elif question:
            question.answer.set_result(reply)
        return self.wait()

    def wait(self) -> Told:
        while self._question is None:
            try:
                event = self._events.get(timeout=_PATIENCE_S)
            except queue.Empty:
                return Told("STILL RUNNING. Call `look` to wait for it, or `answer` with no reply to stop it.")
            if isinstance(event, Future):
                self._job = None
                self._stopping.clear()
                return event.result()
            self._question = None if self.stop.requested else event
        return self._question.told

    def close(self) -> None:
        self.stop.request()
        if self._job:
            self._job.join(_PATIENCE_S)
        self._stopping.clear()
