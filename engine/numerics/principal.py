"""Principal components of curves, with Hotelling's T² and the residual Q, and limits for both."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats

ROUNDING = 1e-12  # a variance below this share of the largest is no component
Q_FOLDS = 10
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


def new_t2_limit(rows: int, components: int, level: float) -> float:
    """For a row that had no part in the components, whose T² is a scaled F variable."""
    from scipy.special import fdtri

    scale = components * (rows**2 - 1) / (rows * (rows - components))
    return float(scale * fdtri(components, rows - components, level))


def held_out_q(curves: Floats, count: int) -> Floats:
    """(rows, `count`): each row's Q under the components of other rows, as a new row would get."""
    q, fold = np.empty((len(curves), count)), np.arange(len(curves)) % Q_FOLDS
    for own in np.unique(fold):
        found = Components.of(curves[fold != own], count).distances(curves[fold == own])[1]
        q[fold == own] = found[:, np.minimum(np.arange(count), found.shape[1] - 1)]
    return q


def q_limit(q: Floats, level: float) -> float:
    """Q is nearly a scaled χ² variable, so its cube root is nearly normal (Wilson-Hilferty).

    The median and the MAD place that normal, so that odd rows do not raise their own limit.
    """
    from scipy.special import stdtrit

    roots = np.cbrt(q)
    middle = np.median(roots)
    spread = MAD_TO_SD * np.median(np.abs(roots - middle))
    return float((middle + stdtrit(MAD_EFFICIENCY * len(q), level) * spread) ** 3)
