"""The rows that a result may borrow: those of related campaigns, and of its other results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.base import Bools, Ints
from engine.dataset import Dataset, Field, check_finite
from engine.dataset.provenance import Provenance
from engine.numerics.loans.lender import FEWEST_SETTINGS, MORE_TIMES, MOST_OWN
from engine.numerics.related import Related, Tie
from engine.numerics.samples import Samples
from engine.project.natural_bounds import natural_bounds
from engine.project.project import Project
from engine.project.related import RelatedCampaign
from engine.study import arrays, detection
from engine.study.fingerprints import digest_of
from engine.study.groups import asked_groups
from engine.table.alignment import MOST_COMPARED
from engine.table.table import Column, Table

MOST_RESULTS = 3  # that are asked: those with the most rows

Offer = tuple[Provenance, Related]


def borrowing_dataset(project: Project) -> Dataset:
    """The target's dataset, with whatever it may borrow from."""
    data = arrays.dataset(project)
    if project.options.model != "auto" or not is_one_number(project, project.target):
        return data
    campaigns = lending_campaigns(project)
    results = lending_results(project) if project.response.borrows else []
    if not campaigns and not results:
        return data
    data = replace(data, fields=with_related_levels(project, data.fields, results))
    # `is_own_run` goes by the cells. Only as features is a mixture the same in any order.
    offers = [
        (lender, source.without_copies(data.samples))
        for lender, source in campaign_offers(project, campaigns, data.fields, data.target)
    ]
    offers += [_result_offer(project, data, result) for result in results]
    lenders, related = zip(*offers, strict=True)
    failed = arrays.failed_settings(project, data.features)  # anew, for the levels just added
    samples = replace(data.samples, related=related, failed=failed)
    return replace(data, samples=samples, lenders=lenders)


def with_fits_from(earlier: Dataset, data: Dataset) -> Dataset:
    """A related campaign that has not changed keeps the models that were fitted to it."""
    if not data.samples.related:
        return data

    def key(source: Related) -> tuple[str, str, bytes]:
        return source.name, digest_of(source.samples), source.rows.tobytes()

    kept = {key(one): one for one in earlier.samples.related}
    related = tuple(
        one if one.is_result else kept.get(key(one), one) for one in data.samples.related
    )
    return replace(data, samples=replace(data.samples, related=related))


def is_one_number(project: Project, column: Column | None) -> bool:
    """Classes and curves neither borrow nor lend."""
    return column is not None and column.kind == "number" and not project.table.array_of(column.id)


def lending_campaigns(project: Project) -> list[tuple[RelatedCampaign, Table]]:
    """Those that can teach the target, each with its rows that have that result and a setting."""
    found = []
    for campaign in project.related if is_one_number(project, project.target) else ():
        table = campaign.table_like(project.table)
        unmarked = replace(project, table=table, excluded=frozenset(), sealed=frozenset())
        rows = arrays.training_rows(unmarked)
        rows = rows[~is_own_run(project, table)[rows]]
        if _can_teach(unmarked, rows):
            found.append((campaign, table.take(rows)))
    return found


def is_own_run(project: Project, table: Table) -> Bools:
    """Per row of a related campaign: it is in our table too, and would give its result away.

    Two campaigns may agree by chance, as where both yield nothing. It takes a copy for most of
    the settings that they share to have the same results, and not all of those one value.
    """
    target = project.target
    assert target is not None
    shared = [c.id for c in project.features if not table.column(c.id).missing.all()]
    ours, theirs = (_runs(one, shared[:MOST_COMPARED], target.id) for one in (project.table, table))
    measured, tried = {run for run in ours if run[1]}, {setting for setting, _ in theirs}
    comparable = {run for run in measured if run[0] in tried}
    copies = comparable.intersection(theirs)
    if 2 * len(copies) <= len(comparable) or len({result for _, result in copies}) < 2:
        return np.zeros(len(table), bool)
    return np.array([run in copies for run in theirs])


def _runs(table: Table, features: Sequence[int], result: int) -> list[tuple[tuple[str, ...], str]]:
    """Each row's setting and result as text, to the digits that any export keeps."""

    def texts(column: Column) -> list[str]:
        if not column.is_numeric:
            return list(column.values.tolist())
        return ["" if np.isnan(value) else f"{value:.6g}" for value in column.values.tolist()]

    *settings, results = (texts(table.column(own)) for own in (*features, result))
    return [(tuple(cells[row] for cells in settings), one) for row, one in enumerate(results)]


