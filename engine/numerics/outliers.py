"""The outlier search: set suspects aside until none is left, and then judge each of them."""

from dataclasses import replace

import numpy as np

from engine.base import Bools, Progress, share
from engine.numerics.accidents import FEWEST_SETTINGS
from engine.numerics.cavity import left_out
from engine.numerics.options import Options
from engine.numerics.pseudo_observations import DOUBTED, PseudoObservations
from engine.numerics.samples import Samples
from engine.numerics.tuner import Examined, Tuner

ROUNDS = 3  # one accident can hide another
HIDDEN = 0.7  # what is left of the misses once an accident no longer inflates them


def may_doubt(samples: Samples, options: Options) -> bool:
    is_enough = samples.size >= FEWEST_SETTINGS
    return options.model == "auto" and options.doubt and is_enough


def without_outliers(tuner: Tuner, first: Examined, progress: Progress) -> Examined:
    """`first` was tuned without the rows that it doubts, which are suspects like any other."""
    found, aside = first, first.spec.pseudo.is_doubted
    unsearched = aside  # the rows that the latest search went without
    for turn in range(ROUNDS):
        step = share(progress, turn / ROUNDS, (turn + 1) / ROUNDS)
        if not (suspects := _suspects(found, aside)).any():
            break
        aside = aside | suspects
        if found.residuals.would_move_search(aside != unsearched):
            found, unsearched = tuner.retune(found, aside, step), aside
        else:
            found = tuner.examine(found.spec.tuned, found.pseudo(aside.astype(float)), step)
        if found.residuals.scale < HIDDEN:  # the search stopped before the noise had come down
            found, unsearched = tuner.retune(found, aside, share(step, 1, 1)), aside
    if not aside.any():
        return first
    pseudo, tuned = _judged(found, aside, share(progress, 1, 1)), found.spec.tuned
    if not (pseudo.adjustments(tuner.samples.y) or first.spec.tuned.adjustments):
        return first
    if found.residuals.would_move_search(pseudo.is_aside != unsearched):
        tuned = tuner.search_again(found, pseudo, share(progress, 1, 1))
    return replace(found, spec=tuner.spec(tuned, pseudo), model=None)


def _suspects(found: Examined, aside: Bools) -> Bools:
    """The worst of the other rows, without those that would surely be cleared."""
    residuals = found.residuals
    suspects = residuals.suspects(aside, residuals.scale)
    if suspects.any():
        suspects &= residuals.doubts(residuals.size, found.usual, HIDDEN * residuals.scale) > 0
    return suspects


def _judged(found: Examined, aside: Bools, progress: Progress) -> PseudoObservations:
    """Each suspect is cleared, doubted, or taken for a real peak.

    Suspects that resemble each other are no accidents, so each is also tried with the others
    put back.
    """
    residuals, scale = found.residuals, max(found.residuals.scale, 1)
    is_unusual = aside & (residuals.doubts(residuals.size, found.usual, scale) > 0)
    if len(np.unique(found.samples.repeat[is_unusual])) > 1:
        restored = found.spec.on(found.samples, found.pseudo(np.zeros(len(aside))))
        residuals = residuals.or_nearer(left_out(restored, progress)[0].mean)
    doubt = aside * residuals.doubts(residuals.own, found.usual, scale)
    is_peak = aside & (residuals.doubts(residuals.shared, found.usual, scale) > DOUBTED)
    return found.pseudo(doubt, np.abs(found.residuals.shared) * (is_peak & (doubt == 0)))
