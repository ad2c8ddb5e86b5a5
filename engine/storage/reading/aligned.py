"""Columns that are aligned with spaces, as in a printed report."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from engine.storage.reading.grid import Row
from engine.storage.reading.shapes import cell_type

_WORD = re.compile(r'"[^"]*"|\S+')
_PHRASE = re.compile(r"\S+(?: \S+)*")
_WITH_UNIT = re.compile(r'"[^"]*"|\[[^\]]*\]|\S+(?: [(\[][^)\]]*[)\]])?')
JUDGED_LINES = 60


class _Alignment(NamedTuple):
    """The columns of one paragraph."""

    cell: re.Pattern[str]  # any word, or whole phrases if cells hold spaces
    spans: list[tuple[int, int]]  # where each column starts and ends in a typical line


def aligned_rows(lines: list[str]) -> Iterator[Row]:
    """Each paragraph has its own columns. One with no row of numbers may head the next."""
    top, has_numbers = 0, False
    for place, line in enumerate([*lines, ""]):
        has_numbers = has_numbers or _count_values(line) > 1
        if place == len(lines) or (has_numbers and not line.strip() and place - top > 2):
            paragraph = lines[top:place]
            alignment = _alignment_of(paragraph)
            for own in paragraph:
                cells = _split(own, alignment)
                yield _unquoted(cells) if '"' in own else cells
            top, has_numbers = place, False


def _count_values(line: str) -> int:
    return sum(cell_type(word) == "value" for word in line.split()[:12])


def _alignment_of(lines: list[str]) -> _Alignment:
    """Split at any space or only at wide gaps: whichever gives more rows the same width."""
    rows = _typical_rows(lines)
    widths = {cell: Counter(len(cell.findall(row)) for row in rows) for cell in (_PHRASE, _WORD)}

    def merit(cell: re.Pattern[str]) -> tuple[bool, int, int]:
        width, count = widths[cell].most_common(1)[0]
        return width > 1, count, width

    cell = max(widths, key=merit)
    most = max(widths[cell].values())
    width = max(width for width, count in widths[cell].items() if count >= most / 3)
    model = next(row for row in rows if len(cell.findall(row)) == width)
    return _Alignment(cell, [match.span() for match in cell.finditer(model)])


def _typical_rows(lines: list[str]) -> list[str]:
    """A sample of the lines that hold the most values. There is always one."""
    rows = [line for line in lines if line.strip() and not line.startswith("#")]
    rows = rows[:: len(rows) // JUDGED_LINES + 1]
    most = max(map(_count_values, rows), default=0)
    return [row for row in rows if _count_values(row) >= most / 2] or [""]


def _split(line: str, alignment: _Alignment) -> Row:
    is_remark = line.startswith("#")
    if is_remark:  # it may hold the names
        line = " " + line[1:]
    for cell in (alignment.cell, _PHRASE, _WITH_UNIT, _WORD):
        if len(cells := cell.findall(line)) == len(alignment.spans):
            return cells
    return [f"#{line.strip()}"] if is_remark else _by_position(line, alignment)


def _unquoted(cells: Row) -> Row:
    return [cell.strip('"') or cell for cell in cells]


def _by_position(line: str, alignment: _Alignment) -> Row:
    """Splits a line with too few or too many cells. Prose is not dealt out among the columns."""
    words = alignment.cell.findall(line)
    if len(words) == len(alignment.spans) - 1 and all(word[0] == '"' for word in words):
        return words  # R's header, which leaves out the row names
    is_numbers = 2 * _count_values(line) >= min(len(words), 12)
    if not (words and alignment.spans) or (_is_single_spaced(line) and not is_numbers):
        return _PHRASE.findall(line)
    columns = _words_by_column(line, alignment)
    if any(list(map(cell_type, column)).count("value") > 1 for column in columns):
        return words
    is_row = is_numbers or all(columns) or max(map(len, columns)) == 1
    return list(map(" ".join, columns)) if is_row else _PHRASE.findall(line)


def _is_single_spaced(line: str) -> bool:
    return " " in line.strip() and "  " not in line.strip()


def _words_by_column(line: str, alignment: _Alignment) -> list[list[str]]:
    """Each word goes to the column that it overlaps most."""
    columns: list[list[str]] = [[] for _ in alignment.spans]
    for word in alignment.cell.finditer(line):
        overlap = [
            min(end, word.end()) - max(start, word.start()) for start, end in alignment.spans
        ]
        columns[overlap.index(max(overlap))].append(word[0])
    return columns
