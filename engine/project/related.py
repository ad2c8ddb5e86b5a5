"""Earlier campaigns that a project learns from. It keeps their cells, and needs no other file."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from engine.table import computed
from engine.table.cells.columns import Hints, parse_column
from engine.table.conversion import Conversion
from engine.table.matching import blank_like
from engine.table.table import Column, Table


@dataclass(frozen=True)
class RelatedColumn:
    """A related campaign's cells for one of the project's columns, in that column's unit."""

    column: int
    numbers: tuple[float | None, ...] = ()
    labels: tuple[str, ...] = ()  # in place of the numbers
    foreign_unit: str = ""  # of a result, if it cannot be converted to the project's

    def converted(self, conversion: Conversion) -> "RelatedColumn":
        if self.foreign_unit:
            return self
        return replace(self, numbers=tuple(map(conversion.if_given, self.numbers)))

    def as_cells_of(self, own: Column) -> Column:
        """The project's column may have been given another kind since these cells were taken."""
        if self.numbers and own.is_numeric:
            return replace(own, values=np.array(self.numbers, float), odd=None)
        texts = list(self.labels) or ["" if n is None else f"{n:.15g}" for n in self.numbers]
        if not own.is_numeric:
            return replace(own, values=np.array(texts, object), odd=None)
        read = parse_column(own.name, own.unit, texts, Hints(), own.kind).column
        return replace(own, values=read.values, odd=None)


@dataclass(frozen=True)
class RelatedCampaign:
    name: str  # distinct within a project
    row_numbers: tuple[int, ...]  # in the table that it came from
    columns: tuple[RelatedColumn, ...]
    sha256: str = ""  # of its file
    notes: tuple[str, ...] = ()  # on how its columns were matched

    def __post_init__(self) -> None:
        if any(len(one.numbers) + len(one.labels) != len(self) for one in self.columns):
            raise ValueError("cells that do not fit the rows")

    def __len__(self) -> int:
        return len(self.row_numbers)

    def foreign_unit(self, column_id: int) -> str:
        return next((one.foreign_unit for one in self.columns if one.column == column_id), "")

    def converted(self, column_id: int, conversion: Conversion) -> "RelatedCampaign":
        columns = (c.converted(conversion) if c.column == column_id else c for c in self.columns)
        return replace(self, columns=tuple(columns))

    def within(self, column_ids: Collection[int]) -> "RelatedCampaign":
        kept = tuple(one for one in self.columns if one.column in column_ids)
        return self if len(kept) == len(self.columns) else replace(self, columns=kept)

    def table_like(self, ours: Table) -> Table:
        """Its rows with exactly our columns. Those that it lacks are blank.

        A row's id is its number in the table that it came from.
        """
        given = {one.column: one for one in self.columns}
        columns = tuple(
            given[own.id].as_cells_of(own) if own.id in given else blank_like(own, len(self))
            for own in ours.columns
        )
        row_ids = np.array(self.row_numbers, np.int64)
        return computed.recompute(replace(ours, columns=columns, row_ids=row_ids))
