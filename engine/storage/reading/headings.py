"""Whether a line names the columns of the lines below it, and which lines help it to."""

import re
from enum import IntEnum
from itertools import pairwise, takewhile
from typing import NamedTuple

from engine.storage.reading.grid import Row
from engine.storage.reading.shapes import Page, Shape, is_ordered, pattern_of, sort_of, usual_shape
from engine.table.cells import units

MOST_LINES = 4  # of names, units and types together
SAMPLE = 12  # rows that show what a table holds
_TYPE = re.compile(
    r"\W*(?:u?int(?:eger)?|float|double|dbl|real|decimal|num(?:eric(?:al)?|ber)?|str(?:ing)?|text"
    r"|cha?r(?:acter)?|object|fct|categor(?:y|ic|ical)|nominal|ordinal|continuous|discrete"
    r"|date(?:time)?|bool(?:ean)?|logical|factor|response|feature|target|input|output|meta|class)"
    r" ?\d*\W*",
    re.I,
)


_SPELLED_UNIT = re.compile(
    r"#|(?:milli|micro|nano|centi|kilo)?(?:second|minute|hour|gram|lit(?:re|er)|met(?:re|er)|volt"
    r"|amp|watt|newton|hertz)s?|percent|celsius|kelvin|deg(?:rees?)?(?: ?[CF])?|inch(?:es)?|units?",
    re.I,
)


class Evidence(IntEnum):
    WEAK = 0  # a row of data may look so: enough only where no table is under way
    FAIR = 1  # enough after a gap
    STRONG = 2


class Heading(NamedTuple):
    lines: tuple[int, ...]  # of the names, then of any more names, units or types
    usual: Shape  # of the rows below
    evidence: Evidence = Evidence.WEAK


def heading_at(page: Page, line: int, is_chosen: bool = False) -> Heading | None:
    """With `is_chosen` the user has said that it is one."""
    own, below = page.shape(line), page.filled_after(line, MOST_LINES + SAMPLE)
    wordy = list(takewhile(lambda other: _is_wordy(page, other), below))
    sample = _alike(page, below[len(wordy) :])
    is_lone = (
        sample and len(page.shape(sample[0]).filled) == 1 < len(own.filled) and len(sample) < 3
    )
    if not sample or is_lone or sum(not page.is_remark(other) for other in wordy) >= MOST_LINES:
        return _over_words(page, line, below, is_chosen)
    usual = usual_shape([page.shape(other) for other in sample])
    lines, patterns = [line], {pattern_of(page.first(other)) for other in sample}
    has_units = False
    for other in wordy:
        cells, shape = page.cells(other), page.shape(other)
        if is_units(cells, usual.values) or is_types(cells) or _runs_on(page, other, lines, usual):
            lines.append(other)
            has_units = has_units or is_units(cells, usual.values)
        elif pattern_of(page.first(other)) in patterns or _holds_levels(page, other, usual):
            break
        elif has_units and min(usual.filled) not in shape.filled:
            lines.append(other)  # more about each column
        elif _names(page, other, usual) and shape.covers(usual) and not is_chosen:
            return None  # the line nearest to the data names it
        elif (
            other == line + 1
            and min(usual.filled) not in shape.filled
            and shape.words == shape.filled <= usual.values
        ):
            lines.append(other)  # one word under many names
    named = own.words & usual.values
    names = {page.cells(line)[c] for c in named}
    if 0 < 2 * len(names) <= len(named) and _as_axis(page, sample[0], sample[1:]) is not None:
        lines.append(sample[0])  # “Absorbance” over each wavelength
    if is_chosen:
        return Heading(tuple(lines), usual)
    is_whole = own.covers(usual) or own.filled | {min(usual.filled)} == usual.filled
    is_whole = is_whole or len(own.filled) == len(usual.filled) - 1 > 1  # row names have none
    if not is_whole or page.is_setting(line) or _holds_levels(page, line, usual):
        return None
    if len(own.filled) < min(len(usual.filled), 2) or _is_among_settings(
        page, line, below[0], usual
    ):
        return None
    evidence = _as_axis(page, line, sample)
    if _names(page, line, usual):
        alone = Evidence.FAIR if own.filled == own.words else Evidence.WEAK
        evidence = Evidence.STRONG if len(names) > 1 else alone
    elif evidence is None and (names or own.filled - own.values >= usual.values):
        evidence = Evidence.FAIR if len(names) > 2 * len(own.values) else Evidence.WEAK
    return None if evidence is None else Heading(tuple(lines), usual, evidence)


def is_units(cells: Row, numeric: frozenset[int] | None = None) -> bool:
    """Judged on the columns of numbers, if they are known."""
    judged = [cell for c, cell in enumerate(cells) if cell and (numeric is None or c in numeric)]
    known = [c for c in judged if units.is_common_unit(c) or c[0] + c[-1] in ("()", "[]")]
    if not any(sort_of(cell) == "word" or "/" in cell for cell in known):
        return bool(judged) and set(cells) <= {"", "-", "[-]", "(-)"}  # dashes say "no unit"
    known += [cell for cell in judged if cell not in known and _SPELLED_UNIT.fullmatch(cell)]
    is_data = any(sort_of(cell) == "value" and cell not in known for cell in judged)
    return len(known) >= len(judged) / 2 and not is_data


