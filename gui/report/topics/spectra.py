"""The spectra, their pre-processing, and what matters along their axis."""

from collections.abc import Iterator
from functools import partial

from engine.base import Progress
from engine.explanation.band_effects import about_bands
from engine.findings.spectra import treatment_text
from engine.study import questions
from engine.study.study import Study
from gui.plotting.figures import spectra as figures
from gui.report.section import Section


def spectra(study: Study, progress: Progress) -> Iterator[Section]:
    data, model = study.data, study.model
    for found in questions.bands(study).answer(progress):
        one = found.spectrum
        yield Section(
            one.title(),
            [f"{about_bands(data, found)} {treatment_text(model, one)}"],
            [
                partial(figures.spectra, data=data, traces=figures.Traces.of(data, found.in_use)),
                partial(figures.effects, data=data, found=found),
            ],
        )
