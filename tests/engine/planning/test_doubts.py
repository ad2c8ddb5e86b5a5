"""Advice under both readings of a doubted row, and for a result that cannot be predicted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.base import silent
from engine.planning import objective
from engine.planning.advice import advise
from engine.planning.goals import Goal
from engine.planning.tradeoff import leading_pair, trade_off
from engine.wording.advice import best_text, cautions
from tests.campaigns import planning_of, reaction

CORNER = [0.92, 0.9]


def cliff(x):
    return 1 / (1 + np.exp(-30 * (x.sum(axis=-1) - 1.65)))


def runs_with_a_corner(seed, side, repeats=()):
    """Only the last runs lie beyond the cliff. `repeats` are that setting's further results."""
    random = np.random.default_rng(seed)
    x = random.random((80, 2)).round(2)
    x = np.vstack([x[x.sum(axis=1) < 1.45][:23], [CORNER] * (1 + len(repeats))])
    values = side(x, random.normal(size=len(x)))
    values[24:] = repeats
    yields = 30 + x @ [35, 25] + random.normal(0, 1, len(x))
    return pd.DataFrame({"A": x[:, 0], "B": x[:, 1], "Yield": yields, "Side": values}).round(4)


def impurity(x, noise):
    return 0.2 + 0.1 * x[:, 0] + 6 * cliff(x) + 0.01 * noise


def purity(x, noise):
    return 98 - x[:, 0] - 40 * cliff(x) + 0.1 * noise


def microbes(x, noise):
    return 10 ** (3 - 2 * x[:, 0] + 5 * cliff(x) + 0.05 * noise)


def advice_for(frame, goals, count=4):
    *_, advice = advise(planning_of(frame, goals).campaign, count, None, silent)
    return advice


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    ("side", "limit"),
    [(impurity, Goal(high=0.5)), (purity, Goal(low=95)), (microbes, Goal(high=3000))],
)
def test_a_doubted_runaway_is_never_called_safe(side, limit):
    advice = advice_for(runs_with_a_corner(1, side), {"Yield": Goal("max"), "Side": limit})
    campaign, (limited,) = advice.campaign, advice.campaign.limited
    assert limited.model.is_doubted[-1] and limited.is_log == (side is microbes)
    at_corner, beyond, far = campaign.chance_in_spec(np.array([CORNER, [1, 1], [0.5, 0.2]]))
    assert max(at_corner, beyond) < 0.05 and far > 0.9
    assert cliff(advice.best.x) < 0.1
    assert advice.suggestions.x[0] == pytest.approx(CORNER, abs=0.01)
    assert cliff(advice.suggestions.x[1:]).max() < 0.1
    assert "row 24 is doubted" in best_text(campaign, advice.best)
    assert not cautions(campaign, np.array([0.5, 0.2]))
    assert not advice.outlook.should_stop and not campaign.is_benchmark[-1]


def trusting_the_corner(project):
    trusted = frozenset(project.table.row_ids[23:].tolist())
    responses = tuple(replace(response, trusted=trusted) for response in project.responses)
    return replace(project, responses=responses)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(("size", "runs"), [(0.6, 1), (3, 1), (60, 2)])
def test_a_runaway_that_counts_in_full_keeps_all_advice_away(size, runs):
    def side(x, noise):
        return 0.2 + 0.1 * x[:, 0] + size * cliff(x) + 0.03 * noise

    frame = runs_with_a_corner(5, side, [size + 0.3] * (runs - 1))
    goals = {"Yield": Goal("max"), "Side": Goal(high=0.5)}
    campaign = planning_of(frame, goals, change=trusting_the_corner).campaign
    *_, advice = advise(campaign, 4, None, silent)
    assert not campaign.limited[0].model.is_doubted.any()
    assert campaign.chance_in_spec(np.array([CORNER, [0.85, 0.85], [1, 1]])).max() < 0.05
    assert side(advice.best.x[None], 0) < 0.5 and cliff(advice.suggestions.x).max() < 0.1


def test_runs_that_drift_out_of_spec_are_no_runaways():
    campaign = planning_of(reaction(), {"Yield": Goal("max"), "Impurity": Goal(high=0.5)}).campaign
    assert not campaign.is_in_spec.all() and not campaign.limited[0].outliers


def test_the_front_keeps_clear_of_a_doubted_runaway():
    goals = {"Yield": Goal("max"), "Side": Goal(high=0.5)}
    campaign = planning_of(runs_with_a_corner(1, impurity), goals).campaign
    front = trade_off(campaign, leading_pair(campaign)).predicted.x
    assert len(front) and cliff(front).max() < 0.5


