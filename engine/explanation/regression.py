"""A linear model and its tests: least squares, REML for split plots, and Lenth's method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.base import Bools, Floats
from engine.explanation.second_order import basis_of, new_directions

LEVEL, OUTLIER_LEVEL = 0.05, 0.01
ROUNDING = 1e-9  # of the results' spread: exact results are given this much scatter
FEWEST_FOR_LENTH = 5  # contrasts
DRAWS = 20_000  # of pure noise, for the distribution of Lenth's ratio
MOST_STEPS, FULL_STEPS = 100, 8  # of REML; later steps are halved, so that none can cycle

Method = Literal["least squares", "REML", "Lenth", "none"]


@dataclass(frozen=True)
class Inference:
    """An estimate with its 95% interval. All but the estimate are NaN if nothing can test it."""

    estimate: float
    low: float
    high: float
    p: float
    freedom: float  # of the denominator; NaN by Lenth's method
    method: Method

    @property
    def is_clear(self) -> bool:
        return self.p < LEVEL


@dataclass(frozen=True, eq=False)
class Variances:
    """F tests from estimated variances, with Satterthwaite's degrees of freedom."""

    values: Floats  # between the groups of each grouping, then of single runs
    slopes: Floats  # (values, coefficients, coefficients): of the covariance, by each value
    uncertainty: Floats  # the covariance of the values

    @property
    def method(self) -> Method:
        return "REML" if len(self.values) > 1 else "least squares"

    @property
    def covariance(self) -> Floats:
        return np.tensordot(self.values, self.slopes, 1)

    def f_test(self, whitened: Floats, f: float) -> tuple[float, float, float]:
        """The p of `f`, the critical F, and the denominator's degrees of freedom."""
        from scipy import special

        gradients = ((whitened @ self.slopes) * whitened).sum(axis=2)
        each = 2 / (gradients * (self.uncertainty @ gradients)).sum(axis=0)
        count, freedom = len(whitened), max(each.min(), 1)
        if freedom > 2.001:  # Fai and Cornelius match the mean of F
            mean = (each / (each - 2)).sum()
            freedom = 2 * mean / (mean - count)
        critical = special.fdtri(count, freedom, 1 - LEVEL)
        return float(special.fdtrc(count, freedom, f)), float(critical), float(freedom)


@dataclass(frozen=True, eq=False)
class Lenth:
    """Tests against the smaller effects. Lenth's own t is too cautious, so p is simulated."""

    covariance: Floats
    null: Floats  # (draws, coefficients): from pure noise, rescaled to the scatter found here
    method: Method = "Lenth"

    def f_test(self, whitened: Floats, f: float) -> tuple[float, float, float]:
        by_chance = ((self.null @ whitened.T) ** 2).mean(axis=1)
        p = (1 + (by_chance >= f).sum()) / (1 + len(by_chance))
        return float(p), float(np.quantile(by_chance, 1 - LEVEL)), np.nan


@dataclass(frozen=True, eq=False)
class Regression:
    coefficients: Floats
    error: Variances | Lenth | None
    # Where runs or groups leave no degrees of freedom, each stratum has an error of its own.
    group_error: Variances | Lenth | None
    group_shifts: Floats  # (coefficients, groups): how far a shift of that group moves each

    def is_between_groups(self, hypothesis: Floats) -> bool:
        return _is_shifted(hypothesis, self.group_shifts)

    def infer(self, contrast: Floats, hypothesis: Floats | None = None) -> Inference:
        """With a `hypothesis` of several rows, p is its F test and the interval is Scheffé's."""
        rows = contrast[None] if hypothesis is None else hypothesis
        estimate = float(contrast @ self.coefficients)
        error = self.group_error if self.is_between_groups(rows) else self.error
        if error is None:
            return Inference(estimate, np.nan, np.nan, np.nan, np.nan, "none")
        whitened = _whitened(rows, error.covariance)
        f = float(np.mean((whitened @ self.coefficients) ** 2))
        p, critical, freedom = error.f_test(whitened, f)
        reach = float(np.sqrt(len(rows) * critical * contrast @ error.covariance @ contrast))
        return Inference(estimate, estimate - reach, estimate + reach, p, freedom, error.method)


