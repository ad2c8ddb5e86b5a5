"""What each column holds, for a first look at a table that has no target yet."""

import math
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints, phrases
from engine.base.limits import MIN_SETTINGS
from engine.dataset import Field
from engine.dataset.relations import associations
from engine.project.forms import notation
from engine.project.project import Project
from engine.table.arrays import ArrayColumn
from engine.table.cells.states import State
from engine.table.table import Column

EDGE_COLUMNS = 40  # of a very wide table, only those near its ends are described
MOST_COMPARED = 2000  # rows
BINS = 16
TELLING = 0.5  # the least association worth a mention
GAPS = {
    "blank": (State.PENDING,),
    "beyond a limit": (State.BELOW, State.ABOVE),
    "failed": (State.FAILED,),
    "without a reading": (State.LOST,),
}


@dataclass(frozen=True, eq=False)
class ColumnOverview:
    id: int
    title: str
    can_be_predicted: bool
    is_too_empty: bool  # to learn from
    values: str  # their range, or the commonest of them
    gaps: str
    histogram: Ints  # counts in even bins, or of the commonest levels
    partner: str  # the column that it goes with most, if clearly


def overview(project: Project) -> list[ColumnOverview]:
    """Rows set aside for the final test are not looked at."""
    table = project.table
    rows = np.flatnonzero(~table.is_among(project.excluded | project.sealed))
    plain = table.without_spectra
    near = dict.fromkeys([*plain[:EDGE_COLUMNS], *plain[-EDGE_COLUMNS:]])
    columns = [column.take(rows) for column in near]
    partners = _partners(columns)
    spectra = [_spectrum(spectrum) for spectrum in table.spectra]
    return spectra + [
        ColumnOverview(
            column.id,
            column.title,
            column.kind != "text" and not notation(column) and _varies(column),
            int((~column.missing).sum()) < MIN_SETTINGS,
            _values(column),
            _gaps(column),
            _histogram(column),
            partners.get(column.id, ""),
        )
        for column in columns
    ]


def _spectrum(array: ArrayColumn) -> ColumnOverview:
    count, nothing = phrases.count_of(len(array), "channel"), np.zeros(0, np.int64)
    return ColumnOverview(array.ids[0], array.title, False, False, count, "", nothing, "")


def _varies(column: Column) -> bool:
    known = column.values[~column.missing]
    return bool((known != known[:1]).any())


def _commonest(column: Column) -> tuple[list[str], Ints]:
    levels, counts = np.unique(column.values[~column.missing], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return levels[order].tolist(), counts[order]


def _values(column: Column) -> str:
    if column.missing.all():
        return ""
    if not column.is_numeric:
        levels, _ = _commonest(column)
        named = ", ".join(phrases.shorten(level, 18) for level in levels[:4])
        more = ", …" if len(levels) > 4 else ""
        return f"{len(levels):,} kinds: {named}{more}" if len(levels) > 1 else f"always {named}"
    show, known = Field("", is_date=column.kind == "date").show, column.values[~column.missing]
    if (count := len(np.unique(known))) == 1:
        return f"always {show(known[0])}"
    return f"{show(known.min())} to {show(known.max())}, {count:,} values"


def _gaps(column: Column) -> str:
    counts = {name: int(np.isin(column.states.state, own).sum()) for name, own in GAPS.items()}
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def _histogram(column: Column) -> Ints:
    if not _varies(column) or column.kind == "text":
        return np.zeros(0, np.int64)
    if not column.is_numeric:
        return _commonest(column)[1][:BINS]
    known = np.nan_to_num(column.values[~column.missing]) / 4  # so that their range is finite
    place = (known - known.min()) / (np.ptp(known) or 1.0)
    return np.histogram(place, BINS, (0, 1))[0]


def _partners(columns: list[Column]) -> dict[int, str]:
    usable = [c for c in columns if c.kind != "text" and c.role != "label" and _varies(c)]
    if len(usable) < 2:
        return {}
    rows = len(usable[0].values)
    codes = np.column_stack(list(map(_ranks, usable)))[:: math.ceil(rows / MOST_COMPARED)]
    strength = associations(codes, np.array([not column.is_numeric for column in usable]))
    np.fill_diagonal(strength, 0)
    least = max(TELLING, 3 / len(codes) ** 0.5)  # three standard errors of a chance correlation
    return {
        column.id: f"{phrases.shorten(usable[best].name, 24)} ({phrases.justified(own[best], 0.1)})"
        for column, own, best in zip(usable, strength, np.abs(strength).argmax(axis=1), strict=True)
        if abs(own[best]) > least
    }


def _ranks(column: Column) -> Floats:
    ranks = np.unique(column.values, return_inverse=True)[1]
    return np.where(column.missing, np.nan, ranks)
