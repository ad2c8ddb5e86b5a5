import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from engine.base import silent
from engine.domain.values import Factor
from engine.edits.campaign import add_rule
from engine.explanation.plane import pair
from engine.explanation.prediction import predict
from engine.planning.advice import advise
from engine.planning.best import best_setting
from engine.planning.goals import Goal
from engine.planning.history import history
from engine.planning.tradeoff import trade_off
from engine.planning.window import layers, window_map
from engine.wording.advice import best_text, window_text
from tests.campaigns import blend, planning_of, reaction, true_impurity, true_yield
from tests.support import smooth

IN_SPEC = {"Yield": Goal("max"), "Impurity": Goal(high=0.5)}


@pytest.fixture(scope="module")
def limited():
    return planning_of(reaction(60), IN_SPEC)


@pytest.fixture(scope="module")
def mixed():
    return planning_of(
        blend(), {"Yield": Goal(low=35)}, change=lambda p: add_rule(p, "Temp <= 50 or B <= 40")
    )


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", range(3))
def test_the_best_setting_beats_every_suggestion_and_a_dense_sample(seed):
    campaign = planning_of(smooth(25, seed), {"y": Goal("max")}).campaign
    *_, advice = advise(campaign, 5, None, silent)
    rivals = np.vstack(
        [advice.suggestions.x, campaign.region.sample(20_000, np.random.default_rng(1))]
    )
    model = campaign.objectives[0].model
    assert model.predict(advice.best.x[None])[0] >= model.predict(rivals).max() - 1e-9
    assert campaign.region.allows(advice.best.x[None])[0]


def test_the_best_setting_keeps_a_margin_to_its_limit(limited):
    best = best_setting(limited.campaign)
    assert best.forecast.chance_in_spec[0] >= 0.8
    assert 0.45 < true_impurity(*best.x) < 0.5 and best.x[1] == pytest.approx(6, abs=0.6)


def test_chances_in_spec_come_true(limited):
    new = reaction(6000, seed=9)
    chance = limited.campaign.chance_in_spec(new[["Temp", "Time"]].to_numpy())
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)):
        rows = (chance > low) & (chance <= high)
        assert (new.Impurity[rows] <= 0.5).mean() == pytest.approx(chance[rows].mean(), abs=0.15)


def test_limits_at_the_ends_of_an_interval_are_met_nine_times_in_ten():
    (study,) = planning_of(smooth(14), {"y": Goal("max")}).drafts
    x = np.zeros((1, 3))
    found = predict(study.validation, x)
    goals = {"y": Goal(low=found.low[0], high=found.high[0])}
    assert planning_of(smooth(14), goals).campaign.chance_in_spec(x) == pytest.approx(
        0.9, abs=0.002
    )


def test_a_tolerance_gives_the_share_of_strayed_runs_in_spec():
    campaign = planning_of(reaction(40, noise=0.1), IN_SPEC, {"Temp": 10}).campaign
    chance = campaign.chance_in_spec(np.array([[65.0, 6], [75, 6], [80, 6], [88, 6]]))
    np.testing.assert_allclose(chance, [1, 0.75, 0.5, 0.1], atol=0.05)
    assert best_setting(campaign).x[0] == pytest.approx(74, abs=1.5)  # 80% of 64 to 84


@pytest.mark.parametrize("rule", ["Temp <= 70", "Temp <= 70 or Time = 1"])
def test_straying_across_a_rule_is_a_miss(rule):
    goals = {"Yield": Goal("max"), "Impurity": Goal(high=2)}
    campaign = planning_of(reaction(), goals, {"Temp": 5}, lambda p: add_rule(p, rule)).campaign
    chance = campaign.chance_in_spec(np.array([[60.0, 6], [67.5, 6], [70, 6]]))
    np.testing.assert_allclose(chance, [1, 0.75, 0.5], atol=0.04)
    if "Time" in rule:
        assert campaign.chance_in_spec(np.array([[70.0, 1]])) > 0.95
    else:
        assert 65 <= best_setting(campaign).x[0] <= 67.2
        assert 63 <= best_setting(campaign, most_robust=True).x[0] <= 65.2


