"""What the shape of a learning curve says, and how many rows an error would take."""

import math
from dataclasses import replace

import numpy as np

from engine.base.phrases import figure
from engine.dataset import Dataset, error_text
from engine.dataset.groups import nouns_of
from engine.findings.finding import Finding
from engine.validation.curve import LearningCurve
from engine.validation.units import units_of

FLAT_GAIN = 0.05  # of the error, from doubling the rows


def diagnose_curve(data: Dataset, curve: LearningCurve) -> Finding:
    found = _shape(data, curve)
    if nouns := nouns_of(data, ~units_of(data.samples).is_held):
        return replace(
            found, message=f"{found.message} This leaves out the shift of a new {nouns}."
        )
    return found


def _shape(data: Dataset, curve: LearningCurve) -> Finding:
    error, last = curve.rmse, float(curve.rmse[-1])
    now, twice = error_text(data, last), 2 * curve.rows
    low, likely, high = (error_text(data, e) for e in curve.law.error_at(twice))
    outlook = f"With {twice:,} rows, expect about {likely} ({low} to {high})."
    best = int(np.argmin(error))
    if last > 1.15 * error[best] and last - error[best] > 2 * np.hypot(*curve.se[[best, -1]]):
        return Finding(
            "curve-rising",
            "warning",
            f"The error rises with more rows, from {error_text(data, error[best])} to {now}.",
            "Return σ and λ to their tuned values, and look for suspect rows or drift.",
            "curve",
        )
    if last > 0.9 * curve.null_rmse:
        return Finding(
            "curve-flat-start",
            "warning",
            f"The error, {now}, has not left the level of guessing. The columns may be "
            "irrelevant, or too many for so few rows.",
            f"Keep the few columns most likely to affect {data.target.name}, or add better ones.",
            "curve",
        )
    if curve.noise and last < 1.25 * curve.noise:
        return Finding(
            "curve-noise-limited",
            "note",
            f"The error, {now}, is close to the noise "
            f"of {error_text(data, curve.noise)}. {outlook}",
            "More rows will add little. Measure more precisely, or average repeats.",
            "curve",
        )
    if curve.law.gain(curve.rows, twice) < FLAT_GAIN:
        return Finding(
            "curve-flat-later",
            "note",
            f"The curve has levelled off at {now}: the columns have given what they "
            f"hold. {outlook}",
            "Add a new column or a baseline. Repeat a few rows to see if the rest is noise.",
            "curve",
        )
    return Finding(
        "curve-healthy",
        "note",
        f"The error is still falling, and is now {now}. {outlook}",
        "More rows will help.",
        "curve",
    )


def rows_for_error(data: Dataset, curve: LearningCurve, error: float) -> str:
    wanted = f"an error of {error_text(data, error)}"
    if curve.noise and error <= curve.noise:
        return f"More rows will not get to {wanted}: the noise alone is that large."
    fewest, likely, most = curve.law.rows_for(error)
    if likely <= curve.rows:
        return f"You already have the rows for {wanted}."
    if math.isinf(likely):
        hope = "" if math.isinf(fewest) else f" At the very best it would take {figure(fewest, 2)}."
        return f"More rows will probably not get to {wanted}.{hope}"
    upper = "or far more" if math.isinf(most) else f"to {figure(most, 2)}"
    return (
        f"About {figure(likely, 2)} rows for {wanted} "
        f"({figure(max(fewest, curve.rows), 2)} {upper})."
    )
