"""A project's group columns as codes: the day, batch or subject of each row."""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats, Ints
from engine.base.phrases import date_text
from engine.dataset import Dataset, Field
from engine.dataset.groups import codes_of, field_of, with_course_codes
from engine.project.project import Project
from engine.table.table import NO_ID, Column, Table


def group_fields(project: Project, rows: Ints) -> tuple[Field, ...]:
    """Of the group columns that part these rows into groups, and are not the names of scans."""
    columns = (column for column in project.columns_as("group") if column.reason != "scans")
    fields = (field_of(c.name, labels(c, rows), c.id, c.kind == "date") for c in columns)
    return tuple(field for field in fields if field)


def group_codes(table: Table, rows: Ints, fields: Sequence[Field]) -> Ints | None:
    """(rows, groupings), for any table that has the project's columns.

    Where no column names the groups, each of these rows is in a new one.
    """
    unnamed = [""] * len(rows)
    return codes_of(
        fields, [unnamed if f.id == NO_ID else labels(table.column(f.id), rows) for f in fields]
    )


def asked_groups(table: Table, rows: Ints, data: Dataset, x: Floats) -> Ints | None:
    """The groups to predict these rows in. `x` holds their inputs."""
    return with_course_codes(data, x, group_codes(table, rows, data.groups))


def labels(column: Column, rows: Ints) -> list[str]:
    """Each row's group as text, which is empty for a blank. A date and time stand for their day."""
    if not column.is_numeric:
        return list(column.values[rows].tolist())
    if column.kind == "number":
        return [column.text(row) for row in rows.tolist()]
    days, of_row = np.unique(np.floor(column.values[rows]), return_inverse=True)
    texts = ["" if np.isnan(day) else date_text(day) for day in days.tolist()]
    return [texts[at] for at in of_row.tolist()]
