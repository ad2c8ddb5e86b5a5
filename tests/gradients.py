"""The search's gradient beside an independent one."""

import numpy as np

from engine.numerics.auto.committee import kernel_named
from engine.numerics.auto.search import LogPosterior
from engine.numerics.terms.term import Rows


def objective_near_start(core, member, scatter=0.3):
    """Of the named kernel on a fitted model's rows, with a random point near its start."""
    settings = core.settings
    kernel = kernel_named(member, Rows(core.spec.encoding, settings.features, settings.groups))
    objective = LogPosterior(kernel, settings, [np.arange(len(settings))])
    start = objective.vector(kernel.start)
    return objective, start + np.random.default_rng(1).normal(0, scatter, len(start))


def central_differences(objective, point):
    steps = 1e-5 * np.eye(len(point))
    return np.array([objective(point + h)[0] - objective(point - h)[0] for h in steps]) / 2e-5


def exact_and_numeric(core, member, scatter=0.3):
    objective, point = objective_near_start(core, member, scatter)
    return objective(point)[1], central_differences(objective, point)
