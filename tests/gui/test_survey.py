"""Spectra in the window before a result is picked."""

import numpy as np
import pytest

from tests.curves import AXIS, mixtures, peak


def with_an_odd_one():
    frame = mixtures(30, scatter=0.0)
    frame.iloc[7, :-1] += 0.05 * peak(1080)
    return frame


def test_an_odd_spectrum_is_named_and_a_click_selects_its_row(user):
    user.open(with_an_odd_one().drop(columns="y"), target=None)
    survey = user.pane("overview").survey
    user.choose(survey.count, "3")
    assert "Beyond a limit: row 8" in survey.statement.text()
    user.click(
        survey.distances.viewport(), user.pixel(survey.distances, *survey.distances.points[7])
    )
    assert user.selection.row_ids == {7}
    user.document.decide("Exclude", excluded=frozenset({7}))
    user.rest()
    assert "row 8" not in survey.statement.text()
    assert len(survey.scores.points) == 29


def test_the_components_the_colours_and_the_pre_processing_are_chosen(user):
    user.open(mixtures(30), target=None)
    survey = user.pane("overview").survey
    user.choose(survey.across, "PC 2")
    user.choose(survey.up, "PC 3")
    assert survey.scores.across.shown.title.startswith("PC 2")
    assert survey.scores.up.shown.title.startswith("PC 3")
    user.choose(survey.colour, "y")
    assert survey.scores.bands.scale.title == "y"
    before = survey.scores.points.copy()
    user.choose(survey.steps, "SNV")
    user.rest()
    assert (survey.scores.points != before).all()
    assert not user.document.history.canUndo()
    user.open(mixtures(30)[["1000", "y"]], target=None)
    assert not user.pane("overview").survey.isVisible()


@pytest.mark.slow
def test_the_components_can_be_reached_once_a_result_is_picked(user):
    user.open(mixtures(14))
    pane = user.pane("spectra")
    user.click(pane.as_survey)
    user.rest()
    assert pane.survey.scores.isVisible()
    assert not pane.effects.isVisible()
    assert pane.survey.scores.bands.scale.title == "y"
    user.click(pane.as_model)
    user.rest()
    assert pane.effects.isVisible()
    assert user.space.why.isVisible()
    assert not pane.survey.isVisible()


def test_a_few_spectra_are_drawn_without_components(user):
    user.open(mixtures(4).drop(columns="y"), target=None)
    survey = user.pane("overview").survey
    assert survey.curves.isVisible() and len(survey.curves.traces.curves) == 4
    assert not (survey.count.isVisible() or survey.scores.isVisible())


@pytest.mark.slow
def test_a_day_s_bad_scans_are_pointed_out_and_do_not_reshape_the_frozen_components(user):
    frame = with_an_odd_one()
    frame.iloc[7, :-1] += 0.3 * peak(1080)
    user.open(frame[:24].assign(File=[f"G-{row:03}" for row in range(24)]))
    assert "row 8" in user.space.verdict.warning.toolTip()
    user.click(user.space.model.freezer.button)
    pane = user.pane("spectra")
    user.click(pane.as_survey)
    user.rest()
    before = pane.survey.scores.points.copy()
    curve = frame.iloc[25, :-1].to_numpy()
    files = {"G-001": (AXIS, curve + 3 * peak(1100)), "G-092": (AXIS[:60], curve[:60])}
    for name, columns in files.items():
        np.savetxt(user.folder / f"{name}.txt", np.column_stack(columns))
    user.window.files.read_spectra([user.folder / f"{name}.txt" for name in files])
    user.rest()
    assert "Left out: G-092.txt" in user.asked[-1] and "G-001 (rows 2 and 25)" in user.asked[-1]
    assert "row 25" in user.space.verdict.warning.toolTip()
    assert user.space.panes.tabs.tabText(user.space.panes.tabs.currentIndex()) == "New samples"
    user.pane("spectra")
    np.testing.assert_allclose(pane.survey.scores.points[:24], before, atol=1e-9)
    assert "Beyond a limit: row 25" in pane.survey.statement.text()
