"""From one measurement to the prediction, in steps that add up exactly.

Each input's step is its Shapley value: the change that it makes, averaged over every order in
which the inputs could be moved from the neighbour's values to the query's.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from engine.base import Bools, Floats, Ints, phrases
from engine.dataset import Dataset
from engine.explanation.alignment import beside
from engine.explanation.contributions import NOTHING_TO_COMPARE, Contributions, contributions
from engine.explanation.curves import CurveAmongRuns, among_runs
from engine.explanation.differences import input_change, input_name, unequal
from engine.explanation.neighbours import Explanation, Neighbour
from engine.explanation.pieces import PieceShare, piece_shares
from engine.numerics import calibration
from engine.numerics.inputs.layout import WIDE, Input
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.inputs.structures import Structures

MOST_STEPS = 5  # of inputs; the lesser ones share the last
MOST_PIECES = 3  # of a structure, that the sentence names
LONGEST_NOUN = 10  # letters of a grouping's name that fit in a step's label


@dataclass(frozen=True)
class WaterfallStep:
    kind: Literal["input", "others", "scatter", "results"]
    text: str
    change: float
    inputs: tuple[str, ...] = ()
    contributions: Contributions | None = None  # of a spectrum's bands
    pieces: tuple[PieceShare, ...] = ()  # of a structure; their changes add up to this one


@dataclass(frozen=True, eq=False)
class Waterfall:
    """In the result's unit; for classes, as the chance of the predicted class."""

    why: Explanation
    neighbour: Neighbour
    start: float
    steps: tuple[WaterfallStep, ...]
    end: float

    @cached_property
    def curves(self) -> CurveAmongRuns | None:
        """The whole curve beside the neighbours', if the result is one."""
        return among_runs(self.why, self.neighbour) if self.why.data.samples.has_curves else None

    @property
    def levels(self) -> Floats:
        """The start, and the running total after each step."""
        return np.cumsum([self.start, *(step.change for step in self.steps)])

    @property
    def _error(self) -> float:
        """It sets the digits that are shown. Chances are shown in percent."""
        if self.why.chances is not None:
            return 10.0
        return self.why.rounding_error or abs(self.end) / 100 or 1.0

    def _rounded(self, values: Floats) -> Floats:
        decimals = 1 - math.floor(math.log10(self._error))
        shown = values if self.why.chances is None else 100 * values
        return np.array([round(value, decimals) for value in shown.tolist()])

    def _signed(self, rounded: float) -> str:
        sign = "+" if rounded > 0 else ""
        return sign + phrases.justified(rounded, self._error)

    def size(self, change: float) -> str:
        """Any change, with the digits of the steps."""
        return self._signed(float(self._rounded(np.array([change]))[0]))

    def sum_text(self, drawn: Sequence[WaterfallStep], parts: Mapping[str, Sequence[float]]) -> str:
        """From the measurement to the prediction, for under a picture of the steps `drawn`.

        Each of the `parts` is the sum of some changes as they are written in the picture. The
        neighbour's scatter takes up the rounding.
        """
        others = [step.change for step in self.steps if step.inputs and step not in drawn]
        terms = {**parts, "other inputs": [sum(others)]}
        for step in self.steps:
            if not step.inputs:
                terms[step.text[0].lower() + step.text[1:]] = [step.change]
        sizes = np.array([self._rounded(np.array(changes)).sum() for changes in terms.values()])
        whole = np.diff(self._rounded(np.array([self.start, self.end])))[0]
        kinds = [step.kind for step in self.steps]
        sizes[kinds.index("scatter") - len(kinds)] += whole - sizes.sum()
        written = [
            f"{self._signed(size)} ({name})"
            for name, size in zip(terms, sizes.tolist(), strict=True)
            if abs(size) > self._error / 1000
        ]
        start, *_, end = self.numbers()
        return f"{' '.join([start, *written])} = {end}."

    def in_pieces(self, most: int) -> "Waterfall":
        """With each structure's step as those of its elements or groups, at most so many each."""
        steps = []
        for step in self.steps:
            named = step.pieces if len(step.pieces) <= most else step.pieces[: most - 1]
            steps += [
                WaterfallStep("input", piece.text, piece.change, step.inputs) for piece in named
            ]
            if not step.pieces:
                steps.append(step)
            elif rest := step.pieces[len(named) :]:
                change = sum(piece.change for piece in rest)
                steps.append(
                    WaterfallStep("others", f"{len(rest)} other changes", change, step.inputs)
                )
        return replace(self, steps=tuple(steps))

    def numbers(self) -> list[str]:
        """The start, each step and the end. Totals are rounded, not steps, so they still add up."""
        totals = self._rounded(np.append(self.levels[:-1], self.end))
        changes = map(self._signed, np.diff(totals).tolist())
        start, end = totals[[0, -1]].tolist()
        if self.why.chances is not None:
            return [f"{start:.0f}%", *changes, phrases.chance_text(self.end)]
        show = self.why.data.target.show
        return [show(start, self._error), *changes, show(end, self._error)]

    def _step_sentence(self, place: int, size: str) -> str:
        """It names a spectrum's bands or a structure's pieces. The rest takes up their rounding."""
        step = self.steps[place]
        if step.contributions:
            subject = f"{step.contributions.name}, against that of {self.reference}"
            parts = list(step.contributions.parts())
        else:
            subject = step.text
            parts = [(piece.text, piece.change) for piece in step.pieces[:MOST_PIECES]]
        if not parts:
            return f"{step.text}: {size}."
        sizes = self._rounded(np.array([change for _, change in parts]))
        whole = np.diff(self._rounded(self.levels[place : place + 2]))[0]
        named = [*zip((name for name, _ in parts), sizes.tolist(), strict=True)]
        if abs(rest := float(whole - sizes.sum())) > self._error / 1000:
            named.append(("the rest", rest))
        shares = phrases.listing([f"{self._signed(own)} from {name}" for name, own in named], 6)
        return f"{subject}: {size}, with {shares}."

    @property
    def reference(self) -> str:
        """The row whose inputs the steps start from."""
        return f"row {self.why.data.number_text(self.neighbour.rows[0])}"

    @property
    def origin(self) -> str:
        data, rows = self.why.data, self.neighbour.rows
        if len(rows) == 1:
            return data.name_row(rows[0]).replace("row", "Row", 1)
        return f"Rows {phrases.listing([data.number_text(row) for row in rows], 3)}"

    def sentence(self) -> str:
        data, rows, (start, *changes, end) = self.why.data, self.neighbour.rows, self.numbers()
        measured = phrases.listing([self.why.result_text(row) for row in rows], 6)
        if self.why.chances is None:
            unit = f" {data.target.unit}".rstrip()
            mean = f", on average {start}" if len(rows) > 1 else ""
            first, last = f"{self.origin} measured {measured}{unit}{mean}.", f"So {end}{unit}."
        else:
            likeliest = phrases.shorten(data.target.show(self.why.value))
            first = f"{self.origin}: {measured}, which is {start} {likeliest}."
            last = f"So {likeliest} is {end} likely."
        steps = [self._step_sentence(place, size) for place, size in enumerate(changes)]
        return " ".join([first, *steps, last])


