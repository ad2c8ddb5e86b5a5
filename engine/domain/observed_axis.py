"""The values that a factor may take if the user has stated none: those that the runs show.

`conditions` are those of the rules that name the factor's column.
"""

import math
from collections.abc import Sequence

import numpy as np

from engine.base import Floats
from engine.domain.axis import FactorAxis
from engine.domain.conditions import Condition, Linear
from engine.domain.dependence import Applies, Count, Lookup, Usage
from engine.domain.evidence import ObservedRuns
from engine.domain.steps import is_count, measured_axis
from engine.table.table import Origin


def observed_axis(
    runs: ObservedRuns, column: int, conditions: Sequence[Condition], origin: Origin
) -> FactorAxis:
    """`origin` is the column's name and unit in its file, which tell a count from a quantity."""
    field, values = runs.fields[column], _values_where_it_applies(runs, column, conditions)
    if field.levels:
        tried = tuple(map(int, np.unique(values[~np.isnan(values)])))
        is_library = field.notation and not conditions  # all of it may be run, tried or not
        codes = tuple(range(len(field.levels))) if is_library or not tried else tried
        return FactorAxis(codes[0], codes[-1], codes=codes)
    if listed := _lookup_keys(column, conditions):
        return FactorAxis(listed[0], listed[-1], listed=listed)
    is_part = any(isinstance(one, Linear) and one.is_balance for one in conditions)
    values = field.to_origin.values(values)
    is_counted = not is_part and is_count(values, origin.name, origin.unit)
    axis = measured_axis(values, may_be_log=not is_part, is_counted=is_counted)
    return axis.converted(field.to_origin.inverse)


def off_value(runs: ObservedRuns, column: int, conditions: Sequence[Condition]) -> float | None:
    """How the table writes that the factor is left out: its zero, or NaN. None if it never is."""
    values = runs.x[:, column]
    is_blank = np.isnan(values)
    for condition in reversed(conditions):
        if usage := _usage_in(condition, column):
            return math.nan if is_blank.sum() > (values == usage.zero).sum() else usage.zero
        is_equation = isinstance(condition, Linear) and condition.relation == "="
        if is_equation and condition.holds(runs.x[is_blank]).sum() > 1:
            return math.nan
    return None


def _usage_in(condition: Condition, column: int) -> Usage | None:
    if isinstance(condition, Applies) and condition.usage.column == column:
        return condition.usage
    if isinstance(condition, Count):
        return condition.usages[condition.columns.index(column)]
    return None


def _values_where_it_applies(
    runs: ObservedRuns, column: int, conditions: Sequence[Condition]
) -> Floats:
    for condition in reversed(conditions):
        if isinstance(condition, Applies) and condition.usage.column == column:
            applies = condition.when.holds(runs.x)
            if applies.any():
                return runs.x[applies, column]
    return runs.x[:, column]


def _lookup_keys(column: int, conditions: Sequence[Condition]) -> tuple[float, ...]:
    """If other columns describe its values, those values: any other would have no properties."""
    for condition in reversed(conditions):
        if isinstance(condition, Lookup) and condition.key == column:
            return tuple(condition.keys.tolist())
    return ()
