"""Show how another table's columns and levels were matched to ours, and let the user correct it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from engine.base import Progress
from engine.base.phrases import count_of, shorten_sentence
from engine.table.bare_units import has_two_units, readings_of
from engine.table.matching import Corrections, LevelMatch, Matching, Pair
from engine.table.regridding import LEFT_OUT, NEW, FileSpectrum
from engine.table.table import INPUT_ROLES, Column
from gui.dialogs.ask import Form
from gui.state.worker import LatestWorker
from gui.theme import theme
from gui.widgets import Choice, Text, tip

Result = TypeVar("Result")
Work = Callable[[Matching], tuple[Result, list[str]]]  # to the outcome, and the notes on it
MOST_PLAIN, MOST_SHOWN, MOST_LEVELS = 30, 80, 15  # lines
MOST_OFFERED = 300
GUESSED = "A guess: is it right?"
LEAVE_OUT = ("Nowhere: leave it out", LEFT_OUT)


def _offered(matching: Matching) -> list[Column]:
    """Ours, for a single column to go to. A channel is among them only if it alone is lacking."""
    table = matching.ours
    lacking = [column for column in matching.lacking if column.id not in table.channel_ids]
    channels = [column for column in matching.lacking if column.id in table.channel_ids]
    own = [column for column in table.without_spectra if not column.formula]
    offered = own if len(own) <= MOST_OFFERED else lacking[:MOST_OFFERED]
    return offered + channels if len(channels) == 1 else offered


def _needs_a_look(pair: Pair) -> bool:
    return bool(pair.is_guess or pair.levels or pair.is_unit_unsure or not pair.ours)


def _with_choice(
    told: Mapping[str, str | None], theirs: str, ours: str | None
) -> dict[str, str | None]:
    """One of ours takes only one of theirs, so an earlier choice of it is undone."""
    kept = {name: to for name, to in told.items() if not ours or to != ours}
    return kept | {theirs: ours}


class MatchingForm(Form, Generic[Result]):
    """Keeps the outcome of the matching on show up to date, on a worker."""

    # Where a column may go, besides one of ours. The first is where an unmatched one goes.
    spare_choices: tuple[tuple[str, str | None], ...] = (("A new column", NEW), LEAVE_OUT)

    def __init__(
        self,
        parent: QWidget,
        title: str,
        match: Callable[[Corrections], Matching],
        origin: str = "the file",
        extra: Sequence[QWidget] = (),
    ) -> None:
        self.sheet, self.summary = QTableWidget(0, 4), Text()
        super().__init__(
            parent, title, self.sheet, *extra, Text("If you press OK", bold=True), self.summary
        )
        self.match, self.told = match, Corrections()
        self.key: str | None = None  # in a join, their key column's name; new columns are expected
        self.outcome: Result | None = None
        self.pickers: dict[str | tuple[str, str], Choice] = {}
        self.sheet.setAccessibleName("How the columns and levels were matched")
        self.sheet.setHorizontalHeaderLabels([f"In {origin}", "Its first cells", "Goes to", ""])
        self.sheet.setShowGrid(False)
        self.sheet.setWordWrap(False)
        self.sheet.setTabKeyNavigation(False)
        self.sheet.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.sheet.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.sheet.verticalHeader().hide()
        self.sheet.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        self.sheet.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.sheet.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.sheet.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # its lists take the focus
        self._worker = LatestWorker(self)
        self._worker.produced.connect(self._show)
        self._worker.failed.connect(self._refuse)
        self.finished.connect(self._worker.shutdown)
        self.resize(860, 540)

    def ask(self) -> Result | None:
        taken: list[Result | None] = []
        self.update_outcome()
        self.run(lambda: taken.append(self.outcome))
        return taken[0] if taken else None

    def update_outcome(self) -> None:
        match, told, work = self.match, self.told, self.work()

        def job(_progress: Progress) -> Iterator[Matching | tuple[Result, list[str]]]:
            yield (matching := match(told))
            yield work(matching)

        self._allow(False)
        self._worker.submit(job)

    def work(self) -> Work[Result]:
        """Reads the form's own controls, and gives what the worker is to do with a matching."""
        raise NotImplementedError

    def show_outcome(self, outcome: Result) -> None:
        """For a form that has more to show."""

    def first_cells(self, pair: Pair) -> str:
        cells = filter(None, map(pair.theirs.text, range(min(len(pair.theirs.values), 20))))
        return ", ".join(list(dict.fromkeys(cells))[:4])

    def is_answered(self) -> bool:
        """For a form that has questions of its own."""
        return True

    def _show(self, found: Matching | tuple[Result, list[str]]) -> None:
        if isinstance(found, Matching):
            self._fill(found)
            return
        self.outcome, notes = found
        self.summary.say("\n".join(shorten_sentence(note, 220) for note in notes[:8]))
        self.problem.say("")
        self.show_outcome(self.outcome)
        self._allow(self.is_answered())

    def _refuse(self, problem: str) -> None:
        self.summary.say("")
        self.problem.say(problem)

    def _allow(self, is_ready: bool) -> None:
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(is_ready)

    def _fill(self, matching: Matching) -> None:
        focused = next((key for key, picker in self.pickers.items() if picker.hasFocus()), None)
        scrolled, self.pickers = self.sheet.verticalScrollBar().value(), {}
        self.sheet.setRowCount(0)
        for spectrum in matching.spectra:
            self._add_spectrum(spectrum, matching)
        offered = _offered(matching)
        for pair in self._worth_showing(matching):
            columns = dict.fromkeys([*offered, *filter(None, [pair.ours])])
            items = [*((c.title, c.name) for c in columns), *self.spare_choices]
            self._add_column(pair, items, matching)
            if pair.ours and has_two_units(pair.theirs, pair.ours):
                self._add_unit(pair, pair.ours)
            for level in pair.levels[:MOST_LEVELS]:
                self._add_level(pair, level)
        self.sheet.verticalScrollBar().setValue(scrolled)
        if focused in self.pickers:
            self.pickers[focused].setFocus()

    def _worth_showing(self, matching: Matching) -> list[Pair]:
        """Of a wide table, only the first few columns, and those in doubt or corrected."""
        in_spectra = {column.name for one in matching.spectra for column in one.columns}
        singles = [pair for pair in matching.pairs if pair.theirs.name not in in_spectra]
        shown = singles[:MOST_PLAIN]
        for pair in singles[MOST_PLAIN:]:
            if _needs_a_look(pair) or pair.theirs.name in self.told.columns:
                shown.append(pair)
        return [pair for pair in shown if pair.theirs.name != self.key][:MOST_SHOWN]

    def _add_spectrum(self, spectrum: FileSpectrum, matching: Matching) -> None:
        table, title = matching.ours, spectrum.array.title
        firsts = {own: table.column(own.ids[0]).name for own in table.spectra}
        items = [*((own.title, name) for own, name in firsts.items()), *self.spare_choices]
        picker = self.pickers[spectrum.key] = Choice(f"Where {title} goes", items)
        unasked = firsts[spectrum.goal] if spectrum.goal else self.spare_choices[0][1]
        picker.pick(self.told.spectra.get(spectrum.key, unasked))
        picker.chosen.connect(partial(self._correct_spectrum, spectrum.key, picker))
        remark = " Interpolated to the axis here" if spectrum.note else ""
        if spectrum.problem:
            remark = " Its axis does not fit"
        texts = [title, count_of(len(spectrum.array), "channel"), "", remark]
        self._add_line(texts, picker, bool(spectrum.problem))

    def _add_column(
        self, pair: Pair, items: list[tuple[str, str | None]], matching: Matching
    ) -> None:
        theirs, ours = pair.theirs, pair.ours
        picker = self.pickers[theirs.name] = Choice(f"Where {theirs.name} goes", items)
        spare = LEFT_OUT if pair.is_left_out else self.spare_choices[0][1]
        picker.pick(ours.name if ours else spare)
        picker.chosen.connect(partial(self._correct_column, theirs.name, picker))
        is_settled = ours or pair.is_left_out or theirs.name in self.told.columns
        remark, is_doubt = "", False
        if pair.is_guess:
            remark, is_doubt = GUESSED, True
        elif not is_settled and self.key is None:
            remark = "No column has this name"
            inputs = (column for column in matching.lacking if column.role in INPUT_ROLES)
            is_doubt = any(column.is_numeric == theirs.is_numeric for column in inputs)
        elif ours and pair.is_converted:
            remark = f"Converted to {ours.unit}"
        self._add_line([theirs.title, self.first_cells(pair), "", f" {remark}"], picker, is_doubt)

    def _add_unit(self, pair: Pair, ours: Column) -> None:
        name, readings = pair.theirs.name, list(readings_of(ours).items())
        items = [("Choose…", None), *readings] if pair.is_unit_unsure else readings
        picker = self.pickers[name, ""] = Choice(f"The unit of {name}", items)
        picker.pick(None if pair.is_unit_unsure else pair.conversion)
        picker.chosen.connect(partial(self._correct_unit, name, picker))
        remark = " Which is it?" if pair.is_unit_unsure else ""
        self._add_line(["      Its unit", "", "", remark], picker, pair.is_unit_unsure)

    def _add_level(self, pair: Pair, level: LevelMatch) -> None:
        assert pair.ours is not None
        key, known = (pair.theirs.name, level.theirs), sorted(set(pair.ours.values) - {""})
        offered = dict.fromkeys(filter(None, [*known[:MOST_OFFERED], level.ours, level.near]))
        items = [("A new level", NEW), *((label, label) for label in offered)]
        picker = self.pickers[key] = Choice(f"Which level {level.theirs} is", items)
        picker.pick(level.ours)
        picker.chosen.connect(partial(self._correct_level, key, picker))
        if level.is_guess:
            remark = GUESSED
        elif level.near:
            remark = f"Or is it “{level.near}”?"
        else:
            remark = "" if level.ours else "Not seen before"
        self._add_line(
            [f"      {level.theirs}", "", "", f" {remark}"],
            picker,
            level.is_guess or bool(level.near),
        )

    def _add_line(self, texts: list[str], picker: Choice, is_doubt: bool) -> None:
        line, colours = self.sheet.rowCount(), theme().colours
        self.sheet.insertRow(line)
        inks = (
            colours.ink,
            colours.muted,
            colours.ink,
            colours.warn if is_doubt else colours.muted,
        )
        for place, (text, ink) in enumerate(zip(texts, inks, strict=True)):
            self.sheet.setItem(line, place, item := QTableWidgetItem(text))
            item.setForeground(QColor(ink))
            item.setToolTip(tip(text.strip()))
        self.sheet.setCellWidget(line, 2, picker)

    def _correct_column(self, name: str, picker: Choice) -> None:
        columns = _with_choice(self.told.columns, name, picker.value)
        conversions = {theirs: to for theirs, to in self.told.conversions.items() if theirs != name}
        self.told = replace(self.told, columns=columns, conversions=conversions)
        self.update_outcome()

    def _correct_spectrum(self, key: str, picker: Choice) -> None:
        self.told = replace(self.told, spectra=_with_choice(self.told.spectra, key, picker.value))
        self.update_outcome()

    def _correct_unit(self, name: str, picker: Choice) -> None:
        if picker.value:
            conversions = {**self.told.conversions, name: picker.value}
            self.told = replace(self.told, conversions=conversions)
            self.update_outcome()

    def _correct_level(self, key: tuple[str, str], picker: Choice) -> None:
        self.told = replace(self.told, levels={**self.told.levels, key: picker.value})
        self.update_outcome()
