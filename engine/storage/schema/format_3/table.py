"""The table's columns."""

from typing import Literal

import msgspec

from engine.storage.schema import format_2 as old
from engine.table.channels import Channel, arrays_named_by, channel_of


class Column(old.Column, frozen=True):
    taken_as: Literal["", "parent", "drawn"] = ""
    part: int | None = None
    meanings: tuple[tuple[str, str], ...] = ()


class ArrayColumn(old.Record, frozen=True):
    name: str
    axis: tuple[float, ...]
    axis_unit: str
    ids: tuple[int, ...]
    form: Literal["spectrum", "curve"] = "spectrum"
    quantity: str = ""


class Table(old.Table, frozen=True):
    columns: tuple[Column, ...]
    arrays: tuple[ArrayColumn, ...] = ()


def upgraded_table(table: old.Table) -> Table:
    """Format 2 marked each channel of a spectrum, and left the axis to their headers.

    A column between two channels parted them only if it was an input itself.
    """
    columns = []
    headers: dict[int, Channel | None] = {}
    for column in msgspec.convert(table.columns, list[Column], from_attributes=True):
        origin = column.first or column
        if column.form == "spectrum":
            headers[column.id] = channel_of(origin.name, origin.unit)
            column = msgspec.structs.replace(column, form="")
        elif column.role in ("feature", "condition"):
            headers[column.id] = None
        if column.form == "molecule":  # as format 2 modelled it, so that no guess changes that
            column = msgspec.structs.replace(column, taken_as="drawn", part=0)
        columns.append(column)
    arrays = [
        ArrayColumn(array.name, tuple(array.axis.tolist()), array.axis_unit, array.ids)
        for array in arrays_named_by(list(headers.values()), list(headers))
    ]
    return Table(tuple(columns), table.row_ids, tuple(arrays))
