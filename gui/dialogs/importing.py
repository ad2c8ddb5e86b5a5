"""Override how a file is read, with a live preview of the parsed values."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from engine.base import Progress
from engine.project.project import ReadChoices
from engine.storage.reading import Reading, read_table
from engine.storage.reading.delimited import DELIMITERS
from gui.dialogs.ask import Form
from gui.state.worker import LatestWorker
from gui.theme import theme
from gui.widgets import Choice, Sheet, Text, counter

PREVIEW_ROWS, PREVIEW_COLUMNS, JUDGED_ROWS = 30, 40, 2000
ENCODINGS = {
    "UTF-8": "utf-8-sig",
    "UTF-16": "utf-16",
    "Western (Windows)": "cp1252",
    "Western (old Mac)": "mac_roman",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Japanese": "cp932",
    "Chinese": "gb18030",
    "Korean": "cp949",
}
AUTOMATIC = ("Automatic", None)


class Importing(Form):
    def __init__(self, parent: QWidget, origin: Path | str, choices: ReadChoices) -> None:
        self.preview, self._notes = Sheet("Preview"), Text(tone="muted")
        super().__init__(parent, "Import options", self.preview, self._notes)
        self._origin, self._reader = origin, LatestWorker(self)
        line = -1 if choices.header_row is None else choices.header_row
        self.header = counter("Line with the names", line, -1, 300, "Automatic")
        self.header.valueChanged.connect(self._read)
        self.pickers = {
            "sheet": Choice(
                "Sheet", [AUTOMATIC, *([(choices.sheet, choices.sheet)] if choices.sheet else [])]
            ),
            "delimiter": Choice(
                "Delimiter", [AUTOMATIC, *((name, mark) for mark, name in DELIMITERS.items())]
            ),
            "decimal": Choice(
                "Decimal mark", [AUTOMATIC, ("Point: 1,234.5", "."), ("Comma: 1.234,5", ",")]
            ),
            "day_first": Choice(
                "Dates", [AUTOMATIC, ("Day first: 31/12", True), ("Month first: 12/31", False)]
            ),
            "encoding": Choice("Encoding", [AUTOMATIC, *ENCODINGS.items()]),
        }
        self.rows.addRow("Line with the names (0 for none)", self.header)
        for name, picker in self.pickers.items():
            picker.pick(getattr(choices, name))
            picker.chosen.connect(self._read)
            self.rows.addRow(picker.accessibleName(), picker)
        self._reader.produced.connect(self._show)
        self._reader.failed.connect(self._refuse)
        self.finished.connect(self._reader.shutdown)
        self.resize(820, 600)
        self._read()

    @property
    def choices(self) -> ReadChoices:
        header = None if self.header.value() < 0 else self.header.value()
        return ReadChoices(
            header_row=header, **{name: picker.value for name, picker in self.pickers.items()}
        )

    def _read(self) -> None:
        origin, choices = self._origin, self.choices

        def job(progress: Progress) -> Iterator[Reading]:
            yield read_table(origin, choices, progress, most_rows=JUDGED_ROWS)

        self._reader.submit(job)

    def _show(self, reading: Reading) -> None:
        columns, rows = (
            reading.table.columns[:PREVIEW_COLUMNS],
            range(min(len(reading.table), PREVIEW_ROWS)),
        )
        self.preview.fill(
            [
                [c.title for c in columns],
                [c.kind for c in columns],
                *([c.text(row) for c in columns] for row in rows),
            ]
        )
        for place in range(len(columns)):
            if kind := self.preview.item(0, place):
                kind.setForeground(QColor(theme().colours.accent))
        self.pickers["sheet"].offer([AUTOMATIC, *((sheet, sheet) for sheet in reading.sheets)])
        for name in ("sheet", "delimiter", "encoding"):
            self.rows.setRowVisible(self.pickers[name], (name == "sheet") == bool(reading.sheets))
        self._notes.say("\n".join(reading.source.notes[:8]))
        self._refuse("")

    def _refuse(self, problem: str) -> None:
        self.problem.say(problem)
        self.preview.setEnabled(not problem)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(not problem)


def ask_choices(parent: QWidget, origin: Path | str, choices: ReadChoices) -> ReadChoices | None:
    form, chosen = Importing(parent, origin, choices), list[ReadChoices]()
    form.run(lambda: chosen.append(form.choices))
    return chosen[0] if chosen else None
