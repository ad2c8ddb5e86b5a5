"""Predictions for runs that already have some of their other results."""

from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.validation.nested import LEVEL, Validation


@dataclass(frozen=True, eq=False)
class Informed:
    """Per query, in the result's unit. A query that leans on nothing has its usual prediction."""

    value: Floats
    low: Floats
    high: Floats
    leans_on: Bools  # (queries, sources)


def informed(
    validation: Validation,
    x: Floats,
    others: Floats,
    groups: Ints | None = None,
    level: float = LEVEL,
) -> Informed:
    """`others` is (queries, sources), in the order of `samples.related`: each query's own result
    there, or NaN. The query may be among the source's rows or not.
    """
    posterior = validation.model.posterior(x, groups=groups)
    value = validation.model.spec.decide(posterior.mean)
    return Informed(value, *validation.interval(posterior, level), np.zeros(others.shape, bool))
