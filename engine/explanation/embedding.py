"""The rows in two dimensions, their clusters, and which columns go together."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base import Bools, Floats, InputError, Ints, Progress, limits
from engine.dataset import Dataset, Field
from engine.dataset.relations import associations, distinct_features
from engine.numerics.model import Model, encode
from engine.numerics.samples import Samples
from engine.validation.nested import Validation

MOST_CLUSTERS = 8
MOST_LISTED = 30  # columns in the picture of associations
KEPT_AXES = 12


@dataclass(frozen=True, eq=False)
class Embedding:
    places: Floats  # (rows, 2)
    locate: Callable[[Floats], Floats]  # the same for other rows
    shown: float  # the share of the rows' spread that two dimensions hold
    clusters: Ints
    columns: Ints
    associations: Floats
    is_doubted: Bools  # per row


@dataclass(frozen=True, eq=False)
class Colouring:
    field: Field
    values: Floats
    is_signed: bool = False


def colourings(data: Dataset, found: Embedding, validation: Validation | None) -> list[Colouring]:
    samples, names = data.samples, tuple(str(n + 1) for n in range(found.clusters.max() + 1))
    offered = [Colouring(Field("Cluster", levels=names), found.clusters.astype(float))]
    if validation:
        missed = (
            Field("Judged", levels=("right", "wrong"))
            if not samples.outcome.is_numeric
            else Field("Measured − predicted", samples.outcome.error_unit(data.target.unit)[0])
        )
        offered[:0] = [
            Colouring(data.target, samples.y),
            Colouring(missed, samples.outcome.misses(validation.predictions), is_signed=True),
        ]
    columns = [*samples.inputs.singles, *range(len(data.features), len(data.fields))]
    return [*offered, *(Colouring(data.fields[c], samples.x[:, c]) for c in columns)]


def embedding(samples: Samples, model: Model | None, seed: int, progress: Progress) -> Embedding:
    """Distances are the model's own, or plain standard deviations when there is no model."""
    from sklearn.utils.extmath import randomized_svd

    if samples.distinct < limits.MIN_SETTINGS:
        raise InputError(f"A map needs at least {limits.MIN_SETTINGS} distinct rows.")
    encoding, count = encode(samples), len(samples.is_category)

    def embed(x: Floats) -> Floats:
        if model is None:
            return encoding.standardized(x[:, :count])
        return model.place(x)

    progress(0, "Mapping the rows")
    place = embed(samples.x)
    centre = place.mean(axis=0)
    _, singular, axes = randomized_svd(place - centre, KEPT_AXES, random_state=seed)
    axes = np.vstack([axes, np.zeros((2, axes.shape[1]))])
    scores = (place - centre) @ axes.T
    columns = np.unique(np.linspace(0, count - 1, min(count, MOST_LISTED)).round().astype(np.int64))
    return Embedding(
        scores[:, :2],
        lambda x: (embed(x) - centre) @ axes[:2].T,
        float(np.sum(singular[:2] ** 2) / np.sum((place - centre) ** 2)),
        _clusters(scores, samples.distinct, seed, progress),
        columns,
        associations(distinct_features(samples)[:, columns], samples.is_category[columns]),
        np.zeros(len(samples), bool) if model is None else model.is_doubted,
    )


def _clusters(scores: Floats, distinct: int, seed: int, progress: Progress) -> Ints:
    """k-means, with the k that separates the rows best."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    best, labels = -1.0, np.zeros(len(scores), np.int64)
    judged = np.random.default_rng(seed).permutation(len(scores))[:1000]
    for count in range(2, min(MOST_CLUSTERS, distinct // 2) + 1):
        progress(count / MOST_CLUSTERS, "Finding clusters")
        with warnings.catch_warnings(action="ignore"):  # fewer distinct places than clusters
            found = KMeans(count, n_init=3, random_state=seed).fit_predict(scores)
        if len(set(found[judged])) > 1:
            quality = silhouette_score(scores[judged], found[judged])
            best, labels = max((best, labels), (quality, found), key=lambda pair: pair[0])
    return labels.astype(np.int64)
