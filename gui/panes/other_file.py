"""A second file that a pane reads against the project: candidates, or newer rows."""

import numpy as np

from engine.numerics.samples import Samples
from engine.project import arrays
from engine.project.matching import matched
from engine.project.study import Study
from engine.project.table import Table
from engine.storage.reading import read_table
from gui.dialogs import ask
from gui.panes.base import Pane
from gui.state.waiting import wait_for


class OtherFile:
    def __init__(self, pane: Pane) -> None:
        self._pane = pane
        self.table: Table | None = None

    def choose(self, title: str) -> bool:
        like = self._pane.document.project.table
        if path := ask.file_to_read(self._pane, title):
            with ask.explaining(self._pane):
                reading = wait_for(
                    "Reading", lambda progress: read_table(path, progress=progress, like=like)
                )
                self.table = reading.table
                if reading.source.notes:
                    self._pane.document.noted.emit(f"{path.name}: {' '.join(reading.source.notes)}")
                return True
        return False

    def samples(self, study: Study) -> Samples:
        """Matched anew each time, since the project's columns may have changed."""
        assert self.table is not None
        table = matched(self.table, study.project.table, arrays.needed_names(study.project.table))
        return arrays.samples_of(table, np.arange(len(table)), study.data.fields, study.data.target)
