"""Add another table or project as a related campaign, or remove one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.base import InputError, Ints, limits
from engine.base.phrases import count_of, listing
from engine.dataset import Field, check_finite
from engine.edits.rows import grown
from engine.edits.settle import free_name
from engine.numerics.loans.lender import FEWEST_SETTINGS, MOST_ROWS
from engine.project.project import Project
from engine.project.related import RelatedCampaign, RelatedColumn
from engine.study import arrays, detection
from engine.study.related import is_one_number, is_own_run
from engine.table.cells import units
from engine.table.matching import Corrections, Matching, Pair, match
from engine.table.table import Column, Table


def open_rows(other: Project) -> Table:
    """Without the rows that are excluded or sealed there. A row's id becomes its number."""
    rows = np.flatnonzero(~other.table.is_among(other.excluded | other.sealed))
    return replace(other.table.take(rows), row_ids=rows + 1)


def match_related(project: Project, other: Project, told: Corrections | None = None) -> Matching:
    """As for appending. A result under quite another name is guessed, if only one column fits."""
    told = told or Corrections()
    matching = match(open_rows(other), _with_stated_levels(project), told)
    matching = _without_idle_levels(project, matching)
    target = next((column for column in matching.lacking if column.id == project.shown), None)
    if target is None or (spare := _sole_spare_result(matching, other, told)) is None:
        return matching
    guess = Pair(spare.theirs, target, is_guess=True)
    return replace(matching, pairs=tuple(guess if p is spare else p for p in matching.pairs))


def _sole_spare_result(matching: Matching, other: Project, told: Corrections) -> Pair | None:
    """Of their unmatched columns of numbers: their own target, or else the only one."""
    spare = [
        pair
        for pair in matching.pairs
        if not pair.ours and pair.theirs.name not in told.columns
        if pair.theirs.kind == "number" and pair.theirs.role in ("feature", "result")
    ]
    spare = [pair for pair in spare if pair.theirs.id == other.shown] or spare
    return spare[0] if len(spare) == 1 else None


def _with_stated_levels(project: Project) -> Table:
    """With further rows that hold the stated levels, since no run may have tried those yet."""
    stated = {factor.column: factor.levels for factor in project.domain.factors if factor.levels}
    if not stated:
        return project.table
    table = grown(project, max(map(len, stated.values())))
    for own, levels in stated.items():
        if not (column := table.column(own)).is_numeric:
            column.values[-len(levels) :] = levels  # of an array that nothing shares yet
    return table


def _without_idle_levels(project: Project, matching: Matching) -> Matching:
    """A new level of a column that is no feature, such as the substrate, raises no question."""
    features = {column.id for column in project.features}
    pairs = (
        pair
        if pair.ours is None or pair.ours.id in features
        else replace(pair, levels=tuple(level for level in pair.levels if level.ours))
        for pair in matching.pairs
    )
    return replace(matching, pairs=tuple(pairs))


def add_related(project: Project, other: Project, matching: Matching) -> Project:
    """A file that was added before takes the place of its earlier self."""
    if not project.modelled:
        raise InputError("Choose the column to predict first, and then add a related campaign.")
    foreign = _foreign_units(matching)
    matching = _without_units(matching, foreign)
    table = matching.aligned()
    matching.check({column.id for column in project.features})
    rows = _measured_rows(project, table)
    if all(table.column(column.id).missing[rows].all() for column in project.features):
        factors = listing([column.name for column in project.features])
        raise InputError(f"It has none of this project's factors: {factors}.")
    given = (table.column(own) for own in matching.shared)
    columns = tuple(_kept(column.take(rows), table.row_ids[rows], foreign) for column in given)
    digest = other.source.sha256
    others = [one for one in project.related if not (digest and one.sha256 == digest)]
    name = free_name(other.source.name, (one.name for one in others))
    notes = (*_column_notes(project, matching, foreign), *_row_notes(other, matching, len(rows)))
    if project.target and (copies := int(is_own_run(project, table).sum())):
        notes += (f"It has {count_of(copies, 'row')} of your own table, which it will not lend.",)
    added = RelatedCampaign(name, tuple(table.row_ids[rows].tolist()), columns, digest, notes)
    return replace(project, related=(*others, added))


def remove_related(project: Project, name: str) -> Project:
    kept = tuple(one for one in project.related if one.name != name)
    if len(kept) == len(project.related):
        known = listing([one.name for one in project.related]) or "none"
        raise InputError(f"There is no related campaign “{name}”. This project has {known}.")
    return replace(project, related=kept)


