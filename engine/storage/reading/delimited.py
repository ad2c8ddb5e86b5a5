"""Text files: CSV, TSV and columns aligned with spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from engine.base import InputError
from engine.project.cells.numbers import take_apart
from engine.project.project import ReadChoices
from engine.storage.reading.grid import Grid, Row

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030"]
DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
HEAD_LINES = 200
_WORD = re.compile(r'"[^"]*"|\S+')
_PHRASE = re.compile(r"\S+(?: \S+)*")


def open_text(data: bytes, choices: ReadChoices) -> Grid:
    if not data.strip(b" \t\r\n\xef\xbb\xbf\xff\xfe"):
        raise InputError("The file is empty.")
    encoding = choices.encoding or _encoding(data)
    lines = _lines(data, encoding)
    head = list(islice(lines, HEAD_LINES))
    if not head or re.search(r"[\x00-\x08]", "".join(head)[:5000]):
        raise InputError("The file is binary, or damaged: it is not a text table or a workbook.")
    delimiter = choices.delimiter
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', head[0], re.I):
        delimiter, head[0] = delimiter or declared[1], "\n"
    delimiter = delimiter or _delimiter(head)
    every = chain(head, lines)
    rows = _aligned(every, head) if delimiter == " " else split(every, delimiter)
    notes = [] if encoding.startswith("utf") or data.isascii() else [f"Read as {encoding} text."]
    return Grid(rows, replace(choices, delimiter=delimiter, encoding=encoding), notes=tuple(notes))


def _encoding(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise InputError("The file is binary, such as an image: not a text table or a workbook.")
    return found.lower()


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    try:
        for line in io.TextIOWrapper(io.BytesIO(data), encoding):
            yield line.lstrip("\ufeff").rstrip("\x1a")
    except (UnicodeError, LookupError):
        raise InputError(f"The file is not {encoding} text. Choose another encoding.") from None


def split(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        line = 0
        for row in reader:
            if reader.line_num - line > 2 and any(_swallows_rows(c, delimiter) for c in row):
                raise csv.Error
            line = reader.line_num
            yield row
    except csv.Error:
        raise InputError(f"A quotation mark opens in line {line + 1} and is not closed.") from None


def _swallows_rows(cell: str, delimiter: str) -> bool:
    inner = cell.split("\n")[1:-1]
    counts = {line.count(delimiter) for line in inner}
    return len(inner) > 1 and len(counts) == 1 and 0 not in counts and bool(re.search(r"\d", cell))


def _delimiter(head: list[str]) -> str:
    """Judged on the later lines, since titles and comments above a table follow no rule."""
    import clevercsv

    lines = [line for line in head if line.strip() and not line.startswith("#")] or head
    body = [line[:600].rstrip("\n") + "\n" for line in lines[len(lines) // 3 :][:25]]
    present = [
        mark
        for mark in DELIMITERS
        if sum(mark in line.strip(" ") for line in body) > 0.3 * len(body)
    ]
    if "," in present and all(map(_commas_are_in_numbers, body)) and _has_other(present, lines):
        present.remove(",")
    marks = [mark for mark in present if mark != " "]
    if not marks:
        spaced = sum(
            "  " in line.strip() or any(map(take_apart, line.split()[1:])) for line in body
        )
        return " " if spaced > len(body) / 2 else "\t"
    dialect = clevercsv.Detector().detect("".join(body), delimiters=marks) if marks[1:] else None
    return (dialect and dialect.delimiter) or marks[0]


def _commas_are_in_numbers(line: str) -> bool:
    cells = [cell for cell in re.split(r"[;\t|\s]+", line) if "," in cell]
    return all(take_apart(cell) and re.search(r",[0-9]", cell) for cell in cells)


def _has_other(present: list[str], lines: list[str]) -> bool:
    """Whether something else parts the columns, or the header shows that there is only one."""
    if present not in ([","], [",", " "]):
        return True
    is_spaced = " " in present and all(len(line.split()) > 1 for line in lines[-3:])
    has_one_name = "," not in lines[0] and all(take_apart(line) for line in lines[1:])
    return has_one_name or (is_spaced and not any(", " in line for line in lines[-3:]))


def _aligned(lines: Iterable[str], head: list[str]) -> Iterator[Row]:
    """Split at any space, or at wide gaps if cells hold spaces. Gaps are placed by position."""
    body = [line for line in head if line.strip()]
    body = body[len(body) // 3 :]
    shapes = {
        pattern: Counter(len(pattern.findall(line)) for line in body).most_common(1)[0]
        for pattern in (_PHRASE, _WORD)
    }
    pattern = max(shapes, key=lambda p: (shapes[p][0] > 1, shapes[p][1], shapes[p][0]))
    width = max(len(pattern.findall(line)) for line in body[: len(body) // 2 + 1])
    model = next(line for line in body if len(pattern.findall(line)) == width)
    spans = [match.span() for match in pattern.finditer(model)]
    for line in lines:
        is_comment = line.startswith("#")
        line = " " + line[1:] if is_comment else line
        with_units = re.findall(r'"[^"]*"|\S+(?: [(\[][^)\]]*[)\]])?', line)
        tries = (pattern.findall(line), _PHRASE.findall(line), with_units, _WORD.findall(line))
        cells = next((cells for cells in tries if len(cells) == width), None)
        if cells is None and len(with_units) == width - 1 and all(c[0] == '"' for c in with_units):
            cells = with_units  # R's header, which leaves out the row names
        if cells is None and not is_comment and 0 < len(tries[0]) < width:
            cells = _by_position(list(pattern.finditer(line)), spans)
        if cells is None:
            cells = [f"#{line.strip()}"] if is_comment else _PHRASE.findall(line)
        yield [cell.strip('"') for cell in cells]


def _by_position(words: list[re.Match[str]], spans: list[tuple[int, int]]) -> Row | None:
    cells = [""] * len(spans)
    for word in words:
        overlap = [min(end, word.end()) - max(start, word.start()) for start, end in spans]
        place = overlap.index(max(overlap))
        if cells[place]:
            return None
        cells[place] = word[0]
    return cells
