"""A second file that a pane reads against the project: candidates, or newer rows."""

from dataclasses import replace

from engine.project.project import Source
from engine.table.table import Table
from gui.dialogs.merging import other_rows
from gui.panes.base import Pane


class OtherFile:
    def __init__(self, pane: Pane) -> None:
        self._pane = pane
        self.table: Table | None = None
        self.source = Source()

    def choose(self, title: str) -> bool:
        document = self._pane.document
        if reading := other_rows(self._pane, title, document.project.table):
            self.table, self.source = (
                reading.table,
                replace(reading.source, notes=reading.decisions),
            )
            if notes := reading.source.notes:
                document.noted.emit(f"{self.source.name}: {' '.join(notes)}")
        return reading is not None
