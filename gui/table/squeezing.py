"""Adjust the columns in view a little, so that the last of them keeps its whole name."""

from collections.abc import Container

from gui.table.pinning import PinningView

NARROWEST = 58  # pixels, of a column that can be read


class Squeezer:
    """It takes only room that a pill or a drawing can spare, and none from a width set by hand."""

    def __init__(self, view: PinningView) -> None:
        self._view = view
        self._widths: dict[int, tuple[int, int]] = {}  # by column: as fitted, and the least
        self._names: dict[int, int] = {}  # by column: the width that its name needs
        self._squeezed: dict[int, int] = {}  # by column: to what width

    def allow(self, column: int, least: int, of_name: int) -> None:
        """For a column that has just been fitted."""
        fitted = self._view.columnWidth(column)
        self._widths[column] = fitted, min(max(least, NARROWEST), fitted)
        self._names[column] = max(of_name, NARROWEST)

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
        if excess <= sum(slack.values()):
            self._narrow(slack, excess)
            return
        last = columns[-1]
        sliver = view.columnWidth(last) - excess
        missing = self._names.get(last, NARROWEST) - sliver
        others = {column: own for column, own in slack.items() if column != last}
        if 0 < missing <= sum(others.values()):
            self._narrow(others, missing)
        elif missing > 0 and (before := [column for column in others if column < last]):
            for place, column in enumerate(before):  # together, they push it out of view
                self._change(column, (sliver + place) // len(before))

    def _narrow(self, slack: dict[int, int], pixels: int) -> None:
        """Each gives in proportion to its slack. A pixel more would let the next column peep in."""
        rest = sum(slack.values())
        for column, own in slack.items():
            given = round(pixels * own / rest) if own else 0
            self._change(column, -given)
            pixels, rest = pixels - given, rest - own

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
