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
JUDGED_LINES, JUDGED_CHARACTERS = 150, 300
LONGEST_CELL = 200  # lines


def open_text(data: bytes, choices: ReadChoices) -> CellGrid:
    if not data[:1000].strip(b" \t\r\n\xef\xbb\xbf\xff\xfe") and not data[1000:].strip():
        raise InputError("The file is empty.")
    encoding = choices.encoding or encoding_of(data)
    try:
        lines = _lines(io.TextIOWrapper(io.BytesIO(data), encoding))
    except (UnicodeError, LookupError):
        raise InputError(f"The file is not {encoding} text. Choose another encoding.") from None
    if not lines or re.search(r"[\x00-\x08]", "".join(lines[:200])[:5000]):
        raise InputError("The file is binary, or damaged: it is not a text table or a workbook.")
    while len(lines) > 1 and not lines[-1].strip(",;\t "):  # a spreadsheet may save a million
        lines.pop()
    delimiter = choices.delimiter
    if declared := re.fullmatch(r'"?sep=([^"])"?\s*', lines[0], re.I):
        delimiter, lines[0] = delimiter or declared[1], ""
    delimiter = delimiter or _delimiter(lines)
    if delimiter == " ":
        rows = TextRows(["\t".join(map(_quoted, row)) for row in aligned_rows(lines)], "\t")
    else:
        rows = TextRows(list(_records(lines, delimiter)), delimiter)
    notes = [] if encoding.startswith("utf") or data.isascii() else [f"Read as {encoding} text."]
    return CellGrid(
        rows, replace(choices, delimiter=delimiter, encoding=encoding), notes=tuple(notes)
    )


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
    mark = re.escape(delimiter)
    cells = re.findall(
        rf'(?:^|{mark})(?:( *"[^"{mark}](?:[^"]|"")*" *(?={mark}|$))|([^{mark}]*))', record
    )
    return delimiter.join(quoted or _quoted(bare) for quoted, bare in cells)


def _delimiter(lines: list[str]) -> str:
    """The mark that sets the most values free. Titles and settings hold few, and count little."""
    filled = [line for line in lines[:: len(lines) // (4 * JUDGED_LINES) + 1] if line.strip()]
    judged = [*lines[:20], *filled[:: len(filled) // JUDGED_LINES + 1]]
    judged = [line[:JUDGED_CHARACTERS] for line in judged if line.strip()]
    judged = [line for line in judged if not line.startswith("#")] or judged
    # Numbers alone, under one name: any commas are theirs.
    values = [cell_type(line.strip('"')) in ("value", "gap") for line in judged]
    names = [line for line, is_value in zip(judged, values, strict=True) if not is_value]
    if sum(values) >= len(values) / 2 and names and not any("," in name for name in names):
        return "\t"
    return max("\t;|, ", key=lambda mark: sum(_yield_of(line, mark) for line in judged))


def _yield_of(line: str, mark: str) -> float:
    bare = re.sub(r'"([^"]*)"', lambda cell: "0" if cell_type(cell[1]) == "value" else "x", line)
    if mark == " " and re.search(r"[\t;|]", bare.strip()):
        return 0
    cells = bare.split() if mark == " " else bare.split(mark)
    if len(cells) < 2:
        return 0
    values = sum(cell_type(cell) == "value" and cell[-1] != "," for cell in cells[:12])
    # Pieces of other cells, such as “5;2” from 1,5;2,5.
    pieces = (re.search(r"\d[\t;|]|[\t;|][-\d]|^\d+ +-?\d+$", cell) for cell in cells[:12])
    values -= sum(map(bool, pieces))
    if mark == " ":
        values -= sum("," in cell and cell_type(cell) != "value" for cell in cells[:12])
        if "  " not in bare.strip() and 2 * values < min(len(cells), 12):
            return 0
        return 0.99 * (0.1 + values if values > 1 else 0.1 * ("  " in bare.strip()) + 0.2 * values)
    return 0.1 + (values if values > 1 else 0.2 * values)
