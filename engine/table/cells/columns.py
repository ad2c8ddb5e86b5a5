"""Decide what kind of column some cells are, and read them as that kind."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.base import Bools, Floats, Ints, Texts, phrases
from engine.table.cells import (
    amounts,
    dates,
    durations,
    labels,
    numbers,
    remarks,
    states,
    units,
    words,
)
from engine.table.cells.amounts import Amounts, Decimals
from engine.table.cells.minus_one import minus_one_notes
from engine.table.table import Column, Kind
from engine.table.worded import words_in

_CODE = re.compile(r'(?:^|\n) *(?:="|\')?(?:0[0-9]+|[0-9]{17,})"? *(?=\n|$)')
_NOT_A_CODE = re.compile(r"[0-9][.,][0-9]|-[0-9]")
_DAY_COUNTS = re.compile(r"(?:\b|_)(?:date|datum|fecha)(?:\b|_)", re.I)
DITTOS = frozenset({'"', "''", "”", "“", "„", "〃", "″", '-"-', "ditto", "Ditto", "dito", "dto."})
SERIAL_1970 = 25_569  # the spreadsheet's number for 1 January 1970
SAMPLE = 60  # cells that suffice to rule a kind out


@dataclass(frozen=True)
class Hints:
    """What is known from outside a column about how its cells are written."""

    decimals: Decimals = field(default_factory=Decimals)
    day_first: bool | None = None


@dataclass(frozen=True, eq=False)
class ParsedColumn:
    """A column as it was read, and what was decided in reading it."""

    column: Column
    noise: Floats | None = None  # from cells like 12.3 ± 0.4
    decimal: str = "."
    notes: tuple[str, ...] = ()


def parse_column(
    name: str, unit: str, cells: Sequence[str], hints: Hints, kind: Kind | None = None
) -> ParsedColumn:
    """With no `kind`, the cells decide."""
    if not DITTOS.isdisjoint(cells) and (whole := _without_dittos(cells)) != list(cells):
        parsed = parse_column(name, unit, whole, hints, kind)
        return replace(parsed, notes=(f"{name}: ditto marks repeat the cell above.", *parsed.notes))
    if kind is None:
        return (
            _as_durations(name, unit, cells)
            or _guess_numbers(name, unit, cells, hints)
            or _guess_dates(name, cells, hints)
            or _guess_labels(name, unit, cells, hints)
        )
    if kind == "number":
        times = _as_durations(name, unit, cells)
        return times or _numeric(name, kind, amounts.read_amounts(cells, unit, hints.decimals))
    if kind == "date":
        return _numeric(name, kind, _read_dates(cells, hints))
    texts = labels.read_labels(cells)
    if kind == "text":
        return _text(name, unit, texts)
    # Cells bound for an existing column keep their codes: its levels say whether case matters.
    return _category(name, unit, texts, labels.unify(texts, filter(labels.is_code, set(texts))))


def _as_durations(name: str, unit: str, cells: Sequence[str]) -> ParsedColumn | None:
    """None unless most cells are times such as 1:30:00."""
    if not (found := durations.as_minutes(name, unit, cells)):
        return None
    minutes, note = found
    times = amounts.read_amounts(minutes, unit if units.is_time(unit) else "", Decimals("."))
    return replace(_numeric(name, "number", times), notes=(note,))


def _guess_numbers(name: str, unit: str, cells: Sequence[str], hints: Hints) -> ParsedColumn | None:
    """None unless most cells are numbers. A spreadsheet's counts of days become dates."""
    if _holds_codes(cells):
        return None
    found = amounts.plain_amounts(cells, unit, hints.decimals)
    if found is None:
        if not _may_be_numbers(cells):
            return None
        found = amounts.read_amounts(cells, unit, hints.decimals)
    if _holds_day_counts(name, found):
        notes = ("read as dates, from a spreadsheet's count of days",)
        return _numeric(
            name, "date", replace(found, values=found.values - SERIAL_1970, notes=notes)
        )
    return _numeric(name, "number", found) if _mostly_read(found) else None


