import numpy as np
import pytest
from scipy.stats import binom

from engine import InputError
from engine.validation import bounds
from engine.validation.bounded_claim import bounded_claim
from engine.validation.claim import Claim
from engine.validation.plain_test import plain_test
from tests.support import smooth, study_of


@pytest.mark.parametrize(
    ("rows", "misses", "delta", "exact", "normal"),
    [
        (20, 0, 0.05, 0.13911, 0.13528),
        (50, 3, 0.05, 0.14784, 0.16935),
        (200, 10, 0.01, 0.09818, 0.11291),
    ],
)
def test_known_values(rows, misses, delta, exact, normal):
    assert bounds.exact_bound(rows, misses, delta) == pytest.approx(exact, abs=1e-5)
    assert bounds.normal_bound(rows, misses, delta) == pytest.approx(normal, abs=1e-5)


@pytest.mark.parametrize("rows", [5, 20, 100])
@pytest.mark.parametrize("rate", [0.02, 0.14, 0.5, 0.9])
def test_the_default_bounds_fail_no_more_often_than_delta(rows, rate):
    misses = np.arange(rows + 1)
    chances = binom.pmf(misses, rows, rate)
    assert chances @ [bounds.exact_bound(rows, int(k), 0.05) < rate for k in misses] <= 0.05
    assert chances @ [bounds.mean_bound(rows, k / rows, 0.05) < rate for k in misses] <= 0.05


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    ("claim", "loss"),
    [
        (Claim("absolute", 0.1), np.abs),
        (Claim("squared", 0.02), np.square),
        (Claim("tolerance", 0.05, tolerance=0.1), lambda miss: np.abs(miss) - 0.1),
        (Claim("lopsided", 0.3, cost_high=5), lambda miss: np.maximum(5 * miss, -miss)),
    ],
)
def test_the_final_test_counts_misses_by_the_chosen_loss(claim, loss):
    study, new = study_of(smooth(30)), study_of(smooth(50, 1)).data.samples
    result = bounded_claim(study.data, plain_test(study.data, study.validation, new), claim)
    assert 0 < result.exceeded == (loss(study.model.predict(new.x) - new.y) > claim.limit).sum()


def test_training_rows_cannot_be_the_final_test():
    study = study_of(smooth(20))
    with pytest.raises(InputError, match="copy of a training row"):
        plain_test(study.data, study.validation, study.data.samples)
