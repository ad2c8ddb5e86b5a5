"""Borrowing from an earlier campaign, through the Python interface."""

import pickle

import numpy as np
import pandas as pd
import pytest

import engine
from engine.numerics import fitting
from engine.numerics.leave_out import leave_one_out
from engine.numerics.loans import kinship as grid
from engine.numerics.model import Model

NAMES = ["Heat", "Flow", "Dope"]


def surface(x):
    x = np.asarray(x, float)
    return np.sin(5 * x[:, 0]) * np.cos(3 * x[:, 1]) + 2 * (x[:, 2] - 0.4) ** 2


def other_surface(x):
    x = np.asarray(x, float)
    return np.cos(9 * x[:, 2]) * np.sin(7 * x[:, 1] + 1)


def truth(x):
    return 40 + 15 * surface(x) + 3 * np.asarray(x)[:, 1]


def runs(rows, seed, result=truth, noise=0.5):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((rows, 3)), columns=NAMES)
    return X, result(X) + random.normal(0, noise, rows)


def earlier(rows=70, seed=1):
    return runs(rows, seed, lambda x: 5 + 2 * surface(x), 0.07)


NEW = runs(300, 99)[0]


def miss(model, result=truth):
    return np.sqrt(np.mean((model.predict(NEW) - result(NEW)) ** 2))


@pytest.fixture(scope="module")
def alone():
    return engine.fit(*runs(12, 0))


@pytest.fixture(scope="module")
def helped():
    return engine.fit(*runs(12, 0), related=[earlier()])


def test_a_campaign_at_another_scale_cuts_the_error(alone, helped):
    (likeness,) = helped.related
    assert miss(helped) < 0.3 * miss(alone)
    assert likeness.correlation > 0.9 and likeness.chance > 0.99


def test_its_worth_is_about_the_runs_that_would_do_as_well(helped):
    worth = helped.related[0].runs
    fewer, more = (engine.fit(*runs(12 + round(worth * share), 0)) for share in (1 / 3, 3))
    assert miss(more) < miss(helped) < miss(fewer)


def test_the_unit_of_a_related_result_does_not_matter(helped):
    X0, y0 = earlier()
    model = engine.fit(*runs(12, 0), related=[(X0, 1000 * y0 - 7e4)])
    np.testing.assert_allclose(model.predict(NEW), helped.predict(NEW), atol=0.1)


def test_a_campaign_may_run_the_other_way(alone):
    X0, y0 = earlier()
    model = engine.fit(*runs(12, 0), related=[(X0, -y0)])
    assert miss(model) < 0.3 * miss(alone) and model.related[0].correlation < -0.9


def test_an_unrelated_campaign_does_no_harm():
    ratios = []
    for seed in range(5):
        own, unrelated = runs(16, seed), runs(60, 10 + seed, other_surface, 0.05)
        model = engine.fit(*own, related=[unrelated])
        ratios.append(miss(model) / miss(engine.fit(*own)))
        assert model.related[0].runs < 8
    assert np.mean(ratios) < 1.05


def test_an_unrelated_campaign_does_not_blur_a_sharp_fit():
    def bowl(x):
        x = np.asarray(x)
        return 10 * (x[:, 0] - 0.3) ** 2 + 4 * x[:, 1] * x[:, 2]

    own = runs(20, 0, bowl, 0.01)
    model = engine.fit(*own, related=[runs(60, 1, other_surface, 0.05)])
    assert miss(model, bowl) < 2 * miss(engine.fit(*own), bowl)


@pytest.mark.slow
def test_a_small_unrelated_campaign_costs_a_curve_of_six_runs_little():
    def wave(x, seed):
        random = np.random.default_rng(seed)
        return np.sin(x * random.normal(0, 2.5, 5) + random.uniform(0, 6, 5)).sum(axis=1)

    squares = []
    for seed in range(8):
        x = np.random.default_rng(seed).random((200, 1))
        y, unrelated = wave(x, seed), (x[-25:], wave(x[-25:], 50 + seed))
        models = (engine.fit(x[:6], y[:6], related=r) for r in ([unrelated], []))
        squares.append([np.mean((model.predict(x) - y) ** 2) for model in models])
    borrowing, alone = np.sqrt(np.mean(squares, axis=0))
    assert borrowing < 1.15 * alone


