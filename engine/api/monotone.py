"""The `rises` and `falls` of `fit`."""

from typing import Any

import numpy as np

from engine.api.frames import Coding
from engine.base import InputError
from engine.dataset import Dataset


def signs_of(data: Dataset, coding: Coding, rises: Any, falls: Any) -> dict[int, int]:
    """By feature. Each is one column or several: a DataFrame's by name, an array's by position."""
    keys = coding.keys or tuple(range(len(data.fields)))
    numbers = set(data.samples.inputs.numbers.tolist())
    signs: dict[int, int] = {}
    for sign, named in ((1, rises), (-1, falls)):
        if named is None:
            continue
        for key in [named] if np.isscalar(named) else named:
            if key not in keys or keys.index(key) not in numbers:
                raise InputError(f"X has no column of numbers {key!r} for y to rise or fall with.")
            if signs.setdefault(keys.index(key), sign) != sign:
                raise InputError(f"y cannot both rise and fall with {key!r}.")
    if signs and data.samples.classes:
        raise InputError("Classes cannot rise or fall.")
    return signs
