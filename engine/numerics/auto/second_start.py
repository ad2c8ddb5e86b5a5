"""A second start for the search, where two of many columns carry the result at a short length.

From equal lengths such a signal looks like noise, and the gradient points nowhere.
"""

import numpy as np

from engine.base import Floats, Ints
from engine.numerics.kernel import Kernel
from engine.numerics.samples import Settings
from engine.numerics.terms.parameters import Values
from engine.numerics.terms.smooth import WarpedSmooth

FEWEST_COLUMNS, FEWEST_ROWS, MOST_ROWS = 4, 40, 250
REACH = 0.6  # standard deviations, within which rows count as near in a column
BY_LUCK = 3.0  # the score that some pair of ten columns reaches on pure noise
IDLE_LENGTH = 3.5  # ln length of a column that is taken to do nothing


def second_start(kernel: Kernel, start: Values, settings: Settings, rows: Ints) -> Values | None:
    """`start`, with short lengths in the most telling pair of numbers alone."""
    encoding = kernel.encoding
    if not isinstance(kernel.smooth, WarpedSmooth) or settings.y.shape[1] > 1:
        return None
    standard = encoding.standardized(settings.features[rows])[:, ~encoding.is_level]
    if not (pair := telling_pair(standard, settings.y[rows, 0])):
        return None
    lengths = np.full(len(encoding.used), IDLE_LENGTH)
    lengths[encoding.of_coordinate[list(pair)]] = 0.0
    return {**start, "length": lengths, "noise": np.array([-2.0])}


def telling_pair(standard: Floats, y: Floats) -> tuple[int, int] | None:
    """The columns in which near rows are most alike in what a straight line leaves of `y`.

    `standard` is (rows, columns). The score is a standardised HSIC statistic, which one matrix
    product gives for every pair.
    """
    standard, y = standard[:MOST_ROWS], y[:MOST_ROWS]
    rows, columns = standard.shape
    if columns < FEWEST_COLUMNS or rows < FEWEST_ROWS:
        return None
    left = y - y.mean()
    left -= standard @ np.linalg.solve(
        standard.T @ standard + 0.1 * rows * np.eye(columns), standard.T @ left
    )
    left = (left / (left.std() or 1.0)).clip(-3, 3).astype(np.float32)
    first, second = np.triu_indices(rows, 1)
    place = (standard / REACH).astype(np.float32)
    near = np.exp(-np.minimum((place[first] - place[second]) ** 2, 20))
    alike = (near * (left[first] * left[second])[:, None]).T @ near
    near *= near
    score = alike / np.sqrt(near.T @ near)
    one, other = np.unravel_index(np.argmax(score), score.shape)
    return (int(one), int(other)) if score[one, other] > BY_LUCK else None
