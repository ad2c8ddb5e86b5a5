"""Follow a table down the page: which lines are its rows, and where it ends."""

import re
from typing import Literal

from engine.base import Progress
from engine.storage.reading import plates, summaries
from engine.storage.reading.headings import HeadingLines, HeadingStrength, heading_at
from engine.storage.reading.shapes import Page, usual_shape

SETTLED = 64  # rows after which a table's shape is known, and a glance at each line will do
GLANCED = 4  # cells that such a glance takes in
MOST_STRAYS = 3  # lines in a row that do not fit, before the table counts as ended
_TYPE_BY_FIRST_CHARACTER = {"": "", "#": "remark"} | dict.fromkeys("0123456789", "value")

# A stray does not fit the table. Whether it is a row depends on the lines that follow it.
LineRole = Literal["blank", "row", "stray", "subtotal", "left out", "past the end"]


class RowScanner:
    """Sorts the lines under a heading into `lines` of data and those `left_out`.

    It learns the `usual` shape of the rows as it goes, and judges each line against that.
    """

    def __init__(self, page: Page, heading: HeadingLines, end: int) -> None:
        self.page, self.heading, self.usual, self.end = page, heading.lines, heading.usual, end
        self.width = max((len(page.rows[line]) for line in self.heading), default=0)
        self.lines: list[int] = []
        self.left_out: list[int] = []
        self._named_columns = frozenset[int]().union(
            *(page.shape(line).filled for line in self.heading)
        )
        self._strays: list[int] = []  # since the last row
        self._blanks = 0  # blank lines since the last row
        self._spacing = 0  # blank lines before the last row
        self._subtotalled = 0  # how many of the rows stand above the last subtotal
        self._known_glances: set[tuple[object, ...]] = set()

    def scan(self, line: int, progress: Progress) -> int:
        """From this line on. Returns the line at which to look for the next table."""
        while line < self.end and len(self._strays) <= MOST_STRAYS:
            role = self._role_of(line)
            if role == "past the end":
                break
            if role == "row":
                line = self._take_rows(line, progress)
            elif role == "stray":
                self._strays.append(line)
            elif role == "subtotal":
                self.left_out.append(line)
                self._subtotalled = len(self.lines)
            elif role == "left out":
                self.left_out.append(line)
            elif not self.page.is_rule(line):
                self._blanks += 1
            line += 1
        while len(self.lines) > 1 and self._is_footer(self.lines[-1]):
            self.left_out.append(self.lines.pop())
        return self._strays[0] if self._strays else line

    def _role_of(self, line: int) -> LineRole:
        if not self.page.shape(line).filled:
            return "blank"
        if not self._strays and self._repeats_heading(line):
            return "left out"
        may_end = self.lines or self._strays or not self.usual.values
        if may_end and self._opens_another_table(line):
            return "past the end"
        if self._is_remark(line):
            return "left out"
        if self._is_subtotal(line):
            return "subtotal"
        if self._fits(line, is_strict=self._is_after_gap or not self.heading):
            return "row"
        return "stray" if self.heading or len(self.lines) > 2 else "past the end"

    @property
    def _is_after_gap(self) -> bool:
        """Strays, or blank lines other than the table's own spacing, follow the last row."""
        return bool(self._strays or (self.lines and self._blanks not in (0, self._spacing)))

    def _take_rows(self, line: int, progress: Progress) -> int:
        """Takes the line, and in a long table those like it that follow. Returns the last."""
        self._take(line)
        if len(self.lines) > SETTLED and not self._blanks:
            line = self._take_at_a_glance(line, progress)
        self._strays, self._spacing, self._blanks = [], self._blanks, 0
        return line

    def _take(self, line: int) -> None:
        """Takes the line, and the strays just above it if they can be rows too."""
        rows = list(filter(self._can_be_row, self._strays))
        self.left_out += [stray for stray in self._strays if stray not in rows]
        self.lines += [*rows, line]
        self.width = max(self.width, *(len(self.page.rows[own]) for own in (*rows, line)))
        if len(self.lines) in (4, 16, SETTLED) or (len(self.lines) < 4 and not self.heading):
            self.usual = usual_shape([self.page.shape(other) for other in self.lines])

    def _can_be_row(self, stray: int) -> bool:
        has_cells = len(self.page.shape(stray).filled) > 1
        return (has_cells or self._is_pending_sample(stray)) and not self.page.is_setting(stray)

    def _take_at_a_glance(self, last: int, progress: Progress) -> int:
        """Takes rows while each starts like one that was examined in full. Returns the last."""
        start, left = self.page.rows.start, self.page.columns.start
        find_total, type_by = summaries.TOTAL_STEM.search, _TYPE_BY_FIRST_CHARACTER.get
        span = slice(left, min(left + GLANCED, self.page.columns.stop or left + GLANCED))

        def glance(line: int) -> tuple[object, ...]:
            """The line's width, whether it is called a total, and the types of its first cells."""
            row, width = start(line, span.stop)
            types = [type_by(cell.lstrip(" +-.")[:1], "word") for cell in row[span]]
            total = "word" in types[:2] and find_total((row[left] or row[left + 1]).lower())
            return width, bool(total), *types

        is_odd = self.page.shape(last).clashes(self.usual) or self.page.is_setting(last)
        if any(glance(last)[2:]) and not is_odd:
            self._known_glances.add(glance(last))
        line = last + 1
        while line < self.end and glance(line) in self._known_glances:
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

    def _is_subtotal(self, line: int) -> bool:
        above = self.lines[self._subtotalled :]
        return bool(self.lines) and summaries.is_subtotal(self.page, line, above, self.usual)

    def _repeats_heading(self, line: int) -> bool:
        """As at the top of each printed page. If the rows start over, it is a second reading."""
        page = self.page
        if not any(page.cells(line) == page.cells(other) for other in self.heading):
            return False
        below = page.filled_after(line, len(self.heading) + 2)
        again = [other for other in below if page.shape(other).values][:3]
        firsts = [page.first(other) for other in self.lines[:3]]
        return len(set(firsts)) < 3 or firsts != [page.first(other) for other in again]

    def _opens_another_table(self, line: int) -> bool:
        shape, usual = self.page.shape(line), self.usual
        if plates.plate_at(self.page, line):
            return True
        is_wider = max(shape.filled) > max(self._named_columns | usual.filled)
        is_odd = bool(shape.words & usual.values) or not (shape.values or usual.values)
        if not (self._is_after_gap or is_odd or is_wider) or self._has_known_label(line):
            return False
        heading = heading_at(self.page, line)
        if not (heading and heading.usual.values) or self._recurs(line):
            return False
        return self._is_convincing(heading)

    def _is_convincing(self, heading: HeadingLines) -> bool:
        """Its own strength, a gap above it and rows of another shape below it each count."""
        usual, below = self.usual, heading.usual
        has_other_rows = below.clashes(usual) > 0 or max(below.filled) != max(usual.filled)
        if self.page.is_remark(heading.lines[0]) and not has_other_rows:
            return self._is_after_gap and heading.strength == HeadingStrength.STRONG
        is_apart = self._is_after_gap or not self.heading
        is_loose = is_apart or not usual.values or usual.is_pair
        return sum([heading.strength, is_apart, has_other_rows and is_loose]) > 1

    def _recurs(self, line: int) -> bool:
        """Whether its words stand in the same columns of rows nearby, so they are no names."""
        page, cells, words = self.page, self.page.cells(line), self.page.shape(line).words
        around = (*self.lines[-30:], *page.filled_after(line, 3))
        near = [other for other in around if page.cells(other) != cells]
        again = sum(any(page.cell(other, c) == cells[c] for other in near) for c in words)
        return 3 * again >= len(words) > 0

    def _fits(self, line: int, is_strict: bool) -> bool:
        """Whether the line is a row. Be strict where nothing else ties it to the table."""
        if not self.lines and not self.heading:
            return True
        if len(self.page.shape(line).filled) == 1 < len(self.usual.filled):
            return self._lone_cell_fits(line, is_strict)
        if self._overflows(line):  # one such line alone has a stray delimiter
            below = self.page.filled_after(line, 1)
            is_alone = not (self.lines and any(map(self._overflows, below)))
            return is_alone and not is_strict
        return not is_strict or self._is_like_the_rows(line)

    def _lone_cell_fits(self, line: int, is_strict: bool) -> bool:
        below = self.page.filled_after(line, 1)
        is_listed = len(self.usual.filled) == 2 and any(map(self._is_pending_sample, below))
        is_pending = self._is_pending_sample(line) and (is_listed or not is_strict)
        return is_pending or self._has_known_label(line)

    def _is_like_the_rows(self, line: int) -> bool:
        page, shape, usual = self.page, self.page.shape(line), self.usual
        is_full = shape.covers(usual) or len(shape.filled) > 2 or self._has_known_label(line)
        starts_settings = page.is_setting(line) and not page.is_setting((self.lines or [line])[-1])
        starts_with_value = self.heading and min(shape.filled) in shape.values & usual.values
        most_clashes = len(shape.filled) // (2 if starts_with_value else 4)
        return is_full and shape.clashes(usual) <= most_clashes and not starts_settings

    def _overflows(self, line: int) -> bool:
        """Whether it has numbers to the right of the table."""
        is_tight = self.usual.is_pair or (not self.heading and len(self.lines) < 3)
        last = max(self._named_columns | self.usual.filled) if is_tight else self.width - 1
        return max(self.page.shape(line).values, default=0) > last

    def _has_known_label(self, line: int) -> bool:
        """Whether it starts with a word that follows the pattern of the rows' labels."""
        shape, rows = self.page.shape(line), self.lines[-30:] or self.page.filled_after(line, 5)
        is_word = min(shape.filled) in shape.words - self.usual.values
        return is_word and self.page.is_labelled_like(line, rows)

    def _is_pending_sample(self, line: int) -> bool:
        """Whether it holds only the name of a sample still to be measured, and is no title."""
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

    def _is_footer(self, line: int) -> bool:
        """Whether the last row is really a summary, setting, remark or the next table's title."""
        page, shape, usual = self.page, self.page.shape(line), self.usual
        if summaries.is_summary(page, line, self.lines[-summaries.MOST_SUMMED - 2 : -1]):
            return True
        if self._has_known_label(line):
            return False
        has_more = bool(page.filled_after(line, 1))
        if len(usual.filled) > 1 and self._is_pending_sample(line):  # several are runs to come
            return has_more and page.shape(self.lines[-2]).filled != shape.filled
        if page.is_setting(line):
            return not page.is_setting(self.lines[0])
        is_misplaced = min(shape.filled) in usual.values
        is_cut_off = len(page.rows[line]) < len(page.rows[self.lines[0]]) or has_more
        is_partial = not shape.filled >= usual.filled and (is_cut_off or not shape.is_pair)
        is_prose = 2 * len(shape.words & usual.values) > len(shape.filled & usual.values)
        is_odd = min(shape.filled) in shape.words and (is_prose or shape.is_pair)
        return bool(usual.values) and is_odd and (is_misplaced or is_partial)
