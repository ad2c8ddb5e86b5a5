"""Small tables, and short ways to a project and a study."""

from dataclasses import fields

import numpy as np
import pandas as pd

from engine.edits.roles import set_role
from engine.storage.opening import open_any
from engine.study.study_cache import StudyCache


def smooth(rows=40, seed=0, noise=0.1):
    """y depends on a and b, and not on c."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(-1, 1, (rows, 3)).round(4), columns=["a", "b", "c"])
    return frame.assign(
        y=(5 + np.sin(2.5 * frame.a) + frame.b**2 + random.normal(0, noise, rows)).round(4)
    )


def two_classes(rows=60, seed=0):
    frame = smooth(rows, seed)
    return frame.assign(y=np.where(frame.y > 5.5, "high", "low"))


def project_of(frame, target="y", roles=(), **options):
    project, _ = open_any(frame if isinstance(frame, str) else frame.to_csv(index=False))
    for role, name in {"target": target, **dict(roles)}.items():
        project = set_role(project, [project.table.index(name)], role) if name else project
    return project.with_options(**options)


def study_of(frame, target="y", roles=(), **options):
    return StudyCache().study(project_of(frame, target, roles, **options))


def codes(study):
    return {finding.code for finding in study.findings}


def vars_of(value):
    return {field.name: getattr(value, field.name) for field in fields(value)}


def contents(project):
    """Everything in a project, as values that compare equal."""
    table = project.table
    columns = [
        (
            c.id,
            c.name,
            c.kind,
            c.unit,
            project.role_of(c),
            c.formula,
            c.origin,
            [c.text(row) for row in range(len(table))],
        )
        for c in table.columns
    ]
    return (
        columns,
        table.row_ids.tolist(),
        [{**vars_of(one), "basis": contents(one.basis)} for one in project.frozen],
        {
            f.name: getattr(project, f.name)
            for f in fields(project)
            if f.compare and f.name not in ("table", "as_read", "frozen")
        },
    )