def waterfall(why: Explanation, neighbour: Neighbour, most: int = MOST_STEPS) -> Waterfall:
    """With at most so many steps for the inputs, and one more for the neighbour's scatter.

    A last one is for the run's own other results, if the prediction uses them.
    """
    data, predict = why.data, _predictor(why)
    origin = beside(data, neighbour.rows[0], why.x)
    start, end = neighbour.measured, why.value
    if why.chances is not None:
        start = float(np.mean(data.samples.y[neighbour.rows] == why.value))
        end = float(why.chances[int(why.value)])

    def predict_moved(moved: Bools, query: Floats = why.x) -> Floats:
        """`moved` is (rows, fields): true where a row takes the query's value."""
        x = np.where(moved, query, origin)
        return predict(np.where(follows, data.complete(x), x) if follows.any() else x)

    differs = unequal(why.x, origin)
    follows = _followers(data, np.array([origin, why.x]))
    players = _players(data, differs & ~follows, predict_moved, most)
    masks = np.zeros((len(players), len(origin)), bool)
    for mask, inputs in zip(masks, players, strict=True):
        mask[np.concatenate([one.columns for one in inputs])] = True
    # Every coalition, numbered in binary: adding 2**player to its number adds that player.
    subsets = np.arange(2 ** len(players))[:, None] >> np.arange(len(players)) & 1
    moved = subsets @ masks.astype(float) > 0
    values = predict_moved(moved)

    def value_of(player: int, column: int, codes: Floats) -> Floats:
        """With each code in this column, averaged over the other inputs as Shapley's value is."""
        lacking, weights = _coalitions(subsets, player)
        queries = np.tile(why.x, (len(codes) * len(lacking), 1))
        queries[:, column] = codes.repeat(len(lacking))
        found = predict_moved(np.tile(moved[lacking + 2**player], (len(codes), 1)), queries)
        return found.reshape(len(codes), -1) @ weights

    steps = []
    for player, inputs in enumerate(players):
        lacking, weights = _coalitions(subsets, player)
        change = float(weights @ (values[lacking + 2**player] - values[lacking]))
        step = _step(why, predict, inputs, origin, change)
        if len(inputs) == 1 and isinstance(one := inputs[0], Structures):
            column = int(one.columns[0])
            value = partial(value_of, player, column)
            step = replace(step, pieces=piece_shares(one, origin[column], why.x[column], value))
        steps.append(step)
    steps.sort(key=lambda step: (step.kind == "others", -abs(step.change)))
    steps.append(WaterfallStep("scatter", _scatter_text(why, neighbour), float(values[0] - start)))
    if why.leaning:
        steps.append(WaterfallStep("results", f"Given {why.leaning}", float(end - values[-1])))
    return Waterfall(why, neighbour, start, tuple(steps), end)


