"""A second file that a pane reads against the project: candidates, or newer rows."""

from dataclasses import replace

import numpy as np

from engine.numerics.samples import Samples
from engine.project.project import Source
from engine.study import arrays
from engine.study.study import Study
from engine.table.matching import matched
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

    def samples(self, study: Study) -> Samples:
        """Matched anew each time, since the project's columns may have changed."""
        assert self.table is not None
        table = matched(self.table, study.project.table, arrays.needed_ids(study.project))
        return arrays.samples_of(
            study.project,
            table,
            np.arange(len(table)),
            study.data.fields,
            study.data.target,
            study.data.groups,
        )
