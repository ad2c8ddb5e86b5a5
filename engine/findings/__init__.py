"""Findings. A new one is a function from `FitEvidence` to findings, added to `CHECKS`."""

from engine.base import Progress, silent
from engine.findings import (
    bounds,
    cells,
    change,
    columns,
    fit,
    groups,
    knowledge,
    residuals,
    spectra,
    structured,
    substances,
    suspects,
    testing,
)
from engine.findings.finding import Finding, FitEvidence

# Causes come before their symptoms: a slipped decimal also ruins the skill.
CHECKS = (
    fit.hand_set_values,
    fit.raised_lambda,
    knowledge.contradicted_direction,
    suspects.suspect_cells,
    structured.unreadable_structures,
    spectra.noisy_regions,
    spectra.transmittances,
    spectra.odd_spectra,
    suspects.doubted_rows,
    suspects.suspect_rows,
    columns.left_out_leaks,
    columns.leaks,
    testing.repeated_scans,
    testing.unnamed_courses,
    testing.thinned_curves,
    testing.rare_classes,
    fit.skill,
    fit.mismatch,
    columns.confounding,
    groups.confounded_with_groups,
    groups.scatter_between,
    change.drifting,
    residuals.trend,
    residuals.shape,
    knowledge.estimate_slope,
    bounds.assumed_bounds,
    bounds.impossible_values,
    cells.bounds_in_results,
    cells.absent_ingredients,
    cells.blank_features,
    substances.parents,
    substances.counter_ions,
    substances.mixed_parts,
)


def diagnose(evidence: FitEvidence, progress: Progress = silent) -> tuple[Finding, ...]:
    """Warnings first."""
    found: list[Finding] = []
    for check in CHECKS:
        progress(1, "Checking")
        found += check(evidence)
    return tuple(sorted(found, key=lambda finding: finding.severity != "warning"))
