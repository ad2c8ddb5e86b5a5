"""The one selection that the table, the plots and the Why panel share."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from engine.base import Floats
from engine.dataset import Dataset
from engine.explanation.bands import prepare_bands
from engine.explanation.neighbours import Explanation


@dataclass(frozen=True, eq=False)
class Focus:
    """One explained prediction, and the rows that it lights up."""

    why: Explanation
    row_id: int | None  # None for a spot that is not in the table
    row_number: int | None
    has_every_share: bool = False

    def __post_init__(self) -> None:
        _ = self.why.notes  # they need the neighbours: find both on the worker that makes this
        prepare_bands(self.why.model)

    @property
    def data(self) -> Dataset:
        return self.why.data

    @cached_property
    def influence(self) -> dict[int, float]:
        """By row id: the few real neighbours, the nearest first, or else every share by size."""
        shares, rows = self.why.influence, self.why.lit
        if self.has_every_share:
            rows = np.argsort(-np.abs(shares), kind="stable")[: np.count_nonzero(shares)]
        by_id: dict[int, float] = {}  # the points of a curve may share a row
        for row_id, own in zip(
            self.data.row_ids[rows].tolist(), shares[rows].tolist(), strict=True
        ):
            by_id[row_id] = by_id.get(row_id, 0.0) + own
        return by_id

    @cached_property
    def strongest(self) -> float:
        return max(map(abs, self.influence.values())) or 1.0


class Selection(QObject):
    """Some rows, by id, or one imagined row: a spot."""

    changed = Signal()
    focused = Signal()  # the explanation of the selection has arrived, or gone
    questioned = Signal()  # the user has asked why, so the explanation must be on show
    revealed = Signal(int)  # scroll to this row id

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.row_ids: frozenset[int] = frozenset()
        self.spot: Floats | None = None
        self.focus: Focus | None = None
        self._every_share = False
        self.holds_out = True  # a measured row is explained by a model that has not seen it
        self.hint = ""  # why there is no focus
        self.actions: list[QAction] = []  # what can be done to rows, for any view's menu

    def select(self, row_ids: Iterable[int], *, reveal: bool = True) -> None:
        chosen = list(row_ids)
        if frozenset(chosen) != self.row_ids or self.spot is not None:
            self.row_ids, self.spot = frozenset(chosen), None
            self.changed.emit()
        if chosen and reveal:
            self.revealed.emit(chosen[0])

    def point_at(self, x: Floats) -> None:
        self.row_ids, self.spot = frozenset(), x
        self.changed.emit()

    def hold_out(self, wanted: bool) -> None:
        """Where the whole model's prediction for a row is on show, Why must explain that one."""
        if wanted != self.holds_out:
            self.holds_out = wanted
            if len(self.row_ids) == 1:
                self.changed.emit()

    def show(self, focus: Focus | None, hint: str = "") -> None:
        self.focus, self.hint = focus and replace(focus, has_every_share=self._every_share), hint
        self.focused.emit()

    def show_every_share(self, wanted: bool) -> None:
        self._every_share = wanted
        self.show(self.focus, self.hint)
