"""Append, join or paste another table, or read one against ours, asking only when unsure."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Generic

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QWidget

from engine.base import InputError
from engine.edits.known_rows import key_columns, likeliest_key
from engine.edits.merging import Merged, append_rows, join_in_order, join_table
from engine.edits.pasting import Pasted
from engine.edits.run_sheet import FOREIGN, IncomingSheet
from engine.project.project import Project, ReadChoices, Source
from engine.project.row_names import name_column
from engine.project.sealing import hidden_ids
from engine.storage.files import is_file
from engine.storage.reading import NO_CHOICES, Reading, read_spectra, read_table
from engine.storage.reading.spectra import left_out
from engine.table.matching import Corrections, Matching, Pair, match
from engine.table.regridding import single_columns
from engine.table.table import INPUT_ROLES, Column, Table
from gui.dialogs import ask
from gui.dialogs.doubts import DoubtList
from gui.dialogs.importing import ask_choices
from gui.dialogs.matching import MatchingForm, Result, Work
from gui.state.document import Document
from gui.state.waiting import Stopped, wait_for
from gui.widgets import Choice, across, button

CLASHES = {
    "Keep the cells here": "keep",
    "Take the file's cells": "replace",
    "Add the file's rows as repeats": "add",
}
ANOTHER, ANYWAY = "Choose another file…", "Take it anyway"
CHOOSE_KEY = "Choose the column that names the rows, in the file and here."
OR_ORDER = "If there is none, and you know that the rows are in the same order, tick the box."


def _read(parent: QWidget, path: Path, ours: Table, choices: ReadChoices = NO_CHOICES) -> Reading:
    """A file that is refused can still be read with other options."""
    try:
        return wait_for("Reading", partial(read_table, path, choices, like=ours))
    except Stopped:
        raise
    except InputError as error:
        answers = ["Import options…", "OK"] if is_file(path) else ["OK"]
        answer = ask.choose(parent, str(error), answers)
        if answer == "OK" or not (chosen := ask_choices(parent, path, choices, ours)):
            raise Stopped from None
        return _read(parent, path, ours, chosen)


def _read_for(parent: QWidget, path: Path, project: Project) -> Reading:
    """Another project's run sheet is taken only if the user insists, and then as any other file."""
    reading = _read(parent, path, project.table)
    if not (sheet := IncomingSheet.of(reading.table)).is_foreign(project):
        return reading
    answer = ask.choose(parent, f"{path.name}: {FOREIGN}", [ANOTHER, ANYWAY, "Cancel"])
    if answer == ANYWAY:
        return replace(reading, table=sheet.table)
    if answer == ANOTHER and (other := ask.file_to_read(parent, "Open the filled sheet")):
        return _read_for(parent, other, project)
    raise Stopped


def _source(reading: Reading) -> Source:
    return replace(reading.source, notes=reading.decisions)


class _FileForm(MatchingForm[Result], Generic[Result]):
    def __init__(
        self, parent: QWidget, title: str, reading: Reading, ours: Table, *extra: QWidget
    ) -> None:
        self.reading, self.ours = reading, ours
        self.hidden: Sequence[Column] = ()  # ours, whose cells in the file may be sealed ones
        title = f"{title}: {reading.source.name}"
        super().__init__(parent, title, partial(match, reading.table, ours), extra=extra)
        options = button("Import options…", self._read_again)
        self.buttons.addButton(options, QDialogButtonBox.ButtonRole.ResetRole)

    def take(self, reading: Reading) -> None:
        self.reading, self.match = reading, partial(match, reading.table, self.ours)

    def first_cells(self, pair: Pair) -> str:
        """Any row of the file may be a sealed one, and an unmatched column may be its result."""
        if pair.ours:
            may_tell = pair.ours in self.hidden
        else:
            may_tell = any(column.is_numeric == pair.theirs.is_numeric for column in self.hidden)
        return "Hidden: rows are set aside" if may_tell else super().first_cells(pair)

    def _read_again(self) -> None:
        path, choices = Path(self.reading.source.path), self.reading.source.choices
        if chosen := ask_choices(self, path, choices, self.ours):
            with ask.explaining(self):
                self.take(_read(self, path, self.ours, chosen))
                self.update_outcome()


class OtherFileForm(_FileForm[Reading]):
    def work(self) -> Work[Reading]:
        reading = self.reading
        return lambda matching: (_in_our_terms(reading, matching), matching.notes)


def _in_our_terms(reading: Reading, matching: Matching) -> Reading:
    source = replace(reading.source, notes=(*matching.notes, *reading.source.notes))
    decisions = (*matching.notes, *reading.decisions)
    return replace(reading, table=matching.table, source=source, decisions=decisions)


