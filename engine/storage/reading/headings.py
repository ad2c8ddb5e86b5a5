"""Whether a line names the columns of the lines below it, and which lines help it to."""

import re
from collections.abc import Callable
from enum import IntEnum
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from engine.storage.reading.grid import Row
from engine.storage.reading.shapes import (
    LineShape,
    Page,
    cell_type,
    is_ordered,
    numbers_in,
    usual_shape,
)
from engine.table.cells import units, words

MOST_LINES = 4  # of names, units and types together
SAMPLE = 12  # rows that show what a table holds
_TYPE = re.compile(
    r"\W*(?:(?:u|big|small)?int(?:eger)?|float|double|dbl|real|decimal|num(?:eric(?:al)?|ber)?"
    r"|str(?:ing)?|text|(?:var)?cha?r(?:acter)?|object|fct|categor(?:y|ic|ical)|nominal|ordinal"
    r"|continuous|discrete|date(?:time)?|bool(?:ean)?|logical|factor|response|feature|target"
    r"|input|output|meta|class|[fiu](?:32|64)|(?<=%)[\d.]*[dfgs])[\W\d]*",
    re.I,
)
_QUALIFIER = re.compile(r"^[-A-Z]$|(?<![-^])\b1\b")  # no unit: “Control (-)” or “NaCl (1 M)”


class HeadingStrength(IntEnum):
    """How surely a line is a heading."""

    WEAK = 0  # a row of data may look so: enough only where no table is under way
    FAIR = 1  # enough after a gap
    STRONG = 2


class HeadingLines(NamedTuple):
    lines: tuple[int, ...]  # of the names, then of any more names, units, types or conditions
    usual: LineShape  # of the rows below
    strength: HeadingStrength = HeadingStrength.WEAK


def heading_at(page: Page, line: int) -> HeadingLines | None:
    """None if the line does not look like the names of what is below it."""
    if page.is_setting(line):
        return None
    if not (rows := _rows_below(page, line)):
        return heading_from(page, line) if _heads_table_of_words(page, line) else None
    own, usual = page.shape(line), usual_shape([page.shape(row) for row in rows])
    is_whole = own.covers(usual) or len(own.filled) == len(usual.filled) - 1 > 1  # but row names
    if not is_whole or _is_among_settings(page, line, usual) or _holds_levels(page, line, usual):
        return None
    if any(_names_better(page, other, line, rows, usual) for other in range(line + 1, rows[0])):
        return None
    strength = _strength(page, line, rows, usual)
    return None if strength is None else heading_from(page, line)._replace(strength=strength)


def heading_from(page: Page, line: int) -> HeadingLines:
    """The heading that starts in this line, whatever the line looks like."""
    below, rows = page.filled_after(line, MOST_LINES), _rows_below(page, line)
    usual = usual_shape([page.shape(row) for row in rows or below or [line]])
    if not rows:
        has_only_units = len(below) == 1 and is_units(page.cells(below[0]))
        return HeadingLines((line, *below) if has_only_units else (line,), usual)
    below = [other for other in below if is_units(page.cells(other)) or not page.is_remark(other)]
    more = list(takewhile(lambda other: _describes_columns(page, other, rows, usual), below))
    named = page.shape(line).words & usual.values
    is_repeated = 0 < 2 * len(_names(page, line, usual)) <= len(named)
    if is_repeated and not more and _is_axis(page, rows[0], rows[1:]):
        more = rows[:1]  # “Absorbance” over each wavelength
    return HeadingLines((line, *more), usual)


def is_units(cells: Row, numeric: frozenset[int] | None = None) -> bool:
    """Whether it is a line of units. Only the `numeric` columns count, if they are known."""
    judged = [cell for c, cell in enumerate(cells) if cell and (numeric is None or c in numeric)]
    symbols = list(filter(_is_unit_or_bracketed, judged))
    if not any(cell_type(cell) == "word" or "/" in cell for cell in symbols):
        return bool(judged) and set(cells) <= {"", "-", "[-]", "(-)"}  # dashes say "no unit"
    others = [c for c in judged if c not in symbols and not units.SPELLED_OUT.fullmatch(c)]
    return len(others) <= len(judged) / 2 and "value" not in map(cell_type, others)


