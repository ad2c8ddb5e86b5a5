"""The effects table against statsmodels, the textbook's sums, and pure noise."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

from engine.base import InputError, silent
from engine.dataset import Field
from engine.explanation.effects import about_effects, main_effects
from engine.explanation.effects_table import effects_table
from engine.explanation.interactions import about_interaction, interaction_curves
from engine.explanation.polynomial import BlockedRuns, aliasing_in, fit_polynomial
from engine.explanation.regression import pseudo_standard_error
from engine.explanation.second_order import second_order_terms
from engine.wording.effects import about_table, effects_rows, equation_text, table_notes
from tests.support import smooth, study_of, two_classes


def cube(factors):
    return np.array(list(product([-1, 1], repeat=factors)), float)


def framed(x):
    return pd.DataFrame(x, columns=list("ABCDEFGH"[: x.shape[1]]))


def noise(rows, sd=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, sd, rows).round(4)


def analysed(frame, roles=(), **options):
    study = study_of(frame, roles=roles, **{"folds": 2, "scale": "linear", **options})
    return study, effects_table(study.profiler, study.validation)


def by_name(table):
    return {one.term.name: one.inference for one in table.effects}


def sentences(study, table):
    curves = main_effects(study.profiler, study.validation, silent, table)
    return " ".join(about_effects(study.profiler, study.validation, curves, table))


def evaluated(table, frame):
    """The equation's text, worked out as a user would."""
    right = equation_text(table).split(" = ", 1)[1].replace("^", "**")
    right = re.sub(r"\[(\w+) = (\w+)\]", r"(\1 == '\2')", right)
    return eval(right, {"exp": np.exp, "log10": np.log10}, dict(frame.items()))


COMPOSITE = np.vstack([cube(3), np.zeros((3, 3)), 1.6 * np.eye(3), -1.6 * np.eye(3), [[0] * 3] * 3])
SATURATED = np.column_stack([cube(4), cube(4).prod(axis=1)])  # 16 runs, and 15 terms
CYCLE = [1, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1]
PLACKETT_BURMAN = np.array([*(np.roll(CYCLE, shift) for shift in range(11)), [-1] * 11], float)
PLOTS = np.repeat(np.arange(8), 4)
SPLIT = np.tile(cube(4), (2, 1))  # A and B are constant within each of the PLOTS


def test_a_blocked_composite_agrees_with_statsmodels():
    coded = framed(COMPOSITE).assign(Day=["Mon"] * 11 + ["Tue"] * 9)
    coded["y"] = coded.eval("50 + 3*A - 2*B*C - 4*B**2 + 5*(Day == 'Tue')") + noise(20)
    real = coded.assign(A=60 + 20 * coded.A, B=7 + coded.B / 2)
    _, table = analysed(real, {"group": "Day"})
    squares = " + ".join(f"I({name}**2)" for name in "ABC")
    theirs = smf.ols(f"y ~ Day + (A + B + C)**2 + {squares}", coded).fit()
    assert len(table.effects) == 9 and not len(table.doubted)
    for name, ours in by_name(table).items():
        key = f"I({name[0]} ** 2)" if "^" in name else name.replace("*", ":")
        size = 1 if "^" in name else 2  # from −1 to 1
        expected = size * np.array([theirs.params[key], *theirs.conf_int().loc[key]])
        np.testing.assert_allclose([ours.estimate, ours.low, ours.high], expected, atol=1e-7)
        assert ours.p == pytest.approx(theirs.pvalues[key])
    cells = coded.assign(cell=coded.groupby(["A", "B", "C"]).ngroup().astype(str))
    lack = anova_lm(theirs, smf.ols("y ~ Day + cell", cells).fit()).iloc[1]
    assert (table.lack_of_fit.f, table.lack_of_fit.p) == pytest.approx((lack.F, lack["Pr(>F)"]))
    average_day = theirs.params["Day[T.Tue]"] * (0.45 - (coded.Day == "Tue"))
    np.testing.assert_allclose(evaluated(table, real), theirs.fittedvalues + average_day, atol=1e-5)


