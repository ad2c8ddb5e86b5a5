"""A stated rule or range binds every source of candidates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base import InputError, silent
from engine.domain.language import parse_rule
from engine.domain.values import Factor
from engine.edits.roles import set_role
from engine.planning.advice import advise
from engine.planning.best import best_setting
from engine.planning.goals import Goal
from engine.planning.history import best_run
from engine.planning.tradeoff import leading_pair, trade_off
from engine.study import campaign_questions
from engine.study.region import region_of
from engine.wording.advice import goals_and_intervals
from tests.campaigns import planning_of, reaction

GOALS = {"Yield": Goal("max"), "Impurity": Goal(high=0.9)}
SOLVENTS = ["DMF", "THF", "water"]
# Each forbids the hot runs in DMF, which are the best.
RULES = {
    "Temp <= 85": lambda t, h, s: t <= 85,
    "Temp + 10 * Time < 135": lambda t, h, s: t + 10 * h < 135,
    "Temp * Time <= 420": lambda t, h, s: t * h <= 420,
    "never Temp > 70 and Solvent = DMF": lambda t, h, s: ~((t > 70) & (s == 0)),
    "Solvent != DMF": lambda t, h, s: s != 0,
    "range": lambda t, h, s: (t >= 50) & (t <= 90),
}


def runs(seed, rows=24):
    frame = reaction(rows, seed)
    solvent = np.random.default_rng(seed).permutation(rows) % 3
    frame.insert(2, "Solvent", np.array(SOLVENTS)[solvent])
    return frame.assign(Yield=(frame.Yield + 6 * (solvent == 0)).round(2))


def stating(text):
    def change(project):
        domain, fields = project.domain, region_of(project).fields
        if text == "range":
            domain = domain.with_factor(Factor(fields[0].id, 50, 90, step=10))
        else:
            domain = replace(domain, rules=(parse_rule(text, fields),))
        return replace(project, domain=domain)

    return change


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(("seed", "text"), list(enumerate(RULES)))
def test_no_advice_from_any_source_breaks_a_rule(seed, text):
    frame = pd.concat([runs(seed), runs(seed + 50).iloc[:, :3]], ignore_index=True)
    hottest = frame.Temp.where(frame.Yield.notna() & (frame.Solvent == "DMF")).idxmax()
    frame.loc[hottest, "Yield"] += 80  # a doubted record, which asks for a repeat
    planning = planning_of(frame, GOALS, change=stating(text))
    campaign, (among_rows, blank) = planning.campaign, planning.among_rows()
    listed = np.random.default_rng(seed).uniform([40, 1, 0], [130, 10, 3], (40, 3)) // 1
    advised = []
    for own, candidates in (
        (replace(campaign, block_size=3), None),
        (among_rows, blank),
        (campaign, listed),
        (replace(campaign, hard=(0,)), listed),
    ):
        *_, advice = advise(own, 3, candidates, silent, seed)
        robust = best_setting(own, among=candidates, most_robust=True)
        advised += [advice.suggestions.x, advice.best.x, robust.x]
    no_ranges = replace(campaign, region=replace(campaign.region, obstacle="Only from a list."))
    for own in (campaign, no_ranges):
        found = trade_off(own, leading_pair(own))
        advised += [found.predicted.x, own.runs.measured[found.measured_front]]
    advised.append(campaign.runs.measured[best_run(campaign, campaign.aims[0])])
    assert RULES[text](*np.vstack(advised).T).all()
    assert not RULES[text](*blank.T).all() and not RULES[text](*listed.T).all()


def test_the_advice_names_the_rule_and_what_it_left_out():
    campaign = planning_of(runs(0), GOALS, change=stating("Temp <= 85")).campaign
    listed = np.array([[60, 3, 0], [90, 3, 0], [np.nan, 3, 1]])
    *_, advice = advise(campaign, 3, listed, silent)
    assert advice.suggestions.positions.tolist() == [0]
    said = goals_and_intervals(campaign, advice.suggestions.barred)
    assert "“Temp <= 85”" in said and "leaves out 2 candidates" in said
    with pytest.raises(InputError, match="No candidate keeps to “Temp <= 85”"):
        next(advise(campaign, 1, listed[1:], silent))


def test_a_rule_that_cannot_be_applied_stops_all_advice():
    def change(project):
        return set_role(stating("Time <= 4")(project), [project.table.index("Time")], "ignored")

    frame = pd.concat([runs(0), runs(1).iloc[:9, :3]], ignore_index=True)
    planning = planning_of(frame, GOALS, change=change)
    for question in (
        campaign_questions.next_round(planning, 2),
        campaign_questions.next_round(planning, 20),
        campaign_questions.best(planning),
        campaign_questions.front(planning, *planning.goals),
    ):
        with pytest.raises(InputError, match="cannot be applied"):
            question.answer()


def test_a_molecule_that_cannot_be_read_is_not_known_to_keep_a_rule():
    bases = np.resize(["CCN(CC)CC", "c1ccncc1", "CN(C)C", "C1CCNCC1"], 24)
    frame = reaction(24).assign(Base=bases)[["Temp", "Time", "Base", "Yield"]]
    planning = planning_of(frame, {"Yield": Goal("max")}, change=stating("Base != c1ccncc1"))
    codes = planning.region.fields[2].codes(["C1=CC=NC=C1", "pyridine", "CCNCC", "CN(C)C"])
    x = np.column_stack([np.full((4, 2), [60, 3]), codes])
    assert planning.campaign.permits(x).tolist() == [False, False, True, True]


def test_scripts_can_state_rules():
    frame, candidates = runs(0), runs(1).iloc[:, :3]
    model = engine.fit(frame.iloc[:, :3], frame.Yield)
    assert (candidates.Temp[engine.suggest(model, candidates, count=3)] > 85).any()
    picked = candidates.iloc[engine.suggest(model, candidates, count=3, rules=["Temp <= 85"])]
    assert len(picked) == 3 and (picked.Temp <= 85).all()


def test_suggestions_keep_their_tolerance_away_from_a_rule():
    own = planning_of(runs(0), GOALS, {"Temp": 4}, stating("Temp <= 85"))
    advice = next(advise(own.campaign, 4, None, silent))
    assert 78 <= advice.suggestions.x[:, 0].max() <= 81.2


def test_a_run_that_failed_under_a_result_with_no_goal_is_no_candidate():
    frame = reaction(24).astype(object)
    frame.loc[24], frame.loc[25] = [115, 6, "", "failed"], [100, 6, "", ""]
    planning = planning_of(frame, {"Yield": Goal("max"), "Impurity": Goal()})
    made = planning.campaign.runs
    assert (made.failed.tolist(), made.pending.tolist()) == ([[115, 6]], [[100, 6]])
    assert planning.blank_rows.tolist() == [25]
