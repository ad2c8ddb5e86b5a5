"""The commands that freeze and unfreeze models."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from engine.base.phrases import listing, shorten
from engine.edits.freezing import freeze, unfreeze
from engine.study.study import Study
from gui.dialogs import ask
from gui.state.session import Session
from gui.widgets import button, tip

FREEZE = "Keep this model as it is, so that it predicts the same whatever rows are added"
UNFREEZE = "Frozen since {}, so its settings are locked. Let it learn from the whole table again"
NEXT = "Frozen. Drop new samples on the window to predict them, and their lab values later."


class Freezer:
    """Each action is enabled only while it would do something."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent, self._session, self._document = parent, session, session.document
        self.button: QPushButton = button("Freeze", self._toggle)
        self.this, self.every, self.none = self.actions = [
            QAction(text, parent)
            for text in ("&Freeze this model", "Freeze &every result", "U&nfreeze every result")
        ]
        self.this.triggered.connect(self._toggle)
        self.every.triggered.connect(lambda: self._freeze(session.every_current))
        self.none.triggered.connect(
            lambda: self._unfreeze([frozen.column for frozen in self._document.project.frozen])
        )
        session.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        session, project = self._session, self._document.project
        frozen = project.frozen_model
        self.button.setText("Unfreeze" if frozen else "Freeze")
        self.button.setAccessibleName(self.button.text())
        self.button.setToolTip(tip(UNFREEZE.format(frozen.when) if frozen else FREEZE))
        self.this.setText("Un&freeze this model…" if frozen else "&Freeze this model")
        for way in (self.button, self.this):
            way.setEnabled(frozen is not None or session.is_current)
        has_live = any(study.project.frozen_model is None for study in session.every_current)
        self.every.setEnabled(has_live and not session.is_fitting)
        self.none.setEnabled(bool(project.frozen))
        for of_several in (self.every, self.none):
            of_several.setVisible(len(project.modelled) > 1)

    def _toggle(self) -> None:
        if frozen := self._document.project.frozen_model:
            self._unfreeze([frozen.column])
        elif study := self._session.current:
            self._freeze([study])

    def _freeze(self, studies: Sequence[Study]) -> None:
        if self._document.edit("Freeze the model", partial(freeze, studies=studies)):
            self._document.noted.emit(NEXT)

    def _unfreeze(self, column_ids: Sequence[int]) -> None:
        table = self._document.project.table
        names = listing([shorten(table.column(own).name) for own in column_ids])
        question = (
            f"Unfreeze {names}? The model is then fitted to the table as it is now, so its "
            "predictions change, and its control chart ends. To keep the frozen one too, save a "
            "copy of the project first."
        )
        if ask.choose(self._parent, question, ["Unfreeze", "Cancel"]) == "Unfreeze":
            self._document.edit("Unfreeze", partial(unfreeze, column_ids=column_ids), cells=0)
