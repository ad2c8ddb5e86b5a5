"""A column of cells as numbers in one unit, with any ±, and the text of those that say more."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.base import Bools, Floats, Ints, Texts
from engine.table.cells import numbers, remarks, units
from engine.table.cells.mixed_units import Quantities, to_one_unit
from engine.table.cells.numbers import WrittenNumber

_PLAIN = re.compile(r"[-+0-9.eE\n ]*")
_THOUSANDS_OR_NOT = re.compile(r"^ *[-+]?[1-9][0-9]{0,2}\.[0-9]{3} *$", re.M)
_TRAILING_MINUS = re.compile(r" *([0-9]+)- *")
SENTINELS = (-999.0, -9999.0, -99999.0)  # what some instruments write for "no reading"


@dataclass(frozen=True)
class Decimals:
    """How to read 1,234 and 1.234 when a column does not itself show which mark is decimal."""

    shown: str = ""  # by the other columns
    likely: str = ""  # by the delimiter or the user's locale
    chosen: bool = False  # `shown` was set by the user, and overrules the column


@dataclass(frozen=True, eq=False)
class Amounts:
    """A column's cells as numbers. Each array has one entry for each row."""

    values: Floats
    unit: str
    odd: Texts | None = None  # the text of a cell that is not just a number
    noise: Floats | None = None  # the number after ±
    decimal: str = "."
    notes: tuple[str, ...] = ()


def plain_amounts(cells: Sequence[str], unit: str, decimals: Decimals) -> Amounts | None:
    """The quick way, for a column of ordinary numbers and blanks."""
    joined = "\n".join(cells)
    if not _PLAIN.fullmatch(joined) or "-999" in joined:
        return None
    if "," in (decimals.shown or decimals.likely) and _THOUSANDS_OR_NOT.search(joined):
        return None
    try:
        values = np.array([float(cell or "nan") for cell in cells] if "" in cells else cells, float)
    except ValueError:
        return None
    return None if np.isinf(values).any() else Amounts(values, unit)


class _CellParts(NamedTuple):
    bound_sign: str  # < or the like, or empty
    text: str  # without that sign, and without any remark
    number: WrittenNumber | None
    has_remark: bool


def read_amounts(cells: Sequence[str], unit: str, decimals: Decimals) -> Amounts:
    """Each distinct cell is read once. One that holds no number, or only a bound, is NaN."""
    if plain := plain_amounts(cells, unit, decimals):
        return plain
    distinct = {cell: index for index, cell in enumerate(dict.fromkeys(cells))}
    of_row = np.array([distinct[cell] for cell in cells], np.int64)
    signs, bare, written, has_remark = zip(*map(_parts, distinct), strict=True)
    if sum(map(bool, written)) > 5:  # among so many numbers, 12- is no charge or label
        written = tuple(map(_with_trailing_minus, bare, written))
    decimal, notes = _decimal_mark(written, decimals)
    read = _quantities(written, decimal)
    unit, unit_notes = to_one_unit(read, _unit_counts(written, np.bincount(of_row)), unit)
    values = _without_sentinels(read.values)
    texts = list(map(_bound_text, distinct, signs, written, values.tolist()))
    values[np.array(signs) != ""] = np.nan
    odd = _odd_texts(texts, np.isnan(values) | np.array(has_remark))
    return Amounts(
        values[of_row],
        unit,
        None if odd is None else odd[of_row],
        None if np.isnan(read.noise).all() else read.noise[of_row],
        decimal,
        (*notes, *unit_notes),
    )


def _parts(cell: str) -> _CellParts:
    sign, bare = numbers.split_bound(cell)
    written = numbers.parse_number(bare)
    may_hold_remark = written is None or written.unit  # “87 crude” passes for a unit
    if may_hold_remark and (remarked := remarks.split_remark(cell)):
        sign, bare = numbers.split_bound(remarked.number)
        return _CellParts(sign, bare, numbers.parse_number(bare), True)
    return _CellParts(sign, bare, written, False)


