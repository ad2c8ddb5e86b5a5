"""The clean number columns of a long text, ten times faster than cell by cell.

Such rows are JSON arrays but for their brackets. msgspec parses them as fast as pandas would,
rounds correctly, and is already in the standalone program, which has no room for pandas.
"""

import struct
from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec
import numpy as np

from engine.base import Floats, Progress
from engine.storage.reading.grid import Row, TextRows
from engine.table.cells.amounts import SENTINELS, Decimals, plain_amounts

LEAST_CELLS = 50_000
CHUNK_CELLS = 20_000  # small enough to stay in the processor's cache
_BLANKS = ("", "NA", "N/A", "n/a", "NaN", "nan")
_NUMBERS = msgspec.json.Decoder(list[float]).decode
_NO_NUMBER = 1e308  # stands for a blank: JSON has no NaN


class _Cutter:
    """Cuts records into cells, but leaves the longest run of `numeric` columns in one piece."""

    def __init__(self, rows: TextRows, width: int, numeric: set[int]) -> None:
        runs = [list(run) for is_in, run in groupby(range(width), numeric.__contains__) if is_in]
        run = max(runs, key=len)
        self._rows, self._width, self._lead, self._tail = rows, width, run[0], width - 1 - run[-1]
        self.columns = [*range(run[0] + 1), *range(run[-1] + 1, width)]  # of each piece

    def __call__(self, lines: Sequence[int]) -> Iterator[Row]:
        rows, lead, tail, mark = self._rows, self._lead, self._tail, self._rows.delimiter
        for line in lines:
            pieces = (record := rows.records[line]).split(mark, lead)
            if tail:
                pieces += pieces.pop().rsplit(mark, tail)
            lacks_tail = tail and record.count(mark) + 1 < self._width
            if len(pieces) < len(self.columns) or lacks_tail or '"' in record:
                row, end = [*rows[line], *[""] * self._width], self._width - tail
                run = mark.join(cell.replace(mark, "?") for cell in row[lead:end])
                pieces = [*row[:lead], run, *row[end : self._width]]
            yield pieces


def read_columns(
    rows: TextRows,
    lines: Sequence[int],
    width: int,
    numeric: set[int],
    decimal: str,
    progress: Progress,
) -> list[Floats | list[str]] | None:
    """Numbers for each `numeric` column that is clean all the way down, and texts for the rest.

    None if no column is.
    """
    values, clean = _read_numbers(rows, lines, width, numeric, decimal, progress)
    low = np.flatnonzero(np.fmin.reduce(values, axis=1) <= max(SENTINELS)).tolist()
    clean -= {c for c in clean.intersection(low) if np.isin(values[c], SENTINELS).any()}
    if not clean:
        return None
    texts = _read_texts(rows, lines, width, clean, progress)
    return [values[c] if c in clean else texts[c] for c in range(width)]


def _read_numbers(
    rows: TextRows,
    lines: Sequence[int],
    width: int,
    numeric: set[int],
    decimal: str,
    progress: Progress,
) -> tuple[Floats, set[int]]:
    """(columns, lines) values, and the columns for which they are complete."""
    values, step = np.empty((width, len(lines))), max(CHUNK_CELLS // width, 1)
    clean, top = set(numeric), 0
    while clean and top < len(lines):  # starts again whenever a column proves not to be clean
        cut, columns = _Cutter(rows, width, clean), sorted(clean)
        kept = [place for place, c in enumerate(cut.columns) if c in clean]
        while len(clean) == len(columns) and top < len(lines):
            progress(0.2 + 0.6 * top / len(lines), "Reading")
            some, span = lines[top : top + step], slice(top, top + step)
            text = rows.delimiter.join([pieces[place] for pieces in cut(some) for place in kept])
            found = _parsed(text, rows.delimiter, decimal)
            if found is not None and len(found) == len(some) * len(columns):
                values[columns, span] = found.reshape(len(some), -1).T
            else:  # a short line ends up here too, having too few numbers
                split = [rows[line] for line in some]
                clean -= set(_read_singly(split, columns, decimal, values[:, span]))
            top += step
    return values, clean


def _read_texts(
    rows: TextRows, lines: Sequence[int], width: int, clean: set[int], progress: Progress
) -> dict[int, list[str]]:
    """The cells of each column that is not `clean`."""
    texts: dict[int, list[str]] = {c: [] for c in range(width) if c not in clean}
    if not texts:
        return texts
    cut, step = _Cutter(rows, width, clean), max(CHUNK_CELLS // width, 1)
    for top in range(0, len(lines), step):
        progress(0.8, "Reading")
        pieces = zip(*cut(lines[top : top + step]), strict=True)
        for c, cells in zip(cut.columns, pieces, strict=True):
            if c in texts:
                texts[c].extend(cells)
    return texts


def _parsed(text: str, delimiter: str, decimal: str) -> Floats | None:
    """The numbers between the delimiters, with NaN for blanks. None if any is something else."""
    if delimiter != ",":
        if ("." if decimal == "," else ",") in text:
            return None
        text = text.replace(",", ".").replace(delimiter, ",")
    if (found := _decoded(text)) is not None:
        return found
    text = f",{text},"
    for blank in (f",{blank}," for blank in _BLANKS if blank[:1] in text):
        for _ in range(2):  # the second time for those that were side by side
            text = text.replace(blank, f",{_NO_NUMBER},")
    found = _decoded(text[1:-1])
    return None if found is None else np.where(found == _NO_NUMBER, np.nan, found)


def _decoded(text: str) -> Floats | None:
    try:
        numbers = _NUMBERS(f"[{text}]")
    except msgspec.MsgspecError:
        return None
    return np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers))


def _read_singly(rows: list[Row], columns: list[int], decimal: str, into: Floats) -> Iterator[int]:
    """For numbers that JSON does not allow, as +.5. Yields the columns that hold other things."""
    marks = str.maketrans(".,", "?.") if decimal == "," else {}
    for c in columns:
        cells = [row[c].strip() if c < len(row) else "" for row in rows]
        cells = ["" if cell in _BLANKS else cell.translate(marks) for cell in cells]
        if found := plain_amounts(cells, "", Decimals()):
            into[c] = found.values
        else:
            yield c
