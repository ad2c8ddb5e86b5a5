"""A result's model at each stage: a draft, a recalled verdict, a validated study."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Floats, InputError, Ints
from engine.dataset import Dataset
from engine.domain.region import Region
from engine.explanation.neighbours import Explanation, explain_query, explain_row
from engine.explanation.prediction import Predictions
from engine.explanation.profile import Profiler
from engine.findings.finding import Finding
from engine.findings.monitoring import IN_ROUTINE
from engine.findings.rules import rule_findings
from engine.findings.structured import odd_queries, untried_queries
from engine.numerics.borrowing import Likeness
from engine.numerics.model import Model
from engine.numerics.options import Options, Tuning
from engine.project.project import Project
from engine.study import arrays
from engine.study.groups import asked_groups
from engine.study.region import region_of
from engine.study.store import Store
from engine.study.words import about_written_cells
from engine.validation.errors import Errors, summarize
from engine.validation.nested import Validation
from engine.wording.borrowing import borrowing_text, idle_text, leaning_text

NO_TARGET = "Choose the column to predict."
SMALL_UP_TO = 300  # settings, whose models and those of their folds take some tens of megabytes


@dataclass(frozen=True, eq=False)
class Draft:
    """A model that is not yet validated. It can be drawn, but has no error to quote."""

    project: Project
    data: Dataset
    model: Model
    profiler: Profiler
    searched: str  # fingerprint of the rows and options searched; sliders leave it alone

    @cached_property
    def region(self) -> Region:
        return region_of(self.project, self.data)

    def x_of(self, row: int) -> Floats:
        position = self.data.position_of_id.get(int(self.project.table.row_ids[row]))
        if position is not None:
            return np.array(self.data.samples.x[position])
        return np.array(arrays.matrix(self.project.table, np.array([row]), self.data.fields)[0])


@dataclass(frozen=True, eq=False)
class Study(Draft):
    validation: Validation
    errors: Errors
    diagnoses: tuple[Finding, ...]  # of the model, whatever the rules are
    about_error: str
    doubt: str  # about inputs that may be results, until the user has confirmed the set-up
    asked: Ints  # table rows whose target is blank
    asked_x: Floats
    answers: Predictions
    identity: str  # fingerprint of the model itself
    tunings: tuple[Tuning, ...]  # what a project file keeps
    origin: str  # digest of the rows, their names and units, and what the searches found
    table_digest: str  # of the whole table, with the rows and columns that the model leaves out
    store: Store  # of the results that have been worked out from this study, and from others
    likenesses: tuple[Likeness, ...] = ()  # one for each of `data.lenders`

    @property
    def key(self) -> tuple[str, Options]:
        """Equal for two studies that give the same answers about their data, in the same words."""
        return self.origin, self.validation.options

    @property
    def is_large(self) -> bool:
        """Whether its models take too much memory to be kept for undo."""
        return self.data.samples.size > SMALL_UP_TO

    @property
    def verdict(self) -> str:
        return f"{self.about_error} {self.doubt}".rstrip()

    @property
    def borrowing(self) -> str:
        """How alike each source of borrowed rows is, and what it is worth."""
        said = borrowing_text(self.data, self.likenesses)
        lending = {lender.name for lender in self.data.lenders}
        if idle := [one.name for one in self.project.related if one.name not in lending]:
            said += f" {idle_text(idle, self.validation.options)}"
        return said.strip()

    @property
    def full_verdict(self) -> str:
        return f"{self.verdict} {self.borrowing}".rstrip()

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Warnings first. Those of rules and of rows to predict can change with no refit."""
        asked_ids = self.project.table.row_ids[self.asked]
        odd = odd_queries(self.data, self.answers.applicability, self.asked + 1, asked_ids)
        untried = untried_queries(self.data, self.asked_x, self.asked + 1, asked_ids)
        is_frozen = self.project.frozen_model is not None
        found = [
            *rule_findings(self.data, self.region, is_frozen),
            *about_written_cells(self.project),
            *self.diagnoses,
            *odd,
            *untried,
        ]
        if is_frozen:
            found.sort(key=lambda finding: finding.code not in IN_ROUTINE)
        return tuple(sorted(found, key=lambda finding: finding.severity != "warning"))

    @cached_property
    def errors_in_unit(self) -> Errors:
        """As differences in the result's unit, even on a log scale."""
        if not self.data.samples.outcome.is_by_ratio:
            return self.errors
        return summarize(self.data.in_unit, self.validation.in_unit)

    @property
    def first_row_id(self) -> int:
        """The row to explain before the user has picked one: their question, or a typical row."""
        if len(self.asked):
            return int(self.project.table.row_ids[self.asked[0]])
        return int(self.data.row_ids[self.profiler.metadata.typical_row])

    def explain(self, row: int) -> Explanation:
        """Any row of the table, by its place. A row that is tested gets its held-out prediction."""
        if not 0 <= row < len(self.project.table):
            raise InputError(f"There is no row {row + 1}: the table has {len(self.project.table)}.")
        row_id = int(self.project.table.row_ids[row])
        if row_id in self.project.sealed:
            raise InputError(f"Row {row + 1} is set aside for the final test, so it is not shown.")
        position = self.data.position_of_id.get(row_id)
        if position is not None and not self.validation.is_anchor[position]:
            return explain_row(self.data, self.validation, position)
        x = self.x_of(row)
        if arrays.is_empty(x[None], self.data.fields)[0]:
            raise InputError(f"Row {row + 1} is empty. Fill in its settings to get a prediction.")
        groups = asked_groups(self.project.table, np.array([row]), self.data, x[None])
        why = explain_query(self.data, self.validation, x, groups)
        found = self.answers
        for at in np.flatnonzero(self.asked == row).tolist():
            if leaning := leaning_text(self.data, found, at):
                why = replace(
                    why,
                    value=found.value[at],
                    low=found.low[at],
                    high=found.high[at],
                    leaning=leaning,
                )
        return why


@dataclass(frozen=True)
class Recalled:
    """The verdict that was saved with this very model, while the model is solved again."""

    column: int
    verdict: str


def tunings_of(studies: Iterable[Study]) -> tuple[Tuning, ...]:
    return tuple(tuning for study in studies for tuning in study.tunings)
