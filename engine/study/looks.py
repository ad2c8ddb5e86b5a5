"""Run the final test, and keep an honest record of the looks taken."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from engine.base import InputError, Ints
from engine.base.phrases import count_of
from engine.project.project import Project
from engine.study import arrays
from engine.study.study import Study
from engine.table.table import Table
from engine.validation.bounded_claim import BoundedClaim, bounded_claim
from engine.validation.claim import Claim, Look
from engine.validation.plain_test import PlainTest, plain_test
from engine.wording.final_test import caveats, figures_text, judgement_text

ROWS_MARK = "Fingerprint of the test rows: "  # a line of the record, by which they are known again
AFTERWARDS = (
    "These rows had been seen before this claim was tested, so it was not fixed in advance."
)


@dataclass(frozen=True, eq=False)
class FinalTest:
    """A plain validation in figures and words, and the bounded claim if one was made."""

    plain: PlainTest
    figures: str
    judgement: str
    caveats: tuple[str, ...]
    claimed: BoundedClaim | None = None
    is_fixed_in_advance: bool = True

    @property
    def statement(self) -> str:
        """What the record quotes. A claim never goes there without its history."""
        if self.claimed is None:
            return self.figures
        if self.is_fixed_in_advance:
            return self.claimed.statement
        return f"{self.claimed.statement} {AFTERWARDS}"

    @property
    def rows_line(self) -> str:
        return f"{ROWS_MARK}{self.plain.fingerprint}."

    @property
    def details(self) -> tuple[str, ...]:
        claim = (*self.claimed.details, self.figures) if self.claimed else ()
        return (*claim, self.judgement, *self.caveats, self.rows_line)

    @property
    def paragraphs(self) -> list[str]:
        """In the order of reading: the plain figures come first."""
        claim = [self.statement, *self.claimed.details] if self.claimed else []
        return [self.figures, self.judgement, *self.caveats, *claim, self.rows_line]


def run_test(study: Study, table: Table, rows: Ints, claim: Claim) -> FinalTest:
    """`table` has the project's columns. Numbers get a claim only if it has a limit."""
    data, validation = study.data, study.validation
    tested = arrays.tested_samples(study.project, table, rows, data)
    plain = plain_test(data, validation, tested)
    figures, judgement = figures_text(data, plain), judgement_text(data, validation, plain)
    test = FinalTest(plain, figures, judgement, tuple(caveats(data, plain)))
    if claim.limit is None and data.samples.outcome.is_numeric:
        return test
    claimed = bounded_claim(data, plain, claim)
    seen = [look for look in looks_at(study.project) if _may_have_seen(look, test)]
    is_fixed = not seen or _repeats(claimed, seen[0])
    return replace(test, claimed=claimed, is_fixed_in_advance=is_fixed)


def run_sealed(study: Study, claim: Claim) -> FinalTest:
    table = study.project.table
    rows = np.flatnonzero(table.is_among(study.project.sealed))
    if not len(rows):
        raise InputError("Set some rows aside first.")
    return run_test(study, table, rows, claim)


def last_test_again(study: Study) -> FinalTest | None:
    """The last look, if the model and the rows set aside still give it. This is no new look."""
    last, claim = looks_at(study.project)[-1], study.project.response.claim
    if last.model != study.identity:
        return None
    for tried in (claim, Claim()):  # a limit may have been typed since a plain look
        try:
            test = run_sealed(study, tried)
        except InputError:  # it was run on another file
            continue
        if (test.statement, test.details) == (last.statement, last.details):
            return test
    return None


def _repeats(claimed: BoundedClaim, first: Look) -> bool:
    """Running the first claim again, to the same end, reveals nothing and chooses nothing."""
    return first.statement == claimed.statement and set(claimed.details) <= set(first.details)


def _may_have_seen(look: Look, test: FinalTest) -> bool:
    """A look that an earlier ridgelab recorded does not say which rows it saw."""
    names_its_rows = any(line.startswith(ROWS_MARK) for line in look.details)
    return test.rows_line in look.details or not names_its_rows


def with_look(project: Project, study: Study, result: FinalTest) -> Project:
    when = datetime.now().isoformat(sep=" ", timespec="minutes")
    look = Look(study.data.target.id, when, study.identity, result.statement, result.details)
    return replace(project, looks=(*project.looks, look))


def looks_at(project: Project) -> list[Look]:
    """Those at the target."""
    return [look for look in project.looks if look.column == project.shown]


def about_looks(project: Project, study: Study) -> str:
    looks = looks_at(project)
    if not looks:
        return ""
    said = f"The test has been run {count_of(len(looks), 'time')}, last on {looks[-1].when}."
    marks = {line for look in looks for line in look.details if line.startswith(ROWS_MARK)}
    if len(marks) > 1:
        said += " The looks were at different sets of rows. Any row that two share was not new."
    if looks[-1].model != study.identity:
        said += " The model has changed since, so that result describes an earlier model."
    if len({look.model for look in looks} | {study.identity}) > 1:
        said += " Changing a model after a look makes a test on the same rows optimistic."
    return said
