"""The open project and its undo history."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.base import InputError, Progress
from engine.edits.columns import blank_project
from engine.project.curves import possible_curves
from engine.project.history.commit import begun, commit, commit_undo, give_reason
from engine.project.journal import By
from engine.project.patches import Patch
from engine.project.project import Project
from engine.project.roles import doubtful_features
from gui.state.waiting import wait_for

Change = Callable[[Project], Project]
SLOW_FROM_CELLS = 300_000
Assumed = tuple[float | None, ...]  # the effect and the noises that a design was judged by


def _size(project: Project) -> int:
    """In cells. To handle a column at all takes as long as some hundreds of them."""
    return (len(project.table) + 200) * len(project.table.columns)


def _indexed(project: Project) -> Project:
    """The same project, once it has worked out and kept what the widgets will ask of it."""
    table = project.table
    _ = (table.place_of_id, table.without_spectra, project.features, project.results)
    possible_curves(table)
    doubtful_features(project)
    return project


class Step:
    """An edit, on record, with the ways back and forth."""

    def __init__(self, old: Project, new: Project, text: str, by: By) -> None:
        self.old, self.new = old, commit(old, new, text, by)
        self.forth, self.back = Patch(old, new), Patch(new, old)


@dataclass(frozen=True)
class _Drag:
    """A gesture under way. It is one undo step, and one entry of the journal."""

    gesture: int
    start: Project
    latest: Project


class _Edit(QUndoCommand):
    """The only command: it moves between snapshots, so there is no inverse edit to get wrong."""

    def __init__(
        self, text: str, step: Step, put: Callable[[Change], None], *, continues_drag: bool
    ) -> None:
        super().__init__(text)
        self.back, self.forth, self._put = step.back, step.forth, put
        self.continues_drag = continues_drag
        self._fresh: Project | None = step.new
        entries = len(step.old.journal)
        self.entry = entries if len(step.new.journal) > entries else None  # its index, if any

    def redo(self) -> None:
        fresh, self._fresh = self._fresh, None
        self._put(
            lambda now: fresh or commit_undo(now, self.forth.applied(now), self.entry, is_redo=True)
        )

    def undo(self) -> None:
        self._put(lambda now: commit_undo(now, self.back.applied(now), self.entry))

    def id(self) -> int:
        return 0  # so that Qt asks `mergeWith`

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, _Edit)
        if other.continues_drag:
            self.forth, self.entry = other.forth, other.entry
        return other.continues_drag


class Document(QObject):
    changed = Signal()
    opened = Signal()  # another project altogether; comes before `changed`
    refused = Signal(str)
    received = Signal()  # rows or results were appended from a file
    noted = Signal(str)  # something to tell the user that is not part of the project

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project = blank_project()
        self.path: Path | None = None
        self.digest = ""  # of the file at `path`, as it was read or last saved
        self.assumed: Assumed = ()  # for the next design of this project; it is not saved
        self.history = QUndoStack(self)
        self._gestures, self._pasted = 0, ""
        self._drag: _Drag | None = None

    @property
    def name(self) -> str:
        return self.path.name if self.path else self.project.source.name

    @property
    def origin(self) -> Path | str | None:
        """The file, or the pasted text, that the table can be read from again."""
        return Path(path) if (path := self.project.source.path) else self._pasted or None

    @property
    def is_modified(self) -> bool:
        return not self.history.isClean()

    def open(
        self,
        project: Project,
        path: Path | None = None,
        *,
        modified: bool = False,
        pasted: str = "",
        digest: str = "",
    ) -> None:
        if _size(project) >= SLOW_FROM_CELLS:
            self.project = wait_for("Opening", lambda _: _indexed(begun(project)))
        else:
            self.project = begun(project)
        self.path, self._pasted, self.digest = path, pasted, digest
        self._drag, self.assumed = None, ()
        self.history.clear()
        if modified:
            self.history.resetClean()
        self.opened.emit()
        self.changed.emit()

    def new_gesture(self) -> int:
        """Edits made under one gesture, such as a drag, undo together and are one entry."""
        self._gestures += 1
        return self._gestures

    def edit(
        self,
        text: str,
        change: Change,
        *,
        gesture: int = -1,
        cells: int | None = None,
        by: By = "user",
    ) -> bool:
        """One named undo step. `cells` says how much work it is, if not the whole table's worth."""
        try:
            self._push(text, change, gesture, cells, by)
        except InputError as error:
            self.refused.emit(str(error))
            return False
        return True

    def choose_target(self, change: Change) -> None:
        """The other columns' roles are guessed anew, which is slow even for a small table."""
        self.edit("Choose the target", change, cells=SLOW_FROM_CELLS)

    def put(self, text: str, new: Project, gesture: int = -1, *, by: By = "user") -> None:
        cells = 0 if new.table is self.project.table else None
        self._push(text, lambda _: new, gesture, cells, by)

    def _push(self, text: str, change: Change, gesture: int, cells: int | None, by: By) -> None:
        old = self.project

        def indexed_step(_progress: Progress) -> Step:
            step = Step(old, change(old), text, by)
            _indexed(step.new)
            return step

        if (_size(old) if cells is None else cells) >= SLOW_FROM_CELLS:
            step = wait_for("Editing", indexed_step)
        else:
            step = Step(old, change(old), text, by)
        if step.new == old:
            return
        drag = self._drag_continued(gesture) if step.forth.keeps_table else None
        start = drag.start if drag else self.project  # a look may have been recorded meanwhile
        if start is not old:
            step = Step(start, replace(step.new, looks=start.looks), text, by)
        self.history.push(_Edit(text, step, self._put, continues_drag=drag is not None))
        is_drag = gesture != -1 and step.forth.keeps_table
        self._drag = _Drag(gesture, start, self.project) if is_drag else None

    def _drag_continued(self, gesture: int) -> _Drag | None:
        """Nothing may have come between, not even a save: an entry on disk is never changed."""
        drag = self._drag
        if drag and drag.gesture == gesture and drag.latest is self.project and self.is_modified:
            return drag
        return None

    def decide(self, text: str, **decisions: Any) -> bool:
        """Change fields of the project other than its table."""
        return self.edit(text, lambda project: replace(project, **decisions), cells=0)

    def respond(self, text: str, **decisions: Any) -> bool:
        """Change fields of the target's response."""
        return self.edit(text, lambda project: project.with_response(**decisions), cells=0)

    def set_options(self, text: str, gesture: int = -1, **options: Any) -> bool:
        return self.edit(text, lambda p: p.with_options(**options), gesture=gesture, cells=0)

    def record(self, project: Project) -> None:
        """Keep a look at the final test. It cannot be unseen, so it cannot be undone."""
        looked = replace(self.project, looks=project.looks)
        self._keep(commit(self.project, looked, "Run the final test"))

    def give_reason(self, entries: Iterable[int], reason: str) -> None:
        """For the journal's entries at these indices. Another reason replaces it; no undo does."""
        self._keep(give_reason(self.project, entries, reason))

    def _keep(self, project: Project) -> None:
        self.project = project
        self.history.resetClean()
        self.changed.emit()

    def _put(self, change: Change) -> None:
        new, looks = change(self.project), self.project.looks
        self.project = new if new.looks is looks else replace(new, looks=looks)
        self.changed.emit()
