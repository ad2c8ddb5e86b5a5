"""The open project and its undo history."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.base import InputError
from engine.edits.columns import blank_project
from engine.project.journal import By
from engine.project.patches import Patch
from engine.project.project import Project
from gui.state.waiting import wait_for

Change = Callable[[Project], Project]
SLOW_FROM_CELLS = 300_000


class Step:
    def __init__(self, old: Project, new: Project) -> None:
        self.new, self.forth, self.back = new, Patch(old, new), Patch(new, old)


class _Edit(QUndoCommand):
    """The only command: it moves between snapshots, so there is no inverse edit to get wrong."""

    def __init__(self, text: str, step: Step, put: Callable[[Change], None], gesture: int) -> None:
        super().__init__(text)
        self.back, self.forth, self._put, self._gesture = step.back, step.forth, put, gesture
        self._fresh: Project | None = step.new

    def redo(self) -> None:
        fresh, self._fresh = self._fresh, None
        self._put(lambda project: fresh or self.forth.applied(project))

    def undo(self) -> None:
        self._put(self.back.applied)

    def id(self) -> int:
        return self._gesture if self.forth.keeps_table else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, _Edit)
        self.forth = other.forth
        return True


class Document(QObject):
    changed = Signal()
    opened = Signal()  # another project altogether; comes before `changed`
    refused = Signal(str)
    noted = Signal(str)  # something to tell the user that is not part of the project

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project = blank_project()
        self.path: Path | None = None
        self.digest = ""  # of the file at `path`, as it was read or last saved
        self.history = QUndoStack(self)
        self._gestures, self._pasted = 0, ""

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
        self.project, self.path, self._pasted, self.digest = project, path, pasted, digest
        self.history.clear()
        if modified:
            self.history.resetClean()
        self.opened.emit()
        self.changed.emit()

    def new_gesture(self) -> int:
        """Edits made under one gesture, such as a drag, undo together."""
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
        old = self.project
        size = (len(old.table) + 200) * len(old.table.columns) if cells is None else cells
        try:
            step = (
                wait_for("Editing", lambda _: Step(old, change(old)))
                if size > SLOW_FROM_CELLS
                else Step(old, change(old))
            )
        except InputError as error:
            self.refused.emit(str(error))
            return False
        self._push(text, step, gesture)
        return True

    def put(self, text: str, new: Project, gesture: int = -1, *, by: By = "user") -> None:
        self._push(text, Step(self.project, new), gesture)

    def _push(self, text: str, step: Step, gesture: int) -> None:
        if step.new != self.project:
            self.history.push(_Edit(text, step, self._put, gesture))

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
        self.project = replace(self.project, looks=project.looks)
        self.history.resetClean()
        self.changed.emit()

    def _put(self, change: Change) -> None:
        self.project = replace(change(self.project), looks=self.project.looks).after(self.project)
        self.changed.emit()
