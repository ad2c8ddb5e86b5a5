"""What a large table's project keeps of its validation, so that reopening need not wait for it.

It is used whole or not at all: its key is a digest of its own content and its tuning, and of
the `basis`, which stands for the rows, the options and the program.
"""

from dataclasses import replace

import numpy as np

from engine.base import Floats
from engine.numerics.model import Model
from engine.numerics.options import Hyperparameters, SavedValidation, Tuning
from engine.study.fingerprints import digest_of_values
from engine.validation.nested import Validation

NOTHING_SAVED = SavedValidation("", "", b"")


def with_validation(tuning: Tuning, basis: str, validation: Validation, verdict: str) -> Tuning:
    held_out, weights = validation.held_out.to_bytes(), _weights_to_save(validation.model)
    saved = SavedValidation("", verdict, held_out, weights)
    return replace(tuning, validated=replace(saved, key=_key(tuning, basis, saved)))


def validation_in(tuning: Tuning | None, basis: str) -> SavedValidation:
    """`NOTHING_SAVED`, unless it was made on this basis and no part has changed since."""
    if tuning and (saved := tuning.validated) and saved.key == _key(tuning, basis, saved):
        return saved
    return NOTHING_SAVED


def weights_in(saved: SavedValidation) -> Floats | None:
    return np.frombuffer(saved.weights, "<f8").copy() if saved.weights else None


def _weights_to_save(model: Model) -> bytes:
    """Empty where the model must be solved anyway: to raise λ, or to keep a stated direction."""
    if model.samples.monotone or any(ridge.raised_by != 1 for ridge in model.ridges):
        return b""
    return np.array([ridge.weights for ridge in model.ridges], "<f8").tobytes()


def _key(tuning: Tuning, basis: str, saved: SavedValidation) -> str:
    searches = map(_numbers_of, (tuning.model, *tuning.folds))
    arrays = (np.frombuffer(part, np.uint8) for part in (saved.held_out, saved.weights))
    return digest_of_values(basis, saved.verdict, *searches, *arrays)


def _numbers_of(tuned: Hyperparameters) -> Floats:
    """As floats, since a search leaves NumPy's numbers where a file gives Python's."""
    vectors = (vector for values in tuned.parameters.values() for vector in values.values())
    scalars = (tuned.sigma, tuned.lam, tuned.log_scale, *tuned.weights.values())
    return np.concatenate([scalars, *vectors, *tuned.adjustments], dtype=float)
