"""From a project to the arrays that the engine learns from, and from arrays back to cells."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from engine.base import Bools, Floats, InputError, Ints
from engine.base.phrases import date_text
from engine.dataset import Dataset, Field, LeftOut, check_finite, check_learnable, ingredients
from engine.dataset.monotone import with_monotone
from engine.dataset.structured import bridge_gaps, structured_inputs
from engine.numerics.inputs.mixture import in_canonical_order
from engine.numerics.samples import Samples, number_settings
from engine.project import roles
from engine.project.natural_bounds import UNBOUNDED, natural_bounds
from engine.project.project import Project
from engine.project.response import OWN_AXIS, Response
from engine.project.row_names import sample_names
from engine.project.runs import has_failed
from engine.project.substances import with_structures
from engine.study import curves, detection, hold_out
from engine.study.groups import group_codes, group_fields
from engine.table import computed
from engine.table.arrays import ArrayColumn
from engine.table.cells import units
from engine.table.conversion import SAME
from engine.table.curves import curve_of
from engine.table.table import STRIP, Column, Role, Table
from engine.validation.courses import with_axis_found, with_courses_grouped
from engine.validation.folds import turns
from engine.validation.scans import with_scans_grouped
from engine.validation.units import units_of, with_unit_named


def training_rows(project: Project) -> Ints:
    is_used = ~project.table.is_among(project.excluded | project.sealed)
    is_blank = np.ones(len(is_used), bool)  # a result with no setting teaches nothing
    for column in project.features:
        if not (is_blank := is_blank & ~detection.has_result(column)).any():
            break
    is_used &= ~is_blank
    target = project.target and project.whole(project.target)
    return np.flatnonzero(is_used & detection.has_result(target) if target else is_used)


def inputs(project: Project) -> tuple[Column, ...]:
    """The columns of `Samples.x`."""
    return project.features + project.columns_as("baseline")


def needed_ids(project: Project) -> set[int]:
    """The columns that another file must have for the target to be predicted."""
    return set[int]().union(*(computed.sources(project.table, c) for c in inputs(project)))


def condition_ids(project: Project) -> set[int]:
    """Candidates need not have these columns, since planning holds them at one value."""
    return {column.id for column in project.columns_as("condition")}


def dataset(project: Project) -> Dataset:
    """With no target, `y` is zero: such a dataset serves only to map the rows."""
    table, rows = project.table, training_rows(project)
    target = project.target and project.whole(project.target)
    if target:
        _check_target(project, target)
    if not project.features:
        raise InputError(
            "No usable feature: no other column is left to predict from. "
            f"{_advice(project)}".strip()
        )
    fields = input_fields(project, rows)
    target_field = _field(target, rows, is_target=True) if target else Field("")
    groups, scans = group_fields(project, rows), _scans_column(project)
    data = Dataset(
        samples=samples_of(project, table, rows, fields, target_field, groups),
        fields=fields,
        target=target_field,
        row_ids=table.row_ids[rows],
        row_numbers=rows + 1,
        row_names=_row_names(project, rows),
        noise_source=_noise_source(project),
        groups=groups,
        group=hold_out.group_name(project) or (Field(scans.name).noun if scans else ""),
        time=next((column.name for column in project.columns_as("time")), ""),
        left_out=tuple(_left_out(project)),
        worded_bounds=detection.worded_bounds(target, table.row_ids, rows) if target else None,
    )
    if target:
        data = _ready_to_validate(project, data)
    if any(field.is_computed for field in fields):
        data = replace(data, complete=completion(project, fields))
    return with_monotone(data, stated_signs(project.response, data.samples, data.fields))


def _row_names(project: Project, rows: Ints) -> Sequence[str]:
    """From the first column of labels or sample names that holds text."""
    for column in (*project.columns_as("label"), _scans_column(project)):
        if column and not column.is_numeric:
            return list(column.values[rows])
    return ()


def _noise_source(project: Project) -> Literal["", "column", "stated"]:
    if project.columns_as("noise"):
        return "column"
    return "stated" if project.response.noise else ""


def _ready_to_validate(project: Project, data: Dataset) -> Dataset:
    """With a curve unfolded, the folds dealt, the failed runs, and the groups that rows reveal."""
    data = with_unit_named(data)
    if is_curve := bool(curves.axis_fields(project)):
        data = with_unit_named(curves.unfolded_dataset(project, data))
    check_learnable(data, _advice(project))
    # A curve's units are its runs, which may be finer than the settings of other results.
    turn = None if is_curve else _turns(project, data)
    failed = failed_settings(project, data.features)
    data = replace(data, samples=replace(data.samples, turn=turn, failed=failed))
    data = with_scans_grouped(data, project.options, sample_names(project, data.row_numbers - 1))
    return with_axis_found(with_courses_grouped(data, project.options, len(project.sealed)))


def stated_signs(response: Response, samples: Samples, fields: Sequence[Field]) -> dict[int, int]:
    """By feature. A statement waits while its column, or the result, is not a number in use."""
    if not (response.rises or response.falls) or samples.classes:
        return {}
    signs = {}
    for column in np.flatnonzero(samples.inputs.is_plain & ~samples.is_category).tolist():
        field = fields[column]
        is_axis = field.id < 0
        if sign := response.direction(OWN_AXIS if is_axis else field.id):
            signs[column] = sign
    return signs


def failed_settings(project: Project, features: Sequence[Field]) -> Floats | None:
    is_open = ~project.table.is_among(project.excluded | project.sealed)
    rows = np.flatnonzero(is_open & has_failed(project))
    return matrix(project.table, rows, features) if len(rows) else None


def _turns(project: Project, data: Dataset) -> Ints:
    """Folds are dealt among the rows of every result, so a row is in the same fold for all.

    The first result's rows come first, so that adding a result does not change that one's folds.
    """
    of_results = [training_rows(project.showing(column.id)) for column in project.modelled]
    rows, own = np.unique(np.concatenate(of_results)), data.row_numbers - 1
    samples, table = data.samples, project.table
    if len(rows) > len(own):
        samples = samples_of(project, table, rows, data.fields, data.target, data.groups)
    first, is_later = project.modelled[0], ~np.isin(rows, of_results[0])
    strata = np.zeros(len(rows), np.int64)
    if not first.is_numeric:
        strata[~is_later] = np.unique(first.values[of_results[0]], return_inverse=True)[1]
    strata[is_later] = strata.max() + 1
    order, turn = np.lexsort([table.row_ids[rows], is_later]), np.empty(len(rows), np.int64)
    turn[order] = turns(units_of(samples).of_row[order], strata[order])
    return turn[np.searchsorted(rows, own)]


def completion(project: Project, fields: Sequence[Field]) -> computed.Completion:
    formulas = tuple((c.id, c.formula) for c in project.table.columns if c.formula)
    return computed.Completion(tuple((field.id, field.from_column) for field in fields), formulas)


def samples_of(
    project: Project,
    table: Table,
    rows: Ints,
    fields: Sequence[Field],
    target: Field,
    groups: Sequence[Field],
) -> Samples:
    """Any rows of a table with the project's columns, coded as the model's fields are."""

    def only(role: Role) -> Column | None:
        return next((table.column(column.id) for column in project.columns_as(role)), None)

    x, is_category = matrix(table, rows, fields), [not c.is_numeric for c in project.features]
    is_category += [False for field in fields if field.is_axis]
    measured, estimate, time = only("target"), only("baseline"), only("time")
    baseline: Literal["", "estimate", "strata"] = ""
    if estimate:
        baseline = "estimate" if estimate.is_numeric else "strata"
    scans = None
    if column := _scans_column(project):
        scans = _sample_codes(table.column(column.id), rows)
    tied = hold_out.tied_rows(project, table, rows, scans)
    structured = structured_inputs(fields, project.options)
    samples = Samples(
        x=x,
        y=_coded(measured, rows, target) if measured else np.zeros(len(rows)),
        is_category=np.array(is_category),
        setting=number_settings(in_canonical_order(x[:, : len(is_category)], structured)),
        baseline=baseline,
        noise=_noise(only("noise"), measured, rows, project.response.noise),
        groups=group_codes(table, rows, groups),
        has_shifts=project.options.model == "auto",
        tied=tied,
        has_scans=scans is not None and tied is scans,
        time=as_field(time, rows)[1] if time else None,
        classes=len(target.levels),
        natural_bounds=natural_bounds(project.whole(project.target))
        if project.target
        else UNBOUNDED,
        structured=structured,
    )
    if project.response.trusted and table is project.table:
        samples = replace(samples, trusted=table.is_among(project.response.trusted)[rows])
    return detection.with_bounds(samples, measured, rows, target) if measured else samples


def tested_samples(project: Project, table: Table, rows: Ints, data: Dataset) -> Samples:
    """Every result in these rows, to test the model of `data` on. A curve gives several."""
    samples = samples_of(project, table, rows, data.fields, data.target, data.groups)
    if data.point_ids is None:
        return samples
    return curves.unfolded(project, table, rows, samples, data.target)


def matrix(table: Table, rows: Ints, fields: Sequence[Field]) -> Floats:
    x = np.empty((len(rows), len(fields)))
    others = sorted(set(range(len(fields))).difference(_put_spectra(x, table, rows, fields)))
    for left in range(0, len(others), STRIP):
        strip = others[left : left + STRIP]
        coded = [_values(table, rows, fields[c]) for c in strip]
        x[:, _as_slice(strip)] = np.array(coded).T
    check_finite(x, fields, rows + 1)
    bridge_gaps(x, fields)
    return ingredients.filled(x, fields)


def is_empty(x: Floats, fields: Sequence[Field]) -> Bools:
    """Per row: it has none of these leading fields, but for a curve's axis, which is no cell."""
    cells = [column for column, field in enumerate(fields) if not field.is_axis]
    return np.asarray(np.isnan(x[:, cells]).all(axis=1))


