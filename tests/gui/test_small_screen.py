"""What the window shows at its default size on a laptop, and that its parts agree."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QSettings

from engine.base import silent
from engine.explanation.groups import components, group_scatter
from engine.findings.groups import about_component
from engine.study.ranking import ranking
from gui.plotting.plot import Plot
from gui.report.topics.prediction import blank_rows
from tests.gui.driver import pause
from tests.support import smooth, study_of


@pytest.fixture
def small(user):
    user.window.resize(1161, 653)
    return user


def tilted():
    """Each subject has a slope of its own, and none has a shift."""
    random, time = np.random.default_rng(0), np.tile(np.linspace(-1, 1, 7), 8)
    slopes = np.repeat(np.linspace(-1, 1, 8), 7)
    y = (3 + slopes) * time + random.normal(0, 0.05, 56)
    return pd.DataFrame({"Subject": np.repeat(list("abcdefgh"), 7), "Time": time, "y": y})


def factorial(centres=0):
    x = np.array([*itertools.product([-1, 1], repeat=4), *[[0] * 4] * centres])
    noise = np.random.default_rng(0).normal(0, 2.5, len(x))
    y = 10 * x[:, 0] + 8 * x[:, 0] * x[:, 1] + 3 * x[:, 2] + noise
    y[16:] += 20
    return pd.DataFrame(x, columns=["Temperature", "Pressure", "Stirring", "Idle"]).assign(y=y)


def test_nothing_in_the_errors_pane_lies_over_anything_else(small):
    small.open(tilted())
    pane = small.pane("errors")
    pause(50)
    assert pane.sheet.geometry().bottom() < pane.residuals.y()
    assert pane.residuals.geometry().bottom() < min(pane.coverage.y(), pane.against.y())


def test_groups_that_differ_by_their_curves_are_drawn_and_described_so():
    study = study_of(tilted(), roles={"group": "Subject"}, folds=2)
    (part,), found = components(study.data, study.model), group_scatter(study.model, 0)
    assert "its own curve" in about_component(study.data, study.model, part)
    rises = [found.added[rows[-1]] - found.added[rows[0]] for rows in found.courses]
    np.testing.assert_allclose(rises, 2 * np.linspace(-1, 1, 8), atol=0.25)


def test_scatter_that_the_rows_do_not_show_is_not_laid_on_the_groups():
    frame = tilted().assign(y=lambda frame: np.sin(2 * frame.Time))
    study = study_of(frame, roles={"group": "Subject"}, folds=2)
    (part,) = components(study.data, study.model)
    assert about_component(study.data, study.model, part).startswith("The settings account for")


def test_what_if_and_the_report_say_which_subject_a_prediction_is_for(small):
    asked = pd.DataFrame({"Subject": ["a", "z", ""], "Time": 0.5})
    small.open(pd.concat([tilted(), asked]))
    assert "For a new subject." in small.pane("what-if").note.text()
    table = next(blank_rows(small.study, silent)).table
    assert [row[1] for row in table] == ["Subject", "a", "z (new)", "(new)"]


def test_a_design_s_prediction_and_effects_are_shown_whole(small):
    small.open(factorial(centres=4))
    pane = small.pane("what-if")
    assert pane.warning.isVisible() and pane.shown[1].layers[0].text in pane.note.text()
    assert "new" not in pane.note.text()
    sheet = small.pane("effects").sheet
    pause(50)
    assert sheet.horizontalHeader().length() <= sheet.viewport().width()


def test_a_factor_that_the_effects_table_finds_is_not_greyed_out():
    found = ranking(study_of(factorial(), folds=2)).answer()
    stirring = next(one for one in found.ranked if one.name == "Stirring")
    assert not stirring.is_clear and "Stirring" in found.statement
    assert [one.name for one in found.ranked if not found.matters(one)] == ["Idle"]


@pytest.mark.slow
def test_no_column_is_cut_to_a_sliver(small):
    frame = smooth(40).round(2)
    small.open(frame.assign(d=frame.y.to_numpy()[::-1])[[*frame.columns[:-1], "d", "y"]])
    for width in range(1100, 1300, 13):
        small.window.resize(width, 653)
        pause(5)
        assert min(size for _, _, size in small.view.column_spans()) >= 50


def test_numbers_along_a_short_axis_do_not_touch(qtbot):
    plot = Plot("Short")
    ((_, places),) = plot.across.tickValues(455, 525, 70)  # one pixel to a unit
    assert places and all(np.diff(places) > plot.fontMetrics().horizontalAdvance("460"))


def test_a_notice_goes_when_its_edit_is_undone(user):
    user.open(smooth(12))
    user.document.set_options("Seed", seed=1)
    user.document.noted.emit("Added 5 runs.")
    assert user.space.notice.isVisible()
    user.menu("Undo")
    assert not user.space.notice.isVisible()


def test_file_pickers_start_beside_the_data(user):
    user.open(smooth(12), target="")
    assert Path(QSettings().value("folder")) == user.folder
