"""Findings in the held-out misses. Thresholds are strict, so that healthy data stays quiet."""

from collections.abc import Iterator

import numpy as np

from engine.base import Floats, Ints
from engine.dataset.relations import unit_ranks
from engine.findings.finding import Finding, FitEvidence, Fix
from engine.numerics.target import can_take_log
from engine.validation.skill import skill_of
from engine.validation.units import first_rows, unit_means

FEWEST_ROWS = 16
RARE = 0.001  # chance of a false alarm, per check
SUSPECT_Z = 5.5  # robust standard deviations


def robust_sd(centred: Floats) -> float:
    """From the 80th percentile of the sizes, which for a normal distribution is 1.28 SDs."""
    return max(float(np.quantile(np.abs(centred), 0.8)) / 1.2816, 1e-300)


def _standardised(z: Floats) -> Floats:
    centred = z - np.median(z)
    return np.asarray(centred / robust_sd(centred))


def _independent_rows(evidence: FitEvidence) -> Ints:
    """One sound row for each setting, or for each group that was held out whole."""
    validation = evidence.validation
    is_plain = (validation.samples.side == 0) & ~validation.model.is_doubted
    rows = np.flatnonzero(validation.counted & is_plain)
    rows = rows[first_rows(evidence.data.samples.setting[rows])]
    if validation.units.is_held.any():  # the rows of one group miss together
        rows = np.random.default_rng(0).permutation(rows)
        return np.sort(rows[first_rows(validation.cluster[rows])])
    return rows


def _fix(evidence: FitEvidence, wants_log: bool) -> Fix | None:
    target = evidence.validation.model.target
    if wants_log:
        usable = can_take_log(evidence.data.samples) and not target.log
        return Fix("Use a log scale", "log") if usable else None
    if evidence.validation.options.linear_baseline or _has_spectrum(evidence):
        return None
    return Fix("Add a linear baseline", "linear-baseline")


def _has_spectrum(evidence: FitEvidence) -> bool:
    return any(one.kind == "spectrum" for one in evidence.data.samples.structured)


def shape(evidence: FitEvidence) -> Iterator[Finding]:
    """Whether the held-out residuals are bimodal, or else skewed."""
    data, rows = evidence.data, _independent_rows(evidence)
    if not data.samples.outcome.is_numeric or len(rows) < FEWEST_ROWS:
        return
    z = _standardised(evidence.validation.held_out.z[rows])
    z = np.sort(z[np.abs(z) < SUSPECT_Z])
    centred, count = (z - z.mean()) / (z.std() or 1.0), len(z)
    below = np.arange(1, count)
    split = np.cumsum(centred)[:-1] ** 2 / (below * (count - below))  # share that two means explain
    if split.max() > 0.76 + 0.45 / count**0.5 and 0.1 < (split.argmax() + 1) / count < 0.9:
        yield Finding(
            "residual-modes",
            "warning",
            "The misses fall into two separate clumps, as if the rows were of two kinds.",
            "Add the column that tells them apart, such as batch or operator, as a feature or "
            "as a baseline.",
            "errors",
        )
    elif abs(skew := float(np.mean(centred**3))) > max(0.7, 3.5 * (6 / count) ** 0.5):
        yield Finding(
            "residual-skew",
            "note",
            "The misses are lopsided: the largest are "
            f"measurements {'above' if skew > 0 else 'below'} "
            "the prediction.",
            "A log scale often mends this. Otherwise expect more surprises on that side.",
            "errors",
            fix=_fix(evidence, wants_log=True) if skew > 0 else None,
        )


def trend(evidence: FitEvidence) -> Iterator[Finding]:
    """Whether the residuals follow some column, or else are heteroscedastic."""
    data, validation, rows = evidence.data, evidence.validation, _independent_rows(evidence)
    if not data.samples.outcome.is_numeric or len(rows) < FEWEST_ROWS:
        return
    z = _standardised(validation.held_out.z[rows]).clip(-3, 3)
    columns = data.samples.inputs.numbers
    along = [(data.fields[c].name, data.samples.x[rows, c]) for c in columns]
    # A fold's mean opposes its own rows, and so do the rows that stop short of a limit.
    if skill_of(validation).gain > 0.1 and not data.samples.side.any():
        along.append(("", validation.predictions[rows]))
    p_values = [_p_of_trend(values, z) * len(along) for _, values in along]
    if p_values and min(p_values) < RARE:
        name = along[int(np.argmin(p_values))][0]
        remedy = "other regions of the spectrum" if _has_spectrum(evidence) else "a baseline"
        yield Finding(
            "residual-trend",
            "warning",
            f"The misses follow a pattern along {name or 'the prediction'}, which the model has "
            "not captured.",
            f"Try {remedy} or a log scale, or return σ and λ to their tuned values.",
            "errors",
            column=name,
            fix=_fix(evidence, wants_log=False),
        )
    elif fix := _fix(evidence, wants_log=True):
        size = np.abs(data.samples.y - validation.predictions)[rows]
        ranks = unit_ranks(np.column_stack([validation.predictions[rows], size]))
        if ranks[:, 0] @ ranks[:, 1] > max(0.4, 3.3 / len(rows) ** 0.5):
            yield Finding(
                "residual-trend",
                "note",
                "The misses grow with the prediction, so small values are known better than large.",
                "If relative error is what matters to you, use a log scale.",
                "errors",
                fix=fix,
            )


def _p_of_trend(values: Floats, z: Floats) -> float:
    """By cutting the values into bands at their quantiles."""
    known = ~np.isnan(values)
    if known.sum() < FEWEST_ROWS:
        return 1.0
    edges = np.quantile(values[known], np.linspace(0, 1, np.clip(len(z) // 12, 3, 10) + 1)[1:-1])
    return _p_of_anova(np.searchsorted(edges, values[known]), z[known])


def _p_of_anova(band: Ints, z: Floats) -> float:
    """An F test of equal means. A pattern too faint to matter counts as none."""
    from scipy.special import fdtrc

    count = np.unique(band, return_counts=True)[1]
    explained = count @ (unit_means(band, z) - z.mean()) ** 2 / (len(z) * z.var() or 1.0)
    between, within = len(count) - 1, len(z) - len(count)
    if explained < 0.1 or min(between, within) < 1:
        return 1.0
    return float(fdtrc(between, within, explained / between / max(1 - explained, 1e-12) * within))
