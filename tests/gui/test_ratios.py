"""A result that spans decades is missed by a factor, and is drawn so."""

import numpy as np
import pytest

from gui.plotting.axis import Scale
from tests.support import smooth


@pytest.fixture
def potent(user):
    frame = smooth(30)
    user.open(frame.assign(y=10 ** (2 * frame.y - 8)).rename(columns={"y": "IC50 (nM)"}), "IC50")
    user.document.set_options("Fewer folds", folds=3)
    assert user.study.data.samples.outcome.is_by_ratio
    return user


def test_factors_are_round_on_both_sides_of_one():
    scale = Scale(is_factor=True)
    step, places = scale.ticks(-0.8, 1.05, 8)
    assert scale.tick_texts(places, step) == ["÷5", "÷2", "×1", "×2", "×5", "×10"]
    np.testing.assert_allclose(10 ** np.array(places), [0.2, 0.5, 1, 2, 5, 10])


@pytest.mark.slow
def test_the_wanted_error_is_typed_as_a_factor(potent):
    pane = potent.pane("curve")
    assert pane.curve.up.shown.is_factor and float(pane.wanted.placeholderText()) > 1
    potent.enter(pane.wanted, "30")
    assert pane.answer.text() == "You already have the rows for an error of ×30."
    potent.enter(pane.wanted, "0.3")
    assert "above 1" in pane.answer.text()


def test_results_are_on_log_axes_and_misses_are_factors(potent):
    assert potent.pane("fit").curve.up.shown.is_log
    assert potent.pane("plane").map.bands.scale.is_log
    assert potent.pane("embedding").map.bands.scale.is_log
    effects = potent.pane("effects")
    potent.choose(effects.view, "Main effects")
    assert effects.plots[0].up.shown.is_log
    assert potent.pane("errors").residuals.up.shown.is_factor
    surface = potent.pane("map").map.bands
    assert surface.scale.is_factor and len(surface.colours) > 8
    drift = potent.pane("drift")
    drift.sheet.selectRow(0)
    assert drift.strips.across.shown.title == "Measured ÷ predicted (factor)"
