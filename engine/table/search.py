"""Find text in a table, and filter its rows."""

import operator
import re

import numpy as np

from engine.base import Bools
from engine.table.cells.columns import Hints, parse_column
from engine.table.names import Names
from engine.table.table import Column, Table

_COMPARE = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_CONDITION = re.compile(rf"(.+?)({'|'.join(_COMPARE)})=?(.*)")


def matches(column: Column, text: str) -> Bools:
    """Labels that contain the text, and numbers that equal it to the digits given."""
    wanted = text.strip().casefold()
    if column.kind != "number":
        cells = (column.text(row) for row in range(len(column.values)))
        return np.array([wanted in cell.casefold() for cell in cells], bool)
    found = np.zeros(len(column.values), bool)
    if parts := re.fullmatch(r"-?[0-9]{1,18}(?:[.,]([0-9]*))?", wanted):
        half_step = 0.5 * 10.0 ** -len(parts[1] or "")
        found = np.abs(column.values - float(wanted.replace(",", "."))) < half_step
    if column.odd is not None:
        found |= np.array([wanted in cell.casefold() for cell in column.odd], bool)
    return found


def passing(table: Table, query: str) -> Bools:
    """Rows that meet every part of “Temp > 50; water”: a condition, or text found anywhere."""
    kept, names = np.ones(len(table), bool), Names(table.columns)
    for part in _parts(query):
        parts = _CONDITION.fullmatch(part)
        if parts and (column := _named(table, names, parts[1].strip())):
            kept &= _compared(column, parts[2], parts[3].strip())
        else:
            kept &= np.logical_or.reduce([matches(column, part) for column in table.columns])
    return kept


def unknown_column(table: Table, query: str) -> str:
    """The first name in a condition that picks out no column, if there is one."""
    named = (found[1].strip() for found in map(_CONDITION.fullmatch, _parts(query)) if found)
    return next((name for name in named if name and not _named(table, table.names, name)), "")


def _parts(query: str) -> list[str]:
    return list(filter(str.strip, re.split(r";| and ", query[:500])))


def _named(table: Table, names: Names, typed: str) -> Column | None:
    """The column of that name, or else the only one whose name starts so."""
    starting = [c for c in table.columns if c.name.casefold().startswith(typed.casefold())]
    return names.find(typed) or (starting[0] if typed and len(starting) == 1 else None)


def _compared(column: Column, sign: str, text: str) -> Bools:
    if not text:
        return column.missing if sign == "=" else ~column.missing
    if column.is_numeric:
        value = parse_column("", column.unit, [text], Hints(), column.kind).column.values[0]
        return np.asarray(_COMPARE[sign](column.values, value))
    spell = str if (column.values == text).any() else str.casefold  # Aa is not aa
    return np.array([_COMPARE[sign](spell(cell), spell(text)) for cell in column.values], bool)
