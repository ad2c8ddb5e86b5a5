"""A small process with known answers, and a short way to its campaign."""

import numpy as np
import pandas as pd

from engine.edits.goals import set_goals, set_tolerances
from engine.edits.roles import mark_results
from engine.study.planning import Planning
from engine.study.study_cache import StudyCache
from tests.support import project_of


def true_yield(temp, time):
    return 20 + 0.6 * (temp - 40) + 18 * np.exp(-(((time - 6) / 3) ** 2))


def true_impurity(temp, time):
    """0.5 is reached at 80 °C in 6 h."""
    return 0.1 + 0.01 * (temp - 40) + 0 * time


def reaction(rows=30, seed=0, noise=1.0):
    random = np.random.default_rng(seed)
    spread = [(random.permutation(rows) + random.random(rows)) / rows for _ in range(2)]
    temp, time = (40 + 80 * spread[0]).round(), (1 + 9 * spread[1]).round(1)
    return pd.DataFrame(
        {
            "Temp": temp,
            "Time": time,
            "Yield": (true_yield(temp, time) + random.normal(0, 0.5 * noise, rows)).round(2),
            "Impurity": (true_impurity(temp, time) + random.normal(0, 0.02 * noise, rows)).round(3),
        }
    )


def blend(rows=30, seed=0):
    """Three parts that sum to 100, and a temperature."""
    random = np.random.default_rng(seed)
    parts = np.array([5 * random.multinomial(20, random.dirichlet([1] * 3)) for _ in range(rows)])
    frame = pd.DataFrame(parts, columns=["A", "B", "C"]).assign(Temp=random.integers(20, 80, rows))
    y = 0.2 * frame.A + 0.5 * frame.B + frame.A * frame.C / 100 + 0.1 * frame.Temp
    return frame.assign(Yield=(y + random.normal(0, 0.3, rows)).round(2))


def planning_of(frame, goals, tolerances=(), change=lambda project: project):
    """`goals` are by name, and the first is the target's."""
    project = project_of(frame, next(iter(goals)), folds=3)
    column = {c.name: c for c in project.table.columns}
    project = mark_results(project, [column[name] for name in goals])
    project = set_goals(project, {column[name].id: goal for name, goal in goals.items()})
    project = set_tolerances(project, {column[n].id: t for n, t in dict(tolerances).items()})
    return Planning(StudyCache().studies(change(project)))
