"""A frozen model. Its basis lies beside it, as a `File`. Unlike the cache, it must open."""

from engine.storage.schema.format_2 import Record


class Hyperparameters(Record, frozen=True):
    sigma: float
    lam: float
    log_scale: bool
    parameters: dict[str, dict[str, tuple[float, ...]]]
    weights: dict[str, float]
    adjustments: tuple[tuple[int, float, float, float, float], ...]


class SavedValidation(Record, frozen=True):
    key: str
    verdict: str
    held_out: bytes
    weights: bytes = b""


class Tuning(Record, frozen=True):
    fingerprint: str
    model: Hyperparameters
    folds: tuple[Hyperparameters, ...]
    is_warm: bool
    validated: SavedValidation | None


class Frozen(Record, frozen=True):
    column: int
    when: str
    version: str
    tunings: tuple[Tuning, ...]
    checks: tuple[float, ...]
