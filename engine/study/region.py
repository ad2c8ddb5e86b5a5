"""A project's experimental region: its factors and rules, bound to its columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.dataset import Dataset, Field
from engine.domain.binding import MOST_FACTORS, bind
from engine.domain.region import Region
from engine.explanation.guessed_estimate import nearest_rows
from engine.project.project import Project
from engine.project.runs import made_rows, run_rows
from engine.study import arrays
from engine.study.unusable_rules import unusable_rules


def region_of(project: Project, data: Dataset | None = None, axes: Sequence[Field] = ()) -> Region:
    """In the columns and level codes of `data`, if given. It needs no result, and never refuses:
    what stands in the way of making up settings is the region's `obstacle`. If that is a
    stated rule that cannot be applied, it is also its `unusable_rule`, and stops all advice.

    `axes` take the places of the fields with their ids: those that curves go along.
    """
    runs, made = run_rows(project), made_rows(project)
    fields = data.fields if data else arrays.input_fields(project, runs)
    held = {axis.id: axis for axis in axes}
    fields = tuple(held.get(f.id) or _with_every_level(project, f, runs) for f in fields)
    shown = made if len(made) > 1 else runs
    seen = arrays.matrix(
        project.table, shown if len(fields) <= MOST_FACTORS + 1 else shown[:0], fields
    )
    complete = with_baseline(data) if data else arrays.completion(project, fields)
    unset = range(len(fields) - len(project.columns_as("baseline")), len(fields))
    origins = {column.id: column.origin for column in project.features}
    domain, unusable = project.domain, tuple(unusable_rules(project, fields))
    for rule in unusable:
        domain = domain.without(rule.key)
    region = replace(bind(fields, seen, domain, complete, unset, origins), unusable=unusable)
    return replace(region, obstacle=region.unusable_rule or region.obstacle)


def _with_every_level(project: Project, field: Field, rows: Ints) -> Field:
    if not field.levels or field.notation:  # structures come with every listed one
        return field
    used = set(project.table.column(field.id).values[rows].tolist()) - {""}
    known = field.levels if used else project.domain.factor(field.id).levels or field.levels
    return replace(field, levels=(*known, *sorted(used.difference(known))))


def with_baseline(data: Dataset) -> Callable[[Floats], Floats]:
    """A baseline is unknown at an untried setting, so the nearest measured one lends its own."""
    if not data.samples.baseline or data.fields[-1].is_computed:
        return data.complete

    def complete(x: Floats) -> Floats:
        x, rows = data.complete(x).copy(), np.flatnonzero(np.isnan(x[:, -1]))
        if len(rows):
            x[rows, -1] = data.samples.x[nearest_rows(data.samples, x[rows]), -1]
        return x

    return complete