def _put_spectra(x: Floats, table: Table, rows: Ints, fields: Sequence[Field]) -> list[int]:
    """Fills the columns of `x` that are channels with plain numbers, and gives those columns."""
    filled = []
    for array in table.spectra:
        columns = [
            column
            for column, field in enumerate(fields)
            if field.spectrum is array and table.column(field.id).odd is None
        ]
        if columns:
            points = [array.point_of_id[fields[column].id] for column in columns]
            values, source, goal = table.matrix(array), _as_slice(points), _as_slice(columns)
            for line, row in enumerate(rows.tolist()):  # with no copy of the whole between
                x[line, goal] = values[row, source]
        filled += columns
    return filled


def _as_slice(places: list[int]) -> slice | Ints:
    """If they run on without a gap, since a slice is copied several times faster."""
    is_run = places == list(range(places[0], places[-1] + 1))
    return slice(places[0], places[-1] + 1) if is_run else np.array(places)


def cell_texts(x: Floats, fields: Sequence[Field]) -> list[dict[int, str]]:
    """Imagined rows as the cells that would hold them, by column id."""

    def text(field: Field, value: float) -> str:
        if np.isnan(value):
            return ""
        if field.levels:
            return field.label(value)
        value = field.from_column.inverse.value(value)
        return date_text(value) if field.is_date else f"{value:.14e}"

    given = [(c, f) for c, f in enumerate(fields) if not (f.is_computed or f.is_axis)]
    return [{field.id: text(field, row[column]) for column, field in given} for row in x.tolist()]


