"""Predictions over a range of λ at one σ, from one eigendecomposition."""

import numpy as np

from engine.base import Floats
from engine.numerics.model import Design


def predict_over_lambdas(
    design: Design, x: Floats, sigma_factor: float, lam_factors: Floats
) -> Floats:
    """(λ, queries), in the user's unit. The factors multiply the design's own σ and λ."""
    settings = design.settings
    total = np.zeros((len(lam_factors), len(x), settings.y.shape[1]))
    for base in design.spaces:
        space = base.stretched(base.stretch * sigma_factor)
        points, queries = space.locate(settings.features), space.locate(design.features(x))
        diagonal = space.ridge(points, settings.count, settings.variance)
        root = np.sqrt(diagonal * design.lam / design.tuned.lam)
        values, vectors = np.linalg.eigh(space.between(points, points) / np.outer(root, root))
        left = queries.gain[:, None] * (space.between(queries, points) / root) @ vectors
        right = vectors.T @ (settings.y / (points.gain * root)[:, None])
        total += left @ (right / (np.maximum(values, 0) + lam_factors[:, None])[:, :, None])
    return design.decide(design.restore(total / len(design.spaces), x))
