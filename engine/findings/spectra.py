"""Findings about spectra, and how the model treated them."""

from collections.abc import Iterator

import numpy as np

from engine.base import phrases
from engine.explanation.applicability import applicability_of
from engine.explanation.band_effects import in_use, lead_preprocessing
from engine.explanation.novelty import SpectrumNovelty
from engine.findings.finding import Finding, FitEvidence, Fix
from engine.numerics.auto import junk
from engine.numerics.auto.screening import screened_rows
from engine.numerics.auto.spectra import chosen
from engine.numerics.inputs.ordinates import CLEAR, likely_ordinate, ordinate_text
from engine.numerics.inputs.spectrum import Span, Spectrum, merged
from engine.numerics.model import Model

MOST_NAMED, FEW_ROWS = 4, 40


def _spectra(model: Model) -> list[Spectrum]:
    return [one for one in model.samples.structured if isinstance(one, Spectrum)]


def odd_spectra(evidence: FitEvidence) -> Iterator[Finding]:
    data = evidence.data
    of_row = np.unique(data.samples.setting, return_inverse=True)[1]
    for novelty in applicability_of(data.samples, evidence.validation.model).novelties.values():
        if not isinstance(novelty, SpectrumNovelty):
            continue
        score, detail = novelty.own.score[of_row], novelty.own.detail[of_row]
        if rows := [int(row) for row in np.argsort(-score, kind="stable") if score[row] > 1]:
            named = [f"{data.name_row(row)} {novelty.where(detail[row])}" for row in rows]
            subject = "A spectrum is" if len(rows) == 1 else f"{len(rows)} spectra are"
            row_ids = tuple(data.row_ids[rows].tolist())
            yield Finding(
                "odd-spectrum",
                "warning",
                f"{subject} unlike the others: {phrases.listing(named, MOST_NAMED)}.",
                "Look for a spike, a bubble or a wrong sample. Scan again, or exclude the row; "
                "keep it if the sample really differs.",
                "spectra",
                row_ids,
                fix=Fix(
                    "Exclude it" if len(rows) == 1 else "Exclude them", "exclude", row_ids=row_ids
                ),
            )


def noisy_regions(evidence: FitEvidence) -> Iterator[Finding]:
    """Auto says what it left out. Where it had no say, the user is offered the same."""
    model = evidence.validation.model
    for spectrum in _spectra(model):
        if (kept := in_use(model, spectrum)) is not spectrum:
            yield Finding(
                "range-narrowed",
                "note",
                f"{_noisy_text(spectrum, kept)} The model uses only {kept.places(kept.spans)}.",
                "Each fold chose its own range, so the stated error allows for the choice. To "
                "choose it yourself, drag out regions in Spectra.",
                "spectra",
            )
        elif spectrum.regions or model.spec.options.model == "textbook":
            yield from _offer_to_narrow(model, spectrum)


def _offer_to_narrow(model: Model, spectrum: Spectrum) -> Iterator[Finding]:
    settings, options = model.settings, model.spec.options
    rows = screened_rows(settings, options.seed)
    if parts := junk.likely_junk(spectrum, settings.features[rows], settings.y[rows]):
        kept = junk.without(spectrum, parts)
        others = (span for span in options.spectrum_regions if span not in spectrum.regions)
        regions = (("spectrum_regions", merged([*others, *kept.spans])),)
        yield Finding(
            "noisy-range",
            "warning",
            _noisy_text(spectrum, kept),
            f"Use only {kept.places(kept.spans)}.",
            "spectra",
            fix=Fix("Leave the noise out", "options", options=regions),
        )


def _noisy_text(whole: Spectrum, kept: Spectrum) -> str:
    gone = whole.places(whole.runs_of(whole.is_used & ~kept.is_used))
    return f"{phrases.shorten(whole.name)} is so noisy at {gone} that this hides the signal."


def transmittances(evidence: FitEvidence) -> Iterator[Finding]:
    """Only until the user has said what the values are, and only where one answer fits all."""
    model = evidence.validation.model
    if model.spec.options.spectrum_values or len(spectra := _spectra(model)) != 1:
        return
    spectrum = in_use(model, spectra[0])
    curves = spectrum.measured(model.settings.features[:FEW_ROWS])
    array = evidence.data.fields[spectrum.columns[0]].spectrum
    if (ordinate := likely_ordinate(curves, array.quantity if array else "")) in CLEAR:
        yield Finding(
            "transmittance",
            "note",
            f"{phrases.shorten(spectrum.name)} seems to hold {ordinate_text(ordinate)}.",
            "Amounts are proportional to absorbance, so a model of that usually does better.",
            "spectra",
            fix=Fix(
                "Model absorbance",
                "options",
                options=(("spectrum_values", ordinate), ("spectrum_as", "absorbance")),
            ),
        )


def preprocessing_text(model: Model, spectrum: Spectrum) -> str:
    """Which pre-processings this model uses, the likeliest first."""
    channels = len(in_use(model, spectrum).used)
    said = lead_preprocessing(model, spectrum).title(channels)
    if conversion := _conversion_text(spectrum):
        said = f"{conversion}, then {said}"
    others = [one.preprocessing.title(channels) for one in chosen(model.spec.tuned.parameters)[1:]]
    if others:
        said += f" (the likeliest; the prediction also averages in: {'; '.join(others)})"
    return said


def _conversion_text(spectrum: Spectrum) -> str:
    given, wanted = spectrum.ordinates
    return f"{ordinate_text(given)} to {ordinate_text(wanted)}" if wanted not in ("", given) else ""


def range_text(model: Model, spectrum: Spectrum) -> str:
    """Which range this model uses, and who chose it."""
    kept = in_use(model, spectrum)
    said = kept.places(kept.spans)
    if spectrum.regions:
        return f"{said}, as set"
    return f"all of {said}" if kept is spectrum else f"{said}, since the rest is noise"


def treatment_text(model: Model, spectrum: Spectrum) -> str:
    range_used, treated = range_text(model, spectrum), preprocessing_text(model, spectrum)
    return f"Range: {range_used}. Pre-processing: {treated}."


def treatments(model: Model) -> list[str]:
    return [treatment_text(model, one) for one in _spectra(model)]


def preprocessings(model: Model) -> list[str]:
    return [preprocessing_text(model, one) for one in _spectra(model)]


def ranges(model: Model) -> list[tuple[Span, ...]]:
    """Of each spectrum, the regions that the model uses."""
    return [in_use(model, one).spans for one in _spectra(model)]


def methods(model: Model, spectrum: Spectrum) -> Iterator[str]:
    """Sentences for the methods paragraph."""
    kept, choices = in_use(model, spectrum), chosen(model.spec.tuned.parameters)
    if conversion := _conversion_text(spectrum):
        yield f"The spectra were converted from {conversion}."
    if kept is not spectrum:
        yield (
            "Noisy parts of the axis were left out where the marginal likelihood of each fold "
            "favoured that."
        )
    used = [choice.preprocessing for choice in choices] or [lead_preprocessing(model, spectrum)]
    titles = "; ".join(one.title(len(kept.used)) for one in used)
    name = f"{phrases.shorten(spectrum.name, 20)} {kept.places(kept.spans)}"
    said = f"{name} ({len(kept.used):,} channels) was pre-processed by"
    if choices and spectrum.steps == "auto":
        yield (
            f"{said} Savitzky-Golay filters or SNV as the marginal likelihood of each fold "
            f"favoured; the final model averages: {titles}."
        )
    else:
        yield f"{said}: {titles}."
