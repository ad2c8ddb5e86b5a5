"""The marginal likelihood of one block of settings under any kernel, and its gradient."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints
from engine.numerics import lapack
from engine.numerics.kernel import Kernel
from engine.numerics.lapack import Matrix
from engine.numerics.samples import Settings
from engine.numerics.terms.parameters import Values
from engine.numerics.terms.term import Rows

SINGLE_FROM_ROWS = 90
SINGLE_ABOVE_RIDGE = 2e-5  # relative to the kernel's diagonal; below it rounding would show


@dataclass(frozen=True, eq=False)
class Evaluation:
    cost: float  # the negative log likelihood
    slopes: dict[str, Floats]  # of the cost, by parameter
    power: float  # s²: as given, or else the likeliest


class Likelihood:
    """Where no noise is known, s² has a closed form, and the value given for it is ignored."""

    def __init__(self, kernel: Kernel, settings: Settings, block: Ints) -> None:
        groups = None if settings.groups is None else settings.groups[block]
        is_whole = np.array_equal(block, np.arange(len(settings)))  # spectra are slow to copy
        features = settings.features if is_whole else settings.features[block]
        rows = Rows(kernel.encoding, features, groups)
        self._kernel, self._y = kernel, settings.y[block]
        self._known = None if settings.known is None else settings.known[block]
        self._fixed = np.full((len(block), 1), kernel.level)  # linear terms with no gain
        if settings.estimate is not None:
            self._fixed = np.column_stack([self._fixed, settings.estimate[block]])
        self._fixed_scale = float((self._fixed**2).sum(axis=1).mean())
        self._summands = [term.on(rows) for term in kernel.terms]
        self._tilts = {t.name: t.basis(rows) for t in (kernel.gain, kernel.noise_tilt) if t}
        self._matrices: dict[type, Matrix] = {}

    def __call__(self, values: Values) -> Evaluation:
        """In single precision where that pays and is safe. A singular matrix raises LinAlgError."""
        kernel, size = self._kernel, len(self._y)
        gain, noise, known = (
            np.ones(size),
            np.full(size, np.exp(values["noise"][0])),
            np.zeros(size),
        )
        if tilt := kernel.gain:
            gain = np.exp(self._tilts[tilt.name] @ values[tilt.name])
        if tilt := kernel.noise_tilt:
            noise *= np.exp(self._tilts[tilt.name] @ values[tilt.name])
        power = None
        if self._known is not None:
            power = float(np.exp(values["power"][0]))
            known = self._known / (power * gain**2)
        scale = self._fixed_scale + sum(summand.set(values) for summand in self._summands)
        if size >= SINGLE_FROM_ROWS and (noise + known).min() > SINGLE_ABOVE_RIDGE * scale:
            with suppress(np.linalg.LinAlgError):
                return self._evaluate(np.float32, gain, noise, known, power)
        return self._evaluate(np.float64, gain, noise, known, power)

    def _evaluate(
        self, precision: type, gain: Floats, noise: Floats, known: Floats, power: float | None
    ) -> Evaluation:
        kernel, (size, outputs) = self._kernel, self._y.shape
        if precision not in self._matrices:
            self._matrices[precision] = np.empty((size, size), precision)
        matrix, y, fixed = self._matrices[precision], self._y, self._fixed / gain[:, None]
        for summand in self._summands:
            summand.write(matrix)
        if kernel.gain:
            y = y / gain[:, None]
        if kernel.gain or fixed.shape[1] > 1:
            lapack.add_gram(matrix, fixed, 1.0)
        elif kernel.level:
            matrix += kernel.level**2
        matrix.flat[:: size + 1] += noise + known

        cost, power, by_power, by_y = _negative_log_likelihood(matrix, y, power)
        by_diagonal = outputs / 2 * matrix.diagonal().astype(float)
        by_noise, by_known = by_diagonal * noise, by_diagonal * known
        slopes = {
            "power": np.array([by_power - by_known.sum()]),
            "noise": by_noise.sum(keepdims=True),
        }
        if tilt := kernel.noise_tilt:
            slopes[tilt.name] = by_noise @ self._tilts[tilt.name]
        if tilt := kernel.gain:
            cost += outputs * np.log(gain).sum()
            by_fixed = (lapack.symmetric_product(matrix, fixed) * fixed).sum(axis=1)
            by_gain = outputs * (1 - by_fixed) - (by_y * y).sum(axis=1) - 2 * by_known
            slopes[tilt.name] = by_gain @ self._tilts[tilt.name]
        for summand in reversed(self._summands):
            for name, slope in summand.slopes(matrix).items():
                slopes[name] = slope if outputs == 1 else outputs * slope
        return Evaluation(cost, slopes, power)


def _negative_log_likelihood(
    matrix: Matrix, y: Floats, power: float | None
) -> tuple[float, float, float, Floats]:
    """Its value, s², and its slopes in ln s² and in `y`.

    The lower triangle of `matrix` is left holding the slope in the matrix, over outputs / 2.
    """
    outputs = y.shape[1]
    lapack.factorize(matrix)
    weights = lapack.solve(matrix, y.T).T.astype(float)
    misfit = max(float(np.vdot(weights, y)), 1e-300)
    power = misfit / y.size if power is None else power
    log_determinant = 2 * np.log(matrix.diagonal(), dtype=float).sum()
    cost = (misfit / power + y.size * np.log(power) + outputs * log_determinant) / 2
    lapack.invert(matrix)
    lapack.add_gram(matrix, weights, -1 / (power * outputs))
    return float(cost), power, (y.size - misfit / power) / 2, weights / power
