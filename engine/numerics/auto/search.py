"""Maximise marginal likelihood times prior: on a sample of the rows, then on local blocks."""

from itertools import pairwise
from typing import Any

import numpy as np

from engine.base import Floats, Ints, Progress, share
from engine.numerics.auto.likelihood import Likelihood
from engine.numerics.auto.second_start import second_start
from engine.numerics.kernel import Kernel, Member
from engine.numerics.neighbourhoods import neighbourhoods, shuffled
from engine.numerics.samples import Settings
from engine.numerics.terms.parameters import Values
from engine.numerics.threads import one_blas_thread, side_by_side

WHOLE_UP_TO = 350  # rows searched as one block
FEWEST_SCOUTS, MOST_SCOUTS = 130, 400
MAX_BLOCKS = 8
PATIENCE, SMALL_GAIN = 3, 0.5  # stop when this many steps together gain under so many nats
WARM_PATIENCE = 1
HEAD_START = 0.15  # nats per row
MAX_STEPS = 120


class Objective:
    """The negative log posterior, of all a kernel's parameters in one vector.

    The blocks of settings count as independent of each other.
    """

    def __init__(self, kernel: Kernel, settings: Settings, blocks: list[Ints]) -> None:
        self._parameters, self._rows = kernel.parameters, len(blocks[0])
        self.likelihoods = [Likelihood(kernel, settings, block) for block in blocks]
        ends = np.cumsum([0, *(len(parameter.start) for parameter in self._parameters)]).tolist()
        self._slices = {
            parameter.name: slice(*pair)
            for parameter, pair in zip(self._parameters, pairwise(ends), strict=True)
        }
        self.bounds = [(one.low, one.high) for one in self._parameters for _ in one.start]

    def vector(self, values: Values) -> Floats:
        return np.concatenate([values[name] for name in self._slices])

    def values(self, vector: Floats) -> dict[str, Floats]:
        return {name: vector[own] for name, own in self._slices.items()}

    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        values = self.values(vector)
        costs, slopes = zip(*(one.prior(values[one.name]) for one in self._parameters), strict=True)
        cost, gradient = sum(costs), np.concatenate(slopes)
        for found in side_by_side(lambda one: one(values), self.likelihoods, self._rows):
            cost, gradient = cost + found.cost, gradient + self.vector(found.slopes)
        return cost, gradient


def search(
    kernel: Kernel, start: Values, is_warm: bool, settings: Settings, seed: int, progress: Progress
) -> Values:
    """`start` is warm if a search on nearly the same rows has ended there."""
    order = shuffled(settings, seed)
    with one_blas_thread():
        if len(order) <= WHOLE_UP_TO:
            if is_warm:
                return _descend(kernel, settings, [np.sort(order)], start, progress, WARM_PATIENCE)[
                    0
                ]
            return _from_scratch(kernel, start, settings, order, progress)
        if not is_warm:
            scouts = order[: np.clip(len(order) // 4, FEWEST_SCOUTS, MOST_SCOUTS)]
            start = _from_scratch(kernel, start, settings, scouts, share(progress, 0, 0.2))
        blocks = neighbourhoods(Member(kernel, start), settings, order)
        blocks = blocks[:: -(-len(blocks) // MAX_BLOCKS)]
        return _descend(kernel, settings, blocks, start, share(progress, 0.2, 1))[0]


def _from_scratch(
    kernel: Kernel, start: Values, settings: Settings, rows: Ints, progress: Progress
) -> Values:
    """A second start is followed only if it begins nearly as well as the first has ended."""
    block = [np.sort(rows)]
    values, cost = _descend(kernel, settings, block, start, progress)
    if (other := second_start(kernel, start, settings, rows)) is None:
        return values
    hopeless = cost + HEAD_START * len(rows)
    other, its = _descend(kernel, settings, block, other, share(progress, 1, 1), hopeless=hopeless)
    return other if its < cost else values


def _descend(
    kernel: Kernel,
    settings: Settings,
    blocks: list[Ints],
    start: Values,
    progress: Progress,
    patience: int = PATIENCE,
    hopeless: float = np.inf,
) -> tuple[Values, float]:
    """The best values, and their cost. It gives up if it starts above `hopeless`."""
    from scipy.optimize import minimize

    objective = Objective(kernel, settings, blocks)
    costs: list[float] = []
    best, lowest = objective.vector(start), np.inf

    def guarded(trial: Floats) -> tuple[float, Floats]:
        nonlocal best, lowest
        progress(len(costs) / (len(costs) + 15), "Tuning")
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                cost, gradient = objective(trial)
        except (np.linalg.LinAlgError, FloatingPointError):
            # A wall that slopes back makes the line search retreat; a flat one ends the search.
            return lowest + 100, 200 * (trial - best) / max(np.sum((trial - best) ** 2), 1e-12)
        if cost < lowest:
            best, lowest = trial.copy(), cost
        return cost, gradient

    def stop_when_flat(intermediate_result: Any) -> None:
        costs.append(intermediate_result.fun)
        if len(costs) > patience and costs[-patience - 1] - costs[-1] < SMALL_GAIN * len(blocks):
            raise StopIteration

    if hopeless < np.inf and guarded(best)[0] > hopeless:
        return start, np.inf
    minimize(
        guarded,
        best,
        method="L-BFGS-B",
        jac=True,
        bounds=objective.bounds,
        callback=stop_when_flat,
        options={"maxiter": MAX_STEPS, "maxcor": 20, "ftol": 0, "maxls": 8},
    )
    values = objective.values(best)
    if settings.known is None:  # s² was solved for at each step, not searched
        values["power"] = np.log([objective.likelihoods[0](values).power])
    return values, lowest
