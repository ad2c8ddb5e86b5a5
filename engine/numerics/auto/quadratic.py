"""Auto's second-order member, which is weighted by how well it predicts settings left out."""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats, Ints, silent
from engine.numerics.auto import structured
from engine.numerics.kernel import Kernel, Member, noise_parameter, power_parameter
from engine.numerics.ridge import Ridge
from engine.numerics.samples import Settings
from engine.numerics.terms.lack_of_fit import LackOfFit
from engine.numerics.terms.parameters import normal
from engine.numerics.terms.second_order import SecondOrder
from engine.numerics.terms.term import Rows

NAME = "quadratic"
MOST_FACTORS, MOST_COORDINATES = 12, 24
FEWEST_SETTINGS, MOST_SETTINGS = 5, 150
MOST_LEVELS = 7  # of a number, in a design
CLOSE_FIT = 0.93  # adjusted R²
SHARPNESS = 4  # the power of the ratio of squared misses that gives the odds
# No run left out tests the space between a centre point and the sphere of the other runs. Such a
# design was planned for a quadratic, so that gets the benefit of the doubt.
ODDS_IF_DESIGNED = 20
NEGLIGIBLE = 0.03  # a share of the average


def suits(training: Rows, settings: Settings) -> bool:
    """Whether it is worth a search: in a design, or where least squares finds a quadratic."""
    encoding = training.encoding
    is_small = (
        FEWEST_SETTINGS <= len(settings) <= MOST_SETTINGS
        and len(encoding.used) <= MOST_FACTORS
        and encoding.width <= MOST_COORDINATES
    )
    if not is_small or settings.y.shape[1] > 1 or structured.has_structured(encoding):
        return False
    numbers = np.sort(training.scaled[:, ~encoding.is_level], axis=0)
    levels = 1 + np.count_nonzero(np.diff(numbers, axis=0), axis=0)
    return bool((levels <= MOST_LEVELS).all()) or _fits_closely(training, settings)


def _fits_closely(training: Rows, settings: Settings) -> bool:
    factors, rows = len(training.encoding.used), ~settings.is_skipped
    if factors * (factors + 1) / 2 >= rows.sum():
        return False
    basis, y = SecondOrder(training).basis(training)[rows], settings.y[rows, 0]
    slopes, _, rank, _ = np.linalg.lstsq(basis, y, rcond=1e-6)
    unexplained = np.sum((y - basis @ slopes) ** 2)
    return bool(unexplained < (1 - CLOSE_FIT) * y.var() * (len(y) - rank))


def kernel(training: Rows) -> Kernel:
    return Kernel(
        training.encoding,
        LackOfFit(training.encoding),
        (SecondOrder(training),),
        power=power_parameter(normal(-3, 4)),
        noise=noise_parameter(normal(-0.5, 1.5), start=0),
    )


def weight(member: Member, others: Sequence[Member], settings: Settings) -> float:
    """Its share of the average; none if that is negligible."""
    own, theirs = (
        [Ridge(one, settings, 1.0, silent) for one in some] for some in ([member], others)
    )
    rows = member.rows(settings.features, settings.groups)
    counted = ~settings.is_skipped & ~rows.is_centre_point

    def advantage(units: Ints | None) -> float:
        ours, rival = (np.sum(misses(r, units)[counted] ** 2) + 1e-30 for r in (own, theirs))
        return float(np.clip(rival / ours, 1e-6, 1e6))

    ratio = advantage(None)
    for plots in member.kernel.whole_plots[:1]:  # only a group left out tests its factor's effect
        ratio *= advantage(plots.codes(rows))
    if rows.is_centre_point.any():
        odds = ODDS_IF_DESIGNED * ratio**SHARPNESS
    else:  # its effects were chosen on these same rows, which flatters it
        effects = len(member.values["main"]) + len(member.values["pair"])
        odds = (ratio / (1 + effects / len(settings))) ** SHARPNESS
    share = odds / (1 + odds)
    return share if share > NEGLIGIBLE else 0.0


def misses(ridges: Sequence[Ridge], units: Ints | None) -> Floats:
    """Per setting, of the ridges' plain average, with that setting or its whole unit left out."""
    total = np.zeros(len(ridges[0].y))
    for ridge in ridges:
        inverse = ridge.inverse()
        if units is None:
            left_out = ridge.weights[:, 0] / inverse.diagonal()
        else:
            left_out = np.empty(len(total))
            for rows in (np.flatnonzero(units == unit) for unit in np.unique(units)):
                left_out[rows] = np.linalg.solve(
                    inverse[np.ix_(rows, rows)], ridge.weights[rows, 0]
                )
        total += ridge.points.gain * left_out / len(ridges)
    return total
