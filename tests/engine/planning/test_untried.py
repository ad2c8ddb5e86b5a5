"""What planning makes of things that no run has shown: new levels, and a guessed estimate."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base import silent
from engine.edits.roles import set_role
from engine.explanation.prediction import predict
from engine.planning.acquisition import Belief
from engine.planning.forecast import forecast
from engine.planning.goals import Goal
from engine.planning.outlook import outlook
from engine.study.study_cache import StudyCache
from tests.campaigns import planning_of
from tests.engine.test_related import with_earlier
from tests.support import project_of

GRID = pd.DataFrame(
    [(ligand, heat, time) for ligand in "ABCDE" for heat in range(6) for time in range(4)],
    columns=["Ligand", "Heat", "Time"],
)


def yields(runs, **of_ligand):
    return (runs.Ligand.map(of_ligand) + 4 * runs.Heat + np.sin(runs.Time)).to_numpy()


@pytest.fixture(scope="module")
def earlier():
    runs = GRID.sample(50, random_state=0)
    return runs, yields(runs, A=40, B=25, C=25, D=20, E=20)


@pytest.fixture(scope="module")
def borrower(earlier):
    runs = GRID[GRID.Ligand < "D"].sample(9, random_state=1)
    return engine.fit(runs, yields(runs, A=30, B=10, C=25), related=[earlier])


def test_an_opening_batch_does_not_stay_with_the_old_best_level(earlier):
    new = GRID[(GRID.Ligand == "A") & (GRID.Heat == 5)][:1]
    picks = engine.suggest(engine.fit(new, [50.0], related=[earlier]), GRID, count=4)
    assert GRID.Ligand[picks].nunique() >= 3


def test_levels_that_only_the_earlier_campaign_ran_get_a_fair_trial(borrower):
    picked = GRID.iloc[engine.suggest(borrower, GRID, count=4)]
    assert picked.Heat[picked.Ligand >= "D"].groupby(picked.Ligand).max().tolist() == [5, 5]


def test_a_level_that_only_the_earlier_campaign_ran_may_differ_as_the_others_do(borrower):
    model, x = borrower.core, borrower.coding.x(GRID)
    sd, is_new = model.posterior(x).latent_sd, (GRID.Ligand >= "D").to_numpy()
    assert (sd[is_new] ** 2 > model.target.loans[0].kinship.difference).all()
    covariance = np.array([model.covariance(x[::7])(row) for row in range(len(x[::7]))])
    np.testing.assert_allclose(covariance.diagonal(), sd[::7] ** 2, rtol=1e-4)
    assert np.linalg.eigvalsh(covariance).min() > -1e-6


def test_a_profile_has_the_levels_that_only_the_earlier_campaign_ran(earlier):
    runs = GRID[GRID.Ligand < "D"].sample(9, random_state=1)
    project = project_of(runs.assign(Yield=yields(runs, A=30, B=10, C=25)), "Yield", folds=3)
    study = StudyCache().study(with_earlier(project, earlier[0].assign(Yield=earlier[1])))
    assert study.profiler.grid(0, study.data.samples.x[0], 10, 0).tolist() == [0, 1, 2, 3, 4]


def test_nobody_is_told_to_stop_while_an_allowed_level_is_untried():
    runs = GRID[GRID.Ligand < "D"]
    frame = runs.assign(Yield=yields(runs, A=30, B=10, C=25))
    campaign = planning_of(frame, {"Yield": Goal("max")}).campaign
    tried = campaign.runs.measured
    assert outlook(campaign, tried[:3], tried).should_stop
    offered = tried[:1].copy()
    offered[:, 0] = campaign.region.fields[0].codes(["D"])
    found = outlook(campaign, tried[:3], np.vstack([tried, offered]))
    assert not found.should_stop and "no run has tried Ligand" in found.statement


def test_an_imagined_run_is_unsure_of_an_estimate_that_it_only_borrows():
    def early(x):
        return 30 + 10 * np.sin(5 * x[:, 0]) + 10 * np.cos(4 * x[:, 1] + 3 * x[:, 2])

    def with_baseline(project):
        return set_role(project, [project.table.index("Early")], "baseline")

    random = np.random.default_rng(0)
    x = random.random((25, 3)).round(2)
    frame = pd.DataFrame(x, columns=["a", "b", "c"]).assign(Early=early(x))
    frame["Final"] = 1.5 * frame.Early + random.normal(0, 0.5, 25)
    campaign = planning_of(frame, {"Final": Goal("max", low=45)}, change=with_baseline).campaign
    (aim,), imagined = campaign.aims, campaign.region.sample(200, random)
    found, truth = forecast(campaign, imagined), 1.5 * early(imagined)
    low, high = found.predictions[aim].low, found.predictions[aim].high
    assert np.mean((low < truth) & (truth < high)) > 0.8 and np.median(high - low) < 70
    assert np.mean(truth[found.chance_in_spec > 0.9] < 45) < 0.1
    assert np.median(Belief(aim, imagined, silent).sd) > 3
    twins = Belief(aim, imagined[[0, 0]], silent)
    np.testing.assert_allclose(twins.covariance_with(0), twins.variance, rtol=1e-4)

    imagined[:, -1] = early(imagined)  # once it has been measured
    known = forecast(campaign, imagined).predictions[aim]
    np.testing.assert_allclose(known.high, predict(aim.validation, imagined).high)
