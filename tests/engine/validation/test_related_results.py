"""A slow result beside a quick one: when it borrows, and what its error may not have seen."""

from dataclasses import replace

import numpy as np
import pytest

from engine.explanation.informed import informed
from engine.numerics import fitting
from engine.numerics.borrowing import likenesses
from engine.numerics.options import Options
from engine.numerics.related import Related, Tie
from engine.numerics.samples import Samples, number_settings
from engine.validation.nested import Validation
from tests.engine.numerics.test_borrowing import other_surface, surface

OPTIONS = Options(scale="linear", folds=4)


def samples_of(x, y, **more):
    return Samples(x, y, np.zeros(x.shape[1], bool), number_settings(x), **more)


def table(x, slow, quick, own, groups=None, time=None):
    """Every row has the quick result, and those in `own` have the slow one too."""
    codes = [np.arange(len(x)), *([] if groups is None else [groups])]
    shared = {"groups": None if groups is None else groups[:, None], "time": time}
    ties = tuple(Tie(code[own], code) for code in codes)
    related = Related("Quick", samples_of(x, quick, **shared), True, ties)
    return replace(samples_of(x, slow, **shared).take(own), related=(related,))


def runs(rows, seed, luck=0.0):
    """`luck` is what a run's two results share, and no setting foretells."""
    random = np.random.default_rng(seed)
    x = random.random((rows, 3))
    quality = surface(x) + random.normal(0, luck, rows)
    slow = 900 + 300 * quality + random.normal(0, 10, rows)
    return x, slow, 50 + 8 * quality + random.normal(0, 0.3, rows)


def validated(samples):
    return Validation(fitting.fit(samples, OPTIONS))


def rms(values):
    return np.sqrt(np.mean(values**2))


def test_it_borrows_from_a_result_that_goes_with_it():
    samples, (x, slow, _) = table(*runs(70, 0), np.arange(12)), runs(200, 1)
    model, alone = (fitting.fit(one, OPTIONS) for one in (samples, replace(samples, related=())))
    assert likenesses(model)[0].is_used
    assert rms(model.predict(x) - slow) < 0.3 * rms(alone.predict(x) - slow)


@pytest.mark.parametrize("case", ["unrelated", "hardly more rows", "only the luck is shared"])
def test_without_evidence_the_model_is_the_one_it_would_be_alone(case):
    x, slow, quick = runs(70, 0)
    own = np.arange(50 if case == "hardly more rows" else 14)
    if case == "unrelated":
        quick = other_surface(x)
    if case == "only the luck is shared":
        slow = quick = np.random.default_rng(0).normal(size=70)
    samples = table(x, slow, quick, own)
    model, alone = (fitting.fit(one, OPTIONS) for one in (samples, replace(samples, related=())))
    assert not likenesses(model)[0].is_used
    assert np.array_equal(model.predict(x), alone.predict(x))


def arranged(kind):
    """The table, and which rows' quick results a test of some own rows must not see."""
    x, slow, quick = runs(60, 0)
    own, groups, time = np.arange(0, 60, 4), None, None
    if kind == "repeats":
        x[own + 1], quick[own + 1] = x[own], quick[own] + 0.1
    if kind == "groups":
        groups = np.arange(60) // 4
        own = np.arange(0, 32, 2)
    if kind == "time":
        time = np.arange(60.0)

    def hidden(tested):
        rows = own[tested]
        if kind == "groups":
            return np.isin(groups, groups[rows])
        if kind == "time":
            return time >= rows.min()
        return np.isin(number_settings(x), number_settings(x)[rows])

    return lambda change: table(x, slow, quick + change, own, groups, time), hidden


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("kind", ["runs", "repeats", "groups", "time"])
def test_a_held_out_prediction_has_seen_no_other_result_of_its_run(kind):
    changed, hidden = arranged(kind)
    before = validated(changed(0))
    tested = before.folds[-1].test
    change = hidden(tested) * np.random.default_rng(0).normal(0, 1, 60)
    after = validated(changed(change))
    assert before.fold_model(len(before.folds) - 1).target.loans
    assert np.array_equal(after.predictions[tested], before.predictions[tested])
    assert not np.array_equal(after.model.fitted(), before.model.fitted())


