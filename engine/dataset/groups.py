"""Groups as fields and codes, whether they come from a table's column or from Python."""

from collections.abc import Sequence

import numpy as np

from engine.base import Bools, Floats, Ints, phrases
from engine.dataset import Dataset, Field
from engine.numerics.samples import number_settings
from engine.numerics.terms.geometry import NEW_GROUP


def field_of(name: str, labels: Sequence[str], id: int = -1, is_date: bool = False) -> Field | None:
    """None if all the rows are in one group, or each in its own: then they show no shift."""
    levels = tuple(filter(None, dict.fromkeys(labels)))
    groups = len(levels) + labels.count("")
    return Field(name, levels=levels, is_date=is_date, id=id) if 1 < groups < len(labels) else None


def codes_of(fields: Sequence[Field], labels: Sequence[Sequence[str]]) -> Ints | None:
    """(rows, groupings), or None for no fields. A blank is a group of its own, below zero."""
    columns = []
    for field, own in zip(fields, labels, strict=True):
        codes = field.codes(own)
        alone = NEW_GROUP - 1 - np.arange(len(own))
        columns.append(np.where(np.isnan(codes), alone, codes).astype(np.int64))
    return np.column_stack(columns) if columns else None


def nouns_of(data: Dataset, which: Bools) -> str:
    """For some of the groupings, such as “day and operator”."""
    return phrases.listing([data.groups[at].noun for at in np.flatnonzero(which)])


def with_course_codes(data: Dataset, x: Floats, codes: Ints | None) -> Ints | None:
    """Where no column names the courses, a row is in the one whose other inputs it has."""
    if data.course_axis is None:
        return codes
    samples = data.samples
    assert samples.groups is not None
    both = np.vstack([samples.features, x[:, : len(data.features)]])
    known, asked = np.split(number_settings(np.delete(both, data.course_axis, 1)), [len(samples)])
    code = len(samples) + np.arange(len(both))  # new ones lie past every measured one
    code[known] = samples.groups[:, -1]
    codes = np.full((len(x), len(data.groups)), NEW_GROUP) if codes is None else codes.copy()
    codes[:, -1] = code[asked]
    return codes
