"""The spectra and their principal components. It needs no result, and is part of two panes."""

from collections.abc import Iterator

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.base import Progress
from engine.numerics.inputs.preprocessing import BY_HAND
from engine.study import survey
from engine.study.store import Question
from engine.study.survey import Survey
from gui.panes.base import WorkingPane
from gui.plotting.figures import spectra as spectrum_figures
from gui.plotting.figures import survey as figures
from gui.plotting.figures.spectra import SpectraPlot, Traces
from gui.state.session import Session
from gui.widgets import Choice, across, down, tip


def _traces(found: Survey) -> Traces:
    is_raw = found.spectrum.steps == "none"
    return Traces.of(
        found.data, found.spectrum, None if is_raw else found.spectrum.own_preprocessing
    )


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
        pair = across(self.up, "against", self.across, "Components", self.count)
        choices = across(self.steps, None, pair, "Colour", self.colour, *buttons)
        self.lay_out(grid, [down(self.spectrum, choices)])
        self.spectrum.hide()
        for choice in self.findChildren(Choice):
            choice.chosen.connect(self.refresh)

    def catch_up(self) -> None:
        project, steps = self.document.project, self.steps.value

        def work(progress: Progress) -> Iterator[list[tuple[Survey, Traces]]]:
            progress(0, "Finding the principal components")
            yield [(one, _traces(one)) for one in survey.surveys(project, steps)]

        key = (project.model_inputs, steps)
        if self.ask(Question(self.session.store, "survey", key, work, most=1)):
            self.spectrum.offer(
                (one.spectrum.title(), at) for at, (one, _) in enumerate(self.result)
            )
            self.spectrum.setVisible(len(self.result) > 1)
            self._draw(*self.result[self.spectrum.value])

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

    def _draw(self, found: Survey, traces: Traces) -> None:
        self._offer_components(found)
        self._offer_colours()
        table, colour = self.document.project.table, self.colour.value
        data = found.coloured_by(None if colour is None else table.column(colour))
        pair = [self.across.value, self.up.value]
        distances = found.distances(self.count.value or found.usual_count)
        self.say(found.text(distances))
        spectrum_figures.spectra(self.curves, data, traces)
        figures.scores(self.scores, found, data, pair)
        figures.loadings(self.loadings, found, pair)
        figures.distances(self.distances, data, distances)
