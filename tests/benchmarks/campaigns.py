"""Whole campaigns on simulated processes: 16 designed runs, then three rounds of four."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.base import silent
from engine.edits.campaign import add_design, add_runs, described_campaign
from engine.edits.goals import set_goals
from engine.edits.roles import mark_results
from engine.edits.settle import with_table
from engine.planning.advice import advise
from engine.planning.designs.request import Request
from engine.planning.goals import Goal
from engine.study.planning import Planning
from engine.study.region import region_of
from engine.study.study_cache import StudyCache
from tests.benchmarks.common import smooth_table
from tests.benchmarks.processes import PROCESSES
from tests.support import project_of

DESIGNED, ROUNDS, BATCH, SEEDS = 16, 3, 4, 8


def _planned(process):
    project = described_campaign(process.factors, process.rules, ["Wanted", "Unwanted"])
    wanted, unwanted = project.modelled
    return set_goals(project, {wanted.id: Goal("max"), unwanted.id: Goal(high=process.limit)})


def _truth(process, region, x):
    columns = {
        f.name: np.array(f.levels)[values.astype(int)] if f.levels else values
        for f, values in zip(region.fields, x.T, strict=True)
    }
    return np.column_stack(process.results(pd.DataFrame(columns)))


def _in_spec(process, truth):
    return np.where(truth[:, 1] <= process.limit, truth[:, 0], 0)


def _optimum(process, region):
    """The best true result in spec, by brute force."""
    random = np.random.default_rng(0)
    x = region.sample(20_000, random)
    for reach in (0.2, 0.2, 0.1, 0.1, 0.05, 0.05, 0.02, 0.02, 0.01, 0.01):
        top = x[np.argsort(-_in_spec(process, _truth(process, region, x)))[:100]]
        moves = region.near(np.repeat(top, 100, axis=0), random, reach)
        x = np.unique(np.vstack([top, moves]), axis=0)
    return _in_spec(process, _truth(process, region, x)).max()


def _measured(project, process, noise):
    """The project with every run's results, those results, and their true values."""
    frame = pd.DataFrame({c.name: c.values for c in project.features})
    truth, noise = np.column_stack(process.results(frame)), noise[: len(frame)] * process.noise
    y = np.column_stack([truth[:, 0] + noise[:, 0], truth[:, 1] * np.exp(noise[:, 1])])
    columns = (replace(c, values=v) for c, v in zip(project.modelled, y.T, strict=True))
    return with_table(project, project.table.with_columns(*columns)), y, truth


def _campaign(process, seed):
    """Every run's true result if it is in spec, and what was said before each round."""
    project = add_design(_planned(process), Request(runs=DESIGNED, seed=seed))
    noise = np.random.default_rng(seed).normal(size=(DESIGNED + ROUNDS * BATCH, 2))
    said = []
    for _ in range(ROUNDS):
        project, *_ = _measured(project, process, noise)
        campaign = Planning(StudyCache().studies(project)).campaign
        said.append(advice := next(advise(campaign, BATCH, None, silent)))
        project = add_runs(project, advice.suggestions.x, campaign.region.fields)
    _, y, truth = _measured(project, process, noise)
    chances = np.concatenate([advice.suggestions.forecast.chance_in_spec for advice in said])
    outlooks = [advice.outlook for advice in said]
    return _in_spec(process, truth), chances, y[DESIGNED:, 1] <= process.limit, outlooks


def _loops():
    shares, chances, met, gains, left = [], [], [], [], []
    for name, process in PROCESSES.items():
        optimum, reached = _optimum(process, region_of(_planned(process))), []
        for seed in range(SEEDS):
            results, said, came, outlooks = _campaign(process, seed)
            best = np.maximum.accumulate(results)[DESIGNED - 1 :: BATCH]
            reached.append(best[[0, -1]] / optimum)
            chances, met = [*chances, *said], [*met, *came]
            for outlook, before, after in zip(outlooks, best, best[1:], strict=False):
                if outlook.gain is not None:
                    gains.append([after - before > g for g in (outlook.gain, outlook.lucky_gain)])
                left += [1 - before / optimum] * outlook.should_stop
        shares.append(np.mean(reached, axis=0))
        yield f"{name}: {shares[-1][1]:.1%} of the best in spec ({shares[-1][0]:.0%} by the design)"
    yield f"Mean: {np.mean(shares, axis=0)[1]:.1%}"
    yield f"Suggestions in spec: {np.mean(met):.0%}, and {np.mean(chances):.0%} by their chances"
    beyond = np.mean(gains, axis=0)
    yield f"Rounds gaining more than was likely: {beyond[0]:.0%}; with luck: {beyond[1]:.0%}"
    yield f"Told to stop {len(left)} times, {np.mean(left or [np.nan]):.1%} short of the best"


def _batch_time():
    x, y = smooth_table(200, 6)
    frame = x.assign(a=y, b=np.exp(x.x0 + x.x2 * x.x3) + 0.1 * y, c=x.x1**2 + x.x4 + 0.05 * y)
    project = project_of(frame, "a", folds=3)
    project = mark_results(project, results := project.table.columns[-3:])
    for kinds in (
        [Goal("max"), Goal(high=1), Goal(low=0)],
        [Goal("max"), Goal("min"), Goal("max")],
    ):
        goals = {column.id: goal for column, goal in zip(results, kinds, strict=True)}
        planning, start = (
            Planning(StudyCache().studies(set_goals(project, goals))),
            time.process_time(),
        )
        first, whole = (
            time.process_time() - start for _ in advise(planning.campaign, 4, None, silent)
        )
        yield f"{planning.campaign.text}: batch {first:.2f} CPU s, best setting {whole:.2f}"


def run(_folder):
    yield from _batch_time()
    yield from _loops()
