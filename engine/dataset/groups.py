"""Groups as fields and codes, whether they come from a table's column or from Python."""

from collections.abc import Sequence

import numpy as np

from engine.base import Ints
from engine.dataset import Field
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