def _advice(project: Project) -> str:
    unused = roles.unused(project)
    return unused and f"{unused} To use one, change its role (--feature on the command line)."


def _left_out(project: Project) -> Iterator[LeftOut]:
    for column in project.table.columns:
        if column.formula or project.role_of(column) not in ("ignored", "result"):
            continue
        if project.target and column.id in project.response.giveaways:
            yield LeftOut("copy", column.name, project.target.name)
        elif column.other is not None and column.reason in roles.MEASURED:
            result = project.table.column(column.other).name
            yield LeftOut("outcome", column.name, result, roles.why(project, column))
        elif column.other is not None and column.reason in ("twin", "copy"):
            other = project.table.column(column.other)
            if column.reason != "copy" or other is project.target:
                yield LeftOut(column.reason, column.name, other.name)


def input_fields(project: Project, rows: Ints) -> tuple[Field, ...]:
    """The features, then any curve's axis, then any baseline."""
    table, target, columns = project.table, project.target, inputs(project)
    known = {column.id for column in columns} | {c.id for c in table.columns if c.formula}
    fields = []
    for column in columns:
        # A formula over columns that the model lacks cannot follow them, so it is set directly.
        is_computed = bool(column.formula) and computed.sources(table, column) <= known
        is_channel = column.id in table.channel_ids and column.id != project.response.baseline
        spectrum = table.array_of(column.id) if is_channel else None
        fields.append(_field(column, rows, is_computed, spectrum=spectrum))
    if target and project.columns_as("baseline"):
        fields[-1] = _in_unit_of(target, columns[-1], fields[-1])
    fields, count = with_structures(project, fields, rows), len(project.features)
    if count <= ingredients.MOST_COLUMNS:
        features = fields[:count]
        fields[:count] = ingredients.with_wholes(features, matrix(table, rows, features))
    return (*fields[:count], *curves.axis_fields(project), *fields[count:])


