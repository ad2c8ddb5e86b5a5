"""Auto's member for curves, which is weighted by how well it predicts whole runs left out.

The points of a run agree so closely that they alone decide how smooth one radial kernel is. It is
then far too smooth across the factors, and swings wide between and beyond a few unlike runs.
"""

from collections.abc import Sequence

import numpy as np

from engine.base import Ints, silent
from engine.numerics.auto import quadratic, structured
from engine.numerics.kernel import Kernel, Member, noise_parameter, power_parameter
from engine.numerics.ridge import Ridge
from engine.numerics.samples import Settings
from engine.numerics.terms.groups import GroupEffect
from engine.numerics.terms.lack_of_fit import LackOfFit
from engine.numerics.terms.parameters import normal
from engine.numerics.terms.ranked_curves import RankedCurves
from engine.numerics.terms.term import Rows

NAME = "curves"
MOST_SETTINGS, MOST_COORDINATES = 2500, 100
SHARPNESS = 4  # the power of the ratio of squared misses that gives the odds
CLEARLY_BETTER = 0.75  # a share; under it, blending would only blur the others' intervals


def _runs_and_axis(training: Rows) -> tuple[Ints, int] | None:
    """Each row's run and the coordinate that the runs go along, if they go along just one."""
    for grouping in range(0 if training.groups is None else training.groups.shape[1]):
        effect = GroupEffect(training, grouping)
        if effect.changing.sum() == 1 and effect.has_curves:
            return effect.codes(training), int(effect.changing.argmax())
    return None


def suits(training: Rows, settings: Settings) -> bool:
    encoding = training.encoding
    is_plain = settings.y.shape[1] == 1 and not structured.has_structured(encoding)
    if not is_plain or settings.is_monotone or len(settings) > MOST_SETTINGS:
        return False
    has_factors = len(encoding.used) > 1 and encoding.width <= MOST_COORDINATES
    return has_factors and _runs_and_axis(training) is not None


def kernel(training: Rows) -> Kernel:
    if (found := _runs_and_axis(training)) is None:
        raise KeyError(NAME)
    return Kernel(
        training.encoding,
        LackOfFit(training.encoding),
        (RankedCurves(training, *found),),
        power=power_parameter(normal(-5, 3)),
        noise=noise_parameter(normal(1, 3), start=1),
    )


def weight(member: Member, others: Sequence[Member], settings: Settings) -> float:
    """Its share of the average, if it has earned most of that."""
    found = _runs_and_axis(member.rows(settings.features, settings.groups))
    assert found is not None
    runs, counted = found[0], ~settings.is_skipped

    def loss(members: Sequence[Member]) -> float:
        ridges = [Ridge(one, settings, 1.0, silent) for one in members]
        return float(np.sum(quadratic.misses(ridges, runs)[counted] ** 2)) + 1e-30

    # The others' lengths and warps were chosen on these same runs, which flatters them.
    optimism = 1 + 2 * (len(member.kernel.encoding.used) - 1) / len(np.unique(runs))
    odds = float(np.clip(optimism * loss(others) / loss([member]), 1e-6, 1e6)) ** SHARPNESS
    share = odds / (1 + odds)
    return share if share > CLEARLY_BETTER else 0.0
