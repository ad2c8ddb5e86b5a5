"""Tables that have one sample in each column, where ridgelab needs one in each row."""

import re
import statistics
from collections.abc import Sequence
from math import log10

from engine.storage.reading.grid import Row
from engine.storage.reading.shapes import is_ordered, number_in, pattern_of, sort_of
from engine.table.cells import units

LEAST_SAMPLES, LEAST_CHANNELS = 3, 10
# A first column in order may as well be the times of a log, so here its name must tell.
_SPECTRAL = re.compile(
    r"wave|wellen|longueur|lambda|λ|\bnm\b|cm.?[-⁻][1¹]|1/cm|(?:raman|chemical).?shift|2.?(?:theta|θ)|m/z|\bk?ev\b",
    re.I,
)


def has_samples_in_columns(rows: Sequence[Row]) -> bool:
    """`rows` are the first of a table, its names included, all of one length."""
    (corner, *samples), *below = rows
    if len(samples) < LEAST_SAMPLES or len(below) < 2:
        return False
    firsts, cells = [row[0] for row in below], [row[1:] for row in below]
    quantities = [first for first in firsts if sort_of(first) == "word"]
    channels = [number for first in firsts if (number := number_in(first)) is not None]
    is_series = _is_series(samples) and not any(units.split_header(s)[1] for s in samples)
    if len(channels) >= max(LEAST_CHANNELS, 0.6 * len(below)) and is_ordered(channels):
        is_spectral = bool(_SPECTRAL.search(corner))
        is_annotated = any(units.split_header(name)[1] for name in quantities)
        is_uniform = all(sort_of(cell) != "word" for row in cells for cell in row)
        is_many = is_uniform and len(samples) > 5 and len(channels) >= 3 * LEAST_CHANNELS
        return (is_spectral and (is_series or is_many)) or (
            bool(quantities) and (is_spectral or is_annotated)
        )
    if is_series and any(_is_clock(row[0], row[1:]) for row in below):
        return True
    if len(set(quantities)) < len(below) or _is_series(quantities):
        return False
    sorts = [{sort_of(cell) for cell in row} - {"", "gap"} for row in cells]
    if any(len(sort) > 1 for sort in sorts) or {"value"} not in sorts:
        return False  # some row mixes numbers with words, as rows of samples do
    with_units = sum(units.is_common_unit(units.split_header(name)[1]) for name in quantities)
    has_labels = any(
        sort == {"word"} and 1 < len(set(row)) < len(row)
        for sort, row in zip(sorts, cells, strict=True)
    )
    is_counted = is_series and not re.search(r"[2-9]|1\d", samples[0])  # unlike channels
    is_wide = len(samples) > max(len(below), 5)
    if not (is_series or is_wide):
        return False
    return (
        with_units >= len(below) / 2
        or has_labels
        or (is_counted and is_wide and _rows_differ(cells))
    )


def without_repeated_axis(rows: list[Row], names: int) -> list[Row]:
    """Spectra saved as pairs of columns, each with the same axis, as if it were given once.

    `rows[names]` holds the names; a line above it may name each pair.
    """
    is_paired = len(rows[0]) > 3 and len(rows[0]) % 2 == 0
    if not (is_paired and all(len(set(row[::2])) == 1 for row in rows[names:])):
        return rows
    samples = [a or b for a, b in zip(rows[0][1::2], rows[0][::2], strict=True)]
    return [[rows[names][0], *samples], *([row[0], *row[1::2]] for row in rows[names + 1 :])]


def _is_clock(name: str, cells: Row) -> bool:
    """A row of times in order, as “Time (s), 0, 600, 1200”."""
    times = [number for cell in cells if (number := number_in(cell)) is not None]
    return units.split_header(name)[1] in ("ms", "s", "min", "h") and is_ordered(times)


def _is_series(names: Sequence[str]) -> bool:
    """Run 1, Run 2, … or wells A1, B1, …"""
    patterns = {re.sub(r"\b[a-p](?=0|$)", "a", pattern_of(name)) for name in names}
    return len(patterns) <= max(1, len(names) // 4)


def _rows_differ(cells: Sequence[Row]) -> bool:
    """Whether rows hold different quantities: far more unlike in size than their own cells are."""
    sizes = [[log10(abs(n)) for cell in row if (n := number_in(cell))] for row in cells]
    sizes = [row for row in sizes if len(row) > 2]
    if len(sizes) < 2:
        return False
    middles = [statistics.median(row) for row in sizes]
    spread = statistics.median(statistics.pstdev(row) for row in sizes)
    return max(middles) - min(middles) > max(1.0, 4 * spread) and spread > 0.08