def regress(
    matrix: Floats, y: Floats, terms: Sequence[slice], plots: Sequence[Floats] = ()
) -> Regression:
    """`matrix` has full rank. `plots` are random groupings, each as indicators (rows, groups)."""
    rows, width = matrix.shape
    basis = np.linalg.qr(matrix)[0]
    weights = np.asarray(np.linalg.pinv(matrix), float)
    hypotheses = [np.eye(width)[term] for term in terms]
    has_run_error = basis_of(basis, *plots).shape[1] < rows
    random, spent = list[Floats](), list[Floats]()
    for plot in plots:
        is_estimable = has_run_error and new_directions(plot, basis).size > 0
        (random if is_estimable else spent).append(plot)
    shifts = weights @ np.hstack([np.zeros((rows, 0)), *spent])
    between = [one for one in hypotheses if _is_shifted(one, shifts)]
    within = [one for one in hypotheses if not _is_shifted(one, shifts)]
    if has_run_error:
        gls, variances = _reml(matrix, y, random) if random else _least_squares(matrix, y)
        return Regression(gls @ y, variances, _lenth(weights, y, between), shifts)
    # Whatever is left over lies between the groups.
    group_error = _least_squares(matrix, y)[1] if width < rows else _lenth(weights, y, between)
    return Regression(weights @ y, _lenth(weights, y, within), group_error, shifts)


def _is_shifted(hypothesis: Floats, shifts: Floats) -> bool:
    return bool(np.abs(hypothesis @ shifts).max(initial=0) > 1e-6)


def _whitened(hypothesis: Floats, covariance: Floats) -> Floats:
    """The same hypothesis, as uncorrelated contrasts of variance 1."""
    variances, directions = np.linalg.eigh(hypothesis @ covariance @ hypothesis.T)
    return np.asarray((directions / np.sqrt(variances)).T @ hypothesis)


def _least_squares(matrix: Floats, y: Floats) -> tuple[Floats, Variances]:
    """The weights (coefficients, rows), and the variance of the residuals."""
    weights, freedom = np.asarray(np.linalg.pinv(matrix), float), len(y) - matrix.shape[1]
    variance = max(np.sum((y - matrix @ (weights @ y)) ** 2) / freedom, ROUNDING**2 * y.var())
    uncertainty = np.array([[2 * variance**2 / freedom]])
    return weights, Variances(np.array([variance]), (weights @ weights.T)[None], uncertainty)


def _reml(matrix: Floats, y: Floats, plots: Sequence[Floats]) -> tuple[Floats, Variances]:
    """Generalised least squares, with variances by Fisher scoring. None may be negative."""
    loadings = [*plots, np.eye(len(y))]
    patterns = np.array([loading @ loading.T for loading in loadings])
    values = np.repeat(_least_squares(matrix, y)[1].values, len(loadings))
    least = ROUNDING**2 * y.var()
    for step in range(MOST_STEPS):
        precision = np.linalg.inv(np.tensordot(values, patterns, 1))
        weights = np.linalg.solve(matrix.T @ precision @ matrix, matrix.T @ precision)
        projection = precision - precision @ matrix @ weights
        projected = [*(projection @ plot for plot in plots), projection]
        # tr(P Vi P Vj), which is twice the Fisher information
        traces = np.array([[np.sum((a.T @ b) ** 2) for b in projected] for a in loadings])
        squares = np.array([np.sum(((y - y.mean()) @ one) ** 2) for one in projected])
        wanted = _nonnegative_solution(traces, squares)
        wanted[-1] = max(wanted[-1], 1e-8 * wanted.sum(), least)
        if np.allclose(wanted, values, rtol=1e-7, atol=1e-9 * wanted[-1]):
            break
        values = wanted if step < FULL_STEPS else (values + wanted) / 2
    slopes = weights @ patterns @ weights.T
    return np.asarray(weights, float), Variances(values, slopes, 2 * _inverse(traces))


