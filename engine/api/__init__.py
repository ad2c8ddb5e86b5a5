"""The Python interface. `X` is an array or a DataFrame; its text columns are categories.

Spectra, SMILES and chemical formulas among its columns are recognised.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.api import frames
from engine.api.labels import Chemistry
from engine.api.monotone import signs_of
from engine.base import Bools, Floats, InputError, Ints, Progress, share, silent
from engine.base.limits import MIN_SETTINGS
from engine.dataset import Dataset
from engine.dataset.groups import with_course_codes
from engine.dataset.monotone import with_monotone
from engine.findings import diagnose
from engine.findings.finding import Finding, FitEvidence
from engine.findings.spectra import preprocessings, ranges
from engine.numerics import borrowing, fitting
from engine.numerics.model import Model
from engine.numerics.options import Options
from engine.planning.first_batch import first_batch
from engine.planning.from_models import Wishes, campaign_of
from engine.planning.suggestion import choose_among
from engine.validation import errors
from engine.validation.curve import LearningCurve, learning_curves
from engine.validation.nested import LEVEL, Validation, judged_like


class Fitted:
    def __init__(self, data: Dataset, coding: frames.Coding, core: Model) -> None:
        self.data, self.coding, self.core = data, coding, core
        self.preprocessing = preprocessings(core)  # in words, for each spectrum
        self.spectrum_ranges = ranges(core)  # the regions used, likewise
        self.sigma, self.lam, self.classes = core.spec.sigma, core.lam, coding.classes
        self.is_stand_in = borrowing.needs_stand_in(data.samples)

    @property
    def related(self) -> tuple[borrowing.Likeness, ...]:
        """Per related table: how alike it is, and what it is worth in runs."""
        self.check_own()
        return borrowing.likenesses(self.core)

    def check_own(self) -> None:
        if self.is_stand_in:
            raise InputError(
                "This model rests on the related tables, so it can only predict and suggest. "
                f"It needs different results at {MIN_SETTINGS} settings of its own."
            )

    @property
    def doubted(self) -> Bools:
        """Per given row: a likely accident, which the model leans on less."""
        return np.asarray(self.per_given_row(self.core.is_doubted, 0.0), bool)

    @property
    def working_y(self) -> Floats:
        """Per given row, what `influence` weights: `y`, or for a bound a value beyond it."""
        return np.asarray(self.per_given_row(self.core.working_y, 0.0))

    def predict(self, X: Any, groups: Any = None) -> Any:
        """Numbers, or labels if `y` held labels. Without `groups`, for a new group."""
        x, codes = self.coded(X, groups)
        return self.coding.y(self.core.predict(x, groups=codes))

    def influence(self, X: Any, groups: Any = None) -> Floats:
        """(queries, training rows). Each row sums to 1."""
        return np.asarray(self.per_given_row(self.core.influence(*self.coded(X, groups)), 0.0))

    def borrowed_influence(self, X: Any, groups: Any = None) -> tuple[Floats, ...]:
        """Per related table, (queries, its rows): the rest of each prediction. Rows sum to 0."""
        self.check_own()
        x, codes = self.coded(X, groups)
        return borrowing.borrowed_weights(self.core, x, self.core.influence(x, codes))

    def coded(self, X: Any, groups: Any) -> tuple[Floats, Ints | None]:
        x = self.coding.x(X)
        return x, with_course_codes(self.data, x, self.coding.groups(groups, len(x)))

    def similarity(self, X: Any) -> Floats:
        """(queries, training rows): 1 for the same setting, towards 0 far away."""
        by_setting = self.core.similarity(self.coding.x(X))
        return np.asarray(self.per_given_row(by_setting[:, self.core.settings.of_row], 0.0))

    def per_given_row(self, values: Any, blank: Any) -> Any:
        """Rows with no target took no part, and get `blank`."""
        self.check_own()
        if len(self.coding.rows) == self.coding.given_rows:
            return values
        kind = object if blank is None else float
        full = np.full((*values.shape[:-1], self.coding.given_rows), blank, kind)
        full[..., self.coding.rows] = values
        return full


class Validated:
    """For classes, `rmse` and `null_rmse` are the shares of rows misjudged."""

    def __init__(self, model: Fitted, validation: Validation) -> None:
        self.model, self.validation = model, validation
        in_unit = validation.in_unit
        self.rmse, self.null_rmse = in_unit.error.value, in_unit.null_error.value
        self.fold_error = validation.fold_error
        held_out = model.coding.y(validation.predictions)
        self.predictions = model.per_given_row(held_out, np.nan if model.classes is None else None)

    def interval(self, X: Any, level: float = LEVEL, groups: Any = None) -> tuple[Floats, Floats]:
        """Where one new measurement will fall, with this chance."""
        if self.model.classes is not None:
            raise InputError("Classes have no interval: ask for their probabilities.")
        x, codes = self.model.coded(X, groups)
        return self.validation.interval(self.model.core.posterior(x, groups=codes), level)

    def probabilities(self, X: Any, groups: Any = None) -> Floats:
        """(queries, classes), in the order of `model.classes`."""
        if self.model.classes is None:
            raise InputError("Numbers have no class probabilities: ask for their interval.")
        x, codes = self.model.coded(X, groups)
        return self.validation.chances(self.model.core.mean(x, groups=codes))

    def findings(self) -> tuple[Finding, ...]:
        data = judged_like(self.model.data, self.model.core)
        return diagnose(FitEvidence(data, self.validation, errors.summarize(data, self.validation)))


def _options(chosen: dict[str, Any]) -> Options:
    """Naming a kernel asks for the Textbook model, the only one that has a choice of them."""
    is_textbook = "kernel" in chosen or not chosen.get("standardize", True)
    usual: dict[str, Any] = {"scale": "linear", "model": "textbook" if is_textbook else "auto"}
    chosen = dict(chosen)
    if (ranges := chosen.pop("spectrum_range", None)) is not None:  # one pair, or several
        pairs = np.atleast_2d(np.asarray(ranges, float)).tolist()
        chosen["spectrum_regions"] = tuple(tuple(pair) for pair in pairs if pair)
    return Options(**usual | chosen)


def fit(
    X: Any,
    y: Any,
    *,
    noise: Any = None,
    groups: Any = None,
    trusted: Any = None,
    parents: bool | None = None,
    mixture: dict[str, str | None] | None = None,
    related: Sequence[tuple[Any, Any]] | None = None,
    rises: Any = (),
    falls: Any = (),
    progress: Progress = silent,
    **options: Any,
) -> Fitted:
    """Tune and solve a model. `options` are the fields of `Options`; the scale is linear.

    Time courses that `groups` does not name are looked for only with `curves=True`.
    `parents` says whether salts and tautomers are one substance, and `mixture` which columns of
    molecules are parts in any order, each with the column of its share. Both are otherwise guessed.
    `related` holds the (X, y) of earlier campaigns to borrow from.
    `rises` and `falls` name the columns that `y` only goes up, or down, with.
    """
    options = {"curves": False} | options
    tables = () if related is None else related
    data, coding = frames.dataset(
        X, y, noise, groups, _options(options), trusted, tables, Chemistry(parents, mixture)
    )
    data = with_monotone(data, signs_of(data, coding, rises, falls))
    solve = borrowing.stand_in if borrowing.needs_stand_in(data.samples) else fitting.fit
    return Fitted(data, coding, solve(data.samples, _options(options), progress))


def _fit_to_judge(X: Any, y: Any, progress: Progress, options: dict[str, Any]) -> Fitted:
    options = {"curves": True} | options
    model = fit(X, y, progress=progress, **options)
    model.check_own()
    return model


def validate(X: Any, y: Any, *, progress: Progress = silent, **options: Any) -> Validated:
    """`fit`, and its error on rows that none of its steps has seen."""
    model = _fit_to_judge(X, y, share(progress, 0, 0.15), options)
    return Validated(model, Validation(model.core, progress=share(progress, 0.15, 1)))


def learning_curve(X: Any, y: Any, *, progress: Progress = silent, **options: Any) -> LearningCurve:
    """Takes what `fit` takes."""
    model = _fit_to_judge(X, y, share(progress, 0, 0.05), options)
    core, step = model.core, share(progress, 0.05, 1)
    *_, curve = learning_curves(model.data, core.spec.options, core.is_doubted, step)
    return curve


def suggest(
    model: Fitted | Validated | Sequence[Fitted | Validated],
    candidates: Any,
    goal: str | Sequence[Wishes] = "max",
    count: int = 1,
    value: float | None = None,
    *,
    pending: Any = None,
    failed: Any = None,
    rules: Sequence[str] = (),
    weights: Sequence[float] | None = None,
) -> Ints:
    """Positions in `candidates` of the experiments to run next.

    Several models, one per result, take a goal each: "max", "min", "learn", "= 120", a limit such
    as "<= 0.5", or a tuple of these. `value` is for the goal "value". `pending` and `failed` hold
    the settings of runs that are under way, and of runs that gave no result. No candidate that
    breaks one of the `rules` is chosen. `weights` say how much each model's goal counts.
    """
    models = _models_in(model)
    wishes: list[Wishes] = [goal] * len(models) if isinstance(goal, str) else list(goal)
    if len(models) == 1 and all(isinstance(wish, str) for wish in wishes):
        wishes = [list(map(str, wishes))]  # a goal and limits, all for the one model
    x = models[0].coding.x(candidates)
    waiting, lost = (
        x[:0] if X is None or not len(X) else models[0].coding.x(X) for X in (pending, failed)
    )
    fitted = [(one.data, one.core) for one in models]
    rules = [rules] if isinstance(rules, str) else rules
    campaign = campaign_of(fitted, wishes, value, waiting, lost, rules, weights)
    if any(one.is_stand_in for one in models):
        return first_batch(campaign, count, x).positions
    return choose_among(campaign, x, count, silent)


def _models_in(given: Fitted | Validated | Sequence[Fitted | Validated]) -> list[Fitted]:
    listed = [given] if isinstance(given, Fitted | Validated) else given
    models = [one.model if isinstance(one, Validated) else one for one in listed]
    if not models or not all(isinstance(one, Fitted) for one in models):
        raise InputError("Give a model from fit or validate, or a list of them.")
    return models
