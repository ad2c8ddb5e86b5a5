"""Training, validation and test error side by side, with the null model and the noise floor."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.base import Bools, Floats, Progress, silent
from engine.dataset import Dataset
from engine.numerics.model import Model
from engine.numerics.outcome import Outcome, fold_change
from engine.numerics.repeats import MIN_REPEATS, replicate_scatter
from engine.validation import loss
from engine.validation.nested import LEVEL, Validation

LOG_RANGE = 2.6  # ln of the factor by which an error from a single unit might be off
FIRM = 0.6  # the share of the repeats' scatter that the model takes as given
NOISE_SOURCES = {
    "replicates": "from repeated rows",
    "column": "from the noise column",
    "stated": "as you stated it",
    "fitted": "fitted, not measured",
}


@dataclass(frozen=True)
class Noise:
    value: float
    source: Literal["replicates", "column", "stated", "fitted"]
    is_firm: bool = True  # False where a few repeats speak for many settings

    @property
    def is_measured(self) -> bool:
        return self.source != "fitted"

    @property
    def label(self) -> str:
        return f"Noise, {NOISE_SOURCES[self.source]}"


@dataclass(frozen=True)
class Score:
    label: str
    meaning: str
    error: loss.Estimate
    mae: float | None
    r2: float | None


@dataclass(frozen=True)
class Errors:
    training: Score
    validation: Score
    test: Score
    null: Score
    noise: Noise | None
    coverage: float | None  # of the 90% intervals, on held-out rows
    undoubted: Score | None  # the test error without the doubted rows, if there are any
    likely: tuple[float, float]  # where the true error of `usual` lies, with a chance of 90%
    in_known_groups: Score | None  # where there are too few groups to test on a new one
    units: float  # how many independent settings or groups `usual` is as sure as

    @property
    def usual(self) -> Score:
        return self.undoubted or self.test


def measured_noise(data: Dataset, is_doubted: Bools | None = None) -> Noise | None:
    samples = data.samples
    if not samples.outcome.is_numeric:
        return None
    if data.noise_source and samples.noise is not None and (samples.noise > 0).any():
        is_stated = samples.noise > 0
        stated = samples.noise[is_stated]
        if samples.ratio_floor is not None:
            stated = np.log10(1 + stated / np.maximum(samples.y[is_stated], samples.ratio_floor))
        return Noise(float(np.sqrt(np.mean(stated**2))), data.noise_source)
    exact = samples.take((samples.side == 0) & (True if is_doubted is None else ~is_doubted))
    scatter = replicate_scatter(exact.repeat, exact.outcome.outputs()[:, 0])
    if scatter.freedom < MIN_REPEATS:
        return None
    return Noise(scatter.sd, "replicates", scatter.floor > FIRM * scatter.sd)


def error_bars(data: Dataset) -> tuple[Floats, Floats] | None:
    """Per row, one standard deviation below and above, where the noise was measured or stated."""
    samples = data.samples
    if (noise := measured_noise(data)) is None:
        return None
    if samples.noise is not None:
        own = np.nan_to_num(samples.noise)
        return samples.y - own, samples.y + own
    if samples.outcome.is_by_ratio:
        return samples.y / fold_change(noise.value), samples.y * fold_change(noise.value)
    return samples.y - noise.value, samples.y + noise.value


def _fitted_noise(model: Model, outcome: Outcome) -> float:
    if not outcome.is_by_ratio:
        return model.fitted_noise
    return float(np.sqrt(model.noise_variance @ model.settings.centre_share) / np.log(10))


def summarize(data: Dataset, validation: Validation, progress: Progress = silent) -> Errors:
    model, counted, outcome = validation.model, validation.counted, data.samples.outcome
    held_out, between = validation.predictions, validation.losses_between

    def score(label: str, meaning: str, guess: Floats, rows: Bools, added: Floats | float) -> Score:
        losses = outcome.losses(guess) + added
        error = loss.error_of(losses[rows], validation.cluster[rows], outcome)
        if not outcome.is_numeric:
            return Score(label, meaning, error, None, None)
        spread = float(outcome.outputs()[rows].std())
        r2 = 1 - (error.value / spread) ** 2 if spread else None
        if np.any(added):  # the misses were not made, only reckoned with
            return Score(label, meaning, error, None, None)
        return Score(label, meaning, error, float(np.sqrt(losses[rows]).mean()), r2)

    every = ~model.is_doubted  # that the model learned from
    if validation.closed_form:
        left_out, tuned_on = held_out, every & ~counted
    else:
        left_out, tuned_on = model.spec.decide(validation.left_out(progress).mean), every
        tuned_on = tuned_on & ~validation.is_anchor
    is_usual = counted & every if (counted & every).any() else counted
    test = score("Test", "Unseen by every step: the headline", held_out, counted, between)
    undoubted = in_known_groups = None
    if is_usual.sum() < counted.sum():
        meaning = "The test error without the doubted rows"
        undoubted = score("Undoubted", meaning, held_out, is_usual, between)
    if between.any():
        meaning = "The test error without the shift of a new group"
        in_known_groups = score("Known group", meaning, held_out, is_usual, 0)
    noise = measured_noise(data, model.is_doubted)
    if noise is None and outcome.is_numeric:
        # No noise can exceed the error that includes it.
        noise = Noise(min(_fitted_noise(model, outcome), test.error.value), "fitted")
    units: float = len(np.unique(validation.cluster[is_usual]))
    usual = (undoubted or test).error.value
    if in_known_groups:
        units = _with_few_groups(units, validation, in_known_groups.error.value, usual)
    return Errors(
        score("Training", "Rows that the model was fitted to", model.fitted(), every, 0),
        score("Validation", "Left out, but used to choose σ and λ", left_out, tuned_on, between),
        test,
        score(
            "Guessing",
            f"Always {validation.guess_text}",
            validation.null_predictions,
            counted,
            between,
        ),
        noise,
        coverage(validation) if outcome.is_numeric else None,
        undoubted,
        likely_range(usual, units, outcome),
        in_known_groups,
        units,
    )


def _with_few_groups(units: float, validation: Validation, within: float, error: float) -> float:
    """Satterthwaite's degrees of freedom for an error that includes a few groups' variance."""
    assert validation.known_groups is not None
    known = validation.known_groups[:, ~validation.units.is_held]
    freedom = max(min(len(np.unique(codes)) for codes in known.T) - 1, 1)
    share = (within / error) ** 2 if error else 1.0
    return min(units, 1 / (share**2 / units + (1 - share) ** 2 / freedom))


def likely_range(error: float, units: float, outcome: Outcome) -> tuple[float, float]:
    """A 90% range for the true error, from an estimate on so many independent units.

    Held-out misses share their training rows and have heavy tails, so a χ² interval would be far
    too narrow. The factor here held nine in ten true errors, on real tables of 5 to 14 settings.
    """
    if not outcome.is_numeric:  # Jeffreys' interval
        from scipy.special import betaincinv

        wrong = error * units
        low, high = betaincinv(wrong + 0.5, units - wrong + 0.5, [0.05, 0.95])
        return min(float(low), error), max(float(high), error)
    factor = float(np.exp(LOG_RANGE / max(units, 1) ** 0.5))
    return error / factor, error * factor


def worst_first(data: Dataset, validation: Validation) -> list[int]:
    """Row ids by the size of their held-out miss; for classes, by the chance given to others."""
    outcome = data.samples.outcome
    miss = (
        outcome.losses(validation.predictions)
        if outcome.is_numeric
        else -validation.chance_of_truth
    )
    miss = np.where(validation.is_anchor, -np.inf, miss)
    return list(dict.fromkeys(data.row_ids[np.argsort(-miss, kind="stable")].tolist()))


def coverage(validation: Validation, level: float = LEVEL) -> float | None:
    """Each part of the held-out rows is judged by intervals calibrated on the other parts."""
    part = validation.cluster % 10 if validation.closed_form else validation.fold_of_row
    covered, judged = (
        [],
        validation.calibrating | (validation.counted & validation.model.is_doubted),
    )
    for index in np.unique(part[judged]):
        others = validation.calibrating & (part != index)
        if others.any():
            z = validation.held_out.z[judged & (part == index)]
            covered.append(np.abs(z) <= validation.quantile(level, others))
    return float(np.concatenate(covered).mean()) if covered else None
