"""Find where the table starts: titles above it, its names, and any row of units."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from engine.base import InputError
from engine.project.cells import dates, labels, numbers, units
from engine.project.edits.settle import free_name
from engine.storage.reading.grid import Row

MOST_JUDGED = 120  # columns looked at; the first and last of a wide table


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    units: tuple[str, ...]
    is_named: tuple[bool, ...]
    line: int  # of the names, from 1; 0 if there are none
    start: int  # rows before the first data row
    numeric: tuple[int, ...]  # some columns that hold numbers
    usual_width: int  # of a row of data
    notes: tuple[str, ...]


@lru_cache(maxsize=4096)
def sort_of(cell: str) -> str:
    """ "" for a blank, "value" for a number or a date, "gap" for a stand-in, else "word"."""
    text = cell.strip()
    if not text:
        return ""
    written = numbers.take_apart(text)
    if written and (
        not written.unit or written.is_unit_spaced or units.is_common_unit(written.unit)
    ):
        return "value"
    if text.casefold() in numbers.MISSING_NUMBERS or numbers.CENSORED.match(text):
        return "gap"
    return "value" if dates.is_date(text) else "word"


class _Body:
    """What the rows of data look like, learned from the later part of the file's start."""

    def __init__(self, head: list[Row]) -> None:
        self.head = head
        filled = [row for row in head if any(map(str.strip, row))]
        later = filled[len(filled) // 3 :][-60:] if len(filled) > 2 else filled[-1:]
        self.width = Counter(map(len, later)).most_common(1)[0][0]
        judged = [c for c in range(self.width) if min(c, self.width - c) < MOST_JUDGED // 2]
        sorts = {c: Counter(sort_of(row[c]) for row in later if c < len(row)) for c in judged}
        self.used = [c for c in judged if sorts[c].total() - sorts[c][""] >= len(later) / 3]
        spare = len(later) == 2  # one of just two rows may hold the units
        self.numeric = [
            c for c in self.used if sorts[c]["value"] > max(sorts[c]["word"] - spare, 0)
        ]

    def sorts(self, place: int, columns: list[int]) -> Counter[str]:
        row = self.head[place]
        return Counter(sort_of(row[c]) if c < len(row) else "" for c in columns)

    def covers(self, place: int) -> bool:
        filled = len(self.used) - self.sorts(place, self.used)[""]
        return filled >= max(0.55 * len(self.used), min(2, len(self.used)), 1)

    def is_data(self, place: int) -> bool:
        sorts = self.sorts(place, self.numeric)
        is_comment = self.head[place][:1] and re.match(
            r"#(?![A-Z/0]+[!?A]$|\d)", self.head[place][0]
        )
        return sorts["value"] > sorts["word"] and not is_comment and not self.is_setting(place)

    def is_words(self, place: int) -> bool:
        sorts = self.sorts(place, self.numeric)
        return sorts["word"] >= max(sorts["value"], 1)

    def run_after(self, place: int) -> int:
        """Data rows that follow, past up to two more rows of heading."""
        rest = [p for p in range(place + 1, len(self.head)) if any(map(str.strip, self.head[p]))]
        lead = next((n for n, p in enumerate(rest[:3]) if self.is_data(p)), 3)
        run = rest[lead : lead + 30] if lead < 3 else []
        return next((n for n, p in enumerate(run) if self.is_words(p)), len(run))

    def is_setting(self, place: int) -> bool:
        first = self.head[place][0].strip() if self.head[place] else ""
        values = self.sorts(place, self.numeric)["value"]
        if self.numeric == self.used == [0, 1] and values == 1 and sort_of(first) == "word":
            beside = [row for row in self.head[max(place - 1, 0) : place + 2] if row]
            return sum(sort_of(row[0]) == "word" for row in beside) > 1  # a list of settings
        return first.endswith((":", "=")) and values < len(self.numeric)


def find_header(head: list[Row], line: int | None) -> Header:
    """`line`, from 1, overrides the search; 0 means that the file has no header."""
    if not any(any(map(str.strip, row)) for row in head):
        raise InputError("The table is empty.")
    if line is not None and line > len(head):
        raise InputError(f"The header cannot be in line {line}: the table is not that long.")
    body, notes = _Body(head), []
    place = _names_row(body) if line is None else line - 1 if line else None
    if place is None:
        rows = range(len(head))
        start = (
            next((p for p in rows if body.is_data(p) and body.covers(p)), 0) if line is None else 0
        )
        cells, unit_cells, top = [""] * body.width, list[str](), start
        notes.append("There is no header, so the columns are numbered.")
    else:
        cells, top = _with_heading(head, place, body) if line is None else (head[place], place)
        start = next((p for p in range(place + 1, len(head)) if any(head[p])), len(head))
        has_units = start < len(head) and _is_units(body, start)
        unit_cells, start = (head[start], start + 1) if has_units else ([], place + 1)
        if has_units:
            notes.append(f"Line {start} holds the units.")
        if (
            len(cells) == body.width - 1
            and body.width - 1 in body.used
            and _numbers_rows(head[start:])
        ):
            cells = ["Row", *cells]
    if skipped := sum(any(map(str.strip, row)) for row in head[:top]):
        notes.insert(0, f"Skipped {skipped} line{'s' * (skipped > 1)} above the table.")
    width = max(len(cells), body.width, *map(len, head[start:]))
    names, found_units = _named([*cells, *[""] * width][:width], unit_cells, notes)
    is_named = tuple(c < len(cells) and bool(cells[c].strip()) for c in range(width))
    line = 0 if place is None else place + 1
    return Header(
        names, found_units, is_named, line, start, tuple(body.numeric), body.width, tuple(notes)
    )


def _names_row(body: _Body) -> int | None:
    head = body.head
    covering = [place for place in range(min(len(head), 120)) if body.covers(place)]
    if not body.numeric:
        return next(iter(covering), None)
    first_data = next((p for p in covering if body.is_data(p)), None)
    found = [
        p for p in covering if body.is_words(p) and body.run_after(p) and not body.is_setting(p)
    ]
    for place in found:  # a later block wins if a gap parts it from a shorter one above
        is_parted = place == 0 or not body.covers(place - 1)
        is_distinct = len(set(head[place])) > 0.7 * len(body.used) and head[place] != head[found[0]]
        if (
            place > found[0]
            and is_parted
            and is_distinct
            and body.run_after(place) > body.run_after(found[0])
        ):
            found = found[found.index(place) :]
            first_data = next((p for p in covering if p > place and body.is_data(p)), None)
            break
    above = sum(body.is_data(p) for p in covering if found and p < found[0])
    if found and (
        above < 3 or (above < body.run_after(found[0]) and not body.covers(found[0] - 1))
    ):
        place = found[0]
        for below in (p for p in covering if p > found[0]):  # the row nearest the data names it
            if below not in found or _is_units(body, below) or not _is_distinct(body, below):
                break
            place = below
        is_lone_units = _is_units(body, place) and place and body.is_words(place - 1)
        return place - 1 if is_lone_units and body.covers(place - 1) else place
    return first_data if first_data is not None and _numbers_are_names(body, first_data) else None


def _is_distinct(body: _Body, place: int) -> bool:
    """A heading names its columns; a failed run repeats one word across them."""
    cells = [body.head[place][c] for c in body.numeric if c < len(body.head[place])]
    sorts = body.sorts(place, body.numeric)
    return not (sorts["value"] or sorts["gap"]) and len(set(cells)) > (len(cells) > 1)


def _numbers_are_names(body: _Body, place: int) -> bool:
    """Wavelengths or time points head their columns in order, as no row of data does."""

    def is_ordered(row: Row) -> bool:
        cells = [numbers.take_apart(row[c]) for c in body.numeric if c < len(row)]
        values = [cell.value(".") for cell in cells if cell]
        steps = [b - a for a, b in pairwise(values)]
        return len(steps) > 1 and (min(steps) > 0 or max(steps) < 0)

    def is_round(row: Row) -> bool:
        return all(row[c].strip().isdecimal() for c in body.numeric if c < len(row))

    row, below = body.head[place], [row for row in body.head[place + 1 : place + 9] if any(row)]
    if body.sorts(place, body.numeric)["word"]:
        return True
    has_many = len(body.numeric) > 5 and not any(map(is_ordered, below))
    counts_up = [cell.strip() for cell in row[-3:]] == [str(len(row) - n) for n in (3, 2, 1)]
    stands_out = is_round(row) and not any(map(is_round, below)) and len(body.numeric) > 3
    return is_ordered(row) and (has_many or counts_up or stands_out)


def _is_units(body: _Body, place: int) -> bool:
    row = body.head[place]
    cells = [row[c].strip() for c in body.numeric if c < len(row) and row[c].strip()]
    known = [c for c in cells if units.is_common_unit(c) or c[0] + c[-1] in ("()", "[]")]
    if not any(sort_of(cell) == "word" for cell in known):  # dashes alone say "no unit"
        return bool(cells) and {cell.strip() for cell in row} <= {"", "-", "[-]", "(-)"}
    return len(known) >= len(cells) / 2 and all(sort_of(c) != "value" or c == "1" for c in cells)


def _with_heading(head: list[Row], place: int, body: _Body) -> tuple[Row, int]:
    """Merged cells in the row above supply blank names, and tell repeated ones apart."""
    cells = list(head[place])
    if cells and re.match(r"#+ ?\S", cells[0]) and not re.match(r"# ?of\b", cells[0]):
        cells[0] = cells[0].lstrip("# ")
    above = head[place - 1] if place else []
    if (
        sum(map(bool, map(str.strip, above))) < 2
        or len(above) < len(cells)
        or body.is_data(place - 1)
    ):
        return cells, place
    count, over, merged = Counter(cells), "", []
    for own, upper in zip(cells, above, strict=False):
        over = upper.strip() or over
        merged.append(upper if not own.strip() else f"{over} {own}" if count[own] > 1 else own)
    return merged, place - (merged != cells)


def _numbers_rows(rows: list[Row]) -> bool:
    """R leaves the name of its first column, the row names, out of the header."""
    firsts = [row[0].strip() for row in rows if row]
    is_names = all(sort_of(cell) == "word" for cell in firsts) and len(set(firsts)) == len(firsts)
    return is_names or firsts == [str(n + 1) for n in range(len(firsts))]


def _named(
    cells: Row, unit_cells: Row, notes: list[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    split = [units.split_header(labels.tidy(cell)) for cell in cells]
    count, titles = Counter(name for name, _ in split), Counter(split)
    names, found, taken, renamed = [], [], set[str](), []
    for place, (name, unit) in enumerate(split):
        if place < len(unit_cells) and unit_cells[place].strip():
            unit = units.bare_unit(unit_cells[place]) or unit
        elif unit and count[name] > 1 and titles[name, unit] == 1:  # Dose (mg) beside Dose (µL)
            name = f"{name} {unit}"
        free = free_name(name or f"Column {place + 1}", taken)
        renamed += [free] if name and free != name else []
        taken.add(free)
        names.append(free)
        found.append(unit)
    if renamed:
        notes.append(f"Repeated names were numbered: {', '.join(renamed[:4])}.")
    return tuple(names), tuple(found)
