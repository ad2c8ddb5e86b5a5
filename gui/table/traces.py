"""A spectrum's channels, folded into one column that shows each row as a small trace."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter, QPen

from engine.base import Floats
from engine.numerics.inputs.spectrum import Spectrum
from engine.project.forms import spectra_of
from engine.project.project import Project
from engine.table.table import INPUT_ROLES, Table

POINTS = 120


class Folds:
    """By the place of its first channel, each spectrum whose other channels are hidden."""

    def __init__(self) -> None:
        self.is_open = False
        self._spectra: dict[int, Spectrum] = {}
        self._table: Table | None = None
        self._drawn: dict[int, Floats] = {}

    def follow(self, project: Project, table: Table) -> None:
        """A channel that is being predicted, or has some other job, stays in view."""
        self._table, self._drawn = table, self._drawn if table is self._table else {}
        self._spectra = {
            int(spectrum.columns[0]): spectrum
            for spectrum in (() if self.is_open else spectra_of(table))
            if {project.role_of(table.columns[place]) for place in spectrum.columns.tolist()}
            <= {*INPUT_ROLES, "ignored"}
        }

    def at(self, index: int) -> Spectrum | None:
        return self._spectra.get(index)

    @property
    def hidden(self) -> set[int]:
        return {place for own in self._spectra.values() for place in own.columns[1:].tolist()}

    def shown_as(self, index: int) -> int:
        """The column in view that stands for this one."""
        folds = self._spectra.items()
        return next((first for first, own in folds if first <= index <= own.columns[-1]), index)

    def widened(self, indices: list[int]) -> list[int]:
        """With every channel of a folded spectrum among them."""
        folded = (own.columns.tolist() for first, own in self._spectra.items() if first in indices)
        return sorted(set(indices).union(*folded))

    def curves(self, index: int) -> Floats:
        """(rows, points), from 0 to 1 over the column, so that rows can be compared."""
        if index not in self._drawn and self._table:
            places = self._spectra[index].columns
            places = places[np.linspace(0, len(places) - 1, min(POINTS, len(places))).astype(int)]
            values = np.column_stack([self._table.columns[place].values for place in places])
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
