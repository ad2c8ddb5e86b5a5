"""Folds that share the start of their searches learn nothing of the rows that they test."""

import numpy as np
import pytest

import engine
from engine.base import silent
from engine.numerics import fitting
from engine.validation.shared_start import shared_starts
from tests.support import smooth


def validation_of(frame, **options):
    return engine.validate(frame[["a", "b", "c"]], frame.y, **options).validation


def starts_of(validation):
    return shared_starts(validation.samples, validation.folds, validation.options, silent)


@pytest.fixture(scope="module", params=[280, 400], ids=["two kernels", "local blocks"])
def validation(request):
    return validation_of(smooth(request.param))


def test_no_result_that_a_fold_tests_reaches_its_predictions(validation):
    assert len(starts_of(validation)) == 10
    frame, tested = smooth(len(validation.samples)), validation.folds[3].test
    frame.loc[tested, "y"] += 3 * frame.c[tested]
    is_same = validation_of(frame).predictions == validation.predictions
    assert list(np.flatnonzero(is_same)) == list(tested)


def test_the_error_is_that_of_folds_searched_from_scratch(validation):
    samples, misses = validation.samples, []
    for fold in validation.folds:
        model = fitting.fit(samples.take(fold.train), validation.options)
        misses += list(model.predict(samples.x[fold.test]) - samples.y[fold.test])
    assert validation.error.value == pytest.approx(np.sqrt(np.mean(np.square(misses))), rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("is_log", [False, True])
def test_over_decades_the_folds_find_the_scale_on_which_the_noise_is_even(is_log):
    frame, true = smooth(400), smooth(400, noise=0).y
    y = np.exp(3 * frame.y) if is_log else (true - 4) ** 4 + 3 * (frame.y - true).abs()
    validation = validation_of(frame.assign(y=y), scale="auto")
    assert all(scouted.is_scale_tried for scouted in starts_of(validation).values())
    assert [tuned.log_scale for tuned in validation.fold_tuning] == [is_log] * 10


@pytest.mark.slow
def test_a_fold_with_results_far_below_zero_leaves_its_teams_log_scale():
    frame = smooth(400)
    tested = validation_of(frame).folds[0].test
    y = np.exp(3 * frame.y)
    y[tested] *= -1
    validation = validation_of(frame.assign(y=y), scale="auto")
    assert starts_of(validation)[2].start.log_scale
    assert [tuned.log_scale for tuned in validation.fold_tuning] == [True] + [False] * 9
