"""The largest shares behind many predictions at once, as one cell of text for each."""

from functools import cache

import numpy as np

from engine.base import Floats, Ints, Progress, Texts
from engine.dataset import Dataset
from engine.explanation.applicability import applicability_of
from engine.numerics.model import Model
from engine.numerics.samples import number_settings
from engine.validation.nested import Validation

LISTED, NAMED = 3, 4  # settings in a cell, and repeats named of each
BATCH_CELLS = 2_000_000
STAGE = "Finding neighbours"


class _Writer:
    def __init__(self, data: Dataset, model: Model) -> None:
        self._of_row = of_row = model.settings.of_row
        self._name = cache(
            lambda setting: "+".join(map(str, data.row_numbers[of_row == setting][:NAMED]))
        )

    def __call__(self, influence: Floats) -> str:
        shares, parts = np.bincount(self._of_row, influence), list[str]()
        size = np.abs(shares)
        while len(parts) < LISTED and size[top := int(size.argmax())]:
            parts.append(f"row {self._name(top)} ({shares[top]:.0%})")
            size[top] = 0
        return "; ".join(parts)


def _batches(items: Ints, data: Dataset) -> list[Ints]:
    height = max(BATCH_CELLS // len(data.samples), 200)
    return [items[top : top + height] for top in range(0, len(items), height)]


def held_out_shares(
    data: Dataset, validation: Validation, progress: Progress
) -> tuple[Texts, Ints]:
    """Per training row: its text, and its standing in the data of the model that predicted it.

    Repeats that were held out together have the same neighbours, so one is asked for all.
    """
    samples, fold = data.samples, validation.fold_of_row
    alike = np.column_stack([fold, validation.cluster, samples.repeat])
    _, asked, of_row = np.unique(alike, axis=0, return_index=True, return_inverse=True)
    texts, status, done = np.empty(len(samples), object), np.zeros(len(samples), np.int64), 0
    write = _Writer(data, validation.model)
    for own in np.split(asked, np.flatnonzero(np.diff(fold[asked])) + 1):
        for rows in _batches(own, data):
            progress(done / len(asked), STAGE)
            model, _ = validation.predictor_of(rows[0])
            texts[rows] = list(map(write, validation.influence_on(rows)))
            status[rows] = applicability_of(model.samples).locate(samples.x[rows]).status
            done += len(rows)
    return texts[asked[of_row]], status[asked[of_row]]


def query_shares(
    data: Dataset, model: Model, x: Floats, groups: Ints | None, progress: Progress
) -> Texts:
    texts, write = np.empty(len(x), object), _Writer(data, model)
    alike = x if groups is None else np.hstack([x, groups])
    _, asked, of_row = np.unique(number_settings(alike), return_index=True, return_inverse=True)
    batches = _batches(asked, data)
    for done, rows in enumerate(batches):
        progress(done / len(batches), STAGE)
        texts[rows] = list(
            map(write, model.influence(x[rows], None if groups is None else groups[rows]))
        )
    return np.asarray(texts[asked[of_row]])
