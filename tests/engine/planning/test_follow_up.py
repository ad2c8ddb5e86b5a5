"""Advice after a first design: star points, limits, log scales, and how many runs to add."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from engine.base import silent
from engine.edits.campaign import add_runs, set_blocks, set_hard
from engine.planning.advice import advise
from engine.planning.designs.request import Request
from engine.planning.goals import Goal
from engine.study.planning import Planning
from engine.study.plans import plan_for
from engine.study.study_cache import StudyCache
from engine.wording import advice as wording
from tests.campaigns import planning_of
from tests.support import project_of


def advice_of(planning, count=5):
    *_, found = advise(planning.campaign, count, None, silent)
    return found


def factorial(bend):
    """Four factors, of which only b curves."""
    corners = np.array(list(product([10, 30], repeat=4)))
    x = np.vstack([corners, np.full((4, 4), 20)])
    frame, coded = pd.DataFrame(x, columns=list("abcd")), (x - 20) / 10
    noise = np.random.default_rng(0).normal(0, 0.5, len(x))
    y = 70 + coded @ [5, 3, 2, 0] - bend * coded[:, 1] ** 2 + noise
    return frame.assign(y=y.round(2))


def in_days(frame):
    """Each day has one value of a, and the others balanced."""
    days = [1, 2, 2, 1, 2, 1, 1, 2, 3, 4, 4, 3, 4, 3, 3, 4, 5, 5, 5, 5]
    project = set_blocks(project_of(frame.assign(Day=days), roles={"group": "Day"}), 4)
    return set_hard(project, [project.table.names.find("a").id])


def curvatures_told_apart(x):
    matrix = np.hstack([np.ones((len(x), 1)), x, x**2])
    return np.linalg.matrix_rank(matrix) - 1 - x.shape[1]


def test_star_points_tell_curvatures_apart_and_are_not_offered_twice():
    planning = planning_of(factorial(bend=8), {"y": Goal("max")})
    found, measured = advice_of(planning), planning.campaign.runs.measured
    x, reasons = found.suggestions.x, found.suggestions.reasons
    assert curvatures_told_apart(measured) == 1
    assert curvatures_told_apart(np.vstack([measured, x[:4]])) == 4
    assert (x[:4] != 20).sum(axis=1).tolist() == [1, 1, 1, 1]
    assert "A star point, to tell whether b curves." in reasons
    assert "Predicted to beat" not in " ".join(reasons)
    assert "which of a, b, c and d curves" in found.outlook.statement
    later = add_runs(planning.project, x, planning.region.fields)
    reasons = advice_of(Planning([StudyCache().study(later)])).suggestions.reasons
    assert "star" not in " ".join(reasons)


def test_without_curvature_no_run_is_spent_on_star_points():
    found = advice_of(planning_of(factorial(bend=0), {"y": Goal("max")}))
    assert "curves" not in " ".join([*found.suggestions.reasons, found.outlook.statement])


def test_star_points_keep_a_hard_factor_and_leave_room_for_the_control():
    project = in_days(factorial(bend=15))
    found = advice_of(Planning([StudyCache().study(project)]), 4).suggestions
    assert len(set(found.x[:, 0])) == 1
    assert [reason[:9] for reason in found.reasons[:2]] == ["A star po"] * 2
    assert found.reasons[3].startswith("A control")


@pytest.mark.parametrize("seed", range(3))
def test_the_best_setting_is_predicted_in_spec_where_the_chances_are_alike(seed):
    random = np.random.default_rng(seed)
    x = np.linspace(0, 10, 24).round(2)
    frame = pd.DataFrame({"x": x, "y": x + random.normal(0, 0.1, 24)})
    frame["z"] = x + random.normal(0, 1.5, 24)
    planning = planning_of(frame, {"y": Goal("max"), "z": Goal(low=4.8, high=5.2)})
    best = advice_of(planning).best
    (limited,) = planning.campaign.limited
    assert 4.8 <= best.forecast.predictions[limited].value[0] <= 5.2
    assert "out of spec" not in wording.best_text(planning.campaign, best)


def potency(rows=24):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, (rows, 2)).round(1)
    y = np.exp(x @ [0.5, 0.4] + random.normal(0, 1.2, rows))
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": y})


def test_a_best_setting_that_misses_a_limit_says_so():
    planning = planning_of(potency(), {"y": Goal("max", low=1e6)})
    text = wording.best_text(planning.campaign, advice_of(planning).best)
    assert "out of spec for y" in text


@pytest.mark.parametrize("kind", ["max", "min"])
def test_a_log_scale_is_worded_by_ratio(kind):
    planning = planning_of(potency(), {"y": Goal(kind)})
    found = advice_of(planning)
    (predicted,) = found.best.forecast.predictions.values()
    low = re.search(r"\((.+?) to", wording.best_text(planning.campaign, found.best))[1]
    assert float(low) == pytest.approx(predicted.low[0], rel=0.05)
    assert "a factor of" in found.outlook.statement


def test_no_run_is_predicted_to_beat_the_best_when_it_is_time_to_stop():
    x = np.linspace(0, 10, 21)
    y = 50 - (x - 5.25) ** 2 + np.random.default_rng(0).normal(0, 0.01, 21)
    found = advice_of(planning_of(pd.DataFrame({"x": x, "y": y}), {"y": Goal("max")}))
    assert found.outlook.should_stop
    assert found.suggestions.reasons[0].startswith("Predicted to do about as well")


def test_the_days_already_run_count_towards_the_recommended_size():
    project = in_days(factorial(bend=8))
    plan = plan_for(project, Request("optimal"))
    assert len(plan.x) == 12  # three curvatures, five spare runs and the days, in fours
    earlier = factorial(bend=8)[list("abcd")].to_numpy()
    assert curvatures_told_apart(np.vstack([earlier, plan.x])) == 4
