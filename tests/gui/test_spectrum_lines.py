"""A spectrum takes one line in the dialogs that match or list columns."""

import numpy as np
import pytest
from PySide6.QtWidgets import QLineEdit

from engine.storage.reading import NO_CHOICES, read_table
from gui.dialogs.importing import Importing
from gui.dialogs.merging import AppendForm, JoinForm
from tests.curves import mixtures

FINER = np.arange(990, 1610, 2.5)


def samples(rows, first=0, **how):
    return mixtures(rows, **how).assign(Sample=[f"S{first + n}" for n in range(rows)])


def written(user, frame):
    frame.to_csv(path := user.folder / "other.csv", index=False)
    return path


def lines(form):
    return [form.sheet.item(line, 0).text() for line in range(form.sheet.rowCount())]


@pytest.mark.parametrize(("choice", "is_filled"), [("Spectrum 1000", True), ("Nowhere", False)])
def test_an_appended_spectrum_on_another_axis_has_one_drop_down(user, qtbot, choice, is_filled):
    user.open(samples(14), target=None)
    reading = read_table(written(user, samples(3, 20, seed=1, axis=FINER)))
    form = AppendForm(user.window, reading, user.project)
    form.update_outcome()
    qtbot.waitUntil(lambda: form.outcome is not None)
    assert lines(form) == ["Spectrum 990–1607.5", "y", "Sample"]
    assert form.pickers["y"].count() == 4
    form.outcome = None
    user.choose(form.pickers["990"], choice)
    qtbot.waitUntil(lambda: form.outcome is not None)
    table = form.outcome.project.table
    assert np.isfinite(table.matrix(table.arrays[0])[14:]).all() == is_filled
    form.reject()


def test_a_joined_spectrum_is_one_new_column_and_no_key(user, qtbot):
    frame = samples(14)
    user.open(frame[["Sample", "y"]], target=None)
    counts = (1000 * frame.iloc[:, :-2]).round().assign(Sample=frame.Sample)
    form = JoinForm(user.window, read_table(written(user, counts)), user.project)
    form.update_outcome()
    qtbot.waitUntil(lambda: form.outcome is not None)
    assert lines(form) == ["Spectrum 1000–1595"]
    assert form.their_key.count() == 2
    assert "New columns: Spectrum 1000–1595." in form.summary.text()
    form.reject()


def test_the_import_preview_shows_a_spectrum_as_one_column(user, qtbot):
    form = Importing(user.window, written(user, samples(14)), NO_CHOICES)
    qtbot.waitUntil(lambda: form.preview.columnCount() > 0)
    titles = [
        form.preview.horizontalHeaderItem(n).text() for n in range(form.preview.columnCount())
    ]
    assert titles == ["Spectrum 1000–1595", "y", "Sample"]
    form.reject()


def test_renaming_the_trace_renames_the_spectrum(user):
    user.open(samples(14), target=None)

    def fill(form):
        name, unit = form.findChildren(QLineEdit)
        name.setText("NIR")
        unit.setText("nm")

    assert not user.in_dialog(lambda: user.space.table.commands.rename(0), fill)
    user.rest()
    assert user.cells.title(0) == "NIR 1000–1595 nm"
    assert user.pane("overview").survey.loadings.across.shown.title == "Wavelength (nm)"