def test_each_of_several_campaigns_gives_its_own_part():
    def both(x):
        return 10 * surface(x) + 6 * other_surface(x)

    own, second = runs(20, 0, both), runs(90, 2, other_surface, 0.03)
    with_one, with_two = (engine.fit(*own, related=r) for r in ([earlier()], [second, earlier()]))
    assert miss(with_two, both) < 0.5 * miss(with_one, both)


def test_a_campaign_that_lacks_a_factor_helps_with_the_others(alone):
    X0, y0 = runs(60, 1, lambda x: surface(x.assign(Dope=0.4)), 0.03)
    model = engine.fit(*runs(12, 0), related=[(X0[["Flow", "Heat"]].assign(Other=1), y0)])
    assert miss(model) < 0.7 * miss(alone)


@pytest.mark.parametrize("dtype", [object, "category"])
def test_levels_that_only_the_earlier_campaign_tried_are_told_apart(dtype):
    lift = {"Pd": 0.0, "Ni": 1.0, "Cu": 3.0, "Fe": -2.0}

    def table(rows, seed, metals):
        X, y = runs(rows, seed, surface, 0.03)
        X["Metal"] = pd.Series(np.resize(metals, rows), dtype=dtype)
        return X, y + np.array([lift[metal] for metal in X["Metal"]])

    X, y = table(12, 0, ["Pd", "Ni"])
    model = engine.fit(X, 10 * y, related=[table(80, 1, list(lift))])
    copper, iron = (model.predict(NEW.assign(Metal=metal)).mean() for metal in ("Cu", "Fe"))
    assert copper - iron == pytest.approx(50, rel=0.15)


def test_on_a_log_scale_ratios_are_borrowed():
    def rate(x):
        return np.exp(3 * surface(x))

    X0, X = earlier()[0], runs(12, 0)[0]
    model = engine.fit(X, 50 * rate(X), related=[(X0, rate(X0))], scale="log")
    assert np.sqrt(np.mean(np.log(model.predict(NEW) / (50 * rate(NEW))) ** 2)) < 0.2


def test_a_related_bound_is_not_taken_for_a_measurement():
    X0, y0 = earlier()
    limit = round(np.quantile(y0, 0.35), 2)
    as_bounds = [f"<{limit}" if value < limit else f"{value:.3f}" for value in y0]
    bounded, clipped = (
        engine.fit(*runs(12, 0), related=[(X0, y)]) for y in (as_bounds, y0.clip(min=limit))
    )
    assert miss(bounded) < 0.8 * miss(clipped)


def test_a_prediction_is_an_exact_sum_of_own_and_borrowed_rows():
    (X, y), (X0, y0), (X1, y1) = runs(12, 0), earlier(), runs(30, 2, other_surface)
    y0[[3, 8]] = np.nan
    model = engine.fit(X, y, related=[(X0, y0), (X1, y1)])
    first, second = model.borrowed_influence(NEW)
    total = model.influence(NEW) @ y + first @ np.nan_to_num(y0) + second @ y1
    np.testing.assert_allclose(total, model.predict(NEW), atol=1e-6)
    np.testing.assert_allclose(first.sum(axis=1), 0, atol=1e-6)
    assert not first[:, [3, 8]].any()


def test_left_out_residuals_are_those_of_solving_without_the_row(helped):
    core, others = helped.core, np.arange(1, 12)
    without = Model(core.spec.on(core.samples.take(others), core.spec.pseudo.take(others)))
    assert leave_one_out(core).mean[0] == pytest.approx(without.mean(core.samples.x[:1])[0])


