"""Principal components of curves, with Hotelling's T² and the residual Q, and limits for both."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats

ROUNDING = 1e-12  # a variance below this share of the largest is no component
MAD_TO_SD, MAD_EFFICIENCY = 1.4826, 0.37  # for normal values


@dataclass(frozen=True, eq=False)
class Components:
    centre: Floats  # (points,)
    loadings: Floats  # (components, points), orthonormal, the largest variance first
    variances: Floats  # of the scores
    total_variance: float

    @classmethod
    def of(cls, curves: Floats, most: int) -> "Components":
        """From (rows, points). There are fewer than `most` if the curves vary in fewer ways."""
        centre = curves.mean(axis=0)
        centred = curves - centre
        is_wide = len(curves) < curves.shape[1]
        squares, vectors = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
        least = ROUNDING * max(squares[-1], ROUNDING * len(curves) * (centre @ centre))
        kept = np.flatnonzero(squares > least)[::-1][:most]
        loadings = vectors[:, kept].T
        if is_wide:
            loadings = loadings @ centred / np.sqrt(squares[kept, None])
        # A component's sign is arbitrary. Its highest peak points up, so that edits do not flip it.
        peaks = loadings[np.arange(len(kept)), np.abs(loadings).argmax(axis=1)]
        variances = squares / max(len(curves) - 1, 1)
        return cls(centre, loadings * np.sign(peaks)[:, None], variances[kept], variances.sum())

    def __len__(self) -> int:
        return len(self.variances)

    def project(self, curves: Floats) -> tuple[Floats, Floats]:
        """Their scores, (rows, components), and what those leave of them, (rows, points)."""
        centred = curves - self.centre
        scores = centred @ self.loadings.T
        return scores, centred - scores @ self.loadings

    def distances(self, curves: Floats) -> tuple[Floats, Floats]:
        """T² and Q, each (rows, components): column k is for the first k + 1 components."""
        scores, residuals = self.project(curves)
        steps = np.column_stack([(residuals**2).sum(axis=1), scores[:, :0:-1] ** 2])
        return np.cumsum(scores**2 / self.variances, axis=1), np.cumsum(steps, axis=1)[:, ::-1]


def t2_limit(rows: int, components: int, level: float) -> float:
    """For one of the rows that gave the components, whose T² is a scaled beta variable."""
    from scipy.special import betaincinv

    share = betaincinv(components / 2, (rows - components - 1) / 2, level)
    return float((rows - 1) ** 2 / rows * share)


def q_limit(q: Floats, level: float) -> float:
    """Q is nearly a scaled χ² variable, so its cube root is nearly normal (Wilson-Hilferty).

    The median and the MAD place that normal, so that odd rows do not raise their own limit.
    """
    from scipy.special import stdtrit

    roots = np.cbrt(q)
    middle = np.median(roots)
    spread = MAD_TO_SD * np.median(np.abs(roots - middle))
    return float((middle + stdtrit(MAD_EFFICIENCY * len(q), level) * spread) ** 3)
