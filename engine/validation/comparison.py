"""Other methods on the same folds, each tuned inside them."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from engine.base import Floats, InputError, Ints, Progress, phrases, share
from engine.dataset import Dataset
from engine.numerics import fitting
from engine.numerics.model import encode
from engine.numerics.samples import Samples
from engine.numerics.threads import one_blas_thread, side_by_side
from engine.validation import loss, pls, quadratics, simple_models
from engine.validation.folds import Fold, shuffled_folds
from engine.validation.nested import Validation
from engine.validation.rivals import Rival, rivals
from engine.validation.thinning import compared_rows

MOST_ROWS = 2500  # per fold: beyond this a support vector machine takes minutes
MOST_COORDINATES = 150
NEAR = 1.15  # an error, over the winner's
Kind = Literal["auto", "textbook"]
OURS: dict[Kind, str] = {"auto": "Auto", "textbook": "Textbook"}


@dataclass(frozen=True)
class Contender:
    name: str
    error: loss.Estimate
    difference: loss.Estimate  # from the current model, paired row by row
    in_unit: "Contender | None" = None  # the same as differences, if these errors are ratios

    @property
    def is_better(self) -> bool:
        return self.difference.value < -2 * self.difference.se

    @property
    def is_worse(self) -> bool:
        return self.difference.value > 2 * self.difference.se

    @property
    def standing(self) -> str:
        if self.is_better or self.is_worse:
            return "clearly better" if self.is_better else "clearly worse"
        if self.is_behind:
            return "probably worse"
        return "too close to call" if self.difference.se else ""

    @property
    def is_behind(self) -> bool:
        """Clearly, or by much: a few wild misses make a large error uncertain too."""
        return self.is_worse or self.difference.value > self.error.value / 3


@dataclass(frozen=True)
class Comparison:
    contenders: tuple[Contender, ...]  # the current model first
    statement: str  # empty until all are in
    equation: str
    tree: str


Method = Callable[[Progress], Floats]  # gives its predictions of the folds' test rows, in order


def compare(data: Dataset, validation: Validation, progress: Progress) -> Iterator[Comparison]:
    """Yields after each method."""
    contest = _Contest(data, validation)
    tested, cluster = data.samples.take(contest.rows), validation.cluster[contest.rows]
    methods = contest.methods()
    found = Comparison((), "", *simple_models.describe(data))
    reference = np.empty(0)
    for index, (name, run) in enumerate(methods):
        step = share(progress, index / len(methods), (index + 1) / len(methods), f"Trying: {name}")
        predictions = run(step)
        if index == 0:
            reference = predictions
        contender = _contender(name, tested, cluster, predictions, reference)
        found = replace(found, contenders=(*found.contenders, contender))
        if index < len(methods) - 1:
            yield found
    said = [_who_wins(found.contenders), _simpler_model(found.contenders), *contest.caveats()]
    yield replace(found, statement=" ".join(filter(None, said)))


class _Contest:
    """The folds that every method gets: thinned if they are large, with no doubted row tested."""

    def __init__(self, data: Dataset, validation: Validation) -> None:
        self._data, self._samples, self._validation = data, data.samples, validation
        thinned = [_thinned(data.samples, one, validation.options.seed) for one in validation.folds]
        self._is_cut = validation.closed_form or thinned != validation.folds
        is_doubted = validation.model.is_doubted
        folds = [replace(fold, test=compared_rows(fold, is_doubted)) for fold in thinned]
        self._folds = [fold for fold in folds if len(fold.test)]
        self.rows = np.concatenate([fold.test for fold in self._folds])

    def methods(self) -> list[tuple[str, Method]]:
        """Each with its name. The current model comes first."""
        validation, samples, folds = self._validation, self._samples, self._folds
        current, seed = validation.options.model, validation.options.seed
        other: Kind = "textbook" if current == "auto" else "auto"
        methods: list[tuple[str, Method]] = [
            (OURS[current], partial(self._by_ours, current)),
            (validation.guess_text.capitalize(), lambda _: validation.null_predictions[self.rows]),
            (OURS[other], partial(self._by_ours, other)),
        ]
        if quadratics.suits(samples):
            methods.append((quadratics.FULL, partial(_by_quadratic, validation, folds, False)))
            methods.append((quadratics.STEPWISE, partial(_by_quadratic, validation, folds, True)))
        with_groups = _with_groups_as_features(validation)
        if pls.suits(samples):
            methods.append((pls.title(samples), partial(_by_pls, with_groups, folds, seed)))
        width = encode(samples).width if samples.structured else len(self._data.fields)
        coordinates = max(min(width, MOST_COORDINATES), 1)
        for rival in rivals(not samples.outcome.is_numeric, coordinates, seed):
            methods.append((rival.name, partial(_by_rival, rival, with_groups, folds, seed)))
        return methods

    def caveats(self) -> Iterator[str]:
        if self._is_cut:
            yield f"Each method trained on the same {len(self._folds[0].train):,} rows."
        if doubted := int(self._validation.model.is_doubted.sum()):
            yield f"None was tested on the {phrases.count_of(doubted, 'doubted row')}."
        if self._samples.outcome.is_by_ratio:
            yield "The other methods learned the logarithm too."
        if self._validation.known_groups is not None:
            yield "These errors leave out the shift of a new group."

    def _by_ours(self, kind: Kind, progress: Progress) -> Floats:
        validation, samples, options = self._validation, self._samples, self._validation.options
        if kind != options.model:
            options = replace(options.as_tuned(), model=kind)
        elif not self._is_cut:
            return np.asarray(validation.predictions[self.rows])

        def predict(fold: Fold) -> Floats:
            model = fitting.fit(samples.take(fold.train), options, share(progress, 0, 0))
            tested = validation.as_tested(fold.test)
            return model.predict(tested.x, groups=tested.groups)

        return np.concatenate(side_by_side(predict, self._folds, samples.size))


def _contender(
    name: str, tested: Samples, cluster: Ints, predictions: Floats, reference: Floats
) -> Contender:
    outcome = tested.outcome
    losses, in_unit = outcome.losses(predictions), None
    if outcome.is_by_ratio:
        in_unit = _contender(name, tested.in_unit, cluster, predictions, reference)
    change = loss.error_change(losses, outcome.losses(reference), cluster, outcome)
    return Contender(name, loss.error_of(losses, cluster, outcome), change, in_unit)


def _with_groups_as_features(validation: Validation) -> Samples:
    """The other methods get the groups that ours knew of, as categories."""
    samples, known = validation.samples, validation.known_groups
    if known is None:
        return samples
    known = known[:, ~validation.units.is_held]
    x = np.insert(samples.x, [len(samples.is_category)], known, axis=1)
    is_category = np.append(samples.is_category, np.ones(known.shape[1], bool))
    return replace(samples, x=x, is_category=is_category)


def _winner(contenders: tuple[Contender, ...]) -> Contender:
    """The best of those that clearly beat the current model, or else that model."""
    better = [one for one in contenders[1:] if one.is_better]
    return min(better, key=lambda one: one.error.value, default=contenders[0])


def _who_wins(contenders: tuple[Contender, ...]) -> str:
    ours, *others = contenders
    if (winner := _winner(contenders)) is not ours:
        return f"{winner.name} wins here: it is clearly more accurate than {ours.name}."
    if level := [one.name for one in others if not one.is_behind]:
        return f"Nothing clearly beats {ours.name}. Too close to call: {phrases.listing(level)}."
    return f"{ours.name} is the most accurate."


def _simpler_model(contenders: tuple[Contender, ...]) -> str:
    """A few rows leave much too close to call, so one must also come near the winner."""
    limit = NEAR * _winner(contenders).error.value
    near = [one.name for one in contenders[1:] if not one.is_worse and one.error.value < limit]
    if any(name.endswith("regression") for name in near):
        return "A straight line does as well, and is simpler to report."
    if quadratics.FULL in near or quadratics.STEPWISE in near:
        return "A quadratic does as well, and is simpler to report."
    return ""


def _thinned(samples: Samples, fold: Fold, seed: int) -> Fold:
    if len(fold.train) <= MOST_ROWS or samples.take(fold.train).distinct <= MOST_ROWS // 5:
        return fold
    return Fold(np.sort(np.random.default_rng(seed).permutation(fold.train)[:MOST_ROWS]), fold.test)


def _by_rival(
    rival: Rival, samples: Samples, folds: list[Fold], seed: int, progress: Progress
) -> Floats:
    def one(index: int) -> Floats:
        train, test = samples.take(folds[index].train), samples.x[folds[index].test]
        errors = np.zeros(len(rival.grid))
        for inner in _inner_folds(train, seed) if len(rival.grid) > 1 else []:
            part, held = train.take(inner.train), train.take(inner.test)
            coordinates = _coordinates(part, held.x)
            for place, choice in enumerate(rival.grid):
                progress(index / len(folds), "")
                errors[place] += held.outcome.losses(_run(rival, choice, part, *coordinates)).sum()
        progress(index / len(folds), "")
        return _run(rival, rival.grid[errors.argmin()], train, *_coordinates(train, test))

    # One fold at a time: scikit-learn swaps the warning filters, which threads would garble.
    with warnings.catch_warnings(action="ignore"), one_blas_thread():
        return np.concatenate([one(index) for index in range(len(folds))])


def _by_quadratic(
    validation: Validation, folds: list[Fold], is_stepwise: bool, progress: Progress
) -> Floats:
    parts = []
    with one_blas_thread():
        for index, fold in enumerate(folds):
            progress(index / len(folds), "")
            train, tested = validation.samples.take(fold.train), validation.as_tested(fold.test)
            parts.append(quadratics.predict(train, tested, is_stepwise))
    return np.concatenate(parts)


def _by_pls(samples: Samples, folds: list[Fold], seed: int, progress: Progress) -> Floats:
    parts = []
    with warnings.catch_warnings(action="ignore"), one_blas_thread():
        for index, fold in enumerate(folds):
            train, step = samples.take(fold.train), share(progress, index / len(folds), 1)
            inner = _inner_folds(train, seed, 5)
            parts.append(pls.predict(train, samples.x[fold.test], inner, step))
    return np.concatenate(parts)


def _inner_folds(train: Samples, seed: int, count: int = 3) -> list[Fold]:
    try:
        return shuffled_folds(train, count, seed)
    except InputError:  # one group is left: take the grid's first choice
        return []


def _coordinates(train: Samples, x: Floats) -> tuple[Floats, Floats]:
    """Scaled by the training rows. A baseline column is offered as one more feature."""
    if train.baseline:
        train = replace(train, is_category=np.append(train.is_category, train.baseline == "strata"))
    encoding = encode(train)
    known, asked = encoding.standardized(train.features), encoding.standardized(x)
    if encoding.width <= MOST_COORDINATES:
        return known, asked
    axes = np.linalg.eigh(known @ known.T)[1][:, -MOST_COORDINATES:].T @ known
    axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-9
    scale = (MOST_COORDINATES / encoding.width) ** 0.5
    return scale * known @ axes.T, scale * asked @ axes.T


def _run(
    rival: Rival, choice: dict[str, object], train: Samples, known: Floats, asked: Floats
) -> Floats:
    if not known.shape[1] or np.ptp(train.y) == 0 or len(train) < 3:
        return np.full(len(asked), train.outcome.null_prediction())
    model = rival.make(**choice)
    if hasattr(model, "n_neighbors"):
        model.n_neighbors = min(model.n_neighbors, len(train))
    if not train.outcome.is_numeric:
        return np.asarray(model.fit(known, train.y).predict(asked))
    y = train.outcome.outputs()[:, 0]  # logarithms, if ours learned those
    scores = y.mean() + y.std() * model.fit(known, (y - y.mean()) / y.std()).predict(asked)
    return train.outcome.decide(scores[:, None])
