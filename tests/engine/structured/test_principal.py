"""Principal components, T² and Q, and the survey of a table's spectra."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA

from engine.base import InputError
from engine.explanation.novelty import SpectrumNovelty
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.principal import Components, held_out_q, new_t2_limit, q_limit, t2_limit
from engine.study.survey import spectra_of, survey_of
from tests.curves import AXIS, mixtures, peak
from tests.support import project_of


def surveys(project, steps):
    return [survey_of(one) for one in spectra_of(project, steps)]


def three_ways(random, rows, points):
    """Normal scores on three components, under white noise."""
    signal = random.normal(size=(rows, 3)) * [1, 0.5, 0.25] @ random.normal(size=(3, points))
    return signal + random.normal(0, 0.01, (rows, points))


@pytest.mark.parametrize(("rows", "points"), [(30, 200), (200, 30)])
def test_components_and_distances_are_those_of_scikit_learn(rows, points):
    curves = three_ways(np.random.default_rng(0), rows, points)
    ours = Components.of(curves, 6)
    t2, q = ours.distances(curves)
    for count in (1, 3, 6):
        theirs = PCA(count, svd_solver="full").fit(curves)
        scores = theirs.transform(curves)
        np.testing.assert_allclose(ours.loadings[:count], theirs.components_, atol=1e-6)
        shares = ours.variances[:count] / ours.total_variance
        np.testing.assert_allclose(shares, theirs.explained_variance_ratio_)
        np.testing.assert_allclose(t2[:, count - 1], (scores**2 / scores.var(0, ddof=1)).sum(1))
        left = curves - theirs.inverse_transform(scores)
        np.testing.assert_allclose(q[:, count - 1], (left**2).sum(axis=1))


def test_with_many_rows_the_limits_are_quantiles_of_chi_squared():
    assert t2_limit(10**6, 4, 0.99) == pytest.approx(stats.chi2.ppf(0.99, 4), rel=1e-3)
    q = 0.3 * stats.chi2.ppf(np.linspace(0, 1, 5001)[1:-1], 12)
    assert q_limit(q, 0.99) == pytest.approx(0.3 * stats.chi2.ppf(0.99, 12), rel=0.01)


@pytest.mark.parametrize(("rows", "points"), [(30, 200), (80, 400), (300, 50)])
def test_one_ordinary_spectrum_in_a_hundred_is_beyond_each_limit(rows, points):
    random, beyond = np.random.default_rng(1), []
    for _ in range(9000 // rows):
        curves = three_ways(random, rows, points)
        t2, q = (own[:, 2] for own in Components.of(curves, 3).distances(curves))
        beyond.append([np.mean(t2 > t2_limit(rows, 3, 0.99)), np.mean(q > q_limit(q, 0.99))])
    for rate in np.mean(beyond, axis=0):
        assert 0.004 < rate < 0.015


def test_odd_rows_do_not_raise_their_own_limit():
    q = np.random.default_rng(0).chisquare(20, 60)
    q[:6] *= 8
    assert (q[:6] > q_limit(q, 0.99)).all()


def test_a_stray_band_shows_in_q_and_a_strong_sample_in_t2():
    frame = mixtures(60, scatter=0.0)
    frame.iloc[7, :-1] += 0.05 * peak(1080)
    frame.iloc[20, :-1] += 2 * peak(1200)
    (survey,) = surveys(project_of(frame), "none")
    found = survey.distances(3)
    assert np.flatnonzero(found.q > 2 * found.q_limit).tolist() == [7]
    assert np.flatnonzero(found.t2 > found.t2_limit).tolist() == [20]
    assert "Beyond a limit: row 8" in survey.text(found)


def test_rows_that_are_excluded_sealed_or_blank_are_not_looked_at():
    frame = mixtures(20)
    frame.iloc[3, :-1] = frame.loc[4, "y"] = np.nan
    project = replace(project_of(frame), excluded=frozenset({0}), sealed=frozenset({1}))
    (survey,) = surveys(project, "none")
    kept = [2, *range(4, 20)]
    assert survey.data.row_ids.tolist() == kept
    np.testing.assert_allclose(survey.components.centre, frame.iloc[kept, :-1].mean())
    np.testing.assert_array_equal(survey.bins.positions, AXIS)


def test_a_converted_transmittance_is_as_odd_as_its_absorbance():
    plain = Spectrum(np.arange(len(AXIS)), "spectrum", AXIS)
    percent = replace(plain, ordinates=("percent", "absorbance"))
    absorbance = mixtures(30).iloc[:, :-1].to_numpy() / 4
    np.testing.assert_allclose(
        SpectrumNovelty(percent, 100 * 10**-absorbance).own.score,
        SpectrumNovelty(plain, absorbance).own.score,
        rtol=1e-5,
    )


def test_too_few_spectra_are_refused_in_words():
    project = project_of(mixtures(5))
    with pytest.raises(InputError, match="at least 6 spectra"):
        surveys(project, "none")


def test_the_limits_for_new_rows_are_crossed_by_about_one_in_a_hundred():
    random, crossed = np.random.default_rng(0), []
    shapes = random.normal(size=(3, 40))
    for _ in range(40):
        curves = random.normal(size=(230, 3)) @ shapes + random.normal(0, 0.05, (230, 40))
        t2, q = (own[:, 2] for own in Components.of(curves[:30], 3).distances(curves[30:]))
        limits = new_t2_limit(30, 3, 0.99), q_limit(held_out_q(curves[:30], 3)[:, 2], 0.99)
        crossed.append([np.mean(t2 > limits[0]), np.mean(q > limits[1])])
    assert np.mean(crossed, axis=0) == pytest.approx([0.01, 0.01], abs=0.008)
