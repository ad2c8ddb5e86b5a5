"""The names and units of a table's columns, from the lines that head it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from engine.edits.settle import free_name
from engine.storage.reading.blocks import TableBlock
from engine.storage.reading.grid import Row
from engine.storage.reading.headings import is_types, is_units
from engine.storage.reading.shapes import cell_type
from engine.table.cells import labels, units

LONGEST_TITLE = 40


@dataclass(frozen=True)
class Header:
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
        return [*[""] * has_row_names, *cells, *[""] * width][:width]

    has_row_names = _has_row_names(block)
    cells, unit_cells = padded(block.top), list[str]()
    for line in lines_above(block):
        cells = _under(padded(line), cells)
    for line in block.heading[1:]:
        if not unit_cells and is_units(page.cells(line), block.usual.values):
            unit_cells = padded(line)
            notes.append(f"Line {line + 1} holds the units.")
        elif not notes and _runs_on(cells, padded(line)):
            cells = _under(cells, padded(line), is_wrapped=True)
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
        is_note = page.is_remark(line) or page.is_setting(line) or is_types(cells)
        is_within = len(shape.filled) > 1 and shape.filled <= columns and len(cells) >= max(own)
        is_needed = not found and len(set(names) - {""}) < len(columns)
        is_wrapped = (shape.filled >= own and len(own) > 2) or _starts_sentences(cells, names)
        if is_note or not is_within or not (is_needed or (is_wrapped and not shape.values)):
            break
        found.append(line)
    return found


def title_of(block: TableBlock) -> str:
    """The nearest short line above the table, such as “Plate 2” or “[Results]”."""
    page, top = block.page, block.top - len(lines_above(block))
    for line in range(top - 1, max(top - 4, block.floor - 1), -1):
        if filled := [cell for cell in page.cells(line) if cell]:
            text = " ".join(filled).strip("#*[]: ")
            is_title = len(filled) <= 2 and not (page.is_setting(line) and page.shape(line).values)
            return text if is_title and len(text) <= LONGEST_TITLE else ""
    return ""


def _runs_on(names: Row, lower: Row) -> bool:
    """Whether a line holds the ends of the names, and not their types or conditions."""
    label, *others = [(name, end) for name, end in zip(names, lower, strict=True) if name or end]
    is_needed = len({name for name, _ in others} - {""}) < len(others)  # to tell them apart
    is_wrapped = not label[1] or _starts_sentences(names, lower)
    has_values = "value" in map(cell_type, lower)
    return not is_types(lower) and (is_needed or (is_wrapped and not has_values))


def _starts_sentences(upper: Row, lower: Row) -> bool:
    """“Reaction” over “time”: just the names under the upper cells start in lower case."""
    pairs = [(a, b) for a, b in zip([*upper, *[""] * len(lower)], lower, strict=False) if b]
    ends = [b for a, b in pairs if a]
    is_told = any(b[0].isupper() for a, b in pairs if not a) or any(len(b) > 3 for b in ends)
    is_alone = any(b[0].islower() and b != "pH" for a, b in pairs if not a)
    return all(b[0].islower() or b[0] in "([" for b in ends) and is_told and not is_alone


def _under(upper: Row, lower: Row, is_wrapped: bool = False) -> Row:
    """A merged cell above several names supplies blank ones, and tells repeated ones apart."""
    is_dense = all(a for a, b in zip(upper, lower, strict=True) if b)
    is_wrapped = is_wrapped or is_dense or _starts_sentences(upper, lower)
    count, over, joined = Counter(lower), "", []
    for above, own in zip(upper, lower, strict=True):
        over = above or over
        first = above if not own else over if count[own] > 1 or (is_wrapped and above) else ""
        joined.append(f"{first} {own}".strip())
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
        renamed += [free] if name and free != name else []
        taken.add(free)
        names.append(free)
        found.append(unit)
    if renamed:
        notes = [*notes, f"Repeated names were numbered: {', '.join(renamed[:4])}."]
    return Header(tuple(names), tuple(found), tuple(bool(name) for name, _ in split), tuple(notes))
