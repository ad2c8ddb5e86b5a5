"""A condition is known before a run, but nobody sets it, so no advice prescribes it."""

import numpy as np
import pandas as pd
import pytest

from engine.base import silent
from engine.edits.campaign import add_design, add_rule, add_runs, set_hard, set_today
from engine.edits.run_sheet import sheet_columns
from engine.planning.advice import advise
from engine.planning.designs.request import Request
from engine.planning.suggestion import suggest
from engine.study.planning import Planning
from engine.study.study_cache import StudyCache
from engine.wording import advice as wording
from tests.support import project_of, smooth

CACHE = StudyCache()


@pytest.fixture(scope="module")
def baking():
    """The best Bake is 100 more than the Humidity, and dry days are better."""
    random = np.random.default_rng(0)
    damp, bake = random.uniform(20, 80, 51).round(), random.uniform(100, 200, 51).round()
    gloss = 90 - ((bake - 100 - damp) / 10) ** 2 - damp / 10 + random.normal(0, 0.5, 51)
    frame = pd.DataFrame({"Humidity": damp, "Bake": bake, "y": gloss.round(1)})
    return project_of(frame, roles={"condition": "Humidity"})


def planned(project):
    return Planning([CACHE.study(project)])


def advised(project, candidates=None):
    *_, advice = advise(planned(project).campaign, 3, candidates, silent)
    return advice


def on_a_damp_day(project):
    return set_today(project, planned(project).region.fields[0], 75.0)


def test_advice_holds_a_condition_at_its_median_or_at_todays_value(baking):
    median = np.median(baking.table.columns[0].values)
    for project, held in ((baking, median), (on_a_damp_day(baking), 75)):
        advice = advised(project)
        assert set(advice.suggestions.x[:, 0]) == {advice.best.x[0]} == {held}
        assert advice.best.x[1] == pytest.approx(100 + held, abs=8)
        assert f"Humidity at {held:g}" in wording.best_text(advice.campaign, advice.best)
        assert "Humidity" not in wording.suggestions_table(advice.campaign, advice.suggestions)[0]


def test_a_candidate_does_not_win_by_its_weather(baking):
    advice = advised(on_a_damp_day(baking), np.array([[20.0, 120], [np.nan, 176], [30, 130]]))
    assert advice.suggestions.positions[0] == 1
    assert advice.best.x[0] == 75


def test_new_rows_leave_a_condition_blank_unless_it_was_given(baking):
    advice = advised(baking)
    added = add_design(
        add_runs(baking, advice.suggestions.x, advice.campaign.region.fields), Request(runs=4)
    )
    assert added.table.names.find("Humidity").missing[51:].all()
    assert [column.name for column in sheet_columns(added)[1]] == ["Humidity", "y"]
    waiting = added.table.names.find("Bake").values[51:]
    assert not np.isin(advised(added).suggestions.x[:, 1], waiting).any()
    given = add_design(on_a_damp_day(baking), Request(runs=4))
    assert given.table.names.find("Humidity").values[51:].tolist() == [75] * 4


def test_a_rule_sees_todays_value(baking):
    project = add_rule(on_a_damp_day(baking), "Bake + Humidity <= 220")
    assert advised(project).best.x[1] == 145


def test_a_category_is_held_at_its_commonest_level():
    frame = smooth(30).assign(Lot=["old", "new", "old"] * 10)
    campaign = planned(project_of(frame, roles={"condition": "Lot"})).campaign
    assert wording.conditions_text(campaign) == "Held, since nobody sets it: Lot at old."


def test_a_round_shares_the_value_of_a_hard_factor():
    project = project_of(smooth(60))
    campaign = planned(set_hard(project, [project.table.columns[0].id])).campaign
    x = suggest(campaign, 4).x
    assert (len(set(x[:, 0])), len(np.unique(x, axis=0))) == (1, 4)
    assert x[0, 0] == pytest.approx(0.63, abs=0.25)  # where sin(2.5 a) peaks
    grid = np.array(np.meshgrid([-0.6, 0.5, 0.7], [-1, 0, 1], [-1, 1])).reshape(3, -1).T
    assert len(set(suggest(campaign, 4, grid).x[:, 0])) == 1
