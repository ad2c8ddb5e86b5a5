"""Whether newer rows look like older ones, by permutation tests on features and residuals."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base import Bools, Floats, InputError, Ints, Progress, phrases, share
from engine.dataset import Dataset, error_text
from engine.dataset.relations import unit_vectors
from engine.numerics import fitting
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.samples import Samples, number_settings
from engine.validation.nested import Validation, judged_like
from engine.validation.units import first_rows

PERMUTATIONS = 1999
SIGNIFICANT = 0.01
FEWEST_ROWS = 4
MOST_ROWS, MOST_COLUMNS = 1500, 200
SMALL_OFFSET = 0.5  # of the older rows' typical miss
ANSWERS = {
    True: "Yes, as far as these rows show.",
    False: "No: the older rows mispredict the newer ones.",
    None: "Too few of the newer rows have a result to tell.",
}


@dataclass(frozen=True, eq=False)
class Shift:
    name: str
    p: float  # allows for the number of columns tried
    column: int | None  # None for the residuals
    older: Floats
    newer: Floats


@dataclass(frozen=True, eq=False)
class Drift:
    shifts: tuple[Shift, ...]  # the residuals, if any, then the columns that moved most
    statement: str
    is_valid: bool | None  # whether the older rows predict the newer; None without their results

    @property
    def clearest(self) -> Shift:
        return min(self.shifts, key=lambda shift: shift.p)

    @property
    def has_moved(self) -> bool:
        return any(shift.p < SIGNIFICANT for shift in self.shifts)

    @property
    def is_worrying(self) -> bool:
        """Settings that moved do no harm if their results were predicted well."""
        return self.has_moved if self.is_valid is None else not self.is_valid


def permutation_p(values: Floats, is_category: Bools, is_new: Bools, seed: int) -> Floats:
    """Per column: the chance of so large a shift, in level or spread, in any column by luck."""
    random = np.random.default_rng(seed)
    rows = np.concatenate(
        [random.permutation(np.flatnonzero(side))[: MOST_ROWS // 2] for side in (is_new, ~is_new)]
    )
    values, is_new = values[rows], is_new[rows]
    parts = []
    for column, category in zip(values.T, is_category, strict=True):
        levels, code, count = np.unique(column, return_inverse=True, return_counts=True)
        if category:
            is_level = code[:, None] == np.argsort(-count)[:20]
            parts.append(np.where(np.isnan(column)[:, None], np.nan, is_level))  # blank is no level
        else:
            rank = np.where(np.isnan(levels), np.nan, np.cumsum(count) - count / 2)[code]
            parts.append(np.column_stack([rank, np.abs(rank - len(rank) / 2)]))
    scores = unit_vectors(np.hstack(parts))
    owner = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    by_chance = np.abs(_random_subsets(len(rows), int(is_new.sum()), random) @ scores).max(axis=1)
    seen = np.zeros(len(parts))
    np.maximum.at(seen, owner, np.abs(is_new @ scores))
    return np.asarray((1 + (by_chance[:, None] >= seen - 1e-12).sum(axis=0)) / (PERMUTATIONS + 1))


def _random_subsets(rows: int, size: int, random: np.random.Generator) -> Bools:
    """(permutations, rows), each with `size` rows chosen. Shuffling would take far longer."""
    draws = random.random((PERMUTATIONS, rows))
    return np.asarray(draws <= np.partition(draws, size - 1, axis=1)[:, [size - 1]])


def _compared_columns(data: Dataset) -> Ints:
    """A spectrum is represented by the middle of each band."""
    inputs = data.samples.inputs
    own = np.flatnonzero(inputs.is_plain | inputs.is_category)
    own = own[np.linspace(0, len(own) - 1, min(len(own), MOST_COLUMNS)).round().astype(int)]
    spectra = (one for one in inputs.structured if isinstance(one, Spectrum))
    middles = [one.columns[band[len(band) // 2]] for one in spectra for band in one.bands()]
    return np.union1d(own, np.array(middles, np.int64))


def feature_shifts(data: Dataset, older: Floats, newer: Floats, seed: int) -> list[Shift]:
    count = len(data.features)
    columns = _compared_columns(data)
    sides = [x[first_rows(number_settings(x[:, :count]))][:, columns] for x in (older, newer)]
    is_new = np.repeat([False, True], [len(side) for side in sides])
    p = permutation_p(np.vstack(sides), data.samples.is_category[columns], is_new, seed)
    return [
        Shift(data.fields[columns[i]].name, float(p[i]), int(columns[i]), *(s[:, i] for s in sides))
        for i in np.argsort(p, kind="stable")
    ]


def residual_shift(older: Floats, newer: Floats, seed: int) -> Shift:
    is_new = np.repeat([False, True], [len(older), len(newer)])
    p = permutation_p(np.concatenate([older, newer])[:, None], np.array([False]), is_new, seed)
    return Shift("The model's misses", float(p[0]), None, older, newer)


def newest_against_rest(
    data: Dataset, validation: Validation, rows: int, progress: Progress
) -> Drift:
    """The model is rebuilt from the older rows, so the newer ones are truly new to it."""
    order = data.arrival()
    is_newer = np.isin(data.row_ids[order], data.row_ids[order[-rows:]])  # a row's curve goes whole
    older, newer = data.samples.take(order[~is_newer]), data.samples.take(order[is_newer])
    if min(older.distinct, newer.distinct) < FEWEST_ROWS:
        raise InputError(f"Comparing needs at least {FEWEST_ROWS} distinct rows on each side.")
    model = fitting.fit(older, validation.options, share(progress, 0, 0.1))
    return against(data, Validation(model, progress=share(progress, 0.1, 1)), newer)


def against(data: Dataset, validation: Validation, newer: Samples) -> Drift:
    """`newer.y` may be blank, and then only the features are compared."""
    if newer.distinct < FEWEST_ROWS:
        raise InputError(f"Comparing needs at least {FEWEST_ROWS} distinct new rows.")
    seed, older = validation.options.seed, validation.samples
    shifts = feature_shifts(data, older.x, newer.x, seed)
    moved = [shift.name for shift in shifts if shift.p < SIGNIFICANT]
    said = [
        f"The newer rows differ in {phrases.listing(moved)}."
        if moved
        else "No column has clearly moved."
    ]
    is_valid = None
    measured = replace(newer.take(~np.isnan(newer.y)), ratio_floor=older.ratio_floor)
    if measured.distinct >= FEWEST_ROWS:
        measured = validation.like_tested(measured.take(first_rows(measured.setting)))
        rows = np.flatnonzero(validation.counted)
        old = older.outcome.misses(validation.predictions)[rows[first_rows(older.setting[rows])]]
        new = measured.outcome.misses(validation.model.predict(measured.x, groups=measured.groups))
        shifts.insert(0, residual_shift(old, new, seed))
        said.append(_about_misses(judged_like(data.in_unit, validation.model), shifts[0]))
        is_valid = _still_predicts(shifts[0])
    return Drift(tuple(shifts), " ".join([ANSWERS[is_valid], *said]), is_valid)


def _still_predicts(misses: Shift) -> bool:
    """Misses that clearly changed are harmless only if they are smaller, with no new offset."""
    old, new = (np.sqrt(np.mean(side**2)) for side in (misses.older, misses.newer))
    is_centred = abs(misses.newer.mean()) <= max(abs(misses.older.mean()), SMALL_OFFSET * old)
    return bool(misses.p >= SIGNIFICANT or (new <= old and is_centred))


def _about_misses(data: Dataset, shift: Shift) -> str:
    if shift.p >= SIGNIFICANT:
        return "The older rows predict the newer ones about as well as each other."
    if not data.samples.outcome.is_numeric:
        old, new = (phrases.percent(side.mean()) for side in (shift.older, shift.newer))
        return f"A model of the older rows misjudges {new} of the newer ones, against {old}."
    old, new = (error_text(data, np.sqrt(np.mean(side**2))) for side in (shift.older, shift.newer))
    offset = error_text(data, float(shift.newer.mean()))
    return (
        f"A model of the older rows misses the newer ones by {new}, against {old} on its own, "
        f"with an average offset of {offset}."
    )
