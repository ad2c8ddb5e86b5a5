"""A project as the records of the current file format, and back, with every reference checked."""

from dataclasses import fields
from itertools import repeat
from types import GenericAlias
from typing import Any, get_type_hints

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.base import Floats
from engine.edits.settle import check_size
from engine.project.project import Project
from engine.project.response import OWN_AXIS
from engine.project.versions import program_version
from engine.storage.schema import format_3 as schema
from engine.table import computed
from engine.table.arrays import ArrayColumn
from engine.table.table import Column, Table

CELLS = ("values", "odd")  # the fields of a column that hold its cells
DESCRIPTION = {name: kind for name, kind in get_type_hints(Column).items() if name not in CELLS}
# Converting a spectrum's thousands of columns in one call is many times quicker than one by one.
_DESCRIPTIONS = GenericAlias(list, msgspec.defstruct("Description", list(DESCRIPTION.items())))


class _CellStore:
    """Each array once, however many columns share it."""

    def __init__(self) -> None:
        self.numbers: list[Floats] = []
        self.texts: list[tuple[str, ...]] = []
        self._place, self._length = dict[int, int](), 0

    def keep(self, cells: NDArray[Any]) -> int:
        if id(cells) not in self._place:
            if cells.dtype == object:
                self._place[id(cells)] = len(self.texts)
                self.texts.append(tuple(cells.tolist()))
            else:
                self._place[id(cells)] = self._length
                self.numbers.append(cells)
                self._length += len(cells)
        return self._place[id(cells)]


def pack(project: Project) -> tuple[schema.File, list[Floats]]:
    """The records, and the numbers that they point into."""
    cells = _CellStore()

    def packed(table: Table) -> schema.Table:
        columns = [
            {name: getattr(column, name) for name in DESCRIPTION}
            | {name: cells.keep(a) for name in CELLS if (a := getattr(column, name)) is not None}
            for column in table.columns
        ]
        arrays = [
            schema.ArrayColumn(
                a.name, tuple(a.axis.tolist()), a.axis_unit, a.ids, a.form, a.quantity
            )
            for a in table.arrays
        ]
        record = {"columns": columns, "row_ids": table.row_ids.tolist(), "arrays": arrays}
        return msgspec.convert(record, schema.Table, from_attributes=True)

    table = packed(project.table)
    as_read = None if project.as_read is None else packed(project.as_read)
    writer, decisions = f"ridgelab {program_version(project)}", _as(schema.Decisions, project)
    return schema.File(3, writer, table, as_read, tuple(cells.texts), decisions), cells.numbers


def unpack(stored: schema.File, numbers: Floats) -> Project:
    """Raises ValueError, IndexError or KeyError where the parts do not fit together."""
    texts = [np.array(cells, object) for cells in stored.texts]
    spans: dict[tuple[int, int], Floats] = {}

    def column(record: schema.Column, described: Any, rows: int) -> Column:
        start = record.values
        values = (
            spans.setdefault((start, rows), numbers[start : start + rows])
            if record.kind in ("number", "date")
            else texts[start]
        )
        odd = None if record.odd is None else texts[record.odd]
        if start < 0 or len(values) != rows or (odd is not None and len(odd) != rows):
            raise ValueError("cells that do not fit the rows")
        return Column(values=values, odd=odd, **msgspec.structs.asdict(described))

    def table(record: schema.Table) -> Table:
        check_size(rows := len(record.row_ids), len(record.columns))
        described = _as(_DESCRIPTIONS, record.columns)
        columns = tuple(map(column, record.columns, described, repeat(rows)))
        distinct = {len({c.id for c in columns}), len({c.name for c in columns}), len(columns)}
        if len(distinct) > 1 or len(set(record.row_ids)) < rows or not columns:
            raise ValueError("rows or columns that cannot be told apart")
        return Table(columns, np.array(record.row_ids, np.int64), _arrays(record))

    kinds = get_type_hints(Project)
    decided = {
        field.name: _as(kinds[field.name], getattr(stored.decisions, field.name))
        for field in fields(Project)
        if field.name not in ("table", "as_read", "frozen", "journal", "filled", "kept_cells")
    }
    as_read = None if stored.as_read is None else table(stored.as_read)
    _check_references(project := Project(table(stored.table), as_read=as_read, **decided))
    return project


def _arrays(table: schema.Table) -> tuple[ArrayColumn, ...]:
    arrays, free = [], {column.id for column in table.columns}
    for record in table.arrays:
        axis, ids = np.array(record.axis), set(record.ids)
        is_ordered = (np.diff(axis) > 0).all() or (np.diff(axis) < 0).all()
        if not (is_ordered and len(axis) == len(record.ids) == len(ids) and ids <= free):
            raise ValueError("an axis that does not fit its columns")
        free -= ids
        arrays.append(
            ArrayColumn(
                record.name, axis, record.axis_unit, record.ids, record.form, record.quantity
            )
        )
    return tuple(arrays)


def _as(kind: Any, value: object) -> Any:
    return msgspec.convert(value, kind, from_attributes=True)


def _check_references(project: Project) -> None:
    table, rows = project.table, project.table.place_of_id.keys()
    is_order = not project.order or sorted(project.order) == sorted(rows)
    if not is_order or not project.excluded | project.sealed <= rows:
        raise ValueError("rows that do not exist")
    predicted = [response.column for response in project.responses]
    named = {
        *predicted,
        *(r.baseline for r in project.responses),
        *(own for r in project.responses for own in (r.rises | r.falls) - {OWN_AXIS}),
        *(c.other for c in table.columns),
    }
    is_domain = project.domain.within(table.index_of_id) == project.domain
    if not named <= {None, *table.index_of_id} or project.shown not in (None, *predicted):
        raise ValueError("columns that do not exist")
    if not is_domain or len(set(predicted)) < len(predicted):
        raise ValueError("decisions that do not fit the columns")
    for stored, again in zip(table.columns, computed.recompute(table).columns, strict=True):
        if stored.formula != again.formula:
            raise ValueError("a formula that would fail at the first edit")