def _is_unit_or_bracketed(cell: str) -> bool:
    return units.is_common_unit(cell) or cell[0] + cell[-1] in ("()", "[]")


def is_types(cells: Row) -> bool:
    """Whether it is a line such as “float, int, string”."""
    filled = [cell for cell in cells if cell]
    return sum(bool(_TYPE.fullmatch(cell)) for cell in filled) > max(0.6 * len(filled), 1)


def _rows_below(page: Page, line: int) -> list[int]:
    """The first rows of numbers below a line, while they are alike. Empty if none is near."""

    def is_wordy(other: int) -> bool:
        return not page.shape(other).values or page.is_remark(other) or is_units(page.cells(other))

    below = page.filled_after(line, MOST_LINES + SAMPLE)
    rows = list(dropwhile(is_wordy, below))
    if sum(not page.is_remark(other) for other in below if other not in rows) >= MOST_LINES:
        return []
    return list(takewhile(lambda row: page.shape(row).is_like(page.shape(rows[0])), rows))


def _describes_columns(page: Page, line: int, rows: list[int], usual: LineShape) -> bool:
    """Whether a line under the names is about the columns, and is not the first row."""
    shape, cells, first = page.shape(line), page.cells(line), min(usual.filled)
    if is_units(cells, usual.values) or is_types(cells):
        return True
    judged, label = shape.filled & usual.values, page.cell(line, first)
    if not judged or shape.filled == {first} or _is_a_run(page, line, rows, usual):
        return False
    if judged <= shape.words:
        return not _holds_levels(page, line, usual)
    # It holds numbers, so its label and its cells must both be unlike those of the rows.
    later = [row for row in rows if row > line][-SAMPLE // 2 :]
    if first in judged - shape.words or (label and not page.is_stranger(line, later)):
        return False
    unit = units.split_header(label)[1]
    if page.is_setting(line) or (units.is_common_unit(unit) and not _QUALIFIER.search(unit)):
        return True  # “Gain:” or “Wavelength (nm)”
    own_units = page.with_units(line) - page.with_units(rows[-1])  # “450 nm” over absorbances
    return judged <= shape.words | own_units


def _is_a_run(page: Page, line: int, rows: list[int], usual: LineShape) -> bool:
    """It shares a label's pattern or a level with the rows, or says why it has no numbers."""
    cells, worded = page.cells(line), page.shape(line).words
    others = [row for row in rows if row != line]
    has_level = any(page.cell(row, c) == cells[c] for c in worded & usual.words for row in others)
    meanings = [words.known_meaning(cells[c]) for c in worded & usual.values]
    return page.is_labelled_like(line, rows) or has_level or (bool(meanings) and all(meanings))


def _holds_levels(page: Page, line: int, usual: LineShape) -> bool:
    """“Solvent, THF, DMF, THF, DMF”, in a table that has a sample in each column."""
    shape, first = page.shape(line), min(usual.filled)
    is_below = line > 0 and page.shape(line - 1).filled | {first} == shape.filled
    is_labelled, count = first in shape.words - usual.values, len(shape.words & usual.values)
    is_repeated = count > 3 and 1 < len(_names(page, line, usual)) <= 0.7 * count
    return is_below and is_labelled and is_repeated


def _is_among_settings(page: Page, line: int, usual: LineShape) -> bool:
    """“Operator, Ann” ends a list of settings, and does not name the pairs of numbers below."""
    above, own = page.shape(max(line - 1, 0)), page.shape(line)
    is_listed = line > 0 and len(above.filled) == 2 and above.is_pair and own.is_pair
    is_apart = len(page.shape(line + 1).filled) < 2 and not page.is_rule(line + 1)
    return is_listed and is_apart and not usual.is_pair


def _strength(page: Page, line: int, rows: list[int], usual: LineShape) -> HeadingStrength | None:
    own, names = page.shape(line), _names(page, line, usual)
    if _is_named(page, line, usual):
        alone = HeadingStrength.FAIR if own.filled == own.words else HeadingStrength.WEAK
        return HeadingStrength.STRONG if len(names) > 1 else alone
    if _is_axis(page, line, rows):
        return HeadingStrength.FAIR if len(own.values) > 5 else HeadingStrength.WEAK
    if names or own.filled - own.values >= usual.values:
        return HeadingStrength.FAIR if len(names) > 2 * len(own.values) else HeadingStrength.WEAK
    return None


def _names(page: Page, line: int, usual: LineShape) -> set[str]:
    """The different words that a line has over the columns of numbers."""
    return {page.cells(line)[c] for c in page.shape(line).words & usual.values}


def _is_named(page: Page, line: int, usual: LineShape) -> bool:
    """A heading names its columns of numbers; a failed run repeats one word across them."""
    shape = page.shape(line)
    is_varied = len(_names(page, line, usual)) >= min(len(usual.values), 2)
    return is_varied and len(shape.words & usual.values) > 0.7 * len(shape.filled & usual.values)


def _names_better(page: Page, line: int, above: int, rows: list[int], usual: LineShape) -> bool:
    """Whether `line` beats one `above` it as the names: it does unless it tells fewer apart."""
    cells = page.cells(line)
    if not (page.shape(line).covers(usual) and _is_named(page, line, usual)):
        return False
    if is_units(cells, usual.values) or is_types(cells) or _is_a_run(page, line, rows, usual):
        return False
    is_parted = not all(page.shape(other).filled for other in range(above, line))
    return is_parted or len(_names(page, line, usual)) >= len(_names(page, above, usual))


def _heads_table_of_words(page: Page, line: int) -> bool:
    """Whether it heads a table that has no numbers, at least in its first rows."""
    own, below = page.shape(line), page.filled_after(line, MOST_LINES + SAMPLE)
    if not below or len(own.words) < 2 or page.is_remark(line) or len(page.rows[below[0]]) < 2:
        return False
    usual = usual_shape([page.shape(other) for other in below[:MOST_LINES]])
    is_new = all(page.cell(line, c) != page.cell(other, c) for other in below for c in own.words)
    return is_new and own.filled >= usual.filled


def _is_even(values: list[float]) -> bool:
    return len({f"{b - a:.3g}" for a, b in pairwise(values)}) == 1


# Ways in which an axis is regular, each with the count of numbers that rules out chance.
_REGULARITIES: tuple[tuple[Callable[[list[float]], bool], int], ...] = (
    (lambda values: is_ordered(values) and values[0] < values[1], 6),
    (lambda values: is_ordered(values) and values[0] > values[1], 6),
    (_is_even, 5),
    (lambda values: all(value.is_integer() for value in values), 4),
    (lambda values: values[:3] in ([0, 1, 2], [1, 2, 3]), 3),
)


def _is_axis(page: Page, line: int, rows: list[int]) -> bool:
    """Wavelengths or time points head their columns in order, more regularly than the rows run."""
    columns = _axis_columns(page, line)
    own, *others = (numbers_in(page.cell(row, c) for c in columns) for row in (line, *rows))
    if not (others and is_ordered(own)):
        return False
    has_corner = bool(page.shape(line).words) and not page.is_labelled_like(line, rows)
    if has_corner and len(own) > 5 and _is_even(own):
        return own not in others
    most_alike = len(others) / 3 if has_corner else 1
    return any(
        holds(own) and (has_corner or len(own) >= least) and sum(map(holds, others)) < most_alike
        for holds, least in _REGULARITIES
    )


def _axis_columns(page: Page, line: int) -> list[int]:
    """The line's columns of values, but for a corner cell that is out of order."""
    columns = sorted(page.shape(line).values)
    if len(columns) > 5 and not is_ordered(numbers_in(page.cell(line, c) for c in columns)):
        return columns[1:]
    return columns