def is_types(cells: Row) -> bool:
    filled = [cell for cell in cells if cell]
    return sum(bool(_TYPE.fullmatch(cell)) for cell in filled) > max(0.6 * len(filled), 1)


def _is_wordy(page: Page, line: int) -> bool:
    return not page.shape(line).values or page.is_remark(line) or is_units(page.cells(line))


def _alike(page: Page, lines: list[int]) -> list[int]:
    """The first of the lines, and those after it that could be rows of the same table."""

    def is_alike(line: int) -> bool:
        shape, first = page.shape(line), page.shape(lines[0])
        shared = len(shape.filled & first.filled)
        return 2 * shared > len(shape.filled | first.filled) and bool(shape.values & first.values)

    return list(takewhile(is_alike, lines))


def _over_words(page: Page, line: int, below: list[int], is_chosen: bool) -> Heading | None:
    """The names of a table that has no numbers, at least in its first rows."""
    if not below:
        return Heading((line,), page.shape(line)) if is_chosen else None
    own, names = page.shape(line), page.cells(line)
    usual = usual_shape([page.shape(other) for other in below[:MOST_LINES]])
    is_new = all(names[c] not in page.cells(other)[c : c + 1] for other in below for c in own.words)
    is_heading = len(own.words) > 1 and own.filled >= usual.filled and len(page.rows[below[0]]) > 1
    is_heading = is_heading and is_new and not (page.is_remark(line) or page.is_setting(line))
    return Heading((line,), usual) if is_chosen or is_heading else None


def _names(page: Page, line: int, usual: Shape) -> bool:
    """A heading names its columns of numbers; a failed run repeats one word across them."""
    shape, cells = page.shape(line), page.cells(line)
    named, filled = shape.words & usual.values, shape.filled & usual.values
    is_varied = len({cells[c] for c in named}) > 1 or len(usual.values) == 1
    return len(named) > 0.7 * len(filled) and is_varied


def _holds_levels(page: Page, line: int, usual: Shape) -> bool:
    """“Solvent, THF, DMF, THF, DMF”, in a table whose first line names a sample in each column."""
    filled, top = page.shape(line).filled, line
    levels = [page.cells(line)[c] for c in filled & usual.values]
    if min(usual.filled) in usual.values or not 1 < len(set(levels)) <= 0.7 * len(levels):
        return False
    while top > max(line - 30, 0) and page.shape(top - 1).filled | {min(filled)} == filled:
        top -= 1
    return top < line and len(set(page.cells(top)) - {""}) >= len(levels) > 3


def _runs_on(page: Page, line: int, above: list[int], usual: Shape) -> bool:
    """The ends of names that were too long for one line, or that tell merged ones apart."""
    shape = page.shape(line)
    if line + 1 < len(page.rows) and is_units(page.cells(line + 1), usual.values):
        return not (page.is_remark(line) or (_names(page, line, usual) and shape.covers(usual)))
    is_partial = not shape.covers(usual) and shape.filled == shape.words
    is_label = min(shape.filled) == min(usual.filled) and len(shape.words & usual.values) < 2
    return (
        line == above[-1] + 1 and is_partial and not is_label and bool(shape.words & usual.values)
    )


def _is_among_settings(page: Page, line: int, below: int, usual: Shape) -> bool:
    """“Operator, Ann” ends a list of settings, and does not name the pairs of numbers below."""
    above, own = page.shape(max(line - 1, 0)), page.shape(line)
    is_listed = line > 0 and len(above.filled) == 2 and above.is_pair and own.is_pair
    is_apart = below > line + 1 or len(page.shape(below).filled) == 1
    return is_listed and is_apart and not usual.is_pair and not page.is_rule(line + 1)


def _as_axis(page: Page, line: int, below: list[int]) -> Evidence | None:
    """Wavelengths or time points head their columns in order, as no row of data does."""
    columns = page.shape(line).values
    if len(columns) > 5 and not is_ordered(page.numbers(line, columns)):
        columns -= {min(columns)}  # a corner cell may hold anything
    own, rows = page.numbers(line, columns), [page.numbers(other, columns) for other in below]
    if not (rows and is_ordered(own)):
        return None

    def is_even(values: list[float]) -> bool:
        steps = [abs(b - a) for a, b in pairwise(values)]
        return is_ordered(values) and max(steps) < 1.001 * min(steps)

    def is_round(values: list[float]) -> bool:
        return all(value.is_integer() for value in values)

    is_like_below = pattern_of(page.first(line)) in map(pattern_of, map(page.first, below))
    has_corner = bool(page.shape(line).words) and not is_like_below
    counts = own[0] in (0, 1) and own[1] == own[0] + 1
    ordered = [row for row in rows if is_ordered(row) and (row[0] < row[1]) == (own[0] < own[1])]
    is_long = len(own) > 5
    if (is_long and not ordered) or (
        is_even(own) and is_long and (has_corner or counts) and own not in rows
    ):
        return Evidence.FAIR
    stands_out = (
        (is_even(own) and (counts or len(own) > 4) and not any(map(is_even, rows)))
        or (len(own) + has_corner > 3 and is_round(own) and not any(map(is_round, rows)))
        or (has_corner and len(ordered) < len(rows) / 3)
    )
    return Evidence.WEAK if stands_out else None
