"""Output warping: a second model for the search alone, with the poor results squeezed together.

A few very poor runs otherwise set the model's amplitude and lengths, and so blur the differences
among the good ones. Predictions are never taken from it.
"""

from dataclasses import replace

import numpy as np

from engine.numerics import fitting
from engine.planning.objective import Objective

MOST_SETTINGS = 150  # with more, the runs speak for themselves, and a second search takes time


def warped(aim: Objective) -> Objective:
    """Models −log(shortfall + median shortfall), where a shortfall is from the best run."""
    model, samples, options = aim.model, aim.model.samples, aim.model.spec.options
    is_plain = options.model == "auto" and not options.by_hand and not options.linear_baseline
    is_squeezed = model.target.log and aim.goal.kind == "min"
    is_plain &= not (aim.is_class or aim.is_of_point or samples.baseline or is_squeezed)
    if not is_plain or len(model.settings) > MOST_SETTINGS:
        return aim
    # The warp stretches the good end, which must not make a fine result look like an accident.
    # One that was doubted already counts as no better than the best of the others.
    utility, is_doubted = aim.utility(samples.y), model.is_doubted
    shortfall = np.maximum(utility[~is_doubted].max() - utility, 0)
    trusted = ~is_doubted | (shortfall == 0)
    if not (usual := float(np.median(shortfall))):
        return aim
    y = aim.utility(-np.log(shortfall + usual))  # rising with the result, as the goal expects
    noise = None if samples.noise is None else samples.noise / (shortfall + usual)
    options = replace(options, scale="linear", lower=None, upper=None)
    samples = replace(samples, y=y, noise=noise, trusted=trusted)
    if samples.monotone:  # this fit cannot be cancelled, and no profile is drawn from it
        samples = replace(samples, monotone=replace(samples.monotone, is_thorough=False))
    return replace(aim, model=fitting.fit(samples, options), validation=None)
