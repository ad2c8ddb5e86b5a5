"""The run sheet: the runs that lack a result, and the code by which each line comes back.

A sheet carries its own record of what was printed on it, so that it depends on no later save.
"""

import base64
import hashlib
import math
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from engine.base import InputError
from engine.base.phrases import cut_short
from engine.edits.by_name import guessed_columns
from engine.edits.three_way import compared_ids, in_first_unit
from engine.project.exchange import FileRecord
from engine.project.journal import SettingChange
from engine.project.project import Project
from engine.project.row_names import RUN, counter_names
from engine.project.runs import run_column, unfinished_rows
from engine.project.sealing import visible_table
from engine.table.alignment import MOST_COMPARED
from engine.table.conversion import SAME, Conversion
from engine.table.curves import columns_holding
from engine.table.fingerprints import side_by_side
from engine.table.matching import Corrections, Matching, match
from engine.table.renaming import to_old_unit
from engine.table.table import Column, Table

CODE = "ridgelab code"  # the header of the sheet's last column
FOREIGN = "This run sheet was printed from another project or table, so its results belong there."


class _PrintedCell(msgspec.Struct, frozen=True, array_like=True):
    """One cell as it was printed. Sheets outlive versions, so fields may only be added."""

    column: int
    header: int  # a digest
    fingerprint: int
    conversion: tuple[float, float] | None  # from the column's first unit to the printed one


class _PrintedRow(msgspec.Struct, frozen=True, array_like=True):
    """What the code at the end of a sheet's line holds."""

    owner: str  # the project's identity
    row: int
    cells: tuple[_PrintedCell, ...]
    source: str = ""  # its `source_mark`, if the project had no file of its own


def sheet_columns(project: Project) -> tuple[list[Column], list[Column]]:
    """What to set, and what to note or measure, for the unfinished runs alone."""
    if not len(rows := unfinished_rows(project)):
        raise InputError(
            "No run is waiting for its results. Suggested and designed runs come next."
        )
    given = [
        column.take(rows)
        for column in project.table.columns
        if project.role_of(column) in ("label", "feature", "group") or column.reason == "constant"
        if column not in project.modelled and not column.formula and not column.missing[rows].all()
        if column.name != CODE  # as in a sheet that was opened as a table
    ]
    to_note: list[Column] = []
    for column in project.columns_as("condition"):
        if not column.formula and column not in project.modelled:
            (to_note if column.missing[rows].all() else given).append(column.take(rows))
    return given, to_note + [column.take(rows) for column in _result_columns(project)]


def _result_columns(project: Project) -> list[Column]:
    """Those that are measured, with a column for each point of a curve and sealed cells hidden."""
    results: dict[Column, None] = {}
    for result in (*project.modelled, *project.columns_as("result")):
        results |= dict.fromkeys(columns_holding(project.table, result))
    visible = visible_table(project)
    return [visible.column(column.id) for column in results if not column.formula]


def bench_text(column: Column, row: int) -> str:
    """A cell as it is read at the bench: endless decimals, as of 10 min in hours, are cut short."""
    if column.kind == "number" and not math.isnan(value := column.values.item(row)):
        return cut_short(value)
    return column.text(row)


def sheet_codes(project: Project, is_saved: bool) -> Column:
    """For each line: whose it is, which row, and what each of its cells held.

    A project that is not saved may be made again from its source, which then owns the sheet too.
    """
    given, measured = sheet_columns(project)
    by_id = {column.id: column for column in given + measured}
    columns = [by_id[own] for own in compared_ids(project.table, by_id.values())]
    row_ids = project.table.row_ids[unfinished_rows(project)].tolist()
    prints = side_by_side([in_first_unit(column) for column in columns], len(row_ids))
    owner, source = project.exchange.identity, "" if is_saved else source_mark(project)
    codes = []
    for row_id, cells in zip(row_ids, prints.tolist(), strict=True):
        line = _PrintedRow(owner, row_id, tuple(map(_printed, columns, cells)), source)
        codes.append(base64.b32encode(msgspec.msgpack.encode(line)).decode().rstrip("=").lower())
    return Column(CODE, "text", np.array(codes, object))


def _printed(column: Column, fingerprint: int) -> _PrintedCell:
    change = column.origin.conversion
    conversion = None if change == SAME else (change.scale, change.offset)
    return _PrintedCell(column.id, _header_digest(column), fingerprint, conversion)


def _header_digest(column: Column) -> int:
    return zlib.crc32("".join(filter(str.isalnum, column.title)).encode())


def source_mark(project: Project) -> str:
    """Equal for projects that read the same cells under the same ids. Empty if none were read."""
    if (read := project.as_read) is None:
        return ""
    columns = read.columns[:MOST_COMPARED]
    layout = ([(column.id, column.title) for column in columns], read.row_ids.tolist())
    cells = side_by_side(columns, len(read)).astype("<u4").tobytes()
    return hashlib.sha256(ascii(layout).encode() + cells).hexdigest()[:8]


def _decoded(code: str) -> _PrintedRow | None:
    """None for a line that the user added, or a code that was typed over."""
    with suppress(ValueError, msgspec.MsgspecError):
        packed = base64.b32decode(code + "=" * (-len(code) % 8), casefold=True)
        line = msgspec.msgpack.decode(packed, type=_PrintedRow)
        is_sound = all(
            0 <= cell.fingerprint < 2**32 and (cell.conversion is None or cell.conversion[0] > 0)
            for cell in line.cells
        )
        return line if is_sound and 0 <= line.row < 2**62 else None
    return None


