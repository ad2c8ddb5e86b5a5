"""On a laptop's screen, plots have room for their data, and no label hides or garbles another."""

import itertools

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QFontMetrics

from gui.plotting.axis import Scale
from gui.plotting.marks import Note
from gui.plotting.plot import Plot
from gui.table.cells import _fitted
from tests.gui.driver import pause


def six_factors():
    x = np.random.default_rng(0).random((30, 6)).round(2)
    return pd.DataFrame(x, columns=list("abcdef")).assign(y=x @ np.arange(1, 7))


@pytest.fixture
def spectra(user):
    user.window.files.open_example("wheat")
    user.rest()
    return user


def test_each_stacked_result_is_named_above_plots_that_share_the_width(user):
    user.window.files.open_example("campaign")
    pane = user.pane("what-if")
    pause(50)
    widths = [plot.view.width() for dial in pane.dials for plot in dial.plots]
    assert len(widths) == 12 and min(widths) >= 0.7 * pane.width() / 6
    plots = pane.dials[0].plots
    for label, plot, name in zip(pane.results.labels, plots, ("Yield", "Impurity"), strict=False):
        above = plot.mapTo(pane, QPoint()).y() - label.mapTo(pane, QPoint()).y()
        assert label.text().startswith(name)
        assert above == pytest.approx(label.fontMetrics().height(), abs=2)


def test_six_factors_take_two_lines_rather_than_be_tall_strips(user):
    user.open(six_factors())
    pane = user.pane("what-if")
    pause(50)
    assert len({dial.y() for dial in pane.dials}) == 2
    assert all(dial.plots[0].view.width() > dial.plots[0].view.height() for dial in pane.dials)


def test_a_band_s_effect_lies_right_under_the_band(spectra):
    spectra.click_cell(2, 0)
    pane = spectra.pane("spectra")
    pause(50)
    assert pane.curves.geometry().bottom() < pane.effects.y()
    ends = np.array(pane.curves.view.viewRange()[0])
    above, below = (plot.pixels(ends, np.zeros(2))[:, 0] for plot in (pane.curves, pane.effects))
    np.testing.assert_allclose(above, below, atol=1)


def test_spectra_alone_have_no_tab_for_turning_a_factor(spectra):
    tabs = spectra.space.panes.questions
    assert "What if?" not in [tabs.tabText(place) for place in range(tabs.count())]
    spectra.open(six_factors())
    assert "What if?" in [tabs.tabText(place) for place in range(tabs.count())]


def test_a_sliver_of_a_column_writes_nothing_on_the_one_before_it(user):
    user.open(six_factors())
    view = user.view
    edge = view.columnViewportPosition(2)
    pinned = view.pins()[-1][1]
    view.setColumnWidth(2, pinned - edge - 2)  # the next column is left two pixels
    assert (3, pinned - 2, 2) in view.column_spans()
    with_sliver = view.viewport().grab().toImage()
    for column in (3, 4, 5):
        view.setColumnHidden(column, True)
    number = (edge, 0, pinned - edge - 6, 100)  # up to the zigzag
    assert with_sliver.copy(*number) == view.viewport().grab().toImage().copy(*number)


def test_suggestions_of_one_digit_need_no_scrolling_across(user):
    x = np.array(list(itertools.product([-1, 1], repeat=4)))
    y = x @ [4, 3, 2, 1] + np.random.default_rng(0).normal(0, 0.1, len(x))
    user.open(pd.DataFrame(x, columns=list("ABCD")).assign(y=y))
    sheet = user.pane("next").sheet
    pause(50)
    assert sheet.rowCount() and sheet.horizontalScrollBar().maximum() == 0


@pytest.mark.parametrize(("height", "is_whole"), [(300, True), (130, False)])
def test_a_long_name_up_the_side_takes_two_lines_if_it_has_the_height(qtbot, height, is_whole):
    names = tuple(f"drug_input × {other}_input" for other in ("lipid", "water", "salt", "oil"))
    plot = Plot("Pairs")
    plot.resize(215, height)
    plot.begin(Scale("Effect"), Scale(levels=names))
    plot.finish()
    plot.grab()  # lays it out
    labels = plot.up.tickStrings([0, 1, 2, 3], 1, 1)
    assert ([label.replace("\n", " ") for label in labels] == list(names)) == is_whole
    assert len(set(labels)) == 4 and all("×" in label for label in labels)


def test_molecules_have_a_tab_for_turning_a_factor_only_if_they_are_few(user):
    tabs = user.space.panes.questions
    for kinds, has_tab in ((16, False), (4, True)):
        lengths = np.resize(np.arange(kinds) + 2, 16)
        smiles = ["C" * length + "O" for length in lengths]
        user.open(pd.DataFrame({"SMILES": smiles, "y": lengths + np.sin(np.arange(16))}))
        assert ("What if?" in [tabs.tabText(place) for place in range(tabs.count())]) == has_tab


@pytest.mark.parametrize("text", ["1.901345", "1,901345", "? 1.901345", "✓ -1,901345", "1.901345*"])
def test_a_number_in_a_narrow_cell_loses_only_its_last_decimals(qapp, text):
    metrics, start = QFontMetrics(qapp.font()), text[: text.index("9") + 2]
    room = metrics.horizontalAdvance(f"{start}…") + 2
    assert _fitted(text, metrics, room, is_numeric=True) == f"{start}…"


def test_the_hints_on_the_sigma_lambda_map_are_dark_on_light_all_along(user):
    user.open(six_factors())
    plot = user.pane("map").map
    hints = [mark for mark in plot.marks if isinstance(mark, Note)]
    picture, area = plot.viewport().grab().toImage(), plot.view.sceneBoundingRect()
    assert hints
    for hint in hints:
        box = hint.box(plot.view.childGroup.sceneTransform(), area).toRect()
        ground = [picture.pixelColor(x, box.top() + 1) for x in range(box.left(), box.right())]
        assert np.median([colour.lightness() for colour in ground]) > 180
        assert QColor(hint.colour).lightness() < 50
