"""Measured rows as they are best compared with a query."""

import numpy as np

from engine.base import Floats
from engine.chemistry.molecules import similarity
from engine.dataset import Dataset
from engine.numerics.inputs.mixture import first_part


def beside(data: Dataset, row: int, query: Floats) -> Floats:
    """The inputs of one measured row."""
    return np.asarray(in_order_of(data, data.samples.x[[row]], query)[0])


def in_order_of(data: Dataset, x: Floats, query: Floats) -> Floats:
    """The rows `x`. The parts of a mixture have no order, so they take that of the query's."""
    if (part := first_part(data.samples.structured)) is None:
        return x

    def unlikeness(ours: Floats, theirs: Floats) -> Floats:
        asked, held = ([part.modelled(code) for code in own.tolist()] for own in (ours, theirs))
        return np.array([[0 if a == b else 2 - similarity(a, b) for b in held] for a in asked])

    return part.mixture.aligned(x, query, unlikeness)