def test_the_covariance_of_a_batch_is_a_covariance(helped):
    x = NEW.to_numpy()[:20]
    matrix = np.array(list(map(helped.core.covariance(x), range(20))))
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-8)
    np.testing.assert_allclose(matrix.diagonal(), helped.core.posterior(x).latent_sd ** 2)
    assert np.linalg.eigvalsh(matrix).min() > -1e-8


def test_it_is_less_sure_where_the_earlier_campaign_never_went():
    X0, y0 = earlier(140)
    known = X0["Heat"] < 0.5
    X, y = runs(24, 0)
    own = X[X["Heat"] < 0.5], y[X["Heat"] < 0.5]
    far = NEW[NEW["Heat"] > 0.8].to_numpy()
    half, whole = (
        engine.fit(*own, related=[source]).core.posterior(far).latent_sd.mean()
        for source in ((X0[known], y0[known]), (X0, y0))
    )
    assert half > 1.5 * whole


def test_the_saved_tuning_rebuilds_the_model(helped):
    core, x = helped.core, NEW.to_numpy()
    samples = pickle.loads(pickle.dumps(core.samples))
    again = fitting.fit(samples, core.spec.options, tuned=core.spec.tuned)
    np.testing.assert_allclose(again.predict(x), core.predict(x))


def test_the_stated_error_is_of_the_new_campaign_and_the_source_is_searched_once(monkeypatch):
    sizes, fit = [], fitting.fit

    def counting(samples, *arguments):
        sizes.append(len(samples))
        return fit(samples, *arguments)

    monkeypatch.setattr(fitting, "fit", counting)
    checked = engine.validate(*runs(16, 0), related=[earlier()])
    X, y = runs(300, 5)
    low, high = checked.interval(X)
    assert sizes.count(70) == 1 and len(checked.predictions) == 16
    assert 0.6 < checked.rmse / np.sqrt(np.mean((checked.model.predict(X) - y) ** 2)) < 1.6
    assert np.mean((low <= y) & (y <= high)) > 0.8


@pytest.mark.parametrize("rows", [0, 2])
def test_the_first_batch_is_planned_from_the_earlier_campaign(rows):
    X, y = runs(12, 0)
    model = engine.fit(X[:rows], y[:rows], related=[earlier()])
    picks = engine.suggest(model, NEW, count=3)
    assert truth(NEW)[picks].min() > np.quantile(truth(NEW), 0.8)
    if rows:
        assert model.predict(X[:rows]).mean() == pytest.approx(y[:rows].mean(), abs=2)
    with pytest.raises(engine.InputError, match="only predict and suggest"):
        engine.validate(X[:rows], y[:rows], related=[earlier()])


def test_textbook_and_classes_borrow_nothing():
    X, y = runs(20, 0)
    for results, options in ((y, {"model": "textbook"}), (np.where(y > 42, "hi", "lo"), {})):
        model = engine.fit(X, results, related=[earlier(30)], **options)
        assert not model.related[0].is_used
        assert (model.predict(NEW) == engine.fit(X, results, **options).predict(NEW)).all()


@pytest.mark.parametrize(
    ("related", "complaint"),
    [
        (earlier(9), "list of pairs"),
        ([(earlier(9)[0].add_prefix("x"), np.arange(9.0))], "share a column"),
        ([(np.ones((9, 2)), np.arange(9.0))], "3 columns"),
        ([(earlier(9)[0], np.arange(8.0))], "9 rows"),
        ([(earlier(9)[0], list("abcabcabc"))], "must be numbers"),
        ([(earlier(9)[0].assign(Heat="hot"), np.arange(9.0))], "Heat"),
    ],
)
def test_a_related_table_that_does_not_fit_is_refused(related, complaint):
    with pytest.raises(engine.InputError, match=complaint):
        engine.fit(*runs(4, 0), related=related)


