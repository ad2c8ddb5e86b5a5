"""Findings about a frozen model: its control chart, its rows, and whether it is still the same."""

from collections.abc import Sequence

from engine.base.phrases import count_of
from engine.dataset import Dataset, error_text
from engine.findings.finding import Finding
from engine.validation.monitoring import FEWEST, ControlChart

RENEW = "unfreeze the model so that it learns from the new samples, and freeze it again."
# These warnings come first: nothing can be done about those of a frozen model's calibration.
IN_ROUTINE = (
    "frozen-model-moved",
    "drifted",
    "missed-sample",
    "new-samples-outside",
    "odd-new-row",
)


def about_chart(data: Dataset, chart: ControlChart) -> Finding:
    """`data` has a row for each sample of the chart. It is a note if all is well."""
    if len(chart) < FEWEST:
        return Finding(
            "too-few-to-monitor",
            "note",
            f"Bias and error can be judged from {FEWEST} samples measured since the freeze, and "
            f"so far there {'is' if len(chart) == 1 else 'are'} {len(chart) or 'none'}.",
            "Drop or paste their names with their lab values, or type the values in.",
            "drift",
        )
    figures = _figures(data, chart)
    if (culprit := chart.lone_culprit) is not None:
        miss = error_text(data, abs(float(chart.misses[culprit])))
        return Finding(
            "missed-sample",
            "warning",
            f"One sample, in {data.name_row(culprit)}, was missed by {miss}. {figures}",
            "Check its lab value and its name. Without it, the model is within its limits.",
            "drift",
            (int(data.row_ids[culprit]),),
        )
    if not chart.has_drifted:
        return Finding("no-drift", "note", f"No sign of drift. {figures}", "", "drift")
    if chart.is_biased:
        what = f"it predicts too {'high' if chart.bias[-1] > 0 else 'low'}"
        check = "Check the instrument with a standard, and whether the lab's method has changed."
    else:
        what = "it misses by more than it did"
        check = "Check the lab values, and whether the samples or their handling have changed."
    message = f"The frozen model has drifted: {what}. {figures}"
    return Finding("drifted", "warning", message, f"{check} If all is sound, {RENEW}", "drift")


def _figures(data: Dataset, chart: ControlChart) -> str:
    error, limit, stated = (
        error_text(data, float(value))
        for value in (chart.error[-1], chart.error_limit[-1], chart.stated.error)
    )
    over = f"Over the last {count_of(int(chart.count[-1]), 'sample')}"
    if not data.samples.outcome.is_numeric:
        return f"{over}, it misjudged {error} (stated {stated}, limit {limit})."
    bias, reach = (error_text(data, float(value[-1])) for value in (chart.bias, chart.bias_limit))
    return (
        f"{over}, the bias is {bias} (limit {reach}) and RMSEP is {error} (stated {stated}, "
        f"limit {limit})."
    )


def mostly_outside(outside: int, latest: int) -> Finding:
    return Finding(
        "new-samples-outside",
        "warning",
        f"{outside} of the last {latest} samples lie outside the data that the model was frozen "
        "with, so their predictions cannot be relied on.",
        f"Check the instrument. If the samples really differ, have them measured, {RENEW}",
        "drift",
    )


def model_moved(version: str, present: str, gap: str) -> Finding:
    """`gap` is the largest change in a check prediction, if they can be compared."""
    amount = f", by up to {gap}" if gap else ""
    return Finding(
        "frozen-model-moved",
        "warning",
        f"The model no longer predicts as it did when it was frozen{amount}. It was frozen by "
        f"ridgelab {version}, and this is {present}.",
        "Use the program that froze it. Or unfreeze the model, check it and freeze it again.",
        "drift",
    )


def rows_changed(count: int, row_ids: Sequence[int]) -> Finding:
    return Finding(
        "frozen-rows-changed",
        "note",
        f"Of the frozen model's rows, {count:,} {'was' if count == 1 else 'were'} edited, excluded "
        "or deleted since. It still uses the rows as they were.",
        "To let it learn from the changes, unfreeze it and freeze it again.",
        "fit",
        tuple(row_ids),
    )
