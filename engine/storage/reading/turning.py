"""Tables that have one sample in each column, where ridgelab needs one in each row."""

import re
import statistics
from collections.abc import Sequence
from math import log10

from engine.storage.reading.grid import Row
from engine.storage.reading.shapes import cell_type, is_ordered, is_series, numbers_in
from engine.table.cells import units

LEAST_SAMPLES, LEAST_CHANNELS = 3, 10
# A first column in order may as well be the times of a log, so here its name must tell.
_SPECTRAL = re.compile(
    r"wave|wellen|longueur|lambda|λ|\bnm\b|cm.?[-⁻][1¹]|1/cm|(?:raman|chemical).?shift|2.?(?:theta|θ)|m/z|\bk?ev\b",
    re.I,
)


def has_samples_in_columns(rows: Sequence[Row]) -> bool:
    """`rows` are the first of a table, its names included, all of one length."""
    names, *below = rows
    if len(names) <= LEAST_SAMPLES or len(below) < 2:
        return False
    channels = numbers_in([row[0] for row in below])
    if len(channels) >= max(LEAST_CHANNELS, 0.6 * len(below)) and is_ordered(channels):
        return _holds_spectra(names, below)
    if _are_samples(names[1:]) and any(map(_is_clock, below)):
        return True
    return _is_one_quantity_each(below) and _quantities_differ(names[1:], below)


def without_repeated_axis(rows: list[Row], names: int) -> list[Row]:
    """Spectra saved as pairs of columns, each with the same axis, as if it were given once.

    `rows[names]` holds the names; a line above it may name each pair.
    """
    is_paired = len(rows[0]) > 3 and len(rows[0]) % 2 == 0
    if not (is_paired and all(len(set(row[::2])) == 1 for row in rows[names:])):
        return rows
    samples = [a or b for a, b in zip(rows[0][1::2], rows[0][::2], strict=True)]
    return [[rows[names][0], *samples], *([row[0], *row[1::2]] for row in rows[names + 1 :])]


def _holds_spectra(names: Row, below: list[Row]) -> bool:
    """Whether a table with an axis as its first column has a spectrum in each of the others."""
    properties = [row[0] for row in below if cell_type(row[0]) == "word"]
    if not _SPECTRAL.search(names[0]):
        return any(map(_unit, properties))
    is_many = len(names) > 6 and len(below) >= 3 * LEAST_CHANNELS
    return bool(properties) or is_many or _are_samples(names[1:])


def _is_clock(row: Row) -> bool:
    """A row of times in order, as “Time (s), 0, 600, 1200”."""
    return _unit(row[0]) in ("ms", "s", "min", "h") and is_ordered(numbers_in(row[1:]))


def _is_one_quantity_each(rows: list[Row]) -> bool:
    """Each has a name of its own, and none mixes numbers with words, as rows of samples do."""
    names = {row[0] for row in rows if cell_type(row[0]) == "word"}
    types = [set(map(cell_type, row[1:])) & {"value", "word"} for row in rows]
    is_named = len(names) == len(rows) and not is_series(list(names))
    return is_named and {"value"} in types and {"value", "word"} not in types


def _quantities_differ(samples: Row, rows: list[Row]) -> bool:
    """The rows have units, or one holds levels, or they are far apart in size."""
    is_listed, is_wide = _are_samples(samples), len(samples) > max(len(rows), 5)
    with_units = sum(units.is_common_unit(_unit(row[0])) for row in rows)
    if with_units >= len(rows) / 2 or any(map(_holds_levels, rows)):
        return is_listed or is_wide
    is_counted = not re.search(r"[2-9]|1\d", samples[0])  # from 0 or 1, unlike channels
    return is_listed and is_wide and is_counted and _sizes_differ(rows)


def _holds_levels(row: Row) -> bool:
    return "word" in map(cell_type, row[1:]) and 1 < len(set(row[1:])) < len(row[1:])


def _sizes_differ(rows: list[Row]) -> bool:
    """Whether rows are far more unlike in size than their own cells are."""
    sizes = [[log10(abs(n)) for n in numbers_in(row[1:]) if n] for row in rows]
    sizes = [row for row in sizes if len(row) > 2]
    if len(sizes) < 2:
        return False
    middles = [statistics.median(row) for row in sizes]
    spread = statistics.median(statistics.pstdev(row) for row in sizes)
    return max(middles) - min(middles) > max(1.0, 4 * spread) and spread > 0.08


def _are_samples(names: Row) -> bool:
    return is_series(names) and not any(map(_unit, names))


def _unit(name: str) -> str:
    return units.split_header(name)[1]
