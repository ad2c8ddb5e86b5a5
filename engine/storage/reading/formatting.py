"""What calamine leaves out of a sheet: number formats, superscripts, and what is hidden."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product
from xml.etree.ElementTree import Element, fromstring, iterparse

from engine.base import InputError, limits
from engine.table.cells import units

Place = tuple[int, int]  # line and column, from 0 at A1
_EXTENT = re.compile(rb'dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3}\d{1,8})"')
_UNSAVED_FORMULA = re.compile(
    rb'<c r="(\w+)"(?![^>]*"str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_XLSX_MARKS = (b'hidden="1"', b'hidden="true"', b"superscript")
_ODS_MARKS = (b'"percentage"', b'"collapse"', b'"filter"', b"text-position")
_ODS_UNIT = re.compile(rb'"float"[^>]*><text:p>[^<]*[^\d<]<')


@dataclass(frozen=True)
class Formatting:
    # For a number, what its format puts after it. For a text with a power, the whole text.
    shown: dict[Place, str] = field(default_factory=dict)
    unsaved: set[Place] = field(default_factory=set)  # formulas with no result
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


def check_extent(archive: zipfile.ZipFile, part: str) -> None:
    """Calamine lays an xlsx sheet out whole, as far as its last value."""
    with archive.open(part) as sheet:
        declared = _EXTENT.search(sheet.read(2000))
    height, width = _place(declared[1].decode()) if declared else (0, 0)
    if height * width <= 2 * limits.MAX_CELLS:
        return
    height = width = 0
    for cell in re.finditer(rb'<c r="([A-Z]+\d+)"[^>]*[^/]><(?!/c>)', archive.read(part)):
        line, column = _place(address := cell[1].decode())
        height, width = max(height, line), max(width, column)
        if height * width > 2 * limits.MAX_CELLS:
            raise InputError(f"A sheet stretches to cell {address}. Copy the table to a new one.")


def _place(address: str) -> Place:
    letters = address.rstrip("0123456789")
    column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1]))
    return int(address[len(letters) :]) - 1, column - 1


def _elements(xml: bytes, *tags: str) -> Iterator[Element]:
    """Each is emptied after its turn, so that a large sheet is never held whole."""
    for _, element in iterparse(io.BytesIO(xml)) if xml else ():
        if element.tag.endswith(tags):
            yield element
            element.clear()


def _get(element: Element, name: str, default: str = "") -> str:
    """An attribute, in whichever namespace."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), default)


def _with_powers(runs: Iterable[tuple[str, bool]]) -> str:
    """Joins pieces of text, each raised or not. Empty unless that gives a power such as 10⁵."""
    text = "".join(piece.translate(_RAISED) if is_raised else piece for piece, is_raised in runs)
    return text if re.search(r"[0-9][⁻⁺]?[⁰¹²³⁴-⁹]", text) else ""


def _of_xlsx(archive: zipfile.ZipFile, name: str) -> Formatting:
    def part(path: str) -> bytes:
        return archive.read(path) if path in archive.namelist() else b""

    sheets = _elements(part("xl/workbook.xml"), "}sheet")
    link = next(_get(sheet, "id") for sheet in sheets if sheet.get("name") == name)
    links = _elements(part("xl/_rels/workbook.xml.rels"), "}Relationship")
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    xml = part(target[1:] if target.startswith("/") else f"xl/{target}")
    shared = part("xl/sharedStrings.xml")
    suffixes = _xlsx_suffixes(part("xl/styles.xml"))
    powers = list(map(_xlsx_power, _elements(shared, "}si"))) if b"superscript" in shared else []
    is_marked = any(suffixes.values()) or any(powers) or any(mark in xml for mark in _XLSX_MARKS)
    found = _walk_xlsx(xml, suffixes, powers) if is_marked else Formatting()
    if b"</f>" in xml:
        found.unsaved.update(_place(address.decode()) for address in _UNSAVED_FORMULA.findall(xml))
    return found


def _xlsx_suffixes(xml: bytes) -> dict[str, str]:
    """By the number of a cell style: what its format puts after a number."""
    styles = fromstring(xml or "<none/>")
    codes = {"9": "0%", "10": "0.00%"}  # built in
    codes |= {f.attrib["numFmtId"]: f.attrib["formatCode"] for f in styles.findall("{*}numFmts/*")}
    used = (codes.get(style.get("numFmtId", ""), "") for style in styles.findall("{*}cellXfs/*"))
    return {str(number): units.shown_by(code) for number, code in enumerate(used)}


