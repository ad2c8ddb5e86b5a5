"""A block's cells with one sample in each row: as written, turned, or unrolled from a plate."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from engine.base import InputError
from engine.base.phrases import count_of
from engine.edits.settle import check_size, free_name
from engine.project.project import ReadChoices
from engine.storage.reading import plates, turning
from engine.storage.reading.blocks import TableBlock
from engine.storage.reading.grid import GridRows, Row, SheetRows
from engine.storage.reading.header import Header, header_of, lines_above, named, title_of
from engine.storage.reading.shapes import cell_type
from engine.table.cells.numbers import parse_number

JUDGED_ROWS, JUDGED_COLUMNS = 40, 60  # to tell whether a table should be turned


@dataclass(frozen=True, eq=False)
class TableCells:
    """One table, with a sample in each row: these `lines` of `rows`, between two columns."""

    header: Header
    rows: GridRows
    lines: Sequence[int]
    columns: slice
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Row]:
        width = len(self.header.names)
        for line in self.lines:
            row = self.rows[line][self.columns]
            yield row if len(row) == width else [*row, *[""] * width][:width]


def rearranged(header: Header, rows: list[Row], note: str) -> TableCells:
    """Rows that are not the file's own lines, with a note on how they were made."""
    return TableCells(header, SheetRows(rows), range(len(rows)), slice(0, None), (note,))


def cells_of(block: TableBlock, choices: ReadChoices, is_alone: bool) -> TableCells:
    """A plate that `is_alone`, and not stacked with others, names its reading by its title."""
    page, turn = block.page, choices.turn
    if block.plate and turn is None:
        title = title_of(block) if is_alone else ""
        title = "" if "plate" in title.casefold() else title  # that does not name the reading
        names, rows = plates.wells(page, block.plate, title)
        note = f"Read the plate as one row for each of its {count_of(len(rows), 'well')}."
        return rearranged(named(names), rows, note)
    _check_lengths(block)
    if turn is None and block.heading and choices.header_row is None:
        turn = turning.has_samples_in_columns(_as_written(block, JUDGED_ROWS, JUDGED_COLUMNS))
    if turn:
        return _turned(block)
    cells = TableCells(header_of(block), page.rows, block.lines, page.columns)
    return _with_sections(cells, block) if block.sections else cells


def _turned(block: TableBlock) -> TableCells:
    check_size(block.width, len(block.lines))
    names, *rows = list(map(list, zip(*_as_written(block), strict=True))) or [[""]]
    if any(cell_type(name) == "value" for name in names[1:]):
        names[0] = "Sample"  # the corner named the axis
    note = "The samples were in columns, so the table was turned."
    return rearranged(named(names), rows, note)


def _as_written(block: TableBlock, most: int | None = None, widest: int | None = None) -> list[Row]:
    """Heading and data as one rectangle, without empty columns."""
    page, above = block.page, lines_above(block)[::-1]
    lines = [*above, *block.heading, *block.lines[:most]]
    rows = [[cell.strip() for cell in page.rows[line][page.columns][:widest]] for line in lines]
    used = filter(any, zip_longest(*rows, fillvalue=""))
    rows = [list(row) for row in zip(*used, strict=True)] or [[] for _ in rows]
    return turning.without_repeated_axis(rows, len(above))


def _check_lengths(block: TableBlock) -> None:
    """A stray delimiter shifts every later cell of its line into the wrong column."""
    rows, numeric = block.page.rows, block.usual.values
    named = len(rows[block.top]) if block.heading else block.width
    if block.width <= named:
        return
    longer = [line for line in block.lines if rows.start(line, 0)[1] > named]
    if 2 * len(longer) >= len(block.lines):  # then it is the header that is short
        return
    for line in longer:
        row = rows[line]
        lefts = [c for c in numeric if c + 1 < named and c + 1 not in numeric and row[c + 1]]
        is_shifted = row[named].strip() and any((row[c] + row[c + 1]).isdecimal() for c in lefts)
        if is_shifted or any(map(parse_number, row[named:])):
            raise InputError(
                f"Line {line + 1} has {len(row)} cells, but the header has {named}. Look there for "
                "a stray delimiter, such as a decimal comma or a comma in text without quotes."
            )


def _with_sections(cells: TableCells, block: TableBlock) -> TableCells:
    own, name = cells.header, free_name("Section", set(cells.header.names))
    header = Header((name, *own.names), ("", *own.units), (True, *own.is_named), own.notes)
    starts = (block.sections[bisect(block.sections, line) - 1] for line in cells.lines)
    rows = [[block.page.first(start), *row] for start, row in zip(starts, cells, strict=True)]
    return rearranged(header, rows, f"The labels above groups of rows are in the column “{name}”.")
