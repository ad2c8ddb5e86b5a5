"""Columns that are aligned with spaces, as in a printed report."""

import re
from collections import Counter
from collections.abc import Iterator

from engine.storage.reading.grid import Row
from engine.storage.reading.shapes import cell_type

_WORD = re.compile(r'"[^"]*"|\S+')
_PHRASE = re.compile(r"\S+(?: \S+)*")
_WITH_UNIT = re.compile(r'"[^"]*"|\[[^\]]*\]|\S+(?: [(\[][^)\]]*[)\]])?')
JUDGED_LINES = 60


def aligned_rows(lines: list[str]) -> Iterator[Row]:
    """Each paragraph has its own columns. One with no row of numbers may head the next."""
    top, has_numbers = 0, False
    for place, line in enumerate([*lines, ""]):
        has_numbers = has_numbers or _count_values(line) > 1
        if place == len(lines) or (has_numbers and not line.strip() and place - top > 2):
            yield from _paragraph(lines[top:place])
            top, has_numbers = place, False


def _count_values(line: str) -> int:
    return sum(cell_type(word) == "value" for word in line.split()[:12])


def _paragraph(lines: list[str]) -> Iterator[Row]:
    """Split at any space, or at wide gaps if cells hold spaces. Gaps are placed by position."""
    body = [line for line in lines if line.strip() and not line.startswith("#")]
    body = body[:: len(body) // JUDGED_LINES + 1]
    most = max(map(_count_values, body), default=0)
    body = [line for line in body if _count_values(line) >= most / 2] or [""]
    shapes = {
        pattern: Counter(len(pattern.findall(line)) for line in body).most_common()
        for pattern in (_PHRASE, _WORD)
    }
    pattern = max(shapes, key=lambda p: (shapes[p][0][0] > 1, shapes[p][0][1], shapes[p][0][0]))
    width = max(width for width, count in shapes[pattern] if count >= shapes[pattern][0][1] / 3)
    model = next(line for line in body if len(pattern.findall(line)) == width)
    spans = [match.span() for match in pattern.finditer(model)]
    for line in lines:
        is_remark = line.startswith("#")
        line = " " + line[1:] if is_remark else line
        tries = (each.findall(line) for each in (pattern, _PHRASE, _WITH_UNIT, _WORD))
        cells = next((cells for cells in tries if len(cells) == width), None)
        if cells is None and is_remark:
            cells = [f"#{line.strip()}"]
        cells = cells or _by_position(line, pattern, spans)
        yield [cell.strip('"') or cell for cell in cells] if '"' in line else cells


def _by_position(line: str, pattern: re.Pattern[str], spans: list[tuple[int, int]]) -> Row:
    """A line with too few or too many cells. Prose is not dealt out among the columns."""
    words = list(pattern.finditer(line))
    if len(words) == len(spans) - 1 and all(word[0][0] == '"' for word in words):
        return [word[0] for word in words]  # R's header, which leaves out the row names
    is_numbers = 2 * _count_values(line) >= min(len(words), 12)
    is_prose = " " in line.strip() and "  " not in line.strip() and not is_numbers
    if is_prose or not words or not spans:
        return _PHRASE.findall(line)
    placed: list[list[str]] = [[] for _ in spans]
    for word in words:
        overlap = [min(end, word.end()) - max(start, word.start()) for start, end in spans]
        placed[overlap.index(max(overlap))].append(word[0])
    if any(sum(cell_type(word) == "value" for word in cell) > 1 for cell in placed):
        return [word[0] for word in words]
    is_row = is_numbers or all(placed) or max(map(len, placed)) == 1
    return [" ".join(cell) for cell in placed] if is_row else _PHRASE.findall(line)
