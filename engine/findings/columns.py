"""Findings about the columns: leaks, inseparable pairs, and an unused cheap estimate."""

from collections.abc import Iterator

import numpy as np

from engine.base import phrases
from engine.dataset.relations import associations, inseparable_sets, unit_vectors
from engine.findings.finding import Evidence, Finding, Fix

LEAK = 0.995  # correlation with the target
CONFOUNDED = 0.98
FEWEST_SETTINGS = 8


def leaks(evidence: Evidence) -> Iterator[Finding]:
    data, samples = evidence.data, evidence.data.samples
    target = data.target.name
    for out in data.left_out:
        if out.why == "outcome":
            yield Finding(
                "possible-leak",
                "note",
                f"{out.name} looks like another result of the same experiments: it {out.sign}. So "
                f"it is not used to predict {target}.",
                "Make it a feature only if you know it before you run an experiment.",
                "columns",
                fix=Fix("Use it as a feature", "feature", out.name),
            )
        elif out.why == "copy":
            yield Finding(
                "possible-leak",
                "warning",
                f"{out.name} gives away {target} exactly, so it is not used to predict it.",
                "Make it a feature only if you know it before you run an experiment.",
                "columns",
                fix=Fix("Use it as a feature", "feature", out.name),
            )
    inputs = samples.inputs
    columns = inputs.singles[inputs.is_plain[inputs.singles]]
    if samples.distinct < FEWEST_SETTINGS or len(inputs) < 2 or inputs.is_wide or not len(columns):
        return
    features, is_category = samples.x[:, columns], samples.is_category[columns]
    both = np.column_stack([features, samples.y])
    strength = np.abs(associations(both, np.append(is_category, samples.classes > 0))[-1])
    if samples.outcome.is_numeric:  # a copy on another scale, such as a logarithm, keeps the order
        ranks = unit_vectors(both.argsort(axis=0).argsort(axis=0).astype(float))
        is_varied = [len(np.unique(column)) > 0.8 * len(column) for column in both.T]
        strength = np.maximum(strength, np.abs(ranks[:, -1] @ ranks) * is_varied - 0.003)
    name = data.fields[columns[strength[:-1].argmax()]].name
    if strength[:-1].max() > LEAK:
        # A true cause this strong would leave the other columns nothing to explain.
        column, second = int(strength[:-1].argmax()), np.sort([0, *strength[:-1]])[-2]
        is_equal = np.std(both[:, column] - samples.y) < 0.2 * samples.y.std()
        is_planned = len(np.unique(both[:, column])) <= samples.distinct / 2
        is_suspect = (is_equal or second > 3 / samples.distinct**0.5) and not is_planned
        yield Finding(
            "possible-leak",
            "warning" if is_suspect or not samples.outcome.is_numeric else "note",
            f"{name} all but gives away {target} (correlation {strength[:-1].max():.3f}).",
            f"If it is measured with or computed from {target}, ignore it: you will not have it "
            "for a new experiment.",
            "fit",
            column=name,
            fix=Fix(f"Ignore {phrases.shorten(name, 20)}", "ignore", name),
        )
    elif samples.outcome.is_numeric and not samples.baseline:
        misses = np.sqrt(np.mean((features - samples.y[:, None]) ** 2, axis=0))
        misses = np.where(is_category | np.isnan(misses), np.inf, misses)
        name = data.fields[columns[misses.argmin()]].name
        if misses.min() < 0.5 * samples.y.std():
            yield Finding(
                "cheap-estimate",
                "note",
                f"{name} is already within {data.target.size(misses.min())} of {target}.",
                "If it is a cheap estimate, let the model start from it. If it is a "
                "second measurement, ignore it.",
                "fit",
                column=name,
                fix=Fix("Use it as the baseline", "baseline", name),
            )


def confounding(evidence: Evidence) -> Iterator[Finding]:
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
