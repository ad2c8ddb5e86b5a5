"""Maximise marginal likelihood times prior: on a sample of the rows, then on local blocks."""

from dataclasses import dataclass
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
HEAD_START = 0.15  # nats per row
MAX_STEPS = 120
# With hundreds of rows the likelihood is far sharper in some parameters than in the others. The
# search takes smaller steps in those (a diagonal preconditioner), and so needs fewer.
STEP_SIZES = {"length": 0.2, "noise": 0.3, "power": 0.3, "shape": 0.6, "gain": 0.6}
USUAL_STEP_SIZE = 1.3


@dataclass(frozen=True)
class Pace:
    """A descent stops when `patience` steps together gain under `small_gain` nats per block."""

    patience: int
    small_gain: float = 0.5
    is_preconditioned: bool = False


WHOLE, WHOLE_WARM = Pace(3), Pace(1)
SCOUTING = Pace(3, small_gain=2.0, is_preconditioned=True)  # it only has to find a start
BLOCKS, BLOCKS_WARM = Pace(2, is_preconditioned=True), Pace(1, is_preconditioned=True)


class LogPosterior:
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
        elements = [one for one in self._parameters for _ in one.start]
        self.low = np.array([one.low for one in elements], float)
        self.high = np.array([np.inf if one.high is None else one.high for one in elements], float)
        self.step_sizes = np.array([STEP_SIZES.get(one.name, USUAL_STEP_SIZE) for one in elements])
        self.power = 1.0  # s² of the first block, at the latest vector

    def vector(self, values: Values) -> Floats:
        return np.concatenate([values[name] for name in self._slices])

    def values(self, vector: Floats) -> dict[str, Floats]:
        return {name: vector[own] for name, own in self._slices.items()}

    def __call__(self, vector: Floats) -> tuple[float, Floats]:
        values = self.values(vector)
        costs, slopes = zip(*(one.prior(values[one.name]) for one in self._parameters), strict=True)
        cost, gradient = sum(costs), np.concatenate(slopes)
        blocks = side_by_side(lambda one: one(values), self.likelihoods, self._rows)
        for block in blocks:
            cost, gradient = cost + block.cost, gradient + self.vector(block.slopes)
        self.power = blocks[0].power
        return cost, gradient


def search(
    kernel: Kernel, start: Values, is_warm: bool, settings: Settings, seed: int, progress: Progress
) -> Values:
    """`start` is warm if a search on nearly the same rows has ended there."""
    order = shuffled(settings, seed)
    with one_blas_thread():
        if len(order) <= WHOLE_UP_TO:
            if is_warm:
                return _descend(kernel, settings, [np.sort(order)], start, WHOLE_WARM, progress)[0]
            return _from_scratch(kernel, settings, order, start, WHOLE, progress)
        if not is_warm:
            scouts = order[: np.clip(len(order) // 4, FEWEST_SCOUTS, MOST_SCOUTS)]
            step = share(progress, 0, 0.2)
            start = _from_scratch(kernel, settings, scouts, start, SCOUTING, step)
        blocks = neighbourhoods(Member(kernel, start), settings, order)
        blocks = blocks[:: -(-len(blocks) // MAX_BLOCKS)]
        pace = BLOCKS_WARM if is_warm else BLOCKS
        return _descend(kernel, settings, blocks, start, pace, share(progress, 0.2, 1))[0]


def scout(kernel: Kernel, settings: Settings, seed: int, progress: Progress) -> Values:
    """A start for the searches of larger sets of rows, each of which holds these."""
    order = shuffled(settings, seed)
    if len(order) > WHOLE_UP_TO:
        return search(kernel, kernel.start, False, settings, seed, progress)
    with one_blas_thread():
        return _from_scratch(kernel, settings, order, kernel.start, BLOCKS, progress)


def _from_scratch(
    kernel: Kernel, settings: Settings, rows: Ints, start: Values, pace: Pace, progress: Progress
) -> Values:
    """A second start is followed only if it begins nearly as well as the first has ended."""
    block = [np.sort(rows)]
    values, cost = _descend(kernel, settings, block, start, pace, progress)
    if (other_start := second_start(kernel, start, settings, rows)) is None:
        return values
    hopeless, step = cost + HEAD_START * len(rows), share(progress, 1, 1)
    other_values, other_cost = _descend(kernel, settings, block, other_start, pace, step, hopeless)
    return other_values if other_cost < cost else values


def _descend(
    kernel: Kernel,
    settings: Settings,
    blocks: list[Ints],
    start: Values,
    pace: Pace,
    progress: Progress,
    hopeless: float = np.inf,
) -> tuple[Values, float]:
    """The best values that L-BFGS-B finds, and their cost. It gives up above `hopeless`."""
    from scipy.optimize import Bounds, minimize

    posterior = LogPosterior(kernel, settings, blocks)
    unit = posterior.step_sizes if pace.is_preconditioned else 1.0  # of the optimiser's vector
    costs: list[float] = []
    best, lowest, power = posterior.vector(start) / unit, np.inf, 1.0

    def guarded(trial: Floats) -> tuple[float, Floats]:
        nonlocal best, lowest, power
        progress(len(costs) / (len(costs) + 15), "Tuning")
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                cost, gradient = posterior(trial * unit)
        except (np.linalg.LinAlgError, FloatingPointError):
            # A wall that slopes back makes the line search retreat; a flat one ends the search.
            return lowest + 100, 200 * (trial - best) / max(np.sum((trial - best) ** 2), 1e-12)
        if cost < lowest:
            best, lowest, power = trial.copy(), cost, posterior.power
        return cost, gradient * unit

    def stop_when_flat(intermediate_result: Any) -> None:
        costs.append(intermediate_result.fun)
        if len(costs) > pace.patience:
            gain = costs[-pace.patience - 1] - costs[-1]
            if gain < pace.small_gain * len(blocks):
                raise StopIteration

    if hopeless < np.inf and guarded(best)[0] > hopeless:
        return start, np.inf
    minimize(
        guarded,
        best,
        method="L-BFGS-B",
        jac=True,
        bounds=Bounds(posterior.low / unit, posterior.high / unit),
        callback=stop_when_flat,
        options={"maxiter": MAX_STEPS, "maxcor": 20, "ftol": 0, "maxls": 8},
    )
    values = posterior.values(best * unit)
    if settings.known is None:  # s² was solved for at each step, not searched
        values["power"] = np.log([power])
    return values, lowest