def _predictor(why: Explanation) -> Callable[[Floats], Floats]:
    (model, _), validation = why.predictor, why.validation
    held_out = None if why.row is None else validation.mean_without(why.row)

    def mean(x: Floats) -> Floats:
        groups = None if why.groups is None else why.groups.repeat(len(x), axis=0)
        return held_out(x, groups) if held_out else model.mean(x, groups=groups)

    if why.chances is None:
        return lambda x: model.spec.decide(mean(x))
    scale = validation.inverse_temperature
    if why.row is not None:  # its fold had a calibration of its own
        scores = validation.held_out.mean[why.row]
        scale = float(np.ptp(np.log(why.chances)) / (np.ptp(scores) or 1.0))
    return lambda x: calibration.probabilities(mean(x), scale)[:, int(why.value)]


def _followers(data: Dataset, ends: Floats) -> Bools:
    """Per field: computed from the others at both ends, and so without a step of its own."""
    is_computed = np.array([field.is_computed for field in data.fields])
    if not is_computed.any():
        return is_computed
    worked_out = data.complete(np.where(is_computed, np.nan, ends))
    return np.asarray(is_computed & np.isclose(worked_out, ends, 1e-12, 0).all(axis=0))


def _players(
    data: Dataset, differs: Bools, predict_moved: Callable[[Bools], Floats], most: int
) -> list[list[Input]]:
    """The inputs that differ, each alone if it is among those that change the prediction most."""
    inputs, features = data.samples.inputs, len(data.features)
    moved = [inputs.each[place] for place in np.unique(inputs.of_column[differs[:features]])]
    if differs[features:].any():
        moved.append(Input(np.array([features]), "number"))  # the baseline
    if len(moved) <= most:
        return [[one] for one in moved]
    if len(moved) > WIDE:
        return [moved]
    alone = np.zeros((len(moved) + 1, len(differs)), bool)
    for mask, one in zip(alone[1:], moved, strict=True):
        mask[one.columns] = True
    ends = predict_moved(np.vstack([alone, ~alone])).reshape(2, -1)
    order = np.argsort(-np.abs(ends[:, 1:] - ends[:, :1]).sum(axis=0), kind="stable")
    ranked = [moved[place] for place in order]
    return [*([one] for one in ranked[: most - 1]), ranked[most - 1 :]]


def _coalitions(subsets: Ints, player: int) -> tuple[Ints, Floats]:
    """Those that lack this player, and Shapley's weight for each.

    `subsets` is (2^players, players), and counts up in binary.
    """
    count, lacking = subsets.shape[1], np.flatnonzero(subsets[:, player] == 0)
    sizes = subsets[lacking].sum(axis=1).tolist()
    return lacking, np.array([1 / (count * math.comb(count - 1, size)) for size in sizes])


def _step(
    why: Explanation,
    predict: Callable[[Floats], Floats],
    inputs: list[Input],
    origin: Floats,
    change: float,
) -> WaterfallStep:
    data, x = why.data, why.x
    names = tuple(input_name(data, one) for one in inputs)
    if len(inputs) == 1 and isinstance(spectrum := inputs[0], Spectrum):
        found = contributions(why.model, spectrum, predict, (origin, x), change)
        said = found.summary() if found else NOTHING_TO_COMPARE
        return WaterfallStep(
            "input", f"{phrases.shorten(spectrum.name, 24)} ({said})", change, names, found
        )
    if len(inputs) == 1:
        return WaterfallStep("input", input_change(data, inputs[0], origin, x), change, names)
    other = "" if len(inputs) > WIDE else "other "
    return WaterfallStep("others", f"{len(inputs):,} {other}inputs", change, names)


def _scatter_text(why: Explanation, neighbour: Neighbour) -> str:
    if why.chances is not None:
        return "Doubt about that run" if len(neighbour.rows) == 1 else "Doubt about those runs"
    if why.model.is_doubted[neighbour.rows].all():
        return "That run's likely accident"
    if why.data.samples.side[neighbour.rows].any():
        return "Beyond that limit"
    if why.model.settings.groups is not None:
        nouns = phrases.listing([field.noun for field in why.data.groups], 2)
        if len(nouns) > LONGEST_NOUN:
            nouns = "groups" if len(why.data.groups) > 1 else "group"
        return f"Its {nouns} and scatter"
    return "That run's own scatter" if len(neighbour.rows) == 1 else "Those runs' own scatter"