def lending_results(project: Project) -> list[Column]:
    """The other results that are measured on many more rows than the target."""
    others = [column for column in project.columns_as("result") if is_one_number(project, column)]
    if not others or (own := len(arrays.training_rows(project))) > MOST_OWN:
        return []
    counts = {}
    for column in others:
        rows = arrays.training_rows(shown := project.showing(column.id))
        if len(rows) >= MORE_TIMES * own and _can_teach(shown, rows):
            counts[column] = len(rows)
    return sorted(counts, key=lambda column: -counts[column])[:MOST_RESULTS]


def _can_teach(project: Project, rows: Ints) -> bool:
    target = project.target
    if target is None or len(rows) < FEWEST_SETTINGS:
        return False
    results = target.values[rows]
    if len(np.unique(results[np.isfinite(results)])) < 2:
        return False
    return any(len(np.unique(c.values[rows][~c.missing[rows]])) > 1 for c in project.features)


def with_related_levels(
    project: Project, fields: Sequence[Field], results: Sequence[Column] = ()
) -> tuple[Field, ...]:
    """A level that only borrowed rows have tried needs one code, there and in every query."""
    tables = [campaign.table_like(project.table) for campaign in project.related]
    tables += [project.table.take(arrays.training_rows(project.showing(one.id))) for one in results]

    def widened(field: Field) -> Field:
        if not field.levels or field.notation:
            return field
        theirs = {label for table in tables for label in table.column(field.id).values.tolist()}
        return replace(field, levels=(*field.levels, *sorted(theirs - {"", *field.levels})))

    count = len(project.features)
    return (*map(widened, fields[:count]), *fields[count:])


def campaign_offers(
    project: Project,
    campaigns: Sequence[tuple[RelatedCampaign, Table]],
    fields: Sequence[Field],
    target: Field,
) -> Iterator[Offer]:
    """Their days and batches are not ours, so each of their rows counts as a run of its own."""
    for campaign, table in campaigns:
        samples = plain_samples(project, table, np.arange(len(table)), fields, target)
        result = replace(target, unit=campaign.foreign_unit(target.id) or target.unit)
        lender = Provenance(campaign.name, result, tuple(table.row_ids.tolist()))
        yield lender, Related(campaign.name, samples)


def plain_samples(
    project: Project, table: Table, rows: Ints, fields: Sequence[Field], target: Field
) -> Samples:
    """Only the features and the results of these rows."""
    samples = arrays.samples_of(project, table, rows, fields, target, ())
    return replace(
        _without_baseline(samples), noise=None, time=None, tied=None, has_scans=False, trusted=None
    )


def _without_baseline(samples: Samples) -> Samples:
    return replace(samples, x=samples.features, baseline="")


def _result_offer(project: Project, data: Dataset, result: Column) -> Offer:
    """Both results' rows are coded together, so that equal codes mean the same group."""
    own, theirs = data.row_numbers - 1, arrays.training_rows(project.showing(result.id))
    rows = np.union1d(own, theirs)
    limit = detection.detection_limit(result, theirs)
    field = Field(result.name, result.unit, id=result.id, detection_limit=limit)
    check_finite(result.values[theirs, None], [field], theirs + 1)
    # With the other result in the target's place, its rows get the target's features.
    table = project.table.with_columns(replace(result, id=data.target.id))
    both = arrays.samples_of(project, table, rows, data.fields, field, data.groups)
    groups = asked_groups(table, rows, data, both.x)
    both = replace(both, groups=groups, noise=None, natural_bounds=natural_bounds(result))
    codes = [rows, *([] if groups is None else groups.T)]
    if both.tied is not None:
        codes.append(both.tied)
    at_own, at_theirs = np.searchsorted(rows, own), np.searchsorted(rows, theirs)
    ties = tuple(Tie(code[at_own], code[at_theirs]) for code in codes)
    related = Related(result.name, _without_baseline(both.take(at_theirs)), True, ties)
    return Provenance(result.name, field, tuple((theirs + 1).tolist()), is_result=True), related
