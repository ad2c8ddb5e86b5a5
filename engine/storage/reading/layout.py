"""Which of a file's tables is read, and the notes on what is left out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from engine.base import InputError, Progress
from engine.base.phrases import count_of, listing, shorten
from engine.project.project import ReadChoices
from engine.storage.reading.blocks import TableBlock, block_under, find_blocks, whole_block
from engine.storage.reading.grid import CellGrid
from engine.storage.reading.header import header_of, lines_above, title_of
from engine.storage.reading.stacking import stacked
from engine.storage.reading.table_cells import TableCells, cells_of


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
        """The tables that are read: the chosen one, or all that are stacked with it."""
        return self.alike if self.choices.stack else (self.chosen,)

    @cached_property
    def cells(self) -> TableCells:
        parts = [cells_of(block, self.choices, len(self.read) == 1) for block in self.read]
        cells = parts[0] if len(parts) == 1 else stacked(parts, self.read)
        notes = (
            *self._notes_on_other_tables(),
            *cells.notes,
            *self._notes_on_skipped_lines(),
            *self._notes_on_hidden_cells(),
        )
        return replace(cells, notes=notes)

    def _notes_on_other_tables(self) -> Iterator[str]:
        others = [describe(block) for block in self.blocks if block not in self.read]
        if others and len(self.read) == 1:
            place = f"table {self.blocks.index(self.chosen) + 1} of {len(self.blocks)}"
            note = f"Read {place}: {describe(self.chosen)}. Left out: {listing(others, 3)}."
            if len(self.alike) > 1:
                note += " Some have the same columns, and can be stacked."
            yield note
        elif others:
            yield f"Left out, with other columns: {listing(others, 3)}."

    def _notes_on_skipped_lines(self) -> Iterator[str]:
        block, page = self.chosen, self.chosen.page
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

    def _notes_on_hidden_cells(self) -> Iterator[str]:
        """On a worksheet's hidden rows and columns, and its cells with errors."""
        grid = self.grid
        if not (grid.hidden_lines or grid.hidden_columns or grid.errors):
            return
        lines = {line for part in self.read for line in part.lines}
        columns = range(self.chosen.width)[self.chosen.page.columns]
        if hidden := [str(line + 1) for line in sorted(grid.hidden_lines & lines)]:
            yield f"Rows that are hidden in the sheet were read too: its rows {listing(hidden, 6)}."
        if hidden := self._hidden_names(lines, columns):
            yield f"Columns that are hidden in the sheet were read too: {listing(hidden, 6)}."
        if errors := sum(line in lines and c in columns for line, c in grid.errors):
            yield f"Cells with an error, or a formula with no saved result, are blank: {errors}."

    def _hidden_names(self, lines: set[int], columns: range) -> list[str]:
        """Of those `columns` that are hidden, and hold anything in these `lines`."""
        names, rows = header_of(self.chosen).names, self.chosen.page.rows
        hidden = sorted(self.grid.hidden_columns.intersection(columns))
        return [names[c - columns.start] for c in hidden if any(rows[line][c] for line in lines)]


def find_layout(grid: CellGrid, choices: ReadChoices, progress: Progress) -> FileLayout:
    if grid.is_one_table:
        whole = whole_block(grid.rows)
        return FileLayout(grid, (whole,), whole, replace(choices, turn=False))
    blocks, line = find_blocks(grid.rows, progress), choices.header_row
    if line and line > len(grid.rows):
        raise InputError(f"The header cannot be in line {line}: there are {len(grid.rows):,}.")
    chosen = _chosen(blocks, choices.table)
    if line:
        headed = (block for block in (chosen, *blocks) if block.heading[:1] == (line - 1,))
        chosen = next(headed, None) or block_under(grid.rows, line - 1, progress)
        chosen = replace(chosen, floor=line - 1)  # the lines above add nothing to its names
        blocks = _in_place_of_overlapping(chosen, blocks)
    elif line == 0:
        bare = replace(chosen, heading=(), lines=[*chosen.heading, *chosen.lines], plate=None)
        blocks[blocks.index(chosen)] = chosen = bare
    return FileLayout(grid, tuple(blocks), chosen, choices)


def _chosen(blocks: list[TableBlock], number: int | None) -> TableBlock:
    """With no `number`, the first wins unless another holds far more numbers."""
    if number is None:
        heaviest = max(block.weight for block in blocks)
        return next(block for block in blocks if block.weight >= heaviest / 2)
    if not 0 < number <= len(blocks):
        found = count_of(len(blocks), "table")
        raise InputError(f"There is no table {number}: the file has {found}.")
    return blocks[number - 1]


def _in_place_of_overlapping(new: TableBlock, blocks: list[TableBlock]) -> list[TableBlock]:
    last = max(new.lines, default=new.top + 1)
    apart = [b for b in blocks if b.top > last or max(b.lines, default=b.top) < new.top]
    return sorted([*apart, new], key=lambda block: block.top)


def describe(block: TableBlock) -> str:
    """As “Results” (lines 12–20)."""
    lines = f"lines {block.top + 1}–{max(block.lines, default=block.top) + 1}"
    names = [cell for cell in block.page.cells(block.top) if cell] if block.heading else []
    title = title_of(block) or ("a plate" if block.plate else ", ".join(names))
    return f"“{shorten(title, 30)}” ({lines})" if title else lines
