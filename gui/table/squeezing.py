"""Adjust the columns in view a little, so that the last of them is not cut to a sliver."""

import math
from collections.abc import Container

from gui.table.pinning import PinningView

NARROWEST = 52  # pixels, of a column that can be read


class Squeezer:
    """It takes only the room that a role's pill asked for, and never from a width set by hand."""

    def __init__(self, view: PinningView) -> None:
        self._view = view
        self._widths: dict[int, tuple[int, int]] = {}  # by column: as fitted, and the least
        self._squeezed: dict[int, int] = {}  # by column: to what width

    def allow(self, column: int, least: int) -> None:
        """For a column that has just been fitted."""
        fitted = self._view.columnWidth(column)
        self._widths[column] = fitted, min(max(least, NARROWEST), fitted)

    def release(self) -> None:
        squeezed, self._squeezed = self._squeezed, {}
        for column, width in squeezed.items():
            if self._view.columnWidth(column) == width:
                self._view.setColumnWidth(column, self._widths[column][0])

    def squeeze(self, hidden: Container[int]) -> None:
        self.release()
        view, columns = self._view, self._in_view(hidden)
        excess = sum(map(view.columnWidth, columns)) - view.viewport().width()
        slack = {
            column: fitted - least
            for column, (fitted, least) in self._widths.items()
            if column in columns and view.columnWidth(column) == fitted
        }
        if excess <= 0:
            return
        if excess <= (total := sum(slack.values())):
            for column, own in slack.items():
                self._change(column, -math.ceil(own * excess / total))
            return
        sliver = view.columnWidth(last := columns[-1]) - excess
        if sliver < NARROWEST and (before := [column for column in slack if column < last]):
            self._change(max(before), sliver)  # which pushes it out of view

    def _change(self, column: int, pixels: int) -> None:
        self._squeezed[column] = self._view.columnWidth(column) + pixels
        self._view.setColumnWidth(column, self._squeezed[column])

    def _in_view(self, hidden: Container[int]) -> list[int]:
        """Wholly or in part, before any scrolling. The pinned ones come first."""
        view = self._view
        columns = [column for column, _, _ in view.pins()]
        room = view.viewport().width() - sum(map(view.columnWidth, columns))
        for column in range(view.horizontalHeader().count()):
            if room <= 0:
                break
            if column not in hidden and column not in columns:
                columns.append(column)
                room -= view.columnWidth(column)
        return columns
