"""The quadratic as a statistician fits it: by least squares, with all its terms or stepwise."""

import numpy as np

from engine.base import Floats
from engine.numerics.auto.quadratic import MOST_COORDINATES, MOST_FACTORS
from engine.numerics.model import encode
from engine.numerics.samples import Samples
from engine.numerics.terms.second_order import SecondOrder
from engine.numerics.terms.term import Rows

FULL, STEPWISE = "Full quadratic", "Stepwise quadratic"
MOST_STEPS = 40


def suits(samples: Samples) -> bool:
    if not samples.outcome.is_numeric or samples.structured:
        return False
    return len(samples.is_category) <= MOST_FACTORS and encode(samples).width <= MOST_COORDINATES


def predict(train: Samples, tested: Samples, is_stepwise: bool) -> Floats:
    """The groups that tested rows are in are fixed blocks."""
    encoding, rows = encode(train), len(train)
    if not encoding.width:
        return np.full(len(tested), train.outcome.null_prediction())
    term = SecondOrder(Rows(encoding, train.features))
    basis = term.basis(Rows(encoding, np.vstack([train.features, tested.features])))
    fixed, y = np.hstack([basis[:, :1], _blocks(train, tested)]), train.outcome.outputs()[:, 0]
    effects: dict[tuple[int, ...], list[int]] = {}
    for column, factors in enumerate(term.factors, 1):
        effects.setdefault(factors, []).append(column)
    if is_stepwise:
        columns = _selected(fixed[:rows], basis[:rows], effects, y)
    else:
        columns = list(range(1, basis.shape[1]))
    matrix = np.hstack([fixed, basis[:, columns]])
    slopes = np.linalg.lstsq(matrix[:rows], y, rcond=1e-6)[0]
    return train.outcome.decide(matrix[rows:] @ slopes[:, None])


def _blocks(train: Samples, tested: Samples) -> Floats:
    """(both sets of rows, blocks): centred indicators, which are zero in a new group."""
    columns = [np.empty((len(train) + len(tested), 0))]
    if train.groups is None or tested.groups is None:
        return columns[0]
    for own, theirs in zip(train.groups.T, tested.groups.T, strict=True):
        if np.isin(theirs, own).any():
            is_in = np.append(own, theirs)[:, None] == np.unique(own)
            centred = is_in - is_in[: len(train)].mean(axis=0)
            columns.append(centred * is_in.any(axis=1, keepdims=True))
    return np.hstack(columns)


def _selected(
    fixed: Floats, basis: Floats, effects: dict[tuple[int, ...], list[int]], y: Floats
) -> list[int]:
    """Forward selection by AICc. A second-order effect brings its main effects with it."""
    # One QR factorisation shrinks every later least-squares problem to the columns' number.
    reduced = np.linalg.qr(np.column_stack([fixed, basis, y]), mode="r")
    fixed, basis, target = np.split(reduced, [fixed.shape[1], -1], axis=1)

    def aicc(columns: frozenset[int]) -> float:
        matrix = np.hstack([fixed, basis[:, sorted(columns)]])
        slopes, _, rank, _ = np.linalg.lstsq(matrix, target, rcond=1e-6)
        if (spare := len(y) - rank - 2) < 1:
            return np.inf
        variance = np.sum((target - matrix @ slopes) ** 2) / len(y) + 1e-300
        return float(np.log(variance) + 2 * (rank + 1) / spare)

    with_parents = [
        frozenset(columns).union(*(effects[(factor,)] for factor in factors))
        for factors, columns in effects.items()
    ]
    best = chosen = frozenset[int]()
    lowest = aicc(best)
    for _ in range(MOST_STEPS):
        steps = {chosen | more for more in with_parents if not more <= chosen}
        scores = {step: aicc(step) for step in sorted(steps, key=sorted)}
        if min(scores.values(), default=np.inf) == np.inf:
            break
        chosen = min(scores, key=scores.__getitem__)
        if scores[chosen] < lowest:
            best, lowest = chosen, scores[chosen]
    return sorted(best)
