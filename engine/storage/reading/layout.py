"""Which of a file's tables is read, and how its cells become named columns."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

from engine.base import InputError, Progress
from engine.base.phrases import count_of, listing, shorten
from engine.edits.settle import check_size, free_name
from engine.project.project import ReadChoices
from engine.storage.reading import plates, turning
from engine.storage.reading.blocks import TableBlock, block_under, find_blocks, whole_block
from engine.storage.reading.grid import CellGrid, GridRows, Row, SheetRows
from engine.storage.reading.header import Header, header_of, lines_above, named, title_of
from engine.storage.reading.shapes import cell_type, pattern_of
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


def _rearranged(header: Header, rows: list[Row], note: str) -> TableCells:
    return TableCells(header, SheetRows(rows), range(len(rows)), slice(0, None), (note,))


@dataclass(frozen=True, eq=False)
class FileLayout:
    """The tables of one sheet or text, and the user's choices among them."""

    grid: CellGrid
    blocks: tuple[TableBlock, ...]
    chosen: TableBlock
    choices: ReadChoices

    @cached_property
    def alike(self) -> tuple[TableBlock, ...]:
        """The tables that could be stacked with the chosen one, itself included."""

        def columns(block: TableBlock) -> object:
            if block.plate:
                return "plate"
            names = block.page.cells(block.top) if block.heading else []
            return [name for name in names if name] or block.usual

        own = columns(self.chosen)
        return tuple(block for block in self.blocks if columns(block) == own) or (self.chosen,)

    @property
    def read(self) -> tuple[TableBlock, ...]:
        return self.alike if self.choices.stack else (self.chosen,)

    @cached_property
    def cells(self) -> TableCells:
        parts = [self._upright(block) for block in self.read]
        cells = parts[0] if len(parts) == 1 else _stacked(parts, self.read)
        return replace(cells, notes=(*self._about_others(), *cells.notes, *self._about_lines()))

    def _upright(self, block: TableBlock) -> TableCells:
        page, turn = block.page, self.choices.turn
        if block.plate and turn is None:
            title = title_of(block) if len(self.read) == 1 else ""
            title = "" if "plate" in title.casefold() else title  # that does not name the reading
            names, rows = plates.wells(page, block.plate, title)
            note = f"Read the plate as one row for each of its {count_of(len(rows), 'well')}."
            return _rearranged(named(names), rows, note)
        _check_lengths(block)
        if turn is None and block.heading and self.choices.header_row is None:
            turn = turning.has_samples_in_columns(_as_written(block, JUDGED_ROWS, JUDGED_COLUMNS))
        if not turn:
            cells = TableCells(header_of(block), page.rows, block.lines, page.columns)
            return _with_sections(cells, block) if block.sections else cells
        check_size(block.width, len(block.lines))
        names, *rows = list(map(list, zip(*_as_written(block), strict=True))) or [[""]]
        if any(cell_type(name) == "value" for name in names[1:]):
            names[0] = "Sample"  # the corner named the axis
        note = "The samples were in columns, so the table was turned."
        return _rearranged(named(names), rows, note)

    def _about_others(self) -> Iterator[str]:
        others = [describe(block) for block in self.blocks if block not in self.read]
        if others and len(self.read) == 1:
            stack = " Some have the same columns, and can be stacked." * (len(self.alike) > 1)
            place = f"table {self.blocks.index(self.chosen) + 1} of {len(self.blocks)}"
            yield f"Read {place}: {describe(self.chosen)}. Left out: {listing(others, 3)}.{stack}"
        elif others:
            yield f"Left out, with other columns: {listing(others, 3)}."

    def _about_lines(self) -> Iterator[str]:
        block, page, grid = self.chosen, self.chosen.page, self.grid
        left_out = [line for part in self.read for line in part.left_out]
        if len(self.blocks) == 1:
            top = block.top - len(lines_above(block))
            if skipped := sum(bool(page.shape(line).filled) for line in range(top)):
                yield f"Skipped {count_of(skipped, 'line')} above the table."
            after = range(max(block.lines[-1:] + left_out, default=top) + 1, len(page.rows))
            left_out += [line for line in after if page.shape(line).filled]
        if left_out:
            shown = [f"“{shorten(page.first(line), 24)}”" for line in left_out]
            yield f"Left out lines that are not data: {listing(shown)}."
        if not (grid.hidden_lines or grid.hidden_columns or grid.errors):
            return
        lines = {line for part in self.read for line in part.lines}
        columns = range(block.width)[page.columns]
        if hidden := [str(line + 1) for line in sorted(grid.hidden_lines & lines)]:
            yield f"Rows that are hidden in the sheet were read too: its rows {listing(hidden, 6)}."
        names = header_of(block).names
        filled = (c for c in sorted(grid.hidden_columns) if c in columns)
        filled = (c for c in filled if any(page.rows[line][c] for line in lines))
        if hidden := [names[c - columns.start] for c in filled]:
            yield f"Columns that are hidden in the sheet were read too: {listing(hidden, 6)}."
        if errors := sum(line in lines and c in columns for line, c in grid.errors):
            yield f"Cells with an error, or a formula with no saved result, are blank: {errors}."


