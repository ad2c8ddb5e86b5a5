"""The rows that are runs: those that were made, and those still to make."""

import re

import numpy as np

from engine.base import Bools, Ints
from engine.base.limits import MIN_SETTINGS
from engine.base.phrases import count_of
from engine.project.project import Project
from engine.project.row_names import RUN, counter_names
from engine.table.cells.states import State
from engine.table.table import Column

_BLOCK = re.compile(r"\b(day|batch|block|plate)(?:e?s)?\b", re.IGNORECASE)


def run_column(project: Project) -> Column | None:
    """The label column that numbers the runs. One that was made again may keep its number."""
    counters: dict[Column, int] = {}
    for column in project.columns_as("label"):
        if column.kind != "number" or column.formula or column.reason == "repeat":
            continue
        known = column.values[~column.missing]
        repeats = len(known) - len(np.unique(known))
        if (known == known.round()).all() and (
            3 * repeats <= len(known) or column.name in counter_names(RUN)
        ):
            counters[column] = repeats
    return min(counters, key=counters.__getitem__, default=None)


def block_column(project: Project) -> Column | None:
    """The group column that numbers the days or batches. Dates cannot be planned ahead."""
    groups = (c for c in project.columns_as("group") if c.kind != "date" and not c.formula)
    return next((column for column in groups if _BLOCK.search(column.origin.name)), None)


def block_word(project: Project) -> str:
    """Such as “day” or “batch”."""
    found = _BLOCK.search(column.origin.name) if (column := block_column(project)) else None
    return found[1].lower() if found else "day"


def hard_columns(project: Project) -> list[int]:
    """The ids of the factors that are hard to change."""
    hard = (project.table.column(one.column) for one in project.domain.factors if one.is_hard)
    return [column.id for column in hard if project.role_of(column) == "feature"]


def blank_conditions(project: Project) -> list[Column]:
    """The conditions that new rows leave for the user to fill in: today's value was not given."""
    conditions = project.columns_as("condition")
    return [column for column in conditions if not project.domain.factor(column.id).is_fixed]


def run_rows(project: Project) -> Ints:
    """Places of the rows that have a setting and are not excluded, whatever their results."""
    is_blank = np.ones(len(project.table), bool)
    for column in project.features:
        if not (is_blank := is_blank & column.missing).any():
            break
    return np.flatnonzero(~is_blank & ~project.table.is_among(project.excluded))


def made_rows(project: Project) -> Ints:
    """The runs with some outcome, be it a failure."""
    rows = run_rows(project)
    return rows[~_is_waiting(project)[rows]]


def waiting_rows(project: Project) -> Ints:
    """The runs with no outcome at all yet."""
    rows = run_rows(project)
    return rows[_is_waiting(project)[rows]]


def has_failed(project: Project) -> Bools:
    """Per row: whether the run failed. One that failed in one result has failed in all."""
    states = [project.whole(column).states.state for column in project.modelled]
    return np.asarray(np.equal(states, State.FAILED).any(axis=0))


def unfinished_rows(project: Project) -> Ints:
    """The waiting runs, and those that still await a result, unless they failed or are sealed."""
    table = project.table
    is_partial = np.zeros(len(table), bool)
    is_closed = table.is_among(project.sealed | project.exchange.readings) | has_failed(project)
    for column in project.modelled:
        if not column.formula:
            is_partial |= _awaits(project, column)
    rows = run_rows(project)
    return np.asarray(rows[(is_partial & ~is_closed | _is_waiting(project))[rows]])


def last_finished_id(project: Project) -> int:
    """The highest id of a run that needs nothing more, or -1."""
    finished = np.setdiff1d(run_rows(project), unfinished_rows(project))
    return int(project.table.row_ids[finished].max(initial=-1)) if project.modelled else -1


def _awaits(project: Project, result: Column) -> Bools:
    """Per row: whether this result is still to come. A blank in an old run is only a gap."""
    ids = project.table.row_ids
    is_pending = project.whole(result).states.state == State.PENDING
    is_awaited = is_pending & ~np.isin(ids, _gaps(project, result))
    for brought in project.exchange.brought:
        if brought.column == result.id:
            is_awaited &= ids > brought.after_row
    return np.asarray(is_awaited)


def _gaps(project: Project, result: Column) -> Ints:
    """The ids of the runs that the source had made, down to its last one with this result."""
    read = project.as_read
    if read is None or result.id not in read.index_of_id:
        return np.empty(0, np.int64)
    has = {
        column.id: read.column(column.id).states.state != State.PENDING
        for column in project.modelled
        if column.id in read.index_of_id
    }
    is_made = np.any(list(has.values()), axis=0)
    end = np.flatnonzero(has[result.id]).max(initial=0)
    return np.asarray(read.row_ids[:end][is_made[:end]])


def awaiting(project: Project) -> str:
    """What to do, if the target has too few results for a model only because runs are waiting."""
    target = project.target and project.whole(project.target)
    if target is None or (~target.missing).sum() >= MIN_SETTINGS:
        return ""
    if (waiting := len(waiting_rows(project))) + (~target.missing).sum() < MIN_SETTINGS:
        return ""
    return (
        f"Waiting for the results of {count_of(waiting, 'run')}. Type them into the table, or "
        f"open the filled run sheet. A model of {target.name} needs at least {MIN_SETTINGS}."
    )


def _is_waiting(project: Project) -> Bools:
    measured = (project.whole(column) for column in project.modelled if not column.formula)
    pending = [column.states.state == State.PENDING for column in measured]
    if not pending:
        return np.zeros(len(project.table), bool)
    return np.asarray(np.all(pending, axis=0) & ~project.table.is_among(project.exchange.readings))


def waiting_ids(project: Project) -> frozenset[int]:
    return frozenset(project.table.row_ids[waiting_rows(project)].tolist())
