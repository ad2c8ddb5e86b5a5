"""A second file that a pane reads against the project: candidates, or newer rows."""

from collections.abc import Sequence
from dataclasses import replace

from engine.project.project import Source
from engine.project.sealing import without_sealed
from engine.table.table import Column, Table
from gui.dialogs.merging import other_rows
from gui.panes.base import Pane


class OtherFile:
    def __init__(self, pane: Pane) -> None:
        self._pane = pane
        self.table: Table | None = None
        self.source = Source()

    def choose(self, title: str, hidden: Sequence[Column] = ()) -> bool:
        """The file's cells in the `hidden` columns are neither shown nor quoted."""
        document = self._pane.document
        if reading := other_rows(self._pane, title, document.project.table, hidden):
            self.table, self.source = (
                reading.table,
                replace(reading.source, notes=reading.decisions),
            )
            if notes := without_sealed(reading.source.notes, [column.name for column in hidden]):
                document.noted.emit(f"{self.source.name}: {' '.join(notes)}")
        return reading is not None
