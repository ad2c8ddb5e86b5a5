"""JCAMP-DX files: blocks of labelled records, from ##TITLE to ##END, which may be nested."""

import re
from collections.abc import Iterator

import numpy as np

from engine.base import Floats, InputError
from engine.storage.reading.delimited import encoding_of
from engine.storage.reading.instruments.jcamp_numbers import ordinates, plain_numbers
from engine.storage.reading.instruments.scan import DAMAGED, Scan

SUFFIXES = (".jdx", ".dx", ".jcamp", ".jcm")
SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*##\s*TITLE", re.I)
_UNITS = {
    **dict.fromkeys(("1/CM", "CM-1", "CM^-1"), "cm⁻¹"),
    "NANOMETERS": "nm",
    "NM": "nm",
    "MICROMETERS": "µm",
    "MINUTES": "min",
    "SECONDS": "s",
    "PPM": "ppm",
    "HZ": "Hz",
    **dict.fromkeys(("M/Z", "M/E", "AMU", "MASSUNITS"), "m/z"),
}
_QUANTITIES = ("absorbance", "transmittance", "reflectance")
_TABLES = ("XYDATA", "XYPOINTS", "PEAKTABLE")
_FORM = re.compile(r"\((?:(\w+)\+\+\((\w+)\.\.\2\)|(\w)(\w)\.\.\3\4)\)")  # (X++(Y..Y)), (XY..XY)

Records = dict[str, str]  # of one block: the latest value of each label


def read(data: bytes) -> list[Scan]:
    """A scan for each block. A list of peaks counts only in a file that has no curve."""
    data = data.rstrip(b"\x1a\0 \r\n")  # old systems pad a file's end
    text = data.decode(encoding_of(data), "replace")
    scans = [_scan(label, block) for label, block in _tables(text)]
    return [scan for scan in scans if not scan.is_peak_list] or scans


def _records(text: str) -> Iterator[tuple[str, str]]:
    """Labels are the same whatever their case, spaces and punctuation."""
    lines = (line.partition("$$")[0].strip() for line in re.split(r"[\r\n]+", text))
    for record in "\n".join(["", *filter(None, lines)]).split("\n##")[1:]:
        label, _, value = record.partition("=")
        yield re.sub(r"[\s/_-]", "", label).upper(), value.strip()


def _tables(text: str) -> Iterator[tuple[str, Records]]:
    """Each table's label and its block. Some programs describe a table only after it."""
    open_blocks: list[Records] = [{}]
    for label, value in _records(text):
        if label == "TITLE":
            open_blocks.append({})
        block = open_blocks[-1]
        block[label] = value
        if label == "DATATABLE":
            yield from _page(block)
        elif label == "END" and len(open_blocks) > 1:
            yield from _of_block(open_blocks.pop())
    for block in open_blocks:  # with no ##END, only its count of points can show that it is whole
        if "NPOINTS" not in block and any(_of_block(block)):
            raise InputError(DAMAGED)
        yield from _of_block(block)


def _of_block(block: Records) -> Iterator[tuple[str, Records]]:
    return ((label, block) for label in _TABLES if label in block)


def _page(block: Records) -> Iterator[tuple[str, Records]]:
    """A page of NTUPLES, as the simple block that would hold it. Imaginary parts are skipped."""
    form = _FORM.match(block["DATATABLE"].replace(" ", ""))
    if form is None:
        return
    x, y = filter(None, form.groups())
    symbols = [symbol.strip() for symbol in block.get("SYMBOL", "").split(",")]
    if y == "I" or not {x, y} <= set(symbols):
        return

    def said(label: str, symbol: str) -> str:
        return dict(zip(symbols, block.get(label, "").split(","), strict=False)).get(symbol, "")

    title = block.get("TITLE", "")
    if "I" not in symbols:  # a series, whose pages differ in a time or the like
        title = f"{title} {block.get('PAGE', '')}"
    simple = {
        "TITLE": title,
        "XYDATA": block["DATATABLE"],
        "XUNITS": said("UNITS", x),
        "YUNITS": said("UNITS", y),
        "FIRSTX": said("FIRST", x),
        "LASTX": said("LAST", x),
        "NPOINTS": block.get("NPOINTS") or said("VARDIM", x),
        "XFACTOR": said("FACTOR", x),
        "YFACTOR": said("FACTOR", y),
    }
    yield "XYDATA", simple


def _scan(label: str, block: Records) -> Scan:
    form, *lines = block[label].split("\n")
    if "++" in form:
        values = ordinates(lines)
        axis = np.linspace(_number(block, "FIRSTX"), _number(block, "LASTX"), len(values))
    else:
        axis, values = _points(form, lines).T
        axis = axis * _number(block, "XFACTOR", 1)
    if len(values) != _number(block, "NPOINTS", len(values)):
        raise InputError(f"its points do not add up, so {DAMAGED}")
    quantity = block.get("YUNITS", "").casefold()
    return Scan(
        axis,
        values * _number(block, "YFACTOR", 1),
        unit=_unit(block),
        quantity=next((known for known in _QUANTITIES if known in quantity), ""),
        title=" ".join(block.get("TITLE", "").split()),
        is_peak_list=_lists_peaks(label, form, block, axis),
    )


def _lists_peaks(label: str, form: str, block: Records, axis: Floats) -> bool:
    """Some programs write a mass spectrum's peaks as plain pairs. Its profile is far denser."""
    if "PEAK" in f"{label} {form} {block.get('DATACLASS', '')}".upper():
        return True
    is_of_masses = "++" not in form and _unit(block) == "m/z" and len(axis) > 1
    return is_of_masses and bool(np.median(np.abs(np.diff(axis))) > 0.5)


def _unit(block: Records) -> str:
    return _UNITS.get(block.get("XUNITS", "").upper().replace(" ", ""), "")


def _points(form: str, lines: list[str]) -> Floats:
    """(points, 2), from a table such as (XY..XY), or (XYW..XYW), which also gives widths."""
    numbers, each = plain_numbers("\n".join(lines)), 3 if "XYW" in form.upper() else 2
    if len(numbers) % each:
        raise InputError(DAMAGED)
    return numbers.reshape(-1, each)[:, :2]


def _number(block: Records, label: str, usual: float | None = None) -> float:
    text = block.get(label, "").replace(",", ".")
    numbers = plain_numbers(text.replace(". ", "."))  # Fortran pads, as in 0. 449E+01
    if len(numbers):
        return float(numbers[0])
    if usual is None:
        raise InputError(f"it has no ##{label}")
    return usual
