"""A quick look at a kernel before its search: the evidence for it, at its best λ."""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats, Ints
from engine.numerics.kernel import Kernel, Member
from engine.numerics.neighbourhoods import shuffled
from engine.numerics.samples import Settings
from engine.numerics.terms.parameters import Values

SCREENED_ROWS = 140
LOG_LAMBDAS = np.log(np.logspace(1, -7, 25))


def screened_rows(settings: Settings, seed: int) -> Ints:
    return shuffled(settings, seed)[:SCREENED_ROWS]


def screen(
    kernel: Kernel, starts: Sequence[Values], settings: Settings, rows: Ints
) -> tuple[float, Values]:
    """The negative log marginal likelihood of the best start, and that with the λ that gives it.

    Where the signal lies in faint directions, as in spectra, the likelihood has a second optimum
    at which all is noise. One eigendecomposition tries every λ, and so steps over it.
    """
    looks = (_scan(Member(kernel, start), settings, rows) for start in starts)
    return min(looks, key=lambda look: look[0])


def _scan(member: Member, settings: Settings, rows: Ints) -> tuple[float, Values]:
    groups = None if settings.groups is None else settings.groups[rows]
    points = member.locate(settings.features[rows], groups)
    cost, found = at_best_lambda(points.between(points), settings.y[rows])
    return cost, {**member.values, **found}


def at_best_lambda(matrix: Floats, y: Floats) -> tuple[float, Values]:
    """The negative log marginal likelihood of (rows, outputs) `y`, and its λ and s²."""
    values, vectors = np.linalg.eigh(matrix)
    spread = np.maximum(values, 0)[:, None] + np.exp(LOG_LAMBDAS)
    power = ((vectors.T @ y) ** 2).mean(axis=1) @ (1 / spread) / len(y) + 1e-12
    costs = y.shape[1] * (len(y) * np.log(power) + np.log(spread).sum(axis=0)) / 2
    best = int(costs.round(6).argmin())
    found = {"noise": LOG_LAMBDAS[[best]], "power": np.log(power[[best]]).clip(-10, 14)}
    return float(costs[best]), found


def linear_cost(gram: Floats, y: Floats) -> float:
    """The same cost for a linear kernel, from the dot products of rows that need not be centred."""
    gram = gram - gram.mean(axis=0) - gram.mean(axis=1, keepdims=True) + gram.mean()
    return at_best_lambda(1 + gram / (gram.diagonal().mean() or 1.0), y)[0]