def test_a_mixture_agrees_with_scheffes_model():
    lattice = [parts for parts in product(range(5), repeat=3) if sum(parts) == 4]
    frame = framed(25.0 * np.array(lattice * 2)).assign(D=np.repeat([20, 40], 15))
    frame["y"] = frame.eval("A + 0.5*B + 0.2*C + 0.01*A*B + 0.01*C*D") + noise(30)
    _, table = analysed(frame)
    theirs = smf.ols("y ~ 0 + A + B + C + A:B + A:C + B:C + (A + B + C):D", frame).fit()
    ours = by_name(table)
    for pair in ("A:B", "A:C", "B:C"):
        found = ours[pair.replace(":", "*")]
        assert found.p == pytest.approx(theirs.pvalues[pair])
        assert found.estimate == pytest.approx(theirs.params[pair] * 50 * 50)
    assert ours["A/B/C*D"].p == pytest.approx(float(theirs.f_test("A:D = B:D, B:D = C:D").pvalue))
    # From none of A to all of it, which is no test of its coefficient against zero.
    swap = theirs.t_test("100*A - 50*B - 50*C - 2500*B:C + 3000*A:D - 1500*B:D - 1500*C:D = 0")
    assert (ours["A"].estimate, ours["A"].p) == pytest.approx((swap.effect[0], float(swap.pvalue)))
    np.testing.assert_allclose(evaluated(table, frame), theirs.fittedvalues, atol=1e-5)
    first = float(re.match(r"y = ([\d.]+)\*A ", equation_text(table))[1])
    assert first == pytest.approx(theirs.params["A"])


@pytest.mark.parametrize("lost", [[], [3, 9, 10]])
def test_a_split_plot_agrees_with_statsmodels_mixed_model(lost):
    frame = framed(SPLIT).assign(Oven=[f"load {plot}" for plot in PLOTS])
    frame["y"] = frame.eval("30 + 2*A + C - A*D") + noise(8, 2, 1)[PLOTS] + noise(32, 0.5)
    frame = frame.drop(index=lost)
    _, table = analysed(frame, {"group": "Oven"})
    theirs = smf.mixedlm("y ~ (A + B + C + D)**2", frame, groups="Oven")
    theirs = theirs.fit(method="powell", ftol=1e-12)
    variances = table.polynomial.regression.error.values
    np.testing.assert_allclose(variances, [theirs.cov_re.iloc[0, 0], theirs.scale], rtol=1e-3)
    for name, ours in by_name(table).items():
        key, is_whole = name.replace("*", ":"), name in ("A", "B", "A*B")
        assert ours.estimate == pytest.approx(2 * theirs.params[key], abs=1e-4)
        assert ours.freedom == pytest.approx(4 if is_whole else 17 - len(lost), abs=0.1)
        p = 2 * stats.t.sf(abs(theirs.tvalues[key]), ours.freedom)
        assert ours.p == pytest.approx(p, rel=0.03)
    assert "no oven has two settings of A and B" in " ".join(table_notes(table))


def test_whole_plots_that_were_not_repeated_test_nothing_between_them():
    frame = framed(cube(4)).assign(Oven=[f"load {plot}" for plot in PLOTS[:16]])
    frame["y"] = frame.eval("30 + 9*A + 5*C") + noise(16)
    study, table = analysed(frame, {"group": "Oven"})
    untested = {name for name, found in by_name(table).items() if np.isnan(found.p)}
    assert untested == {"A", "B", "A*B"} and by_name(table)["C"].is_clear
    assert "Too few groups were run to test the effect of A" in sentences(study, table)
    assert ["A", "–", "no test"] in [[r[0], *r[2:4]] for r in effects_rows(table, table.effects)]