def test_the_most_robust_setting_is_the_middle_of_the_window():
    goals = {"Yield": Goal("max"), "Impurity": Goal(low=0.3, high=0.5)}
    campaign = planning_of(reaction(40), goals, {"Temp": 8}).campaign
    robust, best = (best_setting(campaign, most_robust=is_robust) for is_robust in (True, False))
    assert robust.x[0] == pytest.approx(70, abs=2) and best.x[0] > robust.x[0] + 2
    assert robust.forecast.chance_in_spec[0] > best.forecast.chance_in_spec[0]


def test_strayed_mixtures_keep_their_sum():
    campaign = planning_of(blend(), {"Yield": Goal(low=35)}, {"A": 3, "B": 3}).campaign
    strayed = campaign.tolerances.strayed(np.array([[30.0, 0, 70, 40]]))
    np.testing.assert_allclose(strayed[:, :3].sum(axis=1), 100)
    assert (strayed[:, 1] == 0).all() and 3 < np.ptp(strayed[:, 0]) < 6


def test_the_predicted_front_is_the_true_one(limited):
    found = trade_off(limited.campaign, limited.campaign.objectives)
    temp, time = found.predicted.x.T
    assert len(temp) > 20 and np.ptp(temp) > 70
    assert np.median(true_yield(temp, 6) - true_yield(temp, time)) < 0.5  # the noise
    assert (np.diff(found.predicted_front, axis=0) < 0).all()
    for point in found.measured[found.measured_front]:
        assert not ((found.measured[:, 0] > point[0]) & (found.measured[:, 1] < point[1])).any()


def test_the_best_so_far_counts_only_runs_in_spec(limited):
    frame, campaign = reaction(60), limited.campaign
    wanted = frame.Yield.where(frame.Impurity <= 0.5).cummax().ffill()
    np.testing.assert_array_equal(history(campaign, campaign.aims[0]).best, wanted)


@pytest.mark.slow
def test_it_says_to_stop_only_once_the_optimum_is_found():
    def outlook(frame):
        return next(
            advise(planning_of(frame, {"y": Goal("max")}).campaign, 4, None, silent)
        ).outlook

    def hill(frame):
        noise = np.random.default_rng(0).normal(0, 0.02, len(frame))
        return frame.assign(y=5 - (frame.a - 0.3) ** 2 - frame.b**2 + noise)[["a", "b", "y"]]

    dense = hill(smooth(80))
    ring = dense[np.hypot(dense.a - 0.3, dense.b) > 0.7]
    assert outlook(dense).should_stop and not outlook(ring).should_stop
    assert outlook(ring).gain == pytest.approx(5 - ring.y.max(), rel=0.5)
    assert "too soon" in outlook(dense.assign(y=dense.y.to_numpy()[::-1])).statement


def test_typed_parts_of_a_mixture_stay_as_typed(mixed):
    profiler, x = mixed.profiler, np.array([50.0, 20, 30, 40])
    for column, value in enumerate([25, 45, 30]):
        profiler = profiler.locking(x, column, value)
        x = profiler.moved(x, {column: value}, snap=False)
    np.testing.assert_allclose(x, [25, 45, 30, 40])
    x = profiler.locking(x, 0, 80).moved(x, {0: 80}, snap=False)
    assert x[0] == 80 and x[:3].sum() == pytest.approx(100)


def test_a_locked_part_holds_along_the_other_parts_curves(mixed):
    (cut,) = replace(mixed.profiler, locked=(2,)).slices(np.array([50.0, 20, 30, 40]), [0], 20)
    assert (cut.x[:, 2] == 30).all() and cut.grid[[0, -1]].tolist() == [0, 70]
    np.testing.assert_allclose(cut.x[:, 1], 70 - cut.grid, atol=1e-9)