def _guess_dates(name: str, cells: Sequence[str], hints: Hints) -> ParsedColumn | None:
    """None unless most cells are dates."""
    if not any(map(dates.is_date, _sample(cells))):
        return None
    found = _read_dates(cells, hints)
    return _numeric(name, "date", found) if _mostly_read(found) else None


def _read_dates(cells: Sequence[str], hints: Hints) -> Amounts:
    return amounts.dates_as_amounts(cells, *dates.read_dates(cells, hints.day_first))


def _guess_labels(name: str, unit: str, cells: Sequence[str], hints: Hints) -> ParsedColumn:
    """A category if its labels repeat, and otherwise text."""
    texts = labels.read_labels(cells)
    if length := _labelled_group_length(texts):
        texts = [texts[row - row % length] for row in range(len(texts))]
        parsed = parse_column(name, unit, texts, hints, "category")
        return replace(parsed, notes=(f"{name}: each label was filled into the blanks below it.",))
    unified = labels.unify(texts)
    levels, filled = len(set(unified) - {""}), len(unified) - unified.count("")
    if are_names(levels, filled):
        return _text(name, unit, texts)
    return _category(name, unit, texts, unified)


def _text(name: str, unit: str, texts: list[str]) -> ParsedColumn:
    return ParsedColumn(Column(name, "text", np.array(texts, object), unit))


def _category(name: str, unit: str, texts: list[str], unified: list[str]) -> ParsedColumn:
    """The `unified` labels, with a note on the `texts` that were spelled otherwise."""
    merged = {f"“{old}” as “{new}”" for old, new in zip(texts, unified, strict=True) if old != new}
    notes = (f"{name}: read {phrases.listing(sorted(merged), 3)}.",) if merged else ()
    return ParsedColumn(Column(name, "category", np.array(unified, object), unit), notes=notes)


def is_plain(name: str, cells: Sequence[str], hints: Hints, decimal: str) -> bool:
    """Whether these are ordinary numbers and blanks, which any parser reads as we would."""
    if decimal == ",":
        if any("." in cell for cell in cells):
            return False
        cells, hints = [cell.replace(",", ".") for cell in cells], Hints()
    filled = [cell for cell in cells if cell.casefold() not in numbers.MISSING_NUMBERS]
    is_special = _holds_codes(filled) or _DAY_COUNTS.search(name)
    return not is_special and amounts.plain_amounts(filled, "", hints.decimals) is not None


def odd_notes(columns: Iterable[Column], row_numbers: Ints) -> list[str]:
    """Notes on the cells that are not plain numbers, apart from results still to come."""
    columns = list(columns)
    notes = minus_one_notes(columns, row_numbers)
    for column in (column for column in columns if column.odd is not None):
        state = column.states.state
        is_unread = np.zeros(len(state), bool)
        if column.kind == "date":
            is_unread = np.isin(state, states.WITHOUT_READING)
        for word in words_in(column):
            is_unread[word.rows] = word.meaning is None
        for rows, what in (
            (column.has_remark, "read without the remark"),
            (column.states.is_bound, "bounds"),
            ((state == states.State.FAILED) & ~is_unread, "failed"),
            ((state == states.State.LOST) & ~is_unread, "no reading"),
            (is_unread, f"not a {column.kind}"),
        ):
            if rows.any():
                notes.append(f"{column.name}: {what}: {_some_cells(column, rows, row_numbers)}.")
    return notes


def _some_cells(column: Column, is_named: Bools, row_numbers: Ints) -> str:
    rows = np.flatnonzero(is_named).tolist()
    shown = ", ".join(
        f"“{phrases.shorten(column.written(row), 20)}” in row {row_numbers[row]}"
        for row in rows[:3]
    )
    return f"{shown} and {len(rows) - 3} more" if len(rows) > 3 else shown


def _without_dittos(cells: Sequence[str]) -> list[str]:
    whole = list(cells)
    for row in range(1, len(whole)):
        if whole[row] in DITTOS and whole[row - 1].strip():
            whole[row] = whole[row - 1]
    return whole


def _labelled_group_length(texts: Sequence[str]) -> int:
    """Rows per group, if the groups are equal and labelled only in their first row; else 0."""
    filled = [row for row, text in enumerate(texts) if text]
    run = len(texts) // max(len(filled), 1)
    return run if len(filled) > 1 and run > 1 and filled == list(range(0, len(texts), run)) else 0


