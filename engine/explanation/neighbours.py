"""The measured rows behind one prediction: every row's exact share, and the few to look at."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats, Ints, phrases
from engine.chemistry.routes import composition_text
from engine.dataset import Dataset
from engine.explanation.applicability import Applicability, applicability_of
from engine.explanation.borrowed import MARK, BorrowedRow, borrowed_rows, few_to_list
from engine.explanation.digits import Digits, class_text
from engine.explanation.estimate import beyond_first_slope
from engine.explanation.guessed_estimate import GuessedBaseline
from engine.explanation.prediction import held_out_interval, predict
from engine.numerics.distance import kernel_distance
from engine.numerics.model import Model
from engine.numerics.terms.geometry import NEW_GROUP
from engine.validation.nested import Validation

MOST_LIT = 7  # rows
FEWEST_LISTED, MOST_LISTED = 3, 5  # settings, however many repeats they have
ALIKE_SHARE, FEWEST_ALIKE, MOST_ALIKE = 0.2, 4, 30  # the nearest settings, which count as alike
FAINTEST = 0.07  # of the strongest neighbour's pull
OVERSHARE = 1.005  # the least that is written as more than 100%
LARGE_PULL = 0.25  # of the reach of the prediction's interval
FAR_SIMILARITY = 0.05
TIED_DIGITS = 7
TIED = 10.0**-TIED_DIGITS


@dataclass(frozen=True, eq=False)
class Neighbour:
    """One measured setting, with all its repeats."""

    setting: int  # among the model's
    rows: Ints  # positions in the dataset
    influence: float
    measured: float  # the repeats' weighted mean, or their commonest class

    def name(self, data: Dataset) -> str:
        numbers = ", ".join(map(data.number_text, self.rows[:3]))
        more = f" +{len(self.rows) - 3}" if len(self.rows) > 3 else ""
        label = phrases.shorten(data.row_names[self.rows[0]], 30) if data.row_names else ""
        return f"{numbers}{more}  {label}".rstrip()


@dataclass(frozen=True, eq=False)
class Explanation:
    """Settings are numbered, and their nearness judged, as by the model of all the rows.

    The parts that need a fold's own model are worked out only when asked for.
    """

    data: Dataset
    validation: Validation
    x: Floats
    row: int | None  # the training row explained, by its held-out prediction
    influence: Floats  # of every row of the dataset; they sum to 1
    value: float
    low: float
    high: float
    chances: Floats | None
    groups: Ints | None  # (1, groupings): those that it was predicted in
    borrowed: tuple[BorrowedRow, ...] = ()  # their shares sum to 0, since own rows set the level
    leaning: str = ""  # the run's other results, if `value` uses them. No row's share holds those

    @property
    def model(self) -> Model:
        return self.validation.model

    @cached_property
    def predictor(self) -> tuple[Model, Ints]:
        """The model that made the prediction, and the rows that it was solved on."""
        if self.row is None:
            return self.model, np.arange(len(self.influence))
        return self.validation.predictor_of(self.row)

    @property
    def status(self) -> int:
        """Inside the predictor's data, at its edge, or outside."""
        return int(self._applicability.status[0])

    @property
    def applicability_text(self) -> str:
        is_held_out = self.row is not None and self.row not in self.predictor[1]
        return self._applicability.describe(0, self.data.fields, is_held_out)

    @cached_property
    def _applicability(self) -> Applicability:
        model = self.predictor[0]
        return applicability_of(model.samples, model).locate(self.x[None])

    @property
    def digits(self) -> Digits:
        return Digits.of(self.model, self.validation)

    @property
    def rounding_error(self) -> float:
        """It sets the digits of the prediction, and of all that adds up to it."""
        return self.digits.error_for(self.value, (self.high - self.low) / 2)

    @property
    def headline(self) -> str:
        data = self.data
        if self.chances is None:
            said = self.digits.text(data.target, self.value, self.low, self.high)
        else:
            said = class_text(data.target, self.value, self.chances)
        if data.axis and data.axis.is_axis:
            return f"{said} at {data.axis.amount(float(self.x[data.samples.axis]))}"
        return said

    @cached_property
    def shares(self) -> Floats:
        """Per setting of the model."""
        return np.asarray(np.bincount(self.model.settings.of_row, self.influence))

    @cached_property
    def ranking(self) -> Ints:
        """Every setting that has a share, the largest in size first."""
        return np.argsort(-np.abs(self.shares), kind="stable")[: np.count_nonzero(self.shares)]

    @property
    def strongest_share(self) -> float:
        """In size, among its own settings and the borrowed ones."""
        borrowed = (row.influence for row in self.borrowed[:1])
        return max(map(abs, [float(self.shares[self.ranking[0]]), *borrowed]))

    @cached_property
    def textbook_terms(self) -> Floats:
        """(3, settings): the predictor's similarity k, its weight w and the term w·k."""
        (model, learned), output = self.predictor, 0 if self.chances is None else int(self.value)
        own = np.array(
            [model.similarity(self.x[None])[0], *model.terms(self.x, output, self.groups)]
        )
        terms = np.zeros((3, len(self.shares)))
        terms[:, self.model.settings.of_row[learned]] = own[:, model.settings.of_row]
        return terms

    def neighbour(self, setting: int) -> Neighbour:
        own = np.flatnonzero((self.model.settings.of_row == setting) & (self.influence != 0))
        y = self.data.samples.y[own]
        if self.chances is None:
            measured = float(np.average(y, weights=self.model.settings.row_share[own] + 1e-300))
        else:
            measured = float(np.bincount(y.astype(int)).argmax())
        return Neighbour(setting, own, float(self.shares[setting]), measured)

    def result_text(self, row: int) -> str:
        text = self.data.result_text(row)
        return f"{text} (doubted)" if self.model.is_doubted[row] else text

    def neighbour_with(self, row: int) -> Neighbour | None:
        """None for a row of the dataset that has no part in the prediction."""
        setting = int(self.model.settings.of_row[row])
        return self.neighbour(setting) if self.influence[row] else None

    @cached_property
    def neighbours(self) -> tuple[Neighbour, ...]:
        distance = kernel_distance(self.model, self.x[None])[0]
        return tuple(map(self.neighbour, choose_neighbours(self.model, self.shares, distance)))

    @property
    def lit(self) -> Ints:
        """The neighbours' rows. Of settings with many repeats, the first few stand for all."""
        rows = [neighbour.rows for neighbour in self.neighbours]
        is_few = sum(map(len, rows)) <= MOST_LIT + 2
        return np.concatenate([own if is_few else own[: MOST_LIT // len(rows)] for own in rows])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        about_rows = [
            self._borrowing(),
            self._remoteness(),
            self._extrapolation(),
            self._disagreement(),
            self._hidden_pull(),
            *self._compositions(),
        ]
        return tuple(filter(None, [self._leaning(), self._scale(), self._groups(), *about_rows]))

    def _leaning(self) -> str:
        if not self.leaning:
            return ""
        target, by_settings = self.data.target, self.model.predict(self.x[None], groups=self.groups)
        amount = target.amount(by_settings[0], self.rounding_error)
        return f"That uses {self.leaning}. From its settings alone, the rows give {amount}."

    def _borrowing(self) -> str:
        names = dict.fromkeys(
            phrases.shorten(row.lender.name) for row in few_to_list(self.borrowed)
        )
        if not names:
            return ""
        return f"Rows marked {MARK} are borrowed from {phrases.listing(list(names))}, and rescaled."

    def _compositions(self) -> list[str]:
        fields = zip(self.data.fields, self.x.tolist(), strict=True)
        return [
            f"{phrases.shorten(field.name, 24)} is read as {text}."
            for field, code in fields
            if field.notation == "formula" and (text := composition_text(field.label(code)))
        ]

    def _disagreement(self) -> str:
        """Whether the neighbours differ by more than the prediction's interval would allow."""
        target, y = self.data.target, self.data.samples.y
        seen = y[np.concatenate([neighbour.rows for neighbour in self.neighbours])]
        if self.chances is not None:
            codes, counts = np.unique(seen, return_counts=True)
            votes = [
                f"{n} {phrases.shorten(target.show(c), 20)}"
                for c, n in zip(codes, counts, strict=True)
            ]
            return f"The neighbours disagree: {phrases.listing(votes)}." if len(votes) > 1 else ""
        width = self.high - self.low

        def span(values: Floats) -> str:
            return f"{target.show(values.min())} to {target.amount(values.max())}"

        widest = max(self.neighbours, key=lambda neighbour: np.ptp(y[neighbour.rows]))
        if len(widest.rows) > 1 and np.std(y[widest.rows], ddof=1) > width / 2:
            first = self.data.number_text(widest.rows[0])
            return f"The repeats of row {first} disagree, from {span(y[widest.rows])}."
        if np.ptp(seen) > width and np.std(seen) > np.std(y) / 2:
            return f"The neighbours disagree, from {span(seen)}."
        return ""

    def _scale(self) -> str:
        field, is_log = self.data.target, self.validation.held_out.is_log
        if not self.model.target.has_baseline:
            log = self.model.target.log if self.row is None else is_log[self.row]
            return "Shares are on a log scale." if log else ""
        model, rows = self.predictor
        target, learned = model.target, float(self.influence[rows] @ model.spec.modelled[:, 0])
        by_slope = float(beyond_first_slope(model, self.x[None])[0])
        base = float(model.steered(target.baseline, self.x[None], self.groups)[0]) + by_slope
        learned -= by_slope
        start = field.amount(float(np.exp(base)) if target.log else base)
        change = f"multiply it by {phrases.figure(np.exp(learned))}" if target.log else ""
        source = "With what is borrowed, the baseline" if target.loans else "The baseline"
        return f"{source} gives {start}; the rows {change or f'add {field.size(learned)}'}."

    def _groups(self) -> str:
        if self.model.settings.groups is None:
            return ""
        known = self.predictor[0].known(self.groups)
        codes = np.full(len(self.data.groups), NEW_GROUP) if known is None else known[0]
        named = [
            f"a new {field.noun}"
            if code == NEW_GROUP
            else f"{field.noun} {phrases.shorten(field.levels[code], 20)}"
            for field, code in zip(self.data.groups, codes.tolist(), strict=True)
        ]
        return f"This is for {phrases.listing(named)}."

    def _extrapolation(self) -> str:
        if max(neighbour.influence for neighbour in self.neighbours) < OVERSHARE:
            return ""
        return "A share above 100% extends a trend: from the other rows, and on past that one."

    def _hidden_pull(self) -> str:
        """Shares for and against can cancel in the rest's total, and still move the prediction."""
        target = self.predictor[0].target
        if self.chances is not None or target.has_baseline or self.leaning:
            return ""
        shares = np.array([neighbour.influence for neighbour in self.neighbours])
        measured = [neighbour.measured for neighbour in self.neighbours]
        values = np.array([self.value, self.low, self.high, *measured])
        if shares.min() <= 0 or shares.max() >= OVERSHARE or (target.log and values.min() <= 0):
            return ""
        value, low, high, *results = np.log(values) if target.log else values
        average = float(np.average(results, weights=shares))
        against = -self.shares[self.shares < 0].sum()
        is_hidden = against > abs(1 - shares.sum())  # more cancels than the rest's total shows
        if not is_hidden or abs(value - average) <= LARGE_PULL * (high - low) / 2:
            return ""
        start, end = (
            self.data.target.amount(amount, self.rounding_error)
            for amount in (float(np.exp(average)) if target.log else average, self.value)
        )
        return f"The neighbours alone give {start}; the rest, for and against, bring it to {end}."

    def _remoteness(self) -> str:
        if few_to_list(self.borrowed):
            return ""
        if self.model.similarity(self.x[None])[0, self.ranking].max() >= FAR_SIMILARITY:
            return ""
        trend = ", plus any trend" if self.model.spec.options.model == "auto" else ""
        return f"No measurement is similar, so this is just the average{trend}."


def choose_neighbours(model: Model, shares: Floats, distance: Floats) -> list[int]:
    """The few settings that are both alike and influential, the nearest first.

    `shares` and `distance` are one query's, per setting.
    """
    alike, closeness = alike_settings(distance, shares != 0)
    return strongest_among(model, alike, shares[alike] * closeness)


def alike_settings(distance: Floats, is_usable: Bools) -> tuple[Ints, Floats]:
    """The usable settings nearest to one query, in order, and their closeness, from 1 to 1/e."""
    usable = int(np.count_nonzero(is_usable))
    count = min(max(int(ALIKE_SHARE * usable), FEWEST_ALIKE), MOST_ALIKE, usable)
    distance = np.where(is_usable, distance / (distance.max() or 1.0), np.inf)
    near = np.flatnonzero(distance <= np.partition(distance, count - 1)[count - 1] + 2 * TIED)
    # Rounded, so that the last bits do not choose among a design's equally distant runs.
    rounded = distance[near].round(TIED_DIGITS)
    order = np.argsort(rounded, kind="stable")[:count]
    return near[order], np.exp(-((rounded[order] / (rounded[order[-1]] or 1.0)) ** 2))


def strongest_among(model: Model, alike: Ints, pull: Floats) -> list[int]:
    """The few to list. `pull` is each alike setting's share, times its closeness."""
    order = np.argsort(-pull.round(TIED_DIGITS), kind="stable")[:MOST_LISTED]
    rows = np.cumsum(model.settings.count[alike[order]])
    fits = (rows <= MOST_LIT) | (np.arange(len(order)) < FEWEST_LISTED)
    kept = np.sort(order[fits & (pull[order] > FAINTEST * max(pull.max(), 0))])
    return list(map(int, alike[kept if len(kept) else [0]]))


def explain_query(
    data: Dataset, validation: Validation, x: Floats, groups: Ints | None = None
) -> Explanation:
    guess_variance = GuessedBaseline(data, validation.model, x[None]).variance
    found = predict(validation, x[None], groups=groups, added_variance=guess_variance)
    influence = validation.model.influence(x[None], groups)[0]
    answer = (found.value[0], found.low[0], found.high[0])
    chances = None if found.chances is None else found.chances[0]
    why = Explanation(data, validation, x, None, influence, *answer, chances, groups)
    return _with_borrowed(why)


def explain_row(data: Dataset, validation: Validation, row: int) -> Explanation:
    influence = validation.influence_on(np.array([row]))[0]
    low, high = held_out_interval(validation)
    answer = (validation.predictions[row], low[row], high[row])
    chances = validation.held_out.chances[row] if not data.samples.outcome.is_numeric else None
    own = validation.as_tested(np.array([row]))
    why = Explanation(data, validation, own.x[0], row, influence, *answer, chances, own.groups)
    return _with_borrowed(why)


def _with_borrowed(why: Explanation) -> Explanation:
    if not why.data.lenders:
        return why
    model, learned = why.predictor
    return replace(why, borrowed=borrowed_rows(why.data, model, why.x, why.influence[learned]))
