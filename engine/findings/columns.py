"""Findings about the columns: leaks, inseparable pairs, and an unused cheap estimate."""

from collections.abc import Iterator

import numpy as np

from engine.base import Floats, Ints, phrases
from engine.dataset import Dataset
from engine.dataset.relations import associations, inseparable_sets, unit_ranks
from engine.findings.finding import Finding, FitEvidence, Fix
from engine.numerics.samples import Samples

LEAK = 0.995  # correlation with the target
CONFOUNDED = 0.98
FEWEST_SETTINGS = 8


def left_out_leaks(evidence: FitEvidence) -> Iterator[Finding]:
    """Columns that were kept from being features, since they look like results."""
    target = evidence.data.target.name
    remedy = "Make it a feature only if you know it before you run an experiment."
    for out in evidence.data.left_out:
        fix = Fix("Use it as a feature", "feature", out.name)
        if out.why == "outcome":
            message = (
                f"{out.name} looks like another result of the same experiments: it {out.sign}. So "
                f"it is not used to predict {target}."
            )
            yield Finding("possible-leak", "note", message, remedy, "columns", fix=fix)
        elif out.why == "copy":
            message = f"{out.name} gives away {target} exactly, so it is not used to predict it."
            yield Finding("possible-leak", "warning", message, remedy, "columns", fix=fix)


def leaks(evidence: FitEvidence) -> Iterator[Finding]:
    """Target leakage: a feature that all but equals the result. Or else one that comes close."""
    data, samples = evidence.data, evidence.data.samples
    inputs = samples.inputs
    columns = inputs.singles[inputs.is_plain[inputs.singles]]
    if samples.distinct < FEWEST_SETTINGS or len(inputs) < 2 or inputs.is_wide or not len(columns):
        return
    strength = _association_with_target(samples, columns)
    if strength.max() > LEAK:
        yield _leak(data, columns, strength)
    elif samples.outcome.is_numeric and not samples.baseline:
        yield from _cheap_estimate(data, columns)


def _association_with_target(samples: Samples, columns: Ints) -> Floats:
    """Per column, from 0 to 1. Spearman's correlation finds a copy on another scale, too."""
    both = np.column_stack([samples.x[:, columns], samples.y])
    is_category = np.append(samples.is_category[columns], samples.classes > 0)
    strength = np.abs(associations(both, is_category)[-1])
    if samples.outcome.is_numeric:
        ranks = unit_ranks(both)
        has_few_ties = [len(np.unique(column)) > 0.8 * len(column) for column in both.T]
        spearman = np.where(has_few_ties, np.abs(ranks[:, -1] @ ranks), 0)
        strength = np.maximum(strength, spearman - 0.003)
    return np.asarray(strength[:-1])


def _leak(data: Dataset, columns: Ints, strength: Floats) -> Finding:
    samples, target, column = data.samples, data.target.name, columns[strength.argmax()]
    name, values = data.fields[column].name, samples.x[:, column]
    # A true cause this strong would leave the other columns nothing to explain.
    has_rival = np.sort([0, *strength])[-2] > 3 / samples.distinct**0.5
    is_equal = np.std(values - samples.y) < 0.2 * samples.y.std()
    is_planned = len(np.unique(values)) <= samples.distinct / 2
    is_suspect = (is_equal or has_rival) and not is_planned
    return Finding(
        "possible-leak",
        "warning" if is_suspect or not samples.outcome.is_numeric else "note",
        f"{name} all but gives away {target} (correlation {strength.max():.3f}).",
        f"If it is measured with or computed from {target}, ignore it: you will not have it "
        "for a new experiment.",
        "fit",
        column=name,
        fix=Fix(f"Ignore {phrases.shorten(name, 20)}", "ignore", name),
    )


def _cheap_estimate(data: Dataset, columns: Ints) -> Iterator[Finding]:
    samples = data.samples
    misses = np.sqrt(np.mean((samples.x[:, columns] - samples.y[:, None]) ** 2, axis=0))
    misses = np.where(samples.is_category[columns] | np.isnan(misses), np.inf, misses)
    if misses.min() < 0.5 * samples.y.std():
        name = data.fields[columns[misses.argmin()]].name
        yield Finding(
            "cheap-estimate",
            "note",
            f"{name} is already within {data.target.size(misses.min())} of {data.target.name}.",
            "If it is a cheap estimate, let the model start from it. If it is a "
            "second measurement, ignore it.",
            "fit",
            column=name,
            fix=Fix("Use it as the baseline", "baseline", name),
        )


def confounding(evidence: FitEvidence) -> Iterator[Finding]:
    data, samples = evidence.data, evidence.data.samples
    pairs = [f"{out.name} with {out.other}" for out in data.left_out if out.why == "twin"]
    if pairs:
        yield Finding(
            "confounded",
            "note",
            f"Some columns always move together, so one of each pair is used: "
            f"{phrases.listing(pairs, 3)}.",
            "An effect of one may belong to its twin. Only varying them apart can tell.",
            "columns",
        )
    if samples.distinct < FEWEST_SETTINGS or samples.inputs.is_wide:
        return
    singles = samples.inputs.singles
    tied = [s for s in inseparable_sets(samples, CONFOUNDED) if len(s) > 1 and s[0] in singles]
    for columns in tied[:2]:
        yield Finding(
            "confounded",
            "note",
            f"{phrases.listing([data.fields[c].name for c in columns])} move together, so their "
            "effects cannot be told apart.",
            "Predictions hold while they keep doing so. To part them, vary one alone.",
            "columns",
        )
