"""Arrays and DataFrames as datasets, for the Python interface."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.api.labels import AS_GUESSED, Chemistry, with_labels
from engine.base import Bools, Floats, InputError, Ints
from engine.dataset import Dataset, Field, check_finite, check_learnable, ingredients
from engine.dataset.groups import codes_of, field_of
from engine.dataset.structured import bridge_gaps, structured_inputs
from engine.edits.settle import check_size
from engine.numerics.borrowing import needs_stand_in
from engine.numerics.inputs.mixture import in_canonical_order
from engine.numerics.options import Options
from engine.numerics.related import Related
from engine.numerics.samples import Samples, number_settings
from engine.study import detection
from engine.table.arrays import ArrayColumn
from engine.table.cells.columns import Hints, parse_column
from engine.table.channels import arrays_named_by, channel_of, is_spectrum
from engine.table.table import NO_ID, Column
from engine.validation.courses import with_axis_found, with_courses_grouped
from engine.validation.scans import with_scans_grouped
from engine.validation.units import with_unit_named


@dataclass(frozen=True, eq=False)
class Coding:
    """How the caller's columns and labels became numbers."""

    fields: tuple[Field, ...]
    keys: tuple[Any, ...] | None  # a DataFrame's column names
    classes: Any  # the target's own labels, by code; None for numbers
    rows: Ints  # those with a target
    given_rows: int
    group_fields: tuple[Field, ...]  # each has its place among the given groupings as its id
    groupings: int

    def x(self, X: Any) -> Floats:
        if self.keys and hasattr(X, "to_frame") and set(self.keys) <= set(X.index):  # one row
            X = X.to_frame().T
        if self.keys is not None and hasattr(X, "columns") and tuple(X.columns) != self.keys:
            if lacking := [key for key in self.keys if key not in X.columns]:
                raise InputError(f"X has no column “{lacking[0]}”, which the model needs.")
            X = X[list(self.keys)]
        x, labels = _numbers_and_labels(X, [bool(field.levels) for field in self.fields])
        for column, texts in labels.items():
            x[:, column] = self.fields[column].codes(texts)
        check_finite(x, self.fields, np.arange(1, len(x) + 1))
        bridge_gaps(x, self.fields)
        return ingredients.filled(x, self.fields)

    def groups(self, groups: Any, rows: int) -> Ints | None:
        if groups is None:
            return None
        labels = list(_group_labels(groups, rows).values())
        if len(labels) != self.groupings:
            raise InputError(f"groups must have {self.groupings} columns, as it did in training.")
        unnamed = [""] * rows
        of_fields = [unnamed if f.id == NO_ID else labels[f.id] for f in self.group_fields]
        return codes_of(self.group_fields, of_fields)

    def y(self, values: Floats) -> Any:
        return values if self.classes is None else self.classes[values.astype(int)]


def _texts(values: Any) -> list[str]:
    import pandas as pd

    series = pd.Series(values, dtype=object)
    return [
        "" if is_gap else f"{value:.15g}" if isinstance(value, float) else str(value)
        for value, is_gap in zip(series, series.isna(), strict=True)
    ]


def _as_numbers(values: Any) -> Floats | None:
    import pandas as pd

    series = pd.Series(values)
    if series.dtype.kind in "mM":
        origin = (
            series.dt.tz_localize(None) - pd.Timestamp(0) if series.dtype.kind == "M" else series
        )
        return np.asarray(origin.to_numpy() / np.timedelta64(1, "D"), float)
    try:
        return np.asarray(series.astype(object).where(series.notna(), np.nan), float)
    except (TypeError, ValueError):
        return None


def _array(values: Any) -> Any:
    """Masked entries are missing, and numbers beside text stay numbers."""
    if np.ma.isMaskedArray(values):
        return np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("The rows must all have the same length.") from None
    return np.asarray(values, object) if array.dtype.kind == "U" else array


