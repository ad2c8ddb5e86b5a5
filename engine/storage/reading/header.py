"""The names and units of a table's columns, from the lines that head it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from engine.edits.settle import free_name
from engine.storage.reading.blocks import TableBlock
from engine.storage.reading.grid import Row
from engine.storage.reading.headings import is_types, is_units
from engine.storage.reading.shapes import Page, cell_type
from engine.table.cells import labels, units

LONGEST_TITLE = 40


@dataclass(frozen=True)
class Header:
    """Per column: its name, its unit, and whether the file gave that name."""

    names: tuple[str, ...]
    units: tuple[str, ...]
    is_named: tuple[bool, ...]
    notes: tuple[str, ...]


def header_of(block: TableBlock) -> Header:
    page, notes = block.page, list[str]()
    width = len(range(block.width)[page.columns])
    if not block.heading:
        return named([""] * width, [], ["There is no header, so the columns are numbered."])

    def padded(line: int) -> Row:
        cells = [cell.strip() for cell in page.rows[line][page.columns]]
        cells[:1] = [re.sub(r"^#++(?! ?of\b) *(?=\S)", "", cell) for cell in cells[:1]]
        if has_row_names:
            cells.insert(0, "")
        return [*cells, *[""] * width][:width]

    has_row_names = _has_row_names(block)
    cells, unit_cells = padded(block.top), list[str]()
    for line in lines_above(block):
        cells = _joined(padded(line), cells)
    for line in block.heading[1:]:
        if not unit_cells and is_units(page.cells(line), block.usual.values):
            unit_cells = padded(line)
            notes.append(f"Line {line + 1} holds the units.")
        elif not notes and _continues_names(cells, padded(line)):
            cells = _joined(cells, padded(line), is_wrapped=True)
        else:
            notes.append(f"Line {line + 1} describes the columns, and was left out.")
    return named(["Row", *cells[1:]] if has_row_names else cells, unit_cells, notes)


def lines_above(block: TableBlock) -> list[int]:
    """Lines just above the names that hold the first part of them, nearest first."""
    page, found = block.page, list[int]()
    if not block.heading or block.plate:
        return found
    names, own = page.cells(block.top), page.shape(block.top).filled
    columns = own | block.usual.filled
    for line in range(block.top - 1, max(block.top - 3, block.floor - 1), -1):
        shape, cells = page.shape(line), page.cells(line)
        is_within = len(shape.filled) > 1 and shape.filled <= columns and len(cells) >= max(own)
        is_needed = not found and len(set(names) - {""}) < len(columns)
        is_wrapped = (shape.filled >= own and len(own) > 2) or _is_wrapped_phrase(cells, names)
        is_part = is_within and (is_needed or (is_wrapped and not shape.values))
        if not is_part or _is_note(page, line):
            break
        found.append(line)
    return found


def _is_note(page: Page, line: int) -> bool:
    return page.is_remark(line) or page.is_setting(line) or is_types(page.cells(line))


def title_of(block: TableBlock) -> str:
    """The nearest short line above the table, such as “Plate 2” or “[Results]”."""
    page, top = block.page, block.top - len(lines_above(block))
    for line in range(top - 1, max(top - 4, block.floor - 1), -1):
        if filled := [cell for cell in page.cells(line) if cell]:
            text = " ".join(filled).strip("#*[]: ")
            is_title = len(filled) <= 2 and not (page.is_setting(line) and page.shape(line).values)
            return text if is_title and len(text) <= LONGEST_TITLE else ""
    return ""


def _continues_names(names: Row, lower: Row) -> bool:
    """Whether a line holds the ends of the names, and not their types or conditions."""
    label, *others = [(name, end) for name, end in zip(names, lower, strict=True) if name or end]
    is_needed = len({name for name, _ in others} - {""}) < len(others)  # to tell them apart
    is_wrapped = not label[1] or _is_wrapped_phrase(names, lower)
    has_values = "value" in map(cell_type, lower)
    return not is_types(lower) and (is_needed or (is_wrapped and not has_values))


def _is_wrapped_phrase(upper: Row, lower: Row) -> bool:
    """“Reaction” over “time”: only the names under an upper cell start in lower case."""
    ends, whole_names = list[str](), list[str]()
    for above, name in zip_longest(upper, lower, fillvalue=""):
        if name:
            (ends if above else whole_names).append(name)
    if any(name[0].islower() and name != "pH" for name in whole_names):
        return False
    is_telling = any(name[0].isupper() for name in whole_names) or any(len(end) > 3 for end in ends)
    return is_telling and all(end[0].islower() or end[0] in "([" for end in ends)


def _joined(upper: Row, lower: Row, is_wrapped: bool = False) -> Row:
    """A merged cell above several names supplies blank ones, and tells repeated ones apart."""
    is_dense = all(a for a, b in zip(upper, lower, strict=True) if b)
    is_wrapped = is_wrapped or is_dense or _is_wrapped_phrase(upper, lower)
    count, over, joined = Counter(lower), "", []
    for above, own in zip(upper, lower, strict=True):
        over = above or over
        if not own:
            joined.append(above)
        elif count[own] > 1 or (is_wrapped and above):
            joined.append(f"{over} {own}".strip())
        else:
            joined.append(own)
    return joined


def _has_row_names(block: TableBlock) -> bool:
    """R leaves the name of its first column, the row names, out of the header."""
    page = block.page
    if len(page.rows[block.top]) != block.width - 1 or block.width - 1 not in block.usual.filled:
        return False
    firsts = [page.cells(line)[0] for line in block.lines[:100]]
    is_names = all(cell_type(cell) == "word" for cell in firsts) and len(set(firsts)) == len(firsts)
    return is_names or firsts == [str(n + 1) for n in range(len(firsts))]


def named(cells: Row, unit_cells: Sequence[str] = (), notes: Sequence[str] = ()) -> Header:
    """Distinct names, with the units taken out of them."""
    split = [units.split_header(labels.tidy(cell)) for cell in cells]
    count, titles = Counter(name for name, _ in split), Counter(split)
    names, found, taken, renamed = [], [], set[str](), []
    for place, (name, unit) in enumerate(split):
        if place < len(unit_cells) and unit_cells[place].strip():
            unit = units.bare_unit(unit_cells[place].strip("# ")) or unit
        elif unit and count[name] > 1 and titles[name, unit] == 1:  # Dose (mg) beside Dose (µL)
            name = f"{name} {unit}"
        free = free_name(name or f"Column {place + 1}", taken)
        if name and free != name:
            renamed.append(free)
        taken.add(free)
        names.append(free)
        found.append(unit)
    if renamed:
        notes = [*notes, f"Repeated names were numbered: {', '.join(renamed[:4])}."]
    return Header(tuple(names), tuple(found), tuple(bool(name) for name, _ in split), tuple(notes))