def _xlsx_power(text: Element) -> str:
    raised = "{*}rPr/{*}vertAlign[@val='superscript']"
    runs = text.findall("{*}r")
    return _with_powers((run.findtext("{*}t", ""), run.find(raised) is not None) for run in runs)


def _walk_xlsx(xml: bytes, suffixes: dict[str, str], shared: list[str]) -> Formatting:
    found, line = Formatting(), -1
    for row in _elements(xml, "}row", "}col"):
        is_hidden = row.get("hidden") in ("1", "true")
        if row.tag.endswith("col"):
            columns = range(int(row.attrib["min"]) - 1, min(int(row.attrib["max"]), 2**14))
            found.hidden_columns.update(columns if is_hidden else ())
            continue
        line = int(row.get("r", line + 2)) - 1
        found.hidden_lines.update([line] if is_hidden else ())
        for column, cell in enumerate(row):
            value_type = cell.get("t", "n")
            shown = suffixes.get(cell.get("s", "0"), "") if value_type == "n" else ""
            if value_type == "s" and shared:
                shown = shared[int(cell.findtext("{*}v") or 0)]
            elif value_type == "inlineStr":
                shown = "".join(map(_xlsx_power, cell))
            if shown:
                found.shown[_place(cell.attrib["r"]) if cell.get("r") else (line, column)] = shown
    return found


def _of_ods(xml: bytes, name: str, height: int, width: int) -> Formatting:
    found, lines, columns, raised = Formatting(), range(0), range(0), set[str]()
    tags = ("}style", "}table-column", "}table-row", "}table")
    is_marked = any(mark in xml for mark in _ODS_MARKS) or _ODS_UNIT.search(xml)
    for element in _elements(xml, *tags) if is_marked else ():
        is_hidden = _get(element, "visibility", "visible") != "visible"
        if element.tag.endswith("table-row"):
            lines = _next_run(lines, element, "number-rows-repeated", height)
            found.hidden_lines.update(lines if is_hidden else ())
            cells = range(0)
            for cell in element:
                cells = _next_run(cells, cell, "number-columns-repeated", width)
                if shown := _ods_shown(cell, raised):
                    found.shown.update(dict.fromkeys(product(lines, cells), shown))
        elif element.tag.endswith("table-column"):
            columns = _next_run(columns, element, "number-columns-repeated", width)
            found.hidden_columns.update(columns if is_hidden else ())
        elif element.tag.endswith("style"):
            if any(re.match("super|[1-9]", _get(own, "text-position")) for own in element):
                raised.add(_get(element, "name"))
        elif _get(element, "name") == name:
            break
        else:
            found, lines, columns = Formatting(), range(0), range(0)
    return found


def _next_run(last: range, element: Element, repeats: str, end: int) -> range:
    return range(last.stop, min(last.stop + int(_get(element, repeats, "1")), end))


def _ods_shown(cell: Element, raised: set[str]) -> str:
    """Such a cell keeps its text as it is shown, beside its value."""
    value_type, text = _get(cell, "value-type"), cell.find("{*}p")
    if value_type == "percentage":
        return "%"
    if text is None:
        return ""
    if value_type == "float":
        return units.shown_by(re.sub(r"^[-\d.,]+(.*)", r'0"\1"', text.text or ""))
    runs = [(text.text or "", False)]
    for span in text:
        runs += [(span.text or " ", _get(span, "style-name") in raised), (span.tail or "", False)]
    return _with_powers(runs)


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
    codes = {key: own.format_str or "" for key, own in book.format_map.items()}
    suffixes = [units.shown_by(codes.get(style.format_key, "")) for style in book.xf_list]
    found = Formatting(
        hidden_lines={line for line, info in sheet.rowinfo_map.items() if info.hidden},
        hidden_columns={column for column, info in sheet.colinfo_map.items() if info.hidden},
    )
    for place in product(range(sheet.nrows), range(sheet.ncols)) if any(suffixes) else ():
        if sheet.cell_type(*place) == xlrd.XL_CELL_NUMBER:
            found.shown[place] = suffixes[sheet.cell_xf_index(*place)]
    for place, runs in sheet.rich_text_runlist_map.items():
        text, starts = sheet.cell_value(*place), [(0, 0), *runs, (None, 0)]
        found.shown[place] = _with_powers(
            (text[start:end], book.font_list[font].escapement == 1)
            for (start, font), (end, _) in pairwise(starts)
        )
    return found