def are_names(levels: int, filled: int) -> bool:
    """Labels that hardly repeat cannot teach a model anything."""
    return levels == filled > 2 or levels > max(0.7 * filled, 8)


def _sample(cells: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(cells))
    return distinct[:: len(distinct) // SAMPLE + 1]


def _may_be_numbers(cells: Sequence[str]) -> bool:
    some = [cell.strip() for cell in _sample(cells)]
    is_void = all(cell.casefold() in numbers.MISSING_LABELS for cell in some)
    return is_void or any(
        numbers.parse_number(cell) or states.stands_for_number(cell) or remarks.split_remark(cell)
        for cell in some
    )


def _holds_codes(cells: Sequence[str]) -> bool:
    """0012 is a name, not an amount."""
    joined = "\n".join(cells)
    if re.search(r"(?:^|\n)1?[0-9] ?am(?=\n|$)", joined):  # hours of the day, not attometres
        return True
    return not _NOT_A_CODE.search(joined) and bool(_CODE.search(joined))


def _holds_day_counts(name: str, found: Amounts) -> bool:
    if found.unit or not _DAY_COUNTS.search(name):
        return False
    return bool(np.fmin.reduce(found.values) > 30_000 and np.fmax.reduce(found.values) < 60_000)


def _mostly_read(found: Amounts) -> bool:
    """A few odd cells do not spoil a column; a level such as “control” among doses does."""
    if found.odd is None:
        return True
    is_read = ~np.isnan(found.values)
    read, unread = found.values[is_read], found.odd[~is_read]
    if _remarks_name_levels(read, [text for text in found.odd[is_read] if text]):
        return False
    stand_ins = _stand_ins(unread, len(read))
    odd = [text for text in unread if text and text not in stand_ins]
    if not (odd or len(read)):
        return not _are_two_classes(stand_ins)
    if _are_few(len(odd), len(read)):
        return len(read) > len(odd)
    distinct, kinds = len(np.unique(read)), len(set(odd))
    if len(read) >= len(odd):
        return distinct > kinds + 5
    # Mostly one word, whatever it is: the rest are measurements if they hardly repeat.
    return kinds <= 2 and distinct > max(0.6 * len(read), kinds + 3)


def _stand_ins(unread: Texts, numbers_read: int) -> set[str]:
    """Of the cells that hold no number, those that say why, and so are no levels."""
    texts = set(unread) - {""}
    found = set(filter(states.stands_for_number, texts))
    if numbers_read > np.count_nonzero(unread):  # among so many numbers, “gelled” is no level
        found |= set(filter(words.known_meaning, texts))
    return found


def _are_two_classes(texts: set[str]) -> bool:
    """As “<50” and “>50” are, in a column that has no numbers."""
    return {states.State.BELOW, states.State.ABOVE} <= {states.read_state(t)[0] for t in texts}


def _are_few(odd: int, among: int) -> bool:
    return odd <= max(0.1 * among, 2)


def _remarks_name_levels(values: Floats, remarked: list[str]) -> bool:
    """Levels such as “5 (Pd)”, “5 (Ni)” and “3*” recur, or go with few numbers, or are counted.

    A sign of roughness before a number, as in “~5”, never names a level.
    """
    parts = [one for one in map(remarks.split_remark, remarked) if one and one.after]
    is_minority = 2 * len(parts) < len(values)
    are_incidental = _are_few(len(parts), len(values)) or len(set(parts)) > 0.6 * len(parts)
    if not parts or (is_minority and are_incidental):
        return False
    distinct, asides = np.unique(values), {one.after for one in parts}
    is_counted = distinct[0] in (0, 1) and bool((np.diff(distinct) == 1).all())
    has_own_name = len(asides) > 0.7 * len(distinct)
    return is_counted or has_own_name or len(distinct) <= len(asides) + 5


def _numeric(name: str, kind: Kind, found: Amounts) -> ParsedColumn:
    notes = [f"{name}: {note}." for note in found.notes]
    column = Column(name, kind, found.values, found.unit, odd=found.odd)
    return ParsedColumn(column, found.noise, found.decimal, tuple(notes))