def with_related_of(old: Project, new: Project) -> Project:
    """For a campaign that is planned anew. Cells go with the columns that kept their titles."""
    by_title = {column.title: column.id for column in new.table.columns}
    new_ids = {c.id: by_title[c.title] for c in old.table.columns if c.title in by_title}
    carried = []
    for campaign in old.related:
        kept = campaign.within(new_ids).columns
        columns = tuple(replace(one, column=new_ids[one.column]) for one in kept)
        carried.append(replace(campaign, columns=columns))
    return replace(new, related=tuple(carried))


def _foreign_units(matching: Matching) -> dict[int, str]:
    """By result, their unit where it cannot become ours. The model learns the scale anyway."""
    return {
        pair.ours.id: pair.theirs.unit
        for pair in matching.pairs
        if pair.ours and pair.ours.role == "result" and pair.ours.unit and pair.theirs.unit
        if units.conversion(pair.theirs.unit, pair.ours.unit) is None
    }


def _without_units(matching: Matching, foreign: dict[int, str]) -> Matching:
    pairs = (
        replace(pair, theirs=replace(pair.theirs, unit=""))
        if pair.ours and pair.ours.id in foreign
        else pair
        for pair in matching.pairs
    )
    return replace(matching, pairs=tuple(pairs))


def _measured_rows(project: Project, table: Table) -> Ints:
    results = [column for column in project.modelled if is_one_number(project, column)]
    if not results:
        raise InputError("Only a result that is one number can learn from a related campaign.")
    is_measured = np.array([detection.has_result(table.column(one.id)) for one in results])
    names = " or ".join(column.name for column in results)
    if not is_measured.any():
        raise InputError(f"It has no results for {names}. Say which of its columns holds them.")
    if (most := int(is_measured.sum(axis=1).max())) < FEWEST_SETTINGS:
        raise InputError(
            f"It has {names} in only {count_of(most, 'row')}, and needs {FEWEST_SETTINGS}."
        )
    if most > limits.MAX_SETTINGS:
        raise InputError(f"It has {most:,} rows, and the limit is {limits.MAX_SETTINGS:,}.")
    return np.flatnonzero(is_measured.any(axis=0))


def _kept(column: Column, row_numbers: Ints, foreign: dict[int, str]) -> RelatedColumn:
    """A bound such as “<0.05” is kept as a number a little beyond its limit."""
    if not column.is_numeric:
        return RelatedColumn(column.id, labels=tuple(column.values.tolist()))
    field = Field(column.name, column.unit, detection_limit=detection.detection_limit(column))
    values = detection.stand_ins(column, field)
    check_finite(values[:, None], [field], row_numbers)
    numbers = tuple(None if np.isnan(value) else value for value in values.tolist())
    return RelatedColumn(column.id, numbers, foreign_unit=foreign.get(column.id, ""))


def _column_notes(project: Project, matching: Matching, foreign: dict[int, str]) -> Iterator[str]:
    yield from matching.notes
    for own, unit in foreign.items():
        result = project.table.column(own)
        yield f"Its {result.name} is in {unit}, not {result.unit}, so the scale is learned."
    needed = arrays.needed_ids(project) - {project.response.baseline}
    if lacking := [column.name for column in matching.lacking if column.id in needed]:
        yield f"It lacks {listing(lacking)}, so it says nothing about that."
    if extra := [column.name for column in matching.new if column.role != "label"]:
        yield f"Left out, since this project has no such column: {listing(extra)}."
    unused = (pair.ours for pair in matching.pairs if pair.ours and _is_varied(pair.theirs))
    if idle := [column.name for column in unused if column.role in ("label", "ignored")]:
        yield f"It varies {listing(idle)}, which is no feature here, so that counts as scatter."


def _row_notes(other: Project, matching: Matching, count: int) -> Iterator[str]:
    """`count` is the number of its rows that are kept."""
    if withheld := len(other.table) - len(matching.other):
        yield f"Left out {count_of(withheld, 'row')} that it excludes or sets aside."
    if unmeasured := len(matching.other) - count:
        yield f"Left out {count_of(unmeasured, 'row')} with no result."
    if count > MOST_ROWS:
        yield f"The model learns from {MOST_ROWS:,} of its rows, drawn at random."


def _is_varied(column: Column) -> bool:
    return column.role == "feature" and len(np.unique(column.values[~column.missing])) > 1
