"""The analyses that start from a validated model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base import silent
from engine.edits.campaign import accept_rule
from engine.explanation.applicability import STATUS, applicability_of
from engine.explanation.embedding import embedding
from engine.explanation.importance import importances
from engine.explanation.prediction import chance_above, predict
from engine.numerics import fitting, robust
from engine.numerics.model import Model
from engine.planning import decisions
from engine.planning.decisions import Cost
from engine.study.region import region_of
from engine.validation import drift, sigma_lambda
from engine.validation.comparison import compare
from engine.validation.replay import replay
from tests.support import smooth, study_of, two_classes


@pytest.fixture(scope="module")
def study():
    return study_of(smooth(80))


@pytest.fixture(scope="module")
def mixture():
    parts = np.random.default_rng(0).dirichlet([1, 1, 1], 40).round(2)
    frame = pd.DataFrame(
        {"p": parts[:, 0], "q": parts[:, 1], "r": (1 - parts[:, :2].sum(axis=1)).round(2).clip(0)}
    )
    return study_of(frame.assign(y=np.sin(4 * frame.p) + frame.q))


def test_a_training_row_is_explained_without_itself(study):
    why = study.explain(3)
    assert why.influence[3] == 0
    assert why.influence @ study.data.samples.y == pytest.approx(study.validation.predictions[3])
    assert why.shares.sum() == pytest.approx(1)


def test_extrapolation_is_flagged_and_its_column_named():
    frame = smooth(60)
    data = study_of(frame.assign(b=frame.a + 0.1 * frame.b)).data
    applicability = applicability_of(data.samples)
    standing = applicability.locate(np.array([[0.1, 0.1, 0], [0.1, 0.1, 3], [0.8, -0.8, 0]]))
    assert [STATUS[status] for status in standing.status] == ["inside", "outside", "outside"]
    assert "c was measured from" in applicability.describe(standing, 1, data.fields)
    assert "no row has both a above" in applicability.describe(standing, 2, data.fields)


def test_importance_tells_real_columns_from_idle_ones(study):
    found = importances(study.data, study.validation, silent)
    assert [(one.name, one.is_clear) for one in found] == [("a", True), ("b", True), ("c", False)]


def test_columns_that_move_together_share_a_bar():
    study = study_of(smooth(60).assign(c=lambda frame: frame.a + 0.05 * frame.c))
    assert importances(study.data, study.validation, silent)[0].name == "a + c"


def test_the_map_agrees_with_validating_at_its_points():
    study = study_of(smooth(40), model="textbook")
    *_, surface = sigma_lambda.surface(study.validation, silent)
    spec, across, up = study.model.spec, 8, 20
    slid = study_of(
        smooth(40),
        model="textbook",
        sigma_factor=surface.sigmas[across] / spec.sigma,
        lam_factor=surface.lambdas[up] / spec.lam,
    )
    assert surface.error[across, up] == pytest.approx(slid.validation.error.value, rel=1e-5)


def test_drift_names_the_column_that_moved(study):
    same, new = (
        study_of(frame).data.samples
        for frame in (smooth(40, 1), smooth(40, 1).assign(c=lambda f: f.c + 1))
    )
    assert not drift.against(study.data, study.validation, same).has_moved
    assert "differ in c." in drift.against(study.data, study.validation, new).statement


def test_the_chance_of_passing_a_threshold_matches_the_interval(study):
    found = predict(study.validation, np.array([[0.2, 0.3, 0.0]]))
    chances = [
        chance_above(study.validation, found.posterior, end[0])[0]
        for end in (found.low, found.value, found.high)
    ]
    assert chances == pytest.approx([0.95, 0.5, 0.05], abs=0.09)


def test_mixtures_keep_their_sum_in_profiles(mixture):
    moved = mixture.profiler.moved(mixture.profiler.typical, {0: 0.9}, snap=True)
    assert (moved[0], moved.sum()) == pytest.approx((0.9, 1))


def test_levels_that_a_design_keeps_apart_are_outside_and_avoided_once_accepted():
    frame = smooth(90).assign(p=list("uuv") * 30, q=list("jkj") * 30)
    study = study_of(frame, folds=2)
    data, region = study.data, region_of(study.project, study.data)
    assert (
        STATUS[applicability_of(data.samples).locate(np.array([[0, 0, 0, 1, 1.0]])).status[0]]
        == "outside"
    )
    (offered,) = region.offered
    settings = region_of(accept_rule(study.project, offered)).sample(300, np.random.default_rng(0))
    assert {tuple(pair) for pair in settings[:, 3:]} == {(0, 0), (0, 1), (1, 0)}


def test_learning_most_goes_to_the_gap():
    x = np.concatenate([np.linspace(0, 1, 15), np.linspace(3, 4, 15)])
    assert list(
        engine.suggest(engine.fit(x, np.sin(3 * x)), np.array([0.52, 2.0, 3.52]), "learn")
    ) == [1]


@pytest.mark.parametrize("model", ["auto", "textbook"])
def test_the_replay_equals_fresh_fits_with_the_same_parameters(model):
    study = study_of(smooth(24), model=model)
    samples, options = study.data.samples, study.validation.options
    *_, found = replay(study.data, options, silent)
    for seen, prediction in zip(found.seen, found.predictions, strict=True):
        past = np.arange(max(n for n in found.retuned if n <= seen))
        tuned = fitting.tune(samples.take(past), options)
        fresh = Model(robust.extended(samples.take(np.arange(seen)), past, options, tuned))
        assert prediction == pytest.approx(fresh.predict(samples.x[[seen]])[0], abs=1e-6)


def test_a_costly_mistake_is_made_less_often():
    study = study_of(two_classes(90))
    plain, careful = (
        decisions.decide(study.data, study.validation, costs)
        for costs in ((), (Cost("high", "low", 200),))
    )
    assert careful.confusion[0, 1] < plain.confusion[0, 1]
    assert careful.cost.value == pytest.approx((careful.confusion * careful.costs).sum() / 90)


@pytest.mark.slow
def test_the_comparison_says_when_a_line_will_do():
    study = study_of(
        smooth(30).assign(
            y=lambda f: 3 * f.a - 2 * f.b + np.random.default_rng(0).normal(0, 0.3, 30)
        ),
        folds=3,
    )
    *_, found = compare(study.data, study.validation, silent)
    assert len(found.contenders) == 12
    assert found.contenders[0].error.value == pytest.approx(study.validation.error.value)
    assert "straight line does as well" in found.statement


def test_the_map_of_rows_finds_clusters_with_no_model():
    frame = smooth(60)
    frame[["a", "b", "c"]] += 20 * (np.arange(60) % 2)[:, None]
    clusters = embedding(study_of(frame).data.samples, None, 0, silent).clusters
    assert {tuple(clusters[:2]), tuple(clusters[2:4])} == {tuple(clusters[-2:])} and clusters[
        0
    ] != clusters[1]


def test_raising_from_the_callback_cancels(study):
    def impatient(fraction, _stage):
        if fraction > 0.3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        fitting.fit(study.data.samples, replace(study.validation.options, seed=1), impatient)
