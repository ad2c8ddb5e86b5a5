"""The neighbours of many predictions at once, with their shares, as one cell of text for each."""

import numpy as np

from engine.base import Floats, Ints, Progress, Texts, share, silent
from engine.dataset import Dataset
from engine.explanation.applicability import applicability_of
from engine.explanation.neighbours import alike_settings, choose_neighbours, strongest_among
from engine.numerics.distance import kernel_distance
from engine.numerics.leave_out import left_one_out_shares
from engine.numerics.model import Model
from engine.numerics.samples import number_settings
from engine.numerics.threads import side_by_side
from engine.validation.nested import Validation

NAMED = 4  # repeats of each setting
BATCH_CELLS = 2_000_000
DISTANCES_AT_ONCE = 50  # queries; no solve gains from more, and these stay in the processor's cache
STAGE = "Finding neighbours"


def _texts(data: Dataset, model: Model, x: Floats, influence: Floats) -> list[str]:
    """`influence` is (queries, rows). A repeat that was held out with the query is not named."""
    of_row, texts = model.settings.of_row, []
    for own, distance in zip(influence, kernel_distance(model, x), strict=True):
        shares, parts = np.bincount(of_row, own).astype(float), []
        for setting in choose_neighbours(model, shares, distance):
            rows = np.flatnonzero(of_row == setting)
            parts.append(_part(data, rows[own[rows] != 0], shares[setting]))
        texts.append("; ".join(parts))
    return texts


def _part(data: Dataset, rows: Ints, influence: float) -> str:
    return f"row {'+'.join(map(data.number_text, rows[:NAMED]))} ({influence:.0%})"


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
    is_one_by_one = len(np.unique(validation.cluster)) == len(validation.model.settings)
    if validation.closed_form and is_one_by_one:
        return _left_one_out_shares(data, validation, progress)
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


def _left_one_out_shares(
    data: Dataset, validation: Validation, progress: Progress
) -> tuple[Texts, Ints]:
    """For a large table whose settings are left out one by one.

    Only the shares of each one's alike settings are worked out, which spares the whole of A⁻¹.
    """
    model, predictor = validation.model, validation.prepare(silent)
    of_row, settings = model.settings.of_row, np.arange(len(model.settings))
    rows_of = np.split(np.argsort(of_row, kind="stable"), np.cumsum(np.bincount(of_row))[:-1])
    x = data.samples.x[[rows[0] for rows in rows_of]]
    domain = applicability_of(predictor.samples, predictor)

    def locate(batch: Ints) -> tuple[Ints, Floats, Ints]:
        progress(0.6 * batch[0] / len(settings), STAGE)
        distances = zip(batch, kernel_distance(model, x[batch]), strict=True)
        found = [alike_settings(distance, settings != own) for own, distance in distances]
        alike, closeness = map(np.array, zip(*found, strict=True))
        return alike, closeness, domain.locate(x[batch]).status

    batches = np.split(settings, settings[DISTANCES_AT_ONCE::DISTANCES_AT_ONCE])
    located = side_by_side(locate, batches, len(settings))
    alike, closeness, status = map(np.concatenate, zip(*located, strict=True))
    shares = left_one_out_shares(predictor, alike, share(progress, 0.6, 1, STAGE))
    texts = np.empty(len(settings), object)
    for own in settings:
        share_of = dict(zip(alike[own].tolist(), shares[own].tolist(), strict=True))
        listed = strongest_among(model, alike[own], shares[own] * closeness[own])
        texts[own] = "; ".join(_part(data, rows_of[one], share_of[one]) for one in listed)
    return texts[of_row], status[of_row]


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
