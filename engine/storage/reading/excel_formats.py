"""What calamine leaves out of an xlsx sheet: which columns are shown as percentages."""

import io
import re
import warnings
import zipfile
from collections import Counter

JUDGED_ROWS, JUDGED_COLUMNS = 300, 500
_MAY_HAVE_PERCENT = re.compile(rb'numFmtId="(?:9|10)"|formatCode="[^"]*%')
_LITERAL = re.compile(r'"[^"]*"|\\.')  # a % in quotes does not scale the number


def percent_columns(data: bytes, sheet: str) -> set[int]:
    """From 0 at column A. A cell that shows 12% holds 0.12."""
    if not data.startswith(b"PK"):
        return set()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        is_xlsx = {"xl/styles.xml", "xl/workbook.xml"} <= set(archive.namelist())
        if not (is_xlsx and _MAY_HAVE_PERCENT.search(archive.read("xl/styles.xml"))):
            return set()
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about features that it would not keep
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        votes = Counter[int]()
        for row in book[sheet].iter_rows(max_row=JUDGED_ROWS, max_col=JUDGED_COLUMNS):
            for column, cell in enumerate(row):
                if type(cell.value) in (int, float):
                    votes[column] += 1 if "%" in _LITERAL.sub("", cell.number_format) else -1
    return {column for column, lead in votes.items() if lead > 0}