def _refuse_stray_words(name: str, texts: list[str]) -> None:
    levels = sorted(set(texts) - {""})
    words = [level for level in levels if not re.fullmatch(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?", level)]
    if words and len(levels) - len(words) > max(2 * len(words), 5):
        raise InputError(
            f"{name} holds numbers and also text, such as “{words[0]}”. Mend or drop it."
        )


def _is_labelled(values: Any) -> bool:
    """Text and categorical columns are categories; numbers held as objects are not."""
    if str(values.dtype) == "category":
        return True
    return values.dtype.kind in "OUST" and any(isinstance(value, str) for value in values)


def _two_dimensional(X: Any, width: int | None = None) -> Any:
    """A DataFrame or an array. A flat list is one row of a `width` above 1, or else one column."""
    if not hasattr(X, "columns"):
        X = _array(X)
        if X.ndim == 1:
            X = X[None, :] if width and width > 1 else X[:, None]
    if X.ndim != 2 or not X.shape[1] or width not in (None, X.shape[1]):
        raise InputError(f"X must have a row per measurement and {width or 'some'} columns.")
    return X


def _holds_only_numbers(X: Any) -> bool:
    dtypes = set(X.dtypes) if hasattr(X, "columns") else {X.dtype}
    return all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in dtypes)


def _numbers_and_labels(
    X: Any, is_category: Sequence[bool] = ()
) -> tuple[Floats, dict[int, list[str]]]:
    """(rows, columns) of numbers, and by column the texts that are yet to be coded into it.

    `is_category` is known after training. Without it, each column's own type decides.
    """
    X = _two_dimensional(X, len(is_category) or None)
    if not any(is_category) and _holds_only_numbers(X):
        return np.array(X, float, order="C"), {}
    x, labels = np.empty(X.shape), {}
    for column in range(X.shape[1]):
        values = X.iloc[:, column] if hasattr(X, "columns") else X[:, column]
        if is_category[column] if is_category else _is_labelled(values):
            labels[column] = _texts(values)
            if not is_category and str(values.dtype) != "category":
                _refuse_stray_words(f"Column {column + 1} of X", labels[column])
        elif (numbers := _as_numbers(values)) is not None:
            x[:, column] = numbers
        else:
            raise InputError(f"Column {column + 1} of X must hold numbers, as it did in training.")
    return x, labels


def _target(y: Any) -> tuple[Column, Field, Any]:
    """The results as a column of numbers or codes, and any classes' own labels."""
    name = str(getattr(y, "name", None) or "The target")
    values = y if str(getattr(y, "dtype", "")) == "category" else _array(y).squeeze()
    if values.ndim > 1:
        raise InputError("y must hold one value per row.")
    values = np.atleast_1d(values) if values.ndim == 0 else values
    if values.dtype.kind in "fiu":
        return Column(name, "number", np.asarray(values, float)), Field(name), None
    if values.dtype.kind != "b" and not _is_labelled(values):
        if (numbers := _as_numbers(values)) is None:
            raise InputError(f"{name} must hold numbers or labels.")
        return Column(name, "number", numbers), Field(name), None
    texts = _texts(values)
    if str(values.dtype) != "category":
        column = parse_column(name, "", texts, Hints()).column
        if column.kind == "number" and column.states.is_bound.any():
            return column, Field(name), None
    levels = sorted(set(texts) - {""})
    _refuse_stray_words(name, texts)
    field = Field(name, levels=tuple(levels))
    labels = np.asarray(values)[[texts.index(level) for level in levels]]
    return Column(name, "number", field.codes(texts)), field, labels


def _per_row(values: Any, rows: int, name: str) -> Any:
    values = np.full(rows, values) if np.ndim(values) == 0 else np.asarray(values)
    if values.shape != (rows,):
        raise InputError(f"{name} must have one value for each of the {rows} rows of X.")
    return values


def _group_labels(groups: Any, rows: int) -> dict[str, list[str]]:
    """By name. Several groupings come as the columns of a DataFrame or an array."""
    if groups is None:
        return {}
    if hasattr(groups, "columns"):
        named = {str(name): groups[name] for name in groups.columns}
    elif np.ndim(groups) == 2:
        named = {f"group {n}": own for n, own in enumerate(np.asarray(groups, object).T, 1)}
    else:
        named = {str(getattr(groups, "name", None) or "group"): groups}
    return {name: _texts(_per_row(own, rows, "groups")) for name, own in named.items()}


def features(X: Any, chemistry: Chemistry = AS_GUESSED) -> tuple[list[Field], Floats]:
    """The columns, and the rows with each category as level codes."""
    x, labels = _numbers_and_labels(X)
    check_size(0, x.shape[1])
    given = X.columns if hasattr(X, "columns") else (f"Column {n + 1}" for n in range(x.shape[1]))
    names = [str(name) for name in given]
    spectrum_of = _spectra(names, labels, x)
    fields = [
        Field(name, id=column, spectrum=spectrum_of[column])
        if column in spectrum_of
        else Field(name)
        for column, name in enumerate(names)
    ]
    fields = with_labels(fields, labels, x, chemistry)
    for column, texts in labels.items():
        x[:, column] = fields[column].codes(texts)
    check_finite(x, fields, np.arange(1, len(x) + 1))
    bridge_gaps(x, fields)
    fields = list(ingredients.with_wholes(fields, x))
    return fields, ingredients.filled(x, fields)


def _spectra(names: list[str], labels: dict[int, list[str]], x: Floats) -> dict[int, ArrayColumn]:
    """By column, for those that are channels."""
    channels = [None if column in labels else channel_of(name) for column, name in enumerate(names)]
    with np.errstate(invalid="ignore"):  # an infinite cell is refused later, by its column's name
        found = [
            array
            for array in arrays_named_by(channels, range(len(names)))
            if is_spectrum(array, lambda own: x[:, own.ids[0] : own.ids[-1] + 1])
        ]
    return {column: array for array in found for column in array.ids}


def _coded_alike(
    X: Any, others: Sequence[Any], chemistry: Chemistry
) -> tuple[list[Field], list[Floats]]:
    """X's columns, and the rows of each table. A level has the same code in all of them."""
    if not others:
        fields, x = features(X, chemistry)
        return fields, [x]
    import pandas as pd

    own = X if hasattr(X, "columns") else _as_frame(X)
    if not own.columns.is_unique:
        raise InputError("To match a related table's columns, X must name each of its own once.")
    tables = [own, *(_in_columns_of(own, other, hasattr(X, "columns")) for other in others)]
    for name in own.select_dtypes("number").columns:
        if any(_is_labelled(table[name]) for table in tables):
            raise InputError(f"“{name}” must hold numbers in a related table, as it does in X.")
    stacked = pd.concat([table.astype(object) for table in tables], ignore_index=True)
    categories = [name for name in own.columns if str(own[name].dtype) == "category"]
    fields, x = features(
        stacked.infer_objects().astype(dict.fromkeys(categories, "category")), chemistry
    )
    return fields, np.split(x, np.cumsum([len(table) for table in tables[:-1]]))


def _as_frame(X: Any) -> Any:
    import pandas as pd

    if (X := _array(X)).ndim not in (1, 2):
        raise InputError("X must have a row per measurement and some columns.")
    return pd.DataFrame(X).rename(columns=lambda n: f"Column {n + 1}")


def _in_columns_of(own: Any, other: Any, by_name: bool) -> Any:
    """A related table in the columns of `own`. One that it lacks is blank."""
    if by_name and hasattr(other, "columns"):
        if not other.columns.is_unique or not other.columns.isin(own.columns).any():
            raise InputError("A related table must share a column with X, and name each once.")
        return other.reindex(columns=own.columns)
    if (other := _as_frame(other)).shape[1] != own.shape[1]:
        raise InputError(f"A related array must have the {own.shape[1]} columns of X.")
    return other.set_axis(own.columns, axis=1)


def _related(name: str, x: Floats, y: Any, own: Samples) -> Related:
    column, target, classes = _target(y)
    if classes is not None:
        raise InputError("A related table's results must be numbers.")
    values = _per_row(column.values, len(x), f"The y of {name}")
    has_result = detection.has_result(column)
    setting = number_settings(in_canonical_order(x, own.structured))
    samples = Samples(x, values, own.is_category, setting, structured=own.structured)
    samples = detection.with_bounds(samples, column, np.arange(len(x)), target)
    check_finite(samples.y[:, None], [target], np.arange(1, len(x) + 1))
    return Related(name, samples, withheld=~has_result).without_copies(own)


def _samples(x: Floats, y: Floats, fields: Sequence[Field], options: Options) -> Samples:
    is_category = np.array([bool(field.levels) for field in fields])
    structured = structured_inputs(fields, options)
    setting = number_settings(in_canonical_order(x, structured))
    return Samples(x, y, is_category, setting, structured=structured)


def _noise(given: Any, rows: int) -> Floats | None:
    """(rows,): standard deviations."""
    if given is None:
        return None
    noise = _as_numbers(_per_row(given, rows, "noise"))
    if noise is None or (noise < 0).any() or np.isinf(noise).any():
        raise InputError("noise must be finite numbers, of zero or more.")
    return noise


def _trusted(given: Any, rows: int) -> Bools:
    trusted: Bools = _per_row(given, rows, "trusted")
    if trusted.dtype != bool:
        raise InputError("trusted must be True or False for each row.")
    return trusted


def _coded_groups(
    labels: dict[str, list[str]], rows: Ints
) -> tuple[tuple[Field, ...], Ints | None]:
    """The groupings that tell these rows apart, and their codes as (rows, groupings)."""
    kept = {name: [texts[row] for row in rows] for name, texts in labels.items()}
    found = (field_of(name, texts, place) for place, (name, texts) in enumerate(kept.items()))
    fields = tuple(field for field in found if field)
    return fields, codes_of(fields, [kept[field.name] for field in fields])


def dataset(
    X: Any,
    y: Any,
    noise: Any,
    groups: Any,
    options: Options,
    trusted: Any = None,
    related: Sequence[tuple[Any, Any]] = (),
    chemistry: Chemistry = AS_GUESSED,
) -> tuple[Dataset, Coding]:
    """Rows whose target is missing are left out."""
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in related):
        raise InputError("related must be a list of pairs, such as [(X0, y0)].")
    fields, (x, *theirs) = _coded_alike(X, [table for table, _ in related], chemistry)
    keys = tuple(X.columns.tolist()) if hasattr(X, "columns") else None
    column, target, classes = _target(y)
    values = _per_row(column.values, len(x), "y")
    rows = np.flatnonzero(detection.has_result(column))
    group_labels = _group_labels(groups, len(x))
    samples = _samples(x, values, fields, options)
    samples = replace(samples, classes=len(target.levels), noise=_noise(noise, len(x)))
    if trusted is not None:
        samples = replace(samples, trusted=_trusted(trusted, len(x)))
    samples = samples if len(rows) == len(x) else samples.take(rows)
    samples = detection.with_bounds(samples, column, rows, target)
    group_fields, codes = _coded_groups(group_labels, rows)
    samples = replace(samples, groups=codes, has_shifts=options.model == "auto")
    sources = (
        _related(f"related table {n}", own, results, samples)
        for n, (own, (_, results)) in enumerate(zip(theirs, related, strict=True), 1)
    )
    samples = replace(samples, related=tuple(sources))
    data = Dataset(
        samples, tuple(fields), target, rows, rows + 1, (), "" if noise is None else "column"
    )
    data = with_unit_named(replace(data, groups=group_fields))
    if not needs_stand_in(samples):
        check_learnable(data)
        data = with_courses_grouped(with_scans_grouped(data, options), options)
        data = with_axis_found(data)
    return data, Coding(tuple(fields), keys, classes, rows, len(x), data.groups, len(group_labels))