def _in_unit_of(target: Column, baseline: Column, field: Field) -> Field:
    """The baseline's field, converted to the target's unit if it has another of that kind."""
    if not (target.unit and baseline.unit and baseline.kind == "number"):
        return field
    into = units.conversion(baseline.unit, target.unit) or SAME
    if into == SAME:
        return field
    back = into.inverse.then(field.to_origin)
    return replace(field, unit=target.unit, from_column=into, to_origin=back)


def as_field(column: Column, rows: Ints) -> tuple[Field, Floats]:
    """Any column, and its values in these rows as that field codes them."""
    field = _field(column, rows)
    return field, _coded(column, rows, field)


def _field(
    column: Column,
    rows: Ints,
    is_computed: bool = False,
    is_target: bool = False,
    spectrum: ArrayColumn | None = None,
) -> Field:
    levels = () if column.is_numeric else tuple(sorted(set(column.values[rows].tolist()) - {""}))
    if not column.is_numeric and not levels and not is_target:
        levels = ("blank",)
    back = column.first.conversion.inverse if column.first else SAME
    is_date = column.kind == "date"
    is_condition = column.role == "condition"
    field = Field(
        column.name,
        column.unit,
        levels,
        is_date,
        is_computed,
        column.id,
        spectrum=spectrum,
        is_condition=is_condition,
    )
    if column.first:
        field = replace(field, to_origin=back, origin_unit=column.origin.unit)
    return field if column.odd is None else detection.described(field, column, rows, is_target)


def _values(table: Table, rows: Ints, field: Field) -> Floats:
    """A row that holds a whole curve is asked about at one place on its axis."""
    if field.is_axis and field.id not in table.index_of_id:
        return np.full(len(rows), field.at)
    return _coded(table.column(field.id), rows, field)


def _coded(column: Column, rows: Ints, field: Field) -> Floats:
    if not column.is_numeric:
        return field.codes(column.values[rows].tolist())
    return field.from_column.values(detection.stand_ins(column, field)[rows])


def _scans_column(project: Project) -> Column | None:
    named = (column for column in project.columns_as("group") if column.reason == "scans")
    return next(named, None) if project.options.scans else None


def _sample_codes(column: Column, rows: Ints) -> Ints:
    """A row with no name is a sample of its own."""
    codes = np.unique(as_field(column, rows)[1], return_inverse=True)[1]
    return np.where(column.missing[rows], len(rows) + np.arange(len(rows)), codes)


def _noise(
    column: Column | None, target: Column | None, rows: Ints, stated: float | None
) -> Floats | None:
    if column is None:
        return np.full(len(rows), stated) if stated else None
    noise: Floats = column.values[rows]
    if not column.is_numeric or (noise < 0).any():
        raise InputError(f"The noise column, {column.name}, must hold numbers of zero or more.")
    if not (target and target.kind == "number" and column.unit):
        return noise
    if column.unit == "%" != target.unit:
        return np.asarray(noise * np.abs(target.values[rows]) / 100)
    converted = units.convert(noise, column.unit, target.unit or column.unit, is_difference=True)
    if converted is None:
        raise InputError(f"The noise is in {column.unit}, but {target.name} is in {target.unit}.")
    return converted


def _check_target(project: Project, target: Column) -> None:
    if target.kind == "text" and not target.missing.all():
        raise InputError(
            f"{target.name} holds text, not numbers or repeated labels, so it cannot be predicted. "
            "Choose another column, or change its kind."
        )
    for column in project.columns_as("time"):
        if not column.is_numeric:
            raise InputError(f"The time column, {column.name}, must hold numbers or dates.")
    curve = curve_of(project.table, target.id)
    if curve and project.response.baseline in curve.ids:
        raise InputError(f"A point of {target.name} cannot be its own baseline. Choose another.")
    results = (target, *project.columns_as("result"))
    for column in inputs(project):
        sources = computed.sources(project.table, column) if column.formula else ()
        if result := next((r for r in results if r.id in sources), None):
            raise InputError(
                f"{column.name} is computed from the result {result.name}, so it cannot help to "
                f"predict {'it' if result is target else target.name}. Ignore that column."
            )
