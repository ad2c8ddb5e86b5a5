"""Where a quadratic does not suit a design, or its runs can show only a part of one."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

from engine.api.designs import design
from engine.base import silent
from engine.cli import main
from engine.dataset import Field
from engine.explanation.effects_table import table_if_any
from engine.explanation.interactions import (
    about_interaction,
    about_interactions,
    interaction_curves,
    interactions,
)
from engine.explanation.polynomial import BlockedRuns, aliasing_in, fit_polynomial
from engine.explanation.second_order import aliasing, factors_of, second_order_terms
from engine.wording.effects import about_table, table_notes
from tests.engine.test_effects_table import (
    COMPOSITE,
    PLACKETT_BURMAN,
    analysed,
    by_name,
    cube,
    evaluated,
    framed,
    noise,
    sentences,
)
from tests.support import study_of


def crossed(repeats=1, **levels):
    return pd.DataFrame(list(product(*levels.values())) * repeats, columns=list(levels))


def fields_of(x):
    return [Field(f"x{column}") for column in range(x.shape[1])]


def coded_ranges(x):
    return [(one.low, one.high) for one in factors_of(x, fields_of(x))]


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_dose_that_saturates_is_told_by_the_model(repeats):
    frame = crossed(repeats, Dose=[0, 5, 10, 20, 40], Temp=[20, 30, 40])
    frame["y"] = frame.eval("100*Dose/(3 + Dose) + 0.6*Temp") + noise(len(frame))
    study = study_of(frame, scale="linear")
    assert table_if_any(study.profiler, study.validation) is None
    said = sentences(study, None)
    assert "Temp, from 20 to 40, raises y by 12" in said and "peak" not in said
    assert "these are the model's curves" in said
    assert not interactions(study.profiler, study.validation, silent)[0].is_clear


@pytest.mark.parametrize("scale", ["linear", "log"])
@pytest.mark.parametrize("level", [0.5, 5000])
def test_a_true_parabola_keeps_its_table_on_any_scale(scale, level):
    frame = crossed(Dose=[0, 5, 10, 20, 40], Temp=[20, 30, 40])
    shape = frame.eval("3 - (Dose - 25)**2/300 + Temp/20") + noise(15, 0.05)
    frame["y"] = level * (np.exp(shape) if scale == "log" else shape)
    study, table = analysed(frame, scale=scale, folds=5)
    assert table.is_adequate and table.draws_curves and "peaks near 25" in sentences(study, table)


def test_a_two_level_design_keeps_its_table_and_warns_when_it_fits_badly():
    frame = framed(np.tile(cube(5), (2, 1)))
    frame["y"] = frame.eval("50 + 30*(A + B + C > 2) + D") + noise(64, 0.3)
    study, table = analysed(frame, folds=10)
    told = [" ".join(about_table(table)), sentences(study, table), about_interactions([], table)]
    assert all("may miss real effects" in said for said in told)


@pytest.mark.parametrize("doses", [[0.01, 0.1, 1, 10, 100], [0, 0.1, 1, 10, 100], [0, 1, 50, 100]])
@pytest.mark.parametrize("temperatures", [[25, 37], [25, 30, 37]])
def test_a_dose_series_has_no_star_points(doses, temperatures):
    x = crossed(Dose=doses, Temp=temperatures).to_numpy(float)
    assert coded_ranges(x) == [(doses[0], 100), (25, 37)]


def test_star_points_are_found_on_a_log_scale_at_two_temperatures_and_with_one_lost():
    assert coded_ranges(10**COMPOSITE) == [(0.1, 10)] * 3
    twice = np.column_stack([np.tile(COMPOSITE, (2, 1)), np.repeat([25, 37], 20)])
    assert coded_ranges(twice) == [(-1, 1)] * 3 + [(25, 37)]
    assert coded_ranges(np.delete(COMPOSITE, 11, axis=0)) == [(-1, 1)] * 3


@pytest.mark.parametrize("factors", range(7, 12))
def test_plackett_burman_has_no_two_terms_alike(factors):
    """Any two of its columns and products have a correlation of 0 or a third."""
    x = PLACKETT_BURMAN[:, :factors]
    assert not any(aliasing(second_order_terms(x, fields_of(x)), x).aliases.values())


def test_a_nearly_full_screen_fits_its_main_effects_and_claims_no_search():
    frame = pd.DataFrame(PLACKETT_BURMAN[:, :10], columns=list("ABCDEFGHJK"))
    _, table = analysed(frame.assign(y=50 + 4 * frame.A + noise(12)))
    assert set(by_name(table)) == set("ABCDEFGHJK")
    assert about_interactions([], table) == "These runs are too few to test any interaction."


@pytest.mark.parametrize("lost", ["ap", "cr", "bp"])
def test_an_empty_cell_leaves_the_rest_of_an_interaction_to_test(lost):
    frame = crossed(2, Metal="abc", Base="pqr")
    cell = frame.Metal + frame.Base
    frame["y"] = 10 + 3 * (frame.Metal == "a") + 8 * (cell == "bq") + noise(18, 0.5)
    frame = frame[cell != lost]
    study, table = analysed(frame)
    cells = smf.ols("y ~ cell", frame.assign(cell=cell)).fit()
    theirs = anova_lm(smf.ols("y ~ Metal + Base", frame).fit(), cells).iloc[1]
    (pair,) = table.pairs
    assert pair.inference.p == pytest.approx(theirs["Pr(>F)"]) and theirs.df_diff == 3
    np.testing.assert_allclose(evaluated(table, frame), cells.fittedvalues, atol=1e-6)
    means = frame.groupby(["Metal", "Base"]).y.mean()
    metals, bases = (
        [study.data.fields[move.column].show(level) for level in (move.start, move.end)]
        for move in pair.moves
    )
    corners = [means[corner] for corner in product(metals, bases)]  # so all four were run
    assert pair.inference.estimate == pytest.approx(np.dot(corners, [0.5, -0.5, -0.5, 0.5]))
    curves = interaction_curves(study.profiler, study.validation, pair.columns, table)
    assert np.isnan(curves.value).sum() == 1
    assert "nan" not in about_interaction(study.data, pair, curves)
    assert "hide part of Metal × Base" in " ".join(table_notes(table))


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_blocks_that_hide_half_of_an_interaction_leave_the_other_half():
    frame = crossed(2, Metal="abc", Base="pqr")
    frame["Day"] = [f"day {(run // 3 + run) % 3 + 3 * (run // 9)}" for run in range(18)]
    frame["y"] = 10 + 8 * (frame.Metal + frame.Base == "bq") + noise(18, 0.5)
    _, table = analysed(frame, {"group": "Day"})
    additive = smf.ols("y ~ Day + Metal + Base", frame).fit()
    whole = smf.ols("y ~ Day + Metal * Base", frame).fit()
    assert by_name(table)["Metal*Base"].p == pytest.approx(whole.compare_f_test(additive)[1])


@pytest.mark.slow
def test_a_definitive_screen_seldom_adds_idle_terms_to_real_ones():
    """They would soak up the scatter, and let idle main effects pass."""
    frame = design(dict.fromkeys("ABCDEF", (-1, 1)), kind="screening")
    x, truth = frame.to_numpy(float), frame.eval("8*A + 6*B + 6*C + 6*A*B - 8*C**2").to_numpy()
    terms = second_order_terms(x, [Field(name) for name in frame])
    random, exact, passed = np.random.default_rng(0), [], []
    for _ in range(80):
        runs = BlockedRuns.of(
            x, truth + random.normal(size=len(x)), np.zeros((len(x), 0), int), terms
        )
        fit = fit_polynomial(runs, aliasing_in(runs, terms), 0)
        exact.append({term.name for term in fit.places} == {*"ABCDEF", "A*B", "C^2"})
        passed += [fit.test(term).is_clear for term in terms[3:6]]
    assert np.mean(exact) > 0.96 and np.mean(passed) < 0.08


def test_four_runs_test_nothing_and_say_so():
    study, table = analysed(framed(cube(2)).assign(y=[10, 14, 21, 30]))
    said = sentences(study, table)
    assert "Too few runs are left over" in said and "groups" not in said
    assert about_interactions([], table) == "These runs are too few to test any interaction."


@pytest.mark.slow
def test_a_script_gets_increases_in_the_results_unit_on_a_log_scale(tmp_path, capsys):
    frame = crossed(2, A=[1, 2, 3], B=[1, 2, 3])
    result = np.exp(frame.eval("A*B/3") + noise(18, 0.05))

    def first_entries(unit):
        table, project = str(tmp_path / f"{unit}.csv"), str(tmp_path / f"{unit}.ridgelab")
        frame.assign(y=unit * result).to_csv(table, index=False)
        main(["fit", table, "--target", "y", "--scale", "log", "--save", project], None)
        capsys.readouterr()
        main(["effects", project, "--json"], None)
        found = json.loads(capsys.readouterr().out)
        return found["importance"][0], found["interactions"][0]

    for grams, milligrams in zip(first_entries(1), first_entries(1000), strict=True):
        for key, factor in (("increase", 1000), ("se", 1000), ("fold_increase", 1)):
            assert milligrams[key] == pytest.approx(factor * grams[key], rel=0.02)
