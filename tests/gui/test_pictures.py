"""The pictures in Why: their numbers add up, and can be read."""

import re

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QTransform

from engine.chemistry.molecules import Highlight, drawing
from engine.explanation.waterfall import waterfall
from gui.plotting.figures.likeness import pictures
from gui.plotting.marks import BarNumbers, Note
from gui.widgets.structures import note_boxes
from tests.curves import alcohols, mixtures
from tests.support import study_of


def numbers_in(text):
    return [float(own.replace("−", "-")) for own in re.findall(r"[−+]?\d[\d.]*\d|[−+]?\d", text)]


def draw(plot, frame, row):
    """Beside a second input, and with scatter, neither of which the picture shows."""
    heat, scatter = np.random.default_rng(0).normal(size=(2, len(frame)))
    frame = frame.assign(Temp=heat, y=frame.y + frame.y.std() * (heat + scatter / 3))
    why = study_of(frame, folds=2, model="textbook", scale="linear").explain(row)
    pictures(found := waterfall(why, why.neighbours[0]))[0](plot)
    return found


@pytest.mark.parametrize("table", [mixtures, alcohols])
def test_the_caption_adds_up_from_the_measurement_to_the_prediction(plot, table):
    found = draw(plot, table(), 3)
    start, *terms, end = numbers_in(plot.caption.partition(" Main band")[0])
    assert start + sum(terms) == pytest.approx(end, abs=1e-9)
    assert (start, end) == pytest.approx((found.neighbour.measured, found.why.value), abs=0.06)
    assert "other inputs" in plot.caption and "scatter" in plot.caption


def test_every_band_has_a_number_and_the_caption_says_whose_is_higher(plot):
    draw(plot, frame := mixtures(scatter=0), 3)
    place, row, way = re.search(r"band: (\d+), where row (\d+) is (\w+)", plot.caption).groups()
    assert (frame[place][int(row) - 1] > frame[place][3]) == (way == "higher")
    (numbers,) = (mark for mark in plot.marks if isinstance(mark, BarNumbers))
    shown = [numbers_in(note.text)[0] for note in numbers.notes]
    assert list(map(abs, shown)) == sorted(map(abs, shown), reverse=True)
    assert sum(shown) == pytest.approx(numbers_in(plot.caption)[1], abs=1e-9)


@pytest.mark.parametrize("place", [(2, 50), (198, 50), (100, 99)])
def test_a_note_at_the_edge_is_whole(qapp, place):
    area = QRectF(0, 0, 200, 100)
    note = Note("black", "−0.026", QPointF(*place), (0.5, 0.0), QFont())
    assert area.contains(note.box(QTransform(), area))


def test_the_numbers_of_atoms_are_clear_of_bonds_and_of_each_other(qapp):
    groups = [(0, 1, 2, 4, 5), (3,), (7,), (9, 10, 11)]
    notes = tuple(Highlight(atoms, (1, 0.5, 0), "−1.26") for atoms in groups)
    picture = drawing("CCC(Br)(CC)C(=O)NC(N)=O", 210, 130, highlights=notes)
    boxes = note_boxes(picture, notes, QFont(), 210, 130)
    ink = np.linspace(*picture.atoms[picture.bonds.T], 30).reshape(-1, 2)
    for place, (box, atoms) in enumerate(zip(boxes, groups, strict=True)):
        assert QRectF(0, 0, 210, 130).contains(box)
        assert not any(map(box.intersects, boxes[:place]))
        assert not any(box.contains(*point) for point in ink)
        assert (
            np.linalg.norm(picture.atoms[list(atoms)] - box.center().toTuple(), axis=1).min() < 40
        )


@pytest.mark.parametrize(("asked", "is_said"), [(4.5, False), (12.0, True)])
def test_a_share_above_the_whole_is_explained(asked, is_said):
    frame = pd.DataFrame({"a": [*range(10), asked], "y": [*np.sin(np.arange(10) / 3), np.nan]})
    why = study_of(frame, folds=2).explain(10)
    assert (why.shares.max() > 1) == is_said
    assert ("above 100%" in " ".join(why.notes)) == is_said
