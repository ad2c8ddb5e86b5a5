"""Findings about single rows that look like slips."""

from collections.abc import Iterator

import numpy as np

from engine.base import Bools, Floats, Ints, phrases
from engine.dataset import Dataset
from engine.findings.finding import Finding, FitEvidence, Fix
from engine.findings.residuals import SUSPECT_Z, robust_sd
from engine.numerics.accidents import Residuals
from engine.numerics.leave_out import leave_sample_out
from engine.numerics.outcome import Numeric
from engine.numerics.outliers import may_doubt
from engine.numerics.samples import Samples
from engine.validation.nested import Validation

GROSS_Z = 8.0
ONE_SD = 0.6827
ALONE_Z = 3.0
MOST_NAMED = 3
MANY_ROWS = 150
GROSS_GAP = 20.0  # times the range of all the other values of a column
SLIP_GAP = 4.0  # the same, for a value that moving the decimal point brings among the others
SLIPS = (0.1, 10.0, 0.01, 100.0, 0.001, 1000.0)


def _with_point_moved(value: float, low: float, high: float) -> float | None:
    """The value with its decimal point moved, if just one such move puts it in that range."""
    fitting = [float(f"{value * slip:.12g}") for slip in SLIPS if low <= value * slip <= high]
    return fitting[0] if len(fitting) == 1 else None


def _by_sample(data: Dataset, rows: Ints) -> list[Ints]:
    """These rows in their order, with the scans of a sample together."""
    tied = data.samples.tied
    sample = tied[rows] if data.has_scans and tied is not None else rows
    return [rows[sample == own] for own in dict.fromkeys(sample.tolist())]


def _name_scans(data: Dataset, rows: Ints) -> str:
    first = data.name_row(int(rows.min()))
    return (
        first if len(rows) == 1 else f"{first} and {phrases.count_of(len(rows) - 1, 'more scan')}"
    )


def doubted_rows(evidence: FitEvidence) -> Iterator[Finding]:
    """One finding each for the worst few, so that each can be trusted or excluded."""
    data, validation = evidence.data, evidence.validation
    model, target = validation.model, data.target
    yield from _confirmed_outliers(evidence)
    if not len(rows := np.flatnonzero(model.is_doubted)):
        return
    doubted = data.samples.take(rows)
    posterior = model.posterior(doubted.x, groups=doubted.groups)
    expected = model.spec.decide(posterior.mean)
    misses = model.spec.measured(doubted).misses(posterior.mean[:, 0])
    size = np.abs(misses) / (validation.quantile(ONE_SD) * posterior.predictive_sd + 1e-300)
    suspects = _by_sample(data, rows[np.argsort(-size, kind="stable")])
    for scans in suspects[:MOST_NAMED]:
        row, ids = scans[0], tuple(data.row_ids[np.sort(scans)].tolist())
        at = np.searchsorted(rows, row)
        result = data.result_amount(row)
        reliance = "sets it aside" if model.spec.pseudo.doubt[row] == 1 else "leans on it less"
        error = _miss_at(expected[at], evidence)
        reach = min(3 * error, abs(expected[at]) / 4)
        meant = _with_point_moved(data.samples.y[row], expected[at] - reach, expected[at] + reach)
        yield Finding(
            "suspect-row",
            "warning" if size[at] > GROSS_Z else "note",
            f"{target.name} in {_name_scans(data, scans)} is {result}, "
            "but the other rows point to "
            f"{target.amount(expected[at], error)}, so the model "
            f"{reliance}.",
            "Check it for a slip or a failed run."
            if meant is None or data.samples.side[row]
            else f"Check its decimal point: was {target.amount(meant)} meant?",
            "fit",
            ids,
            target.name,
            Fix("Exclude", "exclude", row_ids=ids),
            Fix("Trust this row" if len(ids) == 1 else "Trust this sample", "trust", row_ids=ids),
        )
    if len(suspects) > MOST_NAMED:
        rest = np.sort(np.concatenate(suspects[MOST_NAMED:]))
        numbers = phrases.listing([str(number) for number in data.row_numbers[rest]], 12)
        yield Finding(
            "suspect-row",
            "note",
            f"Also doubted, and leaned on less: {'rows' if len(rest) > 1 else 'row'} {numbers}.",
            "Trust or exclude them from the table's menu.",
            "fit",
            tuple(data.row_ids[rest].tolist()),
            target.name,
        )


def _miss_at(value: float, evidence: FitEvidence) -> float:
    """The usual error, in the result's unit, of a prediction of this size."""
    return evidence.data.samples.outcome.miss_at(value, evidence.errors.usual.error.value)


def _confirmed_outliers(evidence: FitEvidence) -> Iterator[Finding]:
    data, model = evidence.data, evidence.validation.model
    if len(rows := np.flatnonzero(model.spec.pseudo.peak)):
        first = rows[data.samples.setting[rows] == data.samples.setting[rows[0]]]
        yield Finding(
            "real-surprise",
            "note",
            f"{data.target.name} in {data.name_row(first[0])} is far from what other settings "
            f"point to, but its {len(first)} runs agree. It is taken as real, for settings close "
            "to that one.",
            "Try settings nearby, to see how far it reaches.",
            "fit",
            tuple(data.row_ids[rows].tolist()),
            data.target.name,
        )


