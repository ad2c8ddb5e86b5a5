from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base import InputError
from engine.domain.values import Factor
from engine.edits.campaign import add_rule
from engine.planning.goals import Goal
from engine.planning.suggestion import suggest
from tests.campaigns import blend, planning_of, reaction, true_impurity, true_yield
from tests.support import smooth

MAX = {"Yield": Goal("max")}
IN_SPEC = MAX | {"Impurity": Goal(high=0.5)}


def picks(frame, goals, count=4, **more):
    return suggest(planning_of(frame, goals, **more).campaign, count)


def yields(rows=30):
    return reaction(rows).drop(columns="Impurity")


@pytest.mark.parametrize(
    ("goal", "aim"), [(Goal("max"), 7), (Goal("min"), 4), (Goal("value", 5.2), 5.2)]
)
def test_suggestions_head_for_the_goal_and_spread_out(goal, aim):
    x = picks(smooth(), {"y": goal}).x
    np.testing.assert_allclose(5 + np.sin(2.5 * x[:, 0]) + x[:, 1] ** 2, aim, atol=0.4)
    assert min(np.abs(x[i] - x[j]).max() for i in range(4) for j in range(i)) > 0.09


def test_a_binding_limit_holds_the_suggestions_back():
    free, limited = picks(yields(), MAX), picks(reaction(), IN_SPEC)
    assert true_impurity(*free.x.T).min() > 0.7
    assert true_impurity(*limited.x.T).max() < 0.52
    assert true_yield(*limited.x[0]) > 0.97 * true_yield(80, 6)


def test_with_limits_alone_the_suggestions_are_in_spec():
    found = picks(reaction(), {"Yield": Goal(low=50), "Impurity": Goal(high=0.5)})
    assert (true_yield(*found.x.T) > 50).all() and (true_impurity(*found.x.T) < 0.5).all()
    assert found.forecast.chance_in_spec.min() > 0.8


def test_a_wanted_class_beside_a_number_is_a_limit():
    frame = reaction(40).assign(Impurity=lambda f: np.where(f.Temp > 80, "brown", "white"))
    found = picks(frame, MAX | {"Impurity": Goal("max", wanted="white")}, 2)
    assert found.x[:, 0].max() <= 86 and found.x[0, 0] > 65


def test_competing_goals_get_runs_along_their_front():
    x = picks(reaction(), MAX | {"Impurity": Goal("min")}).x
    assert np.abs(x[:, 1] - 6).max() < 1.5  # any other time loses yield for nothing
    assert np.ptp(x[:, 0]) > 25


def test_pending_runs_count_as_picked():
    frame, batch = yields(12), picks(yields(12), MAX, 2).x
    waiting = pd.concat([frame, pd.DataFrame(batch, columns=["Temp", "Time"])])
    after = picks(waiting, MAX, 2).x
    assert (np.abs(after[:, None] - batch) / [80, 9]).max(axis=2).min() > 0.13


def test_suggestions_stay_out_of_where_runs_fail():
    frame = yields(40).astype({"Yield": str})
    frame.loc[frame.Temp > 100, "Yield"] = "failed"
    found = picks(frame, MAX)
    assert found.x[:, 0].min() > 80 and found.x[:, 0].max() < 105


def test_failures_that_follow_no_setting_steer_nothing():
    frame = yields(40).astype({"Yield": str})
    frame.loc[frame.Temp.rank(method="first") % 8 == 3, "Yield"] = "failed"
    found = picks(frame, MAX, 1)
    assert found.x[0, 0] > 112 and 0.75 < found.forecast.success[0] < 0.97


def test_only_plainly_measured_runs_are_ever_repeated():
    grid = [(a, b) for a in range(1, 5) for b in range(1, 5)]
    frame = pd.DataFrame(grid, columns=["a", "b"]).assign(
        y=lambda f: (f.a + f.b + f.a % 2 / 3).astype(str)
    )
    frame.loc[[15, 14, 11], "y"] = [">7.5", "", "failed"]
    found = picks(frame.drop(index=[0, 10]), {"y": Goal("max")}, 16)
    assert {*map(tuple, found.x[:2])} == {grid[0], grid[10]}
    assert {*grid} - {*map(tuple, found.x)} == {grid[15], grid[14], grid[11]}
    assert all(reason.startswith("A repeat") for reason in found.reasons[2:])


