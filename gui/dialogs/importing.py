"""Choose what is read from a file and how, with the file beside the table that it gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QFormLayout, QWidget

from engine.base import Progress
from engine.base.phrases import count_of, shorten_sentence
from engine.project.project import ReadChoices
from engine.storage.reading import Reading, open_layout, read_layout
from engine.storage.reading.delimited import DELIMITERS
from engine.storage.reading.layout import FileLayout, describe
from engine.table.arrays import ArrayColumn
from engine.table.regridding import whole_columns
from engine.table.table import Column, Table
from gui.dialogs.ask import Form
from gui.dialogs.raw_file import RawFile
from gui.state.worker import LatestWorker
from gui.theme import theme
from gui.widgets import Choice, Sheet, Text, across, counter, down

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
OPTIONS: dict[str, tuple[str, list[tuple[str, object]]]] = {
    "sheet": ("Sheet", []),
    "table": ("Table", []),
    "turn": ("Samples are", [("In rows, as it stands", False), ("In columns: turn it", True)]),
    "delimiter": ("Delimiter", [(name, mark) for mark, name in DELIMITERS.items()]),
    "decimal": ("Decimal mark", [("Point: 1,234.5", "."), ("Comma: 1.234,5", ",")]),
    "day_first": ("Dates", [("Day first: 31/12", True), ("Month first: 12/31", False)]),
    "encoding": ("Encoding", list(ENCODINGS.items())),
}


@dataclass(frozen=True)
class _Found:
    """Comes before the reading, so that the file is on show even if its table is refused."""

    layout: FileLayout
    tables: list[str]
    alike: int


@dataclass(frozen=True)
class _Read:
    reading: Reading  # of the first rows
    height: int  # of the whole table
    columns: list[Column | ArrayColumn]


def _preview(table: Table, whole: Column | ArrayColumn) -> list[str]:
    """Its title, its kind and its first cells."""
    rows = range(min(len(table), PREVIEW_ROWS))
    if isinstance(whole, Column):
        return [whole.title, whole.kind, *map(whole.text, rows)]
    first, second, last = (table.columns[whole.ids[point]] for point in (0, 1, -1))
    cells = (f"{first.text(row)}, {second.text(row)} … {last.text(row)}" for row in rows)
    return [whole.title, f"spectrum of {len(whole):,} channels", *cells]


class Importing(Form):
    def __init__(
        self, parent: QWidget, origin: Path | str, choices: ReadChoices, like: Table | None = None
    ) -> None:
        self.raw, self.preview = RawFile(), Sheet("The table as it will be read")
        self._size, self._notes = Text(bold=True), Text(tone="muted")
        self._options = QFormLayout()
        hint = "Click another table to read it instead. Double-click a line to take its names."
        views = down(
            across(Text("The file", bold=True, wrap=False), Text(hint, "muted", wrap=False), None),
            *(self.raw, self._size, self.preview),
            grow=[self.raw, self.preview],
        )
        side = down(self._options, self._notes, None)
        super().__init__(parent, "Import options", both := across(side, views, grow=[views]))
        both.setSpacing(16)
        self._origin, self._like, self._reader = origin, like, LatestWorker(self)
        line = -1 if choices.header_row is None else choices.header_row
        self.header = counter("Line with the names", line, -1, 9_999_999, "Automatic")
        self.header.setToolTip("0 if the table has no names")
        self.stack = QCheckBox()
        self.stack.setChecked(bool(choices.stack))
        self.pickers: dict[str, Choice] = {}
        for name, (label, items) in OPTIONS.items():
            own = getattr(choices, name)  # sheets and tables are listed once they are known
            items = items or ([] if own is None else [(str(own), own)])
            picker = self.pickers[name] = Choice(label, [AUTOMATIC, *items], width=22)
            picker.pick(own)
            self._options.addRow(label, picker)
            if name == "table":
                self._options.addRow("", self.stack)
                self._options.addRow("Names in line", self.header)
        for name, picker in self.pickers.items():
            picker.chosen.connect(lambda name=name: self._change(name))
        self.stack.clicked.connect(self._read)
        self.header.valueChanged.connect(lambda: self._change("header_row"))
        self.raw.line_picked.connect(self.header.setValue)
        self.raw.table_picked.connect(self._pick_table)
        self._reader.produced.connect(self._show)
        self._reader.failed.connect(self._refuse)
        self.finished.connect(self._reader.shutdown)
        self.resize(1080, 660)
        self._read()

    @property
    def choices(self) -> ReadChoices:
        return ReadChoices(
            header_row=None if self.header.value() < 0 else self.header.value(),
            stack=self.stack.isChecked() or None,
            **{name: picker.value for name, picker in self.pickers.items()},
        )

    def _pick_table(self, number: int) -> None:
        self.pickers["table"].pick(number)
        self._change("table")

    def _change(self, name: str) -> None:
        """A table and a line of names each say where to read, and neither outlives its sheet."""
        if name in ("sheet", "delimiter", "header_row"):
            self.pickers["table"].pick(None)
        if name in ("sheet", "table"):
            self.header.blockSignals(True)
            self.header.setValue(-1)
            self.header.blockSignals(False)
        self._read()

    def _read(self) -> None:
        origin, choices, like = self._origin, self.choices, self._like

        def job(progress: Progress) -> Iterator[_Found | _Read]:
            layout, source = open_layout(origin, choices, progress)
            tables = [f"{n}. {describe(block)}" for n, block in enumerate(layout.blocks, 1)]
            yield _Found(layout, tables, len(layout.alike))
            reading = read_layout(layout, source, progress, like, JUDGED_ROWS)
            yield _Read(reading, len(layout.cells.lines), whole_columns(reading.table.columns))

        self._reader.submit(job)

    def _show(self, result: _Found | _Read) -> None:
        if isinstance(result, _Found):
            self._show_file(result)
        else:
            self._show_table(result)

    def _show_file(self, found: _Found) -> None:
        sheets = found.layout.grid.sheets
        self.raw.show_layout(found.layout)
        self.pickers["sheet"].offer([AUTOMATIC, *((sheet, sheet) for sheet in sheets)])
        self.pickers["table"].offer([AUTOMATIC, *((t, n) for n, t in enumerate(found.tables, 1))])
        self.stack.setText(f"Stack the {found.alike} matching tables")
        self._options.setRowVisible(self.stack, found.alike > 1)
        self._options.setRowVisible(self.pickers["table"], len(found.tables) > 1)
        for name in ("sheet", "delimiter", "encoding"):
            self._options.setRowVisible(self.pickers[name], (name == "sheet") == bool(sheets))

    def _show_table(self, read: _Read) -> None:
        reading = read.reading
        columns = [_preview(reading.table, whole) for whole in read.columns[:PREVIEW_COLUMNS]]
        self.preview.fill(list(zip(*columns, strict=True)))
        for place in range(len(columns)):
            if kind := self.preview.item(0, place):
                kind.setForeground(QColor(theme().colours.accent))
        size = f"{count_of(read.height, 'row')}, {count_of(len(read.columns), 'column')}"
        self._size.say(f"As it will be read: {size}")
        self._notes.say("\n".join(shorten_sentence(note, 200) for note in reading.source.notes[:5]))
        self._refuse("")

    def _refuse(self, problem: str) -> None:
        self.problem.say(problem)
        self.preview.setEnabled(not problem)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(not problem)


def ask_choices(
    parent: QWidget, origin: Path | str, choices: ReadChoices, like: Table | None = None
) -> ReadChoices | None:
    form, chosen = Importing(parent, origin, choices, like), list[ReadChoices]()
    form.run(lambda: chosen.append(form.choices))
    return chosen[0] if chosen else None
