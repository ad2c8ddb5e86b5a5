"""What a column is for, going by its own cells and its name."""

import re

import numpy as np

from engine.project.forms import notation
from engine.project.roles import hints
from engine.project.roles.hints import is_named
from engine.table.cells.columns import are_names
from engine.table.table import Column, Reason, Role, Table

_CODED_LEVELS = re.compile(r"[-+−0-9aA]{2,}|0")  # a run in JMP's Pattern, such as “+−0”


def own_role(column: Column, table: Table) -> tuple[Role, Reason, int | None]:
    known = column.values[~column.missing]
    levels = len(set(known.tolist()))
    if _describes_the_design(column):
        return "label", "design", None
    if column.kind == "number" and (owner := _error_of(column, table)):
        return "noise", "error", owner.id
    if notation(column) and levels > 1:
        return "feature", "plain", None
    if column.kind == "text" or (column.kind == "category" and are_names(levels, len(known))):
        return "label", "names", None
    if levels < 2 < len(table):
        return "ignored", "constant", None
    if column.kind == "date":
        shares_days = 1 < len(np.unique(np.floor(known))) < len(known)
        return ("group" if shares_days else "label"), "date", None
    if reason := _counter_reason(column, levels):
        return "label", reason, None
    return "feature", "plain", None


def _counter_reason(column: Column, levels: int) -> Reason | None:
    """What a column of whole numbers counts, if anything: the repeats, or the rows."""
    if not is_whole(column):
        return None
    known = column.values[~column.missing]
    if is_named(column, hints.REPEAT) and levels == known.max() < len(known):
        return "repeat"
    return "running" if _numbers_the_rows(column, levels) else None


def is_whole(column: Column) -> bool:
    """Bare whole numbers, as counters and codes are."""
    if column.kind != "number" or column.origin.unit or column.formula:
        return False
    known = column.values[~column.missing]
    return len(known) > 2 and bool((known == known.round()).all())


def _describes_the_design(column: Column) -> bool:
    """What Minitab, JMP and Design-Expert write beside the factors."""
    rows = np.flatnonzero(~column.missing)
    if hints.words(column) == "pattern":
        return len(rows) > 0 and all(
            _CODED_LEVELS.fullmatch(column.text(row)) for row in rows.tolist()
        )
    if is_named(column, hints.RUN_ORDER) and hints.words(column) != "run":
        return is_whole(column) and len(np.unique(column.values[rows])) == len(rows)
    return is_named(column, hints.POINT_TYPE)


def _numbers_the_rows(column: Column, levels: int) -> bool:
    known = column.values[~column.missing]
    if is_named(column, hints.COUNTER):
        return levels > len(known) / 2
    if levels < len(known) or levels < 5 or is_named(column, hints.SETTING):
        return False
    if hints.words(column).endswith(("index", "order")):  # a viscosity index skips numbers
        return bool(levels == np.ptp(known) + 1)
    is_plural = hints.words(column).endswith("s")  # it counts something, such as washes
    is_counting = known.min() in (0, 1) and np.mean(np.abs(np.diff(known)) == 1) >= 0.8
    return bool(is_counting) and not is_plural


def _error_of(column: Column, table: Table) -> Column | None:
    """The column whose uncertainty this one holds, going by its name."""
    if not is_named(column, hints.ERROR) or (column.values < 0).any():
        return None
    stem = hints.ERROR.sub("", hints.words(column)).replace(" ", "")
    if not stem:  # a bare "SD" belongs to the result before it
        place = table.index_of_id[column.id]
        is_next = place and table.columns[place - 1].role == "result"
        return table.columns[place - 1] if is_next and hints.words(column) != "sigma" else None
    owners = (c for c in table.columns if hints.words(c).replace(" ", "") in (stem, f"{stem}mean"))
    return next(owners, None)
