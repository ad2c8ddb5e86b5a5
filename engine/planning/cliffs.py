"""A second model for the chance in spec, where a result falls off a cliff beyond its limit.

Results far out of spec widen a model's intervals everywhere, even on the safe plateau. Capping
them (winsorising) a little beyond the limit changes no run's being in spec, and leaves a far
gentler surface.
"""

from dataclasses import replace

import numpy as np

from engine.base import Bools, Floats, InputError, Progress, share
from engine.numerics import fitting
from engine.validation.nested import Validation

CAP_SDS = 2  # standard deviations of the results in spec, from a limit to its cap
LIKELY = 0.8
FEWEST_IN_SPEC, MOST_SETTINGS = 6, 400  # with more runs, the model itself resolves a cliff


def capped(
    validation: Validation, low: float, high: float, progress: Progress
) -> Validation | None:
    """None unless it tells better than the plain model which held-out runs were in spec."""
    model, samples = validation.model, validation.model.samples
    y, is_sound = samples.y, validation.counted & ~model.is_doubted
    is_inside = is_sound & (y >= low) & (y <= high)
    if is_inside.sum() < FEWEST_IN_SPEC or samples.distinct > MOST_SETTINGS:
        return None
    spread = float(y[is_inside].std())
    misses = (validation.predictions - y)[is_inside]
    winsorised = np.where(
        model.is_doubted, y, y.clip(low - CAP_SDS * spread, high + CAP_SDS * spread)
    )
    # The sign of a cliff: on the plateau, the model misses by more than its average would.
    if (
        not 0 < spread < np.sqrt(np.mean(misses**2))
        or np.abs(winsorised - y).max() < CAP_SDS * spread
    ):
        return None
    gentle = replace(samples, y=winsorised, trusted=~model.is_doubted)
    try:
        fitted = fitting.fit(gentle, validation.options, share(progress, 0, 0.15))
        rival = Validation(fitted, (), share(progress, 0.15, 1))
    except InputError:
        return None
    plain_score, capped_score = (
        _brier_score(_held_out_chance(one, low, high)[is_sound], is_inside[is_sound])
        for one in (validation, rival)
    )
    return rival if capped_score < plain_score else None


def _brier_score(chances: Floats, happened: Bools) -> float:
    return float(np.mean((chances - happened) ** 2))


def highest_capped_chance(plain: Floats) -> Floats:
    """The most that the capped model may claim, given the plain model's chance.

    It could take a lone outlier, once capped, for scatter. So a predicted miss stays a miss, and
    elsewhere the chance of a miss shrinks at most to its square.
    """
    return np.asarray(plain + plain * (1 - plain) * np.interp(plain, [0.3, 0.5], [0, 1]))


def track_record(validation: Validation, low: float, high: float) -> tuple[int, int]:
    """How many held-out runs were `LIKELY` to be in spec, and how many of those were."""
    is_likely = validation.counted & (_held_out_chance(validation, low, high) >= LIKELY)
    y = validation.samples.y[is_likely]
    return len(y), int(np.sum((y >= low) & (y <= high)))


def _held_out_chance(validation: Validation, low: float, high: float) -> Floats:
    """Per row: that it is in spec, by its held-out prediction and normal misses."""
    from scipy.special import ndtr

    held = validation.held_out
    sd = held.predictive_sd * max(np.sqrt(np.mean(held.z[validation.calibrating] ** 2)), 1e-12)

    def below(limit: float) -> Floats:
        own = np.where(held.is_log, np.log(limit) if limit > 0 else -np.inf, limit)
        return np.asarray(ndtr((own - held.mean[:, 0]) / sd))

    return below(high) - below(low)
