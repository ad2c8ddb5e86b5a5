"""Totals, averages and section labels, which a spreadsheet's author puts among the data."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import filterfalse, pairwise
from statistics import fmean

from engine.storage.reading.shapes import LineShape, Page, numbers_in

Aggregate = Callable[[list[float]], float]
MOST_SUMMED = 5000  # rows; nobody totals more by hand
TOTAL_STEM = re.compile("total|sum|gesamt|mean|average|avg|mittelwert|moyenne|promedio")
_TOTAL = rf"(?:grand |sub)?(?:{TOTAL_STEM.pattern})(?:s|me)?"
_STATISTIC = (
    r"median|sd|s\.d|std|st\.? ?dev|std\.? ?(?:dev|err\w*)|standard (?:deviation|error)|se"
    r"|sem|rsd|cv|variance|min|minimum|max|maximum|count|n|range|standardabweichung|stabw"
)
_SUMMARY = re.compile(
    rf"[%\s]*(?:{_TOTAL}|{_STATISTIC})\b(?:\W*(?:all|values?|\(.*\)|=.*))?\W*", re.I
)
_names_total = re.compile(rf"\b(?:{_TOTAL})\b", re.I).search


def is_subtotal(page: Page, line: int, above: Sequence[int], usual: LineShape) -> bool:
    """Whether the line sums up the rows `above`, which are those since the last subtotal.

    “Average” may also be a grade, so its numbers must agree with that.
    """
    if not above:
        return bool(_SUMMARY.fullmatch(page.first(line)))  # the SD under a mean
    label = page.cell(line, first := min(usual.filled))
    if _names_total(page.first(line)) and not _names_total(page.first(above[-1])):
        is_misplaced = min(page.shape(line).filled) in usual.values
        is_certain = is_misplaced or re.fullmatch(r"sub-?total\b.*|total\W*", label, re.I)
        return bool(is_certain) or _adds_up(page, line, above, 0.05, (fmean, sum))
    is_unlabelled = not label and all(page.cell(other, first) for other in reversed(above))
    is_telling = len(above) > 2 and len(page.shape(line).values) > 1
    return is_unlabelled and is_telling and _adds_up(page, line, above, 2e-3, (fmean, sum))


def section_labels(
    page: Page, lines: list[int], left_out: list[int], usual: LineShape
) -> list[int]:
    """Lines with only a label, if each heads some rows and cannot be a sample still to be run."""

    def is_label(line: int) -> bool:
        return page.shape(line).filled == page.shape(line).words == {min(usual.filled)}

    if not lines or not is_label(top := min([lines[0], *left_out])) or page.is_remark(top):
        return []
    rows, every = list(filterfalse(is_label, lines)), sorted([*lines, *left_out])
    labels = [line for line, below in pairwise(every) if is_label(line) and not is_label(below)]
    set_off = {*left_out, *(below for line, below in pairwise(every) if line in left_out)}
    is_sure = all(line in set_off or page.is_stranger(line, rows[:30]) for line in labels[1:])
    return labels if is_sure and len(labels) > 1 and labels[0] == top else []


def is_summary(page: Page, line: int, above: Sequence[int]) -> bool:
    """Whether a table's last row is called a statistic, or its numbers are sums or means."""
    shape, cells = page.shape(line), page.cells(line)
    is_parted = line - above[-min(len(above), 6)] > min(len(above), 6)
    for c in sorted(shape.filled)[:2]:
        if _SUMMARY.fullmatch(cells[c]) and (is_parted or cells[c] not in ("Se", "N")):
            return not any(cells[c] == page.cell(other, c) for other in above[-200:])
    if not 4 <= len(above) <= MOST_SUMMED:
        return False
    if is_parted:
        return _adds_up(page, line, above, 2e-3, (fmean, sum))
    return len(shape.values) > 1 and _adds_up(page, line, above, 1e-4, (sum,))


def _adds_up(
    page: Page, line: int, above: Sequence[int], tolerance: float, ways: Sequence[Aggregate]
) -> bool:
    """Whether each number in the line is a total of those above it, made in one of these ways."""
    is_telling = False
    for c in sorted(page.shape(line).values)[:8]:
        starts = (page.rows.start(other, c + page.columns.start + 1)[0] for other in above)
        known = numbers_in(cell for row in starts for cell in row[page.columns][c : c + 1])
        if len(known) > 1 and (stated := numbers_in([page.cell(line, c)])):
            if not any(math.isclose(stated[0], way(known), rel_tol=tolerance) for way in ways):
                return False
            is_telling = is_telling or (stated[0] != 0 and len(set(known)) > 1)
    return is_telling
