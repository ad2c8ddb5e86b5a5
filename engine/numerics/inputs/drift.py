"""What moves whole spectra, and far more than composition does: level, slope and size (EMSC)."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats

MOST_ROWS = 100
DISTINCT = 0.3  # of a pattern, that drift must leave unexplained
STILLED = 0.6  # times a channel's variation
A_BAND = 0.05  # of the channels
REWEIGHTINGS = 3  # after each shape is added


@dataclass(frozen=True, eq=False)
class BaselineDrift:
    shapes: Floats  # (shapes, channels)
    solver: Floats  # (shapes, channels): from a curve to its amount of each

    @classmethod
    def of(
        cls, curves: Floats, results: Floats, along: Floats, *, with_size: bool
    ) -> "BaselineDrift":
        """From (rows, channels) curves at the places `along`, and their (rows, outputs) results.

        It is fitted mostly where little else varies, and beside the pattern that goes with the
        results, so that neither a large band nor a broad one passes for drift.
        """
        centre = curves.mean(axis=0)
        listed = [np.ones(len(along)), (along - along.mean()) / np.ptp(along)]
        if with_size:
            listed.append(centre / (np.abs(centre).max() or 1.0))
        shapes, patterns = np.array(listed), results.T @ (curves - centre)
        patterns /= np.abs(patterns).max() or 1.0
        beyond = patterns - patterns @ np.linalg.pinv(shapes) @ shapes
        if np.linalg.norm(beyond) < DISTINCT * np.linalg.norm(patterns):  # it is drift itself
            patterns = patterns[:0]
        centred, weights = curves[:: len(curves) // MOST_ROWS + 1] - centre, np.ones(len(along))
        for count in np.repeat(range(1, len(shapes) + 1), REWEIGHTINGS):
            basis = np.vstack([shapes[:count], patterns])
            solver = np.linalg.pinv((basis * weights).T, 1e-8) * weights
            left = (centred - centred @ solver.T @ basis).std(axis=0)
            weights = 1 / np.maximum(left, np.quantile(left, 0.1) + 1e-3 * left.max() + 1e-300)
            weights /= weights.max()
        return cls(shapes, solver[: len(shapes)])

    def steadies(self, curves: Floats, other: "BaselineDrift") -> bool:
        """Whether it leaves some band nearly still that the other does not, as scatter would."""
        before, after = ((curves - drift(curves)).std(axis=0) for drift in (other, self))
        return bool(np.mean(after < STILLED * before) > A_BAND)

    def __call__(self, curves: Floats) -> Floats:
        """The part of each that is drift."""
        return curves @ self.solver.T @ self.shapes