def test_the_quick_result_is_searched_once_for_all_folds(monkeypatch):
    searched, tuned = [], fitting._tuned

    def counting(samples, *arguments):
        searched.append(len(samples))
        return tuned(samples, *arguments)

    monkeypatch.setattr(fitting, "_tuned", counting)
    validated(table(*runs(70, 0), np.arange(12)))
    assert [rows for rows in searched if rows > 12] == [58]


@pytest.mark.parametrize("is_in_table", [True, False])
def test_a_run_with_its_quick_result_is_predicted_better_and_honestly(is_in_table):
    x, slow, quick = runs(220, 0, luck=0.25)
    rows = 220 if is_in_table else 80
    validation = validated(table(x[:rows], slow[:rows], quick[:rows], np.arange(24)))
    x, slow, quick = x[80:], slow[80:], quick[80:].copy()
    quick[0] = np.nan
    found, plain = informed(validation, x, quick[:, None]), validation.model.predict(x)
    low, high = validation.interval(validation.model.posterior(x))
    assert rms(found.value - slow) < 0.5 * rms(plain - slow)
    assert np.mean(found.high - found.low) < 0.7 * np.mean(high - low)
    assert np.mean((found.low <= slow) & (slow <= found.high)) > 0.8
    assert found.leans_on[1:].all() and not found.leans_on[0].any()
    assert (found.value[0], found.low[0]) == pytest.approx((plain[0], low[0]))


def test_a_quick_result_that_says_nothing_is_not_leaned_on():
    x, slow, _ = runs(60, 0)
    quick = other_surface(x) + np.random.default_rng(1).normal(0, 0.3, 60)
    validation = validated(table(x, slow, quick, np.arange(20)))
    assert not informed(validation, x[20:], quick[20:, None]).leans_on.any()


def test_a_twin_that_settings_cannot_foretell_helps_only_the_runs_that_have_it():
    x = runs(36, 2)[0]
    quick = other_surface(x)
    validation = validated(table(x, 3 * quick, quick, np.arange(14)))
    assert not likenesses(validation.model)[0].is_used
    found, plain = informed(validation, x[14:], quick[14:, None]), validation.model.predict(x[14:])
    assert rms(found.value - 3 * quick[14:]) < 0.7 * rms(plain - 3 * quick[14:])


def test_a_quick_result_on_a_rugged_surface_does_about_as_well_as_its_straight_line():
    ratios, covered = [], []
    for seed in range(3):
        random = np.random.default_rng(seed)
        x = random.random((50, 7))
        quick = 20 + 8 * x[:, 0] + 4 * np.sin(9 * x).sum(axis=1)
        slow = 10 + 1.2 * quick + random.normal(0, 2, 50)
        found = informed(validated(table(x, slow, quick, np.arange(14))), x[14:], quick[14:, None])
        line = np.polyval(np.polyfit(quick[:14], slow[:14], 1), quick[14:])
        ratios.append(rms(found.value - slow[14:]) / rms(line - slow[14:]))
        covered.append((found.low <= slow[14:]) & (slow[14:] <= found.high))
    assert max(ratios) < 1.3 and np.mean(covered) > 0.8


def test_a_rough_estimate_does_not_hide_a_result_that_goes_with_it():
    x, slow, quick = runs(70, 0)
    rough = (slow + np.random.default_rng(1).normal(0, 0.3 * slow.std(), 70)) / 1000
    plain = table(x, slow, quick, np.arange(12))
    samples = replace(plain, x=np.column_stack([x, rough])[:12], baseline="estimate")
    miss = fitting.fit(samples, OPTIONS).predict(np.column_stack([x, rough])) - slow
    assert rms(miss) < 1.3 * rms(fitting.fit(plain, OPTIONS).predict(x) - slow)
