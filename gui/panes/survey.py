"""The spectra and their principal components. It needs no result, and is part of two panes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.base import InputError, Progress
from engine.dataset import Dataset
from engine.numerics.inputs.preprocessing import BY_HAND
from engine.study import survey
from engine.study.store import Question
from engine.study.survey import Survey
from gui.panes.base import WorkingPane
from gui.plotting.figures import spectra as spectrum_figures
from gui.plotting.figures import survey as figures
from gui.plotting.figures.spectra import SpectraPlot, Traces
from gui.state.session import Session
from gui.widgets import Choice, across, boxed, down, tip


@dataclass(frozen=True)
class _Look:
    data: Dataset
    traces: Traces
    found: Survey | None
    lack: str = ""  # why there are no components


def _look_at(spectra: survey.Spectra) -> _Look:
    """The curves can be drawn even where the components cannot."""
    spectrum = spectra.spectrum
    steps = None if spectrum.steps == "none" else spectrum.own_preprocessing
    try:
        found = survey.survey_of(spectra)
    except InputError as error:
        if np.isnan(spectra.data.samples.x[:, spectrum.columns]).all():
            raise
        return _Look(spectra.data, Traces.of(spectra.data, spectrum, steps), None, str(error))
    return _Look(found.data, Traces.of(found.data, spectrum, steps), found)


class SpectraSurvey(WorkingPane):
    def __init__(self, session: Session, *buttons: QWidget) -> None:
        super().__init__(session)
        self.curves = SpectraPlot("All the spectra", self.selection)
        self.scores, self.loadings = self.plot("PCA scores"), self.plot("PCA loadings")
        self.distances = self.plot("T² against Q")
        self.spectrum = Choice("Spectrum shown", width=22)
        titles = BY_HAND | {"none": "No pre-processing"}
        steps = ((title, name) for name, title in titles.items())
        self.steps = Choice("Pre-processing of these plots", steps, 15)
        self.steps.setToolTip(tip("For these plots only. The model chooses its own."))
        self.across = Choice("Component along the bottom", width=3)
        self.up = Choice("Component up the side", width=3)
        self.count = Choice("Components in T² and Q", width=6)
        self.colour = Choice("Colour by", width=7)
        self._target: int | None = None
        self.document.opened.connect(self._reset)
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        for place, plot in enumerate((self.curves, self.scores, self.loadings, self.distances)):
            grid.addWidget(plot, *divmod(place, 2))
        self._pair = boxed(across(self.up, "against", self.across, "Components", self.count))
        choices = across(self.steps, None, self._pair, "Colour", self.colour, *buttons)
        self.lay_out(grid, [down(self.spectrum, choices)])
        self.spectrum.hide()
        for choice in self.findChildren(Choice):
            choice.chosen.connect(self.refresh)

    def catch_up(self) -> None:
        project, steps = self.document.project, self.steps.value

        def work(progress: Progress) -> Iterator[list[_Look]]:
            progress(0, "Finding the principal components")
            yield [_look_at(one) for one in survey.spectra_of(project, steps)]

        key = (project.model_inputs, steps)
        if self.ask(Question(self.session.store, "survey", key, work, most=1)):
            self.spectrum.offer(
                (one.traces.spectrum.title(), at) for at, one in enumerate(self.result)
            )
            self.spectrum.setVisible(len(self.result) > 1)
            self._draw(self.result[self.spectrum.value])

    def show_need(self, text: str = "") -> None:
        super().show_need(text)
        self._pair.hide()

    def _reset(self) -> None:
        for choice in self.findChildren(Choice):
            choice.setCurrentIndex(0)
        self._target = None
        self.refresh()

    def _offer_components(self, found: Survey) -> None:
        components = range(len(found.components))
        self.across.offer((f"PC {own + 1}", own) for own in components)
        self.up.offer((f"PC {own + 1}", own) for own in components if own != self.across.value)
        counts = ((str(own + 1), own + 1) for own in components)
        self.count.offer([(f"Auto: {found.usual_count}", None), *counts])

    def _offer_colours(self) -> None:
        """A new target takes over the colours, as in the other panes."""
        project = self.document.project
        columns = survey.colour_columns(project)
        self.colour.offer([("Nothing", None), *((column.title, column.id) for column in columns)])
        if project.shown != self._target:
            self._target = project.shown
            self.colour.pick(project.shown)

    def _draw(self, look: _Look) -> None:
        self._offer_colours()
        table, colour = self.document.project.table, self.colour.value
        data = survey.coloured_by(look.data, None if colour is None else table.column(colour))
        spectrum_figures.spectra(self.curves, data, look.traces)
        for part in (self._pair, self.scores, self.loadings, self.distances):
            part.setVisible(look.found is not None)
        if look.found is None:
            self.say(look.lack)
        else:
            self._draw_components(look.found, data)

    def _draw_components(self, found: Survey, data: Dataset) -> None:
        self._offer_components(found)
        pair = [self.across.value, self.up.value]
        distances = found.distances(self.count.value or found.usual_count)
        self.say(found.text(distances))
        figures.scores(self.scores, found, data, pair)
        figures.loadings(self.loadings, found, pair)
        figures.distances(self.distances, data, distances)
