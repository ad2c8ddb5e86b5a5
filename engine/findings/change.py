"""The finding that newer rows differ from older ones."""

from collections.abc import Iterator

import numpy as np

from engine.base import phrases
from engine.findings.finding import Finding, FitEvidence
from engine.findings.residuals import FEWEST_ROWS, RARE
from engine.validation import drift
from engine.validation.units import first_rows


def drifting(evidence: FitEvidence) -> Iterator[Finding]:
    data, validation = evidence.data, evidence.validation
    order, seed = data.arrival(), validation.options.seed
    order = order[~validation.model.is_doubted[order]]
    order = order[first_rows(validation.cluster[order])]
    if len(order) < FEWEST_ROWS:
        return
    older, newer = np.split(order, [round(0.7 * len(order))])
    x, since = data.samples.x, f"by {data.time}" if data.time else "the last in the table"
    misses = data.samples.outcome.misses(validation.predictions)
    before, after = misses[older], misses[newer]
    offset = abs(after.mean() - before.mean()) / (misses[order].std() or 1.0)
    # A table sorted by a setting, or by result, differs from top to bottom by design.
    steps = np.diff(
        np.column_stack([x[:, data.samples.inputs.singles], data.samples.y])[order], axis=0
    )
    is_sorted = not data.time and max((steps >= 0).mean(0).max(), (steps <= 0).mean(0).max()) > 0.9
    if is_sorted:
        return
    moved = [s.name for s in drift.feature_shifts(data, x[older], x[newer], seed) if s.p <= RARE]
    is_large = offset > 0.5 or after.std() > 2 * before.std()
    if is_large and drift.residual_shift(before, after, seed).p <= 2 * RARE:
        yield Finding(
            "drift",
            "warning",
            f"The model misses the newest {len(newer)} settings ({since}) differently from the "
            "older ones" + (f", and {phrases.listing(moved)} moved." if moved else "."),
            "Look for a change of instrument, stock or method. Exclude rows that no longer hold.",
            "drift",
        )
    elif moved:
        yield Finding(
            "drift",
            "note",
            f"The newest {len(newer)} settings ({since}) differ from the older ones in "
            f"{phrases.listing(moved)}.",
            "That is fine if you meant to explore there. The stated error averages over both.",
            "drift",
        )
