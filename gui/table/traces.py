"""A spectrum's channels as one column that shows each row as a small trace."""

from typing import get_args

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter, QPen

from engine.base import Floats
from engine.project.project import Project
from engine.table.arrays import ArrayColumn
from engine.table.table import INPUT_ROLES, NO_TABLE, Role, Table

POINTS = 120
OTHER_JOBS = [role for role in get_args(Role) if role not in (*INPUT_ROLES, "ignored")]


class SpectrumCells:
    """By the place of its first channel, each spectrum whose other channels are hidden."""

    def __init__(self) -> None:
        self.shows_channels = False
        self._table = NO_TABLE
        self._spectra: dict[int, ArrayColumn] = {}
        self._drawn: dict[int, Floats] = {}
        self._shown_as: dict[int, int] = {}  # from the place of each channel to the first's

    def follow(self, project: Project, table: Table) -> None:
        """A channel that is being predicted, or has some other job, stays in view."""
        if table is not self._table:
            self._table, self._drawn = table, {}
        self._spectra, self._shown_as = {}, {}
        with_jobs = [column.id for role in OTHER_JOBS for column in project.columns_as(role)]
        for spectrum in () if self.shows_channels else table.spectra:
            if not any(own in spectrum.point_of_id for own in with_jobs):
                places = table.places_of(spectrum)
                self._spectra[places[0]] = spectrum
                self._shown_as |= dict.fromkeys(places, places[0])

    def at(self, index: int) -> ArrayColumn | None:
        return self._spectra.get(index)

    @property
    def hidden(self) -> set[int]:
        return self._shown_as.keys() - self._spectra.keys()

    def shown_as(self, index: int) -> int:
        """The column in view that stands for this one."""
        return self._shown_as.get(index, index)

    def widened(self, indices: list[int]) -> list[int]:
        """With every channel of each trace among them."""
        chosen = set(indices)
        return sorted(chosen.union(own for own, first in self._shown_as.items() if first in chosen))

    def curves(self, index: int) -> Floats:
        """(rows, points), from 0 to 1 over the column, so that rows can be compared."""
        if index not in self._drawn:
            ids = self._spectra[index].ids
            points = np.linspace(0, len(ids) - 1, min(POINTS, len(ids))).astype(int)
            values = np.column_stack([self._table.column(ids[point]).values for point in points])
            is_known = ~np.isnan(values).all(axis=1)
            low, high = 0.0, 0.0
            if is_known.any():
                low = np.quantile(np.fmin.reduce(values[is_known], axis=1), 0.02)
                high = np.quantile(np.fmax.reduce(values[is_known], axis=1), 0.98)
            self._drawn[index] = ((values - low) / (high - low or 1.0)).clip(-0.1, 1.1)
        return self._drawn[index]

    def paint(self, painter: QPainter, area: QRect, index: int, place: int, ink: QColor) -> None:
        curve = self.curves(index)[place]
        across = np.linspace(area.left() + 4, area.right() - 4, len(curve))
        up = area.bottom() - 2 - (area.height() - 5) * curve
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.strokePath(pg.arrayToQPath(across, up, connect="finite"), QPen(ink, 1.0))
