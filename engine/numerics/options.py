"""What the user may decide about a model, and what tuning decides for them."""

from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True)
class Options:
    model: Literal["auto", "textbook"] = "auto"
    kernel: str = "gaussian"  # Textbook only
    standardize: bool = True  # Textbook only
    inner_folds: int = 0  # how Textbook tunes; 0 is leave-one-out
    sigma: float | None = None  # set by hand: the same in every fold
    lam: float | None = None
    sigma_factor: float = 1.0  # the sliders: they multiply each fold's own value
    lam_factor: float = 1.0
    scale: Literal["auto", "linear", "log"] = "auto"
    lower: float | None = None  # physical bounds of the target
    upper: float | None = None
    linear_baseline: bool = False
    folds: int = 10
    seed: int = 0

    @property
    def by_hand(self) -> bool:
        return self != self.as_tuned()

    def as_tuned(self) -> "Options":
        return replace(self, sigma=None, lam=None, sigma_factor=1.0, lam_factor=1.0)


@dataclass(frozen=True)
class Tuned:
    """The outcome of one search. With the same rows it rebuilds the same model."""

    sigma: float
    lam: float
    log_scale: bool = False
    parameters: dict[str, tuple[float, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Tuning:
    """Every search behind a validated model, kept so that none has to be repeated."""

    fingerprint: str  # of the rows and options searched
    model: Tuned
    folds: tuple[Tuned, ...] = ()
