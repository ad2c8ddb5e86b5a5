"""The neighbours of many predictions at once, with their shares, as one cell of text for each."""

import numpy as np

from engine.base import Floats, Ints, Progress, Texts
from engine.dataset import Dataset
from engine.explanation.applicability import applicability_of
from engine.explanation.neighbours import choose_neighbours
from engine.numerics.distance import kernel_distance
from engine.numerics.model import Model
from engine.numerics.samples import number_settings
from engine.validation.nested import Validation

NAMED = 4  # repeats of each setting
BATCH_CELLS = 2_000_000
STAGE = "Finding neighbours"


def _texts(data: Dataset, model: Model, x: Floats, influence: Floats) -> list[str]:
    """`influence` is (queries, rows). A repeat that was held out with the query is not named."""
    of_row, texts = model.settings.of_row, []
    for own, distance in zip(influence, kernel_distance(model, x), strict=True):
        shares, parts = np.bincount(of_row, own).astype(float), []
        for setting in choose_neighbours(model, shares, distance):
            rows = np.flatnonzero(of_row == setting)
            numbers = map(data.number_text, rows[own[rows] != 0][:NAMED])
            parts.append(f"row {'+'.join(numbers)} ({shares[setting]:.0%})")
        texts.append("; ".join(parts))
    return texts


def _batches(items: Ints, data: Dataset) -> list[Ints]:
    height = max(BATCH_CELLS // len(data.samples), 200)
    return [items[top : top + height] for top in range(0, len(items), height)]


def held_out_shares(
    data: Dataset, validation: Validation, progress: Progress
) -> tuple[Texts, Ints]:
    """Per training row: its text, and its applicability status in the model that predicted it.

    Repeats that were held out together have the same neighbours, so one is asked for all.
    """
    samples, fold = data.samples, validation.fold_of_row
    alike = np.column_stack([fold, validation.cluster, samples.repeat])
    _, asked, of_row = np.unique(alike, axis=0, return_index=True, return_inverse=True)
    texts, status, done = np.empty(len(samples), object), np.zeros(len(samples), np.int64), 0
    for own in np.split(asked, np.flatnonzero(np.diff(fold[asked])) + 1):
        for rows in _batches(own, data):
            progress(done / len(asked), STAGE)
            model, _ = validation.predictor_of(rows[0])
            texts[rows] = _texts(
                data, validation.model, samples.x[rows], validation.influence_on(rows)
            )
            status[rows] = applicability_of(model.samples, model).locate(samples.x[rows]).status
            done += len(rows)
    return texts[asked[of_row]], status[asked[of_row]]


def query_shares(
    data: Dataset, model: Model, x: Floats, groups: Ints | None, progress: Progress
) -> Texts:
    texts = np.empty(len(x), object)
    alike = x if groups is None else np.hstack([x, groups])
    _, asked, of_row = np.unique(number_settings(alike), return_index=True, return_inverse=True)
    batches = _batches(asked, data)
    for done, rows in enumerate(batches):
        progress(done / len(batches), STAGE)
        influence = model.influence(x[rows], None if groups is None else groups[rows])
        texts[rows] = _texts(data, model, x[rows], influence)
    return np.asarray(texts[asked[of_row]])
