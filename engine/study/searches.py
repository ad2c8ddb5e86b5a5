"""Searches for hyperparameters, kept so that a slider, an undo or a reopening needs none."""

from contextlib import suppress

import numpy as np

from engine.base import Floats, InputError, Progress, share
from engine.numerics import fitting
from engine.numerics.model import Model
from engine.numerics.options import Options, Tuning
from engine.numerics.samples import Samples
from engine.study.store import Store
from engine.validation.nested import Validation
from engine.validation.warm_start import WarmStart

REMEMBERED = 256  # of all the results together
BAD_TUNING = (InputError, ArithmeticError, np.linalg.LinAlgError)  # then it is searched for anew


class Searches:
    """Each is found in the store by the fingerprint of the rows and options searched."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def known(self, key: str) -> Tuning | None:
        found: Tuning | None = self._store.get("search", key)
        return found

    def __getitem__(self, key: str) -> Tuning:
        """That of a model which has just been fitted."""
        found = self.known(key)
        assert found is not None
        return found

    def keep(self, tuning: Tuning) -> None:
        self._store.put("search", tuning.fingerprint, tuning, REMEMBERED)

    def fit(
        self,
        samples: Samples,
        options: Options,
        key: str,
        progress: Progress,
        warm: WarmStart | None = None,
        weights: Floats | None = None,
    ) -> Model:
        """`weights` were saved with the known search, and may spare solving its model."""
        if known := self.known(key):
            with suppress(*BAD_TUNING):
                return fitting.fit(samples, options, progress, known.model, weights=weights)
        model = fitting.fit(samples, options, progress, warm=warm.model if warm else None)
        self.keep(Tuning(key, model.spec.tuned))
        return model

    def validate(
        self,
        model: Model,
        key: str,
        progress: Progress,
        warm: WarmStart | None = None,
        saved: bytes = b"",
    ) -> Validation:
        known = self[key]
        if known.folds:
            with suppress(*BAD_TUNING):
                return Validation(model, known.folds, progress, saved=saved)
        validation = Validation(model, (), progress, warm=warm.folds if warm else ())
        self.keep(Tuning(key, known.model, validation.fold_tuning, warm is not None))
        return validation

    def fit_and_validate(
        self, samples: Samples, options: Options, key: str, progress: Progress
    ) -> Validation:
        model = self.fit(samples, options, key, share(progress, 0, 0.2))
        return self.validate(model, key, share(progress, 0.2, 1))
