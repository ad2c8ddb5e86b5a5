"""Exporting a pane as a figure, and the model as a calculator."""

from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication

from gui.theme import DARK, LIGHT, theme
from tests.gui.poppler import images_in, millimetres_of, needs_poppler, pages_of
from tests.support import smooth, two_classes


def export(user, name, size="Slide", selection=False):
    def fill(dialog):
        user.choose(dialog.form, size)
        if selection:
            user.click(dialog.selection, QPoint(8, 8))

    user.paths.append(path := user.folder / name)
    assert user.in_dialog(lambda: user.menu("Export a figure"), fill) == ""
    return path


def texts_in(svg):
    return [text.text.strip() for text in ElementTree.parse(svg).iterfind(".//{*}text")]


def has_colour(path, colour):
    picture = QImage(str(path)).convertToFormat(QImage.Format.Format_RGB32)
    return QColor(colour).rgb() in np.frombuffer(picture.constBits(), np.uint32)


def test_the_profiler_is_exported_whole_with_its_axis_titles(user):
    user.open(smooth(14).rename(columns={"y": "Yield (%)", "a": "<b>a"}), "Yield")
    user.pane("what-if")
    slide = export(user, "slide.svg")
    texts = texts_in(slide)
    assert {"<b>a", "b", "c"} <= set(texts) and texts.count("Yield (%)") == 1
    assert "<image" not in slide.read_text("utf-8")
    column = export(user, "column.svg", "Journal, one")
    assert texts_in(column).count("Yield (%)") == 2  # once for each line of plots
    width = ElementTree.parse(column).getroot().get("width")
    assert float(width.removesuffix("mm")) == pytest.approx(85, abs=0.3)


@needs_poppler
def test_a_map_is_vectors_at_the_size_asked_for(user):
    user.open(smooth(14))
    user.pane("plane")
    path = export(user, "map.pdf", "Journal, two")
    assert millimetres_of(path)[0] == pytest.approx(175, abs=0.5)
    assert not images_in(path)
    assert {"a", "b", "y"} <= set(pages_of(path)[0].split())


@pytest.mark.slow
def test_a_figure_is_on_white_with_the_selection_only_if_wanted(user):
    user.open(smooth(14))
    theme().apply("dark")
    try:
        user.rest()
        plain, lit = export(user, "plain.png"), export(user, "lit.png", selection=True)
    finally:
        theme().apply("light")
    picture = QImage(str(plain))
    assert picture.width() / picture.height() == pytest.approx(16 / 9, abs=0.01)
    assert picture.width() / picture.dotsPerMeterX() == pytest.approx(0.338, abs=0.001)
    assert has_colour(plain, LIGHT.accent) and not has_colour(plain, DARK.accent)
    assert not has_colour(plain, DARK.paper)
    assert has_colour(lit, LIGHT.pull) and not has_colour(plain, LIGHT.pull)


def test_a_figure_is_copied(user):
    user.open(smooth(9))
    QApplication.clipboard().clear()
    user.in_dialog(lambda: user.menu("Export a figure"), lambda dialog: user.click(dialog.copy))
    assert QApplication.clipboard().image().width() > 2000


def test_no_dot_covers_a_count_of_the_confusion_matrix(user):
    user.open(two_classes(60))
    plot, study = user.space.panes.current.parity, user.study
    notes = [mark for mark in plot.marks if hasattr(mark, "text")]
    for note in notes:
        actual, said = round(note.place.x()), round(note.place.y())
        inside = (study.data.samples.y == actual) & (study.validation.predictions == said)
        assert int(note.text.split()[0]) == inside.sum()
        (_, height), dots = plot.pixels(actual, note.place.y())[0], plot.pixels(*plot.points.T)
        assert np.abs(dots[:, 1] - height).min() > 10
    assert len(notes) == 4


def test_a_calculator_is_exported_or_refused_before_a_name_is_asked(user):
    user.open(smooth(9))
    user.paths.append(path := user.folder / "calculator.xlsx")
    user.menu("Export calculator")
    headers = next(openpyxl.load_workbook(path, read_only=True)["Predict"].values)
    assert headers == ("a", "b", "c", "y", "Check")
    user.document.set_options("Kernel", model="textbook", kernel="matern")
    user.menu("Export calculator")
    assert "Matérn ν" in user.asked[-1]
