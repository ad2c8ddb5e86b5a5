"""Predicted curves as extra columns of a table."""

from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.explanation.curves import predict_curves
from engine.explanation.prediction import Curves, held_out_interval
from engine.numerics.samples import number_settings
from engine.planning.curve_goals import field_at
from engine.study.study import Study
from engine.table.table import Column


def curves_at(study: Study, x: Floats, groups: Ints | None = None) -> Curves:
    """Through each of these settings, at the times that were measured."""
    data = study.data
    settings = np.delete(x, data.samples.axis or 0, axis=1)
    if groups is not None and (known := study.model.known(groups)) is not None:
        settings = np.column_stack([settings, known])
    _, first, of_row = np.unique(number_settings(settings), return_index=True, return_inverse=True)
    groups = None if groups is None else groups[first]
    found = predict_curves(data, study.validation, x[first], data.times, groups)
    return replace(found, value=found.value[of_row], low=found.low[of_row], high=found.high[of_row])


def curves_of_table(study: Study, rows: Ints, x: Floats) -> Curves:
    """Of a curve in columns, per row: held out where it was learned from, predicted in `rows`."""
    data, validation = study.data, study.validation
    parts = np.full((3, len(study.project.table), len(data.times)), np.nan)
    point = np.searchsorted(data.times, data.samples.along)
    parts[:, data.row_numbers - 1, point] = validation.predictions, *held_out_interval(validation)
    if len(rows):
        found = curves_at(study, x)
        parts[:, rows] = found.value, found.low, found.high
    return Curves(data.times, *parts)


def curve_columns(study: Study, found: Curves) -> list[Column]:
    """The predictions side by side, ready to be plotted, and then the ends of their intervals."""
    fields = [field_at(study.data, at) for at in found.at.tolist()]
    parts = {"Predicted": found.value, "90% low": found.low, "90% high": found.high}
    return [
        Column(f"{what} {field.name}", "number", values[:, point], field.unit)
        for what, values in parts.items()
        for point, field in enumerate(fields)
    ]
