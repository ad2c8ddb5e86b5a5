"""Findings about what the test could hold out: scans of one sample, and classes that are rare."""

from collections.abc import Iterator

import numpy as np

from engine.base import phrases
from engine.findings.finding import Finding, FitEvidence, Fix

FEWEST_TO_TEST = 5  # independent cases; with four, even all right leaves a recall of 50% possible


def repeated_scans(evidence: FitEvidence) -> Iterator[Finding]:
    data, groups = evidence.data, evidence.data.samples.tied
    if data.has_scans and groups is not None:
        yield Finding(
            "repeated-scans",
            "note",
            f"The {len(groups):,} rows look like scans of {len(np.unique(groups)):,} samples: they "
            f"share their {data.target.name}, and their readings are alike. The scans of a sample "
            "are held out together.",
            "The error is that for a new sample. Splitting scans would make it look too good.",
            "errors",
            fix=Fix("Treat each row as a sample", "split-scans"),
        )


def unnamed_courses(evidence: FitEvidence) -> Iterator[Finding]:
    data = evidence.data
    if data.course_axis is not None:
        yield Finding(
            "unnamed-curves",
            "note",
            f"The {len(data.samples):,} rows look like {len(data.groups[-1].levels):,} runs, each "
            "sampled along a curve: they differ in one column only, and miss together. Each curve "
            "is held out whole.",
            "The error is that for a new run. If a column names the runs, make it a group.",
            "errors",
            fix=Fix("Treat each row as a run", "split-curves"),
        )


def thinned_curves(evidence: FitEvidence) -> Iterator[Finding]:
    data = evidence.data
    if data.thinned_out:
        yield Finding(
            "thinned-curves",
            "note",
            f"Of the {len(data.samples) + data.thinned_out:,} readings of {data.target.name}, "
            f"{len(data.samples):,} are learned from and tested on. Each run keeps its ends and an "
            "even share of the rest.",
            "To choose which count, make the columns that you can spare ignored.",
            "errors",
        )


def rare_classes(evidence: FitEvidence) -> Iterator[Finding]:
    data, cluster = evidence.data, evidence.validation.cluster
    if cluster.max() + 1 < 2 * FEWEST_TO_TEST:  # the groups are few, which the verdict says
        cluster = data.samples.setting
    rare = {
        level: rows
        for code, level in enumerate(data.target.levels)
        if len(np.unique(cluster[rows := np.flatnonzero(data.samples.y == code)])) < FEWEST_TO_TEST
    }
    if not rare:
        return
    cases = [
        f"“{phrases.shorten(level)}” ({phrases.count_of(len(np.unique(cluster[rows])), 'case')})"
        for level, rows in rare.items()
    ]
    is_one = len(rare) == 1
    yield Finding(
        "rare-class",
        "warning",
        f"{phrases.listing(cases, 4)} {'is' if is_one else 'are'} too rare to test: the stated "
        f"accuracy says nothing of how often {'it is' if is_one else 'they are'} recognised.",
        f"Add rows until each class has at least {FEWEST_TO_TEST} independent cases, or merge a "
        "rare class with a similar one.",
        "fit",
        row_ids=tuple(data.row_ids[np.concatenate(list(rare.values()))].tolist()),
    )