def _with_trailing_minus(text: str, written: WrittenNumber | None) -> WrittenNumber | None:
    """Reads 12- as −12, and leaves any other cell as it was read."""
    digits = _TRAILING_MINUS.fullmatch(text)
    return numbers.parse_number(f"-{digits[1]}") if digits else written


def _quantities(written: Sequence[WrittenNumber | None], decimal: str) -> Quantities:
    """An error in %, beside a value that is not, is a share of that value."""
    values = np.array([w.value(decimal) if w else np.nan for w in written])
    noise = np.array([w.noise.value(decimal) if w and w.noise else np.nan for w in written])
    is_relative = [bool(w and w.noise and w.noise.unit == "%" and w.unit != "%") for w in written]
    noise = np.where(is_relative, np.abs(values) * noise / 100, noise)
    return Quantities(values, noise, np.array([w.unit if w else "" for w in written], object))


def _unit_counts(written: Sequence[WrittenNumber | None], counts: Ints) -> Counter[str]:
    """The rows in each unit, with "" for none. A suffix as in “3rd” is not counted."""
    rows: Counter[str] = Counter()
    for cell, count in zip(written, counts, strict=True):
        if cell and units.is_quantity(cell):
            rows[cell.unit] += count
    return rows


def _without_sentinels(values: Floats) -> Floats:
    """Infinities become NaN, and so does −999 unless other values are that far below zero."""
    values = np.where(np.isinf(values), np.nan, values)
    is_sentinel = np.isin(values, SENTINELS)
    others = values[~is_sentinel]
    if (others > -200).any() and not (others <= -200).any():
        values[is_sentinel] = np.nan
    return values


def _bound_text(cell: str, sign: str, written: WrittenNumber | None, limit: float) -> str:
    """A bound keeps its limit in its text, so that must be in the column's unit, with a point."""
    if not (sign and written):
        return cell
    if np.isnan(limit):
        return f"{cell.strip()}?"  # its unit does not fit, so its limit is unknown
    is_plain = not written.unit and "," not in cell and written.value(".") == limit
    return cell if is_plain and not remarks.split_remark(cell) else f"{sign}{limit:.12g}"


def _odd_texts(cells: Sequence[str], is_odd: Bools) -> Texts | None:
    odd = np.full(len(cells), "", object)
    for row in np.flatnonzero(is_odd).tolist():
        if cells[row].strip().casefold() not in numbers.MISSING_NUMBERS:
            odd[row] = cells[row].strip()
    return odd if (odd != "").any() else None


def dates_as_amounts(cells: Sequence[str], days: Floats, doubt: str) -> Amounts:
    return Amounts(days, "", _odd_texts(cells, np.isnan(days)), notes=(doubt,) if doubt else ())


def _decimal_mark(
    written: Sequence[WrittenNumber | None], decimals: Decimals
) -> tuple[str, list[str]]:
    """The column's decimal mark, and a note if that is a guess."""
    if decimals.chosen:
        return decimals.shown, []
    if own := numbers.decimal_mark([*written, *(w.noise for w in written if w)]):
        return own, []
    doubtful = next((w for w in written if w and w.is_ambiguous), None)
    return _guessed_mark(doubtful.digits, decimals) if doubtful else (".", [])


def _guessed_mark(digits: str, decimals: Decimals) -> tuple[str, list[str]]:
    """For a column whose only marks are in cells such as 1,234."""
    mark = "," if "," in digits else "."
    if decimals.shown == mark or (mark == "." and "," not in decimals.shown + decimals.likely):
        return mark, []
    decimal = decimals.shown or ("." if mark == "." else decimals.likely or ".")
    meaning = "a decimal mark" if decimal == mark else "a thousands separator"
    return decimal, [f"{digits} is ambiguous, and “{mark}” was read as {meaning}"]
