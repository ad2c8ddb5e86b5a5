"""Permutation importance: how much the held-out error grows when a column is shuffled."""

from dataclasses import dataclass

import numpy as np

from engine.base import Floats, Ints, Progress, phrases
from engine.dataset import Dataset
from engine.dataset.relations import inseparable_sets
from engine.explanation.differences import input_name
from engine.numerics.model import Model
from engine.validation import loss
from engine.validation.nested import Validation
from engine.validation.thinning import compared_rows

MOST_TESTED = 600  # rows per fold
NOT_CAUSE = (
    "A column that helps to predict need not be a cause: only changing it in an experiment, "
    "with the rest held fixed, shows that."
)


@dataclass(frozen=True, eq=False)
class Importance:
    name: str
    columns: Ints  # more than one if they move together and cannot be told apart
    increase: loss.Estimate  # of the error
    length: float | None  # learned length scale, in standard deviations

    @property
    def is_clear(self) -> bool:
        return self.increase.value > 2 * self.increase.se


def importances(
    data: Dataset, validation: Validation, progress: Progress, held: int | None = None
) -> list[Importance]:
    """Most important first. With `held`, rows swap values only with rows alike in that column."""
    samples, random = data.samples, np.random.default_rng(validation.options.seed)
    sets = _shuffled_together(data, held)
    repeats = int(np.clip(600 // len(samples), 2, 10))
    donors = np.array([_donors(data, held, random) for _ in range(repeats)])
    # A column's effect includes what it does through the formulas that use it.
    computed = [c for c, field in enumerate(data.fields) if field.is_computed and c != held]
    tested, plain, shuffled = [], [], []
    for index, fold in enumerate(validation.folds):
        if not len(rows := compared_rows(fold, validation.model.is_doubted, MOST_TESTED)):
            continue
        model, test = validation.fold_model(index), validation.as_tested(rows)
        tested.append(rows)
        plain.append(test.outcome.losses(model.predict(test.x, groups=test.groups)))
        groups = None if test.groups is None else np.tile(test.groups, (repeats, 1))
        losses = np.zeros((len(sets), len(rows)))
        for place, columns in enumerate(sets):
            progress((index + place / len(sets)) / len(validation.folds), "Shuffling columns")
            x = np.tile(test.x, (repeats, 1))
            x[:, columns] = samples.x[np.ix_(donors[:, rows].ravel(), columns)]
            if following := [c for c in computed if c not in columns]:
                x[:, following] = data.complete(x)[:, following]
            predicted = model.predict(x, groups=groups).reshape(repeats, -1)
            losses[place] = test.outcome.losses(predicted).mean(axis=0)
        shuffled.append(losses)
    cluster, reference = validation.cluster[np.concatenate(tested)], np.concatenate(plain)
    found = [
        Importance(
            _name(data, columns),
            columns,
            loss.error_change(losses, reference, cluster, samples.outcome),
            _length(validation.model, columns),
        )
        for columns, losses in zip(sets, np.hstack(shuffled), strict=True)
    ]
    return sorted(found, key=lambda importance: -importance.increase.value)


def _shuffled_together(data: Dataset, held: int | None) -> list[Ints]:
    sets = inseparable_sets(data.samples)
    if held is None or data.samples.inputs.is_wide:
        return sets
    return [rest for columns in sets if len(rest := columns[columns != held])]


def about_importance(data: Dataset, found: list[Importance], held: int | None) -> str:
    clear = [importance.name for importance in found if importance.is_clear]
    subject = "The model" if held is None else f"With {data.fields[held].name} held fixed, it"
    said = f"{subject} clearly leans on {phrases.listing(clear, 5) or 'no one column'}."
    if any(len(one.columns) > 1 and not data.fields[one.columns[0]].spectrum for one in found):
        said += " Columns that share a bar move together, and cannot be told apart."
    return said


def quick_ranking(model: Model) -> Ints:
    """Features by how far shuffling each moves the model's answers. For ordering plots only."""
    x, columns = model.samples.x, model.samples.inputs.singles
    if not 0 < (count := len(columns)) <= 60:
        return columns[np.linspace(0, count - 1, min(count, 60)).round().astype(np.int64)]
    random = np.random.default_rng(0)
    base, donors = (x[random.integers(len(x), size=48)] for _ in range(2))
    swapped = np.repeat(base[None], count, axis=0)
    swapped[np.arange(count), :, columns] = donors.T[columns]
    moved = model.mean(swapped.reshape(-1, x.shape[1])).reshape(count, len(base), -1)
    moves = moved - model.mean(base)
    return columns[np.argsort(-np.abs(moves).mean(axis=(1, 2)), kind="stable")]


def _donors(data: Dataset, held: int | None, random: np.random.Generator) -> Ints:
    """Per row: the row that it takes values from. With `held`, a permutation within strata."""
    rows = len(data.samples)
    if held is None:
        return random.permutation(rows)
    values: Floats = data.samples.x[:, held]
    strata = np.unique(values, return_inverse=True)[1]
    if not data.samples.is_category[held] and strata.max() > rows / 4:
        strata = strata // 3  # near neighbours, since no two rows match exactly
    donors = np.empty(rows, np.int64)
    donors[np.argsort(strata, kind="stable")] = np.lexsort([random.random(rows), strata])
    return donors


def _name(data: Dataset, columns: Ints) -> str:
    inputs = data.samples.inputs
    if not (one := inputs.each[inputs.of_column[columns[0]]]).is_single:
        return input_name(data, one)
    names = phrases.shorten_each([data.fields[column].name for column in columns], 28)
    return " + ".join(names) if len(names) <= 2 else f"{names[0]} … {names[-1]} ({len(names)})"


def _length(model: Model, columns: Ints) -> float | None:
    shortest = float(model.lengths[columns].min())
    return shortest if np.isfinite(shortest) else None