class _MergeForm(_FileForm[Merged]):
    def __init__(
        self, parent: QWidget, title: str, reading: Reading, project: Project, *extra: QWidget
    ) -> None:
        super().__init__(parent, title, reading, project.table, *extra)
        self.project, self.is_clash_chosen = project, False
        self.hidden = [project.table.column(own) for own in hidden_ids(project)]
        self.clash = Choice("Where the two differ", CLASHES.items())
        self.clash.chosen.connect(self._settle)
        self.rows.addRow(self.clash.accessibleName(), self.clash)
        self.rows.setRowVisible(self.clash, False)

    def take(self, reading: Reading) -> None:
        self.reading, self.run_sheet = reading, IncomingSheet.of(reading.table)
        self.match = partial(self.run_sheet.match, self.project)

    def show_outcome(self, outcome: Merged) -> None:
        self.rows.setRowVisible(self.clash, bool(outcome.clashes))
        self.clash.pick(outcome.clash)

    def _settle(self) -> None:
        self.is_clash_chosen = True
        self.update_outcome()


class AppendForm(_MergeForm):
    def __init__(self, parent: QWidget, reading: Reading, project: Project) -> None:
        self.doubts = DoubtList()
        super().__init__(parent, "Append rows", reading, project, self.doubts)
        self.doubts.hide()
        self.doubts.sheet.setMaximumHeight(9 * self.fontMetrics().height())
        self.doubts.answered.connect(self.update_outcome)
        self.all_new = QCheckBox("Add every row as a new one, even if it is here or was deleted")
        self.all_new.clicked.connect(self.update_outcome)
        self.rows.addRow(self.all_new)
        self.take(reading)
        self.resize(860, 620)

    def work(self) -> Work[Merged]:
        append = partial(
            append_rows,
            self.project,
            source=_source(self.reading),
            clash=self.clash.value if self.is_clash_chosen else None,
            sheet=self.run_sheet,
            answers=dict(self.doubts.answers),
            all_new=self.all_new.isChecked(),
        )
        return lambda matching: _noted(append(matching))

    def show_outcome(self, outcome: Merged) -> None:
        super().show_outcome(outcome)
        self.doubts.show_doubts(outcome.doubts)
        self.doubts.setVisible(bool(outcome.doubts))

    def is_answered(self) -> bool:
        return self.doubts.is_answered


class JoinForm(_MergeForm):
    def __init__(self, parent: QWidget, reading: Reading, project: Project) -> None:
        super().__init__(parent, "Join a file", reading, project)
        self.clash.offer(list(CLASHES.items())[:2])
        self.their_key, self.our_key = Choice("Key in the file"), Choice("Key here")
        keys = across(self.their_key, "in the file is the same as", self.our_key, "here", None)
        self.rows.insertRow(0, "Rows go together where", keys)
        self.in_order = QCheckBox("No column names the rows, but they are in the same order")
        self.rows.insertRow(1, self.in_order)
        self.in_order.clicked.connect(self.update_outcome)
        for picker in (self.their_key, self.our_key):
            picker.chosen.connect(self.update_outcome)
            self.in_order.toggled.connect(picker.setDisabled)
        self.take(reading)

    def take(self, reading: Reading) -> None:
        super().take(reading)
        tables = (self.run_sheet.table, self.ours)
        found = wait_for("Comparing", lambda _: likeliest_key(tables[0], self.project))
        likeliest = found or (None, None)
        is_as_long = len(tables[0]) == len(tables[1])
        self.rows.setRowVisible(self.in_order, is_as_long)
        self.in_order.setChecked(False)  # only the user can know that
        for picker, table, key in zip(
            (self.their_key, self.our_key), tables, likeliest, strict=True
        ):
            columns = dict.fromkeys([*key_columns(table), *single_columns(table)[:50]])
            picker.offer([("Choose…", None), *((column.title, column) for column in columns)])
            picker.pick(key)

    def work(self) -> Work[Merged]:
        project, source, clash = self.project, _source(self.reading), self.clash.value
        key, sheet = (self.their_key.value, self.our_key.value), self.run_sheet
        is_in_order, is_as_long = self.in_order.isChecked(), len(sheet.table) == len(self.ours)
        self.key = key[0].name if key[0] and not is_in_order else ""

        def join(matching: Matching) -> tuple[Merged, list[str]]:
            if is_in_order:
                return _noted(join_in_order(project, matching, source, clash, sheet=sheet))
            if not all(key):
                raise InputError(f"{CHOOSE_KEY} {OR_ORDER}" if is_as_long else CHOOSE_KEY)
            return _noted(join_table(project, matching, key, source, clash, sheet=sheet))

        return join


