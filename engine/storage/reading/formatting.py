"""What calamine leaves out of a sheet: cells shown as percentages, and hidden rows and columns."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from xml.etree import ElementTree
from xml.parsers import expat

from engine.base import InputError, limits

Attributes = dict[str, str]
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # a % that is quoted, or only pads, scales nothing
_ADDRESS = re.compile(r"([A-Z]+)(\d+)")
_EXTENT = re.compile(rb'dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3}\d{1,8})"')
_UNSAVED_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


@dataclass(frozen=True)
class Formatting:
    """Lines and columns count from 0, at A1."""

    percents: set[tuple[int, int]] = field(default_factory=set)  # 12% is stored as 0.12
    unsaved: set[tuple[int, int]] = field(default_factory=set)  # formulas with no result
    hidden_lines: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)


def formatting_of(data: bytes, sheet: str, height: int, width: int) -> Formatting:
    """Of the sheet's first `height` lines and `width` columns, at least."""
    if not data.startswith(b"PK"):
        return _of_xls(data, sheet)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return _of_ods(archive.read("content.xml"), sheet, height, width)
        return _of_xlsx(archive, sheet) if "xl/workbook.xml" in archive.namelist() else Formatting()


def check_extent(sheet: bytes) -> None:
    """Calamine lays an xlsx sheet out whole, as far as its last value."""
    declared = _EXTENT.search(sheet[:2000])
    if not declared or _is_small(*_place(declared[1].decode())):
        return
    filled = re.finditer(rb'<c r="([A-Z]+\d+)"[^>]*[^/]><(?!/c>)', sheet)
    height = width = 0
    for cell in filled:
        line, column = _place(cell[1].decode())
        if not _is_small(height := max(height, line), width := max(width, column)):
            address = cell[1].decode()
            raise InputError(f"A sheet stretches to cell {address}. Copy the table to a new one.")


def _is_small(line: int, column: int) -> bool:
    return (line + 1) * (column + 1) <= 2 * limits.MAX_CELLS


def _place(address: str) -> tuple[int, int]:
    letters = address.rstrip("0123456789")
    column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1]))
    return int(address[len(letters) :]) - 1, column - 1


def _is_percent(code: str) -> bool:
    return "%" in _LITERAL.sub("", code.partition(";")[0])


def _walk(xml: bytes, start: Callable[[str, Attributes], None]) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, given: start(tag.rpartition(":")[2], given)
    parser.Parse(xml, True)


def _of_xlsx(archive: zipfile.ZipFile, name: str) -> Formatting:
    def elements(part: str, path: str) -> list[ElementTree.Element]:
        is_there = part in archive.namelist()
        return ElementTree.fromstring(archive.read(part)).findall(path) if is_there else []

    codes = {"9": "0%", "10": "0.00%"}  # built in
    for custom in elements("xl/styles.xml", "{*}numFmts/{*}numFmt"):
        codes[custom.attrib["numFmtId"]] = custom.get("formatCode", "")
    styles = enumerate(elements("xl/styles.xml", "{*}cellXfs/{*}xf"))
    percent = {str(n) for n, xf in styles if _is_percent(codes.get(xf.get("numFmtId", ""), ""))}
    entry = next(e for e in elements("xl/workbook.xml", ".//{*}sheet") if e.get("name") == name)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = elements("xl/_rels/workbook.xml.rels", "*")
    target = next(e.attrib["Target"] for e in links if e.get("Id") == link)
    xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    found, line, column = Formatting(), -1, -1
    for cell in _UNSAVED_FORMULA.finditer(xml) if b"</f>" in xml else ():
        opening = xml[xml.rfind(b"<c ", 0, cell.start()) : cell.start()].decode(errors="replace")
        if (address := _ADDRESS.search(opening)) and 't="str"' not in opening:
            found.unsaved.add(_place(address[0]))

    def start(tag: str, given: Attributes) -> None:
        nonlocal line, column
        if tag == "c":
            column += 1
            if given.get("s", "0") in percent:
                found.percents.add(_place(given["r"]) if "r" in given else (line, column))
        elif tag == "row":
            line, column = int(given.get("r", line + 2)) - 1, -1
            found.hidden_lines.update([line] if given.get("hidden") in ("1", "true") else [])
        elif tag == "col" and given.get("hidden") in ("1", "true"):
            found.hidden_columns.update(range(int(given["min"]) - 1, min(int(given["max"]), 2**14)))

    if percent or b'hidden="1"' in xml or b'hidden="true"' in xml:
        _walk(xml, start)
    return found


def _of_ods(xml: bytes, name: str, height: int, width: int) -> Formatting:
    found, is_wanted, lines, columns = Formatting(), False, range(0), range(0)

    def start(tag: str, given: Attributes) -> None:
        nonlocal is_wanted, lines, columns
        is_hidden = given.get("table:visibility", "visible") != "visible"
        if tag == "table":
            is_wanted, lines, columns = given.get("table:name") == name, range(0), range(0)
        elif is_wanted and tag == "table-row":
            count = int(given.get("table:number-rows-repeated", 1))
            lines, columns = range(lines.stop, min(lines.stop + count, height)), range(0)
            found.hidden_lines.update(lines if is_hidden else ())
        elif is_wanted and tag in ("table-column", "table-cell", "covered-table-cell"):
            count = int(given.get("table:number-columns-repeated", 1))
            columns = range(columns.stop, min(columns.stop + count, width))
            found.hidden_columns.update(columns if is_hidden else ())
            if given.get("office:value-type") == "percentage":
                found.percents.update(product(lines, columns))

    if any(word in xml for word in (b'"percentage"', b'"collapse"', b'"filter"')):
        _walk(xml, start)
    return found


def _of_xls(data: bytes, name: str) -> Formatting:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )
    sheet = book.sheet_by_name(name)
    codes = {key: shown.format_str or "" for key, shown in book.format_map.items()}
    percent = {n for n, xf in enumerate(book.xf_list) if _is_percent(codes.get(xf.format_key, ""))}
    cells = product(range(sheet.nrows), range(sheet.ncols)) if percent else ()
    return Formatting(
        percents={cell for cell in cells if sheet.cell_xf_index(*cell) in percent},
        hidden_lines={line for line, info in sheet.rowinfo_map.items() if info.hidden},
        hidden_columns={column for column, info in sheet.colinfo_map.items() if info.hidden},
    )
