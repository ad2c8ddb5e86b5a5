"""Operating ranges against known processes, and a confirmation against its repeats."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.base import InputError
from engine.edits.campaign import add_rule
from engine.edits.cells import set_cells
from engine.edits.goals import set_goals
from engine.edits.naming import set_unit
from engine.edits.recipe import confirm, set_span
from engine.edits.roles import set_role
from engine.edits.rows import exclude_rows
from engine.planning.goals import Goal
from engine.planning.recipe.values import Recipe, Setpoint, Span
from engine.storage.project_file import load_project, save_project
from engine.study.confirmation import judgements
from engine.study.planning import Planning
from engine.study.recipe import proposal
from engine.study.study_cache import StudyCache
from engine.wording import recipe as wording
from tests.campaigns import blend, planning_of, reaction, true_impurity, true_yield
from tests.engine.planning.test_rules_bind import GOALS, RULES, runs, stating
from tests.recipes import stated_and_true

SPECS = {"Yield": Goal("max", low=45), "Impurity": Goal(high=0.5)}


@cache
def planning():
    return planning_of(reaction(30).rename(columns={"Temp": "Temp (°C)"}), SPECS)


def found(recipe=None, of=None):
    return proposal(of or planning(), recipe or Recipe()).answer()


def within(ranges, count=4000):
    low, high = np.array(list(ranges.ends.values())).T
    return np.random.default_rng(0).uniform(low, high, (count, len(low)))


def met(x):
    noise = np.random.default_rng(1).normal(size=(2, len(x)))
    is_pure = true_impurity(*x.T) + 0.02 * noise[0] <= 0.5
    return np.mean(is_pure & (true_yield(*x.T) + 0.5 * noise[1] >= 45))


@pytest.mark.parametrize("choice", ["best", "robust"])
def test_the_ranges_hold_together_and_are_not_needlessly_narrow(choice):
    ranges = found(Recipe(choice)).ranges
    assert ranges.chance >= 0.95 and met(x := within(ranges)) >= ranges.chance - 0.02
    assert met(x.mean(axis=0) + 1.8 * (x - x.mean(axis=0))) < 0.9


def test_the_best_gives_more_than_the_most_robust_which_lies_in_the_middle():
    best, robust = found(), found(Recipe("robust"))
    assert true_yield(*best.x) > true_yield(*robust.x) + 1
    low, high = robust.ranges.ends[0]
    assert 0.3 < (robust.x[0] - low) / (high - low) < 0.7


def test_widening_one_range_narrows_the_other():
    first = found()
    time = first.setpoints[1].column
    wider = Span(time, first.ranges.ends[1][0] - 0.6, first.ranges.ends[1][1] + 0.6)
    second = found(set_span(planning().project, first.setpoints, wider).recipe)
    assert second.ranges.ends[1] == (wider.low, wider.high)
    assert np.ptp(second.ranges.ends[0]) < np.ptp(first.ranges.ends[0]) - 2
    assert met(within(second.ranges)) > 0.95
    assert (
        first.ranges.ends[0][0]
        <= second.ranges.ends[0][0]
        < second.ranges.ends[0][1]
        <= first.ranges.ends[0][1]
    )
    with pytest.raises(InputError, match="include its setpoint"):
        set_span(planning().project, first.setpoints, Span(time, first.x[1] + 1))


def test_ranges_that_are_too_wide_say_so():
    first = found()
    everything = Span(first.setpoints[0].column, 45, 110)
    second = found(set_span(planning().project, first.setpoints, everything).recipe)
    assert second.ranges.chance == pytest.approx(met(within(second.ranges)), abs=0.06)
    assert "short of the 95% asked" in wording.chance_statement(second)


def test_a_bad_corner_is_pointed_out_though_the_whole_is_good():
    first = found()
    temp = Span(first.setpoints[0].column, 70, 80)
    one = found(set_span(planning().project, first.setpoints, temp).recipe)
    one = replace(one, ranges=replace(one.ranges, chance=0.96))
    assert "corner is short of the 75% asked" in wording.chance_statement(one)


@pytest.mark.slow
def test_the_stated_chance_is_true_with_days_failures_and_a_cliff():
    stated, true, _ = zip(*map(stated_and_true, range(1, 4)), strict=True)
    assert np.abs(np.subtract(true, stated)).max() < 0.1


@pytest.mark.slow
def test_the_ranges_allow_for_a_new_day():
    frame, random = reaction(48), np.random.default_rng(7)
    day = random.permutation(48) // 6
    frame = frame.assign(Day=day, Impurity=frame.Impurity + np.linspace(-0.09, 0.09, 8)[day])

    def by_day(project):
        return set_role(project, [project.table.index("Day")], "group")

    on_new_days = found(of=planning_of(frame, SPECS, change=by_day))
    hottest = on_new_days.ranges.ends[0][1]
    assert true_impurity(hottest, 0) < 0.5 - 0.6 * 0.06  # 75% of days, at the worst corner
    assert "on a new day" in wording.chance_statement(on_new_days)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(("seed", "text"), list(enumerate(RULES)))
def test_no_recipe_breaks_a_rule_anywhere_in_its_ranges(seed, text):
    own = planning_of(runs(seed), GOALS, change=stating(text))
    best = found(of=own)
    typed = (Span(best.setpoints[0].column, 0, 200), Span(best.setpoints[1].column, 0, 30))
    for recipe in (Recipe(), Recipe("robust"), Recipe("own", best.setpoints, typed)):
        one = found(recipe, own)
        corners = np.meshgrid(one.ranges.ends[0], one.ranges.ends[1])
        assert RULES[text](*corners, one.x[2]).all() and RULES[text](*one.x)
    hot = (
        *map(replace_value, best.setpoints, (115, 9)),
        Setpoint(best.setpoints[2].column, None, "DMF"),
    )
    with pytest.raises(InputError, match=r"breaks the rule|leaves the stated range"):
        found(Recipe("own", hot), own)


def replace_value(setpoint, value):
    return replace(setpoint, value=value)


@pytest.mark.slow
def test_a_mixture_keeps_its_total_and_a_rule_on_its_balance():
    own = planning_of(blend(), {"Yield": Goal(low=35)}, change=lambda p: add_rule(p, "B <= 70"))
    one = found(of=own)
    ends, (balance,) = one.ranges.ends, one.ranges.balances
    others = np.sum([ends.get(part, (0, 0)) for part in range(3) if part != balance], axis=0)
    assert one.x[:3].sum() == pytest.approx(100) and np.ptp(ends[balance]) > 5
    assert ends[balance] == pytest.approx(100 - others[::-1]) and ends[1][1] <= 70


def test_the_ranges_leave_out_a_run_that_failed():
    first, frame = found(Recipe("robust")), reaction(30).astype(object)
    spot = np.array(list(first.ranges.ends.values())) @ [0.8, 0.2]
    frame.loc[30] = [*spot.round(1), "failed", "failed"]
    ends = found(Recipe("own", first.setpoints), planning_of(frame, SPECS)).ranges.ends
    assert not all(
        low <= value <= high for value, (low, high) in zip(spot, ends.values(), strict=True)
    )


def test_a_setpoint_at_the_end_of_what_was_tried_is_pointed_out():
    one = found(of=planning_of(reaction(30), {"Yield": Goal("max")}))
    assert [wording.factor_note(one, column) for column in (0, 1)] == ["at the highest tried", ""]
    assert one.ranges is None


def confirmed(yields, impurities=("0.45", "0.44", "0.46")):
    project = confirm(planning().project, found())
    cells = {project.table.index("Yield"): yields, project.table.index("Impurity"): impurities}
    return set_cells(project, [30, 31, 32], cells)


def judged(project):
    (only,) = judgements(project, project.recipe.setpoints)
    return only


def as_predicted():
    return [f"{true_yield(*found().x) + miss:.1f}" for miss in (-0.4, 0, 0.5)]


def test_a_confirmation_waits_holds_or_fails_by_its_repeats():
    good = as_predicted()
    assert judged(confirmed(["", "", ""], ["", "", ""])).outcome == "waiting"
    assert judged(confirmed(good, ["0.45", "", "0.44"])).outcome == "waiting"
    assert judged(confirmed(good)).outcome == "held"
    assert judged(confirmed(good, ["0.45", "<0.48", "0.44"])).outcome == "held"
    assert judged(confirmed(good, ["0.45", "<0.9", "0.44"])).outcome == "unsure"
    assert judged(confirmed(["48", "47", "48"])).outcome == "unsure"  # in spec, but far off
    assert "0.52" in judged(confirmed(good, ["0.52", "", ""])).statement
    assert judged(confirmed(good, ["0.52", "", ""])).outcome == "failed"
    assert judged(confirmed([*good[:2], "failed"])).outcome == "failed"


@pytest.mark.parametrize("word", ["sample lost", "boiled over"])
def test_a_repeat_without_its_result_leaves_the_recipe_unsettled(word):
    verdict = judged(confirmed([*as_predicted()[:2], word]))
    assert verdict.outcome == "unsure" and "Yield has no result in 1 run" in verdict.statement


@pytest.mark.slow
def test_a_run_at_ten_times_the_dose_is_no_repeat_however_wide_the_range():
    frame = reaction(30)
    frame["Time"] = 10 ** (frame.Time - 5)
    own = planning_of(frame, SPECS)
    first = found(of=own).setpoints
    low = (first[0], replace(first[1], value=0.01))
    project = confirm(own.project, found(Recipe("own", low), own))
    project = set_cells(project, [30, 31], {project.table.index("Time"): ["0.1", "0.0102"]})
    assert "1 run made at another setting" in judged(project).statement


def test_a_spec_that_is_out_of_reach_gets_no_ranges():
    one = found(of=planning_of(reaction(30), {"Yield": Goal(low=150)}))
    assert all(low == high for low, high in one.ranges.ends.values())
    assert "at these setpoints" in wording.chance_statement(one)


def test_a_baseline_is_no_setpoint_and_does_not_follow_a_move():
    def with_baseline(project):
        return set_role(project, [project.table.index("Estimate")], "baseline")

    frame = reaction(60)[["Temp", "Time", "Yield"]]
    frame["Estimate"] = true_yield(frame.Temp, frame.Time).round(1)
    own = planning_of(frame, {"Yield": Goal(low=65)}, change=with_baseline)
    moves = own.region.near(own.campaign.recipes, np.random.default_rng(0), 0.5)
    assert np.abs(moves[:, 2] - true_yield(*moves[:, :2].T)).mean() < 4
    one = found(of=own)
    assert np.mean(true_yield(*within(one.ranges).T) >= 65) > 0.85
    assert "Estimate is not known at an untried setting" in " ".join(wording.warnings_of(one))
    assert found(Recipe("own", one.setpoints), own).expected == one.expected
    assert judged(confirm(own.project, one)).outcome == "waiting"


def test_a_factor_that_every_run_needs_cannot_be_left_blank():
    temp, time = found().setpoints
    with pytest.raises(InputError, match="Time needs a setpoint"):
        found(Recipe("own", (temp, replace(time, value=None))))


@pytest.mark.slow
def test_the_command_refuses_what_it_would_have_to_ignore(tmp_path, capsys):
    project = planning_of(blend(), {"Yield": Goal(low=35)}).project
    save_project(path := tmp_path / "p.ridgelab", project)

    def refusal(*flags):
        code = cli.main(["recipe", str(path), *flags], None)
        return capsys.readouterr().err if code else ""

    assert "do not let B be 120" in refusal("--set", "B=120")
    assert "B has no range of its own" in refusal("--set", "B=70", "--range", "B=65..75")
    assert not refusal("--set", "B=70", "--range", "Temp=20..79")


def test_a_wanted_class_is_a_spec_with_ranges():
    frame = reaction(60)
    frame = frame[["Temp", "Time"]].assign(Test=np.where(frame.Impurity < 0.5, "pass", "fail"))
    one = found(Recipe(chance=0.8), planning_of(frame, {"Test": Goal("max", wanted="pass")}))
    low, high = one.ranges.ends[0]
    assert low + 10 < high < 85


def test_a_grade_that_is_far_from_its_prediction_does_not_confirm_it():
    frame = reaction(60)
    grades = np.array(["poor", "fair", "good"])[np.digitize(frame.Yield, [45, 60])]
    own = planning_of(frame[["Temp", "Time"]].assign(Look=grades), {"Look": Goal("max")})
    project = confirm(own.project, found(of=own))
    for grade, outcome in (("good", "held"), ("poor", "unsure")):
        cells = {project.table.index("Look"): [grade] * 3}
        assert judged(set_cells(project, [60, 61, 62], cells)).outcome == outcome


def test_a_miss_cannot_be_made_to_hold_afterwards():
    project = confirmed(as_predicted(), ["0.45", "0.44", "0.58"])
    without = exclude_rows(project, frozenset(project.table.row_ids[-1:].tolist()))
    assert judged(without).outcome == "unsure" and "1 run excluded" in judged(without).statement
    impurity = project.table.columns[project.table.index("Impurity")].id
    loosened = judged(set_goals(project, {impurity: Goal(high=0.7)}))
    assert loosened.outcome == "failed" and "has changed since" in loosened.statement


def test_a_confirmed_recipe_outlasts_a_conversion_and_a_save(tmp_path):
    project = confirmed(as_predicted())
    project = set_unit(project, project.table.index("Temp"), "K", convert=True)
    save_project(tmp_path / "p.ridgelab", project)
    again, _ = load_project(tmp_path / "p.ridgelab")
    assert again.recipe == project.recipe and judged(again).outcome == "held"
    assert again.recipe.spans[0].high == pytest.approx(found().ranges.ends[0][1] + 273.15)


def test_an_aim_that_the_ranges_do_not_protect_is_pointed_out():
    one = found(of=planning_of(reaction(30), {"Yield": Goal("max"), "Impurity": Goal(high=0.5)}))
    (poorest,) = one.ranges.poorest.values()
    assert poorest == pytest.approx(true_yield(*within(one.ranges).T).min(), abs=3)
    assert "Yield has no spec limit" in wording.warnings_of(one)[0] and not wording.warnings_of(
        found()
    )


def test_widening_one_end_too_far_widens_no_other():
    first = found(Recipe("robust"))
    too_hot = Span(first.setpoints[0].column, high=90)
    ends = found(set_span(planning().project, first.setpoints, too_hot).recipe).ranges.ends
    assert ends[0][0] >= first.ranges.ends[0][0] and np.ptp(ends[1]) <= np.ptp(first.ranges.ends[1])


def test_a_recipe_that_was_changed_after_it_held_is_not_settled():
    project = confirmed(as_predicted())
    wider = replace(project.recipe.spans[0], low=41)
    assert judged(set_span(project, project.recipe.setpoints, wider)).outcome == "unsure"
    impurity = project.table.columns[project.table.index("Impurity")].id
    assert judged(set_goals(project, {impurity: Goal(high=0.3)})).outcome == "unsure"


def test_misses_within_the_ranges_lower_their_chance():
    project = confirmed([as_predicted()[0], "failed", "20"])
    after = found(project.recipe, Planning(StudyCache().studies(project))).ranges
    assert (after.misses, after.failures) == (1, 1) and after.chance < 0.87


@pytest.mark.slow
def test_a_factor_that_does_not_matter_is_set_midway():
    frame = reaction(36).assign(Stirring=np.random.default_rng(5).permutation(36) * 10.0 + 100)
    own = planning_of(frame[["Stirring", "Temp", "Time", "Yield", "Impurity"]], SPECS)
    assert found(of=own).x[0] == pytest.approx(275, abs=5)


def with_cliff():
    frame = reaction(36)
    frame.Impurity = (0.3 + (frame.Impurity - true_impurity(frame.Temp, 0))).round(3)
    frame.Impurity += (4 / (1 + np.exp(-(frame.Temp + 4 * frame.Time - 118)))).round(3)
    return planning_of(frame, {"Impurity": Goal(high=0.4)}).campaign


def test_the_model_of_a_cliff_can_be_cancelled_and_is_then_fitted_afresh():
    def cancel(fraction, stage):
        raise InterruptedError

    campaign = with_cliff()
    with pytest.raises(InterruptedError):
        campaign.prepare(cancel)
    assert campaign.limited[0].capped() is not None
    campaign.prepare(cancel)  # nothing is left to do


def test_a_cliff_does_not_hide_a_safe_plateau_or_make_itself_look_safe():
    campaign = with_cliff()
    (impurity,), x = (
        campaign.limited,
        np.random.default_rng(0).uniform([40, 1], [120, 10], (400, 2)),
    )
    over, chance = x @ [1, 4] - 118, campaign.chance_in_spec(x)
    plain = impurity.chance(impurity.model.posterior(x))
    assert chance[over < -20].mean() > max(plain[over < -20].mean() + 0.1, 0.85)
    assert chance[over > 10].max() < 0.1


def test_a_spec_that_nothing_meets_gives_the_nearest_setting_and_no_ranges():
    one = found(of=planning_of(reaction(30), {"Yield": Goal(low=200)}))
    assert "No setting is likely" in wording.choice_text(one)
    assert true_yield(*one.x) > 78 and np.ptp(list(one.ranges.ends.values()), axis=1).max() == 0


def test_the_chance_of_a_grade_or_better_does_not_dip_between_the_two():
    binder = np.linspace(0, 1, 48).round(3)
    film = np.array(["poor", "fair", "good", "excellent"])[np.digitize(binder, [0.25, 0.5, 0.75])]
    frame = pd.DataFrame({"Binder": binder, "Film": film})
    campaign = planning_of(frame, {"Film": Goal(low_grade="good")}).campaign
    assert campaign.chance_in_spec(np.linspace(0.6, 1, 41)[:, None]).min() > 0.95