class PasteForm(MatchingForm[Project]):
    def __init__(
        self, parent: QWidget, pasted: Pasted, change: Callable[[Pasted, Matching], Project]
    ) -> None:
        super().__init__(parent, "Paste", pasted.matching, "the block")
        self._pasted, self._change = pasted, change
        self.is_headed = QCheckBox("The block's first line holds the names of its columns")
        self.is_headed.setChecked(pasted.has_names)
        self.is_headed.clicked.connect(self._take_names)
        self.rows.addRow(self.is_headed)
        self.rows.setRowVisible(self.is_headed, len(pasted.block) > 1)

    def work(self) -> Work[Project]:
        pasted, change = self._pasted, self._change
        return lambda matching: (change(pasted, matching), matching.notes)

    def _take_names(self) -> None:
        self._pasted = replace(self._pasted, is_headed=self.is_headed.isChecked())
        self.match, self.told = self._pasted.matching, Corrections()
        self.update_outcome()


def _noted(merged: Merged) -> tuple[Merged, list[str]]:
    return merged, merged.preview


def append_file(parent: QWidget, document: Document, path: Path | None = None) -> None:
    """Its results fill in the runs that are known here, and its other rows are added."""
    if path := path or ask.file_to_read(parent, "Append rows"):
        with ask.explaining(parent):
            append_reading(parent, document, _read_for(parent, path, document.project))


def append_reading(
    parent: QWidget, document: Document, reading: Reading, label: str = "Append rows"
) -> None:
    project = document.project

    def unasked(_progress: object) -> Merged | None:
        try:
            matching = (sheet := IncomingSheet.of(reading.table)).match(project)
            merged = append_rows(project, matching, _source(reading), sheet=sheet)
        except InputError:  # the form says why, and offers a way out
            return None
        names = name_column(project)  # a new name is no new level
        pairs = tuple(pair for pair in matching.pairs if not (names and pair.ours is names))
        has_guesses = replace(matching, pairs=pairs).has_guesses or any(p.levels for p in pairs)
        is_idle = not (merged.filled or merged.added)  # the form offers to add them anyway
        has_questions = merged.unset or merged.clashes or merged.doubts
        return None if reading.is_unsure or has_guesses or is_idle or has_questions else merged

    if merged := wait_for("Comparing", unasked) or AppendForm(parent, reading, project).ask():
        document.put(label, merged.project, by="file")
        document.received.emit()
        lost = left_out(reading.source) if merged.project.table.spectra else []
        point_out(parent, [*lost, *merged.cautions])


def point_out(parent: QWidget, notes: Sequence[str]) -> None:
    """A sample that is lost or mistaken is too easily missed in the status line."""
    if notes:
        ask.choose(parent, "\n\n".join(notes), ["OK"])


def join_file(parent: QWidget, document: Document) -> None:
    """Its columns go beside ours, row by row as a key column says."""
    if path := ask.file_to_read(parent, "Join a file"):
        with ask.explaining(parent):
            reading = _read_for(parent, path, document.project)
            if merged := JoinForm(parent, reading, document.project).ask():
                document.put("Join a file", merged.project, by="file")


def add_spectra(parent: QWidget, document: Document, paths: Sequence[Path]) -> None:
    """Each goes to the row that bears its file's name or, beside other spectra, to a new row."""
    project = document.project
    with ask.explaining(parent):
        read = partial(read_spectra, paths, NO_CHOICES, like=project.table)
        reading = wait_for("Reading spectra", read)
        ours = project.table.names.find(reading.table.columns[-1].name)
        if ours and ours.id in project.table.channel_ids:
            append_reading(parent, document, reading, "Add spectra")
        elif merged := JoinForm(parent, reading, project).ask():
            document.put("Add spectra", merged.project, by="file")
            point_out(parent, left_out(reading.source))


def other_rows(
    parent: QWidget, title: str, ours: Table, hidden: Sequence[Column] = ()
) -> Reading | None:
    """Another file, under our names and in our units and spellings. `hidden` ones are not shown."""
    if path := ask.file_to_read(parent, title):
        with ask.explaining(parent):
            reading = _read(parent, path, ours)
            matching = wait_for("Comparing", lambda _: match(reading.table, ours))
            is_lost = matching.new and any(c.role in INPUT_ROLES for c in matching.lacking)
            if reading.is_unsure or matching.has_guesses or is_lost:
                form = OtherFileForm(parent, title, reading, ours)
                form.hidden = hidden
                return form.ask()
            return _in_our_terms(reading, matching)
    return None
