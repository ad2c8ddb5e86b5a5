"""Text files: CSV, TSV and columns aligned with spaces."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from engine.base import InputError
from engine.project.project import ReadChoices
from engine.storage.reading.aligned import aligned_rows
from engine.storage.reading.grid import CellGrid, Row, TextRows
from engine.storage.reading.shapes import cell_type

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030"]
DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
JUDGED_LINES, JUDGED_CHARACTERS, JUDGED_CELLS = 150, 300, 12  # to find the delimiter
LONGEST_CELL = 200  # lines


def open_text(data: bytes, choices: ReadChoices) -> CellGrid:
    if not data[:1000].strip(b" \t\r\n\xef\xbb\xbf\xff\xfe") and not data[1000:].strip():
        raise InputError("The file is empty.")
    encoding = choices.encoding or encoding_of(data)
    lines = _decoded_lines(data, encoding)
    delimiter = choices.delimiter
    if declared := re.fullmatch(r'"?sep=([^"])"?\s*', lines[0], re.I):
        delimiter, lines[0] = delimiter or declared[1], ""
    delimiter = delimiter or _delimiter(lines)
    if delimiter == " ":
        rows = TextRows(["\t".join(map(_quoted, row)) for row in aligned_rows(lines)], "\t")
    else:
        rows = TextRows(list(_records(lines, delimiter)), delimiter)
    used = replace(choices, delimiter=delimiter, encoding=encoding)
    if encoding.startswith("utf") or data.isascii():
        return CellGrid(rows, used)
    return CellGrid(rows, used, notes=(f"Read as {encoding} text.",))


def _decoded_lines(data: bytes, encoding: str) -> list[str]:
    """Without the empty rows at the end, of which a spreadsheet may save a million."""
    try:
        lines = _lines(io.TextIOWrapper(io.BytesIO(data), encoding))
    except (UnicodeError, LookupError):
        raise InputError(f"The file is not {encoding} text. Choose another encoding.") from None
    if not lines or re.search(r"[\x00-\x08]", "".join(lines[:200])[:5000]):
        raise InputError("The file is binary, or damaged: it is not a text table or a workbook.")
    while len(lines) > 1 and not lines[-1].strip(",;\t "):
        lines.pop()
    return lines


def clipboard_rows(text: str) -> list[Row]:
    """Cells as spreadsheets copy them, between tabs."""
    rows = TextRows(list(_records(_lines(io.StringIO(text, None)), "\t")), "\t")
    return [rows[line] for line in range(len(rows))]


def encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise InputError("The file is binary, such as an image: not a text table or a workbook.")
    return found.lower()


def _lines(text: Iterable[str]) -> list[str]:
    return [line.strip("\ufeff\x1a\n") for line in text]


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if '"' in cell or "\t" in cell else cell


def _records(lines: list[str], delimiter: str) -> Iterator[str]:
    """One text for each row. A quotation mark that encloses no cell, as a ditto mark, is text."""
    mark = re.escape(delimiter)
    # Atomic groups, since a possessive repeat of a group matches wrongly before Python 3.11.5.
    cell = rf'(?: *+"(?>(?:[^"]++|"")*)"[^{mark}"\n]*+|(?! *")[^{mark}\n]*+)'
    whole, ditto = re.compile(rf"{cell}(?>(?:{mark}{cell})*)"), f'{delimiter}"{delimiter}'
    place, above = 0, ""
    while place < len(lines):
        record, end = lines[place], place + 1
        if '"' in record:
            has_ditto = ditto in f"{delimiter}{record}{delimiter}".replace(" ", "")
            if has_ditto and _are_rows([above, *lines[place : place + 2]], delimiter):
                record = _literal(record, delimiter)
            elif not whole.fullmatch(record):  # a cell with line breaks, or a quote left open
                ends = range(place + 2, min(place + LONGEST_CELL, len(lines)) + 1)
                closing = (end for end in ends if '"' in lines[end - 1])
                end = next((e for e in closing if whole.fullmatch("\n".join(lines[place:e]))), 0)
                if not end or _are_rows([above, *lines[place:end]], delimiter):
                    record, end = _literal(record, delimiter), place + 1
                else:
                    record = "\n".join(lines[place:end])
        yield record
        place, above = end, record or above


def _are_rows(lines: list[str], delimiter: str) -> bool:
    """Whether the first, a whole record, has as many cells as each line after it has by itself."""
    mark = re.escape(delimiter)
    first = re.sub(rf'(^|{mark}) *"(?:[^"]|"")*"', r"\1", lines[0])
    others = (re.sub(rf'"[^"{mark}][^"]*"', "", line) for line in lines[1:] if line.strip())
    return delimiter in first and all(n.count(delimiter) == first.count(delimiter) for n in others)


def _literal(record: str, delimiter: str) -> str:
    """The record with its stray quotation marks escaped, so that they are read as text."""
    mark = re.escape(delimiter)
    cells = re.findall(
        rf'(?:^|{mark})(?:( *"[^"{mark}](?:[^"]|"")*" *(?={mark}|$))|([^{mark}]*))', record
    )
    return delimiter.join(quoted or _quoted(bare) for quoted, bare in cells)


def _delimiter(lines: list[str]) -> str:
    """The mark that splits off the most values. Titles and settings hold few, and count little."""
    judged = _judged_lines(lines)
    names = [line for line in judged if cell_type(line.strip('"')) not in ("value", "gap")]
    if 0 < len(names) <= len(judged) / 2 and not any("," in name for name in names):
        return "\t"  # one column of numbers under its name: any commas are decimal
    return max("\t;|, ", key=lambda mark: sum(_score(line, mark) for line in judged))


def _judged_lines(lines: list[str]) -> list[str]:
    """The starts of the first lines and of an even sample of all, without remarks."""
    filled = [line for line in lines[:: len(lines) // (4 * JUDGED_LINES) + 1] if line.strip()]
    judged = [*lines[:20], *filled[:: len(filled) // JUDGED_LINES + 1]]
    judged = [line[:JUDGED_CHARACTERS] for line in judged if line.strip()]
    return [line for line in judged if not line.startswith("#")] or judged


def _score(line: str, mark: str) -> float:
    """How much the line speaks for this delimiter: about the count of values that it yields."""
    bare = re.sub(r'"([^"]*)"', lambda cell: "0" if cell_type(cell[1]) == "value" else "x", line)
    if mark == " ":
        return _score_of_spaces(bare.strip())
    cells = bare.split(mark)
    if len(cells) < 2:
        return 0
    values = _count_values(cells[:JUDGED_CELLS])
    return 0.1 + (values if values > 1 else 0.2 * values)


def _score_of_spaces(line: str) -> float:
    """Prose has spaces too, so they need wide gaps or many values, and they lose a tie."""
    cells = line.split()[:JUDGED_CELLS]
    if len(cells) < 2 or re.search(r"[\t;|]", line):
        return 0
    values = _count_values(cells) - sum("," in c and cell_type(c) != "value" for c in cells)
    has_wide_gap = "  " in line
    if not has_wide_gap and 2 * values < len(cells):
        return 0
    if values > 1:
        return 0.99 * (0.1 + values)
    return 0.99 * ((0.1 if has_wide_gap else 0) + 0.2 * values)


def _count_values(cells: Row) -> int:
    """Less one for each cell that is a piece of two others, such as “5;2” from 1,5;2,5."""
    values = sum(cell_type(cell) == "value" and cell[-1] != "," for cell in cells)
    pieces = (re.search(r"\d[\t;|]|[\t;|][-\d]|^\d+ +-?\d+$", cell) for cell in cells)
    return values - sum(map(bool, pieces))