@pytest.mark.slow
def test_a_doubted_best_result_is_offered_for_one_repeat():
    frame = yields(40)
    row = int((frame.Temp - 60).abs().argmin())
    assert not picks(frame, MAX).starts_with_repeat
    frame.loc[row, "Yield"] = 99
    found = picks(frame, MAX)
    assert found.x[0] == pytest.approx(frame.iloc[row, :2].to_numpy(), abs=0.11)
    assert f"repeat of row {row + 1}" in found.reasons[0] and len(found.x) == 4
    planned = pd.concat([frame, pd.DataFrame(found.x[:1], columns=["Temp", "Time"])])
    assert not picks(planned, MAX).starts_with_repeat


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("seed", range(4))
def test_every_suggestion_obeys_ranges_steps_and_rules(seed):
    def ruled(project):
        return add_rule(
            add_rule(project, "Temp <= 50 or B <= 40"), f"A + 2 * C >= {30 + 10 * seed}"
        )

    frame = blend(seed=seed)
    a, b, c, temp = picks(frame, MAX, 6, change=ruled).x.T
    assert (
        (a + b + c == 100).all() and (np.array([a, b, c]) % 1 == 0).all() and (temp % 1 == 0).all()
    )
    assert ((temp <= 50) | (b <= 40)).all() and (a + 2 * c >= 30 + 10 * seed).all()
    assert (
        min(a.min(), b.min(), c.min()) >= 0
        and frame.Temp.min() <= temp.min() <= temp.max() <= frame.Temp.max()
    )


def test_blank_rows_are_candidates_unless_they_are_under_way():
    frame = yields().astype({"Yield": str})
    frame.loc[24:, "Yield"] = [""] * 5 + ["pending"]
    planning = planning_of(frame, MAX)
    assert (planning.picks_from_rows(4), planning.picks_from_rows(5)) == (True, False)
    campaign, x = planning.among_rows()
    assert (len(x), len(campaign.runs.pending), len(planning.campaign.runs.pending)) == (5, 1, 6)
    decided = planning_of(frame, MAX, change=lambda p: replace(p, candidates="ranges"))
    assert not decided.picks_from_rows(4)


def test_a_dilution_series_is_searched_on_a_log_scale():
    dose = np.geomspace(1, 1e6, 19).round()
    frame = pd.DataFrame({"dose": dose, "y": 100 / (1 + dose / 1000)})
    assert 700 < picks(frame, {"y": Goal("value", 50)}, 1).x[0, 0] < 1400


def test_python_takes_a_goal_for_each_model():
    frame = reaction()
    models = [
        engine.fit(frame[["Temp", "Time"]], frame.Yield),
        engine.fit(frame[["Temp"]], frame.Impurity),
    ]
    candidates = pd.DataFrame({"Temp": [50, 77, 115, 77, 76], "Time": [6, 6, 6, 1.5, 4.5]})
    assert list(engine.suggest(models[0], candidates)) == [2]
    assert list(engine.suggest(models, candidates, ["max", "<= 0.5"])) == [1]
    assert 1 not in engine.suggest(
        models, candidates, ["max", "<= 0.5"], 5, pending=candidates[1:2]
    )
    assert {*engine.suggest(models, candidates[:4], ["max", "min"], 2)} == {0, 1}
    with pytest.raises(InputError, match="one goal for each"):
        engine.suggest(models, candidates, ["max"])


def test_a_run_outside_the_ranges_is_not_the_one_to_beat():
    def cool(project):
        factor = Factor(project.table.columns[0].id, 40, 60, 1)
        return replace(project, domain=project.domain.with_factor(factor))

    x = picks(reaction(), IN_SPEC, 2, change=cool).x
    assert x[0, 0] >= 58 and x[0, 1] == pytest.approx(6, abs=0.7)
