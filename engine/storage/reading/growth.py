"""Follow a table down the page: which lines are its rows, and where it ends."""

import re

from engine.base import Progress
from engine.storage.reading import plates, summaries
from engine.storage.reading.headings import HeadingLines, HeadingStrength, heading_at
from engine.storage.reading.shapes import Page, usual_shape

SETTLED = 64  # rows after which a table's shape is known, and a glance at each line will do
GLANCED = 4  # cells
_SORTS = {"": "", "#": "remark"} | dict.fromkeys("0123456789", "value")  # by first character
MOST_STRAYS = 3  # lines in a row that do not fit, before the table counts as ended


class Growth:
    """It learns the shape of the rows as it goes."""

    def __init__(self, page: Page, heading: HeadingLines, end: int) -> None:
        self.page, self.heading, self.usual, self.end = page, heading.lines, heading.usual, end
        self.named = frozenset[int]().union(*(page.shape(line).filled for line in self.heading))
        self.width = max((len(page.rows[line]) for line in self.heading), default=0)
        self.lines: list[int] = []
        self.left_out: list[int] = []
        self._plain: set[tuple[object, ...]] = set()

    def run(self, line: int, progress: Progress) -> int:
        """Fills `lines` and `left_out`, and gives the line at which to look for the next table."""
        page, lines, strays = self.page, self.lines, list[int]()
        blanks = spacing = subtotalled = 0  # `spacing` is the blank lines before the last row
        while line < self.end and len(strays) <= MOST_STRAYS:
            is_apart = bool(lines and blanks != spacing and blanks) or bool(strays)
            if not page.shape(line).filled:
                blanks += not page.is_rule(line)
            elif not strays and self._repeats_heading(line):
                self.left_out.append(line)
            elif (lines or strays or not self.usual.values) and self._opens_another(line, is_apart):
                break
            elif self._is_remark(line):
                self.left_out.append(line)
            elif lines and summaries.is_subtotal(page, line, lines[subtotalled:], self.usual):
                self.left_out.append(line)
                subtotalled = len(lines)
            elif self._fits(line, is_apart or not self.heading):
                self._take(line, strays)
                if len(lines) > SETTLED and not blanks:
                    line = self._take_plain(line, progress)
                strays, blanks, spacing = [], 0, blanks
            elif self.heading or len(lines) > 2:
                strays.append(line)
            else:
                break
            line += 1
        while len(lines) > 1 and self._is_closing(lines[-1]):
            self.left_out.append(lines.pop())
        return strays[0] if strays else line

    def _take(self, line: int, strays: list[int]) -> None:
        """With the odd lines just above it, which are rows too if they can be."""
        rows = [odd for odd in strays if len(self.page.shape(odd).filled) > 1 or self._waits(odd)]
        rows = [odd for odd in rows if not self.page.is_setting(odd)]
        self.left_out += [odd for odd in strays if odd not in rows]
        self.lines += [*rows, line]
        self.width = max(self.width, *(len(self.page.rows[own]) for own in (*rows, line)))
        if len(self.lines) in (4, 16, SETTLED) or (len(self.lines) < 4 and not self.heading):
            self.usual = usual_shape([self.page.shape(other) for other in self.lines])

    def _take_plain(self, last: int, progress: Progress) -> int:
        """Takes rows while each looks, at a glance, like one taken with care. Gives the last."""
        start, left = self.page.rows.start, self.page.columns.start
        find_total, sort_by = summaries.TOTAL_STEM.search, _SORTS.get
        span = slice(left, min(left + GLANCED, self.page.columns.stop or left + GLANCED))

        def glance(line: int) -> tuple[object, ...]:
            row, width = start(line, span.stop)
            sorts = [sort_by(cell.lstrip(" +-.")[:1], "word") for cell in row[span]]
            total = "word" in sorts[:2] and find_total((row[left] or row[left + 1]).lower())
            return width, bool(total), *sorts

        is_odd = self.page.shape(last).clashes(self.usual) or self.page.is_setting(last)
        if any(glance(last)[2:]) and not is_odd:
            self._plain.add(glance(last))
        line = last + 1
        while line < self.end and glance(line) in self._plain:
            if (line := line + 1) % 4096 == 0:
                progress(0.2 * line / self.end, "Reading")
        self.lines += range(last + 1, line)
        return line - 1

    def _is_remark(self, line: int) -> bool:
        """Only a full row tells a colour, #569BBD, or a sample, #3, from a remark."""
        shape, usual = self.page.shape(line), self.usual
        is_full = shape.values & usual.values if usual.values else shape.covers(usual)
        is_row = is_full and len(shape.filled) > 1 and min(shape.filled) not in usual.values
        return self.page.is_remark(line) and not is_row

    def _repeats_heading(self, line: int) -> bool:
        """As at the top of each printed page. If the rows start over, it is a second reading."""
        page = self.page
        if not any(page.cells(line) == page.cells(other) for other in self.heading):
            return False
        below = page.filled_after(line, len(self.heading) + 2)
        again = [other for other in below if page.shape(other).values][:3]
        firsts = [page.first(other) for other in self.lines[:3]]
        return len(set(firsts)) < 3 or firsts != [page.first(other) for other in again]

    def _opens_another(self, line: int, is_apart: bool) -> bool:
        """The line's looks, a gap above it and other rows below it each count as evidence."""
        shape, usual = self.page.shape(line), self.usual
        if plates.plate_at(self.page, line):
            return True
        is_wider = max(shape.filled) > max(self.named | usual.filled)
        is_odd = bool(shape.words & usual.values) or not (shape.values or usual.values)
        if not (is_apart or is_odd or is_wider) or self._has_known_label(line):
            return False
        heading = heading_at(self.page, line)
        if not (heading and heading.usual.values) or self._recurs(line):
            return False
        is_new = heading.usual.clashes(usual) > 0 or max(heading.usual.filled) != max(usual.filled)
        if self.page.is_remark(line) and not is_new:
            return is_apart and heading.evidence == HeadingStrength.STRONG
        is_apart = is_apart or not self.heading
        is_loose = is_apart or not usual.values or usual.is_pair
        return heading.evidence + is_apart + (is_new and is_loose) > 1

    def _recurs(self, line: int) -> bool:
        """Whether its words stand in the same columns of rows nearby, as no names do."""
        page, cells, words = self.page, self.page.cells(line), self.page.shape(line).words
        around = (*self.lines[-30:], *page.filled_after(line, 3))
        near = [other for other in around if page.cells(other) != cells]
        again = sum(any(page.cell(other, c) == cells[c] for other in near) for c in words)
        return 3 * again >= len(words) > 0

    def _fits(self, line: int, is_strict: bool) -> bool:
        """Strictly where nothing else ties the line to the table."""
        page, shape, usual = self.page, self.page.shape(line), self.usual
        if not self.lines and not self.heading:
            return True
        if len(shape.filled) == 1 < len(usual.filled):
            is_listed = len(usual.filled) == 2 and any(map(self._waits, page.filled_after(line, 1)))
            is_waiting = self._waits(line) and (is_listed or not is_strict)
            return is_waiting or self._has_known_label(line)
        if self._overflows(line):  # one such line alone has a stray delimiter
            is_alone = not (self.lines and any(map(self._overflows, page.filled_after(line, 1))))
            return is_alone and not is_strict
        is_full = shape.covers(usual) or len(shape.filled) > 2 or self._has_known_label(line)
        is_keyed = page.is_setting(line) and not page.is_setting((self.lines or [line])[-1])
        is_tied = self.heading and min(shape.filled) in shape.values & usual.values
        is_alike = shape.clashes(usual) <= len(shape.filled) // (2 if is_tied else 4)
        return not is_strict or (is_full and is_alike and not is_keyed)

    def _overflows(self, line: int) -> bool:
        """Whether it has numbers to the right of the table."""
        is_tight = self.usual.is_pair or (not self.heading and len(self.lines) < 3)
        last = max(self.named | self.usual.filled) if is_tight else self.width - 1
        return max(self.page.shape(line).values, default=0) > last

    def _has_known_label(self, line: int) -> bool:
        shape, rows = self.page.shape(line), self.lines[-30:] or self.page.filled_after(line, 5)
        is_word = min(shape.filled) in shape.words - self.usual.values
        return is_word and self.page.is_labelled_like(line, rows)

    def _waits(self, line: int) -> bool:
        """The name or number alone of a sample that is still to be measured: no title or prose."""
        page, shape, text = self.page, self.page.shape(line), self.page.first(line)
        if len(shape.filled) > 1 or shape.words & self.usual.values:
            return False
        rows = self.lines[:30] or page.filled_after(line, 5)
        longest = max((len(page.cell(row, min(shape.filled)).split()) for row in rows), default=0)
        is_marked = re.fullmatch(r"[*~#].*|\[[\w ]{3,}\]|.*[:=]", text)
        # A line that leaves off its empty cells must be one of several such.
        beside = (page.shape(n).filled for n in (line - 1, line + 1) if n < len(page.rows))
        is_one_of_several = self.width == 2 and shape.filled in beside
        is_whole = len(page.rows[line]) >= self.width or is_one_of_several
        return is_whole and len(text.split()) <= longest and not is_marked

    def _is_closing(self, line: int) -> bool:
        """Of the last row so far: a summary, a setting, a remark, or the next table's title."""
        page, shape, usual = self.page, self.page.shape(line), self.usual
        if summaries.is_summary(page, line, self.lines[-summaries.MOST_SUMMED - 2 : -1]):
            return True
        if self._has_known_label(line):
            return False
        has_more = bool(page.filled_after(line, 1))
        if len(usual.filled) > 1 and self._waits(line):  # several such are runs still to be made
            return has_more and page.shape(self.lines[-2]).filled != shape.filled
        if page.is_setting(line):
            return not page.is_setting(self.lines[0])
        is_misplaced = min(shape.filled) in usual.values
        is_cut_off = len(page.rows[line]) < len(page.rows[self.lines[0]]) or has_more
        is_partial = not shape.filled >= usual.filled and (is_cut_off or not shape.is_pair)
        is_prose = 2 * len(shape.words & usual.values) > len(shape.filled & usual.values)
        is_odd = min(shape.filled) in shape.words and (is_prose or shape.is_pair)
        return bool(usual.values) and is_odd and (is_misplaced or is_partial)
