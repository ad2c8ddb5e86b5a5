"""A small table whose last column is a sentence."""

from collections.abc import Sequence

from PySide6.QtCore import Qt

from engine.base.phrases import shorten_each
from gui.widgets.headings import in_two_lines
from gui.widgets.sheet import Sheet

NARROWEST_SENTENCE, WIDEST = 190, 300  # pixels
PADDING = 14


class ReasonedSheet(Sheet):
    """The sentence wraps in the room that the other columns leave, if they leave enough."""

    def __init__(self, name: str) -> None:
        super().__init__(name, selectable=True)
        self.setWordWrap(True)
        self._line = self.verticalHeader().defaultSectionSize()
        self.verticalHeader().setMinimumSectionSize(self._line)
        self.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom
        )

    def keep_room_for(self, most: int) -> None:
        """Insist on the height of its lines, up to so many, under names that may take two."""
        self.setMinimumHeight(self._height_for(min(self.rowCount(), most) * self._line))

    def _height_for(self, lines_height: int) -> int:
        names = 2 * self.fontMetrics().height() + PADDING
        return names + lines_height + self.horizontalScrollBar().sizeHint().height()

    def _fit_columns(self) -> None:
        if not self._rows:
            return
        names = shorten_each(self._rows[0], 30)
        if sum(self._natural(names)) + NARROWEST_SENTENCE > self.viewport().width():
            names = ["\n".join(in_two_lines(name)) for name in names]
        self.setHorizontalHeaderLabels(names)
        for place in range(self.columnCount()):  # the sentence may have been in any of them
            self.setColumnHidden(place, False)
        widths = self._natural(names)
        room = self.viewport().width() - sum(widths)
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width)
        self.setColumnWidth(len(widths), max(room, NARROWEST_SENTENCE))
        self.resizeRowsToContents()
        plain, wrapped = self.rowCount() * self._line, self.verticalHeader().length()
        self.setMaximumHeight(self._height_for(plain if room < NARROWEST_SENTENCE else wrapped))
        height = self.height() - self.horizontalHeader().sizeHint().height()
        if room < NARROWEST_SENTENCE or wrapped > max(plain, height):
            self.setColumnHidden(len(widths), True)
            for place, width in enumerate(widths):
                self.setColumnWidth(place, width + max(room, 0) // len(widths))
            for line in range(self.rowCount()):
                self.setRowHeight(line, self._line)

    def _natural(self, names: Sequence[str]) -> list[int]:
        """The widths that all but the last column need."""
        advance = self.fontMetrics().horizontalAdvance
        columns = zip(names[:-1], zip(*self._rows[1:], strict=True), strict=False)
        texts = ([*name.split("\n"), *cells] for name, cells in columns)
        least = self.horizontalHeader().minimumSectionSize()  # Qt makes no column narrower
        return [max(min(max(map(advance, own)) + PADDING, WIDEST), least) for own in texts]