def find_layout(grid: CellGrid, choices: ReadChoices, progress: Progress) -> FileLayout:
    if grid.is_one_table:
        whole = whole_block(grid.rows)
        return FileLayout(grid, (whole,), whole, replace(choices, turn=False))
    blocks, line = find_blocks(grid.rows, progress), choices.header_row
    if line and line > len(grid.rows):
        raise InputError(f"The header cannot be in line {line}: there are {len(grid.rows):,}.")
    if choices.table is not None and not 0 < choices.table <= len(blocks):
        found = count_of(len(blocks), "table")
        raise InputError(f"There is no table {choices.table}: the file has {found}.")
    heaviest = max(block.weight for block in blocks)
    # The first wins unless another holds far more numbers.
    chosen = next(block for block in blocks if block.weight >= heaviest / 2)
    chosen = chosen if choices.table is None else blocks[choices.table - 1]
    if line:
        headed = (b for b in (chosen, *blocks) if b.heading[:1] == (line - 1,))
        chosen = next(headed, None) or block_under(grid.rows, line - 1, progress)
        last = max(chosen.lines, default=line)
        apart = [b for b in blocks if b.top > last or max(b.lines, default=b.top) < line - 1]
        chosen = replace(chosen, floor=line - 1)  # the lines above add nothing to its names
        blocks = sorted([*apart, chosen], key=lambda block: block.top)
    elif line == 0:
        bare = replace(chosen, heading=(), lines=[*chosen.heading, *chosen.lines], plate=None)
        blocks[blocks.index(chosen)] = chosen = bare
    return FileLayout(grid, tuple(blocks), chosen, choices)


def describe(block: TableBlock) -> str:
    """As “Results” (lines 12–20)."""
    lines = f"lines {block.top + 1}–{max(block.lines, default=block.top) + 1}"
    names = [cell for cell in block.page.cells(block.top) if cell] if block.heading else []
    title = title_of(block) or ("a plate" if block.plate else ", ".join(names))
    return f"“{shorten(title, 30)}” ({lines})" if title else lines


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
    for line in longer if 2 * len(longer) < len(block.lines) else ():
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
    return _rearranged(header, rows, f"The labels above groups of rows are in the column “{name}”.")


def _stacked(parts: list[TableCells], blocks: Sequence[TableBlock]) -> TableCells:
    """One below another, with a column that says where each row came from."""
    titles = [title_of(block) for block in blocks]
    if len(set(titles) - {""}) < len(titles):
        titles = [f"Table {number}" for number in range(1, len(titles) + 1)]
    is_by_well = bool(blocks[0].plate) and parts[0].header.names[:1] == ("Well",)
    is_beside = is_by_well and len(set(map(pattern_of, titles))) > 1  # a layout, and a reading
    records: dict[object, dict[str, str]] = {}
    for part, title in zip(parts, titles, strict=True):
        own = zip(part.header.names, part.header.units, strict=True)
        names = [f"{name} ({unit})" if unit else name for name, unit in own]
        names = [title if is_beside and name == "Value" else name for name in names]
        for row in part:
            key, start = (row[0], {}) if is_beside else (len(records), {"": title})
            records.setdefault(key, start).update(zip(names, row, strict=True))
    order = list(dict.fromkeys(name for record in records.values() for name in record))
    order = [name for name in order if any(own.get(name, "").strip() for own in records.values())]
    rows = [[record.get(name, "") for name in order] for record in records.values()]
    note = f"Stacked {len(parts)} tables. The first column says which each row came from."
    if is_beside:
        note = f"Read {len(parts)} plates as one row for each well."
    return _rearranged(named([name or "Table" for name in order]), rows, note)
