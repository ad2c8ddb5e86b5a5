"""Findings about spectra and structures, and how the model treated them."""

from collections.abc import Iterator

import numpy as np

from engine.base import Floats, Ints, phrases
from engine.chemistry import molecules
from engine.chemistry.notation import identity
from engine.dataset import Dataset
from engine.explanation.applicability import NOVEL, OUTSIDE, Applicability
from engine.findings import spectra, substances
from engine.findings.finding import Finding, FitEvidence
from engine.numerics.inputs.mixture import in_each_order
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.inputs.structures import Structures
from engine.numerics.model import Model

MOST_NAMED = 4
NOTATIONS = {"molecule": "SMILES", "formula": "a chemical formula"}
DESCRIPTIONS = {
    "molecule": "descriptors and Morgan count fingerprints (Tanimoto kernel)",
    "formula": "element fractions and statistics of element properties",
}


def unreadable_structures(evidence: FitEvidence) -> Iterator[Finding]:
    data = evidence.data
    for one in data.samples.structured:
        if not isinstance(one, Structures):
            continue
        labels, of_row = one.distinct(data.samples.x)
        is_bad = np.array([bool(label) and not identity(one.kind, label) for label in labels])
        if len(rows := np.flatnonzero(is_bad[of_row])):
            first = np.sort(rows[np.unique(of_row[rows], return_index=True)[1]])
            named = [
                f"“{phrases.shorten(labels[of_row[row]], 30)}” in row {data.row_numbers[row]}"
                for row in first
            ]
            name = data.fields[one.columns[0]].name
            yield Finding(
                "unreadable-structure",
                "warning",
                f"{name} cannot be read as {NOTATIONS[one.kind]}: "
                f"{phrases.listing(named, MOST_NAMED)}.",
                "Correct the cell. Until then it is a plain label, unlike any other.",
                "fit",
                tuple(data.row_ids[rows].tolist()),
                column=name,
            )


def odd_queries(
    data: Dataset, applicability: Applicability, numbers: Ints, row_ids: Ints
) -> Iterator[Finding]:
    """Rows to predict whose spectrum or structure puts them outside the data."""
    rows = np.flatnonzero((applicability.cause == NOVEL) & (applicability.status == OUTSIDE))
    if len(rows):
        named = [
            f"In row {numbers[row]}, {applicability.describe(row, data.fields).partition(': ')[2]}."
            for row in rows[-MOST_NAMED:]  # the newest
        ]
        if more := len(rows) - len(named):
            named.append(f"So it is for {phrases.count_of(more, 'more row')}.")
        yield Finding(
            "odd-new-row",
            "warning",
            " ".join(named),
            "Check the entry, and do not rely on its prediction.",
            "spectra" if data.fields[applicability.column[rows[0]]].spectrum else "fit",
            tuple(row_ids[rows].tolist()),
        )


def untried_queries(data: Dataset, x: Floats, numbers: Ints, row_ids: Ints) -> Iterator[Finding]:
    """Rows to predict that hold a new structure, while the stated error is for known ones."""
    if data.samples.tied is not None or data.time:
        return
    measured = in_each_order(data.samples.x, data.samples.structured)
    for one in data.samples.structured:
        if not isinstance(one, Structures) or _is_new_in_each_setting(data, one):
            continue
        column = one.columns[0]
        is_new = ~np.isnan(x[:, column]) & ~np.isin(x[:, column], measured[:, column])
        if len(rows := np.flatnonzero(is_new)):
            name, named = data.fields[column].name, [str(number) for number in numbers[rows]]
            yield Finding(
                "untried-structure",
                "note",
                f"The stated error is for {one.kind}s that were measured, but {name} is new in "
                f"{'rows' if len(rows) > 1 else 'row'} {phrases.listing(named, MOST_NAMED)}.",
                f"Expect larger misses there. To learn how large, test on a new {one.kind}, in "
                "the settings.",
                "fit",
                tuple(row_ids[rows].tolist()),
                column=name,
            )


def _is_new_in_each_setting(data: Dataset, one: Structures) -> bool:
    """Or nearly so: holding out a setting then holds out its structure too."""
    codes, count = np.unique(data.samples.x[:, one.columns[0]], return_counts=True)
    return bool(len(codes) > 0.9 * data.samples.distinct or count.max() == 1)


def question(data: Dataset) -> str:
    """What held-out rows were new in, where the inputs hold structures; else empty."""
    samples = data.samples
    structures = [one for one in samples.structured if isinstance(one, Structures)]
    if not structures:
        return "on spectra it has not seen" if samples.structured else ""
    for one in structures:
        if _is_new_in_each_setting(data, one):
            return f"on {one.kind}s it has not seen (though it may have seen close relatives)"
    return f"on new settings of {structures[0].kind}s that it has seen"


def input_methods(data: Dataset, model: Model) -> Iterator[str]:
    """Sentences for the methods paragraph."""
    yield from substances.methods(data)
    for one in data.samples.structured:
        if isinstance(one, Structures):
            said = f"{data.fields[one.columns[0]].name} was described by {DESCRIPTIONS[one.kind]}"
            yield (
                f"{said}, from RDKit {molecules.version()}."
                if one.kind == "molecule"
                else f"{said}."
            )
        elif isinstance(one, Spectrum):
            yield from spectra.methods(model, one)