def test_a_rule_marks_a_curve_and_moves_nothing(mixed):
    (cut,) = mixed.profiler.slices(np.array([20.0, 60, 20, 40]), [3], 40)
    assert (cut.x[:, 1] == 60).all()
    assert cut.is_forbidden[cut.grid > 52].all() and not cut.is_forbidden[cut.grid <= 50].any()


def test_each_result_has_its_own_layer(limited):
    _, second = layers(limited.campaign, limited.profiler, np.array([70.0, 6]), [0, 1])
    assert second.slices[0].at_anchor[0] == pytest.approx(0.4, abs=0.02) and second.goal.high == 0.5
    np.testing.assert_allclose(
        second.slices[0].value, true_impurity(second.slices[0].grid, 6), atol=0.04
    )


def test_two_parts_of_a_mixture_span_a_triangle(mixed):
    found = window_map(mixed.campaign, mixed.profiler, np.array([50.0, 20, 30, 60]), (0, 1), silent)
    plane = found.plane
    np.testing.assert_allclose(plane.x[:, :3].sum(axis=1), 100)
    corners = plane.triangle.amounts(np.array([1, 0.5, 0]), np.array([0, 3**0.5 / 2, 0]))
    np.testing.assert_allclose(corners, [[100, 0], [0, 100], [0, 0]], atol=1e-9)
    assert plane.is_forbidden.ravel()[plane.x[:, 1] > 42].all()
    assert found.chance[plane.value > 39].min() > 0.8 > 0.2 > found.chance[plane.value < 31].max()


def test_a_map_names_no_point_beyond_a_stated_range():
    def cool(project):
        factor = Factor(project.table.columns[0].id, 50, 70, 5)
        return replace(project, domain=project.domain.with_factor(factor))

    planning = planning_of(reaction(), IN_SPEC, change=cool)
    found = window_map(planning.campaign, planning.profiler, np.array([60.0, 6]), (0, 1), silent)
    named = re.findall(r"Temp = (\d+)", found.plane.extremes(planning.profiler))
    assert list(map(int, named)) == pytest.approx([69, 51], abs=1)
    assert window_text(planning.campaign, found).startswith("100% of this map")


def test_the_best_setting_is_optimised_where_no_sample_would_reach():
    x = np.random.default_rng(0).uniform(-1, 1, (60, 6)).round(3)
    frame = pd.DataFrame(x).add_prefix("f").assign(y=(9 - ((x - 0.2) ** 2).sum(axis=1)).round(3))
    campaign = planning_of(frame, {"y": Goal("max")}).campaign
    predict_at = campaign.objectives[0].model.predict
    climbed = minimize(lambda at: -predict_at(at[None])[0], np.zeros(6), method="Powell")
    assert predict_at(best_setting(campaign).x[None])[0] > -climbed.fun - 0.003 * np.ptp(frame.y)


@pytest.mark.slow
def test_a_better_run_that_is_passed_over_is_named():
    frame = reaction(40).assign(Cost=lambda f: (50 - 0.3 * f.Temp + (f.Time - 6) ** 2).round(2))
    goals = IN_SPEC | {"Cost": Goal("min")}
    frame.loc[40] = [79, 6, true_yield(79, 6), 0.49, 26.3]
    campaign = planning_of(frame, goals, {"Temp": 10}).campaign
    best = best_setting(campaign)
    assert best.passed_over.place == 40 and best.passed_over.chance == pytest.approx(0.55, abs=0.07)
    assert re.search(r"row 41 were better in every goal.* 80% asked", best_text(campaign, best))
    assert best_setting(planning_of(frame[:40], goals).campaign).passed_over is None


def test_the_map_opens_on_two_numbers():
    frame = reaction().assign(Solvent=["p", "q", "r"] * 10).drop(columns="Impurity")
    frame["Yield"] += 90 * (frame.Solvent == "q")
    profiler = planning_of(frame, {"Yield": Goal("max")}).profiler
    assert profiler.settable[0] == 2 and set(pair(profiler)) == {0, 1}
