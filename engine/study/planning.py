"""From a project's models and table to the campaign that planning works on."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from engine.base import Bools, Floats, InputError, Ints
from engine.base.phrases import count_of
from engine.dataset import Dataset, Field
from engine.domain.axis import FactorAxis
from engine.domain.binding import stated_axis
from engine.domain.region import Region
from engine.explanation.effects_table import share_one_bend
from engine.explanation.profile import Profiler
from engine.planning.campaign import Campaign, CampaignRuns
from engine.planning.curve_goals import parts_of
from engine.planning.goals import Goal
from engine.planning.objective import Objective
from engine.planning.tolerance import Tolerances
from engine.project.project import Project
from engine.project.runs import block_column, hard_columns, has_failed, run_column, run_rows
from engine.study import arrays, questions
from engine.study.curve_planning import held_at, held_axis, later_points, measured_at
from engine.study.region import region_of, with_baseline
from engine.study.schedule import first_readings
from engine.study.study import Draft, Study
from engine.table.cells.states import State
from engine.table.matching import matched
from engine.table.table import Column, Table


def goals_of(project: Project) -> dict[int, Goal]:
    """By modelled result. If none has a goal, the target is to be maximised."""
    goals = project.goals
    if project.shown is not None and not any(goal.is_set for goal in goals.values()):
        goals[project.shown] = replace(goals[project.shown], kind="max")
    return goals


class _RowsByState(NamedTuple):
    """A run whose results were all lost is in none, so that its setting may be offered again."""

    measured: Ints  # in the order of running
    failed: Ints
    pending: Ints
    sealed: Ints  # their cells are not read


class Planning:
    """The target's model first, then those of the other results. Its parts are worked out lazily.

    Settings are in the target's columns. Two are equal when they would give the same answers.
    """

    def __init__(self, drafts: Sequence[Draft]) -> None:
        self.drafts, self.project, self.data = tuple(drafts), drafts[0].project, drafts[0].data
        project, self.goals = self.project, goals_of(self.project)
        models = [(draft.data, draft.profiler) for draft in drafts]
        self._key = (*models, project.table, self.choices)

    @property
    def choices(self) -> Hashable:
        """All that the answers depend on, beside the models and the table."""
        project = self.project
        rows = (project.excluded, project.sealed)
        return (*rows, project.domain, project.candidates, *self.goals.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Planning) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self.data)

    @property
    def lacking(self) -> list[int]:
        """The results that have a goal but no validated model here."""
        ready = {draft.data.target.id for draft in self.drafts if isinstance(draft, Study)}
        return [own for own, goal in self.goals.items() if goal.is_set and own not in ready]

    @cached_property
    def region(self) -> Region:
        return region_of(self.project, self.data, list(filter(None, self._axes.values())))

    @cached_property
    def _axes(self) -> dict[int, Field | None]:
        """By result: the axis of its curve, if it has one that nobody sets."""
        return {
            draft.data.target.id: held_axis(draft.data, self.goals[draft.data.target.id])
            for draft in self.drafts
        }

    @cached_property
    def profiler(self) -> Profiler:
        """The target's, following the project's rules."""
        return replace(self.drafts[0].profiler, region=self.region)

    @cached_property
    def objectives(self) -> tuple[Objective, ...]:
        """One for each result, or for each place on a curve that has a goal."""
        drafts = {draft.data.target.id: draft for draft in self.drafts}
        return tuple(
            Objective(
                data,
                draft.model,
                goal,
                draft.validation if isinstance(draft, Study) else None,
                partial(_in_own_columns, self.region, data),
            )
            for own, whole in self.goals.items()
            if (draft := drafts.get(own))
            for data, goal in parts_of(draft.data, whole, self._axes[own])
        )

    @cached_property
    def campaign(self) -> Campaign:
        objectives = self.objectives
        factors = {c: self.project.domain.factor(self.data.fields[c].id) for c in self.region.axes}
        widths = {c: factor.tolerance for c, factor in factors.items() if factor.tolerance}
        tolerances = Tolerances(self.region, widths) if widths else None
        hard_ids = hard_columns(self.project)
        return Campaign(
            objectives,
            self._runs(objectives),
            self.region,
            self.data.samples.inputs,
            tolerances,
            hard=tuple(c for c, field in enumerate(self.data.features) if field.id in hard_ids),
            block_size=self.project.domain.block_size if block_column(self.project) else None,
            maybe_curved=self._maybe_curved(),
            stated_ranges=self._stated_ranges(),
        )

    def _stated_ranges(self) -> dict[int, FactorAxis]:
        """A listed setting need not lie on the steps. A condition's stated value is no range."""
        ranges, region = dict[int, FactorAxis](), self.region
        if region.unusable_rule:  # which may be a range, and stops all advice
            return ranges
        for column, field in enumerate(region.fields):
            factor = self.project.domain.factor(field.id)
            if factor.is_stated and not field.is_condition:
                off = region.axes[column].off if column in region.axes else None
                axis = stated_axis(field, factor)
                ranges[column] = replace(axis, step=None, is_log=False, off=off)
        return ranges

    def _maybe_curved(self) -> tuple[int, ...]:
        ids: set[int] = set()
        for draft in self.drafts:
            if isinstance(draft, Study) and self.goals[draft.data.target.id].is_set:
                ids |= _in_unplaced_bend(draft)
        return tuple(c for c, field in enumerate(self.data.features) if field.id in ids)

    @cached_property
    def blank_rows(self) -> Ints:
        """Rows with settings and empty results: a list of candidates, or runs under way."""
        project = self.project
        is_blank = self._is_listed & ~project.table.is_among(
            project.sealed | project.exchange.readings
        )
        is_blank &= ~has_failed(project)
        for column in self._wanted_columns:
            is_blank &= (
                column.missing if column.odd is None else column.missing & (column.odd == "")
            )
        return np.flatnonzero(is_blank)

    def picks_from_rows(self, count: int) -> bool:
        """Unless the project says, blank rows are candidates if there are more than are wanted.

        Those of a design, which numbered them, are under way.
        """
        if said := self.project.candidates:
            return said == "rows"
        if len(self.blank_rows) and self.data.samples.structured and self.region.obstacle:
            return True
        counter = run_column(self.project)
        return len(self.blank_rows) > count and not (counter and counter.reason == "chosen")

    def among_rows(self) -> tuple[Campaign, Floats]:
        """The blank rows' settings, and the campaign in which they are not yet under way."""
        if not len(self.blank_rows):
            raise InputError(
                f"Add rows with their settings filled in and {self.data.target.name} blank."
            )
        campaign, x = self.campaign, self.settings(self.blank_rows)
        pending = self.settings(np.setdiff1d(self._rows_by_state.pending, self.blank_rows))
        pending = self.region.under_conditions(pending)
        return replace(campaign, runs=replace(campaign.runs, pending=pending)), x

    def next_round(self, count: int) -> tuple[Campaign, Floats | None]:
        """The campaign, and the candidates unless any setting in the ranges will do."""
        return self.among_rows() if self.picks_from_rows(count) else (self.campaign, None)

    def settings(self, rows: Ints) -> Floats:
        return arrays.matrix(self.project.table, rows, self.region.fields)

    def listed_settings(self, listed: Table) -> Floats:
        """Of another file's rows, which need not have the conditions."""
        needed = arrays.needed_ids(self.project) - arrays.condition_ids(self.project)
        table = matched(listed, self.project.table, needed)
        return arrays.matrix(table, np.arange(len(table)), self.region.fields)

    @cached_property
    def _wanted_columns(self) -> list[Column]:
        project, wanted = self.project, (own for own, goal in self.goals.items() if goal.is_set)
        return [project.whole(project.table.column(own)) for own in wanted]

    @cached_property
    def _is_listed(self) -> Bools:
        """Per row of the table: not excluded, and with some setting."""
        return np.isin(np.arange(len(self.project.table)), run_rows(self.project))

    @cached_property
    def _is_unread(self) -> Bools:
        """Per row: a result with a goal came after its model was frozen, so it is as if pending."""
        project, table = self.project, self.project.table
        is_unread = np.zeros(len(table), bool)
        for frozen in project.frozen:
            if frozen.column in self.goals and self.goals[frozen.column].is_set:
                has_result = ~project.whole(table.column(frozen.column)).missing
                is_unread |= has_result & ~table.is_among(frozen.learned_ids | project.sealed)
        return is_unread & self._is_listed

    @property
    def about_frozen(self) -> str:
        """What advice from a frozen model does not know. Empty if it knows all."""
        unread = np.flatnonzero(self._is_unread)
        if not (count := len(first_readings(self.project, self.data, unread))):
            return ""
        return (
            f"The model is frozen, so it takes {count_of(count, 'later run')} as pending, whatever "
            "came out. Unfreeze it to learn from the results."
        )

    @cached_property
    def _rows_by_state(self) -> _RowsByState:
        project = self.project
        states = np.array([column.states.state for column in self._wanted_columns])
        is_sealed = self._is_listed & project.table.is_among(project.sealed)
        is_open, is_failed = self._is_listed & ~is_sealed, (states == State.FAILED).any(axis=0)
        has_no_result = np.isin(states, (State.PENDING, State.LOST)).all(axis=0)
        is_failed |= has_no_result & has_failed(project)  # as noted under a result with no goal
        is_pending = has_no_result & (states == State.PENDING).any(axis=0)
        is_pending = (is_pending | self._is_unread) & ~is_failed
        measured = np.flatnonzero(is_open & ~is_failed & ~has_no_result & ~is_pending)
        for column in project.columns_as("time")[:1]:
            measured = measured[np.argsort(column.values[measured], kind="stable")]
        failed, pending = (np.flatnonzero(is_open & state) for state in (is_failed, is_pending))
        return _RowsByState(measured, failed, pending, np.flatnonzero(is_sealed))

    def _runs(self, objectives: Sequence[Objective]) -> CampaignRuns:
        table, (rows, *others) = self.project.table, self._rows_by_state
        if not len(rows):
            raise InputError(
                self.about_frozen
                or "Every run so far failed in some result, so there is none to build on."
            )
        for one in (one for one in objectives if one.is_of_point):
            rows = rows[~np.isin(rows, later_points(one.data))]
            others = [first_readings(self.project, one.data, own) for own in others]
        results = np.full((len(rows), len(objectives)), np.nan)
        is_bound, is_doubted = np.zeros((2, *results.shape), bool)
        row_ids = table.row_ids[rows]
        for place, one in enumerate(objectives):
            positions = np.array([one.data.position_of_id.get(i, -1) for i in row_ids.tolist()])
            is_known, states = positions >= 0, table.column(one.data.target.id).states
            results[is_known, place] = one.data.samples.y[positions[is_known]]
            if one.is_of_point:
                column = measured_at(self.project, one.data)
                results[:, place], states = column.values[rows], column.states
            is_doubted[is_known, place] = one.model.is_doubted[positions[is_known]]
            is_bound[:, place] = states.is_bound[rows] & one.goal.is_set
        failed, pending, sealed = map(self.settings, others)
        pending = self.region.under_conditions(pending)
        return CampaignRuns(
            self.settings(rows), results, row_ids, is_bound, is_doubted, pending, failed, sealed
        )


def complete_planning(studies: Sequence[Study]) -> Planning:
    """Refused unless every result that has a goal has its model."""
    if (planning := Planning(studies)).lacking:
        name = planning.project.whole(planning.project.table.column(planning.lacking[0])).name
        raise InputError(f"{name} has a goal, but cannot be predicted.")
    return planning


def _in_unplaced_bend(study: Study) -> set[int]:
    """The ids of the factors that share a clear curvature in the effects table."""
    if not share_one_bend(study.data):
        return set()
    table = questions.table_of_effects(study).answer()
    bends = [bend for bend in table.unplaced_bends if bend.is_clear] if table else []
    terms = [term for bend in bends for term in (bend.term, *bend.aliases) if term.is_bend]
    return {study.data.fields[term.factors[0].columns[0]].id for term in terms}


def _in_own_columns(region: Region, data: Dataset, x: Floats) -> Floats:
    if region.fields != data.fields:
        x = region.recoded(x, data.fields)
    elif not data.samples.baseline:
        return held_at(data, x)
    return with_baseline(data)(held_at(data, x))
