"""What the user may decide about a model, and what tuning decides for them."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np

from engine.base import Floats, InputError
from engine.base.limits import LARGEST
from engine.numerics.inputs.ordinates import ORDINATES, OTHER
from engine.numerics.inputs.preprocessing import BY_HAND
from engine.numerics.pseudo_observations import Adjustment


@dataclass(frozen=True)
class Options:
    model: Literal["auto", "textbook"] = "auto"
    kernel: str = "gaussian"  # Textbook only
    kernel_shape: float | None = None  # its further parameter; None for the usual value
    standardize: bool = True  # Textbook only
    inner_folds: int = 0  # how Textbook tunes; 0 is leave-one-out
    sigma: float | None = None  # set by hand: the same in every fold
    lam: float | None = None
    sigma_factor: float = 1.0  # the sliders: they multiply each fold's own value
    lam_factor: float = 1.0
    scale: Literal["auto", "linear", "log"] = "auto"
    lower: float | None = None  # physical bounds of the target
    upper: float | None = None
    natural_bounds: bool = True  # where none is stated, assume those of `Samples.natural_bounds`
    linear_baseline: bool = False
    scans: bool = True  # recognise scans of one sample, and hold them out together
    curves: bool = True  # recognise time courses that no column names, and take each as a group
    doubt: bool = True  # Auto only: lean less on rows that look like accidents
    folds: int = 10
    seed: int = 0
    preprocessing: str = "auto"  # of spectra; or a key of BY_HAND
    spectrum_regions: tuple[tuple[float, float], ...] = ()  # with none, Auto leaves out any junk
    spectrum_values: str = ""  # what was measured: a key of ORDINATES, or OTHER
    spectrum_as: str = ""  # what that is converted to

    def __post_init__(self) -> None:
        for name, value in (("model", self.model), ("scale", self.scale)):
            if value not in (allowed := get_args(Options.__annotations__[name])):
                raise InputError(f"The {name} must be one of {', '.join(allowed)}.")
        self._check_spectra()
        positive = (self.sigma, self.lam, self.sigma_factor, self.lam_factor)
        if not all(value is None or 1e-100 < value < 1e100 for value in positive):
            raise InputError("σ and λ must be finite numbers above zero.")
        lower = -LARGEST if self.lower is None else self.lower
        if not -LARGEST <= lower < (LARGEST if self.upper is None else self.upper) <= LARGEST:
            raise InputError("The bounds must be finite, with the lower below the upper.")
        if self.folds < 2 or self.inner_folds == 1 or min(self.seed, self.inner_folds) < 0:
            raise InputError("There must be at least 2 folds, and the seed cannot be negative.")

    def _check_spectra(self) -> None:
        if self.preprocessing not in (allowed := ("auto", *BY_HAND)):
            raise InputError(f"The pre-processing must be one of {', '.join(allowed)}.")
        for ends in self.spectrum_regions:
            if not (len(ends) == 2 and -LARGEST < ends[0] < ends[1] < LARGEST):
                raise InputError("A spectrum's range must run from a lower number to a higher one.")
        if not {self.spectrum_values, self.spectrum_as} <= {"", OTHER, *ORDINATES}:
            raise InputError(f"A spectrum's values must be one of {', '.join(ORDINATES)}.")
        if self.spectrum_as and not {self.spectrum_values, self.spectrum_as} <= ORDINATES.keys():
            raise InputError(f"To convert a spectrum, say if it holds {' or '.join(ORDINATES)}.")

    @property
    def by_hand(self) -> bool:
        return self != self.as_tuned()

    def bounded(self, values: Floats) -> Floats:
        lower = -math.inf if self.lower is None else self.lower
        return values.clip(lower, math.inf if self.upper is None else self.upper)

    def as_searched(self) -> "Options":
        """Without what is applied only after the search, and so cannot change its outcome."""
        if self.model == "auto":
            return self.as_tuned()
        return replace(self, sigma_factor=1.0, lam_factor=1.0)

    def as_tuned(self) -> "Options":
        return replace(self, sigma=None, lam=None, sigma_factor=1.0, lam_factor=1.0)


@dataclass(frozen=True)
class Hyperparameters:
    """What one search found. With the same rows they rebuild the same model."""

    sigma: float
    lam: float
    log_scale: bool = False
    parameters: dict[str, dict[str, tuple[float, ...]]] = field(default_factory=dict)  # by member
    weights: dict[str, float] = field(default_factory=dict)  # of the members in their average
    adjustments: tuple[Adjustment, ...] = ()  # of the rows that are less than a measurement

    def values(self, member: str) -> dict[str, Floats]:
        return {name: np.array(vector) for name, vector in self.parameters[member].items()}


@dataclass(frozen=True)
class SavedValidation:
    """What a large table's validation found, so that reopening need not wait for it."""

    key: str  # of the rest, its tuning, the rows, options and names, and the program's version
    verdict: str
    held_out: bytes
    weights: bytes = b""  # of the model's ridges, so that it need not be solved to be judged


@dataclass(frozen=True)
class Tuning:
    """Every search behind a validated model, kept so that none has to be repeated."""

    fingerprint: str  # of the rows and options searched
    model: Hyperparameters
    folds: tuple[Hyperparameters, ...] = ()
    is_warm: bool = False  # the searches started where earlier ones had ended
    validated: SavedValidation | None = None