def test_a_category_gets_one_f_test_and_a_log_scale_gives_ratios():
    runs = list(product(["THF", "DMF", "Water"], [1, 10, 100, 1000])) * 2
    frame = pd.DataFrame(runs, columns=["Solvent", "Dose"])
    frame["y"] = np.exp((frame.Solvent == "DMF") + np.log(frame.Dose) / 3 + noise(24, 0.1))
    _, table = analysed(frame, scale="log")
    frame["L"] = np.log10(frame.Dose) - 1.5
    theirs = smf.ols("np.log(y) ~ C(Solvent, Sum) * L + I(L**2)", frame).fit()
    p, ours = anova_lm(theirs, typ=3)["PR(>F)"], by_name(table)
    assert ours["Solvent"].p == pytest.approx(p["C(Solvent, Sum)"])
    assert ours["Solvent*Dose"].p == pytest.approx(p["C(Solvent, Sum):L"])
    assert table.back(ours["Dose"].estimate) == pytest.approx(np.exp(3 * theirs.params["L"]))
    assert table.back(ours["Solvent"].estimate) == pytest.approx(np.e, rel=0.15)
    np.testing.assert_allclose(evaluated(table, frame), np.exp(theirs.fittedvalues), rtol=1e-6)


def null_p_values(x, draws, plots=None):
    """(draws, terms), by name, on results that depend on no factor."""
    random, found = np.random.default_rng(0), []
    terms = second_order_terms(x, [Field(name) for name in framed(x)])
    groups = np.zeros((len(x), 0), int) if plots is None else plots[:, None]
    for _ in range(draws):
        y = random.normal(size=len(x))
        if plots is not None:
            y += 2 * random.normal(size=plots.max() + 1)[plots]
        runs = BlockedRuns.of(x, y, groups, terms)
        fit = fit_polynomial(runs, aliasing_in(runs, terms), 0)
        found.append({term.name: fit.test(term).p for term in fit.places})
    return pd.DataFrame(found)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(("x", "draws"), [(COMPOSITE, 250), (SATURATED, 100)], ids=["t", "Lenth"])
def test_one_in_twenty_terms_passes_on_pure_noise(x, draws):
    assert 0.035 < (null_p_values(x, draws) < 0.05).to_numpy().mean() < 0.07


@pytest.mark.slow
def test_one_in_twenty_passes_in_each_stratum_of_a_split_plot():
    passed = (null_p_values(SPLIT, 300, PLOTS) < 0.05).mean()
    whole = ["A", "B", "A*B"]
    assert 0.025 < passed[whole].mean() < 0.07 and 0.035 < passed.drop(whole).mean() < 0.065


@pytest.mark.slow
def test_a_search_among_entangled_terms_seldom_finds_one_in_noise():
    found = null_p_values(PLACKETT_BURMAN[:, :5], 120)
    assert found.filter(like="*").notna().any(axis=1).mean() < 0.08


def test_a_search_among_entangled_terms_finds_real_ones_that_hide_each_other():
    frame = framed(PLACKETT_BURMAN[:, :5])
    _, table = analysed(frame.assign(y=frame.eval("40 + 5*A + 4*A*B + 4*A*C") + noise(12, 0.1)))
    assert {name for name in by_name(table) if "*" in name} == {"A*B", "A*C"}
    assert "as well with C × D and D × E in place of A × B and A × C" in " ".join(
        about_table(table)
    )
    assert "8 left out" in " ".join(table_notes(table))


def test_lenths_method_has_the_published_margin():
    """Ye and Hamada's critical value for 15 contrasts is 2.156."""
    frame = framed(SATURATED)
    _, table = analysed(frame.assign(y=frame.eval("40 + 5*A - 3*B*E") + noise(16)))
    sizes = np.abs([one.inference.estimate for one in table.effects])
    pse = 1.5 * np.median(sizes[sizes < 2.5 * 1.5 * np.median(sizes)])
    assert pseudo_standard_error(sizes[None]) == pytest.approx(pse)
    first = table.effects[0].inference
    assert (first.method, first.is_clear) == ("Lenth", True)
    assert (first.high - first.estimate) / pse == pytest.approx(2.156, abs=0.06)