def suspect_rows(evidence: FitEvidence) -> Iterator[Finding]:
    """Rows that are far off and yet count in full, as all do in the Textbook model."""
    data, validation = evidence.data, evidence.validation
    samples = data.samples
    if not samples.outcome.is_numeric or len(samples) < 8 or validation.model.is_doubted.any():
        return
    size = _robust_z(samples, validation)
    is_far = _is_far(samples, validation, size)
    rows = [row for row in np.argsort(-size)[:5] if is_far[row] and size[row] > size.max() / 5]
    if rows:
        worst, target = rows[0], data.target
        result = data.result_amount(worst)
        scans = _by_sample(data, np.array([worst, *np.setdiff1d(np.flatnonzero(is_far), worst)]))[0]
        others = [str(data.row_numbers[row]) for row in rows if row not in scans]
        label = (
            f"Exclude row {data.row_numbers[worst]}" if len(scans) == 1 else "Exclude the sample"
        )
        yield Finding(
            "suspect-row",
            "warning" if size[worst] > GROSS_Z else "note",
            f"{target.name} in {_name_scans(data, scans)} is {result}, "
            f"but the other rows point to {target.amount(validation.predictions[worst])}."
            + (f" Also far off: {phrases.listing(others)}." if others else ""),
            "Check it for a typing or unit error. Exclude it only if it is wrong.",
            "fit",
            tuple(data.row_ids[rows].tolist()),
            target.name,
            Fix(label, "exclude", row_ids=tuple(data.row_ids[scans].tolist())),
        )


def _robust_z(samples: Samples, validation: Validation) -> Floats:
    """Per row: the size of the held-out residual that its repeats do not share, in robust SDs."""
    z, ones = validation.held_out.z, np.ones(len(samples))
    residuals = Residuals(samples, Numeric(z, np.zeros_like(samples.side)), 0 * ones, ones)
    return np.asarray(np.abs(residuals.own) / robust_sd(z[samples.side == 0]))


def _is_far(samples: Samples, validation: Validation, size: Floats) -> Bools:
    """Per row: it stands out by `size`, which is its `_robust_z`, and by its plain miss too."""
    misses = np.abs(samples.outcome.misses(validation.predictions))
    strictness = 1 + 8 / len(size)  # the robust SD itself is rough with few rows
    is_far = (size > SUSPECT_Z * strictness) & (misses > 1.5 * np.quantile(misses, 0.8))
    if len(size) > MANY_ROWS:  # where large misses are common, a slip must stand out from them
        is_far &= size > 2.5 * np.quantile(size, 0.98)
        if not validation.model.target.log:
            is_far &= misses > 2 * np.quantile(misses, 0.99)
    elif is_far.any() and may_doubt(samples, validation.options):
        # A small fold can simply have learned badly, so leave-one-out has to agree.
        alone = leave_sample_out(validation.model)
        miss = validation.model.spec.measured(samples).misses(alone.mean[:, 0])
        is_far &= np.abs(miss) > ALONE_Z * alone.predictive_sd
    return np.asarray(is_far)


def suspect_cells(evidence: FitEvidence) -> Iterator[Finding]:
    """A slipped decimal in a feature shows in no residual: the model is merely unsure there."""
    data, features = evidence.data, evidence.data.samples.features
    if len(features) < 8:
        return
    for column in data.samples.inputs.numbers:
        values, field = features[:, column], data.fields[column]
        tried = np.unique(values[~np.isnan(values)])
        if len(tried) < 4:
            continue
        for far, rest in ((tried[-1], tried[:-1]), (tried[0], tried[1:])):
            rows = np.flatnonzero(values == far)
            steps = np.diff(np.log(rest)) if rest[0] > 0 else np.zeros(1)
            is_dilution = far > rest[-1] > 0 and np.log(far / rest[-1]) < 2.5 * steps.max()
            meant = _with_point_moved(far, rest[0], rest[-1])
            gap = GROSS_GAP if meant is None else SLIP_GAP
            is_far = np.abs(far - rest).min() > gap * np.ptp(rest)
            if len(rows) == 1 and is_far and not is_dilution:
                yield Finding(
                    "suspect-row",
                    "warning",
                    f"{field.name} in {data.name_row(rows[0])} is {field.amount(far)}, but "
                    f"all other rows lie from {field.show(rest[0])} to {field.show(rest[-1])}.",
                    "Check it for a typing or unit error."
                    + ("" if meant is None else f" Was {field.amount(meant)} meant?"),
                    "fit",
                    (int(data.row_ids[rows[0]]),),
                    field.name,
                    Fix(f"Exclude row {data.row_numbers[rows[0]]}", "exclude"),
                )
