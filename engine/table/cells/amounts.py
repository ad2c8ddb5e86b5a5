"""A column of cells as numbers in one unit, with any ±, and the text of those that say more."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, Ints, Texts
from engine.table.cells import numbers, remarks, units
from engine.table.cells.numbers import WrittenNumber

_PLAIN = re.compile(r"[-+0-9.eE\n ]*")
_THOUSANDS_OR_NOT = re.compile(r"^ *[-+]?[1-9][0-9]{0,2}\.[0-9]{3} *$", re.M)
SENTINELS = (-999.0, -9999.0, -99999.0)  # what some instruments write for "no reading"


@dataclass(frozen=True)
class Decimals:
    """How to read 1,234 and 1.234 when a column does not itself show which mark is decimal."""

    shown: str = ""  # by the other columns
    likely: str = ""  # by the delimiter or the user's locale
    chosen: bool = False  # `shown` was set by the user, and overrules the column


@dataclass(frozen=True, eq=False)
class Amounts:
    values: Floats
    unit: str
    odd: Texts | None = None
    noise: Floats | None = None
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


def read_amounts(cells: Sequence[str], unit: str, decimals: Decimals) -> Amounts:
    if plain := plain_amounts(cells, unit, decimals):
        return plain
    place = {cell: index for index, cell in enumerate(dict.fromkeys(cells))}
    of_row = np.array([place[cell] for cell in cells], np.int64)
    signs, bare, written, has_remark = zip(*map(_parts, place), strict=True)
    count = np.bincount(of_row)
    if sum(map(bool, written)) > 5:  # among so many numbers, 12- is no charge or label
        owed = [re.fullmatch(r" *([0-9]+)- *", cell) for cell in bare]
        written = tuple(
            numbers.parse_number(f"-{o[1]}") if o else w for o, w in zip(owed, written, strict=True)
        )
    decimal, notes = _decimal(written, decimals)
    values = np.array([w.value(decimal) if w else np.nan for w in written])
    noise = np.array([w.noise.value(decimal) if w and w.noise else np.nan for w in written])
    is_relative = [bool(w and w.noise and w.noise.unit == "%" != w.unit) for w in written]
    noise = np.where(is_relative, np.abs(values) * noise / 100, noise)
    unit = _to_one_unit(written, count, unit, values, noise, notes)
    values[np.isinf(values)] = np.nan
    is_sentinel = np.isin(values, SENTINELS)
    if (values[~is_sentinel] > -200).any() and not (values[~is_sentinel] <= -200).any():
        values[is_sentinel] = np.nan
    texts = list(map(_bound_text, place, signs, written, values.tolist()))
    values[np.array(signs) != ""] = np.nan
    odd = _odd_texts(texts, np.isnan(values) | np.array(has_remark))
    return Amounts(
        values[of_row],
        unit,
        None if odd is None else odd[of_row],
        None if np.isnan(noise).all() else noise[of_row],
        decimal,
        tuple(notes),
    )


def _parts(cell: str) -> tuple[str, str, WrittenNumber | None, bool]:
    """The sign of a bound, the rest as text and as a number, and whether a remark was taken off."""
    sign, bare = numbers.split_bound(cell)
    written = numbers.parse_number(bare)
    may_hold_remark = written is None or written.unit  # “87 crude” passes for a unit
    if may_hold_remark and (remarked := remarks.split_remark(cell)):
        sign, bare = numbers.split_bound(remarked.number)
        return sign, bare, numbers.parse_number(bare), True
    return sign, bare, written, False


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


def _decimal(written: Sequence[WrittenNumber | None], decimals: Decimals) -> tuple[str, list[str]]:
    own = numbers.decimal_mark([*written, *(w.noise for w in written if w)])
    if decimals.chosen:
        return decimals.shown, []
    doubtful = next((w for w in written if w and w.is_ambiguous), None)
    if own or doubtful is None:
        return own or ".", []
    mark = "," if "," in doubtful.digits else "."
    if decimals.shown == mark or (mark == "." and "," not in decimals.shown + decimals.likely):
        return mark, []
    decimal = decimals.shown or ("." if mark == "." else decimals.likely or ".")
    meaning = "a decimal mark" if decimal == mark else "a thousands separator"
    return decimal, [f"{doubtful.digits} is ambiguous, and “{mark}” was read as {meaning}"]


def _to_one_unit(
    written: Sequence[WrittenNumber | None],
    count: Ints,
    stated: str,
    values: Floats,
    noise: Floats,
    notes: list[str],
) -> str:
    """Converts in place. A cell whose unit does not fit, or cannot be known, becomes NaN."""
    own = np.array([cell.unit if cell else "" for cell in written], object)
    votes: Counter[str] = Counter()
    for cell, times in zip(written, count, strict=True):
        if cell and (not cell.unit or cell.is_unit_spaced or units.is_common_unit(cell.unit)):
            votes[cell.unit] += times
    bare = votes.pop("", 0)
    unit = stated or (votes.most_common(1)[0][0] if votes.total() > bare / 2 else "")
    if not unit and set(votes) == {"%"}:  # a few cells of a workbook have that format
        if np.nanmax(values[own == ""], initial=0) > 1:
            unit = "%"
        else:
            values[own == "%"] /= 100
            noise[own == "%"] /= 100
            notes.append("cells in % were converted to fractions, as the others are")
            return ""
    converted = []
    for other in sorted(set(own) - {""}):
        rows = own == other
        fitting = units.convert(values[rows], other, unit) if unit else None
        values[rows] = np.nan if fitting is None else fitting
        if fitting is not None and not units.same_unit(other, unit):
            noise[rows] = units.convert(noise[rows], other, unit, is_difference=True)
            converted.append(other)
    if converted:
        notes.append(f"cells in {', '.join(converted)} were converted to {unit}")
    if not stated and (converted or (unit == "%" and np.nanmax(values[own == ""], initial=0) <= 1)):
        values[(own == "") & (values != 0)] = np.nan  # 0.5 among percentages could mean 50%
    elif not stated and unit == "%" and bare:
        notes.append("numbers without a % sign were read as percentages too")
    return unit
