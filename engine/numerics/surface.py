"""Predictions over a range of λ at one σ, from one eigendecomposition."""

from dataclasses import replace

import numpy as np

from engine.base import Floats
from engine.numerics.model import ModelSpec
from engine.numerics.samples import Samples


def predict_over_lambdas(
    spec: ModelSpec, tested: Samples, sigma_factor: float, lam_factors: Floats
) -> Floats:
    """(λ, queries), in the user's unit. The factors multiply the design's own σ and λ."""
    settings, found = spec.settings, []
    for tuned in spec.members:
        member = replace(tuned, stretch=tuned.stretch * sigma_factor)
        points = member.locate(settings.features, settings.groups, settings.estimate)
        queries = member.locate(
            tested.features, tested.groups, spec.target.estimate_basis(tested.x)
        )
        root = np.sqrt(member.diagonal(points, settings) * spec.lam / spec.tuned.lam)
        values, vectors = np.linalg.eigh(points.between(points) / np.outer(root, root))
        left = queries.gain[:, None] * (queries.between(points) / root) @ vectors
        right = vectors.T @ (settings.y / (points.gain * root)[:, None])
        found.append(left @ (right / (np.maximum(values, 0) + lam_factors[:, None])[:, :, None]))
    return spec.decide(spec.restore(spec.average(found), tested.x))
