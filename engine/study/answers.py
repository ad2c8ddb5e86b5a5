"""Predictions for the rows of a table, which may know their groups and their other results."""

from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints, Progress, silent
from engine.dataset import Dataset
from engine.explanation.informed import informed
from engine.explanation.prediction import Predictions, predict
from engine.study.groups import asked_groups
from engine.table.table import Table
from engine.validation.nested import Validation


def answers_for(
    data: Dataset,
    validation: Validation,
    table: Table,
    rows: Ints,
    x: Floats,
    progress: Progress = silent,
) -> Predictions:
    """`table` has the project's columns, and `x` holds the inputs of these rows of it."""
    groups = asked_groups(table, rows, data, x)
    found = predict(validation, x, progress, groups)
    others = np.full((len(rows), len(data.lenders)), np.nan)
    for place, lender in enumerate(data.lenders):
        # A frozen model outlasts the columns that it borrowed from.
        if lender.is_result and lender.result.id in table.index_of_id:
            column = table.column(lender.result.id)
            others[:, place] = column.values[rows] if column.is_numeric else np.nan
    if not np.isfinite(others).any():
        return found
    others[np.isinf(others)] = np.nan
    better = informed(validation, x, others, groups)
    leaned_on = np.where(better.leans_on, others, np.nan)
    return replace(found, value=better.value, low=better.low, high=better.high, leaned_on=leaned_on)