@dataclass(frozen=True, eq=False)
class IncomingSheet:
    """A table that was read, parted from its codes. Any other file is a sheet with none."""

    table: Table
    lines: tuple[_PrintedRow | None, ...] = ()

    @classmethod
    def of(cls, read: Table) -> "IncomingSheet":
        codes = next((column for column in read.columns if column.name == CODE), None)
        if codes is None or len(read.columns) == 1:
            return cls(read)
        table = replace(read, columns=tuple(c for c in read.columns if c is not codes))
        return cls(table, tuple(_decoded(codes.text(row)) for row in range(len(read))))

    @property
    def has_codes(self) -> bool:
        return any(self.lines)

    @property
    def row_keys(self) -> list[str]:
        """Per line, the id of the row that it was printed for."""
        return [str(line.row) if line else "" for line in self.lines]

    @property
    def printed(self) -> list[FileRecord]:
        """One record for each set of columns: lines of several sheets may stand together."""
        groups: dict[tuple[int, ...], dict[int, list[int]]] = {}
        for line in filter(None, self.lines):
            rows = groups.setdefault(tuple(cell.column for cell in line.cells), {})
            rows[line.row] = [cell.fingerprint for cell in line.cells]
        return [
            FileRecord.of(list(rows), list(columns), np.array(list(rows.values()), np.uint32))
            for columns, rows in groups.items()
        ]

    def is_foreign(self, project: Project) -> bool:
        lines = filter(None, self.lines)
        sources = {line.source for line in lines if line.owner != project.exchange.identity}
        if not sources:
            return False
        return "" in sources or sources != {source_mark(project)}

    def check_owner(self, project: Project) -> None:
        if self.is_foreign(project):
            raise InputError(FOREIGN)

    def match(self, project: Project, told: Corrections | None = None) -> Matching:
        """Each printed column goes back to its own, whatever that is called or measured in now."""
        told = told or Corrections()
        if self.has_codes:
            columns, conversions = self._as_printed(project.table, told)
        else:
            columns, conversions = self._renamed(project, told), self._relabelled(project.table)
        corrections = replace(
            told,
            columns={**columns, **told.columns},
            conversions={**conversions, **told.conversions},
        )
        matching = match(self.table, project.table, corrections)
        if not (named := guessed_columns(project, matching)):
            return matching
        corrections = replace(corrections, columns={**named, **corrections.columns})
        return match(self.table, project.table, corrections)

    def _as_printed(
        self, ours: Table, told: Corrections
    ) -> tuple[dict[str, str], dict[str, Conversion]]:
        """By their names: our column that the codes name, and the conversion to its unit."""
        cells = {cell.header: cell for line in filter(None, self.lines) for cell in line.cells}
        columns, conversions = dict[str, str](), dict[str, Conversion]()
        for theirs in self.table.columns:
            cell = cells.pop(_header_digest(theirs), None)
            if cell is None or cell.column not in ours.index_of_id or theirs.name in told.columns:
                continue
            own = ours.column(cell.column)
            # The id of run numbers that were never saved may have gone to another column since.
            is_stray = theirs.name in counter_names(RUN) and own.role != "label"
            if own.formula or own.name in told.columns.values() or is_stray:
                continue
            columns[theirs.name] = own.name
            undone = Conversion(*cell.conversion or ()).inverse
            is_same = theirs.unit == own.unit
            conversions[theirs.name] = SAME if is_same else undone.then(own.origin.conversion)
        return columns, conversions

    def _relabelled(self, ours: Table) -> dict[str, Conversion]:
        """Their columns with our own numbers, under a unit that has since been corrected here."""
        conversions = {}
        for theirs in self.table.columns:
            own = ours.names.find(theirs.name, theirs.unit)
            if not (own and theirs.unit) or own.origin.conversion != SAME:
                continue
            if own.origin.unit == theirs.unit != own.unit and to_old_unit(own, theirs) == SAME:
                conversions[theirs.name] = SAME
        return conversions

    def _renamed(self, project: Project, told: Corrections) -> dict[str, str]:
        """Their headers that a column of ours once had, by the history, and its name now."""
        ours, theirs, renamed = project.table, self.table.names, dict[str, str]()
        for change in (change for entry in project.journal for change in entry.changes):
            if isinstance(change, SettingChange) and change.name == "name":
                given, place = theirs.find(change.old), ours.index_of_id.get(change.columns[0])
                if given and place is not None and not ours.names.find(given.name, given.unit):
                    own = ours.columns[place]
                    if not (own.formula or theirs.find(own.name)):
                        renamed[own.name] = given.name
        return {name: own for own, name in renamed.items() if own not in told.columns.values()}

    def is_of(self, project: Project) -> bool:
        """With no codes: whether it has this project's columns, and runs that wait here."""
        if self.has_codes:
            return not self.is_foreign(project)
        other = self.table
        if (counter := run_column(project)) is None or len(other) > 2 * len(project.table):
            return False
        ours = [counter, *(c for c in project.columns_as("feature") if not c.formula)]
        theirs = [found for c in ours if (found := other.names.find(c.name, c.unit))]
        has_result = any(other.names.find(c.name, c.unit) for c in project.modelled)
        if len(theirs) < len(ours) or not has_result:
            return False
        waiting = {counter.text(row): row for row in unfinished_rows(project).tolist()}
        same = [
            own.text(waiting[number]) == their.text(row)
            for row in range(len(other))
            if (number := theirs[0].text(row)) in waiting
            for own, their in zip(ours[1:], theirs[1:], strict=True)
        ]
        return sum(same) > 0.6 * len(same)  # a few settings may have been corrected
