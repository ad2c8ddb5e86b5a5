"""Statistical promises that ordinary use would not show to be broken."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import engine
from engine.base import silent
from engine.edits.rows import seal_rows, seal_share
from engine.numerics.calibration import conformal_quantile
from engine.study.looks import run_sealed
from engine.study.study_cache import StudyCache
from engine.validation.claim import Claim
from engine.validation.comparison import compare
from tests.support import project_of, smooth, study_of

X = ["a", "b", "c"]


def thrice(settings):
    frame = smooth(settings)
    return pd.concat([frame.assign(y=frame.y + shift) for shift in (0, 0.03, -0.02)])


def test_no_rival_predicts_pure_noise():
    noise = np.random.default_rng(1).normal(size=30)
    study = study_of(smooth(30).assign(y=noise), folds=2)
    *_, found = compare(study.data, study.validation, silent)
    assert len(found.contenders) > 8
    assert min(contender.error.value for contender in found.contenders) > 0.88 * noise.std()


@pytest.mark.parametrize("tied_by", ["setting", "group"])
def test_the_final_test_counts_repeats_once(tied_by):
    frame = thrice(24) if tied_by == "setting" else smooth(72).assign(lot=np.arange(72) % 24)
    project = project_of(frame, roles={"group": "lot"} if tied_by == "group" else {}, folds=2)
    sealed = seal_rows(project, frozenset(row for row in range(72) if row % 24 < 8))
    result = run_sealed(StudyCache().study(sealed), Claim(limit=50.0))
    assert (len(result.plain.samples), result.claimed.rows, result.claimed.exceeded) == (24, 8, 0)
    assert result.claimed.bound == pytest.approx(stats.beta.ppf(0.95, 1, 8))


def test_a_row_is_set_aside_with_its_repeats_and_its_group():
    assert seal_rows(project_of(thrice(12)), frozenset([14])).sealed == {2, 14, 26}
    grouped = project_of(smooth(24).assign(lot=np.arange(24) // 4), roles={"group": "lot"})
    assert seal_rows(grouped, frozenset([5])).sealed == {4, 5, 6, 7}
    sealed = seal_share(project_of(thrice(12)), 0.25, latest=False).sealed
    assert (len(sealed), len({row % 12 for row in sealed})) == (9, 3)


@pytest.mark.parametrize("level", [0.8, 0.9])
def test_an_interval_leaves_room_for_the_new_row_among_the_misses(level):
    """A new miss is as likely to take any of n + 1 ranks, so rank k covers k / (n + 1)."""
    for rows in range(10, 60):
        rank = conformal_quantile(np.arange(1.0, rows + 1), rows, level)
        assert math.ceil(level * (rows + 1) - 1e-9) <= rank <= math.floor(level * (rows + 1)) + 1


@pytest.mark.parametrize(("goal", "sign"), [("max", 1), ("min", -1)])
def test_suggestions_explore_once_the_best_region_is_known(goal, sign):
    x = np.concatenate([np.linspace(0, 3, 25), np.linspace(7, 8, 8)])
    model = engine.fit(x, sign * np.sin(3 * x) * np.exp(-x / 20))
    candidates = np.array([0.56, 1.55, 5.3])  # beside the best run, a known poor one, unknown
    assert np.argmax(sign * model.predict(candidates)) == 0
    assert list(engine.suggest(model, candidates, goal)) == [2]


@pytest.mark.parametrize("scatter", ["proportional", "additive", "narrow", "all but constant"])
def test_the_log_scale_is_chosen_where_it_predicts_better(scatter):
    frame, noise = smooth(60), np.random.default_rng(2).normal(size=60)
    y = {
        "proportional": np.exp(4 * frame.a + frame.b + 0.1 * noise),
        "additive": 1 + 100 * np.maximum(frame.a + frame.b, 0) + 0.3 * noise,
        "narrow": np.exp(0.5 * frame.a + 0.01 * noise),
        "all but constant": np.exp(0.1 * frame.a + 0.002 * noise),
    }[scatter]
    assert y.min() > 0
    model = engine.fit(frame[X], y, scale="auto")
    assert model.core.spec.target.log == (scatter in ("proportional", "narrow"))


def test_a_claim_is_unchanged_by_pasting_the_test_rows_twice():
    frame, found = smooth(40), []
    for table in (frame, pd.concat([frame, frame[30:]])):
        project = replace(project_of(table, folds=2), sealed=frozenset(range(30, len(table))))
        found.append(run_sealed(StudyCache().study(project), Claim(limit=0.15)).statement)
    assert found[0] == found[1]
