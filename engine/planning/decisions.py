"""For classes: the confusion matrix, and the decision with the least expected cost."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints, phrases
from engine.dataset import Dataset
from engine.validation import loss
from engine.validation.nested import Validation


@dataclass(frozen=True)
class Cost:
    """The price of acting as if a row were `decided` when it is `actual`."""

    actual: str
    decided: str
    cost: float


@dataclass(frozen=True, eq=False)
class Decisions:
    costs: Floats  # (actual, decided)
    decided: Ints  # per training row, from its held-out chances
    confusion: Ints  # (actual, decided), over the counted rows
    cost: loss.Estimate  # per row
    always: Floats  # per row, of always taking each action
    statement: str


def cost_matrix(levels: tuple[str, ...], costs: tuple[Cost, ...]) -> Floats:
    """Unless stated, a wrong decision costs 1 and a right one nothing."""
    matrix = 1 - np.eye(len(levels))
    for cost in costs:
        if cost.actual in levels and cost.decided in levels:
            matrix[levels.index(cost.actual), levels.index(cost.decided)] = cost.cost
    return matrix


def cheapest(chances: Floats, costs: Floats) -> Ints:
    return np.asarray((chances @ costs).argmin(axis=-1))


def confusion(validation: Validation, decided: Ints | Floats) -> Ints:
    counts = np.zeros((validation.samples.classes,) * 2, np.int64)
    rows = validation.counted
    np.add.at(counts, (validation.samples.y[rows].astype(int), decided[rows].astype(int)), 1)
    return counts


def rows_in_cell(
    data: Dataset, validation: Validation, decided: Ints | Floats, across: float, up: float
) -> list[int]:
    """The ids of the rows in the confusion matrix's cell nearest this place."""
    is_in = (data.samples.y == round(across)) & (decided == round(up)) & validation.counted
    return list(data.row_ids[is_in].tolist())


def decide(data: Dataset, validation: Validation, stated: tuple[Cost, ...]) -> Decisions:
    levels, rows = data.target.levels, validation.counted
    costs, actual = cost_matrix(levels, stated), data.samples.y[rows].astype(int)
    decided = cheapest(validation.held_out.chances, costs)
    cost = loss.mean_of(costs[actual, decided[rows]], validation.cluster[rows])
    always = costs[actual].mean(axis=0)
    rivals = [
        f"{phrases.figure(always[action])} for always acting as if "
        f"“{phrases.shorten(levels[action])}”"
        for action in np.argsort(always)[:3]
    ]
    statement = (
        f"On rows it has not seen, following the model costs {phrases.figure(cost.value)} "
        f"(SE {phrases.figure(cost.se, 2)}) per row, against {phrases.listing(rivals)}."
    )
    if cost.value >= always.min():
        statement += " At these costs the model saves nothing."
    return Decisions(costs, decided, confusion(validation, decided), cost, always, statement)
