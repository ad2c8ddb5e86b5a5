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


def compare(data: Dataset, validation: Validation, progress: Progress) -> Iterator[Comparison]:
    """Yields after each method."""
    samples, options = data.samples, validation.options
    folds = [_thinned(samples, fold, options.seed) for fold in validation.folds]
    is_cut = validation.closed_form or any(
        f is not g for f, g in zip(folds, validation.folds, strict=True)
    )
    is_doubted = validation.model.is_doubted
    folds = [replace(f, test=compared_rows(f, is_doubted)) for f in folds]
    folds = [fold for fold in folds if len(fold.test)]
    rows = np.concatenate([fold.test for fold in folds])
    tested, cluster = samples.take(rows), validation.cluster[rows]
    width = encode(samples).width if samples.structured else len(data.fields)
    others = rivals(
        not samples.outcome.is_numeric, max(min(width, MOST_COORDINATES), 1), options.seed
    )

    def ours(kind: Kind, step: Progress) -> Floats:
        if kind == options.model and not is_cut:
            return np.asarray(validation.predictions[rows])
        own = options if kind == options.model else replace(options.as_tuned(), model=kind)
        fit = partial(fitting.fit, options=own, progress=lambda _, stage: step(0, stage))
        parts = side_by_side(
            lambda fold: fit(samples.take(fold.train)).predict(
                samples.x[fold.test], groups=validation.as_tested(fold.test).groups
            ),
            folds,
            samples.size,
        )
        return np.concatenate(parts)

    with_known_groups = _with_groups_as_features(validation)
    other: Kind = "textbook" if options.model == "auto" else "auto"
    guess = validation.guess_text.capitalize()
    methods: list[tuple[str, Callable[[Progress], Floats]]] = [
        (OURS[options.model], partial(ours, options.model)),
        (guess, lambda _: validation.null_predictions[rows]),
        (OURS[other], partial(ours, other)),
    ]
    if quadratics.suits(samples):
        methods.append((quadratics.FULL, partial(_by_quadratic, validation, folds, False)))
        methods.append((quadratics.STEPWISE, partial(_by_quadratic, validation, folds, True)))
    if pls.suits(samples):
        methods.append(
            (pls.title(samples), partial(_by_pls, with_known_groups, folds, options.seed))
        )
    methods += [
        (rival.name, partial(_predict, rival, with_known_groups, folds, options.seed))
        for rival in others
    ]
    found = Comparison((), "", *simple_models.describe(data))
    reference = np.empty(0)
    for index, (name, run) in enumerate(methods):
        step = share(progress, index / len(methods), (index + 1) / len(methods), f"Trying: {name}")
        predictions = run(step)
        reference = reference if index else predictions
        contender = _contender(name, tested, cluster, predictions, reference)
        found = replace(found, contenders=(*found.contenders, contender))
        if index < len(methods) - 1:
            yield found
    cut = f" Each method trained on the same {len(folds[0].train):,} rows." if is_cut else ""
    if doubted := int(is_doubted.sum()):
        cut += f" None was tested on the {phrases.count_of(doubted, 'doubted row')}."
    if samples.outcome.is_by_ratio:
        cut += " The other methods learned the logarithm too."
    if validation.known_groups is not None:
        cut += " These errors leave out the shift of a new group."
    yield replace(found, statement=_statement(found.contenders) + cut)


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


def _statement(contenders: tuple[Contender, ...]) -> str:
    ours, *others = contenders
    winners = sorted((c for c in others if c.is_better), key=lambda c: c.error.value)
    level = [c.name for c in others if not c.is_better and not c.is_behind]
    if winners:
        said = f"{winners[0].name} wins here: it is clearly more accurate than {ours.name}."
    elif level:
        said = f"Nothing clearly beats {ours.name}. Too close to call: {phrases.listing(level)}."
    else:
        said = f"{ours.name} is the most accurate."
    # A few rows leave much too close to call, so a simpler model must also come near.
    lowest = (winners[0] if winners else ours).error.value
    near = [c.name for c in others if not c.is_worse and c.error.value < NEAR * lowest]
    if any(name.endswith("regression") for name in near):
        said += " A straight line does as well, and is simpler to report."
    elif any(name in (quadratics.FULL, quadratics.STEPWISE) for name in near):
        said += " A quadratic does as well, and is simpler to report."
    return said


def _thinned(samples: Samples, fold: Fold, seed: int) -> Fold:
    if len(fold.train) <= MOST_ROWS or samples.take(fold.train).distinct <= MOST_ROWS // 5:
        return fold
    return Fold(np.sort(np.random.default_rng(seed).permutation(fold.train)[:MOST_ROWS]), fold.test)


def _predict(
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
