"""Partial least squares as a chemometrician runs it: components and pre-processing by CV."""

import numpy as np

from engine.base import Floats, Progress
from engine.numerics.inputs.preprocessing import Preprocessing
from engine.numerics.inputs.spectrum import SpectrumBlock, view_of
from engine.numerics.model import encode
from engine.numerics.samples import Samples
from engine.validation.folds import Fold

MOST_COMPONENTS = 20
TRIED = (
    *(Preprocessing(steps, is_scaled=False, is_fine=True) for steps in ("none", "snv")),
    *(Preprocessing(steps, True, False) for steps in ("d1", "snv+d1", "d2", "snv+d2")),
)


def suits(samples: Samples) -> bool:
    return samples.inputs.is_many or any(one.kind == "spectrum" for one in samples.structured)


def title(samples: Samples) -> str:
    return "PLS" if samples.outcome.is_numeric else "PLS-DA"


def predict(train: Samples, x: Floats, inner: list[Fold], progress: Progress) -> Floats:
    """`inner` splits the training rows. Pre-processing treats each row alone, so it comes first."""
    encoding = encode(train)
    both = np.vstack([train.features, x[:, : encoding.features]])
    has_spectrum = any(isinstance(block, SpectrumBlock) for block in encoding.blocks)
    best, lowest = np.full(len(x), train.outcome.null_prediction()), np.inf
    for preprocessing in TRIED if has_spectrum else TRIED[:1]:
        progress(0, "")
        parts = [
            view_of(block.source, preprocessing, train.features).coordinates(both)
            if isinstance(block, SpectrumBlock)
            else (block(both) - block.mean) / block.spread
            for block in encoding.blocks
        ]
        known, asked = np.split(np.hstack(parts), [len(train)])
        if known.shape[1] > len(known):  # PLS sees only the space that the rows span
            axes = np.linalg.qr(known.T)[0]
            known, asked = known @ axes, asked @ axes
        errors = np.zeros(MOST_COMPONENTS)
        for fold in inner:
            guesses = _by_components(train.take(fold.train), known[fold.train], known[fold.test])
            errors += train.take(fold.test).outcome.losses(guesses).sum(axis=1)
        if errors.min() < lowest:
            best, lowest = _by_components(train, known, asked)[errors.argmin()], errors.min()
    return best


def _by_components(train: Samples, known: Floats, asked: Floats) -> Floats:
    """(components, asked rows): one fit holds every smaller model."""
    from sklearn.cross_decomposition import PLSRegression

    most = min(MOST_COMPONENTS, len(known) - 2, known.shape[1])
    if most < 1 or np.ptp(train.y) == 0 or not np.ptp(known, axis=0).any():
        return np.full((MOST_COMPONENTS, len(asked)), train.outcome.null_prediction())
    y = train.outcome.outputs()
    most = min(most, np.linalg.matrix_rank(known - known.mean(axis=0)))
    model = PLSRegression(most, scale=False).fit(known, y)
    steps = model.transform(asked).T[:, :, None] * model.y_loadings_.T[:, None, :]
    scores = (y.mean(axis=0) + steps.cumsum(axis=0))[np.arange(MOST_COMPONENTS).clip(max=most - 1)]
    return train.outcome.decide(scores)