def test_factors_that_play_no_part_are_no_way_round_a_runaway():
    frame = runs_with_a_corner(1, impurity)
    idle = np.random.default_rng(0).random((2, 24)).round(2)
    frame = frame.assign(C=idle[0], D=idle[1])[["A", "B", "C", "D", "Yield", "Side"]]
    campaign = planning_of(frame, {"Yield": Goal("max"), "Side": Goal(high=0.5)}).campaign
    corners = np.array([[*CORNER, c, d] for c in (0, 1) for d in (0, 1)])
    assert campaign.limited[0].model.is_doubted[-1]
    assert campaign.chance_in_spec(corners).max() < 0.05


@pytest.mark.slow
def test_a_repeat_settles_a_runaway_either_way():
    goals = {"Yield": Goal("max"), "Side": Goal(high=0.5)}
    cleared = advice_for(runs_with_a_corner(1, impurity, [0.29]), goals)
    assert cleared.best.x.sum() >= sum(CORNER) and cleared.best.forecast.chance_in_spec[0] > 0.9
    assert not cautions(cleared.campaign, cleared.best.x)
    confirmed = advice_for(runs_with_a_corner(1, impurity, [6.2]), goals)
    assert cliff(np.vstack([confirmed.best.x, confirmed.suggestions.x])).max() < 0.5
    assert confirmed.campaign.chance_in_spec(np.array([[1.0, 0.75]]))[0] < 0.5


def flat_but_for_a_hit(sign, repeats=()):
    random = np.random.default_rng(2)
    x = np.vstack([random.random((23, 3)).round(2), [[0.4, 0.6, 0.5]] * (1 + len(repeats))])
    y = 10 + 8 * x[:, 0] + random.normal(0, 0.5, len(x))
    y[23:] = [55, *repeats]
    return pd.DataFrame(x, columns=list("ABC")).assign(Y=(sign * y).round(2)), x[-1]


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(("sign", "goal"), [(1, Goal("max")), (-1, Goal("min")), (1, Goal(low=40))])
def test_a_lone_hit_gets_a_repeat_and_half_of_the_round(sign, goal):
    frame, hit = flat_but_for_a_hit(sign)
    advice = advice_for(frame, {"Y": goal}, 5)
    away = np.linalg.norm(advice.suggestions.x - hit, axis=1)
    assert away[0] < 0.01 and (away[[1, 3]] < 0.3).all()
    assert "row 24" in advice.suggestions.reasons[1]
    assert "better setting may lie near it" in best_text(advice.campaign, advice.best)


def test_several_slips_are_repeated_in_one_round():
    frame = reaction(50)
    frame.loc[[3, 17], "Yield"] *= 10
    repeats = advice_for(frame, {"Yield": Goal("max")}, 6).suggestions.x[:2]
    assert np.sort(repeats[:, 0]) == pytest.approx(np.sort(frame.Temp[[3, 17]]), abs=1)


def test_a_slip_costs_one_round():
    frame, slip = flat_but_for_a_hit(1, [13.0])
    advice = advice_for(frame, {"Y": Goal("max")})
    assert (advice.suggestions.x[:, 0] > 0.75).all() and not advice.suggestions.starts_with_repeat
    assert not cautions(advice.campaign, slip)


def test_a_table_with_no_doubted_row_does_no_extra_work(monkeypatch):
    monkeypatch.setattr(objective, "OutlierReach", None)
    advice = advice_for(reaction(), {"Yield": Goal("max"), "Impurity": Goal(high=0.5)})
    assert not cautions(advice.campaign, advice.best.x)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_result_that_is_noise_gets_the_chance_of_a_guess(seed):
    random = np.random.default_rng(seed)
    frame = reaction(24, seed).assign(Impurity=random.uniform(0, 1, 24).round(2))
    campaign = planning_of(frame, {"Yield": Goal("max"), "Impurity": Goal(high=0.5)}).campaign
    x, share = campaign.region.sample(300, random), (frame.Impurity <= 0.5).mean()
    assert campaign.chance_in_spec(x).max() == pytest.approx(share, abs=0.08)
    (said,) = cautions(campaign, x[0])
    assert "Impurity" in said and "guessing" in said


def test_a_lost_run_is_neither_measured_failed_nor_pending():
    frame = reaction(20).astype({"Yield": object})
    frame.loc[[3, 4, 5], "Yield"] = ["sample lost", "failed", ""]
    runs = planning_of(frame, {"Yield": Goal("max")}).campaign.runs
    assert [len(runs.measured), len(runs.failed), len(runs.pending)] == [17, 1, 1]
