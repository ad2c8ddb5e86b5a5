"""Spectra and molecules in the window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QMenu

from engine.base import silent
from gui.dialogs import ask
from gui.report.topics import sections
from gui.table import clipboard
from gui.table.commands import Commands
from tests.curves import AXIS, alcohols, mixtures
from tests.engine.storage.test_sd_files import sd_text
from tests.engine.structured.test_mixtures import blends
from tests.gui.driver import LEFT, PLAIN, wait_until


def test_a_spectrum_is_one_column_that_acts_as_all_its_channels(user):
    user.open(frame := mixtures(14), target=None)
    shown = [c for c in range(user.cells.columnCount()) if not user.view.isColumnHidden(c)]
    assert [user.cells.title(c) for c in shown] == ["Spectrum 1000–1595", "y"]
    assert user.window.menus.target.count() == 2
    user.click_cell(2, 0)
    clipboard.copy(user.view)
    copied = np.array(QApplication.clipboard().text().split(), float)
    np.testing.assert_allclose(copied, frame.iloc[2, :-1])
    user.type("7")  # it opens, and no number is overwritten unseen
    user.rest()
    assert not user.view.isColumnHidden(50)
    assert not user.document.history.canUndo()


@pytest.mark.slow
def test_the_pane_selects_a_curve_and_sets_the_treatment(user):
    user.open(frame := mixtures(14))
    pane = user.pane("spectra")
    top = int(frame["1300"].idxmax())
    user.click(pane.curves.viewport(), user.pixel(pane.curves, 1300, frame["1300"][top]))
    assert user.selection.row_ids == {top}
    user.choose(pane.steps, "1st derivative")
    user.enter(pane.regions, "1000-1450")
    assert user.study.data.samples.structured[0].title() == "Spectrum 1000–1450"
    user.rest()
    assert "Pre-processing: 1st derivative" in pane.statement.text()
    user.click(user.space.why.corner.fold)  # on a laptop, the spectra have the room until then
    user.rest()
    assert user.space.why.steps.title.startswith("Against row")
    assert not user.pane("fit").curve.isVisible()
    assert "No input here" in user.pane("what-if").message.text()


@pytest.mark.slow
def test_regions_are_dragged_out_moved_resized_and_removed(user):
    user.open(mixtures(14))
    pane = user.pane("spectra")
    plot = pane.curves

    def after_dragging(start, end):
        points = (user.pixel(plot, at, 2) for at in (start, (start + end) / 2, end))
        user.drag(plot.viewport(), *points)
        user.rest()
        return user.project.options.spectrum_regions

    user.click(pane.dragging)
    assert after_dragging(1250, 1100) == ((1100, 1250),)
    assert after_dragging(1350, 1450) == ((1100, 1250), (1350, 1450))
    assert after_dragging(1400, 1420) == ((1100, 1250), (1370, 1470))
    assert after_dragging(1100, 1150) == ((1150, 1250), (1370, 1470))
    assert pane.regions.text() == "1150–1250; 1370–1470"
    user.click(plot.viewport(), plot.closer((1370, 1470)).center().toPoint())
    user.rest()
    user.click(pane.dragging)
    user.rest()
    across, up = plot.view.viewRange()
    assert across == [1150, 1250]
    assert up[1] < 3  # the band at 1520 reaches 4


@pytest.mark.slow
def test_the_pane_guesses_what_the_values_are_and_converts_them(user):
    frame = mixtures(14, scatter=0)
    user.open((100 * 10 ** -(frame / 4)).assign(y=frame.y))
    pane = user.pane("spectra")
    assert pane.values.currentText() == "%T"
    user.choose(pane.modelled, "Absorbance")
    user.rest()
    np.testing.assert_allclose(pane.curves.traces.curves, frame.iloc[:, :-1] / 4, atol=1e-9)


def test_molecules_are_drawn_and_an_invalid_one_is_marked(user):
    user.open(pd.concat([alcohols(3), pd.DataFrame({"SMILES": ["CC(", "CCCCO"]})]).assign(Temp=20))
    assert "<img" in user.cells.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert user.cells.cell(15, 0).style == "odd"
    assert "cannot be read as a molecule" in user.cells.cell(15, 1).hint
    user.click_cell(16, 0)
    user.rest()
    (lineup,) = user.open_why().steps.marks
    (neighbour,), (query,) = (molecules for _, molecules in lineup.cases)
    assert query.smiles == "CCCCO" != neighbour.smiles
    assert any(highlight.atoms for highlight in query.highlights + neighbour.highlights)


def test_spectrum_files_join_the_open_table_by_name(user, monkeypatch):
    frame = mixtures(12)
    user.open(pd.DataFrame({"Sample": [f"S{n}" for n in range(12)], "y": frame.y}), target=None)
    paths = [user.folder / f"S{n}.txt" for n in range(12)]
    for path, row in zip(paths, frame.to_numpy(), strict=True):
        np.savetxt(path, np.column_stack([AXIS, row[:-1]]), "%.6f")
    monkeypatch.setattr(ask, "files_to_read", lambda *_: paths[::-1])

    def wait(form):
        wait_until(lambda: form.outcome is not None)

    assert not user.in_dialog(lambda: user.menu("Read spectrum files"), wait)
    table = user.project.table
    np.testing.assert_allclose(table.columns[table.index("1200")].values, frame["1200"], atol=1e-6)


@pytest.mark.slow
def test_every_pane_takes_a_spectrum_and_molecules_beside_a_factor(user):
    frame = mixtures(18).assign(
        Solvent=["CCO", "CC(C)=O", "CC#N"] * 6, Temp=[20, 30, 40, 50, 60, 70] * 3
    )
    user.open(frame.assign(y=frame.y + frame.Temp / 10))
    for topic in ("fit", "spectra", "columns", "effects", "embedding", "what-if", "plane"):
        assert not user.pane(topic).message.isVisible(), topic
    assert user.pane("fit").column.count() == 2
    why = user.open_why()
    user.click(why.as_steps)
    assert any("Spectrum" in step for step in why.steps.up.shown.levels)


@pytest.mark.slow
def test_the_report_names_the_samples_that_it_predicts_and_suggests(user):
    frame = mixtures(16).assign(Sample=[f"S{n}" for n in range(16)])
    frame.loc[14:, "y"] = np.nan
    user.open(frame)
    found = sections([user.study], ["predictions", "next"], silent)
    tables = {section.title: section.table for section in found}
    assert "Settings" not in tables["Predictions"][0]
    for title in ("Predictions", "Next experiments"):
        assert {line[0] for line in tables[title]} == {"Row", "15 (S14)", "16 (S15)"}


def test_dropped_molfiles_make_a_table_whose_menu_decides_on_parents(user):
    paths = [user.folder / "a.sdf", user.folder / "b.mol"]
    paths[0].write_text(sd_text(alcohols(3).SMILES))
    paths[1].write_text(sd_text(["CCN.Cl"]))
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path) for path in paths])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, PLAIN))
    wait_until(lambda: len(user.project.table) == 16)
    assert user.cells.cell(15, 1).hint.endswith("its parent, CCN")
    Commands(user.view).add_column_actions(menu := QMenu(), [1])
    user.menu("Counter-ions", menu)
    assert user.cells.cell(15, 1).hint == "CCN.Cl"


@pytest.mark.slow
def test_a_mixture_is_tested_on_new_pairs_until_its_parts_are_kept_apart(user):
    user.open(blends()[:30])
    user.in_dialog(
        lambda: user.menu("Settings"),
        lambda form: (user.choose(form.unseen, "Pair of molecules"), form.accept()),
    )
    assert "on a pair it has not seen" in user.study.verdict
    Commands(user.view).add_column_actions(menu := QMenu(), [0])
    user.menu("Parts of a mixture", menu)
    assert "Liquid 1 it has not seen" in user.study.verdict