def test_the_grid_is_bayes_rule_written_out():
    from scipy.stats import multivariate_normal

    random = np.random.default_rng(0)
    f, (alike, unlike) = random.normal(size=7), (a @ a.T / 7 for a in random.normal(size=(2, 7, 7)))
    y = 3 + 2 * f + random.normal(size=7)
    steps, total, slope = np.diff(np.eye(7), axis=0), 0.0, 0.0
    for r, prior in zip(grid.CORRELATIONS, grid.HOPEFUL, strict=True):
        for noise in grid.NOISES:
            for share in grid.SHAPED_ALIKE:
                spread = (1 - r**2) * (share * alike + (1 - share) * unlike)
                spread += noise * (1 - r**2 + grid.LEAST_NOISE) * np.eye(7)
                s = grid.SIZES * y.std()
                normal = multivariate_normal(r * steps @ f, steps @ spread @ steps.T)
                weight = prior * normal.pdf(steps @ y / s[:, None]) / s**6
                weight *= np.exp(-(np.log(grid.SIZES) ** 2) / 2)
                total, slope = total + weight.sum(), slope + weight @ (r * s)
    assert grid.kinship(y, f, alike, unlike, grid.HOPEFUL).slope == pytest.approx(slope / total)


def test_a_small_campaign_is_outgrown():
    own = runs(48, 0)
    model = engine.fit(*own, related=[earlier(12, 9)])
    np.testing.assert_allclose(model.predict(NEW), engine.fit(*own).predict(NEW))
    assert not model.related[0].is_used and model.related[0].correlation > 0.3


def test_own_runs_in_the_earlier_file_do_not_flatter_the_error():
    (X, y), (X0, y0) = runs(12, 0, noise=3), runs(20, 1, noise=3)
    with_copies = (pd.concat([X0, X]), np.append(y0, y))
    copied, clean = (engine.validate(X, y, folds=3, related=[r]) for r in (with_copies, (X0, y0)))
    np.testing.assert_allclose(copied.predictions, clean.predictions)
    np.testing.assert_allclose(copied.model.predict(NEW), clean.model.predict(NEW))


@pytest.mark.slow
def test_a_borrowed_shape_obeys_a_stated_rise_and_stays_an_exact_sum():
    (X, y), (X0, y0) = runs(12, 0), earlier()
    model = engine.fit(X, y, related=[(X0, y0)], rises=["Dope"])
    line = pd.DataFrame({"Heat": 0.5, "Flow": 0.5, "Dope": np.linspace(0.1, 0.9, 20)})
    assert np.diff(model.predict(line)).min() > -0.02
    total = model.influence(line) @ y + model.borrowed_influence(line)[0] @ y0
    np.testing.assert_allclose(total, model.predict(line), atol=1e-5)


def test_scores_that_agree_by_chance_are_no_copies():
    X, y = runs(60, 0, noise=4)
    scores, others = ((y + np.random.default_rng(s).normal(0, 8, 60)) // 5 for s in (1, 2))
    assert len(np.unique(scores[:40][scores[:40] == others[:40]])) >= 3
    model = engine.fit(X[:40], scores[:40], related=[(X, others)])
    assert len(model.core.spec.lenders[0].rows) == 60


def test_many_rows_of_a_few_groups_are_little_evidence():
    """Five batches differ by luck, in a way that happens to go with the earlier campaign."""
    batch = np.repeat(np.arange(5), 10)
    X = runs(50, 0)[0].assign(Heat=batch / 4)
    y = np.array([0.0, 1.2, 0.4, 2.5, 1.6])[batch] + np.random.default_rng(0).normal(0, 0.05, 50)
    source = runs(80, 1, lambda x: np.sin(12.5 * x["Heat"] - 1.5) + x["Heat"], 0.02)
    known, unknown = (engine.fit(X, y, groups=g, related=[source]) for g in (batch, None))
    assert known.related[0].chance < 0.8 < 0.99 < unknown.related[0].chance


def test_a_first_batch_needs_candidates_and_none_means_no_related_table():
    x = np.random.default_rng(0).random((12, 3))
    y = surface(x)
    with pytest.raises(engine.InputError, match="at least one candidate"):
        engine.suggest(engine.fit(x[:0], y[:0], related=[(x, y)]), x[:0])
    assert engine.fit(x, y, related=None).related == ()
