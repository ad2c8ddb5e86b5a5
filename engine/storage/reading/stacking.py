"""Several tables of one file, read as one."""

from collections.abc import Sequence

from engine.storage.reading.blocks import TableBlock
from engine.storage.reading.header import named, title_of
from engine.storage.reading.shapes import pattern_of
from engine.storage.reading.table_cells import TableCells, rearranged

NamedRow = dict[str, str]  # cells by their column's title
ORIGIN = ""  # stands for the column that says which table a row is from: no other has this title


def stacked(parts: Sequence[TableCells], blocks: Sequence[TableBlock]) -> TableCells:
    """One below another. Plates with unlike titles, as a layout and a reading, go side by side."""
    titles = [title_of(block) for block in blocks]
    if len(set(titles) - {""}) < len(titles):
        titles = [f"Table {number}" for number in range(1, len(titles) + 1)]
    is_by_well = bool(blocks[0].plate) and parts[0].header.names[:1] == ("Well",)
    if is_by_well and len(set(map(pattern_of, titles))) > 1:
        note = f"Read {len(parts)} plates as one row for each well."
        return _as_cells(_joined_by_well(parts, titles), note)
    note = f"Stacked {len(parts)} tables. The first column says which each row came from."
    return _as_cells(_one_below_another(parts, titles), note)


def _one_below_another(parts: Sequence[TableCells], titles: list[str]) -> list[NamedRow]:
    rows = []
    for part, title in zip(parts, titles, strict=True):
        names = [ORIGIN, *_column_titles(part)]
        rows += [dict(zip(names, [title, *row], strict=True)) for row in part]
    return rows


def _joined_by_well(parts: Sequence[TableCells], titles: list[str]) -> list[NamedRow]:
    wells: dict[str, NamedRow] = {}
    for part, title in zip(parts, titles, strict=True):
        names = [title if name == "Value" else name for name in _column_titles(part)]
        for row in part:
            wells.setdefault(row[0], {}).update(zip(names, row, strict=True))
    return list(wells.values())


def _column_titles(part: TableCells) -> list[str]:
    columns = zip(part.header.names, part.header.units, strict=True)
    return [f"{name} ({unit})" if unit else name for name, unit in columns]


def _as_cells(rows: list[NamedRow], note: str) -> TableCells:
    """With every column that holds anything, in the order in which they first appear."""
    every = dict.fromkeys(name for row in rows for name in row)
    names = [name for name in every if any(row.get(name, "").strip() for row in rows)]
    header = named(["Table" if name == ORIGIN else name for name in names])
    return rearranged(header, [[row.get(name, "") for name in names] for row in rows], note)
