"""The Textbook model: one radial kernel, with σ and λ chosen by cross-validation."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Progress
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.kernel import Kernel, Member, Points
from engine.numerics.kernels import radial_kernel
from engine.numerics.options import Hyperparameters, Options
from engine.numerics.samples import Settings
from engine.numerics.terms.geometry import Places, Vectors, nearest_distance, pairwise
from engine.numerics.terms.parameters import Values
from engine.numerics.terms.term import Rows, Smooth
from engine.numerics.threads import side_by_side

LAMBDAS = np.logspace(3, -8, 45)  # largest first, so that ties go to the smoother model
# A huge σ with a tiny λ is a polynomial. It must win clearly, since it swings from fold to fold.
CAUTION, USUAL_LAMBDA = 0.25, 1e-3
SCOUT_ROWS = 130  # enough to find the right octave of σ
TUNING_ROWS = 800
VAGUE = 0.1  # of the results' variance: rows widened by more would only blur the search
USUAL_NOISE = 0.05  # of the results' variance, until a search has found it
LOWEST_OCTAVE, HIGHEST_OCTAVE = -4, 12  # around the nearest-neighbour distance


def _place(encoding: Encoding, features: Floats, options: Options, sigma: float) -> Floats:
    own_units = 1.0 if options.standardize else encoding.spread * encoding.span
    return encoding.standardized(features, own_units / sigma)


def _usual_variance(settings: Settings) -> float | None:
    """Of one measurement, as far as stated noise or repeats tell."""
    return None if settings.variance is None else float(np.mean(settings.variance * settings.count))


def _relative_noise(settings: Settings, usual: float | None) -> Floats:
    """The diagonal at λ = 1. Dividing by the count equals keeping every replicate."""
    if settings.variance is None or usual is None:
        return 1 / settings.count
    return settings.variance / usual


class _Isotropic(Smooth):
    """One length for every column, and the radial kernel that the user chose."""

    wording = "one radial kernel"

    def __init__(self, encoding: Encoding, options: Options, sigma: float) -> None:
        self._encoding, self._options, self._sigma = encoding, options, sigma
        self._radial = radial_kernel(options.kernel, options.kernel_shape, encoding.width)
        self.owner = encoding.owner

    def lengths(self, values: Values) -> Floats:
        lengths = np.full(self._encoding.features, np.inf)
        lengths[self.owner] = self._sigma
        return lengths

    def places(self, values: Values, rows: Rows) -> Places:
        place = _place(self._encoding, rows.features, self._options, self._sigma)
        return Places(Vectors(place, rows.private.scaled(1 / self._sigma)), self._radial)


@dataclass(frozen=True, eq=False)
class _TextbookMember(Member):
    """Here λ stands for all the noise, and what is known of that only weights the rows."""

    usual_variance: float | None = None

    def diagonal(self, points: Points, settings: Settings) -> Floats:
        relative = _relative_noise(settings, self.usual_variance)
        return points.noise * relative + settings.widening / self.amplitude**2


def member(
    encoding: Encoding, options: Options, tuned: Hyperparameters, settings: Settings
) -> Member:
    return _TextbookMember(
        Kernel(encoding, _Isotropic(encoding, options, tuned.sigma)),
        {"noise": np.log([tuned.lam]), "power": np.array([_log_power(tuned)])},
        usual_variance=_usual_variance(settings),
    )


def _log_power(tuned: Hyperparameters) -> float:
    return tuned.parameters.get("textbook", {}).get("power", (0.0,))[0]


@dataclass(frozen=True)
class _Trial:
    error: float
    sigma: float
    lam: float
    amplitude: float


class _Grid:
    """Held-out error on some settings: one eigendecomposition per σ serves every λ."""

    def __init__(
        self, place: Floats, y: Floats, noise: Floats, options: Options, estimate: Floats | None
    ) -> None:
        self._linear = 0.0 if estimate is None else np.outer(estimate, estimate)
        self._radial = radial_kernel(options.kernel, options.kernel_shape, place.shape[1])
        self._squared, self._root = pairwise(place), np.sqrt(noise)
        self._y = y / self._root[:, None]
        self._lambdas = LAMBDAS if options.lam is None else np.array([options.lam])
        self._folds = options.inner_folds if options.inner_folds < len(y) else 0
        self.trials: dict[float, _Trial] = {}

    def try_all(self, sigmas: list[float]) -> None:
        fresh = [sigma for sigma in sigmas if sigma not in self.trials]
        self.trials |= zip(fresh, side_by_side(self._try, fresh, len(self._y)), strict=True)

    @property
    def best(self) -> _Trial:
        return min(self.trials.values(), key=lambda trial: (round(trial.error, 10), -trial.sigma))

    def _try(self, sigma: float) -> _Trial:
        kernel = self._radial(self._squared / sigma**2) + self._linear
        kernel /= np.outer(self._root, self._root)
        values, vectors = np.linalg.eigh(kernel)
        shrink = 1 / (np.maximum(values, 0)[:, None] + self._lambdas)  # (eigenvalue, λ)
        spectrum = vectors.T @ self._y
        weights = np.stack([vectors @ (shrink * part[:, None]) for part in spectrum.T], axis=2)
        if self._folds:
            misses = np.empty_like(weights)
            for fold in (slice(first, None, self._folds) for first in range(self._folds)):
                blocks = (vectors[fold] * shrink.T[:, None, :]) @ vectors[fold].T
                misses[fold] = np.linalg.solve(blocks, weights[fold].swapaxes(0, 1)).swapaxes(0, 1)
        else:
            misses = weights / (vectors**2 @ shrink)[:, :, None]
        errors = np.log(np.mean(misses**2, axis=(0, 2)) + 1e-300)
        errors += CAUTION / len(misses) ** 0.5 * np.log10(USUAL_LAMBDA / self._lambdas).clip(min=0)
        best = int(np.argmin(errors.round(10)))
        amplitude = np.sqrt(np.mean(weights[:, best] * self._y)) or 1.0  # equal results have none
        return _Trial(float(errors[best]), sigma, float(self._lambdas[best]), float(amplitude))

    def walk(self, start: float, octaves: list[int], progress: Progress) -> None:
        """Widen the grid while its best point is on an edge, then fit a parabola through it."""
        while True:
            progress(len(self.trials) / (len(self.trials) + 4), "Tuning")
            self.try_all([start * 2.0**octave for octave in octaves])
            best = round(np.log2(self.best.sigma / start))
            octaves = [best - 1, best, best + 1]
            if not LOWEST_OCTAVE < best < HIGHEST_OCTAVE:
                return
            if all(start * 2.0**octave in self.trials for octave in octaves):
                break
        left, middle, right = (self.trials[start * 2.0**octave].error for octave in octaves)
        if (bend := left - 2 * middle + right) > 1e-9:
            self.try_all([start * 2.0 ** (best + (left - right) / (2 * bend))])


def tune(
    encoding: Encoding,
    settings: Settings,
    options: Options,
    progress: Progress,
    start: Hyperparameters | None = None,
) -> Hyperparameters:
    if options.sigma is not None and options.lam is not None:
        radial_kernel(options.kernel, options.kernel_shape, encoding.width)
        return Hyperparameters(options.sigma, options.lam)
    place = _place(encoding, settings.features, options, 1.0)
    private = encoding.private(settings.features)
    noise = _relative_noise(settings, _usual_variance(settings))
    # The grid scales every row's noise by λ, so a widening is stated relative to the usual noise.
    usual = start.lam * np.exp(_log_power(start)) if start else USUAL_NOISE
    noise = noise + settings.widening / max(usual, 1e-12)
    order = np.random.default_rng(options.seed).permutation(len(settings))
    order = order[settings.widening[order] <= max(VAGUE, float(np.median(settings.widening)))]

    def grid_of(size: int) -> _Grid:
        rows = order[:size]
        whole = np.hstack([place[rows], private.take(rows).spelled_out()[0]])
        estimate = None if settings.estimate is None else settings.estimate[rows]
        return _Grid(whole, settings.y[rows], noise[rows], options, estimate)

    if options.sigma is not None:
        grid = grid_of(TUNING_ROWS)
        grid.try_all([options.sigma])
    else:
        grid = grid_of(SCOUT_ROWS)
        grid.walk(nearest_distance(place), list(range(7)), lambda f, s: progress(0.2 * f, s))
        if len(settings) > SCOUT_ROWS:
            scouted, grid = grid.best.sigma, grid_of(TUNING_ROWS)
            grid.walk(scouted, [-1, 0], lambda f, s: progress(0.2 + 0.8 * f, s))
    best = grid.best
    power = float(2 * np.log(best.amplitude))
    return Hyperparameters(best.sigma, best.lam, parameters={"textbook": {"power": (power,)}})
