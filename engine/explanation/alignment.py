"""A measured row as it is best compared with a query."""

import numpy as np

from engine.base import Floats
from engine.chemistry.molecules import similarity
from engine.dataset import Dataset
from engine.numerics.inputs.mixture import first_part


def beside(data: Dataset, row: int, query: Floats) -> Floats:
    """Its inputs. The parts of a mixture have no order, so they take that of the query's."""
    x: Floats = data.samples.x[row]
    if (part := first_part(data.samples.structured)) is None:
        return x

    def unlikeness(codes: Floats) -> Floats:
        held = [part.modelled(code) for code in codes.tolist()]
        return np.array([[0 if a == b else 2 - similarity(a, b) for a in held] for b in held])

    return part.mixture.aligned(x, query, unlikeness)
