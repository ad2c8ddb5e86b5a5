"""Findings about what the user has told the model: a rise or a fall, and a cheap estimate."""

from collections.abc import Iterator

from engine.base.phrases import shorten
from engine.dataset import error_text
from engine.explanation.estimate import learned_slope, slope_sentence
from engine.explanation.reversals import cost_of_statements, reversals
from engine.findings.finding import Finding, FitEvidence, Fix

SURE = 3.0  # standard deviations of a reversal, which is the surest of many
COSTLY = 1.0  # standard errors of what the statements add to the error


def contradicted_direction(evidence: FitEvidence) -> Iterator[Finding]:
    """A model can be sure of a dip that is only noise, so held-out rows must bear it out."""
    data, validation = evidence.data, evidence.validation
    if data.samples.monotone is None:
        return
    sure = [one for one in reversals(validation.model, data.samples.monotone) if one.z > SURE]
    if not sure:
        return
    cost = cost_of_statements(validation)
    if cost.value <= COSTLY * cost.se:
        return
    one, target, error = sure[0], data.target, validation.error.value
    field = data.fields[one.column]
    stated, seen = ("rises", "falling") if one.sign > 0 else ("falls", "rising")
    first, last = one.values
    digits = abs(last - first) / 2
    yield Finding(
        "direction-contradicted",
        "warning",
        f"You said that {target.name} only {stated} with {field.name}, but the runs show it "
        f"{seen} from {target.show(first, digits)} to {target.amount(last, digits)} between "
        f"{field.name} {field.show(one.at[0])} and {field.amount(one.at[1])}. The error is "
        f"{error_text(data, error)}, and would be about {error_text(data, error - cost.value)} "
        "with no rise or fall imposed.",
        "Withdraw the statement, or check those runs.",
        "fit",
        column=field.name,
        fix=Fix(f"Let {shorten(field.name, 14)} go either way", "either-way", field.name),
    )


def estimate_slope(evidence: FitEvidence) -> Iterator[Finding]:
    data, model = evidence.data, evidence.validation.model
    if (slope := learned_slope(evidence.validation)) is None:
        return
    said, name = slope_sentence(data, model, slope), data.fields[-1].name
    if slope.is_clear:
        remedy = f"Nothing to do, as long as you will have {name} for new runs."
        yield Finding("estimate-slope", "note", said, remedy, "curve", column=name)
    else:
        yield Finding(
            "estimate-useless",
            "note",
            f"{name} is of no clear use as an estimate of {data.target.name}. {said}",
            "The model leans on it little. Without it, new runs need one column fewer.",
            "curve",
            column=name,
            fix=Fix(f"Ignore {shorten(name, 20)}", "ignore", name),
        )
