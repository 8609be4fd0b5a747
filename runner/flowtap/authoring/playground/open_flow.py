"""The flow that the page is editing: its file's text, the draft's steps within it, and the undo history."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from flowtap.authoring.draft import Draft
from flowtap.authoring.draft_file import AlreadyThere, save
from flowtap.authoring.draft_steps import DraftStep, flow_text, is_same, own_steps
from flowtap.authoring.flow_source import FlowSource, Item
from flowtap.errors import FlowError
from flowtap.flow.document import YamlNode, read_document
from flowtap.flow.files import FlowFiles
from flowtap.flow.model import Flow, Step, nested
from flowtap.flow.reader import FileReader
from flowtap.project import Project, load_flow
from flowtap.recording.lockfile import lock_path
from flowtap.recording.store import RecordingStore

_MOST_UNDONE = 200
_UNNAMED = "draft"
_SHARED = "that would also change steps which the file shares through a YAML anchor; use an editor for it"


@dataclass(frozen=True)
class _Saved:
    """A flow as it was last read or written."""

    path: Path
    text: str
    lock: bytes | None
    recordings: dict[DraftStep, object]


@dataclass(frozen=True)
class _Outline:
    """All of a flow but its steps."""

    source: FlowSource
    written: tuple[str, ...]  # the names of its tasks in the source
    names: dict[int, str] = field(default_factory=dict)  # those that were given since, by part
    inert: tuple[Item, ...] = ()  # items that are no step, and stay as they are
    saved: _Saved | None = None


def _blank(project: Project) -> _Outline:
    return _Outline(FlowSource(flow_text(_UNNAMED, (), project)), (_UNNAMED,))


class OpenFlow:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._outline, self._draft_path = draft, _blank(draft.project), draft.session.flow.path
        self._undo: list[tuple[_Outline, list[DraftStep], list[DraftStep]]] = []

    @property
    def path(self) -> Path | None:
        return self._outline.saved.path if self._outline.saved else None

    @property
    def task_names(self) -> dict[int, str]:
        return dict(enumerate(self._outline.written, 1)) | self._outline.names

    @property
    def text(self) -> str:
        outline = self._outline
        items = [*outline.inert, *(Item(self.part_of(each), each.number, each.text) for each in self._draft.all_steps)]
        return outline.source.edited(items, outline.names)

    @property
    def is_edited(self) -> bool:
        saved = self._outline.saved
        return self.text != saved.text if saved else bool(self._draft.steps)

    @property
    def has_new_recordings(self) -> bool:
        saved = self._outline.saved
        return bool(saved and any(saved.recordings.get(each) != each.recorded for each in self._draft.all_steps))

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    def part_of(self, each: DraftStep) -> int:
        return len(self._outline.written) if each.part is None else each.part

    def loaded(self, path: Path | None = None) -> Flow:
        """The flow as it now stands, whose own steps the draft's then are. Raises FlowError."""
        draft = self._draft
        flow, found = self._read(self.text, path or self.path or self._draft_path)
        found = [each for each in found if each.steps]
        if [self.part_of(each) for each in draft.all_steps] != [each.part for each in found]:
            raise FlowError(_SHARED)
        for each, now in zip(draft.all_steps, found, strict=True):
            if each.steps and not is_same(each.steps, now.steps):
                raise FlowError(_SHARED)
            each.steps = now.steps
        return flow

    def remember(self) -> None:
        """Let Undo come back to here."""
        self._undo = [*self._undo[-_MOST_UNDONE:], self._state()]

    def forget_if_unchanged(self) -> None:
        if self._undo[-1:] == [self._state()]:
            self._undo.pop()

    @contextmanager
    def editing(self) -> Iterator[None]:
        """An edit that can be undone, and that is undone at once if it leaves no valid flow."""
        self.remember()
        try:
            yield
            self.loaded()
        except FlowError:
            self.undo()
            raise
        self.forget_if_unchanged()

    def undo(self) -> None:
        if not self._undo:
            raise FlowError("there is nothing to undo")
        outline, self._draft.steps[:], self._draft.closing[:] = self._undo.pop()
        same_flow = outline.source is self._outline.source  # whose file stays as it was last saved
        self._outline = replace(outline, saved=self._outline.saved) if same_flow else outline

    def rename(self, part: int, name: str) -> None:
        if part not in self.task_names or not name.strip():
            raise FlowError("a task of the flow needs a name")
        self._outline = replace(self._outline, names={**self._outline.names, part: " ".join(name.split())})

    def name_if_new(self, name: str) -> None:
        if not self.path and self.task_names == {1: _UNNAMED}:
            self.rename(1, name)

    def clear(self) -> None:
        self._outline, self._draft.steps[:], self._draft.closing[:] = _blank(self._draft.project), [], []

    def open(self, path: Path) -> None:
        draft = self._draft
        files = FlowFiles(draft.project.environment, draft.project.files.custom_steps)  # sub-flows are read anew
        draft.project = replace(draft.project, files=files)
        if load_flow(path, draft.project).has_cases:  # loading says what is wrong with a file, and where
            raise FlowError(f'{path.name} has "cases", and the playground edits only flows with "tasks"')
        try:
            text = (_content(path) or b"").decode()
        except UnicodeDecodeError:
            raise FlowError(f"{path.name} is not in UTF-8; save it in that encoding first") from None
        flow, found = self._read(text, path)
        if not flow.tasks:
            raise FlowError(f"{path.name} has no task to add steps to")
        recordings = RecordingStore(flow, "replay")
        for each in found:
            each.recorded = tuple(map(recordings.variants, nested(each.steps)))
        inert = tuple(Item(self.part_of(each), each.number, each.text) for each in found if not each.steps)
        draft.steps[:] = [each for each in found if each.steps and self.part_of(each) <= len(flow.tasks)]
        draft.closing[:] = [each for each in found if each.steps and self.part_of(each) > len(flow.tasks)]
        self._outline = _Outline(FlowSource(text), tuple(task.name for task in flow.tasks), inert=inert)
        self._note_saved(path)

    def save(self, path: Path, *, overwrite: bool) -> list[str]:
        """Write the flow and its lock file, and return any warnings."""
        draft, saved = self._draft, self._outline.saved
        outdated = []
        if saved and saved.path == path:
            if not overwrite and _content(path) is not None:
                self.require_unchanged(AlreadyThere)
            overwrite = True
            if _content(lock_path(path)) != saved.lock:  # a run has recorded since
                outdated = [each for each in draft.all_steps if saved.recordings.get(each) == each.recorded]
        self.name_if_new(path.stem)
        self.loaded(path)
        notes = save(draft, self.text, path, overwrite=overwrite, outdated=outdated)
        self._note_saved(path)
        return notes

    def require_unchanged(self, error: type[FlowError] = FlowError) -> None:
        saved = self._outline.saved
        if saved and _content(saved.path) != saved.text.encode(errors="replace"):
            raise error(f"{saved.path.name} has changed on disk since it was last opened or saved here")

    def _note_saved(self, path: Path) -> None:
        recordings: dict[DraftStep, object] = {each: each.recorded for each in self._draft.all_steps}
        self._outline = replace(self._outline, saved=_Saved(path, self.text, _content(lock_path(path)), recordings))

    def _state(self) -> tuple[_Outline, list[DraftStep], list[DraftStep]]:
        return self._outline, list(self._draft.steps), list(self._draft.closing)

    def _read(self, text: str, path: Path) -> tuple[Flow, list[DraftStep]]:
        """A flow, and each item of its lists with the steps that it stands for: a scenario has several."""
        project, content = self._draft.project, text.encode(errors="replace")
        flow, document = load_flow(path, project, content=content), read_document(path, content)
        top, source = document.root.entries, FlowSource(text)
        lists = [top.get("setup"), *(task.entries.get("flow") for task in top["tasks"].items), top.get("teardown")]
        reader, own = FileReader(document, project.environment, flow.platform), iter(own_steps(flow))

        def steps_of(node: YamlNode) -> tuple[Step, ...]:
            return tuple(islice(own, len(project.files.steps(reader, YamlNode(node.at, [node])))))

        return flow, [
            DraftStep(source.item_text(part, number) or document.source(node), steps_of(node), part, number)
            for part, listed in enumerate(lists)
            for number, node in enumerate(listed.items if listed else ())
        ]


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None
