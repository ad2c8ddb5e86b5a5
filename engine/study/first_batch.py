"""Planning for a project whose related campaigns must stand in for a model of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Floats, InputError, Ints, Progress, share, silent
from engine.dataset import Dataset
from engine.domain.region import Region
from engine.explanation.profile import ProfileMetadata, Profiler
from engine.numerics.borrowing import stand_in
from engine.planning.campaign import CampaignRuns
from engine.planning.first_batch import FirstBatch, first_batch
from engine.planning.objective import Objective
from engine.project.project import Project
from engine.project.runs import waiting_ids
from engine.study import related
from engine.study.few_results import own_runs, target_field
from engine.study.fingerprints import digest_of
from engine.study.planning import Planning, goals_of
from engine.study.region import region_of
from engine.study.store import FEW, Question, Store
from engine.study.study import Draft
from engine.table.matching import joined
from engine.table.table import Table
from engine.wording import first_batch as wording
from engine.wording.advice import factor_columns


@dataclass(frozen=True, eq=False)
class FirstAdvice:
    batch: FirstBatch
    statement: str
    sentences: tuple[tuple[str, ...], ...]  # per run: those of its reason
    rows: Ints | None  # the places of the picks, if they are blank rows of the table

    @property
    def reasons(self) -> tuple[str, ...]:
        return tuple(" ".join(own) for own in self.sentences)

    @property
    def table(self) -> list[list[str]]:
        columns = [*factor_columns(self.batch.campaign, self.batch.x), ["Why", *self.reasons]]
        if self.rows is not None:
            columns.insert(0, ["Row", *(str(row + 1) for row in self.rows)])
        return [list(line) for line in zip(*columns, strict=True)]


def first_advice(
    store: Store, project: Project, count: int, listed: Table | None = None, in_place: bool = False
) -> Question[FirstAdvice]:
    """From the rows of another file if one is `listed`, or else from where the project says.

    With `in_place`, the batch is to replace the runs that are waiting, so it ignores them.
    """

    def work(progress: Progress) -> Iterator[FirstAdvice]:
        start = project
        if in_place:
            start = replace(project, excluded=project.excluded | waiting_ids(project))
        planning = _FirstPlanning(store, start, share(progress, 0, 0.7))
        if listed is None:
            campaign, candidates = planning.next_round(count)
        else:
            campaign, candidates = planning.campaign, planning.listed_settings(listed)
        is_from_rows = candidates is not None and listed is None
        batch = first_batch(
            campaign, count, candidates, share(progress, 0.7, 1), project.options.seed
        )
        sources = planning.sources
        yield FirstAdvice(
            batch,
            wording.statement(batch, sources, planning.unheeded, not _is_all_stated(project)),
            wording.reasons(batch, sources),
            planning.blank_rows[batch.positions] if is_from_rows else None,
        )

    choices = (project.responses, project.domain, project.candidates, count, listed, in_place)
    return Question(store, "first batch", (project.model_inputs, choices), work, FEW)


class _FirstPlanning(Planning):
    """Its models are stand-ins, of the results that have a goal and a related campaign."""

    def __init__(self, store: Store, project: Project, progress: Progress = silent) -> None:
        self._region = _first_region(project)
        self._fields = related.with_related_levels(project, self._region.fields)
        self.sources: list[related.Offer] = []  # of the first result that has any
        self.unheeded: list[str] = []  # the results that have a goal, and nothing to go by
        wanted = [own for own, goal in goals_of(project).items() if goal.is_set]
        drafts = []
        for shown in map(project.showing, wanted):
            if draft := self._draft(store, shown, progress):
                drafts.append(draft)
            elif shown.target:
                self.unheeded.append(shown.target.name)
        if not drafts:
            raise InputError(f"{self.unheeded[0]} has a goal, but no related campaign has it.")
        super().__init__(drafts)

    def _draft(self, store: Store, project: Project, progress: Progress) -> Draft | None:
        if not (campaigns := related.lending_campaigns(project)):
            return None
        by_id = {field.id: field for field in self._fields}
        fields = tuple(by_id[one.id] for one in project.features if one.id in by_id)
        own, offers = own_runs(project, campaigns, fields)
        self.sources = self.sources or offers
        options = replace(project.options.as_tuned(), model="auto")
        key = (digest_of(own), options)
        question = Question(store, "stand-in", key, lambda p: [stand_in(own, options, p)], FEW)
        model = question.answer(progress)
        numbers = np.arange(len(model.samples))
        data = Dataset(model.samples, fields, target_field(project), numbers, numbers + 1)
        return Draft(
            project, data, model, Profiler(data, model, ProfileMetadata.of(data, model)), ""
        )

    @cached_property
    def region(self) -> Region:
        return self._region

    def _runs(self, objectives: Sequence[Objective]) -> CampaignRuns:
        """Too few runs are known to model failure, so a failed one is merely kept away from."""
        measured, failed, pending, sealed = map(self.settings, self._rows_by_state)
        pending = self.region.under_conditions(pending)
        runs = CampaignRuns.plain(np.vstack([measured, failed]), len(objectives))
        return replace(runs, pending=pending, withheld=sealed)


def _is_all_stated(project: Project) -> bool:
    factors = (column for column in project.columns_as("feature") if not column.formula)
    return all(project.domain.factor(column.id).is_stated for column in factors)


def _first_region(project: Project) -> Region:
    """A factor with no stated range may take the values of the related campaigns too."""
    if _is_all_stated(project):
        return region_of(project)
    columns = project.table.columns
    for campaign in project.related:
        theirs = campaign.table_like(project.table).columns
        columns = tuple(joined(top, bottom) for top, bottom in zip(columns, theirs, strict=True))
    count, own_ids = len(columns[0].values), project.table.row_ids
    row_ids = np.append(own_ids, -1 - np.arange(count - len(own_ids)))
    table = replace(project.table, columns=columns, row_ids=row_ids)
    # With a result in every row, the runs that are waiting count towards the ranges as well.
    made: Floats = np.zeros(count)
    results = (replace(column, kind="number", values=made, odd=None) for column in project.modelled)
    return region_of(replace(project, table=table.with_columns(*results)))