def _inverse(information: Floats) -> Floats:
    """A pseudo-inverse after scaling: variances may differ by decades, or be redundant."""
    scale = np.sqrt(np.outer(np.diag(information), np.diag(information)))
    return np.asarray(np.linalg.pinv(information / scale, 1e-10) / scale)


def _nonnegative_solution(traces: Floats, squares: Floats) -> Floats:
    """Solves the scoring equations, holding at zero any group variance that would go below."""
    is_free = np.ones(len(squares), bool)
    while True:
        values = np.zeros(len(squares))
        values[is_free] = _inverse(traces[np.ix_(is_free, is_free)]) @ squares[is_free]
        if values[:-1].min() >= 0:
            return values
        is_free[values[:-1].argmin()] = False


def _lenth(weights: Floats, y: Floats, hypotheses: Sequence[Floats]) -> Lenth | None:
    if sum(map(len, hypotheses)) < FEWEST_FOR_LENTH:
        return None
    unscaled = weights @ weights.T
    contrasts = np.vstack([_whitened(hypothesis, unscaled) for hypothesis in hypotheses])
    scatter = max(pseudo_standard_error((contrasts @ weights @ y)[None])[0], ROUNDING * y.std())
    noise = np.random.default_rng(0).normal(size=(DRAWS, len(unscaled)))
    null = noise @ np.linalg.cholesky(unscaled).T
    rescaled = null * (scatter / pseudo_standard_error(null @ contrasts.T))[:, None]
    return Lenth(scatter**2 * unscaled, rescaled)


def pseudo_standard_error(effects: Floats) -> Floats:
    """Lenth's, per row: 1.5 times the median size of the effects that do not stand out."""
    sizes = np.sort(np.abs(effects), axis=1)
    kept = (sizes <= 2.5 * 1.5 * np.median(sizes, axis=1, keepdims=True)).sum(axis=1)
    rows = np.arange(len(sizes))
    return np.asarray(1.5 * (sizes[rows, (kept - 1) // 2] + sizes[rows, kept // 2]) / 2)


@dataclass(frozen=True)
class LackOfFitTest:
    f: float
    p: float
    freedom: int
    repeat_freedom: int
    repeat_sd: float


def lack_of_fit(matrix: Floats, y: Floats, settings: Floats) -> LackOfFitTest | None:
    """The F test against a mean for each setting. `settings` holds indicators, (rows, settings)."""
    from scipy import special

    model = basis_of(matrix)
    beyond = new_directions(settings, model)
    residuals = y - model @ (model.T @ y)
    lacking = beyond.T @ residuals
    pure = np.sum((residuals - beyond @ lacking) ** 2)
    freedom, repeat_freedom = len(lacking), len(y) - model.shape[1] - len(lacking)
    if not freedom or not repeat_freedom or pure <= ROUNDING * y.var():
        return None
    variance = float(pure / repeat_freedom)
    f = float(np.mean(lacking**2) / variance)
    p = float(special.fdtrc(freedom, repeat_freedom, f))
    return LackOfFitTest(f, p, freedom, repeat_freedom, variance**0.5)


def outliers(matrix: Floats, y: Floats) -> Bools:
    """Rows whose externally studentised residual passes Bonferroni's limit."""
    from scipy import special

    model = basis_of(matrix)
    freedom = len(y) - model.shape[1] - 1
    if freedom < 1:
        return np.zeros(len(y), bool)
    residuals, leverage = y - model @ (model.T @ y), (model**2).sum(axis=1)
    own = np.where(1 - leverage > 1e-6, residuals**2 / (1 - leverage).clip(min=1e-6), 0)
    variance = np.maximum((residuals @ residuals - own) / freedom, ROUNDING * y.var())
    return np.asarray(special.fdtrc(1, freedom, own / variance) < OUTLIER_LEVEL / len(y))
