"""How alike a few results are to a source's surface, by Bayes' rule on a grid.

    y = a + s (r f + √(1 − r²) δ + noise)

The source's surface f has about unit variance, and so has the difference δ. That is shaped partly
like f, since the factors that mattered there may matter here, and partly like any other surface.
"""

from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats

CORRELATIONS = np.array([-0.995, -0.97, -0.85, -0.6, -0.3, 0, 0.3, 0.5, 0.7, 0.85, 0.95, 0.995])
# The user who names a campaign as related has a reason. Nobody has vouched for another result.
HOPEFUL = np.array([0.005, 0.015, 0.03, 0.03, 0.04, 0.2, 0.12, 0.17, 0.17, 0.12, 0.07, 0.03])
SCEPTICAL = np.array([0.02, 0.03, 0.04, 0.04, 0.02, 0.7, 0.02, 0.02, 0.03, 0.03, 0.03, 0.02])
SHAPED_ALIKE = np.array([0.0, 0.5, 0.95])  # shares of δ's variance
BETWEEN_GROUPS = np.array([0.05, 0.4, 0.9, 0.999])  # likewise
NOISES = np.array([0.001, 0.01, 0.08, 0.3])  # variances, where there is no correlation
LEAST_NOISE = 0.1  # of those: what stays at a correlation of 1
# A faint correlation teaches less than a tuned kernel can learn, once that has enough settings.
FAINT, ENOUGH_ALONE = 0.3, 16
SIZES = np.geomspace(0.4, 6, 80)  # s, over the results' own standard deviation


@dataclass(frozen=True)
class Kinship:
    """Posterior means. Variances are in the square of the results' unit."""

    slope: float  # ρ = r s
    correlation: float
    chance: float  # that the correlation is not zero
    clear_chance: float  # that it is more than faint
    trust: float  # the weight of borrowing, beside that of going it alone
    squared_slope: float
    difference: float  # the variance of δ
    shaped_alike: float  # the share of that
    noise: float


def kinship(
    y: Floats,
    surface: Floats,
    alike: Floats,
    unlike: Floats,
    prior: Floats,
    grouped: Floats | None = None,
) -> Kinship:
    """`alike` and `unlike` are δ's two covariances. `prior` is per correlation.

    `grouped` is the covariance that groups add, whose rows are no independent evidence.
    """
    # Contrasts are blind to the level a.
    contrasts = np.linalg.qr(np.ones((len(y), 1)), mode="complete")[0][:, 1:]
    shapes = [share * alike + (1 - share) * unlike for share in SHAPED_ALIKE]
    shares = SHAPED_ALIKE
    if grouped is not None:
        shapes = [
            (1 - part) * shape + part * grouped for shape in shapes for part in BETWEEN_GROUPS
        ]
        shares = np.repeat(shares, len(BETWEEN_GROUPS))
    strengths, axes = np.linalg.eigh(contrasts.T @ np.array(shapes) @ contrasts)
    ours, theirs = (values @ contrasts @ axes for values in (y / y.std(), surface))

    # The grid's axes are the correlation, the noise, the shape and the size.
    r, noise, share, size = np.ix_(CORRELATIONS, NOISES, shares, SIZES)
    difference = 1 - r**2
    noise = noise * (difference + LEAST_NOISE)
    variances = difference * strengths.clip(min=0) + noise

    def product(left: Floats, right: Floats) -> Floats:
        return np.asarray(np.sum(left * right / variances, axis=-1, keepdims=True))

    misfit = product(ours, ours) / size**2 - 2 * r * product(ours, theirs) / size
    misfit += r**2 * product(theirs, theirs)
    volume = np.log(variances).sum(axis=-1, keepdims=True) + 2 * (len(y) - 1) * np.log(size)
    log_odds = np.log(prior).reshape(r.shape) - (misfit + volume + np.log(size) ** 2) / 2
    posterior = np.exp(log_odds - log_odds.max())
    posterior /= posterior.sum()

    def expected(values: Floats | Bools) -> float:
        return float(np.sum(posterior * values))

    size, faint = size * y.std(), expected(np.abs(r) <= FAINT)
    return Kinship(
        slope=expected(r * size),
        correlation=expected(r),
        chance=1 - expected(r == 0),
        clear_chance=1 - faint,
        trust=1 - faint * min(len(y) / ENOUGH_ALONE, 1),
        squared_slope=expected((r * size) ** 2),
        difference=expected(difference * size**2),
        shaped_alike=expected(share * difference * size**2) / expected(difference * size**2),
        noise=expected(noise * size**2),
    )
