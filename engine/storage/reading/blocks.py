"""Split a sheet or a text into its tables, leaving out titles, settings, remarks and totals."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from engine.base import InputError, Progress, silent
from engine.storage.reading import plates, summaries
from engine.storage.reading.grid import GridRows
from engine.storage.reading.headings import HeadingLines, heading_at, heading_from
from engine.storage.reading.row_scanner import SETTLED, RowScanner
from engine.storage.reading.shapes import FIRST_JUDGED, LineShape, Page, usual_shape


@dataclass(frozen=True, eq=False)
class TableBlock:
    """Where one table stands on a page. Lines count from 0."""

    page: Page
    heading: tuple[int, ...]  # the line of names first; empty if there is none
    lines: list[int]  # of data
    usual: LineShape
    width: int  # cells in its longest line
    left_out: tuple[int, ...] = ()  # remarks, totals and the like, among its lines or after them
    sections: tuple[int, ...] = ()  # the lines whose label applies to the rows below
    floor: int = 0  # the first line after the table before it
    plate: plates.Plate | None = None

    @property
    def top(self) -> int:
        return (self.heading or self.lines)[0]

    @property
    def is_scrap(self) -> bool:
        """A number or two, such as a wavelength that serves as a title."""
        is_bare = not (self.heading and self.usual.values) or len(self.usual.filled) < 2
        return len(self.lines) < 3 and is_bare

    @cached_property
    def weight(self) -> float:
        """Roughly its count of numbers: how likely it is to be what the file was saved for."""
        some = self.lines[:: len(self.lines) // SETTLED + 1]
        numeric = sum(len(self.page.shape(line).values) for line in some) / max(len(some), 1)
        cells = len(self.lines) * (numeric + 0.1 * len(self.usual.filled))
        if self.is_settings:
            return 0.05 * cells
        return cells if self.heading or self.plate else 0.5 * cells

    @cached_property
    def is_settings(self) -> bool:
        """Whether it is a list of names and values, which is read only if there is no table."""
        if self.plate or min(self.usual.filled, default=0) in self.usual.values:
            return False
        shapes = [self.page.shape(line) for line in self.lines[:SETTLED]]
        is_mixed = sum(len(shape.words) > 1 for shape in shapes) > len(shapes) / 4
        is_keyed = any(map(self.page.is_setting, self.lines[:SETTLED]))
        alike = max(Counter(shape.words for shape in shapes).values(), default=0)
        if len(shapes) < 20 and alike < 0.7 * len(shapes):
            return True
        is_unsure = not self.heading or len(self.lines) < 3
        return is_keyed or (self.usual.is_pair and (is_mixed or is_unsure))


def find_blocks(rows: GridRows, progress: Progress) -> list[TableBlock]:
    """From the top down, and from left to right. There is always one."""
    page = Page(rows)
    found = [
        part
        for block in _blocks_between(page, 0, len(rows), progress)
        for part in _side_by_side(block)
    ]
    tables = [block for block in found if not (block.is_scrap or block.is_settings)]
    likeliest = max(found, key=lambda block: block.weight, default=None)
    if not tables and (line := _template_heading(page, likeliest)) is not None:
        return [block_under(rows, line, progress)]
    return [block for block in found if block in tables or block is likeliest]


def _template_heading(page: Page, likeliest: TableBlock | None) -> int | None:
    """An empty template has only its names: the line with the most words, under any title.

    None if the `likeliest` block is the better guess.
    """
    filled = [line for line in range(len(page.rows)) if page.shape(line).filled]
    if not filled:
        raise InputError("The table is empty.")
    wordiest = max(filled, key=lambda line: len(page.shape(line).words))
    words = len(page.shape(wordiest).words)
    titles = [line for line in filled if line < wordiest and not page.is_setting(line)]
    if len(titles) >= words:  # too many for titles: they are a list
        return None if likeliest else filled[0]
    return None if likeliest and len(likeliest.usual.filled) >= words else wordiest


def whole_block(rows: GridRows) -> TableBlock:
    """Names in the first line, and a row in every other, however empty."""
    page, lines = Page(rows), list(range(1, len(rows)))
    usual = usual_shape([page.shape(line) for line in lines[:SETTLED] or [0]])
    return TableBlock(page, (0,), lines, usual, len(rows[0]))


def block_under(rows: GridRows, line: int, progress: Progress) -> TableBlock:
    """The table whose names are in this line, whatever the line looks like."""
    page = Page(rows)
    return _block_from(page, heading_from(page, line), line, len(rows), progress)[0]


def _blocks_between(page: Page, line: int, end: int, progress: Progress) -> Iterator[TableBlock]:
    """The blocks between two lines, one below another."""
    floor = line
    while line < end:
        shape, block = page.shape(line), None
        if line % 256 == 0:
            progress(0.2 * line / end, "Reading")
        if plate := plates.plate_at(page, line):
            lines = list(plate.rows)
            usual = usual_shape([page.shape(other) for other in lines])
            block = TableBlock(page, (line,), lines, usual, len(page.rows[line]), plate=plate)
            line = lines[-1] + 1
        elif shape.filled and (heading := heading_at(page, line)):
            block, line = _block_from(page, heading, line, end, progress)
        elif shape.values and not page.is_remark(line):
            block, line = _block_from(page, HeadingLines((), shape), line, end, progress)
        else:
            line += 1
        if block and block.lines:
            yield replace(block, floor=floor)
            floor = block.lines[-1] + 1 if not block.is_scrap else floor


def _block_from(
    page: Page, heading: HeadingLines, line: int, end: int, progress: Progress
) -> tuple[TableBlock, int]:
    """The table from `line` on, and the line at which to look for the next."""
    scanner = RowScanner(page, heading, end)
    resume = scanner.scan(heading.lines[-1] + 1 if heading.lines else line, progress)
    sections = tuple(summaries.section_labels(page, scanner.lines, scanner.left_out, scanner.usual))
    lines = [own for own in scanner.lines if own not in sections] if sections else scanner.lines
    left_out = tuple(sorted(set(scanner.left_out) - set(sections)))
    block = TableBlock(page, heading.lines, lines, scanner.usual, scanner.width, left_out, sections)
    if lines and not heading.lines:
        block = replace(block, plate=plates.bare_plate(page, lines))
    return block, max(resume, line + 1)


def _side_by_side(block: TableBlock) -> Iterator[TableBlock]:
    """The block, or the tables that stand side by side in it with an empty column between."""
    page, end, left = block.page, block.lines[-1] + 1, block.page.columns.start
    for c in _second_table_columns(block):
        right = Page(page.rows, slice(left + c, page.columns.stop))
        if others := [b for b in _blocks_between(right, block.floor, end, silent) if b.heading]:
            first = _blocks_between(
                Page(page.rows, slice(left, left + c)), block.floor, end, silent
            )
            for part in (*first, *others):
                yield from _side_by_side(part)
            return
    yield block


def _second_table_columns(block: TableBlock) -> Iterator[int]:
    """The columns, each after an empty one, in which another table may start."""
    if block.plate or not block.heading or block.width > FIRST_JUDGED:
        return
    page, lines = block.page, [*block.heading, *block.lines[:SETTLED]]
    used = sorted(frozenset[int]().union(*(page.shape(line).filled for line in lines)))
    for column in used[2:-1]:
        if column - 1 not in used and _starts_another_table(block, used, column):
            yield column


def _starts_another_table(block: TableBlock, used: list[int], column: int) -> bool:
    """The part from this column on is headed elsewhere, or lists rows of its own."""
    page, lines = block.page, [*block.heading, *block.lines[:SETTLED]]
    names, place = [page.cell(block.top, c) for c in used], used.index(column)
    left, right = names[:place], names[place:]
    is_same_key = all(page.cell(line, column) == page.cell(line, used[0]) for line in lines)
    has_own_key = right[0] == left[0] != "" and (not is_same_key or set(right) <= set(left))
    last = page.shape(block.lines[-1]).filled
    ends_apart = max(last) < column or min(last) >= column  # as standards do, beside their samples
    has_own_rows = ends_apart and right[0] not in left and right[-1] in left
    return not any(right) or has_own_key or has_own_rows
