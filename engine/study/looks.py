"""Run the final test on the rows set aside, and keep count of the looks taken."""

from dataclasses import replace
from datetime import datetime

import numpy as np

from engine.base import InputError
from engine.base.phrases import count_of
from engine.project.project import Project
from engine.study import arrays
from engine.study.study import Study
from engine.validation.claim import Claim, Look
from engine.validation.final_test import FinalTest, final_test


def run_sealed(study: Study, claim: Claim) -> FinalTest:
    table, data = study.project.table, study.data
    rows = np.flatnonzero(table.is_among(study.project.sealed))
    if not len(rows):
        raise InputError("Set some rows aside first.")
    tested = arrays.samples_of(study.project, table, rows, data.fields, data.target, data.groups)
    return final_test(data, study.validation, tested, claim)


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
    if looks[-1].model != study.identity:
        said += " The model has changed since, so that result describes an earlier model."
    if len({look.model for look in looks} | {study.identity}) > 1:
        said += " Changing a model after a look makes a test on the same rows optimistic."
    return said
