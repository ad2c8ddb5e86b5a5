"""How molecules were modelled, with a button for the other way."""

from collections.abc import Iterator

from engine.base import phrases
from engine.chemistry import molecules
from engine.chemistry.salts import salt
from engine.dataset import Dataset
from engine.findings.finding import Finding, FitEvidence, Fix
from engine.numerics.inputs.mixture import Mixture, first_part

MOST_NAMED = 4


def parents(evidence: FitEvidence) -> Iterator[Finding]:
    data = evidence.data
    for field in data.features:
        if rows := [
            data.position_of_id[own] for own in field.redrawn if own in data.position_of_id
        ]:
            numbers = phrases.listing([str(data.row_numbers[row]) for row in rows], MOST_NAMED)
            yield Finding(
                "standardised-parents",
                "note",
                f"{field.name} is modelled as each compound's parent, so salts, charge drawings "
                f"and tautomers are one substance. That changed "
                f"{phrases.count_of(len(rows), 'row')}: {numbers}.",
                "Your cells are as you wrote them. If the counter-ion or the form matters to the "
                "result, model them as drawn.",
                "fit",
                tuple(data.row_ids[rows].tolist()),
                column=field.name,
                fix=Fix("Model them as drawn", "as-drawn", field.name),
            )


def counter_ions(evidence: FitEvidence) -> Iterator[Finding]:
    for field in evidence.data.features:
        if field.notation != "molecule" or field.as_parent:
            continue
        if salts := sum(bool(salt(molecules.identity(own)).partners) for own in field.levels):
            yield Finding(
                "counter-ions",
                "note",
                f"{field.name} is modelled as it is drawn, like a reagent, so the counter-ion "
                f"counts in its {phrases.count_of(salts, 'salt')}.",
                "If a salt and its free form would give the same result, model the parents.",
                "fit",
                column=field.name,
                fix=Fix("Model the parents", "as-parents", field.name),
            )


def mixed_parts(evidence: FitEvidence) -> Iterator[Finding]:
    data = evidence.data
    if part := first_part(data.samples.structured):
        remedy = "If they play different roles, as a solute and a solvent do, keep them apart."
        yield Finding(
            "mixture-of-molecules",
            "note",
            about_mixture(data, part.mixture),
            remedy,
            "fit",
            column=data.fields[part.columns[0]].name,
            fix=Fix("Keep them apart", "unmix"),
        )


def about_mixture(data: Dataset, mixture: Mixture) -> str:
    def names(columns: tuple[int, ...]) -> str:
        return phrases.listing([data.fields[column].name for column in columns], 6)

    shares = f"in the proportions of {names(mixture.amounts)}"
    if not mixture.amounts:
        shares = "in equal proportions"
    elif len(mixture.amounts) < len(mixture.molecules):
        shares += f" and the rest of {mixture.whole:g}"
    return (
        f"{names(mixture.molecules)} are taken as the parts of a mixture, {shares}. "
        "Their order makes no difference to the model."
    )


def methods(data: Dataset) -> Iterator[str]:
    """Sentences for the methods paragraph."""
    for field in data.features:
        if field.as_parent:
            yield (
                f"Each molecule of {field.name} was standardised to its neutral parent and "
                f"canonical tautomer, which changed {phrases.count_of(len(field.redrawn), 'row')}."
            )
    if part := first_part(data.samples.structured):
        yield about_mixture(data, part.mixture)