def test_centre_points_place_no_peak():
    frame = framed(np.vstack([cube(3), cube(3), np.zeros((4, 3))]))
    study, table = analysed(frame.assign(y=frame.eval("70 + 3*A - 12*C**2") + noise(20, 0.5)))
    assert table.effects[0].title == "A² or B² or C²"
    said = sentences(study, table)
    assert "peak" not in said and "At least one of A, B and C has a curved effect" in said
    for curve in main_effects(study.profiler, study.validation, silent, table):
        np.testing.assert_allclose(np.diff(curve.value, 2), 0, atol=1e-9)


def test_star_points_place_the_peak_and_only_that():
    frame = framed(COMPOSITE)
    y = frame.eval("70 + 3*A - 6*(C - 0.4)**2") + noise(20, 0.3)
    said = sentences(*analysed(frame.assign(y=y)))
    assert said.count("peaks") == 1 and "peaks near 0.4" in said
    assert "B, from −1 to 1, makes no clear difference" in said


def test_a_plateau_is_no_peak_and_shows_as_lack_of_fit():
    frame = framed(np.array(list(product(range(5), [0, 1])) * 6, float))
    study, table = analysed(frame.assign(y=20 * (frame.A > 0) + 2 * frame.B + noise(60, 4)))
    assert table.lacks_fit and "stray" in " ".join(about_table(table))
    assert "peak" not in sentences(study, table)


def test_an_aliased_interaction_is_named_whole_wherever_it_is_told():
    frame = framed(np.tile(np.column_stack([cube(3), cube(3).prod(axis=1)]), (2, 1)))
    study, table = analysed(frame.assign(y=frame.eval("70 + 9*B + 5*D - 9*B*D") + noise(16)))
    first = table.pairs[0]
    assert (first.title, first.is_clear) == ("B × D or A × C", True)
    curves = interaction_curves(study.profiler, study.validation, first.columns, table)
    slopes = curves.value[:, -1] - curves.value[:, 0]
    assert np.diff(slopes)[0] / 2 == pytest.approx(first.inference.estimate)
    assert "cannot tell B × D from A × C" in about_interaction(study.data, first, curves)


def test_bounds_blanks_and_doubted_rows_are_owned_up_to():
    frame = framed(np.tile(cube(3), (4, 1)))
    frame["y"] = (frame.eval("20 + 5*A + 3*B + 2*C") + noise(32, 0.3)).round(2).astype(object)
    frame.loc[frame.y < 11, "y"] = "<11"
    frame.loc[5, "B"], frame.loc[14, "y"] = np.nan, 90
    _, table = analysed(frame)
    said = " ".join([*about_table(table), *table_notes(table)])
    assert all(part in said for part in ("4 bounds", "Row 6 is left out", "Check row 15"))


def test_exact_results_support_only_their_own_terms():
    frame = framed(COMPOSITE)
    _, table = analysed(frame.assign(y=frame.eval("10 + A + 2*B*C")))
    assert {one.title for one in table.effects if one.is_clear} == {"A", "B × C"}
    assert equation_text(table) == "y = 10 + 1*A + 2*B*C"


@pytest.mark.slow
def test_scattered_settings_get_a_table_only_if_a_quadratic_describes_them():
    frame = smooth(50, noise=0.03)
    _, table = analysed(frame.assign(y=frame.a * frame.b + noise(50, 0.05)), folds=5)
    assert table.effects[0].title == "a × b" and not table.draws_curves
    with pytest.raises(InputError, match="quadratic"):
        analysed(frame, folds=5)
    alike = frame.assign(b=frame.a + 0.2 * frame.b, y=frame.a + noise(50, 0.05))
    with pytest.raises(InputError, match="go together"):
        analysed(alike)
    with pytest.raises(InputError, match="number"):
        analysed(two_classes(20))
