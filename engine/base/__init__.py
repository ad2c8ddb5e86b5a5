"""The types that every layer shares."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Texts = NDArray[np.object_]

Progress = Callable[[float, str], None]
"""Hears the fraction done and what is under way. Raising from it cancels the work."""


class InputError(ValueError):
    """Something the user can mend. The message is one plain line, fit to show as it is."""


def silent(fraction: float, stage: str) -> None:
    """The progress callback of a caller who neither watches nor cancels."""


def share(progress: Progress, start: float, stop: float, stage: str = "") -> Progress:
    """Map a step's own 0 to 1 onto its part of a longer job, optionally renaming the stage."""
    return lambda fraction, own: progress(start + fraction * (stop - start), stage or own)
