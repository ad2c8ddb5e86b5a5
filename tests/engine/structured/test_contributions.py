"""What each band adds to a prediction, on spectra whose causes are known."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.explanation.band_effects import band_effects
from engine.explanation.contributions import contributions
from engine.explanation.waterfall import waterfall
from engine.wording.neighbour_table import NeighbourTable
from tests.curves import (
    ANALYTE,
    AXIS,
    INTERFERENT,
    causal_and_idle,
    mixtures,
    names_the_cause,
    peak,
)
from tests.engine.structured.test_spectra import split
from tests.support import study_of


def spectrum_step(study, row):
    why = study.explain(row)
    found = waterfall(why, why.neighbours[0])
    return found, next(step for step in found.steps if step.contributions)


def total(shares):
    return sum(band.change for band in shares.bands) + shares.drift


@pytest.mark.parametrize("idle", [0, 6])
def test_each_band_adds_what_its_own_substance_does(idle):
    random = np.random.default_rng(0)
    amounts = random.random((46, 3))
    X = amounts @ [peak(1100), peak(1300), idle * peak(1500)] + random.normal(0, 0.001, (46, 120))
    model = engine.fit(pd.DataFrame(X[:40], columns=AXIS), amounts[:40] @ [10, -5, 0]).core
    for row in range(40, 46):
        step = np.diff(model.predict(X[[0, row]]))[0]
        found = contributions(model, model.samples.structured[0], model.predict, X[[0, row]], step)
        causal = [band.change for band in found.bands if band.low <= 1100 <= band.high]
        causal += [band.change for band in found.bands if band.low <= 1300 <= band.high]
        assert causal == pytest.approx((amounts[row] - amounts[0])[:2] * [10, -5], abs=0.1)
        assert sum(causal) == pytest.approx(step, abs=0.05)


@pytest.mark.slow
def test_the_causal_band_is_named_beside_a_larger_idle_one():
    hits = [names_the_cause(*causal_and_idle(seed)) for seed in range(12)]
    assert np.mean(hits) >= 0.95


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": "log"},
        {"model": "textbook"},
        {"spectrum_regions": ((1100, 1250), (1350, 1450))},
    ],
)
def test_the_bands_add_up_to_the_step_beside_another_input(options):
    frame, heat = mixtures(24, scatter=0.03), np.random.default_rng(1).uniform(20, 60, 24)
    frame = frame.assign(Temp=heat, y=10 + frame.y * heat / 40)
    study = study_of(frame, folds=2, **options)
    for row in range(3):
        found, step = spectrum_step(study, row)
        assert total(step.contributions) == pytest.approx(step.change, abs=1e-9)
        assert f"against that of row {found.neighbour.rows[0] + 1}:" in found.sentence()
        assert np.ptp([band.change for band in step.contributions.bands]) > 0


def test_a_converted_transmittance_is_explained_as_the_absorbance_that_it_stands_for():
    X, y = split(mixtures(25))
    plain = engine.fit(X / 4, y).core
    percent = engine.fit(
        100 * 10 ** (-X / 4), y, spectrum_values="percent", spectrum_as="absorbance"
    ).core
    effects, bands = [], []
    for model in (plain, percent):
        (spectrum,), ends = model.samples.structured, model.samples.x[:2]
        step = np.diff(model.predict(ends))[0]
        effects.append(band_effects(model, spectrum).effects)
        found = contributions(model, spectrum, model.predict, ends, step)
        bands.append([(band.peak, band.difference, band.change) for band in found.bands])
    np.testing.assert_allclose(*effects, atol=0.1)  # each is probed at its own few rows
    np.testing.assert_allclose(*bands, atol=1e-3)


def test_classes_and_a_falling_axis_are_explained_too():
    frame = mixtures(30, scatter=0)
    frame = frame.iloc[:, -2::-1].assign(y=np.where(frame.y > frame.y.median(), "rich", "poor"))
    _, step = spectrum_step(study_of(frame, folds=2), 0)
    assert total(step.contributions) == pytest.approx(step.change, abs=1e-9)
    assert min(abs(step.contributions.named()[0].peak - at) for at in (ANALYTE, INTERFERENT)) < 30
    assert all(band.low <= band.peak <= band.high for band in step.contributions.bands)


def test_junk_adds_nothing_and_is_not_named_among_the_neighbours():
    frame = mixtures(24, scatter=0)
    frame.iloc[:, :18] += np.random.default_rng(0).normal(0, 3, (24, 18))
    found, step = spectrum_step(study_of(frame, folds=3), 0)
    assert step.contributions.bands[0].high == 1085
    assert step.contributions.bands[0].change == pytest.approx(0, abs=1e-6)
    for line in NeighbourTable(found.why).rows()[2:-1]:
        assert float(line[-1].split()[-1]) == pytest.approx(ANALYTE, abs=15)
